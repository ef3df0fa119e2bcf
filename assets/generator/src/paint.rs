//! Pictures from formulas. Colours are sRGB, from 0 to 1.

use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};

use crate::Result;

/// `color` is given coordinates from 0 to 1, from the top left.
pub fn write_png(path: &Path, side: u32, color: impl Fn(Vec2) -> Vec3) -> Result {
    let picture = RgbImage::from_fn(side, side, |x, y| {
        let color = color((vec2(x as f32, y as f32) + 0.5) / side as f32);
        Rgb(color.to_array().map(|channel| (channel * 255.0).round() as u8))
    });
    let file = std::io::BufWriter::new(std::fs::File::create(path)?);
    Ok(picture.write_with_encoder(PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive))?)
}

pub fn hex(color: u32) -> Vec3 {
    let [_, red, green, blue] = color.to_be_bytes();
    vec3(red.into(), green.into(), blue.into()) / 255.0
}

pub fn linear(color: Vec3) -> Vec3 {
    color.map(|channel| if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) })
}

pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// How much of a texel lies inside a shape, given the signed distance to its edge.
pub fn coverage(distance: f32) -> f32 {
    smoothstep(0.002, -0.002, distance)
}

pub fn distance_to_stroke(point: Vec2, stroke: &[Vec2]) -> f32 {
    let to_segment = |ends: &[Vec2]| {
        let (offset, along) = (point - ends[0], ends[1] - ends[0]);
        offset.distance(along * (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0))
    };
    stroke.windows(2).map(to_segment).fold(f32::MAX, f32::min)
}

/// Signed, from a rectangle about the origin with rounded corners.
pub fn distance_to_box(point: Vec2, half_size: Vec2, rounding: f32) -> f32 {
    let beyond = point.abs() - half_size + rounding;
    beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - rounding
}

/// From 0 to 1, and fixed for each cell.
pub fn random(cell: Vec2) -> f32 {
    let mut bits = (cell.x as i32 as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as i32 as u32).wrapping_mul(0x85eb_ca77);
    for _ in 0..2 {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(0x297a_2d39);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from 0 to 1, with `cells` across the picture. It tiles.
pub fn noise(point: Vec2, cells: Vec2) -> f32 {
    let (cell, within) = ((point * cells).floor(), (point * cells).fract_gl().map(|t| smoothstep(0.0, 1.0, t)));
    let at = |x: f32, y: f32| random((cell + vec2(x, y)).rem_euclid(cells));
    let row = |y: f32| at(0.0, y) + (at(1.0, y) - at(0.0, y)) * within.x;
    row(0.0) + (row(1.0) - row(0.0)) * within.y
}
