//! All the copies of one rig, in dense arrays.

use std::collections::BTreeSet;

use firepack::{Aabb, MaterialId, NodeId, Parameter, VariantId};
use glam::Affine3A;

use super::animator::{self, Animator};
use super::dirty_ranges::DirtyRanges;
use super::handles::{InstanceId, InstanceKey, PackId};
use super::markers::{self, MarkerEvent};
use super::placement::Placement;
use super::pose::Pose;
use super::posing::Scratch;
use super::rig::Rig;
use super::root_motion::Travel;
use super::steering::Steering;
use super::still::StillScene;
use super::visibility;
use crate::{Error, Result};

/// Each part of each copy takes 64 bytes of a buffer that must fit one allocation, for which 2 GiB is a common limit.
const MAX_PARTS: usize = 30_000_000;
/// All the poses of a group share one buffer, which has the same limit.
const MAX_POSE_BYTES: usize = 2 << 30;
/// A refit visits every copy, and waits until there has been a departure for each this many.
const COPIES_PER_DEPARTURE: usize = 256;

/// What the copies of a pack must have in common to share a rig, and to be drawn together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kind {
    pub root: Option<NodeId>,
    /// Without one, they follow the pack's.
    pub variant: Option<VariantId>,
    /// The nodes that no clip moves and the game has set, and the material values that it sets. A pose needs room for each.
    pub set_nodes: BTreeSet<NodeId>,
    pub set_materials: BTreeSet<(MaterialId, Parameter)>,
}

#[derive(Debug)]
pub struct Group {
    pub pack: PackId,
    pub kind: Kind,
    pub rig: Rig,
    pub copies: Vec<Placement>,
    pub(super) owners: Vec<InstanceKey>,
    /// The rest pose, then one for each animator.
    pub poses: Vec<f32>,
    animators: Vec<Animator>,
    pub dirty_copies: DirtyRanges,
    pub dirty_poses: DirtyRanges,
    /// Whether any copy's transform, or a joint that the game has set, has ever been a mirror.
    pub has_mirrored: bool,
    /// Holds the rest pose of every copy, wherever it has been since the last [refit](Self::refit).
    swept_rest_bounds: Aabb,
    /// How often a copy has moved or gone since then.
    departures: usize,
    rest_bounds: Aabb,
    pub still: StillScene,
    scratch: Scratch,
}

impl Group {
    pub fn new(pack: PackId, kind: Kind, rig: Rig) -> Self {
        let (mut rest, mut scratch) = (vec![0.0; rig.pose_len], Scratch::default());
        Animator::default().evaluate(&rig, &mut rest, &mut scratch);
        visibility::evaluate(&rig, None, None, &mut rest);
        Self {
            pack,
            kind,
            rest_bounds: Pose { rig: &rig, floats: &rest, steering: None }.loose_bounds(Affine3A::IDENTITY),
            rig,
            copies: Vec::new(),
            owners: Vec::new(),
            poses: rest,
            animators: Vec::new(),
            dirty_copies: DirtyRanges::default(),
            dirty_poses: DirtyRanges::default(),
            has_mirrored: false,
            swept_rest_bounds: Aabb::EMPTY,
            departures: 0,
            still: StillScene::default(),
            scratch,
        }
    }

    pub fn check_room(&self) -> Result<()> {
        let (copies, parts) = (self.copies.len() + 1, self.rig.parts.len().max(1));
        if copies.saturating_mul(parts) > MAX_PARTS {
            return Err(Error::Limit(format!(
                "{copies} copies of {parts} parts pass the limit of {MAX_PARTS} parts for one pack"
            )));
        }
        Ok(())
    }

    pub fn check_room_for_pose(&self) -> Result<()> {
        if (self.poses.len() + self.rig.pose_len) * size_of::<f32>() > MAX_POSE_BYTES {
            return Err(Error::Limit(format!(
                "the poses of {} animated copies pass the limit of {} MiB for one pack",
                self.animators.len() + 1,
                MAX_POSE_BYTES >> 20
            )));
        }
        Ok(())
    }

    pub(super) fn add(&mut self, owner: InstanceKey, transform: Affine3A) {
        self.adopt(owner, Placement::new(transform * Affine3A::from_translation(-self.rig.origin)), None);
    }

    /// Takes a copy with all its state. There must be room for it and for its pose.
    pub(super) fn adopt(&mut self, owner: InstanceKey, placement: Placement, animator: Option<Animator>) {
        let (copy, before) = (self.copies.len(), self.still.now);
        self.copies.push(Placement { pose: 0, ..placement });
        self.owners.push(owner);
        self.copy_mut(copy);
        self.enclose(copy);
        self.still.before_spawn = Some((owner, before));
        if let Some(animator) = animator {
            self.add_animator(copy, animator);
            let (rig, at) = (&self.rig, self.poses.len() - self.rig.pose_len);
            let animator = &self.animators[self.animators.len() - 1];
            animator.evaluate(rig, &mut self.poses[at..], &mut self.scratch);
            visibility::evaluate(rig, animator.steering.as_deref(), None, &mut self.poses[at..]);
        }
    }

