//! The studio look, against values worked out by hand.

use std::f32::consts::{FRAC_PI_2, PI, SQRT_2};

use end_to_end::shapes::*;
use firepack::*;
use fireplay::{Camera, ViewMode};
use glam::Quat;

use crate::studio::{SIDE, Shot, Studio, assert_near};

fn studio() -> Studio {
    let mut studio = Studio::new(ViewMode::Lit);
    studio.view.look = LookStyle::Studio;
    studio
}

/// It sends no light back, from either side.
fn soot() -> Material {
    let mut material = colored([0.0, 0.0, 0.0, 1.0]);
    material.double_sided = true;
    material
}

fn glowing(light: f32) -> Material {
    let mut material = soot();
    material.set(Parameter::Emissive, &[1.0; 3]).set(Parameter::EmissiveStrength, &[light]);
    material
}

fn glass(color: [f32; 4]) -> Material {
    let mut material = colored(color);
    material.set(Parameter::Transmission, &[1.0]).set(Parameter::Roughness, &[0.0]);
    material
}

fn turned(transform: Transform, rotation: Quat) -> Transform {
    Transform { rotation: rotation.into(), ..transform }
}

/// The usual camera, moved.
fn move_camera(studio: &mut Studio, to: [f32; 3]) {
    studio.view.camera = Camera::new(Transform::from_translation(to).to_affine(), studio.view.camera.projection);
}

/// For what the light field estimates, which is less exact than shading is.
#[track_caller]
fn assert_within(found: impl AsRef<[f32]>, wanted: impl AsRef<[f32]>, tolerance: f32) {
    let (found, wanted) = (found.as_ref(), wanted.as_ref());
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} is not {wanted:?}");
}

/// A wall under a black sky, whose sun stands at 45 degrees towards +X and gives it a light of 0.6.
fn sunlit_wall(radius: f32) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    add_sunny_sky(&mut content, 1e-4, [1.0 / SQRT_2, 0.0, 1.0 / SQRT_2], 0.6 * SQRT_2, radius);
    add_shown(&mut content, square(), chalk(), Transform::IDENTITY);
    content
}

/// The strip is half a metre before the wall from x = 0.3 to 0.7, so its shadow is at -0.2 to 0.2.
fn strip_in_sunlight(material: Material) -> SceneContent<'static> {
    let mut content = sunlit_wall(0.005);
    add_shown(&mut content, square(), material, placed([0.5, 0.0, 0.5], [0.2, 0.5, 1.0]));
    content
}

#[test]
fn white_things_vanish_in_a_white_furnace() {
    let mut studio = studio();
    for (metallic, roughness) in [(0.0, 0.3), (0.0, 1.0), (1.0, 0.0), (1.0, 0.7)] {
        let (mut content, mut white) = (SceneContent::default(), Material::new("white"));
        white.set(Parameter::Metallic, &[metallic]).set(Parameter::Roughness, &[roughness]);
        add_even_sky(&mut content, 0.5);
        // The ball lies in a corner, where each thing hides sky from the others and must make up for it.
        add_shown(&mut content, sphere(), white.clone(), placed([0.0, 0.0, 0.5], [0.5; 3]));
        add_shown(&mut content, square(), white.clone(), Transform::IDENTITY);
        add_shown(
            &mut content,
            square(),
            white,
            turned(placed([-1.0, 0.0, 1.0], [1.0; 3]), Quat::from_rotation_y(FRAC_PI_2)),
        );
        let shot = studio.shoot_once(content);
        assert_near([-0.95, -0.55, -0.4, 0.0, 0.45, 0.55, 0.9].map(|x| shot.light(x, 0.0)), [0.5; 7]);
    }
}

#[test]
fn the_skys_sun_casts_a_shadow_that_turns_with_the_sky() {
    let mut studio = studio();
    studio.add(strip_in_sunlight(soot()));
    let across = |shot: Shot| [-0.25, -0.15, 0.15, 0.25, 0.9].map(|x| shot.light(x, 0.0));
    assert_near(across(studio.shoot()), [0.6, 0.0, 0.0, 0.6, 0.6]);
    // A quarter turn takes the sun to 45 degrees towards -X, and the shadow to x = 0.8 and beyond.
    studio.view.sky_rotation = -FRAC_PI_2;
    assert_near(across(studio.shoot()), [0.6, 0.6, 0.6, 0.6, 0.0]);
    studio.view.shadows = false;
    assert_near(across(studio.shoot()), [0.6; 5]);
}

