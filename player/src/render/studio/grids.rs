//! Where the light field's grids lie. The coarsest holds the whole scene. Each finer one has a third of its cell, and
//! follows the camera in whole cells, so that a node is where it was for as long as it is in the grid.

use firepack::Aabb;
use glam::{DVec3, I64Vec3, UVec3, Vec3};

use crate::constants::FIELD_LEVELS;

const MAX_NODES: i64 = 110_000;
const MAX_SIDE: i64 = 96;
/// A grid that follows the camera spends more of its nodes across than up.
const MAX_HEIGHT: i64 = 40;
/// No finer grid is made once a cell is this small, in metres. It then finds a window or a table.
const FINE_ENOUGH: f64 = 0.3;
const RATIO: f64 = 3.0;
/// A grid moves, and so is made again, once the camera has gone this many of its cells.
const STRIDE: f64 = 4.0;
/// The share of a cell by which nodes are set off from the origin, so that no wall at a round coordinate passes through them.
const OFFSET: DVec3 = DVec3::new(0.381_966, 0.447_214, 0.585_786);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Of its first node, in the world.
    pub origin: Vec3,
    pub cell: f32,
    pub size: UVec3,
    /// A bit for +X, -X, +Y and so on, where the scene ends within that face.
    pub open_faces: u32,
    /// How far from the camera it can be read, wherever it has moved to.
    pub reach: Vec3,
}

impl Grid {
    pub fn node_count(&self) -> u64 {
        self.size.element_product().into()
    }

    pub fn far_corner(&self) -> Vec3 {
        self.origin + (self.size - 1).as_vec3() * self.cell
    }
}

/// The numbers of the nodes that lie just outside the scene.
fn span(scene: &Aabb, cell: f64) -> [I64Vec3; 2] {
    let in_cells = |corner: [f32; 3]| Vec3::from(corner).as_dvec3() / cell - OFFSET;
    [(in_cells(scene.min) - 0.05).floor().as_i64vec3(), (in_cells(scene.max) + 0.05).ceil().as_i64vec3()]
}

fn fits(size: I64Vec3) -> bool {
    size.max_element() <= MAX_SIDE && size.element_product() <= MAX_NODES
}

/// From coarse to fine. There are none for a scene that is empty or not finite.
pub fn ladder(scene: &Aabb, eye: Vec3) -> Vec<Grid> {
    let (min, max) = (Vec3::from(scene.min), Vec3::from(scene.max));
    if scene.is_empty() || !(max - min).is_finite() || !eye.is_finite() {
        return Vec::new();
    }
    // A cell must stay far larger than the steps of a float. Sizes go in quarters of a doubling, so that a scene that grows
    // a little keeps its grid.
    let precise = f64::from(min.abs().max(max.abs()).max_element()) * 1e-5 + 1e-9;
    let least = precise.max(f64::from((max - min).max_element()) / MAX_SIDE as f64);
    let mut cells = ((least.log2() * 4.0).ceil() as i32..).map(|quarters| (f64::from(quarters) / 4.0).exp2());
    let whole = cells.find(|&cell| fits(span(scene, cell)[1] - span(scene, cell)[0] + 1)).unwrap_or(least);

    let mut cell = whole.min(FINE_ENOUGH.max(precise) * RATIO.powi(FIELD_LEVELS as i32 - 1));
    let mut grids = Vec::new();
    while let Some(grid) = around(scene, eye, cell, grids.is_empty()) {
        grids.push(grid);
        if cell <= FINE_ENOUGH || cell / RATIO < precise || grids.len() == FIELD_LEVELS as usize {
            break;
        }
        cell /= RATIO;
    }
    grids
}

