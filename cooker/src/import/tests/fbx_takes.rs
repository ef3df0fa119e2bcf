//! The takes of FBX files.

use firepack::{LightId, LightProperty, NodeId, NodeProperty, Target};

use super::fbx_file::*;
use super::fbx_geometry::add_flap;
use super::*;

fn value_at(content: &SceneContent<'_>, target: Target, time: f32) -> f32 {
    let binding = content.animations.clips[0].bindings.iter().find(|it| it.target == target).unwrap();
    let mut value = [f32::NAN];
    content.animations.curves[binding.curve.index()].sample(time, &mut value);
    value[0]
}

#[test]
fn a_take_is_its_own_part_of_the_timeline_and_starts_at_zero() {
    let mut fbx = Fbx::new();
    fbx.settings = "UnitScaleFactor=1".into();
    let cart = fbx.node("cart", 0, "");
    fbx.take("Empty", [0, 1]);
    let layer = fbx.take("Roll", [2, 4]);
    fbx.animate(layer, (cart, "Lcl Translation", "X"), &[(0, 0.0), (10, 1000.0)]);
    let content = fbx.import().clean();
    assert_eq!(content.animations.clips.iter().map(|it| (&*it.name, it.duration)).collect::<Vec<_>>(), [("Roll", 2.0)]);
    for (time, x) in [(0.0, 2.0), (1.0, 3.0), (2.0, 4.0), (3.0, 4.0)] {
        assert_near(matrix_of(&content, "cart", Some((0, time))).translation, [x, 0.0, 0.0]);
    }
}

#[test]
fn euler_angles_go_the_whole_way_round() {
    let mut fbx = Fbx::new();
    let (wheel, layer) = (fbx.node("wheel", 0, ""), fbx.take("Spin", [0, 4]));
    fbx.animate(layer, (wheel, "Lcl Rotation", "Z"), &[(0, 0.0), (4, 360.0)]);
    let content = fbx.import().clean();
    for (time, x_axis) in [(1.0, [0.0, 1.0, 0.0]), (3.0, [0.0, -1.0, 0.0])] {
        assert_near(matrix_of(&content, "wheel", Some((0, time))).x_axis, x_axis);
    }
}

#[test]
fn a_channel_passes_through_its_in_between() {
    let mut fbx = Fbx::new();
    let (channel, layer) = (add_flap(&mut fbx, 0.0), fbx.take("Open", [0, 4]));
    fbx.animate(layer, (channel, "DeformPercent", "DeformPercent"), &[(0, 0.0), (4, 100.0)]);
    let content = fbx.import().clean();
    let weights =
        |time| [0, 1].map(|it| value_at(&content, Target::Node(NodeId(0), NodeProperty::MorphWeight(it)), time));
    assert_eq!([1.0, 2.0, 3.0, 4.0].map(weights), [[0.5, 0.0], [1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]);
}

#[test]
fn visibility_and_lights_are_animated_and_other_properties_are_named() {
    let mut fbx = Fbx::new();
    let (sun, layer) = (fbx.node("sun", 0, ""), fbx.take("Dusk", [0, 2]));
    let light = fbx.part(sun, ["NodeAttribute", "Sun", "Light"], &properties("LightType=1;Intensity=100;Fog=0"));
    fbx.animate(layer, (sun, "Visibility", "Visibility"), &[(0, 1.0), (1, 0.0)]);
    fbx.animate(layer, (light, "Intensity", "Intensity"), &[(0, 100.0), (2, 0.0)]);
    fbx.animate(layer, (light, "Fog", "Fog"), &[(0, 0.0), (2, 5.0)]);
    let outcome = fbx.import();
    assert!(outcome.warnings[0].message.contains("\"Sun.Fog\""));
    let content = outcome.warned(&["left-out"]);
    assert_eq!(
        [0.9, 1.0].map(|time| value_at(&content, Target::Node(NodeId(0), NodeProperty::Visible), time)),
        [1.0, 0.0]
    );
    assert_eq!(
        value_at(&content, Target::Light(LightId(0), LightProperty::Intensity), 1.0),
        std::f32::consts::FRAC_PI_2
    );
}