#[test]
fn a_penumbra_is_as_wide_as_the_sun_looks_from_there() {
    let mut content = sunlit_wall(0.1);
    add_shown(&mut content, square(), soot(), placed([4.0, 0.0, 2.0], [2.0; 3]));
    let shot = studio().shoot_once(content);
    // The edge is 2 sqrt 2 from x = 0, and the wall is at 45 degrees, so the penumbra reaches 4 tan 0.1 = 0.4 each way. An edge
    // half a radius from a disc's middle cuts off 19.55% of it.
    let shares = [-0.55, -0.2, 0.0, 0.2, 0.55].map(|x| (shot.light(x - 0.01, 0.0) + shot.light(x + 0.01, 0.0)) / 1.2);
    assert_within(shares, [1.0, 0.8045, 0.5, 0.1955, 0.0], 0.08);
}

#[test]
fn glass_casts_a_shadow_of_its_own_colour() {
    let shot = studio().shoot_once(strip_in_sunlight(glass([0.8, 0.5, 0.3, 1.0])));
    let light = |x| shot.linear(x, 0.0).map(|shown| shown + 0.04);
    // At 45 degrees, 0.839 of the light gets past the pane's reflections.
    assert_within(light(0.0), [0.403, 0.252, 0.151], 0.02);
    assert_within(light(-0.5), [0.6; 3], 0.02);
}

#[test]
fn a_wall_darkens_the_floor_by_the_sky_that_it_hides() {
    let mut content = SceneContent::default();
    add_even_sky(&mut content, 0.7);
    add_shown(&mut content, square(), chalk(), placed([0.0; 3], [1.0, 3.0, 1.0]));
    let wall = turned(placed([-1.0, 0.0, 0.5], [0.5, 3.0, 1.0]), Quat::from_rotation_y(FRAC_PI_2));
    add_shown(&mut content, square(), soot(), wall);
    let shot = studio().shoot_once(content);
    // At a distance d from a long wall of height 1, the sky gives (1 + d / sqrt(d * d + 1)) / 2 of its light.
    let shares = [0.11, 0.5, 1.0, 1.8].map(|distance| shot.light(distance - 1.0, 0.0) / 0.7);
    assert_within(shares, [0.555, 0.724, 0.854, 0.937], 0.06);
}

/// A black room of 2 x 2 x 1 before the wall, with a square hole of this half side in the middle of its far end.
fn room(hole: f32) -> SceneContent<'static> {
    let mut content = wall(chalk(), 1.0);
    for turn in [0.0, 1.0, 2.0, 3.0].map(|quarters| Quat::from_rotation_z(quarters * FRAC_PI_2)) {
        let side = placed((turn * glam::vec3(1.0, 0.0, 0.5)).into(), [0.5, 1.0, 1.0]);
        add_shown(&mut content, square(), soot(), turned(side, turn * Quat::from_rotation_y(FRAC_PI_2)));
        let end = placed((turn * glam::vec3(0.5 + hole / 2.0, 0.0, 1.0)).into(), [0.5 - hole / 2.0, 1.0, 1.0]);
        add_shown(&mut content, square(), soot(), turned(end, turn));
    }
    content
}

#[test]
fn a_room_gets_the_light_of_its_window_though_that_is_behind_the_camera() {
    let mut studio = studio();
    move_camera(&mut studio, [0.0, 0.0, 0.5]);
    // With s = a / sqrt(1 + a * a), a square of half side a at a distance of 1 gives 4 / pi * s * atan(s).
    assert_within([0.5, 0.25].map(|hole| studio.shoot_once(room(hole)).light(0.0, 0.0)), [0.239, 0.073], 0.04);
    let closed = studio.shoot_once(room(0.0));
    assert_near([(0.0, 0.0), (0.9, 0.0), (-0.9, 0.9)].map(|(x, y)| closed.light(x, y)), [0.01; 3]);
}

#[test]
fn a_grey_room_doubles_its_lamps_light() {
    let (mut content, mut grey) = (SceneContent::default(), colored([0.5, 0.5, 0.5, 1.0]));
    grey.double_sided = true;
    add_even_sky(&mut content, 0.0);
    add_shown(&mut content, sphere(), grey, placed([0.0; 3], [2.0; 3]));
    add_light(&mut content, Light::new("", LightKind::Point, 2.0 * PI), [0.0; 3], 0.0);
    let mut studio = studio();
    move_camera(&mut studio, [0.0; 3]);
    let shot = studio.shoot_once(content);
    // The lamp alone makes the wall 0.5 * 2 / 4 bright, and the bounces add a half of that, a quarter, and so on.
    assert_within([0.0, 0.5, -0.9].map(|x| shot.light(x, 0.3)), [0.5; 3], 0.04);
}

#[test]
fn a_thing_far_in_front_has_no_halo() {
    let mut content = wall(chalk(), 0.6);
    add_shown(&mut content, square(), soot(), placed([0.0, 0.0, 5.0], [0.25; 3]));
    let shot = studio().shoot_once(content);
    assert_near([0.27, 0.3, 0.36, 0.5, 0.9].map(|x| shot.light(x, 0.0)), [0.6; 5]);
}

