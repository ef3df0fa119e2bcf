//! The lists of blended fragments that `layers.glsl` describes, and how much room they get.

use std::sync::Arc;

use ash::vk;

use crate::Result;
use crate::gpu::{Buffer, BufferSlice, Commands, Gpu, Memory, Usage};
use crate::render::frame::Retired;
use crate::render::plan::FrameRecord;

const LAYER_BYTES: u64 = 20;
/// Of a pixel's list, and of the count that comes before the lists.
const LIST_BYTES: u64 = 8;
const FIRST_CAPACITY: u64 = 1 << 19;
/// It holds 25 layers all over a picture of 1920 x 1080.
const MAX_POOL_BYTES: u64 = 1 << 30;

/// What a frame draws, closely enough to tell when lists that could not hold it are worth another try.
pub type Load = (u64, [u32; 2]);

/// Grows the pool when a frame fills it, and gives the lists up once it can grow no more.
pub struct LayerBudget {
    capacity: u64,
    max_capacity: u64,
    too_much: Option<Load>,
}

/// The room that a frame had.
#[derive(Clone, Copy)]
pub struct LayerAllowance {
    capacity: u64,
    load: Load,
}

impl LayerBudget {
    pub fn new(gpu: &Gpu) -> Self {
        let can_list = gpu.adapter.features.fragment_stores_and_atomics != 0;
        let max_capacity = if can_list { gpu.largest_allocation.min(MAX_POOL_BYTES) / LAYER_BYTES } else { 0 };
        Self { capacity: FIRST_CAPACITY, max_capacity, too_much: None }
    }

    /// Without one, blended parts are sorted as wholes.
    pub fn allowance(&self, load @ (_, [width, height]): Load) -> Option<LayerAllowance> {
        let fits = (u64::from(width) * u64::from(height) + 1) * LIST_BYTES <= self.max_capacity * LAYER_BYTES;
        (fits && self.too_much != Some(load))
            .then(|| LayerAllowance { capacity: self.capacity.min(self.max_capacity), load })
    }

    /// Takes in how many layers a finished frame wanted. Returns whether to draw that frame again.
    pub fn learn(&mut self, had: LayerAllowance, demand: u64) -> bool {
        // The pool grows before it is full, so that a camera that draws nearer meets no frame without room.
        if demand > self.capacity / 4 * 3 {
            self.capacity = demand * 2;
        }
        if demand > self.max_capacity && self.too_much.replace(had.load).is_none() {
            tracing::warn!(
                "the view has more blended fragments than the lists hold, so whole parts are sorted instead"
            );
        }
        demand > had.capacity
    }
}

pub struct Layers {
    lists: Buffer,
    pool: Buffer,
}

impl Layers {
    /// With a list for each of `pixels`.
    pub fn fit<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        pixels: u64,
        allowance: LayerAllowance,
        retired: &mut Retired,
    ) -> Result<&'a Self> {
        let (list_bytes, pool_bytes) = ((pixels + 1) * LIST_BYTES, allowance.capacity * LAYER_BYTES);
        if let Some(old) = kept.take_if(|old| old.lists.len < list_bytes || old.pool.len < pool_bytes) {
            retired.add(old);
        }
        if let Some(layers) = kept {
            return Ok(layers);
        }
        let [lists, pool] = [list_bytes, pool_bytes].map(|bytes| Buffer::new(gpu, bytes, Memory::Device));
        Ok(kept.insert(Self { lists: lists?, pool: pool? }))
    }

    /// Tells the shaders where the lists of a picture of this size are.
    pub fn describe(&self, [width, _]: [u32; 2], record: &mut FrameRecord) {
        (record.layer_lists, record.layers) = (self.lists.address, self.pool.address);
        (record.layer_capacity, record.layers_width) = ((self.pool.len / LAYER_BYTES) as u32, width);
    }

    pub fn clear(&self, commands: Commands<'_>, [width, height]: [u32; 2]) {
        let len = (u64::from(width) * u64::from(height) + 1) * LIST_BYTES;
        commands.barrier(Usage::ALL, Usage::COPY_TO);
        commands.zero(BufferSlice { len, ..self.lists.at(0) });
        commands.barrier(Usage::COPY_TO, Usage::ALL);
    }

    /// Makes the lists readable, and copies the number of layers that were wanted to `count`.
    pub fn close(&self, commands: Commands<'_>, count: BufferSlice) {
        commands.barrier(Usage::ALL, Usage::ALL);
        let region = vk::BufferCopy { src_offset: 0, dst_offset: count.offset, size: 4 };
        commands.copy_buffer(self.lists.raw(), count.buffer, &[region]);
    }
}
