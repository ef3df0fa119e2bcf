//! Ordering the triangles of each cluster as a walk from edge to edge, which a compressed pack stores in fewer bits.

use std::collections::HashMap;

use firepack::{Indices, Lod, Mesh};
use rayon::prelude::*;

use super::vertices;

/// Returns the same clusters with their triangles and vertices in another order. A mesh without clusters has none.
pub fn in_walking_order(mesh: &Mesh<'_>) -> Option<Mesh<'static>> {
    let clusters = &mesh.hierarchy()?.clusters;
    let mut indices: Vec<u32> = mesh.levels().flat_map(|(indices, _)| indices.to_vec()).collect();
    let mut left = indices.as_chunks_mut::<3>().0;
    let runs: Vec<_> = clusters.iter().filter_map(|it| left.split_off_mut(..usize::from(it.triangle_count))).collect();
    runs.into_par_iter().for_each(walk);

    let sources = vertices::renumber_in_order_of_use(&mut indices, mesh.vertex_count());
    let mut left = &indices[..];
    let mut levels =
        mesh.levels().map(|(old, error)| (left.split_off(..old.len()).unwrap_or_default().to_vec(), error));
    let mut walked = mesh.gather(&sources, levels.next()?.0);
    walked.lods = levels.map(|(indices, error)| Lod::new(Indices::compact(indices, sources.len()), error)).collect();
    let further = walked.lods.split_off(mesh.lods.len());
    walked.set_hierarchy(clusters.to_vec(), further);
    Some(walked)
}

/// Each triangle starts with the newest edge that leads to one not yet taken, where there is such an edge.
fn walk(triangles: &mut [[u32; 3]]) {
    let old = triangles.to_vec();
    let turns = |[a, b, c]: [u32; 3]| [[a, b, c], [b, c, a], [c, a, b]];
    let across = old.iter().enumerate().flat_map(|(index, &it)| turns(it).map(|[a, b, c]| ([a, b], (index, c))));
    let across: HashMap<[u32; 2], (usize, u32)> = across.collect();
    let (mut is_taken, mut open, mut first_left) = (vec![false; old.len()], Vec::new(), 0);
    for triangle in triangles {
        let neighbour = std::iter::from_fn(|| open.pop()).find_map(|[a, b]: [u32; 2]| {
            across.get(&[a, b]).filter(|(index, _)| !is_taken[*index]).map(|&(index, c)| (index, [a, b, c]))
        });
        first_left += is_taken[first_left..].iter().take_while(|is_taken| **is_taken).count();
        let index;
        (index, *triangle) = neighbour.unwrap_or((first_left, old[first_left]));
        is_taken[index] = true;
        open.extend(turns(*triangle).map(|[a, b, _]| [b, a]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_triangle_stays_with_its_winding_and_most_follow_a_neighbour() {
        let cells = (0..64).map(|cell| cell / 8 * 9 + cell % 8);
        let mut triangles: Vec<[u32; 3]> =
            cells.flat_map(|at| [[at, at + 9, at + 1], [at + 1, at + 9, at + 10]]).collect();
        triangles.extend([[0, 9, 1], [1, 9, 0], [100, 101, 102]]);
        fastrand::Rng::with_seed(1).shuffle(&mut triangles);
        let as_set = |triangles: &[[u32; 3]]| {
            let mut turned: Vec<_> =
                triangles.iter().map(|&[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])).collect();
            turned.sort_unstable();
            turned
        };
        let before = as_set(&triangles);
        walk(&mut triangles);
        assert_eq!(as_set(&triangles), before);
        assert!(triangles.windows(2).filter(|pair| pair[1][..2].iter().all(|it| pair[0].contains(it))).count() > 100);
    }
}