#[test]
fn occlusion_stays_put_as_the_camera_moves_and_is_the_same_each_time() {
    let mut content = wall(colored([0.5, 0.5, 0.5, 1.0]), 1.0);
    add_shown(&mut content, sphere(), soot(), placed([0.0, 0.0, 0.3], [0.3; 3]));
    let mut studio = studio();
    studio.add(content.clone());
    let around = |shot: &Shot, moved: f32| [0.39, 0.45, 0.58, -0.39, -0.45].map(|x| shot.light(x - moved, 0.0));
    let first = studio.shoot();
    assert!(first.light(0.39, 0.0) < first.light(0.9, 0.0) - 0.06);
    for pixels in [1.0, 2.0, 3.0, 5.0] {
        move_camera(&mut studio, [pixels / 32.0, 0.0, 10.0]);
        assert_near(around(&studio.shoot(), pixels / 32.0), around(&first, 0.0));
    }
    move_camera(&mut studio, [0.0, 0.0, 10.0]);
    assert!(studio.shoot() == first && self::studio().shoot_once(content) == first);
}

#[test]
fn a_point_light_casts_a_shadow_on_every_side() {
    let mut content = wall(chalk(), 0.0);
    add_light(&mut content, Light::new("", LightKind::Point, 2.0), [0.0, 0.0, 1.0], 0.0);
    let ways = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)];
    for (x, y) in ways {
        add_shown(&mut content, square(), soot(), placed([0.375 * x, 0.375 * y, 0.5], [0.08; 3]));
    }
    let shot = studio().shoot_once(content);
    // The casters are half way, so their shadows lie about 0.75 from the middle. There the lamp is 1.25 away, at a cosine of 0.8.
    assert_near(ways.map(|(x, y)| shot.light(0.75 * x, 0.75 * y)), [0.0; 3]);
    assert_within([shot.light(0.0, -0.75), shot.light(0.0, 0.0)], [2.0 / PI * 0.8 / 1.5625, 2.0 / PI], 0.02);
}

#[test]
fn the_brightest_of_many_point_lights_keeps_its_shadow() {
    let mut content = wall(chalk(), 0.0);
    for index in 0..40 {
        let intensity = if index == 25 { 2.0 } else { 1e-4 };
        add_light(
            &mut content,
            Light::new("", LightKind::Point, intensity),
            [0.0, (index - 25) as f32 / 50.0, 1.0],
            0.0,
        );
    }
    add_shown(&mut content, square(), soot(), placed([0.375, 0.0, 0.5], [0.08; 3]));
    let shot = studio().shoot_once(content);
    assert_within([shot.light(0.75, 0.0), shot.light(-0.75, 0.0)], [0.0, 2.0 / PI * 0.8 / 1.5625], 0.02);
}

#[test]
fn of_nine_lamps_that_are_alike_seven_keep_their_whole_shadows() {
    let mut content = wall(chalk(), 0.0);
    for index in 0..9 {
        add_light(&mut content, Light::new("", LightKind::Point, 0.5 + index as f32 * 1e-4), [0.0, 0.0, 1.0], 0.0);
    }
    add_shown(&mut content, square(), soot(), placed([0.375, 0.0, 0.5], [0.08; 3]));
    // The ninth has no shadow, and the eighth is half way to losing its own.
    let shot = studio().shoot_once(content);
    assert_within(
        [shot.light(0.75, 0.0), shot.light(-0.75, 0.0)],
        [1.5, 9.0].map(|lamps| lamps * 0.5 / PI * 0.8 / 1.5625),
        0.02,
    );
}

#[test]
fn dark_glass_shows_a_bright_thing_at_its_true_strength() {
    let mut content = wall(glowing(20.0), 0.0);
    add_shown(&mut content, square(), glass([0.025, 0.025, 0.025, 1.0]), placed([0.0, 0.0, 1.0], [1.0; 3]));
    assert_near([studio().shoot_once(content).light(0.0, 0.3)], [0.5]);
}

#[test]
fn only_light_beyond_white_blooms() {
    let mut studio = studio();
    let beside = |studio: &mut Studio, light| {
        let mut content = SceneContent::default();
        add_even_sky(&mut content, 0.0);
        add_shown(&mut content, square(), glowing(light), placed([-2.0, 0.0, 0.0], [2.0; 3]));
        let shot = studio.shoot_once(content);
        [0.01, 0.1, 0.5].map(|x| shot.linear(x, 0.0)[1])
    };
    assert_eq!(beside(&mut studio, 1.4), [0.0; 3]);
    // At a long edge, half of the 2 beyond the threshold arrives. A tenth of that spreads, and covers 1 - exp(-0.1) of the black.
    let glare = beside(&mut studio, 3.5);
    assert!((0.07..0.096).contains(&glare[0]) && glare[0] > glare[1] && glare[1] > glare[2], "{glare:?}");
    studio.view.bloom = 0.0;
    assert_eq!(beside(&mut studio, 3.5), [0.0; 3]);
}

