//! What the viewer keeps of a pack besides, to frame it closely and to say what is in it.

use std::collections::BTreeMap;

use firepack::{ImageLayout, Mesh, Texture, Validated};
use glam::{IVec3, Vec3, Vec4};
use rayon::prelude::*;

/// A scene with more parts is outlined well enough by their boxes.
pub const MAX_HULLED_PARTS: usize = 2000;
/// A hull is taken from the finest level of detail that has no more indices.
const MAX_HULL_INDICES: usize = 100_000;

#[derive(Debug, Default)]
pub struct Details {
    pub meshes: Vec<MeshDetails>,
    pub textures: Vec<Texture>,
    pub images: Vec<ImageLayout>,
}

#[derive(Debug)]
pub struct MeshDetails {
    pub vertex_count: usize,
    /// Of each level of detail.
    pub index_counts: Vec<usize>,
    /// Its outermost vertices, each with the joint that moves it most. It is empty where the box has to do.
    pub hull: Vec<(u16, Vec3)>,
}

impl Details {
    pub fn new(content: &Validated<'_>) -> Self {
        let assets = &content.assets;
        let of_mesh = |mesh: &Mesh<'_>| MeshDetails {
            vertex_count: mesh.positions.len(),
            index_counts: mesh.levels().map(|(indices, _)| indices.len()).collect(),
            hull: if assets.meshes.len() <= MAX_HULLED_PARTS { hull(mesh) } else { Vec::new() },
        };
        Self {
            meshes: assets.meshes.par_iter().map(of_mesh).collect(),
            textures: assets.textures.clone(),
            images: assets.images.iter().map(|image| image.layout).collect(),
        }
    }
}

fn hull(mesh: &Mesh<'_>) -> Vec<(u16, Vec3)> {
    let Some((indices, _)) = mesh.levels().find(|(indices, _)| indices.len() <= MAX_HULL_INDICES) else {
        return Vec::new();
    };
    let mut vertices: Vec<u32> = indices.to_vec();
    vertices.sort_unstable();
    vertices.dedup();
    let (sets, mut by_joint) = (mesh.influence_sets(), BTreeMap::<u16, Vec<Vec3>>::new());
    for vertex in vertices.into_iter().map(|vertex| vertex as usize) {
        let influences =
            mesh.influences[vertex * sets..][..sets].iter().flat_map(|set| set.weights.into_iter().zip(set.joints));
        by_joint.entry(influences.max().map_or(0, |(_, joint)| joint)).or_default().push(mesh.positions[vertex].into());
    }
    by_joint
        .into_iter()
        .flat_map(|(joint, points)| outermost(&points).into_iter().map(move |point| (joint, point)))
        .collect()
}

/// The furthest point in each of 124 directions. A ball reaches about 2% beyond them.
pub fn outermost(points: &[Vec3]) -> Vec<Vec3> {
    // The directions are stretched with the box, so that a long thing has as many along its sides as at its ends.
    let (low, high) =
        points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(*point), high.max(*point)));
    let scale = (high - low).max(Vec3::splat(1e-20)).recip();
    let scaled: Vec<Vec3> = points.iter().map(|point| (*point - low) * scale).collect();
    let ways: Vec<Vec3> =
        (0..125).filter(|&at| at != 62).map(|at| (IVec3::new(at % 5, at / 5 % 5, at / 25) - 2).as_vec3()).collect();
    let mut found = Vec::new();
    for ways in ways.as_chunks::<4>().0.iter().filter(|_| !points.is_empty()) {
        let [x, y, z] = [0, 1, 2].map(|axis| Vec4::from_array(ways.map(|way| way[axis])));
        let (mut furthest, mut indices) = (Vec4::MIN, Vec4::ZERO);
        for (index, point) in scaled.iter().enumerate() {
            let along = x * point.x + y * point.y + z * point.z;
            indices = Vec4::select(along.cmpgt(furthest), Vec4::splat(f32::from_bits(index as u32)), indices);
            furthest = furthest.max(along);
        }
        found.extend(indices.to_array().map(f32::to_bits));
    }
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|index| points[index as usize]).collect()
}
