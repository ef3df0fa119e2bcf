//! A primitive's joints and weights.

use firepack::{Influences, Mesh};
use gltf::json::mesh::Semantic;

use super::primitive::{Primitive, SkinLimit};
use super::vertices::Vertices;
use crate::diagnostic::{Kind, Result, Warnings, refuse};

/// The tolerance allows for weights that were each rounded to a byte.
const WEIGHT_SUM_TOLERANCE: f32 = 0.02;

/// The result is empty unless a skin deforms the primitive and it has both joints and weights.
pub fn read(vertices: &Vertices<'_>, primitive: &Primitive, warnings: &mut Warnings) -> Result<Vec<Influences>> {
    let Some(SkinLimit { skin, joint_count }) = primitive.skin else { return Ok(Vec::new()) };
    let place = format!("{}.attributes", primitive.place);
    let read_set = |semantic: &Semantic| match *semantic {
        Semantic::Joints(set) => Some((vertices.read::<4>(semantic)?, vertices.read::<4>(&Semantic::Weights(set))?)),
        _ => None,
    };
    let sets: Vec<_> = vertices.streams.keys().filter_map(read_set).collect();
    if sets.is_empty() {
        warnings.add(Kind::NoWeights, place, "its node has a skin, but it has no joints or weights, so it stays rigid");
        return Ok(Vec::new());
    }

    let weighted_joints = |vertex: usize| {
        let pairs = sets.iter().flat_map(move |(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
        pairs.filter(|(_, weight)| *weight > 0.0 && weight.is_finite())
    };
    let vertex_count = vertices.selection.len();
    let most = (0..vertex_count).map(|vertex| weighted_joints(vertex).count()).max().unwrap_or(0);
    let set_count = most.div_ceil(4).clamp(1, Mesh::MAX_INFLUENCE_SETS);
    if most > set_count * 4 {
        let message = format_args!("{most} joints move one vertex, and the strongest {} are kept", set_count * 4);
        warnings.add(Kind::ManyJoints, &place, message);
    }

    let joint_range = 0.0..joint_count.min(1 << 16) as f32;
    let mut influences = vec![Influences::default(); vertex_count * set_count];
    let (mut weighted, mut unnormalised, mut unweighted) = (Vec::new(), 0, 0);
    for (vertex, packed) in influences.chunks_mut(set_count).enumerate() {
        weighted.clear();
        for (joint, weight) in weighted_joints(vertex) {
            if !joint_range.contains(&joint) {
                let vertex = vertices.selection.element(vertex);
                refuse!(
                    OutOfRange,
                    place,
                    "joint {joint} of vertex {vertex} is out of range: skins[{skin}] has {joint_count}"
                );
            }
            weighted.push((joint as u16, weight));
        }
        if weighted.is_empty() {
            unweighted += 1;
            let first = sets[0].0[vertex][0];
            weighted.push((if joint_range.contains(&first) { first as u16 } else { 0 }, 1.0));
        }
        let total: f32 = weighted.iter().map(|(_, weight)| weight).sum();
        unnormalised += usize::from((total - 1.0).abs() > WEIGHT_SUM_TOLERANCE);
        Influences::pack(&mut weighted, packed);
    }
    warnings.add_many(Kind::WeightSum, unnormalised, &place, "a vertex's weights do not add up to 1, and are rescaled");
    warnings.add_many(Kind::ZeroWeights, unweighted, &place, "a vertex has no weight, and follows its first joint");
    Ok(influences)
}
