//! The real window, as a user drives it.

use std::fs;
use std::process::Stdio;

use end_to_end::programs::*;
use end_to_end::shapes::{add_shown, colored, pack_bytes, square};
use firepack::{SceneContent, Transform};
use image::RgbImage;

use crate::xvfb::{Desktop, Running, start_compositor, start_server, wait_for};

const SMALL: [u32; 2] = [160, 120];

fn card(color: [f32; 4]) -> Vec<u8> {
    let mut content = SceneContent::default();
    add_shown(&mut content, square(), colored(color), Transform::IDENTITY);
    pack_bytes(&content)
}

fn with_cube() -> Workshop {
    let shop = Workshop::default();
    shop.cook("AnimatedCube/AnimatedCube.gltf", "cube.pack", "--max-texture-size 64");
    shop
}

fn differs_from(before: &RgbImage) -> impl Fn(&RgbImage) -> bool {
    move |now| share_differing(before, now) > 0.02
}

fn equals(wanted: &RgbImage) -> impl Fn(&RgbImage) -> bool {
    move |now| share_differing(wanted, now) < 0.002
}

fn shows_error(picture: &RgbImage) -> bool {
    picture
        .pixels()
        .filter(|pixel| pixel.0.iter().zip([160, 20, 20]).all(|(found, wanted)| found.abs_diff(wanted) < 10))
        .count()
        > 200
}

#[test]
fn the_window_shows_what_a_screenshot_does_and_the_camera_obeys() {
    let shop = with_cube();
    let wanted = shop.screenshot("cube.pack --animation none --framing shape");
    let desktop = Desktop::open(&shop, "cube.pack --animation none --no-panel", SMALL);
    let shown = desktop.wait_to_see(equals(&wanted));
    desktop.xdotool("key p");
    desktop.wait_for_log("saved cube-1.png", 1);
    assert!(image::open(shop.path("cube-1.png")).unwrap().into_rgb8() == shown);
    desktop.wait_to_see(equals(&wanted));

    for moves in [
        "mousemove 80 60 click --repeat 3 5",
        "mousemove 80 60 mousedown 2 mousemove 110 60 mouseup 2",
        "keydown s sleep 1 keyup s",
    ] {
        desktop.xdotool(moves);
        desktop.wait_to_see(differs_from(&wanted));
        desktop.settled();
        desktop.xdotool("key f");
        desktop.wait_to_see(equals(&wanted));
    }
    desktop.xdotool("mousemove 80 60 mousedown 1 mousemove 100 70");
    desktop.wait_to_see(differs_from(&wanted));
    desktop.xdotool("mousemove 80 60 mouseup 1");
    desktop.wait_to_see(equals(&wanted));

    desktop.xdotool("key v key v");
    desktop.wait_to_see(equals(&shop.screenshot("cube.pack --animation none --framing shape --view normal")));
    desktop.quit();
}

#[test]
fn it_animates_until_paused_and_then_draws_nothing() {
    let shop = with_cube();
    let desktop = Desktop::open(&shop, "cube.pack --no-panel --view base-color", SMALL);
    let first = desktop.wait_to_see(|picture| (0.1..0.9).contains(&share_covered(picture)));
    desktop.wait_to_see(differs_from(&first));
    desktop.xdotool("key space");
    let paused = desktop.settled();

    desktop.xdotool("key r");
    desktop.wait_for_log("loaded cube.pack", 1);
    assert!(equals(&paused)(&desktop.settled()), "reloading moved the clock");
    desktop.xdotool("key space");
    desktop.wait_to_see(differs_from(&paused));
    desktop.quit();
}

#[test]
fn a_reload_waits_for_a_shared_image_that_arrives_after_its_pack() {
    let shop = Workshop::default();
    let shared = shop.path(&crate::shipping::kit(&shop, "--share --max-texture-size 64").unwrap());
    let wanted = shop.screenshot("out/a.pack --animation none --eye 3,3,5 --target 0,0,0");
    fs::write(shop.path("out/shown.pack"), card([0.0, 1.0, 0.0, 1.0])).unwrap();
    let desktop = Desktop::open(&shop, "out/shown.pack --animation none --no-panel --eye 3,3,5 --target 0,0,0", SMALL);
    desktop.wait_to_see(|picture| (0.01..0.9).contains(&share_covered(picture)));
    fs::rename(&shared, shop.path("late")).unwrap();
    fs::rename(shop.path("out/a.pack"), shop.path("out/shown.pack")).unwrap();
    desktop.wait_for_log("is missing", 1);
    fs::rename(shop.path("late"), &shared).unwrap();
    desktop.wait_to_see(equals(&wanted));
    desktop.quit();
}

