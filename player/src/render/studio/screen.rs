//! The studio look's passes over the whole picture, and the buffer that they work in.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::meter::Histogram;
use super::steps::StudioStep;
use crate::gpu::{Buffer, BufferSlice, Gpu, Image, Usage};
use crate::render::frame::{Frame, Retired};
use crate::render::plan::{FrameRecord, Plan};
use crate::render::recording::Recording;
use crate::render::targets::{Target, fit_buffer};
use crate::{Result, View};

/// `Push` in `studio/bloom.comp`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BloomConstants {
    from: u64,
    from_size: [u32; 2],
    to: u64,
    size: [u32; 2],
    toned: u64,
    strength: f32,
    padding: u32,
}

/// Where the shaded samples are.
pub enum Drawing<'a> {
    /// In the picture's target.
    Forward,
    /// Still in the visibility buffer, since nothing was drawn over them.
    Visibility(&'a Buffer),
}

/// The numbers are offsets in the buffer.
pub struct Screen<'a> {
    buffer: &'a Buffer,
    /// The bloom's pyramid, with each level's size. The picture's bytes take the place of the first level in the end.
    glare: Vec<(u64, [u32; 2])>,
    toned: u64,
    distances: u64,
    noisy_contacts: u64,
    contacts: u64,
    histogram: u64,
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn tiled_area(size: [u32; 2]) -> u64 {
    area(size.map(|side| side.next_multiple_of(8)))
}

impl<'a> Screen<'a> {
    pub fn fit(kept: &'a mut Option<Buffer>, gpu: &Arc<Gpu>, plan: &Plan, retired: &mut Retired) -> Result<Self> {
        let mut len = 0_u64;
        let mut place = |bytes: u64| {
            let start = len;
            len += bytes.next_multiple_of(16);
            start
        };
        // The smallest level has about 10 rows, so the glare reaches as far in a picture of any size.
        let sizes = (0..=plan.size[1].ilog2().max(4) - 3).map(|level| plan.size.map(|side| side.div_ceil(1 << level)));
        let glare: Vec<_> = sizes.map(|size| (place(area(size) * 4), size)).collect();
        let [distances, noisy_contacts, contacts] = [4, 16, 16].map(|bytes| place(area(glare[1].1) * bytes));
        let (toned, histogram) = (place(plan.pixel_count() * 8), place(size_of::<Histogram>() as u64));
        Ok(Self {
            buffer: fit_buffer(kept, gpu, len, retired)?,
            glare,
            toned,
            distances,
            noisy_contacts,
            contacts,
            histogram,
        })
    }

    pub fn describe(&self, record: &mut FrameRecord) {
        (record.contacts, record.contacts_size) = (self.buffer.address + self.contacts, self.glare[1].1);
    }

    /// After the depths and the shadow maps, and before shading.
    pub fn find_contacts(&self, recording: &Recording<'_>, shadow_maps: &Image, frame: &mut Frame) -> Result<()> {
        let depths = frame.image_set(recording.context, shadow_maps, &recording.context.nearest_sampler)?;
        let (commands, constants) =
            (frame.commands(), [self.distances, self.noisy_contacts].map(|at| self.buffer.address + at));
        frame.time("contact");
        commands.bind_compute_sets(recording.pipelines.layouts.screen, 0, &[recording.opaque_set, depths]);
        for step in 0..3 {
            StudioStep::contact(&recording.style, step).run(
                recording,
                commands,
                &constants,
                tiled_area(self.glare[1].1),
            );
        }
        commands.barrier(Usage::COMPUTE, Usage::ALL);
        Ok(())
    }

    /// Leaves the picture as [`Usage::COLOR_TARGET`], and returns where the histogram is copied to.
    pub fn finish(
        &self,
        recording: &Recording<'_>,
        (drawing, target): (Drawing<'_>, &Target),
        view: &View,
        frame: &mut Frame,
    ) -> Result<BufferSlice> {
        let (context, size, address) = (recording.context, recording.plan.size, |offset| self.buffer.address + offset);
        let (drawn, samples) = match drawing {
            Drawing::Forward => (target.samples.as_ref(), 0),
            Drawing::Visibility(samples) => (None, samples.address),
        };
        let source = frame.image_set(context, drawn.unwrap_or(&context.blank), &context.nearest_sampler)?;
        let (metered, commands) = (frame.staging.reserve(size_of::<Histogram>())?.0, frame.commands());

        frame.time("develop");
        drawn.iter().for_each(|image| commands.transition(image, Usage::COLOR_TARGET, Usage::SAMPLED));
        commands.zero(self.buffer.at(self.histogram));
        commands.bind_compute_sets(recording.pipelines.layouts.screen, 0, &[recording.opaque_set, source]);
        let constants = [samples, address(self.toned), address(0), address(self.histogram)];
        StudioStep::develop(&recording.style, drawn.is_some()).run(recording, commands, &constants, tiled_area(size));

        frame.time("bloom");
        let last = self.glare.len() - 1;
        let down = (0..last).map(|level| (0, level, level + 1));
        let up = (0..last).rev().map(|level| (if level == 0 { 2 } else { 1 }, level + 1, level));
        for (step, (from, from_size), (to, size)) in
            down.chain(up).map(|(step, from, to)| (step, self.glare[from], self.glare[to]))
        {
            let (from, to, toned, strength) = (address(from), address(to), address(self.toned), view.bloom.max(0.0));
            let constants = BloomConstants { from, from_size, to, size, toned, strength, padding: 0 };
            StudioStep::Bloom(step).run(recording, commands, &constants, area(size));
        }
        commands.barrier(Usage::ALL, Usage::ALL);
        let region = vk::BufferCopy { src_offset: self.histogram, dst_offset: metered.offset, size: metered.len };
        commands.copy_buffer(self.buffer.raw(), metered.buffer, &[region]);
        commands.transition(&target.picture, Usage::ANY, Usage::COPY_TO);
        commands.copy_to_picture(self.buffer.at(0), &target.picture);
        commands.transition(&target.picture, Usage::COPY_TO, Usage::COLOR_TARGET);
        Ok(metered)
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    BloomConstants = "Push" in "studio/bloom.comp" {
        from from_size to size toned strength
    }
}
