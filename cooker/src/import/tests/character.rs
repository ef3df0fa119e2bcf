//! Clips from other files, root motion and markers.

use firepack::Marker;
use glam::Quat;

use super::fbx_file::*;
use super::*;
use crate::import::character::names::is_a_tools_default;
use crate::{ClipRule, Pattern, RootMotionParts};

/// Each joint's name, parent and offset in metres.
const JOINTS: [(&str, usize, Vec3); 5] = [
    ("Hips", 0, Vec3::Y),
    ("Chest", 0, Vec3::new(0.0, 0.5, 0.0)),
    ("Arm.L", 1, Vec3::new(0.25, 0.0, 0.0)),
    ("Hand.L", 2, Vec3::new(0.5, 0.0, 0.0)),
    ("Leg.L", 0, Vec3::new(0.0, -0.5, 0.25)),
];

/// The skin is the last node, and `length` multiplies each joint's offset.
pub fn rig(length: impl Fn(&str) -> f32) -> Gltf {
    let mut rig = Gltf::triangle();
    rig.attribute("JOINTS_0", &[[0.0; 4]; 3]).attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3]);
    let joint = |(index, (name, _, offset)): (usize, (&str, usize, Vec3))| {
        let children: Vec<_> = (1..JOINTS.len()).filter(|&child| JOINTS[child].1 == index).collect();
        json!({ "name": name, "translation": (offset * length(name)).to_array(), "children": children })
    };
    let nodes = JOINTS.into_iter().enumerate().map(joint).chain([json!({ "name": "Body", "mesh": 0, "skin": 0 })]);
    rig.set("/nodes", nodes.collect::<Value>()).set("/skins", [json!({ "joints": [0, 1, 2, 3, 4] })]);
    rig.with("/scenes/0/nodes", [0, 5])
}

/// The same skeleton in centimetres and in a namespace, with its joints' axes turned by `axes`. It is saved with its arm
/// down. Over one second it walks 2 m along +Z, and lifts the arm from level to upright about +Z.
fn wave(axes: Quat, take: &str) -> Fbx {
    let (mut fbx, mut ids) = (Fbx::new(), Vec::new());
    fbx.settings = "UnitScaleFactor=1".into();
    let triple = |it: Vec3| format!("{},{},{}", it.x, it.y, it.z);
    let (z, y, x) = axes.to_euler(glam::EulerRot::ZYX);
    let hinge = (axes.inverse() * Vec3::Z).round();
    for (name, parent, offset) in JOINTS {
        let (offset, degrees) = match name {
            "Hips" => (offset, Vec3::new(x, y, z).map(f32::to_degrees)),
            _ => (axes.inverse() * offset, if name == "Arm.L" { hinge * -90.0 } else { Vec3::ZERO }),
        };
        let items = format!("Lcl Translation={};Lcl Rotation={}", triple(offset * 100.0), triple(degrees));
        ids.push(fbx.node(
            &format!("mixamorig:{}", name.replace('.', "_")),
            ids.get(parent).copied().unwrap_or(0),
            &items,
        ));
    }
    let layer = fbx.take(take, [0, 1]);
    fbx.animate(layer, (ids[0], "Lcl Translation", "Z"), &[(0, 0.0), (1, 200.0)]);
    fbx.set_default("Y", 100.0);
    let letter = ["X", "Y", "Z"][hinge.abs().max_position()];
    fbx.animate(layer, (ids[2], "Lcl Rotation", letter), &[(0, 0.0), (1, 90.0 * hinge.element_sum())]);
    fbx
}

fn with_clips(rig: &Gltf, files: &[(&str, String)], rules: Vec<ClipRule>) -> Outcome {
    let mut folder = Folder::new();
    folder.options.clips = files.iter().map(|(name, text)| folder.write(name, text).path(name)).collect();
    folder.options.clip_rules = rules;
    rig.import_in(&folder)
}

#[track_caller]
fn assert_hand(content: &SceneContent<'static>, wanted: [[f32; 3]; 2]) {
    for (time, wanted) in [0.0, 1.0].into_iter().zip(wanted) {
        assert_near(matrix_of(content, "Hand.L", Some((0, time))).translation, wanted);
    }
}

#[test]
fn a_clip_binds_across_formats_units_prefixes_and_axes() {
    for axes in [
        Quat::IDENTITY,
        Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
        Quat::from_rotation_x(std::f32::consts::FRAC_PI_2),
    ] {
        let outcome = with_clips(&rig(|_| 1.0), &[("wave.fbx", wave(axes, "Take 001").text())], Vec::new());
        assert_eq!(outcome.log.files_read.len(), 2);
        let content = outcome.clean();
        assert_eq!(content.animations.clips[0].name, "wave");
        assert_hand(&content, [[0.75, 1.5, 0.0], [0.25, 2.0, 2.0]]);
    }
}

