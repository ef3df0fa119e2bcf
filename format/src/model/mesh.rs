//! Geometry: one stream for each attribute, so that a depth pass reads positions alone.

use std::borrow::Cow;

use bytemuck::cast_slice;
use glam::Vec3;

use crate::{Aabb, ClusterHierarchy, Influences, MorphAttribute, Morphs, PackedNormal, PackedTangent};

named_enum! {
    /// What a mesh's indices make. Strips, fans and loops are stored as lists.
    Topology {
        /// Three indices a triangle.
        Triangles = 0, "triangles";
        /// Two indices a line.
        Lines = 1, "lines";
        /// One index a point.
        Points = 2, "points";
    }
}

impl Topology {
    /// The indices that one primitive takes.
    pub const fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// A list of vertex numbers. The largest value of each width is never used, since some graphics APIs always take it to
/// restart a primitive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Indices<'a> {
    /// For up to 65,535 vertices.
    U16(Cow<'a, [u16]>),
    /// For more.
    U32(Cow<'a, [u32]>),
}

impl Indices<'_> {
    /// The same values, in 16 bits where those can number all `vertex_count` vertices.
    pub fn compact(values: Vec<u32>, vertex_count: usize) -> Self {
        if vertex_count <= u16::MAX.into() && values.iter().all(|&value| value < u16::MAX.into()) {
            Self::U16(values.iter().map(|&value| value as u16).collect())
        } else {
            Self::U32(values.into())
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        match self {
            Self::U16(values) => values.len(),
            Self::U32(values) => values.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy in 32 bits.
    pub fn to_vec(&self) -> Vec<u32> {
        match self {
            Self::U16(values) => values.iter().map(|&value| value.into()).collect(),
            Self::U32(values) => values.to_vec(),
        }
    }

    /// As the GPU reads them.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::U16(values) => cast_slice(values),
            Self::U32(values) => cast_slice(values),
        }
    }
}

/// One pair of texture coordinates for each vertex.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum UvSet<'a> {
    /// Exact.
    Float(Cow<'a, [[f32; 2]]>),
    /// `offset + scale * value / 65535`.
    Quantized {
        /// The stored pairs.
        values: Cow<'a, [[u16; 2]]>,
        /// The coordinates that 0 stands for.
        offset: [f32; 2],
        /// The span that 0 to 65535 covers.
        scale: [f32; 2],
    },
}

impl UvSet<'_> {
    /// The number of vertices.
    pub fn len(&self) -> usize {
        match self {
            Self::Float(values) => values.len(),
            Self::Quantized { values, .. } => values.len(),
        }
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The coordinates as floats.
    pub fn to_floats(&self) -> Cow<'_, [[f32; 2]]> {
        match self {
            Self::Float(values) => Cow::Borrowed(values),
            Self::Quantized { values, offset, scale } => values
                .iter()
                .map(|value| [0, 1].map(|axis| offset[axis] + scale[axis] * (f32::from(value[axis]) / 65535.0)))
                .collect(),
        }
    }

    /// As the GPU reads them.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Float(values) => cast_slice(values),
            Self::Quantized { values, .. } => cast_slice(values),
        }
    }
}

/// A coarser list of triangles over a mesh's own vertices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lod<'a> {
    /// Of the same width as the mesh's.
    pub indices: Indices<'a>,
    /// How far the surface strays from full detail, in the mesh's units.
    pub error: f32,
}

impl<'a> Lod<'a> {
    /// A level that strays by `error`.
    pub fn new(indices: Indices<'a>, error: f32) -> Self {
        Self { indices, error }
    }
}

/// Vertices and indices. Each stream but `positions` is empty where the mesh lacks that attribute.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh<'a> {
    /// The name.
    pub name: String,
    /// What the indices make.
    pub topology: Topology,
    /// In metres.
    pub positions: Cow<'a, [[f32; 3]]>,
    /// Without them, triangles are shaded flat and lines and points are unlit.
    pub normals: Cow<'a, [PackedNormal]>,
    /// Only beside normals.
    pub tangents: Cow<'a, [PackedTangent]>,
    /// A set that a material asks for and the mesh lacks reads as zero.
    pub uv_sets: Vec<UvSet<'a>>,
    /// Linear RGBA, with 65535 for 1. It multiplies the base colour.
    pub colors: Cow<'a, [[u16; 4]]>,
    /// [`Self::influence_sets`] for the first vertex, then as many for the second, and so on.
    pub influences: Cow<'a, [Influences]>,
    /// The morph targets.
    pub morphs: Morphs<'a>,
    /// At full detail; never empty.
    pub indices: Indices<'a>,
    /// Ever coarser levels of detail.
    pub lods: Vec<Lod<'a>>,
    /// Holds every position, before morphing and skinning.
    pub bounds: Aabb,
    /// For each joint up to the last one named, the box that holds the positions that it moves.
    pub joint_bounds: Cow<'a, [Aabb]>,
    pub(crate) hierarchy: Option<ClusterHierarchy<'a>>,
}

