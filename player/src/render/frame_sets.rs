//! Descriptor set 0, which has the camera, the lights and the environment.

use ash::vk;

use super::context::Context;
use super::device::assets::Assets;
use super::frame::Frame;
use super::plan::{FrameRecord, Plan};
use super::targets::{ShadowMaps, Target};
use crate::gpu::{BufferSlice, Descriptor};
use crate::{Error, Result};

/// What set 0 holds in every pass of a frame.
pub struct FrameSets<'a> {
    context: &'a Context,
    pub record: FrameRecord,
    lights: BufferSlice,
    bins: BufferSlice,
    /// Diffuse, specular and sky.
    cubes: [vk::ImageView; 3],
    shadow_maps: vk::ImageView,
}

impl<'a> FrameSets<'a> {
    pub fn new(
        context: &'a Context,
        plan: &Plan,
        lighting: Option<&Assets>,
        shadow_maps: &ShadowMaps,
        frame: &mut Frame,
    ) -> Result<Self> {
        let (mut record, mut cubes) = (plan.record, [context.blank_cube.view(); 3]);
        if let Some((assets, sky)) = lighting.and_then(|assets| Some((assets, assets.environment.as_ref()?))) {
            record.environment_intensity *= sky.intensity;
            cubes = [sky.diffuse, sky.specular, sky.sky.unwrap_or(sky.specular)].map(|image| assets.view(image));
        }
        let (lights, bins) =
            (frame.constants.push(&plan.lights.records)?, frame.constants.push(&plan.lights.bins.words)?);
        if lights.len.max(bins.len) > context.gpu.limits().max_storage_buffer_range.into() {
            return Err(Error::Limit(format!(
                "{} lights are more than the device can bind",
                plan.lights.records.len()
            )));
        }
        Ok(Self { context, record, lights, bins, cubes, shadow_maps: shadow_maps.image.view() })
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
        frame.descriptors.make_set(&context.frame_layout, &bindings)
    }
}
