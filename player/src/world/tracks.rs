//! Samples the local transforms of a rig's animated nodes, for several copies at once.

use std::array::from_fn;
use std::sync::OnceLock;

use firepack::{ClipId, CurveId, NodeId, NodeProperty, Target, Transform};
use glam::{Quat, Vec3, Vec4};

use super::animator::Animator;
use super::keys::{Along, Keys};
use super::lanes::{self, LANES, Matrices};
use super::model::Model;
use super::playback::{self, Clips, Cue, Pace, Playback};
use super::rig::Rig;
use super::root_motion;
use super::steering::JointPose;

/// The order of a node's three channels.
const TRANSLATION: usize = 0;
const ROTATION: usize = 1;
const SCALE: usize = 2;
/// The number of the track of a channel that has none.
const AT_REST: u32 = u32::MAX;

#[derive(Debug)]
struct Track {
    /// A spline has none, and is sampled as the pack has it.
    keys: Option<Keys>,
    curve: CurveId,
    /// Which of the selection's clips it belongs to.
    clip: u32,
}

/// The clips that play together, arranged by node.
#[derive(Debug, Default)]
pub struct Selection {
    /// Those that matter to the rig, and how each follows the clock.
    pub clips: Vec<ClipId>,
    pub paces: Vec<Pace>,
    /// The first of them whose root motion is the rig's.
    pub carrying: Option<ClipId>,
    /// The period of the longest.
    longest: f64,
    /// Whether any has a phase or runs backwards, so that the clock alone does not tell where it ends.
    has_shifted_pace: bool,
    tracks: Vec<Track>,
    /// For each animated node, the numbers of its channels' tracks.
    nodes: Vec<[u32; 3]>,
}

impl Selection {
    /// Whether letting time pass can change what `playback` shows.
    #[inline(always)]
    pub fn moves(&self, playback: &Playback) -> bool {
        let (cue, speed) = (&playback.cue, playback.speed);
        let has_ended = || match cue.last_loop == 0.0 && !self.has_shifted_pace {
            true if speed > 0.0 => cue.time >= self.longest,
            true => cue.time <= 0.0,
            false => self.paces.iter().all(|pace| cue.has_ended(*pace, speed)),
        };
        (speed != 0.0 && self.longest > 0.0 && (cue.looping || !has_ended())) || playback.is_fading()
    }

    /// How much of a step of time passes for `playback`.
    pub fn share_of(&self, playback: &Playback, seconds: f64) -> f64 {
        if self.moves(playback) { seconds } else { 0.0 }
    }
}

#[derive(Debug)]
struct Rest {
    channels: [Vec4; 3],
    shear: [f32; 3],
}

#[derive(Debug)]
pub struct Tracks {
    /// The nodes that clips or the game move directly, in order.
    nodes: Vec<NodeId>,
    rest: Vec<Rest>,
    /// No clip, the default clips, and then each clip. A rig may have thousands, so each is made when it is first played.
    selections: Vec<OnceLock<Box<Selection>>>,
}

impl Tracks {
    pub fn new(model: &Model, nodes: Vec<NodeId>) -> Self {
        let rest = nodes.iter().filter_map(|&node| Some(model.scene.node(node)?.transform));
        let rest = rest.map(|rest| Rest { channels: channels_of(&rest), shear: rest.shear });
        let selections = std::iter::repeat_with(OnceLock::new).take(model.animations.clips.len() + 2).collect();
        Self { rest: rest.collect(), nodes, selections }
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }

    #[inline(always)]
    pub fn selection(&self, rig: &Rig, clips: Clips) -> &Selection {
        let number = match clips {
            Clips::None => 0,
            Clips::Default => 1,
            Clips::One(clip) => 2 + clip.index(),
        };
        self.selections[number].get_or_init(|| Box::new(self.select(rig, rig.model.chosen(&clips))))
    }

