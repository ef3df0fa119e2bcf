//! The shadow maps and the tint maps over them, and the forward passes that draw to them.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Use};

use super::shadows::ShadowMap;
use crate::Result;
use crate::constants::{SHADOW_SIDE, TINT_SIDE};
use crate::gpu::{Attachments, Gpu, Image, ImageSpec, Owned, Usage};
use crate::render::forward::sorted::SortedList;
use crate::render::frame::{Frame, Retired};
use crate::render::pipelines::{Pass, TINT_FORMAT};
use crate::render::recording::Recording;

/// An array of square images, each of which holds one map or several small ones.
pub struct MapArray {
    layers: Vec<Owned<vk::ImageView>>,
    pub image: Image,
}

impl MapArray {
    pub fn for_shadows<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        maps: &[ShadowMap],
        retired: &mut Retired,
    ) -> Result<&'a Self> {
        let usage = Use::DEPTH_STENCIL_ATTACHMENT | Use::SAMPLED | Use::TRANSFER_DST;
        Self::fit(kept, gpu, maps, ImageSpec::new([SHADOW_SIDE; 2], vk::Format::D32_SFLOAT, usage), retired)
    }

    pub fn for_tints<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        maps: &[ShadowMap],
        retired: &mut Retired,
    ) -> Result<&'a Self> {
        Self::fit(
            kept,
            gpu,
            maps,
            ImageSpec::new([TINT_SIDE; 2], TINT_FORMAT, Use::COLOR_ATTACHMENT | Use::SAMPLED),
            retired,
        )
    }

    /// It only grows, since maps come and go as the camera moves.
    fn fit<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        maps: &[ShadowMap],
        spec: ImageSpec,
        retired: &mut Retired,
    ) -> Result<&'a Self> {
        let count = maps.last().map_or(0, |map| map.layer() + 1);
        if let Some(old) = kept.take_if(|old| old.layers.len() < count as usize) {
            retired.add(old);
        }
        if let Some(array) = kept {
            return Ok(array);
        }
        // With no maps, one texel stands in for the descriptor.
        let (size, view_type) = (if count == 0 { [1; 2] } else { spec.size }, vk::ImageViewType::TYPE_2D_ARRAY);
        let image = Image::new(gpu, ImageSpec { size, view_type, layers: count.max(1), ..spec })?;
        let layers = (0..count).map(|layer| image.layer_view(layer)).collect::<Result<_>>()?;
        Ok(kept.insert(Self { layers, image }))
    }

    pub fn attachments(&self, map: &ShadowMap) -> Attachments {
        let ([corner, size], view) = (map.rectangle(self.image.spec.size[0]), self.layers[map.layer() as usize].raw());
        let place = Attachments { corner, size, ..Attachments::default() };
        match self.image.spec.format {
            TINT_FORMAT => Attachments { color: Some(view), clear_color: [1.0, 1.0, 1.0, 0.0], ..place },
            _ => Attachments { depth: Some(view), keeps_depth: true, ..place },
        }
    }

    /// The array is [`Usage::DEPTH_TARGET`] before and after.
    pub fn draw_shadows(&self, recording: &Recording<'_>, frame: &mut Frame) -> Result<()> {
        for map in &recording.plan.shadow_maps {
            let cull_view = frame.constants.push(&[recording.plan.cull_view.of_shadow(map)])?;
            let set = recording.set_seeing(map.map_from_eye, frame)?;
            let mut passes = recording.forward(frame);
            frame.time("shadow-cull");
            passes.cull(cull_view.address);
            frame.time("shadow-draw");
            frame.commands().begin_pass(&self.attachments(map));
            passes.use_frame_set(set);
            passes.batches(Pass::Shadow);
            frame.commands().end_pass();
        }
        Ok(())
    }

    /// After the shadow maps, which it reads. It leaves the array to be sampled.
    pub fn draw_tints(&self, recording: &Recording<'_>, frame: &mut Frame) -> Result<()> {
        frame.time("shadow-glass");
        frame.commands().transition(&self.image, Usage::ANY, Usage::COLOR_TARGET);
        for map in &recording.plan.shadow_maps {
            let panes = SortedList::of_panes(recording.groups, &recording.plan.cull_view.of_shadow(map), map.layer());
            let (panes, set) =
                (panes.upload(recording.context, frame)?, recording.set_seeing(map.map_from_eye, frame)?);
            let mut passes = recording.forward(frame);
            // Several maps may share a layer.
            frame.commands().barrier(Usage::COLOR_TARGET, Usage::COLOR_TARGET);
            frame.commands().begin_pass(&self.attachments(map));
            passes.use_frame_set(set);
            passes.listed(Pass::Tint, &panes);
            frame.commands().end_pass();
        }
        frame.commands().transition(&self.image, Usage::COLOR_TARGET, Usage::SAMPLED);
        Ok(())
    }
}
