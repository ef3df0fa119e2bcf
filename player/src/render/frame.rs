//! What one frame in flight owns, and what waits for frames to finish.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use rayon::prelude::*;

use super::context::{Context, FRAME_IMAGES};
use super::forward::layers::LayerAllowance;
use super::studio::meter;
use super::timer::Timer;
use super::visibility::budget::Allowance;
use super::visibility::records::CountersRecord;
use crate::gpu::{
    Arena, Buffer, BufferSlice, Commands, Descriptor, DescriptorPool, Gpu, Image, Memory, Owned, Recorder,
};
use crate::{FrameStats, PassTime, Result};

pub const FRAMES_IN_FLIGHT: usize = 2;
/// One core copies this much in about half a millisecond, and cannot use all the memory's bandwidth.
const BYTES_PER_TASK: usize = 2 << 20;
/// A smaller copy takes longer when it is shared out, and twice the CPU time.
const MIN_PARALLEL_BYTES: usize = 24 << 20;

pub struct Frame {
    // Dropping it waits for the frame, so it goes first.
    pub recorder: Recorder,
    /// To copy from, and for the GPU's answers.
    pub staging: Arena,
    /// For shaders to read.
    pub constants: Arena,
    pub descriptors: DescriptorPool,
    timer: Timer,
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
    pub totals: Vec<BufferSlice>,
    /// Where the visibility pipeline's counters are, and the room that it had.
    pub counters: Option<(BufferSlice, Allowance)>,
    /// Where each count of blended fragments is, and the room that they had.
    pub layer_counts: Vec<(BufferSlice, LayerAllowance)>,
    /// Where the meter's histogram is, and the exposure that the frame had.
    pub histogram: Option<(BufferSlice, f32)>,
}

/// What a frame took.
pub struct Finished {
    pub number: u64,
    pub stats: FrameStats,
    pub passes: Vec<PassTime>,
    /// The room that the work lists had, and the most that was wanted.
    pub demand: Option<(Allowance, u64)>,
    /// The same for the lists of blended fragments.
    pub layer_demand: Option<(LayerAllowance, u64)>,
    pub metered_exposure: Option<f32>,
}

