//! Joins meshes into one.

use std::borrow::Cow;

use firepack::{
    Affine, Indices, Influences, Mesh, MorphAttribute, MorphDelta, Morphs, PackedNormal, PackedTangent, Topology, UvSet,
};
use glam::{Affine3A, DMat3, Mat3, Vec3};

pub fn linear_part(matrix: &Affine) -> DMat3 {
    Mat3::from_cols(matrix[0].into(), matrix[1].into(), matrix[2].into()).as_dmat3()
}

/// One mesh of all `parts`, each moved by its matrix, with their indices end to end. There is at least one, and they have
/// one topology and one skin. A part that lacks an attribute gets the values that draw it as before.
///
/// The morph targets are the first part's. Those of the others go by their names, or by their places if they have none.
pub fn meshes(name: &str, parts: &[(&Mesh<'_>, Affine)]) -> Mesh<'static> {
    let most = |count: fn(&Mesh<'_>) -> usize| parts.iter().map(|(mesh, _)| count(mesh)).max().unwrap_or(0);
    let (has_normals, has_colors) = (most(|it| it.normals.len()) > 0, most(|it| it.colors.len()) > 0);
    let (has_tangents, set_count) =
        (parts.iter().all(|(it, _)| !it.tangents.is_empty()), most(|it| it.influence_sets()));
    let (mut merged, targets) = (Mesh::new(name, Vec::new(), Vec::new()), &parts[0].0.morphs.targets);
    let (mut indices, mut uv_sets, mut deltas) =
        (Vec::new(), vec![Vec::new(); most(|it| it.uv_sets.len())], Vec::new());
    for &(mesh, ref matrix) in parts {
        let mesh =
            if has_normals && mesh.normals.is_empty() { Cow::Owned(flat_shaded(mesh)) } else { Cow::Borrowed(mesh) };
        let (first_vertex, end) = (merged.positions.len() as u32, merged.positions.len() + mesh.vertex_count());
        let (affine, linear) = (Affine3A::from_cols_array_2d(matrix), linear_part(matrix));
        let (for_normals, handedness) = (linear.inverse().transpose(), linear.determinant().signum() as f32);
        let turn = |by: &DMat3, direction: Vec3| (*by * direction.as_dvec3()).normalize().as_vec3();

        let positions = mesh.positions.iter().map(|&at| affine.transform_point3(at.into()).to_array());
        merged.positions.to_mut().extend(positions);
        let normals = mesh.normals.iter().map(|normal| turn(&for_normals, normal.unpack().into()));
        merged.normals.to_mut().extend(normals.map(|normal| PackedNormal::new(normal.into())));
        merged.tangents.to_mut().extend(mesh.tangents.iter().filter(|_| has_tangents).map(|tangent| {
            let [x, y, z, w] = tangent.unpack();
            PackedTangent::new(turn(&linear, Vec3::new(x, y, z)).extend(w * handedness).into())
        }));
        merged.colors.to_mut().extend_from_slice(&mesh.colors);
        merged.colors.to_mut().resize(if has_colors { end } else { 0 }, [u16::MAX; 4]);
        uv_sets.iter_mut().zip(&mesh.uv_sets).for_each(|(all, set)| all.extend_from_slice(&set.to_floats()));
        uv_sets.iter_mut().for_each(|all| all.resize(end, [0.0; 2]));
        for sets in mesh.influences.chunks(mesh.influence_sets().max(1)) {
            let padded = sets.iter().copied().chain(std::iter::repeat(Influences::default()));
            merged.influences.to_mut().extend(padded.take(set_count));
        }
        if !targets.is_empty() {
            let own = mesh.morphs.targets.iter().enumerate();
            let new_target = |(at, own): (usize, &firepack::MorphTarget)| match targets.get(at) {
                Some(same) if same.name == own.name => Some(at),
                _ => targets.iter().position(|it| it.name == own.name),
            };
            let new_targets: Vec<_> = own.map(new_target).collect();
            let moved = |delta: &MorphDelta| {
                let offset = match delta.attribute()? {
                    MorphAttribute::Position => affine.transform_vector3(delta.offset.into()),
                    MorphAttribute::Normal | MorphAttribute::Tangent => {
                        (linear * Vec3::from(delta.offset).as_dvec3() / linear.determinant().abs().cbrt()).as_vec3()
                    }
                    _ => delta.offset.into(),
                };
                let is_held = delta.attribute()? != MorphAttribute::Tangent || has_tangents;
                Some(MorphDelta::new(new_targets[delta.target()]? as u32, delta.attribute()?, offset.into()))
                    .filter(|_| is_held)
            };
            deltas.extend(
                (0..mesh.vertex_count())
                    .map(|at| mesh.morphs.of_vertex(at).iter().filter_map(moved).collect::<Vec<_>>()),
            );
        }

        let mut added = mesh.indices.to_vec();
        if handedness < 0.0 && mesh.topology == Topology::Triangles {
            added.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        indices.extend(added.into_iter().map(|index| index + first_vertex));
    }
    merged.topology = parts[0].0.topology;
    merged.uv_sets = uv_sets.into_iter().map(|set| UvSet::Float(set.into())).collect();
    merged.indices = Indices::compact(indices, merged.vertex_count());
    merged.morphs = Morphs::new(targets.clone(), deltas);
    merged.update_bounds();
    merged
}

/// The triangles with their own normals at their corners.
fn flat_shaded(mesh: &Mesh<'_>) -> Mesh<'static> {
    let mut flat = mesh.gather(&mesh.indices.to_vec(), (0..mesh.indices.len() as u32).collect());
    let normal = |corners: &[[f32; 3]; 3]| {
        let [a, b, c] = corners.map(Vec3::from);
        [PackedNormal::new((b - a).cross(c - a).into()); 3]
    };
    flat.normals = flat.positions.as_chunks().0.iter().flat_map(normal).collect();
    flat
}
