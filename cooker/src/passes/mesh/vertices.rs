//! Welding and renumbering vertices.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use bytemuck::cast_slice;
use firepack::Mesh;
use meshopt::VertexStream;
use rayon::prelude::*;

use super::places::PlaceLists;
use crate::cache::Key;

/// The key is the same for meshes that differ only in their names.
pub fn geometry_key(mesh: &Mesh<'_>) -> Key {
    struct Geometry<'m, 'a>(&'m Mesh<'a>);
    impl Hash for Geometry<'_, '_> {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            self.0.hash_geometry(hasher);
        }
    }
    Key::of(Geometry(mesh))
}

/// For each vertex, the first one that has the same bits in every attribute and morph target.
/// `places` is from [`super::places::first_at_each`].
pub fn weld_remap(mesh: &Mesh<'_>, places: &[u32]) -> Vec<u32> {
    weld_within_places(mesh, places).unwrap_or_else(|| weld_by_hashing(mesh))
}

/// Compares each vertex with the earlier ones at its position, which all cores can do at once. That would take quadratic
/// time where many differ, as at the tip of a cone, so it gives up there.
fn weld_within_places(mesh: &Mesh<'_>, places: &[u32]) -> Option<Vec<u32>> {
    const MOST_COMPARED: usize = 32;
    let lists = PlaceLists::new(places);
    // Every stream has whole words for a vertex. Positions are the first, and the least likely to differ.
    let streams = mesh.vertex_streams().filter(|bytes| !bytes.is_empty()).map(|bytes| bytes.as_chunks::<4>().0);
    let mut streams: Vec<_> = streams.map(|words| (words, words.len() / places.len())).collect();
    streams.rotate_left(1);
    let deltas = |vertex: usize| cast_slice::<_, u8>(mesh.morphs.of_vertex(vertex));
    let are_same = |a: usize, b: usize| {
        streams.iter().all(|&(words, len)| (0..len).all(|word| words[a * len + word] == words[b * len + word]))
            && deltas(a) == deltas(b)
    };
    let first_same = |(vertex, &place): (usize, &u32)| {
        lists
            .starting_at(place)
            .take(MOST_COMPARED)
            .find(|&other| other as usize == vertex || are_same(other as usize, vertex))
    };
    places.par_iter().enumerate().with_min_len(1 << 14).map(first_same).collect()
}

fn weld_by_hashing(mesh: &Mesh<'_>) -> Vec<u32> {
    /// meshoptimizer compares 16 streams at a time, and one of them carries the classes found so far.
    const STREAMS_PER_CALL: usize = 15;
    let vertex_count = mesh.vertex_count();
    let streams: Vec<&[u8]> = mesh.vertex_streams().filter(|bytes| !bytes.is_empty()).collect();
    let mut classes = morph_classes(mesh);
    for some in streams.chunks(STREAMS_PER_CALL) {
        let all = some.iter().copied().chain(classes.as_deref().map(cast_slice));
        let described: Vec<_> = all.map(|bytes| describe(bytes, vertex_count)).collect();
        classes = Some(meshopt::generate_vertex_remap_multi(vertex_count, &described, None).1);
    }

    // The classes are numbered in the order of their first vertices.
    let (mut remap, mut first_of_class) = (classes.unwrap_or_default(), Vec::new());
    for (vertex, class) in (0..).zip(&mut remap) {
        if *class as usize == first_of_class.len() {
            first_of_class.push(vertex);
        }
        *class = first_of_class[*class as usize];
    }
    remap
}

/// No stream has more than 128 bytes for a vertex, and meshoptimizer allows 256.
fn describe(bytes: &[u8], vertex_count: usize) -> VertexStream<'_> {
    let mut stream = VertexStream::new(bytes.as_ptr());
    (stream.size, stream.stride) = (bytes.len() / vertex_count, bytes.len() / vertex_count);
    stream
}

/// Gives one number to all vertices that have the same morph deltas, since meshoptimizer takes only data of a fixed size.
fn morph_classes(mesh: &Mesh<'_>) -> Option<Vec<u32>> {
    let mut known: HashMap<&[u8], u32> = HashMap::new();
    let class = |vertex: usize| *known.entry(cast_slice(mesh.morphs.of_vertex(vertex))).or_insert(vertex as u32);
    (!mesh.morphs.deltas.is_empty()).then(|| (0..mesh.vertex_count()).map(class).collect())
}

/// Numbers the vertices in the order of their first use, and leaves out the unused.
pub fn in_order_of_use(mesh: &Mesh<'_>, mut indices: Vec<u32>) -> Mesh<'static> {
    let sources = renumber_in_order_of_use(&mut indices, mesh.vertex_count());
    mesh.gather(&sources, indices)
}

/// Returns the old number of each new one.
pub fn renumber_in_order_of_use(indices: &mut [u32], vertex_count: usize) -> Vec<u32> {
    let (mut renumbered, mut sources) = (vec![u32::MAX; vertex_count], Vec::with_capacity(vertex_count));
    for index in indices {
        let new = &mut renumbered[*index as usize];
        if *new == u32::MAX {
            *new = sources.len() as u32;
            sources.push(*index);
        }
        *index = *new;
    }
    sources
}

#[cfg(test)]
mod tests {
    use firepack::PackedNormal;

    use super::*;
    use crate::passes::mesh::places::first_at_each;

    #[test]
    fn both_ways_of_welding_agree() {
        for (kinds, is_crowded) in [(3, false), (100, true)] {
            let mut random = fastrand::Rng::with_seed(kinds.into());
            let positions: Vec<_> = (0..999).map(|_| [f32::from(random.u8(0..9)), 0.0, 0.0]).collect();
            let mut mesh = Mesh::new("", positions, (0..999).collect());
            mesh.normals = (0..999).map(|_| PackedNormal::new([f32::from(random.u8(0..kinds)), 9.0, 0.0])).collect();
            assert_eq!(
                weld_within_places(&mesh, &first_at_each(&mesh.positions)),
                (!is_crowded).then(|| weld_by_hashing(&mesh))
            );
        }
    }
}
