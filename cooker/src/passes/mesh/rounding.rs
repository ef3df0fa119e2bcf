//! Moving vertices onto grids, on which they compress better.

use std::collections::HashMap;

use firepack::{Mesh, Topology};
use glam::Vec3;
use rayon::prelude::*;

use super::{places, vertices};
use crate::cache::Key;

/// A simpler mesh gains next to nothing, and is often a tile whose closed sides must meet its neighbours'.
const MIN_PLACES: usize = 256;
/// All but a tenth of the edges are at least this many steps long, so that fine detail on a large mesh keeps its shape.
const STEPS_PER_SHORT_EDGE: f32 = 8.0;

type Place = [u32; 3];

fn place(position: [f32; 3]) -> Place {
    position.map(|coordinate| (coordinate + 0.0).to_bits())
}

/// Moves each mesh's vertices by at most its error times its longest side.
///
/// Meshes that met still meet, since these vertices stay exact: those on an open border, those on a face of the mesh's
/// bounds, and those at a position that another mesh has too.
pub fn round_positions(meshes: &mut [Mesh<'static>], errors: &[f32]) {
    if errors.iter().all(|error| *error == 0.0) {
        return;
    }
    // Copies of one mesh are rounded alike, so they need not hold one another still.
    let kind = |(mesh, error): (&Mesh<'_>, &f32)| Key::of((vertices::geometry_key(mesh), error.to_bits()));
    let kinds: Vec<Key> = meshes.par_iter().zip(errors).map(kind).collect();
    let mut owners: Vec<(Place, u32)> = Vec::new();
    let firsts: HashMap<Key, usize> = kinds.iter().copied().zip(0..).collect();
    for &index in firsts.values().filter(|_| firsts.len() > 1) {
        owners.extend(meshes[index].positions.iter().map(|&position| (place(position), index as u32)));
    }
    owners.par_sort_unstable();
    let runs = owners.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].1 != run[run.len() - 1].1);
    let common: Vec<Place> = runs.map(|run| run[0].0).collect();
    drop(owners);

    let rounded =
        meshes.par_iter_mut().zip(errors).filter(|(mesh, error)| **error > 0.0 && mesh.topology == Topology::Triangles);
    rounded.for_each(|(mesh, &error)| round_mesh(mesh, error, &common));
}

fn round_mesh(mesh: &mut Mesh<'static>, error: f32, common: &[Place]) {
    let places = places::first_at_each(&mesh.positions);
    if places.iter().enumerate().filter(|(vertex, place)| *vertex == **place as usize).count() < MIN_PLACES {
        return;
    }
    let corners = mesh.indices.to_vec();
    let triangles = corners.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|vertex| places[vertex as usize]));
    let sides = triangles.filter(|[a, b, c]| a != b && b != c && c != a).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<[u32; 2]> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.par_sort_unstable();
    let (mut is_on_border, mut lengths) = (vec![false; places.len()], Vec::new());
    for run in edges.chunk_by(|a, b| a == b) {
        let [a, b] = run[0].map(|vertex| vertex as usize);
        lengths.push(Vec3::from(mesh.positions[a]).distance(mesh.positions[b].into()));
        if run.len() != 2 {
            (is_on_border[a], is_on_border[b]) = (true, true);
        }
    }
    if lengths.is_empty() {
        return;
    }
    let tenth = lengths.len() / 10;
    let short_edge = *lengths.select_nth_unstable_by(tenth, f32::total_cmp).1;
    let (min, max) = (Vec3::from(mesh.bounds.min), Vec3::from(mesh.bounds.max));
    // A vertex moves by at most half of a cell's diagonal.
    let widest = (2.0 * error * (max - min).max_element() / 3.0_f32.sqrt()).min(short_edge / STEPS_PER_SHORT_EDGE);
    let Some(step) = crate::passes::power_of_two_below(widest) else { return };

    for (position, &first) in mesh.positions.to_mut().iter_mut().zip(&places) {
        let at = Vec3::from(*position);
        let must_stay = is_on_border[first as usize]
            || (at.cmpeq(min) | at.cmpeq(max)).any()
            || common.binary_search(&place(*position)).is_ok();
        if !must_stay {
            *position = ((at / step).round() * step + 0.0).clamp(min, max).into();
        }
    }
    mesh.update_bounds();
}