impl Frame {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            recorder: Recorder::new(gpu, gpu.adapter.graphics_family)?,
            staging: Arena::new(gpu, Memory::Host),
            constants: Arena::new(gpu, Memory::Shared),
            // A shadow map takes one for its view, and two for its tints. The rest of a frame takes fewer than 16.
            descriptors: DescriptorPool::new(gpu, 16 + 3 * crate::constants::MAX_SHADOW_VIEWS, FRAME_IMAGES)?,
            timer: Timer::new(gpu)?,
            image_ready: Owned::new(gpu, &Default::default())?,
            submitted: None,
        })
    }

    /// If it was in flight, waits for it, and returns what it took.
    pub fn finish(&mut self) -> Result<Option<Finished>> {
        self.recorder.wait()?;
        let Some(Submitted { number, mut stats, totals, counters, layer_counts, histogram }) = self.submitted.take()
        else {
            return Ok(None);
        };
        for placed in totals {
            let [parts, triangles]: [u32; 2] = bytemuck::pod_read_unaligned(&self.staging.read(placed)[..8]);
            stats.parts_drawn += u64::from(parts);
            stats.triangles_drawn += f32::from_bits(triangles) as u64;
        }
        let demand = counters.map(|(slice, allowance)| {
            let counters: CountersRecord = bytemuck::pod_read_unaligned(self.staging.read(slice));
            stats.parts_drawn += u64::from(counters.parts_drawn);
            stats.triangles_drawn += u64::from(counters.triangles_drawn);
            (allowance, counters.peak_demand.into())
        });
        let count = |slice| u64::from(bytemuck::pod_read_unaligned::<u32>(&self.staging.read(slice)[..4]));
        let layer_demand = layer_counts.into_iter().map(|(slice, had)| (had, count(slice))).max_by_key(|each| each.1);
        let passes = self.timer.read()?;
        stats.gpu_ms = passes.iter().fold(0.0, |sum, pass| sum + pass.gpu_ms);
        let metered_exposure = histogram
            .and_then(|(slice, had)| Some(had * meter::gain(&bytemuck::pod_read_unaligned(self.staging.read(slice)))?));
        Ok(Some(Finished { number, stats, passes, demand, layer_demand, metered_exposure }))
    }

    /// After [`Self::finish`].
    pub fn begin(&mut self) -> Result<()> {
        self.recorder.begin()?;
        self.timer.reset(self.recorder.commands());
        self.staging.reset();
        self.constants.reset();
        self.descriptors.reset()
    }

    pub fn commands(&self) -> Commands<'_> {
        self.recorder.commands()
    }

    /// Begins a pass, which ends the one before.
    pub fn time(&self, name: &'static str) {
        self.timer.begin(self.commands(), name);
    }

    pub fn stop_timing(&self) {
        self.timer.end(self.commands());
    }

    /// A set of [`Context::image_layout`].
    pub fn image_set(
        &mut self,
        context: &Context,
        image: &Image,
        sampler: &Owned<vk::Sampler>,
    ) -> Result<vk::DescriptorSet> {
        self.descriptors.make_set(&context.image_layout, &[Descriptor::Sampled(&[(image.view(), sampler.raw())])])
    }

    /// A new buffer that will hold `items`.
    pub fn upload<T: Pod>(&mut self, gpu: &Arc<Gpu>, items: &[T]) -> Result<Buffer> {
        let buffer = Buffer::new(gpu, size_of_val(items) as u64, Memory::Device)?;
        self.write_all(&buffer, bytemuck::cast_slice(items)).map(|()| buffer)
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
        self.write_with(to, ranges, |range, staged| {
            if range.len() > MIN_PARALLEL_BYTES {
                let shares = staged.par_chunks_mut(BYTES_PER_TASK).zip(bytes[range].par_chunks(BYTES_PER_TASK));
                shares.for_each(|(to, from)| to.copy_from_slice(from));
            } else {
                staged.copy_from_slice(&bytes[range]);
            }
        })
    }

    /// Sets each of these `ranges` of `to` to the bytes that `fill` writes for it.
    pub fn write_with(
        &mut self,
        to: &Buffer,
        ranges: impl Iterator<Item = Range<usize>> + Clone,
        fill: impl Fn(Range<usize>, &mut [u8]),
    ) -> Result<()> {
        let total = ranges.clone().map(|range| range.len()).sum();
        if total == 0 {
            return Ok(());
        }
        let (staged, room) = self.staging.reserve(total)?;
        let (mut regions, mut used) = (Vec::new(), 0);
        for range in ranges.filter(|range| !range.is_empty()) {
            let (dst_offset, len) = (range.start as u64, range.len());
            fill(range, &mut room[used..used + len]);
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

    /// Makes `buffer` hold `len` bytes without wasting most of itself. Returns whether it is a new, empty one.
    pub fn reserve(&mut self, gpu: &Arc<Gpu>, buffer: &mut Buffer, len: usize) -> Result<bool> {
        let len = len as u64;
        if len <= buffer.len && buffer.len <= len * 4 + 4096 {
            return Ok(false);
        }
        // A buffer that has grown once will probably grow again.
        let room = if buffer.len == 0 { len } else { (len + len / 2).min(gpu.largest_allocation.max(len)) };
        self.add(std::mem::replace(buffer, Buffer::new(gpu, room.next_multiple_of(4), Memory::Device)?));
        Ok(true)
    }

    pub fn free_up_to(&mut self, finished: u64) {
        while self.waiting.pop_front_if(|(last_use, _)| *last_use <= finished).is_some() {}
    }
}
