//! The markers that an instance's clips pass while time does.

use firepack::{ClipId, Marker};

use super::animator::Animator;
use super::playback::Pace;
use super::rig::Rig;
use crate::InstanceId;

/// One step of time reports a marker this often at most, however many loops it holds.
const MOST_LOOPS: f64 = 64.0;

/// A clip has passed one of its [markers](Marker). See [`World::events`](crate::World::events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkerEvent {
    /// The instance that plays the clip.
    pub instance: InstanceId,
    /// The layer that it plays in.
    pub layer: usize,
    /// The clip.
    pub clip: ClipId,
    /// The marker's name.
    pub name: String,
    /// The clip's share in its layer, times the layer's weight. In a fade, both clips report their markers, and a game that
    /// wants one footstep takes those above a half.
    pub weight: f32,
    /// How far into the step of time it came, from 0 to 1.
    pub at: f32,
}

/// Adds the markers that the next `seconds` will pass.
pub fn collect(animator: &Animator, rig: &Rig, seconds: f64, instance: InstanceId, events: &mut Vec<MarkerEvent>) {
    for (layer, (playback, blend)) in animator.layers().enumerate() {
        let (mut left, seconds) = (blend.weight, rig.selection(playback.cue.clips).share_of(playback, seconds));
        for fade in playback.fades().rev() {
            let (cue, weight) = (fade.cue, left * fade.mean_progress(seconds));
            left -= weight;
            for &id in rig.selection(cue.clips).clips.iter().filter(|_| weight > 0.0) {
                let clip = &rig.model.animations.clips[id.index()];
                let clocks = [cue.time, cue.after(seconds, playback.speed)];
                let [from, to] = clocks.map(|clock| cue.unwound(clock, Pace::of(clip)));
                // The end of one loop and the start of the next come at the same time, and are to come in this order.
                let is_last = |marker: &&Marker| marker.time == if to < from { 0.0 } else { clip.duration };
                let others = clip.markers.iter().filter(|marker| !is_last(marker));
                for marker in clip.markers.iter().filter(is_last).chain(others) {
                    let passed = passes(marker.time.into(), clip.duration.into(), [from, to], cue.looping);
                    events.extend(passed.map(|time| {
                        let at = ((time - from) / ((clocks[1] - clocks[0]) * f64::from(clip.speed))) as f32;
                        let name = marker.name.clone();
                        MarkerEvent { instance, layer, clip: id, name, weight, at: at.clamp(0.0, 1.0) }
                    }));
                }
            }
        }
    }
}

/// The times at which a clip that runs from `from` to `to` is at `marker`, in any of its loops.
///
/// A marker counts when the clip leaves it, so that one at the start comes with the first step. One at the end counts when the
/// clip reaches it, since a clip that does not loop never leaves it.
fn passes(marker: f64, duration: f64, [from, to]: [f64; 2], looping: bool) -> impl Iterator<Item = f64> {
    // Running backwards is running forwards through the clip's mirror image.
    let seen = move |time: f64| if to < from { duration - time } else { time };
    let count_before = |time: f64| {
        let loops = (seen(time) - seen(marker)) / duration;
        if seen(marker) == duration { loops.floor() + 1.0 } else { loops.ceil() }
    };
    let (first, end) = (count_before(from), count_before(to));
    let count =
        if from == to || duration == 0.0 { 0.0 } else { (end - first).min(if looping { MOST_LOOPS } else { 1.0 }) };
    (0..count as u32).map(move |index| seen(seen(marker) + (first + f64::from(index)) * duration))
}
