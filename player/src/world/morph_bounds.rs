//! A tight box around a mesh that several morph targets move at once.
//!
//! Culling adds up how far each target can move any vertex, which is quick. But a face's fifty targets each move their own
//! patch, and that sum would frame the face as if it were seven times its size.

use std::collections::BTreeMap;

use firepack::{Aabb, Mesh, MorphAttribute};
use glam::Vec3;

/// A mesh with more moved vertices than this has runs of them boxed together.
const MAX_PATCHES: usize = 2048;

#[derive(Debug)]
struct Patch {
    bounds: Aabb,
    /// For each target that moves it, the box around its vertices' offsets.
    offsets: Vec<(usize, Aabb)>,
}

#[derive(Debug, Default)]
pub struct MorphBounds(Vec<Patch>);

impl MorphBounds {
    pub fn new(mesh: &Mesh<'_>) -> Self {
        if mesh.morphs.targets.len() < 2 {
            return Self::default();
        }
        let moves = |vertex| {
            mesh.morphs.of_vertex(vertex).iter().filter(|delta| delta.attribute() == Some(MorphAttribute::Position))
        };
        let moved: Vec<usize> = (0..mesh.positions.len()).filter(|&vertex| moves(vertex).next().is_some()).collect();
        let patches = moved.chunks(moved.len().div_ceil(MAX_PATCHES).max(1)).map(|run| {
            // A target may leave some of a run where they are, so every box holds the offset 0.
            let (mut offsets, unmoved) = (BTreeMap::new(), Aabb::around([[0.0; 3]]));
            for delta in run.iter().flat_map(|&vertex| moves(vertex)) {
                let known = offsets.entry(delta.target()).or_insert(unmoved);
                *known = known.union(&Aabb { min: delta.offset, max: delta.offset });
            }
            let bounds = Aabb::around(run.iter().map(|&vertex| mesh.positions[vertex]));
            Patch { bounds, offsets: offsets.into_iter().collect() }
        });
        Self(patches.collect())
    }

    /// The box around the moved vertices and the box around their offsets, unless one target or none is at work.
    pub fn at(&self, weights: &[f32]) -> Option<(Aabb, Aabb)> {
        if self.0.is_empty() || weights.iter().filter(|&&weight| weight != 0.0).count() < 2 {
            return None;
        }
        Some(self.0.iter().fold((Aabb::EMPTY, Aabb::EMPTY), |(places, offsets), patch| {
            let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
            for (target, offsets) in &patch.offsets {
                let [one, other] = [offsets.min, offsets.max].map(|end| Vec3::from(end) * weights[*target]);
                (low, high) = (low + one.min(other), high + one.max(other));
            }
            let offset = Aabb { min: low.into(), max: high.into() };
            (places.union(&swept(&patch.bounds, &offset)), offsets.union(&offset))
        }))
    }
}

/// Where a point of `bounds` can be once it has moved by one of `offsets`.
pub fn swept(bounds: &Aabb, offsets: &Aabb) -> Aabb {
    let sum = |a, b| (Vec3::from(a) + Vec3::from(b)).into();
    Aabb { min: sum(bounds.min, offsets.min), max: sum(bounds.max, offsets.max) }
}
