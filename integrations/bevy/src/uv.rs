//! Fits a material's texture coordinates into Bevy's two UV channels and its single UV transform.
//!
//! A pack gives each texture its own set and transform. Where the textures agree on the transform and read only the first two
//! sets, nothing has to be done. Otherwise the first two different choices are worked into the mesh's channels.

use bevy::math::Affine2;
use bevy::mesh::UvChannel;
use bevy::prelude::*;
use firepack::{TextureUse, UvTransform};

/// What one of a mesh's channels is filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UvSource {
    set: u8,
    /// The bits of an `Affine2`, which can be hashed as its floats cannot.
    transform: [u32; 6],
}

impl UvSource {
    fn new(set: u8, transform: &UvTransform) -> Self {
        // Adding zero gives both zeros the same bits.
        Self { set, transform: to_affine(transform).to_cols_array().map(|number| (number + 0.0).to_bits()) }
    }

    fn plain(set: u8) -> Self {
        Self::new(set, &UvTransform::default())
    }

    /// A set that the mesh lacks reads as zero.
    pub fn coordinates(&self, mesh: &firepack::Mesh<'_>) -> Vec<[f32; 2]> {
        let set = mesh.uv_sets.get(usize::from(self.set));
        let mut uvs = set.map_or_else(|| vec![[0.0; 2]; mesh.vertex_count()], |set| set.to_floats().into_owned());
        if *self != Self::plain(self.set) {
            let transform = Affine2::from_cols_array(&self.transform.map(f32::from_bits));
            uvs.iter_mut().for_each(|uv| *uv = transform.transform_point2(Vec2::from(*uv)).into());
        }
        uvs
    }
}

fn to_affine(transform: &UvTransform) -> Affine2 {
    let [u, v] = transform.rows();
    Affine2::from_cols_array(&[u[0], v[0], u[1], v[1], u[2], v[2]])
}

pub struct UvPlan {
    /// The material's own transform, which Bevy applies to both channels.
    pub transform: Affine2,
    /// What the material needs in each channel.
    sources: [Option<UvSource>; 2],
    is_baked: bool,
}

impl UvPlan {
    /// `uses` are the material's textures, the most important first.
    pub fn new(uses: &[&TextureUse]) -> Self {
        let common = uses.first().map(|first| first.transform).unwrap_or_default();
        if uses.iter().all(|used| used.uv_set < 2 && used.transform == common) {
            let sources = [0, 1].map(|set| uses.iter().any(|used| used.uv_set >= set).then(|| UvSource::plain(set)));
            return Self { transform: to_affine(&common), sources, is_baked: false };
        }
        let mut wanted = uses.iter().map(|used| UvSource::new(used.uv_set, &used.transform));
        let first = wanted.next();
        Self { transform: Affine2::IDENTITY, sources: [first, wanted.find(|it| Some(*it) != first)], is_baked: true }
    }

    /// Returns `None` for a texture whose coordinates found no room.
    pub fn channel(&self, used: &TextureUse) -> Option<UvChannel> {
        let transform = if self.is_baked { used.transform } else { UvTransform::default() };
        let place = self.sources.iter().position(|source| *source == Some(UvSource::new(used.uv_set, &transform)))?;
        Some(if place == 0 { UvChannel::Uv0 } else { UvChannel::Uv1 })
    }

    /// A channel that the material does not need keeps the mesh's own set, for a lightmap or another material.
    pub fn sources_for(&self, mesh: &firepack::Mesh<'_>) -> [Option<UvSource>; 2] {
        let own = |set: u8| (usize::from(set) < mesh.uv_sets.len()).then(|| UvSource::plain(set));
        [0, 1].map(|set| self.sources[usize::from(set)].or_else(|| own(set)))
    }
}
