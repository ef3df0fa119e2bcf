//! From an encoded image to a block-compressed mip chain.

mod bc4;
mod decode;
mod plane;
mod roles;
mod space;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use ctt_bc7f::bindings as bc7;
use firepack::{Channel, Image, ImageFormat, ImageLayout};
use rayon::prelude::*;

use crate::TextureQuality;
use decode::Decoded;
pub use decode::{check_is_present, describe, measure};
use plane::Plane;
use roles::{ALPHA, Alpha, Role};
pub use roles::{Usage, split_by_role};
use space::{Linear, SRGB, Space, UnitNormal};

pub const CHECKERBOARD_SIZE: [u32; 2] = [64; 2];

/// `size` is at most the image's own. The result has no name.
pub fn cook(bytes: &[u8], usage: Usage, quality: TextureQuality, size: [u32; 2]) -> Result<Image<'static>, String> {
    Ok(cook_decoded(decode::decode(bytes)?, usage, quality, size))
}

/// Whether it can be decoded.
pub fn check(bytes: &[u8]) -> Result<(), String> {
    decode::decode(bytes).map(drop)
}

/// Magenta and black as a colour. In other roles it changes nothing, so that the surface stays visible and lit.
pub fn checkerboard(usage: Usage) -> Image<'static> {
    let [width, height] = CHECKERBOARD_SIZE;
    let texel = |index: u32| match usage.role {
        Role::Color(_) if (index % width / 8 + index / width / 8).is_multiple_of(2) => [255, 0, 255],
        Role::Color(_) => [0; 3],
        Role::Normal => [128, 128, 255],
        Role::Data(_) => [255; 3],
    };
    let image = Decoded { size: CHECKERBOARD_SIZE, channels: 3, bytes: (0..width * height).flat_map(texel).collect() };
    cook_decoded(image, usage, TextureQuality::Raw, CHECKERBOARD_SIZE)
}

/// The same shape, with no side over `limit`.
pub fn fit(size: [u32; 2], limit: u32) -> [u32; 2] {
    let longer = u64::from(size[0].max(size[1]).max(limit));
    size.map(|side| ((u64::from(side) * u64::from(limit) + longer / 2) / longer).max(1) as u32)
}

fn cook_decoded(image: Decoded, usage: Usage, quality: TextureQuality, size: [u32; 2]) -> Image<'static> {
    let quality = if size == image.size { quality_for(&image, usage.pixelated, quality) } else { quality };
    let is_raw = quality == TextureQuality::Raw;
    let layout = |format, swizzle| {
        let mut layout = ImageLayout::new(size[0], size[1], format);
        (layout.mip_count, layout.swizzle) = (layout.full_mip_count(), swizzle);
        layout
    };
    // Where alpha is not read, making it constant leaves the encoder's bits to the colour.
    let rgba = |image, has_alpha: bool| {
        let alpha_floor = if has_alpha || is_raw { 0 } else { 255 };
        Plane::convert(image, |[red, green, blue, alpha]| [red, green, blue, alpha | alpha_floor])
    };
    let rgba_layout = |has_alpha: bool, raw, compressed| {
        if is_raw {
            layout(raw, swizzle(&[0, 1, 2, 3]))
        } else {
            layout(compressed, swizzle(&[0, 1, 2, 3][..3 + usize::from(has_alpha)]))
        }
    };

    match usage.role {
        Role::Color(alpha) => {
            let has_alpha = alpha != Alpha::Unread;
            let (top, layout) =
                (rgba(image, has_alpha), rgba_layout(has_alpha, ImageFormat::Rgba8Srgb, ImageFormat::Bc7Srgb));
            let test = if let Alpha::Tested(cutoff) = alpha { Some((cutoff, top.coverage(cutoff))) } else { None };
            let source_len = top.texels.len();
            chain(top, layout, &*SRGB, |level, out| match test.filter(|_| level.texels.len() < source_len) {
                Some((cutoff, coverage)) => store_rgba(&level.with_coverage(cutoff, coverage), out, quality),
                None => store_rgba(level, out, quality),
            })
        }
        Role::Normal if is_raw => {
            let layout = layout(ImageFormat::Rgba8, swizzle(&[0, 1, 2, 3]));
            chain(Plane::convert(image, UnitNormal::from_rgb), layout, &UnitNormal, |level, out| {
                for (stored, &[x, y]) in out.as_chunks_mut().0.iter_mut().zip(&level.texels) {
                    *stored = [x, y, (UnitNormal.decode([x, y]).z * 127.5 + 128.0) as u8, 255];
                }
            })
        }
        Role::Normal => {
            let (top, layout) =
                (Plane::convert(image, UnitNormal::from_rgb), layout(ImageFormat::Bc5, swizzle(&[0, 1])));
            chain(top, layout, &UnitNormal, |level, out| store_channels(level, out, quality))
        }
        Role::Data(channels) => {
            let read: Vec<usize> = (0..4).filter(|channel| channels >> channel & 1 != 0).collect();
            let pick = |texel: [u8; 4], channel: usize| (u32::from_le_bytes(texel) >> (channel * 8)) as u8;
            match *read {
                [only] if !is_raw => {
                    let top = Plane::convert(image, |texel| [pick(texel, only)]);
                    let layout = layout(ImageFormat::Bc4, swizzle(&read));
                    chain(top, layout, &Linear, |level, out| store_channels(level, out, quality))
                }
                [first, second] if !is_raw => {
                    let top = Plane::convert(image, |texel| [pick(texel, first), pick(texel, second)]);
                    let layout = layout(ImageFormat::Bc5, swizzle(&read));
                    chain(top, layout, &Linear, |level, out| store_channels(level, out, quality))
                }
                _ => {
                    let has_alpha = channels & ALPHA != 0;
                    let layout = rgba_layout(has_alpha, ImageFormat::Rgba8, ImageFormat::Bc7);
                    chain(rgba(image, has_alpha), layout, &Linear, |level, out| store_rgba(level, out, quality))
                }
            }
        }
    }
}

