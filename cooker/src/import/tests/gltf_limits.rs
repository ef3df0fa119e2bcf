//! Small files that ask for too much, and large ones that must work.

use super::gltf_animation::path;
use super::*;

fn zeros(gltf: &mut Gltf, count: u64) -> usize {
    gltf.add("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": count }))
}

#[test]
fn counts_are_checked_before_anything_is_allocated() {
    let with = |count| {
        let mut gltf = Gltf::triangle();
        let accessor = zeros(&mut gltf, count);
        gltf.use_as_positions(accessor).import()
    };
    with(1 << 40).refused("accessors[1].count", "over the limit");
    with(u32::MAX.into()).refused("meshes[0].primitives[0]", "over the limit");
    Gltf::triangle().with("/accessors/0/byteOffset", u64::MAX).import().refused("accessors[0]", "runs to byte");

    let compressed =
        json!({ "buffer": 0, "byteLength": 4, "byteStride": 256, "count": 1_u64 << 60, "mode": "ATTRIBUTES" });
    let gltf = Gltf::triangle().with("/bufferViews/0/extensions/EXT_meshopt_compression", compressed);
    gltf.import().refused("bufferViews[0]", "over the limit");
}

#[test]
fn many_small_demands_add_up() {
    let mut gltf = Gltf::triangle();
    let accessor = zeros(&mut gltf, 999_999);
    let primitive = gltf.use_as_positions(accessor).json["meshes"][0]["primitives"][0].clone();
    gltf.set("/meshes/0/primitives", vec![primitive; 100])
        .import()
        .refused("meshes[0].primitives[8]", "over the limit");
}

#[test]
fn instances_cannot_multiply_without_bound() {
    let mut gltf = Gltf::triangle();
    let accessor = zeros(&mut gltf, 4_000_000_000);
    gltf.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", accessor);
    gltf.import().refused("nodes[0].extensions.EXT_mesh_gpu_instancing.attributes", "over the limit");

    // Each pair of nodes has both of the next pair as children, so the last pair would be shown 2^39 times.
    let pairs = (0..80)
        .map(|node| json!({ "children": if node < 78 { vec![(node | 1) + 1, (node | 1) + 2] } else { Vec::new() } }));
    let errors = Gltf::triangle().with("/nodes", pairs.collect::<Vec<_>>()).import().result.unwrap_err();
    assert!(errors[0].message.contains("over the limit"), "{errors:?}");
}

#[test]
fn json_depth_is_bounded() {
    let with = |depth: usize| {
        let text = Gltf::triangle().with("/extras", "deep").text();
        Folder::new().import("model.gltf", text.replace("\"deep\"", &("[".repeat(depth) + &"]".repeat(depth))))
    };
    with(99).clean();
    with(100).refused("line 1", "deeper than the limit");
}

#[test]
fn a_chain_of_a_million_nodes_works() {
    let chain: String = (1..1_000_000).map(|child| format!("{{\"children\":[{child}]}},")).collect();
    let text = Gltf::triangle().text().replace("\"nodes\":[{", &format!("\"nodes\":[{chain}{{"));
    let content = Folder::new().import("model.gltf", text).clean();
    assert_eq!((content.scene.node_count(), node(&content, "sail").parent.unwrap().0), (1_000_000, 999_998));
}

#[test]
fn overlapping_images_cannot_multiply_the_input() {
    let mut gltf = Gltf::triangle();
    let (view, primitive) = (gltf.view(&vec![0; 1 << 20]), gltf.json["meshes"][0]["primitives"][0].clone());
    let mut primitives = vec![primitive; 140];
    for (index, primitive) in primitives.iter_mut().enumerate() {
        let image = json!({ "bufferView": gltf.add("bufferViews", gltf.json["bufferViews"][view].clone()) });
        gltf.add("images", image);
        gltf.add("textures", json!({ "source": index }));
        primitive["material"] = gltf.add("materials", json!({ "emissiveTexture": { "index": index } })).into();
    }
    let errors = gltf.set("/meshes/0/primitives", primitives).import().result.unwrap_err();
    assert!(errors[0].message.contains("over the limit"), "{errors:?}");
}

