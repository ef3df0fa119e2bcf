//! The copies that have poses of their own, and how time moves those poses on.

use rayon::prelude::*;

use super::dirty_ranges::DirtyRanges;
use super::lanes::LANES;
use super::playback::Playback;
use super::posing::{self, Job, Scratch};
use super::rig::Rig;
use super::steering::{Blend, Steering};
use super::visibility;

/// This is about a millisecond of posing. Smaller shares would spend more on waking threads than they save.
const FLOATS_PER_TASK: usize = 1_000_000;

/// The state of a copy that has a pose of its own.
#[derive(Debug, Default)]
pub struct Animator {
    pub(super) copy: u32,
    /// That of its first layer.
    pub playback: Playback,
    pub paused: bool,
    /// Few animators have any, and the array of animators is walked every frame.
    pub steering: Option<Box<Steering>>,
}

impl Animator {
    pub fn steering_mut(&mut self) -> &mut Steering {
        self.steering.get_or_insert_default()
    }

    /// From the first layer up.
    pub fn layers(&self) -> impl Iterator<Item = (&Playback, &Blend)> {
        let first = (&self.playback, self.steering.as_ref().map_or(Blend::WHOLE, |steering| &steering.first_blend));
        let higher = self.steering.iter().flat_map(|steering| &steering.higher_layers);
        std::iter::once(first).chain(higher.map(|(playback, blend)| (playback, blend)))
    }

    pub fn playback_mut(&mut self, layer: usize) -> &mut Playback {
        if layer == 0 { &mut self.playback } else { &mut self.higher_layer(layer).0 }
    }

    pub fn blend_mut(&mut self, layer: usize) -> &mut Blend {
        if layer == 0 { &mut self.steering_mut().first_blend } else { &mut self.higher_layer(layer).1 }
    }

    fn higher_layer(&mut self, layer: usize) -> &mut (Playback, Blend) {
        let layers = &mut self.steering_mut().higher_layers;
        layers.resize_with(layers.len().max(layer), Default::default);
        &mut layers[layer - 1]
    }

    /// Whether its nodes follow one cue, which can be sampled beside those of other copies.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        let Playback { cue, .. } = &self.playback;
        !self.playback.is_fading()
            && (cue.looping || cue.last_loop == 0.0)
            && self.steering.as_ref().is_none_or(|steering| !steering.moves_nodes())
    }

    pub(super) fn moves(&self, rig: &Rig) -> bool {
        !self.paused && self.layers().any(|(playback, _)| rig.selection(playback.cue.clips).moves(playback))
    }

    /// Returns whether any of them moved.
    #[cold]
    fn advance_higher_layers(&mut self, rig: &Rig, seconds: f64) -> bool {
        let mut any_moved = false;
        for (playback, _) in self.steering.iter_mut().flat_map(|steering| &mut steering.higher_layers) {
            let moves = !self.paused && rig.selection(playback.cue.clips).moves(playback);
            if moves {
                playback.advance(seconds)
            } else {
                playback.wait()
            }
            any_moved |= moves;
        }
        any_moved
    }

    /// Works out its pose afresh. The hidden bits stay, unless clips can change them.
    pub(super) fn evaluate(&self, rig: &Rig, pose: &mut [f32], scratch: &mut Scratch) {
        evaluate_one(rig, Job::new(rig, self, 0), pose, scratch);
        if rig.animates_visibility {
            visibility::evaluate(rig, self.steering.as_deref(), None, pose);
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
    let at_rest = Animator::default();
    let (mut jobs, mut waiting) = ([Job::new(rig, &at_rest, 0); LANES], 0);
    let (mut clips, mut selection) = (at_rest.playback.cue.clips, jobs[0].selection);
    let mut moved = first..first;
    for (index, animator) in animators.iter_mut().enumerate() {
        if animator.playback.cue.clips != clips {
            (clips, selection) = (animator.playback.cue.clips, rig.selection(animator.playback.cue.clips));
        }
        let first_moves = !animator.paused && selection.moves(&animator.playback);
        let higher_moved = animator.steering.is_some() && animator.advance_higher_layers(rig, seconds);
        if first_moves {
            animator.playback.advance(seconds)
        } else {
            animator.playback.wait()
        }
        if !first_moves && !higher_moved {
            changed.mark_all(std::mem::replace(&mut moved, first + index + 1..first + index + 1));
            continue;
        }
        moved.end += 1;
        let at = index * rig.pose_len;
        if rig.animates_visibility {
            animator.evaluate(rig, &mut poses[at..][..rig.pose_len], scratch);
            continue;
        }
        jobs[waiting] = Job { animator, selection, at };
        waiting = (waiting + 1) % LANES;
        if waiting == 0 {
            posing::evaluate(rig, &jobs, poses, scratch);
        }
    }
    jobs[..waiting].iter().for_each(|&job| evaluate_one(rig, job, poses, scratch));
    changed.mark_all(moved);
}
