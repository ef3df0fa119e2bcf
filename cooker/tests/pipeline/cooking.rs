//! One source to one pack.

use serde_json::{Value, json};

use crate::studio::{FIRECOOK, Run, Studio, in_repository, png};

fn of_images(info: &Value, field: &str) -> Value {
    info["images"].as_array().unwrap().iter().map(|image| image[field].clone()).collect()
}

#[test]
fn the_sample_cube_cooks_validates_and_is_described() {
    let studio = Studio::new();
    let mut cook = studio.program(FIRECOOK, "-o cube.pack --no-optimize --strict");
    Run::from(cook.arg(in_repository("assets/AnimatedCube/AnimatedCube.gltf")).output().unwrap())
        .exits(0)
        .says(&["Cooked cube.pack"]);
    studio.run("validate cube.pack").exits(0).says(&["1 valid"]);
    let info = studio.json("info cube.pack");
    let names =
        ["meshes", "vertices", "indices", "images", "textures", "materials", "render_objects", "roots", "channels"];
    assert_eq!(names.map(|name| info["counts"][name].as_u64().unwrap()), [1, 36, 36, 2, 2, 1, 1, 1, 1]);
    assert_eq!(of_images(&info, "format"), json!(["bc7-srgb", "bc5"]));
    assert_eq!(info["file_bytes"], studio.read("cube.pack").len());
}

#[test]
fn texture_options_choose_formats_and_sizes() {
    let studio = Studio::new();
    studio.model("a", 1);
    let cooked = |flags: &str| {
        studio.run(&format!("a.gltf {flags}")).exits(0);
        let info = studio.json("info a.pack");
        (json!(["format", "width", "mips"].map(|field| of_images(&info, field))), studio.read("a.pack"))
    };
    let [fast, best] = ["", "--textures best"].map(cooked);
    assert_eq!(fast.0, json!([["bc7-srgb", "bc5"], [128, 64], [8, 7]]));
    assert!(best.0 == fast.0 && best.1 != fast.1);
    assert_eq!(cooked("--textures raw --max-texture-size 100").0, json!([["rgba8-srgb", "rgba8"], [100, 64], [7, 7]]));
}

#[test]
fn a_textured_vertex_takes_24_bytes_and_tangents_are_made_even_unoptimized() {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.run("a.gltf").exits(0);
    studio.with_pack("a.pack", |content| {
        let mesh = &content.assets.meshes[0];
        let index_count = mesh.indices.len() + mesh.lods.iter().map(|lod| lod.indices.len()).sum::<usize>();
        assert_eq!((mesh.byte_len() as usize, mesh.lods.is_empty()), (289 * 24 + index_count * 2, false));
    });
    studio.run("a.gltf --no-optimize").exits(0);
    studio.with_pack("a.pack", |content| {
        let mesh = &content.assets.meshes[0];
        assert_eq!((mesh.tangents.len(), mesh.lods.len(), &mesh.indices.to_vec()[..4]), (289, 0, &[0, 1, 18, 0][..]));
    });
}

