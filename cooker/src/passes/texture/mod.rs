//! From an encoded image to a block-compressed mip chain.

mod astc;
mod bc4;
mod bleed;
mod chain;
mod encoding;
mod plane;
mod rdo;
mod roles;
mod space;
mod store;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use firepack::{Channel, Image, ImageFormat};

use crate::diagnostic::Result;
use crate::import::picture::Decoded;
use crate::{TextureQuality, TextureTarget};
use chain::chain;
use encoding::Encoder;
pub use encoding::Encoding;
use plane::Plane;
use roles::{Alpha, Channels, Role};
pub use roles::{Usage, split_by_role};
use space::{Linear, OpacityWeighted, SRGB, Space, UnitNormal};

pub const CHECKERBOARD_SIZE: [u32; 2] = [64; 2];

/// `decode` is told whether the image is a colour. `size` is at most the image's own. The result has no name.
pub fn cook(
    decode: impl FnOnce(bool) -> Result<Decoded>,
    usage: Usage,
    encoding: Encoding,
    size: [u32; 2],
) -> Result<Image<'static>> {
    let is_color = matches!(usage.role, Role::Color(_));
    if encoding.quality != TextureQuality::Raw && encoding.target == TextureTarget::Desktop && is_color {
        store::prepare_bc7();
    }
    Ok(cook_decoded(decode(is_color)?, usage, encoding, size))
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

