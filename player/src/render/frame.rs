//! What one frame in flight owns, and what waits for frames to finish.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::context::FRAME_IMAGES;
use crate::gpu::{Arena, Buffer, Commands, DescriptorPool, Gpu, Memory, Owned, Placed, Recorder};
use crate::{FrameStats, Result};

pub const FRAMES_IN_FLIGHT: usize = 2;

pub struct Frame {
    // Dropping it waits for the frame, so it goes first.
    pub recorder: Recorder,
    /// To copy from, and for the GPU's answers.
    pub staging: Arena,
    /// For shaders to read.
    pub constants: Arena,
    pub descriptors: DescriptorPool,
    pub timestamps: Option<Owned<vk::QueryPool>>,
    /// Signalled when the window's image can be drawn to.
    pub image_ready: Owned<vk::Semaphore>,
    /// Set while it is in flight.
    pub submitted: Option<Submitted>,
}

pub struct Submitted {
    /// Counts from 1.
    pub number: u64,
    /// All that the CPU knew.
    pub stats: FrameStats,
    /// For each group that was culled, its `Totals` of `cull.comp`.
    pub totals: Vec<Placed>,
}

impl Frame {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let timestamps = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        Ok(Self {
            recorder: Recorder::new(gpu, gpu.adapter.graphics_family)?,
            staging: Arena::new(gpu, Memory::Host),
            constants: Arena::new(gpu, Memory::Shared),
            // The main pass, the backdrop, the animated materials, presenting, and each shadow map.
            descriptors: DescriptorPool::new(gpu, 4 + crate::constants::MOST_SHADOW_MAPS, FRAME_IMAGES)?,
            timestamps: gpu.adapter.has_timestamps.then(|| Owned::new(gpu, &timestamps)).transpose()?,
            image_ready: Owned::new(gpu, &Default::default())?,
            submitted: None,
        })
    }

    /// If it was in flight, waits for it, and returns its number and what it took.
    pub fn finish(&mut self) -> Result<Option<(u64, FrameStats)>> {
        self.recorder.wait()?;
        let Some(Submitted { number, mut stats, totals }) = self.submitted.take() else { return Ok(None) };
        for placed in totals {
            let [parts, triangles]: [u32; 2] = bytemuck::pod_read_unaligned(&self.staging.read(placed)[..8]);
            stats.parts_drawn += u64::from(parts);
            stats.triangles_drawn += f32::from_bits(triangles) as u64;
        }
        stats.gpu_ms = self.timestamps.as_ref().map_or(Ok(0.0), Owned::elapsed_ms)?;
        Ok(Some((number, stats)))
    }

    /// After [`Self::finish`].
    pub fn begin(&mut self) -> Result<()> {
        self.recorder.begin()?;
        self.staging.reset();
        self.constants.reset();
        self.descriptors.reset()
    }

    pub fn commands(&self) -> Commands<'_> {
        self.recorder.commands()
    }

    pub fn write_all(&mut self, to: &Buffer, bytes: &[u8]) -> Result<()> {
        self.write(to, bytes, std::iter::once(0..bytes.len()))
    }

    /// Copies these `ranges` of `bytes` to the same places in `to`.
    pub fn write(
        &mut self,
        to: &Buffer,
        bytes: &[u8],
        ranges: impl Iterator<Item = Range<usize>> + Clone,
    ) -> Result<()> {
        let total = ranges.clone().map(|range| range.len()).sum();
        if total == 0 {
            return Ok(());
        }
        let (staged, room) = self.staging.reserve(total)?;
        let (mut regions, mut used) = (Vec::new(), 0);
        for range in ranges {
            let (dst_offset, len) = (range.start as u64, range.len());
            room[used..used + len].copy_from_slice(&bytes[range]);
            regions.push(vk::BufferCopy { src_offset: staged.offset + used as u64, dst_offset, size: len as u64 });
            used += len;
        }
        self.commands().copy_buffer(staged.buffer, to.raw(), &regions);
        Ok(())
    }
}

/// Things that frames in flight may still use.
#[derive(Default)]
pub struct Retired {
    /// The number of the last frame that was submitted.
    pub submitted: u64,
    waiting: VecDeque<(u64, Box<dyn Send>)>,
}

impl Retired {
    /// The frame that is being recorded must not have used it.
    pub fn add(&mut self, object: impl Send + 'static) {
        self.waiting.push_back((self.submitted, Box::new(object)));
    }

    pub fn free_up_to(&mut self, finished: u64) {
        while self.waiting.pop_front_if(|(last_use, _)| *last_use <= finished).is_some() {}
    }
}
