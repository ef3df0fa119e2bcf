//! Shading and shadows, against values worked out by hand.

use std::f32::consts::{FRAC_PI_3, FRAC_PI_4, PI};

use end_to_end::shapes::*;
use firepack::*;
use fireplay::ViewMode;

use crate::studio::{Studio, assert_near};

#[test]
fn a_white_ball_vanishes_in_a_white_furnace() {
    let mut studio = Studio::new(ViewMode::Lit);
    for (metallic, roughness) in
        [0.0, 1.0].into_iter().flat_map(|metallic| [0.0, 0.3, 0.7, 1.0].map(|roughness| (metallic, roughness)))
    {
        let (mut content, mut white) = (SceneContent::default(), Material::new("white"));
        white.set(Parameter::Metallic, &[metallic]).set(Parameter::Roughness, &[roughness]);
        add_even_sky(&mut content, 0.5);
        add_shown(&mut content, sphere(), white, Transform::IDENTITY);
        let shot = studio.shoot_once(content);
        assert_near([0.0, 0.4, 0.7, 0.92].map(|x| shot.light(x, 0.0)), [0.5; 4]);
    }
}

#[test]
fn sheen_under_a_sky_gathers_at_the_rim_as_it_gets_smoother() {
    let mut studio = Studio::new(ViewMode::Lit);
    // From the same integral with 20,000 samples, facing the eye and at a cosine of 0.51.
    for (roughness, shares) in [(0.3, [0.001, 0.201]), (1.0, [0.162, 0.376])] {
        let (mut content, mut velvet) = (SceneContent::default(), colored([0.0, 0.0, 0.0, 1.0]));
        velvet.set(Parameter::SheenColor, &[1.0; 3]).set(Parameter::SheenRoughness, &[roughness]);
        add_even_sky(&mut content, 1.0);
        add_shown(&mut content, sphere(), velvet, Transform::IDENTITY);
        let shot = studio.shoot_once(content);
        assert_near([0.0, 0.86].map(|x| shot.light(x, 0.0)), shares);
    }
}

#[test]
fn exposure_and_the_sky_follow_the_environment() {
    let mut studio = Studio::new(ViewMode::Lit);
    let mut content = SceneContent::default();
    add_even_sky(&mut content, 0.1);
    add_shown(&mut content, square(), colored([0.5, 0.5, 0.5, 1.0]), placed([1.0, 0.0, 0.0], [1.0; 3]));
    studio.add(content);
    (studio.view.exposure, studio.view.environment_intensity, studio.view.sky) = (2.0, 3.0, true);
    let shot = studio.shoot();
    assert_near([shot.light(-0.5, 0.0), shot.light(0.5, 0.0)], [0.6, 0.3]);
}

#[test]
fn lights_fall_off_as_the_specification_says() {
    let mut studio = Studio::new(ViewMode::Lit);
    // The camera's rays pass through pixel centres.
    let [middle, aside] = [1.0 / 64.0, 49.0 / 64.0];
    let mut lit_by = |kind, range, distance, turn| {
        let (mut content, mut light) = (wall(chalk(), 0.0), Light::new("", kind, 2.0));
        light.range = range;
        add_light(&mut content, light, [middle, -middle, distance], turn);
        let shot = studio.shoot_once(content);
        [shot.light(middle, -middle), shot.light(aside, -middle)]
    };
    let facing = 2.0 / PI;
    assert_near(lit_by(LightKind::Directional, None, 1.0, FRAC_PI_3), [facing * 0.5; 2]);
    // 0.75 to the side and 1 in front is 1.25 away, at a cosine of 0.8.
    let bare = [facing, facing * 0.8 / 1.5625];
    assert_near(lit_by(LightKind::Point, None, 1.0, 0.0), bare);
    assert_near(&lit_by(LightKind::Point, None, 2.0, 0.0)[..1], [facing / 4.0]);
    assert_near(lit_by(LightKind::Point, Some(1.25), 1.0, 0.0), [facing * (1.0 - 0.4096), 0.0]);
    // A cosine of 0.8 is half way from 0.7 to 0.9.
    let spot = LightKind::Spot { inner_angle: 0.9_f32.acos(), outer_angle: 0.7_f32.acos() };
    assert_near(lit_by(spot, None, 1.0, 0.0), [bare[0], bare[1] * 0.25]);
}