/// Keeps 9 bits of each coordinate of a normal, and 8 of a tangent.
pub fn round_directions(mesh: &mut Mesh<'_>) {
    let round = |value: i16, step: i32| ((i32::from(value) + step / 2) & -step).clamp(-32767, 32767) as i16;
    mesh.normals.to_mut().iter_mut().for_each(|normal| normal.0 = normal.0.map(|value| round(value, 128)));
    for tangent in mesh.tangents.to_mut() {
        // The lowest bit is the bitangent's sign.
        let [first, second] = tangent.0.map(|value| round(value, 256));
        tangent.0 = [first & !1 | tangent.0[0] & 1, second];
    }
}

#[cfg(test)]
mod tests {
    use firepack::{PackedNormal, PackedTangent};

    use super::*;

    /// A bumpy sheet of `side` x `side` vertices, which starts at the column `left` of one large landscape.
    fn tile(left: u32, side: u32) -> Mesh<'static> {
        let point = |x: f32, z: f32| [x * 0.0731, (x * 0.31).sin() * (z * 0.17).cos() * 0.3, z * 0.0731];
        let positions: Vec<_> =
            (0..side * side).map(|at| point((left + at % side) as f32, (at / side) as f32)).collect();
        let cells = (0..side * (side - 1)).filter(|at| at % side < side - 1);
        Mesh::new(
            "",
            positions,
            cells.flat_map(|at| [at, at + side, at + 1, at + 1, at + side, at + side + 1]).collect(),
        )
    }

    #[test]
    fn vertices_stay_within_the_error_and_tiles_cooked_apart_still_meet() {
        for (source, error) in [(tile(0, 30), 1e-4), (tile(29, 90), 1e-4), (tile(29, 90), 1e-3)] {
            let mut rounded = [source.clone()];
            round_positions(&mut rounded, &[error]);
            let (side, size) =
                (source.vertex_count().isqrt(), 2.0 * Vec3::from(source.bounds.half_size()).max_element());
            let pairs = || source.positions.iter().zip(rounded[0].positions.iter());
            assert!(pairs().all(|(&a, &b)| Vec3::from(a).distance(b.into()) <= error * size));
            assert!(pairs().step_by(side).chain(pairs().skip(side - 1).step_by(side)).all(|(a, b)| a == b));
            assert!(pairs().filter(|(a, b)| a != b).count() * 10 > source.vertex_count() * 8);
            assert_eq!(rounded[0].bounds, source.bounds);
        }
    }

    #[test]
    fn a_vertex_that_another_mesh_has_stays() {
        let (ground, middle) = (tile(0, 30), 15 * 30 + 15);
        let foot = ground.positions[middle];
        let mut meshes = [ground.clone(), ground.clone(), Mesh::new("", vec![foot, [0.0; 3], [9.0; 3]], vec![0, 1, 2])];
        round_positions(&mut meshes, &[1e-3; 3]);
        assert_eq!(meshes[0].positions[middle], foot);
        assert!(meshes[0] == meshes[1] && meshes[0].positions[middle + 1] != ground.positions[middle + 1]);
    }

    #[test]
    fn normals_stay_within_half_a_degree_and_tangents_within_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let scattered = (0..50_000).map(|_| Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize());
        let directions: Vec<Vec3> = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(scattered).collect();
        let sign = |direction: &Vec3| if direction.x * direction.y < 0.0 { -1.0 } else { 1.0 };
        let mut mesh = tile(0, 2);
        mesh.normals = directions.iter().map(|direction| PackedNormal::new(direction.to_array())).collect();
        mesh.tangents = directions.iter().map(|it| PackedTangent::new(it.extend(sign(it)).into())).collect();
        round_directions(&mut mesh);
        for (index, direction) in directions.iter().enumerate() {
            let [x, y, z, w] = mesh.tangents[index].unpack();
            let normal_error = direction.distance(mesh.normals[index].unpack().into()).to_degrees();
            assert!(normal_error <= if index < 6 { 0.0 } else { 0.5 }, "{direction}");
            assert!(direction.distance(Vec3::new(x, y, z)).to_degrees() <= 1.0 && w == sign(direction), "{direction}");
        }
    }
}
