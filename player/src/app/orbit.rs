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
    /// How far the camera stands to the left of that line, in distances to the target, to see past the panel.
    lean: f32,
}

impl Orbit {
    /// What the arguments leave open is chosen so that `bounds` fills the picture, seen from `side`.
    pub fn new(arguments: &CameraArguments, bounds: impl FnOnce() -> Aabb, side: Vec3, aspect: f32) -> Result<Self> {
        let mut orbit = Self { target: Vec3::ZERO, offset: side, y_fov: arguments.fov.to_radians(), lean: 0.0 };
        if arguments.eye.is_none() || arguments.target.is_none() {
            orbit.frame(&bounds(), aspect, 0.0);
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
        (self.target, self.lean) = (camera.eye() - self.offset, 0.0);
    }

    pub fn camera(&self) -> Camera {
        let ahead = self.target - camera::upright_axes(self.offset).x_axis * self.lean * self.offset.length();
        Camera::look_at((ahead + self.offset).into(), ahead.into(), self.y_fov)
    }

    /// Shows all of `bounds` from the same side as now, beside the share of the picture that is `covered` at its left.
    pub fn frame(&mut self, bounds: &Aabb, aspect: f32, covered: f32) {
        let (target, distance) = camera::frame(bounds, self.offset, self.y_fov, aspect, covered);
        self.lean = covered * aspect * (self.y_fov / 2.0).tan();
        (self.target, self.offset) = (target, self.offset.normalize_or(Vec3::Z) * distance);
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
        let eye = self.target + self.offset;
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
    fn framing_fills_what_a_panel_leaves() {
        let arguments = CameraArguments { eye: None, target: None, fov: 45.0, camera: None };
        let bounds = Aabb { min: [-3.0, 0.0, -1.0], max: [5.0, 1.0, 1.0] };
        for covered in [0.0, 0.2, 0.7] {
            let mut orbit = Orbit::new(&arguments, || bounds, camera::DEFAULT_SIDE, 1.5).unwrap();
            orbit.frame(&bounds, 1.5, covered);
            let (eye, clip) = (orbit.camera().eye(), orbit.camera().clip_from_eye_space(1.5));
            let across = camera::corners(&bounds).map(|corner| clip.project_point3(corner - eye).x / 2.0 + 0.5);
            let margin = across.map(|x| (x - covered).min(1.0 - x)).fold(1.0, f32::min);
            assert!((0.0..0.02).contains(&margin), "{covered}: {margin}");
        }
    }

    #[test]
    fn the_same_moves_give_the_same_view_of_a_millimetre_and_of_ten_kilometres() {
        let arguments = CameraArguments { eye: None, target: None, fov: 45.0, camera: None };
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
