//! All that one pack has on the device, freed together.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use firepack::{Environment, ImageId, Validated};

use super::geometry::{MeshStreams, Plan};
use super::images;
use super::materials::{MATERIAL_BYTES, MaterialRecord};
use crate::constants::SLOT_COUNT;
use crate::gpu::{Buffer, BufferSlice, Descriptor, DescriptorPool, Image, Memory};
use crate::render::context::Context;
use crate::{Error, Result};

pub struct Assets {
    pub buffers: Vec<Buffer>,
    pub meshes: Vec<MeshStreams>,
    /// Holds every material's record; the offset given when it is bound picks one.
    pub parameters: vk::DescriptorSet,
    /// For each material.
    pub textures: Vec<vk::DescriptorSet>,
    /// The same for compute shaders, which on a software device need other samplers.
    pub compute_textures: Vec<vk::DescriptorSet>,
    pub environment: Option<Environment>,
    _descriptors: DescriptorPool,
    pub materials: Buffer,
    images: Vec<Image>,
    pub context: Arc<Context>,
}

impl Assets {
    /// Returns once everything is resident.
    pub fn upload(context: &Arc<Context>, content: &Validated<'_>) -> Result<Self> {
        let (gpu, assets) = (&context.gpu, &content.assets);
        if assets.materials.len() > (u32::MAX / MATERIAL_BYTES) as usize {
            return Err(Error::Limit(format!("{} materials are more than one pack can bind", assets.materials.len())));
        }
        let decodes = gpu.decodes(assets.images.iter().map(|image| images::compressed_texels(&image.layout)).sum());
        let mut plan = Plan::default();
        let meshes = assets.meshes.iter().map(|mesh| plan.add(mesh)).collect();
        let buffers = plan.create_buffers(gpu)?;
        let images = assets
            .images
            .iter()
            .map(|image| images::create(gpu, &image.layout, decodes))
            .collect::<Result<Vec<_>>>()?;
        let materials =
            Buffer::new(gpu, assets.materials.len().max(1) as u64 * u64::from(MATERIAL_BYTES), Memory::Uploaded)?;
        let records: Vec<MaterialRecord> =
            assets.materials.iter().map(|material| MaterialRecord::with_samplers(material, &assets.textures)).collect();
        context.upload(|uploader| {
            plan.upload(uploader, &buffers)?;
            uploader.write_buffer(&materials, 0, bytemuck::cast_slice(&records))?;
            images.iter().zip(&assets.images).try_for_each(|(to, image)| images::upload(uploader, to, image, decodes))
        })?;

        // Materials with the same textures share a set, as all that have none do.
        let (mut distinct, mut set_of_material) = (HashMap::new(), Vec::new());
        let anisotropies: &[bool] = if gpu.is_software() { &[true, false] } else { &[true] };
        for (&is_anisotropic, material) in
            anisotropies.iter().flat_map(|each| std::iter::repeat(each).zip(&assets.materials))
        {
            let mut slots = [(context.blank.view(), context.plain_sampler.raw()); SLOT_COUNT as usize];
            for (slot, used) in material.textures() {
                let texture = &assets.textures[used.texture.index()];
                if let Some(bound) = slots.get_mut(slot as usize) {
                    *bound = (images[texture.image.index()].view(), context.sampler(texture.sampler, is_anisotropic)?);
                }
            }
            let next = distinct.len();
            set_of_material.push(*distinct.entry(slots).or_insert(next));
        }
        let mut descriptors = DescriptorPool::new(gpu, distinct.len() as u32 + 1, SLOT_COUNT)?;
        let mut sets = vec![vk::DescriptorSet::null(); distinct.len()];
        for (slots, index) in &distinct {
            sets[*index] = descriptors.make_set(&context.textures_layout, &[Descriptor::Sampled(slots)])?;
        }
        let sets: Vec<_> = set_of_material.into_iter().map(|index| sets[index]).collect();
        Ok(Self {
            parameters: parameters_set(context, &mut descriptors, materials.at(0))?,
            textures: sets[..assets.materials.len()].to_vec(),
            compute_textures: sets[sets.len() - assets.materials.len()..].to_vec(),
            environment: assets.environments.first().cloned(),
            buffers,
            meshes,
            images,
            _descriptors: descriptors,
            materials,
            context: Arc::clone(context),
        })
    }

    pub fn view(&self, image: ImageId) -> vk::ImageView {
        self.images[image.index()].view()
    }
}

/// A set over an array of [`MaterialRecord`]s.
pub fn parameters_set(context: &Context, pool: &mut DescriptorPool, records: BufferSlice) -> Result<vk::DescriptorSet> {
    let first = BufferSlice { len: MATERIAL_BYTES.into(), ..records };
    pool.make_set(&context.parameters_layout, &[Descriptor::MovableUniform(first)])
}
