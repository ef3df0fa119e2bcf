//! Changes to content that renumber its nodes, meshes or curves. Everything that refers to those is listed here, once.

use std::collections::HashMap;

use firepack::{Animations, Assets, CurveId, Mesh, NodeId, RenderObjectId, Scene, SceneContent, SkinId, Target};

/// Every reference to a node, other than from its children.
fn node_references<'c>(content: &'c mut SceneContent<'static>) -> impl Iterator<Item = &'c mut NodeId> {
    let joints = content.assets.skins.iter_mut().flat_map(|skin| skin.joints.to_mut());
    let moved = content.animations.clips.iter_mut().flat_map(|clip| {
        let bound = clip.bindings.iter_mut().filter_map(|binding| match &mut binding.target {
            Target::Node(node, _) => Some(node),
            _ => None,
        });
        bound.chain(clip.root_motion.iter_mut().flat_map(|motion| &mut motion.node))
    });
    joints.chain(moved).chain(content.assets.colliders.iter_mut().map(|collider| &mut collider.node))
}

pub fn renumber_nodes(content: &mut SceneContent<'static>, new_ids: &[NodeId]) {
    node_references(content).for_each(|node| *node = new_ids[node.index()]);
}

/// Every reference to a curve.
pub fn curve_references(clip: &mut firepack::Clip) -> impl Iterator<Item = &mut CurveId> {
    let of_motion = clip.root_motion.iter_mut().flat_map(|motion| [&mut motion.translation, &mut motion.heading]);
    clip.bindings.iter_mut().map(|binding| &mut binding.curve).chain(of_motion)
}

/// Keeps only the curves that a clip uses, in their order.
pub fn drop_unused_curves(animations: &mut Animations<'_>) {
    let mut is_used = vec![false; animations.curves.len()];
    animations.clips.iter_mut().flat_map(curve_references).for_each(|id| is_used[id.index()] = true);
    let mut new_ids = Vec::with_capacity(is_used.len());
    for (curve, is_used) in std::mem::take(&mut animations.curves).into_iter().zip(is_used) {
        new_ids.push(if is_used { animations.add_curve(curve) } else { CurveId(0) });
    }
    animations.clips.iter_mut().flat_map(curve_references).for_each(|id| *id = new_ids[id.index()]);
}

/// What becomes of one node.
pub struct Change<'a> {
    pub shown: &'a [RenderObjectId],
    pub name: Option<&'a str>,
    pub skin: Option<SkinId>,
    pub visible: bool,
    /// Whether it is dropped, if it then holds nothing, has no children and is not referred to.
    pub may_go: bool,
}

pub fn change_nodes<'a>(
    content: &mut SceneContent<'static>,
    change: impl Fn(NodeId, &firepack::Node<'_>) -> Change<'a>,
) {
    let old = std::mem::take(&mut content.scene);
    let mut is_kept = vec![false; old.node_count()];
    node_references(content).for_each(|node| is_kept[node.index()] = true);
    for (index, node) in old.nodes().enumerate().rev() {
        let Change { shown, may_go, .. } = change(NodeId::new(index), &node);
        is_kept[index] |= !may_go || !shown.is_empty() || node.light.is_some() || node.camera.is_some();
        if let Some(parent) = node.parent {
            is_kept[parent.index()] |= is_kept[index];
        }
    }

    let (mut scene, mut new_ids) = (Scene::default(), vec![NodeId(0); old.node_count()]);
    for (index, node) in old.nodes().enumerate().filter(|(index, _)| is_kept[*index]) {
        let Change { shown, name, skin, visible, .. } = change(NodeId::new(index), &node);
        let mut node = node.showing(shown);
        (node.name, node.skin, node.visible) = (name.unwrap_or(node.name), skin, visible);
        node.parent = node.parent.map(|parent| new_ids[parent.index()]);
        new_ids[index] = scene.add_node(&node);
    }
    (scene.name, scene.extras) = (old.name, old.extras);
    content.scene = scene;
    renumber_nodes(content, &new_ids);
}

/// Keeps only the render objects in `shown`, which it renumbers, and only their meshes.
pub fn drop_unshown(assets: &mut Assets<'_>, shown: &mut [Vec<RenderObjectId>]) {
    let objects = std::mem::take(&mut assets.render_objects);
    let mut meshes: Vec<Option<Mesh<'_>>> = std::mem::take(&mut assets.meshes).into_iter().map(Some).collect();
    let (mut new_objects, mut new_meshes) = (HashMap::new(), HashMap::new());
    for id in shown.iter_mut().flatten() {
        *id = *new_objects.entry(*id).or_insert_with(|| {
            let mut object = objects[id.index()].clone();
            if let Some(mesh) = meshes[object.mesh.index()].take() {
                new_meshes.insert(object.mesh, assets.add_mesh(mesh));
            }
            object.mesh = new_meshes[&object.mesh];
            assets.add_render_object(object)
        });
    }
}
