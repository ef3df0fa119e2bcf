//! The device's copy of one group of instances.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice};
use firepack::VariantId;

use super::assets::Assets;
use super::batches::Batches;
use super::buckets::Buckets;
use super::cluster_tables::ClusterTables;
use crate::Result;
use crate::gpu::{Buffer, Gpu, Memory};
use crate::render::frame::{Frame, Retired};
use crate::world::group::{CopyRecord, Group};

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
        let pose_len = group.rig.pose_len;
        let arrays: [(_, &[u8], _, Vec<Range<usize>>); 2] = [
            (
                &mut self.copies,
                cast_slice(&group.copies),
                size_of::<CopyRecord>(),
                group.dirty_copies.take(group.copies.len()),
            ),
            (
                &mut self.poses,
                cast_slice(&group.poses),
                pose_len * 4,
                group.dirty_poses.take(group.poses.len() / pose_len),
            ),
        ];
        for (buffer, bytes, stride, changed) in arrays {
            if retired.reserve(gpu, buffer, bytes.len())? {
                frame.write_all(buffer, bytes)?;
            } else {
                frame.write(buffer, bytes, changed.iter().map(|items| items.start * stride..items.end * stride))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    GroupRecord = "Group" in "visibility/select.comp" {
        copies parts poses part_count pose_len hidden_at item_count
    }
}
