//! Notes, the kinds of diagnostic, and tracing.

use serde_json::{Value, json};

use crate::studio::Studio;

fn kinds(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|diagnostic| diagnostic["kind"].as_str().unwrap()).collect()
}

/// A valid model with a second scene and a custom attribute.
fn with_notes(studio: &Studio) {
    studio.edited_model("a", 1, |document| {
        document["scenes"] = json!([{ "nodes": [0] }, { "nodes": [0] }]);
        document["meshes"][0]["primitives"][0]["attributes"]["_WIND"] = json!(1);
    });
}

#[test]
fn a_note_is_printed_and_listed_and_passes_strict() {
    let studio = Studio::new();
    with_notes(&studio);
    let run = studio.run("a.gltf --strict --json").exits(0);
    let run = run.says(&["note: a.gltf: scenes: the file has 2 scenes", "attributes._WIND: a pack has no place"]);
    let pack = &run.json()["packs"][0];
    assert_eq!((kinds(&pack["notes"]), kinds(&pack["warnings"])), (vec!["other-scenes", "unused-attribute"], vec![]));
    assert_eq!(studio.run("a.gltf --quiet").exits(0).err, "");
}

#[test]
fn the_note_on_scenes_comes_only_where_a_scene_can_be_chosen() {
    let studio = Studio::new();
    with_notes(&studio);
    studio.write("level.scene", "Model A a.gltf\nEntity one model A\n");
    for args in ["a.gltf --scene 1", "level.scene"] {
        assert_eq!(kinds(&studio.json(args)["packs"][0]["notes"]), ["unused-attribute"], "{args}");
    }
}

#[test]
fn the_library_keeps_notes_apart_from_warnings() {
    let studio = Studio::new();
    with_notes(&studio);
    let mut options = firecook::Options::default();
    options.strict = true;
    let trace = firecook::cook(studio.path("a.gltf"), studio.path("a.pack"), &options).unwrap().trace;
    assert_eq!((trace.notes[0].kind, trace.warnings.len()), (firecook::DiagnosticKind::OtherScenes, 0));
}

#[test]
fn errors_have_their_kinds() {
    let studio = Studio::new();
    studio.model("good", 1);
    studio.edited_model("range", 1, |document| document["nodes"][0]["mesh"] = json!(5));
    studio.edited_model("warned", 1, |document| document["nodes"][0]["rotation"] = json!([0, 0, 0, 2]));
    studio.model("torn", 1);
    studio.write("torn_color.png", &studio.read("torn_color.png")[..100]);
    studio.write("syntax.gltf", "{1}");
    studio.write("model.blend", "");
    let cases = [
        ("absent.glb", "not-found"),
        ("model.blend", "unsupported"),
        ("syntax.gltf", "syntax"),
        ("range.gltf", "out-of-range"),
        ("torn.gltf", "damaged"),
        ("warned.gltf --strict", "rotation-length"),
        ("good.gltf -o good.bin", "overwrite"),
    ];
    for (args, kind) in cases {
        let report = studio.run(&format!("{args} --json")).exits(1).json();
        assert_eq!(kinds(&report["packs"][0]["errors"]), [kind], "{args}");
    }
    assert_eq!(kinds(&studio.run("--no-such-flag --json").exits(2).json()["errors"]), ["usage"]);
}

#[test]
fn verbose_shows_the_time_of_each_stage() {
    let studio = Studio::new();
    studio.model("a", 1);
    let log = studio.run("a.gltf --flatten -v").exits(0).err;
    let stages = [
        "import:plan",
        "import:decode",
        "validate",
        "probe_images",
        "flatten",
        "images",
        "meshes",
        "animation",
        "write",
    ];
    for stage in stages.into_iter().chain([r#"images:image{name="color" size=[128, 128]}"#]) {
        let line = format!(r#"cook{{input="a.gltf"}}:{stage}: close time.busy="#);
        assert!(log.contains(&line), "no {line} in:\n{log}");
    }
}
