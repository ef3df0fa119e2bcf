//! What a game has set on one instance, beyond the clips of its first layer.

use std::collections::{BTreeMap, HashMap};

use firepack::{LightProperty, MaterialId, NodeId, Parameter, Transform};

use super::model::Model;
use super::playback::{Clips, Playback};
use super::root_motion::Travel;

/// Who decides where a joint, or any other node, stands in its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum JointPose {
    /// The clips do, as at first.
    #[default]
    Animated,
    /// The clips do, and it is then turned about its own axes by this quaternion, as to aim a head.
    Turned([f32; 4]),
    /// It has this translation, rotation and scale, whatever the clips say. It keeps the shear that it has in the pack.
    Set(Transform),
}

/// How much a layer counts over those below it.
#[derive(Clone, Debug, PartialEq)]
pub struct Blend {
    pub weight: f32,
    /// The roots of subtrees and their weights. Later nodes come first, and so each comes before its ancestors.
    pub mask: Vec<(NodeId, f32)>,
}

impl Blend {
    pub const WHOLE: &Self = &Self { weight: 1.0, mask: Vec::new() };

    pub fn weight_of(&self, model: &Model, node: NodeId) -> f32 {
        if self.mask.is_empty() {
            return self.weight;
        }
        let nearest = self.mask.iter().find(|(root, _)| model.tree().contains(*root, node));
        nearest.map_or(0.0, |(_, weight)| weight * self.weight)
    }
}

impl Default for Blend {
    fn default() -> Self {
        Self::WHOLE.clone()
    }
}

#[derive(Debug, Default)]
pub struct Steering {
    /// That of layer 0, whose playback is the animator's own.
    pub first_blend: Blend,
    pub higher_layers: Vec<(Playback, Blend)>,
    /// None of them is [`JointPose::Animated`].
    pub joints: HashMap<NodeId, JointPose>,
    pub visibility: HashMap<NodeId, bool>,
    pub materials: BTreeMap<(MaterialId, Parameter), Vec<f32>>,
    pub lights: HashMap<NodeId, BTreeMap<LightProperty, Vec<f32>>>,
    pub follows_root_motion: bool,
    /// How far the clips went when time last passed.
    pub travel: Travel,
}

impl Steering {
    /// Whether the nodes stand otherwise than the first layer alone would have them.
    pub fn moves_nodes(&self) -> bool {
        let shows = |(playback, _): &(Playback, Blend)| playback.cue.clips != Clips::None || playback.is_fading();
        self.higher_layers.iter().any(shows) || !self.joints.is_empty() || self.first_blend != *Blend::WHOLE
    }
}
