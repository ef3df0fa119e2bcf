//! A flat-shaded mesh has a seam along every edge, and the simplifier is several times slower at seams. So its shallow
//! creases are welded while it is simplified, and each coarser triangle then takes back the normals that suit it best.

use firepack::{Mesh, UvSet};
use glam::Vec3A;
use rayon::prelude::*;

use crate::passes::mesh::places::PlaceLists;

/// A mesh of flat quads has 4 vertices in each place, and one of boxes 3.
const MIN_VERTICES_PER_PLACE: f32 = 3.5;
/// The cosine of 25 degrees. A sharper crease stays a seam.
const MIN_COSINE: f32 = 0.9;
/// The tip of a cone can have any number of vertices, and comparing them all would take quadratic time.
const MOST_COMPARED: usize = 16;

pub struct Facets<'m> {
    mesh: &'m Mesh<'m>,
    lists: PlaceLists,
    /// Each is read many times, so they are unpacked once.
    normals: Vec<[f32; 3]>,
    /// For each vertex, the one that stands for it.
    welded: Vec<u32>,
}

impl<'m> Facets<'m> {
    /// Returns `None` unless the mesh is flat-shaded. `places` has the first vertex at each vertex's position.
    pub fn new(mesh: &'m Mesh<'m>, places: &[u32], place_count: usize) -> Option<Self> {
        let is_rigid = mesh.influences.is_empty() && mesh.morphs.deltas.is_empty();
        if !is_rigid || mesh.normals.is_empty() || (places.len() as f32) < place_count as f32 * MIN_VERTICES_PER_PLACE {
            return None;
        }
        let normals = mesh.normals.par_iter().map(|normal| normal.unpack()).collect();
        let mut facets = Self { mesh, lists: PlaceLists::new(places), normals, welded: Vec::new() };
        let welded = places.par_iter().enumerate().map(|(vertex, &place)| {
            let (vertex, normal) = (vertex as u32, facets.normal(vertex as u32));
            let is_alike = |&other: &u32| {
                other == vertex
                    || (facets.normal(other).dot(normal) >= MIN_COSINE && facets.share_all_else(vertex, other))
            };
            facets.starting_at(place).find(is_alike).unwrap_or(vertex)
        });
        facets.welded = welded.collect();
        Some(facets)
    }

    /// A vertex that a coarser level has added stands for itself.
    pub fn welded(&self, vertex: u32) -> u32 {
        self.welded.get(vertex as usize).copied().unwrap_or(vertex)
    }

    /// Of all the vertices that a welded one stands for.
    pub fn mean_normal(&self, welded: u32) -> Vec3A {
        self.members(welded).map(|vertex| self.normal(vertex)).sum::<Vec3A>().normalize_or(self.normal(welded))
    }

    /// Gives each corner the vertex whose normal is nearest to its triangle's own.
    pub fn unweld(&self, indices: &mut [u32], positions: &[[f32; 3]]) {
        for triangle in indices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| Vec3A::from(positions[vertex as usize]));
            let facing = (b - a).cross(c - a);
            for corner in triangle.iter_mut().filter(|corner| (**corner as usize) < self.welded.len()) {
                let choices = self.members(*corner).map(|vertex| (self.normal(vertex).dot(facing), vertex));
                *corner = choices.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(*corner, |(_, vertex)| vertex);
            }
        }
    }

    fn members(&self, welded: u32) -> impl Iterator<Item = u32> {
        self.starting_at(welded).filter(move |&vertex| self.welded[vertex as usize] == welded)
    }

    fn starting_at(&self, first: u32) -> impl Iterator<Item = u32> {
        self.lists.starting_at(first).take(MOST_COMPARED)
    }

    fn normal(&self, vertex: u32) -> Vec3A {
        self.normals[vertex as usize].into()
    }

    fn share_all_else(&self, a: u32, b: u32) -> bool {
        let (mesh, a, b) = (self.mesh, a as usize, b as usize);
        let handedness = |vertex: usize| mesh.tangents.get(vertex).map(|tangent| tangent.unpack()[3]);
        mesh.colors.get(a) == mesh.colors.get(b)
            && handedness(a) == handedness(b)
            && mesh.uv_sets.iter().all(|set| matches!(set, UvSet::Float(uvs) if uvs[a] == uvs[b]))
    }
}
