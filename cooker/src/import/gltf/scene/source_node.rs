//! A node as the document has it, with its references checked and its transform made sound.

use std::collections::BTreeMap;

use firepack::Transform;
use glam::{DVec3, DVec4, Mat4, Vec4};
use gltf::json;
use rayon::prelude::*;
use serde::Deserialize;

use super::far;
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::document::items::extension;
use crate::import::gltf::document::repairs::Item;
use crate::import::gltf::document::tables::{Document, Table, check_finite};
use crate::import::limits::MAX_NODES;

/// Nodes are parsed in runs of this many, on all cores where there are several runs.
const NODES_PER_TASK: usize = 4096;

#[derive(Default)]
pub struct SourceNode {
    pub name: Box<str>,
    pub extras: Box<str>,
    pub transform: Transform,
    /// The translation in 64 bits, for the few nodes that are too far away for 32.
    pub exact_translation: Option<Box<DVec3>>,
    pub visible: bool,
    /// No child is listed twice.
    pub children: Box<[u32]>,
    pub mesh: Option<u32>,
    pub skin: Option<u32>,
    pub camera: Option<u32>,
    pub light: Option<u32>,
    pub weights: Box<[f32]>,
    /// The accessors of EXT_mesh_gpu_instancing.
    pub instancing: BTreeMap<String, usize>,
}

impl SourceNode {
    /// The mesh whose default weights it takes, which it does unless it has weights of its own.
    pub fn default_weights_from(&self) -> Option<u32> {
        self.mesh.filter(|_| self.weights.is_empty())
    }
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

#[derive(Deserialize)]
struct Instancing {
    #[serde(default)]
    attributes: BTreeMap<String, usize>,
}

impl Item for Visibility {}
impl Item for Instancing {}

pub fn parse_all(document: &Document<'_>, lights: Table<'_>, warnings: &mut Warnings) -> Result<Vec<SourceNode>> {
    let tables = ["nodes", "meshes", "skins", "cameras"].map(|name| document.table(name));
    let count = tables[0].len();
    if count as u64 > MAX_NODES {
        refuse!(Limit, "nodes", "there are {count}, over the limit of {MAX_NODES}");
    }
    let parse_run = |(run, nodes): (usize, &mut [SourceNode])| -> Result<_> {
        let mut warnings = Warnings::default();
        for (index, node) in (run * NODES_PER_TASK..).zip(nodes) {
            *node = parse(index, tables, lights, &mut warnings)?;
        }
        Ok(warnings)
    };
    // They are parsed in place, since joining the runs afterwards would take twice the memory.
    let mut nodes = Vec::new();
    nodes.resize_with(count, SourceNode::default);
    let runs = if count <= NODES_PER_TASK {
        vec![parse_run((0, &mut nodes))]
    } else {
        nodes.par_chunks_mut(NODES_PER_TASK).enumerate().map(parse_run).collect()
    };
    for run in runs {
        warnings.merge(run?);
    }
    Ok(nodes)
}

fn parse(index: usize, tables: [Table<'_>; 4], lights: Table<'_>, warnings: &mut Warnings) -> Result<SourceNode> {
    let [nodes, meshes, skins, cameras] = tables;
    let node: json::Node = nodes.get(index)?;
    let place = format_args!("nodes[{index}]");
    let checked = |table: Table<'_>, item: Option<usize>, property: &str| {
        item.map(|item| table.check(item, format_args!("{place}.{property}")).map(|item| item as u32)).transpose()
    };

    let mut children = Vec::new();
    for child in node.children.iter().flatten() {
        children.extend(checked(nodes, Some(child.value()), "children")?);
    }
    if remove_repeats(&mut children) {
        warnings.add(Kind::RepeatedNode, format_args!("{place}.children"), "a node that is listed twice is shown once");
    }
    let light = node.extensions.as_ref().and_then(|all| Some(all.khr_lights_punctual.as_ref()?.light.value()));
    let extensions = node.extensions.as_ref().map(|all| &all.others);
    let visibility = extension::<Visibility>(extensions, "KHR_node_visibility", place)?;
    let instancing =
        extension::<Instancing>(extensions, "EXT_mesh_gpu_instancing", place)?.filter(|_| node.mesh.is_some());
    check_finite(node.weights.as_deref().unwrap_or_default(), format_args!("{place}.weights"))?;
    let transform = transform(&node, index, warnings)?;
    Ok(SourceNode {
        transform,
        exact_translation: far::exact_translation(nodes.items[index], transform.translation),
        name: node.name.unwrap_or_default().into(),
        extras: if node.extras.is_some() { nodes.extras(index).into() } else { Box::default() },
        visible: visibility.and_then(|visibility| visibility.visible).unwrap_or(true),
        children: children.into(),
        mesh: checked(meshes, node.mesh.map(|item| item.value()), "mesh")?,
        skin: checked(skins, node.skin.map(|item| item.value()), "skin")?,
        camera: checked(cameras, node.camera.map(|item| item.value()), "camera")?,
        light: checked(lights, light, "extensions.KHR_lights_punctual.light")?,
        weights: node.weights.unwrap_or_default().into(),
        instancing: instancing.map(|instancing| instancing.attributes).unwrap_or_default(),
    })
}

/// Keeps the first of each, and says whether any went.
pub fn remove_repeats(nodes: &mut Vec<u32>) -> bool {
    let count = nodes.len();
    if !nodes.is_sorted_by(|a, b| a < b) {
        let mut seen = std::collections::HashSet::new();
        nodes.retain(|&node| seen.insert(node));
    }
    nodes.len() < count
}

fn transform(node: &json::Node, index: usize, warnings: &mut Warnings) -> Result<Transform> {
    let place = format_args!("nodes[{index}]");
    let transform = match node.matrix.map(|matrix| Mat4::from_cols_array(&matrix)) {
        Some(matrix) if matrix != Mat4::IDENTITY => {
            let place = format_args!("{place}.matrix");
            check_finite(&matrix.to_cols_array(), place)?;
            if node.translation.is_some() || node.rotation.is_some() || node.scale.is_some() {
                warnings.add(
                    Kind::MatrixAndTrs,
                    place,
                    "it stands, and the translation, rotation and scale are ignored",
                );
            }
            if !matrix.row(3).abs_diff_eq(Vec4::W, 1e-4) {
                warnings.add(Kind::ProjectiveMatrix, place, "its last row is not 0, 0, 0, 1, and is ignored");
            }
            Transform::from_affine(&matrix.to_cols_array_2d().map(|[x, y, z, _]| [x, y, z]))
        }
        _ => {
            let rotation = node.rotation.unwrap_or_default().0;
            check_finite(&rotation, format_args!("{place}.rotation"))?;
            if (Vec4::from(rotation).length() - 1.0).abs() > 0.01 {
                warnings.add(Kind::RotationLength, format_args!("{place}.rotation"), "it is normalised to length 1");
            }
            Transform {
                translation: node.translation.unwrap_or([0.0; 3]),
                rotation: unit_quaternion(rotation),
                scale: node.scale.unwrap_or([1.0; 3]),
                ..Transform::IDENTITY
            }
        }
    };
    check_finite(bytemuck::cast_slice(bytemuck::bytes_of(&transform)), place)?;
    Ok(transform)
}

/// A zero quaternion becomes no rotation.
pub fn unit_quaternion(rotation: [f32; 4]) -> [f32; 4] {
    Vec4::from(rotation).as_dvec4().normalize_or(DVec4::W).as_vec4().into()
}
