//! The copies that have poses of their own, and how time moves those poses on.

use std::collections::HashMap;

use firepack::NodeId;
use rayon::prelude::*;

use super::dirty_ranges::DirtyRanges;
use super::lanes::LANES;
use super::playback::Playback;
use super::posing::{self, Job, Scratch};
use super::rig::Rig;

/// This is about a millisecond of posing. Smaller shares would spend more on waking threads than they save.
const FLOATS_PER_TASK: usize = 1_000_000;

/// The state of a copy that has a pose of its own.
#[derive(Debug)]
pub struct Animator {
    pub(super) copy: u32,
    pub playback: Playback,
    pub speed: f32,
    pub paused: bool,
    #[expect(
        clippy::box_collection,
        reason = "few animators have any, and the array of animators is walked every frame"
    )]
    pub visibility_overrides: Option<Box<HashMap<NodeId, bool>>>,
}

impl Animator {
    pub(super) fn new(copy: usize) -> Self {
        Self { copy: copy as u32, playback: Playback::default(), speed: 1.0, paused: false, visibility_overrides: None }
    }

    pub(super) fn moves(&self, rig: &Rig) -> bool {
        !self.paused && rig.selection(self.playback.clips).moves(&self.playback, self.speed)
    }

    /// Works out its whole pose afresh.
    pub(super) fn evaluate(&self, rig: &Rig, pose: &mut [f32], scratch: &mut Scratch) {
        evaluate_one(rig, Job::new(rig, &self.playback, 0), pose, scratch);
        if rig.animates_visibility || self.visibility_overrides.is_some() {
            posing::evaluate_visibility(rig, self.visibility_overrides.as_deref(), pose);
        }
    }
}

#[inline(never)]
fn evaluate_one(rig: &Rig, job: Job<'_>, poses: &mut [f32], scratch: &mut Scratch) {
    posing::evaluate(rig, &[job], poses, scratch);
}

/// Lets time pass. `poses` has one for each animator, and `changed` counts them from 1.
pub(super) fn advance(
    rig: &Rig,
    animators: &mut [Animator],
    seconds: f64,
    poses: &mut [f32],
    (changed, scratch): (&mut DirtyRanges, &mut Scratch),
) {
    let tasks = poses.len() / FLOATS_PER_TASK;
    if tasks < 2 {
        return advance_share(rig, (1, animators), seconds, poses, (changed, scratch));
    }
    let share = animators.len().div_ceil(tasks).next_multiple_of(LANES);
    let shares = animators.par_chunks_mut(share).zip(poses.par_chunks_mut(share * rig.pose_len)).enumerate();
    let shares = shares.map(|(number, (animators, poses))| {
        let mut changed = DirtyRanges::default();
        advance_share(rig, (1 + number * share, animators), seconds, poses, (&mut changed, &mut Scratch::default()));
        changed
    });
    shares.collect::<Vec<_>>().into_iter().for_each(|share| changed.append(share));
}

/// Takes the same steps whichever instructions it uses, so the poses are the same on every processor.
fn advance_share(
    rig: &Rig,
    animators: (usize, &mut [Animator]),
    seconds: f64,
    poses: &mut [f32],
    outputs: (&mut DirtyRanges, &mut Scratch),
) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe {
            with_avx2(
                #[inline(always)]
                || advance_each(rig, animators, seconds, poses, outputs),
            )
        };
    }
    advance_each(rig, animators, seconds, poses, outputs);
}

/// `first` is the number that `changed` has for the first of these animators.
#[inline(always)]
fn advance_each(
    rig: &Rig,
    (first, animators): (usize, &mut [Animator]),
    seconds: f64,
    poses: &mut [f32],
    (changed, scratch): (&mut DirtyRanges, &mut Scratch),
) {
    let at_rest = Playback::default();
    let (mut jobs, mut waiting) = ([Job::new(rig, &at_rest, 0); LANES], 0);
    let (mut clips, mut selection) = (at_rest.clips, jobs[0].selection);
    let mut moved = first..first;
    for (index, animator) in animators.iter_mut().enumerate() {
        if animator.playback.clips != clips {
            (clips, selection) = (animator.playback.clips, rig.selection(animator.playback.clips));
        }
        if animator.paused || !selection.moves(&animator.playback, animator.speed) {
            changed.mark_all(std::mem::replace(&mut moved, first + index + 1..first + index + 1));
            continue;
        }
        animator.playback.advance(seconds, animator.speed);
        moved.end += 1;
        let at = index * rig.pose_len;
        if rig.animates_visibility {
            animator.evaluate(rig, &mut poses[at..][..rig.pose_len], scratch);
            continue;
        }
        jobs[waiting] = Job { playback: &animator.playback, selection, at };
        waiting = (waiting + 1) % LANES;
        if waiting == 0 {
            posing::evaluate(rig, &jobs, poses, scratch);
        }
    }
    jobs[..waiting].iter().for_each(|&job| evaluate_one(rig, job, poses, scratch));
    changed.mark_all(moved);
}
