//! All the copies of one rig, in dense arrays.

use firepack::{Aabb, NodeId};
use glam::Affine3A;

use super::animator::{self, Animator};
use super::dirty_ranges::DirtyRanges;
use super::handles::{InstanceKey, PackId};
use super::pose::Pose;
use super::posing::{self, Scratch};
use super::rig::Rig;
use crate::{Error, Result};

/// Each part of each copy takes 64 bytes of a buffer that must fit one allocation, for which 2 GiB is a common limit.
const MAX_PARTS: usize = 30_000_000;
/// All the poses of a group share one buffer, which has the same limit.
const MAX_POSE_BYTES: usize = 2 << 30;

/// Where one copy stands, and how it shows.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub world_from_scene: Affine3A,
    pub is_visible: bool,
    pub casts_shadow: bool,
    /// 0 is the rest pose, which all copies share that have no animator.
    pub pose: u32,
}

#[derive(Debug)]
pub struct Group {
    pub pack: PackId,
    pub rig: Rig,
    pub copies: Vec<Placement>,
    pub(super) owners: Vec<InstanceKey>,
    /// The rest pose, then one for each animator.
    pub poses: Vec<f32>,
    animators: Vec<Animator>,
    pub dirty_copies: DirtyRanges,
    pub dirty_poses: DirtyRanges,
    /// Whether any copy's transform has ever been a mirror.
    pub has_mirrored: bool,
    /// Holds the rest pose of every copy, wherever it has been. It never shrinks, since that would mean visiting them all.
    swept_rest_bounds: Aabb,
    rest_bounds: Aabb,
    /// The same for the parts that no clip moves.
    pub swept_still_bounds: Aabb,
    /// Counts the changes that the game has made to where its copies are, and to what they show.
    pub revision: u64,
    scratch: Scratch,
}

