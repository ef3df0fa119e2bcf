//! KHR_lights_punctual. An impossible value in a light never stops the model from cooking: it is clamped, or the light is
//! left out, with a warning.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use firepack::{Light, LightKind};
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Type};
use gltf::json::validation::Checked;

use crate::diagnostic::{Kind, Result, Warnings, quoted};
use crate::import::gltf::document::tables::Table;

pub fn is_positive(number: f32) -> bool {
    number > 0.0 && number.is_finite()
}

pub fn read(table: Table<'_>, index: usize, warnings: &mut Warnings) -> Result<Option<Light>> {
    let source: punctual::Light = table.get(index)?;
    let place = format!("{}[{index}]", table.name);
    let mut clamped = |number: f32, most: f32| {
        // A right angle is often written rounded up.
        if number < 0.0 || number - most > 1e-3 {
            warnings.add(Kind::LightValue, &place, format_args!("{number} is out of range, and is clamped"));
        }
        number.clamp(0.0, most)
    };
    let kind = match source.type_ {
        Checked::Valid(Type::Directional) => LightKind::Directional,
        Checked::Valid(Type::Point) => LightKind::Point,
        Checked::Valid(Type::Spot) => {
            let (inner, outer) =
                source.spot.map_or((0.0, FRAC_PI_4), |spot| (spot.inner_cone_angle, spot.outer_cone_angle));
            let outer_angle = clamped(outer, FRAC_PI_2);
            LightKind::Spot { inner_angle: clamped(inner, outer_angle), outer_angle }
        }
        Checked::Invalid => {
            let written = quoted(&table.text_property(index, "type"));
            warnings.add(Kind::LightType, place, format_args!("a light of the unknown type {written} is left out"));
            return Ok(None);
        }
    };
    let mut light = Light::new(source.name.unwrap_or_default(), kind, clamped(source.intensity, f32::MAX));
    light.color = source.color.map(|channel| clamped(channel, f32::MAX));
    light.range = source.range.filter(|&range| is_positive(range) && kind != LightKind::Directional);
    Ok(Some(light))
}
