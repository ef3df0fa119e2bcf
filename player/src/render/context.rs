//! What drawing and loading share, perhaps from different threads.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use ash::vk::{self, DescriptorType as Kind};
use firepack::{Filter, ImageFormat, ImageLayout, ImageShape, Sampler, Wrap};

use super::device::images;
use super::device::resident::Resident;
use crate::Result;
use crate::constants::{REFLECTANCE_SIDE, SHARED_SAMPLERS, SLOT_COUNT};
use crate::gpu::{self, DescriptorPool, Gpu, Image, Owned, Uploader, lock};

pub struct Context {
    pub gpu: Arc<Gpu>,
    /// Set 0, which `frame.glsl` and the files that shade declare between them.
    pub frame_layout: Owned<vk::DescriptorSetLayout>,
    /// Set 1: a material's numbers. They are apart from its textures, since a clip can change them for one copy.
    pub parameters_layout: Owned<vk::DescriptorSetLayout>,
    /// Set 2.
    pub textures_layout: Owned<vk::DescriptorSetLayout>,
    table_layout: Option<Owned<vk::DescriptorSetLayout>>,
    /// Set 1 of the visibility pipeline, which `visibility/pass.glsl` and `visibility/merge.glsl` declare.
    pub view_layout: Owned<vk::DescriptorSetLayout>,
    /// One image, for a pass over the whole picture.
    pub image_layout: Owned<vk::DescriptorSetLayout>,
    /// For descriptors that nothing reads, which must still be valid.
    pub blank: Image,
    pub blank_cube: Image,
    pub blank_textures: vk::DescriptorSet,
    descriptors: DescriptorPool,
    pub reflectance: Image,
    /// Trilinear, and clamped.
    pub plain_sampler: Owned<vk::Sampler>,
    pub shadow_sampler: Owned<vk::Sampler>,
    pub nearest_sampler: Owned<vk::Sampler>,
    pub images: Resident,
    samplers: Mutex<HashMap<Sampler, Owned<vk::Sampler>>>,
    uploader: Mutex<Uploader>,
}

/// The images of set 0 that have a sampler.
pub const FRAME_IMAGES: u32 = 6;

impl Context {
    pub fn new(gpu: Arc<Gpu>) -> Result<Arc<Self>> {
        let flat = ImageLayout::new(1, 1, ImageFormat::Rgba8);
        let mut cube = flat;
        cube.shape = ImageShape::Cube;
        let (blank, blank_cube) = (images::create(&gpu, &flat, false)?, images::create(&gpu, &cube, false)?);
        let reflectance = images::create_table(&gpu, REFLECTANCE_SIDE)?;

        let mut frame_bindings = vec![(Kind::UNIFORM_BUFFER, 1), (Kind::STORAGE_BUFFER, 1), (Kind::STORAGE_BUFFER, 1)];
        frame_bindings.extend([(Kind::COMBINED_IMAGE_SAMPLER, 1); FRAME_IMAGES as usize]);
        frame_bindings.push((Kind::SAMPLED_IMAGE, 1));
        let texture_bindings = match gpu.adapter.has_few_samplers {
            true => &[(Kind::SAMPLED_IMAGE, SLOT_COUNT), (Kind::SAMPLER, SHARED_SAMPLERS)][..],
            false => &[(Kind::COMBINED_IMAGE_SAMPLER, SLOT_COUNT)][..],
        };
        let mut clamped = Sampler::default();
        clamped.wrap = [Wrap::Clamp; 2];
        let comparing = sampler_info(&clamped).compare_enable(true).compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let mut context = Self {
            view_layout: gpu::set_layout(
                &gpu,
                &[(Kind::UNIFORM_BUFFER, 1), (Kind::COMBINED_IMAGE_SAMPLER, 1), (Kind::COMBINED_IMAGE_SAMPLER, 1)],
            )?,
            nearest_sampler: Owned::new(&gpu, &vk::SamplerCreateInfo::default())?,
            blank_textures: vk::DescriptorSet::null(),
            descriptors: DescriptorPool::new(&gpu, 1, SLOT_COUNT)?,
            frame_layout: gpu::set_layout(&gpu, &frame_bindings)?,
            parameters_layout: gpu::set_layout(&gpu, &[(Kind::UNIFORM_BUFFER_DYNAMIC, 1)])?,
            textures_layout: gpu::set_layout(&gpu, texture_bindings)?,
            table_layout: gpu.adapter.table_len.map(|len| gpu::table_layout(&gpu, len)).transpose()?,
            image_layout: gpu::set_layout(&gpu, &[(Kind::COMBINED_IMAGE_SAMPLER, 1)])?,
            plain_sampler: Owned::new(&gpu, &sampler_info(&clamped))?,
            shadow_sampler: Owned::new(&gpu, &comparing)?,
            images: Resident::default(),
            samplers: Mutex::default(),
            uploader: Mutex::new(Uploader::new(&gpu)?),
            blank,
            blank_cube,
            reflectance,
            gpu,
        };
        if !context.gpu.adapter.visibility_samples.is_empty() {
            let blanks = [(context.blank.view(), context.plain_sampler.raw()); SLOT_COUNT as usize];
            let layout = context.table_layout.as_ref().unwrap_or(&context.textures_layout);
            context.blank_textures = context.descriptors.make_image_set(layout, &blanks)?;
        }
        context.upload(0, |uploader| {
            uploader.write_image(&context.blank, 1, &[255; 4])?;
            uploader.write_image(&context.blank_cube, 1, &[255; 24])?;
            uploader.write_image(&context.reflectance, 1, include_bytes!(concat!(env!("OUT_DIR"), "/reflectance.bin")))
        })?;
        Ok(Arc::new(context))
    }

