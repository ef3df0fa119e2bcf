//! All the copies of one rig, in dense arrays that the GPU mirrors.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use firepack::{Aabb, NodeId};
use glam::Affine3A;
use rayon::prelude::*;

use super::changes::Changes;
use super::playback::Playback;
use super::pose::{self, Pose, Rows, Scratch};
use super::rig::Rig;
use super::{InstanceKey, PackId};
use crate::constants::{CASTS_SHADOW, VISIBLE};
use crate::{Error, Result};

/// Each takes 64 bytes of a buffer that must fit one allocation, for which 2 GiB is a common limit.
const MOST_PARTS: usize = 30_000_000;
/// Of all the poses of a group, for the same reason.
const MOST_POSE_BYTES: usize = 2 << 30;
/// About a millisecond of posing. Smaller shares would spend more on waking threads than they save.
const NUMBERS_PER_TASK: usize = 400_000;

/// `Copy` in `cull.comp`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct CopyRecord {
    pub world_from_scene: Rows,
    pub flags: u32,
    /// 0 is the rest pose, which all copies share that have no actor.
    pub pose: u32,
    spare: [u32; 2],
}

impl CopyRecord {
    pub fn matrix(&self) -> Affine3A {
        pose::from_rows(&self.world_from_scene)
    }
}

/// The state of a copy that has a pose of its own.
#[derive(Debug)]
pub struct Actor {
    copy: u32,
    pub playback: Playback,
    pub speed: f32,
    pub paused: bool,
    /// Whether the clock has run since the pose was worked out.
    behind: bool,
    #[expect(clippy::box_collection, reason = "few actors have any, and the array of actors is walked every frame")]
    pub switches: Option<Box<HashMap<NodeId, bool>>>,
}

impl Actor {
    fn moves(&self, rig: &Rig) -> bool {
        !self.paused && rig.channels.moves(&rig.model, &self.playback, self.speed)
    }

    #[inline]
    fn evaluate(&self, rig: &Rig, pose: &mut [f32], scratch: &mut Scratch) {
        pose::evaluate(rig, &self.playback, pose, scratch);
        if rig.animates_visibility {
            pose::evaluate_visibility(rig, self.switches.as_deref(), pose);
        }
    }
}

#[derive(Debug)]
pub struct Group {
    pub pack: PackId,
    pub rig: Rig,
    pub copies: Vec<CopyRecord>,
    pub(super) owners: Vec<InstanceKey>,
    /// The rest pose, then one for each actor.
    pub poses: Vec<f32>,
    actors: Vec<Actor>,
    pub changed_copies: Changes,
    pub changed_poses: Changes,
    /// Whether any copy's transform has ever been a mirror.
    pub has_mirrored: bool,
    /// Holds the rest pose of every copy, wherever it has been. Shrinking it would take a look at them all.
    rest_reach: Aabb,
    rest_bounds: Aabb,
    scratch: Scratch,
}

impl Group {
    pub fn new(pack: PackId, rig: Rig) -> Self {
        let (mut rest, mut scratch) = (vec![0.0; rig.pose_len], Scratch::default());
        pose::evaluate(&rig, &Playback::default(), &mut rest, &mut scratch);
        pose::evaluate_visibility(&rig, None, &mut rest);
        Self {
            pack,
            rest_bounds: Pose { rig: &rig, numbers: &rest }.loose_bounds(Affine3A::IDENTITY),
            rig,
            copies: Vec::new(),
            owners: Vec::new(),
            poses: rest,
            actors: Vec::new(),
            changed_copies: Changes::default(),
            changed_poses: Changes::default(),
            has_mirrored: false,
            rest_reach: Aabb::EMPTY,
            scratch,
        }
    }

    pub fn check_room(&self) -> Result<()> {
        let (copies, parts) = (self.copies.len() + 1, self.rig.parts.len().max(1));
        if copies.saturating_mul(parts) > MOST_PARTS {
            return Err(Error::Limit(format!(
                "{copies} copies of {parts} parts pass the limit of {MOST_PARTS} parts for one pack"
            )));
        }
        Ok(())
    }

    /// Whether [`Self::direct`] can give `copy` a pose of its own.
    pub fn check_room_to_direct(&self, copy: usize) -> Result<()> {
        if self.copies[copy].pose == 0 && (self.poses.len() + self.rig.pose_len) * size_of::<f32>() > MOST_POSE_BYTES {
            return Err(Error::Limit(format!(
                "the poses of {} animated copies pass the limit of {} MiB for one pack",
                self.actors.len() + 1,
                MOST_POSE_BYTES >> 20
            )));
        }
        Ok(())
    }

    pub(super) fn add(&mut self, owner: InstanceKey, transform: Affine3A) {
        self.copies.push(CopyRecord { flags: VISIBLE | CASTS_SHADOW, ..Zeroable::zeroed() });
        self.owners.push(owner);
        self.place(self.copies.len() - 1, transform);
    }

    /// The last copy takes the place of the one that goes; its owner is returned.
    pub(super) fn remove(&mut self, copy: usize) -> Option<InstanceKey> {
        self.remove_actor(copy);
        self.copies.swap_remove(copy);
        self.owners.swap_remove(copy);
        if let Some(actor) = self.actor_index_of(self.copies.get(copy)?) {
            self.actors[actor].copy = copy as u32;
        }
        self.changed_copies.mark(copy);
        Some(self.owners[copy])
    }

