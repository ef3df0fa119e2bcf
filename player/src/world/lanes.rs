//! Arithmetic on four copies at once. Each `Vec4` here holds one number of each copy, so nothing is shuffled between
//! lanes, and a copy's result does not depend on its neighbours.

use std::array::from_fn;
use std::ops::Mul;

use glam::{Affine3A, Mat4, Vec4, Vec4Swizzles};

pub const LANES: usize = 4;

/// Turns a vector for each copy into lanes for each component, or the other way round.
#[inline(always)]
pub fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let turned = Mat4::from_cols(a, b, c, d).transpose();
    [turned.x_axis, turned.y_axis, turned.z_axis, turned.w_axis]
}

/// Gives every lane the same vector.
#[inline(always)]
pub fn splat(vector: Vec4) -> [Vec4; 4] {
    [vector.xxxx(), vector.yyyy(), vector.zzzz(), vector.wwww()]
}

/// Taylor's series, which is as fine as an `f32` up to a little over a right angle, and exact at 0.
#[inline(always)]
pub fn sin_cos(angle: Vec4) -> (Vec4, Vec4) {
    // Grouping the terms (Estrin's scheme) halves the chain of operations that wait for one another.
    let x2 = angle * angle;
    let x4 = x2 * x2;
    let x8 = x4 * x4;
    let pair = |low: f32, high: f32| x2 * high + low;
    let sine =
        pair(1.0, -1.0 / 6.0) + x4 * pair(1.0 / 120.0, -1.0 / 5040.0) + x8 * pair(1.0 / 362_880.0, -1.0 / 39_916_800.0);
    let last_terms = pair(1.0 / 40_320.0, -1.0 / 3_628_800.0) + x4 * (1.0 / 479_001_600.0);
    (sine * angle, pair(1.0, -0.5) + x4 * pair(1.0 / 24.0, -1.0 / 720.0) + x8 * last_terms)
}

/// An affine matrix for each lane.
#[derive(Clone, Copy, Debug, Default)]
pub struct Matrices {
    pub rows: [[Vec4; 4]; 3],
}

impl Matrices {
    #[inline(always)]
    pub fn splat(matrix: &Affine3A) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.translation];
        Self { rows: from_fn(|row| from_fn(|column| Vec4::splat(columns[column][row]))) }
    }

    /// As [`firepack::Transform::to_affine`] works it out.
    #[inline(always)]
    pub fn compose(translation: [Vec4; 4], [x, y, z, w]: [Vec4; 4], scale: [Vec4; 4], shear: [f32; 3]) -> Self {
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let turned = [
            [1.0 - (yy + zz), xy - wz, xz + wy],
            [xy + wz, 1.0 - (xx + zz), yz - wx],
            [xz - wy, yz + wx, 1.0 - (xx + yy)],
        ];
        let mut rows = from_fn(|row| {
            let [a, b, c] = turned[row];
            [a * scale[0], b * scale[1], c * scale[2], translation[row]]
        });
        if shear != [0.0; 3] {
            for (row, [a, b, _]) in rows.iter_mut().zip(turned) {
                row[1] += a * shear[0];
                row[2] += a * shear[1] + b * shear[2];
            }
        }
        Self { rows }
    }

    /// Returns the squared length of the longest axis.
    #[inline(always)]
    pub fn squared_stretch(&self) -> Vec4 {
        let [a, b, c] = &self.rows;
        let squared = |column: usize| a[column] * a[column] + b[column] * b[column] + c[column] * c[column];
        squared(0).max(squared(1)).max(squared(2))
    }

    #[inline(always)]
    pub fn determinant(&self) -> Vec4 {
        let [a, b, c] = &self.rows;
        a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0])
    }
}

impl Mul for &Matrices {
    type Output = Matrices;

    #[inline(always)]
    fn mul(self, inner: Self) -> Matrices {
        let [x, y, z] = &inner.rows;
        let row = |[a, b, c, moved]: &[Vec4; 4]| {
            let entry = |column: usize| a * x[column] + b * y[column] + c * z[column];
            [entry(0), entry(1), entry(2), entry(3) + moved]
        };
        Matrices { rows: [row(&self.rows[0]), row(&self.rows[1]), row(&self.rows[2])] }
    }
}
