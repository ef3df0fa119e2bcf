//! Follows the settings for single clips.

use std::path::Path;

use firepack::{Marker, NodeId, Scene};

use super::{names, root_motion};
use crate::diagnostic::{Kind, Result, Warnings, quoted, quoted_list, refuse};
use crate::import::imported::Imported;
use crate::{ClipRule, RootMotionParts, edit};

/// A time that was read off a timeline may be rounded up past the clip's end by this many seconds.
const ROUNDING: f32 = 0.005;

pub fn follow_rules(model: &Path, rules: &[ClipRule], imported: &mut Imported, warnings: &mut Warnings) -> Result<()> {
    let is_for_it = |rule: &&ClipRule| rule.models.is_empty() || rule.models.iter().any(|it| it.matches_file(model));
    let (rules, content): (Vec<_>, _) = (rules.iter().filter(is_for_it).collect(), &mut imported.content);
    let mut has_split = false;
    for index in (0..content.animations.clips.len()).filter(|_| !rules.is_empty()) {
        let (clip, mut parts, mut joint) = (&mut content.animations.clips[index], RootMotionParts::default(), None);
        let place = format!("clip {}", quoted(&clip.name));
        for rule in &rules {
            let names = [&clip.name, names::last_part(&clip.name)].map(Path::new);
            let mut matching = rule.patterns.iter().filter(|it| names.iter().any(|name| it.matches_name(name)));
            let Some(pattern) = matching.next() else { continue };
            imported.globs_used.insert(pattern.as_str().to_owned());
            (parts, joint) = (rule.root_motion.unwrap_or(parts), rule.root_joint.as_deref().or(joint));
            for Marker { name, time, .. } in &rule.markers {
                if (0.0..=clip.duration + ROUNDING).contains(time) {
                    clip.markers.push(Marker::new(name, time.min(clip.duration)));
                } else {
                    let (name, duration) = (quoted(name), clip.duration);
                    let message = format_args!(
                        "the marker {name} is at {time} s, and the clip ends at {duration}; it is left out"
                    );
                    warnings.add(Kind::ClipSetting, &place, message);
                }
            }
        }
        clip.markers.sort_by(|a, b| a.time.total_cmp(&b.time).then_with(|| a.name.cmp(&b.name)));
        clip.markers.dedup();
        if parts != RootMotionParts::default() {
            let named = joint.map(|name| find_joint(&content.scene, name, &place)).transpose()?;
            // A clip that stays on the spot has no root motion, which is no fault when a glob matches all clips.
            if let Some(root) = named.or_else(|| root_motion::find_root(content, index, parts)) {
                root_motion::split(content, index, root, parts);
                has_split = true;
            }
        }
    }
    if has_split {
        edit::drop_unused_curves(&mut content.animations);
    }
    Ok(())
}

fn find_joint(scene: &Scene<'_>, name: &str, place: &str) -> Result<NodeId> {
    let Some(joint) = names::find(scene, name) else {
        let known: Vec<&str> = scene.nodes().map(|node| node.name).filter(|name| !name.is_empty()).collect();
        refuse!(
            NotFound,
            place,
            "its root-joint {} is not a node; there are {}",
            quoted(name),
            quoted_list(&known, 16)
        );
    };
    Ok(joint)
}
