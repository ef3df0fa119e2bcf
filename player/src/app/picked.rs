//! What `--pick` says, and the names by which the window shows the same things.

use firepack::{NodeId, RenderObjectId, Scene};
use glam::Vec3;
use serde_json::{Value, json};

use super::stage::Stage;
use super::terminal;
use crate::{Hit, Model, Result, World};

/// The name, or for a thing that has none its kind and its number.
pub fn label(name: &str, kind: &str, index: usize) -> String {
    if name.is_empty() { format!("{kind} {index}") } else { name.to_owned() }
}

/// The node and its ancestors, from the root down.
pub fn lineage(scene: &Scene<'_>, node: NodeId) -> Vec<NodeId> {
    let mut nodes: Vec<_> = std::iter::successors(Some(node), |node| scene.node(*node)?.parent).collect();
    nodes.reverse();
    nodes
}

pub fn node_label(scene: &Scene<'_>, node: NodeId) -> String {
    label(scene.node(node).map_or("", |node| node.name), "node", node.index())
}

/// Equal meshes are stored once, under one of their names, and the object keeps the name that the source gave this one.
pub fn mesh_name(model: &Model, object: RenderObjectId) -> &str {
    let object = &model.render_objects[object.index()];
    if object.name.is_empty() { &model.meshes[object.mesh.index()].name } else { &object.name }
}

/// The field of `--json`, and the text without it.
pub fn report(hit: Option<Hit>, stage: &Stage, world: &World) -> Result<(Value, String)> {
    let Some(hit) = hit else { return Ok((Value::Null, "nothing is there\n".into())) };
    let instance = world.instance(hit.instance)?;
    let (model, node) = (instance.model(), instance.node(hit.node)?);
    let shown = stage.shown.iter().find(|shown| shown.pack == instance.pack());
    let (mesh, material) = (mesh_name(model, hit.object), &model.materials[hit.material.index()].name);
    let path: Vec<String> =
        lineage(model.scene(), hit.node).into_iter().map(|id| node_label(model.scene(), id)).collect();
    let position = (Vec3::from(hit.position).as_dvec3() + stage.origin.as_dvec3()).to_array();
    let field = json!({
        "node": node.name, "mesh": mesh, "material": material, "position": position, "path": path,
        "node_index": hit.node.0, "mesh_index": hit.mesh.0, "material_index": hit.material.0,
        "extras": serde_json::from_str::<Value>(node.extras).ok(),
        "pack": shown.map(|shown| shown.path.to_string_lossy()),
        "copy": shown.and_then(|shown| shown.instances.iter().position(|copy| *copy == hit.instance)),
    });
    let rows = [
        ("node", path.join(" / ")),
        ("mesh", label(mesh, "mesh", hit.mesh.index())),
        ("material", label(material, "material", hit.material.index())),
        ("position", position.map(|part| format!("{part:.4}")).join(",")),
    ];
    Ok((field, rows.map(|(name, value)| format!("{name:<9}{}\n", terminal::printable(&value))).concat()))
}
