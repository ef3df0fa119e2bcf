//! Pictures for catalogues: a transparent background, thumbnails, and contact sheets.

use std::fs;

use end_to_end::programs::*;
use end_to_end::shapes::*;
use firepack::*;
use fireplay::ViewMode;
use image::RgbImage;

use crate::studio::{SIDE, Studio};

#[test]
fn a_transparent_pictures_edges_have_their_share_of_alpha_and_no_fringe() {
    let mut content = SceneContent::default();
    let mut paint = |color, alpha_mode, x: f32| {
        let mut material = colored(color);
        (material.shading, material.alpha_mode) = (Shading::Unlit, alpha_mode);
        add_shown(&mut content, square(), material, placed([x, 0.0, 0.0], [0.25 + 1.0 / 64.0, 1.0, 1.0]));
    };
    // The first covers the columns from 7.5 to 24.5.
    paint([0.5, 0.2, 0.1, 1.0], AlphaMode::Opaque, -0.5);
    paint([0.5, 0.2, 0.1, 0.25], AlphaMode::Blend, 0.5);
    let mut studio = Studio::new(ViewMode::Lit);
    studio.add(content);
    (studio.view.transparent, studio.view.sky, studio.view.background) = (true, true, [0, 255, 0]);
    for look in [LookStyle::Reference, LookStyle::Studio] {
        studio.view.look = look;
        let picture = studio.shoot().0;
        let [clear, edge, solid, veil] = [2, 7, 16, 48].map(|column| (SIDE * 5 + column) as usize);
        let alphas = [clear, edge, solid, veil].map(|at| picture.alpha.as_ref().unwrap()[at]);
        assert!(alphas.iter().zip([0, 128, 255, 64]).all(|(a, b)| a.abs_diff(b) <= 1), "{look:?} {alphas:?}");
        for other in [edge, veil].map(|at| picture.pixels[at]) {
            assert!(other.iter().zip(picture.pixels[solid]).all(|(a, b)| a.abs_diff(b) <= 3), "{look:?} {other:?}");
        }
    }
}

fn ball(color: [f32; 4], radius: f32) -> Vec<u8> {
    let mut content = SceneContent::default();
    add_shown(&mut content, sphere(), colored(color), placed([5.0 * radius, 0.0, 0.0], [radius; 3]));
    pack_bytes(&content)
}

fn kit() -> Workshop {
    let shop = Workshop::default();
    fs::create_dir_all(shop.path("kit/small things")).unwrap();
    fs::write(shop.path("kit/moon.pack"), ball([1.0, 0.0, 0.0, 1.0], 1000.0)).unwrap();
    fs::write(shop.path("kit/small things/pea.v2.pack"), ball([0.0, 1.0, 0.0, 1.0], 0.003)).unwrap();
    fs::write(shop.path("kit/notes.txt"), "not a pack").unwrap();
    shop
}

fn read(shop: &Workshop, name: &str) -> RgbImage {
    image::open(shop.path(name)).unwrap().into_rgb8()
}

#[test]
fn each_pack_of_a_folder_fills_a_picture_of_its_own() {
    let shop = kit();
    let report = shop.json("fireplay kit --thumbnails out --sheet sheet.png --view base-color --validation");
    assert_eq!(report["thumbnails"].as_array().unwrap().len(), 2);
    let sheet = read(&shop, "sheet.png");
    for (name, color, left) in [("moon", [255, 0, 0], 4), ("small things/pea.v2", [0, 255, 0], 264)] {
        let picture = read(&shop, &format!("out/{name}.png"));
        assert_eq!((picture.dimensions(), picture[(128, 128)].0), ((256, 256), color));
        // A disc that touched the edges would cover 79%.
        assert!((0.55..0.75).contains(&share_covered(&picture)), "{}", share_covered(&picture));
        assert!(image::imageops::crop_imm(&sheet, left, 4, 256, 256).to_image() == picture);
        let label = image::imageops::crop_imm(&sheet, left, 260, 256, 20).to_image();
        assert!(label.pixels().filter(|pixel| pixel[0] > 120).count() > 30);
    }
    shop.succeed("fireplay kit/moon.pack --screenshot boxed.png --size 256x256");
    assert!(share_covered(&read(&shop, "boxed.png")) < 0.45);
}

#[test]
fn a_thumbnail_owes_nothing_to_the_one_before() {
    let shop = kit();
    let flags = "--look studio --ground --exposure auto --background transparent --size 64x64 --validation";
    fs::copy(shop.path("kit/small things/pea.v2.pack"), shop.path("pea.pack")).unwrap();
    shop.succeed(&format!("fireplay kit --thumbnails out {flags}"));
    shop.succeed(&format!("fireplay pea.pack --thumbnails . {flags}"));
    let [among, alone] = ["out/small things/pea.v2.png", "pea.png"].map(|name| image::open(shop.path(name)).unwrap());
    assert!(among == alone);
    let pixels = alone.as_rgba8().unwrap();
    assert_eq!([pixels[(0, 0)][3], pixels[(32, 32)][3]], [0, 255]);
}

