//! Curves, and the clips that tie them to what they move.

use firepack::{Binding, CameraProperty, CurveValues, LightProperty, NodeProperty, Target, UvTransformPart};

use crate::call::{Getter, item};
use crate::codes::{Coded, coded};
use crate::pointers::view;
use crate::status::{Error, Result};
use crate::{
    FIREPACK_NONE, firepack_bool, firepack_error, firepack_pack, firepack_parameter, firepack_slot, firepack_status,
    firepack_string,
};

/// How a curve gets from one key to the next.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_interpolation {
    /// It jumps on reaching the next.
    Step = 0,
    /// In a straight line. Rotations turn at a steady rate, and neither key may be flipped.
    Linear = 1,
    /// Along a cubic Hermite spline. Each key holds three values: its in-tangent, its own and its out-tangent.
    CubicSpline = 2,
}
coded!(Interpolation => firepack_interpolation: Step Linear CubicSpline);

/// Values over time. One of `floats` and `snorms` is null.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_curve {
    /// Of each key, in seconds, never decreasing. Where two are equal the curve jumps.
    pub times: *const f32,
    /// The length of `times`, which is never 0.
    pub key_count: usize,
    /// The numbers in one value.
    pub component_count: usize,
    /// The numbers of all keys, which are exact.
    pub floats: *const f32,
    /// The numbers of all keys, which stand for `max(number / 32767.0, -1)`.
    pub snorms: *const i16,
    /// The length of whichever of those two it has.
    pub number_count: usize,
    /// How it gets from key to key.
    pub interpolation: firepack_interpolation,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes a curve.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_curve(
    pack: *const firepack_pack,
    curve: usize,
    out: *mut firepack_curve,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let curve = item("curve", &pack.content().animations.curves, curve)?;
        let (floats, snorms) = match &curve.values {
            CurveValues::Float(values) => (view(values), std::ptr::null()),
            CurveValues::Snorm16(values) => (std::ptr::null(), view(values)),
            _ => return Err(Error::no_code("this kind of curve")),
        };
        Ok(firepack_curve {
            times: view(&curve.times),
            key_count: curve.times.len(),
            component_count: curve.components,
            floats,
            snorms,
            number_count: curve.values.len(),
            interpolation: curve.interpolation.code()?,
            reserved: 0,
        })
    })
}

/// A named movement.
///
/// Its root motion is the travel that was taken out of it. Turning the pose about +Y by the heading, and then moving it by
/// the translation, gives the clip as it was made. Sample both with `firepack_sample_curve`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_clip {
    /// The name.
    pub name: firepack_string,
    /// For `firepack_get_binding`.
    pub binding_count: usize,
    /// For `firepack_get_marker`.
    pub marker_count: usize,
    /// In seconds. A loop runs from 0 to here.
    pub duration: f32,
    /// How many of its seconds pass in one of the clock's; see `firepack_clip_time`.
    pub speed: f32,
    /// The share of it that has passed when the clock stands at 0.
    pub phase: f32,
    /// Whether it may be one of the default clips.
    pub autoplay: firepack_bool,
    /// The curve of its root motion's three coordinates, or `FIREPACK_NONE`.
    pub root_translation: u32,
    /// The curve of its root motion's turn, in radians, or `FIREPACK_NONE`.
    pub root_heading: u32,
    /// The node in whose own space the root motion is, or `FIREPACK_NONE` for the scene's.
    pub root_node: u32,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes a clip.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_clip(
    pack: *const firepack_pack,
    clip: usize,
    out: *mut firepack_clip,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let clip = item("clip", &pack.content().animations.clips, clip)?;
        Ok(firepack_clip {
            name: firepack_string::of(&clip.name),
            binding_count: clip.bindings.len(),
            marker_count: clip.markers.len(),
            duration: clip.duration,
            speed: clip.speed,
            phase: clip.phase,
            autoplay: clip.autoplay.into(),
            root_translation: clip.root_motion.map_or(FIREPACK_NONE, |motion| motion.translation.0),
            root_heading: clip.root_motion.map_or(FIREPACK_NONE, |motion| motion.heading.0),
            root_node: clip.root_motion.and_then(|motion| motion.node).map_or(FIREPACK_NONE, |node| node.0),
            reserved: 0,
        })
    })
}

/// What a curve moves. Each has one component unless it says otherwise.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_target {
    /// Three components.
    NodeTranslation = 0,
    /// A unit quaternion.
    NodeRotation = 1,
    /// Three components.
    NodeScale = 2,
    /// As many components as the node has morph weights.
    NodeMorphWeights = 3,
    /// The weight that the binding's `morph_weight` names.
    NodeMorphWeight = 4,
    /// The node is visible unless it is 0.
    NodeVisible = 5,
    /// The binding's `parameter`, with all its components.
    MaterialParameter = 6,
    /// Two components, of the texture in the binding's `slot`.
    MaterialUvOffset = 7,
    /// Of the texture in the binding's `slot`.
    MaterialUvRotation = 8,
    /// Two components, of the texture in the binding's `slot`.
    MaterialUvScale = 9,
    /// Three components.
    LightColor = 10,
    /// The intensity.
    LightIntensity = 11,
    /// The range.
    LightRange = 12,
    /// A spot's inner angle.
    LightInnerAngle = 13,
    /// A spot's outer angle.
    LightOuterAngle = 14,
    /// The vertical field of view.
    CameraYFov = 15,
    /// Width over height.
    CameraAspect = 16,
    /// The near distance.
    CameraNear = 17,
    /// The far distance.
    CameraFar = 18,
    /// Half of the orthographic width.
    CameraHalfWidth = 19,
    /// Half of the orthographic height.
    CameraHalfHeight = 20,
}

