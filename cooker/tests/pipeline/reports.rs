//! `validate`, `info` and `diff`.

use firepack::{Affine, Node, SceneContent, Skin};
use serde_json::json;

use crate::studio::{Studio, png};

const HOSTILE: &str = "</failure>&\"\u{1b}[2J\u{9b}\u{202e}\n";

#[test]
fn validate_lists_every_fault_and_overrun_with_its_amount() {
    let studio = Studio::new();
    for name in ["art/a", "art/heroes/b", "art/c"] {
        studio.model(name, 1);
    }
    studio.run("art -o packs").exits(0);
    let mut damaged = studio.read("packs/c.pack");
    damaged[100] ^= 1;
    studio.write("packs/c.pack", damaged);
    let mut rig = SceneContent::default();
    let joint = rig.scene.add_node(&Node::named("hip"));
    rig.assets.add_skin(Skin::new("rig", vec![joint; 3], vec![Affine::default(); 3]));
    firepack::write_file(&rig, studio.path("packs/rig.pack")).unwrap();
    studio.write(
        "firecook.toml",
        "[budget]\ntriangles = 500\ntexture-size = 64\ngpu-bytes = '10 KiB'\nfile-bytes = 20_000\nmaterials = 0\njoints = 2\n\
         [[override]]\nmatch = 'heroes/*.gltf'\n\
         budget = { triangles = 512, texture-size = 128, gpu-bytes = '1MB', file-bytes = '1MB', materials = 1 }\n\
         [[override]]\nmatch = 'villains'\nbudget = { joints = 1 }\n",
    );

    let run = studio.run("validate packs --budget firecook.toml --junit out/report.xml --json").exits(1).says(&[
        "triangles is 512, over the budget of 500 by 12",
        "image 0 \"color\": texture-size is 128, over the budget of 64 by 64",
        "skin 0 \"rig\": joints is 3, over the budget of 2 by 1",
        "c.pack: section",
        "line 11: this override's budget matches none",
    ]);
    let packs = &run.json()["packs"];
    let overrun = |pack: usize| {
        packs[pack]["overruns"].as_array().unwrap().iter().map(|one| one["budget"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(overrun(0), ["triangles", "texture-size", "gpu-bytes", "file-bytes", "materials"]);
    assert_eq!(packs[0]["overruns"][3]["over"], studio.read("packs/a.pack").len() - 20_000);
    assert_eq!([0, 1, 2, 3].map(|pack| packs[pack]["ok"] == true), [false, false, true, false]);
    let xml = String::from_utf8(studio.read("out/report.xml")).unwrap();
    assert!(xml.contains(r#"tests="4" failures="3""#) && xml.contains("materials is 1"), "{xml}");
    studio.run("validate packs/a.pack --junit packs/a.pack").exits(1).says(&["overwrite"]);
}

#[test]
fn names_stay_text_everywhere() {
    let studio = Studio::new();
    studio.model("plain", 1);
    studio.edited_model("a", 1, |document| {
        for table in ["images", "nodes", "meshes"] {
            document[table][0]["name"] = json!(HOSTILE);
        }
    });
    studio.write("limits.toml", "budget.texture-size = 1");
    studio.run(". -o .").exits(0);
    let commands = [
        "info a.pack --tree",
        "info a.pack --json",
        "diff plain.pack a.pack",
        "validate a.pack --budget limits.toml --junit r.xml",
    ];
    for run in commands.map(|command| studio.run(command).says(&["</failure>"])) {
        assert!(!(run.out + &run.err).contains(['\u{1b}', '\u{9b}']));
    }
    assert_eq!(studio.json("info a.pack")["images"][0]["name"], HOSTILE);
    let xml = String::from_utf8(studio.read("r.xml")).unwrap();
    assert!(xml.contains(r"&lt;/failure&gt;&amp;&quot;\u{1b}[2J") && xml.matches("</failure>").count() == 1, "{xml}");
}

#[test]
fn info_ranks_by_size_and_prints_the_tree() {
    let studio = Studio::new();
    studio.edited_model("a", 1, |document| {
        document["nodes"] = json!([{ "name": "ship", "children": [1, 2] }, { "name": "mast", "children": [3] }, { "name": "keel" }, { "name": "sail", "mesh": 0 }]);
    });
    studio.run("a.gltf").exits(0);
    studio
        .run("info a.pack --tree")
        .exits(0)
        .says(&["  ship\n    mast\n      sail (mesh cloth)\n    keel\n", "Largest on the GPU"]);
    let info = studio.json("info a.pack");
    for (ranking, total) in [("largest_on_gpu", "gpu_bytes"), ("largest_on_disk", "file_bytes")] {
        let parts = info[ranking].as_array().unwrap();
        assert_eq!([0, 1, 2].map(|rank| parts[rank]["name"].as_str().unwrap()), ["color", "cloth", "normal"]);
        assert_eq!(info[total], parts.iter().map(|part| part["bytes"].as_u64().unwrap()).sum::<u64>());
    }
}

#[test]
fn diff_names_what_changed_and_nothing_else() {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.run("a.gltf -o old.pack").exits(0);
    studio.run("diff old.pack old.pack").exits(0).says(&["identical"]);
    studio.edited_model("a", 1, |document| {
        document["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = json!(0.5);
        document["nodes"] = json!([{ "name": "marker" }, { "name": "sheet", "mesh": 0 }]);
        document["scenes"][0]["nodes"] = json!([0, 1]);
    });
    studio.write("a_color.png", png(128, 2));
    studio.run("a.gltf -o new.pack").exits(0);
    studio.run("diff old.pack new.pack").exits(1).says(&[
        "changed image color: texels\nchanged material paint: roughness [1.0] -> [0.5]\nadded   node marker\n3 changes",
    ]);
    let back = studio.run("diff new.pack old.pack --json").exits(1).json();
    assert_eq!(back["changes"][2], json!({ "change": "removed", "kind": "node", "name": "marker", "fields": [] }));
}

#[test]
fn diff_names_a_custom_section_that_changed() {
    let studio = Studio::new();
    for (name, byte) in [("old.pack", 1), ("new.pack", 2)] {
        let mut content = firepack::SceneContent::default();
        content.custom_sections.push(firepack::CustomSection::new(*b"navm", vec![byte]));
        firepack::write_file(&content, studio.path(name)).unwrap();
    }
    studio.run("diff old.pack new.pack").exits(1).says(&["changed section navm[0] version 1: bytes", "1 change;"]);
}