#[test]
fn each_of_hundreds_of_ranged_lights_shines_where_it_is() {
    let mut content = wall(chalk(), 0.0);
    let centre_of = |pixel: u32| (pixel as f32 + 0.5) / 32.0 - 1.0;
    // None is on a diagonal of the wall, where a pixel is shaded at two other points than its centre.
    let places: Vec<_> = (0..441)
        .map(|index| (centre_of(index % 21 * 3 + 1), centre_of(index / 21 * 3), 0.2 + (index % 5) as f32 / 10.0))
        .collect();
    for &(x, y, wanted) in &places {
        let mut light = Light::new("", LightKind::Point, wanted * PI * 0.04 * 0.04 / (15.0 / 16.0));
        light.range = Some(0.08);
        add_light(&mut content, light, [x, y, 0.04], 0.0);
    }
    let shot = Studio::new(ViewMode::Lit).shoot_once(content);
    places.iter().for_each(|&(x, y, wanted)| assert_near([shot.light(x, y)], [wanted]));
}

#[test]
fn occlusion_dims_the_environment_and_nothing_else() {
    let (mut content, mut material) = (SceneContent::default(), chalk());
    material.set_texture(TextureSlot::Occlusion, add_row_texture(&mut content, &[[0; 4], [255; 4]]));
    material
        .set(Parameter::OcclusionStrength, &[0.75])
        .set(Parameter::Emissive, &[0.05; 3])
        .set(Parameter::EmissiveStrength, &[2.0]);
    add_even_sky(&mut content, 0.4);
    add_shown(&mut content, square(), material, Transform::IDENTITY);
    add_light(&mut content, Light::new("", LightKind::Directional, 0.2 * PI), [0.0; 3], 0.0);
    let shot = Studio::new(ViewMode::Lit).shoot_once(content);
    assert_near([shot.light(-0.5, 0.0), shot.light(0.5, 0.0)], [0.4 * 0.25 + 0.1 + 0.2, 0.4 + 0.1 + 0.2]);
}

/// A wall, and half a metre before it a strip from x = 0.3 to 0.7, whose shadow the sun puts at -0.2 to 0.2.
fn shadow_scene(
    adjust: impl FnOnce(&mut SceneContent<'static>, &mut Mesh<'static>, &mut Material, &mut Node<'_>),
) -> SceneContent<'static> {
    let (mut content, mut mesh, mut material) = (wall(chalk(), 0.2), square(), chalk());
    add_light(&mut content, Light::new("", LightKind::Directional, 0.4 * PI * 2_f32.sqrt()), [0.0; 3], FRAC_PI_4);
    let mut caster = Node::named("caster").at(placed([0.5, 0.0, 0.5], [0.2, 0.5, 1.0]));
    adjust(&mut content, &mut mesh, &mut material, &mut caster);
    let shown = add_object(&mut content, mesh, material);
    content.scene.add_node(&caster.showing(&shown));
    content
}

fn across_the_shadow(studio: &mut Studio, content: SceneContent<'_>) -> [f32; 5] {
    let shot = studio.shoot_once(content);
    [(-0.25, 0.0), (-0.15, 0.0), (0.15, 0.0), (0.25, 0.0), (0.0, 0.56)].map(|(x, y)| shot.light(x, y))
}

