use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, TAU};

use firepack::{
    Binding, Curve, Interpolation, Material, Node, NodeProperty, PackedNormal, RenderObject, SceneContent, Skin,
    Target, Transform,
};
use glam::{Quat, Vec2, Vec4};

use super::*;
use crate::passes::mesh::places::first_at_each;
use crate::passes::mesh::tests::{TEXTURED, bend, hills, optimized, terrain};

fn corners(mesh: &Mesh<'_>, indices: &[u32]) -> Vec<[Vec3; 3]> {
    indices
        .as_chunks::<3>()
        .0
        .iter()
        .map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize].into()))
        .collect()
}

fn area(mesh: &Mesh<'_>, indices: &Indices<'_>) -> f32 {
    corners(mesh, &indices.to_vec()).iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn every_cut_covers_the_mesh_once_with_no_crack() {
    let mut random = fastrand::Rng::with_seed(7);
    let mesh = optimized(&terrain(160, hills(&mut random)), TEXTURED);
    let indices: Vec<u32> = mesh.levels().flat_map(|(indices, _)| indices.to_vec()).collect();
    assert!(mesh.levels().last().unwrap().0.len() / 3 <= 2 * MIN_TRIANGLES);
    for _ in 0..20 {
        let (eye, slope) = (Vec3::new(random.f32(), random.f32(), 0.05), 0.01 + random.f32() * 0.05);
        let is_fine = |sphere: [f32; 4], error: f32| {
            error <= slope * (Vec4::from(sphere).truncate().distance(eye) - sphere[3]).max(0.0)
        };
        let cut: Vec<&Cluster> = (mesh.hierarchy().unwrap().clusters.iter())
            .filter(|cluster| {
                is_fine(cluster.error_sphere, cluster.error) && !is_fine(cluster.coarser_sphere, cluster.coarser_error)
            })
            .collect();
        assert!(cut.iter().any(|cluster| cluster.error != cut[0].error), "the cut should mix levels");

        let (mut edges, mut covered) = (HashMap::<[u32; 2], i32>::new(), 0.0);
        for cluster in cut {
            let run = &indices[cluster.first_triangle as usize * 3..][..cluster.triangle_count as usize * 3];
            let (center, radius) = (Vec4::from(cluster.bounds).truncate(), cluster.bounds[3]);
            for ([a, b, c], &[i, j, k]) in corners(&mesh, run).into_iter().zip(run.as_chunks().0) {
                assert!([a, b, c].iter().all(|corner| corner.distance(center) <= radius));
                let half_size = (1.0 - Vec3::from(cluster.insets.map(f32::from)) / 256.0) * radius;
                assert!(
                    half_size.z < radius
                        && [a, b, c].iter().all(|corner| (corner - center).abs().cmple(half_size).all())
                );
                covered += f64::from((b - a).cross(c - a).z) / 2.0;
                for (from, to) in [(i, j), (j, k), (k, i)] {
                    *edges.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
                }
            }
        }
        let is_on_border =
            |&vertex: &u32| mesh.positions[vertex as usize][..2].iter().any(|&at| at == 0.0 || at == 1.0);
        assert!(edges.iter().all(|(ends, count)| *count == 0 || ends.iter().all(is_on_border)));
        assert!((covered - 1.0).abs() < 1e-4, "{covered}");
    }
}

#[test]
fn the_threads_make_no_difference() {
    let source = terrain(200, hills(&mut fastrand::Rng::with_seed(8)));
    let [one, many] = [1, 5].map(|count| {
        rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(|| optimized(&source, TEXTURED))
    });
    assert!(one == many);
}

/// Copies of one shape, turned and placed at random in a box.
fn scattered(shape: &[Vec3], triangles: &[u32], count: u32) -> Mesh<'static> {
    let (mut random, mut positions, mut indices) = (fastrand::Rng::with_seed(9), Vec::<[f32; 3]>::new(), Vec::new());
    for _ in 0..count {
        let turn = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
        let place = Vec3::from([(); 3].map(|()| random.f32() * 10.0));
        indices.extend(triangles.iter().map(|corner| corner + positions.len() as u32));
        positions.extend(shape.iter().map(|&corner| (turn * corner + place).to_array()));
    }
    Mesh::new("", positions, indices)
}

fn leaves(count: u32) -> Mesh<'static> {
    let card = [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y].map(|corner| corner * 0.1);
    scattered(&card, &[0, 1, 2, 0, 2, 3], count)
}

#[test]
fn leaves_and_needles_thin_out_and_cover_as_much() {
    let spike = [Vec3::X * 0.005, Vec3::Y * 0.005, Vec3::ZERO, Vec3::Z];
    for source in [leaves(3000), scattered(&spike, &[0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3], 700)] {
        let mesh = optimized(&source, Requirements::default());
        assert_eq!(mesh.bounds, source.bounds);
        let coarse = mesh.lods.iter().position(|level| level.indices.len() < mesh.indices.len() / 12).unwrap();
        for level in &mesh.lods[..=coarse] {
            let share = area(&mesh, &level.indices) / area(&mesh, &mesh.indices);
            assert!((0.85..1.15).contains(&share), "{share}");
        }
        assert!(mesh.byte_len() < source.byte_len() * 3 / 2);
    }
}

