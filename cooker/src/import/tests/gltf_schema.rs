//! What the gltf crate's types would refuse or misread if they met the file's text as it is.

use super::*;
use crate::diagnostic::Kind;

/// A textured, skinned and animated triangle with a camera and a light, so that it has an item of every type.
fn one_of_each() -> Gltf {
    let mut gltf = Gltf::triangle().textured(json!({ "uri": "data:," }));
    let joints = gltf.accessor(UNSIGNED_BYTE, &[[0_u8; 4]; 3]);
    gltf.primitive("attributes/JOINTS_0", joints)
        .attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3])
        .indices(&[0, 1, 2]);
    gltf.primitive("targets", [json!({ "POSITION": 0 })]);
    let (times, values) = (gltf.floats(&[[0.0]]), gltf.floats(&[[1.0; 3]]));
    let channel = json!({ "sampler": 0, "target": { "node": 1, "path": "scale" } });
    gltf.add("animations", json!({ "channels": [channel], "samplers": [{ "input": times, "output": values }] }));
    gltf.add("nodes", json!({ "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } }));
    gltf.add("skins", json!({ "joints": [1] }));
    gltf.add("samplers", json!({}));
    gltf.add("cameras", json!({ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.5 } }));
    gltf.set("/nodes/0/children", [1]).set("/nodes/0/skin", 0).set("/textures/0/sampler", 0);
    gltf.with("/extensions/KHR_lights_punctual/lights", [json!({ "type": "point" })])
}

#[test]
fn an_index_does_not_wrap_at_32_bits() {
    let pointers = [
        "/accessors/0/bufferView",
        "/animations/0/channels/0/sampler",
        "/animations/0/samplers/0/input",
        "/animations/0/samplers/0/output",
        "/bufferViews/0/buffer",
        "/materials/0/pbrMetallicRoughness/baseColorTexture/index",
        "/meshes/0/primitives/0/attributes/POSITION",
        "/meshes/0/primitives/0/indices",
        "/meshes/0/primitives/0/material",
        "/meshes/0/primitives/0/targets/0/POSITION",
        "/nodes/0/children/0",
        "/nodes/0/mesh",
        "/nodes/0/skin",
        "/nodes/1/camera",
        "/nodes/1/extensions/KHR_lights_punctual/light",
        "/scenes/0/nodes/0",
        "/skins/0/joints/0",
        "/textures/0/sampler",
        "/textures/0/source",
    ];
    for pointer in pointers {
        let wraps_to_itself = one_of_each().json.pointer(pointer).unwrap().as_u64().unwrap() + (1 << 32);
        for index in [json!(wraps_to_itself), json!(wraps_to_itself as f64), json!(u32::MAX)] {
            let errors = one_of_each().with(pointer, index).import().result.expect_err(pointer);
            assert_eq!(errors[0].kind, Kind::OutOfRange, "{pointer}: {errors:?}");
        }
    }
}

#[test]
fn a_code_does_not_wrap_at_32_bits() {
    let with = |pointer: &str, code: u32| one_of_each().with(pointer, u64::from(code) + (1 << 32)).import();
    with("/accessors/0/componentType", FLOAT).refused("accessors[0].componentType", "component types");
    with("/meshes/0/primitives/0/mode", 4).refused("meshes[0].primitives[0].mode", "0 to 6");
    with("/samplers/0/magFilter", 9728).warned(&["sampler-value"]);
}

#[test]
fn a_large_number_that_is_no_index_stays_as_it_is() {
    let content = one_of_each().with("/nodes/0/translation", [20_000_000_000_u64, 0, 0]).import().clean();
    assert_eq!(node(&content, "sail").transform.translation, [2e10, 0.0, 0.0]);
}

#[test]
fn a_fault_in_what_is_never_read_stops_nothing() {
    let wanted = one_of_each().import().clean();
    let faults = [
        ("/accessors/0/extensions", json!([])),
        ("/accessors/0/name", json!(7)),
        ("/animations/0/samplers/0/extensions", json!("none")),
        ("/bufferViews/0/target", json!("ARRAY_BUFFER")),
        ("/cameras/0/perspective/extensions", json!(0)),
        ("/images/0/mimeType", json!(false)),
        ("/materials/0/pbrMetallicRoughness/extensions", json!([])),
        ("/meshes/0/primitives/0/attributes/BATCH", json!(99)),
        ("/meshes/0/primitives/0/extensions/KHR_materials_variants", json!({})),
        ("/skins/0/skeleton", json!("hips")),
    ];
    for (pointer, value) in faults {
        assert_eq!(one_of_each().with(pointer, value).import().clean(), wanted, "{pointer}");
    }
}

#[test]
fn what_the_crate_requires_may_be_absent() {
    let without = |pointer: &str, key: &str| {
        let mut gltf = one_of_each();
        gltf.json.pointer_mut(pointer).unwrap().as_object_mut().unwrap().remove(key).unwrap();
        gltf.import()
    };
    assert_eq!(without("/cameras/0", "type").clean().assets.cameras.len(), 1);
    without("/cameras/0/perspective", "znear").warned(&["camera-value"]);
    without("/cameras/0/perspective", "yfov").warned(&["impossible-camera"]);
    without("/extensions/KHR_lights_punctual/lights/0", "type").warned(&["light-type"]);
    without("/meshes/0", "primitives").warned(&["nothing-to-draw"]);
    without("/scenes/0", "nodes").warned(&["nothing-to-draw"]);
    without("/skins/0", "joints").warned(&["no-joints"]);
    one_of_each().with("/samplers/0/wrapS", -5).import().warned(&["sampler-value"]);
    assert_eq!(
        Gltf::triangle().with("/nodes/0", json!([])).import().warned(&["nothing-to-draw"]).scene.node_count(),
        1
    );
}

#[test]
fn a_message_quotes_the_word_that_the_crate_knows_only_as_invalid() {
    one_of_each().with("/materials/0/alphaMode", "Dither").import().refused("materials[0].alphaMode", "\"Dither\"");
    let outcome = one_of_each().with("/extensions/KHR_lights_punctual/lights/0/type", "area").import();
    assert!(outcome.warnings[0].message.contains("\"area\""));
    one_of_each().with("/nodes/0/mesh", "hull").import().refused("nodes[0].mesh", "expected a whole number, 0 or more");
}
