//! A pack's images on the device.

use std::sync::Arc;

use ash::vk;
use firepack::{Channel, ImageFormat, ImageLayout, ImageShape};

use crate::gpu::{Gpu, Image, ImageSpec, Memory, Uploader};
use crate::{Error, Result};

fn uploaded(size: [u32; 2], format: vk::Format) -> ImageSpec {
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
    ImageSpec { memory: Memory::Uploaded, ..ImageSpec::new(size, format, usage) }
}

/// A square of four half floats a texel.
pub fn create_table(gpu: &Arc<Gpu>, side: u32) -> Result<Image> {
    Image::new(gpu, uploaded([side; 2], vk::Format::R16G16B16A16_SFLOAT))
}

/// How many of its texels are in a BC format.
pub fn bc_texels(layout: &ImageLayout) -> u64 {
    let blocks = layout.byte_len() as u64 / u64::from(layout.format.block_bytes());
    if layout.format.block_side() == 1 || layout.format.is_astc() { 0 } else { blocks * 16 }
}

/// The format that the device gets.
fn device_format(stored: ImageFormat, decodes: bool) -> ImageFormat {
    match (!decodes || stored.block_side() == 1, stored.is_srgb()) {
        (true, _) => stored,
        (false, true) => ImageFormat::Rgba8Srgb,
        (false, false) => ImageFormat::Rgba8,
    }
}

pub fn create(gpu: &Arc<Gpu>, layout: &ImageLayout, decodes: bool) -> Result<Image> {
    let format = match device_format(layout.format, decodes) {
        ImageFormat::Rgba8 => vk::Format::R8G8B8A8_UNORM,
        ImageFormat::Rgba8Srgb => vk::Format::R8G8B8A8_SRGB,
        ImageFormat::Bc4 => vk::Format::BC4_UNORM_BLOCK,
        ImageFormat::Bc5 => vk::Format::BC5_UNORM_BLOCK,
        ImageFormat::Bc7 => vk::Format::BC7_UNORM_BLOCK,
        ImageFormat::Bc7Srgb => vk::Format::BC7_SRGB_BLOCK,
        ImageFormat::Rgb9e5 => vk::Format::E5B9G9R9_UFLOAT_PACK32,
        ImageFormat::Astc4x4 => vk::Format::ASTC_4X4_UNORM_BLOCK,
        ImageFormat::Astc4x4Srgb => vk::Format::ASTC_4X4_SRGB_BLOCK,
        ImageFormat::Astc5x5 => vk::Format::ASTC_5X5_UNORM_BLOCK,
        ImageFormat::Astc5x5Srgb => vk::Format::ASTC_5X5_SRGB_BLOCK,
        ImageFormat::Astc6x6 => vk::Format::ASTC_6X6_UNORM_BLOCK,
        ImageFormat::Astc6x6Srgb => vk::Format::ASTC_6X6_SRGB_BLOCK,
        ImageFormat::Astc8x8 => vk::Format::ASTC_8X8_UNORM_BLOCK,
        ImageFormat::Astc8x8Srgb => vk::Format::ASTC_8X8_SRGB_BLOCK,
        ImageFormat::Astc10x10 => vk::Format::ASTC_10X10_UNORM_BLOCK,
        ImageFormat::Astc10x10Srgb => vk::Format::ASTC_10X10_SRGB_BLOCK,
        ImageFormat::Astc12x12 => vk::Format::ASTC_12X12_UNORM_BLOCK,
        ImageFormat::Astc12x12Srgb => vk::Format::ASTC_12X12_SRGB_BLOCK,
        other => return Err(Error::Limit(format!("this player cannot draw {} images", other.name()))),
    };
    let swizzle = layout.swizzle.map(|channel| match channel {
        Channel::Red => vk::ComponentSwizzle::R,
        Channel::Green => vk::ComponentSwizzle::G,
        Channel::Blue => vk::ComponentSwizzle::B,
        Channel::Alpha => vk::ComponentSwizzle::A,
        Channel::Zero => vk::ComponentSwizzle::ZERO,
        Channel::One => vk::ComponentSwizzle::ONE,
    });
    let view_type = if layout.shape == ImageShape::Cube { vk::ImageViewType::CUBE } else { vk::ImageViewType::TYPE_2D };
    let (mip_count, layers) = (layout.mip_count, layout.shape.faces());
    Image::new(
        gpu,
        ImageSpec { view_type, mip_count, layers, swizzle, ..uploaded([layout.width, layout.height], format) },
    )
}

pub fn upload(uploader: &mut Uploader, to: &Image, image: &firepack::Image<'_>, decodes: bool) -> Result<()> {
    if device_format(image.layout.format, decodes) == image.layout.format {
        uploader.write_image(to, image.layout.format.block_side(), &image.texels)
    } else {
        let decoded: Vec<_> = image.layout.levels().map(|level| image.decode_level(&level)).collect();
        uploader.write_image(to, 1, decoded.concat().as_flattened())
    }
}
