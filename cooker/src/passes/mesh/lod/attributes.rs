//! What the simplifier must keep beside the shape.
//!
//! It prices a change of 1 in an attribute, over a patch of width `d`, like moving the surface by `d`. That suits normals and
//! colours, where a wider patch makes a change easier to see. UVs and skin weights instead move what is seen by a distance of
//! their own, so their weights divide the patch's width out again.

use firepack::{Mesh, UvSet};
use glam::{Vec2, Vec3, Vec4};

use super::patch::{Patch, Surface};
use crate::passes::mesh::requirements::Requirements;

/// The simplifier takes no more attributes than this.
const MAX_ATTRIBUTES: usize = 32;
/// The UVs of a palette cover no area at all, which would make their weight infinite.
const MAX_WEIGHT: f32 = 1000.0;

pub struct Attributes {
    pub weights: Vec<f32>,
    /// There is one value for each weight for each of the patch's vertices.
    pub values: Vec<f32>,
}

impl Attributes {
    pub fn new(surface: &Surface<'_>, patch: &Patch, requirements: Requirements) -> Self {
        let (mesh, triangles) = (surface.mesh, patch.indices.as_chunks::<3>().0);
        let sources: Vec<usize> = patch.vertices.iter().map(|&vertex| surface.source_of(vertex) as usize).collect();
        let mut columns: Vec<(f32, Vec<f32>)> = Vec::new();
        let mut add = |weight: f32, values: &[f32], width: usize| {
            for first in 0..width {
                // Large values would drown the differences between them in rounding.
                let column: Vec<f32> =
                    values[first..].iter().step_by(width).map(|value| value - values[first]).collect();
                if column.iter().any(|value| *value != 0.0) && columns.len() < MAX_ATTRIBUTES {
                    columns.push((weight.min(MAX_WEIGHT), column));
                }
            }
        };
        // The patch of a vertex is about six triangles.
        let patches_across = (triangles.len() as f32 / 6.0).sqrt();

        if !mesh.normals.is_empty() {
            let normal = |&vertex: &usize| match &surface.facets {
                Some(facets) => facets.mean_normal(vertex as u32).into(),
                None => mesh.normals[vertex].unpack(),
            };
            // A highlight narrows with the square of the roughness, and so shows a smaller turn of the normal.
            let roughness = 1.0 - f32::from(requirements.gloss_percent) / 100.0;
            let weight = (0.1 / (roughness * roughness)).clamp(0.2, 0.5);
            add(weight, sources.iter().map(normal).collect::<Vec<[f32; 3]>>().as_flattened(), 3);
        }
        if !mesh.tangents.is_empty() {
            // The two sides of a mirror's seam differ in nothing else.
            add(0.5, &sources.iter().map(|&vertex| mesh.tangents[vertex].unpack()[3]).collect::<Vec<_>>(), 1);
        }
        if !mesh.colors.is_empty() {
            // The square root is close to how the eye sees brightness.
            let levels = sources.iter().flat_map(|&vertex| mesh.colors[vertex]);
            add(4.0, &levels.map(|level| (f32::from(level) / 65535.0).sqrt()).collect::<Vec<_>>(), 4);
        }
        if !mesh.influences.is_empty() {
            // Neighbouring joints are taken to carry a point at most a quarter of the mesh's extent apart.
            let reach = Vec3::from(mesh.bounds.half_size()).max_element() / 2.0;
            let area: f32 = triangles.iter().map(|triangle| patch.area(triangle)).sum();
            let signatures = sources.iter().flat_map(|&vertex| skin_signature(mesh, vertex).to_array());
            add(reach / area.sqrt() * patches_across, &signatures.collect::<Vec<_>>(), 4);
        }
        for (_, set) in mesh.uv_sets.iter().enumerate().filter(|(set, _)| requirements.uv_sets_read >> set & 1 != 0) {
            let uvs: Vec<Vec2> = sources.iter().map(|&vertex| uv(set, vertex)).collect();
            let area = |[a, b, c]: [Vec2; 3]| (b - a).perp_dot(c - a).abs() / 2.0;
            let area: f32 = triangles.iter().map(|corners| area(corners.map(|vertex| uvs[vertex as usize]))).sum();
            add(patches_across / area.sqrt(), bytemuck::cast_slice(&uvs), 2);
        }

        let values = (0..sources.len()).flat_map(|vertex| columns.iter().map(move |(_, column)| column[vertex]));
        Self { values: values.collect(), weights: columns.iter().map(|(weight, _)| *weight).collect() }
    }
}

fn uv(set: &UvSet<'_>, vertex: usize) -> Vec2 {
    match set {
        UvSet::Float(values) => values[vertex].into(),
        _ => unreachable!("UVs are quantised after the levels are made"),
    }
}

/// Each joint has a scattered direction, and each vertex the weighted sum of its joints'. Vertices that any number of
/// joints move differently so differ in just four numbers.
fn skin_signature(mesh: &Mesh<'_>, vertex: usize) -> Vec4 {
    let direction = |joint: usize| {
        let bytes = (twox_hash::XxHash3_64::oneshot(&(joint as u32).to_le_bytes()) as u32).to_le_bytes();
        Vec4::from_array(bytes.map(|byte| f32::from(byte) - 127.5)).normalize()
    };
    super::poses::influences(mesh, vertex).map(|(joint, weight)| direction(joint) * weight).sum()
}
