//! Cutting triangles into clusters, and gathering clusters into groups.

use firepack::Cluster;
use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::patch::{Surface, renumbered};
use crate::passes::mesh::places::adapter;

/// One thread cuts at most this many triangles into clusters.
const REGION_TRIANGLES: usize = 1 << 15;
/// Larger groups have less locked boundary, and smaller ones let detail vary more finely.
const CLUSTERS_PER_GROUP: usize = 16;

/// Triangles that are drawn together. It is one cluster, unless the mesh is simplified as a whole.
pub struct Piece {
    pub indices: Vec<u32>,
    /// All but its range of triangles.
    pub cluster: Cluster,
}

impl Piece {
    pub fn new(positions: &[[f32; 3]], indices: Vec<u32>) -> Self {
        let bounds = enclosing(indices.iter().map(|&vertex| Vec3::from(positions[vertex as usize]).extend(0.0).into()));
        let (center, radius) = (Vec3A::from_slice(&bounds), bounds[3]);
        let reach = indices.iter().map(|&vertex| (Vec3A::from(positions[vertex as usize]) - center).abs());
        // The box gets the same room for rounding as the sphere.
        let reach = reach.fold(Vec3A::ZERO, Vec3A::max) + radius * 0.001 + center.abs().max_element() * 1e-6;
        let cluster = Cluster {
            bounds,
            insets: (1.0 - reach / radius).to_array().map(|share| (share * 256.0) as u8),
            error_sphere: bounds,
            coarser_sphere: bounds,
            coarser_error: f32::MAX,
            ..Cluster::default()
        };
        Self { indices, cluster }
    }

    pub fn renumber(&mut self, new: impl Fn(u32) -> u32) {
        self.indices.iter_mut().for_each(|vertex| *vertex = new(*vertex));
    }
}

/// A sphere that holds all of `spheres`, with room for the rounding of whoever measures distances to it.
pub fn enclosing(spheres: impl Iterator<Item = [f32; 4]> + Clone) -> [f32; 4] {
    let spheres = spheres.map(|sphere| (Vec4::from(sphere).truncate(), sphere[3]));
    let grow =
        |(min, max): (Vec3, Vec3), (center, radius): (Vec3, f32)| (min.min(center - radius), max.max(center + radius));
    let (min, max) = spheres.clone().fold((Vec3::MAX, Vec3::MIN), grow);
    let middle = min.midpoint(max);
    let radius = spheres.map(|(center, radius)| center.distance(middle) + radius).fold(0.0, f32::max);
    middle.extend(radius * 1.001 + middle.abs().max_element() * 1e-6).into()
}

/// Reorders a mesh's triangles into regions of space that threads can take one each. The regions depend on the mesh alone.
pub fn regions<'i>(surface: &Surface<'_>, indices: &'i mut [u32]) -> Vec<&'i [u32]> {
    let triangles = indices.as_chunks_mut::<3>().0;
    if triangles.len() <= REGION_TRIANGLES {
        return vec![indices];
    }
    let corner = |triangle: &[u32; 3]| Vec3::from(surface.positions[triangle[0] as usize]);
    // A sample finds the longest side and its median well enough, and ties keep a quad's two triangles together.
    let mut sample: Vec<Vec3> = triangles.iter().step_by(triangles.len() / 1024).map(corner).collect();
    let size =
        sample.iter().fold(Vec3::MIN, |max, at| max.max(*at)) - sample.iter().fold(Vec3::MAX, |min, at| min.min(*at));
    let axis = size.max_position();
    sample.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
    let (median, mut below) = (sample[sample.len() / 2][axis], 0);
    for index in 0..triangles.len() {
        if corner(&triangles[index])[axis] < median {
            triangles.swap(below, index);
            below += 1;
        }
    }
    let count = triangles.len();
    let (low, high) = indices.split_at_mut(3 * below.clamp(count / 8, count - count / 8));
    let (mut low, high) = rayon::join(|| regions(surface, low), || regions(surface, high));
    low.extend(high);
    low
}

