//! The frame's punctual lights, and which of them can reach each part of the picture.
//!
//! The view is cut into slices along its width, its height and its depth, and each slice has a bit for each ranged light
//! that touches it. A fragment shades with the lights that are in all three of its slices. Lights are numbered by depth,
//! so that a depth slice has bits in only a few words.

use bytemuck::{Pod, Zeroable};
use firepack::{Aabb, Light, LightKind, Projection};
use glam::{Vec2, Vec3};

use crate::camera::{self, Camera};
use crate::constants::LIGHT_BINS;
use crate::world::World;

const BINS: usize = LIGHT_BINS as usize;
/// Up to this many ranged lights are cheaper to shade with than to look up.
const MOST_UNBINNED: usize = 4;

/// A light in eye space.
#[derive(Clone, Debug)]
pub struct PlacedLight {
    pub light: Light,
    pub position: Vec3,
    pub direction: Vec3,
    pub shadow_maps: std::ops::Range<u32>,
}

impl PlacedLight {
    /// All that it can light, unless that is endless.
    pub fn reach(&self) -> Option<Aabb> {
        let range = self.range()?;
        Some(Aabb { min: (self.position - range).into(), max: (self.position + range).into() })
    }

    fn range(&self) -> Option<f32> {
        self.light.range.filter(|_| self.light.kind != LightKind::Directional)
    }
}

/// Every light that shines, in the world's order.
pub fn gather(world: &World, eye: Vec3) -> Vec<PlacedLight> {
    let mut lights = Vec::new();
    for group in world.groups.values().filter(|group| !group.rig.lights.is_empty()) {
        for copy in group.visible_copies() {
            let pose = group.pose(copy);
            for (_, &(node, id)) in group.rig.lights.iter().enumerate().filter(|(index, _)| pose.shows_light(*index)) {
                let (light, matrix) = (pose.light(id), copy.matrix() * pose.node_matrix(node));
                if light.intensity > 0.0 && light.color != [0.0; 3] && matrix.is_finite() {
                    let direction = Vec3::from(-matrix.z_axis).normalize_or(Vec3::NEG_Z);
                    lights.push(PlacedLight {
                        light,
                        position: Vec3::from(matrix.translation) - eye,
                        direction,
                        shadow_maps: 0..0,
                    });
                }
            }
        }
    }
    lights
}

/// `Light` in `punctual.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LightRecord {
    position: Vec3,
    inverse_range: f32,
    color: Vec3,
    is_directional: u32,
    direction: Vec3,
    first_shadow_map: u32,
    cone: [f32; 2],
    shadow_map_count: u32,
    padding: u32,
}

impl LightRecord {
    fn new(placed: &PlacedLight) -> Self {
        let cone = match placed.light.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let steepness = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(0.001);
                [steepness, -outer_angle.cos() * steepness]
            }
            _ => [0.0, 1.0],
        };
        Self {
            position: placed.position,
            inverse_range: placed.range().map_or(0.0, f32::recip),
            color: Vec3::from(placed.light.color) * placed.light.intensity,
            is_directional: (placed.light.kind == LightKind::Directional).into(),
            direction: placed.direction,
            first_shadow_map: placed.shadow_maps.start,
            cone,
            shadow_map_count: placed.shadow_maps.len() as u32,
            padding: 0,
        }
    }
}

#[derive(Default)]
pub struct Lights {
    /// Those that every fragment shades with, then the binned ones.
    pub records: Vec<LightRecord>,
    pub unbinned_count: u32,
    /// `Bins` in `punctual.glsl`; empty if no light is binned.
    pub bins: Vec<u32>,
    pub words_per_bin: u32,
    pub depth_to_bin: [f32; 2],
}

impl Lights {
    pub fn new(lights: &[PlacedLight], camera: &Camera, aspect: f32) -> Self {
        let view_from_eye = camera.axes().transpose();
        let is_binned = lights.iter().filter_map(PlacedLight::range).count() > MOST_UNBINNED;
        let (mut all, mut binned) = (Self::default(), Vec::new());
        for light in lights {
            match light.range().filter(|_| is_binned) {
                Some(range) => binned.push((view_from_eye * light.position, range, light)),
                None => all.records.push(LightRecord::new(light)),
            }
        }
        all.unbinned_count = all.records.len() as u32;
        if !binned.is_empty() {
            binned.sort_by(|a, b| b.0.z.total_cmp(&a.0.z));
            all.records.extend(binned.iter().map(|(.., light)| LightRecord::new(light)));
            all.fill_bins(
                &binned.iter().map(|&(center, range, _)| (center, range)).collect::<Vec<_>>(),
                camera.projection,
                aspect,
            );
        }
        all
    }

