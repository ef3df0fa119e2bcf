//! Keeps what a group covers. Leaves, needles and railings vanish at an error no larger than their own width, though
//! together they are plain to see. So lost area counts as error, and they are thinned out while those that stay are widened
//! (Cook et al., "Stochastic Simplification of Aggregate Detail", 2007).

use glam::{Mat3, Vec3};

use super::patch::Patch;
use super::simplify::Reduced;
use crate::passes::mesh::places;

/// Smoothing a rough surface takes up to this share of its area, and hardly changes what it covers.
const FREE_LOSS: f32 = 0.15;
/// One component stands for up to this many. With fewer, the moved vertices of all levels would double a mesh's size.
const BUNCH: usize = 4;

/// The connected parts of a patch.
pub struct Components<'p> {
    patch: &'p Patch,
    of_vertex: Vec<usize>,
    all: Vec<Component>,
}

#[derive(Clone, Default)]
struct Component {
    area: f32,
    centroid: Vec3,
    triangle_count: usize,
    /// Whether one of its vertices is locked, so that it can neither move nor go.
    is_fixed: bool,
}

impl<'p> Components<'p> {
    pub fn new(patch: &'p Patch, locks: &[bool]) -> Self {
        let mut parents = places::first_at_each(&patch.positions);
        fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
            while parents[vertex as usize] != vertex {
                parents[vertex as usize] = parents[parents[vertex as usize] as usize];
                vertex = parents[vertex as usize];
            }
            vertex
        }
        for triangle in patch.indices.as_chunks::<3>().0 {
            let roots = triangle.map(|vertex| root(&mut parents, vertex));
            roots.iter().for_each(|&other| parents[other as usize] = roots[0].min(roots[1]).min(roots[2]));
        }
        // A root is the lowest vertex of its component, so it is numbered before the others are met.
        let (mut of_vertex, mut all) = (Vec::<usize>::new(), Vec::new());
        for (vertex, &is_locked) in locks.iter().enumerate() {
            let component = of_vertex.get(root(&mut parents, vertex as u32) as usize).copied().unwrap_or(all.len());
            all.resize(all.len().max(component + 1), Component::default());
            all[component].is_fixed |= is_locked;
            of_vertex.push(component);
        }
        for triangle in patch.indices.as_chunks::<3>().0 {
            let (component, area) = (&mut all[of_vertex[triangle[0] as usize]], patch.area(triangle));
            component.area += area;
            component.triangle_count += 1;
            let share = if component.area > 0.0 { area / component.area } else { 1.0 };
            component.centroid = component.centroid.lerp(patch.corners(triangle).iter().sum::<Vec3>() / 3.0, share);
        }
        Self { patch, of_vertex, all }
    }

    fn areas_in(&self, indices: &[u32]) -> Vec<f32> {
        let mut areas = vec![0.0; self.all.len()];
        for triangle in indices.as_chunks::<3>().0 {
            areas[self.of_vertex[triangle[0] as usize]] += self.patch.area(triangle);
        }
        areas
    }

    /// The side of a square that covers as much as `simplified` has lost. A closed surface covers a quarter of its area.
    pub fn lost_coverage(&self, simplified: &[u32]) -> f32 {
        let lost = self.all.iter().zip(self.areas_in(simplified)).map(|(was, now)| was.area * (1.0 - FREE_LOSS) - now);
        (lost.map(|area| area.max(0.0)).sum::<f32>() / 4.0).sqrt()
    }

    /// Replaces each bunch of neighbouring components by one of them, moved to their middle and widened to their area.
    pub fn thinned(&self) -> Option<Reduced> {
        let mut free: Vec<usize> = (0..self.all.len()).filter(|&index| !self.all[index].is_fixed).collect();
        // A wall must not be thinned with the bolts on it.
        free.sort_by(|&a, &b| self.all[a].area.total_cmp(&self.all[b].area));
        let median_area = self.all[*free.get(free.len() / 2)?].area;
        free.retain(|&index| self.all[index].area <= median_area * 16.0);

        let mut fates = vec![Fate::Stays; self.all.len()];
        let (mut squares, mut area) = (0.0, 0.0);
        self.for_each_bunch(&mut free, &mut |bunch| {
            let members = || bunch.iter().map(|&index| &self.all[index]);
            let total: f32 = members().map(|member| member.area).sum();
            let largest = bunch.iter().copied().max_by(|&a, &b| self.all[a].area.total_cmp(&self.all[b].area));
            if let Some(kept) = largest.filter(|_| bunch.len() > 1 && total > 0.0) {
                let middle: Vec3 = members().map(|member| member.centroid * (member.area / total)).sum();
                bunch.iter().for_each(|&index| fates[index] = Fate::Goes);
                fates[kept] = Fate::Grows { centroid: middle, area_factor: total / self.all[kept].area };
                squares += members()
                    .map(|member| f64::from(member.centroid.distance_squared(middle)) * f64::from(member.area))
                    .sum::<f64>();
                area += f64::from(total);
            }
        });
        let kept = self.all.iter().zip(&fates).filter(|(_, fate)| !matches!(fate, Fate::Goes));
        let kept: usize = kept.map(|(component, _)| component.triangle_count).sum();
        (kept * 3 <= self.patch.indices.len() * 3 / 5).then(|| {
            let reduced = self.apply(&self.patch.indices, &fates);
            Reduced { error: reduced.error.max((squares / area).sqrt() as f32), ..reduced }
        })
    }

    /// Grows each component of `simplified` back to the area that it had, if none has gone and all that shrank can move.
    pub fn widened(&self, simplified: &Reduced) -> Option<Reduced> {
        let fate = |(was, now): (&Component, f32)| match now >= was.area * (1.0 - FREE_LOSS) {
            true => Some(Fate::Stays),
            false if was.is_fixed || now < was.area / 4.0 => None,
            false => Some(Fate::Grows { centroid: was.centroid, area_factor: was.area / now }),
        };
        let fates: Vec<Fate> =
            self.all.iter().zip(self.areas_in(&simplified.indices)).map(fate).collect::<Option<_>>()?;
        let reduced = self.apply(&simplified.indices, &fates);
        Some(Reduced { error: reduced.error.max(simplified.error), ..reduced })
    }

    fn for_each_bunch(&self, members: &mut [usize], visit: &mut impl FnMut(&[usize])) {
        if members.len() <= BUNCH {
            return visit(members);
        }
        let centroids = || members.iter().map(|&index| self.all[index].centroid);
        let axis = (centroids().fold(Vec3::MIN, Vec3::max) - centroids().fold(Vec3::MAX, Vec3::min)).max_position();
        members.sort_by(|&a, &b| self.all[a].centroid[axis].total_cmp(&self.all[b].centroid[axis]));
        let (low, high) = members.split_at_mut((members.len() / 2).next_multiple_of(BUNCH));
        self.for_each_bunch(low, visit);
        self.for_each_bunch(high, visit);
    }

    /// The error is the root mean square of how far the growing moves a vertex.
    fn apply(&self, indices: &[u32], fates: &[Fate]) -> Reduced {
        let component_of = |vertex: u32| self.of_vertex[vertex as usize];
        let mut indices: Vec<u32> =
            indices.iter().copied().filter(|&vertex| !matches!(fates[component_of(vertex)], Fate::Goes)).collect();
        let position = |vertex: u32| Vec3::from(self.patch.positions[vertex as usize]);
        let mut used = indices.clone();
        used.sort_unstable_by_key(|&vertex| {
            (component_of(vertex), position(vertex).to_array().map(f32::to_bits), vertex)
        });
        used.dedup();

        let mut renumbered: Vec<u32> = (0..self.of_vertex.len() as u32).collect();
        let (mut moved, mut squares) = (Vec::new(), 0.0);
        for vertices in used.chunk_by(|&a, &b| component_of(a) == component_of(b)) {
            let component = component_of(vertices[0]);
            let Fate::Grows { centroid, area_factor } = fates[component] else { continue };
            let offsets: Vec<Vec3> =
                vertices.iter().map(|&vertex| position(vertex) - self.all[component].centroid).collect();
            let widen = widening(&offsets, area_factor);
            for (&vertex, &offset) in vertices.iter().zip(&offsets) {
                renumbered[vertex as usize] = (self.of_vertex.len() + moved.len()) as u32;
                moved.push((vertex, (centroid + widen * offset).into()));
                squares += (widen * offset).distance_squared(offset);
            }
        }
        indices.iter_mut().for_each(|vertex| *vertex = renumbered[*vertex as usize]);
        Reduced { indices, error: (squares / moved.len().max(1) as f32).sqrt(), moved }
    }
}

#[derive(Clone, Copy)]
enum Fate {
    Stays,
    Goes,
    Grows { centroid: Vec3, area_factor: f32 },
}

/// The matrix that multiplies a component's area. A long one grows in width alone, until it is as wide as it is long.
fn widening(offsets: &[Vec3], area_factor: f32) -> Mat3 {
    let furthest = offsets.iter().copied().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    // A few steps of power iteration turn the furthest vertex into the principal axis.
    let step = |axis: Vec3, _| offsets.iter().map(|offset| offset * offset.dot(axis)).sum::<Vec3>().normalize_or(axis);
    let axis = (0..4).fold(furthest.unwrap_or_default().normalize_or(Vec3::X), step);
    let length = offsets.iter().map(|offset| offset.dot(axis).abs()).fold(0.0, f32::max);
    let width = offsets.iter().map(|offset| offset.reject_from_normalized(axis).length()).fold(0.0, f32::max);
    let across = (area_factor * (length / width).max(1.0)).sqrt().min(area_factor);
    let onto_axis = Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
    Mat3::IDENTITY * across + onto_axis * (area_factor / across - across)
}
