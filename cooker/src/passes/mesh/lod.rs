//! Levels of detail, each with the distance by which it may seem to stray.
//!
//! The simplifier prices a change of 1 in an attribute, over a patch of width `d`, like moving the surface by `d`.
//! That suits normals and colours, where a wider patch makes a change easier to see. UVs and skin weights instead move
//! what is seen by a distance of their own, so their weights divide the patch's width out again.

use firepack::{Indices, Lod, Mesh};
use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::uses::Requirements;

/// Below this, another level saves less than its draw call costs.
const MIN_TRIANGLES: usize = 128;
/// What one halving may cost, as a share of the mesh's extent. A worse level would be drawn only at a few pixels.
const MAX_STEP_ERROR: f32 = 0.05;
/// A mesh whose first halving costs this much has little to spare, and the simplifier would toil long for the next.
const LEAN_MESH_ERROR: f32 = 0.01;
/// A level that keeps more than this share is not worth its memory.
const MOST_KEPT: f32 = 0.75;
/// The simplifier reports a root mean square over a patch. On sample models the worst vertex is up to about twice as
/// far off.
const WORST_OVER_MEAN: f32 = 2.5;
/// The simplifier takes no more attributes than this.
const MAX_ATTRIBUTES: usize = 32;

pub fn levels(mesh: &Mesh<'_>, indices: &[u32], requirements: Requirements) -> Vec<Lod<'static>> {
    let extent = Vec3::from(mesh.bounds.half_size()).max_element() * 2.0;
    // Squares of distances must stay within what a float can hold.
    if indices.len() / 3 < MIN_TRIANGLES || !(1e-15..1e15).contains(&extent) {
        return Vec::new();
    }
    let Ok(positions) = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0) else { return Vec::new() };
    let attributes = Attributes::new(mesh, indices, requirements, extent);
    let locks = morph_locks(mesh, indices);

    // An open border may be shared with another mesh, which picks its own level.
    let mut options = SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute;
    let (mut levels, mut finer, mut error) = (Vec::new(), indices.to_vec(), 0.0_f32);
    while levels.len() < Mesh::MAX_LODS && finer.len() / 3 >= MIN_TRIANGLES {
        let (aim, mut step_error) = (finer.len() / 2, 0.0);
        let mut coarser = meshopt::simplify_with_attributes_and_locks(
            &finer,
            &positions,
            &attributes.values,
            &attributes.weights(finer.len() / 3),
            attributes.kinds.len() * size_of::<f32>(),
            &locks,
            aim,
            extent * MAX_STEP_ERROR,
            options,
            Some(&mut step_error),
        );
        if coarser.is_empty() || coarser.len() as f32 > finer.len() as f32 * MOST_KEPT {
            if !levels.is_empty() || options.contains(SimplifyOptions::Permissive) {
                break;
            }
            // A faceted mesh is all seams. Crossing them is slower, and the attributes put a price on it.
            options |= SimplifyOptions::Permissive;
            continue;
        }
        // Each level is made from the one before, so their mean squares add up.
        error = error.hypot(step_error * WORST_OVER_MEAN);
        if !requirements.keeps_order {
            coarser = meshopt::optimize_vertex_cache_fifo(&coarser, mesh.vertex_count(), 16);
        }
        levels.push(Lod::new(Indices::compact(coarser.clone(), mesh.vertex_count()), error));
        if coarser.len() > aim + aim / 8 || (levels.len() == 1 && step_error > extent * LEAN_MESH_ERROR) {
            break;
        }
        finer = coarser;
    }
    levels.retain(|level| level.error.is_finite());
    levels
}

/// Every triangle that a morph target moves stays as it is, so that the error holds at any weights.
fn morph_locks(mesh: &Mesh<'_>, indices: &[u32]) -> Vec<bool> {
    let mut locks = vec![false; mesh.vertex_count()];
    if !mesh.morphs.deltas.is_empty() {
        for triangle in indices.as_chunks::<3>().0 {
            if triangle.iter().any(|&vertex| !mesh.morphs.of_vertex(vertex as usize).is_empty()) {
                triangle.iter().for_each(|&vertex| locks[vertex as usize] = true);
            }
        }
    }
    locks
}

#[derive(Clone, Copy)]
enum Kind {
    /// The attribute changes the shading, and counts with this weight.
    Shade(f32),
    /// A change of 1 moves what is seen by this many times the root of the mesh's area.
    Shift(f32),
}

