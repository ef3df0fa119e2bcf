//! The materials of Maya, 3ds Max and Blender as physically based ones. ufbx has already brought their many shaders'
//! properties under one set of names.

use std::collections::HashMap;
use std::path::Path;

use firepack::{AlphaMode, Material, MaterialId, Parameter, Shading, TextureSlot};
use ufbx::{MaterialMap, ShaderType};

use super::extras;
use super::lighting::amount;
use super::omissions::Omissions;
use super::textures::{Channel, Textures};
use crate::diagnostic::{Errors, Kind, Warnings};
use crate::import::files::Files;
use crate::import::imported::Imported;
use crate::import::picture::derived::Pick;

const DEFAULT_COLOR: f32 = 0.8;
/// This is for a material that states none, such as a Lambert.
const DEFAULT_ROUGHNESS: f32 = 0.9;

/// What the same material needs to become the same again: its id, the names of the mesh's UV sets if it has several, and
/// whether the mesh has colours.
type Use = (Option<u32>, Vec<String>, bool);

pub struct Materials<'a, 'f> {
    textures: Textures<'a, 'f>,
    known: HashMap<Use, MaterialId>,
    omitted: Vec<(&'static str, String)>,
}

fn share(value: f64) -> f32 {
    amount(value).min(1.0)
}

fn number(map: &MaterialMap) -> Option<f64> {
    map.has_value.then_some(map.value_vec4.x)
}

fn color(map: &MaterialMap) -> Option<[f64; 3]> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    map.has_value.then_some(if map.value_components == 1 { [x; 3] } else { [x, y, z] })
}

fn mean(map: &MaterialMap) -> Option<f64> {
    color(map).map(|channels| channels.iter().sum::<f64>() / 3.0)
}

fn texture(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_deref().filter(|_| map.texture_enabled && !map.feature_disabled)
}

/// The colour that a factor and a colour come to, where a texture takes the place of the colour.
pub fn base_color(source: &ufbx::Material, color: [f64; 3], is_textured: bool) -> [f32; 3] {
    // Maya's Lambert and Phong start at a factor of 0.8, which artists do not mean to darken their textures by.
    let factor = number(&source.pbr.base_factor).filter(|_| source.features.pbr.enabled || !is_textured);
    (if is_textured { [1.0; 3] } else { color }).map(|channel| share(channel * factor.unwrap_or(1.0)))
}

impl<'a, 'f> Materials<'a, 'f> {
    pub fn new(document: &'a Path, files: &'a mut Files<'f>) -> Self {
        Self { textures: Textures::new(document, files), known: HashMap::new(), omitted: Vec::new() }
    }

    pub fn get(
        &mut self,
        source: Option<&ufbx::Material>,
        mesh: &ufbx::Mesh,
        is_painted: bool,
        imported: &mut Imported,
        ids: &mut HashMap<u32, Vec<MaterialId>>,
        warnings: &mut Warnings,
    ) -> MaterialId {
        let sets = mesh.uv_sets.iter().filter(|_| mesh.uv_sets.len() > 1).take(Material::MAX_UV_SETS);
        let typed_id = source.map(|source| source.element.typed_id);
        let key = (typed_id, sets.map(|set| set.name.to_string()).collect::<Vec<_>>(), is_painted && source.is_none());
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let mut material = Material::new(source.map_or("default", |source| &source.element.name));
        material.double_sided = true;
        material.set(Parameter::BaseColor, &[if is_painted { 1.0 } else { DEFAULT_COLOR }; 3]);
        material.set(Parameter::Metallic, &[0.0]).set(Parameter::Roughness, &[DEFAULT_ROUGHNESS]);
        if let Some(source) = source {
            material.extras = extras::of(&source.element);
            set_numbers(source, &mut material, warnings);
            self.textures.uv_sets.clone_from(&key.1);
            self.add_textures(source, &mut material, imported, warnings);
            self.note_omissions(source);
        }
        let id = imported.content.assets.add_material(material);
        typed_id.into_iter().for_each(|typed_id| ids.entry(typed_id).or_default().push(id));
        *self.known.entry(key).or_insert(id)
    }

