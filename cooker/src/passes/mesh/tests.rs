use firepack::{Influences, MorphAttribute, MorphDelta, MorphTarget, Morphs, PackedNormal};
use glam::Vec3;

use super::*;

pub fn optimized(mesh: &Mesh<'_>, requirements: Requirements) -> Mesh<'static> {
    super::optimized(mesh, requirements, Some(&Poses::default()), &crate::Progress::default())
}

pub const TEXTURED: Requirements =
    Requirements { tangents_along: None, keeps_order: false, uv_sets_read: 1, gloss_percent: 100 };

/// A square of `cells` by `cells` from 0 to 1 in x and y, with smooth normals, lifted by `height`.
pub fn terrain(cells: u32, height: impl Fn(Vec2) -> f32) -> Mesh<'static> {
    let across = cells + 1;
    let points: Vec<Vec2> =
        (0..across * across).map(|n| Vec2::new((n % across) as f32, (n / across) as f32) / cells as f32).collect();
    let corners = (0..cells * cells).map(|cell| cell / cells * across + cell % cells);
    let indices = corners.flat_map(|at| [at, at + 1, at + across + 1, at, at + across + 1, at + across]).collect();
    let mut mesh = Mesh::new("", points.iter().map(|at| at.extend(height(*at)).into()).collect::<Vec<_>>(), indices);
    let slope = |at: Vec2, along: Vec2| (height(at + along * 1e-3) - height(at - along * 1e-3)) / 2e-3;
    mesh.normals =
        points.iter().map(|&at| PackedNormal::new([-slope(at, Vec2::X), -slope(at, Vec2::Y), 1.0])).collect();
    mesh.uv_sets = vec![UvSet::Float(points.iter().map(|at| [at.x, 1.0 - at.y]).collect())];
    mesh
}

pub fn hills(random: &mut fastrand::Rng) -> impl Fn(Vec2) -> f32 + use<> {
    let waves =
        [3.0, 7.0, 20.0].map(|pitch| (Vec2::from_angle(random.f32() * 6.3) * pitch, random.f32() * 0.3 / pitch));
    move |at| waves.iter().map(|(along, height)| along.dot(at).sin() * height).sum()
}

/// All that each triangle's corners hold, from the same corner whichever comes first.
fn triangles(mesh: &Mesh<'_>) -> Vec<[String; 3]> {
    let (uvs, sets) = (mesh.uv_sets[0].to_floats(), mesh.influence_sets());
    let corner = |vertex: u32| {
        let vertex = vertex as usize;
        let moves = (&mesh.influences[vertex * sets..][..sets], mesh.morphs.of_vertex(vertex));
        format!("{:?}", (mesh.positions[vertex], mesh.normals[vertex], uvs[vertex], moves))
    };
    let turned =
        |triangle: &[u32; 3]| (0..3).map(|first| [0, 1, 2].map(|next| corner(triangle[(first + next) % 3]))).min();
    mesh.indices.to_vec().as_chunks().0.iter().filter_map(turned).collect()
}

pub fn bend(mesh: &mut Mesh<'_>, weight_of: impl Fn(Vec3) -> f32, lift_of: impl Fn(Vec3) -> f32) {
    let influence = |at: &[f32; 3]| {
        let (mut set, weight) = ([Influences::default()], weight_of((*at).into()));
        Influences::pack(&mut [(0, 1.0 - weight), (1, weight)], &mut set);
        set[0]
    };
    mesh.influences = mesh.positions.iter().map(influence).collect();
    let lifts =
        mesh.positions.iter().map(|&at| [MorphDelta::new(0, MorphAttribute::Position, [0.0, 0.0, lift_of(at.into())])]);
    mesh.morphs = Morphs::new(vec![MorphTarget::new("lift")], lifts);
    mesh.update_bounds();
}

#[test]
fn optimizing_keeps_every_triangle_and_welds_only_what_is_alike() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..20 {
        let mut welded = terrain(random.u32(2..12), hills(&mut random));
        bend(&mut welded, |at| at.x, |at| (at.y - 0.5).max(0.0));
        let mut corners = welded.indices.to_vec();
        random.shuffle(corners.as_chunks_mut::<3>().0);
        let mut soup = welded.gather(&corners, (0..corners.len() as u32).collect());
        // One corner differs from its twins in its morph alone.
        let odd_one = corners.iter().position(|&vertex| {
            !welded.morphs.of_vertex(vertex as usize).is_empty()
                && corners.iter().filter(|&&other| other == vertex).count() > 1
        });
        let first_delta = soup.morphs.starts[odd_one.unwrap()] as usize;
        soup.morphs.deltas.to_mut()[first_delta].offset[0] = 0.25;

        let keeps_order = round % 2 == 0;
        let cooked = optimized(&soup, Requirements { keeps_order, ..TEXTURED });
        assert_eq!(cooked.vertex_count(), welded.vertex_count() + 1);
        let [mut before, mut after] = [&soup, &cooked].map(triangles);
        if !keeps_order {
            before.sort();
            after.sort();
        }
        assert_eq!(before, after);
    }
}

