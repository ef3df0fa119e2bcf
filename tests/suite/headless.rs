//! Cooking the samples and drawing them with no display, as a user or a CI job would.

use std::fs;

use end_to_end::programs::*;
use end_to_end::shapes;
use end_to_end::shapes::{add_shown, chalk, square};
use firepack::{SceneContent, Transform};
use image::AnimationDecoder;

const CUBE: &str = "AnimatedCube/AnimatedCube.gltf";

fn with_cube() -> Workshop {
    let shop = Workshop::default();
    shop.cook(CUBE, "cube.pack", "");
    shop
}

#[test]
fn the_cube_cooks_validates_and_turns_once_in_two_seconds() {
    let shop = with_cube();
    shop.succeed("firecook validate cube.pack");
    let at = |time: &str| shop.screenshot(&format!("cube.pack --eye -3,2,5 --target 0,0,0 --time {time}"));
    let (start, turned) = (at("0.1"), at("0.3"));
    assert!(share_covered(&start) > 0.1 && share_differing(&start, &turned) > 0.05);
    assert!(share_differing(&start, &at("2.1")) < 0.001);
    assert!(share_differing(&at("0"), &at("0.3 --animation none")) < 0.001);
}

#[test]
fn content_made_in_code_plays_from_any_folder_over_an_exact_background() {
    let (shop, mut content) = (Workshop::default(), SceneContent::default());
    add_shown(&mut content, square(), chalk(), Transform::IDENTITY);
    fs::create_dir(shop.path("far")).unwrap();
    firepack::write_file(&content, shop.path("far/plain.pack")).unwrap();
    for (view, middle) in [("base-color", [255; 3]), ("metallic", [0; 3])] {
        let picture = shop.screenshot(&format!("far/plain.pack --view {view} --background 0b80f4 --msaa 1"));
        assert_eq!([picture[(0, 0)].0, picture[(80, 60)].0], [[0x0b, 0x80, 0xf4], middle]);
    }
}

#[test]
fn decoded_textures_look_as_compressed_ones_do() {
    let shop = with_cube();
    let [compressed, decoded] =
        ["no", "yes"].map(|choice| shop.screenshot(&format!("cube.pack --decode-textures {choice}")));
    assert!(share_differing(&compressed, &decoded) < 0.001);
    let [small, large] = ["no", "yes"].map(|choice| {
        shop.json(&format!("fireplay cube.pack --size 8x8 --benchmark 1 --view uv --decode-textures {choice}"))
    });
    assert!(small["gpu_bytes"].as_u64() < large["gpu_bytes"].as_u64());
}

#[test]
fn levels_of_detail_leave_the_picture_as_it_was() {
    let shop = Workshop::default();
    shop.cook("Showcase/Showcase.gltf", "show.pack", "");
    let draw = "fireplay show.pack --view base-color --size 320x240 --validation --screenshot";
    let full = shop.json(&format!("{draw} full.png --lod-error 0 --no-culling"));
    let coarse = shop.json(&format!("{draw} coarse.png --compare full.png"));
    assert!(coarse["triangles_drawn"].as_u64().unwrap() * 3 < full["triangles_drawn"].as_u64().unwrap() * 2);
}

#[test]
fn clips_variants_and_cameras_are_chosen_by_name_or_refused_with_a_list() {
    let shop = Workshop::default();
    fs::copy(project_path("tests/golden/everything.pack"), shop.path("all.pack")).unwrap();
    let draw = |options: &str| shop.screenshot(&format!("all.pack --view base-color --time 1 {options}"));
    let plain = draw("--camera lens");
    assert!(plain == draw("--camera 0 --animation all"));
    for other in ["--camera plan", "--camera lens --animation 1", "--camera lens --variant winter"] {
        assert!(share_differing(&plain, &draw(other)) > 0.005, "{other}");
    }
    for (option, known) in [("animation", "1 \"spare\""), ("variant", "\"winter\""), ("camera", "1 \"plan\"")] {
        assert_fails(&shop.run(&format!("fireplay all.pack --screenshot x.png --{option} 7")), 1, &["all.pack", known]);
    }
    assert!(!shop.path("x.png").exists());
}

