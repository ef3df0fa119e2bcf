//! Treating a mesh's streams as whole vertices.

use std::borrow::Cow;

use bytemuck::cast_slice;
use firepack::{Indices, Lod, Mesh, Morphs, UvSet};

use crate::cache::Key;

/// The bytes of each attribute that has the same size for every vertex. Absent ones are empty.
fn streams<'m>(mesh: &'m Mesh<'_>) -> Vec<&'m [u8]> {
    let mut streams = vec![
        cast_slice(&mesh.positions),
        cast_slice(&mesh.normals),
        cast_slice(&mesh.tangents),
        cast_slice(&mesh.colors),
        cast_slice(&mesh.influences),
    ];
    streams.extend(mesh.uv_sets.iter().map(UvSet::as_bytes));
    streams
}

/// The same for meshes that differ in their names alone.
pub fn key(mesh: &Mesh<'_>) -> Key {
    let range = |set: &UvSet<'_>| match set {
        UvSet::Quantized { offset, scale, .. } => Some([offset, scale].map(|pair| pair.map(f32::to_bits))),
        _ => None,
    };
    let Morphs { targets, starts, deltas, .. } = &mesh.morphs;
    Key::of((
        (mesh.topology, streams(mesh), mesh.uv_sets.iter().map(range).collect::<Vec<_>>()),
        (targets.iter().map(|target| &target.name).collect::<Vec<_>>(), starts, cast_slice::<_, u8>(deltas)),
        (mesh.indices.len(), mesh.indices.as_bytes()),
        mesh.lods.iter().map(|lod| (lod.indices.as_bytes(), lod.error.to_bits())).collect::<Vec<_>>(),
    ))
}

/// For each vertex, the first one with the same bits in every attribute and morph target.
pub fn first_alike(mesh: &Mesh<'_>) -> Vec<u32> {
    let count = mesh.vertex_count();
    let streams: Vec<(&[u8], usize)> =
        streams(mesh).into_iter().filter(|bytes| !bytes.is_empty()).map(|bytes| (bytes, bytes.len() / count)).collect();
    let deltas = |vertex: usize| cast_slice::<_, u8>(mesh.morphs.of_vertex(vertex));
    let mix = |hash: u64, bytes: &[u8]| {
        let words = bytes.as_chunks().0.iter().map(|word| u64::from(u32::from_le_bytes(*word)));
        words.fold(hash, |hash, word| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    };
    let mut hashes: Vec<u64> = (0..count).map(|vertex| mix(1, deltas(vertex))).collect();
    for &(bytes, size) in &streams {
        hashes.iter_mut().zip(bytes.chunks_exact(size)).for_each(|(hash, value)| *hash = mix(*hash, value));
    }
    let are_alike = |a: usize, b: usize| {
        hashes[a] == hashes[b]
            && streams.iter().all(|&(bytes, size)| bytes[a * size..][..size] == bytes[b * size..][..size])
            && deltas(a) == deltas(b)
    };

    let mut table = vec![u32::MAX; (count * 2).next_power_of_two()];
    let find = |vertex: usize| {
        let mut slot = (hashes[vertex] >> (64 - table.len().ilog2())) as usize;
        while table[slot] != u32::MAX && !are_alike(table[slot] as usize, vertex) {
            slot = (slot + 1) & (table.len() - 1);
        }
        table[slot] = table[slot].min(vertex as u32);
        table[slot]
    };
    (0..count).map(find).collect()
}

/// A mesh whose vertices are copies of `sources`, in that order.
pub fn gather(mesh: &Mesh<'_>, sources: &[u32], indices: Vec<u32>) -> Mesh<'static> {
    fn pick<T: Copy>(stream: &[T], sources: &[u32]) -> Cow<'static, [T]> {
        if stream.is_empty() { Cow::default() } else { sources.iter().map(|&vertex| stream[vertex as usize]).collect() }
    }
    let mut new = Mesh::new(&mesh.name, pick(&mesh.positions, sources), indices);
    new.topology = mesh.topology;
    new.normals = pick(&mesh.normals, sources);
    new.tangents = pick(&mesh.tangents, sources);
    new.colors = pick(&mesh.colors, sources);
    new.uv_sets =
        mesh.uv_sets.iter().map(|set| map_uvs(set, |all| pick(all, sources), |all| pick(all, sources))).collect();
    let sets = mesh.influence_sets();
    if sets > 0 || !mesh.morphs.targets.is_empty() {
        let vertices = sources.iter().map(|&vertex| vertex as usize);
        new.influences =
            vertices.clone().flat_map(|vertex| &mesh.influences[vertex * sets..][..sets]).copied().collect();
        new.morphs = Morphs::new(
            mesh.morphs.targets.clone(),
            vertices.map(|vertex| mesh.morphs.of_vertex(vertex).iter().copied()),
        );
        new.update_bounds();
    }
    new
}

fn map_uvs(
    set: &UvSet<'_>,
    floats: impl Fn(&[[f32; 2]]) -> Cow<'static, [[f32; 2]]>,
    words: impl Fn(&[[u16; 2]]) -> Cow<'static, [[u16; 2]]>,
) -> UvSet<'static> {
    match set {
        UvSet::Quantized { values, offset, scale } => {
            UvSet::Quantized { values: words(values), offset: *offset, scale: *scale }
        }
        _ => UvSet::Float(floats(&set.to_floats())),
    }
}

/// A copy that borrows nothing.
pub fn to_static(mesh: &Mesh<'_>) -> Mesh<'static> {
    let all: Vec<u32> = (0..mesh.vertex_count() as u32).collect();
    let mut copy = gather(mesh, &all, mesh.indices.to_vec());
    copy.lods =
        mesh.lods.iter().map(|lod| Lod::new(Indices::compact(lod.indices.to_vec(), all.len()), lod.error)).collect();
    copy
}

/// Numbers the vertices in the order of their first use, and leaves out the unused.
pub fn in_order_of_use(mesh: &Mesh<'_>, mut indices: Vec<u32>) -> Mesh<'static> {
    let (mut renumbered, mut sources) = (vec![u32::MAX; mesh.vertex_count()], Vec::with_capacity(mesh.vertex_count()));
    for index in &mut indices {
        let new = &mut renumbered[*index as usize];
        if *new == u32::MAX {
            *new = sources.len() as u32;
            sources.push(*index);
        }
        *index = *new;
    }
    gather(mesh, &sources, indices)
}
