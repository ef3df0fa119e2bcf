//! Loaded packs, their instances and their animation. Nothing here knows of a device.

mod animator;
#[cfg(feature = "viewer")]
pub(crate) mod details;
mod dirty_ranges;
pub(crate) mod group;
mod handles;
mod instance;
mod keys;
pub(crate) mod lamp;
mod lanes;
mod model;
mod morph_bounds;
pub(crate) mod playback;
pub(crate) mod pose;
mod posing;
pub(crate) mod rig;
#[cfg(test)]
mod tests;
mod tracks;
mod values;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use firepack::{Aabb, Affine, NodeId, VariantId};
use slotmap::SlotMap;

use crate::{Error, Result};
use group::Group;
pub(crate) use handles::GroupKey;
pub use handles::{InstanceId, PackId};
use handles::{InstanceKey, PackKey};
use instance::finite_matrix;
pub use instance::{Instance, InstanceMut};
pub use model::Model;
pub use playback::Clips;
use rig::Rig;

#[derive(Debug)]
struct LoadedPack {
    model: Arc<Model>,
    variant: Option<VariantId>,
    /// Its groups, by the root of the subtree that each one shows.
    groups: HashMap<Option<NodeId>, GroupKey>,
}

/// The instances of a [`Player`](crate::Player)'s packs, and their clocks.
#[derive(Debug)]
pub struct World {
    /// Tells this world's handles from those of any other.
    pub(crate) id: u32,
    packs: SlotMap<PackKey, LoadedPack>,
    pub(crate) groups: SlotMap<GroupKey, Group>,
    instances: SlotMap<InstanceKey, (GroupKey, u32)>,
}

impl World {
    pub(crate) fn new() -> Self {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let id = CREATED.fetch_add(1, Ordering::Relaxed);
        Self { id, packs: SlotMap::default(), groups: SlotMap::default(), instances: SlotMap::default() }
    }

    pub(crate) fn add(&mut self, model: Arc<Model>) -> PackId {
        PackId { world: self.id, key: self.packs.insert(LoadedPack { model, variant: None, groups: HashMap::new() }) }
    }

    pub(crate) fn remove(&mut self, pack: PackId) -> Result<()> {
        self.pack(pack)?;
        for group in self.packs.remove(pack.key).into_iter().flat_map(|pack| pack.groups.into_values()) {
            for owner in self.groups.remove(group).into_iter().flat_map(|group| group.owners) {
                self.instances.remove(owner);
            }
        }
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

    /// The material variant that all of a pack's instances are drawn in.
    pub fn variant(&self, pack: PackId) -> Result<Option<VariantId>> {
        Ok(self.pack(pack)?.variant)
    }

    /// Chooses a variant; `None` is each part's own material.
    pub fn set_variant(&mut self, pack: PackId, variant: Option<VariantId>) -> Result<()> {
        let count = self.model(pack)?.variants().len();
        if let Some(variant) = variant.filter(|variant| variant.index() >= count) {
            return Err(Error::Argument(format!("the pack has no variant {}", variant.0)));
        }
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
        let (transform, loaded) = (finite_matrix(transform)?, self.pack(pack)?);
        let group_key = match loaded.groups.get(&root) {
            Some(&known) => known,
            None => {
                let key = self.groups.insert(Group::new(pack, Rig::new(Arc::clone(&loaded.model), root)?));
                self.packs[pack.key].groups.insert(root, key);
                key
            }
        };
        let group = &mut self.groups[group_key];
        group.check_room()?;
        let key = self.instances.insert((group_key, group.copies.len() as u32));
        group.add(key, transform);
        Ok(InstanceId { world: self.id, key })
    }

    /// Removes an instance. Its pack stays loaded.
    pub fn despawn(&mut self, instance: InstanceId) -> Result<()> {
        let (group, copy) = self.locate(instance)?;
        self.instances.remove(instance.key);
        if let Some(moved) = self.groups[group].remove(copy) {
            self.instances[moved].1 = copy as u32;
        }
        Ok(())
    }

    /// Gives read access to an instance.
    pub fn instance(&self, instance: InstanceId) -> Result<Instance<'_>> {
        self.locate(instance).map(|(group, copy)| Instance { group: &self.groups[group], copy })
    }

    /// Gives the controls that move an instance and steer its animation.
    pub fn instance_mut(&mut self, instance: InstanceId) -> Result<InstanceMut<'_>> {
        self.locate(instance).map(|(group, copy)| InstanceMut { group: &mut self.groups[group], copy })
    }

    /// Lets time pass for every instance that is playing. A span that is not finite is ignored.
    pub fn advance(&mut self, seconds: f64) {
        if seconds.is_finite() {
            self.groups.values_mut().for_each(|group| group.advance(seconds));
        }
    }

    /// Whether [`Self::advance`] would change anything.
    pub fn is_moving(&self) -> bool {
        self.groups.values().any(Group::is_moving)
    }

    /// The box that holds everything visible as it is now. It looks at every part of every instance.
    pub fn bounds(&self) -> Aabb {
        let copies =
            self.groups.values().flat_map(|group| group.visible_copies().map(|copy| group.bounds(copy, |_| true)));
        copies.fold(Aabb::EMPTY, |all, bounds| all.union(&bounds))
    }
}
