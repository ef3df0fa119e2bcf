//! Reads a pose. `rig` describes the layout.

use std::f32::consts::{FRAC_PI_2, PI};

use firepack::{
    Aabb, CameraId, CameraProperty, Light, LightId, LightKind, LightProperty, Material, MaterialId, NodeId,
    NodeProperty, Projection, Target, UvTransformPart,
};
use glam::{Affine3A, Mat3A, Mat4, Vec3A, Vec4};

use super::lamp::{Fixture, Lamp};
use super::morph_bounds::swept;
use super::rig::{MATRIX_LEN, Part, Rig};
use super::steering::Steering;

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
    pub steering: Option<&'a Steering>,
}

impl<'a> Pose<'a> {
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

    /// The same, but worked out afresh where morph targets make that box much too large.
    pub fn tight_part_bounds(&self, part: &Part, outer_from_scene: Affine3A) -> Aabb {
        let (mesh, mut posed) = (&self.rig.model.meshes[part.mesh.index()], self.place(part));
        let weights = part.weights_at.map(|at| &self.floats[at..][..mesh.morph_reach.len()]);
        if let Some((moved, offsets)) = weights.and_then(|weights| mesh.morph_bounds.at(weights)) {
            let tight = part.joints_at.map_or(mesh.bounds.union(&moved), |at| {
                let joints = mesh.joint_bounds.iter().zip(self.floats[at..].chunks(MATRIX_LEN));
                joints.filter(|(bounds, _)| !bounds.is_empty()).fold(Aabb::EMPTY, |all, (bounds, joint)| {
                    all.union(&swept(bounds, &offsets).transformed(&from_rows(joint).to_cols_array_2d()))
                })
            });
            // A box that was near enough stays, and with it the default picture.
            let size = |bounds: &Aabb| Vec3A::from(bounds.half_size()).length();
            if size(&posed.bounds) > 1.25 * size(&tight) {
                posed.bounds = tight;
            }
        }
        posed.bounds.transformed(&(outer_from_scene * posed.matrix).to_cols_array_2d())
    }

    /// Points whose convex hull is very nearly a part's own.
    #[cfg(feature = "viewer")]
    pub fn outline(&self, part: &Part, outer_from_scene: Affine3A) -> Vec<glam::Vec3> {
        let hull = self.rig.model.details.meshes.get(part.mesh.index()).map_or(&[][..], |mesh| &mesh.hull);
        let targets = self.rig.model.meshes[part.mesh.index()].morph_reach.len();
        let is_morphed =
            part.weights_at.is_some_and(|at| self.floats[at..][..targets].iter().any(|weight| *weight != 0.0));
        if hull.is_empty() || is_morphed {
            return crate::camera::corners(&self.tight_part_bounds(part, outer_from_scene)).collect();
        }
        let matrix = outer_from_scene * self.place(part).matrix;
        let bent =
            |joint: u16| part.joints_at.map(|at| from_rows(&self.floats[at + usize::from(joint) * MATRIX_LEN..]));
        hull.iter()
            .map(|&(joint, point)| matrix.transform_point3(bent(joint).map_or(point, |by| by.transform_point3(point))))
            .collect()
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

    /// The lights that are not hidden.
    #[inline]
    pub fn fixtures(self) -> impl Iterator<Item = &'a Fixture> {
        let numbered = (self.rig.parts.len()..).zip(&self.rig.lights);
        numbered.filter(move |(bit, _)| self.shows_part(*bit)).map(|(_, fixture)| fixture)
    }

    /// The lights that are not hidden, in the space of the pack's scene.
    #[inline]
    pub fn lamps(self) -> impl Iterator<Item = Lamp> {
        self.fixtures().map(move |fixture| match self.is_still(fixture) {
            true => fixture.at_rest,
            false => Lamp::new(&self.light(fixture.node, fixture.light), self.node_matrix(fixture.node)),
        })
    }

    /// Whether neither a clip nor the game moves or changes a light.
    #[inline]
    pub fn is_still(&self, fixture: &Fixture) -> bool {
        !fixture.is_animated && self.steering.is_none_or(|steering| !steering.lights.contains_key(&fixture.node))
    }

    /// Whether the node itself is visible. A hidden ancestor does not count here.
    pub fn node_is_visible(&self, node: NodeId) -> bool {
        let animated =
            || self.rig.animates_visibility.then(|| self.value(Target::Node(node, NodeProperty::Visible)))?;
        let set = self.steering.and_then(|steering| steering.visibility.get(&node).copied());
        let at_rest = || self.rig.model.scene.node(node).is_some_and(|node| node.visible);
        set.or_else(|| animated().map(|value| value[0] != 0.0)).unwrap_or_else(at_rest)
    }

    /// Returns the floats of the pose from the target's first component on, if a clip can move the target.
    fn value(&self, target: Target) -> Option<&[f32]> {
        self.rig.values.offset_of(target).map(|at| &self.floats[self.rig.values_at + at..])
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
    pub fn light(&self, node: NodeId, id: LightId) -> Light {
        let rest = &self.rig.model.lights[id.index()];
        let set = |property| Some(&self.steering?.lights.get(&node)?.get(&property)?[..]);
        let value = |property| set(property).or_else(|| self.value(Target::Light(id, property)));
        let number = |property, rest: f32| value(property).map_or(rest, |value| value[0].max(0.0));
        let mut light = Light::new("", rest.kind, number(LightProperty::Intensity, rest.intensity));
        light.casts_shadows = rest.casts_shadows;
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
            Projection::Orthographic { half_width, half_height, near, far } => {
                let (height, near) =
                    (number(CameraProperty::HalfHeight, half_height), number(CameraProperty::Near, near));
                Projection::Orthographic {
                    half_width: number(CameraProperty::HalfWidth, half_width),
                    half_height: if height == 0.0 { f32::MIN_POSITIVE } else { height },
                    near,
                    far: Some(number(CameraProperty::Far, far)).filter(|&far| far != near).unwrap_or(near.next_up()),
                }
            }
        }
    }
}
