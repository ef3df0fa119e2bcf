//! A pack's image as one that wgpu takes. Its texels pass through unchanged wherever they would be read rightly.

use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AstcBlock, AstcChannel, Extent3d, TextureDataOrder, TextureDimension, TextureFormat, TextureUsages,
    TextureViewDescriptor, TextureViewDimension,
};
use bevy::render::renderer::RenderDevice;
use firepack::{Channel, ImageFormat, ImageLayout, ImageShape, Level};
use half::f16;

use crate::warnings::Warnings;
use crate::{PackError, PackImageSettings, sky};

const NOT_PORTABLE: &str = "images were decoded on the CPU, because wgpu takes neither a swizzle nor sides in part \
                            blocks; cook with --portable-textures";
const NO_BC: &str = "images were decoded on the CPU, because this device has no BC textures; for one that has ASTC, \
                     cook with --target mobile --portable-textures";
const NO_ASTC: &str = "images were decoded on the CPU, because this device has no ASTC textures; for one that has BC, \
                       cook with --target desktop --portable-textures";
const LACKS_Z: &str = "normal maps were decoded on the CPU, because Bevy works out z only for BC5, and these do not \
                       store it; cook with --portable-textures";
const UNDER_CLEARCOAT: &str = "normal maps were decoded on the CPU, because Bevy reads a clear coat's normal map in the \
                               same way as the main one, which therefore must have two channels";

/// The textures that the device can sample.
#[derive(Clone, Copy, Debug)]
pub struct Device {
    formats: CompressedImageFormats,
    max_side: u32,
}

impl Device {
    pub fn of(world: &World) -> Self {
        let (support, device) = (world.get_resource::<CompressedImageFormatSupport>(), world.get_resource());
        Self {
            formats: support.map_or(CompressedImageFormats::NONE, |support| support.0),
            max_side: device.map_or(u32::MAX, |device: &RenderDevice| device.limits().max_texture_dimension_2d),
        }
    }
}

pub fn convert(
    image: firepack::Image<'_>,
    settings: &PackImageSettings,
    device: Device,
    warnings: &Warnings,
) -> Result<Image, PackError> {
    let layout = image.layout;
    let levels: Vec<Level> = layout.levels().filter(|level| level.width.max(level.height) <= device.max_side).collect();
    let too_large = || PackError::ImageTooLarge { name: image.name.clone(), limit: device.max_side };
    let top = levels.first().ok_or_else(too_large)?;

    // The faces of a cube have to be mirrored, which cannot be done to blocks.
    let (is_cube, is_in_blocks) = (layout.shape == ImageShape::Cube, layout.format.block_side() > 1);
    let (format, mut texels) = match obstacle(&image, top, settings, device) {
        None if !(is_cube && is_in_blocks) => {
            let mut texels = image.texels.into_owned();
            texels.drain(..top.bytes.start);
            (wgpu_format(layout.format), texels)
        }
        obstacle => {
            // Texels that are not in blocks are only rearranged, which costs no memory and little time.
            obstacle.filter(|_| is_in_blocks).into_iter().for_each(|message| warnings.add(message, &image.name));
            match layout.format {
                ImageFormat::Rgb9e5 if !settings.is_normal_map => decode_to_halves(&image, top),
                _ => decode_to_bytes(&image, &levels, settings),
            }
        }
    };
    if is_cube {
        sky::mirror_z(&mut texels, &levels);
    }

    let size = Extent3d { width: top.width, height: top.height, depth_or_array_layers: layout.shape.faces() };
    let mut converted = Image::new_uninit(size, TextureDimension::D2, format, settings.asset_usage);
    (converted.data, converted.data_order) = (Some(texels), TextureDataOrder::MipMajor);
    converted.sampler = settings.sampler.clone();
    converted.texture_descriptor.mip_level_count = levels.len() as u32;
    // Given this usage, Bevy reloads an image by overwriting its largest level alone, and the other levels go stale.
    converted.texture_descriptor.usage.remove(TextureUsages::COPY_DST);
    converted.texture_view_descriptor =
        is_cube.then(|| TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    Ok(converted)
}

/// Returns the reason for which the stored texels would be refused or misread, if there is one.
fn obstacle(
    image: &firepack::Image<'_>,
    top: &Level,
    settings: &PackImageSettings,
    device: Device,
) -> Option<&'static str> {
    let (layout, format) = (image.layout, image.layout.format);
    let stored_channels = match format {
        ImageFormat::Bc4 => 1,
        ImageFormat::Bc5 => 2,
        ImageFormat::Rgb9e5 => 3,
        _ => 4,
    };
    // A colour that the format does not store reads as 0, and an alpha as 1, so a swizzle to those changes nothing.
    let resolved = |source: Channel| match source {
        Channel::Alpha if stored_channels < 4 => Channel::One,
        Channel::Green | Channel::Blue if source as usize >= stored_channels => Channel::Zero,
        _ => source,
    };
    let identity = ImageLayout::new(1, 1, format).swizzle;
    let is_moved = |at: usize| settings.read()[at] && resolved(layout.swizzle[at]) != resolved(identity[at]);
    let has_part_blocks = [top.width, top.height].iter().any(|side| !side.is_multiple_of(format.block_side()));

    if !device.formats.supports(wgpu_format(format)) {
        Some(if format.is_astc() { NO_ASTC } else { NO_BC })
    } else if has_part_blocks || (0..4).any(is_moved) {
        Some(NOT_PORTABLE)
    } else if !settings.is_normal_map || format == ImageFormat::Bc5 {
        None
    } else if settings.needs_two_channels {
        Some(UNDER_CLEARCOAT)
    } else {
        (!stores_z(image, top)).then_some(LACKS_Z)
    }
}

