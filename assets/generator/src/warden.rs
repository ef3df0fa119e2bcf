//! A wooden soldier: a rig with a socket and spare parts in one file, and each of its clips in another.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::path::Path;

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use serde_json::json;

use crate::Result;
use crate::document::Document;
use crate::shape::Shape;
use crate::take::{self, Joint};

const JOINTS: [Joint; 12] = [
    ("Hips", None, vec3(0.0, 0.8, 0.0)),
    ("Spine", Some(0), vec3(0.0, 0.1, 0.0)),
    ("Head", Some(1), vec3(0.0, 0.5, 0.0)),
    ("Arm.L", Some(1), vec3(0.25, 0.4, 0.0)),
    ("Forearm.L", Some(3), vec3(0.0, -0.28, 0.0)),
    ("Arm.R", Some(1), vec3(-0.25, 0.4, 0.0)),
    ("Forearm.R", Some(5), vec3(0.0, -0.28, 0.0)),
    ("Hand.R", Some(6), vec3(0.0, -0.28, 0.0)),
    ("Thigh.L", Some(0), vec3(0.1, -0.04, 0.0)),
    ("Shin.L", Some(8), vec3(0.0, -0.36, 0.0)),
    ("Thigh.R", Some(0), vec3(-0.1, -0.04, 0.0)),
    ("Shin.R", Some(10), vec3(0.0, -0.36, 0.0)),
];
/// For each joint, the radius of its limb, and the heights above the joint of the limb's two ends.
const LIMBS: [[f32; 3]; 12] = [
    [0.15, 0.0, 0.02],
    [0.18, 0.14, 0.3],
    [0.14, 0.12, 0.14],
    [0.06, -0.24, 0.0],
    [0.055, -0.26, -0.03],
    [0.06, -0.24, 0.0],
    [0.055, -0.2, -0.03],
    [0.06, -0.01, 0.0],
    [0.08, -0.3, -0.06],
    [0.07, -0.33, -0.03],
    [0.08, -0.3, -0.06],
    [0.07, -0.33, -0.03],
];
/// The metres that one loop of the march covers.
const STRIDE: f32 = 1.2;

fn place_of(joint: usize) -> Vec3 {
    let (_, parent, offset) = JOINTS[joint];
    parent.map_or(offset, |parent| place_of(parent) + offset)
}

fn capsule([radius, low, high]: [f32; 3]) -> Shape {
    let cap = |height: f32, start: f32| {
        (0..=5).map(move |step| vec2(0.0, height) + Vec2::from_angle(start + step as f32 / 5.0 * FRAC_PI_2) * radius)
    };
    Shape::lathe(14, &cap(low, -FRAC_PI_2).chain(cap(high, 0.0)).collect::<Vec<_>>())
}

