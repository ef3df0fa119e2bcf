//! Rules for meshes. They are what keeps a shader's reads in range.

use bytemuck::cast_slice;
use glam::Vec3A;

use super::rule::{Checked, all_finite, fault, require};
use crate::{Indices, Influences, Lod, Mesh, MorphAttribute, Morphs, Topology, UvSet};

pub fn check(mesh: &Mesh<'_>) -> Checked {
    positions(mesh)?;
    attributes(mesh)?;
    influences(mesh)?;
    morphs(mesh)?;
    indices(&mesh.indices, mesh)?;
    lods(mesh)
}

fn positions(mesh: &Mesh<'_>) -> Checked {
    require!(Limit, u32::try_from(mesh.vertex_count()).is_ok(), "it has 2^32 vertices or more");
    let (min, max) = (Vec3A::from(mesh.bounds.min), Vec3A::from(mesh.bounds.max));
    let is_inside = |&position: &[f32; 3]| (min.cmple(position.into()) & max.cmpge(position.into())).all();
    if let Some(vertex) = mesh.positions.iter().position(|position| !is_inside(position)) {
        let position = mesh.positions[vertex];
        require!(Value, all_finite(&position), "vertex {vertex} is at {position:?}");
        return Err(fault!(Value, "vertex {vertex}, at {position:?}, is outside the mesh's bounds"));
    }
    require!(Value, min.is_finite() && max.is_finite(), "its bounds are not finite");
    Ok(())
}

fn attributes(mesh: &Mesh<'_>) -> Checked {
    let vertices = mesh.vertex_count();
    for (kind, count) in
        [("normals", mesh.normals.len()), ("tangents", mesh.tangents.len()), ("colours", mesh.colors.len())]
    {
        require!(Count, count == 0 || count == vertices, "it has {count} {kind} for {vertices} vertices");
    }
    require!(Count, mesh.tangents.is_empty() || !mesh.normals.is_empty(), "it has tangents and no normals");
    require!(Limit, mesh.uv_sets.len() <= Mesh::MAX_UV_SETS, "it has more than {} UV sets", Mesh::MAX_UV_SETS);
    for (index, set) in mesh.uv_sets.iter().enumerate() {
        require!(Count, set.len() == vertices, "UV set {index} has {} pairs for {vertices} vertices", set.len());
        let is_finite = match set {
            UvSet::Float(values) => all_finite(values.as_flattened()),
            UvSet::Quantized { offset, scale, .. } => all_finite(&[offset[0] + scale[0], offset[1] + scale[1]]),
        };
        require!(Value, is_finite, "UV set {index} holds NaN or infinity");
    }
    Ok(())
}

fn influences(mesh: &Mesh<'_>) -> Checked {
    require!(Value, all_finite(cast_slice(&mesh.joint_bounds)), "a joint's bounds are not finite");
    let (sets, joint_count) = (mesh.influence_sets(), mesh.joint_bounds.len());
    require!(
        Count,
        sets * mesh.vertex_count() == mesh.influences.len() && sets <= Mesh::MAX_INFLUENCE_SETS,
        "its {} sets of influences are not the same number, up to {}, for each vertex",
        mesh.influences.len(),
        Mesh::MAX_INFLUENCE_SETS
    );
    require!(Limit, joint_count <= Mesh::MAX_JOINTS, "it has bounds for more than {} joints", Mesh::MAX_JOINTS);
    require!(Count, sets > 0 || joint_count == 0, "it has bounds for joints, and no influences");
    for (vertex, sets) in mesh.influences.chunks(sets.max(1)).enumerate() {
        let joint = sets.iter().flat_map(|set| set.joints).max().unwrap_or(0);
        require!(
            Reference,
            usize::from(joint) < joint_count,
            "vertex {vertex} names joint {joint}, and {joint_count} have bounds"
        );
        let total: u32 = sets.iter().flat_map(|set| set.weights).map(u32::from).sum();
        require!(
            Value,
            total == Influences::FULL_WEIGHT.into(),
            "the weights of vertex {vertex} add up to {total}, not 65535"
        );
    }
    Ok(())
}

