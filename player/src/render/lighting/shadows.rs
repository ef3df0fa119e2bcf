//! Which lights get shadow maps, and what each map covers. Everything here is in eye space.

use bytemuck::{Pod, Zeroable};
use firepack::{Aabb, LightKind, Projection};
use glam::{Mat3, Mat4, Vec3, Vec3A, Vec4};

use super::lights::PlacedLight;
use crate::camera::{self, Camera};
use crate::constants::{MAX_CASCADES, MAX_SHADOWED_POINTS, MOST_SHADOW_MAPS, SHADOW_SIDE};
use crate::render::cull_view::Frustum;

const MOST_DIRECTIONAL: usize = 2;
/// A layer holds this many of a point light's maps each way.
const FACES_ACROSS: u32 = 4;
/// The sun's own, which a directional light is given for its shadows in the studio look.
const SUN_RADIUS: f32 = 0.0047;
const SIDE: f32 = SHADOW_SIDE as f32;
/// Leaves room at a map's edge for the filter and for snapping.
const BORDER: f32 = 1.01;

/// `ShadowMap` in `frame.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ShadowMap {
    pub map_from_eye: Mat4,
    pub texel: Vec4,
    tile: Vec4,
}

impl ShadowMap {
    /// A whole layer, with full shadows. A texel is as wide as `texel[0]`, and `texel[1]` for each metre from the light.
    fn new(map_from_eye: Mat4, texel: [f32; 2]) -> Self {
        Self { map_from_eye, texel: Vec4::new(texel[0], texel[1], 1.0, 0.0), tile: Vec4::Z }
    }

    pub fn layer(&self) -> u32 {
        self.tile.w as u32
    }

    /// Its corner and its size, in a layer of this side.
    pub fn rectangle(&self, side: u32) -> [[u32; 2]; 2] {
        let [x, y, size, _] = (self.tile * side as f32).as_uvec4().to_array();
        [[x, y], [size; 2]]
    }

    pub fn is_cube_face(&self) -> bool {
        self.tile.z < 1.0
    }

    /// Of a light that is not directional. It is where the map's `w` is 0 on its axis.
    pub fn light_position(&self) -> Vec3 {
        let light = self.map_from_eye.inverse() * Vec4::Z;
        light.truncate() / light.w
    }
}

/// Gives maps to the brightest directional lights, and those that are left to the nearest spots. `scene` holds all
/// casters and receivers.
pub fn plan(lights: &mut [PlacedLight], camera: &Camera, aspect: f32, scene: &Aabb) -> Vec<ShadowMap> {
    let mut maps = Vec::new();
    let (mut suns, mut spots): (Vec<_>, Vec<_>) = lights
        .iter_mut()
        .filter(|light| light.lamp.can_cast_shadows())
        .partition(|placed| placed.lamp.kind == LightKind::Directional);
    suns.sort_by(|a, b| b.lamp.intensity.total_cmp(&a.lamp.intensity));
    spots.sort_by(|a, b| a.lamp.position.length_squared().total_cmp(&b.lamp.position.length_squared()));
    for light in suns.into_iter().take(MOST_DIRECTIONAL).chain(spots) {
        let (first, to_light) = (maps.len() as u32, camera::upright_axes((-light.lamp.direction).into()).transpose());
        match light.lamp.kind {
            _ if first == MOST_SHADOW_MAPS => break,
            // A flat map cannot reach a right angle; the rim of a wider cone goes unshadowed.
            LightKind::Spot { outer_angle, .. } => {
                maps.push(spot(light, to_light, outer_angle.clamp(1e-3, 1.4).tan() * BORDER, scene))
            }
            _ => maps.extend(cascades(to_light, camera, aspect, scene)),
        }
        light.shadow_maps = first..maps.len() as u32;
    }
    (0..).zip(&mut maps).for_each(|(layer, map): (u32, _)| map.tile.w = layer as f32);
    maps
}

/// Makes the brightest directional light the key light, whose shadows are soft. [`plan`] has given it the first maps.
pub fn soften_key(lights: &[PlacedLight], maps: &mut [ShadowMap]) {
    let suns = lights.iter().filter(|light| light.lamp.kind == LightKind::Directional);
    for key in suns.filter(|light| light.shadow_maps.start == 0) {
        maps[..key.shadow_maps.len()].iter_mut().for_each(|map| map.texel.w = key.radius.max(SUN_RADIUS).tan());
    }
}

/// Adds maps for the point lights that are brightest from where the camera is, but for faces that it cannot see into.
pub fn add_points(lights: &mut [PlacedLight], frustum: &Frustum, scene: &Aabb, maps: &mut Vec<ShadowMap>) {
    let brightness = |light: &PlacedLight| {
        light.lamp.intensity * light.lamp.color.max_element() / (light.lamp.position.length_squared() + 1.0)
    };
    let points = lights.iter_mut().filter(|light| light.lamp.casts_shadows && light.lamp.kind == LightKind::Point);
    let mut points: Vec<_> = points.map(|light| (brightness(light), light)).collect();
    points.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranked = |rank: u32| points.get(rank as usize).map_or(0.0, |point| point.0);
    let (first_layer, next_best) = (maps.len() as u32, ranked(MAX_SHADOWED_POINTS));
    // Only the last of them is about to lose its place, however alike they all are.
    let fade_span = (ranked(MAX_SHADOWED_POINTS - 2) - next_best).min(next_best / 8.0);
    for (brightness, light) in points.into_iter().take(MAX_SHADOWED_POINTS as usize) {
        let first = maps.len() as u32;
        for axis in Vec3A::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let half_size = |range: f32| (1.0 - axis.abs() / 2.0) * range;
            if light
                .lamp
                .range
                .is_none_or(|range| frustum.touches(light.lamp.position + axis * range / 2.0, half_size(range)))
            {
                let (slope, side) = (1.0 + 12.0 * FACES_ACROSS as f32 / SIDE, 1.0 / FACES_ACROSS as f32);
                let mut map = spot(light, camera::upright_axes((-axis).into()).transpose(), slope, scene);
                let place = maps.len() as u32 - first_layer;
                let (column, row) = (place % FACES_ACROSS, place / FACES_ACROSS % FACES_ACROSS);
                let layer = first_layer + place / FACES_ACROSS.pow(2);
                map.tile = Vec4::new(column as f32 * side, row as f32 * side, side, layer as f32);
                map.texel.y /= side;
                // A light's shadows fade as another comes to take its maps.
                map.texel.z = if fade_span > 0.0 { ((brightness - next_best) / fade_span).min(1.0) } else { 1.0 };
                maps.push(map);
            }
        }
        light.shadow_maps = first..maps.len() as u32;
    }
}

