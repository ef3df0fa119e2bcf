//! A light on a node.

use firepack::{Light, LightId, LightKind, NodeId};
use glam::{Affine3A, Vec3, Vec3A};

/// Where a light is and how it shines, in one pose.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    pub position: Vec3A,
    /// It need not be of unit length.
    pub direction: Vec3A,
    pub kind: LightKind,
    pub color: Vec3,
    pub intensity: f32,
    /// A directional light has none.
    pub range: Option<f32>,
    pub casts_shadows: bool,
}

impl Lamp {
    pub fn new(light: &Light, scene_from_node: Affine3A) -> Self {
        Self {
            position: scene_from_node.translation,
            direction: -scene_from_node.z_axis,
            kind: light.kind,
            color: light.color.into(),
            intensity: light.intensity,
            range: light.range.filter(|_| light.kind != LightKind::Directional),
            casts_shadows: light.casts_shadows,
        }
    }

    pub fn can_cast_shadows(&self) -> bool {
        self.casts_shadows && matches!(self.kind, LightKind::Directional | LightKind::Spot { .. })
    }
}

/// A light of a rig.
#[derive(Debug)]
pub struct Fixture {
    pub node: NodeId,
    pub light: LightId,
    /// In the space of the pack's scene.
    pub at_rest: Lamp,
    /// Whether a clip can move it or change it.
    pub is_animated: bool,
}
