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
    let contents = || studio.files("art").iter().map(|name| studio.read(name)).collect::<Vec<_>>();
    let before = contents();
    let mut outputs = vec!["art/a.gltf", "art/a.bin", "./art/../art/a_color.png", "art/unused.png", "art/settings"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("art/a.bin", studio.path("link.pack")).unwrap();
        outputs.extend(["link.pack", "not-yet/../art/a.bin"]);
    }
    for output in outputs {
        studio.run(&format!("art/a.gltf --config art/settings -o {output}")).exits(1).says(&["overwrite"]);
    }
    studio.run("art/a.gltf -o a.pack --depfile art/a.bin").exits(1).says(&["overwrite"]);
    assert!(contents() == before);
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let studio = Studio::new();
    studio.model("a", 1);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for args in [
        "a.gltf --json -v",
        "info a.pack --tree",
        "validate a.pack",
        "diff a.pack a.pack",
        "man",
        "completions zsh",
        "--help",
    ] {
        Run::from(studio.program(FIRECOOK, args).stdout(closed()).output().unwrap()).exits(0);
        assert!(studio.program(FIRECOOK, args).stdout(closed()).stderr(closed()).status().unwrap().success(), "{args}");
    }
}
