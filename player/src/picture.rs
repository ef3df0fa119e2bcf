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
}

impl Picture {
    /// Replaces the file at `path` with a PNG, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let ([width, height], path) = (self.size, path.as_ref());
        if self.pixels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(Error::Argument(format!("{} pixels do not make {width} x {height}", self.pixels.len())));
        }
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(self.pixels.as_flattened(), width, height, image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
            .and_then(|()| firepack::AtomicFile::write(path, &png))
            .map(drop)
            .map_err(Error::io(path))
    }
}
