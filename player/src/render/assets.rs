//! All that one pack has on the device, freed together.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use firepack::{Environment, ImageId, Validated};

use super::context::Context;
use super::geometry::{MeshStreams, Plan};
use super::images;
use super::materials::{MATERIAL_BYTES, MaterialRecord};
use crate::constants::SLOT_COUNT;
use crate::gpu::{Buffer, Descriptor, DescriptorPool, Image, Memory, Placed};
use crate::{Error, Result};

pub struct Assets {
    pub buffers: Vec<Buffer>,
    pub meshes: Vec<MeshStreams>,
    /// Holds every material's record; the offset given when it is bound picks one.
    pub parameters: vk::DescriptorSet,
    /// For each material.
    pub textures: Vec<vk::DescriptorSet>,
    pub environment: Option<Environment>,
    _descriptors: DescriptorPool,
    _materials: Buffer,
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
        let records: Vec<MaterialRecord> = assets.materials.iter().map(MaterialRecord::new).collect();
        context.upload(|uploader| {
            plan.upload(uploader, &buffers)?;
            uploader.write_buffer(&materials, 0, bytemuck::cast_slice(&records))?;
            images.iter().zip(&assets.images).try_for_each(|(to, image)| images::upload(uploader, to, image, decodes))
        })?;

        // Materials with the same textures share a set, as all that have none do.
        let (mut distinct, mut set_of_material) = (HashMap::new(), Vec::new());
        for material in &assets.materials {
            let mut slots = [(context.blank.view(), context.plain_sampler.raw()); SLOT_COUNT as usize];
            for (slot, used) in material.textures() {
                let texture = &assets.textures[used.texture.index()];
                if let Some(bound) = slots.get_mut(slot as usize) {
                    *bound = (images[texture.image.index()].view(), context.sampler(texture.sampler)?);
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
        Ok(Self {
            parameters: parameters_set(context, &mut descriptors, materials.at(0))?,
            textures: set_of_material.into_iter().map(|index| sets[index]).collect(),
            environment: assets.environments.first().cloned(),
            buffers,
            meshes,
            images,
            _descriptors: descriptors,
            _materials: materials,
            context: Arc::clone(context),
        })
    }

    pub fn view(&self, image: ImageId) -> vk::ImageView {
        self.images[image.index()].view()
    }
}

/// A set over an array of [`MaterialRecord`]s.
pub fn parameters_set(context: &Context, pool: &mut DescriptorPool, records: Placed) -> Result<vk::DescriptorSet> {
    let first = Placed { len: MATERIAL_BYTES.into(), ..records };
    pool.make_set(&context.parameters_layout, &[Descriptor::MovableUniform(first)])
}
