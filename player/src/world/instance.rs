//! Reading and steering one instance.

use firepack::{Aabb, Affine, Node, NodeId};
use glam::Affine3A;

use super::animator::Animator;
use super::group::Group;
use super::handles::PackId;
use super::model::Model;
use super::playback::Clips;
use super::rig;
use crate::{Camera, Error, Result};

/// Read access to one instance, from [`World::instance`](super::World::instance).
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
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
        self.group.animator(self.copy).map_or(Clips::None, |animator| animator.playback.clips)
    }

    /// Its clock in seconds, which runs on past the end of a looping clip.
    pub fn time(&self) -> f64 {
        self.group.animator(self.copy).map_or(0.0, |animator| animator.playback.time)
    }

    /// The box in the world that holds its visible parts as they are now.
    pub fn bounds(&self) -> Aabb {
        self.group.bounds(&self.group.copies[self.copy], |_| true)
    }

    /// A node's name, `extras` and other facts that animation leaves alone.
    pub fn node(&self, node: NodeId) -> Result<Node<'a>> {
        self.model().node(node)
    }

    /// The matrix from a node's space to the world's, as it is now.
    pub fn node_transform(&self, node: NodeId) -> Result<Affine> {
        self.node(node)?;
        let copy = &self.group.copies[self.copy];
        Ok((copy.world_from_scene * self.group.pose(copy).node_matrix(node)).to_cols_array_2d())
    }

    /// The box in the world that holds the visible parts of a node and its descendants as they are now.
    pub fn node_bounds(&self, node: NodeId) -> Result<Aabb> {
        self.node(node)?;
        let included = rig::subtree(self.model(), Some(node));
        Ok(self.group.bounds(&self.group.copies[self.copy], |node| included[node.index()]))
    }

    /// Whether the node itself is visible. A hidden ancestor can still hide it.
    pub fn node_is_visible(&self, node: NodeId) -> Result<bool> {
        let visibility_overrides =
            self.group.animator(self.copy).and_then(|animator| animator.visibility_overrides.as_deref());
        Ok(self.group.pose(&self.group.copies[self.copy]).node_is_visible(
            node,
            self.node(node)?.visible,
            visibility_overrides,
        ))
    }

    /// The view from a node that has a camera, as it is now.
    pub fn camera(&self, node: NodeId) -> Result<Camera> {
        let camera =
            self.node(node)?.camera.ok_or_else(|| Error::Argument(format!("node {} has no camera", node.0)))?;
        Ok(Camera::new(self.node_transform(node)?, self.group.pose(&self.group.copies[self.copy]).projection(camera)))
    }
}

impl Model {
    pub(super) fn node(&self, node: NodeId) -> Result<Node<'_>> {
        self.scene.node(node).ok_or_else(|| Error::Argument(format!("the pack has no node {}", node.0)))
    }
}

/// The controls of one instance, from [`World::instance_mut`](super::World::instance_mut).
///
/// Steering its clock or switching one of its nodes gives it a pose of its own, or [`Error::Limit`] if there is no room
/// for one.
#[derive(Debug)]
pub struct InstanceMut<'a> {
    pub(super) group: &'a mut Group,
    pub(super) copy: usize,
}

impl InstanceMut<'_> {
    /// Moves it.
    pub fn set_transform(&mut self, transform: Affine) -> Result<&mut Self> {
        self.group.place(self.copy, finite_matrix(transform)?);
        Ok(self)
    }

    /// Shows or hides all of it, lights included.
    pub fn set_visible(&mut self, visible: bool) -> &mut Self {
        self.group.copy_mut(self.copy).is_visible = visible;
        self
    }

    /// If off, none of it casts a shadow. If on, each node decides.
    pub fn set_casts_shadow(&mut self, casts_shadow: bool) -> &mut Self {
        self.group.copy_mut(self.copy).casts_shadow = casts_shadow;
        self
    }

    /// Switches a node on or off, whatever the pack and its clips say. Off hides its descendants too.
    pub fn set_node_visible(&mut self, node: NodeId, visible: bool) -> Result<&mut Self> {
        self.group.rig.model.node(node)?;
        self.group.revision += 1;
        self.update_animator(|animator| _ = animator.visibility_overrides.get_or_insert_default().insert(node, visible))
    }

    /// Starts `clips` from time 0.
    pub fn play(&mut self, clips: impl Into<Clips>) -> Result<&mut Self> {
        self.cross_fade(clips, 0.0)
    }

    /// Starts `clips` from time 0, and blends over to them in `seconds` while what played before runs on.
    pub fn cross_fade(&mut self, clips: impl Into<Clips>, seconds: f32) -> Result<&mut Self> {
        let (clips, rig) = (clips.into(), &self.group.rig);
        let chosen = rig.model.chosen(&clips);
        if let Some(clip) = chosen.iter().find(|clip| clip.index() >= rig.model.animations.clips.len()) {
            return Err(Error::Argument(format!("the pack has no clip {}", clip.0)));
        }
        // A copy with nothing to play goes on sharing the rest pose, and costs a frame nothing.
        if !chosen.is_empty() || self.group.animator(self.copy).is_some() {
            self.update_animator(|animator| animator.playback.start(clips, seconds))?;
        }
        Ok(self)
    }

    /// Sets the clock, on the clip's own key times. A time that is not finite counts as 0. Call it after
    /// [`Self::play`], which starts from 0.
    pub fn seek(&mut self, seconds: f64) -> &mut Self {
        if self.group.animator(self.copy).is_some() {
            self.group.update_animator(self.copy, |animator| {
                animator.playback.time = if seconds.is_finite() { seconds } else { 0.0 }
            });
        }
        self
    }

    /// Stops the clock, or lets it run again.
    pub fn set_paused(&mut self, paused: bool) -> Result<&mut Self> {
        self.update_animator(|animator| animator.paused = paused)
    }

    /// How fast the clock runs; negative is backwards. A speed that is not finite counts as 0.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        self.update_animator(|animator| animator.speed = if speed.is_finite() { speed } else { 0.0 })
    }

    /// Whether clips start again at their end, as they do at first, or hold their last key.
    pub fn set_looping(&mut self, looping: bool) -> Result<&mut Self> {
        self.update_animator(|animator| animator.playback.looping = looping)
    }

    fn update_animator(&mut self, change: impl FnOnce(&mut Animator)) -> Result<&mut Self> {
        self.group.check_room_to_animate(self.copy)?;
        self.group.update_animator(self.copy, change);
        Ok(self)
    }
}

pub(super) fn finite_matrix(transform: Affine) -> Result<Affine3A> {
    let matrix = Some(Affine3A::from_cols_array_2d(&transform)).filter(Affine3A::is_finite);
    matrix.ok_or_else(|| Error::Argument(format!("the transform {transform:?} is not finite")))
}
