//! Instances that hang from the nodes of others.

use std::collections::BTreeMap;

use firepack::{Affine, NodeId};
use glam::{Affine3A, Vec3};

use super::handles::InstanceKey;
use super::instance_mut::finite_matrix;
use super::{InstanceId, World};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
struct Attachment {
    parent: InstanceKey,
    node: NodeId,
    node_from_child: Affine3A,
}

#[derive(Debug, Default)]
pub struct Attachments {
    of_child: BTreeMap<InstanceKey, Attachment>,
    /// No list is empty.
    children: BTreeMap<InstanceKey, Vec<InstanceKey>>,
}

impl Attachments {
    pub(super) fn parent_of(&self, child: InstanceKey) -> Option<(InstanceKey, NodeId)> {
        self.of_child.get(&child).map(|attachment| (attachment.parent, attachment.node))
    }

    fn remove(&mut self, child: InstanceKey) {
        let Some(Attachment { parent, .. }) = self.of_child.remove(&child) else { return };
        let siblings = self.children.entry(parent).or_default();
        siblings.retain(|other| *other != child);
        if siblings.is_empty() {
            self.children.remove(&parent);
        }
    }
}

impl World {
    /// Hangs `child` from a node of `parent`, such as a hand. From now on it goes where the node does, and is hidden with
    /// `parent`. Attaching it again moves it to another place.
    ///
    /// `offset` places it along the node's axes. The size that the node has in its pack is undone, so a sword keeps its own
    /// in a rig that was made in centimetres; a mirror stays. The child is [dynamic](crate::InstanceMut::set_dynamic) from now on.
    pub fn attach(&mut self, child: InstanceId, parent: InstanceId, node: NodeId, offset: Affine) -> Result<()> {
        let ((group, copy), offset, holder) = (self.locate(child)?, finite_matrix(offset)?, self.instance(parent)?);
        holder.group.rig.check_node(node)?;
        let mut ancestors = std::iter::successors(Some(parent.key), |key| Some(self.attachments.parent_of(*key)?.0));
        if ancestors.any(|key| key == child.key) {
            return Err(Error::Argument("an instance cannot hang from itself, or from what hangs from it".into()));
        }
        let [x, y, z, _] = holder.model().rest[node.index()].map(|axis| Vec3::from(axis).length().recip());
        let unscaled = Some(Vec3::new(x, y, z)).filter(|scale| scale.is_finite()).unwrap_or(Vec3::ONE);
        let attachment =
            Attachment { parent: parent.key, node, node_from_child: Affine3A::from_scale(unscaled) * offset };

        self.groups[group].set_dynamic(copy, true);
        self.attachments.remove(child.key);
        self.attachments.of_child.insert(child.key, attachment);
        self.attachments.children.entry(parent.key).or_default().push(child.key);
        self.follow(child.key);
        self.carry_children(child.key);
        Ok(())
    }

    /// Leaves an instance where it is now. Despawning its parent does the same.
    pub fn detach(&mut self, child: InstanceId) -> Result<()> {
        self.locate(child).map(|_| self.release(child.key))
    }

    fn release(&mut self, child: InstanceKey) {
        self.attachments.remove(child);
        self.follow(child);
        self.carry_children(child);
    }

    /// For an instance that is about to go.
    pub(super) fn cut_loose(&mut self, key: InstanceKey) {
        self.attachments.remove(key);
        self.attachments.children.get(&key).cloned().into_iter().flatten().for_each(|child| self.release(child));
    }

    /// Brings an instance's place and visibility into line with its parent's.
    pub(super) fn follow(&mut self, child: InstanceKey) {
        let (place, is_parent_visible) = self.attachments.of_child.get(&child).map_or((None, true), |attachment| {
            let (group, copy) = self.instances[attachment.parent];
            let (group, copy) = (&self.groups[group], &self.groups[group].copies[copy as usize]);
            let world_from_node = copy.world_from_scene * group.pose(copy).node_matrix(attachment.node);
            (Some(world_from_node * attachment.node_from_child).filter(Affine3A::is_finite), copy.is_visible)
        });
        let (group, copy) = self.instances[child];
        let (group, copy) = (&mut self.groups[group], copy as usize);
        if let Some(place) = place {
            group.place(copy, place);
        }
        let is_visible = is_parent_visible && group.copies[copy].is_switched_on;
        if group.copies[copy].is_visible != is_visible {
            group.copy_mut(copy).is_visible = is_visible;
        }
    }

    /// For an instance whose place, pose or visibility has changed.
    #[inline]
    pub(super) fn carry_children(&mut self, parent: InstanceKey) {
        let Some(mut waiting) = self.attachments.children.get(&parent).cloned() else { return };
        while let Some(child) = waiting.pop() {
            self.follow(child);
            waiting.extend(self.attachments.children.get(&child).into_iter().flatten());
        }
    }

    pub(super) fn carry_all_children(&mut self) {
        let parents = self.attachments.children.keys().copied();
        let topmost: Vec<_> = parents.filter(|parent| !self.attachments.of_child.contains_key(parent)).collect();
        topmost.into_iter().for_each(|parent| self.carry_children(parent));
    }
}
