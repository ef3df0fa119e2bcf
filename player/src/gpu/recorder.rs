//! Submitting a command buffer, and waiting for it.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk::{self, PipelineStageFlags2 as Stage};

use super::{Commands, Gpu, Owned};
use crate::Result;

/// A command buffer with the fence that tells when it can be used again.
pub struct Recorder {
    pool: Owned<vk::CommandPool>,
    buffer: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    family: u32,
    in_flight: bool,
    call_count: Cell<u32>,
}

impl Recorder {
    pub fn new(gpu: &Arc<Gpu>, family: u32) -> Result<Self> {
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(family);
        let pool = Owned::<vk::CommandPool>::new(gpu, &pool)?;
        let wanted = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw()).command_buffer_count(1);
        // SAFETY: the pool is new, and no other thread has it.
        let buffer = unsafe { gpu.raw.allocate_command_buffers(&wanted) }?[0];
        Ok(Self {
            pool,
            buffer,
            fence: Owned::new(gpu, &Default::default())?,
            family,
            in_flight: false,
            call_count: Cell::new(0),
        })
    }

    /// Returns once the last submission has finished.
    pub fn wait(&mut self) -> Result<()> {
        if self.in_flight {
            let (device, fences) = (&self.pool.gpu.raw, [self.fence.raw()]);
            // SAFETY: the fence was submitted, and once it has signalled it is no longer in use.
            unsafe { device.wait_for_fences(&fences, true, u64::MAX).and_then(|()| device.reset_fences(&fences)) }?;
            self.in_flight = false;
        }
        Ok(())
    }

    /// Drops anything that was recorded and not submitted.
    pub fn begin(&mut self) -> Result<()> {
        self.wait()?;
        self.call_count.set(0);
        let device = &self.pool.gpu.raw;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the pool's only buffer is not in flight.
        unsafe {
            device.reset_command_pool(self.pool.raw(), vk::CommandPoolResetFlags::empty())?;
            Ok(device.begin_command_buffer(self.buffer, &once)?)
        }
    }

    /// For use between [`Self::begin`] and [`Self::submit`].
    pub fn commands(&self) -> Commands<'_> {
        Commands { gpu: &self.pool.gpu, raw: self.buffer, call_count: &self.call_count }
    }

    /// The draws and dispatches that have been recorded since [`Self::begin`].
    pub fn call_count(&self) -> u32 {
        self.call_count.get()
    }

    /// With `semaphores`, drawing to colour waits for the first, and the second is signalled at the end.
    pub fn submit(&mut self, semaphores: Option<[vk::Semaphore; 2]>) -> Result<()> {
        let at = |index: usize, stage| {
            semaphores.map(|pair| vk::SemaphoreSubmitInfo::default().semaphore(pair[index]).stage_mask(stage))
        };
        let (wait, signal) = (at(0, Stage::COLOR_ATTACHMENT_OUTPUT), at(1, Stage::ALL_COMMANDS));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.buffer)];
        let submission = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal.as_slice());
        let gpu = &self.pool.gpu;
        // SAFETY: the buffer is being recorded, the fence is unsignalled, and the guard keeps other threads off the queue.
        unsafe {
            gpu.raw.end_command_buffer(self.buffer)?;
            gpu.raw.queue_submit2(*gpu.queue(self.family), &[submission], self.fence.raw())?;
        }
        self.in_flight = true;
        Ok(())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // The wait fails only on a lost device, whose work counts as finished.
        let _ = self.wait();
    }
}

impl Owned<vk::QueryPool> {
    /// The times between the first `count + 1` timestamps, which a finished submission has written.
    pub fn intervals_ms(&self, count: usize) -> Result<Vec<f64>> {
        let mut ticks = vec![0_u64; count + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: those queries were all written, and `ticks` has room for them.
        unsafe { self.gpu.raw.get_query_pool_results(self.raw(), 0, &mut ticks, flags) }?;
        let tick_ms = f64::from(self.gpu.limits().timestamp_period) / 1e6;
        Ok(ticks.windows(2).map(|pair| pair[1].saturating_sub(pair[0]) as f64 * tick_ms).collect())
    }
}
