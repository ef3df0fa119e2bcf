//! The lines of `--overlay`.

use std::collections::HashSet;
use std::f32::consts::TAU;

use firepack::{Aabb, LightKind, NodeId, Projection};
use glam::{Affine3A, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::world::group::Group;
use crate::world::lamp::Lamp;
use crate::world::placement::Placement;
use crate::{Camera, Line, Player, World, camera};

/// More would be a solid mass, and slow.
const MAX_LINES: usize = 500_000;
/// A box or a light that looks smaller than this, in radians, is left out.
const MIN_ANGLE: f32 = 0.004;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Overlay {
    /// Squares of a power of ten metres, at a height of 0
    Grid,
    /// X in red, Y in green and Z in blue, from the origin
    Axes,
    /// The box of each part
    Bounds,
    /// The joints of skins
    Skeleton,
    /// Each light's place, direction, cone and range
    Lights,
    /// The meshes that are kept for physics
    Colliders,
}

/// Replaces the player's lines.
pub fn show(overlays: &[Overlay], camera: &Camera, player: &mut Player) {
    let mut pen = Pen { lines: std::mem::take(player.lines_mut()), color: [0; 4], hidden_share: 0.0, camera };
    pen.lines.clear();
    let world = player.world();
    for overlay in overlays {
        match overlay {
            Overlay::Grid => pen.grid(world),
            Overlay::Axes => pen.axes(),
            Overlay::Bounds => world.groups.values().for_each(|group| pen.bounds(group)),
            Overlay::Skeleton => world.groups.values().for_each(|group| pen.skeletons(group)),
            Overlay::Lights => world.groups.values().for_each(|group| pen.lights(group)),
            Overlay::Colliders => world.groups.values().for_each(|group| pen.colliders(group)),
        }
    }
    if pen.is_full() {
        static WARNED: std::sync::Once = std::sync::Once::new();
        WARNED.call_once(|| tracing::warn!("the overlays have more than {MAX_LINES} lines, and the rest are left out"));
    }
    *player.lines_mut() = pen.lines;
}

struct Pen<'a> {
    lines: Vec<Line>,
    color: [u8; 4],
    hidden_share: f32,
    camera: &'a Camera,
}