/// Sends the stored channels, in order, to the channels `read` of a sample. The others are 1.
fn swizzle(read: &[usize]) -> [Channel; 4] {
    let mut swizzle = [Channel::One; 4];
    for (&channel, stored) in read.iter().zip(Channel::ALL) {
        swizzle[channel] = *stored;
    }
    swizzle
}

/// Palettes and pixel art keep their exact colours, which blocks of several unrelated ones would lose.
fn quality_for(image: &Decoded, pixelated: bool, asked: TextureQuality) -> TextureQuality {
    let (width, height) = (image.size[0] as usize, image.size[1] as usize);
    let most_colors = match (width * height, pixelated) {
        _ if asked == TextureQuality::Raw => return asked,
        (..=0x1000, true) => usize::MAX,
        (..=0x1000, false) | (..=0x10_0000, true) => 256,
        (..=0x1_0000, false) => 64,
        _ => return asked,
    };
    let texel = |x: usize, y: usize| &image.bytes[(y * width + x) * image.channels..][..image.channels];
    let (mut colors, mut blocks_are_solid) = (HashSet::new(), true);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let is_like_its_corner = texel(x, y) == texel(x & !3, y & !3);
        blocks_are_solid &= is_like_its_corner;
        if (!is_like_its_corner || (x | y) & 3 == 0) && colors.insert(texel(x, y)) && colors.len() > most_colors {
            return asked;
        }
    }
    // The fast encoders store a block of one colour exactly.
    if blocks_are_solid { TextureQuality::Fast } else { TextureQuality::Raw }
}

/// Makes each level from the one before, while that is being stored.
fn chain<const N: usize>(
    mut plane: Plane<N>,
    layout: ImageLayout,
    space: &impl Space<N>,
    store: impl Fn(&Plane<N>, &mut [u8]) + Sync,
) -> Image<'static> {
    let (width, height) = (layout.width as usize, layout.height as usize);
    if (plane.width, plane.height) != (width, height) {
        plane = plane.shrunk(width, height, space);
    }
    let mut texels = vec![0; layout.byte_len()];
    for level in layout.levels() {
        let next = || plane.shrunk((plane.width / 2).max(1), (plane.height / 2).max(1), space);
        plane = rayon::join(|| store(&plane, &mut texels[level.bytes]), next).1;
    }
    Image::new("", layout, texels)
}

/// Hands each row of blocks, and its place in `out`, to `encode`.
fn encode_rows<const N: usize>(plane: &Plane<N>, out: &mut [u8], encode: impl Fn(&[[[u8; N]; 16]], &mut [u8]) + Sync) {
    const TEXELS_A_TASK: usize = 1 << 14;
    let rows_a_task = TEXELS_A_TASK.div_ceil(plane.width * 4);
    let rows = out.par_chunks_mut(out.len() / plane.height.div_ceil(4)).enumerate();
    // Short tasks, so that no thread is left with much of an image while the others have nothing.
    rows.with_min_len(rows_a_task).with_max_len(rows_a_task * 4).for_each_init(Vec::new, |blocks, (block_y, out)| {
        plane.blocks(block_y, blocks);
        encode(blocks, out);
    });
}

/// As BC7 or RGBA8.
fn store_rgba(plane: &Plane<4>, out: &mut [u8], quality: TextureQuality) {
    // Choosing mode 6's low bits freely would turn an alpha of 255 into 254, and solid colours into near ones.
    let flags = !bc7::cPackBC7FlagPBitOptMode6
        & match quality {
            TextureQuality::Raw => return out.copy_from_slice(plane.texels.as_flattened()),
            TextureQuality::Fast => bc7::cPackBC7FlagDefault,
            TextureQuality::Best => bc7::cPackBC7FlagDefaultNonAnalytical,
        };
    encode_rows(plane, out, |blocks, out| ctt_bc7f::compress_blocks_into(bytemuck::cast_slice(blocks), out, flags));
}

/// As BC4 or BC5.
fn store_channels<const N: usize>(plane: &Plane<N>, out: &mut [u8], quality: TextureQuality) {
    encode_rows(plane, out, |blocks, out| {
        for (block, out) in blocks.iter().zip(out.as_chunks_mut::<8>().0.chunks_exact_mut(N)) {
            for (channel, out) in out.iter_mut().enumerate() {
                let values = block.map(|texel| texel[channel]);
                *out = if quality == TextureQuality::Best { bc4::encode_best(values) } else { bc4::encode(values) };
            }
        }
    });
}