    /// Moves the last copy into the place of the one that goes, and returns the state of the latter.
    pub(super) fn remove(&mut self, copy: usize) -> (Placement, Option<Animator>) {
        self.touch(copy);
        let animator = self.remove_animator(copy);
        let placement = self.copies.swap_remove(copy);
        self.owners.swap_remove(copy);
        self.departures += 1;
        if let Some(moved) = self.copies.get(copy) {
            if let Some(animator) = self.animator_index_of(moved) {
                self.animators[animator].copy = copy as u32;
            }
            self.dirty_copies.mark(copy);
        }
        (placement, animator)
    }

    pub fn place(&mut self, copy: usize, transform: Affine3A) {
        self.place_scene(copy, transform * Affine3A::from_translation(-self.rig.origin));
    }

    fn place_scene(&mut self, copy: usize, world_from_scene: Affine3A) {
        if self.copies[copy].world_from_scene != world_from_scene {
            self.copy_mut(copy).world_from_scene = world_from_scene;
            self.enclose(copy);
            self.departures += 1;
        }
    }

    /// Widens what is known of all the copies to hold for this one.
    fn enclose(&mut self, copy: usize) {
        let Placement { world_from_scene, is_dynamic, .. } = self.copies[copy];
        let matrix = world_from_scene.to_cols_array_2d();
        if !is_dynamic {
            self.still.now.bounds = self.still.now.bounds.union(&self.rig.still_bounds.transformed(&matrix));
        }
        self.has_mirrored |= world_from_scene.matrix3.determinant() < 0.0;
        self.swept_rest_bounds = self.swept_rest_bounds.union(&self.rest_bounds.transformed(&matrix));
    }

    /// Shrinks the boxes that shadows and bounced light are fitted to, so that a bullet that flew far does not blur them for good.
    pub fn refit(&mut self) {
        if self.departures > 0 && self.departures * COPIES_PER_DEPARTURE >= self.copies.len() {
            (self.swept_rest_bounds, self.still.now.bounds, self.departures) = (Aabb::EMPTY, Aabb::EMPTY, 0);
            (0..self.copies.len()).for_each(|copy| self.enclose(copy));
        }
    }

    /// For changing its switches.
    pub(super) fn copy_mut(&mut self, copy: usize) -> &mut Placement {
        self.touch(copy);
        self.dirty_copies.mark(copy);
        &mut self.copies[copy]
    }

    /// Notes that the game has changed where a copy is, or what it shows.
    pub(super) fn touch(&mut self, copy: usize) {
        if !self.copies[copy].is_dynamic {
            self.still.change();
        }
    }

    pub(super) fn set_dynamic(&mut self, copy: usize, is_dynamic: bool) {
        if std::mem::replace(&mut self.copies[copy].is_dynamic, is_dynamic) != is_dynamic {
            if is_dynamic {
                self.still.take_out(self.owners[copy]);
            }
            self.copy_mut(copy);
            self.enclose(copy);
            self.departures += 1;
        }
    }

