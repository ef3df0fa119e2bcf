//! What a ray meets, found without a device.

use firepack::{Aabb, CollisionMesh, NodeId};
use glam::{Affine3A, Vec3A};

use super::bvh::{Bvh, Line};
use super::group::Group;
use super::placement::Placement;
use super::pose::{self, Pose};
use super::rig::{MATRIX_LEN, Rig};
use super::{InstanceId, World};
use crate::{Error, Result};

/// A half-line in the world, or a piece of one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; 3],
    /// Which way it goes. It need not be of unit length.
    pub direction: [f32; 3],
    /// How far it reaches, in metres.
    pub length: f32,
}

impl Ray {
    /// A ray that has no end.
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self { origin, direction, length: f32::INFINITY }
    }

    /// The same ray, ending after `length`.
    #[must_use]
    pub fn within(self, length: f32) -> Self {
        Self { length, ..self }
    }
}

/// What [`World::cast_ray`] looks for. [`Player::pick`](crate::Player::pick) finds the triangles that are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RayTarget {
    /// The triangles of [colliders](firepack::Collider), from either side, also those of hidden instances.
    Colliders,
    /// The box of each visible part, turned with the part. A skinned part has a box for each joint. A ray that starts inside
    /// a box does not meet it.
    Boxes,
}

/// What [`World::cast_ray`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The copy that it belongs to.
    pub instance: InstanceId,
    /// The node of the collider or of the part, or the joint.
    pub node: NodeId,
    /// From the ray's origin, in metres.
    pub distance: f32,
    /// The point in the world.
    pub position: [f32; 3],
    /// The way that the surface faces there, on the ray's side and of unit length.
    pub normal: [f32; 3],
}

/// The colliders or the parts of one rig.
#[derive(Debug)]
pub struct RayIndex {
    /// Positions among the model's colliders, or among the rig's parts.
    still: Vec<usize>,
    moving: Vec<usize>,
    /// Over those that are still.
    bvh: Bvh,
}

impl RayIndex {
    fn new(rig: &Rig, target: RayTarget) -> Self {
        let model = &rig.model;
        let (mut still, mut moving, mut boxes) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |index: usize, node: NodeId, bounds: Aabb, can_move: bool| match can_move {
            true => moving.push(index),
            false => {
                still.push(index);
                boxes.push(bounds.transformed(&model.rest[node.index()]));
            }
        };
        match target {
            RayTarget::Colliders => {
                for (index, collider) in model.colliders().iter().enumerate().filter(|(_, it)| rig.includes(it.node)) {
                    let bounds = model.collision_bvh(collider.mesh).bounds();
                    add(index, collider.node, bounds, rig.matrix_at(collider.node).is_some());
                }
            }
            RayTarget::Boxes => {
                for (index, part) in rig.parts.iter().enumerate() {
                    add(index, part.node, model.meshes[part.mesh.index()].bounds, part.can_move());
                }
            }
        }
        Self { still, moving, bvh: Bvh::new(&boxes) }
    }
}

pub fn bvh_of(mesh: &CollisionMesh<'_>) -> Bvh {
    let bounds = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| Vec3A::from(mesh.positions[corner as usize]));
        Aabb { min: a.min(b).min(c).into(), max: a.max(b).max(c).into() }
    };
    Bvh::new(&Vec::from_iter(mesh.triangles.iter().map(bounds)))
}

impl World {
    /// The nearest thing on a ray, as it is posed now, among those whose instance and node pass `filter`.
    ///
    /// It looks at each instance in turn. Within one, its time grows only slowly with the things that no clip moves.
    pub fn cast_ray(
        &self,
        ray: &Ray,
        target: RayTarget,
        mut filter: impl FnMut(InstanceId, NodeId) -> bool,
    ) -> Result<Option<RayHit>> {
        let (origin, direction) = (Vec3A::from(ray.origin), Vec3A::from(ray.direction).try_normalize());
        let Some(direction) = direction.filter(|_| origin.is_finite() && ray.length >= 0.0) else {
            return Err(Error::Argument(format!("{ray:?} has no direction, or a number that is out of range")));
        };
        let (line, mut reach, mut nearest) = (Line { origin, direction }, ray.length, None);
        for group in self.groups.values().filter(|group| !group.copies.is_empty()) {
            let index = group.rig.ray_indices[target as usize].get_or_init(|| RayIndex::new(&group.rig, target));
            let has_any = !index.still.is_empty() || !index.moving.is_empty();
            let copies = group.copies.iter().enumerate().take_while(|_| has_any);
            for (number, copy) in copies.filter(|(_, copy)| copy.is_visible || target == RayTarget::Colliders) {
                let instance = self.instance_id(group, number);
                cast_at_copy((group, copy), (index, target), &line, &mut reach, &mut |node, distance, normal| {
                    let position = (origin + direction * distance).into();
                    let normal = normal.normalize_or(-direction).into();
                    let is_wanted = filter(instance, node);
                    nearest = is_wanted.then_some(RayHit { instance, node, distance, position, normal }).or(nearest);
                    is_wanted
                });
            }
        }
        Ok(nearest)
    }
}

