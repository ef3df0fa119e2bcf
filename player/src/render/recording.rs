//! What all the passes of one frame are recorded with.

use ash::vk;
use glam::Mat4;

use super::context::Context;
use super::device::group::Drawn;
use super::forward::passes::ForwardPasses;
use super::frame::Frame;
use super::frame_sets::FrameSets;
use super::pipelines::{Pipelines, Style};
use super::plan::Plan;
use crate::Result;
use crate::gpu::BufferSlice;

#[derive(Clone, Copy)]
pub struct Recording<'a> {
    pub context: &'a Context,
    pub plan: &'a Plan,
    pub style: Style,
    pub groups: &'a [Drawn<'a>],
    /// Those that have buckets to fill, each with where culling writes how much of it is in view.
    pub culled: &'a [(&'a Drawn<'a>, BufferSlice)],
    pub pipelines: &'a Pipelines,
    pub sets: FrameSets<'a>,
    /// The camera's set 0 for every pass that comes before the backdrop is drawn, or does not read it.
    pub opaque_set: vk::DescriptorSet,
}

impl Recording<'_> {
    pub fn forward<'a>(&'a self, frame: &'a Frame) -> ForwardPasses<'a> {
        ForwardPasses::new(frame.commands(), self.pipelines, self.groups, self.culled, !self.style.takes_visibility)
    }

    /// A set 0 with another matrix than the camera's.
    pub fn set_seeing(&self, clip_from_eye: Mat4, frame: &mut Frame) -> Result<vk::DescriptorSet> {
        let mut record = self.sets.record;
        record.clip_from_eye = clip_from_eye;
        self.sets.make(record, None, frame)
    }
}
