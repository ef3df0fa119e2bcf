//! Descriptor sets. Each is written once, when it is made.

use std::sync::Arc;

use ash::vk;

use super::{BufferSlice, Gpu, Owned};
use crate::Result;

/// What one binding holds.
pub enum Descriptor<'a> {
    Uniform(BufferSlice),
    /// Its offset is added to when the set is bound.
    MovableUniform(BufferSlice),
    Storage(BufferSlice),
    Sampled(&'a [(vk::ImageView, vk::Sampler)]),
    /// Their samplers are ignored.
    Images(&'a [(vk::ImageView, vk::Sampler)]),
    /// Their images are ignored.
    Samplers(&'a [(vk::ImageView, vk::Sampler)]),
}

/// A layout whose bindings are numbered from 0, each with its type and its count.
pub fn set_layout(gpu: &Arc<Gpu>, bindings: &[(vk::DescriptorType, u32)]) -> Result<Owned<vk::DescriptorSetLayout>> {
    let bindings = (0..).zip(bindings).map(|(binding, &(kind, count))| {
        let is_uniform = kind == vk::DescriptorType::UNIFORM_BUFFER;
        let stages = if is_uniform { vk::ShaderStageFlags::VERTEX } else { vk::ShaderStageFlags::empty() };
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(kind)
            .descriptor_count(count)
            .stage_flags(stages | vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE)
    });
    Owned::new(gpu, &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings.collect::<Vec<_>>()))
}

/// A layout with one array of images, whose length each set chooses, up to `max_len`.
pub fn table_layout(gpu: &Arc<Gpu>, max_len: u32) -> Result<Owned<vk::DescriptorSetLayout>> {
    let binding = [vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER)
        .descriptor_count(max_len)
        .stage_flags(vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE)];
    let flags = [vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    Owned::new(gpu, &vk::DescriptorSetLayoutCreateInfo::default().bindings(&binding).push_next(&mut flags))
}

pub struct DescriptorPool(Owned<vk::DescriptorPool>);

impl DescriptorPool {
    /// Room for `sets` sets that have up to `images` images and two buffers of each kind apiece.
    pub fn new(gpu: &Arc<Gpu>, sets: u32, images: u32) -> Result<Self> {
        let sizes = [
            (vk::DescriptorType::UNIFORM_BUFFER, 2),
            (vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, 2),
            (vk::DescriptorType::STORAGE_BUFFER, 2),
            (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, images),
        ];
        // A frame's set has one image with no sampler.
        let apart = if gpu.adapter.has_few_samplers { images } else { 1 };
        let apart = [(vk::DescriptorType::SAMPLED_IMAGE, apart), (vk::DescriptorType::SAMPLER, apart)];
        let sizes = sizes.into_iter().chain(apart);
        let sizes: Vec<_> = sizes
            .map(|(ty, each)| vk::DescriptorPoolSize { ty, descriptor_count: sets.saturating_mul(each) })
            .collect();
        Owned::new(gpu, &vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes)).map(Self)
    }

    /// Frees all its sets.
    pub fn reset(&mut self) -> Result<()> {
        // SAFETY: by this module's rule no unfinished submission uses the sets, and `&mut` keeps other threads off.
        Ok(unsafe { self.0.gpu.raw.reset_descriptor_pool(self.0.raw(), vk::DescriptorPoolResetFlags::empty()) }?)
    }

    pub fn make_set(
        &mut self,
        layout: &Owned<vk::DescriptorSetLayout>,
        bindings: &[Descriptor<'_>],
    ) -> Result<vk::DescriptorSet> {
        self.make_set_of_len(layout, bindings, None)
    }

    /// For a layout that has one array of images, and may be a [`table_layout`].
    pub fn make_image_set(
        &mut self,
        layout: &Owned<vk::DescriptorSetLayout>,
        images: &[(vk::ImageView, vk::Sampler)],
    ) -> Result<vk::DescriptorSet> {
        // Any other layout ignores the length.
        let len = self.0.gpu.adapter.table_len.map(|_| images.len() as u32);
        self.make_set_of_len(layout, &[Descriptor::Sampled(images)], len)
    }

    fn make_set_of_len(
        &mut self,
        layout: &Owned<vk::DescriptorSetLayout>,
        bindings: &[Descriptor<'_>],
        len: Option<u32>,
    ) -> Result<vk::DescriptorSet> {
        let (device, layouts) = (&self.0.gpu.raw, [layout.raw()]);
        let mut lens =
            vk::DescriptorSetVariableDescriptorCountAllocateInfo::default().descriptor_counts(len.as_slice());
        let wanted = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.0.raw()).set_layouts(&layouts);
        let wanted = if len.is_some() { wanted.push_next(&mut lens) } else { wanted };
        // SAFETY: `&mut` keeps other threads off the pool.
        let set = unsafe { device.allocate_descriptor_sets(&wanted) }?[0];
        for (binding, descriptor) in (0..).zip(bindings) {
            let (kind, buffer, images) = match *descriptor {
                Descriptor::Uniform(placed) => (vk::DescriptorType::UNIFORM_BUFFER, Some(placed), &[][..]),
                Descriptor::MovableUniform(placed) => {
                    (vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, Some(placed), &[][..])
                }
                Descriptor::Storage(placed) => (vk::DescriptorType::STORAGE_BUFFER, Some(placed), &[][..]),
                Descriptor::Sampled(images) => (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, None, images),
                Descriptor::Images(images) => (vk::DescriptorType::SAMPLED_IMAGE, None, images),
                Descriptor::Samplers(images) => (vk::DescriptorType::SAMPLER, None, images),
            };
            let buffer = buffer.map(|placed| vk::DescriptorBufferInfo {
                buffer: placed.buffer,
                offset: placed.offset,
                range: placed.len,
            });
            let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
            let images: Vec<_> = images
                .iter()
                .map(|&(image_view, sampler)| vk::DescriptorImageInfo { sampler, image_view, image_layout })
                .collect();
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(kind);
            let write = if buffer.is_some() { write.buffer_info(buffer.as_slice()) } else { write.image_info(&images) };
            // SAFETY: the set is new, so nothing uses it, and what `write` points to outlives the call.
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }
}
