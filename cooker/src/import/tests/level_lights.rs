//! The `Sun`, `Light`, `Camera` and `Look` lines of scene files.

use firepack::{Exposure, LightKind, LookStyle, Projection};

use super::*;

fn level(text: &str) -> Outcome {
    Folder::new().write("sky.hdr", "sky").write("a.obj", "v 0 0 0").import("level.scene", text)
}

/// The place of the last node, and the way that it points.
fn aim(content: &SceneContent<'_>) -> [Vec3; 2] {
    let matrix = *content.scene.rest_transforms().last().unwrap();
    [matrix[3].into(), -Vec3::from(matrix[2])]
}

#[test]
fn lights_have_srgb_colours_and_an_angle_makes_a_spot() {
    let text = "Sun noon color ff8000 intensity 3\nLight bulb range 8\nLight beam y 4 rx -90 angle 30 shadow no";
    let content = level(text).clean();
    let [sun, bulb, beam] = &content.assets.lights[..] else { panic!() };
    assert_eq!(
        (sun.kind, sun.intensity, bulb.kind, bulb.range),
        (LightKind::Directional, 3.0, LightKind::Point, Some(8.0))
    );
    assert_near(sun.color, [1.0, 0.21586, 0.0]);
    let outer_angle = 30_f32.to_radians();
    assert_eq!(beam.kind, LightKind::Spot { inner_angle: outer_angle * 0.75, outer_angle });
    assert_eq!((sun.casts_shadows, beam.casts_shadows), (true, false));
    assert_near(aim(&content)[1], [0.0, -1.0, 0.0]);
}

#[test]
fn a_camera_looks_at_its_target_whichever_way_is_up() {
    for text in ["Camera close x 3 y 2 z 4 target 0 2 0 fov 40", "Up z\nCamera close x 3 y -4 z 2 target 0 0 2 fov 40"]
    {
        let content = level(text).clean();
        let wanted = Projection::Perspective { y_fov: 40_f32.to_radians(), aspect: None, near: 0.05, far: None };
        assert_eq!((&*content.assets.cameras[0].name, content.assets.cameras[0].projection), ("close", wanted));
        assert_near(aim(&content)[0], [3.0, 2.0, 4.0]);
        assert_near(aim(&content)[1], [-0.6, 0.0, -0.8]);
        assert_near(content.scene.rest_transforms().last().unwrap()[1], [0.0, 1.0, 0.0]);
    }
    assert_near(aim(&level("Up z\nSun noon").clean())[1], [0.0, -1.0, 0.0]);
    assert_near(aim(&level("Up z\nSun noon\nEntity above parent noon z 1").clean())[0], [0.0, 1.0, 0.0]);
}

#[test]
fn a_look_holds_only_what_its_line_says() {
    let look = level("Sun s\nLook studio exposure auto sky yes sky-rotation 90 sky-intensity 0.5").clean().look;
    assert_eq!((look.style, look.exposure, look.sky), (Some(LookStyle::Studio), Some(Exposure::Auto), Some(true)));
    assert_eq!((look.sky_rotation, look.sky_intensity), (Some(std::f32::consts::FRAC_PI_2), Some(0.5)));
    let look = level("Sun s\nLook exposure 2").clean().look;
    assert_eq!((look.style, look.exposure, look.sky), (None, Some(Exposure::Fixed(2.0)), None));
}

#[test]
fn the_way_that_it_is_typed_and_saved_makes_no_difference() {
    let plain = "Look studio sky-rotation 22.5 exposure auto\nLight \"a b\" color ff9040 angle 30 x -1\n\
                 Entity c extras '{\"loot\": -3, \"of\": \"Bob's #1\"}' y 2\n";
    let typed = "LOOK\tStudio  Sky_Rotation 22,5° EXPOSURE Auto # dusk\r\nlight “a b” Colour #FF9040 angle 30° x −1\r\n\
                 Entity c extras ‘{“loot”:\u{a0}–3, “of”: “Bob’s #1”}’ y 2";
    let wanted = level(plain).clean();
    assert_eq!(node(&wanted, "c").extras, r#"{"loot":-3,"of":"Bob's #1"}"#);
    for bytes in
        [typed.into(), utf16(typed, u16::to_be_bytes), plain.replace("'{", "{").replace("}'", "}").into_bytes()]
    {
        assert_eq!(Folder::new().import("level.scene", bytes).clean(), wanted);
    }
}

#[test]
fn each_mistake_gets_its_cause() {
    for (line, words) in [
        ("Environment sky.hdr rotation 90", "on the `Look` line, as in `Look sky-rotation 90`"),
        ("Model A a.obj scale 2", "as in `Entity NAME model A scale 2`"),
        ("Sun s range 3", "it belongs on `Light` lines"),
        ("Entity e color ff0000", "`tint` colours a model"),
        ("Light l intensty 3", "did you mean \"intensity\""),
        ("Light intensity 3", "name, here \"intensity\", comes first"),
        ("Light l color orange", "six hexadecimal digits"),
        ("Light l angle 120", "up to 90"),
        ("Light l inner-angle 10", "needs `angle`"),
        ("Light l intensity -1", "0 or more"),
        ("Camera c target 1 2", "three numbers"),
        ("Camera c target 0 0 0", "points nowhere"),
        ("Camera c target 0 1 0 ry 5", "remove one"),
        ("Camera c near 2 far 1", "more than `near`"),
        ("Camera c fov 180", "between 0 and 180"),
        ("Look stuido", "did you mean \"studio\""),
        ("Look rotation 90", "did you mean \"sky-rotation\""),
        ("Look exposure 0", "above 0, or auto"),
        ("Entity e extras '{loot: 3}'", "a JSON object"),
    ] {
        level(line).refused("line 1", words);
    }
    level("Look sky\nLook exposure 2").refused("line 2", "line 1 already");
    level("Sun a\nCamera a").refused("line 2", "already defines");
}
