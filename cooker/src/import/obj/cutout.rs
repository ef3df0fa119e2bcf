//! MTL keeps opacity in an image of its own, and packs keep it in the colour's alpha.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageReader, Rgba, RgbaImage, imageops};

use crate::diagnostic::{Diagnostic, Kind, Result};
use crate::import::limits::{check_image_size, decoder_limits};
use crate::import::picture::{self, Decoded};

/// A PNG of `color`, or of white, whose alpha is that of `opacity` if it has any, else its brightness.
pub fn combine(color: Option<&Path>, opacity: &Path) -> Result<Vec<u8>> {
    // Both headers are checked before either image is decoded.
    color.into_iter().chain([opacity]).try_for_each(check_header)?;
    let opacity = read(opacity)?;
    let mut combined = match color {
        Some(color) => read(color)?.into_rgba8(),
        None => RgbaImage::from_pixel(opacity.width(), opacity.height(), Rgba([255; 4])),
    };
    let mut opacity = opacity.into_luma_alpha8();
    let channel = usize::from(opacity.pixels().any(|texel| texel[1] < 255));
    if opacity.dimensions() != combined.dimensions() {
        opacity = imageops::resize(&opacity, combined.width(), combined.height(), imageops::FilterType::Triangle);
    }
    combined.pixels_mut().zip(opacity.pixels()).for_each(|(texel, opacity)| texel[3] = opacity[channel]);

    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(Cursor::new(&mut png), CompressionType::Fast, FilterType::Sub);
    combined.write_with_encoder(encoder).map(|()| png).map_err(picture::describe)
}

fn unreadable(path: &Path, cause: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("the image {} cannot be read: {}", path.display(), cause.message), ..cause }
}

/// Reads no more than the header. Any fault but its size is left for [`read`] to describe.
fn check_header(path: &Path) -> Result<()> {
    let Ok(mut reader) = ImageReader::open(path).and_then(ImageReader::with_guessed_format) else { return Ok(()) };
    reader.limits(decoder_limits(reader.format()));
    let size = reader.into_decoder().map_or([1; 2], |decoder| decoder.dimensions().into());
    check_image_size(size).map_err(|cause| unreadable(path, cause))
}

fn read(path: &Path) -> Result<DynamicImage> {
    let file =
        std::fs::read(path).map_err(|error| unreadable(path, Diagnostic::new(Kind::Io, "", error.to_string())))?;
    let Decoded { size: [width, height], channels, bytes } =
        picture::decode(&file, true).map_err(|cause| unreadable(path, cause))?;
    let image = match channels {
        1 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
        2 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
        3 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
        _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
    };
    image.ok_or_else(|| unreadable(path, Diagnostic::new(Kind::Damaged, "", "its texels do not match its size")))
}
