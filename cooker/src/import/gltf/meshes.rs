//! The meshes that the scene shows become render objects.

use std::collections::BTreeMap;

use firepack::{Assets, MaterialId, RenderObject, RenderObjectId, VariantId};
use rayon::prelude::*;
use serde::Deserialize;

use super::accessor::Accessors;
use super::buffers::Buffers;
use super::document::Table;
use super::geometry;
use super::materials::Materials;
use super::primitive::{Primitive, SkinLimit, SourceMesh};
use crate::import::limits::Allowance;
use crate::import::problem::{Result, Warnings, refuse};

/// Below this, waking other threads costs more than it saves.
const PARALLEL_BYTES: u64 = 256 << 10;

#[derive(Deserialize)]
struct VariantMappings {
    #[serde(default)]
    mappings: Vec<VariantMapping>,
}

#[derive(Deserialize)]
struct VariantMapping {
    material: usize,
    variants: Vec<usize>,
}

/// The materials of one primitive.
struct Look {
    material: MaterialId,
    variants: Vec<(VariantId, MaterialId)>,
}

/// The meshes by their place in the document, before their vertices are read.
pub struct SourceMeshes(BTreeMap<usize, (SourceMesh, Vec<Look>)>);

/// The primitives to read, each with its mesh's place in the document.
pub struct PlannedMeshes<'a> {
    sources: &'a SourceMeshes,
    primitives: Vec<(usize, &'a Look, Primitive<'a>)>,
    cost: u64,
}

/// What a node that shows a mesh needs of it.
#[derive(Default)]
pub struct ShownMesh {
    pub objects: Vec<RenderObjectId>,
    /// One for each morph target.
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
            let mut looks = Vec::new();
            for (nth, primitive) in mesh.primitives.iter().enumerate() {
                let place = format_args!("meshes[{index}].primitives[{nth}]");
                let material = materials.get(primitive.material, format_args!("{place}.material"))?;
                let mappings = primitive.extensions.get::<VariantMappings>("KHR_materials_variants", place)?;
                let place = format_args!("{place}.extensions.KHR_materials_variants");
                let mut variants = BTreeMap::new();
                for mapping in mappings.into_iter().flat_map(|extension| extension.mappings) {
                    let material = materials.get(Some(mapping.material), place)?;
                    for variant in mapping.variants {
                        if variant >= variant_count {
                            refuse!(place, "variant {variant} is out of range: there are {variant_count}");
                        }
                        variants.entry(VariantId::new(variant)).or_insert(material);
                    }
                }
                looks.push(Look { material, variants: variants.into_iter().collect() });
            }
            meshes.insert(index, (mesh, looks));
        }
        Ok(Self(meshes))
    }

    /// One that the scene shows.
    pub fn get(&self, index: u32) -> &SourceMesh {
        &self.0[&(index as usize)].0
    }

    pub fn plan(
        &self,
        skins: &BTreeMap<usize, SkinLimit>,
        accessors: &mut Accessors<'_>,
        allowance: &mut Allowance,
        warnings: &mut Warnings,
    ) -> Result<PlannedMeshes<'_>> {
        let mut planned = PlannedMeshes { sources: self, primitives: Vec::new(), cost: 0 };
        for (&index, (mesh, looks)) in &self.0 {
            for (nth, (source, look)) in mesh.primitives.iter().zip(looks).enumerate() {
                let (place, skin) = (format!("meshes[{index}].primitives[{nth}]"), skins.get(&index).copied());
                if let Some(primitive) = Primitive::plan(mesh, source, place, skin, accessors, warnings)? {
                    let cost = primitive.cost();
                    allowance.spend(cost, &primitive.place)?;
                    planned.cost += cost;
                    planned.primitives.push((index, look, primitive));
                }
            }
        }
        Ok(planned)
    }
}

impl PlannedMeshes<'_> {
    /// Reads the vertices on all cores. The result does not depend on how many there are.
    pub fn decode(
        self,
        buffers: &Buffers<'_>,
        assets: &mut Assets<'static>,
        warnings: &mut Warnings,
    ) -> Result<BTreeMap<usize, ShownMesh>> {
        let Self { sources, primitives: planned, cost } = self;
        let decode = |(.., primitive): &(usize, &Look, Primitive<'_>)| {
            let mut warnings = Warnings::default();
            (geometry::decode(primitive, buffers, &mut warnings), warnings)
        };
        let decoded: Vec<_> = if cost < PARALLEL_BYTES || planned.len() == 1 {
            planned.iter().map(decode).collect()
        } else {
            planned.par_iter().map(decode).collect()
        };

        let mut shown = BTreeMap::new();
        for (&index, (mesh, _)) in &sources.0 {
            shown.insert(index, ShownMesh { default_weights: mesh.weights.clone(), ..ShownMesh::default() });
        }
        for ((index, look, primitive), (mesh, noticed)) in planned.into_iter().zip(decoded) {
            warnings.merge(noticed);
            let Some(mesh) = mesh? else { continue };
            let read_sets = assets.materials[look.material.index()].uv_sets();
            if let Some(set) = read_sets.into_iter().find(|&set| usize::from(set) >= mesh.uv_sets.len()) {
                let message = format_args!("its material reads TEXCOORD_{set}, which it lacks, so one texel covers it");
                warnings.add("no-uvs", &primitive.place, message);
            }
            let shown = shown.entry(index).or_default();
            shown.has_influences |= !mesh.influences.is_empty();
            let mut object = RenderObject::new(assets.add_mesh(mesh), look.material);
            object.name.clone_from(&primitive.mesh.name);
            object.extras.clone_from(&primitive.mesh.extras);
            object.variants.clone_from(&look.variants);
            shown.objects.push(assets.add_render_object(object));
        }
        Ok(shown)
    }
}
