//! Accessors, topologies, compression, skins and morph targets.

use firepack::{Influences, MorphAttribute, MorphDelta, Topology};

use super::*;

const PRIMITIVE: &str = "meshes[0].primitives[0]";

/// Vertices whose x is their number.
fn numbered(count: usize) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.positions(&(0..count).map(|x| [x as f32 % 99.0, 0.0, 0.0]).collect::<Vec<_>>());
    gltf
}

fn sparse(gltf: &mut Gltf, elements: &[u8], values: &[[f32; 3]]) -> Value {
    let (indices, values) = (gltf.view(elements), gltf.view(bytemuck::cast_slice(values)));
    let indices = json!({ "bufferView": indices, "componentType": UNSIGNED_BYTE });
    json!({ "count": elements.len(), "indices": indices, "values": { "bufferView": values } })
}

#[test]
fn every_mode_becomes_a_list() {
    let lists: [(Topology, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, (topology, indices)) in lists.into_iter().enumerate() {
        let content =
            numbered(4).primitive("mode", mode).import().warned(if mode == 4 { &["spare-indices"] } else { &[] });
        assert_eq!((first_mesh(&content).topology, &*first_mesh(&content).indices.to_vec()), (topology, indices));
    }
    numbered(4).primitive("mode", 7).import().refused(&format!("{PRIMITIVE}.mode"), "modes");
}

#[test]
fn strips_may_be_joined_or_restarted() {
    let strip = |indices: &[u16]| numbered(6).indices(indices).primitive("mode", 5).import();
    assert_eq!(
        first_mesh(&strip(&[0, 1, 2, 65535, 3, 4, 5]).warned(&["primitive-restart"])).indices.to_vec(),
        [0, 1, 2, 3, 4, 5]
    );
    assert_eq!(first_mesh(&strip(&[0, 1, 2, 2, 3, 3, 4, 5]).clean()).indices.to_vec(), [0, 1, 2, 3, 5, 4]);
}

#[test]
fn a_primitive_keeps_only_its_own_vertices_in_their_order() {
    for (indices, kept) in [([7, 3, 5], [3.0, 5.0, 7.0]), ([90, 3, 50], [3.0, 50.0, 90.0])] {
        let content = numbered(99).indices(&indices).import().clean();
        assert_eq!(*first_mesh(&content).positions, kept.map(|x| [x, 0.0, 0.0]));
        assert_eq!(first_mesh(&content).indices.to_vec(), [2, 0, 1]);
    }
    let mut gltf = numbered(70_000);
    let wide = gltf.accessor(UNSIGNED_INT, &[[69_999_u32], [0], [1]]);
    assert_eq!(first_mesh(&gltf.primitive("indices", wide).import().clean()).positions[2], [6.0, 0.0, 0.0]);
}

#[test]
fn quantised_attributes_are_read_by_their_type() {
    let mut gltf = Gltf::triangle();
    let positions = gltf.accessor(SHORT, &[[-300_i16, 2, 3]; 3]);
    let normals = gltf.normalized(BYTE, &[[0_i8, -128, 0]; 3]);
    let uvs = gltf.normalized(UNSIGNED_SHORT, &[[65535_u16, 13107]; 3]);
    let whole_uvs = gltf.accessor(BYTE, &[[-2_i8, 5]; 3]);
    let colors = gltf.normalized(UNSIGNED_BYTE, &[[255_u8, 51, 0]; 3]);
    gltf.primitive(
        "attributes",
        json!({ "NORMAL": normals, "TEXCOORD_0": uvs, "TEXCOORD_2": whole_uvs, "COLOR_0": colors }),
    );
    let content = gltf.use_as_positions(positions).import().clean();
    let mesh = first_mesh(&content);
    assert_eq!((mesh.positions[2], mesh.colors[2]), ([-300.0, 2.0, 3.0], [65535, 13107, 0, 65535]));
    assert_near(mesh.normals[2].unpack(), [0.0, -1.0, 0.0]);
    let uvs: Vec<_> = mesh.uv_sets.iter().map(|set| set.to_floats()[2]).collect();
    assert_eq!(uvs, [[1.0, 0.2], [0.0, 0.0], [-2.0, 5.0]]);

    gltf.set(&format!("/accessors/{colors}/normalized"), false);
    assert_eq!(gltf.import().warned(&["not-normalized"]), content);
}

#[test]
fn strided_and_misaligned_data_is_read() {
    let mut gltf = Gltf::triangle();
    let bytes: Vec<u8> =
        TRIANGLE.iter().flat_map(|position| [&[9], bytemuck::bytes_of(position), &[9]].concat()).collect();
    let view = gltf.view(&bytes[..bytes.len() - 1]);
    gltf.set("/bufferViews/1/byteStride", 14).set("/accessors/0/bufferView", view).set("/accessors/0/byteOffset", 1);
    assert_eq!(*first_mesh(&gltf.import().warned(&["misaligned"])).positions, TRIANGLE);
}

#[test]
fn sparse_values_replace_those_of_the_view_or_zeros() {
    let mut gltf = Gltf::triangle();
    let replaced = sparse(&mut gltf, &[2], &[[4.0, 5.0, 6.0]]);
    gltf.set("/accessors/0/sparse", replaced);
    assert_eq!(*first_mesh(&gltf.import().clean()).positions, [TRIANGLE[0], TRIANGLE[1], [4.0, 5.0, 6.0]]);
    gltf.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(*first_mesh(&gltf.import().clean()).positions, [[0.0; 3], [0.0; 3], [4.0, 5.0, 6.0]]);

    let beyond = sparse(&mut gltf, &[3], &[[0.0; 3]]);
    gltf.set("/accessors/0/sparse", beyond).import().refused("accessors[0].sparse.indices", "out of range");
}

#[test]
fn data_that_is_out_of_range_is_refused() {
    Gltf::triangle().indices(&[0, 1, 3]).import().refused(&format!("{PRIMITIVE}.indices"), "index 3 is out of range");
    Gltf::triangle().with("/accessors/0/count", 6).import().refused("accessors[0]", "byte 72");
    Gltf::triangle().with("/bufferViews/0/byteLength", 40).import().refused("bufferViews[0]", "truncated");
    Gltf::triangle().with("/bufferViews/0/byteStride", 4).import().refused("accessors[0]", "byteStride");
    Gltf::triangle().with("/accessors/0/componentType", 1).import().refused("accessors[0].componentType", "not one of");
    Gltf::triangle()
        .with("/accessors/0/type", "VEC2")
        .import()
        .refused(&format!("{PRIMITIVE}.attributes.POSITION"), "2 comp");
    Gltf::triangle()
        .attribute("COLOR_0", &[[1.0; 3]; 2])
        .import()
        .refused(&format!("{PRIMITIVE}.attributes"), "2 elements");
    Gltf::triangle().attribute("COLOR_0", &[[1.0; 3]; 4]).import().warned(&["attribute-count"]);
}

#[test]
fn nan_is_refused_only_in_a_position_that_is_used() {
    let mut gltf = Gltf::triangle();
    gltf.positions(&[TRIANGLE[0], TRIANGLE[1], TRIANGLE[2], [f32::NAN; 3]]);
    gltf.indices(&[0, 1, 2]).import().clean();
    gltf.indices(&[0, 1, 3]).import().refused(&format!("{PRIMITIVE}.attributes.POSITION"), "vertex 3");
    let content = Gltf::triangle().attribute("TEXCOORD_0", &[[f32::NAN, 0.5]; 3]).import().warned(&["nan-uv"]);
    assert_eq!(first_mesh(&content).uv_sets[0].to_floats()[0], [0.0, 0.5]);
}

#[test]
fn bounds_come_from_the_positions() {
    for max in [json!([0.5, 1, 0]), json!([])] {
        assert_eq!(
            first_mesh(&Gltf::triangle().with("/accessors/0/max", max).import().warned(&["bounds"])).bounds.max,
            [1.0, 1.0, 0.0]
        );
    }
}

#[test]
fn normals_and_tangents_without_length_are_replaced() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("NORMAL", &[[0.0; 3], [f32::NAN; 3], [3.0, 0.0, 0.0]])
        .attribute("TANGENT", &[[0.0, 1.0, 0.0, -1.0]; 3]);
    let outcome = gltf.import();
    assert_eq!(outcome.warnings[0].count, 2);
    let content = outcome.warned(&["zero-normal"]);
    for (normal, wanted) in first_mesh(&content).normals.iter().zip([Vec3::Z, Vec3::Z, Vec3::X]) {
        assert_near(normal.unpack(), wanted.into());
    }
    assert_eq!(first_mesh(&content).tangents[0].unpack()[3], -1.0);

    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]).attribute("TANGENT", &[[0.0, 0.0, 0.0, 1.0]; 3]);
    assert!(first_mesh(&gltf.import().warned(&["zero-tangent"])).tangents.is_empty());
    assert!(first_mesh(&gltf.attribute("NORMAL", &[[0.0; 3]; 3]).import().warned(&["zero-normal"])).normals.is_empty());
}

