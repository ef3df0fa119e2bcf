//! What a pixel reads at the edge of a triangle, and of a surface that is seen at a slant.

use end_to_end::programs::*;
use end_to_end::shapes::*;
use firepack::*;
use fireplay::{Camera, ViewMode};
use glam::{Quat, Vec3};

use crate::studio::Studio;

#[test]
fn an_edge_reads_no_texel_from_beyond_its_triangle() {
    let (mut content, mut material, mut tile) = (SceneContent::default(), chalk(), square());
    let (red, green) = ([255, 0, 0, 255], [0, 255, 0, 255]);
    material.set_texture(TextureSlot::BaseColor, add_row_texture(&mut content, &[red, green, green, red]));
    tile.uv_sets = vec![UvSet::Float(vec![[0.251, 1.0], [0.749, 1.0], [0.749, 0.0], [0.251, 0.0]].into())];
    let turned = Transform { rotation: Quat::from_rotation_z(0.3).into(), ..placed([0.0; 3], [0.2, 0.9, 1.0]) };
    add_shown(&mut content, tile, material, turned);
    let pixels = Studio::new(ViewMode::BaseColor).shoot_once(content).0.pixels;
    assert!(pixels.iter().any(|pixel| (1..255).contains(&pixel[1])), "no edge is smoothed");
    assert!(pixels.iter().all(|pixel| pixel[0] == 0));
}

#[test]
fn no_sunlight_gets_into_a_closed_room() {
    let mut content = SceneContent::default();
    add_even_sky(&mut content, 0.0);
    for outwards in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let rotation = Quat::from_rotation_arc(Vec3::Z, -outwards).into();
        // The walls are thicker than the shadows' filter is wide, and much thinner than a pixel.
        for size in [1.0, 1.008] {
            let place = Transform { rotation, ..placed((outwards * size).into(), [size; 3]) };
            add_shown(&mut content, square(), chalk(), place);
        }
    }
    let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, Vec3::new(0.4, -1.0, -0.3).normalize()).into();
    let mut sun = Node::named("sun").at(Transform { rotation, ..Transform::IDENTITY });
    sun.light = Some(content.assets.add_light(Light::new("sun", LightKind::Directional, 3.0)));
    content.scene.add_node(&sun);
    let mut studio = Studio::new(ViewMode::Lit);
    studio.add(content);
    for target in [[-1.0, -1.0, -1.0], [1.0, 1.0, -1.0], [1.0, -1.0, 1.0], [-1.0, 0.8, 0.7]] {
        studio.view.camera = Camera::look_at([0.1, -0.6, 0.2], target, 1.5);
        assert_eq!(studio.shoot().0.pixels.iter().flatten().max(), Some(&0), "towards {target:?}");
    }
}

/// A floor with black and white stripes that run away from the camera, `repeats` times over.
fn striped_floor(repeats: f32) -> Workshop {
    let shop = Workshop::default();
    image::GrayImage::from_fn(64, 64, |x, _| [if x < 32 { 0 } else { 255 }].into())
        .save(shop.path("stripes.png"))
        .unwrap();
    std::fs::write(shop.path("floor.mtl"), "newmtl m\nKd 1 1 1\nmap_Kd stripes.png\n").unwrap();
    let corners = "v -20 0 20\nv 20 0 20\nv 20 0 -20\nv -20 0 -20";
    let uvs = format!("vt 0 0\nvt {repeats} 0\nvt {repeats} {repeats}\nvt 0 {repeats}");
    let floor = format!("mtllib floor.mtl\nusemtl m\n{corners}\n{uvs}\nf 1/1 2/2 3/3 4/4\n");
    std::fs::write(shop.path("floor.obj"), floor).unwrap();
    shop.succeed("firecook floor.obj");
    shop
}

#[test]
fn anisotropy_keeps_stripes_that_one_tap_blurs() {
    let shop = striped_floor(80.0);
    let contrast = |taps: u32, rasterizer: &str| {
        let view = "--view base-color --eye 0,1,0 --target 0,0,-8";
        let picture = shop.screenshot(&format!("floor.pack {view} --anisotropy {taps} --rasterizer {rasterizer}"));
        // Here a pair of stripes is 9 pixels wide, and a pixel is 8 times as long as it is wide.
        let row = (60..100).map(|x| picture[(x, 60)].0[0]);
        row.clone().max().unwrap() - row.min().unwrap()
    };
    for rasterizer in ["hardware", "compute"] {
        assert!(contrast(1, rasterizer) < 60 && contrast(8, rasterizer) > 240);
    }
}

#[test]
fn a_finely_tiled_surface_that_is_seen_edge_on_is_drawn_as_its_mean() {
    let shop = striped_floor(100_000.0);
    let picture = shop.screenshot("floor.pack --view base-color --eye 0,0.01,0 --target 0.5,0,0.8");
    // Half of white's light is level 188.
    assert!((0..160).all(|x| picture[(x, 70)].0[0].abs_diff(188) <= 3));
}
