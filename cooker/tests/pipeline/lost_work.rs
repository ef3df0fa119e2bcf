//! Whatever happens, the destination is the old pack or the new one.

use std::process::Stdio;

use crate::studio::{FIRECOOK, Run, Studio, png};

/// A studio where `a.gltf` takes a while to cook, with its old pack in `out/` and the bytes of both.
fn between_two_packs() -> (Studio, [Vec<u8>; 2]) {
    let studio = Studio::new();
    studio.model("a", 1);
    studio.run("a.gltf -o out/a.pack").exits(0);
    studio.write("a_color.png", png(512, 2));
    studio.run("a.gltf -o new.pack --no-cache").exits(0);
    let packs = [studio.read("out/a.pack"), studio.read("new.pack")];
    (studio, packs)
}

#[cfg(unix)]
#[test]
fn a_killed_or_interrupted_cook_loses_nothing_and_leaves_no_pile() {
    let (studio, packs) = between_two_packs();
    let mut cut_short = 0;
    for round in 0..16 {
        studio.write("out/a.pack", &packs[0]);
        // Every other round keeps whatever the last one left in the cache.
        if round % 2 == 0 {
            studio.run("cache clear").exits(0);
        }
        let mut child = studio.program(FIRECOOK, "a.gltf -o out/a.pack -q").spawn().unwrap();
        crate::studio::wait_until("it wrote", || studio.files("out").len() > 1 || child.try_wait().unwrap().is_some());
        std::thread::sleep(std::time::Duration::from_millis(round * round / 2));
        if child.try_wait().unwrap().is_none() {
            let signal = if round % 4 < 2 { "KILL" } else { "INT" };
            studio.program("sh", "-c").arg(format!("kill -s {signal} {}", child.id())).status().unwrap();
        }
        cut_short += usize::from(child.wait().unwrap().code().is_none());
        assert!(packs.contains(&studio.read("out/a.pack")));
        assert!(studio.files("out").len() <= 2, "{:?}", studio.files("out"));
    }
    assert!(cut_short > 0);
    studio.run("a.gltf -o out/a.pack").exits(0);
    assert!(studio.read("out/a.pack") == packs[1]);
    assert_eq!(studio.files("out"), ["out/a.pack"]);
}

/// A limit on the size of files makes writes fail midway, as a full disk does, and needs no privileges.
#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_old_pack() {
    let (studio, packs) = between_two_packs();
    for blocks in [0, 100] {
        let limit = format!("trap '' XFSZ; ulimit -f {blocks}");
        studio.run_after(&limit, "a.gltf -o out/a.pack").exits(1).says(&["out/a.pack", "cannot write"]);
        assert!(studio.read("out/a.pack") == packs[0]);
        assert_eq!(studio.files("out"), ["out/a.pack"]);
    }
}

