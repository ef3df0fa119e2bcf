//! A tentacle with a skin, two morph targets and two clips.

use std::f32::consts::{PI, TAU};
use std::path::Path;

use glam::{Mat4, Quat, Vec2, Vec3, vec2};
use serde_json::{Value, json};

use crate::Result;
use crate::document::Document;
use crate::paint::{hex, noise, smoothstep, write_png};
use crate::shape::Shape;

const JOINTS: usize = 8;
const HEIGHT: f32 = 2.0;
const BONE_LENGTH: f32 = HEIGHT / JOINTS as f32;
const ROWS: usize = 56;
const KEYS: usize = 24;

/// The body, with its radius multiplied by `girth` of the share of its length.
fn body(girth: impl Fn(f32) -> f32) -> Shape {
    let ring = |row: usize| {
        // Rows crowd towards the tip, which is round.
        let along = (row as f32 / ROWS as f32 * PI / 2.0).sin();
        let tip = (1.0 - ((along - 0.975) / 0.025).clamp(0.0, 1.0).powi(2)).sqrt();
        vec2((0.05 + 0.19 * (1.0 - along).powf(1.2)) * tip * girth(along), along * HEIGHT)
    };
    Shape::lathe(20, &[Vec2::ZERO].into_iter().chain((0..=ROWS).map(ring)).collect::<Vec<_>>())
}

pub fn make(folder: &Path) -> Result {
    write_png(&folder.join("Tentacle.png"), 256, color)?;
    let mut document = Document::new();
    let mesh = mesh(&mut document);

    for joint in 0..JOINTS {
        let mut node = json!({ "name": format!("Joint{joint}") });
        if joint > 0 {
            node["translation"] = json!([0.0, BONE_LENGTH, 0.0]);
        }
        if joint + 1 < JOINTS {
            node["children"] = json!([joint + 1]);
        }
        document.add("nodes", node);
    }
    let inverse_binds = (0..JOINTS).map(|joint| Mat4::from_translation(Vec3::NEG_Y * BONE_LENGTH * joint as f32));
    let inverse_binds = document.floats(&inverse_binds.map(|matrix| matrix.to_cols_array()).collect::<Vec<_>>());
    let joints: Vec<_> = (0..JOINTS).collect();
    let skin =
        document.add("skins", json!({ "name": "Spine", "joints": joints, "inverseBindMatrices": inverse_binds }));
    let node = json!({ "name": "Tentacle", "mesh": mesh, "skin": skin, "extras": { "health": 40 } });
    let node = document.add("nodes", node);

    let sway = |joint: f32, phase: f32| {
        let wave = phase - joint * 0.75;
        Quat::from_rotation_z(wave.sin() * (0.12 + joint * 0.045)) * Quat::from_rotation_x(wave.cos() * joint * 0.02)
    };
    add_clip(&mut document, "Sway", 3.0, node, sway, |phase| [0.5 - 0.5 * phase.cos(), 0.0]);
    let effort = |phase: f32| 0.5 - 0.5 * phase.cos();
    let curl = |joint: f32, phase: f32| Quat::from_rotation_x(effort(phase) * (joint * 0.17 - 0.25));
    add_clip(&mut document, "Curl", 2.0, node, curl, |phase| [0.0, effort(phase)]);
    document.write(folder, "Tentacle", &[0, node])
}

