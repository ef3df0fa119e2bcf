//! Takes about half the triangles out of one group, and says how far the result may seem to stray.

use meshopt::SimplifyOptions;

use super::attributes::Attributes;
use super::coverage::Components;
use super::patch::{Patch, Surface};
use super::poses::Poses;
use crate::passes::mesh::places::adapter;
use crate::passes::mesh::requirements::Requirements;

/// The simplifier reports a root mean square over a patch. On sample models the worst vertex is up to about twice as
/// far off.
const WORST_OVER_MEAN: f32 = 2.5;
/// A way of simplifying that keeps more than this share has failed, and a rougher one is tried.
const MOST_KEPT: f32 = 0.65;
/// A result of at most this many triangles is widened to cover what the group did.
const MAX_STAND_IN_TRIANGLES: usize = 32;

pub struct Reduced {
    /// An index beyond the patch's vertices is one of `moved`. There is at least one triangle.
    pub indices: Vec<u32>,
    /// Copies of the patch's vertices at new positions. Those with one position are next to one another.
    pub moved: Vec<(u32, [f32; 3])>,
    pub error: f32,
}

/// What one attempt at a group may do.
#[derive(Clone, Copy)]
pub struct Limits {
    /// With this, the group keeps as many triangles as it needs to stray no further.
    pub max_error: Option<f32>,
    pub may_add_vertices: bool,
}

/// `is_shared` tells the surface's places that other groups have too.
pub fn reduce(
    surface: &Surface<'_>,
    patch: &Patch,
    is_shared: &[bool],
    (needs, poses): (Requirements, &Poses),
    limits: Limits,
) -> Reduced {
    let mesh = surface.mesh;
    let mut locks: Vec<bool> =
        patch.vertices.iter().map(|&vertex| is_shared[surface.places[vertex as usize] as usize]).collect();
    lock_morphed(surface, patch, &mut locks);
    let mut simplified =
        collapse(patch, &locks, &Attributes::new(surface, patch, needs), !mesh.influences.is_empty(), limits.max_error);
    simplified.error = simplified.error.max(poses.worst_stray(surface, patch, &simplified.indices));

    let components = Components::new(patch, &locks);
    let lost = components.lost_coverage(&simplified.indices);
    if let Some(max_error) = limits.max_error {
        let error = simplified.error.max(lost);
        return if error <= max_error { Reduced { error, ..simplified } } else { Reduced::unchanged(patch) };
    }
    let is_stuck = simplified.indices.len() as f32 > patch.indices.len() as f32 * MOST_KEPT;
    // A moved vertex would not follow its joints or its morph targets.
    if (lost > 0.0 || is_stuck)
        && limits.may_add_vertices
        && mesh.influences.is_empty()
        && mesh.morphs.deltas.is_empty()
    {
        if let Some(mut thinned) = components.thinned().filter(|thinned| {
            // Thinning takes away as much as two halvings do, and nothing fades, so it may cost more than one.
            is_stuck || thinned.error < simplified.error.max(lost * 3.0) * 1.5
        }) {
            thinned.keep_within(&mesh.bounds);
            return thinned;
        }
        if simplified.indices.len() / 3 <= MAX_STAND_IN_TRIANGLES
            && let Some(mut widened) = components.widened(&simplified)
        {
            widened.keep_within(&mesh.bounds);
            return widened;
        }
    }
    Reduced { error: simplified.error.max(lost), ..simplified }
}

impl Reduced {
    fn unchanged(patch: &Patch) -> Self {
        Self { indices: patch.indices.clone(), moved: Vec::new(), error: 0.0 }
    }

    fn keep_within(&mut self, bounds: &firepack::Aabb) {
        for (_, position) in &mut self.moved {
            *position = glam::Vec3::from(*position).clamp(bounds.min.into(), bounds.max.into()).into();
        }
    }
}

/// Every triangle that a morph target moves stays as it is, so that the error holds at any weights.
fn lock_morphed(surface: &Surface<'_>, patch: &Patch, locks: &mut [bool]) {
    let morphs = &surface.mesh.morphs;
    let is_morphed =
        |&local: &u32| !morphs.of_vertex(surface.source_of(patch.vertices[local as usize]) as usize).is_empty();
    if !morphs.deltas.is_empty() {
        for triangle in patch.indices.as_chunks::<3>().0.iter().filter(|triangle| triangle.iter().any(is_morphed)) {
            triangle.iter().for_each(|&vertex| locks[vertex as usize] = true);
        }
    }
}

fn collapse(
    patch: &Patch,
    locks: &[bool],
    attributes: &Attributes,
    is_skinned: bool,
    max_error: Option<f32>,
) -> Reduced {
    let (positions, aim) = (adapter(&patch.positions), patch.indices.len() / 6 * 3);
    // Seams may be crossed, since the attributes put a price on it. Long thin triangles would bend badly.
    let mut options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | SimplifyOptions::ErrorClamped;
    options.set(SimplifyOptions::RegularizeLight, is_skinned);
    let by_edges = |options| {
        let (Attributes { values, weights }, mut error) = (attributes, 0.0);
        let stride = size_of_val(&weights[..]);
        let indices = meshopt::simplify_with_attributes_and_locks(
            &patch.indices,
            &positions,
            values,
            weights,
            stride,
            locks,
            aim,
            max_error.map_or(f32::MAX, |error| error / WORST_OVER_MEAN),
            options,
            Some(&mut error),
        );
        Reduced { indices, moved: Vec::new(), error: error * WORST_OVER_MEAN }
    };
    let has_failed = |reduced: &Reduced| {
        max_error.is_none() && reduced.indices.len() as f32 > patch.indices.len() as f32 * MOST_KEPT
    };

    // An open border may be shared with another mesh, which picks its own level, so it moves only when nothing else can.
    let mut best = by_edges(options | SimplifyOptions::LockBorder);
    if has_failed(&best) || best.indices.is_empty() {
        best = by_edges(options);
    }
    // Edges that more than two triangles share cannot collapse, so the last resort merges all that lies in one cell of a grid.
    if has_failed(&best) && !locks.contains(&true) {
        let mut error = 0.0;
        let indices = meshopt::simplify_sloppy(&patch.indices, &positions, aim, f32::MAX, Some(&mut error));
        let error = best.error.max(error * meshopt::simplify_scale(&positions) * WORST_OVER_MEAN);
        best = Reduced { indices, error, ..best };
    }
    if best.indices.is_empty() {
        best = Reduced::unchanged(patch);
    }
    best
}
