//! Finding out what a picture shows: picking, outlines, overlays, and the views of textures.

use std::fs;

use end_to_end::programs::*;
use end_to_end::shapes::*;
use firepack::*;
use fireplay::{Line, ViewMode};
use image::RgbImage;
use serde_json::json;

use crate::studio::{SIDE, Studio, assert_near};

/// A wall, and a metre before it a card from x = 0 to 1 whose right half is cut away.
fn card_before_wall() -> SceneContent<'static> {
    let (mut content, mut holed) = (SceneContent::default(), colored([1.0, 0.0, 0.0, 1.0]));
    add_shown(&mut content, square(), chalk(), placed([0.0; 3], [1.0, 0.75, 1.0]));
    (holed.name, holed.alpha_mode) = ("holed".into(), AlphaMode::Mask);
    holed.set_texture(TextureSlot::BaseColor, add_row_texture(&mut content, &[[255; 4], [255, 255, 255, 0]]));
    let shown = add_object(&mut content, square(), holed);
    let stand = content.scene.add_node(&Node::named("stand"));
    content
        .scene
        .add_node(&Node::named("card \"1\"").under(stand).showing(&shown).at(placed([0.5, 0.0, 1.0], [0.5; 3])));
    content
}

#[test]
fn a_pick_finds_the_nearest_surface_and_sees_through_holes() {
    let mut studio = Studio::new(ViewMode::Lit);
    let (instance, view) = (studio.add(card_before_wall()), studio.view);
    let pick = |studio: &mut Studio, pixel| studio.player().pick(&view, [SIDE; 2], pixel).unwrap();
    let hit = pick(&mut studio, [40, 24]).unwrap();
    assert_eq!((hit.instance, hit.node, hit.material), (instance, NodeId::new(2), MaterialId::new(1)));
    assert_near(hit.position, [8.5 / 32.0, 7.5 / 32.0, 1.0]);
    assert_eq!([[56, 24], [8, 24]].map(|pixel| pick(&mut studio, pixel).unwrap().node), [NodeId::new(0); 2]);
    assert!(pick(&mut studio, [40, 2]).is_none());
    studio.player().world_mut().instance_mut(instance).unwrap().set_node_visible(NodeId::new(1), false).unwrap();
    assert_eq!(pick(&mut studio, [40, 24]).unwrap().node, NodeId::new(0));
    assert!(studio.player().pick(&view, [SIDE; 2], [SIDE, 0]).is_err());
}

#[test]
fn the_program_names_what_is_at_a_pixel() {
    let shop = Workshop::default();
    fs::write(shop.path("a.pack"), pack_bytes(&card_before_wall())).unwrap();
    // The card is 1 from the eye, so it starts at the picture's middle and reaches its right edge.
    let line =
        "fireplay a.pack --screenshot a.png --size 200x200 --eye 0,0,2 --target 0,0,0 --fov 90 --validation --pick";
    let picked = &shop.json(&format!("{line} 124,79"))["picked"];
    assert_eq!(
        json!([picked["node"], picked["mesh"], picked["material"], picked["path"]]),
        json!(["card \"1\"", "square", "holed", ["stand", "card \"1\""]])
    );
    assert_near([0, 1, 2].map(|axis| picked["position"][axis].as_f64().unwrap() as f32), [0.245, 0.205, 1.0]);
    assert_eq!(shop.json(&format!("{line} 5,5")).get("picked"), Some(&json!(null)));
    assert!(shop.succeed(&format!("{line} 124,79")).contains("stand / card"));
    assert_fails(&shop.run(&format!("{line} 200,5")), 1, &["200 x 200"]);
}

#[test]
fn an_outline_lies_around_a_node_and_goes_with_its_pack() {
    let mut studio = Studio::new(ViewMode::BaseColor);
    let instance = studio.add(card_before_wall());
    let plain = studio.shoot();
    studio.player().set_outlined(Some((instance, NodeId::new(1)))).unwrap();
    let outlined = studio.shoot();
    let change = |x| (0..3).map(|channel| outlined.at(x, 0.0)[channel].abs_diff(plain.at(x, 0.0)[channel])).max();
    let changes = [-0.3, -0.02, 0.25, 0.52, 0.8].map(|x| change(x).unwrap());
    // The inside gets only a light wash.
    assert!(matches!(changes, [0, 100..=255, 1..60, 100..=255, 0]), "{changes:?}");
    let pack = studio.player().world().instance(instance).unwrap().pack();
    studio.player().unload(pack).unwrap();
    assert!(studio.shoot_once(card_before_wall()) == plain);
}

#[test]
fn a_line_is_hidden_as_far_as_it_asks() {
    let mut studio = Studio::new(ViewMode::BaseColor);
    studio.add(card_before_wall());
    let y = 1.0 / 64.0;
    for (hidden_share, behind_card) in [(0.0, [255, 0, 0]), (1.0, [0, 0, 255])] {
        *studio.player().lines_mut() = vec![Line::new([-1.0, y, 0.5], [1.0, y, 0.5], [0, 0, 255, 255])];
        studio.player().lines_mut()[0].hidden_share = hidden_share;
        let shot = studio.shoot();
        assert_eq!([shot.at(-0.5, y), shot.at(0.25, y), shot.at(-0.5, 0.1)], [[0, 0, 255], behind_card, [255; 3]]);
    }
}

