//! Materials, each imported when it is first used.

use std::collections::HashMap;
use std::fmt::Display;

use firepack::{AlphaMode, Material, MaterialId, Mesh, Shading, TextureUse, UvTransform};
use serde::Deserialize;
use serde_json::Value;

use super::document::{Extensions, Table, check_finite, from_value};
use super::material_paths::{SPECULAR_GLOSSINESS_PATH, UNLIT_PATH, groups};
use super::textures::Textures;
use crate::import::problem::{Result, quoted, refuse};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Switches {
    #[serde(default)]
    name: String,
    alpha_mode: Option<String>,
    #[serde(default)]
    double_sided: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
    index: Option<usize>,
    #[serde(default)]
    tex_coord: usize,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureTransform {
    offset: Option<[f32; 2]>,
    rotation: Option<f32>,
    scale: Option<[f32; 2]>,
    tex_coord: Option<usize>,
}

pub struct Materials<'a, 'log> {
    table: Table<'a>,
    pub textures: Textures<'a, 'log>,
    /// By the document's index; `None` is the default material.
    pub ids: HashMap<Option<usize>, MaterialId>,
}

impl<'a, 'log> Materials<'a, 'log> {
    pub fn new(table: Table<'a>, textures: Textures<'a, 'log>) -> Self {
        Self { table, textures, ids: HashMap::new() }
    }

    pub fn get(&mut self, index: Option<usize>, named_at: impl Display) -> Result<MaterialId> {
        if let Some(&id) = self.ids.get(&index) {
            return Ok(id);
        }
        let material = match index {
            Some(index) => self.import(self.table.check(index, named_at)?)?,
            None => Material::new("default"),
        };
        let id = self.textures.imported.content.assets.add_material(material);
        self.ids.insert(index, id);
        Ok(id)
    }

    fn import(&mut self, index: usize) -> Result<Material> {
        let (source, place) = (self.table.get::<Value>(index)?, format!("materials[{index}]"));
        let object_at = |path: &str| source.pointer(path).and_then(Value::as_object);
        let switches: Switches = from_value(&source, &place)?;
        let mut material = Material::new(switches.name);
        material.extras = self.table.extras(index);
        material.double_sided = switches.double_sided;
        let alpha_mode = switches.alpha_mode.unwrap_or_else(|| "OPAQUE".to_owned());
        material.alpha_mode = match AlphaMode::ALL.iter().find(|mode| mode.name().eq_ignore_ascii_case(&alpha_mode)) {
            Some(&mode) => mode,
            None => refuse!(format_args!("{place}.alphaMode"), "{} is not OPAQUE, MASK or BLEND", quoted(&alpha_mode)),
        };
        material.shading = match (object_at(UNLIT_PATH), object_at(SPECULAR_GLOSSINESS_PATH)) {
            (Some(_), _) => Shading::Unlit,
            (None, Some(_)) => Shading::SpecularGlossiness,
            (None, None) => Shading::MetallicRoughness,
        };

        for group in groups(material.shading) {
            let Some(object) = object_at(group.path) else { continue };
            let property = |key: &str| {
                let value = object.get(key).filter(|value| !value.is_null())?;
                Some((value, format!("{place}{}.{key}", group.path.replace('/', "."))))
            };
            for &(key, parameter) in group.parameters {
                if let Some((value, place)) = property(key) {
                    material.set(parameter, &self.numbers(value, parameter.default_value().len(), &place)?);
                }
            }
            for &(key, slot) in group.textures {
                if let Some((value, place)) = property(key) {
                    material.set_texture(slot, self.texture_use(from_value(value, &place)?, &place)?);
                }
            }
        }
        let (sets, most) = (material.uv_sets().len(), Material::MAX_UV_SETS);
        if sets > most {
            refuse!(place, "its textures read {sets} different UV sets, over the limit of {most}");
        }
        Ok(material)
    }

    fn numbers(&mut self, value: &Value, wanted: usize, place: &str) -> Result<Vec<f32>> {
        let numbers: Vec<f32> = if wanted == 1 { vec![from_value(value, place)?] } else { from_value(value, place)? };
        check_finite(&numbers, place)?;
        match (numbers.len(), wanted) {
            (found, _) if found == wanted => {}
            (3, 4) => self.textures.warnings.add("colour-length", place, "the colour lacks its alpha, taken to be 1"),
            (4, 3) => self.textures.warnings.add("colour-length", place, "the colour's fourth number is ignored"),
            (found, _) => refuse!(place, "it has {found} numbers, and needs {wanted}"),
        }
        Ok(numbers)
    }

    fn texture_use(&mut self, info: TextureInfo, place: &str) -> Result<Option<TextureUse>> {
        let Some(index) = info.index else {
            self.textures.warnings.add("no-texture", place, "it names no texture, and is left out");
            return Ok(None);
        };
        let Some(texture) = self.textures.get(index, format_args!("{place}.index"))? else { return Ok(None) };
        let moved: TextureTransform = info.extensions.get("KHR_texture_transform", place)?.unwrap_or_default();
        let set = moved.tex_coord.unwrap_or(info.tex_coord);
        if set >= Mesh::MAX_UV_SETS {
            refuse!(place, "it reads UV set {set}, and the limit is {} sets", Mesh::MAX_UV_SETS);
        }
        let mut used = TextureUse::new(texture);
        used.uv_set = set as u8;
        used.transform = UvTransform {
            offset: moved.offset.unwrap_or([0.0; 2]),
            rotation: moved.rotation.unwrap_or(0.0),
            scale: moved.scale.unwrap_or([1.0; 2]),
        };
        check_finite(used.transform.rows().as_flattened(), format_args!("{place}.extensions.KHR_texture_transform"))?;
        Ok(Some(used))
    }
}