/// A number that is not finite is only found by decoding, so its place tells whether decoding began.
#[test]
fn nothing_is_decoded_until_every_stage_is_known_to_fit() {
    let mut gltf = Gltf::triangle();
    gltf.positions(&[[f32::NAN; 3]; 3]).import().refused("meshes[0].primitives[0].attributes.POSITION", "NaN");

    let (mut instanced, many) = (gltf.clone(), 10_000_000);
    let accessor = zeros(&mut instanced, many);
    instanced.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", accessor);
    instanced.import().refused("nodes[0].extensions.EXT_mesh_gpu_instancing.attributes", "over the limit");

    let times = gltf.add("accessors", json!({ "componentType": FLOAT, "type": "SCALAR", "count": many }));
    let sampler = json!({ "input": times, "output": zeros(&mut gltf, many) });
    gltf.add("animations", json!({ "samplers": [sampler], "channels": [{ "sampler": 0, "target": path("scale") }] }));
    gltf.import().refused("animations[0].samplers[0]", "over the limit");
}

#[test]
fn a_file_that_many_buffers_name_counts_once() {
    let (folder, mut gltf) = (Folder::new(), Gltf::triangle());
    folder.write("shared.bin", [&gltf.buffer[..], &[0; 100_000]].concat());
    for (buffer, uri) in ["shared.bin", "./shared.bin"].into_iter().cycle().take(20).enumerate() {
        gltf.add("buffers", json!({ "uri": uri, "byteLength": 36 }));
        gltf.add("bufferViews", json!({ "buffer": buffer, "byteLength": 36 }));
    }
    let content = gltf.set("/accessors/0/bufferView", 20).import_in(&folder).clean();
    assert_eq!(*first_mesh(&content).positions, TRIANGLE);

    let accessor = zeros(&mut gltf, 30_000_000);
    gltf.use_as_positions(accessor).import_in(&folder).refused("meshes[0].primitives[0]", "over the limit");
}

#[test]
fn no_index_or_code_wraps_round() {
    let mut whole = Gltf::triangle().textured(json!({ "bufferView": 0 })).with("/scene", 0);
    whole.indices(&[0, 1, 2]).clip(path("scale"), &[0.0], &[[1.0; 3]]);
    let (joints, matrices) = (whole.accessor(UNSIGNED_BYTE, &[[0_u8; 4]; 3]), whole.floats(&[[0.0; 16]]));
    whole.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3]).primitive("attributes/JOINTS_0", joints);
    whole.set("/skins", [json!({ "joints": [0], "inverseBindMatrices": matrices })]);
    whole.set("/cameras", [json!({ "perspective": { "yfov": 1, "znear": 1 } })]).set("/samplers", [json!({})]);
    whole.set("/nodes", json!([{ "mesh": 0, "skin": 0, "camera": 0, "children": [1] }, {}]));
    let indices = json!({ "bufferView": 0, "componentType": UNSIGNED_BYTE });
    whole.set("/accessors/0/sparse", json!({ "count": 1, "indices": indices, "values": { "bufferView": 0 } }));
    whole.set("/textures/0/sampler", 0).import().clean();

    for (pointer, place) in [
        ("/scenes/0/nodes/0", "scenes[0].nodes"),
        ("/nodes/0/children/0", "nodes[0].children"),
        ("/nodes/0/mesh", "nodes[0].mesh"),
        ("/nodes/0/skin", "nodes[0].skin"),
        ("/nodes/0/camera", "nodes[0].camera"),
        ("/skins/0/joints/0", "skins[0].joints"),
        ("/skins/0/inverseBindMatrices", "skins[0].inverseBindMatrices"),
        ("/meshes/0/primitives/0/indices", "meshes[0].primitives[0].indices"),
        ("/meshes/0/primitives/0/material", "meshes[0].primitives[0].material"),
        ("/accessors/1/bufferView", "accessors[1].bufferView"),
        ("/accessors/1/componentType", "accessors[1].componentType"),
        ("/accessors/0/sparse/indices/bufferView", "accessors[0].sparse.indices.bufferView"),
        ("/accessors/0/sparse/indices/componentType", "accessors[0].sparse.indices.componentType"),
        ("/accessors/0/sparse/values/bufferView", "accessors[0].sparse.values.bufferView"),
        ("/bufferViews/1/buffer", "bufferViews[1].buffer"),
        ("/images/0/bufferView", "images[0].bufferView"),
        ("/textures/0/source", "textures[0]"),
        ("/textures/0/sampler", "textures[0].sampler"),
        ("/animations/0/samplers/0/input", "animations[0].samplers[0].input"),
        ("/animations/0/samplers/0/output", "animations[0].samplers[0].output"),
    ] {
        let wrapped = whole.json.pointer(pointer).unwrap().as_u64().unwrap() + (1 << 32);
        whole.clone().with(pointer, wrapped).import().refused(place, "");
    }
    whole.clone().with("/samplers/0/wrapS", 33071 + (1_u64 << 32)).import().warned(&["sampler-value"]);
    whole.with("/animations/0/channels/0/target/node", 1_u64 << 32).import().warned(&["channel-range"]);
}
