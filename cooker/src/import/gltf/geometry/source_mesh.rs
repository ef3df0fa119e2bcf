//! A mesh as the document has it.

use firepack::Morphs;
use gltf::json;
use serde_json::Value;

use crate::diagnostic::{Result, refuse};
use crate::import::gltf::document::tables::{Table, check_finite};
use crate::schema::{AttributeMap, MeshTargets};

pub struct SourceMesh {
    pub name: String,
    pub extras: String,
    pub primitives: Vec<SourcePrimitive>,
    /// There is one for each morph target of the primitive that has the most.
    pub weights: Vec<f32>,
    pub target_names: Vec<String>,
}

pub struct SourcePrimitive {
    pub json: json::mesh::Primitive,
    /// These stand in for the gltf crate's, which hold only positions, normals and tangents.
    pub targets: Vec<AttributeMap>,
}

impl SourceMesh {
    pub fn parse(table: Table<'_>, index: usize) -> Result<Self> {
        let mesh: json::Mesh = table.get(index)?;
        let mut weights = mesh.weights.unwrap_or_default();
        check_finite(&weights, format_args!("meshes[{index}].weights"))?;
        let has_targets = mesh.primitives.iter().any(|primitive| primitive.targets.is_some());
        let mut targets =
            if has_targets { table.get::<MeshTargets>(index)?.primitives } else { Vec::new() }.into_iter();
        let with_targets = |json| SourcePrimitive { json, targets: targets.next().unwrap_or_default().targets };
        let primitives: Vec<_> = mesh.primitives.into_iter().map(with_targets).collect();

        let target_count = primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        if target_count > Morphs::MAX_TARGETS {
            let place = format_args!("meshes[{index}]");
            refuse!(Limit, place, "its morph targets are over the limit of {}", Morphs::MAX_TARGETS);
        }
        weights.resize(target_count, 0.0);
        let extras = if mesh.extras.is_some() { table.extras(index) } else { String::new() };
        let target_names = if target_count > 0 { target_names(&extras, &primitives) } else { Vec::new() };
        Ok(Self { name: mesh.name.unwrap_or_default(), extras, primitives, weights, target_names })
    }
}

/// By convention the names are in the mesh's extras, but Unity's exporters put them in a primitive's.
fn target_names(extras: &str, primitives: &[SourcePrimitive]) -> Vec<String> {
    let of_primitives = primitives.iter().filter_map(|primitive| Some(primitive.json.extras.as_ref()?.get()));
    let names = [extras].into_iter().chain(of_primitives).find_map(|extras| {
        let extras: Value = serde_json::from_str(extras).ok()?;
        let names = extras["targetNames"].as_array()?.iter();
        Some(names.map(|name| name.as_str().unwrap_or_default().to_owned()).collect())
    });
    names.unwrap_or_default()
}
