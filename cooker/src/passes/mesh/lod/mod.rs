//! Levels of detail, as a hierarchy of clusters (Karis et al., "A Deep Dive into Nanite Virtualized Geometry", 2021).
//!
//! Each round gathers neighbouring clusters into groups, simplifies each group with its boundary locked, and cuts the result
//! into new clusters. The next round groups differently, so no boundary stays locked. Every round leaves a whole mesh, and
//! so the same indices serve as a level of detail for readers that know nothing of clusters.

mod attributes;
mod clusters;
mod coverage;
mod facets;
mod nearest;
mod patch;
mod poses;
mod simplify;
#[cfg(test)]
mod tests;

use firepack::{Cluster, ClusterHierarchy, Indices, Lod, Mesh};
use glam::Vec3;
use rayon::prelude::*;

use self::clusters::Piece;
pub use self::nearest::NearestPoints;
use self::patch::Surface;
pub use self::poses::{Poses, poses_of_meshes};
use self::simplify::{Limits, Reduced};
use super::requirements::Requirements;
use super::vertices;
use crate::Progress;

/// A smaller mesh is simplified as a whole, since choosing detail for its parts would gain less than the clusters cost.
const MIN_CLUSTERED_TRIANGLES: usize = 1024;
/// A box has this many, and nothing that is simpler looks like anything.
const MIN_TRIANGLES: usize = 12;
/// A level that keeps more than this share is not worth its memory.
const MOST_KEPT: f32 = 0.8;
/// A group may cost this many times what three quarters of a round's groups do.
const OUTLIER_FACTOR: f32 = 2.5;

/// Returns the mesh with its triangles and vertices in their final order, and its levels. `indices` and `places` are of `source`.
pub fn with_levels(
    source: &Mesh<'_>,
    (indices, places): (Vec<u32>, Vec<u32>),
    requirements: Requirements,
    poses: &Poses,
    progress: &Progress,
) -> Mesh<'static> {
    // Squares of distances must stay within what a float can hold.
    let extent = Vec3::from(source.bounds.half_size()).max_element() * 2.0;
    if indices.len() / 3 <= MIN_TRIANGLES || !(1e-15..1e15).contains(&extent) {
        return without_levels(source, indices, requirements);
    }
    let is_clustered = !requirements.keeps_order && indices.len() / 3 >= MIN_CLUSTERED_TRIANGLES;
    let mut is_used = vec![false; source.vertex_count()];
    indices.iter().for_each(|&vertex| is_used[vertex as usize] = true);
    let unused_vertices = is_used.into_iter().filter(|is_used| !is_used).count();
    let surface = Surface::new(source, places, is_clustered);
    // A continuous surface has half as many corners as triangles, and a box has two thirds.
    let is_continuous = surface.place_count as f32 <= (indices.len() / 3) as f32 * 0.55;
    let mut builder = Builder { surface, requirements, poses, progress, is_clustered, is_continuous, unused_vertices };
    let mut levels = vec![builder.first_level(indices)];
    while levels.len() <= Mesh::MAX_LODS + ClusterHierarchy::MAX_FURTHER_LODS
        && let Some(coarser) = levels.last_mut().and_then(|finer| builder.next_level(finer))
    {
        levels.push(coarser);
    }
    if let Some(facets) = &builder.surface.facets {
        let coarser = levels[1..].par_iter_mut().flatten();
        coarser.for_each(|piece| facets.unweld(&mut piece.indices, &builder.surface.positions));
    }
    assemble(&builder.surface, levels, is_clustered)
}

pub fn without_levels(source: &Mesh<'_>, mut indices: Vec<u32>, requirements: Requirements) -> Mesh<'static> {
    if !requirements.keeps_order {
        meshopt::optimize_vertex_cache_in_place(&mut indices, source.vertex_count());
    }
    vertices::in_order_of_use(source, indices)
}

struct Builder<'b> {
    surface: Surface<'b>,
    requirements: Requirements,
    poses: &'b Poses,
    progress: &'b Progress,
    is_clustered: bool,
    is_continuous: bool,
    /// Welding has left these behind, and the mesh will not have them.
    unused_vertices: usize,
}

