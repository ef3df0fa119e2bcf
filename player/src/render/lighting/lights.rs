//! The frame's punctual lights.

use bytemuck::{Pod, Zeroable};
use firepack::{Environment, LightKind};
use glam::{Vec3, Vec3A, Vec4};

use super::bins::LightBins;
use crate::View;
use crate::camera::Camera;
use crate::constants::{HAS_BINNED_LIGHTS, HAS_LIGHTS, HAS_SHADOWS, IS_STUDIO};
use crate::render::cull_view::CullView;
use crate::render::device::materials::flags;
use crate::world::World;
use crate::world::lamp::Lamp;

/// Up to this many ranged lights are cheaper to shade with than to look up.
const MOST_UNBINNED: usize = 4;

/// A light in eye space, with a direction of unit length.
#[derive(Clone, Debug)]
pub struct PlacedLight {
    pub lamp: Lamp,
    pub shadow_maps: std::ops::Range<u32>,
    /// Of the sky's sun, in radians. Other lights are points.
    pub radius: f32,
}

impl PlacedLight {
    pub fn new(lamp: Lamp) -> Self {
        Self { lamp, shadow_maps: 0..0, radius: 0.0 }
    }

    /// The light that stands in for a sky's sun among these others, unless it is better left in the sky.
    pub fn of_sky(sky: &Environment, view: &View, others: &[Self]) -> Option<Self> {
        // A studio's soft box is no sun, and would give a scene that has one a second set of shadows.
        const WIDEST_SUN: f32 = 0.17;
        let has_sun = others.iter().any(|light| light.lamp.kind == LightKind::Directional);
        let sun = sky.sun.as_ref().filter(|sun| !has_sun || sun.radius < WIDEST_SUN)?;
        let irradiance = Vec3::from(sun.irradiance) * sky.intensity * view.environment_intensity;
        let intensity = Some(irradiance.max_element()).filter(|most| most.is_normal() && *most > 0.0)?;
        let lamp = Lamp {
            position: Vec3A::ZERO,
            direction: glam::Quat::from_rotation_y(view.sky_rotation) * -Vec3A::from(sun.direction),
            kind: LightKind::Directional,
            color: irradiance / intensity,
            intensity,
            range: None,
            casts_shadows: true,
        };
        Some(Self { radius: sun.radius, ..Self::new(lamp) })
    }
}

/// Returns the `HAS_` flags. They follow all of the world's lights, so that none needs new pipelines as it comes into view.
pub fn lighting_of(world: &World, wants_shadows: bool, is_studio: bool) -> u32 {
    let groups = || world.groups.values().filter(|group| !group.copies.is_empty());
    let ranged: usize = groups().map(|group| group.rig.ranged_light_count * group.copies.len()).sum();
    flags([
        (IS_STUDIO, is_studio),
        (HAS_LIGHTS, is_studio || groups().any(|group| !group.rig.lights.is_empty())),
        (HAS_BINNED_LIGHTS, ranged > MOST_UNBINNED),
        (HAS_SHADOWS, wants_shadows && (is_studio || groups().any(|group| group.rig.can_cast_shadows))),
    ])
}

/// Every light that shines into the view, in the world's order.
pub fn gather(world: &World, view: &CullView) -> Vec<PlacedLight> {
    let (mut lights, frustum) = (Vec::new(), view.frustum());
    for group in world.groups.values().filter(|group| !group.rig.lights.is_empty()) {
        lights.reserve(group.rig.lights.len());
        for copy in group.visible_copies() {
            for lamp in group.pose(copy).lamps() {
                let position = copy.world_from_scene.transform_point3a(lamp.position) - Vec3A::from(view.eye);
                if lamp.range.is_some_and(|range| !frustum.touches(position, Vec3A::splat(range))) {
                    continue;
                }
                let direction = copy.world_from_scene.transform_vector3a(lamp.direction);
                if lamp.intensity > 0.0 && lamp.color != Vec3::ZERO && position.is_finite() && direction.is_finite() {
                    let is_aimed = lamp.kind != LightKind::Point;
                    let direction = if is_aimed { direction.normalize_or(Vec3A::NEG_Z) } else { Vec3A::NEG_Z };
                    let lamp = Lamp { position, direction, ..lamp };
                    lights.push(PlacedLight::new(lamp));
                }
            }
        }
    }
    lights
}

/// `Light` in `light.glsl`.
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
    /// In the first record only: how many lights come before the binned ones.
    unbinned_count: u32,
}