#[test]
fn a_bad_pack_fails_the_run_and_costs_no_other_picture() {
    let shop = kit();
    fs::write(shop.path("kit/broken.pack"), "not a pack").unwrap();
    assert_fails(&shop.run("fireplay kit --thumbnails out --size 16x16"), 1, &["broken.pack", "1 of 3"]);
    assert!(shop.path("out/moon.png").exists() && shop.path("out/small things/pea.v2.png").exists());

    fs::copy(shop.path("kit/moon.pack"), shop.path("Moon.pack")).unwrap();
    let clash = shop.run("fireplay kit/moon.pack Moon.pack --thumbnails out --size 16x16");
    assert_fails(&clash, 1, &["Moon.pack", "kit/moon.pack"]);
    assert_fails(&shop.run("fireplay out --sheet sheet.png"), 1, &["out", "no pack"]);
    for (flags, words) in [
        ("gone.pack", "1 of 2"),
        ("--animation Run", "no pack has the clip"),
        ("--variant Red", "no pack has the variant"),
        ("--sheet new/Moon.png", "is to be the sheet"),
    ] {
        assert_fails(&shop.run(&format!("fireplay Moon.pack {flags} --thumbnails new --size 16x16")), 1, &[words]);
    }
    for flags in ["--screenshot a.png", "--compare a.png", "--pick 1,1", "--turntable"] {
        assert_fails(&shop.run(&format!("fireplay kit --thumbnails out {flags}")), 2, &["cannot be used with"]);
    }
    assert_fails(&shop.run("fireplay Moon.pack --benchmark 1 --pick 1,1"), 2, &["--pick"]);
}

#[test]
fn a_named_sky_lights_a_level_that_has_its_own() {
    let (shop, mut sky) = (Workshop::default(), SceneContent::default());
    add_even_sky(&mut sky, 0.54);
    fs::write(shop.path("sky.pack"), pack_bytes(&sky)).unwrap();
    fs::write(shop.path("level.pack"), pack_bytes(&wall(chalk(), 0.01))).unwrap();
    shop.succeed("fireplay sky.pack level.pack --thumbnails . --size 16x16");
    // Tone mapping takes 0.04 off, and 0.5 is this level in sRGB.
    assert!(read(&shop, "level.png")[(8, 8)][0].abs_diff(188) <= 1);
}

#[test]
fn the_meter_sees_neither_the_background_nor_the_overlays() {
    let shop = Workshop::default();
    let mut veil = colored([1.0, 1.0, 1.0, 0.4]);
    veil.alpha_mode = AlphaMode::Blend;
    for name in ["a.pack", "b.pack"] {
        fs::write(shop.path(name), pack_bytes(&wall(veil.clone(), 30.0))).unwrap();
    }
    shop.succeed("fireplay a.pack b.pack --thumbnails . --size 64x64 --exposure auto --overlay grid,bounds --background transparent");
    for name in ["a.png", "b.png"] {
        // Where no line adds to it, the veil has its own alpha.
        let picture = image::open(shop.path(name)).unwrap().into_rgba8();
        let darkest = picture.pixels().filter(|pixel| pixel[3] == 102).map(|pixel| pixel[0]).min().unwrap();
        assert!(darkest.abs_diff(128) <= 3, "{name}: {darkest}");
    }
    let burnt =
        shop.run("fireplay a.pack --thumbnails . --size 64x64 --exposure 50 --look studio --background transparent");
    assert!(String::from_utf8_lossy(&burnt.stderr).contains("a: much of the picture is burnt"));
}

#[test]
fn shadow_and_glow_fade_before_the_edge_of_a_transparent_picture() {
    let shop = kit();
    let flags = "--size 64x64 --look studio --ground --background transparent --bloom 0.5";
    shop.succeed(&format!("fireplay kit/moon.pack --thumbnails . {flags}"));
    let picture = image::open(shop.path("moon.png")).unwrap().into_rgba8();
    let rim: Vec<_> = (0..64).flat_map(|at| [(at, 0), (at, 63), (0, at), (63, at)]).map(|at| picture[at].0).collect();
    assert!(rim.iter().all(|pixel| pixel[3] <= 1), "{rim:?}");
    assert!(picture.pixels().filter(|pixel| pixel.0[..3] == [0; 3] && pixel[3] > 15).count() > 50);
}
