//! Coordinates that are 5,000 km from the origin.

use firepack::{NodeProperty, Target};
use glam::{Affine3A, DVec3};

use super::gltf_animation::path;
use super::*;
use crate::passes::flatten::flatten;

/// This is exact in 32 bits, and the tests' positions are a little way from it.
const SITE: [f32; 3] = [512_345.0, 120.0, 5_412_345.0];
const NEARBY: [[f32; 3]; 3] = [[0.1, 0.2, 0.3], [0.37, 0.2, 0.3], [0.1, 0.2, 0.61]];

fn at_site(point: [f32; 3]) -> [f64; 3] {
    (Vec3::from(SITE).as_dvec3() + Vec3::from(point).as_dvec3()).into()
}

fn surveyed_triangle() -> String {
    NEARBY.map(at_site).map(|[x, y, z]| format!("v {x:.4} {y:.4} {z:.4}\n")).concat() + "f -3 -2 -1\n"
}

/// Every vertex that is shown, as seen from `origin`.
fn vertices_about(content: &SceneContent<'_>, origin: [f32; 3]) -> Vec<Vec3> {
    let mut vertices = Vec::new();
    for (node, matrix) in content.scene.nodes().zip(content.scene.rest_transforms_about(origin)) {
        for object in node.render_objects {
            let mesh = &content.assets.meshes[content.assets.render_objects[object.index()].mesh.index()];
            let matrix = Affine3A::from_cols_array_2d(&matrix);
            vertices.extend(mesh.positions.iter().map(|&position| matrix.transform_point3(position.into())));
        }
    }
    vertices
}

/// Each of `wanted` has a vertex within a millimetre, also after flattening.
#[track_caller]
fn assert_keeps(mut content: SceneContent<'static>, origin: [f32; 3], wanted: &[[f32; 3]]) {
    for _ in 0..2 {
        let found = vertices_about(&content, origin);
        for &point in wanted {
            assert!(found.iter().any(|vertex| vertex.abs_diff_eq(point.into(), 1e-3)), "no {point:?} in {found:?}");
        }
        flatten(&mut content, &Default::default()).unwrap();
        content.check().unwrap();
    }
}

#[test]
fn an_obj_keeps_its_shape_with_or_without_things_at_the_origin() {
    let import = |text: String| Folder::new().import("site.obj", text).clean();
    assert_keeps(import(surveyed_triangle()), SITE, &NEARBY);
    assert_keeps(import(format!("v 0 0 0\n{}", surveyed_triangle().replace('.', ","))), SITE, &NEARBY);
    assert_keeps(import(surveyed_triangle().replace("f -3 -2 -1", "")), SITE, &NEARBY);

    let marker = |name: &str| format!("o {name}\n{}f -3 -2 -1\n", obj::CORNERS);
    for markers in [marker("a"), marker("a") + &marker("b")] {
        let content = import(format!("{markers}o site\n{}", surveyed_triangle()));
        assert_keeps(content.clone(), SITE, &NEARBY);
        assert_keeps(content, [0.0; 3], &TRIANGLE);
    }
}

#[test]
fn an_object_that_spans_too_much_gets_a_caution_and_a_large_plain_one_does_not() {
    let specks = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n".to_owned() + &surveyed_triangle();
    Folder::new().import("site.obj", specks).warned(&["lost-precision"]);
    let ground = Folder::new().import("ground.obj", "v 0 0 0\nv 900000.1 0 0\nv 0 0 900000.1\nf 1 2 3").clean();
    assert_eq!(node(&ground, "ground").transform.translation, [0.0; 3]);
}

#[test]
fn entities_keep_their_places_and_share_an_offset() {
    let folder = Folder::new();
    folder.write("peg.obj", format!("{}f 1 2 3", obj::CORNERS));
    let level = |up: &str, axes: fn([f64; 3]) -> [f64; 3]| {
        let entity = |index: usize| {
            let [x, y, z] = axes(at_site(NEARBY[index]));
            format!("Entity e{index} model Peg x {x} y {y} z {z}\n")
        };
        folder.import("level.scene", format!("Up {up}\nModel Peg peg.obj\n{}", [0, 1, 2].map(entity).concat())).clean()
    };
    for content in [level("y", |point| point), level("z", |[x, y, z]| [x, -z, y])] {
        assert_eq!(tree(&content)[..4], [("survey offset", None), ("e0", Some(0)), ("peg", Some(1)), ("e1", Some(0))]);
        assert_eq!(content.scene.node_count(), 7);
        assert_keeps(content, SITE, &NEARBY);
    }
}

#[test]
fn a_level_can_turn_a_survey_upright_and_bring_it_to_the_origin() {
    let folder = Folder::new();
    folder.write("site.obj", surveyed_triangle());
    let [x, y, z] = at_site(NEARBY[0]);
    let text = format!("Up z\nModel Site site.obj\nEntity a model Site x -{x} y -{y} z -{z}");
    let wanted = [[0.0; 3], [0.27, 0.0, 0.0], [0.0, 0.31, 0.0]];
    assert_keeps(folder.import("level.scene", text).clean(), [0.0; 3], &wanted);
}

#[test]
fn gltf_children_keep_their_places_their_joints_and_their_clips() {
    let [x, y, z] = at_site(NEARBY[1]);
    let mut gltf = Gltf::triangle().with("/scenes/0/nodes", [2]).with("/nodes/0/translation", at_site(NEARBY[0]));
    gltf.add("nodes", json!({ "name": "peg", "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1] }));
    gltf.add("nodes", json!({ "name": "site", "children": [0, 1] }));
    let content = gltf.import().clean();
    assert_eq!(tree(&content), [("site", None), ("survey offset", Some(0)), ("sail", Some(1)), ("peg", Some(1))]);
    assert_keeps(content, SITE, &NEARBY[..2]);

    gltf.attribute("JOINTS_0", &[[0.0; 4]; 3]).attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3]);
    gltf.set("/skins", [json!({ "joints": [1] })]).set("/nodes/0/skin", 0).clip(path("scale"), &[1.0], &[[2.0; 3]]);
    let content = gltf.import().clean();
    let [sail, peg] = ["sail", "peg"].map(|name| content.scene.find(name).unwrap());
    assert_eq!(content.animations.clips[0].bindings[0].target, Target::Node(sail, NodeProperty::Scale));
    assert_eq!(*content.assets.skins[0].joints, [peg]);
}

#[test]
fn a_gltf_that_was_made_in_32_bits_gains_no_nodes() {
    for x in [40_000.12, 100_000.01, 5_412_345.5] {
        let content =
            Gltf::triangle().with("/nodes/0/translation", DVec3::new(x, 0.1, 0.0).to_array()).import().clean();
        assert_eq!(tree(&content), [("sail", None)]);
    }
}

#[test]
fn what_a_gltf_has_already_rounded_gets_a_caution() {
    let rounded = TRIANGLE.map(|corner| at_site(corner).map(|value| value as f32));
    let mut gltf = Gltf::triangle();
    gltf.positions(&rounded).set("/accessors/1/min", SITE).set("/accessors/1/max", [6e6; 3]);
    gltf.import().warned(&["lost-precision"]);

    let mut moved = Gltf::triangle().with("/nodes/0/translation", at_site(NEARBY[0]));
    assert_eq!(tree(&moved.clip(path("translation"), &[1.0], &[SITE]).import().warned(&["lost-precision"])).len(), 1);

    let mut instanced = Gltf::triangle();
    let places = instanced.floats(&rounded);
    instanced.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", places);
    instanced.import().warned(&["lost-precision"]);
}
