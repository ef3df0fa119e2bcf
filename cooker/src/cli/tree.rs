//! The nodes that `firecook info --tree` lists. Each is written as it is reached, since there can be millions.

use std::io::{self, Write};

use firepack::{NodeId, Scene, SceneContent};
use serde::Serialize;

use super::info::label;
use super::units::counted;
use crate::text::printable;

/// Deeper nodes state their depth, or a long chain would print its square.
const MAX_INDENT: usize = 40;

#[derive(Serialize)]
pub struct JsonNode<'a> {
    name: &'a str,
    parent: Option<u32>,
    render_objects: usize,
    visible: bool,
    extras: &'a str,
}

pub fn json_nodes<'a>(scene: &'a Scene<'_>) -> impl Iterator<Item = JsonNode<'a>> {
    scene.nodes().map(|node| JsonNode {
        name: node.name,
        parent: node.parent.map(|id| id.0),
        render_objects: node.render_objects.len(),
        visible: node.visible,
        extras: node.extras,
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