#[test]
fn the_panel_hides() {
    let shop = Workshop::default();
    fs::write(shop.path("card.pack"), card([0.0, 1.0, 0.0, 1.0])).unwrap();
    let desktop = Desktop::open(&shop, "card.pack --view base-color", [800, 500]);
    let has_panel = |picture: &RgbImage| picture[(2, 490)].0 != [0x20, 0x24, 0x28];
    let has_card = |picture: &RgbImage| picture[(400, 250)].0 == [0, 255, 0];
    desktop.wait_to_see(|picture| has_panel(picture) && has_card(picture));
    desktop.xdotool("key h");
    desktop.wait_to_see(|picture| !has_panel(picture) && has_card(picture));
    desktop.xdotool("key h");
    desktop.wait_to_see(has_panel);
    desktop.quit();
}

#[test]
fn dragging_the_timeline_pauses_and_sets_the_clock() {
    let shop = with_cube();
    let scene = "cube.pack --view base-color --eye 2,2,9 --target 0,0,0";
    shop.succeed(&format!("fireplay {scene} --size 800x500 --screenshot start.png"));
    let beside_panel = |picture: &RgbImage| image::imageops::crop_imm(picture, 280, 0, 520, 500).to_image();
    let start = beside_panel(&image::open(shop.path("start.png")).unwrap().into_rgb8());
    let desktop = Desktop::open(&shop, &format!("{scene} --time 0.7"), [800, 500]);
    desktop.drag([150, 189], [5, 189]);
    assert!(equals(&start)(&beside_panel(&desktop.settled())));
    desktop.quit();
}

#[test]
fn it_survives_resizing_hiding_and_losing_its_window() {
    let shop = with_cube();
    let camera = "cube.pack --animation none --view base-color --eye 2,2,5 --target 0,0,0";
    let wanted = shop.screenshot(camera);
    let mut desktop = Desktop::open(&shop, &format!("{camera} --no-panel"), [300, 100]);
    desktop.xdotool("windowsize WINDOW 1 1 sleep 0.3 windowsize WINDOW 700 500 windowunmap WINDOW sleep 0.3 windowmap WINDOW windowsize WINDOW 160 120");
    desktop.size = SMALL;
    desktop.wait_to_see(equals(&wanted));
    desktop.settled();
    desktop.xdotool("windowclose WINDOW");
    assert!(desktop.wait_for_exit().success(), "{}", desktop.log());
}

#[test]
fn a_replaced_pack_shows_and_a_bad_one_leaves_the_last_good_scene() {
    let shop = Workshop::default();
    let replace = |bytes: &[u8]| firepack::AtomicFile::write(shop.path("card.pack"), bytes).unwrap();
    replace(&card([0.0, 1.0, 0.0, 1.0]));
    let desktop = Desktop::open(&shop, "card.pack --view base-color --no-panel", [400, 300]);
    desktop.xdotool("mousemove 80 60 click --repeat 3 5");
    let green = desktop.settled();
    assert_eq!(green[(200, 150)].0, [0, 255, 0]);

    replace(b"not a pack at all");
    desktop.wait_to_see(|picture| shows_error(picture) && picture[(200, 150)].0 == [0, 255, 0]);
    replace(&card([0.0, 0.0, 1.0, 1.0]));
    let blue = desktop.wait_to_see(|picture| !shows_error(picture) && picture[(200, 150)].0 == [0, 0, 255]);
    assert!((share_covered(&blue) - share_covered(&green)).abs() < 0.001, "reloading moved the camera");
    desktop.quit();
}

#[test]
fn truncating_the_pack_in_place_does_not_stop_the_animation() {
    let shop = with_cube();
    let whole = fs::read(shop.path("cube.pack")).unwrap();
    let desktop = Desktop::open(&shop, "cube.pack --view base-color --no-panel", [400, 300]);
    fs::File::options().write(true).open(shop.path("cube.pack")).unwrap().set_len(100).unwrap();
    desktop.wait_for_log("truncated", 1);
    desktop.wait_to_see(differs_from(&desktop.wait_to_see(shows_error)));
    fs::write(shop.path("cube.pack"), whole).unwrap();
    desktop.wait_to_see(|picture| !shows_error(picture));
    desktop.quit();
}

