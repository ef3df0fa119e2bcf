//! Where the scene is seen from.

use std::f32::consts::PI;

use firepack::{Aabb, Affine, Projection};
use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::{Error, Ray, Result};

/// A transform and a projection. It looks along its own -Z, with +Y up. Angles are in radians.
///
/// Drawing with one that can show nothing, as with NaN or a field of view in degrees, is an [`Error::Argument`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Its place. Any scale in it is ignored.
    pub world_from_camera: Affine,
    /// Its projection. The picture's own shape decides the width that is seen, so nothing is stretched.
    pub projection: Projection,
}

impl Camera {
    /// The vertical field of view of [`Self::framing`]: 45 degrees.
    pub const DEFAULT_Y_FOV: f32 = std::f32::consts::FRAC_PI_4;

    /// A camera at any place.
    pub fn new(world_from_camera: Affine, projection: Projection) -> Self {
        Self { world_from_camera, projection }
    }

    /// Looks from `eye` at `target` with +Y up, and sees from a thousandth of that distance to infinity.
    pub fn look_at(eye: [f32; 3], target: [f32; 3], y_fov: f32) -> Self {
        let away = Vec3::from(eye) - Vec3::from(target);
        let place = Affine3A::from_mat3_translation(upright_axes(away), eye.into());
        let near = (away.length() / 1000.0).max(1e-12);
        Self::new(place.to_cols_array_2d(), Projection::Perspective { y_fov, aspect: None, near, far: None })
    }

    /// Shows all of `bounds` from the front, a little to the right and above, in a picture of `aspect` (width over
    /// height).
    pub fn framing(bounds: &Aabb, aspect: f32) -> Self {
        let (target, distance) = frame(bounds, DEFAULT_SIDE, Self::DEFAULT_Y_FOV, aspect);
        Self::look_at((target + DEFAULT_SIDE.normalize() * distance).into(), target.into(), Self::DEFAULT_Y_FOV)
    }

    /// The ray that a picture of `size` shows at `point`, from the near plane to the far one. The point is in pixels from the
    /// top left corner, so the middle of the first pixel is `[0.5, 0.5]`.
    pub fn ray(&self, size: [u32; 2], point: [f32; 2]) -> Result<Ray> {
        self.check()?;
        let [width, height] = size.map(|side| side as f32);
        let across = (Vec2::from(point) * 2.0 - Vec2::new(width, height)) / Vec2::new(height, -height);
        if width == 0.0 || !across.is_finite() {
            return Err(Error::Argument(format!("there is no point {point:?} in a picture of {width} x {height}")));
        }
        let (start, step, depth) = match self.projection {
            Projection::Perspective { y_fov, near, far, .. } => {
                let step = (across * (y_fov / 2.0).tan()).extend(-1.0);
                (step * near, step, far.unwrap_or(f32::INFINITY) - near)
            }
            Projection::Orthographic { half_height, near, far, .. } => {
                ((across * half_height.abs()).extend(-near), Vec3::NEG_Z * (far - near).signum(), (far - near).abs())
            }
        };
        let (origin, direction) = (self.eye() + self.axes() * start, self.axes() * step.normalize());
        Ok(Ray::new(origin.into(), direction.into()).within(depth * step.length()))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let cause = match self.projection {
            _ if !self.world_from_camera.as_flattened().iter().all(|number| number.is_finite()) => {
                format!("its place {:?} is not finite", self.world_from_camera)
            }
            Projection::Perspective { y_fov, .. } if (PI..180.0).contains(&y_fov) => {
                format!("its field of view is {y_fov} radians; for {y_fov} degrees, give {:.3}", y_fov.to_radians())
            }
            Projection::Perspective { y_fov, .. } if !(y_fov > 0.0 && y_fov < PI) => {
                format!("its field of view is {y_fov}, and must be between 0 and pi radians")
            }
            Projection::Perspective { near, far, .. } if !(near > 0.0 && far.unwrap_or(f32::INFINITY) > near) => {
                format!(
                    "it sees from {near} to {}, and must start above 0 and end further",
                    far.unwrap_or(f32::INFINITY)
                )
            }
            Projection::Orthographic { half_height, .. } if half_height == 0.0 || !half_height.is_finite() => {
                format!("its half height is {half_height}")
            }
            Projection::Orthographic { near, far, .. } if far == near || !(far - near).is_finite() => {
                format!("it sees from {near} to {far}")
            }
            _ => return Ok(()),
        };
        Err(Error::Argument(format!("the camera can show nothing: {cause}")))
    }

    pub(crate) fn eye(&self) -> Vec3 {
        self.world_from_camera[3].into()
    }