#[test]
fn compare_passes_the_same_picture_and_marks_another() {
    let shop = with_cube();
    let draw = "fireplay cube.pack --view base-color --screenshot new.png --compare good.png";
    assert_fails(&shop.run(&format!("{draw} --size 96x64")), 1, &["good.png"]);
    fs::rename(shop.path("new.png"), shop.path("good.png")).unwrap();
    assert_eq!(shop.json(draw)["differing_percent"], 0.0);
    assert!(!shop.path("new.diff.png").exists());

    assert_fails(&shop.run(&format!("{draw} --time 0.2")), 1, &["new.png differs from good.png", "new.diff.png"]);
    assert!(image::open(shop.path("new.diff.png")).unwrap().into_rgb8().pixels().any(|pixel| pixel.0 == [255, 0, 0]));
    shop.succeed(&format!("{draw} --time 0.2 --max-differing 60"));
    assert_fails(&shop.run(&format!("{draw} --size 64x64")), 1, &["96 x 64"]);
    assert_fails(&shop.run("fireplay cube.pack --screenshot good.png --compare good.png"), 1, &["overwrite"]);
}

#[test]
fn recordings_step_through_a_clip_or_around_the_scene() {
    let shop = with_cube();
    let camera = "cube.pack --view base-color --size 160x120 --eye 0,2,6 --target 0,0,0";
    shop.succeed(&format!("fireplay {camera} --record frames --fps 5 --validation"));
    assert_eq!(fs::read_dir(shop.path("frames")).unwrap().count(), 10);
    let frame = |folder: &str| image::open(shop.path(&format!("{folder}/00003.png"))).unwrap().into_rgb8();
    assert!(
        share_differing(
            &frame("frames"),
            &shop.screenshot("cube.pack --view base-color --eye 0,2,6 --target 0,0,0 --time 0.6")
        ) < 0.001
    );
    shop.succeed(&format!("fireplay {camera} --record around --fps 3 --duration 4 --animation none --turntable"));
    assert!(
        share_differing(
            &frame("around"),
            &shop.screenshot("cube.pack --view base-color --eye -6,2,0 --target 0,0,0 --animation none")
        ) < 0.002
    );

    let open = |name: &str| {
        shop.succeed(&format!("fireplay {camera} --record {name} --fps 3"));
        std::io::BufReader::new(fs::File::open(shop.path(name)).unwrap())
    };
    let gif = image::codecs::gif::GifDecoder::new(open("film.gif")).unwrap().into_frames();
    let apng = image::codecs::png::PngDecoder::new(open("film.png")).unwrap().apng().unwrap().into_frames();
    for frames in [gif, apng].map(|frames| frames.collect_frames().unwrap()) {
        let seconds: f64 = frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_secs_f64()).sum();
        assert!(frames.len() == 6 && (seconds - 2.0).abs() < 0.01 && frames[0].buffer() != frames[1].buffer());
    }
}

#[test]
fn the_benchmark_reports_every_field_and_copies_share_draw_calls() {
    let shop = with_cube();
    let [few, many] = [4, 2500].map(|copies| {
        shop.json(&format!("fireplay cube.pack --benchmark 3 --size 64x64 --view uv --copies {copies} --validation"))
    });
    assert_eq!([&many["instances"], &many["instances_drawn"]], [2500, 2500]);
    assert_eq!(few["draw_calls"], many["draw_calls"]);
    let spread =
        ["cpu_ms", "gpu_ms", "frame_ms"].into_iter().flat_map(|name| [&many[name]["median"], &many[name]["p95"]]);
    assert!(
        spread
            .chain(["device_ms", "load_ms", "first_frame_ms"].map(|name| &many[name]))
            .all(|figure| figure.as_f64() > Some(0.0)),
        "{many}"
    );
    assert!(many["device"].is_string());
}

