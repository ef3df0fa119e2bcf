//! The thin, unsafe layer over Vulkan: devices, owned objects, memory, commands, uploads and the swapchain.
//!
//! Its methods are safe to call under two rules, which the renderer keeps and the tests check with the validation
//! layer: handles come from the same [`Gpu`], and an object is dropped only once no unfinished submission uses it.

mod commands;
mod descriptors;
mod device;
mod instance;
mod memory;
mod owned;
mod pipeline;
mod pipeline_cache;
mod platform;
mod recorder;
mod selection;
mod swapchain;
mod upload;
mod usage;

use ash::vk;

pub use commands::Commands;
pub use descriptors::{Descriptor, DescriptorPool, set_layout, table_layout};
pub use device::{DeviceOptions, Gpu};
pub use memory::{Arena, Buffer, BufferSlice, Image, ImageSpec, Memory};
pub use owned::Owned;
pub use pipeline::{Blend, GraphicsSpec, Shader, compute_pipeline, graphics_pipeline, pipeline_layout};
pub use pipeline_cache::PipelineCache;
pub use recorder::Recorder;
pub use selection::device_names;
pub use swapchain::{Acquired, Swapchain};
pub use upload::Uploader;
pub use usage::{Attachments, Load, Usage};

use crate::Error;

// Hidden, so that ash's version is no part of what the library promises.
#[doc(hidden)]
impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Self::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::SurfaceLost,
            other => Self::Driver(format!("{other} ({other:?})")),
        }
    }
}

pub fn allocation_error(error: gpu_allocator::AllocationError) -> Error {
    match error {
        gpu_allocator::AllocationError::OutOfMemory => Error::OutOfMemory,
        other => Error::Driver(other.to_string()),
    }
}

/// Every value behind our locks is whole between statements, so a panic elsewhere leaves it usable.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