#[test]
fn ordering_helps_the_vertex_cache() {
    let mut mesh = terrain(40, |_| 0.0);
    let mut indices = mesh.indices.to_vec();
    fastrand::Rng::with_seed(2).shuffle(indices.as_chunks_mut::<3>().0);
    mesh.indices = firepack::Indices::compact(indices, mesh.vertex_count());
    let misses =
        |mesh: &Mesh<'_>| meshopt::analyze_vertex_cache(&mesh.indices.to_vec(), mesh.vertex_count(), 16, 0, 0).acmr;
    assert!(misses(&mesh) > 2.5 && misses(&optimized(&mesh, TEXTURED)) < 0.85);
}

#[test]
fn triangles_without_area_go_unless_a_morph_opens_them() {
    let corners = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]];
    let mut mesh = Mesh::new("", corners.clone(), vec![0, 0, 1, 0, 1, 2, 0, 3, 1]);
    assert_eq!(optimized(&mesh, TEXTURED).triangle_count(), 1);
    let opens = (0..4).map(|vertex| (vertex == 3).then(|| MorphDelta::new(0, MorphAttribute::Position, [1.0; 3])));
    mesh.morphs = Morphs::new(vec![MorphTarget::new("")], opens);
    assert_eq!(optimized(&mesh, TEXTURED).triangle_count(), 2);
    assert_eq!(optimized(&Mesh::new("", corners, vec![1, 1, 1]), TEXTURED).triangle_count(), 1);
}

struct Reference<'a>(&'a Mesh<'a>, Vec<u32>, Vec<[f32; 4]>);

impl bevy_mikktspace::Geometry for Reference<'_> {
    fn num_faces(&self) -> usize {
        self.1.len() / 3
    }
    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }
    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.positions[self.1[face * 3 + corner] as usize]
    }
    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.normals[self.1[face * 3 + corner] as usize].unpack()
    }
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.0.uv_sets[0].to_floats()[self.1[face * 3 + corner] as usize]
    }
    fn set_tangent(&mut self, tangent: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        self.2[face * 3 + corner] = tangent.unwrap().tangent_encoded();
    }
}

#[test]
fn tangents_are_mikktspaces_with_green_up_and_split_at_a_mirror() {
    let flat = with_tangents(&terrain(1, |_| 0.0), 0).unwrap();
    assert!(glam::Vec4::from(flat.tangents[0].unpack()).abs_diff_eq([1.0, 0.0, 0.0, 1.0].into(), 1e-3));

    let mut mesh = terrain(16, hills(&mut fastrand::Rng::with_seed(3)));
    mesh.uv_sets =
        vec![UvSet::Float(mesh.positions.iter().map(|[x, y, _]| [(x - 0.5).abs() * (1.0 + y), y * y]).collect())];
    let mut reference = Reference(&mesh, mesh.indices.to_vec(), vec![[0.0; 4]; mesh.indices.len()]);
    bevy_mikktspace::generate_tangents(&mut reference).unwrap();
    let made = with_tangents(&mesh, 0).unwrap();
    assert_eq!(made.vertex_count(), mesh.vertex_count() + 17);
    for (vertex, [x, y, z, w]) in made.indices.to_vec().into_iter().zip(reference.2) {
        let found = glam::Vec4::from(made.tangents[vertex as usize].unpack());
        assert!(found.abs_diff_eq([x, y, z, -w].into(), 2e-3), "{found} for {:?}", [x, y, z, -w]);
    }
}

#[test]
fn uvs_are_rounded_only_within_a_quarter_texel() {
    let (mut random, mut rounded) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..300 {
        let (span, texels) = (2_f32.powf(random.f32() * 12.0 - 4.0), (256 << random.u32(0..6)) as f32);
        let uvs: Vec<[f32; 2]> = (0..50).map(|_| [(random.f32() - 0.3) * span, 0.25]).collect();
        let mut set = UvSet::Float(uvs.clone().into());
        quantize(&mut set, texels);
        rounded += usize::from(matches!(set, UvSet::Quantized { .. }));
        for (found, wanted) in set.to_floats().iter().zip(&uvs) {
            assert!((found[0] - wanted[0]).abs() * texels <= 0.26 && found[1] == wanted[1]);
        }
    }
    assert!((100..280).contains(&rounded), "{rounded}");
}

