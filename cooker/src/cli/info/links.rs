//! Which of a pack's items use which. An id that is out of range links nothing.

use std::collections::{BTreeMap, BTreeSet};

use firepack::{Aabb, Assets, Material, Pack, SharedImage};
use serde_json::{Value, json};

pub struct Links<'a> {
    pub materials_of_image: Vec<BTreeSet<usize>>,
    pub materials_of_mesh: Vec<BTreeSet<u32>>,
    /// Equal meshes are stored once, so one can have come from several models.
    pub models_of_mesh: Vec<BTreeSet<&'a str>>,
    shared: &'a [SharedImage],
}

impl<'a> Links<'a> {
    pub fn new(pack: &'a Pack<'_>) -> Self {
        let assets = &pack.unverified().assets;
        let mut links = Self {
            materials_of_image: vec![BTreeSet::new(); assets.images.len()],
            materials_of_mesh: vec![BTreeSet::new(); assets.meshes.len()],
            models_of_mesh: vec![BTreeSet::new(); assets.meshes.len()],
            shared: pack.shared_images(),
        };
        for (index, material) in assets.materials.iter().enumerate() {
            let textures = material.textures().filter_map(|(_, used)| assets.textures.get(used.texture.index()));
            for texture in textures.filter(|texture| texture.image.index() < assets.images.len()) {
                links.materials_of_image[texture.image.index()].insert(index);
            }
        }
        for object in assets.render_objects.iter().filter(|object| object.mesh.index() < assets.meshes.len()) {
            let materials = object.variants.iter().map(|(_, material)| material.0).chain([object.material.0]);
            links.materials_of_mesh[object.mesh.index()].extend(materials);
            links.models_of_mesh[object.mesh.index()].extend(object.model.as_deref());
        }
        links
    }

    pub fn shared_path(&self, image: usize) -> Option<&str> {
        self.shared.binary_search_by_key(&image, |shared| shared.image.index()).ok().map(|at| &*self.shared[at].path)
    }

    pub fn models_json(&self) -> Value {
        let mut meshes_of_model: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (mesh, models) in self.models_of_mesh.iter().enumerate() {
            models.iter().for_each(|model| meshes_of_model.entry(model).or_default().push(mesh));
        }
        meshes_of_model.into_iter().map(|(path, meshes)| json!({ "path": path, "meshes": meshes })).collect()
    }
}

pub fn textures_json(material: &Material, assets: &Assets<'_>) -> Value {
    let textures = material.textures().map(|(slot, used)| {
        let image = assets.textures.get(used.texture.index()).map(|texture| texture.image.0);
        json!({ "slot": slot.name(), "image": image, "uv_set": used.uv_set })
    });
    textures.collect()
}

#[derive(serde::Serialize)]
pub struct JsonBounds {
    min: [f32; 3],
    max: [f32; 3],
}

pub fn bounds_json(bounds: &Aabb) -> Option<JsonBounds> {
    (!bounds.is_empty()).then_some(JsonBounds { min: bounds.min, max: bounds.max })
}