#[test]
fn a_bad_pack_is_named_and_an_earlier_picture_kept() {
    let shop = with_cube();
    let mut bytes = fs::read(shop.path("cube.pack")).unwrap();
    fs::write(shop.path("short.pack"), &bytes[..1000]).unwrap();
    bytes[100] ^= 1;
    fs::write(shop.path("damaged.pack"), bytes).unwrap();
    fs::write(shop.path("model.gltf"), "{}").unwrap();
    fs::write(shop.path("avatar.vrm"), "glTF").unwrap();
    fs::write(shop.path("old.png"), "earlier").unwrap();
    for (file, cause) in [
        ("short.pack", "truncated"),
        ("damaged.pack", "section TEXL[0]"),
        ("absent.pack", "os error 2"),
        ("model.gltf", "firecook model.gltf -o model.pack"),
        ("avatar.vrm", "firecook avatar.vrm -o avatar.pack"),
    ] {
        let output = shop.run(&format!("fireplay {file} --screenshot old.png --json"));
        assert_fails(&output, 1, &[file, cause]);
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["ok"], false);
    }
    assert_fails(&shop.run("fireplay cube.pack --screenshot damaged.pack"), 1, &["name a .png"]);
    assert_fails(&shop.run("fireplay \x1b[2J.pack"), 1, &[r"\u{1b}[2J.pack"]);
    assert_eq!(fs::read(shop.path("old.png")).unwrap(), b"earlier");
}

#[test]
fn no_driver_or_display_is_status_3_with_advice() {
    let shop = with_cube();
    let mut without_driver = shop.command("fireplay cube.pack --screenshot x.png");
    without_driver.env("VK_DRIVER_FILES", "absent.json").env("VK_ICD_FILENAMES", "absent.json");
    assert_fails(&without_driver.output().unwrap(), 3, &["install", "mesa-vulkan-drivers"]);
    assert_fails(&shop.run("fireplay cube.pack --screenshot x.png --device abacus"), 3, &["pass one of: 0 "]);
    #[cfg(target_os = "linux")]
    assert_fails(&shop.run("fireplay cube.pack"), 3, &["DISPLAY", "--screenshot"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let shop = with_cube();
    for arguments in ["man", "--help", "--list-devices", "cube.pack --view uv --size 8x8 --benchmark 1 --json -v"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut player = shop.command(&format!("fireplay {arguments}"));
        assert!(player.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success(), "{arguments}");
    }
}

#[test]
fn a_damaged_pipeline_cache_is_ignored_and_replaced() {
    let shop = with_cube();
    let first = shop.screenshot("cube.pack --view uv");
    let cache = fs::read_dir(shop.path("play-cache")).unwrap().next().unwrap().unwrap().path();
    fs::write(&cache, [0xa5; 300]).unwrap();
    assert!(shop.screenshot("cube.pack --view uv") == first);
    assert_ne!(fs::read(cache).unwrap(), [0xa5; 300]);
}

#[test]
fn the_examples_do_what_they_say() {
    let shop = Workshop::default();
    shop.cook("Level/level.scene", "level.pack", "--max-texture-size 32");
    shop.cook("Tentacle/Tentacle.gltf", "tentacle.pack", "");
    shop.succeed("examples/procedural spiral.png");
    assert!(shop.succeed("examples/crowd level.pack tentacle.pack crowd.png").contains("draw calls"));
    for picture in ["spiral.png", "crowd.png"] {
        assert!(share_covered(&image::open(shop.path(picture)).unwrap().into_rgb8()) > 0.05, "{picture}");
    }
    let listing = shop.succeed("examples/read_pack level.pack");
    assert!(["upload ", "draw ", "clip "].iter().all(|kind| listing.contains(kind)), "{listing}");
}

#[test]
fn a_burnt_picture_names_an_exposure_that_mends_it() {
    let (shop, mut content) = (Workshop::default(), firepack::SceneContent::default());
    let mut sun = firepack::Node::named("sun");
    sun.light = Some(content.assets.add_light(firepack::Light::new("sun", firepack::LightKind::Directional, 2049.0)));
    content.scene.add_node(&sun);
    shapes::add_shown(&mut content, shapes::square(), shapes::chalk(), firepack::Transform::IDENTITY);
    firepack::write_file(&content, shop.path("noon.pack")).unwrap();
    let said = |options: &str| {
        let output = shop.run(&format!("fireplay noon.pack --size 64x64 {options}"));
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    // White under this sun has a radiance of 2049 / pi, or 652.
    for output in ["--screenshot a.png", "--record a.gif --duration 0.1"] {
        assert_eq!(said(output).matches("try --exposure 0.001\n").count(), 1, "{}", said(output));
    }
    assert!(!said("--screenshot a.png --exposure 0.001").contains("warning"));
    assert!(!said("--screenshot a.png --view base-color").contains("warning"));
}
