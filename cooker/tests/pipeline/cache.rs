//! The cache.

use std::process::Stdio;

use crate::studio::{FIRECOOK, Run, Studio, png};

/// Images cooked, meshes cooked, and hits.
fn work(studio: &Studio, args: &str) -> [u64; 3] {
    let report = studio.json(args);
    ["images_cooked", "meshes_cooked", "cache_hits"].map(|field| report["packs"][0][field].as_u64().unwrap())
}

fn entries(studio: &Studio) -> Vec<String> {
    studio.files("cache").into_iter().filter(|name| name.ends_with(".cooked")).collect()
}

#[test]
fn only_what_changed_is_cooked() {
    let studio = Studio::new();
    studio.model("a", 1);
    assert_eq!(work(&studio, "a.gltf"), [2, 1, 0]);
    assert_eq!(work(&studio, "a.gltf"), [0, 0, 3]);
    studio.model("elsewhere/renamed", 1);
    assert_eq!(work(&studio, "elsewhere/renamed.gltf"), [0, 0, 3]);

    // The same time stamp, as some tools leave it.
    let stamp = studio.modified("a_color.png");
    studio.write("a_color.png", png(128, 2));
    std::fs::File::options().write(true).open(studio.path("a_color.png")).unwrap().set_modified(stamp).unwrap();
    assert_eq!(work(&studio, "a.gltf"), [1, 0, 2]);
    assert_eq!(work(&studio, "a.gltf --max-texture-size 64"), [1, 0, 2]);
    assert_eq!(work(&studio, "a.gltf --textures raw"), [2, 0, 1]);
    assert_eq!(work(&studio, "a.gltf --no-cache"), [2, 1, 0]);
    assert_eq!(work(&studio, "a.gltf --cache other"), [2, 1, 0]);
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_mended() {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.run("a.gltf").exits(0);
    let (good, names) = (studio.read("a.pack"), entries(&studio));
    let [mut flipped, whole] = [0, 1].map(|index| studio.read(&names[index]));
    flipped[200] ^= 1;
    studio.write(&names[0], flipped);
    studio.write(&names[1], &whole[..whole.len() / 2]);
    studio.write(&names[2], whole);
    studio.write("cache/firecook-tally", "nonsense");
    assert_eq!(work(&studio, "a.gltf"), [2, 1, 0]);
    assert!(studio.read("a.pack") == good);
    assert_eq!(work(&studio, "a.gltf"), [0, 0, 3]);
}

#[test]
fn an_unwritable_cache_is_one_warning() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    studio.model("art/b", 2);
    studio.write("cache", "a file where the folder should be");
    let run = studio.run("art -o packs --strict").exits(0);
    assert_eq!(run.err.matches("cannot write to the cache").count(), 1, "{}", run.err);
}

#[test]
fn the_limit_drops_what_was_used_longest_ago() {
    let studio = Studio::new();
    studio.model("kept", 0);
    for seed in 1..8 {
        studio.run("kept.gltf --cache-size 150kB").exits(0);
        studio.model("passing", seed);
        studio.run("passing.gltf --cache-size 150kB").exits(0);
        let bytes: usize = entries(&studio).iter().map(|name| studio.read(name).len()).sum();
        assert!((60_000..=150_000).contains(&bytes), "{bytes}");
        assert_eq!(studio.json("cache")["bytes"], bytes);
    }
    assert_eq!(work(&studio, "kept.gltf"), [0, 0, 3]);
    studio.model("passing", 1);
    assert_eq!(work(&studio, "passing.gltf"), [2, 1, 0]);
}

#[test]
fn clearing_spares_other_files() {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.run("cache").exits(0).says(&["0 entries"]);
    studio.run("a.gltf").exits(0);
    studio.write("cache/a/thesis.cooked", "not the cache's");
    studio.run("cache").exits(0).says(&["3 entries", "10.0 GiB"]);
    studio.run("cache clear").exits(0).says(&["removed 3 entries"]);
    assert_eq!(entries(&studio), ["cache/a/thesis.cooked"]);
}

#[test]
fn processes_share_a_cache_even_while_it_is_trimmed() {
    let studio = Studio::new();
    (0..4).for_each(|seed| studio.model(&format!("art/m{seed}"), seed));
    studio.run("art -o alone --no-cache").exits(0);
    let start = |index| {
        studio.program(FIRECOOK, &format!("art -o out{index} --cache-size 100kB")).stderr(Stdio::piped()).spawn()
    };
    for (index, child) in (0..4).map(start).collect::<Vec<_>>().into_iter().enumerate() {
        let run = Run::from(child.unwrap().wait_with_output().unwrap()).exits(0);
        assert!(!run.err.contains("warning:"), "{}", run.err);
        assert!((0..4).all(
            |seed| studio.read(&format!("out{index}/m{seed}.pack")) == studio.read(&format!("alone/m{seed}.pack"))
        ));
    }
}
