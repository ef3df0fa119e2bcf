//! The numbers of the materials of Maya, 3ds Max and Blender as physically based ones. ufbx has already brought their many
//! shaders' properties under one set of names.

use firepack::{AlphaMode, Material, Parameter, Shading};
use ufbx::{MaterialMap, ShaderType};

use super::extras;
use super::lighting::amount;
use crate::diagnostic::{Kind, Warnings};

const DEFAULT_COLOR: f32 = 0.8;
/// This is for a material that states none, such as a Lambert.
const DEFAULT_ROUGHNESS: f32 = 0.9;

fn share(value: f64) -> f32 {
    amount(value).min(1.0)
}

pub fn number(map: &MaterialMap) -> Option<f64> {
    map.has_value.then_some(map.value_vec4.x)
}

pub fn color(map: &MaterialMap) -> Option<[f64; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then_some(if map.value_components == 1 { [x; 3] } else { [x, y, z] })
}

fn mean(map: &MaterialMap) -> Option<f64> {
    color(map).map(|channels| channels.iter().sum::<f64>() / 3.0)
}

pub fn texture(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_deref().filter(|_| map.texture_enabled && !map.feature_disabled)
}

/// The colour that a factor and a colour come to, where a texture takes the place of the colour.
pub fn base_color(source: &ufbx::Material, color: [f64; 3], is_textured: bool) -> [f32; 3] {
    // Maya's Lambert and Phong start at a factor of 0.8, which artists do not mean to darken their textures by.
    let factor = number(&source.pbr.base_factor).filter(|_| source.features.pbr.enabled || !is_textured);
    (if is_textured { [1.0; 3] } else { color }).map(|channel| share(channel * factor.unwrap_or(1.0)))
}

pub fn set_emission(color: [f64; 3], factor: f64, material: &mut Material) {
    let light = color.map(|channel| amount(channel * factor));
    let strength = light.into_iter().fold(1.0, f32::max);
    material.set(Parameter::Emissive, &light.map(|it| it / strength)).set(Parameter::EmissiveStrength, &[strength]);
}

/// The material of a mesh that has none.
pub fn plain(is_painted: bool) -> Material {
    let mut material = Material::new("default");
    material.double_sided = true;
    material.set(Parameter::BaseColor, &[if is_painted { 1.0 } else { DEFAULT_COLOR }; 3]);
    material.set(Parameter::Metallic, &[0.0]).set(Parameter::Roughness, &[DEFAULT_ROUGHNESS]);
    material
}

pub fn untextured(source: &ufbx::Material, warnings: &mut Warnings) -> Material {
    let mut material = plain(false);
    (material.name, material.extras) = (source.element.name.to_string(), extras::of(&source.element));
    set_numbers(source, &mut material, warnings);
    material
}

fn set_numbers(source: &ufbx::Material, material: &mut Material, warnings: &mut Warnings) {
    let (pbr, features) = (&source.pbr, &source.features);
    let alpha = alpha(source).unwrap_or_else(|| {
        // Where a map gives the transparency, the number beside it has no say.
        let has_map = [&pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor].map(texture);
        let message = "it would be wholly clear, so it is read as opaque";
        let count = usize::from(has_map.iter().all(Option::is_none));
        warnings.add_many(Kind::InvisibleMaterial, count, super::place("material", &source.element), message);
        1.0
    });
    let [red, green, blue] = color(&pbr.base_color).map_or([DEFAULT_COLOR; 3], |it| base_color(source, it, false));
    material.set(Parameter::BaseColor, &[red, green, blue, alpha]);
    material.alpha_mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };

    let roughness = match source.shader_type {
        _ if features.pbr.enabled => number(&pbr.roughness).or(number(&pbr.glossiness).map(|gloss| 1.0 - gloss)),
        ShaderType::FbxLambert => None,
        // This is the width of the GGX lobe that matches a Blinn-Phong one (Walter et al., 2007).
        _ => number(&source.fbx.specular_exponent).map(|exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25)),
    };
    material.set(Parameter::Roughness, &[roughness.map_or(DEFAULT_ROUGHNESS, share)]);
    material.set(Parameter::Metallic, &[share(number(&pbr.metalness).unwrap_or(0.0))]);
    set_emission(color(&pbr.emission_color).unwrap_or_default(), number(&pbr.emission_factor).unwrap_or(1.0), material);
    if features.unlit.enabled {
        material.shading = Shading::Unlit;
    } else if source.shader_type == ShaderType::E3DsMaxPbrSpecGloss {
        material.shading = Shading::SpecularGlossiness;
        material.set(Parameter::SpecularColor, &color(&pbr.specular_color).unwrap_or([0.04; 3]).map(share));
        material.set(Parameter::Glossiness, &[1.0 - material.get(Parameter::Roughness)[0]]);
    } else if features.pbr.enabled {
        set_layers(source, material);
    } else if source.shader_type == ShaderType::FbxLambert
        || mean(&pbr.specular_color) == Some(0.0)
        || number(&pbr.specular_factor) == Some(0.0)
    {
        material.set(Parameter::Specular, &[0.0]);
    }
}

/// It is `None` for a material that would be wholly clear, since exporters disagree on which way transparency runs.
pub fn alpha(source: &ufbx::Material) -> Option<f32> {
    Some(share(opacity(source).unwrap_or(1.0))).filter(|alpha| *alpha > 0.0)
}

fn opacity(source: &ufbx::Material) -> Option<f64> {
    if source.features.pbr.enabled {
        return mean(&source.pbr.opacity);
    }
    // The SDK works `Opacity` out from the other two, and it is the one that other exporters get right.
    let stated = source.element.props.props.iter().find(|prop| prop.name == "Opacity").map(|prop| prop.value_vec4.x);
    stated.or(Some(1.0 - source.fbx.transparency_factor.value_vec4.x * mean(&source.fbx.transparency_color)?))
}

/// These shaders write every property, so what has no strength is left at its default.
fn set_layers(source: &ufbx::Material, material: &mut Material) {
    let pbr = &source.pbr;
    let strength = |map| number(map).map(share).filter(|it| *it > 0.0);
    // Blender writes a quarter for its usual strength of reflections.
    let of_blender = number(&source.fbx.specular_factor).filter(|_| source.shader_type == ShaderType::BlenderPhong);
    if let Some(specular) = number(&pbr.specular_factor).or(of_blender.map(|it| it * 4.0)) {
        material.set(Parameter::Specular, &[share(specular)]);
    }
    if let Some(ior) = number(&pbr.specular_ior).filter(|ior| (1.0..100.0).contains(ior)) {
        material.set(Parameter::Ior, &[ior as f32]);
    }
    if let Some(transmission) = strength(&pbr.transmission_factor) {
        material.set(Parameter::Transmission, &[transmission]);
    }
    if let Some(coat) = strength(&pbr.coat_factor) {
        material.set(Parameter::Clearcoat, &[coat]);
        material.set(Parameter::ClearcoatRoughness, &[share(number(&pbr.coat_roughness).unwrap_or(0.0))]);
    }
    if let Some(sheen) = strength(&pbr.sheen_factor) {
        material.set(Parameter::SheenColor, &color(&pbr.sheen_color).unwrap_or([1.0; 3]).map(|it| share(it) * sheen));
        material.set(Parameter::SheenRoughness, &[share(number(&pbr.sheen_roughness).unwrap_or(0.3))]);
    }
}
