//! Shapes for physics, which are never drawn.

use crate::call::{Getter, item};
use crate::codes::{Coded, coded};
use crate::pointers::view;
use crate::{firepack_error, firepack_pack, firepack_status};

/// A collision mesh in the scene.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_collider {
    /// The node that names it, places it and holds its extras.
    pub node: u32,
    /// The geometry.
    pub collision_mesh: u32,
}

/// Describes a collider.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_collider(
    pack: *const firepack_pack,
    collider: usize,
    out: *mut firepack_collider,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let collider = item("collider", &pack.assets().colliders, collider)?;
        Ok(firepack_collider { node: collider.node.0, collision_mesh: collider.mesh.0 })
    })
}

/// What a physics engine is to make of a collision mesh.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_collision {
    /// The triangles themselves, which may be concave or open.
    Triangles = 0,
    /// The convex hull of the positions.
    Convex = 1,
}
coded!(CollisionShape => firepack_collision: Triangles Convex);

/// Geometry for physics. Many colliders can share one.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_collision_mesh {
    /// Three for each vertex, in the space of a collider's node.
    pub positions: *const f32,
    /// The number of vertices.
    pub vertex_count: usize,
    /// Three vertices for each triangle, counter-clockwise from outside.
    pub triangles: *const u32,
    /// At least 1.
    pub triangle_count: usize,
    /// What to make of it.
    pub shape: firepack_collision,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes a collision mesh.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_collision_mesh(
    pack: *const firepack_pack,
    collision_mesh: usize,
    out: *mut firepack_collision_mesh,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let mesh = item("collision mesh", &pack.assets().collision_meshes, collision_mesh)?;
        Ok(firepack_collision_mesh {
            positions: view(&mesh.positions),
            vertex_count: mesh.positions.len(),
            triangles: view(&mesh.triangles),
            triangle_count: mesh.triangles.len(),
            shape: mesh.shape.code()?,
            reserved: 0,
        })
    })
}