pub fn make(folder: &Path) -> Result {
    let mut document = Document::new();
    for (joint, (name, _, offset)) in JOINTS.into_iter().enumerate() {
        let children: Vec<_> = (0..JOINTS.len()).filter(|&child| JOINTS[child].1 == Some(joint)).collect();
        let mut node = json!({ "name": name, "translation": offset.to_array() });
        if !children.is_empty() {
            node["children"] = children.into();
        }
        document.add("nodes", node);
    }
    let binds: Vec<_> =
        (0..JOINTS.len()).map(|joint| Mat4::from_translation(-place_of(joint)).to_cols_array()).collect();
    let (binds, joints) = (document.floats(&binds), Vec::from_iter(0..JOINTS.len()));
    let skin = document.add("skins", json!({ "name": "Skeleton", "joints": joints, "inverseBindMatrices": binds }));

    let body: Vec<_> = LIMBS.into_iter().map(capsule).enumerate().collect();
    let helmet =
        Shape::lathe(20, &[vec2(0.0, 0.17), vec2(0.21, 0.17), vec2(0.15, 0.21), vec2(0.11, 0.3), vec2(0.0, 0.4)]);
    let mut shield = Shape::drum(24, 0.24, 0.04, 0.015);
    let on_arm = |at: Vec3| vec3(at.y, -at.x, at.z);
    shield.positions.iter_mut().for_each(|at| *at = on_arm(*at) + vec3(0.055, -0.16, 0.0));
    shield.normals.iter_mut().for_each(|normal| *normal = on_arm(*normal));
    let parts = [
        ("Body", body, [0.75, 0.52, 0.3], 0.0),
        ("Helmet", vec![(2, helmet)], [0.8, 0.8, 0.85], 1.0),
        ("Shield", vec![(4, shield)], [0.1, 0.25, 0.6], 0.0),
    ];
    let mut roots = vec![0];
    for (name, limbs, [red, green, blue], metallic) in parts {
        let surface =
            json!({ "baseColorFactor": [red, green, blue, 1], "metallicFactor": metallic, "roughnessFactor": 0.45 });
        let material = document.add("materials", json!({ "name": name, "pbrMetallicRoughness": surface }));
        let mesh = add_mesh(&mut document, name, limbs, material);
        roots.push(document.add("nodes", json!({ "name": name, "mesh": mesh, "skin": skin })));
    }
    document.write(folder, "Warden", &roots)?;
    take::write(&folder.join("March.fbx"), &JOINTS, 30, march)?;
    take::write(&folder.join("Signal.fbx"), &JOINTS, 60, signal)
}

/// Each of `limbs` follows one joint.
fn add_mesh(document: &mut Document, name: &str, limbs: Vec<(usize, Shape)>, material: usize) -> usize {
    let (mut whole, mut joints) = (Shape::default(), Vec::new());
    for (joint, limb) in limbs {
        whole.indices.extend(limb.indices.iter().map(|index| index + joints.len() as u16));
        whole.positions.extend(limb.positions.iter().map(|at| at + place_of(joint)));
        whole.normals.extend(limb.normals);
        whole.uvs.extend(limb.uvs);
        joints.resize(whole.positions.len(), [joint as u8, 0, 0, 0]);
    }
    let mut primitive = document.primitive(&whole);
    primitive["attributes"]["JOINTS_0"] = document.joints(&joints).into();
    primitive["attributes"]["WEIGHTS_0"] = document.floats(&vec![[1.0, 0.0, 0.0, 0.0]; joints.len()]).into();
    primitive["material"] = material.into();
    document.add("meshes", json!({ "name": name, "primitives": [primitive] }))
}

/// The left foot lands after a quarter of it, and the right after three.
fn march(joint: &str, share: f32) -> [Vec3; 2] {
    let phase = share * TAU + if joint.ends_with(".R") { PI } else { 0.0 };
    let pitch = match joint {
        "Hips" => return [vec3(0.0, -0.06 * phase.sin().powi(2), STRIDE * share), Vec3::ZERO],
        "Thigh.L" | "Thigh.R" => -24.0 * phase.sin(),
        "Shin.L" | "Shin.R" => 55.0 * phase.cos().max(0.0).powi(2),
        "Arm.L" | "Arm.R" => 14.0 * phase.sin() - 8.0,
        "Forearm.L" => -35.0,
        "Forearm.R" => -80.0,
        _ => 0.0,
    };
    [Vec3::ZERO, Vec3::X * pitch]
}

/// It lifts what it holds, and waves that from side to side.
fn signal(joint: &str, share: f32) -> [Vec3; 2] {
    let sway = (share * TAU).sin();
    let degrees = match joint {
        "Spine" => vec3(0.0, 10.0 * sway, 3.0 * sway),
        "Head" => vec3(-8.0, 15.0 * sway, 0.0),
        "Arm.R" => vec3(-100.0, -25.0, 22.0 * sway),
        "Forearm.R" => vec3(-45.0, 0.0, 0.0),
        "Hand.R" => vec3(50.0, 0.0, 0.0),
        "Forearm.L" => vec3(-30.0, 0.0, 0.0),
        _ => Vec3::ZERO,
    };
    [Vec3::ZERO, degrees]
}
