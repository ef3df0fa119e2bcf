//! Treating a mesh's streams as whole vertices: gathering and hashing them.
//!
//! Each function names every field of [`Mesh`], so that a field which it gains cannot be left out in silence.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use bytemuck::{bytes_of, cast_slice};

use crate::{Aabb, Indices, Lod, Mesh, MorphTarget, Morphs, UvSet};

impl Mesh<'_> {
    /// A mesh whose vertices are copies of the vertices `sources`, in that order, and which draws `indices` of those. It has
    /// its own bounds, and no levels of detail.
    ///
    /// # Panics
    /// If a source is not one of the mesh's vertices.
    #[doc(hidden)]
    pub fn gather(&self, sources: &[u32], indices: Vec<u32>) -> Mesh<'static> {
        fn pick<T: Copy>(stream: &[T], sources: &[u32]) -> Cow<'static, [T]> {
            if stream.is_empty() { Cow::default() } else { sources.iter().map(|&at| stream[at as usize]).collect() }
        }
        let pick_uvs = |set: &UvSet<'_>| match *set {
            UvSet::Float(ref values) => UvSet::Float(pick(values, sources)),
            UvSet::Quantized { ref values, offset, scale } => {
                UvSet::Quantized { values: pick(values, sources), offset, scale }
            }
        };
        let (vertices, sets) = (sources.iter().map(|&vertex| vertex as usize), self.influence_sets());
        let influences = vertices.clone().flat_map(|vertex| &self.influences[vertex * sets..][..sets]);
        let deltas = vertices.map(|vertex| self.morphs.of_vertex(vertex).iter().copied());
        let mut gathered = Mesh {
            name: self.name.clone(),
            topology: self.topology,
            positions: pick(&self.positions, sources),
            normals: pick(&self.normals, sources),
            tangents: pick(&self.tangents, sources),
            uv_sets: self.uv_sets.iter().map(pick_uvs).collect(),
            colors: pick(&self.colors, sources),
            influences: if sets == 0 { Cow::default() } else { influences.copied().collect() },
            morphs: match self.morphs.targets.is_empty() {
                true => Morphs::default(),
                false => Morphs::new(self.morphs.targets.clone(), deltas),
            },
            indices: Indices::compact(indices, sources.len()),
            lods: Vec::new(),
            bounds: Aabb::EMPTY,
            joint_bounds: Cow::default(),
            hierarchy: None,
        };
        gathered.update_bounds();
        gathered
    }

    /// Feeds `hasher` everything but the mesh's name, so that equal geometry can be found and cached. What is fed may change
    /// from one version of this crate to the next.
    #[doc(hidden)]
    pub fn hash_geometry(&self, hasher: &mut impl Hasher) {
        let Self {
            topology,
            uv_sets,
            morphs: Morphs { targets, starts, deltas },
            indices,
            lods,
            bounds,
            joint_bounds,
            hierarchy,
            name: _,
            // `vertex_streams` has these.
            positions: _,
            normals: _,
            tangents: _,
            colors: _,
            influences: _,
        } = self;
        (topology, uv_sets.len(), bytes_of(bounds), cast_slice::<_, u8>(joint_bounds)).hash(hasher);
        self.vertex_streams().for_each(|stream| stream.hash(hasher));
        for set in uv_sets {
            match set {
                UvSet::Float(_) => None,
                UvSet::Quantized { offset, scale, values: _ } => Some([bytes_of(offset), bytes_of(scale)]),
            }
            .hash(hasher);
        }
        (targets.len(), starts, cast_slice::<_, u8>(deltas)).hash(hasher);
        targets.iter().for_each(|MorphTarget { name, reach }| (name, reach.to_bits()).hash(hasher));
        (indices.len(), indices.as_bytes(), lods.len()).hash(hasher);
        hierarchy.as_ref().map(|hierarchy| cast_slice::<_, u8>(&hierarchy.clusters)).hash(hasher);
        let levels = lods.iter().chain(hierarchy.iter().flat_map(|hierarchy| &hierarchy.further_lods));
        levels.for_each(|Lod { indices, error }| (indices.as_bytes(), error.to_bits()).hash(hasher));
    }
}