    /// A texture takes the place of the number or the colour beside it.
    fn add_textures(
        &mut self,
        source: &ufbx::Material,
        material: &mut Material,
        imported: &mut Imported,
        warnings: &mut Warnings,
    ) {
        let (pbr, fbx, textures) = (&source.pbr, &source.fbx, &mut self.textures);
        let mut look_for = |map, is_needed| textures.find(texture(map)?, is_needed, source, warnings);
        let mut find = |map| look_for(map, true);
        let is_legacy = !source.features.pbr.enabled;
        let base = find(&pbr.base_color);
        let opacity = find(&pbr.opacity).or_else(|| {
            let has_transparency = is_legacy || source.shader_type == ShaderType::BlenderPhong;
            has_transparency.then(|| find(&fbx.transparency_color).or_else(|| find(&fbx.transparency_factor)))?
        });
        let (normal, emissive) = (find(&pbr.normal_map).or_else(|| find(&fbx.normal_map)), find(&pbr.emission_color));
        let mut find = |map| look_for(map, false);
        // A Phong's map of shininess is bright where it is smooth, and Blender writes its map of roughness there.
        let roughness = find(&pbr.roughness).map(|it| (it, is_legacy)).or_else(|| Some((find(&pbr.glossiness)?, true)));
        let (metallic, occlusion) = (find(&pbr.metalness), find(&pbr.ambient_occlusion));
        let normal = normal.or_else(|| find(&fbx.bump));
        let specular = find(&pbr.specular_color).or_else(|| find(&pbr.specular_factor));

        let is_textured = base.is_some();
        if let Some(color) = color(&pbr.base_color).or(is_textured.then_some([1.0; 3])) {
            material.set(Parameter::BaseColor, &base_color(source, color, is_textured));
        }
        if opacity.is_some() {
            let [red, green, blue] = [0, 1, 2].map(|channel| material.get(Parameter::BaseColor)[channel]);
            material.set(Parameter::BaseColor, &[red, green, blue, 1.0]).alpha_mode = AlphaMode::Opaque;
        }
        textures.base_color(base, opacity, material, imported);

        // One file for several of these comes from a glTF model or a texturing tool, and has glTF's channels.
        let maps = [occlusion.as_ref(), roughness.as_ref().map(|(found, _)| found), metallic.as_ref()];
        let channel = |nth: usize, packed: Pick, is_inverted: bool| {
            let is_packed = maps.iter().flatten().filter(|it| maps[nth].is_some_and(|own| own.is_same(it))).count() > 1;
            Some(Channel { found: maps[nth]?, pick: if is_packed { packed } else { Pick::Luma }, is_inverted })
        };
        let is_gloss = roughness.as_ref().is_some_and(|(_, is_gloss)| *is_gloss);
        let packed = [None, channel(1, Pick::Green, is_gloss), channel(2, Pick::Blue, false), None];
        textures.packed(TextureSlot::MetallicRoughness, packed, material, imported);
        for (parameter, map) in [(Parameter::Roughness, maps[1]), (Parameter::Metallic, maps[2])] {
            map.into_iter().for_each(|_| _ = material.set(parameter, &[1.0]));
        }
        if let Some(found) = &occlusion {
            textures.plain(TextureSlot::Occlusion, found, material, imported);
        }
        if let Some(found) = &normal {
            textures.bump(found, material, imported);
            let strength =
                number(&fbx.bump_factor).filter(|it| *it > 0.0 && source.shader_type == ShaderType::BlenderPhong);
            material.set(Parameter::NormalScale, &[amount(strength.unwrap_or(1.0))]);
        }
        if let Some(found) = &emissive {
            textures.plain(TextureSlot::Emissive, found, material, imported);
            set_emission([1.0; 3], number(&pbr.emission_factor).unwrap_or(1.0), material);
        }
        if let Some(found) = &specular {
            if material.shading == Shading::SpecularGlossiness {
                let own = |pick| Some(Channel { found, pick, is_inverted: false });
                let gloss =
                    roughness.as_ref().map(|(found, _)| Channel { found, pick: Pick::Luma, is_inverted: !is_gloss });
                let channels = [own(Pick::Red), own(Pick::Green), own(Pick::Blue), gloss];
                textures.packed(TextureSlot::SpecularGlossiness, channels, material, imported);
                material.set(Parameter::SpecularColor, &[1.0; 3]);
            } else {
                let strength = Some(Channel { found, pick: Pick::Luma, is_inverted: false });
                textures.packed(TextureSlot::Specular, [None, None, None, strength], material, imported);
                material.set(Parameter::Specular, &[1.0]);
            }
        } else if let Some((found, _)) = roughness.as_ref().filter(|_| material.shading == Shading::SpecularGlossiness)
        {
            let gloss = Some(Channel { found, pick: Pick::Luma, is_inverted: !is_gloss });
            textures.packed(TextureSlot::SpecularGlossiness, [None, None, None, gloss], material, imported);
        }
        if material.shading == Shading::SpecularGlossiness && roughness.is_some() {
            material.set(Parameter::Glossiness, &[1.0]);
        }
    }

    fn note_omissions(&mut self, source: &ufbx::Material) {
        let (pbr, fbx) = (&source.pbr, &source.fbx);
        let is_used = |map: &MaterialMap| number(map).is_some_and(|it| it > 0.0) || texture(map).is_some();
        let others = [&pbr.base_factor, &pbr.emission_factor, &pbr.coat_factor, &pbr.coat_roughness, &pbr.coat_normal];
        let others =
            others.into_iter().chain([&pbr.sheen_factor, &pbr.sheen_color, &fbx.ambient_color, &fbx.reflection_color]);
        let findings = [
            (
                [&pbr.displacement_map, &fbx.displacement].iter().any(|it| texture(it).is_some()),
                "displacement is left out",
            ),
            (is_used(&pbr.subsurface_factor), "subsurface scattering is left out"),
            (
                number(&pbr.thin_film_thickness).is_some_and(|it| it > 0.0) && is_used(&pbr.thin_film_factor),
                "thin films are left out",
            ),
            (
                others.into_iter().any(|it| texture(it).is_some()),
                "maps of weights, coat, sheen, ambience and reflection are left out",
            ),
        ];
        let found = findings.into_iter().filter(|(holds, _)| *holds);
        self.omitted.extend(found.map(|(_, finding)| (finding, source.element.name.to_string())));
    }

    pub fn finish(self, imported: &mut Imported, omissions: &mut Omissions) -> Result<(), Errors> {
        self.omitted.iter().for_each(|(finding, name)| omissions.add_named(finding, name));
        self.textures.finish(imported, omissions)
    }
}

fn set_emission(color: [f64; 3], factor: f64, material: &mut Material) {
    let light = color.map(|channel| amount(channel * factor));
    let strength = light.into_iter().fold(1.0, f32::max);
    material.set(Parameter::Emissive, &light.map(|it| it / strength)).set(Parameter::EmissiveStrength, &[strength]);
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
    let grey = material.get(Parameter::BaseColor)[0];
    material.set(Parameter::BaseColor, &[grey, grey, grey, alpha]);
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
    if let Some(specular) = number(&pbr.specular_factor) {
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
