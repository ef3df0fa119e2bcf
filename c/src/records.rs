//! The small structs whose layout never changes, most of which lie in the pack as they are.

use std::ffi::c_char;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

/// Stands for an absent id.
pub const FIREPACK_NONE: u32 = 0xFFFF_FFFF;

/// 0 for false. The library gives 1 for true, and takes any other number for it.
pub type firepack_bool = u32;

/// UTF-8 text, which does NOT end in a zero byte and may hold any character. Its layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_string {
    /// Not null, even for empty text.
    pub data: *const c_char,
    /// In bytes.
    pub length: usize,
}

impl firepack_string {
    pub(crate) fn of(text: &str) -> Self {
        // An empty Rust string has a made-up address, which C's string functions may not be given.
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, length: text.len() }
    }
}

/// A node's place in its parent: scale and shear together, then rotation, then translation. Its layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct firepack_transform {
    /// In the parent's units.
    pub translation: [f32; 3],
    /// A unit quaternion, xyzw.
    pub rotation: [f32; 4],
    /// Along the node's own axes; negative mirrors.
    pub scale: [f32; 3],
    /// The matrix that is rotated has the columns `(scale[0], 0, 0)`, `(shear[0], scale[1], 0)` and
    /// `(shear[1], shear[2], scale[2])`.
    pub shear: [f32; 3],
}

/// An affine matrix. Its layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct firepack_matrix {
    /// The images of the x, y and z axes, and then the translation.
    pub columns: [[f32; 3]; 4],
}

/// An axis-aligned box, which is empty if `min` is above `max` on any axis. Its layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct firepack_aabb {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

/// Four of the joints that move a vertex. Its layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct firepack_influences {
    /// Positions in the skin's `joints`.
    pub joints: [u16; 4],
    /// Over all of a vertex's sets, these add up to exactly 65535.
    pub weights: [u16; 4],
}

/// The part of a vertex that a morph delta moves.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_morph {
    /// The position.
    Position = 0,
    /// The normal, before it is normalised.
    Normal = 1,
    /// The tangent's direction, before it is normalised.
    Tangent = 2,
    /// The colour's red, green and blue.
    Color = 3,
    /// The colour's alpha, by the first number.
    Alpha = 4,
    /// The first UV set, by the first two numbers. Set n has this code plus n.
    Uv = 8,
}

/// How far one morph target, at weight 1, moves one attribute of one vertex. Its layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct firepack_morph_delta {
    /// The target is `key >> 8`, and the `firepack_morph` is `key & 255`.
    pub key: u32,
    /// What is added.
    pub offset: [f32; 3],
}

/// A run of neighbouring triangles in one level of detail. Its layout never changes.
///
/// Draw it if `error` is small enough when seen at `error_sphere`, and `coarser_error` is not when seen at
/// `coarser_sphere`. The clusters that pass cover the mesh once, with no cracks. A sphere is a centre and a radius.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct firepack_cluster {
    /// The sphere around its triangles, before morphing and skinning.
    pub bounds: [f32; 4],
    /// The sphere around all that was simplified together to make it.
    pub error_sphere: [f32; 4],
    /// The `error_sphere` of the clusters that replace it.
    pub coarser_sphere: [f32; 4],
    /// How far it strays from full detail, in the mesh's units.
    pub error: f32,
    /// The `error` of the clusters that replace it, or `FLT_MAX` in the last level.
    pub coarser_error: f32,
    /// Counted through all the mesh's levels of detail, end to end.
    pub first_triangle: u32,
    /// From 1 to 128.
    pub triangle_count: u8,
    /// Along each axis, its triangles also lie within `radius * (1 - inset / 256.0)` of the centre of `bounds`.
    pub insets: [u8; 3],
}

/// Arrays of these are cast and not converted, so the build stops if the two sides ever differ.
macro_rules! same_layout {
    ($($c:ident = $rust:ident: $($field:ident)*;)+) => {$(
        const _: () = assert!(size_of::<$c>() == size_of::<firepack::$rust>());
        const _: () = assert!(align_of::<$c>() == align_of::<firepack::$rust>());
        $(const _: () = assert!(offset_of!($c, $field) == offset_of!(firepack::$rust, $field));)*
    )+};
}

same_layout! {
    firepack_transform = Transform: translation rotation scale shear;
    firepack_matrix = Affine:;
    firepack_aabb = Aabb: min max;
    firepack_influences = Influences: joints weights;
    firepack_morph_delta = MorphDelta: offset;
    firepack_cluster = Cluster: bounds error_sphere coarser_sphere error coarser_error first_triangle triangle_count insets;
}