#[test]
fn identical_meshes_and_images_are_stored_once() {
    let studio = Studio::new();
    studio.edited_model("a", 1, |document| {
        let mut twin = document["meshes"][0].clone();
        (twin["name"], twin["primitives"][0]["material"]) = (json!("twin"), json!(1));
        document["meshes"].as_array_mut().unwrap().push(twin);
        document["nodes"] = json!([{ "mesh": 0 }, { "mesh": 1 }]);
        document["scenes"][0]["nodes"] = json!([0, 1]);
        let material = json!({ "emissiveTexture": { "index": 2 }, "normalTexture": { "index": 1 } });
        document["materials"].as_array_mut().unwrap().push(material);
        document["textures"].as_array_mut().unwrap().push(json!({ "source": 2 }));
        document["images"].as_array_mut().unwrap().push(json!({ "uri": "same texels.png" }));
    });
    studio.write("same texels.png", [&studio.read("a_color.png")[..], b"other bytes"].concat());
    studio.run("a.gltf").exits(0);
    let counts = &studio.json("info a.pack")["counts"];
    assert_eq!(
        ["meshes", "render_objects", "images", "textures"].map(|name| counts[name].as_u64().unwrap()),
        [1, 2, 2, 3]
    );
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_cache_nor_folder() {
    let [here, there] = [(); 2].map(|()| Studio::new());
    here.model("a", 1);
    there.model("deep/down/a", 1);
    here.run("a.gltf -j 1 --no-cache").exits(0);
    for flags in ["-j 2", "-j 1", "-j 7 --no-cache"] {
        there.run(&format!("deep/down/a.gltf -o b.pack {flags}")).exits(0);
        assert!(here.read("a.pack") == there.read("b.pack"), "{flags}");
    }
}

#[test]
fn all_unreadable_images_are_named_at_once_or_become_checkerboards() {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.run("a.gltf").exits(0);
    let good = studio.read("a.pack");
    studio.write("a_color.png", &png(128, 1)[..9000]);
    studio.run("a.gltf").exits(1).says(&["a.gltf", "images[0]", "a_color.png", "truncated"]);
    studio.write("a_normal.png", "<html>An error page in its place</html>");
    studio.run("a.gltf").exits(1).says(&["a_color.png", "truncated", "a_normal.png", "no known image format"]);
    assert_eq!(
        studio.run("a.gltf --json").json()["packs"][0]["errors"].as_array().unwrap().len(),
        2,
        "each is named once"
    );
    studio.run("a.gltf --placeholders --strict").exits(1).says(&["--strict"]);
    assert!(studio.read("a.pack") == good);

    studio.run("a.gltf --placeholders").exits(0).says(&["warning:", "checkerboard"]);
    studio.with_pack("a.pack", |content| assert_eq!(content.assets.images[0].texels[..4], [255, 0, 255, 255]));
}

#[test]
fn a_sky_becomes_an_environment() {
    let studio = Studio::new();
    studio.write(
        "dusk.hdr",
        [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"[..], &[9, 64, 32, 130, 128, 64, 9, 129]].concat(),
    );
    studio.run("dusk.hdr --max-texture-size 16").exits(0);
    let info = studio.json("info dusk.pack");
    assert_eq!((&info["counts"]["environments"], of_images(&info, "width")), (&json!(1), json!([16, 16])));
}

#[test]
fn root_keeps_reads_inside_it() {
    let studio = Studio::new();
    studio.edited_model("art/a", 1, |document| document["images"][0]["uri"] = json!("../outside.png"));
    studio.write("outside.png", png(8, 1));
    studio.run("art/a.gltf --root art").exits(1).says(&["outside.png"]);
    studio.run("art/a.gltf --root .").exits(0);
}

#[test]
fn json_is_one_document_on_every_kind_of_failure() {
    let studio = Studio::new();
    let cases = [
        ("absent.gltf", 1),
        ("info absent.pack", 1),
        ("diff a b", 1),
        ("validate absent", 1),
        ("a.glb --textures x", 2),
    ];
    for (args, code) in cases {
        let run = studio.run(&format!("{args} --json")).exits(code);
        assert!(run.json()["ok"] == false && run.out.contains("\"message\"") && !run.err.is_empty(), "{args}");
    }
}

#[test]
fn a_command_takes_the_general_flags_and_none_of_cookings() {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.run("a.gltf").exits(0);
    for args in ["--strict validate a.pack", "a.gltf info a.pack", "-o pages man", "--cache x diff a.pack a.pack"] {
        studio.run(args).exits(2).says(&["is for cooking"]);
    }
    for args in ["--json -q -j 1 validate a.pack", "--json info a.pack", "--cache x --json cache"] {
        assert_eq!(studio.run(args).exits(0).json()["errors"], json!([]));
    }
}

#[test]
fn quiet_is_silent_and_help_is_generated() {
    let studio = Studio::new();
    studio.model("a", 1);
    let run = studio.run("a.gltf -q").exits(0);
    assert_eq!(run.out + &run.err, "");
    assert!(!studio.run("a.gltf -v").exits(0).says(&["imported"]).err.contains('\x1b'));
    studio.run("").exits(2).says(&["Usage"]);
    studio.run("completions bash").exits(0).says(&["--max-texture-size", "validate"]);
    studio.run("man").exits(0).says(&[".TH firecook 1"]);
    studio.run("man -o pages").exits(0);
    assert!(studio.files("pages").contains(&"pages/firecook-validate.1".into()));
}

#[test]
fn morph_deltas_rise_by_target_and_attribute_through_every_pass() {
    use firepack::MorphAttribute::{Color, Normal, Position, Uv};
    let studio = Studio::new();
    studio.edited_model("a", 1, |document| {
        let primitive = &mut document["meshes"][0]["primitives"][0];
        primitive["attributes"]["COLOR_0"] = 1.into();
        primitive["attributes"]["TEXCOORD_2"] = 1.into();
        primitive["attributes"]["TEXCOORD_10"] = 1.into();
        // Accessor 1 is +Z for every vertex, and 2 holds the UVs. Some attributes are spelt twice.
        let target = json!({
            "TEXCOORD_10": 2, "TEXCOORD_2": 2, "TEXCOORD_02": 2, "COLOR": 0, "COLOR_0": 1, "NORMAL": 1, "POSITION": 1,
            "POSITION_0": 0,
        });
        primitive["targets"] = json!([target, target]);
    });
    // The second cook meets the cache.
    for flags in ["", "", "--no-optimize", "--flatten"] {
        studio.run(&format!("a.gltf {flags}")).exits(0);
        studio.with_pack("a.pack", |content| {
            let mesh = &content.assets.meshes[0];
            for vertex in (0..mesh.vertex_count()).filter(|&vertex| mesh.positions[vertex][0] > 0.0) {
                let deltas = mesh.morphs.of_vertex(vertex);
                let keys: Vec<_> = deltas.iter().map(|delta| (delta.target(), delta.attribute().unwrap())).collect();
                let wanted = [0, 1].map(|target| [Position, Normal, Color, Uv(2), Uv(10)].map(|moved| (target, moved)));
                assert_eq!(keys, wanted.as_flattened());
                assert_eq!([deltas[0].offset, deltas[2].offset], [[0.0, 0.0, 1.0]; 2]);
            }
        });
    }
}
