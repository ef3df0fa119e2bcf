//! Cutting triangles into clusters, and gathering clusters into groups.

use firepack::Cluster;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::patch::{Surface, adapter};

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
        let cluster = Cluster {
            bounds,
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

pub fn cut(positions: &[[f32; 3]], indices: &[u32]) -> Vec<Piece> {
    let most = Cluster::MAX_TRIANGLES;
    let meshlets = meshopt::build_meshlets_flex(indices, &adapter(positions), 256, most / 2, most, 0.0, 2.0);
    let piece = |meshlet: meshopt::Meshlet<'_>| {
        let corners: Vec<u32> = meshlet.triangles.iter().map(|&corner| corner.into()).collect();
        let ordered = meshopt::optimize_vertex_cache_fifo(&corners, meshlet.vertices.len(), 16);
        Piece::new(positions, ordered.into_iter().map(|corner| meshlet.vertices[corner as usize]).collect())
    };
    meshlets.iter().map(piece).collect()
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