#[test]
fn each_overlay_draws_its_own_things_and_no_others() {
    let shop = Workshop::default();
    shop.cook("Level/level.scene", "level.pack", "--max-texture-size 16");
    let mut content = wall(chalk(), 0.0);
    fs::write(shop.path("bare.pack"), pack_bytes(&content)).unwrap();
    add_light(&mut content, Light::new("", LightKind::Point, 1.0), [0.0, 0.0, 0.5], 0.0);
    fs::write(shop.path("lamp.pack"), pack_bytes(&content)).unwrap();
    fs::write(shop.path("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no rock\nf 1 2 3\no UCX_rock\nf 2 3 4\n")
        .unwrap();
    shop.succeed("firecook a.obj -o collider.pack --colliders");
    let shoot = |pack: &str, flags: &str| shop.screenshot(&format!("{pack}.pack --view base-color {flags}"));
    let shows = |pack, overlay| shoot(pack, "") != shoot(pack, &format!("--overlay {overlay}"));
    for (overlay, pack) in [("skeleton", "level"), ("lights", "lamp"), ("colliders", "collider")] {
        assert!(shows(pack, overlay), "{overlay}");
    }
    assert!(!shows("bare", "skeleton,lights,colliders"));

    // From 5 m above with this lens, a metre is 12 pixels, and the origin is at 80, 60.
    let from_above =
        |overlay| shoot("collider", &format!("--eye 0,5,0.001 --target 0,0,0 --fov 90 --overlay {overlay}"));
    let brightest = |picture: &RgbImage, x: u32, y: u32| {
        [(x - 1, y - 1), (x, y)]
            .map(|at| picture[at].0)
            .into_iter()
            .max_by_key(|pixel| *pixel.iter().max().unwrap())
            .unwrap()
    };
    let (axes, grid) = (from_above("axes"), from_above("grid"));
    let [along_x, along_z] = [brightest(&axes, 100, 60), brightest(&axes, 80, 80)];
    assert!(along_x[0] > 150 && along_x[2] < 90 && along_z[2] > 150 && along_z[0] < 90, "{along_x:?} {along_z:?}");
    assert!(brightest(&grid, 56, 78)[0] > 0x28 && brightest(&grid, 62, 78)[0] == 0x20);
    let boxed = shoot("bare", "--eye 0,0,5 --target 0,0,0 --fov 90 --overlay bounds");
    assert!([91, 92].iter().any(|&x| boxed[(x, 60)][0] > 150 && boxed[(x, 60)][2] < 200));
}

#[test]
fn the_hidden_line_view_hides_what_is_behind_and_a_wireframe_does_not() {
    let mut content = SceneContent::default();
    add_shown(&mut content, square(), chalk(), placed([0.0, 0.0, 1.0], [0.9; 3]));
    add_shown(&mut content, square(), chalk(), placed([0.0; 3], [0.51; 3]));
    for (mode, is_seen) in [(ViewMode::HiddenLine, false), (ViewMode::Wireframe, true)] {
        let shot = Studio::new(mode).shoot_once(content.clone());
        assert_eq!([0.89, 0.51].map(|x| shot.at(x, 0.0) != [0; 3]), [true, is_seen]);
    }
}

#[test]
fn the_views_of_textures_count_texels() {
    let colors = |mode, side: u32, scale: f32| {
        let (mut content, mut material) = (SceneContent::default(), chalk());
        let image =
            Image::new("", ImageLayout::new(side, side, ImageFormat::Rgba8), vec![255; (side * side * 4) as usize]);
        let texture = Texture::new(content.assets.add_image(image));
        material.set_texture(TextureSlot::BaseColor, Some(TextureUse::new(content.assets.add_texture(texture))));
        add_shown(&mut content, square(), material, placed([0.0; 3], [scale; 3]));
        // This point is on a light square of the chequer that shows stretching.
        Studio::new(mode).shoot_once(content).linear(0.21, -0.21)
    };
    let (green, yellow, cyan) = ([0.08, 0.7, 0.08], [0.9, 0.8, 0.03], [0.03, 0.7, 0.8]);
    // At a scale of 1 the square is 2 m and 64 pixels wide.
    for (mode, side, scale, wanted) in [
        (ViewMode::Mips, 64, 1.0, green),
        (ViewMode::Mips, 64, 0.5, yellow),
        (ViewMode::Mips, 32, 1.0, cyan),
        (ViewMode::TexelDensity, 1024, 1.0, green),
        (ViewMode::TexelDensity, 1024, 0.5, yellow),
        (ViewMode::TexelDensity, 512, 1.0, cyan),
    ] {
        assert_near(colors(mode, side, scale), wanted);
    }
}
