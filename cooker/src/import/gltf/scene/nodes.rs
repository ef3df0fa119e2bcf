//! Fills the pack's node table, with a child node for each instance of EXT_mesh_gpu_instancing.

use std::collections::BTreeMap;
use std::ops::Range;

use firepack::{CameraId, LightId, Node, NodeId, Scene, SkinId, Transform};

use super::hierarchy::{Hierarchy, OutputNode};
use super::source_node::{SourceNode, unit_quaternion};
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::data::accessor::{Accessor, Accessors};
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::document::tables::check_finite;
use crate::import::gltf::geometry::meshes::{ImportedMesh, SourceMeshes};
use crate::import::limits::{BYTES_PER_NODE, DecodeBudget};

/// What nodes can refer to, by the document's indices.
#[derive(Default)]
pub struct AssetIds {
    pub meshes: BTreeMap<usize, ImportedMesh>,
    pub skins: BTreeMap<u32, SkinId>,
    pub lights: BTreeMap<u32, LightId>,
    pub cameras: BTreeMap<u32, CameraId>,
}

/// For each node with instances, their ids.
pub type Instances = BTreeMap<u32, Range<u32>>;

pub struct Instancing {
    place: String,
    pub count: usize,
    /// The accessors of translation, rotation and scale.
    parts: [Option<Accessor>; 3],
}

/// Spends for what the nodes show, and returns the instancing of those that have any, by the document's indices.
pub fn plan(
    nodes: &[SourceNode],
    hierarchy: &Hierarchy,
    meshes: &SourceMeshes,
    accessors: &mut Accessors<'_>,
    budget: &mut DecodeBudget,
    warnings: &mut Warnings,
) -> Result<BTreeMap<u32, Instancing>> {
    let mut instanced = BTreeMap::new();
    for (index, node, copies) in hierarchy.shown(nodes) {
        let Some(mesh) = node.mesh.map(|mesh| meshes.get(mesh)) else { continue };
        let list_bytes = (mesh.primitives.len() + mesh.weights.len()) as u64 * 4;
        if node.instancing.is_empty() {
            budget.spend_on_scene(0, copies.saturating_mul(list_bytes), format_args!("nodes[{index}]"))?;
            continue;
        }
        let instancing = Instancing::plan(node, index, accessors, warnings)?;
        let count = copies * instancing.count as u64;
        budget.spend_on_scene(count, count.saturating_mul(BYTES_PER_NODE + list_bytes), &instancing.place)?;
        let sparse: u64 = instancing.parts.iter().flatten().map(|accessor| accessor.cost(0)).sum();
        budget.spend(copies.saturating_mul(sparse), &instancing.place)?;
        instanced.insert(index, instancing);
    }
    Ok(instanced)
}

pub fn build(
    nodes: &[SourceNode],
    outputs: &[OutputNode],
    ids: &AssetIds,
    instanced: &BTreeMap<u32, Instancing>,
    buffers: &Buffers,
    scene: &mut Scene<'static>,
) -> Result<Instances> {
    let mesh_of = |node: &OutputNode| {
        let mesh = nodes[node.source as usize].mesh.filter(|_| node.is_shown)?;
        ids.meshes.get(&(mesh as usize))
    };

    let mut weights = Vec::new();
    for output in outputs {
        let source = &nodes[output.source as usize];
        let mut node = match mesh_of(output).filter(|_| !instanced.contains_key(&output.source)) {
            Some(mesh) => node_with_mesh(source, mesh, ids, &mut weights),
            None => Node::named(""),
        };
        (node.name, node.extras) = (&source.name, &source.extras);
        (node.parent, node.transform, node.visible) = (output.parent.map(NodeId), source.transform, source.visible);
        if output.is_shown {
            node.light = source.light.and_then(|light| ids.lights.get(&light).copied());
            node.camera = source.camera.and_then(|camera| ids.cameras.get(&camera).copied());
        }
        scene.add_node(&node);
    }

    let mut instances = Instances::new();
    for (id, parent) in (0..).zip(outputs) {
        let Some(instancing) = instanced.get(&parent.source) else { continue };
        let Some(mesh) = mesh_of(parent) else { continue };
        let instance = node_with_mesh(&nodes[parent.source as usize], mesh, ids, &mut weights).under(NodeId(id));
        let first = scene.node_count() as u32;
        for transform in instancing.transforms(buffers)? {
            scene.add_node(&instance.at(transform));
        }
        instances.insert(id, first..scene.node_count() as u32);
    }
    Ok(instances)
}

fn node_with_mesh<'a>(
    source: &SourceNode,
    mesh: &'a ImportedMesh,
    ids: &AssetIds,
    weights: &'a mut Vec<f32>,
) -> Node<'a> {
    weights.clone_from(&mesh.default_weights);
    weights.iter_mut().zip(&source.weights).for_each(|(weight, own)| *weight = *own);
    let mut node = Node::named("").showing(&mesh.objects);
    node.morph_weights = weights;
    node.skin = source.skin.filter(|_| mesh.has_influences).and_then(|skin| ids.skins.get(&skin).copied());
    node
}

impl Instancing {
    fn plan(node: &SourceNode, index: u32, accessors: &mut Accessors<'_>, warnings: &mut Warnings) -> Result<Self> {
        let place = format!("nodes[{index}].extensions.EXT_mesh_gpu_instancing.attributes");
        let (mut parts, mut counts) = ([None; 3], Vec::new());
        for (nth, (name, width)) in [("TRANSLATION", 3), ("ROTATION", 4), ("SCALE", 3)].into_iter().enumerate() {
            if let Some(&accessor) = node.instancing.get(name) {
                let accessor = accessors.get(accessor, &[width], format_args!("{place}.{name}"), warnings)?;
                counts.push(accessor.count);
                parts[nth] = Some(accessor);
            }
        }
        if let (Some((_, &custom)), true) = (node.instancing.first_key_value(), counts.is_empty()) {
            counts.push(accessors.get(custom, &[], &place, warnings)?.count);
        }
        counts.dedup();
        let [count] = counts[..] else { refuse!(Invalid, place, "its accessors have different counts, {counts:?}") };
        if node.instancing.keys().any(|name| name.starts_with("_COLOR")) {
            warnings.add(Kind::InstanceColor, &place, "the instances' own colours are not supported, and are ignored");
        }
        Ok(Self { place, count, parts })
    }

    fn transforms(&self, buffers: &Buffers) -> Result<impl Iterator<Item = Transform> + use<>> {
        let mut parts: [Vec<[f32; 4]>; 3] = Default::default();
        for (values, accessor) in parts.iter_mut().zip(&self.parts) {
            if let Some(accessor) = accessor {
                *values = accessor.open(buffers)?.all();
                check_finite(values.as_flattened(), &self.place)?;
            }
        }
        Ok((0..self.count).map(move |nth| {
            let [translation, rotation, scale] = parts.each_ref().map(|values| values.get(nth).copied());
            Transform {
                translation: translation.map_or([0.0; 3], |[x, y, z, _]| [x, y, z]),
                rotation: unit_quaternion(rotation.unwrap_or_default()),
                scale: scale.map_or([1.0; 3], |[x, y, z, _]| [x, y, z]),
                ..Transform::IDENTITY
            }
        }))
    }
}
