//! Depfiles, as real Ninja and Make read them.

use std::time::{Duration, SystemTime};

use crate::studio::{FIRECOOK, Run, Studio, in_repository, png, wait_until};

fn build(studio: &Studio, tool: &str, args: &str) -> Run {
    let programs = std::path::Path::new(FIRECOOK).parent().unwrap().to_owned();
    let path =
        std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
    let output = studio.program(tool, args).env("PATH", path.unwrap()).env_remove("MAKEFLAGS").output();
    output.unwrap_or_else(|error| panic!("this test needs {tool}: {error}")).into()
}

/// Saves a file at a time that even a coarse file system sees as later than all before.
fn edit(studio: &Studio, name: &str, bytes: impl AsRef<[u8]>) {
    let earliest = SystemTime::now() + Duration::from_millis(20);
    wait_until("the clock moved on", || {
        studio.write(name, &bytes);
        studio.modified(name) > earliest
    });
}

#[test]
fn ninja_cooks_only_the_pack_whose_texture_changed() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    studio.model("art/red $5 #1 é/b", 2);
    studio.write("firecook.toml", "");
    studio.write("firecook.ninja", std::fs::read(in_repository("integrations/ninja/firecook.ninja")).unwrap());
    studio.write(
        "build.ninja",
        "include firecook.ninja\nbuild packs/a.pack: cook art/a.gltf\nbuild packs/b$ b.pack: cook art/red$ $$5$ #1$ é/b.gltf\n",
    );
    let cooked = || {
        build(&studio, "ninja", "")
            .exits(0)
            .out
            .lines()
            .filter_map(|line| Some(line.split_once("COOK ")?.1.to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(cooked().len(), 2);
    assert_eq!(cooked().len(), 0);

    let old = studio.read("packs/b b.pack");
    edit(&studio, "art/red $5 #1 é/b_color.png", png(32, 3));
    assert!(matches!(&cooked()[..], [only] if only.contains("b b.pack")));
    assert!(studio.read("packs/b b.pack") != old);

    // Both are cooked and stay as they are, which must not leave them dirty.
    edit(&studio, "firecook.toml", "# nothing yet");
    assert_eq!(cooked().len(), 2);
    assert_eq!(cooked().len(), 0);
}

#[test]
fn ninja_sees_a_kits_sources_change_arrive_and_go() {
    let studio = Studio::new();
    studio.kit(&["a", "sub/b"]);
    studio.write("firecook.ninja", std::fs::read(in_repository("integrations/ninja/firecook.ninja")).unwrap());
    let rules = "build all.pack: cook kit\n  flags = --bundle\nbuild kit.stamp: cook_folder kit\n  folder = out\n  flags = --share\n";
    studio.write("build.ninja", format!("include firecook.ninja\n{rules}"));
    let settles = |packs: usize, meshes: usize| {
        build(&studio, "ninja", "").exits(0).says(&["COOK kit.stamp"]);
        build(&studio, "ninja", "").exits(0).says(&["no work to do"]);
        studio.run("validate out").exits(0);
        assert_eq!(
            (studio.packs("out").len(), studio.with_pack("all.pack", |it| it.assets.meshes.len())),
            (packs, meshes)
        );
        edit(&studio, "clock", "");
    };
    settles(3, 2);
    edit(&studio, "kit/atlas.png", png(32, 3));
    settles(3, 2);
    studio.model("kit/sub/c", 3);
    settles(4, 3);
    std::fs::remove_file(studio.path(&studio.packs("out/shared")[0])).unwrap();
    settles(4, 3);
    std::fs::remove_file(studio.path("kit/sub/b.gltf")).unwrap();
    settles(2, 2);
}

#[test]
fn the_ninja_example_builds() {
    let studio = Studio::new();
    for name in ["build.ninja", "firecook.ninja"] {
        let text = std::fs::read_to_string(in_repository("integrations/ninja").join(name)).unwrap();
        let assets = in_repository("assets").to_str().unwrap().replace('$', "$$").replace(' ', "$ ").replace(':', "$:");
        studio.write(name, text.replace("../../assets", &assets));
    }
    build(&studio, "ninja", "").exits(0);
    studio.run("validate packs").exits(0).says(&["3 valid"]);
    build(&studio, "ninja", "").exits(0).says(&["no work to do"]);
}

#[cfg(unix)]
#[test]
fn make_reads_every_name_as_a_name() {
    let studio = Studio::new();
    studio.write("Makefile", "a.pack:\n\tfirecook a.gltf --depfile a.d && touch a.pack\n-include a.d\n");
    for name in ["plain.png", "a b#c$(shell touch ran).png", "x;touch ran.png", "a=b.png", "50%:[1]|.png"] {
        let uri = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC).to_string();
        studio.write(name, png(8, 1));
        studio.edited_model("a", 1, |document| document["images"][0]["uri"] = uri.into());
        build(&studio, "make", "-B").exits(0);
        build(&studio, "make", "-q").exits(0);
        edit(&studio, name, png(8, 2));
        build(&studio, "make", "-q").exits(1);
        build(&studio, "make", "").exits(0).says(&["Cooked"]);
    }
    assert!(!studio.path("ran").exists() && !studio.path("ran.png").exists());

    // A texture that the model no longer names may go.
    studio.model("a", 1);
    build(&studio, "make", "-B").exits(0);
    studio.edited_model("a", 1, |document| document["images"][0]["uri"] = "plain.png".into());
    std::fs::remove_file(studio.path("a_color.png")).unwrap();
    build(&studio, "make", "").exits(0).says(&["Cooked"]);
}