    pub fn place(&mut self, copy: usize, transform: Affine3A) {
        let world_from_scene = transform * Affine3A::from_translation(-self.rig.origin);
        self.copies[copy].world_from_scene = pose::to_rows(world_from_scene);
        self.has_mirrored |= transform.matrix3.determinant() < 0.0;
        self.rest_reach = self.rest_reach.union(&self.rest_bounds.transformed(&world_from_scene.to_cols_array_2d()));
        self.changed_copies.mark(copy);
    }

    pub fn set_flag(&mut self, copy: usize, flag: u32, on: bool) {
        let flags = &mut self.copies[copy].flags;
        *flags = if on { *flags | flag } else { *flags & !flag };
        self.changed_copies.mark(copy);
    }

    pub fn rest_pose(&self) -> Pose<'_> {
        Pose { rig: &self.rig, numbers: &self.poses[..self.rig.pose_len] }
    }

    pub fn pose(&self, copy: &CopyRecord) -> Pose<'_> {
        Pose { rig: &self.rig, numbers: &self.poses[copy.pose as usize * self.rig.pose_len..][..self.rig.pose_len] }
    }

    pub fn visible_copies(&self) -> impl Iterator<Item = &CopyRecord> {
        self.copies.iter().filter(|copy| copy.flags & VISIBLE != 0)
    }

    fn actor_index_of(&self, copy: &CopyRecord) -> Option<usize> {
        (copy.pose as usize).checked_sub(1)
    }

    pub fn actor(&self, copy: usize) -> Option<&Actor> {
        self.actor_index_of(&self.copies[copy]).map(|actor| &self.actors[actor])
    }

    /// Changes a copy's state, giving it a pose of its own if it has none, and brings that pose up to date.
    pub fn direct(&mut self, copy: usize, change: impl FnOnce(&mut Actor)) {
        let len = self.rig.pose_len;
        if self.copies[copy].pose == 0 {
            let playback = Playback::default();
            self.actors.push(Actor {
                copy: copy as u32,
                playback,
                speed: 1.0,
                paused: false,
                behind: false,
                switches: None,
            });
            self.poses.extend_from_within(..len);
            self.copies[copy].pose = self.actors.len() as u32;
            self.changed_copies.mark(copy);
        }
        let index = self.copies[copy].pose as usize;
        let (actor, pose) = (&mut self.actors[index - 1], &mut self.poses[index * len..][..len]);
        change(actor);
        actor.evaluate(&self.rig, pose, &mut self.scratch);
        if actor.switches.is_some() && !self.rig.animates_visibility {
            pose::evaluate_visibility(&self.rig, actor.switches.as_deref(), pose);
        }
        self.changed_poses.mark(index);
    }

    fn remove_actor(&mut self, copy: usize) {
        let Some(index) = self.actor_index_of(&self.copies[copy]) else { return };
        let len = self.rig.pose_len;
        let last = self.poses.len() - len;
        self.poses.copy_within(last.., (index + 1) * len);
        self.poses.truncate(last);
        self.actors.swap_remove(index);
        if let Some(moved) = self.actors.get(index) {
            self.copies[moved.copy as usize].pose = index as u32 + 1;
            self.changed_copies.mark(moved.copy as usize);
            self.changed_poses.mark(index + 1);
        }
    }

    pub fn is_moving(&self) -> bool {
        self.actors.iter().any(|actor| actor.moves(&self.rig))
    }

    pub fn advance(&mut self, seconds: f64) {
        let (rig, len) = (&self.rig, self.rig.pose_len);
        let mut moved = 0;
        for (index, actor) in self.actors.iter_mut().enumerate() {
            actor.behind = actor.moves(rig);
            if actor.behind {
                actor.playback.advance(seconds, actor.speed);
                self.changed_poses.mark(index + 1);
                moved += 1;
            }
        }
        let catch_up = |actors: &[Actor], poses: &mut [f32], scratch: &mut Scratch| {
            for (actor, pose) in actors.iter().zip(poses.chunks_exact_mut(len)).filter(|(actor, _)| actor.behind) {
                actor.evaluate(rig, pose, scratch);
            }
        };
        let (poses, tasks) = (&mut self.poses[len..], moved * len / NUMBERS_PER_TASK);
        if tasks < 2 {
            return catch_up(&self.actors, poses, &mut self.scratch);
        }
        let share = self.actors.len().div_ceil(tasks);
        let shares = self.actors.par_chunks(share).zip(poses.par_chunks_mut(share * len));
        shares.for_each(|(actors, poses)| catch_up(actors, poses, &mut Scratch::default()));
    }

    /// Holds every copy, at a cost that grows with the actors only.
    pub fn loose_bounds(&self) -> Aabb {
        let posed = self.actors.iter().map(|actor| &self.copies[actor.copy as usize]);
        posed.fold(self.rest_reach, |all, copy| all.union(&self.pose(copy).loose_bounds(copy.matrix())))
    }

    /// Of the visible parts of one copy whose nodes `is_wanted`.
    pub fn bounds(&self, copy: &CopyRecord, is_wanted: impl Fn(NodeId) -> bool) -> Aabb {
        let (pose, matrix) = (self.pose(copy), copy.matrix());
        let parts =
            self.rig.parts.iter().enumerate().filter(|(index, part)| pose.shows_part(*index) && is_wanted(part.node));
        let boxes = parts.map(|(_, part)| pose.part_bounds(part, matrix));
        // Transforms that are each finite can overflow together.
        let boxes = boxes.filter(|bounds| bounds.min.iter().chain(&bounds.max).all(|number| number.is_finite()));
        boxes.fold(Aabb::EMPTY, |all, bounds| all.union(&bounds))
    }
}
