//! Text, containers, versions and paths.

use super::*;

fn import_bytes(bytes: impl AsRef<[u8]>) -> Outcome {
    Folder::new().import("model.gltf", bytes)
}

fn glb(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let body: Vec<u8> = chunks.iter().flat_map(|(kind, data)| [&word(data.len())[..], *kind, data].concat()).collect();
    [b"glTF", &word(2)[..], &word(12 + body.len()), &body].concat()
}

/// The triangle's JSON for a GLB, padded to leave `remainder` over a multiple of four, and its buffer.
fn glb_parts(padding: u8, remainder: usize) -> (Vec<u8>, Vec<u8>) {
    let gltf = Gltf::triangle().with("/buffers", [json!({ "byteLength": 36 })]);
    let mut json = gltf.text().into_bytes();
    json.resize(json.len().next_multiple_of(4) + 4 + remainder, padding);
    (json, gltf.buffer)
}

#[test]
fn every_encoding_gives_the_same_content() {
    let text = Gltf::triangle().with("/nodes/0/name", "Türm€").text();
    let (wanted, marked) = (import_bytes(&text).clean(), format!("\u{feff}{text}"));
    let windows: Vec<u8> = text.chars().map(|letter| if letter == '€' { 0x80 } else { letter as u8 }).collect();
    let utf32: Vec<u8> = marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    let wide = [&text, &marked].map(|text| [utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)]);
    for bytes in wide.into_iter().flatten().chain([marked.into_bytes(), windows, utf32]) {
        assert_eq!(import_bytes(bytes).warned(&["encoding"]), wanted);
    }
}

#[test]
fn slips_with_one_reading_are_mended() {
    let text = Gltf::triangle().text();
    let wanted = import_bytes(&text).clean();
    let slips: [(_, _, &[_]); 9] = [
        ("\"mesh\":0", "\"mesh\":0,\"skin\" : -1 ", &["negative-index"]),
        ("\"POSITION\":0", "\"NORMAL\":-1,\"POSITION\":0", &["negative-index"]),
        ("\"mesh\":0", "\"mesh\":0.0", &[]),
        ("\"count\":3", "\"count\":3e0", &[]),
        ("\"mesh\":0", "\"mesh\":7,\"mesh\":0", &[]),
        ("\"mesh\":0", "\"mesh\":0,\"children\":null,\"extensions\":{\"KHR_lights_punctual\":null}", &["json-null"]),
        ("\"mesh\":0", "\"mesh\":0,\r\n", &["json-comma"]),
        ("\"mesh\":0", "/* \"a\" */ \"mesh\":0 // b\n", &["json-comment"]),
        ("\"mesh\":0", "\"mesh\":0,\"spare\":[NaN,-Infinity]", &["json-nan"]),
    ];
    for (from, to, kinds) in slips {
        assert_eq!(import_bytes(text.replace(from, to)).warned(kinds), wanted, "{to}");
    }
    let names = [
        (r"a\ud83db", "a\u{fffd}b", "json-surrogate"),
        (r"a\qb", r"a\qb", "json-escape"),
        ("a\tb", "a\tb", "json-control"),
    ];
    for (written, name, kind) in names {
        assert_eq!(tree(&import_bytes(text.replace("sail", written)).warned(&[kind])), [(name, None)]);
    }
    assert_eq!(tree(&import_bytes(text.replace("\"sail\"", "12")).clean()), [("12", None)]);
}

#[test]
fn faults_in_the_json_have_their_place() {
    import_bytes("{\n\"asset\": [1, , 2]}").refused("line 2, column 14", "syntax");
    import_bytes("{\"asset\": {").refused("line 1, column 11", "truncated");
    import_bytes("{\"name\": \"package\"}").refused("", "not glTF");
    import_bytes("").refused("", "empty");
    import_bytes("<!DOCTYPE html>").refused("", "HTML");
    Gltf::triangle()
        .with("/nodes/0/scale", json!([1, "two", 3]))
        .import()
        .refused("nodes[0].scale[1]", "expected a number");
    Gltf::triangle().with("/nodes/0/mesh", 4).import().refused("nodes[0].mesh", "out of range");
}

