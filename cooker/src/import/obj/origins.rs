//! Chooses the offsets that move from a surveyed file's vertices to its nodes.

use firepack::FAR_DISTANCE;
use glam::{DVec3, Vec3};

use super::parse::ObjFile;
use crate::import::survey::{self, SURVEY_DISTANCE};

/// The origin of each object's vertices, or `None` if no object is far away.
pub fn choose(file: &ObjFile) -> Option<Vec<Vec3>> {
    const EMPTY: [DVec3; 2] = [DVec3::MAX, DVec3::MIN];
    if file.remainders.is_empty() {
        return None;
    }
    let join =
        |[low, high]: [DVec3; 2], [other_low, other_high]: [DVec3; 2]| [low.min(other_low), high.max(other_high)];
    // Only the vertices that are used count, since exporters leave spare ones at zero.
    let mut bounds = vec![EMPTY; file.objects.list.len()];
    for part in &file.parts {
        let corners = part.elements.iter().flat_map(|element| &file.corners[element.corners.clone()]);
        let points = corners.map(|corner| [file.exact_position(corner.position); 2]);
        bounds[part.object] = points.fold(bounds[part.object], join);
    }

    // One origin for all rounds a shared vertex alike in each object, so that no crack opens between tiles.
    if let Some(origin) = survey::origin_for(bounds.iter().copied().fold(EMPTY, join), FAR_DISTANCE.into()) {
        return Some(vec![origin; bounds.len()]);
    }
    let own: Vec<_> = bounds.into_iter().map(|bounds| survey::origin_for(bounds, SURVEY_DISTANCE)).collect();
    own.iter().any(Option::is_some).then(|| own.into_iter().map(Option::unwrap_or_default).collect())
}
