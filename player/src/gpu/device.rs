//! The logical device, its queues and its allocator.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard};

use ash::{khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::instance::{Instance, Window};
use super::selection::{self, Adapter};
use super::{allocation_error, lock};
use crate::{Error, Result};

const MIB: u64 = 1 << 20;

/// Which device to draw with, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// An index or part of a name. The default is the fastest kind of device that will do.
    pub device: Option<String>,
    /// Turns on the validation layer with its synchronization checks; see [`Player::close`](crate::Player::close).
    pub validation: bool,
    /// Whether block-compressed textures are decoded on loading. By default they are for a software device, which would
    /// otherwise decode a block for every sample, up to 512 MiB a pack. For a device that lacks the formats they always are.
    pub decode_textures: Option<bool>,
    /// The most taps of the anisotropic texture filter, where 1 turns it off. By default a GPU takes as many as it can,
    /// and a software device 8.
    pub anisotropy: Option<u32>,
}

/// Every object holds on to this, so the device goes last.
pub struct Gpu {
    pub raw: ash::Device,
    pub adapter: Adapter,
    pub labels: ash::ext::debug_utils::Device,
    decode_textures: Option<bool>,
    /// The most taps of the anisotropic texture filter.
    pub anisotropy: u32,
    pub largest_allocation: u64,
    pub allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    graphics_queue: Mutex<vk::Queue>,
    transfer_queue: Option<Mutex<vk::Queue>>,
    /// The graphics family, then the transfer family if there is one.
    pub families: Vec<u32>,
    pub instance: Instance,
}

impl Gpu {
    pub fn new(options: &DeviceOptions, window: Option<Arc<dyn Window>>) -> Result<Arc<Self>> {
        let instance = Instance::new(options.validation, window)?;
        let adapter = selection::choose(&instance, options.device.as_deref())?;
        let families: Vec<u32> = std::iter::once(adapter.graphics_family).chain(adapter.transfer_family).collect();
        let raw = create_device(&instance, &adapter, &families).map_err(|error| {
            Error::NoDevice(format!("{} could not be started: {error}; try another with --device", adapter.name))
        })?;
        tracing::debug!("drawing with {}", adapter.name);

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: true,
            // Host memory costs about half a millisecond for each MiB to pin, so blocks start small.
            allocation_sizes: AllocationSizes::new(64 * MIB, 4 * MIB).with_max_device_memblock_size(256 * MIB),
        });
        let allocator = allocator.map_err(|error| {
            // SAFETY: nothing has been made with the device.
            unsafe { raw.destroy_device(None) };
            allocation_error(error)
        })?;

        let mut limits = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
        // SAFETY: the adapter is the instance's, and has Vulkan 1.3.
        unsafe { instance.raw.get_physical_device_properties2(adapter.raw, &mut properties) };
        // SAFETY: one queue was asked for in each of these families.
        let queue = |family| Mutex::new(unsafe { raw.get_device_queue(family, 0) });
        Ok(Arc::new(Self {
            graphics_queue: queue(adapter.graphics_family),
            transfer_queue: adapter.transfer_family.map(queue),
            labels: ash::ext::debug_utils::Device::new(&instance.raw, &raw),
            decode_textures: options.decode_textures,
            anisotropy: anisotropy(&adapter, options.anisotropy),
            largest_allocation: limits.max_memory_allocation_size,
            allocator: ManuallyDrop::new(Arc::new(Mutex::new(allocator))),
            raw,
            adapter,
            families,
            instance,
        }))
    }

    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.adapter.properties.limits
    }

    pub fn is_software(&self) -> bool {
        self.adapter.is_software()
    }

    /// Whether a pack with this many texels in BC formats has them decoded.
    pub fn decodes(&self, texels: u64) -> bool {
        self.adapter.features.texture_compression_bc == 0
            || self.decode_textures.unwrap_or(self.is_software() && texels * 4 <= 512 * MIB)
    }

    pub fn decodes_astc(&self) -> bool {
        self.adapter.features.texture_compression_astc_ldr == 0 || self.decode_textures == Some(true)
    }

    /// The queue of one of [`Self::families`], which no other thread uses until the guard is dropped.
    pub fn queue(&self, family: u32) -> MutexGuard<'_, vk::Queue> {
        lock(
            self.transfer_queue
                .as_ref()
                .filter(|_| family != self.adapter.graphics_family)
                .unwrap_or(&self.graphics_queue),
        )
    }

    /// Waits for all drawing and presenting. Uploads on a queue of their own go on.
    pub fn wait_for_graphics(&self) -> Result<()> {
        // SAFETY: the guard keeps other threads off the queue.
        Ok(unsafe { self.raw.queue_wait_idle(*self.queue(self.adapter.graphics_family)) }?)
    }

    pub fn allocated_bytes(&self) -> u64 {
        lock(&self.allocator).generate_report().total_allocated_bytes
    }
}