impl<'a> Mesh<'a> {
    /// The most UV sets that a mesh can have.
    pub const MAX_UV_SETS: usize = 32;
    /// The most sets of four joints that a vertex can have.
    pub const MAX_INFLUENCE_SETS: usize = 8;
    /// The most joints that a mesh can have bounds for: as many as [`Influences`] can name.
    pub const MAX_JOINTS: usize = 1 << 16;
    /// The most coarser levels that a mesh can have.
    pub const MAX_LODS: usize = 7;

    /// Triangles with positions only, and their bounds.
    pub fn new(name: impl Into<String>, positions: impl Into<Cow<'a, [[f32; 3]]>>, indices: Vec<u32>) -> Self {
        let positions = positions.into();
        Self {
            name: name.into(),
            topology: Topology::Triangles,
            normals: Cow::default(),
            tangents: Cow::default(),
            uv_sets: Vec::new(),
            colors: Cow::default(),
            influences: Cow::default(),
            morphs: Morphs::default(),
            indices: Indices::compact(indices, positions.len()),
            lods: Vec::new(),
            bounds: Aabb::around(positions.iter().copied()),
            joint_bounds: Cow::default(),
            hierarchy: None,
            positions,
        }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.positions.len()
    }

    /// The number of triangles at full detail; none for lines and points.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }

    /// How many [`Influences`] each vertex has.
    pub fn influence_sets(&self) -> usize {
        self.influences.len().checked_div(self.vertex_count()).unwrap_or(0)
    }

    /// The bytes of each attribute that has the same size for every vertex, which is all but the morph deltas. An attribute
    /// that the mesh lacks is empty.
    #[doc(hidden)]
    pub fn vertex_streams(&self) -> impl Iterator<Item = &[u8]> {
        let Self {
            positions,
            normals,
            tangents,
            uv_sets,
            colors,
            influences,
            name: _,
            topology: _,
            morphs: _,
            indices: _,
            lods: _,
            bounds: _,
            joint_bounds: _,
            hierarchy: _,
        } = self;
        let fixed = [
            cast_slice(positions),
            cast_slice(normals),
            cast_slice(tangents),
            cast_slice(colors),
            cast_slice(influences),
        ];
        fixed.into_iter().chain(uv_sets.iter().map(UvSet::as_bytes))
    }

    /// The bytes of all its vertices, morph targets, indices and clusters.
    pub fn byte_len(&self) -> u64 {
        let Morphs { starts, deltas, .. } = &self.morphs;
        let index_lists = self.levels().map(|(indices, _)| indices.as_bytes());
        let clusters = self.hierarchy.iter().map(|hierarchy| cast_slice(&hierarchy.clusters));
        let streams = self.vertex_streams().chain([cast_slice(starts), cast_slice(deltas)]);
        streams.chain(index_lists).chain(clusters).map(|bytes| bytes.len() as u64).sum()
    }

    /// Works out `bounds`, `joint_bounds` and each morph target's reach. Call it after changing positions, influences
    /// or morph targets.
    pub fn update_bounds(&mut self) {
        self.bounds = Aabb::around(self.positions.iter().copied());

        let joint_count = self.influences.iter().flat_map(|set| set.joints).max().map_or(0, |last| last as usize + 1);
        let mut joint_bounds = vec![Aabb::EMPTY; joint_count];
        for (sets, &position) in self.influences.chunks(self.influence_sets().max(1)).zip(self.positions.iter()) {
            let weighted = sets.iter().flat_map(|set| set.joints.into_iter().zip(set.weights));
            for (joint, _) in weighted.filter(|(_, weight)| *weight > 0) {
                let bounds = &mut joint_bounds[usize::from(joint)];
                *bounds = bounds.union(&Aabb { min: position, max: position });
            }
        }
        self.joint_bounds = joint_bounds.into();

        self.morphs.targets.iter_mut().for_each(|target| target.reach = 0.0);
        for delta in self.morphs.deltas.iter().filter(|delta| delta.attribute() == Some(MorphAttribute::Position)) {
            if let Some(target) = self.morphs.targets.get_mut(delta.target()) {
                target.reach = target.reach.max(Vec3::from(delta.offset).length().min(f32::MAX));
            }
        }
    }
}
