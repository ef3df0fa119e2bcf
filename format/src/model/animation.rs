//! Clips, which tie curves to the properties that they move.

use std::collections::HashSet;

use crate::{CameraId, ClipId, Curve, CurveId, LightId, MaterialId, NodeId, Parameter, TextureSlot};

/// What a curve can move in a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NodeProperty {
    /// Three components.
    Translation,
    /// Four components, sampled with [`Curve::sample_rotation`].
    Rotation,
    /// Three components.
    Scale,
    /// As many components as the node has morph weights.
    MorphWeights,
    /// One of the node's morph weights.
    MorphWeight(u32),
    /// One component: visible unless it is 0.
    Visible,
}

named_enum! {
    /// What a curve can move in a [`UvTransform`](crate::UvTransform).
    UvTransformPart {
        /// Two components.
        Offset = 0, "offset";
        /// One component.
        Rotation = 1, "rotation";
        /// Two components.
        Scale = 2, "scale";
    }
}

named_enum! {
    /// What a curve can move in a light. All but the colour have one component.
    #[non_exhaustive]
    LightProperty {
        /// Three components.
        Color = 0, "color";
        /// The intensity.
        Intensity = 1, "intensity";
        /// The range.
        Range = 2, "range";
        /// A spot's inner angle.
        InnerAngle = 3, "inner-angle";
        /// A spot's outer angle.
        OuterAngle = 4, "outer-angle";
    }
}

named_enum! {
    /// The number of a [`Projection`](crate::Projection) that a curve moves. One that it lacks is ignored.
    #[non_exhaustive]
    CameraProperty {
        /// The vertical field of view.
        YFov = 0, "y-fov";
        /// Width over height.
        Aspect = 1, "aspect";
        /// The near distance.
        Near = 2, "near";
        /// The far distance.
        Far = 3, "far";
        /// Half of the orthographic width.
        HalfWidth = 4, "half-width";
        /// Half of the orthographic height.
        HalfHeight = 5, "half-height";
    }
}

/// A property that a curve moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Of a node.
    Node(NodeId, NodeProperty),
    /// Of a material.
    Material(MaterialId, Parameter),
    /// Of the texture in one of a material's filled slots.
    UvTransform(MaterialId, TextureSlot, UvTransformPart),
    /// Of a light.
    Light(LightId, LightProperty),
    /// Of a camera.
    Camera(CameraId, CameraProperty),
}

impl Target {
    /// The components that its curve must have; `None` where that is the node's number of morph weights.
    pub fn components(self) -> Option<usize> {
        Some(match self {
            Self::Node(_, NodeProperty::MorphWeights) => return None,
            Self::Node(_, NodeProperty::Rotation) => 4,
            Self::Node(_, NodeProperty::Translation | NodeProperty::Scale) | Self::Light(_, LightProperty::Color) => 3,
            Self::UvTransform(_, _, UvTransformPart::Offset | UvTransformPart::Scale) => 2,
            Self::Material(_, parameter) => parameter.default_value().len(),
            Self::Node(..) | Self::UvTransform(..) | Self::Light(..) | Self::Camera(..) => 1,
        })
    }

    /// Two clips conflict if their targets have the same key. A node's translation, rotation and scale share one key, and
    /// so do its morph weights.
    fn conflict_key(self) -> Self {
        match self {
            Self::Node(node, NodeProperty::Rotation | NodeProperty::Scale) => {
                Self::Node(node, NodeProperty::Translation)
            }
            Self::Node(node, NodeProperty::MorphWeight(_)) => Self::Node(node, NodeProperty::MorphWeights),
            other => other,
        }
    }
}

/// Ties a curve to a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The values.
    pub curve: CurveId,
    /// Where they go.
    pub target: Target,
}

/// A named movement.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// The name.
    pub name: String,
    /// In seconds. A loop runs from 0 to here, and a curve holds its first and last values outside its own keys.
    pub duration: f32,
    /// Whether [`Animations::default_clips`] may choose it.
    pub autoplay: bool,
    /// What it moves. No target comes twice, and a node's morph weights are bound either all together or one by one.
    pub bindings: Vec<Binding>,
}

/// All curves and clips.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Animations<'a> {
    /// Shared by any number of bindings.
    pub curves: Vec<Curve<'a>>,
    /// The clips.
    pub clips: Vec<Clip>,
}

impl<'a> Animations<'a> {
    /// Appends to [`Self::curves`].
    pub fn add_curve(&mut self, curve: Curve<'a>) -> CurveId {
        self.curves.push(curve);
        CurveId::new(self.curves.len() - 1)
    }

    /// Appends a clip that may autoplay and lasts until the last key of its curves.
    pub fn add_clip(&mut self, name: impl Into<String>, bindings: Vec<Binding>) -> ClipId {
        let last_keys = bindings.iter().filter_map(|binding| self.curves.get(binding.curve.index())?.times.last());
        let duration = last_keys.copied().fold(0.0, f32::max);
        self.clips.push(Clip { name: name.into(), duration, autoplay: true, bindings });
        ClipId::new(self.clips.len() - 1)
    }

    /// The clips to loop when no one has chosen: of those that may autoplay, each that moves nothing that an earlier
    /// one moves.
    pub fn default_clips(&self) -> Vec<ClipId> {
        let mut moved = HashSet::new();
        let mut chosen = Vec::new();
        for (index, clip) in self.clips.iter().enumerate().filter(|(_, clip)| clip.autoplay) {
            let keys = clip.bindings.iter().map(|binding| binding.target.conflict_key());
            if !keys.clone().any(|key| moved.contains(&key)) {
                chosen.push(ClipId::new(index));
            }
            moved.extend(keys);
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Interpolation;

    #[test]
    fn default_clips_leave_out_those_that_clash() {
        let mut animations = Animations::default();
        let curve = animations.add_curve(Curve::new(Interpolation::Step, 3, vec![1.5], vec![0.0; 3]));
        for (node, property) in [(0, NodeProperty::Translation), (0, NodeProperty::Scale), (1, NodeProperty::Scale)] {
            animations.add_clip("", vec![Binding { curve, target: Target::Node(NodeId(node), property) }]);
        }
        assert_eq!(animations.clips[0].duration, 1.5);
        assert_eq!(animations.default_clips(), [ClipId(0), ClipId(2)]);
        animations.clips[0].autoplay = false;
        assert_eq!(animations.default_clips(), [ClipId(1), ClipId(2)]);
    }
}
