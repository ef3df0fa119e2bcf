//! Materials, each imported when it is first used.

use std::collections::HashMap;
use std::fmt::Display;

use firepack::{AlphaMode, Material, MaterialId, Mesh, Shading, TextureUse, UvTransform};
use gltf::json;
use gltf::json::validation::Checked;
use serde_json::Value;

use super::textures::Textures;
use crate::diagnostic::{Kind, Result, quoted, refuse};
use crate::import::gltf::document::items::from_value;
use crate::import::gltf::document::tables::{Table, check_finite};
use crate::schema::material_properties::{SPECULAR_GLOSSINESS_PATH, UNLIT_PATH, groups};

pub struct Materials<'a, 'log> {
    table: Table<'a>,
    pub textures: Textures<'a, 'log>,
    /// The key is the document's index, or `None` for the default material.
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
        let typed: json::Material = from_value(&source, &place)?;
        let mut material = Material::new(typed.name.unwrap_or_default());
        material.extras = self.table.extras(index);
        material.double_sided = typed.double_sided;
        material.alpha_mode = match typed.alpha_mode {
            Checked::Valid(json::material::AlphaMode::Opaque) => AlphaMode::Opaque,
            Checked::Valid(json::material::AlphaMode::Mask) => AlphaMode::Mask,
            Checked::Valid(json::material::AlphaMode::Blend) => AlphaMode::Blend,
            Checked::Invalid => {
                let written = quoted(&self.table.text_property(index, "alphaMode"));
                refuse!(Invalid, format_args!("{place}.alphaMode"), "{written} is not OPAQUE, MASK or BLEND");
            }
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
                    material.set_texture(slot, self.texture_use(value, &place)?);
                }
            }
        }
        let (sets, most) = (material.uv_sets().len(), Material::MAX_UV_SETS);
        if sets > most {
            refuse!(Limit, place, "its textures read {sets} different UV sets, over the limit of {most}");
        }
        Ok(material)
    }

    fn numbers(&mut self, value: &Value, wanted: usize, place: &str) -> Result<Vec<f32>> {
        let numbers: Vec<f32> = if wanted == 1 { vec![from_value(value, place)?] } else { from_value(value, place)? };
        check_finite(&numbers, place)?;
        match (numbers.len(), wanted) {
            (found, _) if found == wanted => {}
            (3, 4) => self.textures.warnings.add(Kind::ColorLength, place, "the colour lacks its alpha, taken to be 1"),
            (4, 3) => self.textures.warnings.add(Kind::ColorLength, place, "the colour's fourth number is ignored"),
            (found, _) => refuse!(Invalid, place, "it has {found} numbers, and needs {wanted}"),
        }
        Ok(numbers)
    }

    /// The textures of all slots are read as the plain kind. A normal map's scale and an occlusion map's strength are
    /// parameters, and have their own rows in the table.
    fn texture_use(&mut self, value: &Value, place: &str) -> Result<Option<TextureUse>> {
        if value.is_object() && value["index"].is_null() {
            self.textures.warnings.add(Kind::NoTexture, place, "it names no texture, and is left out");
            return Ok(None);
        }
        let info: json::texture::Info = from_value(value, place)?;
        let Some(texture) = self.textures.get(info.index.value(), format_args!("{place}.index"))? else {
            return Ok(None);
        };
        let transform = info.extensions.and_then(|all| all.texture_transform).unwrap_or_default();
        let set = transform.tex_coord.unwrap_or(info.tex_coord) as usize;
        if set >= Mesh::MAX_UV_SETS {
            refuse!(Limit, place, "it reads UV set {set}, and the limit is {} sets", Mesh::MAX_UV_SETS);
        }
        let mut used = TextureUse::new(texture);
        used.uv_set = set as u8;
        used.transform =
            UvTransform { offset: transform.offset.0, rotation: transform.rotation.0, scale: transform.scale.0 };
        check_finite(used.transform.rows().as_flattened(), format_args!("{place}.extensions.KHR_texture_transform"))?;
        Ok(Some(used))
    }
}
