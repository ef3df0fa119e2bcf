//! Cubes of radiance, and the panoramas that they are made from.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rayon::prelude::*;

/// Six faces in Vulkan's order, each in rows from the top.
pub struct Cube {
    pub side: usize,
    pub texels: Vec<Vec3>,
}

/// The point on the cube from -1 to 1 that lies `x` and `y` texels into a face of this `side`.
#[inline]
pub fn point_on_face(face: usize, x: f32, y: f32, side: usize) -> Vec3 {
    let [s, t] = [x, y].map(|texels| texels * 2.0 / side as f32 - 1.0);
    match face {
        0 => Vec3::new(1.0, -t, -s),
        1 => Vec3::new(-1.0, -t, s),
        2 => Vec3::new(s, 1.0, t),
        3 => Vec3::new(s, -1.0, -t),
        4 => Vec3::new(s, -t, 1.0),
        _ => Vec3::new(-s, -t, -1.0),
    }
}

impl Cube {
    /// `texel` is given a face, a column and a row.
    pub fn from_fn(side: usize, texel: impl Fn(usize, usize, usize) -> Vec3 + Sync) -> Self {
        let mut texels = vec![Vec3::ZERO; 6 * side * side];
        texels.par_chunks_mut(side).enumerate().for_each(|(row, texels)| {
            texels.iter_mut().enumerate().for_each(|(x, value)| *value = texel(row / side, x, row % side));
        });
        Self { side, texels }
    }

    pub fn texel(&self, face: usize, x: usize, y: usize) -> Vec3 {
        self.texels[(face * self.side + y) * self.side + x]
    }

    /// The direction and the solid angle of the texel at this position.
    pub fn footprint(&self, index: usize) -> (Vec3, f32) {
        let side = self.side;
        let (face, x, y) = (index / (side * side), index % side, index / side % side);
        let point = point_on_face(face, x as f32 + 0.5, y as f32 + 0.5, side);
        (point.normalize(), 4.0 / (side * side) as f32 / (point.length() * point.length_squared()))
    }

    /// `side` divides this cube's.
    pub fn shrunk(&self, side: usize) -> Self {
        let span = self.side / side;
        Self::from_fn(side, |face, x, y| {
            let row_sum =
                |row| (0..span).map(|column| self.texel(face, x * span + column, y * span + row)).sum::<Vec3>();
            (0..span).map(row_sum).sum::<Vec3>() / (span * span) as f32
        })
    }

    /// Appends the texels, times `scale`, as shared-exponent words.
    pub fn write_rgb9e5(&self, scale: f32, out: &mut Vec<u8>) {
        out.extend(self.texels.iter().flat_map(|texel| rgb9e5(*texel * scale).to_le_bytes()));
    }
}

pub const RGB9E5_MAX: f32 = 65408.0;

/// A channel is `mantissa * 2^(exponent - 24)`.
fn rgb9e5(color: Vec3) -> u32 {
    let color = color.clamp(Vec3::ZERO, Vec3::splat(RGB9E5_MAX));
    // Adding half a step first picks the next exponent where the greatest channel would round up to 512.
    let exponent = ((color.max_element().to_bits() + (1 << 14)) >> 23).saturating_sub(127 - 16);
    let steps_per_unit = f32::from_bits((127 + 24 - exponent) << 23);
    let [red, green, blue] = color.to_array().map(|channel| ((channel * steps_per_unit + 0.5) as u32).min(511));
    red | green << 9 | blue << 18 | exponent << 27
}

/// An equirectangular picture: +X in the middle, +Z three quarters across, and +Y at the top.
pub struct Panorama {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<Vec3>,
}

impl Panorama {
    /// Takes enough samples that a sun of one texel keeps its energy.
    pub fn to_cube(&self, side: usize) -> Cube {
        let samples = (self.width.max(self.height * 2) * 3 / 4).div_ceil(side).clamp(2, 8);
        let offsets: Vec<f32> = (0..samples).map(|sample| (sample as f32 + 0.5) / samples as f32).collect();
        Cube::from_fn(side, |face, x, y| {
            let mut sum = Vec3::ZERO;
            for down in &offsets {
                for across in &offsets {
                    sum += self.sample(point_on_face(face, x as f32 + across, y as f32 + down, side));
                }
            }
            sum / (samples * samples) as f32
        })
    }

    #[inline]
    fn sample(&self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        let across = (0.5 + atan2(z, x) / TAU) * self.width as f32 + self.width as f32 - 0.5;
        let down = (atan2((x * x + z * z).sqrt(), y) / PI * self.height as f32 - 0.5).max(0.0);
        let (column, row) = (across as u32, down as u32);
        let left = (column % self.width as u32) as usize;
        let right = if left + 1 == self.width { 0 } else { left + 1 };
        let in_row = |row: u32| {
            let start = (row as usize).min(self.height - 1) * self.width;
            self.texels[start + left].lerp(self.texels[start + right], across - column as f32)
        };
        in_row(row).lerp(in_row(row + 1), down - row as f32)
    }
}

/// Within 2e-5 radians (Abramowitz and Stegun, 4.4.47), and unlike the platform's the same on every machine.
#[inline]
fn atan2(y: f32, x: f32) -> f32 {
    let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(f32::MIN_POSITIVE);
    let series = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
    let eighth = ratio * series.into_iter().fold(0.0, |sum, term| sum * (ratio * ratio) + term);
    let quarter = if y.abs() > x.abs() { PI / 2.0 - eighth } else { eighth };
    (if x < 0.0 { PI - quarter } else { quarter }).copysign(y)
}
