//! `--watch`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::studio::{FIRECOOK, Studio, png, wait_until};

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn watching_outlives_bad_saves_and_renames_and_notices_new_files() {
    let studio = Studio::new();
    studio.model("art/a", 1);
    let log = File::create(studio.path("log")).unwrap();
    let _watcher = Watcher(studio.program(FIRECOOK, "art -o packs --watch").stderr(log).spawn().unwrap());
    let logged = |words: &str| wait_until(words, || String::from_utf8_lossy(&studio.read("log")).contains(words));
    let width = |pack: &str| {
        studio.path(pack).exists().then(|| studio.with_pack(pack, |content| content.assets.images[0].layout.width))
    };
    let becomes =
        |pack, wanted| wait_until(&format!("{pack} got a texture of {wanted}"), || width(pack) == Some(wanted));
    becomes("packs/a.pack", 128);

    studio.write("art/a_color.png", png(32, 2));
    becomes("packs/a.pack", 32);

    studio.write("art/a_color.png", &png(64, 3)[..500]);
    logged("truncated");
    assert_eq!(width("packs/a.pack"), Some(32));
    for side in [48, 40] {
        studio.write("art/saving.tmp", png(side, 4));
        fs::rename(studio.path("art/saving.tmp"), studio.path("art/a_color.png")).unwrap();
        becomes("packs/a.pack", side);
    }

    studio.edited_model("art/new/b", 2, |document| document["images"][0]["uri"] = "late.png".into());
    logged("late.png");
    studio.write("art/new/late.png", png(24, 5));
    becomes("packs/new/b.pack", 24);
    studio.edited_model("art/c", 2, |document| document["images"][0]["uri"] = "maps/later.png".into());
    logged("later.png");
    studio.write("art/Maps/Later.png", png(20, 5));
    becomes("packs/c.pack", 20);

    for limit in [16, 8] {
        studio.write("art/firecook.toml", format!("[defaults]\nmax-texture-size = {limit}"));
        becomes("packs/a.pack", limit);
    }
}

#[test]
fn a_watched_kit_follows_its_sources_as_they_come_and_go() {
    let studio = Studio::new();
    studio.kit(&["a"]);
    let watch = |args| Watcher(studio.program(FIRECOOK, args).stderr(Stdio::null()).spawn().unwrap());
    let _watchers =
        ["kit -o out --share --prune --watch --no-cache", "kit -o kit/all.pack --bundle --watch"].map(watch);
    let becomes = |packs: usize, meshes: usize, width: u32| {
        wait_until(&format!("there were {packs} packs, {meshes} meshes and an atlas of {width}"), || {
            let holds = |pack: &str, meshes| {
                let file = firepack::PackFile::read(studio.path(pack));
                let assets =
                    file.iter().flat_map(|file| file.open()).map(|pack| pack.unverified().assets.clone()).next();
                assets.is_some_and(|assets| (assets.meshes.len(), assets.images[0].layout.width) == (meshes, width))
            };
            holds("kit/all.pack", meshes) && holds("out/a.pack", 1) && studio.packs("out").len() == packs
        });
    };
    becomes(1, 1, 128);
    studio.edited_model("kit/b", 2, |document| document["images"][0]["uri"] = "atlas.png".into());
    becomes(3, 2, 128);
    studio.write("kit/atlas.png", png(32, 3));
    becomes(3, 2, 32);
    fs::remove_file(studio.path("kit/b.gltf")).unwrap();
    becomes(1, 1, 32);
}

#[test]
fn each_round_is_one_line_of_json() {
    let studio = Studio::new();
    studio.model("a", 1);
    fs::rename(studio.path("a.gltf"), studio.path("a.vrm")).unwrap();
    let log = File::create(studio.path("log")).unwrap();
    let _watcher =
        Watcher(studio.program(FIRECOOK, ". --watch --json").stdout(log).stderr(Stdio::null()).spawn().unwrap());
    let last_round = || {
        let log = studio.read("log");
        serde_json::from_slice::<serde_json::Value>(log.strip_suffix(b"\n")?.rsplit(|&byte| byte == b'\n').next()?).ok()
    };
    wait_until("it cooked", || last_round().is_some_and(|round| round["ok"] == true));
    studio.write("a.vrm", "{");
    wait_until("it failed", || last_round().is_some_and(|round| round["failed"] == 1));
}

#[test]
fn watching_ends_when_the_reader_of_its_json_goes() {
    let studio = Studio::new();
    studio.model("a", 1);
    let mut command = studio.program(FIRECOOK, "a.gltf --watch --json");
    let mut watcher = Watcher(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut round = String::new();
    BufReader::new(watcher.0.stdout.take().unwrap()).read_line(&mut round).unwrap();
    assert!(round.starts_with(r#"{"ok":true"#), "{round}");
    // Elsewhere it takes another round to notice.
    if !cfg!(unix) {
        studio.model("a", 2);
    }
    wait_until("it ended", || watcher.0.try_wait().unwrap().is_some());
    assert!(watcher.0.wait().unwrap().success());
}
