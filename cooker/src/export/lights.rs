//! Lights and cameras, each of which keeps its id as its index.

use firepack::{Assets, Camera, Light, LightKind, Projection};
use gltf::json;
use gltf::json::camera::{self, Orthographic, Perspective};
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Spot};
use gltf::json::validation::Checked::Valid;

use super::builder::{Builder, name};

pub fn write(assets: &Assets<'_>, builder: &mut Builder) {
    for item in &assets.lights {
        builder.use_extension("KHR_lights_punctual");
        builder.root.push(light(item));
    }
    builder.root.cameras = assets.cameras.iter().map(camera).collect();
}

fn light(light: &Light) -> punctual::Light {
    let (kind, spot) = match light.kind {
        LightKind::Directional => (punctual::Type::Directional, None),
        LightKind::Spot { inner_angle, outer_angle } => {
            (punctual::Type::Spot, Some(Spot { inner_cone_angle: inner_angle, outer_cone_angle: outer_angle }))
        }
        _ => (punctual::Type::Point, None),
    };
    punctual::Light {
        name: name(&light.name),
        type_: Valid(kind),
        color: light.color,
        intensity: light.intensity,
        range: light.range.filter(|_| light.kind != LightKind::Directional),
        spot,
        extensions: None,
        extras: None,
    }
}

fn camera(camera: &Camera) -> json::Camera {
    let (kind, perspective, orthographic) = match camera.projection {
        Projection::Perspective { y_fov: yfov, aspect: aspect_ratio, near: znear, far: zfar } => {
            let lens = Perspective { aspect_ratio, yfov, zfar, znear, extensions: None, extras: None };
            (camera::Type::Perspective, Some(lens), None)
        }
        Projection::Orthographic { half_width: xmag, half_height: ymag, near: znear, far: zfar } => {
            let lens = Orthographic { xmag, ymag, zfar, znear, extensions: None, extras: None };
            (camera::Type::Orthographic, None, Some(lens))
        }
    };
    json::Camera {
        name: name(&camera.name),
        type_: Valid(kind),
        perspective,
        orthographic,
        extensions: None,
        extras: None,
    }
}
