//! A camera that turns about a point. Every movement is in proportion to its distance from there, so it handles the same
//! at any scale.

use std::f32::consts::FRAC_PI_2;

use firepack::Aabb;
use glam::{DVec3, Vec2, Vec3};

use super::args::CameraArguments;
use crate::camera::{self, Camera};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    target: Vec3,
    /// The direction from the target to the eye.
    offset: Vec3,
    y_fov: f32,
    /// How far the camera stands to the right of that line and above it, in distances to the target. That puts what is framed
    /// in the middle of what the panels leave.
    lean: Vec2,
}

impl Orbit {
    /// What the arguments leave open is chosen so that `bounds` fills the picture, seen from `side`.
    pub fn new(arguments: &CameraArguments, bounds: impl FnOnce() -> Aabb, side: Vec3, aspect: f32) -> Result<Self> {
        let mut orbit = Self { target: Vec3::ZERO, offset: side, y_fov: arguments.fov.to_radians(), lean: Vec2::ZERO };
        if arguments.eye.is_none() || arguments.target.is_none() {
            let (target, distance) = camera::frame(&bounds(), side, orbit.y_fov, aspect);
            (orbit.target, orbit.offset) = (target, side.normalize_or(Vec3::Z) * distance);
        }
        orbit.target = arguments.target.map_or(orbit.target, |target| DVec3::from(target).as_vec3());
        orbit.offset = arguments.eye.map_or(orbit.offset, |eye| DVec3::from(eye).as_vec3() - orbit.target);
        if orbit.offset == Vec3::ZERO {
            return Err(Error::Argument(
                "--eye is at the point that it should look at; move it, or pass another --target".into(),
            ));
        }
        Ok(orbit)
    }

    /// Takes over from `camera`, keeping its own distance.
    pub fn continue_from(&mut self, camera: &Camera) {
        self.offset = camera.axes().z_axis * self.offset.length();
        (self.target, self.lean) = (camera.eye() - self.offset, Vec2::ZERO);
    }

    pub fn camera(&self) -> Camera {
        let ahead = self.target + camera::upright_axes(self.offset) * self.lean.extend(0.0) * self.offset.length();
        Camera::look_at((ahead + self.offset).into(), ahead.into(), self.y_fov)
    }

    /// Fills the picture with `points` from the same side as now, but for the shares that are `covered` at its left and right.
    pub fn frame(&mut self, points: &[Vec3], aspect: f32, covered: [f32; 2]) {
        /// What is left free on each side, as a share of the picture.
        const MARGIN: f32 = 0.035;
        let bounds = Aabb::around(points.iter().map(Vec3::to_array));
        if bounds.is_empty() {
            return;
        }
        let (center, to_view) = (Vec3::from(bounds.center()), camera::upright_axes(self.offset).transpose());
        let slopes = Vec2::new(aspect, 1.0) * (self.y_fov / 2.0).tan();
        let (left, right) = (Vec2::new(2.0 * covered[0] - 1.0, -1.0), Vec2::new(1.0 - 2.0 * covered[1], 1.0));
        let [low, high] = [MARGIN, 1.0 - MARGIN].map(|share| left.lerp(right, share) * slopes);
        // Each of the view's four sides is moved in until it touches a point.
        let (mut least, mut most, mut nearest) = (Vec2::MAX, Vec2::MIN, f32::MIN);
        for point in points.iter().map(|point| to_view * (*point - center)) {
            (least, most) = (least.min(point.truncate() + low * point.z), most.max(point.truncate() + high * point.z));
            nearest = nearest.max(point.z);
        }
        let distance = ((most - least) / (high - low)).max_element().max(nearest * 1.05);
        let distance = if distance.is_normal() && distance > 0.0 { distance } else { self.offset.length() };
        self.lean = (most + least - (high + low) * distance) / 2.0 / distance;
        (self.target, self.offset) = (center, self.offset.normalize_or(Vec3::Z) * distance);
    }

    /// Moves the eye to its right and upwards around the target, in radians.
    pub fn turn(&mut self, by: Vec2) {
        let (distance, steepest) = (self.offset.length(), FRAC_PI_2 - 0.01);
        let yaw = self.offset.x.atan2(self.offset.z) + by.x;
        let pitch = ((self.offset.y / distance).clamp(-1.0, 1.0).asin() + by.y).clamp(-steepest, steepest);
        self.offset = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()) * distance;
    }

    /// Turns as [`Self::turn`] does, but about the eye.
    pub fn look(&mut self, by: Vec2) {
        let eye = self.camera().eye();
        self.lean = Vec2::ZERO;
        self.turn(by);
        self.target = eye - self.offset;
    }

    /// Slides right and up, in picture heights.
    pub fn pan(&mut self, by: Vec2) {
        self.fly(by.extend(0.0) * 2.0 * (self.y_fov / 2.0).tan());
    }

    /// Moves right, up and back, in distances to the target.
    pub fn fly(&mut self, by: Vec3) {
        self.target += camera::upright_axes(self.offset) * by * self.offset.length();
    }

    pub fn zoom(&mut self, factor: f32) {
        // If the eye came any closer, 32-bit floats could not tell it from the target.
        let nearest = (self.target.abs().max_element() * 1e-5).max(1e-7);
        self.offset = (self.offset * factor).clamp_length(nearest, nearest.max(1e12));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framing_fills_what_the_panels_leave() {
        let arguments = CameraArguments { eye: None, target: None, fov: 45.0, camera: None, framing: None };
        let bounds = Aabb { min: [-3.0, 0.0, -1.0], max: [5.0, 1.0, 1.0] };
        let points: Vec<Vec3> = camera::corners(&bounds).collect();
        for [left, right] in [[0.0; 2], [0.2, 0.3], [0.7, 0.0]] {
            let mut orbit = Orbit::new(&arguments, || bounds, camera::DEFAULT_SIDE, 1.5).unwrap();
            orbit.frame(&points, 1.5, [left, right]);
            let (eye, clip) = (orbit.camera().eye(), orbit.camera().clip_from_eye_space(1.5));
            let across = points.iter().map(|point| clip.project_point3(*point - eye).x / 2.0 + 0.5);
            let across = across.map(|x| (x - left) / (1.0 - left - right));
            let ends = across.fold(Vec2::new(1.0, 0.0), |ends, x| Vec2::new(ends.x.min(x), ends.y.max(x)));
            assert!(ends.abs_diff_eq(Vec2::new(0.035, 0.965), 1e-3), "{left} {right}: {ends}");
        }
    }

    #[test]
    fn the_same_moves_give_the_same_view_of_a_millimetre_and_of_ten_kilometres() {
        let arguments = CameraArguments { eye: None, target: None, fov: 45.0, camera: None, framing: None };
        let [small, large] = [0.001, 10_000.0].map(|size| {
            let mut orbit = Orbit::new(&arguments, || Aabb { min: [0.0; 3], max: [size; 3] }, Vec3::Z, 1.0).unwrap();
            orbit.turn(Vec2::new(0.5, 0.3));
            orbit.zoom(0.2);
            orbit.pan(Vec2::new(0.1, -0.2));
            orbit.fly(Vec3::NEG_Z);
            let eye = orbit.camera().eye();
            orbit.look(Vec2::new(-0.2, 0.1));
            assert!(orbit.camera().eye().abs_diff_eq(eye, size * 1e-5));
            orbit.camera().clip_from_eye_space(1.0).project_point3(Vec3::ZERO - eye)
        });
        assert!(small.abs_diff_eq(large, 1e-3) && (0.0..1.0).contains(&small.z), "{small} {large}");
    }
}
