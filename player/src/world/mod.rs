//! Loaded packs, their instances and their animation. Nothing here knows of a device.

mod animator;
mod attachments;
mod bvh;
#[cfg(feature = "viewer")]
pub(crate) mod details;
mod dirty_ranges;
pub(crate) mod group;
mod handles;
mod instance;
mod instance_mut;
mod keys;
pub(crate) mod lamp;
mod lanes;
mod layer;
mod markers;
mod model;
mod morph_bounds;
pub(crate) mod placement;
pub(crate) mod playback;
pub(crate) mod pose;
mod posing;
mod rays;
pub(crate) mod rig;
mod root_motion;
mod steering;
mod still;
#[cfg(test)]
mod tests;
mod tracks;
mod tree;
mod values;
mod visibility;

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use firepack::{Aabb, Affine, NodeId, SharedImageStore, Validated, VariantId};
use slotmap::SlotMap;

use crate::{Error, Result, loader};
use attachments::Attachments;
use group::{Group, Kind};
pub(crate) use handles::GroupKey;
pub use handles::{InstanceId, PackId};
use handles::{InstanceKey, PackKey};
pub use instance::Instance;
pub use instance_mut::InstanceMut;
use instance_mut::finite_matrix;
pub use layer::{Layer, LayerMut};
pub use markers::MarkerEvent;
pub use model::Model;
pub use playback::Clips;
pub use rays::{Ray, RayHit, RayTarget};
use rig::Rig;
pub use steering::JointPose;

/// A pack keeps this many of them, so that a material that flashes again and again finds its rig ready.
const MAX_EMPTIED_GROUPS: usize = 8;

#[derive(Debug)]
struct LoadedPack {
    model: Arc<Model>,
    variant: Option<VariantId>,
    groups: HashMap<Kind, GroupKey>,
    /// The groups with set nodes or materials that were emptied last, the newest at the back.
    emptied: VecDeque<GroupKey>,
}

/// Packs, their instances, and the instances' clocks.
///
/// A [`Player`](crate::Player) has one, and draws it. A server or a test makes [its own](Self::new), which needs no device
/// and poses everything just as a player's does.
#[derive(Debug)]
pub struct World {
    /// Tells this world's handles from those of any other.
    pub(crate) id: u32,
    /// Whether it is a player's, whose packs must also be on the device.
    pub(crate) is_drawn: bool,
    packs: SlotMap<PackKey, LoadedPack>,
    pub(crate) groups: SlotMap<GroupKey, Group>,
    instances: SlotMap<InstanceKey, (GroupKey, u32)>,
    attachments: Attachments,
    events: Vec<MarkerEvent>,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// An empty world that is never drawn.
    pub fn new() -> Self {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        Self {
            id: CREATED.fetch_add(1, Ordering::Relaxed),
            is_drawn: false,
            packs: SlotMap::default(),
            groups: SlotMap::default(),
            instances: SlotMap::default(),
            attachments: Attachments::default(),
            events: Vec::new(),
        }
    }