impl Pen<'_> {
    fn is_full(&self) -> bool {
        self.lines.len() >= MAX_LINES
    }

    fn line(&mut self, from: Vec3, to: Vec3) {
        if !self.is_full() && from.is_finite() && to.is_finite() {
            self.lines.push(Line {
                ends: [from.into(), to.into()],
                color: self.color,
                hidden_share: self.hidden_share,
            });
        }
    }

    fn ring(&mut self, center: Vec3, axis: Vec3, radius: f32, sides: u32) -> Vec<Vec3> {
        let (across, up) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        let turns = (0..sides).map(|side| Vec2::from_angle(TAU * side as f32 / sides as f32) * radius);
        let corners: Vec<Vec3> = turns.map(|turn| center + across * turn.x + up * turn.y).collect();
        corners.iter().zip(corners.iter().cycle().skip(1)).for_each(|(from, to)| self.line(*from, *to));
        corners
    }

    /// The length that is about as high as the picture, at this point.
    fn view_height(&self, at: Vec3) -> f32 {
        match self.camera.projection {
            Projection::Perspective { y_fov, .. } => at.distance(self.camera.eye()) * 2.0 * (y_fov / 2.0).tan(),
            Projection::Orthographic { half_height, .. } => 2.0 * half_height.abs(),
        }
    }

    /// The copies that are visible, for as long as there is room.
    fn each_copy(&mut self, group: &Group, mut draw: impl FnMut(&mut Self, &Placement)) {
        for copy in group.visible_copies() {
            if !self.is_full() {
                draw(self, copy);
            }
        }
    }

    fn grid(&mut self, world: &World) {
        const HALF_LINES: i32 = 40;
        /// A line is cut into pieces this many squares long, which fade one by one.
        const PIECE: i32 = 4;
        let scene = world.groups.values().fold(Aabb::EMPTY, |all, group| all.union(&group.loose_bounds()));
        let (eye, ahead) = (self.camera.eye(), -self.camera.axes().z_axis);
        let to_scene =
            if scene.is_empty() { 0.0 } else { eye.distance(eye.max(scene.min.into()).min(scene.max.into())) };
        let middle = (eye + ahead * to_scene.max(2.0 * eye.y.abs())).with_y(0.0);
        let decade = (self.view_height(middle).max(1e-6) / 4.0).log10();
        self.hidden_share = 0.0;
        // The finest squares fade as they get small, and the next ones take their place.
        for (power, strength) in [(0.0, 1.0 - decade.rem_euclid(1.0)), (1.0, 1.0)] {
            let step = 10_f32.powf(decade.floor() + power);
            let (first, radius) = ((middle.xz() / step).round(), step * HALF_LINES as f32);
            for (line, start) in (-HALF_LINES..=HALF_LINES)
                .flat_map(|line| (-HALF_LINES..HALF_LINES).step_by(PIECE as usize).map(move |start| (line, start)))
            {
                for turn in [|at: Vec2| at, |at: Vec2| at.yx()] {
                    let [from, to] =
                        [start, start + PIECE].map(|along| (first + turn(Vec2::new(line as f32, along as f32))) * step);
                    let nearness = 1.0 - from.midpoint(to).distance(middle.xz()) / radius;
                    self.color = [150, 155, 160, (130.0 * strength * nearness.max(0.0).powi(2)) as u8];
                    if self.color[3] > 0 {
                        self.line(Vec3::new(from.x, 0.0, from.y), Vec3::new(to.x, 0.0, to.y));
                    }
                }
            }
        }
    }

    fn axes(&mut self) {
        let length = self.view_height(Vec3::ZERO) / 4.0;
        for (axis, color) in Vec3::AXES.into_iter().zip([[255, 60, 60, 255], [60, 230, 60, 255], [70, 120, 255, 255]]) {
            (self.color, self.hidden_share) = (color, 0.45);
            self.arrow(Vec3::ZERO, axis * length);
        }
    }

    fn arrow(&mut self, from: Vec3, way: Vec3) {
        self.line(from, from + way);
        let base = self.ring(from + way * 0.9, way, way.length() * 0.025, 6);
        base.into_iter().for_each(|corner| self.line(corner, from + way));
    }

    fn bounds(&mut self, group: &Group) {
        (self.color, self.hidden_share) = ([255, 220, 70, 230], 0.15);
        self.each_copy(group, |pen, copy| {
            let pose = group.pose(copy);
            for (_, part) in group.rig.parts.iter().enumerate().filter(|(index, _)| pose.shows_part(*index)) {
                let placed = pose.place(part);
                let (matrix, bounds) = (copy.world_from_scene * placed.matrix, placed.bounds);
                let radius = matrix.transform_vector3(bounds.half_size().into()).length();
                if radius > MIN_ANGLE * pen.view_height(matrix.transform_point3(bounds.center().into())) {
                    let corners: Vec<Vec3> =
                        camera::corners(&bounds).map(|corner| matrix.transform_point3(corner)).collect();
                    let edges = (0..8)
                        .flat_map(|from| [1, 2, 4].map(|axis| (from, from | axis)))
                        .filter(|(from, to)| from != to);
                    edges.for_each(|(from, to)| pen.line(corners[from], corners[to]));
                }
            }
        });
    }

    fn skeletons(&mut self, group: &Group) {
        let (model, skinned) = (&group.rig.model, group.rig.parts.iter().filter(|part| part.joints_at.is_some()));
        let skins: HashSet<_> = skinned.filter_map(|part| model.scene.node(part.node)?.skin).collect();
        let mut joints: Vec<NodeId> =
            skins.into_iter().flat_map(|skin| model.skins[skin.index()].joints.iter().copied()).collect();
        joints.sort_unstable();
        joints.dedup();
        let parent_of =
            |joint: NodeId| model.scene.node(joint)?.parent.filter(|parent| joints.binary_search(parent).is_ok());
        (self.color, self.hidden_share) = ([90, 235, 255, 255], 1.0);
        self.each_copy(group, |pen, copy| {
            let place = |joint| Vec3::from(matrix_of(group, copy, joint).translation);
            for &joint in &joints {
                let (end, size) = (place(joint), pen.view_height(place(joint)) * 0.005);
                Vec3::AXES.into_iter().for_each(|axis| pen.line(end - axis * size, end + axis * size));
                if let Some(start) = parent_of(joint).map(place).filter(|start| start.distance(end) > size) {
                    for corner in pen.ring(start.lerp(end, 0.15), end - start, start.distance(end) * 0.07, 4) {
                        pen.line(start, corner);
                        pen.line(corner, end);
                    }
                }
            }
        });
    }

    fn lights(&mut self, group: &Group) {
        self.hidden_share = 0.35;
        self.each_copy(group, |pen, copy| {
            group.pose(copy).lamps().for_each(|lamp| pen.light(&lamp, copy.world_from_scene))
        });
    }

    fn light(&mut self, lamp: &Lamp, world_from_scene: Affine3A) {
        let place = Vec3::from(world_from_scene.transform_point3a(lamp.position));
        let way = Vec3::from(world_from_scene.transform_vector3a(lamp.direction)).normalize_or(Vec3::NEG_Z);
        let height = self.view_height(place);
        if lamp.range.is_some_and(|range| range < MIN_ANGLE * height) {
            return;
        }
        let [red, green, blue] =
            (lamp.color / lamp.color.max_element().max(1e-9)).to_array().map(|part| (part.sqrt() * 255.0) as u8);
        // In its own colour, a lamp would be lost against the wall that it lights.
        self.color = [255, 190, 0, 255];
        let size = (height * 0.015).min(lamp.range.unwrap_or(f32::MAX) / 4.0);
        Vec3::AXES.into_iter().for_each(|axis| _ = self.ring(place, axis, size, 12));
        self.color = [red, green, blue, 255];
        match lamp.kind {
            LightKind::Directional => self.arrow(place, way * height / 5.0),
            LightKind::Spot { outer_angle, .. } => {
                let (sine, cosine) = outer_angle.sin_cos();
                let length = lamp.range.unwrap_or(height / 4.0);
                let rim = self.ring(place + way * length * cosine, way, length * sine, 32);
                rim.into_iter().step_by(8).for_each(|corner| self.line(place, corner));
            }
            _ => {
                self.color[3] = 110;
                lamp.range
                    .into_iter()
                    .for_each(|range| Vec3::AXES.into_iter().for_each(|axis| _ = self.ring(place, axis, range, 40)));
            }
        }
    }

    fn colliders(&mut self, group: &Group) {
        let model = &group.rig.model;
        if model.colliders().is_empty() {
            return;
        }
        (self.color, self.hidden_share) = ([80, 255, 130, 255], 0.3);
        self.each_copy(group, |pen, copy| {
            for collider in model.colliders().iter().filter(|collider| group.rig.includes(collider.node)) {
                let (matrix, mesh) =
                    (matrix_of(group, copy, collider.node), &model.collision_meshes()[collider.mesh.index()]);
                for triangle in mesh.triangles.iter().take(MAX_LINES - pen.lines.len()) {
                    let [a, b, c] =
                        triangle.map(|corner| matrix.transform_point3(mesh.positions[corner as usize].into()));
                    [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| pen.line(from, to));
                }
            }
        });
    }
}

fn matrix_of(group: &Group, copy: &Placement, node: NodeId) -> Affine3A {
    copy.world_from_scene * group.pose(copy).node_matrix(node)
}
