//! The points that a camera must show for a scene or a node to fill the picture.

use std::f32::consts::TAU;

use firepack::{Aabb, NodeId};
use glam::{Quat, Vec3};

use super::stage::Stage;
use crate::world::details::{MAX_HULLED_PARTS, outermost};
use crate::world::group::Group;
use crate::world::placement::Placement;
use crate::{Instance, Result, World, camera};

/// The poses that stand for a whole clip.
const POSES: u32 = 24;

fn of_copy(group: &Group, copy: &Placement, parts: impl Iterator<Item = usize>) -> Vec<Vec3> {
    let pose = group.pose(copy);
    let parts = parts.filter(|part| pose.shows_part(*part)).map(|part| &group.rig.parts[part]);
    parts.flat_map(|part| pose.outline(part, copy.world_from_scene)).filter(|point| point.is_finite()).collect()
}

pub fn of_box(bounds: &Aabb) -> Vec<Vec3> {
    camera::corners(bounds).filter(|_| !bounds.is_empty()).collect()
}

fn is_large(world: &World) -> bool {
    world.groups.values().map(|group| group.copies.len() * group.rig.parts.len()).sum::<usize>() > MAX_HULLED_PARTS
}

/// Of all that is visible now.
pub fn of_world(world: &World) -> Vec<Vec3> {
    if is_large(world) {
        return of_box(&world.bounds());
    }
    let copies = world.groups.values().flat_map(|group| group.visible_copies().map(move |copy| (group, copy)));
    copies.flat_map(|(group, copy)| of_copy(group, copy, 0..group.rig.parts.len())).collect()
}

/// Of a node and its descendants. There are none if they show nothing.
pub fn of_node(instance: Instance<'_>, node: NodeId) -> Vec<Vec3> {
    let group = instance.group;
    let (copy, parts) = (&group.copies[instance.copy], group.rig.parts_below(node));
    match parts.clone().count() {
        ..=MAX_HULLED_PARTS => of_copy(group, copy, parts),
        _ => of_box(&group.bounds(copy, parts)),
    }
}

/// Calls `look` at even steps through the next `seconds`, and then puts the clock back.
pub fn through_time(stage: &mut Stage, world: &mut World, seconds: f32, mut look: impl FnMut(&World)) -> Result<()> {
    let start = stage.clock;
    for _ in 0..POSES {
        look(world);
        stage.advance(world, f64::from(seconds) / f64::from(POSES));
    }
    stage.clock = start;
    stage.apply_choices(world)
}

/// Of all that is visible at any time in the next `seconds`. A large scene is taken as it is now.
pub fn of_motion(stage: &mut Stage, world: &mut World, seconds: f32) -> Result<Vec<Vec3>> {
    if !world.is_moving() || is_large(world) {
        return Ok(of_world(world));
    }
    let mut points = Vec::new();
    through_time(stage, world, seconds, |world| points.extend(outermost(&of_world(world))))?;
    Ok(points)
}

/// The same points from every side, about the upright through their middle.
pub fn turned(points: &[Vec3]) -> Vec<Vec3> {
    let (center, points) = (Vec3::from(Aabb::around(points.iter().map(Vec3::to_array)).center()), outermost(points));
    let turns = (0..POSES).map(|step| Quat::from_rotation_y(TAU * step as f32 / POSES as f32));
    turns.flat_map(|turn| points.iter().map(move |point| center + turn * (*point - center))).collect()
}
