//! Everything that clips can move in a rig, as one array of numbers, so that sampling and blending are plain loops.

use std::collections::HashMap;
use std::mem::offset_of;

use bytemuck::{bytes_of, cast_slice};
use firepack::{
    CameraProperty, ClipId, CurveId, LightKind, LightProperty, NodeId, NodeProperty, Projection, Target, Transform,
    UvTransformPart,
};
use glam::Vec4;

use super::Model;
use super::playback::{Clips, Playback};

const TRANSFORM_LEN: usize = size_of::<Transform>() / size_of::<f32>();
const ROTATION_AT: usize = offset_of!(Transform, rotation) / size_of::<f32>();
const SCALE_AT: usize = offset_of!(Transform, scale) / size_of::<f32>();

#[derive(Debug)]
struct Track {
    curve: CurveId,
    at: usize,
    is_rotation: bool,
}

/// The array holds the local transforms of the animated nodes, then the *values*: morph weights and all the rest.
#[derive(Debug, Default)]
pub struct Channels {
    rest: Vec<f32>,
    transform_count: usize,
    /// Where each target that is not a transform lies among the values.
    values: HashMap<Target, usize>,
    clips: Vec<Vec<Track>>,
    default_clips: Vec<ClipId>,
}

impl Channels {
    /// `transformed_nodes` are the nodes whose transforms clips may move, in order; `morphed` those with morph weights, and how
    /// many each needs.
    pub fn new(model: &Model, transformed_nodes: &[NodeId], morphed: &[(NodeId, usize)]) -> Self {
        let mut channels = Self {
            transform_count: transformed_nodes.len(),
            default_clips: model.animations.default_clips(),
            ..Self::default()
        };
        for node in transformed_nodes.iter().filter_map(|&node| model.scene.node(node)) {
            channels.rest.extend_from_slice(cast_slice(bytes_of(&node.transform)));
        }
        for &(node, count) in morphed {
            let weights = model.scene.node(node).map_or(&[][..], |node| node.morph_weights);
            let at = channels.add_value(Target::Node(node, NodeProperty::MorphWeights), weights);
            channels.rest.resize(at + count.max(weights.len()), 0.0);
        }
        for clip in &model.animations.clips {
            let tracks = clip.bindings.iter().filter_map(|binding| {
                let is_rotation = matches!(binding.target, Target::Node(_, NodeProperty::Rotation));
                Some(Track {
                    curve: binding.curve,
                    at: channels.locate(model, transformed_nodes, binding.target)?,
                    is_rotation,
                })
            });
            let tracks = tracks.collect();
            channels.clips.push(tracks);
        }
        channels
    }

    fn locate(&mut self, model: &Model, transformed_nodes: &[NodeId], target: Target) -> Option<usize> {
        let transform = |node| transformed_nodes.binary_search(&node).ok().map(|index| index * TRANSFORM_LEN);
        let weights = |node| Some(self.values_start() + self.value_at(Target::Node(node, NodeProperty::MorphWeights))?);
        match target {
            Target::Node(node, NodeProperty::Translation) => transform(node),
            Target::Node(node, NodeProperty::Rotation) => Some(transform(node)? + ROTATION_AT),
            Target::Node(node, NodeProperty::Scale) => Some(transform(node)? + SCALE_AT),
            Target::Node(node, NodeProperty::MorphWeights) => weights(node),
            Target::Node(node, NodeProperty::MorphWeight(index)) => Some(weights(node)? + index as usize),
            _ => Some(match self.value_at(target) {
                Some(at) => self.values_start() + at,
                None => self.add_value(target, &rest_value(model, target)?),
            }),
        }
    }

    fn add_value(&mut self, target: Target, rest: &[f32]) -> usize {
        let at = self.rest.len();
        self.values.insert(target, at - self.values_start());
        self.rest.extend_from_slice(rest);
        at
    }

    fn values_start(&self) -> usize {
        self.transform_count * TRANSFORM_LEN
    }

    pub fn value_count(&self) -> usize {
        self.rest.len() - self.values_start()
    }

    pub fn value_at(&self, target: Target) -> Option<usize> {
        self.values.get(&target).copied()
    }

    pub fn value_targets(&self) -> impl Iterator<Item = Target> {
        self.values.keys().copied()
    }

