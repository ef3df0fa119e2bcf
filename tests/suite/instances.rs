//! How what a game sets on one instance is drawn, and its UI.

use end_to_end::shapes::*;
use firepack::*;
use fireplay::{
    Camera, EnvironmentChoice, Error, InstanceId, JointPose, RayTarget, Result, UiMesh, UiTexture, ViewMode,
};

use crate::studio::{SIDE, Shot, Studio, assert_near};

/// Two copies of a pack that fills the picture, side by side at half its size.
fn twins(studio: &mut Studio, content: SceneContent<'_>) -> Result<[InstanceId; 2]> {
    let pack = studio.player().prepare(&content.validate().unwrap())?;
    let mut spawn = |x| studio.player().world_mut().spawn(pack, placed([x, 0.0, 0.0], [0.5; 3]).to_affine());
    Ok([spawn(-0.5)?, spawn(0.5)?])
}

fn halves(shot: &Shot) -> Vec<f32> {
    [shot.linear(-0.5, 0.1), shot.linear(0.5, 0.1)].concat()
}

#[test]
fn a_tint_a_value_and_a_variant_each_change_one_copy() -> Result<()> {
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        let (mut studio, mut content, mut grey) =
            (Studio::new(ViewMode::BaseColor), SceneContent::default(), colored([0.5, 0.5, 0.5, 1.0]));
        grey.alpha_mode = alpha_mode;
        add_shown(&mut content, square(), grey, Transform::IDENTITY);
        let blue = content.assets.add_material(colored([0.0, 0.0, 0.5, 1.0]));
        content.assets.variants.push("blue".into());
        content.assets.render_objects[0].variants.push((VariantId(0), blue));
        let [left, _] = twins(&mut studio, content)?;
        let mut after = |steer: fn(&mut fireplay::InstanceMut<'_>) -> Result<()>, wanted: [f32; 3]| {
            steer(&mut studio.player().world_mut().instance_mut(left).unwrap()).unwrap();
            assert_near(halves(&studio.shoot()), [wanted, [0.5; 3]].concat());
        };
        after(|_| Ok(()), [0.5; 3]);
        after(|copy| copy.set_tint([2.0, 1.0, 0.1]).map(drop), [1.0, 0.5, 0.05]);
        after(
            |copy| copy.set_material_value(MaterialId(0), Parameter::BaseColor, &[0.1, 0.2, 1.0, 1.0]).map(drop),
            [0.2, 0.2, 0.1],
        );
        after(|copy| copy.set_variant(Some(VariantId(0))).map(drop), [0.0, 0.0, 0.05]);
        after(|copy| copy.set_variant(None)?.reset_material(MaterialId(0))?.set_tint([1.0; 3]).map(drop), [0.5; 3]);
    }
    Ok(())
}

#[test]
fn a_set_value_turns_on_what_the_material_lacked_and_a_set_light_shines_as_told() -> Result<()> {
    let (mut studio, mut content) = (Studio::new(ViewMode::Lit), wall(chalk(), 0.0));
    let mut lamp = Light::new("", LightKind::Point, 0.02);
    lamp.range = Some(0.4);
    add_light(&mut content, lamp, [0.0, 0.2, 0.4], 0.0);
    let [left, right] = twins(&mut studio, content)?;
    let lights = |studio: &mut Studio| {
        let shot = studio.shoot();
        [shot.light(-0.5, 0.1), shot.light(0.5, 0.1)]
    };
    let [was, _] = lights(&mut studio);
    assert!(was > 0.1);
    studio.player().world_mut().instance_mut(left)?.set_light_value(NodeId(1), LightProperty::Intensity, &[0.06])?;
    assert_near(lights(&mut studio), [was * 3.0, was]);
    studio.player().world_mut().instance_mut(left)?.reset_light(NodeId(1))?;
    studio.player().world_mut().instance_mut(right)?.set_material_value(
        MaterialId(0),
        Parameter::Emissive,
        &[0.25; 3],
    )?;
    assert_near(lights(&mut studio), [was, was + 0.25]);
    Ok(())
}

#[test]
fn a_node_that_the_game_moves_or_mirrors_is_drawn_there() -> Result<()> {
    let mut studio = Studio::new(ViewMode::BaseColor);
    let [left, _] = twins(&mut studio, wall(chalk(), 1.0))?;
    studio.shoot();
    let pose = JointPose::Set(placed([0.0, 1.5, 0.0], [-1.0, 1.0, 1.0]));
    studio.player().world_mut().instance_mut(left)?.set_joint(NodeId(0), pose)?;
    let shot = studio.shoot();
    assert_eq!([(-0.5, 0.0), (-0.5, 0.8), (0.5, 0.0), (0.5, 0.8)].map(|(x, y)| shot.at(x, y)[0]), [0, 255, 255, 0]);
    studio.player().world_mut().despawn(left)?;
    assert_eq!(studio.shoot().at(-0.5, 0.8), [0; 3]);
    Ok(())
}

