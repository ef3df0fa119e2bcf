//! Samples the local transforms of a rig's animated nodes, for several copies at once.

use std::array::from_fn;
use std::sync::OnceLock;

use firepack::{ClipId, CurveId, NodeId, NodeProperty, Target};
use glam::{Quat, Vec3, Vec4};

use super::keys::{Along, Keys};
use super::lanes::{self, LANES, Matrices};
use super::model::Model;
use super::playback::{self, Clips, Pace, Playback};
use super::values::Values;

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
#[derive(Debug)]
pub struct Selection {
    paces: Vec<Pace>,
    /// The period of the longest clip that moves anything in the rig.
    longest: f64,
    tracks: Vec<Track>,
    /// For each animated node, the numbers of its channels' tracks.
    nodes: Vec<[u32; 3]>,
}

impl Selection {
    /// Whether letting time pass can change what `playback` shows.
    #[inline(always)]
    pub fn moves(&self, playback: &Playback, speed: f32) -> bool {
        let has_ended = || if speed > 0.0 { playback.time >= self.longest } else { playback.time <= 0.0 };
        (speed != 0.0 && self.longest > 0.0 && (playback.looping || !has_ended())) || playback.fade.is_some()
    }
}

#[derive(Debug)]
struct Rest {
    channels: [Vec4; 3],
    shear: [f32; 3],
}

#[derive(Debug)]
pub struct Tracks {
    /// The nodes that clips move directly, in order.
    nodes: Vec<NodeId>,
    rest: Vec<Rest>,
    /// No clip, the default clips, and then each clip. A rig may have thousands, so each is made when it is first played.
    selections: Vec<OnceLock<Box<Selection>>>,
}

impl Tracks {
    pub fn new(model: &Model, nodes: Vec<NodeId>) -> Self {
        let rest = nodes.iter().filter_map(|&node| Some(model.scene.node(node)?.transform)).map(|rest| {
            let [translation, scale] = [rest.translation, rest.scale].map(|vector| Vec3::from(vector).extend(0.0));
            Rest { channels: [translation, rest.rotation.into(), scale], shear: rest.shear }
        });
        let selections = std::iter::repeat_with(OnceLock::new).take(model.animations.clips.len() + 2).collect();
        Self { rest: rest.collect(), nodes, selections }
    }

    #[inline(always)]
    pub fn selection(&self, model: &Model, values: &Values, clips: Clips) -> &Selection {
        let number = match clips {
            Clips::None => 0,
            Clips::Default => 1,
            Clips::One(clip) => 2 + clip.index(),
        };
        self.selections[number].get_or_init(|| Box::new(self.select(model, values, model.chosen(&clips))))
    }

    fn select(&self, model: &Model, values: &Values, clips: &[ClipId]) -> Selection {
        let nodes = vec![[AT_REST; 3]; self.nodes.len()];
        let mut selection = Selection { paces: Vec::new(), longest: 0.0, tracks: Vec::new(), nodes };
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
            if selection.tracks.len() > earlier_tracks || values.are_moved_by(id) {
                selection.paces.push(Pace::of(clip));
                selection.longest = selection.longest.max(Pace::of(clip).period());
            }
        }
        selection
    }
}

/// Each clip's time in each lane. It is kept from pose to pose for its room.
pub type ClipTimes = Vec<[f32; LANES]>;

/// The animated nodes of `N` copies, at their clocks' times.
pub struct Sampler<'a, const N: usize> {
    model: &'a Model,
    tracks: &'a Tracks,
    values: &'a Values,
    playbacks: [&'a Playback; N],
    selections: [&'a Selection; N],
    times: &'a [[f32; LANES]],
    /// Whether all play the same clips with no fade, as a crowd mostly does.
    is_uniform: bool,
}

impl<'a, const N: usize> Sampler<'a, N> {
    #[inline(always)]
    pub fn new(
        (model, tracks, values): (&'a Model, &'a Tracks, &'a Values),
        playbacks: [&'a Playback; N],
        selections: [&'a Selection; N],
        times: &'a mut ClipTimes,
    ) -> Self {
        let is_uniform =
            (0..N).all(|lane| playbacks[lane].fade.is_none() && std::ptr::eq(selections[lane], selections[0]));
        times.clear();
        if is_uniform {
            let lane = |lane: usize| playbacks[lane.min(N - 1)];
            let (clocks, loops): ([f64; LANES], [bool; LANES]) =
                (from_fn(|n| lane(n).time), from_fn(|n| lane(n).looping));
            for &pace in &selections[0].paces {
                times.push(from_fn(|lane| playback::time_in(clocks[lane], loops[lane], pace)));
            }
        }
        Self { model, tracks, values, playbacks, selections, times, is_uniform }
    }

    /// `node` counts the animated nodes.
    #[inline(always)]
    pub fn write_local(&self, node: usize, local: &mut Matrices) {
        let rest = &self.tracks.rest[node];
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
            let channels = self.channels(self.playbacks[lane], self.selections[lane], node);
            found.iter_mut().zip(channels).for_each(|(lanes, channel)| lanes[lane] = channel);
        }
        let shear = self.tracks.rest[node].shear;
        *local =
            Matrices::compose(vectors(found[TRANSLATION]), rotations(found[ROTATION]), vectors(found[SCALE]), shear);
    }

    #[inline(never)]
    fn spline(&self, curve: CurveId, channel: usize, time: f32) -> Vec4 {
        let (curve, mut value) = (&self.model.animations.curves[curve.index()], [0.0; 4]);
        match channel {
            ROTATION => value = curve.sample_rotation(time),
            _ => curve.sample(time, &mut value),
        }
        value.into()
    }

    /// A node's channels in one copy, through all its fades.
    fn channels(&self, playback: &Playback, selection: &Selection, node: usize) -> [Along; 3] {
        let own = from_fn(|channel| {
            let Some(track) = selection.tracks.get(selection.nodes[node][channel] as usize) else {
                return Along::still(self.tracks.rest[node].channels[channel]);
            };
            let time = playback.time_in(selection.paces[track.clip as usize]);
            track
                .keys
                .as_ref()
                .map_or_else(|| Along::still(self.spline(track.curve, channel, time)), |keys| keys.at(time))
        });
        let Some(fade) = &playback.fade else { return own };
        let earlier = self.channels(&fade.from, self.tracks.selection(self.model, self.values, fade.from.clips), node);
        from_fn(|channel| {
            let (from, to) = (earlier[channel], own[channel]);
            if channel != ROTATION {
                return Along { from: from.vector(), towards: to.vector() - from.vector(), x: fade.progress };
            }
            let turned = Quat::from_vec4(from.rotation()).slerp(Quat::from_vec4(to.rotation()), fade.progress);
            Along::still(Vec4::from(turned).normalize_or(Vec4::W))
        })
    }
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
