//! Turns one part of an OBJ file into a mesh.

use std::collections::HashMap;

use firepack::{Indices, Mesh, PackedNormal, Topology, UvSet};
use glam::{DVec3, Vec3};

use super::origins;
use super::parse::{Corner, Element, ObjFile, Part};
use crate::diagnostic::Result;
use crate::import::normals::is_direction;
use crate::import::{color, polygon, survey};

/// What all parts share.
pub struct Geometry<'a> {
    file: &'a ObjFile,
    /// Normals are summed by position and smoothing group, across objects and materials, so that no seam shows where those change.
    smooth_normals: HashMap<(u32, u32), DVec3>,
    /// The colour value that stands for 1.
    full_color: f32,
    /// The origin of each object's vertices, if any is far away.
    origins: Option<Vec<Vec3>>,
}

impl<'a> Geometry<'a> {
    pub fn new(file: &'a ObjFile) -> Self {
        let is_in_bytes = file.colors.iter().flatten().flatten().any(|&channel| channel >= 2.0);
        let mut geometry = Self {
            file,
            smooth_normals: HashMap::new(),
            full_color: if is_in_bytes { 255.0 } else { 1.0 },
            origins: origins::choose(file),
        };
        let faces =
            file.parts.iter().filter(|part| part.topology == Topology::Triangles).flat_map(|part| &part.elements);
        let mut points = Vec::new();
        for face in faces.filter(|face| face.smoothing_group != 0) {
            let corners = geometry.corners(face);
            if corners.iter().all(|corner| geometry.given_normal(corner).is_some()) {
                continue;
            }
            geometry.gather(face, &mut points);
            let normal = polygon::area_normal(&points).normalize_or_zero();
            for (at, corner) in corners.iter().enumerate() {
                // Weighting by angle makes the result independent of how the surface was divided.
                let edge = |step: usize| (points[(at + step) % points.len()] - points[at]).normalize_or_zero();
                let angle = edge(1).dot(edge(points.len() - 1)).clamp(-1.0, 1.0).acos();
                *geometry.smooth_normals.entry((corner.position, face.smoothing_group)).or_default() += normal * angle;
            }
        }
        geometry
    }

    /// Returns `None` if no polygon has any area to split.
    pub fn mesh(&self, part: &Part, name: &str) -> Result<Option<Mesh<'static>>> {
        let file = self.file;
        let any_corner =
            |test: &dyn Fn(&Corner) -> bool| part.elements.iter().flat_map(|it| self.corners(it)).any(test);
        let has_normals = part.topology == Topology::Triangles
            && (part.elements.iter().any(|face| face.smoothing_group != 0)
                || any_corner(&|corner| self.given_normal(corner).is_some()));

        let mut numbers = HashMap::new();
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        let (mut points, mut own_vertices, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for element in &part.elements {
            self.gather(element, &mut points);
            own_vertices.clear();
            let flat = if has_normals { polygon::area_normal(&points) } else { DVec3::ZERO };
            for corner in self.corners(element) {
                let normal = if has_normals { self.normal(corner, element, flat) } else { PackedNormal::default() };
                let vertex = (corner.position, corner.uv, normal);
                own_vertices.push(*numbers.entry(vertex).or_insert_with(|| {
                    vertices.push(vertex);
                    vertices.len() as u32 - 1
                }));
            }
            match part.topology {
                Topology::Points => indices.extend_from_slice(&own_vertices),
                Topology::Lines => indices.extend(own_vertices.windows(2).flatten()),
                Topology::Triangles => {
                    polygon::triangulate(&points, element.line, &mut triangles)?;
                    indices.extend(triangles.iter().map(|&corner| own_vertices[corner as usize]));
                }
            }
        }
        if indices.is_empty() {
            return Ok(None);
        }

        let positions: Vec<_> = vertices.iter().map(|&(position, ..)| self.stored(position, part).to_array()).collect();
        let mut mesh = Mesh::new(name, positions, Vec::new());
        (mesh.topology, mesh.indices) = (part.topology, Indices::compact(indices, vertices.len()));
        if has_normals {
            mesh.normals = vertices.iter().map(|&(.., normal)| normal).collect();
        }
        if any_corner(&|corner| corner.uv.is_some()) {
            // OBJ counts v from the bottom of the image.
            let uvs = vertices.iter().map(|&(_, uv, _)| uv.map_or([0.0; 2], |uv| file.uvs[uv as usize]));
            mesh.uv_sets.push(UvSet::Float(uvs.map(|[u, v]| [u, 1.0 - v]).collect()));
        }
        if any_corner(&|corner| self.color(corner.position).is_some()) {
            mesh.colors =
                vertices.iter().map(|&(position, ..)| self.color(position).unwrap_or([u16::MAX; 4])).collect();
        }
        Ok(Some(mesh))
    }

    /// The offset that an object's node holds in place of its vertices.
    pub fn origin(&self, object: usize) -> Vec3 {
        self.origins.as_ref().map_or(Vec3::ZERO, |origins| origins[object])
    }

    /// How far rounding has moved a vertex of the part's mesh, if that spoils its shape.
    pub fn visible_error(&self, part: &Part, mesh: &Mesh<'_>) -> Option<f64> {
        if self.file.remainders.is_empty() {
            return None;
        }
        let origin = self.origin(part.object).as_dvec3();
        let error = |&Corner { position, .. }: &Corner| {
            survey::distance(self.file.exact_position(position) - origin - self.stored(position, part).as_dvec3())
        };
        let worst = part.elements.iter().flat_map(|element| self.corners(element)).map(error).fold(0.0, f64::max);
        (worst > 0.0 && survey::spoils(worst, mesh)).then_some(worst)
    }

    fn point(&self, position: u32) -> DVec3 {
        match self.origins {
            Some(_) => self.file.exact_position(position),
            None => Vec3::from(self.file.positions[position as usize]).as_dvec3(),
        }
    }

    fn stored(&self, position: u32, part: &Part) -> Vec3 {
        (self.point(position) - self.origin(part.object).as_dvec3()).as_vec3()
    }

    fn corners(&self, element: &Element) -> &'a [Corner] {
        &self.file.corners[element.corners.clone()]
    }

    fn gather(&self, element: &Element, points: &mut Vec<DVec3>) {
        points.clear();
        points.extend(self.corners(element).iter().map(|corner| self.point(corner.position)));
    }

    fn given_normal(&self, corner: &Corner) -> Option<[f32; 3]> {
        Some(self.file.normals[corner.normal? as usize]).filter(|&normal| is_direction(normal))
    }

    fn normal(&self, corner: &Corner, face: &Element, flat: DVec3) -> PackedNormal {
        PackedNormal::new(self.given_normal(corner).unwrap_or_else(|| {
            let smooth = self.smooth_normals.get(&(corner.position, face.smoothing_group));
            smooth.and_then(|sum| sum.try_normalize()).unwrap_or(flat.normalize_or_zero()).as_vec3().into()
        }))
    }

    /// Scanners and painting tools write sRGB.
    fn color(&self, position: u32) -> Option<[u16; 4]> {
        let given = self.file.colors.get(position as usize).copied().flatten();
        let painted =
            || Some((*self.file.polypaint.get(position as usize)?)?.map(|channel| f32::from(channel) / 255.0));
        let encoded = given.map(|color| color.map(|channel| channel / self.full_color)).or_else(painted)?;
        Some(color::vertex_from_srgb([encoded[0], encoded[1], encoded[2], 1.0]))
    }
}