#[test]
fn a_larger_character_takes_longer_strides_and_keeps_its_own_build() {
    let files = [("wave.fbx", wave(Quat::IDENTITY, "Wave").text())];
    assert_hand(&with_clips(&rig(|_| 2.0), &files, Vec::new()).clean(), [[1.5, 3.0, 0.0], [0.5, 4.0, 4.0]]);
    let odd = rig(|name| {
        [("Hand.L", 3.0), ("Leg.L", 0.8), ("Arm.L", 0.6)].into_iter().find(|it| it.0 == name).map_or(1.0, |it| it.1)
    });
    assert_hand(&with_clips(&odd, &files, Vec::new()).clean(), [[1.65, 1.5, 0.0], [0.15, 3.0, 2.0]]);
}

#[test]
fn a_rig_below_a_scaled_and_turned_node_moves_alike() {
    let mut rig = rig(|_| 100.0);
    let half = std::f32::consts::FRAC_1_SQRT_2;
    rig.add(
        "nodes",
        json!({ "name": "Armature", "scale": [0.01, 0.01, 0.01], "rotation": [half, 0, 0, half], "children": [0] }),
    );
    rig.set("/scenes/0/nodes", [5, 6]);
    let content = with_clips(&rig, &[("wave.fbx", wave(Quat::IDENTITY, "Wave").text())], Vec::new()).clean();
    assert_hand(&content, [[0.75, 1.5, 0.0], [0.25, 2.0, 2.0]]);
}

#[test]
fn a_clip_plays_where_the_rig_stands_wherever_its_own_file_stood() {
    let placed = |place: [f32; 3]| {
        let mut rig = rig(|_| 1.0).with("/scenes/0/nodes", [5, 6]);
        rig.add("nodes", json!({ "name": "Armature", "translation": place, "children": [0] }));
        rig
    };
    let mut source = placed([-2.0, 7.0, 0.0]);
    source.clip(gltf_animation::path("translation"), &[0.0, 1.0], &[[0.0, 1.0, 0.0], [0.0, 1.0, 2.0]]);
    for name in ["Armature", "Other"] {
        let files = [("walk.gltf", source.set("/nodes/6/name", name).text())];
        let content = with_clips(&placed([5.0, 3.0, 1.0]), &files, Vec::new()).clean();
        assert_hand(&content, [[5.75, 4.5, 1.0], [5.75, 4.5, 3.0]]);
    }
}

#[test]
fn a_biped_that_hangs_from_its_hips_takes_the_clips_height() {
    let biped = |height: f32| {
        let mut rig = rig(|name| f32::from(name != "Hips")).with("/scenes/0/nodes", [5, 6]);
        rig.add("nodes", json!({ "name": "Bip01", "translation": [0.0, height, 0.0], "children": [0] }));
        rig
    };
    let mut sitting = biped(0.5);
    sitting.clip(gltf_animation::path("scale"), &[1.0], &[[1.0; 3]]);
    assert_hand(&with_clips(&biped(1.0), &[("sit.gltf", sitting.text())], Vec::new()).clean(), [[0.75, 1.0, 0.0]; 2]);
}

#[test]
fn joints_without_a_partner_are_named() {
    let text = wave(Quat::IDENTITY, "Wave").text();
    let outcome = with_clips(&rig(|_| 1.0), &[("wave.fbx", text.replace("Arm_L", "Wing"))], Vec::new());
    assert!(
        outcome.warnings[0].message.contains("\"mixamorig:Wing\"") && outcome.warnings[1].message.contains("\"Arm.L\"")
    );
    outcome.warned(&["unmatched-joint", "added-clips"]);
    let foreign = text.replace("Arm_L", "Wing").replace("Hips", "Tail");
    with_clips(&rig(|_| 1.0), &[("wave.fbx", foreign)], Vec::new()).refused("", "none of the nodes");
    with_clips(&rig(|_| 1.0), &[("still.gltf", rig(|_| 1.0).text())], Vec::new()).refused("", "no clips");
}

#[test]
fn clips_keep_their_own_names_and_no_name_comes_twice() {
    let defaults =
        ["", "Take 001", "mixamo.com", "Armature|mixamo.com|Layer0", "Rig|RigAction.001", "ArmatureAction", "Scene"];
    let scene = rig(|_| 1.0).import().clean().scene;
    let is_default = |name| is_a_tools_default(name, &scene);
    assert!(defaults.into_iter().chain(["BodyAction"]).all(is_default));
    assert!(
        !["Run", "Armature|Run", "Takedown", "Action Roll", "Reaction", "01", "Rig|02"].into_iter().any(is_default)
    );

    let mut rig = rig(|_| 1.0);
    rig.clip(gltf_animation::path("scale"), &[5.0], &[[2.0; 3]]).set("/animations/0/name", "Armature|Wave");
    let files = ["a.fbx", "b.fbx"].map(|name| (name, wave(Quat::IDENTITY, "Wave").text()));
    let clips = with_clips(&rig, &files, Vec::new()).warned(&["added-clips"]).animations.clips;
    assert_eq!(clips.iter().map(|it| (&*it.name, it.duration)).collect::<Vec<_>>(), [("Wave", 1.0), ("Wave 2", 1.0)]);
}

