//! Rays from pixels, and what they meet.

use firepack::*;
use fireplay::{Camera, Ray, RayHit, RayTarget, Result};
use glam::{Affine3A, Quat, Vec3};

use crate::figure::*;

fn cast(stage: &Stage, ray: Ray, target: RayTarget) -> Option<RayHit> {
    stage.world.cast_ray(&ray, target, |_, _| true).unwrap()
}

fn down(x: f32, z: f32) -> Ray {
    Ray::new([x, 50.0, z], [0.0, -3.0, 0.0])
}

/// A floor of `side` squares each way, whose height is a tenth of x.
fn slope(side: u32) -> CollisionMesh<'static> {
    let corners = (0..(side + 1).pow(2)).map(|at| [at % (side + 1), at / (side + 1)].map(|it| it as f32));
    let squares = (0..side * side).map(|square| square / side * (side + 1) + square % side);
    let triangles = squares.flat_map(|at| [[at, at + side + 1, at + 1], [at + 1, at + side + 1, at + side + 2]]);
    CollisionMesh::new(
        CollisionShape::Triangles,
        Vec::from_iter(corners.map(|[x, z]| [x, x / 10.0, z])),
        Vec::from_iter(triangles),
    )
}

fn with_colliders(side: u32, nodes: &[NodeId]) -> SceneContent<'static> {
    let mut content = figure();
    content.assets.collision_meshes.push(slope(side));
    content.assets.colliders.extend(nodes.iter().map(|&node| Collider::new(node, CollisionMeshId(0))));
    content
}

#[test]
fn no_ray_slips_between_a_collider_s_triangles() -> Result<()> {
    let mut stage = Stage::new(with_colliders(37, &[ROCK]));
    let place =
        Affine3A::from_scale_rotation_translation(Vec3::new(2.0, 3.0, -0.5), Quat::from_rotation_y(0.7), Vec3::ONE);
    for place in [Affine3A::IDENTITY, place] {
        stage.steer().set_transform(place.to_cols_array_2d())?;
        for (x, z) in (0..73 * 73).map(|at| ((at % 73 + 1) as f32 / 2.0, (at / 73 + 1) as f32 / 2.0)) {
            let point = place.transform_point3(Vec3::new(x, x / 10.0, z));
            let hit = cast(&stage, down(point.x, point.z), RayTarget::Colliders).unwrap();
            assert_near(hit.position, point.into());
            assert!((hit.distance - (50.0 - point.y)).abs() < 1e-4);
            assert_near(
                hit.normal,
                (place.matrix3.inverse().transpose() * Vec3::new(-0.1, 1.0, 0.0)).normalize().into(),
            );
        }
    }
    Ok(())
}

#[test]
fn the_nearest_collider_that_passes_the_filter_is_hit_where_it_is_posed() -> Result<()> {
    let mut stage = Stage::new(with_colliders(1, &[ROCK, LEG]));
    let model = stage.world.model(stage.pack)?;
    assert_eq!([model.find_collider("leg"), model.find_collider("hand")], [Some(model.colliders()[1]), None]);
    let lower = stage.world.spawn_subtree(stage.pack, ROCK, at([0.0, -5.0, 0.0]))?;
    assert_eq!(Vec::from_iter(stage.world.instance(lower)?.colliders().map(|collider| collider.node)), [ROCK]);
    stage.steer().play(UP)?.seek(1.0).set_visible(false);

    let height_of = |wanted: &dyn Fn(_, _) -> bool, length| {
        let hit = stage.world.cast_ray(&down(0.0, 0.5).within(length), RayTarget::Colliders, wanted).unwrap()?;
        Some((hit.node, hit.position[1]))
    };
    assert_eq!(height_of(&|_, _| true, 99.0), Some((LEG, 1.0)));
    assert_eq!(height_of(&|_, node| node != LEG, 99.0), Some((ROCK, 0.0)));
    assert_eq!(height_of(&|instance, _| instance == lower, 99.0), Some((ROCK, -5.0)));
    assert_eq!(height_of(&|_, _| true, 48.0), None);
    assert_eq!(cast(&stage, down(1.5, 0.5), RayTarget::Colliders), None);
    let from_below = cast(&stage, Ray::new([0.5, -9.0, 0.5], [0.0, 1.0, 0.0]), RayTarget::Colliders).unwrap();
    assert!(from_below.instance == lower && from_below.normal[1] < -0.9);

    for bad in [Ray::new([0.0; 3], [0.0; 3]), Ray::new([f32::NAN; 3], [1.0; 3]), down(0.0, 0.0).within(f32::NAN)] {
        assert_refused(stage.world.cast_ray(&bad, RayTarget::Boxes, |_, _| true), "no direction");
    }
    Ok(())
}

