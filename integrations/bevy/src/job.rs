//! What every step of one pack's load needs to know.

use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::gltf::{GltfExtras, GltfLoaderSettings};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use firepack::{Node, SceneContent};
use rayon::prelude::*;

use crate::warnings::Warnings;
use crate::{PackError, PackLoader};

/// Turns glTF's forward, which is +Z, into Bevy's. It is its own inverse.
pub const HALF_TURN: Quat = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);

pub struct Job<'a> {
    /// It has been verified, so its ids can index its tables. Its images have been taken out, to be moved into assets.
    pub content: &'a SceneContent<'a>,
    pub loader: &'a PackLoader,
    pub settings: &'a GltfLoaderSettings,
    pub warnings: Warnings,
}

impl Job<'_> {
    pub fn coordinates(&self) -> GltfConvertCoordinates {
        self.settings.convert_coordinates.unwrap_or(self.loader.convert_coordinates)
    }

    /// How many morph weights a node has in Bevy, which is the most targets that any of its meshes has.
    pub fn morph_count(&self, node: &Node<'_>) -> usize {
        let assets = &self.content.assets;
        let meshes =
            node.render_objects.iter().map(|id| &assets.meshes[assets.render_objects[id.index()].mesh.index()]);
        let most = meshes.map(|mesh| mesh.morphs.targets.len()).max();
        most.filter(|_| !self.settings.load_meshes.is_empty()).unwrap_or(0)
    }

    /// A node's morph weights while no clip moves them.
    pub fn rest_weights(&self, node: &Node<'_>) -> Vec<f32> {
        node.morph_weights.iter().copied().chain(std::iter::repeat(0.0)).take(self.morph_count(node)).collect()
    }
}

/// Converts `items` in order, on all cores if their `byte_len` is enough to be worth waking them.
pub fn convert_all<Item: Send, Converted: Send>(
    items: Vec<Item>,
    byte_len: u64,
    convert: impl Fn(Item) -> Result<Converted, PackError> + Send + Sync,
) -> Result<Vec<Converted>, PackError> {
    const PARALLEL_BYTES: u64 = 1 << 20;
    if byte_len < PARALLEL_BYTES {
        items.into_iter().map(convert).collect()
    } else {
        items.into_par_iter().map(convert).collect()
    }
}

/// A pack's absent name or extras is an empty one.
pub fn present(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

pub fn extras(text: &str) -> Option<GltfExtras> {
    present(text).map(|value| GltfExtras { value })
}

/// Of several items with one name, the last is found, as it is in a glTF file.
pub fn by_name<'n, A: Asset>(
    names: impl IntoIterator<Item = &'n str>,
    handles: &[Handle<A>],
) -> HashMap<Box<str>, Handle<A>> {
    let pairs = names.into_iter().zip(handles).filter(|(name, _)| !name.is_empty());
    pairs.map(|(name, handle)| (name.into(), handle.clone())).collect()
}
