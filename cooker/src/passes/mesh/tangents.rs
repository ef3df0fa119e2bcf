//! MikkTSpace tangents, the ones that normal maps are baked against.

use firepack::{Mesh, PackedTangent, Topology};

/// The mesh with tangents along a UV set, unless it has its own or lacks what they are made from.
/// Vertices keep their numbers; where one needs two tangents, as on a mirror's seam, a copy is added.
pub fn with_tangents(mesh: &Mesh<'_>, uv_set: u8) -> Option<Mesh<'static>> {
    if mesh.topology != Topology::Triangles || mesh.normals.is_empty() || !mesh.tangents.is_empty() {
        return None;
    }
    let uvs = mesh.uv_sets.get(usize::from(uv_set))?.to_floats();
    let normals: Vec<[f32; 3]> = mesh.normals.iter().map(|normal| normal.unpack()).collect();
    let mut indices = mesh.indices.to_vec();
    let options = meshopt::TangentOptions::Compatible | meshopt::TangentOptions::ZeroFallback;
    let by_corner = meshopt::generate_tangents(Some(&indices), &mesh.positions, &normals, &uvs, options);

    let mut sources: Vec<u32> = (0..mesh.vertex_count() as u32).collect();
    let mut tangents: Vec<Option<PackedTangent>> = vec![None; sources.len()];
    let mut copies = std::collections::HashMap::new();
    for (index, [x, y, z, w]) in indices.iter_mut().zip(by_corner) {
        // Where the UVs give no direction any will do, as long as it lies in the surface.
        let direction = glam::Vec3::new(x, y, z).try_normalize();
        let direction =
            direction.unwrap_or_else(|| glam::Vec3::from(normals[*index as usize]).any_orthonormal_vector());
        // glTF's v runs down the image and its green points up, so the sign is the opposite of MikkTSpace's.
        let tangent = PackedTangent::new(direction.extend(-w).into());
        if *tangents[*index as usize].get_or_insert(tangent) != tangent {
            *index = *copies.entry((*index, tangent)).or_insert_with(|| {
                sources.push(*index);
                tangents.push(Some(tangent));
                sources.len() as u32 - 1
            });
        }
    }
    let mut new = mesh.gather(&sources, indices);
    new.tangents = tangents.into_iter().map(Option::unwrap_or_default).collect();
    Some(new)
}