/// What a group becomes. Its pieces number the group's own `vertices`, and then `moved`.
struct Outcome {
    vertices: Vec<u32>,
    moved: Vec<(u32, [f32; 3])>,
    pieces: Vec<Piece>,
    step_error: f32,
}

fn triangle_count(level: &[Piece]) -> usize {
    level.iter().map(|piece| piece.indices.len() / 3).sum()
}

impl Builder<'_> {
    fn first_level(&self, mut indices: Vec<u32>) -> Vec<Piece> {
        let regions = match self.is_clustered {
            true => clusters::regions(&self.surface, &mut indices),
            false => vec![&indices[..]],
        };
        let cut = |indices: &&[u32]| {
            let patch = self.surface.patch(indices);
            let mut pieces = self.cut(&patch.positions, &patch.indices);
            pieces.iter_mut().for_each(|piece| piece.renumber(|local| patch.vertices[local as usize]));
            pieces
        };
        regions.par_iter().flat_map_iter(cut).collect()
    }

    fn cut(&self, positions: &[[f32; 3]], indices: &[u32]) -> Vec<Piece> {
        match (self.is_clustered, self.requirements.keeps_order) {
            (true, _) if self.is_continuous => clusters::bisect(positions, indices),
            (true, _) => clusters::grow(positions, indices),
            (false, true) => vec![Piece::new(positions, indices.to_vec())],
            (false, false) => vec![Piece::new(positions, meshopt::optimize_vertex_cache(indices, positions.len()))],
        }
    }

    /// Also tells each piece of `finer` what replaces it. Returns `None` if too little can be taken away, or the cook is
    /// cancelled.
    fn next_level(&mut self, finer: &mut [Piece]) -> Option<Vec<Piece>> {
        if triangle_count(finer) <= MIN_TRIANGLES {
            return None;
        }
        let groups = clusters::groups(&self.surface, finer);
        let is_shared = clusters::shared_places(&self.surface, finer, &groups);
        let reduce =
            |group: &Vec<usize>, limits| self.reduce(group.iter().map(|&index| &finer[index]), &is_shared, limits);
        let mut limits = Limits { max_error: None, may_add_vertices: true };
        let unless_cancelled = |group| (!self.progress.is_cancelled()).then(|| reduce(group, limits));
        let mut outcomes: Vec<Outcome> = groups.par_iter().map(unless_cancelled).collect::<Option<_>>()?;
        let redo = |outcomes: &mut [Outcome], limits, is_due: &(dyn Fn(&Outcome) -> bool + Sync)| {
            let due = outcomes.par_iter_mut().zip(&groups).filter(|(outcome, _)| is_due(outcome));
            due.for_each(|(outcome, group)| *outcome = reduce(group, limits));
        };

        // A few more vertices must not double the width of every index.
        let (vertex_count, narrow) = (self.surface.positions.len() - self.unused_vertices, usize::from(u16::MAX));
        let added: usize = outcomes.iter().map(|outcome| outcome.moved.len()).sum();
        if vertex_count <= narrow && vertex_count + added > narrow && added < vertex_count / 8 {
            limits.may_add_vertices = false;
            redo(&mut outcomes, limits, &|outcome| !outcome.moved.is_empty());
        }
        // A whole level is as bad as its worst group, so the few that cost far more than the rest wait for a later round.
        let mut errors: Vec<f32> = outcomes.iter().map(|outcome| outcome.step_error).collect();
        errors.sort_by(f32::total_cmp);
        let max_error = errors[errors.len() * 3 / 4] * OUTLIER_FACTOR;
        redo(&mut outcomes, Limits { max_error: Some(max_error), ..limits }, &|outcome| outcome.step_error > max_error);

        let kept: usize = outcomes.iter().map(|outcome| triangle_count(&outcome.pieces)).sum();
        let is_finite = outcomes.iter().all(|outcome| outcome.pieces[0].cluster.error.is_finite());
        if kept as f32 > triangle_count(finer) as f32 * MOST_KEPT || !is_finite {
            return None;
        }

        let mut coarser = Vec::new();
        for (group, Outcome { mut vertices, moved, mut pieces, .. }) in groups.iter().zip(outcomes) {
            for (local, position) in moved {
                vertices.push(self.surface.add_moved(vertices[local as usize], position));
            }
            pieces.iter_mut().for_each(|piece| piece.renumber(|local| vertices[local as usize]));
            for &index in group {
                let cluster = &mut finer[index].cluster;
                (cluster.coarser_error, cluster.coarser_sphere) =
                    (pieces[0].cluster.error, pieces[0].cluster.error_sphere);
            }
            coarser.append(&mut pieces);
        }
        Some(coarser)
    }

    fn reduce<'p>(
        &self,
        members: impl Iterator<Item = &'p Piece> + Clone,
        is_shared: &[bool],
        limits: Limits,
    ) -> Outcome {
        let mut indices: Vec<u32> = members.clone().flat_map(|piece| &piece.indices).copied().collect();
        if let Some(facets) = &self.surface.facets {
            indices.iter_mut().for_each(|vertex| *vertex = facets.welded(*vertex));
        }
        let mut patch = self.surface.patch(&indices);
        let Reduced { indices, moved, error: step_error } =
            simplify::reduce(&self.surface, &patch, is_shared, (self.requirements, self.poses), limits);
        patch.positions.extend(moved.iter().map(|(_, position)| position));
        let mut pieces = self.cut(&patch.positions, &indices);
        // Each level is made from the one before, so their mean squares add up.
        let error = members.clone().map(|piece| piece.cluster.error).fold(0.0, f32::max).hypot(step_error);
        let spheres = members.map(|piece| piece.cluster.error_sphere);
        let sphere = clusters::enclosing(spheres.chain(pieces.iter().map(|piece| piece.cluster.bounds)));
        for piece in &mut pieces {
            (piece.cluster.error, piece.cluster.error_sphere) = (error, sphere);
        }
        Outcome { vertices: patch.vertices, moved, pieces, step_error }
    }
}

