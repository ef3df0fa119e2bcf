//! Buffers and images with their memory.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::{Gpu, Owned, allocation_error, lock};
use crate::{Error, Result};

/// Who reads a buffer, and who writes it. What the host can see is coherent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    /// The graphics queue alone.
    Device,
    /// The uploader fills it, perhaps on another queue.
    Uploaded,
    /// The host writes it and shaders read it.
    Shared,
    /// Ordinary cached memory, to copy from and to.
    Host,
}

struct Allocated {
    allocation: Allocation,
    gpu: Arc<Gpu>,
}

impl Allocated {
    fn new(gpu: &Arc<Gpu>, requirements: vk::MemoryRequirements, memory: Memory, linear: bool) -> Result<Self> {
        check_size(gpu, requirements.size)?;
        let location = match memory {
            Memory::Device | Memory::Uploaded => MemoryLocation::GpuOnly,
            Memory::Shared => MemoryLocation::CpuToGpu,
            Memory::Host => MemoryLocation::GpuToCpu,
        };
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = lock(&gpu.allocator).allocate(&wanted).map_err(allocation_error)?;
        Ok(Self { allocation, gpu: Arc::clone(gpu) })
    }
}

impl Drop for Allocated {
    fn drop(&mut self) {
        if let Err(error) = lock(&self.gpu.allocator).free(std::mem::take(&mut self.allocation)) {
            tracing::error!("GPU memory was not freed: {error}");
        }
    }
}

fn check_size(gpu: &Gpu, bytes: u64) -> Result<()> {
    if bytes > gpu.largest_allocation {
        let (needed, most, name) = (bytes.div_ceil(1 << 20), gpu.largest_allocation >> 20, &gpu.adapter.name);
        return Err(Error::Limit(format!("one buffer or image needs {needed} MiB, and {name} allows {most} MiB")));
    }
    Ok(())
}

/// Sharing costs nothing measurable for data that is only read, and spares handing each resource over.
fn sharing(gpu: &Gpu, memory: Memory) -> (vk::SharingMode, &[u32]) {
    match memory == Memory::Uploaded && gpu.families.len() > 1 {
        true => (vk::SharingMode::CONCURRENT, &gpu.families),
        false => (vk::SharingMode::EXCLUSIVE, &[]),
    }
}

/// A buffer for any use.
pub struct Buffer {
    object: Owned<vk::Buffer>,
    memory: Allocated,
    pub len: u64,
    pub address: u64,
}

impl Buffer {
    pub fn new(gpu: &Arc<Gpu>, len: u64, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Use;
        check_size(gpu, len)?;
        let reads =
            Use::VERTEX_BUFFER | Use::INDEX_BUFFER | Use::INDIRECT_BUFFER | Use::UNIFORM_BUFFER | Use::STORAGE_BUFFER;
        let (sharing_mode, families) = sharing(gpu, memory);
        let info = vk::BufferCreateInfo::default()
            .size(len.max(16))
            .usage(reads | Use::SHADER_DEVICE_ADDRESS | Use::TRANSFER_SRC | Use::TRANSFER_DST)
            .sharing_mode(sharing_mode)
            .queue_family_indices(families);
        let object = Owned::<vk::Buffer>::new(gpu, &info)?;
        // SAFETY: the buffer is the device's.
        let mut requirements = unsafe { gpu.raw.get_buffer_memory_requirements(object.raw()) };
        requirements.alignment = requirements.alignment.max(16);
        let memory = Allocated::new(gpu, requirements, memory, true)?;
        // SAFETY: the buffer is new, and the memory was allocated to its requirements, with device addresses on.
        let address = unsafe {
            gpu.raw.bind_buffer_memory(object.raw(), memory.allocation.memory(), memory.allocation.offset())?;
            gpu.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(object.raw()))
        };
        Ok(Self { object, memory, len, address })
    }

    pub fn raw(&self) -> vk::Buffer {
        self.object.raw()
    }

    /// Empty unless the host can see the memory.
    pub fn bytes(&self) -> &[u8] {
        self.memory.allocation.mapped_slice().unwrap_or_default()
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().unwrap_or_default()
    }

    pub fn at(&self, offset: u64) -> BufferSlice {
        BufferSlice { buffer: self.raw(), offset, len: self.len - offset, address: self.address + offset }
    }
}

/// A range of a buffer.
#[derive(Clone, Copy, Default)]
pub struct BufferSlice {
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub len: u64,
    pub address: u64,
}

/// Host-visible room for one frame's data, handed out front to back.
pub struct Arena {
    gpu: Arc<Gpu>,
    memory: Memory,
    /// The last is being filled.
    buffers: Vec<Buffer>,
    used: u64,
}

impl Arena {
    /// The largest that any device asks of uniform and storage buffers.
    pub const ALIGNMENT: u64 = 256;
    const LEAST_BYTES: u64 = 256 << 10;

    pub fn new(gpu: &Arc<Gpu>, memory: Memory) -> Self {
        Self { gpu: Arc::clone(gpu), memory, buffers: Vec::new(), used: 0 }
    }

