//! `--bundle`, `--share` and `--prune`.

use std::fs;

use firepack::SceneContent;
use serde_json::json;

use crate::studio::{Studio, in_repository, note_kinds, png};

fn roots(content: &SceneContent<'_>) -> Vec<String> {
    content.scene.nodes().filter(|node| node.parent.is_none()).map(|node| node.name.to_owned()).collect()
}

#[test]
fn a_bundle_has_a_root_for_each_source_and_each_image_once() {
    let studio = Studio::new();
    studio.kit(&["door", "walls/low.v2", "walls/tall"]);
    studio.write("kit/yard.scene", "Model door door.gltf\nEntity gate model door x 2");
    studio.write("kit/noon.hdr", fs::read(in_repository("assets/Studio/studio.hdr")).unwrap());
    studio.write(
        "kit/firecook.toml",
        "[defaults]\nmax-texture-size = 64\n[[override]]\nmatch = 'tall.gltf'\nlods = false",
    );
    studio.run("kit --bundle -o kit.pack --strict").exits(0);
    studio.with_pack("kit.pack", |content| {
        assert_eq!(roots(content), ["door", "noon", "walls/low.v2", "walls/tall", "yard"]);
        let assets = &content.assets;
        // There are the atlas, three normal maps and two cubes. The level's door is the kit's.
        assert_eq!(
            (assets.images.len(), assets.environments.len(), assets.meshes.len(), assets.materials.len()),
            (6, 1, 3, 3)
        );
        assert_eq!(assets.meshes.iter().map(|mesh| mesh.lods.is_empty()).collect::<Vec<_>>(), [false, false, true]);
    });
    let info = studio.json("info kit.pack");
    assert_eq!(info["meshes"][0]["models"], json!(["door.gltf", "yard.scene: door.gltf"]));

    let first = studio.read("kit.pack");
    fs::remove_file(studio.path("kit.pack")).unwrap();
    studio.run("kit/ --bundle --no-cache -j 1").exits(0);
    assert!(studio.read("kit.pack") == first);
}

#[test]
fn a_bundle_keeps_its_models_apart_and_playing() {
    let studio = Studio::new();
    for name in ["Tentacle.gltf", "Tentacle.bin", "Tentacle.png"] {
        studio.write(&format!("kit/{name}"), fs::read(in_repository("assets/Tentacle").join(name)).unwrap());
    }
    studio.kit(&["a", "b"]);
    studio.run("kit/Tentacle.gltf -o alone.pack").exits(0);
    studio.run("kit --bundle --flatten -o kit.pack").exits(0);
    let alone = studio.with_pack("alone.pack", |content| content.animations.default_clips());
    studio.with_pack("kit.pack", |content| {
        assert_eq!(
            (roots(content), content.animations.default_clips()),
            (["Tentacle", "a", "b"].map(String::from).into(), alone)
        );
        assert!(content.animations.clips.iter().all(|clip| clip.name.starts_with("Tentacle/")));
        let below = |root| content.scene.nodes().filter(move |node| node.parent == content.scene.find(root));
        assert!(["a", "b"].into_iter().all(|root| below(root).map(|node| node.name).eq(["paint"])));
    });
}

#[test]
fn one_bad_source_or_a_clash_leaves_the_old_bundle() {
    let studio = Studio::new();
    studio.kit(&["a", "b"]);
    studio.run("kit --bundle -o kit.pack").exits(0);
    let good = studio.read("kit.pack");
    studio.write("kit/c.gltf", "{");
    studio.run("kit --bundle -o kit.pack").exits(1).says(&["c.gltf"]);
    fs::rename(studio.path("kit/c.gltf"), studio.path("kit/A.obj")).unwrap();
    studio.run("kit --bundle -o kit.pack").exits(1).says(&["would both be the root node"]);
    assert!(studio.read("kit.pack") == good);
    studio.run("kit/a.gltf --bundle").exits(1).says(&["--bundle is for a folder"]);
    studio.run("kit --bundle --share").exits(2);
}