/// `accept` is given each hit that is the nearest so far, with its normal in the world, and says whether it counts.
fn cast_at_copy(
    (group, copy): (&Group, &Placement),
    (index, target): (&RayIndex, RayTarget),
    line: &Line,
    reach: &mut f32,
    accept: &mut impl FnMut(NodeId, f32, Vec3A) -> bool,
) {
    let (pose, model) = (group.pose(copy), &group.rig.model);
    let mut test_in = |node, scene_from_own: Affine3A, reach: &mut f32, test: &dyn Fn(&Line, f32) -> Option<Met>| {
        let Some((own, own_from_world)) = seen_from(copy.world_from_scene * scene_from_own, line) else { return };
        if let Some((distance, normal)) = test(&own, *reach)
            && accept(node, distance, own_from_world.matrix3.transpose() * normal)
        {
            *reach = distance;
        }
    };
    let mut test = |item: usize, reach: &mut f32| match target {
        RayTarget::Colliders => {
            let collider = model.colliders()[item];
            let (mesh, bvh) = (&model.collision_meshes()[collider.mesh.index()], model.collision_bvh(collider.mesh));
            let test = |line: &Line, reach| meet_mesh(mesh, bvh, line, reach);
            test_in(collider.node, pose.node_matrix(collider.node), reach, &test);
        }
        RayTarget::Boxes => each_box(pose, item, |node, matrix, bounds| {
            test_in(node, matrix, reach, &|line, reach| meet_box(&bounds, line, reach));
        }),
    };
    if let Some((in_scene, _)) = seen_from(copy.world_from_scene, line) {
        index.bvh.visit(&in_scene, reach, &mut |item, reach| test(index.still[item], reach));
        let is_near = |item: &&usize| match target {
            RayTarget::Colliders => true,
            RayTarget::Boxes => {
                in_scene.meets(&pose.part_bounds(&group.rig.parts[**item], Affine3A::IDENTITY), f32::MAX)
            }
        };
        index.moving.iter().filter(is_near).for_each(|&item| test(item, reach));
    }
}

/// How far along a line something is met, and a normal there of any length.
type Met = (f32, Vec3A);

/// The same line in another space, where `t` still counts the world's metres. What is flattened has no such space.
fn seen_from(world_from_own: Affine3A, line: &Line) -> Option<(Line, Affine3A)> {
    let own_from_world = Some(world_from_own.inverse()).filter(Affine3A::is_finite)?;
    let origin = own_from_world.transform_vector3a(line.origin - world_from_own.translation);
    Some((Line { origin, direction: own_from_world.transform_vector3a(line.direction) }, own_from_world))
}

fn each_box(pose: Pose<'_>, index: usize, mut visit: impl FnMut(NodeId, Affine3A, Aabb)) {
    let (part, model) = (&pose.rig.parts[index], &pose.rig.model);
    match part.joints_at.zip(model.scene.node(part.node).and_then(|node| node.skin)) {
        _ if !pose.shows_part(index) => {}
        Some((at, skin)) => {
            let joints = model.skins[skin.index()].joints.iter().zip(pose.floats[at..].chunks(MATRIX_LEN));
            for ((joint, rows), bounds) in joints.zip(&model.meshes[part.mesh.index()].joint_bounds) {
                visit(*joint, pose::from_rows(rows), *bounds);
            }
        }
        None => visit(part.node, pose.place(part).matrix, pose.place(part).bounds),
    }
}

fn meet_box(bounds: &Aabb, line: &Line, reach: f32) -> Option<Met> {
    let (enters, leaves) = line.slabs(bounds);
    let (distance, axis) = (enters.max_element(), enters.max_position());
    let is_met = !bounds.is_empty() && distance.is_finite() && (0.0..=leaves.min(reach)).contains(&distance);
    is_met.then(|| (distance, Vec3A::AXES[axis] * -line.direction[axis].signum()))
}

/// It decides by the side of each edge that the line passes, which two triangles with that edge in common work out alike, so
/// no line slips between them.
fn meet_mesh(mesh: &CollisionMesh<'_>, bvh: &Bvh, line: &Line, mut reach: f32) -> Option<Met> {
    let (direction, mut nearest) = (line.direction.as_dvec3(), None);
    bvh.visit(line, &mut reach, &mut |triangle, reach| {
        let corner = |corner: u32| Vec3A::from(mesh.positions[corner as usize]).as_dvec3() - line.origin.as_dvec3();
        let [a, b, c] = mesh.triangles[triangle].map(corner);
        let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|edge| edge.dot(direction));
        let normal = (b - a).cross(c - a);
        let (facing, distance) = (normal.dot(direction), (normal.dot(a) / normal.dot(direction)) as f32);
        let is_inside = sides.iter().all(|side| *side >= 0.0) || sides.iter().all(|side| *side <= 0.0);
        if is_inside && distance.is_finite() && (0.0..=*reach).contains(&distance) {
            (*reach, nearest) = (distance, Some((distance, (normal * -facing).normalize_or_zero().as_vec3a())));
        }
    });
    nearest
}
