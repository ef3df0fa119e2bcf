//! Version 1 of the optional section that holds the clips' speeds, phases, markers and root motion.

use serde::{Deserialize, Serialize};

use super::payload::{Payload, StoredSections, Unwritten};
use super::sections;
use crate::{CurveId, Fault, Marker, NodeId, RootMotion, SceneContent};

#[derive(Serialize, Deserialize)]
struct PlaybackRecord<'a> {
    clip: u32,
    speed: f32,
    phase: f32,
    #[serde(borrow)]
    markers: Vec<(&'a str, f32)>,
    root_motion: Option<RootMotionRecord>,
}

#[derive(Serialize, Deserialize)]
struct RootMotionRecord {
    node: Option<u32>,
    translation: u32,
    heading: u32,
}

pub fn encode<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    let records = (0..).zip(&unwritten.content.animations.clips).map(|(id, clip)| PlaybackRecord {
        clip: id,
        speed: clip.speed,
        phase: clip.phase,
        markers: clip.markers.iter().map(|Marker { name, time }| (name.as_str(), *time)).collect(),
        root_motion: clip.root_motion.map(|RootMotion { node, translation, heading }| RootMotionRecord {
            node: node.map(|id| id.0),
            translation: translation.0,
            heading: heading.0,
        }),
    });
    let says_something = |it: &PlaybackRecord<'_>| {
        (it.speed, it.phase) != (1.0, 0.0) || !it.markers.is_empty() || it.root_motion.is_some()
    };
    Some(vec![Payload::table(sections::PLAYBACK, &records.filter(says_something).collect::<Vec<_>>())])
}

/// The clips must have been decoded.
pub fn decode<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let mut last = None;
    let attach = |PlaybackRecord { clip: id, speed, phase, markers, root_motion }| {
        if last.replace(id) >= Some(id) {
            return Err(format!("clip {id} is out of order"));
        }
        let clip = content.animations.clips.get_mut(id as usize).ok_or_else(|| format!("there is no clip {id}"))?;
        (clip.speed, clip.phase) = (speed, phase);
        clip.markers = markers.into_iter().map(|(name, time)| Marker::new(name, time)).collect();
        clip.root_motion = root_motion.map(|RootMotionRecord { node, translation, heading }| RootMotion {
            node: node.map(NodeId),
            translation: CurveId(translation),
            heading: CurveId(heading),
        });
        Ok(())
    };
    stored.table(sections::PLAYBACK, attach).map(drop)
}