#[test]
fn a_few_moved_vertices_do_not_widen_the_indices() {
    let (mut source, litter) = (terrain(252, |_| 0.0), leaves(380));
    let mut indices = source.indices.to_vec();
    indices.extend(litter.indices.to_vec().iter().map(|vertex| vertex + source.vertex_count() as u32));
    source = Mesh::new("", [&source.positions[..], &litter.positions].concat(), indices);
    assert_eq!(source.vertex_count(), 65_529);
    assert!(matches!(optimized(&source, Requirements::default()).indices, Indices::U16(_)));
}

#[test]
fn a_level_s_error_holds_when_a_clip_bends_the_mesh() {
    // A tube along x, whose far end a joint turns by a right angle.
    let mut source = terrain(24, |_| 0.0);
    let roll = |&[x, y, _]: &[f32; 3]| (Vec2::from_angle(y % 1.0 * TAU) * 0.02).extend(x).to_array();
    source.positions = source.positions.iter().map(roll).map(|[y, z, x]| [x, y, z]).collect();
    source.normals = Vec::new().into();
    bend(&mut source, |at| at.x, |_| 0.0);

    let mut content = SceneContent::default();
    let joints = ["root", "tip"].map(|name| content.scene.add_node(&Node::named(name)));
    let object =
        RenderObject::new(content.assets.add_mesh(source.clone()), content.assets.add_material(Material::new("")));
    let shown = [content.assets.add_render_object(object)];
    let mut limb = Node::named("limb").showing(&shown);
    limb.skin = Some(content.assets.add_skin(Skin::new("", joints.to_vec(), vec![Transform::IDENTITY.to_affine(); 2])));
    content.scene.add_node(&limb);
    let turn = Quat::from_rotation_z(FRAC_PI_2);
    let curve =
        Curve::rotation(Interpolation::Linear, vec![0.0, 1.0], vec![Quat::IDENTITY.to_array(), turn.to_array()]);
    let binding =
        Binding { curve: content.animations.add_curve(curve), target: Target::Node(joints[1], NodeProperty::Rotation) };
    content.animations.add_clip("bend", vec![binding]);

    let given = (source.indices.to_vec(), first_at_each(&source.positions));
    let mesh = with_levels(&source, given, Requirements::default(), &poses_of_meshes(&content)[0], &Default::default());
    let bent = |at: Vec3| at.lerp(turn * at, at.x);
    assert!(mesh.lods.len() >= 4);
    for level in &mesh.lods {
        let middles =
            corners(&mesh, &level.indices.to_vec()).into_iter().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
        let worst = middles.map(|(a, b)| bent(a).midpoint(bent(b)).distance(bent(a.midpoint(b)))).fold(0.0, f32::max);
        assert!(worst <= level.error, "{worst} is stated as {}", level.error);
    }
}

#[test]
fn a_flat_shaded_mesh_stays_flat_shaded_and_keeps_its_own_triangles() {
    let smooth = terrain(60, hills(&mut fastrand::Rng::with_seed(10)));
    let indices = smooth.indices.to_vec();
    let facing = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize();
    let mut source = smooth.gather(&indices, (0..indices.len() as u32).collect());
    let normals = corners(&smooth, &indices).into_iter().map(|triangle| PackedNormal::new(facing(triangle).into()));
    source.normals = normals.flat_map(|normal| [normal; 3]).collect();
    let has_facets = |mesh| Surface::new(mesh, first_at_each(&mesh.positions), true).facets.is_some();
    assert!(has_facets(&source) && !has_facets(&smooth));

    let mesh = optimized(&source, TEXTURED);
    assert!(mesh.indices.len() == indices.len() && mesh.levels().last().unwrap().0.len() / 3 <= 2 * MIN_TRIANGLES);
    let mean_turn = |indices: &Indices<'_>| {
        let indices = indices.to_vec();
        let facings = corners(&mesh, &indices).into_iter().flat_map(|triangle| [facing(triangle); 3]);
        let turns = facings.zip(&indices).map(|(own, &at)| own.distance(mesh.normals[at as usize].unpack().into()));
        turns.sum::<f32>() / indices.len() as f32
    };
    // Any other choice among a corner's normals would be as far off as neighbouring facets are from one another.
    let between_facets = source.normals.chunks(3).zip(source.normals.chunks(3).skip(2));
    let between_facets = between_facets.map(|(a, b)| Vec3::from(a[0].unpack()).distance(b[0].unpack().into()));
    let between_facets = between_facets.sum::<f32>() / (indices.len() / 3) as f32;
    let [full, halved] = [&mesh.indices, &mesh.lods[0].indices].map(mean_turn);
    assert!(full < 1e-3 && halved < between_facets * 0.65, "{full} {halved} {between_facets}");
}

#[test]
fn a_rough_surface_needs_less_detail_than_a_glossy_one() {
    let source = terrain(60, |at| (at.x * 50.0).sin() * (at.y * 40.0).sin() * 0.01);
    let [rough, glossy] = [0, 100].map(|gloss_percent| {
        optimized(&source, Requirements { gloss_percent, ..Requirements::default() }).lods[2].error
    });
    assert!(rough < glossy * 0.8, "{rough} {glossy}");
}