/// Halves the triangles in space until each part fits a cluster. On a continuous surface that is several times quicker
/// than [`grow`], and gives fuller and rounder clusters.
pub fn bisect(positions: &[[f32; 3]], indices: &[u32]) -> Vec<Piece> {
    fn halve(triangles: &mut [(Vec3A, [u32; 3])], visit: &mut impl FnMut(&[(Vec3A, [u32; 3])])) {
        let clusters = triangles.len().div_ceil(Cluster::MAX_TRIANGLES);
        if clusters <= 1 {
            return visit(triangles);
        }
        let grow = |(min, max): (Vec3A, Vec3A), (at, _): &(Vec3A, _)| (min.min(*at), max.max(*at));
        let (min, max) = triangles.iter().fold((Vec3A::MAX, Vec3A::MIN), grow);
        let (axis, middle) = ((max - min).max_position(), triangles.len() * (clusters / 2) / clusters);
        triangles.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (low, high) = triangles.split_at_mut(middle);
        halve(low, visit);
        halve(high, visit);
    }
    let with_center = |triangle: &[u32; 3]| {
        (triangle.iter().map(|&vertex| Vec3A::from(positions[vertex as usize])).sum::<Vec3A>(), *triangle)
    };
    let (mut triangles, mut pieces): (Vec<_>, _) =
        (indices.as_chunks().0.iter().map(with_center).collect(), Vec::new());
    halve(&mut triangles, &mut |part| {
        let (vertices, corners) = renumbered(&part.iter().flat_map(|(_, triangle)| *triangle).collect::<Vec<_>>());
        pieces.push(in_cache_order(positions, &vertices, &corners));
    });
    pieces
}

/// Grows each cluster along shared vertices, which keeps small separate things such as leaves whole.
pub fn grow(positions: &[[f32; 3]], indices: &[u32]) -> Vec<Piece> {
    let most = Cluster::MAX_TRIANGLES;
    let meshlets = meshopt::build_meshlets_flex(indices, &adapter(positions), 256, most / 2, most, 0.0, 2.0);
    let piece = |meshlet: meshopt::Meshlet<'_>| {
        let corners: Vec<u32> = meshlet.triangles.iter().map(|&corner| corner.into()).collect();
        in_cache_order(positions, meshlet.vertices, &corners)
    };
    meshlets.iter().map(piece).collect()
}

/// `corners` are positions in `vertices`.
fn in_cache_order(positions: &[[f32; 3]], vertices: &[u32], corners: &[u32]) -> Piece {
    let ordered = meshopt::optimize_vertex_cache_fifo(corners, vertices.len(), 16);
    Piece::new(positions, ordered.into_iter().map(|corner| vertices[corner as usize]).collect())
}

/// Returns the positions in `pieces` of each group's members.
pub fn groups(surface: &Surface<'_>, pieces: &[Piece]) -> Vec<Vec<usize>> {
    if pieces.len() <= CLUSTERS_PER_GROUP * 4 / 3 {
        return vec![(0..pieces.len()).collect()];
    }
    let places_of = |piece: &Piece| {
        let mut places: Vec<u32> = piece.indices.iter().map(|&vertex| surface.places[vertex as usize]).collect();
        places.sort_unstable();
        places.dedup();
        places
    };
    let places: Vec<Vec<u32>> = pieces.par_iter().map(places_of).collect();
    let counts: Vec<u32> = places.iter().map(|places| places.len() as u32).collect();
    let (mut group_of, positions) = (vec![0; pieces.len()], adapter(&surface.positions));
    let count = meshopt::partition_clusters_with_positions(
        &mut group_of,
        &places.concat(),
        &counts,
        &positions,
        CLUSTERS_PER_GROUP,
    );
    let mut groups = vec![Vec::new(); count];
    group_of.into_iter().enumerate().for_each(|(index, group)| groups[group as usize].push(index));
    groups
}

/// For each of the surface's places, whether more than one group has a vertex there.
pub fn shared_places(surface: &Surface<'_>, pieces: &[Piece], groups: &[Vec<usize>]) -> Vec<bool> {
    let (mut last_user, mut is_shared) = (vec![u32::MAX; surface.places.len()], vec![false; surface.places.len()]);
    for (user, group) in (0..).zip(groups) {
        for &vertex in group.iter().flat_map(|&index| &pieces[index].indices) {
            let place = surface.places[vertex as usize] as usize;
            is_shared[place] |= last_user[place] < user;
            last_user[place] = user;
        }
    }
    is_shared
}