fn cook_decoded(
    mut image: Decoded,
    mut usage: Usage,
    asked: impl Into<Encoding>,
    mut size: [u32; 2],
) -> Image<'static> {
    // Alpha that is 1 everywhere says nothing, and without it the result is the same as in an opaque material.
    if matches!(usage.role, Role::Color(alpha) if alpha != Alpha::Unread) && image.alphas().all(|alpha| alpha == 255) {
        usage.role = Role::Color(Alpha::Unread);
    }
    let mut encoding = asked.into();
    let has_chosen_blocks = encoding.target == TextureTarget::Mobile && encoding.astc_block.is_some();
    let may_stay_exact = size == image.size && encoding.quality != TextureQuality::Raw && !has_chosen_blocks;
    let exact = may_stay_exact.then(|| exact_quality(&image, usage.pixelated)).flatten();
    if let Some(quality) = exact {
        encoding = Encoding { quality, astc_block: Some(4), texel_error_percent: 0, ..encoding };
    }
    if encoding.is_portable && encoding.quality != TextureQuality::Raw {
        match Encoder::new(encoding, usage.role).in_whole_blocks(size) {
            Some(whole) if whole == size || !(exact.is_some() || usage.pixelated) => size = whole,
            _ => encoding.quality = TextureQuality::Raw,
        }
    }
    let (is_raw, encoder) = (encoding.quality == TextureQuality::Raw, Encoder::new(encoding, usage.role));
    let layout = |format, swizzle| (encoder.layout(size, format, swizzle), encoder.needs_whole_levels());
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
        Role::Color(Alpha::Unread) => {
            let layout = rgba_layout(false, ImageFormat::Rgba8Srgb, ImageFormat::Bc7Srgb);
            chain(image, rgba(false), layout, &*SRGB, |plane, _, out| encoder.store_rgba(plane, out))
        }
        Role::Color(Alpha::Plain) => {
            let layout = rgba_layout(true, ImageFormat::Rgba8Srgb, ImageFormat::Bc7Srgb);
            chain(image, rgba(true), layout, &*SRGB, |plane, _, out| encoder.store_rgba(plane, out))
        }
        Role::Color(alpha) => {
            let layout = rgba_layout(true, ImageFormat::Rgba8Srgb, ImageFormat::Bc7Srgb);
            let test =
                if let Alpha::Tested(cutoff) = alpha { Some((cutoff, plane::coverage(&image, cutoff))) } else { None };
            bleed::bleed(&mut image);
            chain(image, rgba(true), layout, &OpacityWeighted(&SRGB), |plane, is_filtered, out| match test {
                Some((cutoff, share)) if is_filtered => encoder.store_rgba(&plane.with_coverage(cutoff, share), out),
                _ => encoder.store_rgba(plane, out),
            })
        }
        Role::Normal if is_raw || !encoder.can_store_apart(&[0, 1]) => {
            let layout = layout(ImageFormat::Rgba8, swizzle(&[0, 1, 2, 3]));
            let with_z = |&[x, y]: &[u8; 2]| [x, y, (UnitNormal.decode([x, y]).z * 127.5 + 128.0) as u8, 255];
            chain(image, UnitNormal::from_rgb, layout, &UnitNormal, |plane, _, out| {
                let texels = plane.texels.iter().map(with_z).collect();
                encoder.store_rgba(&Plane { width: plane.width, height: plane.height, texels }, out);
            })
        }
        Role::Normal => {
            let layout = layout(ImageFormat::Bc5, swizzle(&[0, 1]));
            chain(image, UnitNormal::from_rgb, layout, &UnitNormal, |plane, _, out| encoder.store_channels(plane, out))
        }
        Role::Data(channels) => {
            let read: Vec<usize> = (0..4).filter(|&channel| channels.contains(Channels::ALL_FOUR[channel])).collect();
            let is_apart = !is_raw && encoder.can_store_apart(&read);
            match *read {
                [only] if is_apart => {
                    let layout = layout(ImageFormat::Bc4, swizzle(&read));
                    let convert = move |texel: [u8; 4]| [pick(texel, only)];
                    chain(image, convert, layout, &Linear, |plane, _, out| encoder.store_channels(plane, out))
                }
                [first, second] if is_apart => {
                    let layout = layout(ImageFormat::Bc5, swizzle(&read));
                    let convert = move |texel: [u8; 4]| [pick(texel, first), pick(texel, second)];
                    chain(image, convert, layout, &Linear, |plane, _, out| encoder.store_channels(plane, out))
                }
                _ => {
                    let has_alpha = channels.contains(Channels::ALPHA);
                    let layout = rgba_layout(has_alpha, ImageFormat::Rgba8, ImageFormat::Bc7);
                    let floor = Channels::ALL_FOUR.map(|it| if is_raw || channels.contains(it) { 0 } else { 255 });
                    // A colour channel that is not read is only left out where it would otherwise not be stored.
                    let floor = u32::from_le_bytes(if read.len() <= 2 { floor } else { [0, 0, 0, floor[3]] });
                    let convert = move |texel| (u32::from_le_bytes(texel) | floor).to_le_bytes();
                    chain(image, convert, layout, &Linear, |plane, _, out| encoder.store_rgba(plane, out))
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

/// Palettes and pixel art keep their exact colours, which blocks of several unrelated ones would lose. This returns
/// the quality that keeps them, if the image is of that kind.
fn exact_quality(image: &Decoded, pixelated: bool) -> Option<TextureQuality> {
    let (width, height) = (image.size[0] as usize, image.size[1] as usize);
    let most_colors = match (width * height, pixelated) {
        (..=0x1000, true) => usize::MAX,
        (..=0x1000, false) | (..=0x10_0000, true) => 256,
        (..=0x1_0000, false) => 64,
        _ => return None,
    };
    let texel = |x: usize, y: usize| &image.bytes[(y * width + x) * image.channels..][..image.channels];
    let (mut colors, mut blocks_are_solid) = (HashSet::new(), true);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let is_like_its_corner = texel(x, y) == texel(x & !3, y & !3);
        blocks_are_solid &= is_like_its_corner;
        if (!is_like_its_corner || (x | y) & 3 == 0) && colors.insert(texel(x, y)) && colors.len() > most_colors {
            return None;
        }
    }
    // The fast encoders store a block of one colour exactly.
    Some(if blocks_are_solid { TextureQuality::Fast } else { TextureQuality::Raw })
}
