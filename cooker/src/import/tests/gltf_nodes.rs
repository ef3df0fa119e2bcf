//! Scenes, hierarchies, instances, lights and cameras.

use firepack::{LightKind, Projection};

use super::*;

/// Nodes named `a`, `b` and so on, with these children, that all show the triangle.
fn graph(children: &[&[usize]], roots: &[usize]) -> Gltf {
    let nodes =
        children.iter().zip('a'..).map(|(children, name)| json!({ "name": name, "children": children, "mesh": 0 }));
    Gltf::triangle().with("/nodes", nodes.collect::<Vec<_>>()).with("/scenes/0/nodes", roots)
}

#[test]
fn parents_come_first_and_share_one_render_object() {
    let content = graph(&[&[], &[], &[1, 0], &[], &[]], &[2, 3]).import().clean();
    assert_eq!(tree(&content), [("c", None), ("b", Some(0)), ("a", Some(0)), ("d", None)]);
    assert_eq!(content.assets.render_objects.len(), 1);
}

#[test]
fn the_scene_is_the_wanted_one_or_the_default_or_the_first() {
    let mut gltf = graph(&[&[], &[], &[]], &[]);
    gltf.set("/scenes", json!([{ "nodes": [0] }, { "nodes": [1] }, { "name": "0", "nodes": [2] }, {}]));
    let chosen = |gltf: &Gltf, wanted: Option<&str>| {
        let mut folder = Folder::new();
        folder.options.scene = wanted.map(str::to_owned);
        gltf.import_in(&folder)
    };
    assert_eq!(tree(&chosen(&gltf, None).warned(&["other-scenes"])), [("a", None)]);
    assert_eq!(tree(&chosen(&gltf, Some("1")).clean()), [("b", None)]);
    assert_eq!(tree(&chosen(&gltf, Some("0")).clean()), [("c", None)]);
    assert_eq!(tree(&chosen(&gltf, Some("3")).warned(&["nothing-to-draw"])), []);
    chosen(&gltf, Some("night")).refused("scenes", "2 \"0\"");
    assert_eq!(tree(&chosen(gltf.set("/scene", 1), None).warned(&["other-scenes"])), [("b", None)]);
    chosen(gltf.set("/scene", 9), None).refused("scene", "out of range");

    let no_scenes = graph(&[&[], &[0]], &[]).with("/scenes", json!([]));
    assert_eq!(tree(&no_scenes.import().clean()), [("b", None), ("a", Some(0))]);
}

#[test]
fn hierarchies_that_bend_the_rules_have_one_reading() {
    assert_eq!(tree(&graph(&[&[1], &[]], &[1, 0]).import().warned(&["not-a-root"])), [("a", None), ("b", Some(0))]);
    assert_eq!(tree(&graph(&[&[1], &[]], &[1]).import().warned(&["not-a-root"])), [("b", None)]);
    assert_eq!(
        tree(&graph(&[&[1, 1], &[]], &[0, 0]).import().warned(&["repeated-node"])),
        [("a", None), ("b", Some(0))]
    );
    let shared = graph(&[&[2], &[2], &[]], &[0, 1]).import().warned(&["two-parents"]);
    assert_eq!(tree(&shared), [("a", None), ("c", Some(0)), ("b", None), ("c", Some(2))]);
}

#[test]
fn a_cycle_is_refused_at_a_node_that_is_on_it() {
    graph(&[&[], &[2], &[2, 0]], &[1]).import().refused("nodes[2]", "its own ancestor");
}

#[test]
fn any_affine_matrix_survives() {
    let sheared_mirror = [[-1.0, 0.0, 0.0], [0.5, 2.0, 0.0], [0.0, 0.25, 1.0], [4.0, 5.0, 6.0]];
    let flat = [[0.0, 1.0, 0.0], [0.0; 3], [0.0; 3], [0.0; 3]];
    for affine in [sheared_mirror, flat] {
        let matrix = glam::Mat4::from(glam::Affine3A::from_cols_array_2d(&affine)).to_cols_array();
        let content = Gltf::triangle().with("/nodes/0/matrix", matrix).import().clean();
        content.scene.rest_transforms()[0]
            .into_iter()
            .zip(affine)
            .for_each(|(found, wanted)| assert_near(found, wanted));
    }
}

