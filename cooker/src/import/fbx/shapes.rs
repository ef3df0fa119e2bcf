//! Blend shapes. Each shape of a channel, in-betweens too, becomes a morph target.
//!
//! Files leave a shape's normals out, or write zeros. So each normal is turned as the shape turns the faces that share it.

use firepack::{MorphAttribute, MorphDelta, MorphTarget, Morphs};
use glam::{DQuat, DVec3, Vec3};

use super::geometry::Welder;
use super::space::{Space, vector};
use crate::diagnostic::{Kind, Warnings};
use crate::import::polygon::area_normal;

pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

pub fn count(mesh: &ufbx::Mesh) -> usize {
    channels(mesh).map(|channel| channel.keyframes.len()).sum()
}

/// The weights that the file was saved with.
pub fn rest_weights(mesh: &ufbx::Mesh) -> Vec<f32> {
    channels(mesh).flat_map(|channel| shape_weights(channel, channel.weight)).collect()
}

/// The weight of each of a channel's shapes when the channel stands at `weight`. It blends between the two shapes around
/// that, with the plain mesh as the shape at 0, and goes on in a straight line past the last.
pub fn shape_weights(channel: &ufbx::BlendChannel, weight: f64) -> Vec<f32> {
    let mut weights = vec![0.0; channel.keyframes.len()];
    let mut stops: Vec<_> = channel.keyframes.iter().enumerate().map(|(at, it)| (it.target_weight, Some(at))).collect();
    stops.insert(stops.iter().take_while(|(stop, _)| *stop < 0.0).count(), (0.0, None));
    if stops.len() > 1 {
        let next = stops.iter().take_while(|(stop, _)| *stop <= weight).count().clamp(1, stops.len() - 1);
        let [(from, before), (to, after)] = [stops[next - 1], stops[next]];
        let share = ((weight - from) / (to - from)) as f32;
        for (shape, share) in [(before, 1.0 - share), (after, share)].into_iter().filter(|it| it.1.is_finite()) {
            shape.into_iter().for_each(|shape| weights[shape] = share);
        }
    }
    weights
}

fn corners(face: &ufbx::Face) -> std::ops::Range<usize> {
    face.index_begin as usize..face.index_begin as usize + face.num_indices as usize
}

/// About the bytes that the shapes take, which is also the work of turning their normals. It stops counting past `limit`.
pub fn cost(mesh: &ufbx::Mesh, limit: u64) -> u64 {
    if mesh.blend_deformers.is_empty() {
        return 0;
    }
    let mut reach = vec![1_u64; mesh.num_vertices];
    for face in &mesh.faces {
        corners(face).for_each(|corner| reach[mesh.vertex_indices[corner] as usize] += u64::from(face.num_indices));
    }
    let mut total = 0_u64;
    for keyframe in channels(mesh).flat_map(|channel| &channel.keyframes) {
        let points = keyframe.shape.offset_vertices.iter().map(|&point| reach.get(point as usize).unwrap_or(&1) * 8);
        total = points.fold(total + 64 * (1 + mesh.material_parts.len() as u64), u64::saturating_add);
        if total > limit {
            break;
        }
    }
    total
}

pub struct Shapes {
    targets: Vec<MorphTarget>,
    /// The deltas of each control point's position.
    of_points: Vec<Vec<MorphDelta>>,
    /// The deltas of each fan's normal. A fan is the corners that share a control point and a normal.
    of_fans: Vec<Vec<MorphDelta>>,
    fan_of_corner: Vec<u32>,
}