#[test]
fn boxes_follow_parts_and_joints() -> Result<()> {
    let mut content = figure();
    let corners = vec![[4.0, 0.0, 0.0], [5.0, 1.0, 1.0], [8.0, 0.0, 0.0], [9.0, 1.0, 1.0]];
    let mut body = Mesh::new("", corners, vec![0, 1, 2, 1, 2, 3]);
    body.influences =
        [0, 0, 1, 1].map(|joint| Influences { joints: [joint, 0, 0, 0], weights: [65535, 0, 0, 0] }).to_vec().into();
    body.update_bounds();
    let object = RenderObject::new(content.assets.add_mesh(body), MaterialId(0));
    let shown = [content.assets.add_render_object(object)];
    let mut node = Node::named("body").showing(&shown);
    node.skin = Some(content.assets.add_skin(Skin::new("", vec![HIPS, LEG], vec![at([0.0; 3]); 2])));
    content.scene.add_node(&node);
    let mut stage = Stage::new(content);
    stage.steer().play(WAVE)?.seek(2.0);

    let node_at = |stage: &Stage, x, z| cast(stage, down(x, z), RayTarget::Boxes).map(|hit| hit.node);
    let found = [(0.5, 0.5), (0.5, 2.5), (4.5, 0.5), (8.5, 2.5), (6.5, 1.5)].map(|(x, z)| node_at(&stage, x, z));
    assert_eq!(found, [Some(ROCK), Some(HAND), Some(HIPS), Some(LEG), None]);
    let side = cast(&stage, Ray::new([0.5, 0.5, 0.5], [1.0, 0.0, 0.0]), RayTarget::Boxes).unwrap();
    assert_eq!((side.node, side.distance, side.normal), (HIPS, 3.5, [-1.0, 0.0, 0.0]));
    stage.steer().set_node_visible(ROCK, false)?;
    assert_eq!(node_at(&stage, 0.5, 0.5), None);
    Ok(())
}

#[test]
fn a_ray_runs_from_the_near_plane_to_the_far_one_through_its_point() -> Result<()> {
    let lens = Projection::Perspective { y_fov: 90_f32.to_radians(), aspect: None, near: 1.0, far: Some(5.0) };
    let ray = Camera::new(at([0.0, 0.0, 10.0]), lens).ray([200, 100], [200.0, 0.0])?;
    assert_near(ray.origin, [2.0, 1.0, 9.0]);
    assert_near(Vec3::from(ray.origin) + Vec3::from(ray.direction) * ray.length, [10.0, 5.0, 5.0]);
    let lens = Projection::Orthographic { half_width: 1.0, half_height: 3.0, near: -1.0, far: 5.0 };
    let ray = Camera::new(at([0.0; 3]), lens).ray([200, 100], [0.0, 75.0])?;
    assert_eq!(ray, Ray::new([-6.0, -1.5, 1.0], [0.0, 0.0, -1.0]).within(6.0));

    let camera = |y_fov| Camera::look_at([1.0; 3], [0.0; 3], y_fov);
    assert_refused(camera(60.0).ray([9; 2], [0.0; 2]), "for 60 degrees, give 1.047");
    assert_refused(camera(1.0).ray([9, 0], [0.0; 2]), "no point");
    Ok(())
}
