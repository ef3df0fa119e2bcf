//! glTF has no shear. Any matrix is a rotation, a scale and another rotation, though, so two nodes can hold it exactly.

use firepack::Transform;
use glam::{DMat3, DQuat, DVec3, Vec3};

/// Returns a parent and a child without shear that together scale and shear as `transform` does.
///
/// This is the singular value decomposition by one-sided Jacobi rotations: the matrix is turned until its columns are at
/// right angles, and the child turns it back.
pub fn split(transform: &Transform) -> [Transform; 2] {
    /// The method converges quadratically, and three columns need about five sweeps.
    const SWEEPS: usize = 12;
    let scale_and_shear = Transform { scale: transform.scale, shear: transform.shear, ..Transform::IDENTITY };
    let [x, y, z, _] = scale_and_shear.to_affine().map(|column| Vec3::from(column).as_dvec3());
    let (mut matrix, mut turned) = (DMat3::from_cols(x, y, z), DQuat::IDENTITY);
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let (first, second) = (matrix.col((axis + 1) % 3), matrix.col((axis + 2) % 3));
        let angle = 0.5 * (2.0 * first.dot(second) / (first.length_squared() - second.length_squared())).atan();
        if angle.is_finite() {
            let rotation = DQuat::from_axis_angle(DVec3::AXES[axis], angle);
            (matrix, turned) = (matrix * DMat3::from_quat(rotation), turned * rotation);
        }
    }
    let [x, y, z] = matrix.as_mat3().to_cols_array_2d();
    // What is left of the shear is rounding.
    let parent = Transform { shear: [0.0; 3], ..Transform::from_affine(&[x, y, z, [0.0; 3]]) };
    [parent, Transform { rotation: turned.normalize().inverse().as_quat().to_array(), ..Transform::IDENTITY }]
}

#[cfg(test)]
mod tests {
    use glam::Affine3A;

    use super::*;

    #[test]
    fn two_nodes_make_the_sheared_matrix() {
        let mut random = fastrand::Rng::with_seed(5);
        for round in 0..5000 {
            // Small whole numbers make many of the matrices flat, or give them columns of equal length.
            let mut entry = || if round % 2 == 0 { random.i32(-1..=1) as f32 } else { random.f32() * 8.0 - 4.0 };
            let sheared =
                Transform { scale: [(); 3].map(|()| entry()), shear: [(); 3].map(|()| entry()), ..Transform::IDENTITY };
            let [parent, child] = split(&sheared);
            let matrix = |transform: Transform| Affine3A::from_cols_array_2d(&transform.to_affine());
            assert!(
                (matrix(parent) * matrix(child)).abs_diff_eq(matrix(sheared), 2e-5),
                "{sheared:?}: {parent:?} {child:?}"
            );
        }
    }
}