/// The furthest that any vertex of a terrain is from what a level shows at the same place, where `seen` says where
/// each vertex seems to be.
fn worst_stray(mesh: &Mesh<'_>, level: &[u32], seen: impl Fn(usize) -> Vec3) -> f32 {
    let flat = |vertex: usize| Vec3::from(mesh.positions[vertex]).truncate();
    let stray = |vertex: usize| {
        let at_vertex = |triangle: &[u32; 3]| {
            let corners = triangle.map(|corner| corner as usize);
            let [a, b, c] = corners.map(|corner| flat(corner) - flat(vertex));
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let shares = areas / areas.element_sum();
            (shares.min_element() > -1e-4).then(|| (0..3).map(|n| seen(corners[n]) * shares[n]).sum::<Vec3>())
        };
        let shown = level.as_chunks().0.iter().filter_map(at_vertex);
        shown
            .map(|point| point.distance(seen(vertex)))
            .reduce(f32::min)
            .expect("a level leaves no hole, even at the border")
    };
    (0..mesh.vertex_count()).map(stray).fold(0.0, f32::max)
}

#[test]
fn levels_stray_no_further_than_they_say() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..16 {
        let (shape, warp) = (hills(&mut random), hills(&mut random));
        let mut source = terrain(32, |at| if round % 4 == 0 { shape(at) } else { shape(at) * 0.02 });
        match round % 4 {
            1 => {
                source.uv_sets =
                    vec![UvSet::Float(source.positions.iter().map(|&[x, y, _]| [x + warp([x, y].into()), y]).collect())]
            }
            2 => bend(&mut source, |at| ((at.x - 0.4) * 5.0).clamp(0.0, 1.0), |_| 0.0),
            3 => bend(&mut source, |_| 0.0, |at| (0.15 - at.truncate().distance(Vec2::splat(0.5))).max(0.0)),
            _ => {}
        }
        let mesh = optimized(&source, TEXTURED);
        let uvs = mesh.uv_sets[0].to_floats();
        // Where its piece of the texture belongs, with the second joint moved by a quarter and the morph at full weight.
        let seen = |vertex: usize| {
            let by_joint = mesh.influences.get(vertex).map_or(0.0, |set| {
                (0..4).filter(|&n| set.joints[n] == 1).map(|n| f32::from(set.weights[n]) / 65535.0 * 0.25).sum()
            });
            let by_morph: f32 = mesh.morphs.of_vertex(vertex).iter().map(|delta| delta.offset[2]).sum();
            Vec2::from(uvs[vertex]).extend(mesh.positions[vertex][2] + by_joint + by_morph)
        };
        // The border has 128 edges, and stays in place until there is little else left.
        let levels: Vec<_> = mesh.lods.iter().filter(|level| level.indices.len() / 3 > 200).collect();
        assert!(levels.len() >= 2, "round {round}");
        for level in levels {
            let worst = worst_stray(&mesh, &level.indices.to_vec(), seen);
            assert!(worst <= level.error + 1e-6, "round {round}: {worst} is stated as {}", level.error);
            assert!(level.error < 0.5);
        }
    }
}

#[test]
fn a_painted_spot_is_not_simplified_away_for_free() {
    let mut mesh = terrain(32, |_| 0.0);
    mesh.colors =
        mesh.positions.iter().map(|[x, y, _]| [((x * 32.0) as u16 % 2 * ((y * 32.0) as u16 % 2)) * 65535; 4]).collect();
    assert!(optimized(&mesh, TEXTURED).lods.iter().all(|level| level.error > 1.0 / 32.0));
    assert!(optimized(&terrain(32, |_| 0.0), TEXTURED).lods[0].error < 0.005);
}

#[test]
fn a_mesh_that_is_all_seams_gets_levels_too() {
    let smooth = terrain(24, hills(&mut fastrand::Rng::with_seed(6)));
    let corners = smooth.indices.to_vec();
    let mut faceted = smooth.gather(&corners, (0..corners.len() as u32).collect());
    let normal = |[a, b, c]: [Vec3; 3]| [PackedNormal::new((b - a).cross(c - a).into()); 3];
    faceted.normals = faceted.positions.as_chunks().0.iter().flat_map(|at| normal(at.map(Vec3::from))).collect();
    let mesh = optimized(&faceted, TEXTURED);
    let level = &mesh.lods[2];
    assert!(level.indices.len() <= mesh.indices.len() / 8);
    assert!(worst_stray(&mesh, &level.indices.to_vec(), |vertex| mesh.positions[vertex].into()) <= level.error);
}

#[test]
fn welding_sees_a_difference_in_any_of_many_streams() {
    for different_set in 0..Mesh::MAX_UV_SETS {
        let mut mesh = Mesh::new("", vec![[0.0; 3]; 4], vec![0, 1, 2]);
        mesh.uv_sets = vec![UvSet::Float(vec![[0.0; 2]; 4].into()); Mesh::MAX_UV_SETS];
        mesh.uv_sets[different_set] = UvSet::Float(vec![[0.0; 2], [0.0; 2], [1.0; 2], [1.0; 2]].into());
        assert_eq!(
            vertices::weld_remap(&mesh, &places::first_at_each(&mesh.positions)),
            [0, 0, 2, 2],
            "set {different_set}"
        );
    }
}