impl LightRecord {
    pub fn new(placed: &PlacedLight) -> Self {
        let lamp = &placed.lamp;
        let cone = match lamp.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let steepness = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(0.001);
                [steepness, -outer_angle.cos() * steepness]
            }
            _ => [placed.radius, 1.0],
        };
        Self {
            position: lamp.position.into(),
            inverse_range: lamp.range.map_or(0.0, f32::recip),
            color: lamp.color * lamp.intensity,
            is_directional: (lamp.kind == LightKind::Directional).into(),
            direction: lamp.direction.into(),
            first_shadow_map: placed.shadow_maps.start,
            cone,
            shadow_map_count: placed.shadow_maps.len() as u32,
            unbinned_count: 0,
        }
    }
}

pub struct Lights {
    /// Those that every fragment shades with, then the binned ones. There is at least one record.
    pub records: Vec<LightRecord>,
    pub bins: LightBins,
}

impl Lights {
    pub fn new(lights: &[PlacedLight], is_binned: bool, camera: &Camera, aspect: f32) -> Self {
        let view_from_eye = glam::Mat3A::from(camera.axes().transpose());
        // A counting sort with 16 steps for each doubling of the depth is quick, and orders them well enough.
        let key = |light: &PlacedLight| match is_binned && light.lamp.range.is_some() {
            true => 1 + ((-view_from_eye.row(2).dot(light.lamp.position)).max(1e-20).to_bits() >> 19) as usize,
            false => 0,
        };
        let (keys, mut next) = (lights.iter().map(key).collect::<Vec<_>>(), Vec::<u32>::new());
        next.resize(keys.iter().max().map_or(0, |most| most + 1) + 1, 0);
        keys.iter().for_each(|key| next[key + 1] += 1);
        let unbinned_count = next.get(1).copied().unwrap_or(0);
        (1..next.len()).for_each(|key| next[key] += next[key - 1]);

        let mut records: Vec<LightRecord> = bytemuck::zeroed_vec(lights.len().max(1));
        let mut spheres = vec![Vec4::ZERO; lights.len()];
        for (light, key) in lights.iter().zip(keys) {
            let place = next[key] as usize;
            next[key] += 1;
            records[place] = LightRecord::new(light);
            spheres[place] = (view_from_eye * light.lamp.position).extend(light.lamp.range.unwrap_or(0.0));
        }
        let spheres = &spheres[unbinned_count as usize..];
        let bins = if is_binned { LightBins::new(spheres, camera.projection, aspect) } else { LightBins::default() };
        records[0].unbinned_count = unbinned_count;
        Self { records, bins }
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    LightRecord = "Light" in "lit.frag" {
        position inverse_range color is_directional direction first_shadow_map cone shadow_map_count unbinned_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_shaded_by_all_lights_that_reach_it_and_few_others() {
        let camera = Camera::look_at([0.0, 10.0, 30.0], [0.0; 3], 1.0);
        let mut light = firepack::Light::new("", LightKind::Point, 1.0);
        light.range = Some(2.5);
        let on_floor = |x: f32, z: f32| Vec3::new(x, 0.0, z) - camera.eye();
        let grid = (0..500)
            .map(|index| on_floor((index % 25) as f32 * 3.0 - 36.0, (index / 25) as f32 * 3.0 - 28.0) + Vec3::Y);
        let lamps = grid.map(|position| Lamp::new(&light, glam::Affine3A::from_translation(position)));
        let placed: Vec<_> = lamps.map(PlacedLight::new).collect();
        let lights = Lights::new(&placed, true, &camera, 1.5);
        assert_eq!((lights.records.len(), lights.records[0].unbinned_count), (500, 0));

        let points =
            (0..10_000).map(|index| on_floor((index % 100) as f32 * 0.7 - 35.0, (index / 100) as f32 * 0.55 - 28.0));
        let seen = points.map(|point| (point, camera.clip_from_eye_space(1.5).project_point3(point).truncate()));
        let mut counts = Vec::new();
        for (point, clip) in seen.filter(|(_, clip)| clip.abs().max_element() < 1.0) {
            let is_listed = |light: &usize| lights.bins.lists(*light, clip, -point.dot(camera.axes().z_axis));
            let mut reaching = (0..500).filter(|&light| lights.records[light].position.distance(point) < 2.5);
            assert!(reaching.all(|light| is_listed(&light)), "{point}");
            counts.push((0..500).filter(is_listed).count());
        }
        assert!(counts.len() > 1000 && counts.iter().all(|&count| count < 500 / 16), "{:?}", counts.iter().max());
    }
}