    #[inline]
    pub fn split<'a>(&self, sampled: &'a [f32]) -> (&'a [Transform], &'a [f32]) {
        let (transforms, values) = sampled.split_at(self.values_start());
        (cast_slice(transforms), values)
    }

    #[inline]
    pub fn chosen<'a>(&'a self, clips: &'a Clips) -> &'a [ClipId] {
        match clips {
            Clips::None => &[],
            Clips::Default => &self.default_clips,
            Clips::One(clip) => std::slice::from_ref(clip),
        }
    }

    /// Whether letting time pass can change what `playback` shows.
    #[inline]
    pub fn moves(&self, model: &Model, playback: &Playback, speed: f32) -> bool {
        let is_under_way = |clip: &ClipId| {
            let duration = f64::from(model.animations.clips[clip.index()].duration);
            let has_ended = if speed > 0.0 { playback.time >= duration } else { playback.time <= 0.0 };
            duration > 0.0 && !self.clips[clip.index()].is_empty() && (playback.looping || !has_ended)
        };
        playback.fade.is_some() || (speed != 0.0 && self.chosen(&playback.clips).iter().any(is_under_way))
    }

    #[inline]
    pub fn sample(&self, model: &Model, playback: &Playback, sampled: &mut Vec<f32>) {
        sampled.clear();
        sampled.extend_from_slice(&self.rest);
        for clip in self.chosen(&playback.clips) {
            let time = playback.time_in(model.animations.clips[clip.index()].duration);
            for track in &self.clips[clip.index()] {
                let curve = &model.animations.curves[track.curve.index()];
                if track.is_rotation {
                    sampled[track.at..][..4].copy_from_slice(&curve.sample_rotation(time));
                } else {
                    curve.sample(time, &mut sampled[track.at..]);
                }
            }
        }
        if let Some(fade) = &playback.fade {
            self.blend_from(model, &fade.from, fade.progress, sampled);
        }
    }

    #[cold]
    fn blend_from(&self, model: &Model, earlier: &Playback, progress: f32, sampled: &mut [f32]) {
        let mut from = Vec::new();
        self.sample(model, earlier, &mut from);
        let rotations = (0..self.transform_count).map(|index| index * TRANSFORM_LEN + ROTATION_AT);
        for at in rotations {
            let [start, end] = [&from[at..], &sampled[at..]].map(glam::Quat::from_slice);
            let blended = Vec4::from(start.slerp(end, progress)).normalize_or(Vec4::W);
            // Both sides get the result, so that the linear blend below leaves it as it is.
            blended.write_to_slice(&mut from[at..]);
            blended.write_to_slice(&mut sampled[at..]);
        }
        for (to, from) in sampled.iter_mut().zip(from) {
            *to = from + (*to - from) * progress;
        }
    }
}

/// `None` for a target that this player does not move. An absent limit is 0.
fn rest_value(model: &Model, target: Target) -> Option<Vec<f32>> {
    Some(match target {
        Target::Node(node, NodeProperty::Visible) => vec![f32::from(model.scene.node(node)?.visible)],
        Target::Material(material, parameter) => model.materials[material.index()].get(parameter).to_vec(),
        Target::UvTransform(material, slot, part) => {
            let transform = model.materials[material.index()].texture(slot)?.transform;
            match part {
                UvTransformPart::Offset => transform.offset.to_vec(),
                UvTransformPart::Rotation => vec![transform.rotation],
                UvTransformPart::Scale => transform.scale.to_vec(),
            }
        }
        Target::Light(light, property) => {
            let light = &model.lights[light.index()];
            match (property, light.kind) {
                (LightProperty::Color, _) => light.color.to_vec(),
                (LightProperty::Intensity, _) => vec![light.intensity],
                (LightProperty::Range, _) => vec![light.range.unwrap_or(0.0)],
                (LightProperty::InnerAngle, LightKind::Spot { inner_angle, .. }) => vec![inner_angle],
                (LightProperty::OuterAngle, LightKind::Spot { outer_angle, .. }) => vec![outer_angle],
                _ => return None,
            }
        }
        Target::Camera(camera, property) => vec![match (property, model.cameras[camera.index()].projection) {
            (CameraProperty::YFov, Projection::Perspective { y_fov, .. }) => y_fov,
            (CameraProperty::Aspect, Projection::Perspective { aspect, .. }) => aspect.unwrap_or(0.0),
            (CameraProperty::Near, Projection::Perspective { near, .. } | Projection::Orthographic { near, .. }) => {
                near
            }
            (CameraProperty::Far, Projection::Perspective { far, .. }) => far.unwrap_or(0.0),
            (CameraProperty::Far, Projection::Orthographic { far, .. }) => far,
            (CameraProperty::HalfWidth, Projection::Orthographic { half_width, .. }) => half_width,
            (CameraProperty::HalfHeight, Projection::Orthographic { half_height, .. }) => half_height,
            _ => return None,
        }],
        _ => return None,
    })
}
