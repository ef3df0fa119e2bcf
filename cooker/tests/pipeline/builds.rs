//! `info`, `diff` and budgets for a whole build.

use std::fs;

use serde_json::json;

use crate::studio::{Studio, png};

/// The bytes of the kit's atlas, in BC7 with its mips.
const ATLAS_BYTES: u64 = 21_872;

fn disk_bytes(studio: &Studio, folder: &str) -> u64 {
    studio.packs(folder).iter().map(|pack| studio.read(pack).len() as u64).sum()
}

#[test]
fn info_sums_a_folder_and_counts_equal_images_once() {
    let studio = Studio::new();
    studio.kit(&["a", "b", "sub/c"]);
    studio.run("kit -o plain").exits(0);
    studio.run("kit -o shared --share").exits(0);
    let [plain, shared] = ["info plain", "info shared"].map(|command| studio.json(command));
    let alone = studio.json("info plain/a.pack")["gpu_bytes"].as_u64().unwrap();
    assert_eq!((&plain["repeated_bytes"], &shared["repeated_bytes"]), (&json!(2 * ATLAS_BYTES), &json!(0)));
    assert!(
        plain["gpu_bytes"] == shared["gpu_bytes"] && plain["gpu_bytes"].as_u64().unwrap() < 3 * alone - ATLAS_BYTES
    );
    assert!(
        plain["counts"] == shared["counts"]
            && shared["counts"]["triangles"] == 1536
            && shared["counts"]["distinct_images"] == 4
    );
    assert_eq!(shared["file_bytes"], disk_bytes(&studio, "shared"));

    studio.write("plain/b.pack", "oops");
    studio.run("info plain").exits(1).says(&["b.pack", "2 packs", "sub/c.pack"]);
}

#[test]
fn info_links_nodes_meshes_models_materials_and_images() {
    let studio = Studio::new();
    studio.kit(&["a", "sub/b"]);
    studio.write(
        "kit/l.scene",
        "Model a a.gltf\nModel b sub/b.gltf\nEntity one model a x 4 scale 2\nEntity two model b y -3",
    );
    studio.run("kit/l.scene").exits(0);
    let info = studio.json("info kit/l.pack --tree");
    assert_eq!(info["models"], json!([{ "path": "a.gltf", "meshes": [0] }, { "path": "sub/b.gltf", "meshes": [1] }]));
    assert_eq!((&info["meshes"][1]["model"], &info["meshes"][1]["materials"]), (&json!("sub/b.gltf"), &json!([1])));
    assert_eq!(info["images"][0]["materials"], json!([0, 1]));
    assert_eq!(info["materials"][1]["textures"][1], json!({ "slot": "normal", "image": 2, "uv_set": 0 }));
    let [entity, sheet] = [&info["nodes"][0], &info["nodes"][1]];
    assert_eq!(
        (&entity["translation"], &entity["scale"], &sheet["meshes"]),
        (&json!([4.0, 0.0, 0.0]), &json!([2.0, 2.0, 2.0]), &json!([0]))
    );
    let xy = |corner: &serde_json::Value| [0, 1].map(|axis| corner[axis].as_f64().unwrap());
    assert_eq!(
        [xy(&entity["bounds"]["min"]), xy(&info["bounds"]["min"]), xy(&info["bounds"]["max"])],
        [[4.0, 0.0], [0.0, -3.0], [6.0, 2.0]]
    );
    assert_eq!(xy(&info["meshes"][0]["bounds"]["max"]), [1.0; 2]);
}

#[test]
fn diff_says_which_packs_of_two_builds_changed_and_how() {
    let studio = Studio::new();
    studio.kit(&["a", "b", "gone"]);
    ["old", "same"].into_iter().for_each(|out| drop(studio.run(&format!("kit -o {out} --share")).exits(0)));
    studio.run("diff old same").exits(0).says(&["identical"]);
    studio.write("kit/b_normal.png", png(32, 7));
    fs::remove_file(studio.path("kit/gone.gltf")).unwrap();
    studio.model("kit/sub/new", 8);
    studio.run("kit -o new --share").exits(0);
    studio.run("diff old new").exits(1).says(&[
        "changed pack b.pack",
        "  changed image normal: ",
        "removed pack gone.pack",
        "3 of 5",
    ]);
    let report = studio.run("diff old new --json").exits(1).json();
    assert_eq!(
        (&report["changes"][2]["change"], &report["changes"][2]["name"]),
        (&json!("added"), &json!("sub/new.pack"))
    );
    assert_eq!(report["file_bytes"], json!([disk_bytes(&studio, "old"), disk_bytes(&studio, "new")]));
    studio.run("diff old new/a.pack").exits(1).says(&["two folders, or two packs"]);
}

#[test]
fn a_budget_covers_the_whole_build_and_counts_shared_images() {
    let studio = Studio::new();
    studio.kit(&["a", "b", "c"]);
    studio.run("kit -o out --share").exits(0);
    let (on_disk, on_gpu) = (disk_bytes(&studio, "out"), studio.json("info out")["gpu_bytes"].as_u64().unwrap());
    let budget = |less: u64| {
        let text = format!(
            "[budget.total]\nfile-bytes = {}\ngpu-bytes = {}\ntriangles = {}",
            on_disk - less,
            on_gpu - less,
            1536 - less
        );
        studio.write("budget.toml", text);
    };
    for packs in ["out", "out/a.pack out/b.pack out/c.pack", "out out/a.pack"] {
        budget(0);
        studio.run(&format!("validate {packs} --budget budget.toml")).exits(0);
        budget(1);
        let report = studio.run(&format!("validate {packs} --budget budget.toml --json --junit r.xml")).exits(1).json();
        assert_eq!(
            report["overruns"].as_array().unwrap().iter().map(|it| it["over"].as_u64().unwrap()).collect::<Vec<_>>(),
            [1; 3]
        );
        assert!(String::from_utf8(studio.read("r.xml")).unwrap().contains("the whole build: file-bytes is"));
    }
    studio.write(
        "budget.toml",
        "[budget]\ntexture-size = 64\n[[override]]\nmatch = ['a.*', 'b.*']\nbudget.texture-size = 128",
    );
    studio.run("validate out --budget budget.toml").exits(1).says(&["c.pack: image 0", "3 valid, 1 failed"]);
}