#[test]
fn rotations_are_normalised_and_other_numbers_must_be_finite() {
    for (written, wanted) in [([0, 3, 0, 4], [0.0, 0.6, 0.0, 0.8]), ([0; 4], [0.0, 0.0, 0.0, 1.0])] {
        let content = Gltf::triangle().with("/nodes/0/rotation", written).import().warned(&["rotation-length"]);
        assert_eq!(node(&content, "sail").transform.rotation, wanted);
    }
    Gltf::triangle().with("/nodes/0/translation", [1e60, 0.0, 0.0]).import().refused("nodes[0]", "not finite");
}

#[test]
fn instances_become_children_and_their_node_shows_nothing() {
    let mut gltf = Gltf::triangle().with("/nodes/0/extensions/KHR_node_visibility/visible", false);
    let translations = gltf.floats(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    let rotations = gltf.normalized(SHORT, &[[0_i16, 32767, 0, 0]; 2]);
    let place = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
    let content = gltf.set(place, json!({ "TRANSLATION": translations, "ROTATION": rotations })).import().clean();
    let nodes: Vec<_> = content.scene.nodes().collect();
    assert_eq!(tree(&content), [("sail", None), ("", Some(0)), ("", Some(0))]);
    assert_eq!((nodes[0].render_objects.len(), nodes[0].visible, nodes[2].render_objects.len()), (0, false, 1));
    let placed = nodes[2].transform;
    assert_eq!((placed.translation, placed.rotation, placed.scale), ([4.0, 5.0, 6.0], [0.0, 1.0, 0.0, 0.0], [1.0; 3]));
    gltf.set(&format!("{place}/SCALE"), 0)
        .import()
        .refused("nodes[0].extensions.EXT_mesh_gpu_instancing.attributes", "different counts");
}

#[test]
fn lights_are_read_mended_or_left_out() {
    let with = |light: Value| {
        let gltf = Gltf::triangle().with("/nodes/0/extensions/KHR_lights_punctual/light", 0);
        gltf.with("/extensions/KHR_lights_punctual/lights", [light]).import()
    };
    let content = with(
        json!({ "type": "spot", "color": [1, 0.5, 0], "intensity": 7, "range": 3, "spot": { "innerConeAngle": 0.25 } }),
    )
    .clean();
    let light = &content.assets.lights[node(&content, "sail").light.unwrap().index()];
    assert_eq!(light.kind, LightKind::Spot { inner_angle: 0.25, outer_angle: std::f32::consts::FRAC_PI_4 });
    assert_eq!((light.color, light.intensity, light.range), ([1.0, 0.5, 0.0], 7.0, Some(3.0)));
    let repaired = with(json!({ "type": "point", "intensity": -1, "range": 0 })).warned(&["light-value"]);
    assert_eq!((repaired.assets.lights[0].intensity, repaired.assets.lights[0].range), (0.0, None));
    assert!(with(json!({ "type": "area" })).warned(&["light-type"]).assets.lights.is_empty());
}

#[test]
fn cameras_are_read_mended_or_left_out() {
    let with = |kind: &str, lens: Value| {
        Gltf::triangle().with("/nodes/0/camera", 0).with("/cameras", [json!({ "type": kind, kind: lens })]).import()
    };
    let projection = |content: SceneContent<'_>| content.assets.cameras[0].projection;
    let flat = projection(with("orthographic", json!({ "xmag": 2, "ymag": 1, "znear": 0, "zfar": 9 })).clean());
    assert_eq!(flat, Projection::Orthographic { half_width: 2.0, half_height: 1.0, near: 0.0, far: 9.0 });
    let repaired = projection(
        with("perspective", json!({ "yfov": 1, "znear": 0, "zfar": 0, "aspectRatio": 2 })).warned(&["camera-value"]),
    );
    assert_eq!(repaired, Projection::Perspective { y_fov: 1.0, aspect: Some(2.0), near: 0.01, far: None });
    assert!(
        with("perspective", json!({ "yfov": 45, "znear": 1 })).warned(&["impossible-camera"]).assets.cameras.is_empty()
    );
}
