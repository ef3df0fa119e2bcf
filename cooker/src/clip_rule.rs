//! Settings for single clips.

use firepack::Marker;

use crate::Pattern;

/// The parts of a root joint's movement that are split from its clip. Start from [`Default`], which splits nothing, or from
/// [`Self::GROUND`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RootMotionParts {
    /// Its travel along the model's x, y and z.
    pub axes: [bool; 3],
    /// Its turning about +Y.
    pub heading: bool,
}

impl RootMotionParts {
    /// Travel over the ground, which leaves jumping and turning in the pose.
    pub const GROUND: Self = Self { axes: [true, false, true], heading: false };
}

/// Settings for the clips that a pattern matches by name. Start from [`Default`], which changes nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClipRule {
    /// The clips that it is for.
    pub patterns: Vec<Pattern>,
    /// The models whose clips it is for, by path. If there are none, it is for all.
    pub models: Vec<Pattern>,
    /// What becomes the clip's [`RootMotion`](firepack::RootMotion).
    pub root_motion: Option<RootMotionParts>,
    /// The name of the joint that carries the character, if it is not the topmost one that travels.
    pub root_joint: Option<String>,
    /// These are added to the clip.
    pub markers: Vec<Marker>,
}