/// It is `None` if no part of the scene is near enough to the camera to read it.
fn around(scene: &Aabb, eye: Vec3, cell: f64, is_coarsest: bool) -> Option<Grid> {
    let [first, last] = span(scene, cell);
    let needed = last - first + 1;
    let height = needed.y.min(MAX_HEIGHT);
    let side = (MAX_NODES / height).isqrt().min(MAX_SIDE);
    let sides = if fits(needed) { needed } else { I64Vec3::new(side, height, side) };
    let covers = needed.cmple(sides);

    let middle =
        (((eye.as_dvec3() / cell - OFFSET) / STRIDE).round() * STRIDE).clamp(DVec3::splat(-1e15), DVec3::splat(1e15));
    let start = middle.as_i64vec3() - sides / 2;
    let low = I64Vec3::select(covers, first, start.max(first));
    let high = I64Vec3::select(covers, last, (start + sides - 1).min(last));
    // Where it holds all of the scene, it fades at the same distance as elsewhere, unless nothing coarser can take over.
    let reach = (I64Vec3::select(covers, I64Vec3::splat(side), sides).as_dvec3() / 2.0 - STRIDE / 2.0 - 1.5) * cell;
    let reach = Vec3::select(covers & glam::BVec3::splat(is_coarsest), Vec3::MAX, reach.as_vec3());
    let gap = (Vec3::from(scene.min) - eye).max(eye - Vec3::from(scene.max));
    let is_open = |axis: usize| {
        (u32::from(is_coarsest || high[axis] == last[axis]) | u32::from(is_coarsest || low[axis] == first[axis]) << 1)
            << (axis * 2)
    };
    (gap.cmplt(reach).all() && low.cmplt(high).all()).then(|| Grid {
        origin: ((low.as_dvec3() + OFFSET) * cell).as_vec3(),
        cell: cell as f32,
        size: (high - low + 1).as_uvec3(),
        open_faces: (0..3).map(is_open).sum(),
        reach,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_has_one_grid_wherever_the_camera_is() {
        for size in [0.001, 0.4, 8.0] {
            let scene = Aabb { min: [-size, 0.0, -size / 2.0], max: [size, size / 2.0, 0.0] };
            let grids = ladder(&scene, Vec3::ZERO);
            assert_eq!((grids.len(), &grids), (1, &ladder(&scene, Vec3::splat(1e4))));
            assert!(
                grids[0].origin.cmplt(scene.min.into()).all() && grids[0].far_corner().cmpgt(scene.max.into()).all()
            );
        }
        assert!(ladder(&Aabb::EMPTY, Vec3::ZERO).is_empty());
        assert_eq!(ladder(&Aabb { min: [0.0; 3], max: [0.0; 3] }, Vec3::ONE).len(), 1);
    }

    #[test]
    fn each_grid_holds_all_of_the_scene_that_it_reaches() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let mut vector = || Vec3::from([(); 3].map(|()| random.f32()));
            let (min, max) = (-(vector() * 14.0).exp2(), (vector() * 14.0).exp2());
            let eye = min + (max - min) * vector();
            let grids = ladder(&Aabb { min: min.into(), max: max.into() }, eye);
            assert!(grids.last().unwrap().cell <= 0.5, "{min} {max} {grids:?}");
            for grid in grids {
                let (low, high) = ((eye - grid.reach).max(min), (eye + grid.reach).min(max));
                assert!(grid.origin.cmple(low).all() && grid.far_corner().cmpge(high).all(), "{eye} {grid:?}");
                assert!(fits(grid.size.as_i64vec3()) && grid.size.min_element() >= 2);
            }
        }
    }

    #[test]
    fn a_small_step_seldom_moves_a_grid() {
        let city = Aabb { min: [-1000.0, 0.0, -1000.0], max: [1000.0, 80.0, 1000.0] };
        let at = |step: u32| ladder(&city, Vec3::new(step as f32 * 0.02, 1.7, 0.0));
        let moves = (0..1000).filter(|&step| at(step) != at(step + 1)).count();
        assert!((10..100).contains(&moves), "{moves}");
        assert_eq!(ladder(&city, Vec3::Y * 5000.0).len(), 1);
    }
}