impl Group {
    pub fn new(pack: PackId, rig: Rig) -> Self {
        let (mut rest, mut scratch) = (vec![0.0; rig.pose_len], Scratch::default());
        Animator::new(0).evaluate(&rig, &mut rest, &mut scratch);
        posing::evaluate_visibility(&rig, None, &mut rest);
        Self {
            pack,
            rest_bounds: Pose { rig: &rig, floats: &rest }.loose_bounds(Affine3A::IDENTITY),
            rig,
            copies: Vec::new(),
            owners: Vec::new(),
            poses: rest,
            animators: Vec::new(),
            dirty_copies: DirtyRanges::default(),
            dirty_poses: DirtyRanges::default(),
            has_mirrored: false,
            swept_rest_bounds: Aabb::EMPTY,
            swept_still_bounds: Aabb::EMPTY,
            revision: 0,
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

    /// Whether [`Self::update_animator`] can give `copy` a pose of its own.
    pub fn check_room_to_animate(&self, copy: usize) -> Result<()> {
        if self.copies[copy].pose == 0 && (self.poses.len() + self.rig.pose_len) * size_of::<f32>() > MAX_POSE_BYTES {
            return Err(Error::Limit(format!(
                "the poses of {} animated copies pass the limit of {} MiB for one pack",
                self.animators.len() + 1,
                MAX_POSE_BYTES >> 20
            )));
        }
        Ok(())
    }

    pub(super) fn add(&mut self, owner: InstanceKey, transform: Affine3A) {
        self.copies.push(Placement { world_from_scene: transform, is_visible: true, casts_shadow: true, pose: 0 });
        self.owners.push(owner);
        self.place(self.copies.len() - 1, transform);
    }

    /// Moves the last copy into the place of the one that goes, and returns the owner of the moved one.
    pub(super) fn remove(&mut self, copy: usize) -> Option<InstanceKey> {
        self.revision += 1;
        self.remove_animator(copy);
        self.copies.swap_remove(copy);
        self.owners.swap_remove(copy);
        if let Some(animator) = self.animator_index_of(self.copies.get(copy)?) {
            self.animators[animator].copy = copy as u32;
        }
        self.dirty_copies.mark(copy);
        Some(self.owners[copy])
    }

    pub fn place(&mut self, copy: usize, transform: Affine3A) {
        let world_from_scene = transform * Affine3A::from_translation(-self.rig.origin);
        self.copies[copy].world_from_scene = world_from_scene;
        self.has_mirrored |= transform.matrix3.determinant() < 0.0;
        let matrix = world_from_scene.to_cols_array_2d();
        self.swept_rest_bounds = self.swept_rest_bounds.union(&self.rest_bounds.transformed(&matrix));
        self.swept_still_bounds = self.swept_still_bounds.union(&self.rig.still_bounds.transformed(&matrix));
        self.revision += 1;
        self.dirty_copies.mark(copy);
    }

    /// For changing its switches.
    pub(super) fn copy_mut(&mut self, copy: usize) -> &mut Placement {
        self.revision += 1;
        self.dirty_copies.mark(copy);
        &mut self.copies[copy]
    }

    pub fn rest_pose(&self) -> Pose<'_> {
        Pose { rig: &self.rig, floats: &self.poses[..self.rig.pose_len] }
    }

    pub fn pose(&self, copy: &Placement) -> Pose<'_> {
        Pose { rig: &self.rig, floats: &self.poses[copy.pose as usize * self.rig.pose_len..][..self.rig.pose_len] }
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

    /// Changes a copy's state, giving it a pose of its own if it has none, and brings that pose up to date.
    pub fn update_animator(&mut self, copy: usize, change: impl FnOnce(&mut Animator)) {
        let len = self.rig.pose_len;
        if self.copies[copy].pose == 0 {
            self.animators.push(Animator::new(copy));
            self.poses.extend_from_within(..len);
            self.copies[copy].pose = self.animators.len() as u32;
            self.dirty_copies.mark(copy);
        }
        let index = self.copies[copy].pose as usize;
        let (animator, pose) = (&mut self.animators[index - 1], &mut self.poses[index * len..][..len]);
        change(animator);
        animator.evaluate(&self.rig, pose, &mut self.scratch);
        self.dirty_poses.mark(index);
    }

    fn remove_animator(&mut self, copy: usize) {
        let Some(index) = self.animator_index_of(&self.copies[copy]) else { return };
        let len = self.rig.pose_len;
        let last = self.poses.len() - len;
        self.poses.copy_within(last.., (index + 1) * len);
        self.poses.truncate(last);
        self.animators.swap_remove(index);
        if let Some(moved) = self.animators.get(index) {
            self.copies[moved.copy as usize].pose = index as u32 + 1;
            self.dirty_copies.mark(moved.copy as usize);
            self.dirty_poses.mark(index + 1);
        }
    }

    pub fn is_moving(&self) -> bool {
        self.animators.iter().any(|animator| animator.moves(&self.rig))
    }

    pub fn advance(&mut self, seconds: f64) {
        let poses = &mut self.poses[self.rig.pose_len..];
        animator::advance(&self.rig, &mut self.animators, seconds, poses, (&mut self.dirty_poses, &mut self.scratch));
    }

    /// A box that holds every copy. Its cost grows with the animated copies only.
    pub fn loose_bounds(&self) -> Aabb {
        let posed = self.animators.iter().map(|animator| &self.copies[animator.copy as usize]);
        posed.fold(self.swept_rest_bounds, |all, copy| all.union(&self.pose(copy).loose_bounds(copy.world_from_scene)))
    }

    /// The box around those visible parts of one copy whose nodes pass `is_wanted`.
    pub fn bounds(&self, copy: &Placement, is_wanted: impl Fn(NodeId) -> bool) -> Aabb {
        let (pose, matrix) = (self.pose(copy), copy.world_from_scene);
        let parts =
            self.rig.parts.iter().enumerate().filter(|(index, part)| pose.shows_part(*index) && is_wanted(part.node));
        // In a crowd, one copy's margin hardly shows, and working each out afresh would take seconds.
        let bounds_of = if self.copies.len() <= 100 { Pose::tight_part_bounds } else { Pose::part_bounds };
        let boxes = parts.map(|(_, part)| bounds_of(&pose, part, matrix));
        // Transforms that are each finite can overflow together.
        let boxes = boxes.filter(|bounds| bounds.min.iter().chain(&bounds.max).all(|number| number.is_finite()));
        boxes.fold(Aabb::EMPTY, |all, bounds| all.union(&bounds))
    }
}