/// A pack promises only a normal's x and y. firecook stores z in blue where there is room for it, and another writer need not.
/// So this decodes blocks from all over the level, and sees whether their normals are of unit length.
fn stores_z(image: &firepack::Image<'_>, level: &Level) -> bool {
    const MOST_BLOCKS: usize = 251;
    const MOST_MEAN_ERROR: f32 = 0.05;
    let format = image.layout.format;
    // Texels that are not in blocks lose nothing by being cut down to two channels.
    if format.block_side() == 1 || format.is_srgb() {
        return false;
    }
    let blocks = image.texels[level.bytes.clone()].chunks(format.block_bytes() as usize);
    // An odd step does not stay in one column of a side that is a power of two.
    let step = blocks.len().div_ceil(MOST_BLOCKS) | 1;
    let chosen: Vec<&[u8]> = blocks.step_by(step).collect();
    let layout = ImageLayout::new(format.block_side() * chosen.len() as u32, format.block_side(), format);
    let strip = firepack::Image::new("", layout, chosen.concat());
    let texels: Vec<[u8; 4]> = layout.levels().flat_map(|level| strip.decode_level(&level)).collect();
    let error = |&[x, y, z, _]: &[u8; 4]| {
        let normal = Vec3::from([x, y, z].map(f32::from)) / 127.5 - 1.0;
        normal.distance(normal.with_z(normal.z.max(0.0)).normalize_or(Vec3::Z))
    };
    texels.iter().map(error).sum::<f32>() <= MOST_MEAN_ERROR * texels.len() as f32
}

