//! Lights, cameras and skies.

use std::mem::MaybeUninit;

use firepack::{Image, LightKind, Projection};

use crate::call::{Getter, item};
use crate::firepack_status::FIREPACK_ERROR_NOT_FOUND;
use crate::image::{describe_image, describe_level};
use crate::status::{Error, Result};
use crate::{
    FIREPACK_NONE, codes, firepack_bool, firepack_error, firepack_image, firepack_level, firepack_pack,
    firepack_status, firepack_string,
};

/// The shape of a light.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_light_kind {
    /// Parallel rays, in lux.
    Directional = 0,
    /// All around one point, in candela.
    Point = 1,
    /// A cone, in candela.
    Spot = 2,
}

/// A light as `KHR_lights_punctual` defines it. It shines along its node's -Z.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_light {
    /// The name.
    pub name: firepack_string,
    /// The shape.
    pub kind: firepack_light_kind,
    /// Linear.
    pub color: [f32; 3],
    /// Multiplies the colour.
    pub intensity: f32,
    /// If not, its range is endless.
    pub has_range: firepack_bool,
    /// The metres at which a point or spot light has faded to nothing, or else 0.
    pub range: f32,
    /// Radians from the axis at which a spot starts to fade, or else 0.
    pub inner_angle: f32,
    /// Radians from the axis at which a spot has faded, or else 0.
    pub outer_angle: f32,
    /// If not, it shines through everything.
    pub casts_shadows: firepack_bool,
}

/// Describes a light.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_light(
    pack: *const firepack_pack,
    light: usize,
    out: *mut firepack_light,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let light = item("light", &pack.assets().lights, light)?;
        let (kind, inner_angle, outer_angle) = match light.kind {
            LightKind::Directional => (firepack_light_kind::Directional, 0.0, 0.0),
            LightKind::Point => (firepack_light_kind::Point, 0.0, 0.0),
            LightKind::Spot { inner_angle, outer_angle } => (firepack_light_kind::Spot, inner_angle, outer_angle),
            other => return Err(Error::no_code(other)),
        };
        Ok(firepack_light {
            name: firepack_string::of(&light.name),
            kind,
            color: light.color,
            intensity: light.intensity,
            has_range: light.range.is_some().into(),
            range: light.range.unwrap_or(0.0),
            inner_angle,
            outer_angle,
            casts_shadows: light.casts_shadows.into(),
        })
    })
}

/// How a camera maps the scene to the picture.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_projection {
    /// Through a point.
    Perspective = 0,
    /// Along parallel lines.
    Orthographic = 1,
}

/// A lens, which looks along its node's -Z. Distances are in metres, and a number that it lacks is 0.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_camera {
    /// The name.
    pub name: firepack_string,
    /// How it sees.
    pub projection: firepack_projection,
    /// The vertical field of view of a perspective, in radians.
    pub y_fov: f32,
    /// If not, a perspective follows the picture.
    pub has_aspect: firepack_bool,
    /// Width over height.
    pub aspect: f32,
    /// Half of the width that an orthographic camera sees.
    pub half_width: f32,
    /// Half of the height that it sees.
    pub half_height: f32,
    /// The nearest that is seen.
    pub z_near: f32,
    /// If not, it sees endlessly far.
    pub has_z_far: firepack_bool,
    /// The furthest that is seen.
    pub z_far: f32,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes a camera.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_camera(
    pack: *const firepack_pack,
    camera: usize,
    out: *mut firepack_camera,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let camera = item("camera", &pack.assets().cameras, camera)?;
        let (projection, y_fov, aspect, [half_width, half_height], z_near, z_far) = match camera.projection {
            Projection::Perspective { y_fov, aspect, near, far } => {
                (firepack_projection::Perspective, y_fov, aspect, [0.0; 2], near, far)
            }
            Projection::Orthographic { half_width, half_height, near, far } => {
                (firepack_projection::Orthographic, 0.0, None, [half_width, half_height], near, Some(far))
            }
        };
        Ok(firepack_camera {
            name: firepack_string::of(&camera.name),
            projection,
            y_fov,
            has_aspect: aspect.is_some().into(),
            aspect: aspect.unwrap_or(0.0),
            half_width,
            half_height,
            z_near,
            has_z_far: z_far.is_some().into(),
            z_far: z_far.unwrap_or(0.0),
            reserved: 0,
        })
    })
}

