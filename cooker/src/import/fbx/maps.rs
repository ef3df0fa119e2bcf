//! Which of a material's textures fills each slot. A texture takes the place of the number or the colour beside it.

use firepack::{AlphaMode, Material, Parameter, TextureSlot};
use ufbx::ShaderType;

use super::lighting::amount;
use super::surface::{base_color, number, set_emission, texture};
use super::textures::{Channel, Found, Textures};
use crate::diagnostic::Warnings;
use crate::import::imported::Imported;
use crate::import::picture::derived::Pick;

pub fn add(
    source: &ufbx::Material,
    textures: &mut Textures<'_, '_>,
    material: &mut Material,
    imported: &mut Imported,
    warnings: &mut Warnings,
) {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let (is_legacy, is_from_blender) = (!source.features.pbr.enabled, source.shader_type == ShaderType::BlenderPhong);
    let mut look_for = |map, is_needed| textures.find(texture(map)?, is_needed, source, warnings);
    let mut find = |map| look_for(map, true);
    let (color, emissive) = (find(&pbr.base_color), find(&pbr.emission_color));
    let transparency =
        [&fbx.transparency_color, &fbx.transparency_factor].into_iter().filter(|_| is_legacy || is_from_blender);
    let opacity = [&pbr.opacity].into_iter().chain(transparency).find_map(&mut find);
    let normal = find(&pbr.normal_map).or_else(|| find(&fbx.normal_map));
    let mut find = |map| look_for(map, false);
    // A Phong's map of shininess is bright where it is smooth, and Blender writes its map of roughness there.
    let (roughness, is_gloss) =
        find(&pbr.roughness).map_or_else(|| (find(&pbr.glossiness), true), |it| (Some(it), is_legacy));
    let (metallic, occlusion) = (find(&pbr.metalness), find(&pbr.ambient_occlusion));
    let (normal, specular) =
        (normal.or_else(|| find(&fbx.bump)), find(&pbr.specular_color).or_else(|| find(&pbr.specular_factor)));

    if color.is_some() {
        material.set(Parameter::BaseColor, &base_color(source, [1.0; 3], true));
    }
    if opacity.is_some() {
        let [red, green, blue] = [0, 1, 2].map(|channel| material.get(Parameter::BaseColor)[channel]);
        material.set(Parameter::BaseColor, &[red, green, blue, 1.0]).alpha_mode = AlphaMode::Opaque;
    }
    textures.base_color(color, opacity, material, imported);
    if let Some(found) = &occlusion {
        textures.plain(TextureSlot::Occlusion, found, material, imported);
    }
    if let Some(found) = &normal {
        textures.bump(found, material, imported);
        let strength = number(&fbx.bump_factor).filter(|it| *it > 0.0 && is_from_blender);
        material.set(Parameter::NormalScale, &[amount(strength.unwrap_or(1.0))]);
    }
    if let Some(found) = &emissive {
        textures.plain(TextureSlot::Emissive, found, material, imported);
        set_emission([1.0; 3], number(&pbr.emission_factor).unwrap_or(1.0), material);
    }

    let mut fill = |slot, channels: [Option<Channel<'_>>; 4], factors: &[(usize, Parameter)]| {
        for (_, parameter) in factors.iter().filter(|(channel, _)| channels[*channel].is_some()) {
            material.set(*parameter, &[1.0; 3]);
        }
        textures.packed(slot, channels, material, imported);
    };
    if source.shader_type == ShaderType::E3DsMaxPbrSpecGloss {
        let [red, green, blue] = [Pick::Red, Pick::Green, Pick::Blue].map(|pick| channel(&specular, pick, false));
        let channels = [red, green, blue, channel(&roughness, Pick::Luma, !is_gloss)];
        return fill(
            TextureSlot::SpecularGlossiness,
            channels,
            &[(0, Parameter::SpecularColor), (3, Parameter::Glossiness)],
        );
    }
    // One file for several of these comes from a glTF model or a texturing tool, and has glTF's channels.
    let pick = |own: &Option<Found<'_>>, packed| {
        let same = [&occlusion, &roughness, &metallic]
            .into_iter()
            .flatten()
            .filter(|it| own.as_ref().is_some_and(|own| own.is_same(it)));
        if same.count() > 1 { packed } else { Pick::Luma }
    };
    let green = channel(&roughness, pick(&roughness, Pick::Green), is_gloss);
    let blue = channel(&metallic, pick(&metallic, Pick::Blue), false);
    fill(
        TextureSlot::MetallicRoughness,
        [None, green, blue, None],
        &[(1, Parameter::Roughness), (2, Parameter::Metallic)],
    );
    fill(TextureSlot::Specular, [None, None, None, channel(&specular, Pick::Luma, false)], &[(3, Parameter::Specular)]);
}

fn channel<'a>(found: &'a Option<Found<'a>>, pick: Pick, is_inverted: bool) -> Option<Channel<'a>> {
    Some(Channel { found: found.as_ref()?, pick, is_inverted })
}