#[test]
fn the_meter_brings_a_wall_to_middle_grey_in_any_light() {
    let mut studio = studio();
    for (sky, exposure) in [(0.002, 1.0), (0.3, 5.0), (900.0, 1.0)] {
        studio.view.exposure = exposure;
        studio.shoot_once(wall(chalk(), sky));
        assert_within([studio.player().metered_exposure().unwrap() * sky], [0.25], 0.04);
    }
}

#[test]
fn the_ground_shows_nothing_but_a_shadow() {
    let mut content = SceneContent::default();
    add_sunny_sky(&mut content, 0.1, [1.0 / SQRT_2, 1.0 / SQRT_2, 0.0], 0.3 * SQRT_2, 0.005);
    let facing_up = Quat::from_rotation_x(-FRAC_PI_2);
    add_shown(&mut content, square(), soot(), turned(placed([3.0, 3.0, 0.0], [0.25; 3]), facing_up));
    let mut studio = studio();
    studio.add(content);
    let above = turned(Transform::from_translation([0.0, 10.0, 0.0]), facing_up);
    studio.view.camera = Camera::new(above.to_affine(), studio.view.camera.projection);
    studio.view.background = [255; 3];
    assert_eq!(studio.shoot().at(0.0, 0.0), [255; 3]);
    studio.view.ground = Some(0.0);
    // In the shadow only the sky's 0.1 is left of 0.4.
    let shot = studio.shoot();
    assert_near(shot.linear(0.0, 0.0), [0.25; 3]);
    assert_eq!([shot.at(-0.4, 0.0), shot.at(0.0, 0.4)], [[255; 3]; 2]);
    studio.view.transparent = true;
    // Blending in sRGB leaves a quarter of the light where it leaves 0.533 of the level.
    let alpha = studio.shoot().0.alpha.unwrap();
    assert_near([alpha[(SIDE * 32 + 32) as usize], alpha[0]].map(|level| f32::from(level) / 255.0), [0.467, 0.0]);

    // Only a picture of many rows has some that graze the ground.
    let mut level = studio.view;
    (level.transparent, level.camera) = (false, Camera::look_at([0.0, 1.0, -30.0], [0.0, 1.0, -99.0], 0.8));
    let picture = studio.player().picture(&level, [SIDE, 1080]).unwrap();
    assert!(picture.pixels.iter().all(|pixel| *pixel == [255; 3]), "the horizon shows");
}

/// By what share the brightest pixel of some polished steel changes as the camera moves by less than a pixel, in the
/// reference look and in the studio look.
fn highlight_swings(mesh: Mesh<'static>, normal_map: &[[u8; 4]]) -> [f32; 2] {
    let (mut content, mut steel) = (SceneContent::default(), Material::new("steel"));
    steel.set(Parameter::Metallic, &[1.0]).set(Parameter::Roughness, &[0.08]);
    if !normal_map.is_empty() {
        steel.set_texture(TextureSlot::Normal, add_row_texture(&mut content, normal_map));
    }
    add_even_sky(&mut content, 0.0);
    add_light(&mut content, Light::new("", LightKind::Directional, 0.3), [0.0; 3], 0.5);
    add_shown(&mut content, mesh, steel, placed([0.0; 3], [0.12; 3]));
    let mut studio = studio();
    studio.add(content);
    [LookStyle::Reference, LookStyle::Studio].map(|look| {
        studio.view.look = look;
        let peaks = [0.0, 0.25, 0.5, 0.75].map(|pixels| {
            move_camera(&mut studio, [pixels / 32.0, 0.5 / 32.0, 10.0]);
            f32::from(studio.shoot().0.pixels.iter().map(|pixel| pixel[1]).max().unwrap())
        });
        let (least, most) = (peaks.into_iter().fold(255.0, f32::min), peaks.into_iter().fold(0.0, f32::max));
        (most - least) / most
    })
}

#[test]
fn a_small_glossy_thing_does_not_sparkle_as_it_moves() {
    let swings = highlight_swings(sphere(), &[]);
    assert!(swings[0] > 0.6 && swings[1] < 0.25, "{swings:?}");
}

#[test]
fn a_normal_maps_highlight_does_not_crawl() {
    // The map bends a flat square as the sphere curves, with about one texel to a pixel.
    let ridge = [16, 48, 80, 112, 144, 176, 208, 240].map(|x| [x, 128, 0, 0]);
    let swings = highlight_swings(square(), &ridge);
    assert!(swings[0] > 0.6 && swings[1] < 0.33, "{swings:?}");
}
