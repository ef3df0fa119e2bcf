//! The images that passes draw to. Each is kept until a frame wants another kind.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Use};

use super::frame::Retired;
use super::pipelines::Surface;
use crate::Result;
use crate::gpu::{Attachments, Buffer, Commands, Gpu, Image, ImageSpec, Load, Memory, Owned, Usage};

/// A picture with its depth, and its samples if there are several or if the picture is developed from them.
pub struct Target {
    first_level: Owned<vk::ImageView>,
    pub picture: Image,
    pub samples: Option<Image>,
    depth: Image,
}

impl Target {
    /// A picture of another `format` than the surface's is developed from the samples by a later pass.
    pub fn fit<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        (size, mip_count): ([u32; 2], u32),
        (surface, format): (Surface, vk::Format),
        retired: &mut Retired,
    ) -> Result<&'a Self> {
        let usage = Use::COLOR_ATTACHMENT | Use::SAMPLED | Use::TRANSFER_SRC | Use::TRANSFER_DST;
        let spec = ImageSpec { mip_count, ..ImageSpec::new(size, format, usage) };
        let sampled = |format, usage| ImageSpec { samples: surface.samples, ..ImageSpec::new(size, format, usage) };
        let samples = match format == surface.format {
            true => (surface.samples > 1).then(|| sampled(format, Use::COLOR_ATTACHMENT)),
            false => Some(sampled(surface.format, Use::COLOR_ATTACHMENT | Use::SAMPLED)),
        };
        let is_stale = |old: &mut Self| old.picture.spec != spec || old.samples.as_ref().map(|it| it.spec) != samples;
        if let Some(old) = kept.take_if(is_stale) {
            retired.add(old);
        }
        if let Some(target) = kept {
            return Ok(target);
        }
        let picture = Image::new(gpu, spec)?;
        Ok(kept.insert(Self {
            first_level: picture.layer_view(0)?,
            picture,
            samples: samples.map(|spec| Image::new(gpu, spec)).transpose()?,
            depth: Image::new(gpu, sampled(vk::Format::D32_SFLOAT, Use::DEPTH_STENCIL_ATTACHMENT))?,
        }))
    }

    /// For drawing over the finished picture.
    pub fn begin_marking(&self, commands: Commands<'_>) {
        let (size, color) = (self.picture.spec.size, Some(self.first_level.raw()));
        commands.barrier(Usage::ALL, Usage::COLOR_TARGET);
        commands.begin_pass(&Attachments { size, color, color_load: Load::Keep, ..Attachments::default() });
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
        let resolved = self.samples.as_ref().filter(|samples| samples.spec.format == self.picture.spec.format);
        Attachments {
            size: self.picture.spec.size,
            color: Some(self.samples.as_ref().map_or(self.first_level.raw(), Image::view)),
            resolve: resolved.map(|_| self.first_level.raw()),
            depth: Some(self.depth.view()),
            ..Attachments::default()
        }
    }
}

/// Keeps an image unless it is another kind.
pub fn fit_image<'a>(
    kept: &'a mut Option<Image>,
    gpu: &Arc<Gpu>,
    spec: ImageSpec,
    retired: &mut Retired,
) -> Result<&'a Image> {
    if let Some(old) = kept.take_if(|old| old.spec != spec) {
        retired.add(old);
    }
    match kept {
        Some(image) => Ok(image),
        None => Ok(kept.insert(Image::new(gpu, spec)?)),
    }
}

/// Keeps a buffer unless it has another length.
pub fn fit_buffer<'a>(
    kept: &'a mut Option<Buffer>,
    gpu: &Arc<Gpu>,
    len: u64,
    retired: &mut Retired,
) -> Result<&'a Buffer> {
    if let Some(old) = kept.take_if(|old| old.len != len) {
        retired.add(old);
    }
    match kept {
        Some(buffer) => Ok(buffer),
        None => Ok(kept.insert(Buffer::new(gpu, len, Memory::Device)?)),
    }
}