    fn select(&self, rig: &Rig, clips: &[ClipId]) -> Selection {
        let (model, nodes) = (&*rig.model, vec![[AT_REST; 3]; self.nodes.len()]);
        let mut selection = Selection { nodes, ..Selection::default() };
        for &id in clips {
            let (clip, earlier_tracks) = (&model.animations.clips[id.index()], selection.tracks.len());
            for binding in &clip.bindings {
                let (node, channel) = match binding.target {
                    Target::Node(node, NodeProperty::Translation) => (node, TRANSLATION),
                    Target::Node(node, NodeProperty::Rotation) => (node, ROTATION),
                    Target::Node(node, NodeProperty::Scale) => (node, SCALE),
                    _ => continue,
                };
                if let Ok(node) = self.nodes.binary_search(&node) {
                    let (curve, clip) = (binding.curve, selection.paces.len() as u32);
                    selection.nodes[node][channel] = selection.tracks.len() as u32;
                    selection.tracks.push(Track { keys: model.keys(curve), curve, clip });
                }
            }
            let carries = root_motion::carries(model, rig.root, clip);
            selection.carrying = selection.carrying.or(carries.then_some(id));
            // A clip of nothing but markers belongs to no subtree, and so to all.
            let is_timeline = clip.bindings.is_empty() && !clip.markers.is_empty();
            if selection.tracks.len() > earlier_tracks || rig.values.are_moved_by(id) || carries || is_timeline {
                selection.clips.push(id);
                selection.paces.push(Pace::of(clip));
                selection.longest = selection.longest.max(Pace::of(clip).period());
                selection.has_shifted_pace |= !Pace::of(clip).is_plain();
            }
        }
        selection
    }
}

/// Each clip's time in each lane. It is kept from pose to pose for its room.
pub type ClipTimes = Vec<[f32; LANES]>;

