//! Working out a pose, and reading one. `rig` describes the layout.

use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, PI};

use firepack::{
    Aabb, CameraId, CameraProperty, Light, LightId, LightKind, LightProperty, Material, MaterialId, NodeId,
    NodeProperty, Projection, Target, UvTransformPart,
};
use glam::{Affine3A, Mat3A, Mat4, Vec3A, Vec4};

use super::playback::Playback;
use super::rig::{BOUNDS_LEN, MATRIX_LEN, MatrixSource, Part, Rig};

/// An affine matrix as shaders read it: three rows.
pub type Rows = [f32; MATRIX_LEN];

#[inline]
pub fn to_rows(matrix: Affine3A) -> Rows {
    let rows = Mat4::from(matrix).transpose();
    bytemuck::cast([rows.x_axis, rows.y_axis, rows.z_axis])
}

#[inline]
pub fn from_rows(rows: &[f32]) -> Affine3A {
    let [x, y, z] = [0, 4, 8].map(|at| Vec4::from_slice(&rows[at..at + 4]));
    Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
}

/// The length of the longest axis.
pub fn stretch(matrix: &Mat3A) -> f32 {
    matrix.x_axis.length_squared().max(matrix.y_axis.length_squared()).max(matrix.z_axis.length_squared()).sqrt()
}

/// Returns 1 for a rotation, -1 for a mirror, and 0 for a matrix that flattens, whatever its scale.
pub fn handedness(matrix: &Mat3A) -> f32 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::normalize_or_zero);
    x.cross(y).dot(z)
}

/// Room to work in, reused from pose to pose.
#[derive(Debug, Default)]
pub struct Scratch {
    sampled: Vec<f32>,
    nodes: Vec<Affine3A>,
    joints: Vec<Affine3A>,
}

/// Fills all of `pose` but the hidden bits.
#[inline]
pub fn evaluate(rig: &Rig, playback: &Playback, pose: &mut [f32], scratch: &mut Scratch) {
    let Scratch { sampled, nodes, joints } = scratch;
    rig.channels.sample(&rig.model, playback, sampled);
    let (locals, values) = rig.channels.split(sampled);
    if !values.is_empty() {
        pose[rig.values_at..rig.hidden_at].copy_from_slice(values);
    }

    let resolve = |source: &MatrixSource, nodes: &[Affine3A]| match *source {
        MatrixSource::Fixed(matrix) => matrix,
        MatrixSource::Indexed(slot) => nodes[slot],
    };
    let (node_rows, joint_rows) = pose.as_chunks_mut::<MATRIX_LEN>().0.split_at_mut(rig.moving.len());
    nodes.clear();
    for (moving, rows) in rig.moving.iter().zip(node_rows) {
        let local = match moving.local {
            MatrixSource::Fixed(matrix) => matrix,
            MatrixSource::Indexed(index) => Affine3A::from_cols_array_2d(&locals[index].to_affine()),
        };
        let matrix = moving.parent.as_ref().map_or(local, |parent| resolve(parent, nodes) * local);
        *rows = to_rows(matrix);
        nodes.push(matrix);
    }
    joints.clear();
    for (joint, rows) in rig.joints.iter().zip(joint_rows) {
        let matrix = resolve(&joint.scene_from_joint, nodes) * joint.joint_from_mesh;
        *rows = to_rows(matrix);
        joints.push(matrix);
    }
    for part in rig.deformed.iter().map(|&index| &rig.parts[index]) {
        let bounds = deformed_bounds(rig, part, pose, joints);
        if let Some(at) = part.bounds_at {
            pose[at..at + BOUNDS_LEN].copy_from_slice(&bounds);
        }
    }
}

