//! Nodes, and what ties them to meshes: render objects, material variants and skins.

use firepack::{NodeId, VariantId};

use crate::call::{Getter, Query, item, out_of_range};
use crate::pointers::view;
use crate::{
    FIREPACK_NONE, firepack_bool, firepack_error, firepack_matrix, firepack_pack, firepack_status, firepack_string,
    firepack_transform,
};

/// One node. Parents come before their children, so one loop in the order of ids can place them all.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_node {
    /// The name, which need not be unique.
    pub name: firepack_string,
    /// The game's own data as JSON text, or empty.
    pub extras: firepack_string,
    /// The ids of the render objects that it shows.
    pub render_objects: *const u32,
    /// The length of `render_objects`.
    pub render_object_count: usize,
    /// The weight at rest of each morph target of what it shows. Targets beyond these have weight 0.
    pub morph_weights: *const f32,
    /// The length of `morph_weights`.
    pub morph_weight_count: usize,
    /// Where its weights start among those of a pose.
    pub first_morph_weight: usize,
    /// Its place in its parent, at rest.
    pub transform: firepack_transform,
    /// An earlier node, or `FIREPACK_NONE`.
    pub parent: u32,
    /// The skin that deforms those of its meshes that have influences, or `FIREPACK_NONE`.
    pub skin: u32,
    /// Its light, or `FIREPACK_NONE`.
    pub light: u32,
    /// Its camera, or `FIREPACK_NONE`.
    pub camera: u32,
    /// False hides the meshes and lights of this node and of its descendants.
    pub visible: firepack_bool,
    /// Whether what this node itself shows casts a shadow.
    pub casts_shadow: firepack_bool,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes a node.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_node(
    pack: *const firepack_pack,
    node: usize,
    out: *mut firepack_node,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let scene = &pack.content().scene;
        let found = u32::try_from(node).ok().and_then(|id| scene.node(NodeId(id)));
        let found = found.ok_or_else(|| out_of_range("node", node, scene.node_count()))?;
        Ok(firepack_node {
            name: firepack_string::of(found.name),
            extras: firepack_string::of(found.extras),
            render_objects: view(found.render_objects),
            render_object_count: found.render_objects.len(),
            morph_weights: view(found.morph_weights),
            morph_weight_count: found.morph_weights.len(),
            first_morph_weight: pack.weights_before(node),
            transform: bytemuck::cast(found.transform),
            parent: found.parent.map_or(FIREPACK_NONE, |id| id.0),
            skin: found.skin.map_or(FIREPACK_NONE, |id| id.0),
            light: found.light.map_or(FIREPACK_NONE, |id| id.0),
            camera: found.camera.map_or(FIREPACK_NONE, |id| id.0),
            visible: found.visible.into(),
            casts_shadow: found.casts_shadow.into(),
            reserved: 0,
        })
    })
}

/// A mesh with the material that it is drawn in. Many nodes can show one.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_render_object {
    /// The name of the source's mesh, which all its parts share.
    pub name: firepack_string,
    /// The game's own data about the source's mesh, as JSON text, or empty.
    pub extras: firepack_string,
    /// In a level or a bundle, the file that it came from, or else empty.
    pub model: firepack_string,
    /// For `firepack_get_replacement`.
    pub replacement_count: usize,
    /// The geometry.
    pub mesh: u32,
    /// The material, unless a variant replaces it.
    pub material: u32,
}

/// Describes a render object.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_render_object(
    pack: *const firepack_pack,
    render_object: usize,
    out: *mut firepack_render_object,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let object = item("render object", &pack.assets().render_objects, render_object)?;
        Ok(firepack_render_object {
            name: firepack_string::of(&object.name),
            extras: firepack_string::of(&object.extras),
            model: firepack_string::of(object.model.as_deref().unwrap_or_default()),
            replacement_count: object.variants.len(),
            mesh: object.mesh.0,
            material: object.material.0,
        })
    })
}

/// A material variant: one of the looks, such as a season or a team's colours, that a whole pack can be switched to.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_variant {
    /// The name.
    pub name: firepack_string,
}

/// Describes a material variant.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_variant(
    pack: *const firepack_pack,
    variant: usize,
    out: *mut firepack_variant,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        Ok(firepack_variant { name: firepack_string::of(item("variant", &pack.assets().variants, variant)?) })
    })
}

/// The material that replaces a render object's own while a variant is chosen. The first one for a variant counts.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_replacement {
    /// The variant.
    pub variant: u32,
    /// The material.
    pub material: u32,
}

/// Describes one of a render object's replacements.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_replacement(
    pack: *const firepack_pack,
    render_object: usize,
    index: usize,
    out: *mut firepack_replacement,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let object = item("render object", &pack.assets().render_objects, render_object)?;
        let (variant, material) = item("replacement", &object.variants, index)?;
        Ok(firepack_replacement { variant: variant.0, material: material.0 })
    })
}

/// Finds the material to draw a render object with while `variant` is chosen, which may be `FIREPACK_NONE`.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_material_for(
    pack: *const firepack_pack,
    render_object: usize,
    variant: usize,
    out: *mut u32,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Query::new(pack, out, FIREPACK_NONE, error) }.answer(|pack| {
        let object = item("render object", &pack.assets().render_objects, render_object)?;
        if variant == FIREPACK_NONE as usize {
            return Ok(object.material.0);
        }
        item("variant", &pack.assets().variants, variant)?;
        Ok(object.material_for(Some(VariantId::new(variant))).0)
    })
}

/// The nodes that deform a mesh. `firepack_joint_matrices` gives the matrices that a shader needs.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_skin {
    /// The name.
    pub name: firepack_string,
    /// The node of each joint.
    pub joints: *const u32,
    /// The inverse bind matrix of each joint.
    pub joint_from_mesh: *const firepack_matrix,
    /// The length of both arrays.
    pub joint_count: usize,
}

/// Describes a skin.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_skin(
    pack: *const firepack_pack,
    skin: usize,
    out: *mut firepack_skin,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let skin = item("skin", &pack.assets().skins, skin)?;
        Ok(firepack_skin {
            name: firepack_string::of(&skin.name),
            joints: view(&skin.joints),
            joint_from_mesh: view(&skin.joint_from_mesh),
            joint_count: skin.joints.len(),
        })
    })
}
