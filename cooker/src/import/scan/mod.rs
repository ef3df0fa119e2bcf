//! What PLY and STL share. Each holds bare geometry, often a great deal of it, with no materials and no usable normals.

pub mod color;
pub mod creases;
pub mod points;
pub mod surface;
pub mod words;

use firepack::{AlphaMode, Material, Parameter};

/// The linear colour of a surface that the file gives none. It is the same as for OBJ.
const GREY: f32 = 0.8;
const ROUGHNESS: f32 = 0.8;

/// Scans are open and CAD files are often wound both ways, so it is double-sided.
pub fn material(name: &str, is_colored: bool, is_blended: bool) -> Material {
    let mut material = Material::new(name);
    let shade = if is_colored { 1.0 } else { GREY };
    material.set(Parameter::BaseColor, &[shade, shade, shade, 1.0]);
    material.set(Parameter::Roughness, &[ROUGHNESS]);
    material.set(Parameter::Metallic, &[0.0]);
    material.double_sided = true;
    material.alpha_mode = if is_blended { AlphaMode::Blend } else { AlphaMode::Opaque };
    material
}
