//! Lights and cameras. FBX's lights shine along -Y and its cameras look along +X, so each goes on a child node that turns it.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::f64::consts::PI;

use firepack::{Camera, Light, LightKind, Projection};
use ufbx::{LightDecay, LightType, ProjectionMode};

use super::space::{Space, blender_unit, is_from_blender, vector};
use crate::diagnostic::{Kind, Warnings};

/// This rotation takes -Z to -Y.
pub const LIGHT_ROTATION: [f32; 4] = [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];
/// This rotation takes -Z to +X.
pub const CAMERA_ROTATION: [f32; 4] = [0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];

/// NaN becomes 0.
pub fn amount(value: f64) -> f32 {
    if value > 0.0 { (value as f32).min(f32::MAX) } else { 0.0 }
}

/// The lux or candela for each unit of the property `Intensity`, which FBX gives no unit.
pub fn intensity_factor(light: &ufbx::Light, node: &ufbx::Node, space: Space) -> f64 {
    let to_origin = [node.node_to_world.m03, node.node_to_world.m13, node.node_to_world.m23];
    let per_hundred = match (is_from_blender(&light.element.scene), light.type_, light.decay) {
        // Blender writes its own watts, and these factors give the picture that it shows.
        (true, LightType::Directional, _) => 1.0,
        (true, ..) => blender_unit(node).powi(2) / (4.0 * PI),
        // In Maya and 3ds Max, 100 makes white a white surface that faces the light.
        (false, LightType::Directional, _) => PI,
        (false, _, LightDecay::Quadratic | LightDecay::Cubic) => PI * space.unit * space.unit,
        // A light that does not fade is matched at the scene's origin, where its subject usually is.
        (false, ..) => PI * glam::DVec3::from(to_origin).length_squared().max(space.unit * space.unit),
    };
    if light.cast_light { per_hundred / 100.0 } else { 0.0 }
}

pub fn light(source: &ufbx::Light, node: &ufbx::Node, space: Space) -> Light {
    // FBX gives a cone's whole width.
    let half = |degrees: f64| amount(degrees.to_radians() / 2.0).min(FRAC_PI_2);
    let kind = match source.type_ {
        LightType::Directional => LightKind::Directional,
        LightType::Point | LightType::Volume => LightKind::Point,
        LightType::Area => LightKind::Spot { inner_angle: 0.0, outer_angle: FRAC_PI_2 },
        LightType::Spot => {
            let outer_angle = half(source.outer_angle.max(source.inner_angle));
            LightKind::Spot { inner_angle: half(source.inner_angle).min(outer_angle), outer_angle }
        }
    };
    let intensity = amount(source.intensity * 100.0 * intensity_factor(source, node, space));
    let mut light = Light::new(&*node.element.name, kind, intensity);
    (light.color, light.casts_shadows) = (vector(&source.color).to_array().map(amount), source.cast_shadows);
    light
}

pub fn camera(source: &ufbx::Camera, node: &ufbx::Node, space: Space, warnings: &mut Warnings) -> Option<Camera> {
    const DEFAULT_NEAR: f32 = 0.01;
    // These are MotionBuilder's viewports, which are in every file that it has touched.
    if node.element.name.starts_with("Producer ") {
        return None;
    }
    let positive = |value: f64| Some(value as f32).filter(|it| it.is_normal() && *it > 0.0);
    let near = positive(source.near_plane * space.unit).unwrap_or(DEFAULT_NEAR);
    let far = positive(source.far_plane * space.unit).filter(|far| *far > near);
    let projection = match source.projection_mode {
        ProjectionMode::Perspective => {
            let y_fov = positive(source.field_of_view_deg.y.to_radians()).filter(|it| *it < std::f32::consts::PI);
            y_fov.map(|y_fov| Projection::Perspective { y_fov, aspect: positive(source.aspect_ratio), near, far })
        }
        ProjectionMode::Orthographic => {
            let size = source.orthographic_size;
            let unit = if is_from_blender(&source.element.scene) { blender_unit(node) } else { space.unit };
            match ([size.x, size.y].map(|side| positive(side * unit / 2.0)), far) {
                ([Some(half_width), Some(half_height)], Some(far)) => {
                    Some(Projection::Orthographic { half_width, half_height, near, far })
                }
                _ => None,
            }
        }
    };
    if projection.is_none() {
        let message = "its field of view, size or depth is impossible, so it is left out";
        warnings.add(Kind::ImpossibleCamera, super::place("camera", &node.element), message);
    }
    Some(Camera::new(&*node.element.name, projection?))
}