#[test]
fn any_version_2_is_read_and_no_other() {
    let with = |key: &str, version: &str| Gltf::triangle().with(&format!("/asset/{key}"), version).import();
    with("version", "2.7").warned(&["draft-content"]);
    with("minVersion", "2.0").clean();
    with("minVersion", "2.1").refused("asset.minVersion", "2.1");
    with("version", "3.0").refused("asset.version", "3.0");
    with("version", "1.0").refused("asset.version", "glTF 1.0");
    import_bytes(r#"{"meshes": {"hull": {}}}"#).refused("asset.version", "glTF 1.0");
    Gltf::triangle().with("/asset", json!({})).import().warned(&["no-version"]);
}

#[test]
fn unsupported_extensions_are_named() {
    let with = |list: &str, names: &[&str]| Gltf::triangle().with(list, names).import();
    with("/extensionsRequired", &["KHR_mesh_quantization", "ACME_fur"])
        .refused("extensionsRequired", "needs \"ACME_fur\",");
    with("/extensionsUsed", &["ACME_fur", "EXT_lights_ies"]).warned(&["ignored-extension"]);
    with("/extensionsUsed", &["OMI_physics_body", "KHR_materials_sheen"]).clean();
}

#[test]
fn a_glb_is_read_whatever_its_padding_and_spare_chunks() {
    let wanted = Gltf::triangle().import().clean();
    let (json, binary) = glb_parts(b' ', 0);
    assert_eq!(import_bytes(glb(&[(b"JSON", &json), (b"ACME", &[7; 8]), (b"BIN\0", &binary)])).clean(), wanted);
    let trailed = [glb(&[(b"JSON", &json), (b"BIN\0", &binary)]), b"\r\n".to_vec()].concat();
    assert_eq!(import_bytes(trailed).warned(&["glb-length"]), wanted);
    for (padding, remainder, kind) in [(0, 0, "json-padding"), (b' ', 1, "glb-padding")] {
        let (json, binary) = glb_parts(padding, remainder);
        assert_eq!(import_bytes(glb(&[(b"JSON", &json), (b"BIN\0", &binary)])).warned(&[kind]), wanted);
    }
}

#[test]
fn a_glb_cut_anywhere_is_called_truncated() {
    let (json, binary) = glb_parts(b' ', 0);
    let (whole, folder) = (glb(&[(b"JSON", &json), (b"BIN\0", &binary)]), Folder::new());
    for len in 4..whole.len() {
        folder.import("model.glb", &whole[..len]).refused("", "truncated");
    }
}

#[test]
fn paths_are_found_however_they_are_spelt() {
    let folder = Folder::new();
    folder.write("art/maps/Mauer é+.png", "wall").write("art/100%25.png", "percent").write("shared/石.png", "stone");
    let spellings = [
        ("maps/Mauer%20%C3%A9%2B.png", "wall"),
        ("./maps/Mauer é+.png", "wall"),
        ("maps/Mauer%20%E9+.png", "wall"),
        ("maps/Mauer é+.png?v=2", "wall"),
        ("100%25.png", "percent"),
        ("../shared/石.png", "stone"),
    ];
    let import = |uri: &str| folder.import("art/model.gltf", Gltf::triangle().textured(json!({ "uri": uri })).text());
    for (uri, word) in spellings {
        assert_eq!(image_words(&import(uri).imported(&[])), [word], "{uri}");
    }
    assert_eq!(image_words(&import("..\\shared\\石.png").imported(&["path-backslash"])), ["stone"]);
    // Whether this needs a repair depends on the file system.
    assert_eq!(image_words(&import("MAPS/mauer E\u{301}+.PNG").result.unwrap()), ["wall"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_letter_case_that_fits_two_files_is_refused() {
    let folder = Folder::new();
    let gltf = Gltf::triangle().textured(json!({ "uri": "WALL.png" }));
    gltf.import_in(folder.write("wall.png", "lower")).warned(&["path-case"]);
    gltf.import_in(folder.write("Wall.png", "title")).refused("images[0].uri", "could be");
}

#[test]
fn data_uris_are_read_in_every_form() {
    for uri in
        ["data:image/jpg;base64,YT8+", "DATA:;BASE64,YT\n8-", "data:text/plain;charset=x;base64,YT8%2B", "data:,a%3F>"]
    {
        assert_eq!(
            image_words(&Gltf::triangle().textured(json!({ "uri": uri })).import().imported(&[])),
            ["a?>"],
            "{uri}"
        );
    }
    Gltf::triangle().textured(json!({ "uri": "data:;base64,Y!" })).import().refused("images[0].uri", "base64");
}

#[test]
fn only_regular_files_at_relative_paths_are_read() {
    let folder = Folder::new();
    let real = folder.write("maps/wall.png", "wall").path("maps/wall.png").display().to_string();
    let import = |uri: &str| Gltf::triangle().textured(json!({ "uri": uri })).import_in(&folder);
    for uri in
        [&real, &format!("file://{real}"), "https://example.invalid/a.png", r"C:\a.png", r"\\host\a.png", "%2Fa.png"]
    {
        import(uri).refused("images[0].uri", "absolute");
    }
    import("maps").refused("images[0].uri", "is a folder");
}

#[test]
fn nothing_outside_the_root_is_read() {
    let mut folder = Folder::new();
    folder.options.root = Some(folder.write("art/wall.png", "wall").write("other.png", "other").path("art"));
    let import = |uri: &str| folder.import("art/model.gltf", Gltf::triangle().textured(json!({ "uri": uri })).text());
    import("../art/wall.png").clean();
    import("../other.png").refused("images[0].uri", "outside the root");
    Gltf::triangle().import_in(&folder).refused("", "outside the root");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path("other.png"), folder.path("art/link.png")).unwrap();
        import("link.png").refused("images[0].uri", "outside the root");
    }
}

#[test]
fn all_missing_files_are_reported_at_once() {
    let mut gltf = Gltf::triangle().textured(json!({ "uri": "a.png" }));
    gltf.add("images", json!({ "uri": "b.png" }));
    gltf.add("images", json!({ "uri": "unused.png" }));
    gltf.add("textures", json!({ "source": 1 }));
    gltf.set("/materials/0/emissiveTexture/index", 1);
    let mut folder = Folder::new();

    let outcome = gltf.clone().with("/buffers", [json!({ "uri": "data.bin", "byteLength": 1 })]).import_in(&folder);
    assert_eq!(outcome.log.files_missed, ["a.png", "b.png", "data.bin"].map(|name| folder.path(name)).into());
    outcome.refused_with(&[
        ("buffers[0].uri", "data.bin"),
        ("images[1].uri", "b.png"),
        ("images[0].uri", "--placeholders"),
    ]);

    folder.options.placeholders = true;
    let outcome = gltf.import_in(folder.write("a.png", "found"));
    assert_eq!(outcome.log.files_read, ["a.png", "model.gltf"].map(|name| folder.path(name)).into());
    assert_eq!(image_words(&outcome.imported(&["missing-image"])), ["placeholder", "found"]);
}

#[test]
fn a_git_lfs_pointer_gets_the_command_that_mends_it() {
    const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";
    let folder = Folder::new();
    folder.import("model.glb", POINTER).refused("", "git lfs pull");
    let gltf = Gltf::triangle().textured(json!({ "uri": "a.png" }));
    gltf.import_in(folder.write("a.png", POINTER)).refused("images[0].uri", "git lfs pull");
}

#[test]
fn extras_and_credits_are_carried_as_written() {
    let mut gltf = Gltf::triangle().textured(json!({ "uri": "data:," })).with("/asset/copyright", "© Us");
    for (item, mark) in [("nodes", "node"), ("meshes", "mesh"), ("materials", "material"), ("scenes", "scene")] {
        gltf.set(&format!("/{item}/0/extras"), mark);
    }
    gltf.set("/extensions/KHR_xmp_json_ld/packets", [json!({ "dc:title": "A sail" })]);
    let spread = "{ \"id\": 123456789012345678901234567890,\r\n \"a \\\" b\": [1.0, null] }";
    let content = import_bytes(gltf.text().replace("\"node\"", spread).replace("\"mesh\":0", "\"mesh\":0.0")).clean();
    assert_eq!(node(&content, "sail").extras, r#"{"id":123456789012345678901234567890,"a \" b":[1.0,null]}"#);
    assert_eq!(content.assets.render_objects[0].extras, "\"mesh\"");
    assert_eq!(content.assets.materials[0].extras, "\"material\"");
    assert_eq!(content.scene.extras, "\"scene\"");
    assert_eq!((&*content.metadata.copyright, &*content.metadata.xmp), ("© Us", r#"[{"dc:title":"A sail"}]"#));
}

#[test]
fn content_of_a_later_version_is_named() {
    let said = |gltf: &Gltf| {
        let outcome = gltf.import();
        let message = outcome.warnings[0].message.clone();
        assert_eq!(outcome.warned(&["draft-content"]).assets.meshes.len(), 1);
        message
    };
    let mut gltf = Gltf::triangle().with("/nodes/0/visible", true).with("/private", 1);
    gltf.import().clean();

    gltf.add("nodes", json!({ "externalAsset": 0 }));
    gltf.set("/externalAssets", [json!({ "file": 0 })]).set("/files", [json!({ "uri": "tree.gltf" })]);
    assert!(said(&gltf).contains(r#"leaves out "externalAsset" in nodes[1], "externalAssets", "files"; a .scene"#));

    let message = said(gltf.set("/asset/version", "2.1").set("/asset/thumbnail", 0));
    for words in [r#"glTF "2.1""#, r#""visible" in nodes[0]"#, r#""private""#, r#""thumbnail" in asset"#] {
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_missing_buffer_stops_only_what_reads_it() {
    let mut gltf = Gltf::triangle();
    let kept = json!({ "uri": data_uri(&gltf.buffer), "byteLength": 36 });
    gltf.set("/buffers", [kept, json!({ "uri": "gone.bin", "byteLength": 36 })]);
    let view = gltf.add("bufferViews", json!({ "buffer": 1, "byteLength": 36 }));
    let accessor =
        gltf.add("accessors", json!({ "bufferView": view, "componentType": FLOAT, "type": "VEC3", "count": 3 }));
    gltf.add("meshes", json!({ "primitives": [{ "attributes": { "POSITION": accessor } }] }));
    assert_eq!(*first_mesh(&gltf.import().clean()).positions, TRIANGLE);

    gltf.clone().with("/nodes/0/mesh", 9).import().refused("nodes[0].mesh", "out of range");
    gltf.clone().with("/nodes/0/mesh", 1).import().refused("buffers[1].uri", "gone.bin");
    gltf.textured(json!({ "bufferView": view })).import().refused("buffers[1].uri", "gone.bin");
}

#[test]
fn a_file_of_lights_cameras_or_clips_alone_has_no_warning() {
    let bare = || Gltf::triangle().with("/meshes", json!([])).with("/nodes/0", json!({ "name": "rig" }));
    bare().import().warned(&["nothing-to-draw"]);

    let mut lamp = bare().with("/extensions/KHR_lights_punctual/lights", [json!({ "type": "point" })]);
    assert_eq!(lamp.set("/nodes/0/extensions/KHR_lights_punctual/light", 0).import().clean().assets.lights.len(), 1);
    let mut eye = bare().with("/cameras", [json!({ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } })]);
    assert_eq!(eye.set("/nodes/0/camera", 0).import().clean().assets.cameras.len(), 1);
    let walk = bare().clip(super::gltf_animation::path("scale"), &[1.0], &[[2.0; 3]]).import().clean();
    assert_eq!(walk.animations.clips.len(), 1);

    // A mesh that the scene leaves out was probably meant to be seen.
    lamp.set("/meshes", Gltf::triangle().json["meshes"].clone()).import().warned(&["nothing-to-draw"]);
}
