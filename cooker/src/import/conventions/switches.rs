//! The error of each of an artist's levels, which decides from how far away it is drawn.

use firepack::Aabb;
use glam::Vec3;

use crate::import::imported::Switch;
use crate::passes::mesh::NearestPoints;

/// An artist's switches are met at an error of one pixel in a picture of this height, and of this field of view.
const PIXELS: f32 = 1080.0;
const FOV_DEGREES: f32 = 45.0;
const MAX_SAMPLES: usize = 128;

/// All the triangles of one level.
#[derive(Default)]
pub struct Surface {
    pub positions: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

impl Surface {
    /// The distance from `other` within which nine tenths of its corners and its triangles' middles lie.
    fn distance_to(&self, other: &Self) -> f32 {
        let (nearest, triangles) =
            (NearestPoints::new(&other.positions, &other.indices), self.indices.as_chunks::<3>().0);
        let corners =
            |surface: &Self, triangle: [u32; 3]| triangle.map(|at| Vec3::from(surface.positions[at as usize]));
        let sampled = triangles.iter().step_by(triangles.len().div_ceil(MAX_SAMPLES)).map(|&it| corners(self, it));
        let distance = |point: Vec3| {
            let (triangle, shares) = nearest.to(point);
            let [a, b, c] = corners(other, triangle);
            point.distance(a * shares.x + b * shares.y + c * shares.z)
        };
        let mut distances: Vec<f32> =
            sampled.flat_map(|[a, b, c]| [a, b, c, (a + b + c) / 3.0]).map(distance).collect();
        distances.sort_by(f32::total_cmp);
        distances[distances.len() * 9 / 10]
    }
}

/// One for each level after the first, in the meshes' units, of which one is `metres` long.
pub fn errors(levels: &[(Surface, Option<Switch>)], metres: f32) -> Vec<f32> {
    let full = &levels[0].0;
    let size = 2.0 * Vec3::from(Aabb::around(full.positions.iter().copied()).half_size()).length();
    let error = |(number, (surface, switch)): (i32, &(Surface, Option<Switch>))| match *switch {
        Some(Switch::Distance(distance)) => distance / metres * 2.0 * (FOV_DEGREES / 2.0).to_radians().tan() / PIXELS,
        Some(Switch::Height(share)) => size / (share * PIXELS),
        // An empty level hides the thing, which may happen once it is a pixel.
        None if surface.indices.is_empty() => size,
        // A level may also lose detail in its textures, so it waits until the thing has halved in size once more.
        None => full.distance_to(surface).max(surface.distance_to(full)).max(size * 2_f32.powi(number) / PIXELS),
    };
    let rising = (1..).zip(&levels[1..]).map(error).scan(0.0, |finer: &mut f32, error| {
        *finer = error.max(*finer).min(f32::MAX);
        Some(*finer)
    });
    rising.collect()
}
