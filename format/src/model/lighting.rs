//! Lights, skies and cameras. Lights shine and cameras look along their node's -Z.

use crate::{Image, ImageId};

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays, in lux.
    Directional,
    /// All around one point, in candela.
    Point,
    /// A cone, in candela.
    Spot {
        /// Radians from the axis at which it starts to fade.
        inner_angle: f32,
        /// Radians from the axis at which it has faded, at most a right angle.
        outer_angle: f32,
    },
}

/// A light as KHR_lights_punctual defines it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// The name.
    pub name: String,
    /// The shape.
    pub kind: LightKind,
    /// Linear.
    pub color: [f32; 3],
    /// Multiplies the colour.
    pub intensity: f32,
    /// The metres at which a point or spot light has faded to nothing.
    pub range: Option<f32>,
    /// If not, it shines through everything.
    pub casts_shadows: bool,
}

impl Light {
    /// A white light of endless range, which casts shadows.
    pub fn new(name: impl Into<String>, kind: LightKind, intensity: f32) -> Self {
        Self { name: name.into(), kind, color: [1.0; 3], intensity, range: None, casts_shadows: true }
    }
}

/// A sky, prefiltered for shading. Each image is a cube of linear radiance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The name.
    pub name: String,
    /// The cosine-weighted mean radiance around each direction.
    pub diffuse: ImageId,
    /// Filtered with GGX. The levels go evenly from roughness 0 to roughness 1.
    pub specular: ImageId,
    /// A sharper picture to show behind the scene than the first specular level.
    pub sky: Option<ImageId>,
    /// Multiplies every image, so that they can hold light beyond their format's range.
    pub intensity: f32,
    /// Its main light taken apart from the rest, if it has one. The images above still hold that light.
    pub sun: Option<Sun>,
}

impl Environment {
    /// An environment at intensity 1, with no picture of its own for the sky.
    pub fn new(name: impl Into<String>, diffuse: ImageId, specular: ImageId) -> Self {
        Self { name: name.into(), diffuse, specular, sky: None, intensity: 1.0, sun: None }
    }
}

/// A sky's sun, or a studio's key light, for a renderer that is to cast its shadows. The light and the two cubes together
/// stand for the [`Environment`], whose intensity multiplies all three.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// Towards the light, of unit length.
    pub direction: [f32; 3],
    /// What it gives a surface that faces it, in linear red, green and blue.
    pub irradiance: [f32; 3],
    /// The angle from its middle to its rim, in radians, from 0 to 1.
    pub radius: f32,
    /// [`Environment::diffuse`] without it. Both cubes are [`Rgb9e5`](crate::ImageFormat::Rgb9e5), with no name or swizzle.
    pub diffuse: Image<'static>,
    /// [`Environment::specular`] without it.
    pub specular: Image<'static>,
}

impl Sun {
    /// A light with no width.
    pub fn new(direction: [f32; 3], irradiance: [f32; 3], diffuse: Image<'static>, specular: Image<'static>) -> Self {
        Self { direction, irradiance, radius: 0.0, diffuse, specular }
    }
}

/// How a camera maps the scene to the picture. Distances are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Through a point.
    Perspective {
        /// The vertical field of view, in radians.
        y_fov: f32,
        /// Width over height; `None` follows the picture.
        aspect: Option<f32>,
        /// The nearest that is seen.
        near: f32,
        /// The furthest that is seen; `None` is endless.
        far: Option<f32>,
    },
    /// Along parallel lines.
    Orthographic {
        /// Half of the width that is seen.
        half_width: f32,
        /// Half of the height that is seen.
        half_height: f32,
        /// The nearest that is seen.
        near: f32,
        /// The furthest that is seen.
        far: f32,
    },
}

/// A lens. A node gives it a place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The name.
    pub name: String,
    /// How it sees.
    pub projection: Projection,
}

impl Camera {
    /// A camera with this projection.
    pub fn new(name: impl Into<String>, projection: Projection) -> Self {
        Self { name: name.into(), projection }
    }
}
