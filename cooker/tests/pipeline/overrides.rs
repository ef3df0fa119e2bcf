//! Settings that must reach what they name, or say that they do not.

use crate::studio::{Studio, note_kinds};

fn level() -> Studio {
    let studio = Studio::new();
    studio.model("art/hero/a", 1);
    studio.model("art/props/b", 2);
    studio
        .write("art/l.scene", "Model a hero/a.gltf\nModel b props/b.gltf\nEntity one model a\nEntity two model b x 2");
    studio
}

/// For each model, the width of its colour map and whether it has levels of detail.
fn looks(studio: &Studio) -> [(u32, bool); 2] {
    studio.with_pack("art/l.pack", |content| {
        ["hero/a.gltf", "props/b.gltf"].map(|model| {
            let assets = &content.assets;
            let object = assets.render_objects.iter().find(|object| object.model.as_deref() == Some(model)).unwrap();
            let (_, used) = assets.materials[object.material.index()].textures().next().unwrap();
            let image = &assets.images[assets.textures[used.texture.index()].image.index()];
            (image.layout.width, !assets.meshes[object.mesh.index()].lods.is_empty())
        })
    })
}

#[test]
fn an_override_follows_its_model_into_a_level_or_gets_a_note() {
    let (studio, rule) = (level(), "[[override]]\nmatch = 'hero'\nmax-texture-size = 32\nlods = false\n");
    studio.write("firecook.toml", rule);
    let words = ["firecook.toml: line 1", "a.gltf do not apply in", "follow-overrides"];
    assert_eq!(note_kinds(&studio.run("art/l.scene --strict --json").exits(0).says(&words).json()), ["lost-override"]);
    assert_eq!(looks(&studio), [(128, true); 2]);

    studio.write("firecook.toml", format!("[defaults]\nfollow-overrides = true\n{rule}"));
    for (flags, wanted) in [("", [32, 128]), ("--flatten", [32, 128]), ("--max-texture-size 64", [64, 64])] {
        assert_eq!(note_kinds(&studio.json(&format!("art/l.scene {flags}"))).len(), 0);
        assert_eq!(looks(&studio), [(wanted[0], false), (wanted[1], true)], "{flags}");
    }
}

#[test]
fn what_matches_the_level_too_is_not_lost_and_does_not_undo_the_levels_own() {
    let studio = level();
    let rules =
        "[[override]]\nmatch = 'art'\nmax-texture-size = 64\n[[override]]\nmatch = '*.scene'\nmax-texture-size = 16";
    studio.write("firecook.toml", rules);
    for flags in ["", "--follow-overrides"] {
        assert_eq!(note_kinds(&studio.json(&format!("art/l.scene {flags}"))).len(), 0);
        assert_eq!(looks(&studio), [(16, true); 2]);
    }
}

#[test]
fn a_models_own_settings_file_follows_it_too() {
    let studio = level();
    studio.run("art --follow-overrides").exits(0);
    studio.write("art/props/firecook.toml", "[defaults]\nmax-texture-size = 8");
    studio.run("art --follow-overrides").exits(0);
    assert_eq!(looks(&studio), [(128, true), (8, true)]);
    studio.run("art").exits(0).says(&["b.gltf do not apply"]);
    assert_eq!(looks(&studio), [(128, true); 2]);
    studio.run("art/l.scene --follow-overrides --depfile l.d").exits(0);
    assert!(String::from_utf8(studio.read("l.d")).unwrap().contains("props/firecook.toml"));

    studio.write("art/props/firecook.toml", "[defaults]\nmax-texture-size = huge");
    studio.run("art/l.scene --follow-overrides").exits(1).says(&["firecook.toml: line 2"]);
    studio.run("art/l.scene --strict").exits(0);
}

#[test]
fn a_rule_that_matches_nothing_gets_a_note_whatever_is_cooked() {
    let studio = level();
    let rule = |glob: &str| format!("[[override]]\nmatch = '{glob}'\nstrict = true\n");
    let textures = "[[texture]]\nmatch = 'normal'\nsize = 8\n[[texture]]\nmatch = 'nromal'\nsize = 8";
    studio.write("firecook.toml", [rule("props"), rule("porps"), rule("*.png"), textures.into()].concat());
    for (input, lines) in
        [("art/hero/a.gltf", &["line 4", "line 7"][..]), ("art/hero", &["line 4", "line 7", "line 13"])]
    {
        let report = studio.json(&format!("{input} --strict"));
        let notes = report["notes"].as_array().unwrap();
        assert!(notes.iter().all(|note| note["kind"] == "unused-override"));
        assert_eq!(notes.iter().map(|note| note["place"].as_str().unwrap()).collect::<Vec<_>>(), lines, "{input}");
    }
}

#[test]
fn a_rule_for_a_model_that_only_a_level_brings_in_is_in_use() {
    let studio = Studio::new();
    studio.write("part.fbx", std::fs::read(crate::studio::in_repository("assets/Warden/March.fbx")).unwrap());
    studio.write("l.scene", "Model P part.fbx\nEntity a model P");
    studio.write("firecook.toml", "[[override]]\nmatch = 'part.fbx'\nlods = false");
    let report = studio.json("l.scene --follow-overrides");
    assert!(!crate::studio::note_kinds(&report).contains(&"unused-override"), "{report}");
}
