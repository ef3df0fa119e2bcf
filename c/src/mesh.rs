//! Geometry, as it lies in the pack.

use std::ffi::c_void;

use firepack::{Indices, Mesh, UvSet};

use crate::call::{Getter, item, out_of_range};
use crate::codes::{Coded, coded};
use crate::pointers::view;
use crate::status::{Error, Result};
use crate::{
    firepack_aabb, firepack_cluster, firepack_error, firepack_influences, firepack_morph_delta, firepack_pack,
    firepack_status, firepack_string,
};

/// What a mesh's indices make.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_topology {
    /// Three indices a triangle, counter-clockwise from the front.
    Triangles = 0,
    /// Two indices a line.
    Lines = 1,
    /// One index a point.
    Points = 2,
}
coded!(Topology => firepack_topology: Triangles Lines Points);

/// Vertices and indices, with one tightly packed stream for each attribute. A stream that the mesh lacks is null.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_mesh {
    /// The name.
    pub name: firepack_string,
    /// The number of vertices.
    pub vertex_count: usize,
    /// Three for each vertex, in metres.
    pub positions: *const f32,
    /// Two for each vertex, in the octahedral mapping; see `firepack_unpack_normals`. Without them, shade flat.
    pub normals: *const i16,
    /// Two for each vertex, and only beside normals; see `firepack_unpack_tangents`.
    pub tangents: *const i16,
    /// Four for each vertex: linear RGBA with 65535 for 1. They multiply the base colour.
    pub colors: *const u16,
    /// For `firepack_get_uv_set`. A set that a material asks for and the mesh lacks reads as zero.
    pub uv_set_count: usize,
    /// `influence_set_count` for the first vertex, then as many for the second, and so on.
    pub influences: *const firepack_influences,
    /// From 0 to 8.
    pub influence_set_count: usize,
    /// For each joint up to the last one named, the box that holds the positions that it moves.
    pub joint_bounds: *const firepack_aabb,
    /// The length of `joint_bounds`.
    pub joint_bounds_count: usize,
    /// For `firepack_get_morph_target`.
    pub morph_target_count: usize,
    /// One more than there are vertices. Vertex n has the deltas from element n up to element n + 1.
    pub morph_starts: *const u32,
    /// What the morph targets move, vertex after vertex.
    pub morph_deltas: *const firepack_morph_delta,
    /// The length of `morph_deltas`.
    pub morph_delta_count: usize,
    /// At full detail, of `index_size` bytes each. None is the largest value of its width.
    pub indices: *const c_void,
    /// The length of `indices`, which is never 0.
    pub index_count: usize,
    /// For `firepack_get_lod`. It counts full detail, so it is at least 1.
    pub lod_count: usize,
    /// How many of those levels, at the coarse end, came with the clusters. At most 8 are left without them.
    pub cluster_lod_count: usize,
    /// They divide each level of detail in order, from full detail on.
    pub clusters: *const firepack_cluster,
    /// The length of `clusters`. Only large meshes have any.
    pub cluster_count: usize,
    /// Holds every position, before morphing and skinning.
    pub bounds: firepack_aabb,
    /// What the indices make.
    pub topology: firepack_topology,
    /// 2 for `uint16_t` or 4 for `uint32_t`, in all levels of detail.
    pub index_size: u32,
}

/// Describes a mesh.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_mesh(
    pack: *const firepack_pack,
    mesh: usize,
    out: *mut firepack_mesh,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let mesh = item("mesh", &pack.assets().meshes, mesh)?;
        let clusters = mesh.hierarchy().map_or(&[][..], |hierarchy| &hierarchy.clusters);
        Ok(firepack_mesh {
            name: firepack_string::of(&mesh.name),
            vertex_count: mesh.vertex_count(),
            positions: view(&mesh.positions),
            normals: view(&mesh.normals),
            tangents: view(&mesh.tangents),
            colors: view(&mesh.colors),
            uv_set_count: mesh.uv_sets.len(),
            influences: view(&mesh.influences),
            influence_set_count: mesh.influence_sets(),
            joint_bounds: view(&mesh.joint_bounds),
            joint_bounds_count: mesh.joint_bounds.len(),
            morph_target_count: mesh.morphs.targets.len(),
            morph_starts: view(&mesh.morphs.starts),
            morph_deltas: view(&mesh.morphs.deltas),
            morph_delta_count: mesh.morphs.deltas.len(),
            indices: mesh.indices.as_bytes().as_ptr().cast(),
            index_count: mesh.indices.len(),
            lod_count: mesh.levels().count(),
            cluster_lod_count: mesh.hierarchy().map_or(0, |hierarchy| hierarchy.further_lods.len()),
            clusters: view(clusters),
            cluster_count: clusters.len(),
            bounds: bytemuck::cast(mesh.bounds),
            topology: mesh.topology.code()?,
            index_size: index_size(&mesh.indices),
        })
    })
}