fn morphs(mesh: &Mesh<'_>) -> Checked {
    let Morphs { targets, starts, deltas } = &mesh.morphs;
    require!(Limit, targets.len() <= Morphs::MAX_TARGETS, "it has more than {} morph targets", Morphs::MAX_TARGETS);
    require!(
        Value,
        targets.iter().all(|target| (0.0..=f32::MAX).contains(&target.reach)),
        "a morph target's reach is negative or not finite"
    );
    if starts.is_empty() && deltas.is_empty() {
        return Ok(());
    }
    require!(
        Order,
        starts.len() == mesh.vertex_count() + 1
            && starts[0] == 0
            && starts.is_sorted()
            && starts[mesh.vertex_count()] as usize == deltas.len(),
        "its morph deltas are not divided among its vertices in order"
    );
    // With each key once, a vertex's work is bounded by the targets.
    let is_in_order = |&vertex: &usize| mesh.morphs.of_vertex(vertex).is_sorted_by(|a, b| a.key < b.key);
    if let Some(vertex) = (0..mesh.vertex_count()).find(|vertex| !is_in_order(vertex)) {
        return Err(fault!(Order, "the morph deltas of vertex {vertex} are repeated or out of order"));
    }
    for (index, delta) in deltas.iter().enumerate() {
        let target = delta.target();
        require!(
            Reference,
            target < targets.len(),
            "morph delta {index} names target {target}, and there are {}",
            targets.len()
        );
        require!(Value, all_finite(&delta.offset), "morph delta {index} is {:?}", delta.offset);
        let is_present = match delta.attribute() {
            None => false,
            Some(MorphAttribute::Position) => true,
            Some(MorphAttribute::Normal) => !mesh.normals.is_empty(),
            Some(MorphAttribute::Tangent) => !mesh.tangents.is_empty(),
            Some(MorphAttribute::Color | MorphAttribute::Alpha) => !mesh.colors.is_empty(),
            Some(MorphAttribute::Uv(set)) => usize::from(set) < mesh.uv_sets.len(),
        };
        require!(Reference, is_present, "morph delta {index} moves an attribute that the mesh lacks");
    }
    Ok(())
}

fn indices(indices: &Indices<'_>, mesh: &Mesh<'_>) -> Checked {
    let count = indices.len();
    require!(
        Count,
        count > 0 && count.is_multiple_of(mesh.topology.corners()) && u32::try_from(count).is_ok(),
        "{count} indices do not make a list of {}",
        mesh.topology.name()
    );
    let highest = match indices {
        Indices::U16(values) => values.iter().copied().fold(0, u16::max).into(),
        Indices::U32(values) => values.iter().copied().fold(0, u32::max),
    };
    require!(
        Reference,
        (highest as usize) < mesh.vertex_count(),
        "index {highest} is outside its {} vertices",
        mesh.vertex_count()
    );
    let restarts = matches!(indices, Indices::U16(_)) && highest == u16::MAX.into();
    require!(Value, !restarts, "index {highest} needs 32 bits, since in 16 it can restart a primitive");
    Ok(())
}

fn lods(mesh: &Mesh<'_>) -> Checked {
    require!(Limit, mesh.lods.len() <= Mesh::MAX_LODS, "it has more than {} coarser levels of detail", Mesh::MAX_LODS);
    require!(
        Value,
        mesh.lods.is_empty() || mesh.topology == Topology::Triangles,
        "only triangles have levels of detail"
    );
    levels(mesh, &mesh.lods, 0)
}

/// Checks levels that follow the mesh's first `earlier` coarser ones.
pub fn levels(mesh: &Mesh<'_>, lods: &[Lod<'_>], earlier: usize) -> Checked {
    let mut finer_error = mesh.lods[..earlier].last().map_or(0.0, |lod| lod.error);
    for (level, lod) in (earlier + 1..).zip(lods) {
        let same_width = std::mem::discriminant(&lod.indices) == std::mem::discriminant(&mesh.indices);
        require!(Value, same_width, "the indices of level {level} have another width than the mesh's");
        indices(&lod.indices, mesh).map_err(|fault| fault.in_part(format_args!("level {level}")))?;
        require!(
            Order,
            (finer_error..=f32::MAX).contains(&lod.error),
            "the error of level {level}, {}, is out of order",
            lod.error
        );
        finer_error = lod.error;
    }
    Ok(())
}
