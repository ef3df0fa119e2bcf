//! How far two pictures are apart.

use std::fmt;

use bevy::color::{ColorToComponents, LinearRgba, Srgba};
use bevy::math::Vec3;
use image::{RgbaImage, imageops};

/// Pixels are averaged in cells of this many a side, since a texture without mips aliases at the slightest change.
const CELL: u32 = 4;
/// A cell differs if any of its channels does by more than this, out of 255.
const THRESHOLD: f32 = 12.0;

/// This leaves room for block compression and for packed vertices.
pub const SAME_LEVEL: Tolerance = Tolerance(Difference { differing_percent: 1.0, mean: 1.5 });
/// The reference has no mips, so it is sharper. This is enough to show levels that are missing or out of place.
pub const WITH_MIPS: Tolerance = Tolerance(Difference { differing_percent: 15.0, mean: 6.0 });

pub struct Tolerance(Difference);

impl Tolerance {
    pub fn accepts(&self, found: &Difference) -> bool {
        found.differing_percent <= self.0.differing_percent && found.mean <= self.0.mean
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Difference { differing_percent, mean } = self.0;
        write!(
            out,
            "{differing_percent}% may differ by over {THRESHOLD}/255, and the mean difference may be {mean}/255"
        )
    }
}

/// Both figures are over the cells that the model covers in either picture, so that the background cannot dilute them.
pub struct Difference {
    differing_percent: f32,
    mean: f32,
}

impl Difference {
    pub fn between(reference: &RgbaImage, picture: &RgbaImage) -> Self {
        let (reference, picture) = (cells(reference), cells(picture));
        let covered = reference.iter().zip(&picture).filter(|cells| cells != &(&reference[0], &reference[0]));
        let errors: Vec<f32> = covered.map(|(wanted, found)| (*wanted - *found).abs().max_element()).collect();
        // If neither picture shows anything, these are NaN, which no tolerance accepts.
        let count = errors.len() as f32;
        let differing = errors.iter().filter(|error| **error > THRESHOLD).count();
        Self { differing_percent: 100.0 * differing as f32 / count, mean: errors.iter().sum::<f32>() / count }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:9.2}%{:6.2}", self.differing_percent, self.mean)
    }
}

/// Averages in linear light, as a mip does, and returns sRGB from 0 to 255.
fn cells(picture: &RgbaImage) -> Vec<Vec3> {
    let cell = |(column, row): (u32, u32)| {
        let pixels = (0..CELL * CELL).map(|at| picture[(column * CELL + at % CELL, row * CELL + at / CELL)].0);
        let sum: Vec3 = pixels.map(|[r, g, b, _]| LinearRgba::from(Srgba::rgb_u8(r, g, b)).to_vec3()).sum();
        Srgba::from(LinearRgba::from_vec3(sum / (CELL * CELL) as f32)).to_vec3() * 255.0
    };
    let (columns, rows) = (picture.width() / CELL, picture.height() / CELL);
    (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))).map(cell).collect()
}

pub fn side_by_side(pictures: &[&RgbaImage]) -> RgbaImage {
    let (width, height) = pictures[0].dimensions();
    let mut sheet = RgbaImage::new(width * pictures.len() as u32, height);
    for (place, picture) in (0..).zip(pictures) {
        imageops::replace(&mut sheet, *picture, place * i64::from(width), 0);
    }
    sheet
}
