//! A mesh's packed streams as plain floats and 32-bit indices, for engines with vertex formats of their own.

use firepack::Indices;

use crate::call::{PackCall, item};
use crate::firepack_status::FIREPACK_ERROR_NOT_FOUND;
use crate::mesh::level_of_detail;
use crate::pointers::Output;
use crate::status::Result;
use crate::{firepack_error, firepack_pack, firepack_status};

/// Writes a mesh's unit normals, three floats for each vertex. A mesh without any gives `FIREPACK_ERROR_NOT_FOUND`.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_unpack_normals(
    pack: *const firepack_pack,
    mesh: usize,
    out: *mut f32,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let normals = &item("mesh", &pack.assets().meshes, mesh)?.normals;
        unpack(mesh, "normals", normals, &mut out, |normal| normal.unpack())
    })
}

/// Writes a mesh's tangents as glTF has them, four floats for each vertex: a unit vector, and the 1 or -1 by which
/// `cross(normal, tangent)` is multiplied to give the bitangent. A mesh without any gives `FIREPACK_ERROR_NOT_FOUND`.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_unpack_tangents(
    pack: *const firepack_pack,
    mesh: usize,
    out: *mut f32,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let tangents = &item("mesh", &pack.assets().meshes, mesh)?.tangents;
        unpack(mesh, "tangents", tangents, &mut out, |tangent| tangent.unpack())
    })
}

/// Writes one of a mesh's UV sets, two floats for each vertex.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_unpack_uvs(
    pack: *const firepack_pack,
    mesh: usize,
    uv_set: usize,
    out: *mut f32,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let set = item("UV set", &item("mesh", &pack.assets().meshes, mesh)?.uv_sets, uv_set)?;
        out.copy_from(set.to_floats().as_flattened())
    })
}

/// Writes the indices of one of a mesh's levels of detail, in 32 bits whatever their width in the pack.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_unpack_indices(
    pack: *const firepack_pack,
    mesh: usize,
    lod: usize,
    out: *mut u32,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| match level_of_detail(item("mesh", &pack.assets().meshes, mesh)?, lod)?.0 {
        Indices::U16(indices) => out.fill_from(indices.iter().map(|&index| index.into())),
        Indices::U32(indices) => out.copy_from(indices),
    })
}

fn unpack<Packed, const N: usize>(
    mesh: usize,
    noun: &str,
    stream: &[Packed],
    out: &mut Output<f32>,
    to_floats: impl Fn(&Packed) -> [f32; N],
) -> Result<()> {
    if stream.is_empty() {
        return Err(FIREPACK_ERROR_NOT_FOUND.because(format!("mesh {mesh} has no {noun}")));
    }
    for (place, packed) in out.places(stream.len() * N)?.chunks_exact_mut(N).zip(stream) {
        place.write_copy_of_slice(&to_floats(packed));
    }
    Ok(())
}
