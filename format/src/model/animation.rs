//! Clips, which tie curves to the properties that they move.

use std::collections::HashSet;

use crate::{CameraId, ClipId, Curve, CurveId, LightId, MaterialId, NodeId, Parameter, Scene, Skin, TextureSlot};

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
    /// How many of its seconds pass in one of the clock's. A negative speed plays it backwards.
    pub speed: f32,
    /// The share of it that has passed when the clock stands at 0, from 0 to 1.
    pub phase: f32,
    /// Its named moments, in the order of their times.
    pub markers: Vec<Marker>,
    /// The travel that was taken out of it, which leaves the pose on the spot.
    pub root_motion: Option<RootMotion>,
}

impl Clip {
    /// A clip that may autoplay, and that starts at its beginning at its own pace.
    pub fn new(name: impl Into<String>, duration: f32, bindings: Vec<Binding>) -> Self {
        let (name, markers) = (name.into(), Vec::new());
        Self { name, duration, autoplay: true, bindings, speed: 1.0, phase: 0.0, markers, root_motion: None }
    }

    /// The clip's own time when the clock stands at `clock` seconds, before it is looped or held at its end.
    #[inline]
    pub fn time_at(&self, clock: f64) -> f64 {
        clock * f64::from(self.speed) + f64::from(self.phase * self.duration)
    }
}

/// A named moment of a clip, such as a footstep.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// The name, which any number of a clip's markers may share.
    pub name: String,
    /// In the clip's seconds, from 0 to its duration.
    pub time: f32,
}

impl Marker {
    /// A marker at `time`.
    pub fn new(name: impl Into<String>, time: f32) -> Self {
        Self { name: name.into(), time }
    }
}

/// How far a clip has carried its character since its start. Turning the pose by `heading` about +Y, and then moving it by
/// `translation`, gives the clip as it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RootMotion {
    /// The character's node in a level or a bundle, whose own space the curves are in. Without one they are in the scene's.
    pub node: Option<NodeId>,
    /// Three components.
    pub translation: CurveId,
    /// One component, in radians. It goes on past a whole turn.
    pub heading: CurveId,
}

impl RootMotion {
    /// The motion of the whole scene.
    pub const fn new(translation: CurveId, heading: CurveId) -> Self {
        Self { node: None, translation, heading }
    }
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
        self.clips.push(Clip::new(name, duration, bindings));
        ClipId::new(self.clips.len() - 1)
    }

    /// The clip that is meant by an action's name. Blender calls a take after its object too, so `Run` finds `Rig|Run`, and
    /// in a level `hero/Run` finds `hero/Rig|Run`.
    ///
    /// Blender also pairs each action with every object. Of several takes, the one is meant whose action is called after its
    /// object, as in `Door|DoorAction`; if there is no such one, none is found.
    #[doc(hidden)]
    pub fn find_take(&self, name: &str) -> Option<ClipId> {
        let takes = self.clips.iter().enumerate().filter_map(|(index, clip)| {
            let (owner, action) = clip.name.rsplit_once('|')?;
            let (entity, object) = owner.split_at(owner.rfind('/').map_or(0, |at| at + 1));
            let is_its_own = action.strip_prefix(object).is_some_and(|rest| rest.starts_with("Action"));
            (name == action || name.strip_prefix(entity) == Some(action)).then_some((ClipId::new(index), is_its_own))
        });
        let only = |found: Vec<(ClipId, bool)>| (found.len() == 1).then(|| found[0].0);
        only(takes.clone().collect()).or_else(|| only(takes.filter(|take| take.1).collect()))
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

    /// Those of `clips` that move nothing that can be seen: no mesh, light or camera, and no material.
    #[doc(hidden)]
    pub fn unseen_clips(&self, clips: &[ClipId], scene: &Scene<'_>, skins: &[Skin<'_>]) -> Vec<ClipId> {
        let bindings = |id: &ClipId| self.clips.get(id.index()).into_iter().flat_map(|clip| &clip.bindings);
        let targets: HashSet<Target> = clips.iter().flat_map(bindings).map(|binding| binding.target).collect();
        let mut is_shown: Vec<bool> = Vec::with_capacity(scene.node_count());
        let mut matters = vec![false; scene.node_count()];
        for (index, node) in scene.nodes().enumerate() {
            let can_show = node.visible || targets.contains(&Target::Node(NodeId::new(index), NodeProperty::Visible));
            is_shown.push(can_show && node.parent.is_none_or(|parent| is_shown.get(parent.index()) == Some(&true)));
            let draws = is_shown[index] && !node.render_objects.is_empty();
            matters[index] |= draws || node.camera.is_some() || (is_shown[index] && node.light.is_some());
            let skin = node.skin.filter(|_| draws).and_then(|id| skins.get(id.index()));
            for joint in skin.into_iter().flat_map(|skin| skin.joints.iter()) {
                matters.get_mut(joint.index()).into_iter().for_each(|matters| *matters = true);
            }
        }
        for (index, node) in scene.nodes().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|parent| matters[index] && parent.index() < index) {
                matters[parent.index()] = true;
            }
        }
        let is_seen = |binding: &Binding| match binding.target {
            Target::Node(node, _) => matters.get(node.index()) == Some(&true),
            _ => true,
        };
        clips.iter().filter(|id| !bindings(id).any(is_seen)).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Interpolation;

    #[test]
    fn a_take_is_found_by_its_action_unless_that_is_in_doubt() {
        let mut animations = Animations::default();
        for name in ["hero/Rig|Run", "Door|LidAction", "Lid|LidAction", "Door|Open", "Lid|Open"] {
            animations.add_clip(name, Vec::new());
        }
        let found = ["Run", "hero/Run", "foe/Run", "LidAction", "Open"].map(|name| animations.find_take(name));
        assert_eq!(found, [Some(ClipId(0)), Some(ClipId(0)), None, Some(ClipId(2)), None]);
    }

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
