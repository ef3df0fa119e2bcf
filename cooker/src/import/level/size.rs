//! Refuses a level that would be too large, before any of it is built.

use firepack::{Clip, Node, SceneContent};

use super::entity::Entity;
use crate::Options;
use crate::diagnostic::Result;
use crate::import::limits::{BYTES_PER_BINDING, BYTES_PER_NODE, SceneSize};

/// About what a material, a render object, a light or a camera takes, without its texts.
const BYTES_PER_ASSET: u64 = 256;

/// What each entity that shows a model adds.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    nodes: u64,
    clips: u64,
    bytes: u64,
    /// What `bytes` comes to with only its largest clip.
    bytes_with_one_clip: u64,
    /// What it adds beyond `bytes` if a texture or a clip gives it materials of its own.
    own_asset_bytes: u64,
}

impl Footprint {
    /// The footprint of a model that has been planned and not decoded.
    pub fn planned(SceneSize { nodes, bytes }: SceneSize) -> Self {
        Self { nodes, bytes, bytes_with_one_clip: nodes * BYTES_PER_NODE, ..Self::default() }
    }

    /// What it adds below a root of its own, with its own assets.
    pub fn placed_once(self) -> SceneSize {
        SceneSize { nodes: 1 + self.nodes, bytes: self.bytes + self.own_asset_bytes }
    }

    pub fn of(model: &SceneContent<'_>) -> Self {
        let SceneContent { assets, scene, animations, .. } = model;
        let node_bytes = |node: Node<'_>| {
            let lists = size_of_val(node.render_objects) + size_of_val(node.morph_weights);
            BYTES_PER_NODE + (node.name.len() + node.extras.len() + lists) as u64
        };
        let clip_bytes =
            |clip: &Clip| clip.bindings.len() as u64 * BYTES_PER_BINDING + (size_of::<Clip>() + clip.name.len()) as u64;
        let skins = assets.skins.iter().map(|skin| skin.name.len() + size_of_val(&*skin.joint_from_mesh));
        let own = skins.sum::<usize>() + scene.extras.len() + size_of_val(&*assets.colliders);
        let (bytes, clips) =
            (scene.nodes().map(node_bytes).sum::<u64>() + own as u64, animations.clips.iter().map(clip_bytes));

        let texts = (assets.materials.iter().map(|material| material.name.len() + material.extras.len()))
            .chain(assets.render_objects.iter().map(|it| it.name.len() + it.extras.len() + size_of_val(&*it.variants)))
            .chain(assets.lights.iter().map(|light| light.name.len()))
            .chain(assets.cameras.iter().map(|camera| camera.name.len()));
        Self {
            nodes: scene.node_count() as u64,
            clips: animations.clips.len() as u64,
            bytes: bytes + clips.clone().sum::<u64>(),
            bytes_with_one_clip: bytes + clips.max().unwrap_or(0),
            own_asset_bytes: texts.map(|len| len as u64 + BYTES_PER_ASSET).sum(),
        }
    }
}

pub fn check<'a>(entities: impl Iterator<Item = (&'a Entity<'a>, Footprint)>, options: &Options) -> Result<()> {
    let (mut total, mut assets_by_key) = (SceneSize::default(), std::collections::HashSet::new());
    for (entity, footprint) in entities {
        let has_own_assets =
            assets_by_key.insert((entity.model, entity.texture, entity.tint.map(|it| it.to_array().map(f32::to_bits))))
                || entity.animation.is_some();
        let asset_bytes = if has_own_assets { footprint.own_asset_bytes } else { 0 };
        let (bytes, clips) = if options.drop_unused_clips {
            (footprint.bytes_with_one_clip, 1)
        } else {
            (footprint.bytes, footprint.clips)
        };
        let bytes = bytes + clips * entity.name.len() as u64 + asset_bytes;
        total.add(SceneSize { nodes: 1 + footprint.nodes, bytes }, options.flatten, entity.line)?;
    }
    Ok(())
}
