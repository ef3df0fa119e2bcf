//! Labels, names, the hierarchy, lights, cameras and hot reload.

use std::f32::consts::PI;

use bevy::camera::ScalingMode;
use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::gltf::*;
use bevy::image::CompressedImageFormats;
use bevy::light::NotShadowCaster;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use bevy_firepack::FirepackPlugin;
use firepack::{Light, LightKind, Material, Node, SceneContent};

use crate::game::Game;
use crate::samples::{add_object, add_shown, golden, square};

fn ship() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    (content.scene.name, content.scene.extras) = ("sea".into(), r#"{"depth":9}"#.into());
    let mut canvas = Material::new("canvas");
    canvas.extras = r#"{"burns":true}"#.into();
    let sail = add_object(&mut content, "sail", square(), canvas);
    content.assets.render_objects[0].extras = r#"{"area":4}"#.into();
    let mut hull = Node::named("hull").at(firepack::Transform::from_translation([1.0, 0.0, 0.0]));
    hull.extras = r#"{"crew":3}"#;
    let hull = content.scene.add_node(&hull);
    let mut mast =
        Node::named("mast").under(hull).at(firepack::Transform::from_translation([0.0, 2.0, 0.0])).showing(&sail);
    (mast.visible, mast.casts_shadow) = (false, false);
    content.scene.add_node(&mast);
    content.scene.add_node(&Node::named("").under(hull));
    content
}