    /// Set 2 of the visibility pipeline.
    pub fn visibility_textures(&self) -> &Owned<vk::DescriptorSetLayout> {
        self.table_layout.as_ref().unwrap_or(&self.textures_layout)
    }

    /// Returns once all that `write` wrote, which is about `bytes`, is on the device or will never be.
    pub fn upload(&self, bytes: u64, write: impl FnOnce(&mut Uploader) -> Result<()>) -> Result<()> {
        let (mut usual, mut large) = (lock(&self.uploader), Uploader::for_large(&self.gpu, bytes)?);
        let uploader = large.as_mut().unwrap_or(&mut usual);
        let written = write(uploader);
        written.and(uploader.finish())
    }

    /// It lives as long as the context; there are only about a hundred kinds.
    pub fn sampler(&self, sampler: Sampler) -> Result<vk::Sampler> {
        Ok(match lock(&self.samplers).entry(sampler) {
            Entry::Occupied(known) => known.get().raw(),
            Entry::Vacant(place) => {
                // On a software device, the shaders do their own anisotropic filtering.
                let taps = if self.gpu.is_software() { 1 } else { self.most_taps(&sampler) };
                let info = sampler_info(&sampler).anisotropy_enable(taps > 1).max_anisotropy(taps as f32);
                place.insert(Owned::new(&self.gpu, &info)?).raw()
            }
        })
    }

    /// Only a sampler that blends texels and levels is made anisotropic.
    pub fn most_taps(&self, sampler: &Sampler) -> u32 {
        if sampler.mip == Some(Filter::Linear) && sampler.magnify == Filter::Linear { self.gpu.anisotropy } else { 1 }
    }
}

fn sampler_info(sampler: &Sampler) -> vk::SamplerCreateInfo<'static> {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [wrap_u, wrap_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        _ => vk::SamplerAddressMode::REPEAT,
    });
    let blends_levels = sampler.mip == Some(Filter::Linear);
    vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.magnify))
        .min_filter(filter(sampler.minify))
        .mipmap_mode(if blends_levels { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
        // A quarter keeps to the largest level, and still tells minifying from magnifying.
        .max_lod(if sampler.mip.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
        .address_mode_u(wrap_u)
        .address_mode_v(wrap_v)
}
