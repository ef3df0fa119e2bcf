//! A frame in memory.

use std::path::Path;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;

use crate::{Error, Result};

/// What [`Player::picture`](crate::Player::picture) drew.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The width and the height in pixels.
    pub size: [u32; 2],
    /// Red, green and blue, row by row from the top.
    pub pixels: Vec<[u8; 3]>,
    /// One for each pixel, if the view was [transparent](crate::View::transparent). The colours are not multiplied by it.
    pub alpha: Option<Vec<u8>>,
}

impl Picture {
    pub(crate) fn opaque(size: [u32; 2], pixels: Vec<[u8; 3]>) -> Self {
        Self { size, pixels, alpha: None }
    }

    /// Its pixels with their alpha, which is full where it has none.
    pub(crate) fn rgba(&self) -> Vec<[u8; 4]> {
        let alphas = self.alpha.iter().flatten().copied().chain(std::iter::repeat(255));
        self.pixels.iter().zip(alphas).map(|(&[red, green, blue], alpha)| [red, green, blue, alpha]).collect()
    }

    /// From colours that were multiplied by their alpha, in linear light if they are sRGB.
    pub(crate) fn unmultiplied(size: [u32; 2], drawn: &[[u8; 4]], is_srgb: bool) -> Self {
        let [decode, encode] =
            if is_srgb { [decode_srgb, encode_srgb] } else { [std::convert::identity; 2].map(|it| it as _) };
        let divided = |&[red, green, blue, alpha]: &[u8; 4]| match alpha {
            0 | 255 => [red, green, blue],
            _ => [red, green, blue].map(|level| {
                (encode(decode(f32::from(level) / 255.0) * 255.0 / f32::from(alpha)) * 255.0).round() as u8
            }),
        };
        let alpha = Some(drawn.iter().map(|pixel| pixel[3]).collect());
        Self { size, pixels: drawn.iter().map(divided).collect(), alpha }
    }

    /// Replaces the file at `path` with a PNG, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let ([width, height], path) = (self.size, path.as_ref());
        if self.pixels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(Error::Argument(format!("{} pixels do not make {width} x {height}", self.pixels.len())));
        }
        let with_alpha: Vec<[u8; 4]>;
        let (bytes, layout) = match &self.alpha {
            None => (self.pixels.as_flattened(), image::ExtendedColorType::Rgb8),
            Some(alpha) if alpha.len() == self.pixels.len() => {
                with_alpha = self.rgba();
                (with_alpha.as_flattened(), image::ExtendedColorType::Rgba8)
            }
            Some(alpha) => {
                return Err(Error::Argument(format!("{} alphas do not make {width} x {height}", alpha.len())));
            }
        };
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(bytes, width, height, layout)
            .map_err(std::io::Error::other)
            .and_then(|()| firepack::AtomicFile::write(path, &png))
            .map(drop)
            .map_err(Error::io(path))
    }
}

pub(crate) fn decode_srgb(encoded: f32) -> f32 {
    if encoded < 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn encode_srgb(light: f32) -> f32 {
    if light < 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}
