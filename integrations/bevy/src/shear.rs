//! Transforms. Bevy's have no shear, but one inside another can make any.

use bevy::math::DMat3;
use bevy::prelude::*;

pub fn without_shear(transform: &firepack::Transform) -> Transform {
    Transform {
        translation: transform.translation.into(),
        rotation: Quat::from_array(transform.rotation),
        scale: transform.scale.into(),
    }
}

/// Returns an outer and an inner transform whose product is the scale and shear of `transform`, unless it has no shear beyond
/// what rounding leaves of a matrix.
///
/// This is the singular value decomposition by one-sided Jacobi rotations: the matrix's columns are turned in pairs until they
/// are at right angles. What results is a rotation and a scale, and the inner transform undoes the turning.
pub fn split(transform: &firepack::Transform) -> Option<[Transform; 2]> {
    const SWEEPS: usize = 8;
    let largest = |numbers: [f32; 3]| Vec3::from(numbers).abs().max_element();
    if largest(transform.shear) <= 1e-4 * largest(transform.scale) {
        return None;
    }
    let ([x, y, z], [xy, xz, yz]) = (transform.scale.map(f64::from), transform.shear.map(f64::from));
    let mut matrix = DMat3::from_cols_array(&[x, 0.0, 0.0, xy, y, 0.0, xz, yz, z]);
    let mut turning = DMat3::IDENTITY;
    for (first, second) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * SWEEPS) {
        let (a, b) = (matrix.col(first), matrix.col(second));
        let (sin, cos) = (0.5 * (2.0 * a.dot(b)).atan2(a.length_squared() - b.length_squared())).sin_cos();
        for columns in [&mut matrix, &mut turning] {
            let (a, b) = (columns.col(first), columns.col(second));
            (*columns.col_mut(first), *columns.col_mut(second)) = (a * cos + b * sin, b * cos - a * sin);
        }
    }
    let [x, y, z] = matrix.as_mat3().to_cols_array_2d();
    let outer = without_shear(&firepack::Transform::from_affine(&[x, y, z, [0.0; 3]]));
    Some([outer, Transform::from_rotation(Quat::from_mat3(&turning.transpose().as_mat3()))])
}