fn assemble(surface: &Surface<'_>, levels: Vec<Vec<Piece>>, is_clustered: bool) -> Mesh<'static> {
    let (mut indices, mut clusters, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    for level in levels {
        let error = level.iter().map(|piece| piece.cluster.error).fold(0.0, f32::max);
        for piece in level {
            for run in piece.indices.chunks(Cluster::MAX_TRIANGLES * 3) {
                let (first_triangle, triangle_count) = ((indices.len() / 3) as u32, (run.len() / 3) as u8);
                clusters.push(Cluster { first_triangle, triangle_count, ..piece.cluster });
                indices.extend_from_slice(run);
            }
        }
        ends.push((indices.len(), error));
    }

    let used = vertices::renumber_in_order_of_use(&mut indices, surface.positions.len());
    let sources: Vec<u32> = used.iter().map(|&vertex| surface.source_of(vertex)).collect();
    let mut mesh = surface.mesh.gather(&sources, indices[..ends[0].0].to_vec());
    // Moved vertices stay within the bounds, so that a camera that frames the mesh is not moved by its levels.
    let (min, max) = (Vec3::from(mesh.bounds.min), Vec3::from(mesh.bounds.max));
    for (position, &vertex) in mesh.positions.to_mut().iter_mut().zip(&used) {
        *position = Vec3::from(surface.positions[vertex as usize]).clamp(min, max).into();
    }
    let level = |pair: &[(usize, f32)]| {
        Lod::new(Indices::compact(indices[pair[0].0..pair[1].0].to_vec(), used.len()), pair[1].1)
    };
    mesh.lods = ends.windows(2).map(level).collect();
    let further = mesh.lods.split_off(mesh.lods.len().min(Mesh::MAX_LODS));
    if is_clustered || !further.is_empty() {
        mesh.set_hierarchy(clusters, further);
    }
    mesh
}
