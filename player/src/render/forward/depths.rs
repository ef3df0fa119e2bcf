//! The depths of the opaque surfaces before anything is shaded, in a frame that has no visibility buffer to hold them.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Use};

use crate::Result;
use crate::gpu::{Attachments, Buffer, Gpu, Image, ImageSpec, Usage};
use crate::render::frame::{Frame, Retired};
use crate::render::pipelines::Pass;
use crate::render::plan::Plan;
use crate::render::recording::Recording;
use crate::render::targets::{fit_buffer, fit_image};

#[derive(Default)]
pub struct KeptDepths(Option<Image>, Option<Buffer>);

pub struct Depths<'a> {
    image: &'a Image,
    /// A float for each pixel.
    pub buffer: &'a Buffer,
}

impl KeptDepths {
    pub fn fit(&mut self, gpu: &Arc<Gpu>, plan: &Plan, retired: &mut Retired) -> Result<Depths<'_>> {
        let spec = ImageSpec::new(plan.size, vk::Format::D32_SFLOAT, Use::DEPTH_STENCIL_ATTACHMENT | Use::TRANSFER_SRC);
        let image = fit_image(&mut self.0, gpu, spec, retired)?;
        Ok(Depths { image, buffer: fit_buffer(&mut self.1, gpu, plan.pixel_count() * 4, retired)? })
    }
}

impl Depths<'_> {
    /// After the camera's cull.
    pub fn draw(&self, recording: &Recording<'_>, frame: &Frame) {
        let (commands, mut passes) = (frame.commands(), recording.forward(frame));
        let (size, depth) = (self.image.spec.size, Some(self.image.view()));
        frame.time("depth");
        commands.transition(self.image, Usage::ANY, Usage::DEPTH_TARGET);
        commands.begin_pass(&Attachments { size, depth, keeps_depth: true, ..Attachments::default() });
        passes.use_frame_set(recording.opaque_set);
        passes.batches(Pass::Depth);
        commands.end_pass();
        commands.transition(self.image, Usage::DEPTH_TARGET, Usage::COPY_FROM);
        commands.copy_from_image(self.image, self.buffer.at(0));
        commands.barrier(Usage::COPY_TO, Usage::ALL);
    }
}