    /// Maps and verifies a pack, keeps all but its vertices and texels, and lets go of the file. Until then no one may change it
    /// in place. A player's world takes its packs through [`Player::load`](crate::Player::load) instead.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<PackId> {
        let path = path.as_ref();
        self.prepare(&loader::verify(path, &loader::map(path)?, &SharedImageStore::default())?)
    }

    /// Like [`Self::load`], for content from anywhere.
    pub fn prepare(&mut self, content: &Validated<'_>) -> Result<PackId> {
        self.check_not_drawn().map(|()| self.add(Arc::new(Model::new(content))))
    }

    /// Despawns a pack's instances, and forgets it. For a player's world, use [`Player::unload`](crate::Player::unload).
    pub fn unload(&mut self, pack: PackId) -> Result<()> {
        self.check_not_drawn().and_then(|()| self.remove(pack))
    }

    fn check_not_drawn(&self) -> Result<()> {
        match self.is_drawn {
            true => {
                Err(Error::Argument("this world is a player's; load and unload its packs through the player".into()))
            }
            false => Ok(()),
        }
    }

    pub(crate) fn add(&mut self, model: Arc<Model>) -> PackId {
        let pack = LoadedPack { model, variant: None, groups: HashMap::new(), emptied: VecDeque::new() };
        PackId { world: self.id, key: self.packs.insert(pack) }
    }

    pub(crate) fn remove(&mut self, pack: PackId) -> Result<()> {
        let mut groups: Vec<GroupKey> = self.pack(pack)?.groups.values().copied().collect();
        // The order in which slots are freed decides that of later events and hits, which a replay needs to be the same.
        groups.sort_unstable();
        let owners: Vec<InstanceKey> = groups.iter().flat_map(|key| &self.groups[*key].owners).copied().collect();
        owners.iter().for_each(|owner| self.cut_loose(*owner));
        owners.into_iter().for_each(|owner| _ = self.instances.remove(owner));
        groups.into_iter().for_each(|group| _ = self.groups.remove(group));
        self.packs.remove(pack.key);
        Ok(())
    }

    fn pack(&self, pack: PackId) -> Result<&LoadedPack> {
        self.packs.get(pack.key).filter(|_| pack.world == self.id).ok_or(Error::StaleHandle)
    }

    fn locate(&self, instance: InstanceId) -> Result<(GroupKey, usize)> {
        let place = self.instances.get(instance.key).filter(|_| instance.world == self.id);
        place.map(|&(group, copy)| (group, copy as usize)).ok_or(Error::StaleHandle)
    }

    pub(crate) fn instance_id(&self, group: &Group, copy: usize) -> InstanceId {
        InstanceId { world: self.id, key: group.owners[copy] }
    }

    /// A pack's description, in which things are looked up by name.
    pub fn model(&self, pack: PackId) -> Result<&Model> {
        Ok(&self.pack(pack)?.model)
    }

    /// The material variant of those of a pack's instances that have [none of their own](InstanceMut::set_variant).
    pub fn variant(&self, pack: PackId) -> Result<Option<VariantId>> {
        Ok(self.pack(pack)?.variant)
    }

    pub(crate) fn variant_of(&self, group: &Group) -> Option<VariantId> {
        group.kind.variant.or(self.packs[group.pack.key].variant)
    }

    /// Chooses a variant; `None` is each part's own material.
    pub fn set_variant(&mut self, pack: PackId, variant: Option<VariantId>) -> Result<()> {
        self.model(pack)?.check_variant(variant)?;
        self.packs[pack.key].variant = variant;
        Ok(())
    }

    /// Adds a copy of a pack's whole scene, in its rest pose. Copies share all their GPU data.
    pub fn spawn(&mut self, pack: PackId, transform: Affine) -> Result<InstanceId> {
        self.spawn_from(pack, None, transform)
    }

    /// Adds a copy of `root` and its descendants. It keeps the size and the facing that it has in the pack, and
    /// `transform` places the root's origin.
    pub fn spawn_subtree(&mut self, pack: PackId, root: NodeId, transform: Affine) -> Result<InstanceId> {
        self.model(pack)?.node(root)?;
        self.spawn_from(pack, Some(root), transform)
    }

    fn spawn_from(&mut self, pack: PackId, root: Option<NodeId>, transform: Affine) -> Result<InstanceId> {
        let transform = finite_matrix(transform)?;
        let group_key = self.group_of(pack, Kind { root, ..Kind::default() })?;
        let group = &mut self.groups[group_key];
        group.check_room()?;
        let key = self.instances.insert((group_key, group.copies.len() as u32));
        group.add(key, transform);
        Ok(InstanceId { world: self.id, key })
    }

    fn group_of(&mut self, pack: PackId, kind: Kind) -> Result<GroupKey> {
        let loaded = self.pack(pack)?;
        if let Some(&known) = loaded.groups.get(&kind) {
            return Ok(known);
        }
        let rig = Rig::new(Arc::clone(&loaded.model), &kind)?;
        let key = self.groups.insert(Group::new(pack, kind.clone(), rig));
        self.packs[pack.key].groups.insert(kind, key);
        Ok(key)
    }

    /// Moves an instance, with all its state, to the group of another kind.
    fn regroup(&mut self, key: InstanceKey, kind: Kind) -> Result<()> {
        let from = self.instances[key].0;
        let (to, has_mirrored) = (self.group_of(self.groups[from].pack, kind)?, self.groups[from].has_mirrored);
        if to != from {
            self.groups[to].check_room().and(self.groups[to].check_room_for_pose())?;
            self.packs[self.groups[to].pack.key].emptied.retain(|key| *key != to);
            let (placement, animator) = self.take_out(key);
            let group = &mut self.groups[to];
            self.instances[key] = (to, group.copies.len() as u32);
            group.has_mirrored |= has_mirrored;
            group.adopt(key, placement, animator);
        }
        Ok(())
    }

    /// Takes an instance out of its group. There is no end to the kinds that setting things can make, so empty ones go in time.
    fn take_out(&mut self, key: InstanceKey) -> (placement::Placement, Option<animator::Animator>) {
        let (group_key, copy) = self.instances[key];
        let group = &mut self.groups[group_key];
        let state = group.remove(copy as usize);
        if let Some(&moved) = group.owners.get(copy as usize) {
            self.instances[moved].1 = copy;
        }
        if group.copies.is_empty() && !(group.kind.set_nodes.is_empty() && group.kind.set_materials.is_empty()) {
            let pack = &mut self.packs[group.pack.key];
            pack.emptied.push_back(group_key);
            if pack.emptied.len() > MAX_EMPTIED_GROUPS {
                let oldest = pack.emptied.pop_front().and_then(|key| self.groups.remove(key));
                oldest.inspect(|oldest| _ = pack.groups.remove(&oldest.kind));
            }
        }
        state
    }

    /// Removes an instance. Its pack stays loaded, and what was [attached](Self::attach) to it stays where it is.
    pub fn despawn(&mut self, instance: InstanceId) -> Result<()> {
        self.locate(instance)?;
        self.cut_loose(instance.key);
        self.take_out(instance.key);
        self.instances.remove(instance.key);
        Ok(())
    }

    /// Gives read access to an instance.
    pub fn instance(&self, instance: InstanceId) -> Result<Instance<'_>> {
        self.locate(instance).map(|(group, copy)| Instance { world: self, group: &self.groups[group], copy })
    }

    /// Gives the controls that move an instance and steer its animation.
    pub fn instance_mut(&mut self, instance: InstanceId) -> Result<InstanceMut<'_>> {
        self.locate(instance).map(|_| InstanceMut { world: self, key: instance.key })
    }

    /// Lets time pass for every instance that is playing. A span that is not finite counts as none.
    pub fn advance(&mut self, seconds: f64) {
        self.events.clear();
        let seconds = if seconds.is_finite() { seconds } else { 0.0 };
        self.groups.values_mut().for_each(|group| group.advance(seconds, &mut self.events));
        self.events.sort_by(|a, b| a.at.total_cmp(&b.at));
        self.carry_all_children();
    }

    /// The markers that clips passed in the last [`Self::advance`], in the order in which they did.
    ///
    /// Each comes once in each loop, forwards or backwards, whatever the length of the steps, up to 64 times in one step.
    pub fn events(&self) -> &[MarkerEvent] {
        &self.events
    }

    /// Whether [`Self::advance`] would change anything.
    pub fn is_moving(&self) -> bool {
        self.groups.values().any(Group::is_moving)
    }

    /// The box that holds everything visible as it is now. It looks at every part of every instance.
    pub fn bounds(&self) -> Aabb {
        let copies = self
            .groups
            .values()
            .flat_map(|group| group.visible_copies().map(|copy| group.bounds(copy, 0..group.rig.parts.len())));
        copies.fold(Aabb::EMPTY, |all, bounds| all.union(&bounds))
    }
}