#[test]
fn a_texture_saved_under_watch_reaches_the_window() {
    let shop = Workshop::default();
    fs::write(
        shop.path("card.obj"),
        "mtllib card.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    )
    .unwrap();
    fs::write(shop.path("card.mtl"), "newmtl m\nKd 1 1 1\nmap_Kd paint.png\n").unwrap();
    let paint = |color| RgbImage::from_pixel(4, 4, image::Rgb(color)).save(shop.path("paint.png")).unwrap();
    paint([255, 255, 0]);
    let _cooker =
        Running(shop.command("firecook card.obj --watch").stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap());
    wait_for(|| shop.path("card.pack").exists().then_some(()), String::new);
    let desktop = Desktop::open(&shop, "card.pack --view base-color --no-panel", SMALL);
    desktop.wait_to_see(|picture| picture[(80, 60)].0 == [255, 255, 0]);
    paint([0, 255, 255]);
    desktop.wait_to_see(|picture| picture[(80, 60)].0 == [0, 255, 255]);
    desktop.quit();
}

#[cfg(feature = "shader-reload")]
#[test]
fn r_recompiles_the_shaders_and_an_error_keeps_the_old_ones() {
    let shop = Workshop::default();
    fs::write(shop.path("card.pack"), card([0.0, 1.0, 0.0, 1.0])).unwrap();
    let mut copy = std::process::Command::new("cp");
    assert!(copy.arg("-R").arg(project_path("player/shaders")).arg(shop.path("shaders")).status().unwrap().success());
    let desktop = Desktop::open(&shop, "card.pack --view base-color --no-panel", [800, 500]);
    fs::write(
        shop.path("shaders/inspect.frag"),
        "layout(location = 0) out vec4 c; void main() { c = vec4(1, 0, 1, 1); }",
    )
    .unwrap();
    desktop.xdotool("key r");
    desktop.wait_to_see(|picture| picture[(400, 200)].0 == [255, 0, 255]);
    fs::write(shop.path("shaders/inspect.frag"), "not GLSL").unwrap();
    desktop.xdotool("key r");
    desktop.wait_to_see(|picture| shows_error(picture) && picture[(400, 200)].0 == [255, 0, 255]);
    desktop.quit();
}

#[test]
fn it_runs_under_wayland() {
    let shop = with_cube();
    let mut player =
        shop.command("fireplay cube.pack --size 400x300 --view base-color --frames 10 --validation --json");
    let _compositor = start_compositor(&shop, &mut player);
    let output = player.output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !log.contains("error"), "{log}");
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["frames"], 10);
}

#[test]
fn on_a_dense_screen_the_window_grows_and_the_scene_is_framed_beside_the_panel() {
    let shop = Workshop::default();
    fs::write(shop.path("card.pack"), card([0.0, 1.0, 0.0, 1.0])).unwrap();
    let dense = |arguments: &str| {
        let mut player = shop.command(&format!("fireplay card.pack --view base-color {arguments}"));
        player.env("WINIT_X11_SCALE_FACTOR", "2");
        player
    };
    let (server, display) = start_server(&shop);
    let output = dense("--frames 1 --msaa 1 --json").env("DISPLAY", display).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&report["width"], &report["height"]], [2560, 1440]);
    drop(server);

    // The panel takes 560 of the 800 pixels at most, and a card that was partly under it would touch its edge.
    let desktop = Desktop::open_with(&shop, dense(""), [800, 500]);
    desktop.wait_to_see(|picture| {
        let row: Vec<[u8; 3]> = (0..800).map(|x| picture[(x, 250)].0).collect();
        let card = row.iter().position(|&pixel| pixel == [0, 255, 0]).filter(|&start| start > 500);
        let width = row.iter().filter(|&&pixel| pixel == [0, 255, 0]).count();
        card.is_some_and(|start| row[start - 2] == [0x20, 0x24, 0x28]) && row[799] == [0x20, 0x24, 0x28] && width > 190
    });
    desktop.quit();
}
