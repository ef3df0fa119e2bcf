//! Decodes a cooked image's largest level, and stores it as the PNG that a texture slot expects.

use firepack::{Channel, Image, ImageFormat, TextureSlot};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::diagnostic::{Result, refuse};

/// How glTF reads the red, green and blue of a PNG. It goes by the slot, where a pack goes by the image's format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    Srgb,
    Linear,
    /// The texels are linear, and blue holds the z that a pack works out from x and y.
    Normal,
}

impl Encoding {
    pub fn of(slot: TextureSlot, format: ImageFormat) -> Self {
        use TextureSlot::*;
        match slot {
            BaseColor | Emissive | SpecularColor | SheenColor | DiffuseTransmissionColor | SpecularGlossiness => {
                Self::Srgb
            }
            Normal | ClearcoatNormal => Self::Normal,
            // These slots read only alpha, so they can share the PNG of a colour.
            Specular | SheenRoughness | DiffuseTransmission if format.is_srgb() => Self::Srgb,
            _ => Self::Linear,
        }
    }
}

pub fn to_png(image: &Image<'_>, encoding: Encoding) -> Result<Vec<u8>> {
    let layout = image.layout;
    let mut texels = decode(image)?;
    let channels: [_; 4] = std::array::from_fn(|to| {
        conversion(layout.swizzle[to], layout.format.is_srgb(), encoding == Encoding::Srgb && to < 3)
    });
    for texel in &mut texels {
        *texel = channels.each_ref().map(|(from, table)| table[usize::from(texel[*from])]);
        if encoding == Encoding::Normal {
            let [x, y] = [texel[0], texel[1]].map(|byte| f32::from(byte) / 127.5 - 1.0);
            texel[2] = ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8;
        }
    }

    let (bytes, color) = match texels.iter().all(|texel| texel[3] == 255) {
        true => {
            (texels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect(), ExtendedColorType::Rgb8)
        }
        false => (texels.into_flattened(), ExtendedColorType::Rgba8),
    };
    let mut png = Vec::new();
    let written = PngEncoder::new(&mut png).write_image(&bytes, layout.width, layout.height, color);
    written.expect("the size is that of the texels, and memory takes any write");
    Ok(png)
}

/// Returns the stored channel that one channel of the PNG comes from, and what each of its values becomes.
fn conversion(source: Channel, is_format_srgb: bool, wants_srgb: bool) -> (usize, [u8; 256]) {
    let from = match source {
        Channel::Red => 0,
        Channel::Green => 1,
        Channel::Blue => 2,
        Channel::Alpha => 3,
        Channel::Zero => return (0, [0; 256]),
        Channel::One => return (0, [255; 256]),
    };
    let convert = |value: f32| match (is_format_srgb && from < 3, wants_srgb) {
        (true, false) if value <= 0.04045 => value / 12.92,
        (true, false) => ((value + 0.055) / 1.055).powf(2.4),
        (false, true) if value <= 0.0031308 => value * 12.92,
        (false, true) => 1.055 * value.powf(1.0 / 2.4) - 0.055,
        _ => value,
    };
    (from, std::array::from_fn(|byte| (convert(byte as f32 / 255.0) * 255.0).round() as u8))
}

/// The stored channels of the largest level. A colour that the format lacks is 0, and an alpha 255.
fn decode(image: &Image<'_>) -> Result<Vec<[u8; 4]>> {
    let (format, width, height) = (image.layout.format, image.layout.width as usize, image.layout.height as usize);
    let words = || image.texels.as_chunks::<4>().0[..width * height].iter().copied();
    let decode_block: fn(&[u8], &mut [[u8; 4]; 16]) = match format {
        ImageFormat::Rgba8 | ImageFormat::Rgba8Srgb => return Ok(words().collect()),
        ImageFormat::Rgb9e5 => return Ok(words().map(from_shared_exponent).collect()),
        ImageFormat::Bc4 | ImageFormat::Bc5 => decode_bc4_channels,
        ImageFormat::Bc7 | ImageFormat::Bc7Srgb => |block, texels| bcdec_rs::bc7(block, texels.as_flattened_mut(), 16),
        other => refuse!(Unsupported, "", "its {} texels cannot be decoded", other.name()),
    };
    let (mut texels, block_bytes) = (vec![[0; 4]; width * height], format.block_bytes() as usize);
    for (rows, blocks) in texels.chunks_mut(width * 4).zip(image.texels.chunks(width.div_ceil(4) * block_bytes)) {
        for (column, block) in blocks.chunks(block_bytes).enumerate() {
            let mut decoded = [[0, 0, 0, 255]; 16];
            decode_block(block, &mut decoded);
            for (row, four) in rows.chunks_mut(width).zip(decoded.chunks(4)) {
                row[column * 4..].iter_mut().zip(four).for_each(|(to, from)| *to = *from);
            }
        }
    }
    Ok(texels)
}

/// A block of BC5 is two blocks of BC4, one for each channel.
fn decode_bc4_channels(block: &[u8], texels: &mut [[u8; 4]; 16]) {
    for (channel, bc4) in block.chunks(8).enumerate() {
        let mut values = [0; 16];
        bcdec_rs::bc4(bc4, &mut values, 4, false);
        texels.iter_mut().zip(values).for_each(|(texel, value)| texel[channel] = value);
    }
}

/// Light above 1 is clamped.
fn from_shared_exponent(bytes: [u8; 4]) -> [u8; 4] {
    let word = u32::from_le_bytes(bytes);
    let scale = 2.0_f32.powi((word >> 27) as i32 - 24) * 255.0;
    let [red, green, blue] = [0, 9, 18].map(|shift| ((word >> shift & 511) as f32 * scale).round() as u8);
    [red, green, blue, 255]
}
