//! All that clips can move in a rig besides its nodes' transforms: morph weights, materials, lights, cameras and
//! visibility. They are one array of numbers, so that sampling and blending are plain loops.

use std::collections::HashMap;

use firepack::{
    CameraProperty, ClipId, CurveId, LightKind, LightProperty, NodeId, NodeProperty, Projection, Target,
    UvTransformPart,
};

use super::animator::Animator;
use super::model::Model;
use super::playback::{Cue, Pace};

#[derive(Debug, Default)]
pub struct Values {
    rest: Vec<f32>,
    offsets: HashMap<Target, usize>,
    /// For each clip, its curves and where they go.
    clips: Vec<Vec<(CurveId, usize)>>,
}

impl Values {
    /// `morphed` has the nodes with morph weights, and how many each needs. `set` are the targets that a game sets.
    pub fn new(model: &Model, morphed: &[(NodeId, usize)], set: impl Iterator<Item = Target>) -> Self {
        let mut values = Self::default();
        for &(node, count) in morphed {
            let weights = model.scene.node(node).map_or(&[][..], |node| node.morph_weights);
            let at = values.add(Target::Node(node, NodeProperty::MorphWeights), weights);
            values.rest.resize(at + count.max(weights.len()), 0.0);
        }
        for clip in &model.animations.clips {
            let tracks =
                clip.bindings.iter().filter_map(|binding| Some((binding.curve, values.locate(model, binding.target)?)));
            let tracks = tracks.collect();
            values.clips.push(tracks);
        }
        set.for_each(|target| _ = values.locate(model, target));
        values
    }

    fn locate(&mut self, model: &Model, target: Target) -> Option<usize> {
        let weights = |node| self.offset_of(Target::Node(node, NodeProperty::MorphWeights));
        match target {
            Target::Node(_, NodeProperty::Translation | NodeProperty::Rotation | NodeProperty::Scale) => None,
            Target::Node(node, NodeProperty::MorphWeights) => weights(node),
            Target::Node(node, NodeProperty::MorphWeight(index)) => Some(weights(node)? + index as usize),
            _ => self.offset_of(target).or_else(|| Some(self.add(target, &rest_value(model, target)?))),
        }
    }

    fn add(&mut self, target: Target, rest: &[f32]) -> usize {
        let at = self.rest.len();
        self.offsets.insert(target, at);
        self.rest.extend_from_slice(rest);
        at
    }

    pub fn count(&self) -> usize {
        self.rest.len()
    }

    pub fn offset_of(&self, target: Target) -> Option<usize> {
        self.offsets.get(&target).copied()
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.offsets.keys().copied()
    }

    pub fn are_moved_by(&self, clip: ClipId) -> bool {
        !self.clips[clip.index()].is_empty()
    }

    pub fn sample(&self, model: &Model, animator: &Animator, values: &mut [f32]) {
        values.copy_from_slice(&self.rest);
        let apply = |cue: &Cue, values: &mut [f32]| {
            for clip in model.chosen(&cue.clips) {
                let time = cue.time_in(Pace::of(&model.animations.clips[clip.index()]));
                for &(curve, at) in &self.clips[clip.index()] {
                    model.animations.curves[curve.index()].sample(time, &mut values[at..]);
                }
            }
        };
        let mix = |from: &mut [f32], to: &[f32], share: f32| {
            from.iter_mut().zip(to).for_each(|(from, to)| *from += (to - *from) * share);
        };
        for (playback, blend) in animator.layers() {
            if !playback.is_fading() && blend.weight == 1.0 {
                apply(&playback.cue, values);
                continue;
            }
            let over_lower_layers = |cue: &Cue| {
                let mut own = values.to_vec();
                apply(cue, &mut own);
                own
            };
            let own = playback.blend(over_lower_layers, |mut from, to, share| {
                mix(&mut from, &to, share);
                from
            });
            mix(values, &own, blend.weight);
        }
        for (&(material, parameter), value) in animator.steering.iter().flat_map(|steering| &steering.materials) {
            if let Some(at) = self.offset_of(Target::Material(material, parameter)) {
                values[at..][..value.len()].copy_from_slice(value);
            }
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
