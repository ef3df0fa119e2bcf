//! Turns an FBX mesh into one indexed mesh for each of its materials.

use firepack::{FAR_DISTANCE, Mesh, PackedNormal, UvSet};
use glam::{DVec3, Vec3};

use super::shapes::Shapes;
use super::skins::Weights;
use super::space::{Space, vector};
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::{color, normals, survey};

pub const MAX_UV_SETS: usize = 8;
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Converted {
    /// Each mesh after its position in a node's list of materials.
    pub parts: Vec<(usize, Mesh<'static>)>,
    /// The offset that a node must hold in place of the vertices, if they are far away.
    pub origin: Option<Vec3>,
    /// Whether some vertices follow a last joint, which is the mesh's own node.
    pub follows_its_node: bool,
    pub warnings: Warnings,
}

/// The most bytes that converting it can take, without its blend shapes.
pub fn cost(mesh: &ufbx::Mesh) -> u64 {
    let influences = super::skins::of(mesh).map_or(0, |skin| 16 * super::skins::set_count(skin));
    mesh.num_indices as u64 * (48 + 8 * mesh.uv_sets.len().min(MAX_UV_SETS) + influences) as u64
}

/// Numbers corners so that those of one control point that are alike share a number.
pub struct Welder {
    /// For each control point, the last of its vertices.
    last: Vec<u32>,
    /// For each vertex, the one before it at its control point.
    earlier: Vec<u32>,
    /// For each vertex, its first corner.
    pub corners: Vec<u32>,
    pub normals: Vec<PackedNormal>,
}

impl Welder {
    pub fn new(mesh: &ufbx::Mesh) -> Self {
        Self { last: vec![NONE; mesh.num_vertices], earlier: Vec::new(), corners: Vec::new(), normals: Vec::new() }
    }

    /// `is_alike` compares the rest of the corner with an earlier one that has the same point and normal.
    #[inline]
    pub fn vertex(&mut self, mesh: &ufbx::Mesh, corner: usize, is_alike: impl Fn(usize) -> bool) -> u32 {
        /// The tip of a cone would take quadratic time. The mesh pass welds what is missed here.
        const MOST_COMPARED: usize = 16;
        let (point, normal) = (mesh.vertex_indices[corner] as usize, PackedNormal::new(normal_of(mesh, corner)));
        let mut vertex = self.last[point];
        for _ in 0..MOST_COMPARED {
            let Some(&other) = self.corners.get(vertex as usize) else { break };
            if self.normals[vertex as usize] == normal && is_alike(other as usize) {
                return vertex;
            }
            vertex = self.earlier[vertex as usize];
        }
        self.earlier.push(std::mem::replace(&mut self.last[point], self.corners.len() as u32));
        self.corners.push(corner as u32);
        self.normals.push(normal);
        self.last[point]
    }

    /// Returns the first corner and the normal of each vertex, and starts afresh.
    fn take(&mut self, mesh: &ufbx::Mesh) -> (Vec<u32>, Vec<PackedNormal>) {
        self.corners.iter().for_each(|&corner| self.last[mesh.vertex_indices[corner as usize] as usize] = NONE);
        self.earlier.clear();
        (std::mem::take(&mut self.corners), std::mem::take(&mut self.normals))
    }
}

#[inline]
fn normal_of(mesh: &ufbx::Mesh, corner: usize) -> [f32; 3] {
    if mesh.vertex_normal.exists { vector(&mesh.vertex_normal[corner]).as_vec3().into() } else { [0.0; 3] }
}

pub fn convert(mesh: &ufbx::Mesh, space: Space) -> Result<Converted> {
    let mut converted = Converted::default();
    if mesh.element.instances.is_empty() || mesh.num_triangles == 0 {
        return Ok(converted);
    }
    let (place, warnings) = (super::place("mesh", &mesh.element), &mut converted.warnings);
    let points = mesh.vertices.iter().map(|point| vector(point) * space.length);
    if let Some(vertex) = points.clone().position(|point| !point.as_vec3().is_finite()) {
        refuse!(Invalid, place, "vertex {vertex} is not a finite number; export it again");
    }
    let bounds = points.fold([DVec3::MAX, DVec3::MIN], |[low, high], point| [low.min(point), high.max(point)]);
    let origin = survey::origin_for(bounds, FAR_DISTANCE.into()).filter(|_| mesh.all_deformers.is_empty());
    let (weights, shapes) = (Weights::of(mesh, &place, warnings)?, Shapes::of(mesh, space, &place, warnings));
    let uv_sets: Vec<_> =
        mesh.uv_sets.iter().take(MAX_UV_SETS).map(|it| &it.vertex_uv).filter(|it| it.exists).collect();
    let rgba = |&ufbx::Vec4 { x, y, z, w }: &ufbx::Vec4| [x, y, z, w];
    // Exporters write white for a mesh that was never painted.
    let colors = Some(&mesh.vertex_color).filter(|it| it.exists && it.values.iter().any(|it| rgba(it) != [1.0; 4]));

    let (mut welder, mut of_face, mut triangles) = (Welder::new(mesh), Vec::new(), Vec::new());
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let mut indices = Vec::with_capacity(part.num_triangles * 3);
        let faces = part.face_indices.iter().filter(|&&face| mesh.face_hole.get(face as usize) != Some(&true));
        for face in faces.map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3) {
            of_face.clear();
            for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
                let is_alike = |other: usize| {
                    uv_sets.iter().all(|set| (set[corner].x, set[corner].y) == (set[other].x, set[other].y))
                        && colors.is_none_or(|colors| rgba(&colors[corner]) == rgba(&colors[other]))
                };
                of_face.push(welder.vertex(mesh, corner, is_alike));
            }
            if of_face.len() == 3 {
                indices.extend_from_slice(&of_face);
            } else {
                triangles.resize((of_face.len() - 2) * 3, 0);
                let count = ufbx::triangulate_face(&mut triangles, mesh, face) as usize;
                indices
                    .extend(triangles[..count * 3].iter().map(|corner| of_face[(corner - face.index_begin) as usize]));
            }
        }
        let (corners, mut packed_normals) = welder.take(mesh);
        if indices.is_empty() {
            continue;
        }

        let corners = corners.iter().map(|&corner| corner as usize);
        let points = corners.clone().map(|corner| mesh.vertex_indices[corner] as usize);
        let offset = origin.unwrap_or_default().as_dvec3();
        let position = |point: usize| (vector(&mesh.vertices[point]) * space.length - offset).as_vec3().to_array();
        let positions: Vec<_> = points.clone().map(position).collect();
        // A normal that is no direction packs as +Z, so only such vertices need a second look.
        let is_lost = |(corner, packed): (usize, &PackedNormal)| {
            *packed == PackedNormal::default() && !normals::is_direction(normal_of(mesh, corner))
        };
        if corners.clone().zip(&packed_normals).any(is_lost) {
            let mut exact: Vec<_> = corners.clone().map(|corner| normal_of(mesh, corner)).collect();
            // Exporters write such normals for every face without area, so they are not worth a warning.
            normals::repair(&mut exact, &positions, &indices);
            packed_normals = exact.into_iter().map(PackedNormal::new).collect();
        }

        let mut new = Mesh::new(super::name_of(&mesh.element), positions, indices);
        new.normals = packed_normals.into();
        for set in &uv_sets {
            // FBX counts v from the bottom of the image.
            let mut uvs: Vec<_> = corners.clone().map(|at| [set[at].x as f32, (1.0 - set[at].y) as f32]).collect();
            let lost = uvs.as_flattened_mut().iter_mut().filter(|it| !it.is_finite()).map(|it| *it = 0.0).count();
            warnings.add_many(Kind::NanUv, lost, &place, "a texture coordinate that is not finite becomes 0");
            new.uv_sets.push(UvSet::Float(uvs.into()));
        }
        if let Some(colors) = colors {
            new.colors =
                corners.clone().map(|at| color::vertex_from_srgb(rgba(&colors[at]).map(|it| it as f32))).collect();
        }
        new.influences =
            weights.iter().flat_map(|weights| points.clone().flat_map(|at| weights.at(at))).copied().collect();
        new.morphs = shapes.as_ref().map(|shapes| shapes.gather(mesh, corners)).unwrap_or_default();
        if weights.is_some() || shapes.is_some() {
            new.update_bounds();
        }
        converted.parts.push((part.index as usize, new));
    }
    converted.follows_its_node = weights.is_some_and(|weights| weights.follows_its_node);
    Ok(Converted { origin, ..converted })
}
