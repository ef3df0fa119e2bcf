//! A pack's clips as `AnimationClip`s.

use std::collections::BTreeMap;

use bevy::animation::animation_curves::WeightsCurve;
use bevy::animation::{AnimationEvent, VariableCurve, animated_field};
use bevy::asset::LoadContext;
use bevy::prelude::*;
use firepack::{Clip, NodeId, NodeProperty, Target};

use crate::curves::{Keys, WeightKeys};
use crate::hierarchy::NodeFacts;
use crate::job::Job;

const LEFT_OUT: &str = "curves of materials, lights and cameras were left out of clips";

/// Triggered on the entity of an `AnimationPlayer` when its clip passes a named moment, such as a footstep.
#[derive(AnimationEvent, Clone, Debug)]
#[non_exhaustive]
pub struct ClipMarker {
    /// The marker's name.
    pub name: String,
}

/// Sets the `Visibility` of a node that a clip shows and hides, since a clip cannot move that component itself.
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(Component)]
pub struct AnimatedVisibility {
    /// The node is hidden while this is 0.
    pub shown: f32,
}

pub fn apply_visibility(mut nodes: Query<(&AnimatedVisibility, &mut Visibility), Changed<AnimatedVisibility>>) {
    for (animated, mut visibility) in &mut nodes {
        visibility.set_if_neq(if animated.shown == 0.0 { Visibility::Hidden } else { Visibility::Inherited });
    }
}

pub fn load(job: &Job<'_>, nodes: &[NodeFacts], context: &mut LoadContext<'_>) -> Vec<Handle<AnimationClip>> {
    if !job.settings.load_animations {
        return Vec::new();
    }
    let curves: Vec<Keys> = job.content.animations.curves.iter().map(Keys::new).collect();
    let add = |(index, clip)| {
        context.add_labeled_asset(GltfAssetLabel::Animation(index).to_string(), convert(job, clip, &curves, nodes))
    };
    job.content.animations.clips.iter().enumerate().map(add).collect()
}

fn convert(job: &Job<'_>, source: &Clip, curves: &[Keys], nodes: &[NodeFacts]) -> AnimationClip {
    let mut clip = AnimationClip::default();
    let mut add = |node: NodeId, curve: VariableCurve| {
        if let Some(target) = nodes[node.index()].target {
            clip.add_variable_curve_to_target(target, curve);
        }
    };
    let mut weights: BTreeMap<NodeId, Vec<(usize, Keys)>> = BTreeMap::new();
    for binding in &source.bindings {
        let keys = curves[binding.curve.index()].clone();
        match binding.target {
            Target::Node(node, NodeProperty::Translation) => {
                add(node, moving(animated_field!(Transform::translation), keys))
            }
            Target::Node(node, NodeProperty::Rotation) => add(node, moving(animated_field!(Transform::rotation), keys)),
            Target::Node(node, NodeProperty::Scale) => add(node, moving(animated_field!(Transform::scale), keys)),
            Target::Node(node, NodeProperty::Visible) => {
                add(node, moving(animated_field!(AnimatedVisibility::shown), keys))
            }
            Target::Node(node, NodeProperty::MorphWeights) => weights.entry(node).or_default().push((0, keys)),
            Target::Node(node, NodeProperty::MorphWeight(weight)) => {
                weights.entry(node).or_default().push((weight as usize, keys));
            }
            _ => job.warnings.add(LEFT_OUT, &source.name),
        }
    }
    for (node, curves) in weights {
        let rest = job.content.scene.node(node).map(|node| job.rest_weights(&node)).unwrap_or_default();
        if !rest.is_empty() {
            add(node, VariableCurve::new(WeightsCurve(WeightKeys { rest, curves })));
        }
    }
    for marker in &source.markers {
        clip.add_event(marker.time, ClipMarker { name: marker.name.clone() });
    }
    clip.set_duration(source.duration);
    clip
}

fn moving<Property: AnimatableProperty + Clone>(property: Property, keys: Keys) -> VariableCurve
where
    Keys: Curve<Property::Property>,
{
    VariableCurve::new(AnimatableCurve::new(property, keys))
}
