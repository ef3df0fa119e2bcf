//! What `info` says of how a clip plays.

use firepack::{Animations, Clip, CurveId};
use serde_json::{Value, json};

use crate::units::counted;

/// The last key of a curve. The content is not verified, so the curve is not sampled.
fn last_key<const N: usize>(animations: &Animations<'_>, id: CurveId) -> Option<[f32; N]> {
    animations.curves.get(id.index())?.values.to_floats().last_chunk().copied()
}

/// How far one loop carries the character, and by how many degrees it turns it.
fn travel(clip: &Clip, animations: &Animations<'_>) -> Option<([f32; 3], f32)> {
    let motion = clip.root_motion?;
    let [heading] = last_key(animations, motion.heading)?;
    Some((last_key(animations, motion.translation)?, heading.to_degrees()))
}

/// Continues a list, and is empty for a plain clip.
pub fn describe(clip: &Clip, animations: &Animations<'_>) -> String {
    let parts = [
        (clip.speed != 1.0).then(|| format!("speed {}", clip.speed)),
        (clip.phase != 0.0).then(|| format!("phase {}", clip.phase)),
        (!clip.markers.is_empty()).then(|| counted(clip.markers.len(), "marker")),
        travel(clip, animations).map(|(to, degrees)| {
            format!("root motion of {:.3} m and {degrees:.0} degrees", glam::Vec3::from(to).length())
        }),
    ];
    parts.into_iter().flatten().map(|part| format!(", {part}")).collect()
}

pub fn json(clip: &Clip, animations: &Animations<'_>) -> Value {
    let markers = clip.markers.iter().map(|marker| json!({ "name": marker.name, "time": marker.time }));
    json!({
        "name": clip.name, "duration": clip.duration, "channels": clip.bindings.len(),
        "speed": clip.speed, "phase": clip.phase, "markers": markers.collect::<Value>(),
        "root_motion": travel(clip, animations).map(|(to, degrees)| json!({ "translation": to, "heading": degrees })),
    })
}