#[test]
fn primitives_with_nothing_to_draw_are_left_out() {
    Gltf::triangle().primitive("attributes", json!({})).import().warned(&["no-positions", "nothing-to-draw"]);
    Gltf::triangle().indices(&[]).import().warned(&["empty-primitive", "nothing-to-draw"]);
    assert_eq!(first_mesh(&Gltf::triangle().indices(&[1, 1, 1]).import().clean()).vertex_count(), 1);
}

#[test]
fn meshopt_views_are_decoded_without_their_fallback() {
    // The exponential filter stores a mantissa under an exponent of 2, here -1.
    let halves = [[0_u32, 0, 0], [2, 0, 0], [0, 2, 0]].map(|position| position.map(|mantissa| mantissa | 0xff00_0000));
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut gltf = Gltf::triangle();
        gltf.indices(&[0; 3]);
        let streams = [
            (meshopt::encode_vertex_buffer(&halves).unwrap(), "ATTRIBUTES", "EXPONENTIAL", 12),
            (meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap(), "TRIANGLES", "NONE", 2),
        ];
        for (view, (bytes, mode, filter, stride)) in streams.into_iter().enumerate() {
            let stored = gltf.view(&bytes);
            let mut compressed = gltf.json["bufferViews"][stored].clone();
            for (key, value) in
                [("mode", json!(mode)), ("filter", json!(filter)), ("byteStride", json!(stride)), ("count", json!(3))]
            {
                compressed[key] = value;
            }
            gltf.set(&format!("/bufferViews/{view}/buffer"), 1)
                .set(&format!("/bufferViews/{view}/extensions/{extension}"), compressed);
        }
        let buffers =
            json!([{ "uri": data_uri(&gltf.buffer), "byteLength": 1 }, { "uri": "absent.bin", "byteLength": 48 }]);
        assert_eq!(gltf.set("/buffers", buffers).import().clean(), Gltf::triangle().import().clean());

        let with = |key: &str, value: Value| {
            gltf.clone().with(&format!("/bufferViews/0/extensions/{extension}/{key}"), value).import()
        };
        with("filter", json!("QUATERNION")).refused("bufferViews[0]", "cannot have");
        with("byteLength", json!(9)).refused("bufferViews[0]", "damaged");
    }
}

