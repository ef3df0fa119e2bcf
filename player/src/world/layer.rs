//! Reading and steering one layer of an instance's animation.

use std::cmp::Reverse;

use firepack::NodeId;

use super::animator::Animator;
use super::group::Group;
use super::playback::{Clips, Playback};
use super::steering::Blend;
use crate::{Error, Result};

/// One layer of an instance's animation, from [`Instance::layer`](crate::Instance::layer).
///
/// Each layer has its own clip, clock, weight and mask, and is blended over those with lower numbers. Layer 0 is the one that
/// [`InstanceMut::play`](crate::InstanceMut::play) steers, and is blended over the rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// What it plays, or is fading to.
    pub clips: Clips,
    /// Its clock in seconds, which runs on past the end of a looping clip.
    pub time: f64,
    /// How much it counts over the layers below it, from 0 to 1.
    pub weight: f32,
    /// Whether it plays clips that do not loop, and all have reached their ends.
    pub has_ended: bool,
}

impl Layer {
    /// How many layers an instance can have.
    pub const COUNT: usize = 16;

    pub(super) fn of(group: &Group, copy: usize, number: usize) -> Result<Self> {
        check_number(number)?;
        let unused = Playback::default();
        let layer = group.animator(copy).and_then(|animator| animator.layers().nth(number));
        let (Playback { cue, speed, .. }, blend) = layer.unwrap_or((&unused, Blend::WHOLE));
        let paces = &group.rig.selection(cue.clips).paces;
        let has_ended =
            cue.clips != Clips::None && !cue.looping && paces.iter().all(|pace| cue.has_ended(*pace, *speed));
        Ok(Self { clips: cue.clips, time: cue.time, weight: blend.weight, has_ended })
    }
}

pub(super) fn check_number(number: usize) -> Result<()> {
    match number < Layer::COUNT {
        true => Ok(()),
        false => Err(Error::Argument(format!("there is no layer {number}; the last is {}", Layer::COUNT - 1))),
    }
}

/// The controls of one [`Layer`], from [`InstanceMut::layer`](crate::InstanceMut::layer).
///
/// Those that have the names of [`InstanceMut`](crate::InstanceMut)'s work as they do. Fading to or from [`Clips::None`] fades
/// the layer out or in.
#[derive(Debug)]
pub struct LayerMut<'a> {
    pub(super) instance: super::InstanceMut<'a>,
    pub(super) number: usize,
}

impl LayerMut<'_> {
    /// Starts `clips` from time 0.
    pub fn play(&mut self, clips: impl Into<Clips>) -> Result<&mut Self> {
        self.start(clips.into(), Playback::play)
    }

    /// Starts `clips` from time 0, and blends over to them in `seconds` while what played before runs on.
    pub fn cross_fade(&mut self, clips: impl Into<Clips>, seconds: f32) -> Result<&mut Self> {
        self.start(clips.into(), |playback, clips| playback.cross_fade(clips, seconds))
    }

    /// The same for clips that play once, and then hold their last keys.
    pub fn cross_fade_once(&mut self, clips: impl Into<Clips>, seconds: f32) -> Result<&mut Self> {
        self.start(clips.into(), |playback, clips| playback.fade_to(clips, seconds, false))
    }

    /// Sets the clock.
    pub fn seek(&mut self, seconds: f64) -> Result<&mut Self> {
        self.update_playback(|playback| playback.seek(seconds))
    }

    /// How fast the clock runs. A speed of 0 holds the layer, but not its fades.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        self.update_playback(|playback| playback.set_speed(speed))
    }

    /// Whether clips start again at their end.
    pub fn set_looping(&mut self, looping: bool) -> Result<&mut Self> {
        self.update_playback(|playback| playback.set_looping(looping))
    }

    /// How much it counts over the layers below it, from 0 to 1. It is 1 at first.
    pub fn set_weight(&mut self, weight: f32) -> Result<&mut Self> {
        check_weight(weight)?;
        self.update(|animator, number| animator.blend_mut(number).weight = weight)
    }

    /// Limits the layer to some joints. Each entry gives a weight from 0 to 1 to a node and its descendants, but for those that
    /// have a nearer entry. All other nodes get 0.
    ///
    /// With a mask, a joint that the layer's clip does not move is blended to its rest pose. With none, which is an empty list,
    /// the layer changes only what its clip moves. Morph weights, materials and lights are not masked.
    pub fn set_mask(&mut self, mask: &[(NodeId, f32)]) -> Result<&mut Self> {
        let rig = &self.instance.group().rig;
        for &(node, weight) in mask {
            rig.model.node(node).and(check_weight(weight))?;
            if !rig.root.is_some_and(|root| rig.model.tree().contains(node, root)) {
                rig.check_node(node)?;
            }
        }
        let mut mask = mask.to_vec();
        mask.sort_by_key(|(node, _)| Reverse(*node));
        self.update(|animator, number| animator.blend_mut(number).mask = mask)
    }

    fn start(&mut self, clips: Clips, start: impl FnOnce(&mut Playback, Clips)) -> Result<&mut Self> {
        let model = &self.instance.group().rig.model;
        let chosen = model.chosen(&clips);
        if let Some(clip) = chosen.iter().find(|clip| clip.index() >= model.animations.clips.len()) {
            return Err(Error::Argument(format!("the pack has no clip {}", clip.0)));
        }
        // A copy with nothing to play goes on sharing the rest pose, and costs a frame nothing.
        match chosen.is_empty() && !self.instance.has_own_pose() {
            true => Ok(self),
            false => self.update_playback(|playback| start(playback, clips)),
        }
    }

    fn update_playback(&mut self, change: impl FnOnce(&mut Playback)) -> Result<&mut Self> {
        self.update(|animator, number| change(animator.playback_mut(number)))
    }

    fn update(&mut self, change: impl FnOnce(&mut Animator, usize)) -> Result<&mut Self> {
        self.instance.update_pose(|animator| change(animator, self.number))?;
        Ok(self)
    }
}

fn check_weight(weight: f32) -> Result<()> {
    match (0.0..=1.0).contains(&weight) {
        true => Ok(()),
        false => Err(Error::Argument(format!("the weight {weight} is not from 0 to 1"))),
    }
}
