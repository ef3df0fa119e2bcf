//! The selected node, and what is too costly to find out about it in every frame.

use firepack::{Aabb, MeshId, NodeId, RenderObjectId, Scene, Topology};
use glam::Vec3;

use crate::app::stage::Stage;
use crate::app::{framing, picked};
use crate::{InstanceId, Model, Result, World};

/// Measuring a node takes a pass over its scene, so in a larger one it keeps the size that it had when it was selected.
const MAX_NODES_TO_FOLLOW: usize = 5000;

pub struct Selection {
    pub instance: InstanceId,
    pub node: NodeId,
    pub object: Option<RenderObjectId>,
    /// The labels of its ancestors and of itself.
    pub path: Vec<String>,
    /// These are of the node and its descendants, at full detail.
    pub parts: usize,
    pub triangles: usize,
    bounds: Aabb,
    /// Which of the stage's packs and which copy it is in, which a reload does not change.
    place: Option<(usize, usize)>,
}

fn path_of(scene: &Scene<'_>, node: NodeId) -> Vec<String> {
    picked::lineage(scene, node).into_iter().map(|node| picked::node_label(scene, node)).collect()
}

/// In each level of detail. Points and lines have none.
pub fn triangle_counts(model: &Model, mesh: MeshId) -> impl Iterator<Item = usize> {
    let has_triangles = model.meshes[mesh.index()].topology == Topology::Triangles;
    model.details.meshes[mesh.index()].index_counts.iter().filter(move |_| has_triangles).map(|indices| indices / 3)
}

impl Selection {
    pub fn new(
        stage: &Stage,
        world: &World,
        id: InstanceId,
        node: NodeId,
        object: Option<RenderObjectId>,
    ) -> Result<Self> {
        let instance = world.instance(id)?;
        let (bounds, model) = (instance.node_bounds(node)?, instance.model());
        let below = model.tree().below(Some(node)).iter().filter_map(|node| model.scene().node(*node));
        let meshes = below.flat_map(|node| node.render_objects).map(|it| model.render_objects[it.index()].mesh);
        let triangles: Vec<usize> = meshes.map(|mesh| triangle_counts(model, mesh).next().unwrap_or(0)).collect();
        let copy_in = |(pack, copies): (usize, &Vec<_>)| Some((pack, copies.iter().position(|copy| *copy == id)?));
        Ok(Self {
            instance: id,
            node,
            object,
            path: path_of(model.scene(), node),
            parts: triangles.len(),
            triangles: triangles.iter().sum(),
            bounds,
            place: stage.shown.iter().map(|shown| &shown.instances).enumerate().find_map(copy_in),
        })
    }

    /// The node that has the same path now. Of several, it is the one with the same number, or else the first.
    pub fn find_again(&self, stage: &Stage, world: &World) -> Option<(InstanceId, NodeId, Option<RenderObjectId>)> {
        let (pack, copy) = self.place?;
        let instance = *stage.shown.get(pack)?.instances.get(copy)?;
        let scene = world.instance(instance).ok()?.model().scene();
        let is_same = |node: &NodeId| {
            self.path.last() == Some(&picked::node_label(scene, *node)) && path_of(scene, *node) == self.path
        };
        let node = std::iter::once(self.node).chain((0..scene.node_count()).map(NodeId::new)).find(is_same)?;
        let objects = scene.node(node)?.render_objects;
        Some((instance, node, self.object.filter(|object| objects.contains(object))))
    }

    /// Of the box around what it shows, along the world's axes.
    pub fn size(&self, world: &World) -> Result<Option<Vec3>> {
        let instance = world.instance(self.instance)?;
        let follows = instance.model().scene().node_count() <= MAX_NODES_TO_FOLLOW;
        let bounds = if follows { instance.node_bounds(self.node)? } else { self.bounds };
        Ok((!bounds.is_empty()).then(|| 2.0 * Vec3::from(bounds.half_size())))
    }

    /// What a camera must see of it. A light or a joint shows nothing, and has only its place.
    pub fn outline(&self, world: &World) -> Result<Vec<Vec3>> {
        let instance = world.instance(self.instance)?;
        let points = framing::of_node(instance, self.node);
        Ok(if points.is_empty() { vec![instance.node_transform(self.node)?[3].into()] } else { points })
    }
}
