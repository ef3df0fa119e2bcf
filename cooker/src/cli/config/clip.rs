//! The keys of a `[[clip]]`.

use firepack::Marker;
use toml::de::DeValue;

use super::setting::{amount, items};
use crate::{ClipRule, RootMotionParts};

pub const CLIP_KEYS: [&str; 5] = ["match", "model", "root-motion", "root-joint", "markers"];

/// `key` is one of [`CLIP_KEYS`] that holds no glob. The error says what the value must be.
pub fn read_into_clip_rule(key: &str, value: &DeValue<'_>, rule: &mut ClipRule) -> Result<(), &'static str> {
    match key {
        "root-motion" => {
            let wanted = "true, false or a list of \"x\", \"y\", \"z\" and \"heading\"";
            rule.root_motion = Some(root_motion(value).ok_or(wanted)?);
        }
        "root-joint" => rule.root_joint = Some(value.as_str().ok_or("a joint's name in quotes")?.to_owned()),
        _ => {
            let wanted = "names with their seconds, such as { left = 0.2, right = [0.6, 1.4] }";
            for (name, times) in value.as_table().ok_or(wanted)? {
                for time in items(times.get_ref()) {
                    rule.markers.push(Marker::new(&**name.get_ref(), amount(time).map_err(|_| wanted)?));
                }
            }
        }
    }
    Ok(())
}

fn root_motion(value: &DeValue<'_>) -> Option<RootMotionParts> {
    let mut parts = RootMotionParts::default();
    if let Some(is_on) = value.as_bool() {
        return Some(if is_on { RootMotionParts::GROUND } else { parts });
    }
    for item in items(value) {
        *match &*item.as_str()?.to_ascii_lowercase() {
            "x" => &mut parts.axes[0],
            "y" => &mut parts.axes[1],
            "z" => &mut parts.axes[2],
            "heading" => &mut parts.heading,
            _ => return None,
        } = true;
    }
    Some(parts)
}