/// The box that holds `scene` and the shadows that it casts on a ground at this height.
pub fn with_ground(scene: &Aabb, ground: f32, lights: &[PlacedLight]) -> Aabb {
    let suns = lights.iter().filter(|light| light.lamp.kind == LightKind::Directional);
    let ways = suns.map(|sun| Vec3::from(sun.lamp.direction)).chain([Vec3::NEG_Y]);
    let cast = |way: Vec3| {
        let fallen =
            move |corner: Vec3| (corner + way * (corner.y - ground).max(0.0) / (-way.y).max(0.2)).with_y(ground);
        camera::corners(scene).map(move |corner| fallen(corner).into())
    };
    scene.union(&Aabb::around(ways.flat_map(cast)))
}

fn spot(light: &PlacedLight, to_light: Mat3, slope: f32, scene: &Aabb) -> ShadowMap {
    let near = light.lamp.range.unwrap_or(f32::MAX).min(Vec3::from(scene.half_size()).length()) / 1000.0;
    let lens = Projection::Perspective { y_fov: 2.0 * slope.atan(), aspect: None, near, far: light.lamp.range };
    let light_from_eye = Mat4::from_translation((-light.lamp.position).into());
    let map_from_eye = camera::clip_from_view(lens, 1.0) * Mat4::from_mat3(to_light) * light_from_eye;
    ShadowMap::new(map_from_eye, [0.0, 2.0 * slope / SIDE])
}

/// Each covers a slice of the view that is a few times as far away as the one before.
fn cascades(to_light: Mat3, camera: &Camera, aspect: f32, scene: &Aabb) -> Vec<ShadowMap> {
    let turned = |axes: Mat3| Aabb::around(camera::corners(scene).map(|corner| (axes * corner).into()));
    let (seen, lit) = (turned(camera.axes().transpose()), turned(to_light));
    let (Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) = camera.projection;
    let (near, far) = (near.max(-seen.max[2]), -seen.min[2]);
    if far < near {
        return Vec::new();
    }
    let (count, ratio) = match camera.projection {
        Projection::Perspective { .. } => {
            let ratio = (far / near).min(500.0);
            ((ratio.log(2.5).ceil() as i32).clamp(1, MAX_CASCADES as i32), ratio)
        }
        Projection::Orthographic { .. } => (1, 1.0),
    };
    let half_height_at = |depth: f32| match camera.projection {
        Projection::Perspective { y_fov, .. } => depth * (y_fov / 2.0).tan(),
        Projection::Orthographic { half_height, .. } => half_height.abs(),
    };

    let scene_radius = lit.half_size()[0].max(lit.half_size()[1]);
    let (mut maps, mut start) = (Vec::new(), near);
    for cascade in 1..=count {
        let end = far * ratio.powf((cascade - count) as f32 / count as f32);
        // A sphere keeps its size as the camera turns, and rounding keeps it as the camera moves, so edges do not crawl.
        let radius = Vec3::new(half_height_at(end) * aspect, half_height_at(end), (end - start) / 2.0).length();
        let radius = ((radius.log2() * 4.0).ceil() / 4.0).exp2();
        let covers_all = radius >= scene_radius;
        let center = to_light * camera.axes().z_axis * -(start + end) / 2.0;
        let (center, radius) = if covers_all { (lit.center().into(), scene_radius) } else { (center, radius) };
        maps.push(square(to_light, camera.eye(), center, radius * BORDER, &lit));
        if covers_all {
            break;
        }
        start = end;
    }
    maps
}

/// `center` and `lit` are in the light's axes.
fn square(to_light: Mat3, eye: Vec3, center: Vec3, radius: f32, lit: &Aabb) -> ShadowMap {
    let texel = 2.0 * radius / SIDE;
    // Whole texels from the world's origin, not from the moving eye.
    let origin = to_light.as_dmat3() * eye.as_dvec3();
    let center = (((origin + center.as_dvec3()) / f64::from(texel)).round() * f64::from(texel) - origin).as_vec3();
    let margin = lit.half_size()[2] * 0.01 + texel * 4.0;
    let (near, far) = (-lit.max[2] - margin, -lit.min[2] + margin);
    let lens = Projection::Orthographic { half_width: radius, half_height: radius, near, far };
    let centered = camera::clip_from_view(lens, 1.0) * Mat4::from_translation(-center.with_z(0.0));
    ShadowMap::new(centered * Mat4::from_mat3(to_light), [texel, 0.0])
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    ShadowMap = "ShadowMap" in "lit.frag" {
        map_from_eye texel tile
    }
}