    pub fn rest_pose(&self) -> Pose<'_> {
        Pose { rig: &self.rig, floats: &self.poses[..self.rig.pose_len], steering: None }
    }

    #[inline]
    pub fn pose(&self, copy: &Placement) -> Pose<'_> {
        let floats = &self.poses[copy.pose as usize * self.rig.pose_len..][..self.rig.pose_len];
        let animator = self.animator_index_of(copy).and_then(|index| self.animators.get(index));
        Pose { rig: &self.rig, floats, steering: animator.and_then(|animator| animator.steering.as_deref()) }
    }

    pub fn visible_copies(&self) -> impl Iterator<Item = &Placement> {
        self.copies.iter().filter(|copy| copy.is_visible)
    }

    fn animator_index_of(&self, copy: &Placement) -> Option<usize> {
        (copy.pose as usize).checked_sub(1)
    }

    pub fn animator(&self, copy: usize) -> Option<&Animator> {
        self.animator_index_of(&self.copies[copy]).map(|animator| &self.animators[animator])
    }

    pub(super) fn give_own_pose(&mut self, copy: usize) -> Result<()> {
        if self.copies[copy].pose == 0 {
            self.check_room_for_pose()?;
            self.add_animator(copy, Animator::default());
        }
        Ok(())
    }

    fn add_animator(&mut self, copy: usize, animator: Animator) {
        self.animators.push(Animator { copy: copy as u32, ..animator });
        self.poses.extend_from_within(..self.rig.pose_len);
        self.copies[copy].pose = self.animators.len() as u32;
        self.dirty_copies.mark(copy);
        self.dirty_poses.mark(self.animators.len());
    }

    /// Changes the state of a copy that has its own pose, and brings that pose up to date.
    pub(super) fn update_animator(&mut self, copy: usize, change: impl FnOnce(&mut Animator)) {
        let (index, len) = (self.copies[copy].pose as usize, self.rig.pose_len);
        let (animator, pose) = (&mut self.animators[index - 1], &mut self.poses[index * len..][..len]);
        change(animator);
        animator.evaluate(&self.rig, pose, &mut self.scratch);
        self.dirty_poses.mark(index);
    }

    /// For changes that leave the pose of a copy, which has its own, as it is.
    pub(super) fn steering_mut(&mut self, copy: usize) -> &mut Steering {
        self.animators[self.copies[copy].pose as usize - 1].steering_mut()
    }

    /// For a copy that has its own pose.
    pub(super) fn set_node_visible(&mut self, copy: usize, node: NodeId, visible: bool) {
        let (index, len) = (self.copies[copy].pose as usize, self.rig.pose_len);
        let steering = self.animators[index - 1].steering_mut();
        if steering.visibility.insert(node, visible) != Some(visible) && self.rig.includes(node) {
            visibility::evaluate(&self.rig, Some(steering), Some(node), &mut self.poses[index * len..][..len]);
            self.dirty_poses.mark(index);
            self.touch(copy);
        }
    }

    fn remove_animator(&mut self, copy: usize) -> Option<Animator> {
        let (index, len) = (self.animator_index_of(&self.copies[copy])?, self.rig.pose_len);
        let last = self.poses.len() - len;
        self.poses.copy_within(last.., (index + 1) * len);
        self.poses.truncate(last);
        let animator = self.animators.swap_remove(index);
        if let Some(moved) = self.animators.get(index) {
            self.copies[moved.copy as usize].pose = index as u32 + 1;
            self.dirty_copies.mark(moved.copy as usize);
            self.dirty_poses.mark(index + 1);
        }
        Some(animator)
    }

    pub fn is_moving(&self) -> bool {
        self.animators.iter().any(|animator| animator.moves(&self.rig))
    }

    pub fn advance(&mut self, seconds: f64, events: &mut Vec<MarkerEvent>) {
        if self.rig.has_events {
            (0..self.animators.len()).for_each(|index| self.look_ahead(index, seconds, events));
        }
        let poses = &mut self.poses[self.rig.pose_len..];
        animator::advance(&self.rig, &mut self.animators, seconds, poses, (&mut self.dirty_poses, &mut self.scratch));
    }

    /// Finds the markers and the root motion that the next `seconds` hold for an animator.
    fn look_ahead(&mut self, index: usize, seconds: f64, events: &mut Vec<MarkerEvent>) {
        let (animator, mut travel) = (&mut self.animators[index], Travel::default());
        let copy = animator.copy as usize;
        if animator.moves(&self.rig) {
            let instance = InstanceId { world: self.pack.world, key: self.owners[copy] };
            markers::collect(animator, &self.rig, seconds, instance, events);
            travel = Travel::of(animator, &self.rig, seconds);
        }
        if !travel.is_none() || animator.steering.is_some() {
            animator.steering_mut().travel = travel;
            if animator.steering_mut().follows_root_motion && !travel.is_none() {
                let moved = self.copies[copy].world_from_scene.as_daffine3() * travel.in_scene(&self.rig.model);
                Some(moved.as_affine3a()).filter(Affine3A::is_finite).inspect(|moved| self.place_scene(copy, *moved));
            }
        }
    }

    /// A box that holds every copy. Its cost grows with the animated copies only.
    pub fn loose_bounds(&self) -> Aabb {
        let posed = self.animators.iter().map(|animator| &self.copies[animator.copy as usize]);
        posed.fold(self.swept_rest_bounds, |all, copy| all.union(&self.pose(copy).loose_bounds(copy.world_from_scene)))
    }

    /// The box around those of one copy's `parts` that are visible.
    pub fn bounds(&self, copy: &Placement, parts: impl Iterator<Item = usize>) -> Aabb {
        let (pose, matrix) = (self.pose(copy), copy.world_from_scene);
        // In a crowd, one copy's margin hardly shows, and working each out afresh would take seconds.
        let bounds_of = if self.copies.len() <= 100 { Pose::tight_part_bounds } else { Pose::part_bounds };
        let boxes =
            parts.filter(|part| pose.shows_part(*part)).map(|part| bounds_of(&pose, &self.rig.parts[part], matrix));
        // Transforms that are each finite can overflow together.
        let boxes = boxes.filter(|bounds| bounds.min.iter().chain(&bounds.max).all(|number| number.is_finite()));
        boxes.fold(Aabb::EMPTY, |all, bounds| all.union(&bounds))
    }
}