fn wgpu_format(format: ImageFormat) -> TextureFormat {
    let astc = |block| TextureFormat::Astc { block, channel: AstcChannel::Unorm };
    let linear = match (format, format.block_side()) {
        (ImageFormat::Rgba8 | ImageFormat::Rgba8Srgb, _) => TextureFormat::Rgba8Unorm,
        (ImageFormat::Rgb9e5, _) => TextureFormat::Rgb9e5Ufloat,
        (ImageFormat::Bc4, _) => TextureFormat::Bc4RUnorm,
        (ImageFormat::Bc5, _) => TextureFormat::Bc5RgUnorm,
        (ImageFormat::Bc7 | ImageFormat::Bc7Srgb, _) => TextureFormat::Bc7RgbaUnorm,
        (_, 4) => astc(AstcBlock::B4x4),
        (_, 5) => astc(AstcBlock::B5x5),
        (_, 6) => astc(AstcBlock::B6x6),
        (_, 8) => astc(AstcBlock::B8x8),
        (_, 10) => astc(AstcBlock::B10x10),
        _ => astc(AstcBlock::B12x12),
    };
    if format.is_srgb() { linear.add_srgb_suffix() } else { linear }
}

/// Decodes and swizzles into the smallest format of bytes that has every channel that is read.
fn decode_to_bytes(
    image: &firepack::Image<'_>,
    levels: &[Level],
    settings: &PackImageSettings,
) -> (TextureFormat, Vec<u8>) {
    let was_srgb = image.layout.format.is_srgb();
    let is_srgb = was_srgb && !settings.is_normal_map;
    // The swizzle comes after sRGB decoding, so a byte that moves between colour and alpha changes its curve.
    let tables: [(usize, [u8; 256]); 4] = std::array::from_fn(|at| {
        let source = image.layout.swizzle[at];
        let curve: fn(f32) -> f32 = match (source, was_srgb && source != Channel::Alpha, is_srgb && at < 3) {
            (Channel::Zero, ..) => |_| 0.0,
            (Channel::One, ..) => |_| 1.0,
            (_, true, false) => Srgba::gamma_function,
            (_, false, true) => Srgba::gamma_function_inverse,
            _ => |value| value,
        };
        (source as usize % 4, std::array::from_fn(|byte| (curve(byte as f32 / 255.0) * 255.0).round() as u8))
    });

    fn swizzled<const CHANNELS: usize>(
        image: &firepack::Image<'_>,
        levels: &[Level],
        tables: &[(usize, [u8; 256]); 4],
    ) -> Vec<u8> {
        let faces = image.layout.shape.faces() as usize;
        let count = levels.iter().map(|level| level.width as usize * level.height as usize * faces).sum();
        let mut texels: Vec<[u8; CHANNELS]> = Vec::with_capacity(count);
        for level in levels {
            let swizzle = |texel: [u8; 4]| std::array::from_fn(|at| tables[at].1[usize::from(texel[tables[at].0 % 4])]);
            texels.extend(image.decode_level(level).into_iter().map(swizzle));
        }
        texels.into_flattened()
    }
    match settings.read() {
        _ if is_srgb => (TextureFormat::Rgba8UnormSrgb, swizzled::<4>(image, levels, &tables)),
        [_, false, false, false] => (TextureFormat::R8Unorm, swizzled::<1>(image, levels, &tables)),
        [_, _, false, false] => (TextureFormat::Rg8Unorm, swizzled::<2>(image, levels, &tables)),
        _ => (TextureFormat::Rgba8Unorm, swizzled::<4>(image, levels, &tables)),
    }
}

/// Swizzles RGB9E5 texels, whose light above 1 would not survive in bytes.
fn decode_to_halves(image: &firepack::Image<'_>, top: &Level) -> (TextureFormat, Vec<u8>) {
    let swizzle = |&bytes: &[u8; 4]| {
        let word = u32::from_le_bytes(bytes);
        let colour = |shift: u32| (word >> shift & 511) as f32 * 2.0_f32.powi((word >> 27) as i32 - 24);
        let sources = [colour(0), colour(9), colour(18), 1.0, 0.0, 1.0];
        image.layout.swizzle.map(|source| f16::from_f32(sources[source as usize]).to_le_bytes())
    };
    let texels = image.texels[top.bytes.start..].as_chunks().0.iter().flat_map(swizzle);
    (TextureFormat::Rgba16Float, texels.flatten().collect())
}