fn index_size(indices: &Indices<'_>) -> u32 {
    match indices {
        Indices::U16(_) => 2,
        Indices::U32(_) => 4,
    }
}

/// One pair of texture coordinates for each vertex. One of the two arrays is null. `firepack_unpack_uvs` reads either.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_uv_set {
    /// Two for each vertex, which are exact.
    pub floats: *const f32,
    /// Two for each vertex, which stand for `offset + scale * value / 65535.0`.
    pub quantized: *const u16,
    /// The coordinates that 0 stands for. It is zero beside floats.
    pub offset: [f32; 2],
    /// The span that 0 to 65535 covers. It is one beside floats.
    pub scale: [f32; 2],
}

/// Describes one of a mesh's UV sets. (0, 0) is an image's top left corner.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_uv_set(
    pack: *const firepack_pack,
    mesh: usize,
    uv_set: usize,
    out: *mut firepack_uv_set,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let mesh = item("mesh", &pack.assets().meshes, mesh)?;
        let (floats, quantized, offset, scale) = match item("UV set", &mesh.uv_sets, uv_set)? {
            UvSet::Float(values) => (view(values), std::ptr::null(), [0.0; 2], [1.0; 2]),
            UvSet::Quantized { values, offset, scale } => (std::ptr::null(), view(values), *offset, *scale),
            _ => return Err(Error::no_code("this kind of UV set")),
        };
        Ok(firepack_uv_set { floats, quantized, offset, scale })
    })
}

/// A level of detail: a list of indices over the mesh's own vertices.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_lod {
    /// Of `index_size` bytes each.
    pub indices: *const c_void,
    /// The length of `indices`.
    pub index_count: usize,
    /// How many indices the levels before it have. Clusters count their triangles in the same way.
    pub first_index: usize,
    /// As the mesh's.
    pub index_size: u32,
    /// How far the surface strays from full detail, in the mesh's units.
    pub error: f32,
}

/// Describes one of a mesh's levels of detail. Level 0 is full detail, and each later one is coarser.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_lod(
    pack: *const firepack_pack,
    mesh: usize,
    lod: usize,
    out: *mut firepack_lod,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let mesh = item("mesh", &pack.assets().meshes, mesh)?;
        let (indices, error) = level_of_detail(mesh, lod)?;
        Ok(firepack_lod {
            indices: indices.as_bytes().as_ptr().cast(),
            index_count: indices.len(),
            first_index: mesh.levels().take(lod).map(|(indices, _)| indices.len()).sum(),
            index_size: index_size(indices),
            error,
        })
    })
}

pub(crate) fn level_of_detail<'m, 'a>(mesh: &'m Mesh<'a>, lod: usize) -> Result<(&'m Indices<'a>, f32)> {
    mesh.levels().nth(lod).ok_or_else(|| out_of_range("level of detail", lod, mesh.levels().count()))
}

/// One shape that a mesh can blend towards. Its weight belongs to the node that shows the mesh.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_morph_target {
    /// The name.
    pub name: firepack_string,
    /// The furthest that it moves any vertex at weight 1.
    pub reach: f32,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes one of a mesh's morph targets.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_morph_target(
    pack: *const firepack_pack,
    mesh: usize,
    index: usize,
    out: *mut firepack_morph_target,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let target = item("morph target", &item("mesh", &pack.assets().meshes, mesh)?.morphs.targets, index)?;
        Ok(firepack_morph_target { name: firepack_string::of(&target.name), reach: target.reach, reserved: 0 })
    })
}
