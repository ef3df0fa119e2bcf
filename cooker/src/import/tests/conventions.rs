//! Artists' levels of detail and colliders.

use firepack::CollisionShape;

use super::fbx_file::*;
use super::*;

fn folder() -> Folder {
    let mut folder = Folder::new();
    (folder.options.artist_lods, folder.options.colliders) = (true, true);
    folder
}

/// Roots that all show the one triangle.
fn named(names: &[&str]) -> Gltf {
    let nodes = names.iter().map(|name| json!({ "name": name, "mesh": 0 }));
    Gltf::triangle().with("/nodes", nodes.collect::<Value>()).with("/scenes/0/nodes", Vec::from_iter(0..names.len()))
}

/// For each mesh, how many triangles with an area each level has.
fn triangles(content: &SceneContent<'_>) -> Vec<Vec<usize>> {
    let count = |indices: Vec<u32>| indices.chunks(3).filter(|it| it[0] != it[1]).count();
    content.assets.meshes.iter().map(|mesh| mesh.levels().map(|(it, _)| count(it.to_vec())).collect()).collect()
}

#[test]
fn without_the_settings_everything_is_drawn_and_a_note_says_so() {
    let outcome = named(&["Rock_LOD0", "Rock_LOD1", "UCX_Rock"]).import();
    assert!(["--artist-lods", "--colliders", "UCX_Rock"].iter().all(|it| outcome.warnings[0].message.contains(it)));
    assert!(outcome.warned(&["unused-convention"]).scene.nodes().all(|node| node.render_objects.len() == 1));
    named(&["Rock_LOD0", "Melod1", "Melod2", "proto-color", "LUCX_"]).import().clean();
}

#[test]
fn colliders_are_welded_shared_and_not_drawn() {
    let mut model = named(&["Wall", "kit:UCX_Wall_01", "Floor-col", "Roof-colonly.001", "Ball-convcolonly"]);
    model.positions(&[TRIANGLE, [TRIANGLE[2], TRIANGLE[1], [1.0, 1.0, 0.0]]].concat());
    let content = model.import_in(&folder()).clean();
    let assets = &content.assets;
    let found = assets.colliders.iter().map(|it| (it.node.0, assets.collision_meshes[it.mesh.index()].shape));
    let (convex, concave) = (CollisionShape::Convex, CollisionShape::Triangles);
    assert_eq!(found.collect::<Vec<_>>(), [(1, convex), (2, concave), (3, concave), (4, convex)]);
    assert_eq!(
        (assets.collision_meshes.len(), &*assets.collision_meshes[0].triangles),
        (2, &[[0, 1, 2], [2, 1, 3]][..])
    );
    assert_eq!(content.scene.nodes().map(|node| node.render_objects.len()).collect::<Vec<_>>(), [1, 0, 0, 0, 0]);

    let (folder, level) = (folder(), "Model M m.gltf\nModel N n.gltf\nEntity a model N\nEntity b model M");
    folder.write("m.gltf", model.text()).write("n.gltf", named(&["x-col", "x"]).text());
    let content = folder.import("level.scene", level).clean();
    let last = content.assets.colliders[4];
    assert_eq!(content.scene.node(last.node).unwrap().name, "Ball-convcolonly");
    assert_eq!(content.assets.collision_meshes[last.mesh.index()].shape, convex);
}

#[test]
fn levels_become_one_thing_with_a_mesh_for_each_material() {
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 0 0 2\n\
               o Tree_LOD2\nusemtl Card\nf 1 2 3\no Tree_LOD0\nusemtl Bark\nf 1 2 4 3\nusemtl Leaf\nf 1 2 5\n\
               o Tree_LOD1\nusemtl Bark\nf 1 2 3\n";
    let mut folder = folder();
    let content = folder.write("a.mtl", "newmtl Bark\nnewmtl Leaf\nnewmtl Card\n").import("a.obj", obj).clean();
    assert_eq!(
        (tree(&content), triangles(&content)),
        (vec![("Tree", None)], vec![vec![2, 1, 0], vec![1, 0, 0], vec![0, 0, 1]])
    );
    let switches = |mesh: &Mesh<'_>| (mesh.bounds, mesh.lods.iter().map(|lod| lod.error).collect::<Vec<_>>());
    assert!(content.assets.meshes.iter().all(|mesh| switches(mesh) == switches(first_mesh(&content))));
    // The tip of the leaf is the one sample in ten that does not count, and the lost corner of the bark comes next.
    assert_near([first_mesh(&content).lods[0].error, 0.0, 0.0], [0.5_f32.sqrt(), 0.0, 0.0]);

    folder.options.lods = false;
    assert_eq!(triangles(&folder.import("a.obj", obj).clean()), [[2], [1]]);
}

