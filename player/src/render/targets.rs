//! The images that passes draw to. Each is kept until a frame wants another kind.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Use};

use super::frame::Retired;
use super::pipelines::Surface;
use crate::Result;
use crate::constants::SHADOW_SIDE;
use crate::gpu::{Attachments, Commands, Gpu, Image, ImageSpec, Load, Owned, Usage};

/// A picture with its depth, and its samples if there are several.
pub struct Target {
    first_level: Owned<vk::ImageView>,
    pub picture: Image,
    samples: Option<Image>,
    depth: Image,
}

impl Target {
    pub fn fit<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        (size, mip_count): ([u32; 2], u32),
        surface: Surface,
        retired: &mut Retired,
    ) -> Result<&'a Self> {
        let usage = Use::COLOR_ATTACHMENT | Use::SAMPLED | Use::TRANSFER_SRC | Use::TRANSFER_DST;
        let spec = ImageSpec { mip_count, ..ImageSpec::new(size, surface.format, usage) };
        if let Some(old) = kept.take_if(|old| old.picture.spec != spec || old.depth.spec.samples != surface.samples) {
            retired.add(old);
        }
        if let Some(target) = kept {
            return Ok(target);
        }
        let sampled = |format, usage| {
            Image::new(gpu, ImageSpec { samples: surface.samples, ..ImageSpec::new(size, format, usage) })
        };
        let picture = Image::new(gpu, spec)?;
        Ok(kept.insert(Self {
            first_level: picture.layer_view(0)?,
            picture,
            samples: (surface.samples > 1).then(|| sampled(surface.format, Use::COLOR_ATTACHMENT)).transpose()?,
            depth: sampled(vk::Format::D32_SFLOAT, Use::DEPTH_STENCIL_ATTACHMENT)?,
        }))
    }

    /// The pass leaves the picture as [`Usage::COLOR_TARGET`], unless it `is_resumed`.
    pub fn begin_pass(&self, commands: Commands<'_>, clear_color: [f32; 4], is_resumed: bool) {
        for image in self.samples.iter().chain([&self.picture]) {
            commands.transition(image, Usage::ANY, Usage::COLOR_TARGET);
        }
        commands.transition(&self.depth, Usage::ANY, Usage::DEPTH_TARGET);
        let whole = self.attachments();
        let resolve = whole.resolve.filter(|_| !is_resumed);
        commands.begin_pass(&Attachments { clear_color, resolve, keeps_depth: is_resumed, ..whole });
    }

    pub fn resume_pass(&self, commands: Commands<'_>) {
        commands.begin_pass(&Attachments { color_load: Load::Keep, depth_load: Load::Keep, ..self.attachments() });
    }

    fn attachments(&self) -> Attachments {
        Attachments {
            size: self.picture.spec.size,
            color: Some(self.samples.as_ref().map_or(self.first_level.raw(), Image::view)),
            resolve: self.samples.as_ref().map(|_| self.first_level.raw()),
            depth: Some(self.depth.view()),
            ..Attachments::default()
        }
    }
}

pub struct ShadowMaps {
    layers: Vec<Owned<vk::ImageView>>,
    pub image: Image,
}

impl ShadowMaps {
    /// With room for `count` maps. It only grows, since the count changes as the camera moves.
    pub fn fit<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        count: usize,
        retired: &mut Retired,
    ) -> Result<&'a Self> {
        if let Some(old) = kept.take_if(|old| old.layers.len() < count) {
            retired.add(old);
        }
        if let Some(maps) = kept {
            return Ok(maps);
        }
        // With no maps, one texel stands in for the descriptor.
        let side = if count == 0 { 1 } else { SHADOW_SIDE };
        let spec = ImageSpec::new(
            [side; 2],
            vk::Format::D32_SFLOAT,
            Use::DEPTH_STENCIL_ATTACHMENT | Use::SAMPLED | Use::TRANSFER_DST,
        );
        let image = Image::new(
            gpu,
            ImageSpec { view_type: vk::ImageViewType::TYPE_2D_ARRAY, layers: count.max(1) as u32, ..spec },
        )?;
        let layers = (0..count as u32).map(|layer| image.layer_view(layer)).collect::<Result<_>>()?;
        Ok(kept.insert(Self { layers, image }))
    }

    pub fn attachments(&self, map: usize) -> Attachments {
        Attachments {
            size: self.image.spec.size,
            depth: Some(self.layers[map].raw()),
            keeps_depth: true,
            ..Attachments::default()
        }
    }
}
