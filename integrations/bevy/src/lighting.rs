//! Lights and cameras.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use firepack::LightKind;

use crate::job::present;

/// Bevy has no endless lights, and gives this range to those of a glTF file too.
const DEFAULT_RANGE: f32 = 20.0;

pub fn insert_light(entity: &mut EntityWorldMut<'_>, light: &firepack::Light, allows_shadow_maps: bool) {
    let color = LinearRgba::from_f32_array_no_alpha(light.color).into();
    let shadow_maps_enabled = allows_shadow_maps && light.casts_shadows;
    // Bevy takes lumens, and spreads them over the whole sphere even for a spot.
    let (intensity, range) = (light.intensity * 4.0 * PI, light.range.unwrap_or(DEFAULT_RANGE));
    match light.kind {
        LightKind::Directional => {
            entity.insert(DirectionalLight { color, illuminance: light.intensity, shadow_maps_enabled, ..default() })
        }
        LightKind::Spot { inner_angle, outer_angle } => {
            // Bevy takes the tangent of the outer angle.
            let [inner_angle, outer_angle] = [inner_angle, outer_angle].map(|angle| angle.min(FRAC_PI_2 - 1e-3));
            entity.insert(SpotLight {
                color,
                intensity,
                range,
                inner_angle,
                outer_angle,
                shadow_maps_enabled,
                ..default()
            })
        }
        _ => entity.insert(PointLight { color, intensity, range, shadow_maps_enabled, ..default() }),
    };
    if let Some(name) = present(&light.name) {
        entity.insert(Name::new(name));
    }
}

pub fn camera(camera: &firepack::Camera, is_active: bool) -> impl Bundle {
    let projection = match camera.projection {
        firepack::Projection::Perspective { y_fov, aspect, near, far } => {
            let default = PerspectiveProjection::default();
            // An endless camera still needs a distance to cull at, which has to lie beyond the near one.
            let far = far.unwrap_or(default.far.max(near * 1000.0));
            let aspect_ratio = aspect.unwrap_or(default.aspect_ratio);
            Projection::Perspective(PerspectiveProjection { fov: y_fov, aspect_ratio, near, far, ..default })
        }
        firepack::Projection::Orthographic { half_width, near, far, half_height: _ } => {
            let scaling_mode = ScalingMode::FixedHorizontal { viewport_width: 2.0 * half_width.abs() };
            Projection::Orthographic(OrthographicProjection {
                near,
                far,
                scaling_mode,
                ..OrthographicProjection::default_3d()
            })
        }
    };
    (Camera3d::default(), Camera { is_active, ..default() }, projection)
}
