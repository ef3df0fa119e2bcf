//! The vertices that all levels share, and compact copies of parts of them, so that the work on a part is in proportion to
//! its own size.

use std::borrow::Cow;

use firepack::Mesh;
use glam::Vec3;

use super::facets::Facets;

/// Returns the vertices that `indices` use, in the order of their first use, and the indices as positions in that list.
pub fn renumbered(indices: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let (count, local) = meshopt::generate_vertex_remap(indices, None);
    (meshopt::remap_vertex_buffer(indices, count, &local), local)
}

/// A mesh's own vertices, followed by the copies that coarser levels have moved.
pub struct Surface<'m> {
    pub mesh: &'m Mesh<'m>,
    pub positions: Cow<'m, [[f32; 3]]>,
    /// For each vertex, the first one that has its position. The two sides of a seam have one place.
    pub places: Vec<u32>,
    pub place_count: usize,
    pub facets: Option<Facets<'m>>,
    /// For each moved copy, the mesh's vertex that has its attributes.
    sources: Vec<u32>,
}

impl<'m> Surface<'m> {
    /// Only a large mesh is worth the search for facets.
    pub fn new(mesh: &'m Mesh<'m>, places: Vec<u32>, is_large: bool) -> Self {
        let place_count = (0..).zip(&places).filter(|(vertex, place)| vertex == *place).count();
        let facets = is_large.then(|| Facets::new(mesh, &places, place_count)).flatten();
        Self { mesh, positions: Cow::Borrowed(&mesh.positions), places, place_count, facets, sources: Vec::new() }
    }

    pub fn source_of(&self, vertex: u32) -> u32 {
        (vertex as usize).checked_sub(self.mesh.vertex_count()).map_or(vertex, |moved| self.sources[moved])
    }

    /// Adds a copy of `vertex` at another position. Copies that share a position must be added one after another.
    pub fn add_moved(&mut self, vertex: u32, position: [f32; 3]) -> u32 {
        let added = self.positions.len();
        let repeats = !self.sources.is_empty() && self.positions[added - 1] == position;
        self.places.push(if repeats { self.places[added - 1] } else { added as u32 });
        self.sources.push(self.source_of(vertex));
        self.positions.to_mut().push(position);
        added as u32
    }

    pub fn patch(&self, indices: &[u32]) -> Patch {
        let (vertices, local) = renumbered(indices);
        let positions = vertices.iter().map(|&vertex| self.positions[vertex as usize]).collect();
        Patch { vertices, positions, indices: local }
    }
}

/// Some triangles, with their vertices numbered afresh.
pub struct Patch {
    /// The surface's number for each of its vertices.
    pub vertices: Vec<u32>,
    pub positions: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

impl Patch {
    pub fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.positions[vertex as usize].into())
    }

    pub fn area(&self, triangle: &[u32; 3]) -> f32 {
        let [a, b, c] = self.corners(triangle);
        (b - a).as_dvec3().cross((c - a).as_dvec3()).length() as f32 / 2.0
    }
}
