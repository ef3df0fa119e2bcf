//! All that one pack has on the device, freed together.

use std::sync::Arc;

use ash::vk;
use firepack::{Environment, ImageId, Validated};

use super::geometry::{MeshStreams, Plan};
use super::materials::{MATERIAL_BYTES, MaterialRecord};
use super::mean_colors;
use super::texture_sets::TextureSets;
use crate::gpu::{Buffer, BufferSlice, Descriptor, DescriptorPool, Image, Memory};
use crate::render::context::Context;
use crate::{Error, Result};

pub struct Assets {
    pub buffers: Vec<Buffer>,
    pub meshes: Vec<MeshStreams>,
    /// Holds every material's record; the offset given when it is bound picks one.
    pub parameters: vk::DescriptorSet,
    pub textures: TextureSets,
    pub environment: Option<Environment>,
    _descriptors: DescriptorPool,
    pub materials: Buffer,
    /// The pack's own, and then the environment's two cubes without its sun, if it has one.
    images: Vec<Arc<Image>>,
    pub context: Arc<Context>,
}

impl Assets {
    /// Returns once everything is resident.
    pub fn upload(context: &Arc<Context>, content: &Validated<'_>) -> Result<Self> {
        let (gpu, assets) = (&context.gpu, &content.assets);
        if assets.materials.len() > (u32::MAX / MATERIAL_BYTES) as usize {
            return Err(Error::Limit(format!("{} materials are more than one pack can bind", assets.materials.len())));
        }
        let mut plan = Plan::default();
        let meshes = assets.meshes.iter().map(|mesh| plan.add(mesh)).collect();
        let buffers = plan.create_buffers(gpu)?;
        let sun = assets.environments.first().and_then(|sky| sky.sun.as_ref());
        let sunless = sun.into_iter().flat_map(|sun| [&sun.diffuse, &sun.specular]);
        let images = context.images.find_or_create(gpu, &Vec::from_iter(assets.images.iter().chain(sunless)))?;
        let materials =
            Buffer::new(gpu, assets.materials.len().max(1) as u64 * u64::from(MATERIAL_BYTES), Memory::Uploaded)?;
        let textures = TextureSets::new(context, assets, &images.images)?;
        let records = assets.materials.iter().zip(&textures.of_material);
        let mut records: Vec<_> = records.map(|(material, bound)| MaterialRecord::new(material, bound)).collect();
        records.iter_mut().zip(mean_colors::of_materials(assets)).for_each(|(record, color)| record.mean_color = color);
        context.upload(content.gpu_bytes(), |uploader| {
            plan.upload(uploader, &buffers)?;
            uploader.write_buffer(&materials, &[(0, bytemuck::cast_slice(&records))])?;
            images.upload(uploader)
        })?;

        let mut descriptors = DescriptorPool::new(gpu, 1, 1)?;
        Ok(Self {
            parameters: parameters_set(context, &mut descriptors, materials.at(0))?,
            textures,
            environment: assets.environments.first().cloned(),
            buffers,
            meshes,
            images: context.images.publish(images),
            _descriptors: descriptors,
            materials,
            context: Arc::clone(context),
        })
    }

    pub fn image(&self, image: ImageId) -> &Image {
        &self.images[image.index()]
    }

    /// The diffuse cube, the specular one and the sky. The first two lack the sun if a light `stands_in` for it.
    pub fn cubes(&self, stands_in: bool) -> Option<[vk::ImageView; 3]> {
        let sky = self.environment.as_ref()?;
        let whole = [sky.diffuse, sky.specular, sky.sky.unwrap_or(sky.specular)].map(|id| self.image(id).view());
        Some(match self.images.last_chunk().filter(|_| stands_in && sky.sun.is_some()) {
            Some([diffuse, specular]) => [diffuse.view(), specular.view(), whole[2]],
            None => whole,
        })
    }
}

/// A set over an array of [`MaterialRecord`]s.
pub fn parameters_set(context: &Context, pool: &mut DescriptorPool, records: BufferSlice) -> Result<vk::DescriptorSet> {
    let first = BufferSlice { len: MATERIAL_BYTES.into(), ..records };
    pool.make_set(&context.parameters_layout, &[Descriptor::MovableUniform(first)])
}
