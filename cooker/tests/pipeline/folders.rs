//! A tree of sources.

use crate::studio::{Studio, png};

#[test]
fn a_tree_is_mirrored_past_a_bad_file_and_unchanged_packs_are_left_alone() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    studio.model("art/props/b.v2", 2);
    studio.write("art/broken.GLB", "not a model");
    studio.write("art/._a.gltf", "what macOS leaves on other file systems");
    studio.run("art -o packs").exits(1).says(&["broken.GLB", "2 cooked, 0 unchanged, 1 failed"]);
    assert_eq!(studio.files("packs"), ["packs/a.pack", "packs/props/b.v2.pack"]);

    std::fs::remove_file(studio.path("art/broken.GLB")).unwrap();
    studio.write("art/a_color.png", png(32, 9));
    let before = studio.modified("packs/props/b.v2.pack");
    let report = studio.json("art -o packs");
    assert_eq!([0, 1].map(|index| report["packs"][index]["status"].as_str().unwrap()), ["cooked", "unchanged"]);
    assert_eq!(studio.modified("packs/props/b.v2.pack"), before);
    studio.run("validate packs").exits(0).says(&["2 valid"]);
}

#[test]
fn two_sources_for_one_pack_are_an_error() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    studio.model("art/b", 2);
    studio.write("art/A.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    studio.run("art -o packs").exits(1).says(&["A.obj", "a.gltf", "would both make"]);
    assert_eq!(studio.files("packs"), ["packs/b.pack"]);
}

#[test]
fn a_folder_with_nothing_to_cook_or_check_is_an_error() {
    let studio = Studio::new();
    studio.write("art/notes.txt", "");
    studio.run("art -o packs").exits(1).says(&["there is no"]);
    studio.run("art -o all.pack").exits(1).says(&["folder of packs"]);
    studio.run("validate art").exits(1).says(&["no .pack file"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_circles() {
    let studio = Studio::new();
    studio.model("library/a", 1);
    studio.model("art/b", 2);
    std::os::unix::fs::symlink("../library", studio.path("art/linked")).unwrap();
    std::os::unix::fs::symlink(".", studio.path("art/again")).unwrap();
    studio.run("art -o packs").exits(0);
    assert_eq!(studio.files("packs"), ["packs/b.pack", "packs/linked/a.pack"]);
    studio.run("art -o packs --root art").exits(1).says(&["linked", "outside --root"]);
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_an_error_only_if_it_is_named_as_a_source() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    studio.model("art/.backup/b", 2);
    for name in ["art/notes.txt", "art/.hidden.glb"] {
        std::os::unix::fs::symlink("gone", studio.path(name)).unwrap();
    }
    studio.run("art -o packs").exits(0);
    assert_eq!(studio.files("packs"), ["packs/a.pack"]);
    std::os::unix::fs::symlink("gone", studio.path("art/lost.glb")).unwrap();
    studio.run("art -o packs").exits(1).says(&["lost.glb", "not found", "1 unchanged, 1 failed"]);
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[cfg(unix)]
#[test]
fn folders_that_link_to_one_another_are_each_cooked_once() {
    let studio = Studio::new();
    for from in 0..7 {
        studio.write(&format!("art/{from}/a.obj"), TRIANGLE);
        for to in (0..7).filter(|&to| to != from) {
            std::os::unix::fs::symlink(format!("../{to}"), studio.path(&format!("art/{from}/to{to}"))).unwrap();
        }
    }
    let report = studio.json("art -o packs --strict");
    assert_eq!(studio.files("packs"), (0..7).map(|folder| format!("packs/{folder}/a.pack")).collect::<Vec<_>>());
    assert_eq!((&report["notes"][0]["kind"], &report["notes"][0]["count"]), (&"skipped-link".into(), &42.into()));

    // From outside, each is met under the first name that leads to it.
    studio.write("game/b.obj", TRIANGLE);
    std::os::unix::fs::symlink("../art/0", studio.path("game/art")).unwrap();
    assert_eq!(studio.json("game -o game-packs")["cooked"], 8);
}

#[cfg(unix)]
#[test]
fn a_link_upwards_is_skipped_and_a_plain_alias_is_followed() {
    let studio = Studio::new();
    for source in ["outside.obj", "other/b.obj", "art/v2/a.obj"] {
        studio.write(source, TRIANGLE);
    }
    for (target, link) in [("..", "art/up"), ("v2", "art/latest")] {
        std::os::unix::fs::symlink(target, studio.path(link)).unwrap();
    }
    studio.run("art -o packs").exits(0).says(&["note: art/up: this link is not followed"]);
    assert_eq!(studio.files("packs"), ["packs/latest/a.pack", "packs/v2/a.pack"]);
    studio.run("art").exits(0);
    assert!(!studio.path("outside.pack").exists() && !studio.path("other/b.pack").exists());
    assert_eq!(studio.json("validate art")["checked"], 2);
}

/// Only Linux's file systems take such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf_8_clash_only_if_their_bytes_do() {
    use std::os::unix::ffi::OsStrExt;
    let studio = Studio::new();
    let path = |name: &[u8]| studio.path("").join(std::ffi::OsStr::from_bytes(name));
    for name in [b"caf\xe9.obj", b"caf\xe8.obj"] {
        std::fs::write(path(name), TRIANGLE).unwrap();
    }
    studio.run(".").exits(0);
    assert!(path(b"caf\xe9.pack").exists() && path(b"caf\xe8.pack").exists());
    std::fs::write(path(b"CAF\xe9.obj"), TRIANGLE).unwrap();
    studio.run(".").exits(1).says(&["would both make", "1 unchanged, 2 failed"]);
}