impl Shapes {
    pub fn of(mesh: &ufbx::Mesh, space: Space, place: &str, warnings: &mut Warnings) -> Option<Self> {
        if count(mesh) == 0 {
            return None;
        }
        let mut fans = Welder::new(mesh);
        let fan_of_corner: Vec<u32> = (0..mesh.num_indices).map(|at| fans.vertex(mesh, at, |_| true)).collect();
        let (mut offsets, mut outline) = (vec![DVec3::ZERO; mesh.num_vertices], Vec::new());
        let mut face_normal = |face: usize, offsets: &[DVec3]| {
            let points = corners(&mesh.faces[face]).map(|corner| mesh.vertex_indices[corner] as usize);
            outline.clear();
            outline.extend(points.map(|point| vector(&mesh.vertices[point]) + offsets[point]));
            area_normal(&outline).normalize_or_zero()
        };
        let at_rest: Vec<DVec3> = (0..mesh.faces.len()).map(|face| face_normal(face, &offsets)).collect();
        let (mut faces_of_point, mut fan_normals) =
            (vec![Vec::new(); offsets.len()], vec![DVec3::ZERO; fans.corners.len()]);
        for (face, normal) in at_rest.iter().enumerate() {
            for corner in corners(&mesh.faces[face]) {
                faces_of_point[mesh.vertex_indices[corner] as usize].push(face);
                fan_normals[fan_of_corner[corner] as usize] += *normal;
            }
        }

        let (mut targets, mut changes) = (Vec::new(), vec![DVec3::ZERO; fan_normals.len()]);
        let (mut of_points, mut of_fans) = (vec![Vec::new(); offsets.len()], vec![Vec::new(); fan_normals.len()]);
        let named = channels(mesh).flat_map(|channel| channel.keyframes.iter().map(move |it| (channel, &*it.shape)));
        for (target, (channel, shape)) in (0..).zip(named) {
            // Maya puts the deformer's name before each of its channels'.
            let own_name = if channel.keyframes.len() == 1 { &channel.element.name } else { &shape.element.name };
            let shown = Some(&*shape.element.name).filter(|it| own_name.ends_with(&format!(".{it}")));
            targets.push(MorphTarget::new(shown.unwrap_or(own_name)));

            let mut moved = Vec::new();
            for (at, (&point, offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
                let offset = vector(offset) * shape.offset_weights.get(at).copied().unwrap_or(1.0);
                if !(offset * space.length).abs().cmplt(DVec3::splat(1e18)).all() {
                    warnings.add(Kind::NanMorph, place, "a blend shape's offset that is not finite becomes 0");
                } else if let Some(slot) = offsets.get_mut(point as usize).filter(|_| offset != DVec3::ZERO) {
                    *slot = offset;
                    moved.push(point as usize);
                }
            }
            let mut faces: Vec<usize> = moved.iter().flat_map(|&point| &faces_of_point[point]).copied().collect();
            faces.sort_unstable();
            faces.dedup();
            let fans_of = |face: usize| corners(&mesh.faces[face]).map(|corner| fan_of_corner[corner] as usize);
            for &face in &faces {
                let change = face_normal(face, &offsets) - at_rest[face];
                fans_of(face).for_each(|fan| changes[fan] += change);
            }
            for fan in faces.iter().flat_map(|&face| fans_of(face)) {
                let turn =
                    turned(fans.normals[fan].unpack().into(), fan_normals[fan], std::mem::take(&mut changes[fan]));
                of_fans[fan].extend(turn.map(|turn| MorphDelta::new(target, MorphAttribute::Normal, turn.into())));
            }
            for point in moved {
                let offset = (std::mem::take(&mut offsets[point]) * space.length).as_vec3();
                of_points[point].push(MorphDelta::new(target, MorphAttribute::Position, offset.into()));
            }
        }
        Some(Self { targets, of_points, of_fans, fan_of_corner })
    }

    /// The morphs of the vertices that stand for `corners`.
    pub fn gather(&self, mesh: &ufbx::Mesh, corners: impl Iterator<Item = usize>) -> Morphs<'static> {
        let deltas = |corner: usize| {
            let of_fan = &self.of_fans[self.fan_of_corner[corner] as usize];
            self.of_points[mesh.vertex_indices[corner] as usize].iter().chain(of_fan).copied()
        };
        Morphs::new(self.targets.clone(), corners.map(deltas))
    }
}

/// What must be added to `normal` when its faces' sum changes by `change`, unless that is too little to see.
fn turned(normal: Vec3, faces: DVec3, change: DVec3) -> Option<Vec3> {
    let turn = DQuat::from_rotation_arc(faces.try_normalize()?, (faces + change).try_normalize()?);
    Some(turn.as_quat() * normal - normal).filter(|delta| delta.length() > 1e-4)
}
