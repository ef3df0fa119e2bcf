//! A textured cube that turns once every two seconds.

use std::f32::consts::PI;
use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};
use serde_json::json;

use crate::Result;
use crate::document::Document;
use crate::paint::{coverage, distance_to_box, distance_to_stroke, hex, smoothstep, write_png};
use crate::shape::{CUBE_FACES, SQUARE, Shape};

const COLOR_FILE: &str = "AnimatedCube_BaseColor.png";
const FINISH_FILE: &str = "AnimatedCube_MetallicRoughness.png";

pub fn make(folder: &Path) -> Result {
    write_png(&folder.join(COLOR_FILE), 512, color)?;
    write_png(&folder.join(FINISH_FILE), 512, |point| vec3(0.0, 0.55, 0.0).lerp(vec3(0.0, 0.3, 1.0), frame(point)))?;

    let mut shape = Shape::default();
    for (normal, up) in CUBE_FACES {
        for corner in [0, 1, 2, 0, 2, 3].map(|corner| SQUARE[corner]) {
            shape.indices.push(shape.positions.len() as u16);
            shape.positions.push(normal + up.cross(normal) * corner.x + up * corner.y);
            shape.normals.push(normal);
            shape.uvs.push(vec2(1.0 + corner.x, 1.0 - corner.y) / 2.0);
        }
    }

    let mut document = Document::new();
    let surface = json!({ "baseColorTexture": document.texture(COLOR_FILE), "metallicRoughnessTexture": document.texture(FINISH_FILE) });
    let mut primitive = document.primitive(&shape);
    primitive["material"] =
        document.add("materials", json!({ "name": "Enamel", "pbrMetallicRoughness": surface })).into();
    let mesh = document.add("meshes", json!({ "name": "Cube", "primitives": [primitive] }));
    let node = document.add("nodes", json!({ "name": "AnimatedCube", "mesh": mesh }));
    // Keys exactly half a turn apart could turn either way. The small `w` makes each step the shorter way round.
    let turns = document.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1e-5], [0.0, 2e-5, 0.0, -1.0]]);
    document.clip("Spin", &[0.0, 1.0, 2.0], &[(node, "rotation", turns)]);
    document.write(folder, "AnimatedCube", &[node])
}

/// 1 on the brass edge, 0 on the enamel panel.
fn frame(point: Vec2) -> f32 {
    1.0 - coverage(distance_to_box(point - 0.5, Vec2::splat(0.455), 0.06))
}

/// Three rising chevrons over the word UP, which also shows a mirrored face.
fn color(point: Vec2) -> Vec3 {
    let glow = smoothstep(0.65, 0.0, point.distance(vec2(0.5, 0.3)));
    let mut color = hex(0x14243c).lerp(hex(0x27507a), glow);
    for (top, flame) in [(0.15, 0xffd24a), (0.29, 0xff922b), (0.43, 0xf2502c)] {
        let chevron = [vec2(0.29, top + 0.17), vec2(0.5, top), vec2(0.71, top + 0.17)];
        color = color.lerp(hex(flame), coverage(distance_to_stroke(point, &chevron) - 0.036));
    }

    let arc = |center: Vec2, radius: f32, start: f32| {
        (0..=12).map(move |step| center + Vec2::from_angle(start + step as f32 / 12.0 * PI) * radius)
    };
    let letter_u = [vec2(0.465, 0.7)].into_iter().chain(arc(vec2(0.41, 0.805), 0.055, 0.0)).chain([vec2(0.355, 0.7)]);
    let bowl = arc(vec2(0.602, 0.748), 0.048, -PI / 2.0).chain([vec2(0.55, 0.796)]);
    let letter_p = [vec2(0.55, 0.86), vec2(0.55, 0.7)].into_iter().chain(bowl);
    for letter in [letter_u.collect::<Vec<_>>(), letter_p.collect()] {
        color = color.lerp(hex(0xf6f1e6), coverage(distance_to_stroke(point, &letter) - 0.016));
    }
    color.lerp(hex(0xe6c384), frame(point))
}
