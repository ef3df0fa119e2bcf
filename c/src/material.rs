//! Surfaces.

use std::mem::MaybeUninit;

use firepack::{Parameter, TextureSlot};

use crate::call::{Getter, item};
use crate::codes::{Coded, coded};
use crate::{
    FIREPACK_NONE, firepack_bool, firepack_error, firepack_pack, firepack_parameter, firepack_slot, firepack_status,
    firepack_string,
};

/// A reflection model.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_shading {
    /// glTF's own, with all its layers.
    MetallicRoughness = 0,
    /// The older model of `KHR_materials_pbrSpecularGlossiness`.
    SpecularGlossiness = 1,
    /// The base colour, whatever the light.
    Unlit = 2,
}
coded!(Shading => firepack_shading: MetallicRoughness SpecularGlossiness Unlit);

/// What the base colour's alpha does.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_alpha_mode {
    /// Nothing.
    Opaque = 0,
    /// It cuts holes where it is below the alpha cutoff.
    Mask = 1,
    /// It blends the surface over what is behind.
    Blend = 2,
}
coded!(AlphaMode => firepack_alpha_mode: Opaque Mask Blend);

/// How a surface looks. Its numbers come from `firepack_get_parameter`, and its textures from `firepack_get_texture_use`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_material {
    /// The name.
    pub name: firepack_string,
    /// The game's own data as JSON text, or empty.
    pub extras: firepack_string,
    /// The reflection model.
    pub shading: firepack_shading,
    /// What alpha does.
    pub alpha_mode: firepack_alpha_mode,
    /// Whether back faces are drawn.
    pub double_sided: firepack_bool,
    /// Bit n is set if one of its textures reads UV set n. At most four are.
    pub uv_sets: u32,
}

/// Describes a material.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_material(
    pack: *const firepack_pack,
    material: usize,
    out: *mut firepack_material,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let material = item("material", &pack.assets().materials, material)?;
        Ok(firepack_material {
            name: firepack_string::of(&material.name),
            extras: firepack_string::of(&material.extras),
            shading: material.shading.code()?,
            alpha_mode: material.alpha_mode.code()?,
            double_sided: material.double_sided.into(),
            uv_sets: material.textures().fold(0, |sets, (_, texture)| sets | 1 << texture.uv_set),
        })
    })
}

/// The value that a material has for one parameter.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_value {
    /// The parameter's name, such as "base-color".
    pub name: firepack_string,
    /// Its components, and then zeros.
    pub value: [f32; 4],
    /// From 1 to 4.
    pub component_count: u32,
    /// Whether it is what a material has if it says nothing.
    pub is_default: firepack_bool,
}

/// Describes one parameter of a material. Every material has every parameter.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_parameter(
    pack: *const firepack_pack,
    material: usize,
    parameter: MaybeUninit<firepack_parameter>,
    out: *mut firepack_value,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        // SAFETY: C passes a number.
        let parameter = unsafe { Parameter::from_code("parameter", parameter) }?;
        let components = item("material", &pack.assets().materials, material)?.get(parameter);
        Ok(firepack_value {
            name: firepack_string::of(parameter.name()),
            value: std::array::from_fn(|at| components.get(at).copied().unwrap_or(0.0)),
            component_count: components.len() as u32,
            is_default: (components == parameter.default_value()).into(),
        })
    })
}

/// The texture in one slot of a material, with the coordinates that read it. Those are scaled, then rotated, and then
/// offset, as by `KHR_texture_transform`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_texture_use {
    /// The slot's name, such as "normal".
    pub name: firepack_string,
    /// What is read, or `FIREPACK_NONE` if the slot is empty.
    pub texture: u32,
    /// Which of the mesh's UV sets reads it.
    pub uv_set: u32,
    /// Added last.
    pub offset: [f32; 2],
    /// In radians; positive turns the coordinates counter-clockwise.
    pub rotation: f32,
    /// Applied first.
    pub scale: [f32; 2],
    /// All three as the rows that give the new u and v from (u, v, 1).
    pub rows: [[f32; 3]; 2],
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes one slot of a material, whether it is filled or not.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_texture_use(
    pack: *const firepack_pack,
    material: usize,
    slot: MaybeUninit<firepack_slot>,
    out: *mut firepack_texture_use,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        // SAFETY: C passes a number.
        let slot = unsafe { TextureSlot::from_code("slot", slot) }?;
        let used = item("material", &pack.assets().materials, material)?.texture(slot);
        let transform @ firepack::UvTransform { offset, rotation, scale } =
            used.map(|it| it.transform).unwrap_or_default();
        Ok(firepack_texture_use {
            name: firepack_string::of(slot.name()),
            texture: used.map_or(FIREPACK_NONE, |it| it.texture.0),
            uv_set: used.map_or(0, |it| it.uv_set.into()),
            offset,
            rotation,
            scale,
            rows: transform.rows(),
            reserved: 0,
        })
    })
}