/// Ties a curve to what it moves. No clip moves anything twice. A field that the target does not use is 0.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_binding {
    /// How many floats `firepack_sample_binding` writes.
    pub component_count: usize,
    /// The values.
    pub curve: u32,
    /// What they move.
    pub target: firepack_target,
    /// The node, material, light or camera that the target belongs to.
    pub id: u32,
    /// Which of the node's morph weights.
    pub morph_weight: u32,
    /// Which of the material's parameters.
    pub parameter: firepack_parameter,
    /// Which of the material's slots, which is filled.
    pub slot: firepack_slot,
}

/// Describes one of a clip's bindings.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_binding(
    pack: *const firepack_pack,
    clip: usize,
    index: usize,
    out: *mut firepack_binding,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let animations = &pack.content().animations;
        let binding = item("binding", &item("clip", &animations.clips, clip)?.bindings, index)?;
        describe_binding(binding, animations.curves[binding.curve.index()].components)
    })
}

fn describe_binding(&Binding { curve, target }: &Binding, component_count: usize) -> Result<firepack_binding> {
    use firepack_target::*;
    let of = |id, target| firepack_binding {
        component_count,
        curve: curve.0,
        target,
        id,
        morph_weight: 0,
        parameter: firepack_parameter::BaseColor,
        slot: firepack_slot::BaseColor,
    };
    Ok(match target {
        Target::Node(id, NodeProperty::Translation) => of(id.0, NodeTranslation),
        Target::Node(id, NodeProperty::Rotation) => of(id.0, NodeRotation),
        Target::Node(id, NodeProperty::Scale) => of(id.0, NodeScale),
        Target::Node(id, NodeProperty::MorphWeights) => of(id.0, NodeMorphWeights),
        Target::Node(id, NodeProperty::MorphWeight(morph_weight)) => {
            firepack_binding { morph_weight, ..of(id.0, NodeMorphWeight) }
        }
        Target::Node(id, NodeProperty::Visible) => of(id.0, NodeVisible),
        Target::Material(id, parameter) => {
            firepack_binding { parameter: parameter.code()?, ..of(id.0, MaterialParameter) }
        }
        Target::UvTransform(id, slot, part) => {
            let target = match part {
                UvTransformPart::Offset => MaterialUvOffset,
                UvTransformPart::Rotation => MaterialUvRotation,
                UvTransformPart::Scale => MaterialUvScale,
            };
            firepack_binding { slot: slot.code()?, ..of(id.0, target) }
        }
        Target::Light(id, LightProperty::Color) => of(id.0, LightColor),
        Target::Light(id, LightProperty::Intensity) => of(id.0, LightIntensity),
        Target::Light(id, LightProperty::Range) => of(id.0, LightRange),
        Target::Light(id, LightProperty::InnerAngle) => of(id.0, LightInnerAngle),
        Target::Light(id, LightProperty::OuterAngle) => of(id.0, LightOuterAngle),
        Target::Camera(id, CameraProperty::YFov) => of(id.0, CameraYFov),
        Target::Camera(id, CameraProperty::Aspect) => of(id.0, CameraAspect),
        Target::Camera(id, CameraProperty::Near) => of(id.0, CameraNear),
        Target::Camera(id, CameraProperty::Far) => of(id.0, CameraFar),
        Target::Camera(id, CameraProperty::HalfWidth) => of(id.0, CameraHalfWidth),
        Target::Camera(id, CameraProperty::HalfHeight) => of(id.0, CameraHalfHeight),
        other => return Err(Error::no_code(other)),
    })
}

/// A named moment of a clip, such as a footstep.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_marker {
    /// The name, which any number of a clip's markers may share.
    pub name: firepack_string,
    /// In the clip's seconds, from 0 to its duration.
    pub time: f32,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes one of a clip's markers. They are in the order of their times.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_marker(
    pack: *const firepack_pack,
    clip: usize,
    index: usize,
    out: *mut firepack_marker,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let marker = item("marker", &item("clip", &pack.content().animations.clips, clip)?.markers, index)?;
        Ok(firepack_marker { name: firepack_string::of(&marker.name), time: marker.time, reserved: 0 })
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use firepack::{CameraId, CurveId, LightId};

    use super::*;

    #[test]
    fn every_property_of_a_light_or_a_camera_has_a_code_of_its_own() {
        let lights = LightProperty::ALL.iter().map(|&property| Target::Light(LightId(0), property));
        let cameras = CameraProperty::ALL.iter().map(|&property| Target::Camera(CameraId(0), property));
        let code = |target| describe_binding(&Binding { curve: CurveId(0), target }, 1).unwrap().target as u32;
        let codes: HashSet<u32> = lights.chain(cameras).map(code).collect();
        assert_eq!(codes.len(), LightProperty::ALL.len() + CameraProperty::ALL.len());
    }
}