    /// `spheres` are in the camera's own space.
    fn fill_bins(&mut self, spheres: &[(Vec3, f32)], projection: Projection, aspect: f32) {
        let (Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) = projection;
        let clip_from_view = camera::clip_from_view(projection, aspect);
        let furthest = spheres.iter().map(|(center, range)| range - center.z).fold(1e-6, f32::max);
        let nearest = spheres
            .iter()
            .map(|(center, range)| -center.z - range)
            .fold(furthest / 2.0, f32::min)
            .max(furthest / 256.0);
        let scale = BINS as f32 / (furthest / nearest).log2();
        self.depth_to_bin = [scale, -nearest.log2() * scale];

        let words = spheres.len().div_ceil(32);
        self.words_per_bin = words as u32;
        self.bins = vec![0; BINS * 2 + BINS * 3 * words];
        for (index, &(center, range)) in spheres.iter().enumerate() {
            let in_front =
                Aabb { min: (center - range).into(), max: (center + range).min(Vec3::MAX.with_z(-near)).into() };
            let seen = camera::corners(&in_front).map(|corner| clip_from_view.project_point3(corner).truncate());
            let (low, high) = seen.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
            let (first, last) = (self.bin_of(low, -center.z - range), self.bin_of(high, range - center.z));
            for axis in 0..3 {
                for bin in first[axis]..=last[axis] {
                    self.bins[BINS * 2 + (axis * BINS + bin) * words + index / 32] |= 1 << (index % 32);
                }
            }
            for range in self.bins.as_chunks_mut::<2>().0[first[2]..=last[2]].iter_mut() {
                let word = (index / 32) as u32;
                *range = [if range[1] == 0 { word } else { range[0] }, word + 1];
            }
        }
    }

    /// As `punctual.glsl` works it out.
    fn bin_of(&self, clip: Vec2, depth: f32) -> [usize; 3] {
        let depth_bin = depth.max(1e-20).log2() * self.depth_to_bin[0] + self.depth_to_bin[1];
        ((clip * 0.5 + 0.5) * BINS as f32).extend(depth_bin).to_array().map(|bin| (bin as usize).min(BINS - 1))
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    LightRecord = "Light" in "lit.frag" {
        position inverse_range color is_directional direction first_shadow_map cone shadow_map_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_shaded_by_all_lights_that_reach_it_and_few_others() {
        let camera = Camera::look_at([0.0, 10.0, 30.0], [0.0; 3], 1.0);
        let mut light = Light::new("", LightKind::Point, 1.0);
        light.range = Some(2.5);
        let on_floor = |x: f32, z: f32| Vec3::new(x, 0.0, z) - camera.eye();
        let grid = (0..500)
            .map(|index| on_floor((index % 25) as f32 * 3.0 - 36.0, (index / 25) as f32 * 3.0 - 28.0) + Vec3::Y);
        let placed =
            grid.map(|position| PlacedLight { light: light.clone(), position, direction: Vec3::Z, shadow_maps: 0..0 });
        let lights = Lights::new(&placed.collect::<Vec<_>>(), &camera, 1.5);
        assert_eq!((lights.records.len(), lights.unbinned_count), (500, 0));

        let points =
            (0..10_000).map(|index| on_floor((index % 100) as f32 * 0.7 - 35.0, (index / 100) as f32 * 0.55 - 28.0));
        let seen = points.map(|point| (point, camera.clip_from_eye_space(1.5).project_point3(point).truncate()));
        let mut counts = Vec::new();
        for (point, clip) in seen.filter(|(_, clip)| clip.abs().max_element() < 1.0) {
            let bin = lights.bin_of(clip, -point.dot(camera.axes().z_axis));
            let is_listed = |light: &usize| {
                let word = |axis: usize| {
                    lights.bins[BINS * 2 + (axis * BINS + bin[axis]) * lights.words_per_bin as usize + light / 32]
                };
                let words = lights.bins[bin[2] * 2]..lights.bins[bin[2] * 2 + 1];
                words.contains(&(*light as u32 / 32)) && (word(0) & word(1) & word(2)) >> (light % 32) & 1 == 1
            };
            let mut reaching = (0..500).filter(|&light| lights.records[light].position.distance(point) < 2.5);
            assert!(reaching.all(|light| is_listed(&light)), "{point}");
            counts.push((0..500).filter(is_listed).count());
        }
        assert!(counts.len() > 1000 && counts.iter().all(|&count| count < 500 / 16), "{:?}", counts.iter().max());
    }
}