/// A skinned vertex is a weighted mean of where each of its joints would put it, so it lies within the box around all
/// the joints' own boxes. Morphing first grows each of those by as far as a vertex can have gone.
fn deformed_bounds(rig: &Rig, part: &Part, pose: &[f32], joints: &[Affine3A]) -> [f32; BOUNDS_LEN] {
    let mesh = &rig.model.meshes[part.mesh.index()];
    let weights = part.weights_at.map_or(&[][..], |at| &pose[at..]);
    let reach: f32 = mesh.morph_reach.iter().zip(weights).map(|(reach, weight)| reach * weight.abs()).sum();
    let (mut min, mut max) = (Vec3A::from(mesh.bounds.min) - reach, Vec3A::from(mesh.bounds.max) + reach);
    let mut signed_stretch = 1.0;
    if let Some(at) = part.joints_at {
        (min, max, signed_stretch) = (Vec3A::MAX, Vec3A::MIN, 0.0);
        let mut handedness = 0.0;
        let own_joints = &joints[at / MATRIX_LEN - rig.moving.len()..];
        for (bounds, joint) in mesh.joint_bounds.iter().zip(own_joints).filter(|(bounds, _)| !bounds.is_empty()) {
            let center = joint.transform_point3a(bounds.center().into());
            let half_size = joint.matrix3.abs() * (Vec3A::from(bounds.half_size()) + reach);
            (min, max) = (min.min(center - half_size), max.max(center + half_size));
            signed_stretch = stretch(&joint.matrix3).max(signed_stretch);
            handedness += joint.matrix3.determinant();
        }
        signed_stretch *= if handedness < 0.0 { -1.0 } else { 1.0 };
    }
    bytemuck::cast([((min + max) * 0.5).extend(signed_stretch), ((max - min) * 0.5).extend(0.0)])
}

/// Fills the hidden bits of an evaluated `pose`. `visibility_overrides` overrule both the pack and its clips.
pub fn evaluate_visibility(rig: &Rig, visibility_overrides: Option<&HashMap<NodeId, bool>>, pose: &mut [f32]) {
    let mut visible: Vec<bool> = Vec::with_capacity(rig.model.scene.node_count());
    for (index, node) in rig.model.scene.nodes().enumerate() {
        let id = NodeId::new(index);
        let own = Pose { rig, floats: pose }.node_is_visible(id, node.visible, visibility_overrides);
        let parent = node.parent.filter(|_| Some(id) != rig.root);
        visible.push(own && parent.is_none_or(|parent| visible[parent.index()]));
    }
    let words: &mut [u32] = bytemuck::cast_slice_mut(&mut pose[rig.hidden_at..]);
    words.fill(0);
    let nodes = rig.parts.iter().map(|part| part.node).chain(rig.lights.iter().map(|(node, _)| *node));
    for (bit, _) in nodes.enumerate().filter(|(_, node)| !visible[node.index()]) {
        words[bit / 32] |= 1 << (bit % 32);
    }
}

/// Where a part is in a pose.
pub struct PosedPart {
    /// Takes the space of `bounds` to the pack's scene. For a skinned part the two are the same.
    pub matrix: Affine3A,
    pub bounds: Aabb,
    /// How much its joints enlarge it; negative if they mirror it.
    pub signed_stretch: f32,
}

#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub rig: &'a Rig,
    pub floats: &'a [f32],
}

