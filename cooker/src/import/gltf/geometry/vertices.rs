//! A primitive's attributes, open for reading.

use std::collections::BTreeMap;

use gltf::json::mesh::Semantic;

use crate::import::gltf::data::elements::{Elements, Selection};

/// Each stream is known to hold the selected vertices.
pub struct Vertices<'a> {
    pub streams: BTreeMap<Semantic, Elements<'a>>,
    /// The vertices that the primitive's indices use.
    pub selection: Selection,
}

impl Vertices<'_> {
    pub fn read<const N: usize>(&self, semantic: &Semantic) -> Option<Vec<[f32; N]>> {
        Some(self.streams.get(semantic)?.read(&self.selection))
    }

    pub fn width(&self, semantic: &Semantic) -> usize {
        self.streams.get(semantic).map_or(0, |stream| stream.format.width)
    }
}