#[test]
fn a_node_whose_mirror_the_game_takes_away_is_still_drawn() -> Result<()> {
    let (mut studio, mut content) = (Studio::new(ViewMode::BaseColor), SceneContent::default());
    add_shown(&mut content, square(), chalk(), placed([0.0; 3], [-1.0, 1.0, 1.0]));
    let door = studio.add(content);
    studio.player().world_mut().instance_mut(door)?.set_joint(NodeId(0), JointPose::Set(Transform::IDENTITY))?;
    assert_eq!(studio.shoot().at(0.0, 0.0)[0], 255);
    Ok(())
}

#[test]
fn what_is_dynamic_comes_and_goes_without_relighting_the_still_scene() -> Result<()> {
    let mut studio = Studio::new(ViewMode::Lit);
    studio.view.look = LookStyle::Studio;
    let [left, _] = twins(&mut studio, wall(chalk(), 0.5))?;
    let (view, player) = (studio.view, studio.player());
    let relights = |player: &mut fireplay::Player| {
        player.picture(&view, [16; 2]).unwrap();
        player.pass_times().iter().any(|pass| pass.name == "light-field")
    };
    assert_eq!([relights(player), relights(player)], [true, false]);
    let pack = player.world().instance(left)?.pack();
    let bullet = player.world_mut().spawn(pack, placed([0.0, 9.0, 1.0], [0.1; 3]).to_affine())?;
    player.world_mut().instance_mut(bullet)?.set_dynamic(true);
    assert!(!relights(player));
    player.world_mut().instance_mut(bullet)?.set_transform(Transform::IDENTITY.to_affine())?.set_tint([0.5; 3])?;
    assert!(!relights(player));
    player.world_mut().despawn(bullet)?;
    assert!(!relights(player));
    player.world_mut().instance_mut(left)?.set_dynamic(true);
    assert!(relights(player));
    Ok(())
}

#[test]
fn a_chosen_sky_stays_when_another_pack_brings_one() -> Result<()> {
    let mut studio = Studio::new(ViewMode::Lit);
    let level = studio.add(wall(chalk(), 0.2));
    let level = studio.player().world().instance(level)?.pack();
    studio.player().prepare(&wall(chalk(), 0.6).validate().unwrap())?;
    for (sky, light) in [(EnvironmentChoice::Latest, 0.6), (EnvironmentChoice::Of(level), 0.2)] {
        studio.view.environment = sky;
        assert_near([studio.shoot().light(0.0, 0.0)], [light]);
    }
    Ok(())
}

#[test]
fn a_pixel_s_ray_meets_what_a_pick_finds_there() -> Result<()> {
    let mut studio = Studio::new(ViewMode::Lit);
    twins(&mut studio, wall(chalk(), 1.0))?;
    let (mut view, size) = (studio.view, [80, 48]);
    for camera in [view.camera, Camera::look_at([1.0, 0.7, 1.5], [0.0; 3], 0.9)] {
        view.camera = camera;
        for pixel in [[25, 20], [50, 30], [2, 2]] {
            let picked = studio.player().pick(&view, size, pixel)?;
            let ray = camera.ray(size, pixel.map(|at| at as f32 + 0.5))?;
            let met = studio.player().world().cast_ray(&ray, RayTarget::Boxes, |_, _| true)?;
            assert_eq!((met.map(|hit| hit.instance), met.is_some()), (picked.map(|hit| hit.instance), pixel != [2, 2]));
            met.zip(picked).inspect(|(met, picked)| assert_near(met.position, picked.position));
        }
    }
    Ok(())
}

