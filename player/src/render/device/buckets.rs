//! The indirect draws of one group in the forward passes. A batch has a *bucket* for each level of detail, once as it is and
//! once mirrored, which `cull.comp` fills with the parts that are in view.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use firepack::Topology;

use super::batches::Batches;
use super::binding::InstanceRecord;
use crate::Result;
use crate::gpu::{Buffer, Gpu, Memory};
use crate::render::frame::{Frame, Retired};

/// `Bucket` in `cull.comp`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct BucketRecord {
    index_count: u32,
    first_index: u32,
    error: f32,
    triangles: u32,
}

pub struct Buckets {
    pub records: Buffer,
    pub count: u32,
    /// The number of parts in each bucket, which is zero between culls.
    pub counts: Buffer,
    pub commands: Buffer,
    // These have an entry for each part of each copy.
    pub places: Buffer,
    pub instances: Buffer,
}

impl Buckets {
    pub fn new(gpu: &Arc<Gpu>, batches: &Batches, frame: &mut Frame) -> Result<Self> {
        let mut records = Vec::new();
        for batch in &batches.batches {
            let is_triangles = batches.pipeline_variants[batch.pipeline_variant].topology == Topology::Triangles;
            records.extend(batch.levels.iter().chain(batch.levels.iter()).map(|level| {
                let index_count = level.indices.len() as u32;
                let triangles = if is_triangles { index_count / 3 } else { 0 };
                BucketRecord { index_count, first_index: level.indices.start, error: level.error, triangles }
            }));
        }
        let buffer = |len: usize| Buffer::new(gpu, len as u64, Memory::Device);
        let buckets = Self {
            count: records.len() as u32,
            counts: buffer(records.len() * size_of::<u32>())?,
            commands: buffer(records.len() * size_of::<vk::DrawIndexedIndirectCommand>())?,
            places: buffer(0)?,
            instances: buffer(0)?,
            records: frame.upload(gpu, &records)?,
        };
        frame.commands().zero(buckets.counts.at(0));
        Ok(buckets)
    }

    pub fn fit(&mut self, gpu: &Arc<Gpu>, item_count: usize, retired: &mut Retired) -> Result<()> {
        retired.reserve(gpu, &mut self.places, item_count * size_of::<[u32; 2]>())?;
        retired.reserve(gpu, &mut self.instances, item_count * size_of::<InstanceRecord>()).map(drop)
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    BucketRecord = "Bucket" in "cull.comp" {
        index_count first_index error triangles
    }
}