    /// The directions right, up and back, at right angles and of unit length.
    pub(crate) fn axes(&self) -> Mat3 {
        let back = Vec3::from(self.world_from_camera[2]).normalize_or(Vec3::Z);
        match Vec3::from(self.world_from_camera[1]).cross(back).try_normalize() {
            Some(right) => Mat3::from_cols(right, back.cross(right), back),
            None => upright_axes(back),
        }
    }

    /// The view matrix for positions that are relative to the eye, which keeps precision far from the world's origin.
    pub(crate) fn clip_from_eye_space(&self, aspect: f32) -> Mat4 {
        clip_from_view(self.projection, aspect) * Mat4::from_mat3(self.axes().transpose())
    }
}

/// The direction from the scene towards the default camera. Seen from exactly in front, a floor or a side wall would not show.
pub(crate) const DEFAULT_SIDE: Vec3 = Vec3::new(0.4, 0.3, 1.0);

pub(crate) fn upright_axes(back: Vec3) -> Mat3 {
    let back = back.normalize_or(Vec3::Z);
    let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
    Mat3::from_cols(right, back.cross(right), back)
}

pub(crate) fn corners(bounds: &Aabb) -> impl Iterator<Item = Vec3> + Clone + use<> {
    let (min, max) = (Vec3::from(bounds.min), Vec3::from(bounds.max));
    (0..8)
        .map(move |corner| Vec3::select(glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0), max, min))
}

/// The point to look at, and the distance towards `side` from which all of `bounds` is in view.
pub(crate) fn frame(bounds: &Aabb, side: Vec3, y_fov: f32, aspect: f32) -> (Vec3, f32) {
    const MARGIN: f32 = 1.03;
    if bounds.is_empty() {
        return (Vec3::ZERO, 1.0);
    }
    let (center, to_view) = (Vec3::from(bounds.center()), upright_axes(side).transpose());
    let slope = (y_fov / 2.0).tan() / MARGIN;
    let needed = corners(bounds).map(|corner| to_view * (corner - center));
    let distance_for = |at: Vec3| at.z + (at.x.abs() / aspect / slope).max(at.y.abs() / slope);
    let distance = needed.map(distance_for).fold(0.0, f32::max);
    (center, if distance > 0.0 && distance.is_finite() { distance } else { 1.0 })
}

/// Depth runs from 1 at the near plane to 0 at the far one, which suits floating point, and y points down the picture.
pub(crate) fn clip_from_view(projection: Projection, aspect: f32) -> Mat4 {
    match projection {
        Projection::Perspective { y_fov, near, far, .. } => {
            let focal = 1.0 / (y_fov / 2.0).tan();
            let slope = far.map_or(0.0, |far| near / (far - near));
            Mat4::from_cols(
                Vec4::X * focal / aspect,
                Vec4::NEG_Y * focal,
                Vec4::new(0.0, 0.0, slope, -1.0),
                Vec4::Z * near * (1.0 + slope),
            )
        }
        Projection::Orthographic { half_height, near, far, .. } => Mat4::from_cols(
            Vec4::X / (half_height.abs() * aspect),
            Vec4::NEG_Y / half_height.abs(),
            Vec4::Z / (far - near),
            Vec4::new(0.0, 0.0, far / (far - near), 1.0),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depth_runs_from_one_to_zero() {
        let lenses = [
            Projection::Perspective { y_fov: 1.0, aspect: None, near: 2.0, far: Some(10.0) },
            Projection::Orthographic { half_width: 1.0, half_height: 1.0, near: 2.0, far: 10.0 },
        ];
        for lens in lenses {
            let depths = [-2.0, -10.0].map(|z| clip_from_view(lens, 1.0).project_point3(Vec3::Z * z).z);
            assert_eq!(depths, [1.0, 0.0]);
        }
    }

    #[test]
    fn framing_fills_the_picture_at_any_scale() {
        for (size, aspect) in [(0.001, 0.5), (1.0, 1.0), (10_000.0, 2.0)] {
            let bounds = Aabb { min: [size, 0.0, -size], max: [3.0 * size, size, 0.0] };
            let camera = Camera::framing(&bounds, aspect);
            let seen =
                corners(&bounds).map(|corner| camera.clip_from_eye_space(aspect).project_point3(corner - camera.eye()));
            let furthest = seen.clone().map(|at| at.truncate().abs().max_element()).fold(0.0, f32::max);
            assert!((0.95..1.0).contains(&furthest), "{furthest}");
            assert!(seen.clone().all(|at| (0.0..1.0).contains(&at.z)));
        }
    }
}
