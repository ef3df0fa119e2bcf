//! From an encoded image to a block-compressed mip chain.

mod bc4;
mod bleed;
mod chain;
mod plane;
mod roles;
mod space;
mod store;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use firepack::{Channel, Image, ImageFormat, ImageLayout};

use crate::TextureQuality;
use crate::diagnostic::Result;
use crate::import::picture::Decoded;
use chain::chain;
use roles::{Alpha, Channels, Role};
pub use roles::{Usage, split_by_role};
use space::{Linear, OpacityWeighted, SRGB, Space, UnitNormal};
use store::{store_channels, store_rgba};

pub const CHECKERBOARD_SIZE: [u32; 2] = [64; 2];

/// `decode` is told whether the image is a colour. `size` is at most the image's own. The result has no name.
pub fn cook(
    decode: impl FnOnce(bool) -> Result<Decoded>,
    usage: Usage,
    quality: TextureQuality,
    size: [u32; 2],
) -> Result<Image<'static>> {
    let is_color = matches!(usage.role, Role::Color(_));
    if quality != TextureQuality::Raw && is_color {
        store::prepare_bc7();
    }
    Ok(cook_decoded(decode(is_color)?, usage, quality, size))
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

/// An image of one texel.
pub fn solid(texel: [u8; 4], usage: Usage) -> Image<'static> {
    cook_decoded(Decoded { size: [1; 2], channels: 4, bytes: texel.to_vec() }, usage, TextureQuality::Raw, [1; 2])
}

/// The same shape, with no side over `limit`.
pub fn fit(size: [u32; 2], limit: u32) -> [u32; 2] {
    let longer = u64::from(size[0].max(size[1]).max(limit));
    size.map(|side| ((u64::from(side) * u64::from(limit) + longer / 2) / longer).max(1) as u32)
}

fn cook_decoded(mut image: Decoded, usage: Usage, quality: TextureQuality, size: [u32; 2]) -> Image<'static> {
    let quality = if size == image.size { quality_for(&image, usage.pixelated, quality) } else { quality };
    let is_raw = quality == TextureQuality::Raw;
    let layout = |format, swizzle| {
        let mut layout = ImageLayout::new(size[0], size[1], format);
        (layout.mip_count, layout.swizzle) = (layout.full_mip_count(), swizzle);
        layout
    };
    // Where alpha is not read, making it constant leaves the encoder's bits to the colour.
    let rgba = |has_alpha: bool| {
        let alpha_floor = if has_alpha || is_raw { 0 } else { 255 };
        move |[red, green, blue, alpha]: [u8; 4]| [red, green, blue, alpha | alpha_floor]
    };
    let rgba_layout = |has_alpha: bool, raw, compressed| {
        if is_raw {
            layout(raw, swizzle(&[0, 1, 2, 3]))
        } else {
            layout(compressed, swizzle(&[0, 1, 2, 3][..3 + usize::from(has_alpha)]))
        }
    };

    match usage.role {
        // Alpha that is 1 everywhere says nothing, and without it the result is the same as in an opaque material.
        Role::Color(alpha) if alpha == Alpha::Unread || image.alphas().all(|alpha| alpha == 255) => {
            let layout = rgba_layout(false, ImageFormat::Rgba8Srgb, ImageFormat::Bc7Srgb);
            chain(image, rgba(false), layout, &*SRGB, |plane, _, out| store_rgba(plane, out, quality))
        }
        Role::Color(Alpha::Plain) => {
            let layout = rgba_layout(true, ImageFormat::Rgba8Srgb, ImageFormat::Bc7Srgb);
            chain(image, rgba(true), layout, &*SRGB, |plane, _, out| store_rgba(plane, out, quality))
        }
        Role::Color(alpha) => {
            let layout = rgba_layout(true, ImageFormat::Rgba8Srgb, ImageFormat::Bc7Srgb);
            let test =
                if let Alpha::Tested(cutoff) = alpha { Some((cutoff, plane::coverage(&image, cutoff))) } else { None };
            bleed::bleed(&mut image);
            chain(image, rgba(true), layout, &OpacityWeighted(&SRGB), |plane, is_filtered, out| match test {
                Some((cutoff, share)) if is_filtered => store_rgba(&plane.with_coverage(cutoff, share), out, quality),
                _ => store_rgba(plane, out, quality),
            })
        }
        Role::Normal if is_raw => {
            let layout = layout(ImageFormat::Rgba8, swizzle(&[0, 1, 2, 3]));
            chain(image, UnitNormal::from_rgb, layout, &UnitNormal, |plane, _, out| {
                for (stored, &[x, y]) in out.as_chunks_mut().0.iter_mut().zip(&plane.texels) {
                    *stored = [x, y, (UnitNormal.decode([x, y]).z * 127.5 + 128.0) as u8, 255];
                }
            })
        }
        Role::Normal => {
            let layout = layout(ImageFormat::Bc5, swizzle(&[0, 1]));
            chain(image, UnitNormal::from_rgb, layout, &UnitNormal, |plane, _, out| store_channels(plane, out, quality))
        }
        Role::Data(channels) => {
            let read: Vec<usize> = (0..4).filter(|&channel| channels.contains(Channels::ALL_FOUR[channel])).collect();
            match *read {
                [only] if !is_raw => {
                    let layout = layout(ImageFormat::Bc4, swizzle(&read));
                    let convert = move |texel: [u8; 4]| [pick(texel, only)];
                    chain(image, convert, layout, &Linear, |plane, _, out| store_channels(plane, out, quality))
                }
                [first, second] if !is_raw => {
                    let layout = layout(ImageFormat::Bc5, swizzle(&read));
                    let convert = move |texel: [u8; 4]| [pick(texel, first), pick(texel, second)];
                    chain(image, convert, layout, &Linear, |plane, _, out| store_channels(plane, out, quality))
                }
                _ => {
                    let has_alpha = channels.contains(Channels::ALPHA);
                    let layout = rgba_layout(has_alpha, ImageFormat::Rgba8, ImageFormat::Bc7);
                    chain(image, rgba(has_alpha), layout, &Linear, |plane, _, out| store_rgba(plane, out, quality))
                }
            }
        }
    }
}

/// A shift keeps the texel in a register, where indexing would not.
#[inline(always)]
fn pick(texel: [u8; 4], channel: usize) -> u8 {
    (u32::from_le_bytes(texel) >> (channel * 8)) as u8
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