#[test]
fn a_camera_that_can_show_nothing_is_an_error() {
    let mut studio = Studio::new(ViewMode::Lit);
    studio.add(wall(chalk(), 1.0));
    let (mut view, here) = (studio.view, Transform::IDENTITY.to_affine());
    let lens = |near, far| Projection::Perspective { y_fov: 1.0, aspect: None, near, far };
    for (camera, words) in [
        (Camera::look_at([f32::NAN; 3], [0.0; 3], 1.0), "not finite"),
        (Camera::look_at([1.0; 3], [0.0; 3], 45.0), "for 45 degrees, give 0.785"),
        (Camera::look_at([1.0; 3], [0.0; 3], f32::NAN), "between 0 and pi"),
        (Camera::new(here, lens(0.0, None)), "start above 0"),
        (Camera::new(here, lens(2.0, Some(1.0))), "from 2 to 1"),
        (
            Camera::new(here, Projection::Orthographic { half_width: 1.0, half_height: 0.0, near: 0.0, far: 1.0 }),
            "half height",
        ),
    ] {
        view.camera = camera;
        for error in [
            studio.player().picture(&view, [8; 2]).unwrap_err(),
            studio.player().pick(&view, [8; 2], [0; 2]).unwrap_err(),
        ] {
            assert!(matches!(&error, Error::Argument(message) if message.contains(words)), "{error}");
        }
    }
    (view.camera, view.exposure) = (studio.view.camera, f32::NAN);
    assert!(studio.player().picture(&view, [8; 2]).unwrap_err().to_string().contains("exposure"));
    assert!(studio.player().world_mut().prepare(&wall(chalk(), 1.0).validate().unwrap()).is_err());
    assert!(studio.shoot().light(0.0, 0.0) > 0.5);
}

#[test]
fn a_ui_is_drawn_over_every_kind_of_picture_in_its_own_colours() -> Result<()> {
    let (side, whole) = (SIDE as f32, [[0.0; 2], [1.0; 2]]);
    for (mode, look) in [
        (ViewMode::Lit, LookStyle::Reference),
        (ViewMode::Lit, LookStyle::Studio),
        (ViewMode::Normal, LookStyle::Reference),
    ] {
        let (mut studio, [mut panel, mut icon]) = (Studio::new(mode), [(); 2].map(|()| UiMesh::default()));
        studio.view.look = look;
        studio.add(wall(chalk(), 0.5));
        let bare = studio.shoot();
        panel.add_rectangle([[0.0; 2], [side, side / 2.0]], whole, [10, 120, 200, 255]);
        icon.texture = Some(UiTexture::new([2, 1], vec![[200, 90, 30, 255], [0; 4]], Filter::Nearest)?);
        icon.add_rectangle([[0.0; 2], [side; 2]], whole, [255, 255, 0, 255]).clip =
            Some([[-9.0, side / 4.0], [1e9, side * 0.75]]);
        *studio.player().ui_mut() = vec![panel, icon];
        let shot = studio.shoot();
        let found = [(-0.5, 0.8), (-0.5, 0.2), (0.5, 0.2), (-0.5, -0.2)].map(|(x, y)| shot.at(x, y));
        let wanted = [[10, 120, 200], [200, 90, 0], [10, 120, 200], [200, 90, 0_u8]];
        assert!(found.as_flattened().iter().zip(wanted.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 1), "{found:?}");
        assert_eq!([shot.at(-0.5, -0.8), shot.at(0.5, -0.2)], [bare.at(-0.5, -0.8), bare.at(0.5, -0.2)]);
    }
    Ok(())
}

#[test]
fn ui_textures_come_and_go_and_a_bad_mesh_is_an_error() -> Result<()> {
    let mut studio = Studio::new(ViewMode::Lit);
    let mesh = |level: u8| {
        let mut mesh = UiMesh::default();
        mesh.texture = UiTexture::new([256; 2], vec![[level, 0, 0, 255]; 256 * 256], Filter::Linear).ok();
        mesh.add_rectangle([[0.0; 2], [SIDE as f32; 2]], [[0.0; 2], [1.0; 2]], [255; 4]);
        mesh
    };
    let mut bytes = Vec::new();
    for level in [40, 80, 120, 160, 200, 240] {
        *studio.player().ui_mut() = vec![mesh(level)];
        assert_eq!(studio.shoot().at(0.0, 0.0), [level, 0, 0]);
        bytes.push(studio.player().gpu_bytes());
    }
    assert!(bytes[5] < bytes[2] + 256 * 256, "a texture was kept: {bytes:?}");

    *studio.player().ui_mut() = vec![mesh(99), mesh(1)];
    studio.player().ui_mut()[1].indices[0] = 4;
    let view = studio.view;
    assert!(studio.player().picture(&view, [8; 2]).unwrap_err().to_string().contains("UI mesh 1: index 4"));
    studio.player().ui_mut().pop();
    assert_eq!(studio.shoot().at(0.0, 0.0), [99, 0, 0]);
    assert!(UiTexture::new([2, 2], vec![[0; 4]; 3], Filter::Linear).is_err());
    Ok(())
}
