//! Small files that ask for too much, and large ones that must work.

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