fn mesh(document: &mut Document) -> usize {
    let mut rest = body(|_| 1.0);
    rest.uvs.iter_mut().zip(&rest.positions).for_each(|(uv, position)| uv.y = 1.0 - position.y / HEIGHT);
    let mut primitive = document.primitive(&rest);

    let (joints, weights): (Vec<_>, Vec<_>) = rest.positions.iter().map(|position| influences(position.y)).unzip();
    primitive["attributes"]["JOINTS_0"] = document.joints(&joints).into();
    primitive["attributes"]["WEIGHTS_0"] = document.floats(&weights).into();

    let swollen = body(|along| 1.0 + 0.45 * smoothstep(0.25, 0.0, (along - 0.3).abs()));
    let ribbed = body(|along| 1.0 + 0.12 * (along * TAU * 7.0).sin() * smoothstep(0.9, 0.6, along));
    let targets = [swollen, ribbed].map(|target| {
        let mut change = |to: &[Vec3], from: &[Vec3]| {
            document.vectors(&to.iter().zip(from).map(|(to, from)| to - from).collect::<Vec<_>>())
        };
        json!({ "POSITION": change(&target.positions, &rest.positions), "NORMAL": change(&target.normals, &rest.normals) })
    });
    primitive["targets"] = Value::from(targets.to_vec());

    let surface =
        json!({ "baseColorTexture": document.texture("Tentacle.png"), "metallicFactor": 0, "roughnessFactor": 0.35 });
    primitive["material"] =
        document.add("materials", json!({ "name": "Hide", "pbrMetallicRoughness": surface })).into();
    let extras = json!({ "targetNames": ["Swell", "Ribs"] });
    document
        .add("meshes", json!({ "name": "Tentacle", "primitives": [primitive], "weights": [0, 0], "extras": extras }))
}

/// A quadratic B-spline over three bones, which bends without creases.
fn influences(height: f32) -> ([u8; 4], [f32; 4]) {
    let (bone, t) = ((height / BONE_LENGTH).floor(), (height / BONE_LENGTH).fract());
    let mut by_joint = [0.0; JOINTS];
    for (offset, weight) in [(-1.0, (1.0 - t).powi(2) / 2.0), (0.0, 0.5 + t * (1.0 - t)), (1.0, t * t / 2.0)] {
        by_joint[((bone + offset) as usize).min(JOINTS - 1)] += weight;
    }
    let (mut joints, mut weights) = ([0; 4], [0.0; 4]);
    for (place, (joint, weight)) in (0..).zip(by_joint).filter(|(_, weight)| *weight > 0.0).enumerate() {
        (joints[place], weights[place]) = (joint, weight);
    }
    (joints, weights)
}

/// A loop, over which the phase given to `turn` and `weights` goes once around.
fn add_clip(
    document: &mut Document,
    name: &str,
    seconds: f32,
    mesh_node: usize,
    turn: impl Fn(f32, f32) -> Quat,
    weights: impl Fn(f32) -> [f32; 2],
) {
    let shares = || (0..=KEYS).map(|key| key as f32 / KEYS as f32);
    let mut channels = Vec::new();
    for joint in 1..JOINTS {
        let turns: Vec<_> = shares().map(|share| turn(joint as f32, share * TAU).to_array()).collect();
        channels.push((joint, "rotation", document.floats(&turns)));
    }
    let weights: Vec<_> = shares().flat_map(|share| weights(share * TAU)).map(|weight| [weight]).collect();
    channels.push((mesh_node, "weights", document.floats(&weights)));
    document.clip(name, &shares().map(|share| share * seconds).collect::<Vec<_>>(), &channels);
}

/// A mottled back, and two rows of suckers down the front, which is the picture's left and right edges.
fn color(point: Vec2) -> Vec3 {
    let from_front = point.x.min(1.0 - point.x);
    let back = hex(0xe0508c).lerp(hex(0x4b2a8a), point.y) * (0.85 + 0.3 * noise(point, vec2(12.0, 28.0)));
    let skin = hex(0xf5c2b0).lerp(back, smoothstep(0.13, 0.22, from_front));
    let row = (point.y + 0.25).ln() * 17.0 + if point.x < 0.5 { 0.0 } else { 0.5 };
    let from_sucker = vec2((from_front - 0.06) / 0.05, (row.rem_euclid(1.0) - 0.5) / 0.42).length();
    skin.lerp(hex(0xfff0e2), smoothstep(1.0, 0.85, from_sucker)).lerp(hex(0xb8486a), smoothstep(0.6, 0.35, from_sucker))
}
