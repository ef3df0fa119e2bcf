//! Transforms and boxes, as plain arrays, so that users bring their own maths library.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DMat3, DQuat, DVec3, Mat3A, Quat, Vec3, Vec3A};

/// An affine matrix as four columns: the images of the x, y and z axes, then the translation.
pub type Affine = [[f32; 3]; 4];

/// A node's place in its parent: scale and shear together, then rotation, then translation.
///
/// Every affine matrix can be written so, and a clip can replace any one part and leave the others.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Transform {
    /// In the parent's units.
    pub translation: [f32; 3],
    /// A unit quaternion, `xyzw`.
    pub rotation: [f32; 4],
    /// Along the node's own axes; negative mirrors.
    pub scale: [f32; 3],
    /// How far y leans towards x, z towards x, and z towards y, before rotation. The matrix that is rotated has the
    /// columns `(scale.x, 0, 0)`, `(shear[0], scale.y, 0)` and `(shear[1], shear[2], scale.z)`.
    pub shear: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Leaves everything where it is.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3], shear: [0.0; 3] };

    /// Only moves.
    pub const fn from_translation(translation: [f32; 3]) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Splits any finite matrix, even a mirrored, sheared or flat one, by QR decomposition.
    pub fn from_affine(matrix: &Affine) -> Self {
        let [x, y, z] = [0, 1, 2].map(|column| Vec3::from(matrix[column]).as_dvec3());
        // A mirror goes into the x scale, as modelling tools put it.
        let x_sign = if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 };
        let fallback = || y.cross(z).try_normalize().unwrap_or_else(|| perpendicular_to(y + z, DVec3::X));
        let x_axis = (x * x_sign).try_normalize().unwrap_or_else(fallback);
        let orthogonal_part = |axis: DVec3| {
            let rest = axis.reject_from_normalized(x_axis);
            (rest.length() > axis.length() * 1e-9).then(|| rest.normalize())
        };
        let y_axis = orthogonal_part(y)
            .or_else(|| orthogonal_part(z).map(|z_axis| z_axis.cross(x_axis)))
            .unwrap_or_else(|| perpendicular_to(x_axis, DVec3::Y));
        let z_axis = x_axis.cross(y_axis);

        // What rounding leaves in the matrix of a plain rotation is not shear.
        let shear = |axis: DVec3, towards: DVec3| {
            let amount = axis.dot(towards);
            if amount.abs() > axis.length() * 1e-6 { amount as f32 } else { 0.0 }
        };
        Self {
            translation: matrix[3],
            rotation: DQuat::from_mat3(&DMat3::from_cols(x_axis, y_axis, z_axis)).normalize().as_quat().to_array(),
            scale: DVec3::new(x.dot(x_axis), y.dot(y_axis), z.dot(z_axis)).as_vec3().to_array(),
            shear: [shear(y, x_axis), shear(z, x_axis), shear(z, y_axis)],
        }
    }

    /// The matrix that takes the node's space to its parent's.
    #[inline]
    pub fn to_affine(&self) -> Affine {
        let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from_quat(Quat::from_array(self.rotation));
        let (scale, shear) = (self.scale, self.shear);
        [
            (x_axis * scale[0]).to_array(),
            (x_axis * shear[0] + y_axis * scale[1]).to_array(),
            (x_axis * shear[1] + y_axis * shear[2] + z_axis * scale[2]).to_array(),
            self.translation,
        ]
    }
}

/// A unit vector at right angles to `direction`: `preferred` where that will do.
fn perpendicular_to(direction: DVec3, preferred: DVec3) -> DVec3 {
    match direction.try_normalize() {
        Some(unit) if unit.dot(preferred) != 0.0 => unit.any_orthonormal_vector(),
        _ => preferred,
    }
}

/// An axis-aligned box.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Aabb {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Aabb {
    /// Holds nothing, and changes no box that it is joined with.
    pub const EMPTY: Self = Self { min: [f32::MAX; 3], max: [f32::MIN; 3] };

    /// The smallest box that holds `points`.
    pub fn around(points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self { min: point, max: point }))
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        Vec3A::from(self.min).cmpgt(self.max.into()).any()
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: Vec3A::from(self.min).min(other.min.into()).to_array(),
            max: Vec3A::from(self.max).max(other.max.into()).to_array(),
        }
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> [f32; 3] {
        (Vec3A::from(self.min) * 0.5 + Vec3A::from(self.max) * 0.5).to_array()
    }

    /// From the middle to the highest corner.
    #[inline]
    pub fn half_size(&self) -> [f32; 3] {
        (Vec3A::from(self.max) * 0.5 - Vec3A::from(self.min) * 0.5).to_array()
    }

    /// The smallest box that holds this one after `matrix` has moved it.
    #[inline]
    pub fn transformed(&self, matrix: &Affine) -> Self {
        if self.is_empty() {
            return *self;
        }
        let matrix = Affine3A::from_cols_array_2d(matrix);
        let center = matrix.transform_point3a(self.center().into());
        let half_size = matrix.matrix3.abs() * Vec3A::from(self.half_size());
        Self { min: (center - half_size).to_array(), max: (center + half_size).to_array() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_matrix_survives_being_split() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..20_000 {
            // Small whole numbers make many of the matrices flat, or give them equal or zero columns.
            let mut entry = || if round % 2 == 0 { random.i32(-1..=1) as f32 } else { random.f32() * 8.0 - 4.0 };
            let matrix: Affine = [(); 4].map(|()| [(); 3].map(|()| entry()));
            let back = Transform::from_affine(&matrix).to_affine();
            let mut pairs = matrix.as_flattened().iter().zip(back.as_flattened());
            assert!(pairs.all(|(a, b)| (a - b).abs() < 2e-5), "{matrix:?} became {back:?}");
        }
    }

    #[test]
    fn a_mirror_goes_into_the_x_scale() {
        let split = Transform::from_affine(&[[-2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 4.0], [5.0, 6.0, 7.0]]);
        assert_eq!(split, Transform { translation: [5.0, 6.0, 7.0], scale: [-2.0, 3.0, 4.0], ..Transform::IDENTITY });
    }

    #[test]
    fn a_turned_box_holds_its_corners() {
        let quarter_turn = [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [10.0, 0.0, 0.0]];
        let turned = Aabb { min: [0.0; 3], max: [1.0, 2.0, 3.0] }.transformed(&quarter_turn);
        assert_eq!(turned, Aabb { min: [8.0, 0.0, 0.0], max: [10.0, 1.0, 3.0] });
        assert!(Aabb::EMPTY.transformed(&quarter_turn).is_empty());
    }
}
