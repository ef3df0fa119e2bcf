//! How far an instance's clips carry it while time passes.

use std::ops::Mul;

use firepack::{Clip, NodeId, RootMotion};
use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3};

use super::animator::Animator;
use super::model::Model;
use super::playback::{Clips, Cue, Pace};
use super::rig::Rig;

/// A turn about +Y and then a move. It has double precision, since an instance's place is the product of millions of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Travel {
    translation: DVec3,
    heading: f64,
    /// The node in whose space it is, unless that is the scene's.
    node: Option<NodeId>,
}

impl Mul for Travel {
    type Output = Self;

    fn mul(self, next: Self) -> Self {
        let translation = self.translation + DQuat::from_rotation_y(self.heading) * next.translation;
        Self { translation, heading: self.heading + next.heading, node: next.node }
    }
}

impl Travel {
    /// What the next `seconds` will bring. A masked layer has no say, nor has a higher one whose clip has no root motion.
    pub fn of(animator: &Animator, rig: &Rig, seconds: f64) -> Self {
        let mut below = Self::default();
        for (playback, blend) in animator.layers().filter(|(_, blend)| blend.mask.is_empty()) {
            let seconds = rig.selection(playback.cue.clips).share_of(playback, seconds);
            let own = playback.fades().fold(below, |before, fade| {
                let end = fade.cue.after(seconds, playback.speed);
                before.mixed(Self::of_cue(rig, &fade.cue, end).unwrap_or(below), fade.mean_progress(seconds))
            });
            below = below.mixed(own, blend.weight);
        }
        below
    }

    /// The same motion, in the space that poses are in.
    pub fn in_scene(self, model: &Model) -> DAffine3 {
        let scene_from_own = match self.node {
            Some(node) => Affine3A::from_cols_array_2d(&model.rest[node.index()]).as_daffine3(),
            None => DAffine3::from_translation(-Vec3::from(model.origin()).as_dvec3()),
        };
        let motion = DAffine3::from_rotation_translation(DQuat::from_rotation_y(self.heading), self.translation);
        // A character that is scaled to nothing goes nowhere.
        Some(scene_from_own * motion * scene_from_own.inverse())
            .filter(DAffine3::is_finite)
            .unwrap_or(DAffine3::IDENTITY)
    }

    pub fn is_none(&self) -> bool {
        self.translation == DVec3::ZERO && self.heading == 0.0
    }

    fn of_cue(rig: &Rig, cue: &Cue, end: f64) -> Option<Self> {
        let selection = (cue.clips != Clips::None).then(|| rig.selection(cue.clips))?;
        let clip = &rig.model.animations.clips[selection.carrying?.index()];
        let (motion, duration) = (clip.root_motion?, f64::from(clip.duration));
        let [(first_loop, from), (last_loop, to)] = [cue.time, end].map(|clock| {
            let time = cue.unwound(clock, Pace::of(clip));
            let loops = if duration > 0.0 { (time / duration).floor() } else { 0.0 };
            (loops, Self::at(&rig.model, motion, (time - loops * duration) as f32))
        });
        if first_loop == last_loop {
            return Some(from.inverse() * to);
        }
        let whole = Self::at(&rig.model, motion, clip.duration) * Self::at(&rig.model, motion, 0.0).inverse();
        Some(from.inverse() * whole.repeated((last_loop - first_loop) as i64) * to)
    }

    fn at(model: &Model, motion: RootMotion, time: f32) -> Self {
        let (mut translation, mut heading) = ([0.0; 3], [0.0]);
        model.animations.curves[motion.translation.index()].sample(time, &mut translation);
        model.animations.curves[motion.heading.index()].sample(time, &mut heading);
        Self { translation: Vec3::from(translation).as_dvec3(), heading: heading[0].into(), node: motion.node }
    }

    fn inverse(self) -> Self {
        Self { translation: DQuat::from_rotation_y(-self.heading) * -self.translation, heading: -self.heading, ..self }
    }

    fn repeated(self, count: i64) -> Self {
        let (mut all, mut power) = (Self::default(), if count < 0 { self.inverse() } else { self });
        for bit in 0..u64::BITS - count.unsigned_abs().leading_zeros() {
            all = if count.unsigned_abs() >> bit & 1 == 1 { all * power } else { all };
            power = power * power;
        }
        all
    }

    fn mixed(self, other: Self, share: f32) -> Self {
        let share = f64::from(share);
        let heading = self.heading + (other.heading - self.heading) * share;
        Self { translation: self.translation.lerp(other.translation, share), heading, node: other.node.or(self.node) }
    }
}

/// Whether the clip's root motion is that of a whole copy of the subtree at `root`, and not of one character among many in it.
pub fn carries(model: &Model, root: Option<NodeId>, clip: &Clip) -> bool {
    let Some(motion) = clip.root_motion else { return false };
    let Some(character) = motion.node else { return true };
    let tree = model.tree();
    let is_outside = |node: &&NodeId| !tree.contains(character, **node);
    let shows_something = |node: &NodeId| model.scene.node(*node).is_some_and(|node| !node.render_objects.is_empty());
    !tree.below(root).iter().filter(is_outside).any(shows_something)
        && root.is_none_or(|root| tree.contains(root, character) || tree.contains(character, root))
}
