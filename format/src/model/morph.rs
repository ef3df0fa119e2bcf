//! Morph targets, stored by vertex so that only what moves takes room and a shader reads one run.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

/// The part of a vertex that a [`MorphDelta`] moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MorphAttribute {
    /// The position.
    Position,
    /// The normal, before it is normalised.
    Normal,
    /// The tangent's direction, before it is normalised.
    Tangent,
    /// The colour's red, green and blue.
    Color,
    /// The colour's alpha, by the first number.
    Alpha,
    /// This UV set, by the first two numbers.
    Uv(u8),
}

const FIRST_UV_CODE: u8 = 8;

/// How far one target, at weight 1, moves one attribute of one vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct MorphDelta {
    /// The attribute in the low 8 bits, and the target above them.
    pub(crate) key: u32,
    /// What is added.
    pub offset: [f32; 3],
}

impl MorphDelta {
    /// A delta of one of the first [`Morphs::MAX_TARGETS`] targets. One of a later target fails validation.
    pub fn new(target: u32, attribute: MorphAttribute, offset: [f32; 3]) -> Self {
        let code = match attribute {
            MorphAttribute::Position => 0,
            MorphAttribute::Normal => 1,
            MorphAttribute::Tangent => 2,
            MorphAttribute::Color => 3,
            MorphAttribute::Alpha => 4,
            MorphAttribute::Uv(set) => set.saturating_add(FIRST_UV_CODE),
        };
        Self { key: target.checked_mul(256).map_or(u32::MAX, |high| high | u32::from(code)), offset }
    }

    /// The position in [`Morphs::targets`].
    pub fn target(&self) -> usize {
        (self.key >> 8) as usize
    }

    /// What moves; `None` only in content that fails validation.
    pub fn attribute(&self) -> Option<MorphAttribute> {
        match self.key as u8 {
            0 => Some(MorphAttribute::Position),
            1 => Some(MorphAttribute::Normal),
            2 => Some(MorphAttribute::Tangent),
            3 => Some(MorphAttribute::Color),
            4 => Some(MorphAttribute::Alpha),
            code => code.checked_sub(FIRST_UV_CODE).map(MorphAttribute::Uv),
        }
    }
}

/// One shape that a mesh can blend towards.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// The name.
    pub name: String,
    /// The furthest that it moves any vertex at weight 1; see [`Mesh::update_bounds`](crate::Mesh::update_bounds).
    pub reach: f32,
}

impl MorphTarget {
    /// A target whose reach is yet to be worked out.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), reach: 0.0 }
    }
}

/// All the morph targets of a mesh. The weights belong to the [`Node`](crate::Node) that shows it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Morphs<'a> {
    /// The targets.
    pub targets: Vec<MorphTarget>,
    /// Where each vertex's run of `deltas` starts, and then their count. Empty if there are no deltas.
    pub starts: Cow<'a, [u32]>,
    /// What moves, vertex after vertex. A vertex has its deltas in order of target, then of attribute, and none twice.
    pub deltas: Cow<'a, [MorphDelta]>,
}

impl Morphs<'_> {
    /// The most targets that a mesh can have.
    pub const MAX_TARGETS: usize = 1 << 24;

    /// Gathers each vertex's deltas, puts them in order, and leaves out those that move nothing.
    pub fn new<Run: IntoIterator<Item = MorphDelta>>(
        targets: Vec<MorphTarget>,
        by_vertex: impl IntoIterator<Item = Run>,
    ) -> Self {
        let (mut starts, mut deltas) = (vec![0], Vec::<MorphDelta>::new());
        for run in by_vertex {
            let start = deltas.len();
            deltas.extend(run.into_iter().filter(|delta| delta.offset != [0.0; 3]));
            deltas[start..].sort_unstable_by_key(|delta| delta.key);
            starts.push(u32::try_from(deltas.len()).unwrap_or(u32::MAX));
        }
        if deltas.is_empty() {
            starts = Vec::new();
        }
        Self { targets, starts: starts.into(), deltas: deltas.into() }
    }

    /// The deltas of one vertex.
    pub fn of_vertex(&self, vertex: usize) -> &[MorphDelta] {
        match self.starts.get(vertex..).and_then(<[u32]>::first_chunk) {
            Some(&[start, end]) => self.deltas.get(start as usize..end as usize).unwrap_or_default(),
            None => &[],
        }
    }
}
