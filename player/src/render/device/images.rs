//! A pack's images on the device.

use std::sync::Arc;

use ash::vk;
use firepack::{Channel, ImageFormat, ImageLayout, ImageShape};
use rayon::prelude::*;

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

pub fn compressed_texels(layout: &ImageLayout) -> u64 {
    let blocks = layout.byte_len() as u64 / u64::from(layout.format.block_bytes());
    if layout.format.block_side() == 1 { 0 } else { blocks * u64::from(layout.format.block_side().pow(2)) }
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
        uploader.write_image(to, 1, decode(image).as_flattened())
    }
}

/// All levels as four bytes a texel, with the channels that the format lacks as a sampler would give them.
fn decode(image: &firepack::Image<'_>) -> Vec<[u8; 4]> {
    let (format, mut decoded) = (image.layout.format, Vec::new());
    for level in image.layout.levels() {
        let (width, height, block_bytes) = (level.width as usize, level.height as usize, format.block_bytes() as usize);
        let row_bytes = width.div_ceil(4) * block_bytes;
        for face in image.texels[level.bytes].chunks(row_bytes * height.div_ceil(4)) {
            let start = decoded.len();
            decoded.resize(start + width * height, [0; 4]);
            decoded[start..].par_chunks_mut(width * 4).zip(face.par_chunks(row_bytes)).for_each(|(rows, blocks)| {
                for (column, block) in blocks.chunks(block_bytes).enumerate() {
                    for (row, texels) in rows.chunks_mut(width).zip(decode_block(format, block).chunks(4)) {
                        row[column * 4..].iter_mut().zip(texels).for_each(|(to, from)| *to = *from);
                    }
                }
            });
        }
    }
    decoded
}

fn decode_block(format: ImageFormat, block: &[u8]) -> [[u8; 4]; 16] {
    let mut texels = [[0, 0, 0, 255]; 16];
    if matches!(format, ImageFormat::Bc4 | ImageFormat::Bc5) {
        // BC5 is two blocks of BC4.
        for (channel, half) in block.chunks(8).enumerate() {
            let mut values = [0; 16];
            bcdec_rs::bc4(half, &mut values, 4, false);
            texels.iter_mut().zip(values).for_each(|(texel, value)| texel[channel] = value);
        }
    } else {
        bcdec_rs::bc7(block, texels.as_flattened_mut(), 16);
    }
    texels
}