#[test]
fn a_shadow_falls_where_the_sun_puts_it() {
    let mut studio = Studio::new(ViewMode::Lit);
    let shadowed = [0.6, 0.2, 0.2, 0.6, 0.6];
    assert_near(across_the_shadow(&mut studio, shadow_scene(|_, _, _, _| {})), shadowed);
    assert_near(across_the_shadow(&mut studio, shadow_scene(|_, _, _, node| node.casts_shadow = false)), [0.6; 5]);

    let masked = shadow_scene(|content, _, material, _| {
        material.alpha_mode = AlphaMode::Mask;
        material.set_texture(TextureSlot::BaseColor, add_row_texture(content, &[[255; 4], [255, 255, 255, 0]]));
    });
    assert_near(across_the_shadow(&mut studio, masked), [0.6, 0.2, 0.6, 0.6, 0.6]);

    let skinned = shadow_scene(|content, mesh, _, node| {
        let joint = content.scene.add_node(&Node::named("joint").at(std::mem::take(&mut node.transform)));
        node.skin = Some(content.assets.add_skin(Skin::new("", vec![joint], vec![Transform::IDENTITY.to_affine()])));
        mesh.influences = vec![Influences { joints: [0; 4], weights: [65535, 0, 0, 0] }; 4].into();
        mesh.update_bounds();
    });
    assert_near(across_the_shadow(&mut studio, skinned), shadowed);

    studio.view.shadows = false;
    assert_near(across_the_shadow(&mut studio, shadow_scene(|_, _, _, _| {})), [0.6; 5]);
    studio.view.shadows = true;
    let instance = studio.add(shadow_scene(|_, _, _, _| {}));
    studio.player().world_mut().instance_mut(instance).unwrap().set_casts_shadow(false);
    assert_near([studio.shoot().light(0.0, 0.0)], [0.6]);
}

#[test]
fn cascades_keep_a_near_shadow_sharp_in_a_long_level() {
    let mut content = shadow_scene(|_, _, _, _| {});
    add_shown(&mut content, square(), chalk(), placed([0.0, 0.0, -400.0], [400.0; 3]));
    let mut studio = Studio::new(ViewMode::Lit);
    // From 4 m the wall fills the picture as before, and the strip hides x = 0.34 and beyond.
    studio.view.camera = fireplay::Camera::look_at([0.0, 0.0, 4.0], [0.0; 3], 2.0 * 0.25_f32.atan());
    assert_near(across_the_shadow(&mut studio, content), [0.6, 0.2, 0.2, 0.6, 0.6]);
}

#[test]
fn a_spot_throws_a_shadow_twice_the_size_of_a_caster_half_way() {
    let mut content = wall(chalk(), 0.2);
    add_light(
        &mut content,
        Light::new("", LightKind::Spot { inner_angle: 0.7, outer_angle: 0.8 }, 4.0),
        [0.0, 0.0, 2.0],
        0.0,
    );
    add_shown(&mut content, square(), chalk(), placed([0.0, 0.0, 1.0], [0.25; 3]));
    let shot = Studio::new(ViewMode::Lit).shoot_once(content);
    let beyond = 0.2 + 4.0 / PI * 2.0 / (4.0_f32 + 0.55 * 0.55).powf(1.5);
    assert_near([0.3, 0.45, 0.55].map(|x| shot.light(x, 0.0)), [0.2, 0.2, beyond]);
}

#[test]
fn blended_surfaces_go_from_far_to_near_in_linear_light() {
    let mut content = SceneContent::default();
    add_even_sky(&mut content, 0.0);
    for (z, color) in [(2.0, [0.5, 0.0, 0.0, 0.5]), (0.0, [0.0, 0.0, 0.5, 1.0]), (1.0, [0.0, 0.5, 0.0, 0.5])] {
        let mut pane = colored(color);
        (pane.shading, pane.alpha_mode) = (Shading::Unlit, AlphaMode::Blend);
        add_shown(&mut content, square(), pane, placed([0.0, 0.0, z], [1.0; 3]));
    }
    assert_near(Studio::new(ViewMode::Lit).shoot_once(content).linear(0.0, 0.0), [0.25, 0.125, 0.125]);
}

#[test]
fn a_volume_absorbs_by_its_thickness_in_the_world() {
    let (mut content, mut glass) = (wall(chalk(), 0.6), chalk());
    glass.set(Parameter::Transmission, &[1.0]).set(Parameter::Roughness, &[0.0]).set(Parameter::Thickness, &[0.5]);
    glass.set(Parameter::AttenuationDistance, &[1.0]).set(Parameter::AttenuationColor, &[0.5; 3]);
    add_shown(&mut content, square(), glass, placed([1.0, 0.0, 1.0], [1.0, 1.0, 4.0]));
    let shot = Studio::new(ViewMode::Lit).shoot_once(content);
    assert_near([shot.light(-0.5, 0.0), shot.light(0.5, 0.0)], [0.6, 0.6 * 0.25]);
}
