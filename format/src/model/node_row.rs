//! How a [`Scene`](crate::Scene) keeps its nodes: in rows of plain data, so that a million of them can be borrowed from a
//! mapped file as they lie.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Transform;

/// Stands for an absent id in a [`NodeRow`].
pub const NO_ID: u32 = u32::MAX;

/// A run of elements in one of the scene's side arrays.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// A span that does not fit 32 bits becomes one that fails validation.
    pub fn ending_at(end: usize, len: usize) -> Self {
        match u32::try_from(end) {
            Ok(end) => Self { start: end - len as u32, len: len as u32 },
            Err(_) => Self { start: u32::MAX, len: u32::MAX },
        }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start as usize).saturating_add(self.len as usize)
    }
}

bitflags::bitflags! {
    #[repr(transparent)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
    pub struct NodeFlags: u32 {
        const VISIBLE = 1;
        const CASTS_SHADOW = 2;
    }
}

/// Packs hold these rows as they are, so the layout is fixed. Further data about nodes goes into side arrays.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct NodeRow {
    pub parent: u32,
    pub flags: NodeFlags,
    pub transform: Transform,
    pub name: Span,
    pub extras: Span,
    pub render_objects: Span,
    pub morph_weights: Span,
    pub skin: u32,
    pub light: u32,
    pub camera: u32,
}
