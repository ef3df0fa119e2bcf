//! The nodes that `firecook info --tree` lists. Each is written as it is reached, since there can be millions.

use std::io::{self, Write};

use firepack::{Aabb, NodeId, Scene, SceneContent};
use serde::Serialize;

use super::label;
use super::links::{JsonBounds, bounds_json};
use crate::text::printable;
use crate::units::counted;

/// Deeper nodes state their depth, or a long chain would print its square.
const MAX_INDENT: usize = 40;

#[derive(Serialize)]
pub struct JsonNode<'a> {
    name: &'a str,
    parent: Option<u32>,
    render_objects: usize,
    visible: bool,
    extras: &'a str,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    shear: Option<[f32; 3]>,
    meshes: Vec<u32>,
    bounds: Option<JsonBounds>,
}

/// For each node, the box in the scene's space around the meshes at and below it, with no animation, skinning or morphing.
pub fn subtree_bounds(content: &SceneContent<'_>) -> Vec<Aabb> {
    let (assets, scene) = (&content.assets, &content.scene);
    let own = scene.nodes().zip(scene.rest_transforms()).map(|(node, matrix)| {
        let objects = node.render_objects.iter().filter_map(|id| assets.render_objects.get(id.index()));
        let meshes = objects.filter_map(|object| assets.meshes.get(object.mesh.index()));
        meshes.fold(Aabb::EMPTY, |all, mesh| all.union(&mesh.bounds.transformed(&matrix)))
    });
    let mut bounds: Vec<Aabb> = own.collect();
    for (index, node) in scene.nodes().enumerate().rev() {
        if let Some(parent) = node.parent.map(NodeId::index).filter(|parent| *parent < index) {
            bounds[parent] = bounds[parent].union(&bounds[index]);
        }
    }
    bounds
}

/// `bounds` are from [`subtree_bounds`].
pub fn json_nodes<'a>(content: &'a SceneContent<'_>, bounds: &'a [Aabb]) -> impl Iterator<Item = JsonNode<'a>> {
    let objects = &content.assets.render_objects;
    content.scene.nodes().zip(bounds).map(|(node, bounds)| JsonNode {
        name: node.name,
        parent: node.parent.map(|id| id.0),
        render_objects: node.render_objects.len(),
        visible: node.visible,
        extras: node.extras,
        translation: node.transform.translation,
        rotation: node.transform.rotation,
        scale: node.transform.scale,
        shear: Some(node.transform.shear).filter(|shear| *shear != [0.0; 3]),
        meshes: node.render_objects.iter().filter_map(|id| Some(objects.get(id.index())?.mesh.0)).collect(),
        bounds: bounds_json(bounds),
    })
}

/// Each node with its depth, every subtree in one run. A parent that is not an earlier node counts as none.
fn depth_first(scene: &Scene<'_>) -> impl Iterator<Item = (usize, usize)> + use<> {
    const NONE: u32 = u32::MAX;
    let (mut first_child, mut next_sibling) = (vec![NONE; scene.node_count()], vec![NONE; scene.node_count()]);
    let mut first_root = NONE;
    for (index, node) in scene.nodes().enumerate().rev() {
        let parent = node.parent.map(NodeId::index).filter(|parent| *parent < index);
        let first = parent.map_or(&mut first_root, |parent| &mut first_child[parent]);
        next_sibling[index] = std::mem::replace(first, index as u32);
    }
    // This holds the next node to visit at each depth.
    let mut pending = vec![first_root];
    std::iter::from_fn(move || {
        while pending.pop_if(|next| *next == NONE).is_some() {}
        let index = pending.pop()? as usize;
        let depth = pending.len();
        pending.extend([next_sibling[index], first_child[index]]);
        Some((index, depth))
    })
}

pub fn write_text(content: &SceneContent<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\nNodes")?;
    for (index, depth) in depth_first(&content.scene) {
        let Some(node) = content.scene.node(NodeId::new(index)) else { continue };
        let first_shown = node
            .render_objects
            .first()
            .and_then(|id| Some((id.index(), content.assets.render_objects.get(id.index())?)));
        let facts = [
            first_shown.map(|(index, object)| format!("mesh {}", label(&object.name, index))),
            (node.render_objects.len() > 1).then(|| counted(node.render_objects.len(), "part")),
            node.skin.map(|_| "skinned".into()),
            node.light.map(|_| "light".into()),
            node.camera.map(|_| "camera".into()),
            (!node.visible).then(|| "hidden".into()),
            (depth > MAX_INDENT).then(|| format!("depth {depth}")),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let line =
            if facts.is_empty() { label(node.name, index) } else { format!("{} ({facts})", label(node.name, index)) };
        writeln!(out, "  {}{}", "  ".repeat(depth.min(MAX_INDENT)), printable(&line))?;
    }
    Ok(())
}