struct Attributes {
    kinds: Vec<Kind>,
    /// There is one value of each kind for each vertex.
    values: Vec<f32>,
}

impl Attributes {
    fn new(mesh: &Mesh<'_>, indices: &[u32], requirements: Requirements, extent: f32) -> Self {
        let triangles = || indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|vertex| vertex as usize));
        let mut columns: Vec<(Kind, Vec<f32>)> = Vec::new();
        let mut add = |kind, values: &[f32], width: usize| {
            for column in (0..width).map(|first| values.iter().skip(first).step_by(width).copied().collect::<Vec<_>>())
            {
                if column.iter().any(|value| *value != column[0]) && columns.len() < MAX_ATTRIBUTES {
                    // Large values would drown the differences between them in rounding.
                    let middle = column[column.len() / 2];
                    columns.push((kind, column.into_iter().map(|value| value - middle).collect()));
                }
            }
        };

        let normals: Vec<[f32; 3]> = mesh.normals.iter().map(|normal| normal.unpack()).collect();
        add(Kind::Shade(0.5), normals.as_flattened(), 3);
        // The two sides of a mirror's seam differ in nothing else.
        let handedness: Vec<f32> = mesh.tangents.iter().map(|tangent| tangent.unpack()[3]).collect();
        add(Kind::Shade(0.5), &handedness, 1);
        // The square root is close to how the eye sees brightness.
        let colors: Vec<f32> =
            mesh.colors.as_flattened().iter().map(|&value| (f32::from(value) / 65535.0).sqrt()).collect();
        add(Kind::Shade(4.0), &colors, 4);
        if !mesh.influences.is_empty() {
            let area = |[a, b, c]: [Vec3; 3]| ((b - a) / extent).cross((c - a) / extent).length() / 2.0;
            let area: f32 = triangles().map(|corners| area(corners.map(|vertex| mesh.positions[vertex].into()))).sum();
            // Neighbouring joints are taken to carry a point at most a quarter of the mesh's extent apart.
            add(Kind::Shift(0.25 / area.sqrt()), skin_signatures(mesh).as_flattened(), 4);
        }
        for (_, set) in mesh.uv_sets.iter().enumerate().filter(|(index, _)| requirements.uv_sets_read >> index & 1 != 0)
        {
            let uvs = set.to_floats();
            let area = |[a, b, c]: [Vec2; 3]| (b - a).perp_dot(c - a).abs() / 2.0;
            let area: f32 = triangles().map(|corners| area(corners.map(|vertex| uvs[vertex].into()))).sum();
            add(Kind::Shift(1.0 / area.sqrt()), uvs.as_flattened(), 2);
        }

        let mut values = vec![0.0; mesh.vertex_count() * columns.len()];
        for (first, (_, column)) in columns.iter().enumerate() {
            values[first..].iter_mut().step_by(columns.len()).zip(column).for_each(|(value, from)| *value = *from);
        }
        Self { kinds: columns.into_iter().map(|(kind, _)| kind).collect(), values }
    }

    fn weights(&self, triangle_count: usize) -> Vec<f32> {
        // The patch of a vertex is about six triangles.
        let patches_across = (triangle_count as f32 / 6.0).sqrt();
        let weight = |kind: &Kind| match *kind {
            Kind::Shade(weight) => weight,
            // The UVs of a palette cover no area at all.
            Kind::Shift(reach) => (reach * patches_across).min(1000.0),
        };
        self.kinds.iter().map(weight).collect()
    }
}

/// Each joint has a scattered direction, and each vertex the weighted sum of its joints'. Vertices that any number of
/// joints move differently so differ in just four numbers.
fn skin_signatures(mesh: &Mesh<'_>) -> Vec<[f32; 4]> {
    let direction = |joint: usize| {
        let bytes = (twox_hash::XxHash3_64::oneshot(&(joint as u32).to_le_bytes()) as u32).to_le_bytes();
        glam::Vec4::from_array(bytes.map(|byte| f32::from(byte) - 127.5)).normalize() / 65535.0
    };
    let directions: Vec<glam::Vec4> = (0..mesh.joint_bounds.len()).map(direction).collect();
    let signature = |sets: &[firepack::Influences]| {
        let weighted = sets.iter().flat_map(|set| set.joints.into_iter().zip(set.weights));
        weighted
            .map(|(joint, weight)| directions[usize::from(joint)] * f32::from(weight))
            .sum::<glam::Vec4>()
            .to_array()
    };
    mesh.influences.chunks(mesh.influence_sets()).map(signature).collect()
}
