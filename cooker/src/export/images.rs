//! Decodes a cooked image's largest level, and stores it as the PNG that a texture slot expects.

use firepack::{Channel, Image, ImageFormat, TextureSlot};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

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

pub fn to_png(image: &Image<'_>, encoding: Encoding) -> Vec<u8> {
    let layout = image.layout;
    let mut texels = image.decode_level(&layout.levels().next().expect("a valid image has a level"));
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
    png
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
