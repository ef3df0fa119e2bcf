//! The device's copy of one group of instances.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice};
use firepack::VariantId;

use super::assets::Assets;
use super::batches::Batches;
use super::buckets::Buckets;
use super::cluster_tables::ClusterTables;
use super::materials::flags;
use crate::Result;
use crate::constants::{CASTS_SHADOW, STILL_SURFACE, VISIBLE};
use crate::gpu::{Buffer, Gpu, Memory};
use crate::render::frame::{Frame, Retired};
use crate::world::group::Group;
use crate::world::placement::Placement;
use crate::world::pose::{self, Rows};

/// `Copy` in `parts.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CopyRecord {
    world_from_scene: Rows,
    flags: u32,
    pose: u32,
    tint: u32,
    padding: u32,
}

impl CopyRecord {
    fn new(copy: &Placement) -> Self {
        let flags =
            flags([(VISIBLE, copy.is_visible), (CASTS_SHADOW, copy.casts_shadow), (STILL_SURFACE, !copy.is_dynamic)]);
        Self {
            world_from_scene: pose::to_rows(copy.world_from_scene),
            flags,
            pose: copy.pose,
            tint: copy.tint.0,
            padding: 0,
        }
    }
}

/// `Group` in `parts.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GroupRecord {
    copies: u64,
    parts: u64,
    poses: u64,
    part_count: u32,
    pose_len: u32,
    hidden_at: u32,
    pub item_count: u32,
}

pub struct DeviceGroup {
    pub variant: Option<VariantId>,
    pub batches: Batches,
    parts: Buffer,
    copies: Buffer,
    pub poses: Buffer,
    /// Each of these is made by the first frame that draws in its way.
    pub buckets: Option<Buckets>,
    pub cluster_tables: Option<ClusterTables>,
}

/// A group that has something to draw.
pub struct Drawn<'a> {
    pub group: &'a Group,
    pub device: &'a DeviceGroup,
    pub assets: &'a Assets,
}

impl Drawn<'_> {
    pub fn record(&self) -> GroupRecord {
        let rig = &self.group.rig;
        GroupRecord {
            copies: self.device.copies.address,
            parts: self.device.parts.address,
            poses: self.device.poses.address,
            part_count: rig.parts.len() as u32,
            pose_len: rig.pose_len as u32,
            hidden_at: rig.hidden_at as u32,
            item_count: (self.group.copies.len() * rig.parts.len()) as u32,
        }
    }
}

impl DeviceGroup {
    /// [`Self::update`] must follow.
    pub fn new(group: &Group, assets: &Assets, variant: Option<VariantId>, frame: &mut Frame) -> Result<Self> {
        let gpu = &assets.context.gpu;
        let (batches, parts) = Batches::new(group.rest_pose(), assets, variant);
        let empty = || Buffer::new(gpu, 0, Memory::Device);
        let (copies, poses) = (empty()?, empty()?);
        Ok(Self {
            variant,
            batches,
            parts: frame.upload(gpu, &parts)?,
            copies,
            poses,
            buckets: None,
            cluster_tables: None,
        })
    }

    /// Uploads the copies and poses that have changed.
    pub fn update(
        &mut self,
        gpu: &Arc<Gpu>,
        group: &mut Group,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<()> {
        // A new buffer has none of the items yet.
        let mut stale_bytes = |buffer: &mut Buffer, changed: Vec<Range<usize>>, count: usize, stride: usize| {
            let is_new = retired.reserve(gpu, buffer, count * stride)?;
            let items = if is_new { std::iter::once(0..count).collect() } else { changed };
            Result::<_>::Ok(items.into_iter().map(move |items| items.start * stride..items.end * stride))
        };
        const COPY_BYTES: usize = size_of::<CopyRecord>();
        let count = group.copies.len();
        let stale = stale_bytes(&mut self.copies, group.dirty_copies.take(count), count, COPY_BYTES)?;
        frame.write_with(&self.copies, stale, |bytes, staged| {
            for (record, copy) in staged.as_chunks_mut().0.iter_mut().zip(&group.copies[bytes.start / COPY_BYTES..]) {
                *record = bytemuck::cast::<_, [u8; COPY_BYTES]>(CopyRecord::new(copy));
            }
        })?;
        let (count, stride) = (group.poses.len() / group.rig.pose_len, group.rig.pose_len * size_of::<f32>());
        let stale = stale_bytes(&mut self.poses, group.dirty_poses.take(count), count, stride)?;
        frame.write(&self.poses, cast_slice(&group.poses), stale)
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    CopyRecord = "Copy" in "visibility/select.comp" {
        world_from_scene flags pose tint
    }
    GroupRecord = "Group" in "visibility/select.comp" {
        copies parts poses part_count pose_len hidden_at item_count
    }
}