#[test]
fn copies_share_their_meshes_and_levels_side_by_side_are_brought_together() {
    let mut model = named(&["Rock_LOD0", "Rock_LOD1", "Rock_LOD0.001", "rock", "Rock_lod1.001"]);
    model
        .set("/nodes/1/translation", [5, 0, 0])
        .set("/nodes/2/translation", [0, 9, 0])
        .set("/nodes/4/translation", [0, 9, 0]);
    let content = model.import_in(&folder()).clean();
    assert_eq!(tree(&content), [("Rock", None), ("Rock.001", None), ("rock", None)]);
    assert_eq!((triangles(&content), first_mesh(&content).bounds.max), (vec![vec![1, 1], vec![1]], [1.0, 1.0, 0.0]));
}

#[test]
fn the_first_level_may_lack_its_suffix_hold_the_others_or_be_hidden() {
    for first in ["Rock", "Rock_LOD0"] {
        let mut model = named(&[first, "Rock_LOD1", "Rock_LOD2"]);
        for _ in 0..2 {
            let content = model.import_in(&folder()).clean();
            assert_eq!((tree(&content), triangles(&content)), (vec![("Rock", None)], vec![vec![1; 3]]));
            model.set("/scenes/0/nodes", [0]).set("/nodes/0/children", [1]).set("/nodes/1/children", [2]);
        }
    }
    let mut fbx = Fbx::new();
    for (name, items) in [("Rock_LOD0", "Visibility=0"), ("Rock_LOD1", "")] {
        let level = fbx.node(name, 0, items);
        fbx.square(level, "");
    }
    assert!(node(&folder().import("a.fbx", fbx.text()).clean(), "Rock").visible);
}

#[test]
fn a_level_that_finds_no_group_is_named() {
    let outcome = named(&["Rock_LOD0.001", "Rock_LOD1", "Bush_LOD2"]).import_in(&folder());
    assert_eq!((&*outcome.warnings[0].place, outcome.warnings[0].count), ("node \"Rock_LOD1\"", 1));
    outcome.warned(&["broken-convention"]);
}

#[test]
fn a_part_that_moves_keeps_its_own_levels_or_stops_the_merging() {
    let mut car = named(&["Wheel_LOD0", "Car_LOD0", "Wheel_LOD1", "Car_LOD1"]).with("/scenes/0/nodes", [1, 3]);
    car.set("/nodes/1/children", [0]).set("/nodes/3/children", [2]).clip(
        gltf_animation::path("scale"),
        &[1.0],
        &[[2.0; 3]],
    );
    assert_eq!(tree(&car.import_in(&folder()).clean()), [("Car", None), ("Wheel", Some(0))]);
    car.set("/nodes/0/name", "Wheel").set("/nodes/2/name", "Wheel");
    let content = car.import_in(&folder()).warned(&["broken-convention"]);
    assert_eq!((tree(&content), triangles(&content)), (vec![("Car", None), ("Wheel", Some(0))], vec![vec![1]]));
}

#[test]
fn a_coarser_skin_is_rebound_to_the_first_ones_joints() {
    let mut rig = character::rig(|_| 1.0).with("/nodes/5/name", "Body_LOD0").with("/scenes/0/nodes", [0, 5, 6]);
    let skin = rig.add("skins", json!({ "joints": [3] }));
    rig.add("nodes", json!({ "name": "Body_LOD1", "mesh": 0, "skin": skin }));
    let content = rig.import_in(&folder()).clean();
    let joints: Vec<_> = first_mesh(&content).influences.iter().map(|set| set.joints[0]).collect();
    assert_eq!((joints, node(&content, "Body").skin.map(|id| id.0)), (vec![0, 0, 0, 3, 3, 3], Some(0)));
}

#[test]
fn stated_levels_switch_where_their_artist_says() {
    let mut model = named(&["Statue", "far"]).with("/scenes/0/nodes", [0]).with("/extensionsUsed", ["MSFT_lod"]);
    model.set("/nodes/0/extensions/MSFT_lod/ids", [1]).set("/nodes/0/extras/MSFT_screencoverage", [0.25, 0.0]);
    assert_eq!(triangles(&model.import().warned(&["unused-convention"])), [[1]]);
    // A quarter of the picture's area is half of its height, or 540 pixels.
    let content = model.import_in(&folder()).clean();
    assert_near([first_mesh(&content).lods[0].error * 540.0, 0.0, 0.0], [2_f32.sqrt(), 0.0, 0.0]);
    assert_eq!(tree(&content), [("Statue", None)]);

    let mut fbx = Fbx::new();
    let group = fbx.part(0, ["Model", "Statue", "LodGroup"], "");
    fbx.part(group, ["NodeAttribute", "", "LodGroup"], &properties("Thresholds|Level0=20"));
    for name in ["near", "far"] {
        let level = fbx.node(name, group, "");
        fbx.square(level, "");
    }
    // At 20 m and 45 degrees, a picture is 16.57 m high.
    let content = folder().import("a.fbx", fbx.text()).clean();
    assert!((first_mesh(&content).lods[0].error * 1080.0 - 16.57).abs() < 0.01);
    assert_eq!(triangles(&content), [[2, 2]]);
}