/// The animated nodes of `N` copies, at their clocks' times.
pub struct Sampler<'a, const N: usize> {
    rig: &'a Rig,
    animators: [&'a Animator; N],
    selections: [&'a Selection; N],
    times: &'a [[f32; LANES]],
    /// Whether all play the same clips with no fade and no steering, as a crowd mostly does.
    is_uniform: bool,
}

impl<'a, const N: usize> Sampler<'a, N> {
    #[inline(always)]
    pub fn new(
        rig: &'a Rig,
        animators: [&'a Animator; N],
        selections: [&'a Selection; N],
        times: &'a mut ClipTimes,
    ) -> Self {
        let is_uniform = (0..N).all(|lane| animators[lane].is_plain() && std::ptr::eq(selections[lane], selections[0]));
        times.clear();
        if is_uniform {
            let lane = |lane: usize| &animators[lane.min(N - 1)].playback.cue;
            let (clocks, loops): ([f64; LANES], [bool; LANES]) =
                (from_fn(|n| lane(n).time), from_fn(|n| lane(n).looping));
            for &pace in &selections[0].paces {
                times.push(from_fn(|lane| playback::time_in(clocks[lane], loops[lane], pace)));
            }
        }
        Self { rig, animators, selections, times, is_uniform }
    }

    /// `node` counts the animated nodes.
    #[inline(always)]
    pub fn write_local(&self, node: usize, local: &mut Matrices) {
        let rest = &self.rig.tracks.rest[node];
        if !self.is_uniform {
            return self.write_mixed_local(node, local);
        }
        let (selection, [translation, rotation, scale]) = (self.selections[0], rest.channels);
        let track = |channel: usize| selection.tracks.get(selection.nodes[node][channel] as usize);
        let translation = match track(TRANSLATION) {
            Some(track) => vectors(self.of_track(track, TRANSLATION)),
            None => lanes::splat(translation),
        };
        let scale = match track(SCALE) {
            Some(track) => vectors(self.of_track(track, SCALE)),
            None => lanes::splat(scale),
        };
        let rotation = match track(ROTATION) {
            Some(track) => rotations(self.of_track(track, ROTATION)),
            None => lanes::splat(rotation),
        };
        *local = Matrices::compose(translation, rotation, scale, rest.shear);
    }

    #[inline(always)]
    fn of_track(&self, track: &Track, channel: usize) -> [Along; LANES] {
        let (mut found, times) = ([Along::still(Vec4::ZERO); LANES], &self.times[track.clip as usize]);
        match &track.keys {
            Some(keys) => keys.at_each::<N>(times, &mut found),
            None => (0..N).for_each(|lane| found[lane] = Along::still(self.spline(track.curve, channel, times[lane]))),
        }
        found
    }

    #[inline(never)]
    fn write_mixed_local(&self, node: usize, local: &mut Matrices) {
        let mut found = [[Along::still(Vec4::ZERO); LANES]; 3];
        for lane in 0..N {
            let channels = self.channels(self.animators[lane], node);
            found.iter_mut().zip(channels).for_each(|(lanes, channel)| lanes[lane] = channel);
        }
        let shear = self.rig.tracks.rest[node].shear;
        *local =
            Matrices::compose(vectors(found[TRANSLATION]), rotations(found[ROTATION]), vectors(found[SCALE]), shear);
    }

    #[inline(never)]
    fn spline(&self, curve: CurveId, channel: usize, time: f32) -> Vec4 {
        let (curve, mut value) = (&self.rig.model.animations.curves[curve.index()], [0.0; 4]);
        match channel {
            ROTATION => value = curve.sample_rotation(time),
            _ => curve.sample(time, &mut value),
        }
        value.into()
    }

    /// A node's channels in one copy, through all its layers and fades, and as the game has set them.
    fn channels(&self, animator: &Animator, node: usize) -> [Along; 3] {
        let (id, rest) = (self.rig.tracks.nodes[node], self.rig.tracks.rest[node].channels.map(Along::still));
        let mut pose = rest;
        for (playback, blend) in animator.layers() {
            let weight = blend.weight_of(&self.rig.model, id);
            if weight > 0.0 {
                let unmoved = |cue: &Cue| if blend.mask.is_empty() || cue.clips == Clips::None { &pose } else { &rest };
                let own = playback.blend(|cue| self.of_cue(cue, node, unmoved(cue)), mixed);
                pose = if weight < 1.0 { mixed(pose, own, weight) } else { own };
            }
        }
        match animator.steering.as_ref().and_then(|steering| steering.joints.get(&id)) {
            Some(JointPose::Set(set)) => pose = channels_of(set).map(Along::still),
            Some(JointPose::Turned(turn)) => {
                pose[ROTATION] =
                    Along::still((Quat::from_vec4(pose[ROTATION].rotation()) * Quat::from_array(*turn)).into());
            }
            Some(JointPose::Animated) | None => {}
        }
        pose
    }

    /// A channel that the clips do not move is taken from `unmoved`.
    fn of_cue(&self, cue: &Cue, node: usize, unmoved: &[Along; 3]) -> [Along; 3] {
        let selection = self.rig.selection(cue.clips);
        from_fn(|channel| {
            let Some(track) = selection.tracks.get(selection.nodes[node][channel] as usize) else {
                return unmoved[channel];
            };
            let time = cue.time_in(selection.paces[track.clip as usize]);
            let of_spline = || Along::still(self.spline(track.curve, channel, time));
            track.keys.as_ref().map_or_else(of_spline, |keys| keys.at(time))
        })
    }
}

fn channels_of(transform: &Transform) -> [Vec4; 3] {
    let [translation, scale] = [transform.translation, transform.scale].map(|vector| Vec3::from(vector).extend(0.0));
    [translation, transform.rotation.into(), scale]
}

fn mixed(from: [Along; 3], to: [Along; 3], share: f32) -> [Along; 3] {
    from_fn(|channel| {
        let (from, to) = (from[channel], to[channel]);
        if channel != ROTATION {
            return Along { from: from.vector(), towards: to.vector() - from.vector(), x: share };
        }
        let turned = Quat::from_vec4(from.rotation()).slerp(Quat::from_vec4(to.rotation()), share);
        Along::still(Vec4::from(turned).normalize_or(Vec4::W))
    })
}

#[inline(always)]
fn vectors([a, b, c, d]: [Along; LANES]) -> [Vec4; 4] {
    lanes::transpose([a.vector(), b.vector(), c.vector(), d.vector()])
}

#[inline(always)]
fn rotations([a, b, c, d]: [Along; LANES]) -> [Vec4; 4] {
    let (sine, cosine) = lanes::sin_cos(Vec4::new(a.x, b.x, c.x, d.x));
    let from = lanes::transpose([a.from, b.from, c.from, d.from]);
    let towards = lanes::transpose([a.towards, b.towards, c.towards, d.towards]);
    from_fn(|component| from[component] * cosine + towards[component] * sine)
}