impl Pose<'_> {
    pub fn node_matrix(&self, node: NodeId) -> Affine3A {
        self.matrix(self.rig.matrix_at(node), node)
    }

    fn matrix(&self, at: Option<usize>, node: NodeId) -> Affine3A {
        at.map_or_else(
            || Affine3A::from_cols_array_2d(&self.rig.model.rest[node.index()]),
            |at| from_rows(&self.floats[at..]),
        )
    }

    pub fn place(&self, part: &Part) -> PosedPart {
        let matrix = if part.joints_at.is_some() { Affine3A::IDENTITY } else { self.matrix(part.matrix_at, part.node) };
        let Some(at) = part.bounds_at else {
            return PosedPart { matrix, bounds: self.rig.model.meshes[part.mesh.index()].bounds, signed_stretch: 1.0 };
        };
        let [center, half_size] = [at, at + 4].map(|at| Vec3A::from_slice(&self.floats[at..]));
        let bounds = Aabb { min: (center - half_size).into(), max: (center + half_size).into() };
        PosedPart { matrix, bounds, signed_stretch: self.floats[at + 3] }
    }

    /// The box around a part, in the space that `outer_from_scene` leads to.
    pub fn part_bounds(&self, part: &Part, outer_from_scene: Affine3A) -> Aabb {
        let posed = self.place(part);
        posed.bounds.transformed(&(outer_from_scene * posed.matrix).to_cols_array_2d())
    }

    /// A box that holds all parts, hidden ones too.
    pub fn loose_bounds(&self, outer_from_scene: Affine3A) -> Aabb {
        let still = self.rig.still_bounds.transformed(&outer_from_scene.to_cols_array_2d());
        self.rig
            .movable
            .iter()
            .fold(still, |all, &part| all.union(&self.part_bounds(&self.rig.parts[part], outer_from_scene)))
    }

    pub fn shows_part(&self, index: usize) -> bool {
        self.floats[self.rig.hidden_at + index / 32].to_bits() >> (index % 32) & 1 == 0
    }

    pub fn shows_light(&self, index: usize) -> bool {
        self.shows_part(self.rig.parts.len() + index)
    }

    /// Whether the node itself is visible. A hidden ancestor does not count here.
    pub fn node_is_visible(
        &self,
        node: NodeId,
        at_rest: bool,
        visibility_overrides: Option<&HashMap<NodeId, bool>>,
    ) -> bool {
        let animated =
            || self.rig.animates_visibility.then(|| self.value(Target::Node(node, NodeProperty::Visible)))?;
        let overridden = visibility_overrides.and_then(|visibility_overrides| visibility_overrides.get(&node).copied());
        overridden.or_else(|| animated().map(|value| value[0] != 0.0)).unwrap_or(at_rest)
    }

    /// Returns the floats of the pose from the target's first component on, if a clip can move the target.
    fn value(&self, target: Target) -> Option<&[f32]> {
        self.rig.channels.value_at(target).map(|at| &self.floats[self.rig.values_at + at..])
    }

    pub fn material(&self, id: MaterialId) -> Material {
        let mut material = self.rig.model.materials[id.index()].clone();
        for &parameter in firepack::Parameter::ALL {
            if let Some(value) = self.value(Target::Material(id, parameter)) {
                material.set(parameter, value);
            }
        }
        for (slot, texture) in material.textures_mut() {
            let part = |part| self.value(Target::UvTransform(id, slot, part));
            let transform = &mut texture.transform;
            transform.offset = part(UvTransformPart::Offset).map_or(transform.offset, |value| [value[0], value[1]]);
            transform.rotation = part(UvTransformPart::Rotation).map_or(transform.rotation, |value| value[0]);
            transform.scale = part(UvTransformPart::Scale).map_or(transform.scale, |value| [value[0], value[1]]);
        }
        material
    }

    /// The light in this pose, without its name. Values that a clip has taken out of range are clamped.
    pub fn light(&self, id: LightId) -> Light {
        let rest = &self.rig.model.lights[id.index()];
        let value = |property| self.value(Target::Light(id, property));
        let number = |property, rest: f32| value(property).map_or(rest, |value| value[0].max(0.0));
        let mut light = Light::new("", rest.kind, number(LightProperty::Intensity, rest.intensity));
        light.color = value(LightProperty::Color).map_or(rest.color, |value| [0, 1, 2].map(|at| value[at].max(0.0)));
        light.range = match rest.range {
            Some(range) => Some(number(LightProperty::Range, range).max(1e-6)),
            None => Some(number(LightProperty::Range, 0.0)).filter(|&range| range > 0.0),
        };
        if let LightKind::Spot { inner_angle, outer_angle } = &mut light.kind {
            *outer_angle = number(LightProperty::OuterAngle, *outer_angle).min(FRAC_PI_2);
            *inner_angle = number(LightProperty::InnerAngle, *inner_angle).min(*outer_angle);
        }
        light
    }

    pub fn projection(&self, id: CameraId) -> Projection {
        let number = |property, rest: f32| self.value(Target::Camera(id, property)).map_or(rest, |value| value[0]);
        match self.rig.model.cameras[id.index()].projection {
            Projection::Perspective { y_fov, aspect, near, far } => {
                let near = number(CameraProperty::Near, near).max(1e-9);
                Projection::Perspective {
                    y_fov: number(CameraProperty::YFov, y_fov).clamp(1e-4, PI - 1e-4),
                    aspect: Some(number(CameraProperty::Aspect, aspect.unwrap_or(0.0))).filter(|&aspect| aspect > 0.0),
                    near,
                    far: Some(number(CameraProperty::Far, far.unwrap_or(0.0))).filter(|&far| far > near),
                }
            }
            Projection::Orthographic { half_width, half_height, near, far } => Projection::Orthographic {
                half_width: number(CameraProperty::HalfWidth, half_width),
                half_height: number(CameraProperty::HalfHeight, half_height),
                near: number(CameraProperty::Near, near),
                far: number(CameraProperty::Far, far),
            },
        }
    }
}
