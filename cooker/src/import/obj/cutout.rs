//! MTL keeps opacity in an image of its own, and packs keep it in the colour's alpha.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageReader, ImageResult, Rgba, RgbaImage, imageops};

/// A PNG of `color`, or of white, whose alpha is that of `opacity` if it has any, else its brightness.
pub fn combine(color: Option<&Path>, opacity: &Path) -> ImageResult<Vec<u8>> {
    let opacity = open(opacity)?;
    let mut combined = match color {
        Some(color) => open(color)?.into_rgba8(),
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
    combined.write_with_encoder(encoder).map(|()| png)
}

fn open(path: &Path) -> ImageResult<DynamicImage> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    let mut limits = image::Limits::default();
    limits.max_image_width = Some(firepack::ImageLayout::MAX_SIDE);
    limits.max_image_height = limits.max_image_width;
    reader.limits(limits);
    reader.decode()
}
