//! Which lights get shadow maps, and what each map covers. Everything here is in eye space.

use bytemuck::{Pod, Zeroable};
use firepack::{Aabb, LightKind, Projection};
use glam::{Mat3, Mat4, Vec3, Vec4};

use super::lights::PlacedLight;
use crate::camera::{self, Camera};
use crate::constants::{MOST_SHADOW_MAPS, SHADOW_SIDE};

const MOST_DIRECTIONAL: usize = 2;
const MOST_CASCADES: i32 = 4;
const SIDE: f32 = SHADOW_SIDE as f32;
/// Leaves room at a map's edge for the filter and for snapping.
const BORDER: f32 = 1.01;

/// `ShadowMap` in `frame.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ShadowMap {
    pub map_from_eye: Mat4,
    pub texel: Vec4,
}

/// Gives maps to the brightest directional lights, and those that are left to the nearest spots. `scene` holds all
/// casters and receivers.
pub fn plan(lights: &mut [PlacedLight], camera: &Camera, aspect: f32, scene: &Aabb) -> Vec<ShadowMap> {
    let mut maps = Vec::new();
    if scene.is_empty() || !Vec3::from(scene.half_size()).length().is_normal() {
        return maps;
    }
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
            LightKind::Spot { outer_angle, .. } => maps.push(spot(light, to_light, outer_angle, scene)),
            _ => maps.extend(cascades(to_light, camera, aspect, scene)),
        }
        light.shadow_maps = first..maps.len() as u32;
    }
    maps
}

fn spot(light: &PlacedLight, to_light: Mat3, outer_angle: f32, scene: &Aabb) -> ShadowMap {
    // A flat map cannot reach a right angle; the rim of a wider cone goes unshadowed.
    let slope = outer_angle.clamp(1e-3, 1.4).tan() * BORDER;
    let near = light.lamp.range.unwrap_or(f32::MAX).min(Vec3::from(scene.half_size()).length()) / 1000.0;
    let lens = Projection::Perspective { y_fov: 2.0 * slope.atan(), aspect: None, near, far: light.lamp.range };
    ShadowMap {
        map_from_eye: camera::clip_from_view(lens, 1.0)
            * Mat4::from_mat3(to_light)
            * Mat4::from_translation((-light.lamp.position).into()),
        texel: Vec4::Y * (2.0 * slope / SIDE),
    }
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
            ((ratio.log(2.5).ceil() as i32).clamp(1, MOST_CASCADES), ratio)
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
    ShadowMap {
        map_from_eye: camera::clip_from_view(lens, 1.0)
            * Mat4::from_translation(-center.with_z(0.0))
            * Mat4::from_mat3(to_light),
        texel: Vec4::X * texel,
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    ShadowMap = "ShadowMap" in "lit.frag" {
        map_from_eye texel
    }
}