    /// Keeps the largest buffer, unless the frame left most of it unused: a burst of spawning needs it only once.
    pub fn reset(&mut self) {
        let kept = self.buffers.pop().filter(|buffer| buffer.len <= (self.used * 4).max(Self::LEAST_BYTES * 16));
        self.buffers.clear();
        self.buffers.extend(kept);
        self.used = 0;
    }

    pub fn reserve(&mut self, len: usize) -> Result<(BufferSlice, &mut [u8])> {
        let (mut offset, room) = (self.used.next_multiple_of(Self::ALIGNMENT), len.max(16) as u64);
        let current = self.buffers.last().map_or(0, |buffer| buffer.len);
        if offset + room > current {
            self.buffers.push(Buffer::new(&self.gpu, room + current.max(Self::LEAST_BYTES), self.memory)?);
            offset = 0;
        }
        self.used = offset + room;
        let last = self.buffers.len() - 1;
        let buffer = &mut self.buffers[last];
        Ok((BufferSlice { len: room, ..buffer.at(offset) }, &mut buffer.bytes_mut()[offset as usize..][..len]))
    }

    pub fn push<T: Pod>(&mut self, items: &[T]) -> Result<BufferSlice> {
        let (placed, room) = self.reserve(size_of_val(items))?;
        room.copy_from_slice(bytemuck::cast_slice(items));
        Ok(placed)
    }

    /// What the GPU left in a range that was handed out since the last reset.
    pub fn read(&self, placed: BufferSlice) -> &[u8] {
        let buffer = self.buffers.iter().find(|buffer| buffer.raw() == placed.buffer);
        buffer.map_or(&[], |buffer| &buffer.bytes()[placed.offset as usize..][..placed.len as usize])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ImageSpec {
    pub size: [u32; 2],
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    pub view_type: vk::ImageViewType,
    pub mip_count: u32,
    pub layers: u32,
    pub samples: u32,
    pub swizzle: [vk::ComponentSwizzle; 4],
    pub memory: Memory,
}

impl ImageSpec {
    pub fn new(size: [u32; 2], format: vk::Format, usage: vk::ImageUsageFlags) -> Self {
        let (view_type, swizzle) = (vk::ImageViewType::TYPE_2D, [vk::ComponentSwizzle::IDENTITY; 4]);
        Self { size, format, usage, view_type, mip_count: 1, layers: 1, samples: 1, swizzle, memory: Memory::Device }
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        let is_depth = self.format == vk::Format::D32_SFLOAT;
        let aspect = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(self.mip_count).layer_count(self.layers)
    }
}

/// An image with a view of all of it.
pub struct Image {
    view: Owned<vk::ImageView>,
    object: Owned<vk::Image>,
    _memory: Allocated,
    pub spec: ImageSpec,
}

impl Image {
    pub fn new(gpu: &Arc<Gpu>, spec: ImageSpec) -> Result<Self> {
        let ([width, height], is_cube) = (spec.size, spec.view_type == vk::ImageViewType::CUBE);
        let most = if is_cube { gpu.limits().max_image_dimension_cube } else { gpu.limits().max_image_dimension2_d };
        if width.max(height) > most {
            return Err(Error::Limit(format!(
                "an image is {width} x {height}, and {} allows {most} a side",
                gpu.adapter.name
            )));
        }
        let (sharing_mode, families) = sharing(gpu, spec.memory);
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(spec.mip_count)
            .array_layers(spec.layers)
            .samples(vk::SampleCountFlags::from_raw(spec.samples))
            .usage(spec.usage)
            .sharing_mode(sharing_mode)
            .queue_family_indices(families);
        let object = Owned::<vk::Image>::new(gpu, &info)?;
        // SAFETY: the image is the device's.
        let memory =
            Allocated::new(gpu, unsafe { gpu.raw.get_image_memory_requirements(object.raw()) }, spec.memory, false)?;
        // SAFETY: the image is new, and the memory was allocated to its requirements.
        unsafe { gpu.raw.bind_image_memory(object.raw(), memory.allocation.memory(), memory.allocation.offset()) }?;
        Ok(Self { view: view(gpu, object.raw(), &spec, spec.whole())?, object, _memory: memory, spec })
    }

    pub fn raw(&self) -> vk::Image {
        self.object.raw()
    }

    pub fn view(&self) -> vk::ImageView {
        self.view.raw()
    }

    /// The largest level of one layer, to draw to.
    pub fn layer_view(&self, layer: u32) -> Result<Owned<vk::ImageView>> {
        let spec = ImageSpec { view_type: vk::ImageViewType::TYPE_2D, ..self.spec };
        view(&self.object.gpu, self.raw(), &spec, spec.whole().level_count(1).base_array_layer(layer).layer_count(1))
    }
}

pub(super) fn view(
    gpu: &Arc<Gpu>,
    image: vk::Image,
    spec: &ImageSpec,
    range: vk::ImageSubresourceRange,
) -> Result<Owned<vk::ImageView>> {
    let [r, g, b, a] = spec.swizzle;
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(spec.view_type)
        .format(spec.format)
        .components(vk::ComponentMapping { r, g, b, a })
        .subresource_range(range);
    Owned::new(gpu, &info)
}