/// A sky, prefiltered for shading. Each image is a cube of linear radiance.
///
/// Its sun is its main light taken apart from the rest, for a renderer that is to cast that light's shadows. Such a renderer
/// uses the sun and the cubes of `firepack_get_sunless_image`, in place of `diffuse` and `specular`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_environment {
    /// The name.
    pub name: firepack_string,
    /// The image of the cosine-weighted mean radiance around each direction.
    pub diffuse: u32,
    /// The image that is filtered with GGX. Its levels go evenly from roughness 0 to roughness 1.
    pub specular: u32,
    /// A sharper image to show behind the scene, or `FIREPACK_NONE`.
    pub sky: u32,
    /// Multiplies every image, and the sun.
    pub intensity: f32,
    /// If not, the next three are zero.
    pub has_sun: firepack_bool,
    /// Towards the sun, of unit length.
    pub sun_direction: [f32; 3],
    /// What the sun gives a surface that faces it, in linear red, green and blue.
    pub sun_irradiance: [f32; 3],
    /// The angle from the sun's middle to its rim, in radians.
    pub sun_radius: f32,
}

/// Describes an environment.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_environment(
    pack: *const firepack_pack,
    environment: usize,
    out: *mut firepack_environment,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let environment = item("environment", &pack.assets().environments, environment)?;
        let sun = environment.sun.as_ref();
        Ok(firepack_environment {
            name: firepack_string::of(&environment.name),
            diffuse: environment.diffuse.0,
            specular: environment.specular.0,
            sky: environment.sky.map_or(FIREPACK_NONE, |id| id.0),
            intensity: environment.intensity,
            has_sun: sun.is_some().into(),
            sun_direction: sun.map_or([0.0; 3], |sun| sun.direction),
            sun_irradiance: sun.map_or([0.0; 3], |sun| sun.irradiance),
            sun_radius: sun.map_or(0.0, |sun| sun.radius),
        })
    })
}

/// One of the two cubes that an environment has without its sun.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_sunless {
    /// It stands in for the diffuse image.
    Diffuse = 0,
    /// It stands in for the specular image.
    Specular = 1,
}

/// Describes a cube of an environment without its sun. It is not in the table of images. An environment with no sun gives
/// `FIREPACK_ERROR_NOT_FOUND`.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_sunless_image(
    pack: *const firepack_pack,
    environment: usize,
    cube: MaybeUninit<firepack_sunless>,
    out: *mut firepack_image,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        // SAFETY: C passes a number.
        describe_image(sunless(pack, environment, unsafe { codes::number(cube) })?, "")
    })
}

/// Describes one mip level of what `firepack_get_sunless_image` describes.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_sunless_level(
    pack: *const firepack_pack,
    environment: usize,
    cube: MaybeUninit<firepack_sunless>,
    level: usize,
    out: *mut firepack_level,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        // SAFETY: C passes a number.
        describe_level(sunless(pack, environment, unsafe { codes::number(cube) })?, level)
    })
}

fn sunless(pack: &firepack_pack, environment: usize, cube: u32) -> Result<&Image<'static>> {
    let sun = item("environment", &pack.assets().environments, environment)?.sun.as_ref();
    let sun = sun.ok_or_else(|| FIREPACK_ERROR_NOT_FOUND.because(format!("environment {environment} has no sun")));
    match cube {
        _ if cube == firepack_sunless::Diffuse as u32 => Ok(&sun?.diffuse),
        _ if cube == firepack_sunless::Specular as u32 => Ok(&sun?.specular),
        _ => Err(codes::unknown("sunless cube", cube)),
    }
}