#[test]
fn an_image_is_shared_while_several_packs_use_it() {
    let studio = Studio::new();
    studio.kit(&["a", "deep/er/b"]);
    let plain = studio.run("kit -o plain --json").exits(0).says(&["repeat 1 image", "would save 21.4 KiB"]).json();
    assert_eq!(note_kinds(&plain), ["repeated-images"]);

    for flags in ["", "--compress lossless", "--no-cache -j 4"] {
        let report = studio.json(&format!("kit -o out --share {flags}"));
        assert_eq!((note_kinds(&report).len(), studio.packs("out/shared").len()), (0, 1));
        assert_eq!(report["packs"][1]["shared_packs"], json!(studio.packs("out/shared")));
        for name in ["a", "deep/er/b"] {
            let wanted = studio.with_pack(&format!("plain/{name}.pack"), |content| content.to_static());
            studio.with_pack(&format!("out/{name}.pack"), |content| assert!(*content == wanted));
        }
    }
    assert!(studio.read("out/a.pack").len() + 21_000 < studio.read("plain/a.pack").len());
    fs::rename(studio.path("out"), studio.path("moved")).unwrap();
    studio.run("validate moved").exits(0).says(&["3 valid"]);
    studio.run("export moved/deep/er/b.pack -o b.glb").exits(0);

    studio.run("kit -o moved --share").exits(0);
    fs::remove_file(studio.path("kit/deep/er/b.gltf")).unwrap();
    studio.run("kit -o moved --share --prune").exits(0);
    assert_eq!(studio.packs("moved"), ["moved/a.pack"]);
    assert!(studio.read("moved/a.pack") == studio.read("plain/a.pack"));
}

#[test]
fn a_missing_wrong_or_damaged_shared_image_is_named_and_the_next_cook_mends_it() {
    let studio = Studio::new();
    studio.kit(&["a", "b"]);
    studio.run("kit -o out --share").exits(0);
    studio.run("kit/a_normal.png -o other.pack").exits(0);
    let shared = studio.packs("out/shared").remove(0);
    let mut damaged = studio.read(&shared);
    damaged[200] ^= 1;
    for (bytes, cause) in
        [(None, "is missing"), (Some(studio.read("other.pack")), "does not hold"), (Some(damaged), "checksum")]
    {
        bytes.map_or_else(|| fs::remove_file(studio.path(&shared)).unwrap(), |bytes| studio.write(&shared, bytes));
        studio.run("validate out/a.pack").exits(1).says(&["a.pack", "\"color\"", &shared["out/".len()..], cause]);
        studio.run("info out/a.pack").exits(0);
        studio.run("kit -o out --share").exits(0);
        studio.run("validate out").exits(0);
    }
}

#[test]
fn pruning_removes_what_its_cooks_made_and_nothing_else() {
    let studio = Studio::new();
    studio.kit(&["gone", "skipped", "broken", "replaced", "sub/kept"]);
    studio.model("more/other", 9);
    studio.run("kit -o out").exits(0);
    studio.run("more -o out").exits(0);
    studio.run("more/other.gltf -o out/by-hand.pack").exits(0);
    studio.write("out/replaced.pack", studio.read("out/other.pack"));
    ["gone", "replaced"]
        .into_iter()
        .for_each(|name| fs::remove_file(studio.path(&format!("kit/{name}.gltf"))).unwrap());
    studio.write("kit/broken.gltf", "{");

    let all = studio.packs("out");
    studio.write("kit/firecook.toml", "[[override]]\nmatch = 'skipped.gltf'\nskip = maybe");
    studio.run("kit -o out --prune").exits(1);
    studio.write("kit/firecook.toml", "[[override]]\nmatch = 'skipped.gltf'\nskip = true");
    studio.run("kit -o out").exits(1);
    assert_eq!(studio.packs("out"), all);

    let report = studio.run("kit -o out --prune --json").exits(1).says(&["replaced.pack: its source is gone"]).json();
    assert_eq!(report["pruned"], json!(["out/gone.pack", "out/skipped.pack"]));
    let left = ["broken", "by-hand", "other", "replaced", "sub/kept"].map(|name| format!("out/{name}.pack"));
    assert_eq!(studio.packs("out"), left);

    // An empty input is more likely a drive that is not mounted than a wish to lose the build.
    fs::rename(studio.path("kit"), studio.path("away")).unwrap();
    fs::create_dir(studio.path("kit")).unwrap();
    studio.run("kit -o out --prune").exits(1);
    assert_eq!(studio.packs("out"), left);
}

#[test]
fn the_list_of_packs_lies_in_the_output_only_once_it_is_asked_for() {
    let studio = Studio::new();
    studio.kit(&["a", "b", "c", "d"]);
    studio.run("kit -o out --no-cache").exits(0);
    assert_eq!(studio.files("out"), studio.packs("out"));
    fs::remove_file(studio.path("kit/d.gltf")).unwrap();
    studio.run("kit -o out --no-cache --prune").exits(0).says(&["d.pack: it stays, since there is no list"]);
    studio.model("kit/e", 5);
    studio.run("kit -o out --no-cache").exits(0);
    ["c", "e"].into_iter().for_each(|name| fs::remove_file(studio.path(&format!("kit/{name}.gltf"))).unwrap());
    assert_eq!(studio.json("kit -o out --no-cache --prune")["pruned"], json!(["out/c.pack", "out/e.pack"]));
}

