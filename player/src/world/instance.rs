//! Reading one instance.

use firepack::{Aabb, Affine, Collider, Light, Material, MaterialId, Node, NodeId, VariantId};
use glam::{Affine3A, DAffine3};

use super::World;
use super::group::Group;
use super::handles::{InstanceId, PackId};
use super::layer::Layer;
use super::model::Model;
use super::placement::Placement;
use super::playback::Clips;
use super::pose::Pose;
use crate::{Camera, Error, Result};

/// Read access to one instance, from [`World::instance`].
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
    pub(super) world: &'a World,
    pub(crate) group: &'a Group,
    pub(crate) copy: usize,
}

impl<'a> Instance<'a> {
    /// The pack that it is a copy of.
    pub fn pack(&self) -> PackId {
        self.group.pack
    }

    /// That pack's description.
    pub fn model(&self) -> &'a Model {
        &self.group.rig.model
    }

    /// Where it was put.
    pub fn transform(&self) -> Affine {
        (self.group.copies[self.copy].world_from_scene * Affine3A::from_translation(self.group.rig.origin))
            .to_cols_array_2d()
    }

    /// What it plays.
    pub fn clips(&self) -> Clips {
        self.group.animator(self.copy).map_or(Clips::None, |animator| animator.playback.cue.clips)
    }

    /// Its clock in seconds, which runs on past the end of a looping clip.
    pub fn time(&self) -> f64 {
        self.group.animator(self.copy).map_or(0.0, |animator| animator.playback.cue.time)
    }

    /// One of its layers, from 0 to below [`Layer::COUNT`]. [`Self::clips`] and [`Self::time`] are those of layer 0.
    pub fn layer(&self, number: usize) -> Result<Layer> {
        Layer::of(self.group, self.copy, number)
    }

    /// How far its clips' [root motion](firepack::RootMotion) went in the last [`World::advance`], in its own space: its
    /// transform times this matrix is where they would have it now.
    ///
    /// Fades and the weights of layers blend it. A layer with a mask has no say, nor has a higher layer whose clip has no root
    /// motion. A character in a level or a bundle has root motion when it is [spawned alone](World::spawn_subtree).
    pub fn root_motion(&self) -> Affine {
        let travel = self.pose().steering.map(|steering| steering.travel).unwrap_or_default();
        let scene_from_own = DAffine3::from_translation(self.group.rig.origin.as_dvec3());
        (scene_from_own.inverse() * travel.in_scene(self.model()) * scene_from_own).as_affine3a().to_cols_array_2d()
    }

    /// The instance and the node that it [hangs from](World::attach).
    pub fn parent(&self) -> Option<(InstanceId, NodeId)> {
        let (key, node) = self.world.attachments.parent_of(self.group.owners[self.copy])?;
        Some((InstanceId { world: self.world.id, key }, node))
    }

    /// The material variant that it is drawn in, which is its own or else its pack's.
    pub fn variant(&self) -> Option<VariantId> {
        self.world.variant_of(self.group)
    }

    /// The box in the world that holds its visible parts as they are now.
    pub fn bounds(&self) -> Aabb {
        self.group.bounds(self.placement(), 0..self.group.rig.parts.len())
    }

    /// The first node of that name in what was spawned. The characters of a bundle each have their own `Head`.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.model().nodes_named(name).find(|node| self.group.rig.includes(*node))
    }

    /// The colliders in what was spawned. [`Self::node_transform`] places them.
    pub fn colliders(&self) -> impl Iterator<Item = Collider> + use<'a> {
        let rig = &self.group.rig;
        rig.model.colliders().iter().copied().filter(|collider| rig.includes(collider.node))
    }

    /// A node's name, `extras` and other facts that animation leaves alone.
    pub fn node(&self, node: NodeId) -> Result<Node<'a>> {
        self.model().node(node)
    }

    /// The matrix from a node's space to the world's, as it is now. In a [subtree](World::spawn_subtree), a node that is
    /// neither in it nor a joint of its skins is an error.
    pub fn node_transform(&self, node: NodeId) -> Result<Affine> {
        self.group.rig.check_node(node)?;
        Ok((self.placement().world_from_scene * self.pose().node_matrix(node)).to_cols_array_2d())
    }

    /// The box in the world that holds the visible parts of a node and its descendants as they are now.
    pub fn node_bounds(&self, node: NodeId) -> Result<Aabb> {
        self.node(node)?;
        Ok(self.group.bounds(self.placement(), self.group.rig.parts_below(node)))
    }

    /// Whether the node itself is visible. A hidden ancestor can still hide it.
    pub fn node_is_visible(&self, node: NodeId) -> Result<bool> {
        self.node(node).map(|_| self.pose().node_is_visible(node))
    }

    /// The view from a node that has a camera, as it is now.
    pub fn camera(&self, node: NodeId) -> Result<Camera> {
        let camera =
            self.node(node)?.camera.ok_or_else(|| Error::Argument(format!("node {} has no camera", node.0)))?;
        Ok(Camera::new(self.node_transform(node)?, self.pose().projection(camera)))
    }

    /// The light on a node, as it is now.
    pub fn light(&self, node: NodeId) -> Result<Light> {
        let id = self.group.rig.light_on(node)?;
        let mut light = self.pose().light(node, id);
        light.name.clone_from(&self.model().lights[id.index()].name);
        Ok(light)
    }

    /// A material as it is now, without the instance's tint.
    pub fn material(&self, material: MaterialId) -> Result<Material> {
        self.model().material(material).map(|_| self.pose().material(material))
    }

    fn placement(&self) -> &'a Placement {
        &self.group.copies[self.copy]
    }

    fn pose(&self) -> Pose<'a> {
        self.group.pose(self.placement())
    }
}