#[test]
fn cooks_to_one_output_leave_one_whole_pack() {
    let (studio, packs) = between_two_packs();
    studio.model("old/a", 1);
    let start = |source| studio.program(FIRECOOK, &format!("{source} -o out/a.pack -q --no-cache")).spawn().unwrap();
    let mut children = ["a.gltf", "old/a.gltf", "a.gltf", "old/a.gltf"].map(start);
    while children.iter_mut().any(|child| child.try_wait().unwrap().is_none()) {
        assert!(packs.contains(&studio.read("out/a.pack")));
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!(children.iter_mut().all(|child| child.wait().unwrap().success()));
    assert!(packs.contains(&studio.read("out/a.pack")));
    assert_eq!(studio.files("out"), ["out/a.pack"]);
}

#[test]
fn no_output_overwrites_an_input() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    studio.write("art/unused.png", png(4, 1));
    studio.write("art/settings", "");
    studio.model("art/b", 2);
    studio.run("art/b.gltf").exits(0);
    studio.run("art/b.gltf -o art/b.level").exits(0);
    let contents = || studio.files("art").iter().map(|name| studio.read(name)).collect::<Vec<_>>();
    let before = contents();
    let mut outputs = vec!["art/a.gltf", "art/a.bin", "./art/../art/a_color.png", "art/unused.png", "art/settings"];
    outputs.extend(["art/b.gltf", "art/b.bin"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("art/a.bin", studio.path("link.pack")).unwrap();
        outputs.extend(["link.pack", "not-yet/../art/a.bin"]);
    }
    for output in &outputs {
        studio.run(&format!("art/a.gltf --config art/settings -o {output}")).exits(1).says(&["overwrite"]);
    }
    for report in outputs.into_iter().chain(["a.pack", "art/b.pack", "art/b.level"]) {
        studio
            .run(&format!("art/a.gltf --config art/settings -o a.pack --depfile {report}"))
            .exits(1)
            .says(&["overwrite"]);
        studio.run(&format!("validate a.pack --budget art/settings --junit {report}")).exits(1).says(&["overwrite"]);
    }
    assert!(contents() == before);
}

#[test]
fn a_pack_may_have_any_name() {
    let studio = Studio::new();
    for seed in 0..2 {
        studio.model("a", seed);
        studio.run("a.gltf -o level.bin").exits(0).says(&["Cooked"]);
    }
}

#[cfg(unix)]
#[test]
fn reports_and_cache_entries_are_whole_or_absent_and_leave_no_pile() {
    let studio = Studio::new();
    studio.model("a", 1);
    let commands = ["a.gltf --depfile out/a.d", "validate a.pack --junit out/a.xml"];
    commands.iter().for_each(|command| _ = studio.run(command).exits(0));
    let files = || [studio.files("out"), studio.files("cache")].concat();
    let (names, report) = (files(), studio.read("out/a.xml"));

    // Passing the limit on a file's size kills the process in the middle of that write.
    for _ in 0..3 {
        assert_eq!(studio.run_after("ulimit -c 0; ulimit -f 0", commands[1]).code, None);
        assert_eq!((studio.files("out").len(), studio.read("out/a.xml")), (3, report.clone()));
    }
    studio.run_after("trap '' XFSZ; ulimit -f 0", commands[1]).exits(1).says(&["out/a.xml", "cannot write"]);
    assert_eq!((files(), studio.read("out/a.xml")), (names.clone(), report));

    studio.run("cache clear").exits(0);
    for _ in 0..3 {
        assert_eq!(studio.run_after("ulimit -c 0; ulimit -f 8", commands[0]).code, None);
        assert!(files().len() <= names.len());
    }
    assert!(studio.files("cache").iter().any(|name| name.contains(".tmp")));
    studio.write("out/.a.d.tmp0", "left by a killed cook");
    studio.run(commands[0]).exits(0).says(&["Unchanged"]);
    assert_eq!(files(), names);
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let studio = Studio::new();
    studio.model("a", 1);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for (args, code) in [
        ("a.gltf --json -v", 0),
        (". -vv", 0),
        ("info a.pack --tree", 0),
        ("validate a.pack", 0),
        ("diff a.pack a.pack", 0),
        ("cache", 0),
        ("cache clear --json", 0),
        ("man", 0),
        ("completions zsh", 0),
        ("--help", 0),
        ("--version", 0),
        ("absent.gltf --json", 1),
        ("validate a.gltf", 1),
        ("info a.gltf", 1),
        ("diff a.pack a.gltf", 1),
        ("--wrong --json", 2),
    ] {
        Run::from(studio.program(FIRECOOK, args).stdout(closed()).output().unwrap()).exits(code);
        let status = studio.program(FIRECOOK, args).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(status.code(), Some(code), "{args}");
    }
}

#[test]
fn a_blank_source_does_not_replace_a_good_pack() {
    let studio = Studio::new();
    studio.write("sail.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    studio.write("level.scene", "Model Sail sail.obj\nEntity a model Sail\n");
    studio.run(".").exits(0);
    for (source, pack) in [("level.scene", "level.pack"), ("sail.obj", "sail.pack")] {
        let good = studio.read(pack);
        for blank in ["", " \r\n\n", "\u{feff}", "\0\0\0\0\0\0\0\0"] {
            studio.write(source, blank);
            studio.run(source).exits(1).says(&[source, "it is empty"]);
            assert_eq!(studio.read(pack), good);
        }
    }
}
