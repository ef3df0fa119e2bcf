//! A neutral photo studio as a Radiance panorama, with a mean radiance of 1.

use std::f32::consts::{PI, TAU};
use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};
use image::Rgb;
use image::codecs::hdr::HdrEncoder;

use crate::Result;
use crate::paint::{distance_to_box, smoothstep};

const WIDTH: usize = 512;
const HEIGHT: usize = 256;

/// The direction, the half size at a distance of 1, and the radiance of: the key, the fill, the rim and the top light.
const SOFT_BOXES: [(Vec3, Vec2, f32); 4] = [
    (vec3(-0.62, 0.55, 0.62), vec2(0.36, 0.28), 11.0),
    (vec3(0.85, 0.22, 0.45), vec2(0.2, 0.42), 4.5),
    (vec3(0.35, 0.42, -0.85), vec2(0.5, 0.13), 8.0),
    (vec3(-0.05, 1.0, -0.12), vec2(0.3, 0.3), 3.5),
];

pub fn make(folder: &Path) -> Result {
    // The middle of the picture is +X, and three quarters across is +Z.
    let direction = |texel: usize| {
        let around = (((texel % WIDTH) as f32 + 0.5) / WIDTH as f32 - 0.5) * TAU;
        let down = ((texel / WIDTH) as f32 + 0.5) / HEIGHT as f32 * PI;
        vec3(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
    };
    let directions = || (0..WIDTH * HEIGHT).map(direction);
    let solid_angle = |direction: Vec3| f64::from(direction.with_y(0.0).length());
    let total: f64 = directions().map(|direction| f64::from(radiance(direction)) * solid_angle(direction)).sum();
    let mean = (total / directions().map(solid_angle).sum::<f64>()) as f32;
    let texels: Vec<_> = directions().map(|direction| Rgb([radiance(direction) / mean; 3])).collect();

    let mut bytes = Vec::new();
    HdrEncoder::new(&mut bytes).encode(&texels, WIDTH, HEIGHT)?;
    Ok(std::fs::write(folder.join("studio.hdr"), bytes)?)
}

fn radiance(direction: Vec3) -> f32 {
    let room = 0.2 + 0.3 * smoothstep(-0.35, 0.15, direction.y) + 0.2 * smoothstep(0.0, 1.0, direction.y);
    let lamps = SOFT_BOXES.into_iter().map(|(towards, half_size, radiance)| {
        let (towards, right) = (towards.normalize(), Vec3::Y.cross(towards).normalize());
        let depth = direction.dot(towards);
        if depth <= 0.01 {
            return 0.0;
        }
        let on_box = vec2(direction.dot(right), direction.dot(towards.cross(right))) / depth;
        let hot_spot = 1.0 - 0.15 * (on_box / half_size).length_squared().min(2.0);
        radiance * hot_spot * smoothstep(0.04, -0.04, distance_to_box(on_box, half_size, 0.07))
    });
    room + lamps.sum::<f32>()
}
