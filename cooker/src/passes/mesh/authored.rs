//! Meshes that come with an artist's levels of detail, which are kept as they are.

use firepack::{Aabb, Indices, Lod, Mesh};

use super::requirements::Requirements;
use super::{places, vertices, with_tangents};

/// The bounds of a mesh, which for an artist's levels hold the other parts of the same thing too.
pub struct Bounds {
    whole: Aabb,
    of_joints: Vec<Aabb>,
}

impl Bounds {
    pub fn of(mesh: &Mesh<'_>) -> Self {
        Self { whole: mesh.bounds, of_joints: mesh.joint_bounds.to_vec() }
    }

    pub fn widen(&self, mesh: &mut Mesh<'_>) {
        mesh.bounds = mesh.bounds.union(&self.whole);
        let joints = mesh.joint_bounds.to_mut();
        joints.resize(joints.len().max(self.of_joints.len()), Aabb::EMPTY);
        joints.iter_mut().zip(&self.of_joints).for_each(|(own, other)| *own = own.union(other));
    }
}

/// Gives it the tangents that it needs and, if it may be `optimized`, welds it and orders each level for the GPU.
pub fn cook(source: &Mesh<'_>, requirements: Requirements, optimized: bool) -> Mesh<'static> {
    let mut indices: Vec<u32> = source.levels().flat_map(|(indices, _)| indices.to_vec()).collect();
    if optimized {
        let canonical = vertices::weld_remap(source, &places::first_at_each(&source.positions));
        indices.iter_mut().for_each(|index| *index = canonical[*index as usize]);
        let mut left = &mut indices[..];
        let levels = source.levels().filter_map(|(own, _)| left.split_off_mut(..own.len()));
        for level in levels.filter(|_| !requirements.keeps_order) {
            meshopt::optimize_vertex_cache_in_place(level, source.vertex_count());
        }
    }
    let whole = vertices::in_order_of_use(source, indices);
    let mut mesh = requirements.tangents_along.and_then(|uv_set| with_tangents(&whole, uv_set)).unwrap_or(whole);
    let (all, vertex_count) = (mesh.indices.to_vec(), mesh.vertex_count());
    let mut left = &all[..];
    let mut take =
        |like: &Indices<'_>| Indices::compact(left.split_off(..like.len()).unwrap_or_default().to_vec(), vertex_count);
    mesh.indices = take(&source.indices);
    mesh.lods = source.lods.iter().map(|lod| Lod::new(take(&lod.indices), lod.error)).collect();
    mesh
}
