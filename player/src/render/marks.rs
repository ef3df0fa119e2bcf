//! What is drawn over a finished picture: lines, and an outline around a selection.

use ash::vk::ImageUsageFlags as Use;
use bytemuck::{Pod, Zeroable};
use firepack::NodeId;

use super::device::group::Drawn;
use super::forward::sorted::SortedList;
use super::frame::{Frame, Retired};
use super::pipelines::{Key, Pass, SILHOUETTE_FORMAT};
use super::plan::Plan;
use super::recording::Recording;
use super::targets::{Target, fit_image};
use crate::gpu::{Attachments, Image, ImageSpec, Usage};
use crate::picture::decode_srgb;
use crate::{InstanceId, Result, UiMesh, World};

/// A straight line in the world, drawn about a pixel wide in a colour that no light changes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Where it starts and ends.
    pub ends: [[f32; 3]; 2],
    /// In sRGB, with alpha.
    pub color: [u8; 4],
    /// The share of its alpha that it keeps behind opaque surfaces.
    pub hidden_share: f32,
}

impl Line {
    /// A line that opaque surfaces hide.
    pub fn new(from: [f32; 3], to: [f32; 3], color: [u8; 4]) -> Self {
        Self { ends: [from, to], color, hidden_share: 0.0 }
    }
}

/// `Line` in `marks/line.vert`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LineRecord {
    from: [f32; 3],
    color: [u8; 4],
    to: [f32; 3],
    hidden_share: f32,
}

/// `Push` in `marks/line.vert`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LineConstants {
    eye: [f32; 3],
    half_width: f32,
    lines: u64,
}

#[derive(Default)]
pub struct Marks {
    pub lines: Vec<Line>,
    pub ui: Vec<UiMesh>,
    /// With the numbers of its parts that are outlined.
    outlined: Option<(InstanceId, Vec<usize>)>,
}

impl Marks {
    /// The node's descendants are outlined with it.
    pub fn outline(&mut self, world: &World, node: Option<(InstanceId, NodeId)>) -> Result<()> {
        let parts_of = |(id, node): (InstanceId, NodeId)| -> Result<_> {
            let instance = world.instance(id)?;
            instance.node(node)?;
            Ok((id, instance.group.rig.parts_below(node).collect()))
        };
        self.outlined = node.map(parts_of).transpose()?;
        Ok(())
    }
}

pub struct MarkPasses<'a> {
    lines: &'a [Line],
    outlined: SortedList,
}

impl<'a> MarkPasses<'a> {
    pub fn new(marks: &'a Marks, world: &World, groups: &[Drawn<'_>], plan: &Plan) -> Self {
        let outlined = marks.outlined.as_ref().and_then(|(instance, parts)| {
            let instance = world.instance(*instance).ok()?;
            let group = groups.iter().position(|drawn| std::ptr::eq(drawn.group, instance.group))?;
            Some(SortedList::of_parts(groups, &plan.cull_view, (group, instance.copy), parts))
        });
        Self { lines: &marks.lines, outlined: outlined.unwrap_or_default() }
    }

    pub fn has_lines(&self) -> bool {
        !self.lines.is_empty()
    }

    pub fn keys(&self, groups: &[Drawn<'_>], plan: &Plan) -> Vec<Key> {
        let mut keys = self.outlined.keys(groups, Pass::Silhouette);
        keys.extend((!keys.is_empty()).then_some(Key::Outline(plan.format)));
        keys.extend(self.has_lines().then_some(Key::Lines(plan.format)));
        keys
    }

    /// The picture is [`Usage::COLOR_TARGET`] before and after.
    pub fn record(
        self,
        recording: &Recording<'_>,
        (target, silhouette): (&Target, &mut Option<Image>),
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<()> {
        let Recording { context, plan, pipelines, opaque_set, .. } = *recording;
        if self.has_lines() {
            // A view that shows numbers stores its colours as they are.
            let stored: [u8; 256] = std::array::from_fn(|level| match plan.mode.shows_data() {
                true => level as u8,
                false => (decode_srgb(level as f32 / 255.0) * 255.0).round() as u8,
            });
            let records = self.lines.iter().map(|&Line { ends: [from, to], color, hidden_share }| {
                let [red, green, blue, _] = color.map(|level| stored[usize::from(level)]);
                LineRecord { from, color: [red, green, blue, color[3]], to, hidden_share }
            });
            let lines = frame.constants.push(&Vec::from_iter(records))?.address;
            let half_width = (plan.size[1] as f32 / 1600.0).max(0.6);
            let commands = frame.commands();
            frame.time("lines");
            target.begin_marking(commands);
            commands.bind_graphics(pipelines.get(Key::Lines(plan.format)));
            commands.bind_sets(pipelines.layouts.screen, 0, &[opaque_set], &[]);
            commands.push(pipelines.layouts.screen, &LineConstants { eye: plan.cull_view.eye, half_width, lines });
            commands.draw_unindexed(self.lines.len() as u32 * 6);
            commands.end_pass();
        }
        if !self.outlined.draws.is_empty() {
            let spec = ImageSpec::new(plan.size, SILHOUETTE_FORMAT, Use::COLOR_ATTACHMENT | Use::SAMPLED);
            let mask = fit_image(silhouette, &context.gpu, spec, retired)?;
            let parts = self.outlined.upload(context, frame)?;
            let mask_set = frame.image_set(context, mask, &context.plain_sampler)?;
            let (commands, mut passes) = (frame.commands(), recording.forward(frame));
            frame.time("outline");
            commands.transition(mask, Usage::ANY, Usage::COLOR_TARGET);
            commands.begin_pass(&Attachments { size: plan.size, color: Some(mask.view()), ..Attachments::default() });
            passes.use_frame_set(opaque_set);
            passes.listed(Pass::Silhouette, &parts);
            commands.end_pass();
            commands.transition(mask, Usage::COLOR_TARGET, Usage::SAMPLED);
            target.begin_marking(commands);
            commands.bind_graphics(pipelines.get(Key::Outline(plan.format)));
            commands.bind_sets(pipelines.layouts.screen, 0, &[opaque_set, mask_set], &[]);
            commands.draw_cover();
            commands.end_pass();
        }
        Ok(())
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    LineRecord = "Line" in "marks/line.vert" {
        from color to hidden_share
    }
    LineConstants = "Push" in "marks/line.vert" {
        eye half_width lines
    }
}