#[test]
fn draco_attributes_are_found_by_id_and_scaled_by_their_accessor() {
    // Version 2.2, a sequential mesh of one face and three points, with plain indices and two plain attributes.
    let header = b"DRACO\x02\x02\x01\x00\x00\x00\x01\x03\x01\x02\x00\x01\x01\x02";
    let attributes = [0, 9, 3, 0, 7, 2, 2, 3, 1, 4, 0, 0];
    let stream = [header, &attributes[..], bytemuck::bytes_of(&TRIANGLE), &[51; 9]].concat();
    let mut gltf = Gltf::triangle();
    let view = gltf.view(&stream);
    let positions = gltf.add("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": 3 }));
    let colors = gltf
        .add("accessors", json!({ "componentType": UNSIGNED_BYTE, "normalized": true, "type": "VEC3", "count": 3 }));
    gltf.use_as_positions(positions).primitive("attributes/COLOR_0", colors);
    let draco = json!({ "bufferView": view, "attributes": { "POSITION": 7, "COLOR_0": 4 } });
    let content = gltf.primitive("extensions/KHR_draco_mesh_compression", draco).import().clean();
    let mesh = first_mesh(&content);
    assert_eq!((&*mesh.positions, mesh.indices.to_vec()), (&TRIANGLE[..], vec![2, 0, 1]));
    assert_eq!(mesh.colors[0], [13107, 13107, 13107, 65535]);

    gltf.clone()
        .primitive("extensions/KHR_draco_mesh_compression/attributes/POSITION", 5)
        .import()
        .refused(PRIMITIVE, "no attribute 5");
    gltf.set(&format!("/bufferViews/{view}/byteLength"), 30).import().refused(PRIMITIVE, "cannot be decoded");
}

/// Nodes 1 to `joint_count` are the joints, and every vertex has the same sets.
fn skinned(joint_count: usize, sets: &[([u8; 4], [f32; 4])]) -> Gltf {
    let mut gltf = Gltf::triangle().with("/nodes/0/skin", 0).with("/scenes/0/nodes", Vec::from_iter(0..=joint_count));
    let joints: Vec<_> = (0..joint_count).map(|_| gltf.add("nodes", json!({}))).collect();
    for (set, &(joints, weights)) in sets.iter().enumerate() {
        let joints = gltf.accessor(UNSIGNED_BYTE, &[joints; 3]);
        gltf.primitive(&format!("attributes/JOINTS_{set}"), joints).attribute(&format!("WEIGHTS_{set}"), &[weights; 3]);
    }
    gltf.with("/skins", [json!({ "joints": joints })])
}

