//! A pack's mesh, at full detail, in the vertex formats of Bevy's shaders.

use bevy::mesh::morph::{MAX_MORPH_WEIGHTS, MorphAttributes};
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use firepack::{Influences, MeshId, MorphAttribute, Topology};

use crate::PackError;
use crate::job::Job;
use crate::uv::UvSource;

const MORPHS_LEFT_OUT: &str = "morphs of colours and UVs were left out, because Bevy has none";
const NO_TANGENTS: &str = "meshes need tangents, and none could be made";

/// A mesh as one kind of entity needs it. Most meshes have only one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MeshVariant {
    pub mesh: MeshId,
    /// Bevy cannot draw a mesh that has joints on an entity that has no skin.
    pub is_skinned: bool,
    /// The meshes of a node share its weights, so those that morph must have as many targets as it has weights.
    pub target_count: usize,
    pub uv_sources: [Option<UvSource>; 2],
    pub makes_tangents: bool,
}

pub fn convert(job: &Job<'_>, variant: &MeshVariant) -> Result<Mesh, PackError> {
    let mut source = &job.content.assets.meshes[variant.mesh.index()];
    // Flat shading needs a vertex for each corner.
    let is_flat = source.topology == Topology::Triangles && source.normals.is_empty();
    let unwelded = is_flat.then(|| source.gather(&source.indices.to_vec(), Vec::new()));
    source = unwelded.as_ref().unwrap_or(source);

    let topology = match source.topology {
        Topology::Triangles => PrimitiveTopology::TriangleList,
        Topology::Lines => PrimitiveTopology::LineList,
        Topology::Points => PrimitiveTopology::PointList,
    };
    let axes = if job.coordinates().rotate_meshes { Vec3::new(-1.0, 1.0, -1.0) } else { Vec3::ONE };
    let mut mesh = Mesh::new(topology, job.settings.load_meshes);
    add_attributes(&mut mesh, source, axes);
    for (attribute, uvs) in [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1].into_iter().zip(variant.uv_sources) {
        if let Some(uvs) = uvs {
            mesh.insert_attribute(attribute, uvs.coordinates(source));
        }
    }
    match &source.indices {
        _ if is_flat => mesh.compute_flat_normals(),
        firepack::Indices::U16(indices) => mesh.insert_indices(Indices::U16(indices.to_vec())),
        firepack::Indices::U32(indices) => mesh.insert_indices(Indices::U32(indices.to_vec())),
    }
    if variant.makes_tangents && mesh.generate_tangents().is_err() {
        job.warnings.add(NO_TANGENTS, &source.name);
    }
    if variant.is_skinned {
        add_influences(&mut mesh, source);
        // This fails only for a mesh that no joint moves, which then needs no such bounds.
        mesh.generate_skinned_mesh_bounds().ok();
    }
    if variant.target_count > 0 {
        mesh.set_morph_targets(morph_targets(job, source, variant.target_count, axes)?);
        if source.morphs.targets.iter().any(|target| !target.name.is_empty()) {
            mesh.set_morph_target_names(source.morphs.targets.iter().map(|target| target.name.clone()).collect());
        }
    }
    Ok(mesh)
}

/// `axes` multiplies every position and direction.
fn add_attributes(mesh: &mut Mesh, source: &firepack::Mesh<'_>, axes: Vec3) {
    let turned = |vector: [f32; 3]| (Vec3::from(vector) * axes).to_array();
    mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, source.positions.iter().copied().map(turned).collect::<Vec<_>>());
    if !source.normals.is_empty() {
        let normals = source.normals.iter().map(|normal| turned(normal.unpack()));
        mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, normals.collect::<Vec<_>>());
    }
    if !source.tangents.is_empty() {
        let tangents =
            source.tangents.iter().map(|tangent| (Vec4::from(tangent.unpack()) * axes.extend(1.0)).to_array());
        mesh.insert_attribute(Mesh::ATTRIBUTE_TANGENT, tangents.collect::<Vec<_>>());
    }
    if !source.colors.is_empty() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, source.colors.iter().copied().map(to_floats).collect::<Vec<_>>());
    }
}

fn to_floats(numbers: [u16; 4]) -> [f32; 4] {
    numbers.map(|number| f32::from(number) / f32::from(u16::MAX))
}

/// Bevy takes four joints a vertex, so of more the heaviest are kept.
fn add_influences(mesh: &mut Mesh, source: &firepack::Mesh<'_>) {
    let mut weighted = Vec::new();
    let heaviest = |sets: &[Influences]| {
        let mut kept = [sets[0]];
        if sets.len() > 1 {
            weighted.clear();
            weighted.extend(sets.iter().flat_map(|set| set.joints.into_iter().zip(to_floats(set.weights))));
            Influences::pack(&mut weighted, &mut kept);
        }
        (kept[0].joints, to_floats(kept[0].weights))
    };
    let (joints, weights): (Vec<_>, Vec<_>) = source.influences.chunks(source.influence_sets()).map(heaviest).unzip();
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints));
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights);
}

/// A pack stores only the deltas that move something, by vertex. Bevy wants all of them, by target.
fn morph_targets(
    job: &Job<'_>,
    source: &firepack::Mesh<'_>,
    count: usize,
    axes: Vec3,
) -> Result<Vec<MorphAttributes>, PackError> {
    if count > MAX_MORPH_WEIGHTS {
        return Err(PackError::TooManyMorphTargets { name: source.name.clone(), count });
    }
    let vertex_count = source.vertex_count();
    let room = count.checked_mul(vertex_count).and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    let mut targets: Vec<MorphAttributes> = room.ok_or_else(|| PackError::MorphTargetsTooLarge(source.name.clone()))?;
    let mut has_others = false;
    for vertex in 0..vertex_count {
        for delta in source.morphs.of_vertex(vertex) {
            let (target, offset) =
                (&mut targets[delta.target() * vertex_count + vertex], Vec3::from(delta.offset) * axes);
            match delta.attribute() {
                Some(MorphAttribute::Position) => target.position = offset,
                Some(MorphAttribute::Normal) => target.normal = offset,
                Some(MorphAttribute::Tangent) => target.tangent = offset,
                _ => has_others = true,
            }
        }
    }
    if has_others {
        job.warnings.add(MORPHS_LEFT_OUT, &source.name);
    }
    Ok(targets)
}
