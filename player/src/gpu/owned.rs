//! One owner for each Vulkan object.

use std::sync::Arc;

use ash::vk;

use super::Gpu;
use crate::Result;

pub trait Object: Copy {
    /// # Safety
    /// The object is `device`'s, and nothing uses it now or later.
    unsafe fn destroy(self, device: &ash::Device);
}

/// An object that is made from one structure.
pub trait Plain: Object {
    type Info<'a>;

    /// # Safety
    /// `info` is valid, and the handles in it are `device`'s.
    unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self>;
}

macro_rules! objects {
    ($($object:ident: $destroy:ident $(, $create:ident($info:ident))?;)+) => {$(
        impl Object for vk::$object {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise is Vulkan's requirement.
                unsafe { device.$destroy(self, None) }
            }
        }

        $(impl Plain for vk::$object {
            type Info<'a> = vk::$info<'a>;

            unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> ash::prelude::VkResult<Self> {
                // SAFETY: the caller's promise is Vulkan's requirement.
                unsafe { device.$create(info, None) }
            }
        })?
    )+};
}

objects! {
    Buffer: destroy_buffer, create_buffer(BufferCreateInfo);
    CommandPool: destroy_command_pool, create_command_pool(CommandPoolCreateInfo);
    DescriptorPool: destroy_descriptor_pool, create_descriptor_pool(DescriptorPoolCreateInfo);
    DescriptorSetLayout: destroy_descriptor_set_layout, create_descriptor_set_layout(DescriptorSetLayoutCreateInfo);
    Fence: destroy_fence, create_fence(FenceCreateInfo);
    Image: destroy_image, create_image(ImageCreateInfo);
    ImageView: destroy_image_view, create_image_view(ImageViewCreateInfo);
    Pipeline: destroy_pipeline;
    PipelineCache: destroy_pipeline_cache, create_pipeline_cache(PipelineCacheCreateInfo);
    PipelineLayout: destroy_pipeline_layout, create_pipeline_layout(PipelineLayoutCreateInfo);
    QueryPool: destroy_query_pool, create_query_pool(QueryPoolCreateInfo);
    Sampler: destroy_sampler, create_sampler(SamplerCreateInfo);
    Semaphore: destroy_semaphore, create_semaphore(SemaphoreCreateInfo);
    ShaderModule: destroy_shader_module, create_shader_module(ShaderModuleCreateInfo);
}

/// Destroys its object when it is dropped.
pub struct Owned<T: Object> {
    raw: T,
    pub(super) gpu: Arc<Gpu>,
}

impl<T: Plain> Owned<T> {
    pub fn new(gpu: &Arc<Gpu>, info: &T::Info<'_>) -> Result<Self> {
        // SAFETY: ash ties what `info` points to to its lifetime, and by this module's rule its handles are the device's.
        Ok(Self::adopt(gpu, unsafe { T::create(&gpu.raw, info) }?))
    }
}

impl<T: Object> Owned<T> {
    pub(super) fn adopt(gpu: &Arc<Gpu>, raw: T) -> Self {
        Self { raw, gpu: Arc::clone(gpu) }
    }

    pub fn raw(&self) -> T {
        self.raw
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and by this module's rule no unfinished submission uses the object.
        unsafe { self.raw.destroy(&self.gpu.raw) }
    }
}
