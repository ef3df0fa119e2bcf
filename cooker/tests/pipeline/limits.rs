//! What is past a limit is refused without the memory that it asks for. Only Linux enforces `ulimit -v`.

use firepack::{Node, NodeId, SceneContent, Transform};
use serde_json::json;

use crate::studio::{Run, Studio, png};

fn refusal(studio: &Studio, args: &str) -> Run {
    studio.run_after("ulimit -v 500000", &format!("{args} -j 2")).exits(1)
}

fn huge_png() -> Vec<u8> {
    let mut huge = png(1, 1);
    huge[16..24].copy_from_slice([60_000_u32.to_be_bytes(); 2].as_flattened());
    let crc = !huge[12..29]
        .iter()
        .fold(!0_u32, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), |crc, _| crc >> 1 ^ ((crc & 1) * 0xedb8_8320)));
    huge[29..33].copy_from_slice(&crc.to_be_bytes());
    huge
}

#[test]
fn a_huge_image_is_refused_by_its_header_alone() {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.write("a_color.png", huge_png());
    // Only decoding would show that this one is cut short.
    studio.write("a_normal.png", &png(64, 1)[..2000]);
    assert!(!refusal(&studio, "a.gltf").says(&["60000 x 60000", "limit"]).err.contains("a_normal.png"));

    std::fs::File::options().write(true).open(studio.path("a_color.png")).unwrap().set_len(1 << 30).unwrap();
    refusal(&studio, "a.gltf").says(&["60000 x 60000", "limit"]);
}

#[test]
fn an_opacity_map_and_its_colour_have_the_same_limit() {
    let studio = Studio::new();
    studio.write("leaf.obj", "mtllib leaf.mtl\nusemtl leaf\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    studio.write("huge.png", huge_png());
    studio.write("small.png", png(4, 1));
    for [color, opacity] in [["huge", "small"], ["small", "huge"]] {
        studio.write("leaf.mtl", format!("newmtl leaf\nmap_Kd {color}.png\nmap_d {opacity}.png\n"));
        refusal(&studio, "leaf.obj").says(&["leaf.mtl", "huge.png", "60000 x 60000", "limit"]);
    }
}

/// `a.gltf` shows its sheet this many times, and has enough spare bytes to be allowed a gigabyte.
fn instanced(count: u32, edit: impl FnOnce(&mut serde_json::Value)) -> Studio {
    let studio = Studio::new();
    studio.edited_model("a", 1, |document| {
        let zeros = json!({ "componentType": 5126, "type": "VEC3", "count": count });
        document["accessors"].as_array_mut().unwrap().push(zeros);
        document["nodes"][0]["extensions"] =
            json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 4 } } });
        document["extras"] = " ".repeat(1 << 20).into();
        edit(document);
    });
    studio
}

#[test]
fn a_stage_that_fits_is_not_built_before_one_that_does_not() {
    let studio = instanced(9_000_000, |document| {
        let keys = ["SCALAR", "VEC3"].map(|kind| json!({ "componentType": 5126, "type": kind, "count": 20_000_000 }));
        document["accessors"].as_array_mut().unwrap().extend(keys);
        document["animations"] = json!([{
            "samplers": [{ "input": 5, "output": 6 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "scale" } }],
        }]);
    });
    refusal(&studio, "a.gltf").says(&["animations[0].samplers[0]", "over the limit"]);
}

#[test]
fn levels_and_flattening_cannot_multiply_without_bound() {
    let studio = instanced(9_000_000, |_| {});
    studio.write("twice.scene", "Model A a.gltf\nEntity one model A\nEntity two model A");
    refusal(&studio, "twice.scene").says(&["twice.scene: line 3", "over the limit"]);
    refusal(&studio, "a.gltf --flatten").says(&["over the limit", "--flatten"]);
    refusal(&instanced(200_000, |_| {}), "a.gltf --flatten").says(&["MiB, over the limit of 1024", "--flatten"]);
}

#[test]
fn reports_on_many_nodes_take_less_memory_than_their_packs() {
    const NODES: usize = 300_000;
    let studio = Studio::new();
    for (pack, lift) in [("old.pack", 0.0), ("new.pack", 1.0)] {
        let mut content = SceneContent::default();
        for index in 0..NODES {
            let (name, height) = (format!("n{index}"), if index % 3 == 0 { lift } else { 0.0 });
            let mut node = Node::named(&name).at(Transform::from_translation([0.0, height, 0.0]));
            node.parent = (index > 0).then(|| NodeId::new(index / 1000));
            content.scene.add_node(&node);
        }
        firepack::write_file(&content, studio.path(pack)).unwrap();
    }
    // This limit counts the heap and the stacks, and not the mapped packs.
    let kibibytes = studio.path("old.pack").metadata().unwrap().len() / 1024;
    let within =
        |packs: u64, args: &str| studio.run_after(&format!("ulimit -d {}", packs * kibibytes), &format!("{args} -j 2"));
    let count = |run: Run, words: &str| run.out.matches(words).count();
    assert_eq!(count(within(2, "diff old.pack new.pack").exits(1), "changed node"), NODES / 3);
    assert_eq!(count(within(2, "diff old.pack new.pack --json").exits(1), r#""changed""#), NODES / 3);
    assert_eq!(count(within(1, "info old.pack --tree --json").exits(0), r#""parent""#), NODES);
    within(1, "info old.pack --tree").exits(0).says(&["Nodes\n  n0\n    n1\n      n1000\n", "n1999\n    n2\n"]);
}
