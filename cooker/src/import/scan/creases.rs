//! Normals that are smooth across shallow edges and sharp across creases.
//!
//! The triangles round a vertex fall into groups that shallow edges join, and each group has one normal. A triangle
//! counts by its angle, so that both halves of a quad count as much as the whole, and by its area, so that a large flat
//! face stays flat beside a small fillet.

use std::f64::consts::PI;
use std::sync::atomic::{AtomicU32, Ordering};

use firepack::PackedNormal;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

const VERTICES_PER_TASK: usize = 4096;

/// The normal at each corner of `triangles`. Only those that name the same vertices are neighbours.
pub fn corner_normals(positions: &[[f32; 3]], triangles: &[u32], crease_degrees: f64) -> Vec<PackedNormal> {
    let (starts, corners) = corners_by_vertex(positions.len(), triangles);
    // Each corner is written once, by the task that has its vertex.
    let normals: Vec<AtomicU32> = triangles.iter().map(|_| AtomicU32::new(0)).collect();
    let least_cosine = crease_degrees.to_radians().cos();
    starts.par_windows(2).with_min_len(VERTICES_PER_TASK).for_each_init(Fan::default, |fan, range| {
        let corners = &corners[range[0] as usize..range[1] as usize];
        fan.wedges.clear();
        fan.wedges.extend(corners.iter().map(|&corner| Wedge::at(corner as usize, positions, triangles)));
        fan.smooth(least_cosine, |wedge, normal| {
            normals[corners[wedge] as usize].store(bytemuck::cast(normal), Ordering::Relaxed);
        });
    });
    normals.into_iter().map(|normal| bytemuck::cast(normal.into_inner())).collect()
}

/// Where each vertex's corners start in the second list, and then where the last one's end.
fn corners_by_vertex(vertex_count: usize, triangles: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0_u32; vertex_count + 1];
    triangles.iter().for_each(|&vertex| starts[vertex as usize] += 1);
    let mut end = 0;
    for start in &mut starts {
        end += *start;
        *start = end;
    }
    let mut corners = vec![0; triangles.len()];
    for (corner, &vertex) in triangles.iter().enumerate().rev() {
        starts[vertex as usize] -= 1;
        corners[starts[vertex as usize] as usize] = corner as u32;
    }
    (starts, corners)
}

/// A triangle as one of its corners sees it.
struct Wedge {
    /// This is zero for a triangle without area.
    facing: DVec3,
    weight: f64,
    /// The other ends of its two edges.
    neighbours: [u32; 2],
}

impl Wedge {
    #[inline]
    fn at(corner: usize, positions: &[[f32; 3]], triangles: &[u32]) -> Self {
        let (first, own) = (corner / 3 * 3, corner % 3);
        let point = |vertex: u32| Vec3::from(positions[vertex as usize]).as_dvec3();
        let neighbours = [triangles[first + (own + 1) % 3], triangles[first + (own + 2) % 3]];
        let apex = point(triangles[corner]);
        let (next, previous) = (point(neighbours[0]) - apex, point(neighbours[1]) - apex);
        let normal = next.cross(previous);
        let twice_area = normal.length();
        if twice_area == 0.0 {
            return Self { facing: DVec3::ZERO, weight: 0.0, neighbours };
        }
        Self { facing: normal / twice_area, weight: twice_area * angle(twice_area, next.dot(previous)), neighbours }
    }
}

/// `atan2` for a positive `y`, within 0.004 radians. It is exact at multiples of 45 degrees, complementary angles add
/// up, and unlike the platform's it is the same on every machine.
#[inline]
fn angle(y: f64, x: f64) -> f64 {
    let ratio = y.min(x.abs()) / y.max(x.abs());
    let eighth = ratio * (PI / 4.0 + 0.273 * (1.0 - ratio));
    let quarter = if y > x.abs() { PI / 2.0 - eighth } else { eighth };
    if x < 0.0 { PI - quarter } else { quarter }
}

/// The triangles round one vertex, and room to group them.
#[derive(Default)]
struct Fan {
    wedges: Vec<Wedge>,
    /// Each edge of each wedge: the vertex at its other end, and the wedge.
    edges: Vec<(u32, usize)>,
    /// A forest in which each group is a tree.
    parents: Vec<usize>,
    sums: Vec<DVec3>,
}

impl Fan {
    /// Calls `give` with each wedge's place in the fan, and its normal.
    fn smooth(&mut self, least_cosine: f64, give: impl Fn(usize, PackedNormal)) {
        let pack = |normal: DVec3| PackedNormal::new(normal.as_vec3().into());
        let mean = self.wedges.iter().map(|wedge| wedge.facing * wedge.weight).sum::<DVec3>().normalize_or(DVec3::Y);
        // If all are within half the crease angle of their mean, no two can make a crease. Most vertices end here.
        let half_angle_cosine = ((1.0 + least_cosine) / 2.0).sqrt();
        if self.wedges.iter().all(|wedge| wedge.weight == 0.0 || wedge.facing.dot(mean) >= half_angle_cosine) {
            let normal = pack(mean);
            return (0..self.wedges.len()).for_each(|wedge| give(wedge, normal));
        }

        self.join_across_shallow_edges(least_cosine);
        self.sums.clear();
        self.sums.resize(self.wedges.len(), DVec3::ZERO);
        for (index, wedge) in self.wedges.iter().enumerate() {
            self.sums[root(&mut self.parents, index)] += wedge.facing * wedge.weight;
        }
        for index in 0..self.wedges.len() {
            give(index, pack(self.sums[root(&mut self.parents, index)].normalize_or(mean)));
        }
    }

    fn join_across_shallow_edges(&mut self, least_cosine: f64) {
        self.edges.clear();
        for (index, wedge) in self.wedges.iter().enumerate().filter(|(_, wedge)| wedge.weight > 0.0) {
            self.edges.extend(wedge.neighbours.map(|vertex| (vertex, index)));
        }
        self.edges.sort_unstable();
        self.parents.clear();
        self.parents.extend(0..self.wedges.len());
        // Where solids touch, four triangles share an edge. Looking no further keeps the time linear in any file.
        for (at, &(vertex, one)) in self.edges.iter().enumerate() {
            for &(_, other) in self.edges[at + 1..].iter().take(3).take_while(|(next, _)| *next == vertex) {
                if self.wedges[one].facing.dot(self.wedges[other].facing) >= least_cosine {
                    let [one, other] = [one, other].map(|wedge| root(&mut self.parents, wedge));
                    self.parents[one.max(other)] = one.min(other);
                }
            }
        }
    }
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