#[test]
fn an_old_shared_image_goes_when_no_pack_needs_it() {
    let studio = Studio::new();
    studio.kit(&["a", "b", "c"]);
    studio.write("kit/firecook.toml", "[defaults]\nshare = true\nprune = true");
    studio.run("kit -o out").exits(0);
    let (old, sound) = (studio.packs("out/shared"), studio.read("kit/c.gltf"));
    studio.write("kit/atlas.png", png(64, 5));
    studio.write("kit/c.gltf", "{");
    studio.run("kit -o out").exits(1);
    studio.run("validate out").exits(0).says(&["5 valid"]);
    studio.write("kit/c.gltf", sound);
    assert_eq!(studio.json("kit -o out")["pruned"], json!(old));
    studio.run("validate out").exits(0).says(&["4 valid"]);
}

#[test]
fn a_list_of_packs_that_was_edited_cannot_lead_out_of_its_folder() {
    let studio = Studio::new();
    studio.kit(&["a", "b"]);
    studio.run("kit -o out --prune --no-cache").exits(0);
    studio.write("precious.pack", studio.read("out/b.pack"));
    let list = String::from_utf8(studio.read("out/.firecook-packs.json")).unwrap();
    studio.write("out/.firecook-packs.json", list.replace("\"b.pack\"", "\"../precious.pack\""));
    fs::remove_file(studio.path("kit/b.gltf")).unwrap();
    assert_eq!(studio.json("kit -o out --prune")["pruned"], json!([]));
    studio.write("out/.firecook-packs.json", "{");
    assert_eq!(note_kinds(&studio.json("kit -o out --prune --strict")), ["not-included", "not-pruned"]);
}

#[test]
fn equal_materials_of_one_name_merge_unless_a_clip_moves_them() {
    let studio = Studio::new();
    studio.kit(&[]);
    let mut level = String::new();
    for (index, name) in ["paint", "paint", "trim", "paint"].into_iter().enumerate() {
        studio.edited_model(&format!("kit/m{index}"), index as u64, |document| {
            document["materials"][0] = json!({ "name": name, "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
            document["images"][0]["uri"] = "atlas.png".into();
            if index == 3 {
                let first = |kind| json!({ "bufferView": 2, "componentType": 5126, "type": kind, "count": 1, "min": [0], "max": [0] });
                document["accessors"].as_array_mut().unwrap().push(first("SCALAR"));
                let pointer = json!({ "KHR_animation_pointer": { "pointer": "/materials/0/pbrMetallicRoughness/roughnessFactor" } });
                let channel = json!({ "sampler": 0, "target": { "path": "pointer", "extensions": pointer } });
                document["animations"] = json!([{ "samplers": [{ "input": 4, "output": 4 }], "channels": [channel] }]);
            }
        });
        level += &format!("Model m{index} m{index}.gltf\nEntity e{index} model m{index} x {index}\n");
    }
    studio.write("kit/level.scene", level);
    for (flags, materials, meshes) in [("", 3, 4), ("--flatten", 3, 3), ("--no-optimize", 4, 4)] {
        studio.run(&format!("kit/level.scene {flags}")).exits(0);
        let counts = &studio.json("info kit/level.pack")["counts"];
        assert_eq!((&counts["materials"], &counts["meshes"]), (&json!(materials), &json!(meshes)), "{flags}");
    }
}

#[test]
fn the_library_bundles_shares_and_prunes_as_the_program_does() {
    let studio = Studio::new();
    studio.kit(&["a", "b", "c"]);
    let mut options = firecook::Options::default();
    (options.share, options.prune) = (true, true);
    assert!(firecook::cook_folder(studio.path("kit"), studio.path("ours"), &options).is_ok());
    fs::remove_file(studio.path("kit/c.gltf")).unwrap();
    assert_eq!(
        firecook::cook_folder(studio.path("kit"), studio.path("ours"), &options).pruned,
        [studio.path("ours/c.pack")]
    );
    studio.run("kit -o theirs --share").exits(0);
    studio.run("diff ours theirs").exits(0);

    options.bundle = true;
    assert_eq!(firecook::cook(studio.path("kit"), studio.path("ours.pack"), &options).unwrap().images, 3);
    studio.run("kit --bundle").exits(0);
    assert!(studio.read("ours.pack") == studio.read("kit.pack"));
}
