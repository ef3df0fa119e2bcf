//! What the visibility pipeline's shaders read and write, as `visibility/pass.glsl` declares it.

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

use crate::render::cull_view::CullView;
use crate::render::device::group::GroupRecord;

// The sizes of what only shaders touch.
pub const ITEM_BYTES: usize = 96;
pub const CHUNK_BYTES: usize = 16;
pub const SLOT_BYTES: usize = 16;

/// `SceneGroup`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SceneGroupRecord {
    pub group: GroupRecord,
    pub batches: u64,
    pub bins: u64,
    pub first_item: u32,
    pub padding: u32,
}

/// `Bin`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct BinRecord {
    range: [u32; 4],
    pub dispatch: [u32; 4],
    pub draws: [[u32; 4]; 2],
}

/// `List`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ListRecord {
    range: [u32; 4],
    pub dispatch: [u32; 4],
}

/// `Counters`, up to its bins.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CountersRecord {
    pub peak_demand: u32,
    pub parts_drawn: u32,
    pub triangles_drawn: u32,
    reserved_slots: u32,
    pub chunk_dispatch: [u32; 3],
    chunk_count: u32,
    pub lists: [ListRecord; 3],
}

/// `Pass`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PassRecord {
    pub view: CullView,
    pub clip_from_eye: Mat4,
    pub earlier_clip_from_eye: Mat4,
    pub pyramid_levels: [[u32; 4]; 16],
    pub list_bins: [[u32; 4]; 3],
    pub background: [f32; 4],
    pub size: [u32; 2],
    pub groups: u64,
    pub items: u64,
    pub deferred: u64,
    pub chunks: u64,
    pub slots: u64,
    pub sorted_slots: u64,
    pub large: u64,
    pub sorted_large: u64,
    pub counters: u64,
    pub samples: u64,
    pub pyramid: u64,
    pub fragments: u64,
    pub pixels: u64,
    pub group_count: u32,
    pub item_count: u32,
    pub slot_capacity: u32,
    pub chunk_capacity: u32,
    pub spare_slots: u32,
    pub large_capacity: u32,
    pub occlusion: u32,
    pub large_triangle: f32,
    pub picture: u32,
    pub padding: [u32; 3],
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    SceneGroupRecord = "SceneGroup" in "visibility/select.comp" {
        group batches bins first_item
    }
    BinRecord = "Bin" in "visibility/select.comp" {
        dispatch draws
    }
    ListRecord = "List" in "visibility/select.comp" {
        dispatch
    }
    CountersRecord = "Counters" in "visibility/select.comp" {
        peak_demand parts_drawn triangles_drawn reserved_slots chunk_dispatch chunk_count lists
    }
    PassRecord = "Pass" in "visibility/select.comp" {
        view clip_from_eye earlier_clip_from_eye pyramid_levels list_bins background size groups items deferred chunks
        slots sorted_slots large sorted_large counters samples pyramid fragments pixels group_count item_count
        slot_capacity chunk_capacity spare_slots large_capacity occlusion large_triangle picture
    }
}
