//! The device's copy of one group of instances, and the compute passes that cull it.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable, cast_slice};
use firepack::VariantId;

use super::assets::Assets;
use super::batches::Batches;
use super::binding::InstanceRecord;
use super::frame::{Frame, Retired};
use crate::Result;
use crate::constants::CULL_GROUP_SIZE;
use crate::gpu::{Buffer, Commands, Gpu, Memory};
use crate::world::group::{CopyRecord, Group};

/// `Job` in `cull.comp`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct CullJob {
    sight: u64,
    copies: u64,
    parts: u64,
    buckets: u64,
    counts: u64,
    commands: u64,
    places: u64,
    instances: u64,
    totals: u64,
    poses: u64,
    item_count: u32,
    part_count: u32,
    bucket_count: u32,
    pose_len: u32,
    hidden_at: u32,
    padding: u32,
}

pub struct Mirror {
    pub variant: Option<VariantId>,
    pub batches: Batches,
    parts: Buffer,
    buckets: Buffer,
    /// For each bucket; zero between culls.
    counts: Buffer,
    pub commands: Buffer,
    copies: Buffer,
    pub poses: Buffer,
    // For each part of each copy.
    places: Buffer,
    pub instances: Buffer,
}

impl Mirror {
    /// [`Self::update`] must follow.
    pub fn new(group: &Group, assets: &Assets, variant: Option<VariantId>, frame: &mut Frame) -> Result<Self> {
        let gpu = &assets.context.gpu;
        let (batches, parts, buckets) = Batches::new(group.rest_pose(), assets, variant);
        let buffer = |len: usize| Buffer::new(gpu, len as u64, Memory::Device);
        let mirror = Self {
            variant,
            batches,
            parts: buffer(size_of_val(&parts[..]))?,
            buckets: buffer(size_of_val(&buckets[..]))?,
            counts: buffer(buckets.len() * size_of::<u32>())?,
            commands: buffer(buckets.len() * size_of::<vk::DrawIndexedIndirectCommand>())?,
            copies: buffer(0)?,
            poses: buffer(0)?,
            places: buffer(0)?,
            instances: buffer(0)?,
        };
        frame.commands().zero(mirror.counts.at(0));
        frame.write_all(&mirror.parts, cast_slice(&parts))?;
        frame.write_all(&mirror.buckets, cast_slice(&buckets))?;
        Ok(mirror)
    }

    /// Uploads the copies and poses that have changed.
    pub fn update(
        &mut self,
        gpu: &Arc<Gpu>,
        group: &mut Group,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<()> {
        let items = group.copies.len() * group.rig.parts.len();
        reserve(gpu, &mut self.places, items * size_of::<[u32; 2]>(), retired)?;
        reserve(gpu, &mut self.instances, items * size_of::<InstanceRecord>(), retired)?;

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
            if reserve(gpu, buffer, bytes.len(), retired)? {
                frame.write_all(buffer, bytes)?;
            } else {
                frame.write(buffer, bytes, changed.iter().map(|items| items.start * stride..items.end * stride))?;
            }
        }
        Ok(())
    }

    /// Records one step of `cull.comp`, whose pipeline is bound. `sight` and `totals` are addresses.
    pub fn cull(
        &self,
        commands: Commands<'_>,
        layout: vk::PipelineLayout,
        group: &Group,
        step: u32,
        [sight, totals]: [u64; 2],
    ) {
        let job = CullJob {
            sight,
            copies: self.copies.address,
            parts: self.parts.address,
            buckets: self.buckets.address,
            counts: self.counts.address,
            commands: self.commands.address,
            places: self.places.address,
            instances: self.instances.address,
            totals,
            poses: self.poses.address,
            item_count: (group.copies.len() * group.rig.parts.len()) as u32,
            part_count: group.rig.parts.len() as u32,
            bucket_count: self.batches.bucket_count,
            pose_len: group.rig.pose_len as u32,
            hidden_at: group.rig.hidden_at as u32,
            padding: 0,
        };
        commands.push(layout, &job);
        commands.dispatch(if step == 1 { 1 } else { job.item_count.div_ceil(CULL_GROUP_SIZE) });
    }
}

/// Makes `buffer` hold `len` bytes without wasting most of itself. Returns whether it is a new, empty one.
fn reserve(gpu: &Arc<Gpu>, buffer: &mut Buffer, len: usize, retired: &mut Retired) -> Result<bool> {
    let len = len as u64;
    if len <= buffer.len && buffer.len <= len * 4 + 4096 {
        return Ok(false);
    }
    // A group that has grown once will probably grow again.
    let room = if buffer.len == 0 { len } else { (len + len / 2).min(gpu.largest_allocation.max(len)) };
    retired.add(std::mem::replace(buffer, Buffer::new(gpu, room, Memory::Device)?));
    Ok(true)
}
