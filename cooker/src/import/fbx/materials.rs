//! Adds each material once for each kind of mesh that has it.

use std::collections::HashMap;
use std::path::Path;

use firepack::{Material, MaterialId};

use super::omissions::Omissions;
use super::textures::Textures;
use super::{maps, surface};
use crate::diagnostic::{Errors, Warnings};
use crate::import::files::Files;
use crate::import::imported::Imported;

/// What the same material needs to become the same again: its id, the names of the mesh's UV sets if it has several, and
/// whether the mesh has colours.
type Use = (Option<u32>, Vec<String>, bool);

pub struct Materials<'a, 'f> {
    textures: Textures<'a, 'f>,
    known: HashMap<Use, MaterialId>,
}

impl<'a, 'f> Materials<'a, 'f> {
    pub fn new(document: &'a Path, files: &'a mut Files<'f>) -> Self {
        Self { textures: Textures::new(document, files), known: HashMap::new() }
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
        let mut material = source.map_or_else(|| surface::plain(is_painted), |it| surface::untextured(it, warnings));
        if let Some(source) = source {
            self.textures.uv_sets.clone_from(&key.1);
            maps::add(source, &mut self.textures, &mut material, imported, warnings);
        }
        let id = imported.content.assets.add_material(material);
        typed_id.into_iter().for_each(|typed_id| ids.entry(typed_id).or_default().push(id));
        *self.known.entry(key).or_insert(id)
    }

    pub fn finish(self, imported: &mut Imported, omissions: &mut Omissions) -> Result<(), Errors> {
        self.textures.finish(imported, omissions)
    }
}
