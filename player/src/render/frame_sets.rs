//! Descriptor set 0, which has the camera, the lights and the environment.

use ash::vk;

use super::context::Context;
use super::device::assets::Assets;
use super::frame::Frame;
use super::plan::{FrameRecord, Plan};
use super::targets::Target;
use crate::gpu::{BufferSlice, Descriptor};
use crate::{Error, Result};

/// What set 0 holds in every pass of a frame.
#[derive(Clone, Copy)]
pub struct FrameSets<'a> {
    context: &'a Context,
    pub record: FrameRecord,
    lights: BufferSlice,
    bins: BufferSlice,
    /// Diffuse, specular and sky.
    cubes: [vk::ImageView; 3],
    pub shadow_maps: vk::ImageView,
    /// Any array of images will do where there are none.
    pub tint_maps: vk::ImageView,
}

impl<'a> FrameSets<'a> {
    /// A frame that shades must then set the maps.
    pub fn new(context: &'a Context, plan: &Plan, lighting: Option<&Assets>, frame: &mut Frame) -> Result<Self> {
        let mut record = plan.record;
        record.environment_intensity *=
            lighting.and_then(|it| it.environment.as_ref()).map_or(1.0, |sky| sky.intensity);
        let cubes =
            lighting.and_then(|assets| assets.cubes(plan.has_sky_sun)).unwrap_or([context.blank_cube.view(); 3]);
        let (lights, bins) =
            (frame.constants.push(&plan.lights.records)?, frame.constants.push(&plan.lights.bins.words)?);
        if lights.len.max(bins.len) > context.gpu.limits().max_storage_buffer_range.into() {
            return Err(Error::Limit(format!(
                "{} lights are more than the device can bind",
                plan.lights.records.len()
            )));
        }
        let blank = context.blank.view();
        Ok(Self { context, record, lights, bins, cubes, shadow_maps: blank, tint_maps: blank })
    }

    pub fn make(&self, record: FrameRecord, backdrop: Option<&Target>, frame: &mut Frame) -> Result<vk::DescriptorSet> {
        let (context, [diffuse, specular, sky]) = (self.context, self.cubes);
        let plain = |view| [(view, context.plain_sampler.raw())];
        let images = [
            plain(context.reflectance.view()),
            plain(diffuse),
            plain(specular),
            plain(sky),
            [(self.shadow_maps, context.shadow_sampler.raw())],
            plain(backdrop.map_or(&context.blank, |target| &target.picture).view()),
        ];
        let mut bindings = vec![
            Descriptor::Uniform(frame.constants.push(&[record])?),
            Descriptor::Storage(self.lights),
            Descriptor::Storage(self.bins),
        ];
        bindings.extend(images.iter().map(|image| Descriptor::Sampled(image)));
        let tint_maps = plain(self.tint_maps);
        bindings.push(Descriptor::Images(&tint_maps));
        frame.descriptors.make_set(&context.frame_layout, &bindings)
    }
}