fn anisotropy(adapter: &Adapter, wanted: Option<u32>) -> u32 {
    let most = adapter.properties.limits.max_sampler_anisotropy as u32;
    match (adapter.is_software(), adapter.features.sampler_anisotropy != 0) {
        (true, _) => wanted.unwrap_or(8).clamp(1, 16),
        (false, true) => wanted.unwrap_or(most).min(most).max(1),
        (false, false) => 1,
    }
}

fn create_device(instance: &Instance, adapter: &Adapter, families: &[u32]) -> ash::prelude::VkResult<ash::Device> {
    let queues: Vec<_> = (families.iter())
        .map(|&family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]))
        .collect();
    let mut extensions = Vec::new();
    if instance.surface.is_some() {
        extensions.push(khr::swapchain::NAME.as_ptr());
    }
    if adapter.is_portability_subset {
        extensions.push(khr::portability_subset::NAME.as_ptr());
    }

    let has_visibility = !adapter.visibility_samples.is_empty();
    let features = vk::PhysicalDeviceFeatures {
        shader_int64: has_visibility.into(),
        sample_rate_shading: has_visibility.into(),
        fragment_stores_and_atomics: adapter.features.fragment_stores_and_atomics,
        shader_sampled_image_array_dynamic_indexing: adapter.features.shader_sampled_image_array_dynamic_indexing,
        vertex_pipeline_stores_and_atomics: has_visibility.into(),
        multi_draw_indirect: vk::TRUE,
        draw_indirect_first_instance: vk::TRUE,
        depth_clamp: vk::TRUE,
        sampler_anisotropy: adapter.features.sampler_anisotropy,
        texture_compression_bc: adapter.features.texture_compression_bc,
        texture_compression_astc_ldr: adapter.features.texture_compression_astc_ldr,
        fill_mode_non_solid: adapter.features.fill_mode_non_solid,
        full_draw_index_uint32: adapter.features.full_draw_index_uint32,
        ..Default::default()
    };
    let mut features_12 = vk::PhysicalDeviceVulkan12Features::default()
        .buffer_device_address(true)
        .shader_buffer_int64_atomics(has_visibility)
        .runtime_descriptor_array(adapter.table_len.is_some())
        .descriptor_binding_variable_descriptor_count(adapter.table_len.is_some())
        .shader_sampled_image_array_non_uniform_indexing(adapter.table_len.is_some());
    let mut features_13 = vk::PhysicalDeviceVulkan13Features::default()
        .dynamic_rendering(true)
        .synchronization2(true)
        .shader_demote_to_helper_invocation(true);
    let mut subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default()
        .image_view_format_swizzle(true)
        .mutable_comparison_samplers(true)
        .vertex_attribute_access_beyond_stride(true);
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&features)
        .push_next(&mut features_12)
        .push_next(&mut features_13);
    let info = if adapter.is_portability_subset { info.push_next(&mut subset) } else { info };
    // SAFETY: all that `info` points to outlives the call, and `selection` found the adapter to have these features.
    unsafe { instance.raw.create_device(adapter.raw, &info, None) }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every object made with the device held an `Arc` of this, so all are gone. The allocator frees its
        // blocks while the device still exists, and is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
