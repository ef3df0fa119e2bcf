//! Finds an OBJ file's libraries, and turns the materials that it uses into ours.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use firepack::{AlphaMode, Material, Parameter};

use super::mtl::{self, MtlMaterial};
use super::statements::unquoted;
use crate::diagnostic::{Errors, Kind, Line, Result, Warnings};
use crate::import::files::Files;
use crate::text;

const DEFAULT_DIFFUSE: [f32; 3] = [0.8; 3];
const DEFAULT_ROUGHNESS: f32 = 0.8;
/// MTL has no word for it, and a sheen of no roughness cannot be seen.
const SHEEN_ROUGHNESS: f32 = 0.5;

#[derive(Default)]
pub struct Libraries {
    /// Each material with the library that defines it.
    materials: Vec<(PathBuf, MtlMaterial)>,
    by_name: HashMap<String, usize>,
    by_lower_case: HashMap<String, usize>,
    pub is_any_missing: bool,
}

impl Libraries {
    /// A missing library is only a warning: exporters name one whether or not they write it.
    pub fn load(
        obj: &Path,
        statements: &[(String, Line)],
        files: &mut Files<'_>,
        warnings: &mut Warnings,
    ) -> Result<Self, Errors> {
        let (mut libraries, mut paths) = (Self::default(), Vec::new());
        for (names, line) in statements {
            // The statement holds either one name with spaces in it, or several names.
            let is_list =
                names.contains(' ') && names.split_whitespace().all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
            for name in if is_list { names.split_whitespace().collect() } else { vec![unquoted(names)] } {
                match files.find_or_beside(obj, name, *line, warnings) {
                    Ok(path) if paths.contains(&path) => {}
                    Ok(path) => paths.push(path),
                    Err(error) => {
                        libraries.is_any_missing = true;
                        warnings.add(
                            Kind::NoMtl,
                            line,
                            format_args!("{}; its materials are plain grey", error.message),
                        );
                    }
                }
            }
        }
        for path in paths {
            let parse = |files: &mut Files<'_>, warnings: &mut Warnings| {
                Ok(mtl::parse(&text::decode(&files.read(&path, "")?).text, warnings)?)
            };
            for material in files.reporting(&path, parse)? {
                libraries.by_name.entry(material.name.clone()).or_insert(libraries.materials.len());
                libraries.by_lower_case.entry(material.name.to_lowercase()).or_insert(libraries.materials.len());
                libraries.materials.push((path.clone(), material));
            }
        }
        Ok(libraries)
    }

    pub fn get(&self, name: &str) -> Option<&(PathBuf, MtlMaterial)> {
        self.by_name.get(name).or_else(|| self.by_lower_case.get(&name.to_lowercase())).map(|&at| &self.materials[at])
    }
}

/// A material with no textures.
pub fn untextured(name: &str, source: &MtlMaterial, has_vertex_colors: bool) -> Material {
    let mut material = Material::new(if name.is_empty() { "default" } else { name });
    material.double_sided = true;
    // Exporters write any colour beside a map, black among them, and mean the map alone.
    let is_white = source.diffuse_map.is_some() || (has_vertex_colors && source.diffuse.is_none());
    let [red, green, blue] = if is_white { [1.0; 3] } else { source.diffuse.unwrap_or(DEFAULT_DIFFUSE) };
    let alpha = source.alpha();
    material.set(Parameter::BaseColor, &[red, green, blue, alpha].map(|channel| channel.clamp(0.0, 1.0)));
    if alpha < 1.0 || source.opacity_map.is_some() {
        material.alpha_mode = AlphaMode::Blend;
    }

    // This is Blender's mapping, so that its exports come back as they left.
    let from_shininess = source.shininess.map(|exponent| 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt());
    material
        .set(Parameter::Roughness, &[source.roughness.or(from_shininess).unwrap_or(DEFAULT_ROUGHNESS).clamp(0.0, 1.0)]);
    material.set(Parameter::Metallic, &[source.metallic.unwrap_or(0.0).clamp(0.0, 1.0)]);
    if source.specular == Some([0.0; 3]) {
        material.set(Parameter::Specular, &[0.0]);
    }
    let emissive = if source.emissive_map.is_some() { Some([1.0; 3]) } else { source.emissive };
    material.set(Parameter::Emissive, &emissive.unwrap_or_default().map(|channel| channel.max(0.0)));
    add_layers(source, &mut material);
    material
}

/// Blender writes every one of these, so what has no strength is left at its default.
fn add_layers(source: &MtlMaterial, material: &mut Material) {
    if source.sheen.iter().any(|channel| *channel > 0.0) {
        material.set(Parameter::SheenColor, &source.sheen.map(|channel| channel.clamp(0.0, 1.0)));
        material.set(Parameter::SheenRoughness, &[SHEEN_ROUGHNESS]);
    }
    if source.clearcoat > 0.0 {
        material.set(Parameter::Clearcoat, &[source.clearcoat.min(1.0)]);
        material.set(Parameter::ClearcoatRoughness, &[source.clearcoat_roughness.clamp(0.0, 1.0)]);
    }
    if source.anisotropy > 0.0 {
        material.set(Parameter::AnisotropyStrength, &[source.anisotropy.min(1.0)]);
        material.set(Parameter::AnisotropyRotation, &[source.anisotropy_turns.fract() * TAU]);
    }
}