#[test]
fn a_scene_has_the_entities_and_components_of_a_gltf_one() {
    let mut game = Game::new();
    game.write("ship.pack", &ship());
    let scene = game.load("ship.pack#Scene0");
    game.spawn(scene);

    for (child, parent) in [("hull", "sea"), ("mast", "hull"), ("GltfNode2", "hull"), ("sail.canvas", "mast")] {
        assert_eq!(game.get::<ChildOf>(child).parent(), game.named(parent));
    }
    assert_eq!(game.get::<GlobalTransform>("sail.canvas").translation(), Vec3::new(1.0, 2.0, 0.0));
    assert_eq!(game.get::<GltfSceneExtras>("sea").value, r#"{"depth":9}"#);
    assert_eq!(game.get::<GltfExtras>("hull").value, r#"{"crew":3}"#);
    assert_eq!(game.get::<GltfMeshExtras>("sail.canvas").value, r#"{"area":4}"#);
    assert_eq!(game.get::<GltfMaterialExtras>("sail.canvas").value, r#"{"burns":true}"#);
    assert_eq!(game.get::<GltfMeshName>("sail.canvas").0, "sail");
    assert_eq!(game.get::<GltfMaterialName>("sail.canvas").0, "canvas");
    assert_eq!(["hull", "mast"].map(|name| *game.get::<Visibility>(name)), [Visibility::Inherited, Visibility::Hidden]);
    assert!(game.try_get::<NotShadowCaster>("sail.canvas").is_some());
    assert!(game.try_get::<GltfExtras>("mast").is_none() && game.try_get::<AnimationPlayer>("hull").is_none());
}

#[test]
fn the_root_asset_finds_by_name_what_the_labels_load() {
    let mut game = Game::new();
    let handle = game.show("ship.pack", &ship());
    let scene: Handle<WorldAsset> = game.load("ship.pack#Scene0");
    let (mast, sail) = (game.load::<GltfNode>("ship.pack#Node1"), game.load::<GltfMesh>("ship.pack#Mesh0"));
    let (mesh, canvas) = (game.load("ship.pack#Mesh0/Primitive0"), game.load::<GltfMaterial>("ship.pack#Material0"));
    let standard: Handle<StandardMaterial> = game.load("ship.pack#Material0/std");

    let root = game.asset(&handle);
    assert_eq!((&root.named_scenes["sea"], root.default_scene.as_ref()), (&scene, Some(&scene)));
    assert_eq!((&root.named_nodes["mast"], &root.named_meshes["sail"]), (&mast, &sail));
    assert_eq!(root.named_materials["canvas"], canvas);
    assert_eq!(game.asset(&root.named_nodes["hull"]).children, root.nodes[1..]);
    assert_eq!(game.asset(&mast).mesh.as_ref(), Some(&sail));
    assert_eq!([&game.asset(&sail).primitives[0].mesh, &game.get::<Mesh3d>("sail.canvas").0], [&mesh; 2]);
    assert_eq!(game.get::<MeshMaterial3d<StandardMaterial>>("sail.canvas").0, standard);
    assert_eq!((game.asset(&canvas).metallic, game.asset(&canvas).cull_mode), (1.0, Some(Face::Back)));
}

#[test]
fn sheared_mirrored_and_flat_nodes_keep_their_matrices() {
    let columns = [
        [[1.0, 0.2, 0.0], [0.9, 2.0, 0.1], [0.3, -0.7, 0.5], [4.0, 5.0, 6.0]],
        [[-1.0, 0.0, 0.0], [0.5, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]],
        [[1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 1.0], [0.0; 3]],
    ];
    let (mut content, mut game) = (SceneContent::default(), Game::new());
    for (index, matrix) in columns.iter().enumerate() {
        let shown = add_object(&mut content, &index.to_string(), square(), Material::new(""));
        let parent = content.scene.add_node(&Node::named("").at(firepack::Transform::from_affine(matrix)));
        content.scene.add_node(&Node::named("").under(parent).showing(&shown));
    }
    game.show("sheared.pack", &content);
    for (index, matrix) in columns.iter().enumerate() {
        let found = game.get::<GlobalTransform>(&index.to_string()).affine();
        assert!(found.abs_diff_eq(Affine3A::from_cols_array_2d(matrix), 1e-5), "{index}: {found}");
    }
    assert_eq!(["0", "1"].map(|name| game.material(name).cull_mode), [Some(Face::Back), Some(Face::Front)]);
}

fn studio() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    let spot = LightKind::Spot { inner_angle: 0.2, outer_angle: 0.4 };
    for (name, kind) in [("sun", LightKind::Directional), ("bulb", LightKind::Point), ("spot", spot)] {
        let (mut light, mut node) = (Light::new(name, kind, 3.0), Node::named(""));
        (light.color, light.range, light.casts_shadows) = ([1.0, 0.5, 0.25], Some(7.0), name != "bulb");
        node.light = Some(content.assets.add_light(light));
        content.scene.add_node(&node);
    }
    let wide = firepack::Projection::Perspective { y_fov: 1.2, aspect: Some(2.0), near: 0.5, far: Some(50.0) };
    let plan = firepack::Projection::Orthographic { half_width: 3.0, half_height: 2.0, near: 1.0, far: 9.0 };
    for (name, projection) in [("wide", wide), ("plan", plan)] {
        let mut node = Node::named(name);
        node.camera = Some(content.assets.add_camera(firepack::Camera::new("", projection)));
        content.scene.add_node(&node);
    }
    content
}

#[test]
fn lights_are_in_lux_and_lumens_and_get_shadow_maps_on_request() {
    for shadow_maps in [false, true] {
        let mut game = Game::with(CompressedImageFormats::NONE, FirepackPlugin { shadow_maps });
        game.show("studio.pack", &studio());
        let (sun, bulb) = (game.get::<DirectionalLight>("sun"), game.get::<PointLight>("bulb"));
        let spot = game.get::<SpotLight>("spot");
        assert_eq!((sun.illuminance, sun.color), (3.0, Color::linear_rgb(1.0, 0.5, 0.25)));
        assert_eq!((bulb.intensity, bulb.range), (12.0 * PI, 7.0));
        assert_eq!((spot.intensity, spot.inner_angle, spot.outer_angle), (12.0 * PI, 0.2, 0.4));
        let enabled = [sun.shadow_maps_enabled, bulb.shadow_maps_enabled, spot.shadow_maps_enabled];
        assert_eq!(enabled, [shadow_maps, false, shadow_maps]);
    }
}

#[test]
fn cameras_keep_their_lenses_and_only_the_first_is_active() {
    let mut game = Game::new();
    game.show("studio.pack", &studio());
    let (Projection::Perspective(wide), Projection::Orthographic(plan)) = (game.get("wide"), game.get("plan")) else {
        panic!("the projections are of the wrong kinds");
    };
    assert_eq!(
        [wide.fov, wide.aspect_ratio, wide.near, wide.far, plan.near, plan.far],
        [1.2, 2.0, 0.5, 50.0, 1.0, 9.0]
    );
    assert!(matches!(plan.scaling_mode, ScalingMode::FixedHorizontal { viewport_width: 6.0 }));
    assert_eq!(["wide", "plan"].map(|name| game.get::<Camera>(name).is_active), [true, false]);
}

#[test]
fn the_settings_of_the_gltf_loader_apply() {
    let (mut content, mut game) = (studio(), Game::new());
    add_shown(&mut content, "square", square(), Material::new(""));
    game.show_with("studio.pack", &content, |settings| {
        (settings.load_cameras, settings.load_lights) = (false, false);
        settings.convert_coordinates = Some(GltfConvertCoordinates { rotate_scene_entity: true, rotate_meshes: true });
    });
    assert!(game.try_get::<Camera>("wide").is_none() && game.all_named("sun").is_empty());
    let corner = game.mesh("square").attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap()[1];
    assert_eq!(corner, [-1.0, -1.0, 0.0]);
    assert_eq!(game.get::<GlobalTransform>("square").transform_point(corner.into()), Vec3::new(-1.0, -1.0, 0.0));
    assert_eq!(game.get::<GlobalTransform>("wide").forward(), Dir3::Z);

    let mut game = Game::new();
    game.show_with("studio.pack", &content, |settings| settings.load_meshes = bevy::asset::RenderAssetUsages::empty());
    assert!(game.all_named("square").is_empty() && game.try_get::<Camera>("wide").is_some());
}

#[test]
fn every_node_of_the_golden_packs_is_spawned() {
    for name in ["assembled.pack", "clusters.pack", "everything.pack", "level.pack", "sunny.pack"] {
        let (file, mut game) = (firepack::PackFile::read(golden(name)).unwrap(), Game::new());
        let content = file.open().unwrap().verify().unwrap();
        game.show(name, &content);
        assert!(content.scene.nodes().all(|node| node.name.is_empty() || !game.all_named(node.name).is_empty()));
        let world = game.app.world_mut();
        let drawn: usize = content.scene.nodes().map(|node| node.render_objects.len()).sum();
        assert_eq!(world.query::<&Mesh3d>().iter(world).count(), drawn, "{name}");
    }
}

#[test]
fn a_spawned_scene_follows_its_file_and_outlives_a_damaged_one() {
    let (mut content, mut game) = (ship(), Game::new());
    game.write("ship.pack", &content);
    let scene = game.load("ship.pack#Scene0");
    game.spawn(scene);

    content.scene.add_node(&Node::named("anchor"));
    game.write("ship.pack", &content);
    game.run_until(|game| !game.all_named("anchor").is_empty());
    assert_eq!(game.all_named("hull").len(), 1);

    let (root, server) = (game.load::<Gltf>("ship.pack"), game.server());
    std::fs::write(game.path("ship.pack"), "half a file").unwrap();
    game.run_until(|_| server.load_state(&root).is_failed());
    assert_eq!(game.mesh("sail.canvas").count_vertices(), 4);

    content.scene.add_node(&Node::named("flag"));
    game.write("ship.pack", &content);
    game.run_until(|game| !game.all_named("flag").is_empty());
}