fn rule(glob: &str, root_motion: Option<RootMotionParts>, markers: &[(&str, f32)]) -> Vec<ClipRule> {
    let markers = markers.iter().map(|&(name, time)| Marker::new(name, time)).collect();
    vec![ClipRule { patterns: vec![Pattern::new(glob, "").unwrap()], root_motion, markers, ..ClipRule::default() }]
}

#[test]
fn root_motion_and_the_pose_on_the_spot_make_up_the_clip() {
    let mut rig = rig(|_| 1.0).with("/nodes/0/translation", [0.5, 1.0, 0.0]);
    let turns = [0.0, 2.0, 4.0].map(|angle| (Quat::from_rotation_y(angle) * Quat::from_rotation_x(0.3)).to_array());
    rig.clip(
        gltf_animation::path("translation"),
        &[0.0, 0.5, 1.0],
        &[[0.5, 1.0, 0.0], [1.0, 1.5, 1.0], [3.5, 1.0, 4.0]],
    );
    let output = rig.floats(&turns);
    let sampler = json!({ "input": rig.json["animations"][0]["samplers"][0]["input"], "output": output });
    rig.json["animations"][0]["samplers"].as_array_mut().unwrap().push(sampler);
    let channel = json!({ "sampler": 1, "target": { "node": 0, "path": "rotation" } });
    rig.json["animations"][0]["channels"].as_array_mut().unwrap().push(channel);
    let whole = rig.set("/animations/0/name", "Rig|Leap").import().clean();

    for heading in [false, true] {
        let parts = RootMotionParts { heading, ..RootMotionParts::GROUND };
        let content = with_clips(&rig, &[], rule("leap", Some(parts), &[])).clean();
        let motion = content.animations.clips[0].root_motion.unwrap();
        for time in [0.0, 0.25, 0.5, 1.0] {
            let (mut to, mut angle) = ([0.0; 3], [0.0]);
            content.animations.curves[motion.translation.index()].sample(time, &mut to);
            content.animations.curves[motion.heading.index()].sample(time, &mut angle);
            let hips = matrix_of(&content, "Hips", Some((0, time))).translation;
            assert_near([hips.x, hips.z, to[1]], [0.5, 0.0, 0.0]);
            assert_near([angle[0], 0.0, 0.0], [if heading { 4.0 * time } else { 0.0 }, 0.0, 0.0]);
            let hand = Quat::from_rotation_y(angle[0])
                * Vec3::from(matrix_of(&content, "Hand.L", Some((0, time))).translation);
            assert_near(hand + Vec3::from(to), matrix_of(&whole, "Hand.L", Some((0, time))).translation.into());
        }
    }
}

#[test]
fn only_a_clip_that_travels_gets_root_motion() {
    let (sway, bob, lunge, step) = ([0.05, 1.0, 0.0], [0.0, 2.0, 0.0], [0.0, 1.0, 0.6], [0.05, 1.0, 0.0]);
    let home = [0.0, 1.0, 0.0];
    for (middle, end, travels) in [(sway, home, false), (bob, bob, false), (lunge, home, true), (home, step, true)] {
        let mut rig = rig(|_| 1.0);
        rig.clip(gltf_animation::path("translation"), &[0.0, 0.5, 1.0], &[home, middle, end]);
        let content = with_clips(&rig, &[], rule("*", Some(RootMotionParts::GROUND), &[])).clean();
        assert_eq!(content.animations.clips[0].root_motion.is_some(), travels, "{middle:?}");
    }
}

#[test]
fn markers_are_stored_in_order_and_within_the_clip() {
    let files = [("wave.fbx", wave(Quat::IDENTITY, "Wave").text())];
    let rules = rule("W*", None, &[("end", 1.002), ("late", 12.0), ("step", 0.25)]);
    let clip = with_clips(&rig(|_| 1.0), &files, rules).warned(&["clip-setting"]).animations.clips.remove(0);
    assert_eq!((clip.markers, clip.root_motion), (vec![Marker::new("step", 0.25), Marker::new("end", 1.0)], None));

    let mut rules = rule("*", Some(RootMotionParts::GROUND), &[]);
    rules[0].root_joint = Some("Pelvis".into());
    with_clips(&rig(|_| 1.0), &files, rules).refused("clip \"Wave\"", "\"Pelvis\" is not a node");
}
