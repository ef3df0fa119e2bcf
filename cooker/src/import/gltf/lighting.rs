//! Lights and cameras. A fault in one never stops the model from cooking: it is mended or left out, with a warning.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use firepack::{Camera, Light, LightKind, Projection};
use serde::Deserialize;

use super::document::Table;
use crate::import::problem::{Result, Warnings, quoted};

#[derive(Deserialize)]
struct SourceLight {
    #[serde(default)]
    name: String,
    #[serde(default, rename = "type")]
    kind: String,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spot {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

#[derive(Deserialize)]
struct SourceCamera {
    #[serde(default)]
    name: String,
    #[serde(default, rename = "type")]
    kind: String,
    perspective: Option<Lens>,
    orthographic: Option<Lens>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Lens {
    yfov: f32,
    aspect_ratio: Option<f32>,
    xmag: f32,
    ymag: f32,
    znear: f32,
    zfar: Option<f32>,
}

fn is_positive(number: f32) -> bool {
    number > 0.0 && number.is_finite()
}

pub fn light(table: Table<'_>, index: usize, warnings: &mut Warnings) -> Result<Option<Light>> {
    let source: SourceLight = table.get(index)?;
    let place = format!("{}[{index}]", table.name);
    let mut clamped = |number: f32, most: f32| {
        // A right angle is often written rounded up.
        if number < 0.0 || number - most > 1e-3 {
            warnings.add("light-range", &place, format_args!("{number} is out of range, and is clamped"));
        }
        number.clamp(0.0, most)
    };
    let kind = match &*source.kind {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let outer_angle = clamped(source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4), FRAC_PI_2);
            LightKind::Spot {
                inner_angle: clamped(source.spot.inner_cone_angle.unwrap_or(0.0), outer_angle),
                outer_angle,
            }
        }
        other => {
            warnings.add(
                "light-type",
                place,
                format_args!("a light of the unknown type {} is left out", quoted(other)),
            );
            return Ok(None);
        }
    };
    let mut light = Light::new(source.name, kind, clamped(source.intensity.unwrap_or(1.0), f32::MAX));
    light.color = source.color.unwrap_or([1.0; 3]).map(|channel| clamped(channel, f32::MAX));
    light.range = source.range.filter(|&range| is_positive(range) && kind != LightKind::Directional);
    Ok(Some(light))
}

pub fn camera(table: Table<'_>, index: usize, warnings: &mut Warnings) -> Result<Option<Camera>> {
    const USUAL_NEAR: f32 = 0.01;
    let source: SourceCamera = table.get(index)?;
    let place = format!("cameras[{index}]");
    let perspective = source.perspective.filter(|_| source.kind != "orthographic");
    let projection = match (perspective, source.orthographic) {
        (Some(lens), _) if lens.yfov > 0.0 && lens.yfov < PI => {
            let near = if is_positive(lens.znear) { lens.znear } else { USUAL_NEAR };
            let far = lens.zfar.filter(|far| is_positive(far - near));
            let aspect = lens.aspect_ratio.filter(|&aspect| is_positive(aspect));
            if (near, far, aspect) != (lens.znear, lens.zfar, lens.aspect_ratio) {
                warnings.add("camera-range", place, "a distance or aspect ratio that cannot be is left to the player");
            }
            Projection::Perspective { y_fov: lens.yfov, aspect, near, far }
        }
        (None, Some(Lens { xmag, ymag, znear: near, zfar: Some(far), .. }))
            if [xmag.abs(), ymag.abs(), far - near].into_iter().all(is_positive) =>
        {
            Projection::Orthographic { half_width: xmag, half_height: ymag, near, far }
        }
        _ => {
            warnings.add(
                "camera",
                place,
                "its field of view, size or depth is absent or impossible, so it is left out",
            );
            return Ok(None);
        }
    };
    Ok(Some(Camera::new(source.name, projection)))
}
