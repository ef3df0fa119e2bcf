//! MTL keeps opacity in an image of its own, and packs keep it in the colour's alpha.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageDecoder, ImageReader, Rgba, RgbaImage, imageops};

use crate::import::limits::{check_image_size, decoder_limits};

/// A PNG of `color`, or of white, whose alpha is that of `opacity` if it has any, else its brightness.
pub fn combine(color: Option<&Path>, opacity: &Path) -> Result<Vec<u8>, String> {
    // Both headers are checked before either image is decoded.
    let (color, opacity) = (color.map(open).transpose()?, open(opacity)?);
    let opacity = opacity()?;
    let mut combined = match color {
        Some(color) => color()?.into_rgba8(),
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
    combined.write_with_encoder(encoder).map(|()| png).map_err(|error| error.to_string())
}

/// Reads the header, and returns what decodes the rest.
fn open(path: &Path) -> Result<impl FnOnce() -> Result<DynamicImage, String>, String> {
    let unreadable =
        move |cause: &dyn std::fmt::Display| format!("the image {} cannot be read: {cause}", path.display());
    let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
    let mut reader = reader.map_err(|error| unreadable(&error))?;
    reader.limits(decoder_limits(reader.format()));
    let decoder = reader.into_decoder().map_err(|error| unreadable(&error))?;
    check_image_size(decoder.dimensions().into()).map_err(|cause| unreadable(&cause))?;
    Ok(move || DynamicImage::from_decoder(decoder).map_err(|error| unreadable(&error)))
}
