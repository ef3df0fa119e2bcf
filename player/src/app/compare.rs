//! Whether two pictures differ visibly.
//!
//! Two GPUs put an edge in slightly different places, so a pixel counts as different only if it is outside the range of
//! its own and its eight neighbours' colours in the other picture, either way round, by more than the tolerance.

use std::io;
use std::path::Path;

use crate::{Error, Picture, Result};

pub struct Difference {
    differing: usize,
    /// The reference in dim grey, with the pixels that differ in red.
    pub marked: Picture,
}

impl Difference {
    pub fn percent(&self) -> f64 {
        100.0 * self.differing as f64 / self.marked.pixels.len() as f64
    }
}

pub fn read_picture(path: &Path) -> Result<Picture> {
    let reader = image::ImageReader::open(path).and_then(image::ImageReader::with_guessed_format);
    // The PNG decoder panics on some damaged palettes.
    let decode = |reader: image::ImageReader<_>| match std::panic::catch_unwind(move || reader.decode()) {
        Ok(decoded) => decoded.map_err(io::Error::other),
        Err(_) => Err(io::Error::other("it is damaged, and stopped its decoder")),
    };
    let decoded = reader.and_then(decode).map_err(Error::io(path))?.into_rgba8();
    let (pixels, alpha) =
        decoded.pixels().map(|&image::Rgba([red, green, blue, alpha])| ([red, green, blue], alpha)).unzip();
    Ok(Picture { size: [decoded.width(), decoded.height()], pixels, alpha: Some(alpha) })
}

/// Compares two pictures, which must have one size. If the drawn one has alpha, they must agree over black and over white.
pub fn difference(reference: &Picture, drawn: &Picture, tolerance: u8) -> Difference {
    if drawn.alpha.is_none() {
        return color_difference(reference, drawn, tolerance);
    }
    let [dark, light] = [0, 255].map(|level| color_difference(&over(reference, level), &over(drawn, level), tolerance));
    if dark.differing > light.differing { dark } else { light }
}

fn over(picture: &Picture, grey: u8) -> Picture {
    let mix = |level: u8, alpha: u32| ((u32::from(level) * alpha + u32::from(grey) * (255 - alpha)) / 255) as u8;
    let pixels = picture.rgba().into_iter().map(|[color @ .., alpha]| color.map(|level| mix(level, alpha.into())));
    Picture::opaque(picture.size, pixels.collect())
}

fn color_difference(reference: &Picture, drawn: &Picture, tolerance: u8) -> Difference {
    let differs = |index| excess(drawn, reference, index).max(excess(reference, drawn, index)) > tolerance;
    let mut differing = 0;
    let marked = reference.pixels.iter().enumerate().map(|(index, &pixel)| {
        if pixel != drawn.pixels[index] && differs(index) {
            differing += 1;
            return [255, 0, 0];
        }
        [pixel.iter().map(|level| level / 8).sum(); 3]
    });
    let marked = Picture::opaque(reference.size, marked.collect());
    Difference { differing, marked }
}

/// How far a pixel of `picture` lies outside what `other` has around it.
fn excess(picture: &Picture, other: &Picture, index: usize) -> u8 {
    let [width, height] = picture.size.map(|side| side as usize);
    let around = |at: usize, side: usize| at.saturating_sub(1)..(at + 2).min(side);
    let neighbours = around(index / width, height)
        .flat_map(|y| around(index % width, width).map(move |x| other.pixels[y * width + x]));
    let by_channel = (0..3).map(|channel| {
        let (low, high) =
            neighbours.clone().fold((255, 0), |(low, high), pixel| (pixel[channel].min(low), pixel[channel].max(high)));
        let level = picture.pixels[index][channel];
        level.abs_diff(level.clamp(low, high))
    });
    by_channel.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(levels: [u8; 6]) -> Picture {
        Picture::opaque([6, 1], levels.map(|level| [0, level, 0]).to_vec())
    }

    #[test]
    fn a_shifted_edge_passes_and_a_lost_line_or_a_new_tone_does_not() {
        let differing = |reference, drawn| difference(&row(reference), &row(drawn), 8).differing;
        assert_eq!(differing([0, 0, 0, 200, 200, 200], [0, 0, 130, 200, 200, 208]), 0);
        assert_eq!(differing([0, 0, 200, 0, 0, 0], [0; 6]), 1);
        assert_eq!(differing([100; 6], [109; 6]), 6);
    }

    #[test]
    fn alpha_counts_and_the_colour_of_what_is_clear_does_not() {
        let cut_out = |levels, alpha| Picture { alpha: Some(vec![alpha; 6]), ..row(levels) };
        assert_eq!(difference(&cut_out([0; 6], 0), &cut_out([200; 6], 0), 8).differing, 0);
        assert_eq!(difference(&cut_out([0; 6], 255), &cut_out([0; 6], 0), 8).differing, 6);
        assert_eq!(difference(&cut_out([9; 6], 0), &row([9; 6]), 8).differing, 0);
    }
}
