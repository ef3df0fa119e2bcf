//! Splits polygons into triangles.

use earcut::Earcut;
use glam::DVec3;

use crate::diagnostic::{Result, refuse};

/// Ear clipping is quadratic or worse on an outline that crosses itself.
pub const MAX_CONCAVE_CORNERS: usize = 20_000;

/// The normal, as long as twice the area. It is sound for concave and warped polygons too (Newell's method).
pub fn area_normal(corners: &[DVec3]) -> DVec3 {
    corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum()
}

/// Fills `triangles` with positions in `corners`, wound as the polygon is.
pub fn triangulate(corners: &[DVec3], place: impl ToString, triangles: &mut Vec<u32>) -> Result<()> {
    triangles.clear();
    let (count, normal) = (corners.len(), area_normal(corners));
    let turn = |[a, b, c]: [usize; 3]| (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal);
    let is_convex = || (0..count).all(|at| turn([at, (at + 1) % count, (at + 2) % count]) > 0.0);
    let Some(facing) = normal.try_normalize().filter(|_| count > 3 && !is_convex()) else {
        triangles.extend((2..count as u32).flat_map(|last| [0, last - 1, last]));
        return Ok(());
    };
    if count > MAX_CONCAVE_CORNERS {
        refuse!(Limit, place, "a concave polygon of {count} corners is over the limit of {MAX_CONCAVE_CORNERS}");
    }
    let (right, up) = facing.any_orthonormal_pair();
    let flat = corners.iter().map(|&corner| [right, up].map(|axis| (corner - corners[0]).dot(axis)));
    Earcut::<f64>::new().earcut(flat, &[], triangles);
    for triangle in triangles.as_chunks_mut::<3>().0 {
        if turn(triangle.map(|corner| corner as usize)) < 0.0 {
            triangle.swap(1, 2);
        }
    }
    Ok(())
}
