//! The meshes that the scene shows become render objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use firepack::{Assets, MaterialId, RenderObject, RenderObjectId, VariantId};
use rayon::prelude::*;

use super::decode;
use super::primitive::{Primitive, SkinLimit};
use super::source_mesh::SourceMesh;
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::data::accessor::Accessors;
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::document::tables::Table;
use crate::import::gltf::materials::material::Materials;
use crate::import::limits::DecodeBudget;

/// Below this, waking other threads costs more than it saves.
const PARALLEL_BYTES: u64 = 256 << 10;

/// The materials of one primitive.
#[derive(Clone)]
struct MaterialBinding {
    material: MaterialId,
    variants: Vec<(VariantId, MaterialId)>,
}

/// The meshes by their place in the document, before their vertices are read.
pub struct SourceMeshes(BTreeMap<usize, (Arc<SourceMesh>, Vec<MaterialBinding>)>);

/// The primitives to read, each with its mesh's place in the document.
pub struct PlannedMeshes {
    sources: Vec<(usize, Arc<SourceMesh>)>,
    primitives: Vec<(usize, MaterialBinding, Primitive)>,
    cost: u64,
}

/// What a node that shows a mesh needs of it.
#[derive(Default)]
pub struct ImportedMesh {
    pub objects: Vec<RenderObjectId>,
    /// There is one weight for each morph target.
    pub default_weights: Vec<f32>,
    pub has_influences: bool,
}

impl SourceMeshes {
    /// Parses the `used` meshes and imports their materials.
    pub fn parse(
        table: Table<'_>,
        used: impl IntoIterator<Item = usize>,
        variant_count: usize,
        materials: &mut Materials<'_, '_>,
    ) -> Result<Self> {
        let mut meshes = BTreeMap::new();
        for index in used {
            let mesh = SourceMesh::parse(table, index)?;
            let mut bindings = Vec::new();
            for (nth, primitive) in mesh.primitives.iter().enumerate() {
                let place = format_args!("meshes[{index}].primitives[{nth}]");
                let material = materials
                    .get(primitive.json.material.map(|index| index.value()), format_args!("{place}.material"))?;
                let mappings = primitive.json.extensions.as_ref().and_then(|all| all.khr_materials_variants.as_ref());
                let place = format_args!("{place}.extensions.KHR_materials_variants");
                let mut variants = BTreeMap::new();
                for mapping in mappings.into_iter().flat_map(|extension| &extension.mappings) {
                    let material = materials.get(Some(mapping.material as usize), place)?;
                    for variant in mapping.variants.iter().map(|&variant| variant as usize) {
                        if variant >= variant_count {
                            refuse!(OutOfRange, place, "variant {variant} is out of range: there are {variant_count}");
                        }
                        variants.entry(VariantId::new(variant)).or_insert(material);
                    }
                }
                bindings.push(MaterialBinding { material, variants: variants.into_iter().collect() });
            }
            meshes.insert(index, (Arc::new(mesh), bindings));
        }
        Ok(Self(meshes))
    }

    /// Returns a mesh that the scene shows.
    pub fn get(&self, index: u32) -> &SourceMesh {
        &self.0[&(index as usize)].0
    }

    pub fn plan(
        &self,
        skins: &BTreeMap<usize, SkinLimit>,
        accessors: &mut Accessors<'_>,
        budget: &mut DecodeBudget,
        warnings: &mut Warnings,
    ) -> Result<PlannedMeshes> {
        let sources = self.0.iter().map(|(&index, (mesh, _))| (index, Arc::clone(mesh))).collect();
        let mut planned = PlannedMeshes { sources, primitives: Vec::new(), cost: 0 };
        for (&index, (mesh, bindings)) in &self.0 {
            for (nth, (source, binding)) in mesh.primitives.iter().zip(bindings).enumerate() {
                let (place, skin) = (format!("meshes[{index}].primitives[{nth}]"), skins.get(&index).copied());
                if let Some(primitive) = Primitive::plan(mesh, source, place, skin, accessors, warnings)? {
                    let cost = primitive.cost();
                    budget.spend(cost, &primitive.place)?;
                    planned.cost += cost;
                    planned.primitives.push((index, binding.clone(), primitive));
                }
            }
        }
        Ok(planned)
    }
}

impl PlannedMeshes {
    /// Reads the vertices on all cores. The result does not depend on how many there are.
    pub fn decode(
        self,
        buffers: &Buffers,
        assets: &mut Assets<'static>,
        warnings: &mut Warnings,
    ) -> Result<BTreeMap<usize, ImportedMesh>> {
        let Self { sources, primitives: planned, cost } = self;
        let decode_one = |(.., primitive): &(usize, MaterialBinding, Primitive)| {
            let mut warnings = Warnings::default();
            (decode::decode(primitive, buffers, &mut warnings), warnings)
        };
        let decoded: Vec<_> = if cost < PARALLEL_BYTES || planned.len() == 1 {
            planned.iter().map(decode_one).collect()
        } else {
            planned.par_iter().map(decode_one).collect()
        };

        let mut shown = BTreeMap::new();
        for (index, mesh) in sources {
            shown.insert(index, ImportedMesh { default_weights: mesh.weights.clone(), ..ImportedMesh::default() });
        }
        for ((index, binding, primitive), (mesh, own_warnings)) in planned.into_iter().zip(decoded) {
            warnings.merge(own_warnings);
            let Some(mesh) = mesh? else { continue };
            let read_sets = assets.materials[binding.material.index()].uv_sets();
            if let Some(set) = read_sets.into_iter().find(|&set| usize::from(set) >= mesh.uv_sets.len()) {
                let message = format_args!("its material reads TEXCOORD_{set}, which it lacks, so one texel covers it");
                warnings.add(Kind::NoUvs, &primitive.place, message);
            }
            let shown = shown.entry(index).or_default();
            shown.has_influences |= !mesh.influences.is_empty();
            let mut object = RenderObject::new(assets.add_mesh(mesh), binding.material);
            object.name.clone_from(&primitive.mesh.name);
            object.extras.clone_from(&primitive.mesh.extras);
            object.variants = binding.variants;
            shown.objects.push(assets.add_render_object(object));
        }
        Ok(shown)
    }
}
