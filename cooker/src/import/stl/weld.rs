//! Joins the corners of separate facets into vertices.

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;
use rayon::prelude::*;

use crate::diagnostic::{Result, refuse};
use crate::import::scan::surface::Surface;

/// A coordinate this much smaller than a point's largest is what a double leaves of zero, as in the sine of 180 degrees.
const NOISE: f32 = 1e-12;
/// The table for this many stays in a core's cache.
const FACETS_PER_RUN: usize = 1 << 15;

/// Corners at one position become one vertex, in the order of their first use.
///
/// Neighbours are mostly near each other in a file. So runs of facets are welded by themselves, on all cores, and only the
/// vertices that are left go through one large table.
pub fn weld<Facet: Sync>(facets: &[Facet], corners: impl Fn(&Facet) -> [[f32; 3]; 3] + Sync) -> Result<Surface> {
    // Splitting vertices can make as many as there are corners, and the largest index is never used.
    const MAX_FACETS: usize = u32::MAX as usize / 3 - 1;
    if facets.len() > MAX_FACETS {
        refuse!(Limit, "", "its {} facets are over the limit of {MAX_FACETS} in a mesh", facets.len());
    }
    let mut indices = vec![0; facets.len() * 3];
    let runs = facets.par_chunks(FACETS_PER_RUN).zip(indices.par_chunks_mut(FACETS_PER_RUN * 3));
    let runs: Vec<_> = runs.map(|(facets, indices)| weld_run(facets.iter().flat_map(&corners), indices)).collect();

    let keys: Vec<_> = runs.iter().flatten().map(|&position| key(position)).collect();
    let (count, numbers) = if keys.is_empty() { (0, Vec::new()) } else { meshopt::generate_vertex_remap(&keys, None) };
    drop(keys);
    let (mut positions, mut numbers) = (Vec::with_capacity(count), &numbers[..]);
    for (run, indices) in runs.into_iter().zip(indices.chunks_mut(FACETS_PER_RUN * 3)) {
        indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
        for (&position, &number) in run.iter().zip(numbers) {
            if number as usize == positions.len() {
                positions.push(position);
            }
        }
        numbers = &numbers[run.len()..];
    }
    Ok(Surface { positions, indices, ..Surface::default() })
}

/// Returns the distinct positions, and fills `indices` with each corner's place among them.
fn weld_run(corners: impl Iterator<Item = [f32; 3]>, indices: &mut [u32]) -> Vec<[f32; 3]> {
    let (mut numbers, mut positions) = (HashMap::with_capacity(indices.len() / 4), Vec::new());
    for (position, index) in corners.zip(indices) {
        let [x, y, z] = key(position);
        // A tuple is hashed in one step, and an array in several.
        *index = *numbers.entry((x, y, z)).or_insert_with(|| {
            positions.push(position);
            positions.len() as u32 - 1
        });
    }
    positions
}

/// Positions with one key are one vertex. One that is not finite has a key of its own, so that it can be found later.
#[inline]
fn key([x, y, z]: [f32; 3]) -> [u32; 3] {
    let least = Vec3::new(x, y, z).abs().max_element().min(f32::MAX) * NOISE;
    let bits = |coordinate: f32| if coordinate.abs() <= least { 0 } else { coordinate.to_bits() };
    [bits(x), bits(y), bits(z)]
}
