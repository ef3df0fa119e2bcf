//! What each of the gltf crate's types needs done to an item that exporters really write, and that the type does not take.
//!
//! A property that the importer never reads is removed, so that a fault in it stops nothing. A property that the crate
//! requires and the importer can do without is filled in.

use std::collections::BTreeMap;

use gltf::json;
use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::schema::{Animation, MeshTargets};

pub trait Item: DeserializeOwned {
    /// Rewrites an item that could not be parsed as it stands.
    fn repair(_item: &mut Value) {}

    /// Returns false if the type took the item, and lost a part of it that [`Self::repair`] would have kept.
    fn is_complete(&self) -> bool {
        true
    }
}

impl Item for Value {}
impl Item for f32 {}
impl Item for usize {}
impl<T: DeserializeOwned> Item for Vec<T> {}
impl Item for json::Accessor {}
impl Item for json::Texture {}
impl Item for json::texture::Info {}

/// Exporters written in PHP or Lua cannot tell an empty object from an empty list.
fn properties(item: &mut Value) -> Option<&mut Map<String, Value>> {
    if item.as_array().is_some_and(Vec::is_empty) {
        *item = json!({});
    }
    item.as_object_mut()
}

fn remove(item: &mut Value, key: &str) {
    properties(item).map(|properties| properties.shift_remove(key));
}

fn fill(item: &mut Value, key: &str, default: Value) {
    properties(item).map(|properties| properties.entry(key).or_insert(default));
}

fn each<'v>(item: &'v mut Value, list: &str) -> impl Iterator<Item = &'v mut Value> + use<'v> {
    item.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

impl Item for json::Buffer {
    fn repair(item: &mut Value) {
        remove(item, "byteLength");
    }
}

impl Item for json::buffer::View {
    fn repair(item: &mut Value) {
        remove(item, "target");
    }
}

impl Item for json::Image {
    fn repair(item: &mut Value) {
        remove(item, "mimeType");
    }
}

impl Item for json::texture::Sampler {
    /// A negative code is as unknown as 0 is, and gets the same warning.
    fn repair(item: &mut Value) {
        for code in properties(item).into_iter().flat_map(Map::values_mut) {
            if code.as_i64().is_some_and(i64::is_negative) {
                *code = 0.into();
            }
        }
    }
}

impl Item for json::Material {
    /// The numbers and the textures are read one by one, through the table of material properties.
    fn repair(item: &mut Value) {
        let Some(properties) = properties(item) else { return };
        properties.retain(|key, _| matches!(&**key, "name" | "alphaMode" | "doubleSided"));
        if let Some(Value::String(mode)) = properties.get_mut("alphaMode") {
            mode.make_ascii_uppercase();
        }
    }

    fn is_complete(&self) -> bool {
        self.alpha_mode != Checked::Invalid
    }
}

impl Item for json::Node {
    fn repair(item: &mut Value) {
        properties(item);
    }
}

impl Item for json::Scene {
    fn repair(item: &mut Value) {
        fill(item, "nodes", json!([]));
    }
}

impl Item for json::Skin {
    fn repair(item: &mut Value) {
        remove(item, "skeleton");
        fill(item, "joints", json!([]));
    }
}

impl Item for json::Camera {
    /// A number that is absent becomes 0, which the importer replaces or warns about.
    fn repair(item: &mut Value) {
        fill(item, "type", json!(""));
        if item.get("orthographic").is_some_and(|lens| lens.get("zfar").is_none()) {
            remove(item, "orthographic");
        }
        for (lens, keys) in [("perspective", &["yfov", "znear"][..]), ("orthographic", &["xmag", "ymag", "znear"])] {
            if let Some(lens) = item.get_mut(lens) {
                keys.iter().for_each(|key| fill(lens, key, json!(0)));
            }
        }
    }
}

impl Item for Light {
    fn repair(item: &mut Value) {
        fill(item, "type", json!(""));
    }
}

impl Item for Animation {}

impl Item for json::Mesh {
    fn repair(item: &mut Value) {
        fill(item, "primitives", json!([]));
        for primitive in each(item, "primitives") {
            fill(primitive, "attributes", json!({}));
            primitive.get_mut("attributes").map(respell_attributes);
            primitive.pointer_mut("/extensions/KHR_draco_mesh_compression/attributes").map(respell_attributes);
            each(primitive, "targets").for_each(respell_attributes);
            if let Some(variants) = primitive.pointer_mut("/extensions/KHR_materials_variants") {
                fill(variants, "mappings", json!([]));
            }
        }
    }

    fn is_complete(&self) -> bool {
        self.primitives.iter().all(|primitive| knows_all(&primitive.attributes))
    }
}

impl Item for MeshTargets {
    fn repair(item: &mut Value) {
        json::Mesh::repair(item);
    }

    fn is_complete(&self) -> bool {
        self.primitives.iter().flat_map(|primitive| &primitive.targets).all(knows_all)
    }
}

fn knows_all<T>(attributes: &BTreeMap<Checked<Semantic>, T>) -> bool {
    !attributes.contains_key(&Checked::Invalid)
}

/// Early exporters wrote `COLOR` for `COLOR_0`, and `NORMAL_0` for `NORMAL`. Where a map has both spellings, glTF's own
/// stands.
fn respell_attributes(attributes: &mut Value) {
    let Some(attributes) = attributes.as_object_mut() else { return };
    for (name, accessor) in attributes.clone() {
        let proper = match (&*name, name.strip_suffix("_0")) {
            ("COLOR" | "TEXCOORD" | "JOINTS" | "WEIGHTS", _) => format!("{name}_0"),
            (_, Some(kind @ ("POSITION" | "NORMAL" | "TANGENT"))) => kind.to_owned(),
            _ => continue,
        };
        attributes.entry(proper).or_insert(accessor);
    }
}
