//! Strips, fans and loops become lists, over only the vertices that they use.

use firepack::Topology;
use gltf::json::mesh::Mode;

use crate::import::gltf::data::elements::Selection;

pub fn of_mode(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    }
}

pub fn is_list(mode: Mode) -> bool {
    matches!(mode, Mode::Points | Mode::Lines | Mode::Triangles)
}

pub fn max_indices_per_corner(mode: Mode) -> usize {
    if is_list(mode) { 1 } else { of_mode(mode).corners() }
}

/// Appends one run of indices to a list. Triangles that only join strips together are left out.
pub fn append(mode: Mode, run: &[u32], list: &mut Vec<u32>) {
    let has_area = |[a, b, c]: &[u32; 3]| a != b && b != c && a != c;
    match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => list.extend_from_slice(run),
        Mode::LineStrip | Mode::LineLoop => {
            list.extend(run.windows(2).flatten());
            if let (Mode::LineLoop, [first, _, .., last]) = (mode, run) {
                list.extend([last, first]);
            }
        }
        Mode::TriangleStrip => {
            let triangles = run.windows(3).enumerate().map(|(nth, at)| [at[0], at[1 + nth % 2], at[2 - nth % 2]]);
            list.extend(triangles.filter(has_area).flatten());
        }
        Mode::TriangleFan => {
            list.extend(run.windows(2).skip(1).map(|edge| [edge[0], edge[1], run[0]]).filter(has_area).flatten());
        }
    }
}

/// Renumbers `indices` to leave no vertex unused, keeping the vertices' order. The work is bounded by the number of
/// indices, however large the accessor that many primitives share.
pub fn keep_used(indices: &mut [u32]) -> Selection {
    let (lowest, highest) = indices.iter().fold((u32::MAX, 0), |(low, high), &index| (low.min(index), high.max(index)));
    let span = highest.saturating_sub(lowest) as usize + 1;
    if span / 8 > indices.len() {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|vertex| vertex < index) as u32);
        return Selection::These(used);
    }

    let mut is_used = vec![false; span];
    indices.iter().for_each(|&index| is_used[(index - lowest) as usize] = true);
    if lowest == 0 && !is_used.contains(&false) {
        return Selection::First(span);
    }
    let (mut used, mut renumbered) = (Vec::new(), vec![0; span]);
    for offset in (0..span).filter(|&offset| is_used[offset]) {
        renumbered[offset] = used.len() as u32;
        used.push(lowest + offset as u32);
    }
    indices.iter_mut().for_each(|index| *index = renumbered[(*index - lowest) as usize]);
    Selection::These(used)
}
