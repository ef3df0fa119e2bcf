//! Finds what an entity names inside a model: a clip, a socket, and the nodes to hide.

use firepack::{ClipId, NodeId, Scene, SceneContent};

use super::entity::Entity;
use super::line_errors::LineErrors;
use crate::diagnostic::{Kind, quoted, quoted_list};
use crate::import::character::names;
use crate::import::character::pose::{Similarity, ancestors, rest_product};

/// Finds the clip that an entity plays, by its name or else by its index.
pub fn clip(entity: &Entity<'_>, model: &SceneContent<'_>, line_errors: &mut LineErrors) -> Option<usize> {
    let (wanted, clips) = (entity.animation?, &model.animations.clips);
    let by_index = || wanted.parse().ok().filter(|&index: &usize| index < clips.len());
    let is_none = wanted.eq_ignore_ascii_case("none");
    let as_take = || model.animations.find_take(wanted).map(ClipId::index).filter(|_| !is_none);
    let found = clips.iter().position(|clip| clip.name == wanted).or_else(by_index).or_else(as_take);
    if found.is_none() && !is_none {
        let names = clips.iter().map(|clip| names::last_part(&clip.name)).filter(|name| !name.is_empty());
        let takes: Vec<&str> =
            clips.iter().map(|clip| &*clip.name).filter(|it| names::last_part(it) == wanted).collect();
        let hint = match clips.len() {
            _ if !takes.is_empty() => format!(" of one object alone; choose among {}", quoted_list(&takes, 8)),
            0 => "; it has none at all".to_owned(),
            count if names.clone().next().is_none() => format!("; give an index from 0 to {}", count - 1),
            _ => line_errors.suggest(wanted, names),
        };
        let model = quoted(entity.model.unwrap_or_default());
        line_errors.add(
            Kind::NotFound,
            entity.line,
            format!("Model {model} has no animation {}{hint}", quoted(wanted)),
        );
    }
    found
}

/// A node of the parent's model that an entity hangs from.
#[derive(Clone, Copy)]
pub struct Socket {
    pub node: NodeId,
    /// Its size at rest in its model.
    pub scale: f32,
}

/// `model` is the parent's, unless that could not be cooked.
pub fn socket(
    entity: &Entity<'_>,
    parent: &Entity<'_>,
    model: Option<&Scene<'_>>,
    line_errors: &mut LineErrors,
) -> Option<Socket> {
    let wanted = entity.socket?;
    if parent.model.is_none() {
        let message = format!("a socket is a node of the parent's model, and {} has no model", quoted(parent.name));
        line_errors.add(Kind::Invalid, entity.line, message);
    }
    let scene = model?;
    let Some(node) = names::find(scene, wanted) else {
        report_lack(wanted, entity, parent, scene, line_errors);
        return None;
    };
    let chain: Vec<NodeId> = std::iter::once(node).chain(ancestors(scene, node)).collect();
    let scale = Similarity::of(rest_product(scene, &chain)).scale.abs();
    Some(Socket { node, scale: if (scale - 1.0).abs() < 1e-3 { 1.0 } else { scale } })
}

/// Every node with one of the names, in order. Where a mesh and a joint share a name, the mesh is meant.
pub fn hidden(entity: &Entity<'_>, scene: &Scene<'_>, line_errors: &mut LineErrors) -> Vec<NodeId> {
    let mut all = Vec::new();
    for &wanted in &entity.hidden {
        let named = || scene.nodes().enumerate().filter(|(_, node)| names::is_meant(node.name, wanted));
        let Some(has_mesh) = named().map(|(_, node)| !node.render_objects.is_empty()).max() else {
            report_lack(wanted, entity, entity, scene, line_errors);
            continue;
        };
        all.extend(
            named().filter(|(_, node)| node.render_objects.is_empty() != has_mesh).map(|(at, _)| NodeId::new(at)),
        );
    }
    all.sort_unstable();
    all
}

fn report_lack(wanted: &str, entity: &Entity<'_>, owner: &Entity<'_>, scene: &Scene<'_>, line_errors: &mut LineErrors) {
    let known: Vec<&str> =
        scene.nodes().filter_map(|node| node.name.rsplit(':').next()).filter(|it| !it.is_empty()).collect();
    let (model, hint) = (quoted(owner.model.unwrap_or_default()), line_errors.suggest(wanted, known.into_iter()));
    line_errors.add(Kind::NotFound, entity.line, format!("Model {model} has no node {}{hint}", quoted(wanted)));
}