#[test]
fn weights_are_normalised_and_take_no_more_sets_than_they_need() {
    let first = |content: SceneContent<'static>| {
        first_mesh(&content).influences[..first_mesh(&content).influence_sets()].to_vec()
    };
    let two_sets = skinned(8, &[([1, 200, 0, 0], [0.1, 0.0, 0.0, 0.0]), ([7, 0, 0, 0], [0.4, 0.0, 0.0, 0.0])]);
    assert_eq!(
        first(two_sets.import().warned(&["weight-sum"])),
        [Influences { joints: [7, 1, 0, 0], weights: [52428, 13107, 0, 0] }]
    );
    let unweighted = skinned(3, &[([2, 1, 0, 0], [0.0; 4])]).import().warned(&["zero-weights"]);
    assert_eq!(first(unweighted), [Influences { joints: [2, 0, 0, 0], weights: [65535, 0, 0, 0] }]);
    assert_eq!(first(skinned(8, &[([0, 1, 2, 3], [0.125; 4]), ([4, 5, 6, 7], [0.125; 4])]).import().clean()).len(), 2);

    let mut nine_sets = vec![([0, 1, 2, 3], [0.5 / 35.0; 4]); 9];
    nine_sets[8] = ([0, 1, 2, 4], [0.5 / 35.0, 0.5 / 35.0, 0.5 / 35.0, 0.5]);
    let strongest = first(skinned(5, &nine_sets).import().warned(&["many-joints"]));
    assert_eq!((strongest.len(), strongest[0].joints[0]), (8, 4));
    skinned(2, &[([2, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])])
        .import()
        .refused(&format!("{PRIMITIVE}.attributes"), "skins[0] has 2");
}

#[test]
fn a_skin_has_its_matrices_and_joints_even_from_outside_the_scene() {
    let mut gltf = skinned(2, &[([1, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])])
        .with("/scenes/0/nodes", [0])
        .with("/skins/0/joints", [2, 1]);
    gltf.set("/nodes/1", json!({ "name": "hip", "children": [2], "mesh": 0 })).set("/nodes/2/name", "knee");
    let matrices = gltf.floats(&[glam::Mat4::from_translation(Vec3::Y).to_cols_array(); 2]);
    let content = gltf.set("/skins/0/inverseBindMatrices", matrices).import().warned(&["joint-outside"]);
    assert_eq!(tree(&content), [("sail", None), ("hip", None), ("knee", Some(1))]);
    assert!(node(&content, "hip").render_objects.is_empty());
    let skin = &content.assets.skins[node(&content, "sail").skin.unwrap().index()];
    assert_eq!((skin.joints[0].0, skin.joints[1].0, skin.joint_from_mesh[1][3]), (2, 1, [0.0, 1.0, 0.0]));

    gltf.set(&format!("/accessors/{matrices}/count"), 1)
        .import()
        .refused("skins[0].inverseBindMatrices", "1 matrices for 2");
    assert_eq!(node(&skinned(1, &[]).import().warned(&["no-weights"]), "sail").skin, None);
}

#[test]
fn morph_targets_keep_their_names_weights_and_only_what_moves() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("COLOR_0", &[[1.0; 4]; 3]).attribute("TEXCOORD_0", &[[0.0; 2]; 3]);
    let moved = sparse(&mut gltf, &[2], &[[0.0, 0.0, 2.0]]);
    let sparse = gltf.add("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": 3, "sparse": moved }));
    let still = gltf.add("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": 3 }));
    let (fade, slide) =
        (gltf.floats(&[[0.0, 0.0, 0.0, -0.5], [0.0; 4], [0.0; 4]]), gltf.floats(&[[0.25, 0.0], [0.0; 2], [0.0; 2]]));
    gltf.primitive(
        "targets",
        json!([{ "POSITION": sparse }, { "POSITION": still, "NORMAL": sparse, "COLOR_0": fade, "TEXCOORD_0": slide }]),
    );
    gltf.set("/meshes/0/extras/targetNames", ["Smile"]).set("/meshes/0/weights", [0.5]);
    let content = gltf.import().clean();
    let morphs = &first_mesh(&content).morphs;
    assert_eq!(
        morphs.targets.iter().map(|target| (&*target.name, target.reach)).collect::<Vec<_>>(),
        [("Smile", 2.0), ("", 0.0)]
    );
    assert_eq!(morphs.of_vertex(2), [MorphDelta::new(0, MorphAttribute::Position, [0.0, 0.0, 2.0])]);
    let of_first = [
        MorphDelta::new(1, MorphAttribute::Alpha, [-0.5, 0.0, 0.0]),
        MorphDelta::new(1, MorphAttribute::Uv(0), [0.25, 0.0, 0.0]),
    ];
    assert_eq!((morphs.of_vertex(0), morphs.deltas.len()), (&of_first[..], 3));
    assert_eq!(node(&content, "sail").morph_weights, [0.5, 0.0]);
    assert_eq!(node(&gltf.set("/nodes/0/weights", [0, 1]).import().clean(), "sail").morph_weights, [0.0, 1.0]);
}
