//! A small level: a scene file, two OBJ models and their textures.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::Result;
use crate::paint::{distance_to_box, distance_to_stroke, hex, noise, random, smoothstep, write_png};
use crate::shape::{CUBE_FACES, SQUARE};

const SCENE: &str = "\
# A yard with crates, two tentacles that each play their own clip, and a turning cube.
Environment      ../Studio/studio.hdr
Texture Stone    textures/stone.png
Model   Yard     models/yard.obj
Model   Crate    models/crate.obj
Model   Tentacle ../Tentacle/Tentacle.gltf
Model   Cube     ../AnimatedCube/AnimatedCube.gltf

Entity yard   model Yard texture Stone y -0.3 shadow no
Entity crate1 model Crate x -2.3 z -1.2 ry 12
Entity crate2 model Crate x -1.1 z -1.6 ry -8
Entity crate3 model Crate parent crate1 x 0.5 y 1 ry 25 scale 0.8
Entity crate4 model Crate x 2.2 z 1.6 ry 40 scale 0.6
Entity block  model Crate texture Stone x -0.6 z 1.2 scale 0.7
Entity prize  model Cube parent block y 1.6 scale 0.4 animation Spin
Entity guard  model Tentacle x 1 z -1.4 scale 1.3 animation Sway
Entity lurker model Tentacle x 2.3 z 0 ry -60 animation Curl
";

const MATERIALS: &str = "newmtl Planks\nKd 1 1 1\nNs 20\nmap_Kd ../textures/wood.png\n";

pub fn make(folder: &Path) -> Result {
    let (models, textures) = (folder.join("models"), folder.join("textures"));
    fs::create_dir_all(&models)?;
    fs::create_dir_all(&textures)?;
    fs::write(folder.join("level.scene"), SCENE)?;
    fs::write(models.join("crate.mtl"), MATERIALS)?;
    fs::write(models.join("crate.obj"), block("mtllib crate.mtl\no Crate\nusemtl Planks\n", Vec3::ONE, 1.0)?)?;
    fs::write(models.join("yard.obj"), block("o Yard\n", vec3(7.0, 0.3, 6.0), 0.5)?)?;
    write_png(&textures.join("wood.png"), 256, wood)?;
    write_png(&textures.join("stone.png"), 256, stone)
}

/// The OBJ text of a box that stands on the origin.
fn block(header: &str, size: Vec3, repeats_per_metre: f32) -> Result<String> {
    let mut text = header.to_owned();
    for (normal, up) in CUBE_FACES {
        let right = up.cross(normal);
        for corner in SQUARE {
            let Vec3 { x, y, z } = (normal + right * corner.x + up * corner.y + Vec3::Y) * size / 2.0;
            let uv = (corner + 1.0) / 2.0 * vec2(size.dot(right.abs()), size.dot(up.abs())) * repeats_per_metre;
            writeln!(text, "v {x} {y} {z}\nvt {} {}", uv.x, uv.y)?;
        }
        text.push_str("f -4/-4 -3/-3 -2/-2 -1/-1\n");
    }
    Ok(text)
}

/// Upright planks behind a frame and a brace.
fn wood(point: Vec2) -> Vec3 {
    let board = |grain: Vec2, shade: f32| hex(0x9a6634).lerp(hex(0xc9995a), noise(grain, vec2(70.0, 4.0))) * shade;
    let to_frame = -distance_to_box(point - 0.5, Vec2::splat(0.38), 0.0);
    let to_brace = distance_to_stroke(point, &[Vec2::Y, Vec2::X]) - 0.055;
    let groove = |distance: f32| 0.5 + 0.5 * smoothstep(0.0, 0.012, distance.abs());
    if to_frame < 0.0 {
        let is_rail = (point.y - 0.5).abs() > 0.38;
        board(if is_rail { point.perp() } else { point }, groove(to_frame))
    } else if to_brace < 0.0 {
        board(vec2(point.x + point.y, point.x - point.y) * 0.7, groove(to_brace) * groove(to_frame))
    } else {
        let plank = (point.x - 0.12) / 0.19;
        let shadow = 0.6 + 0.4 * smoothstep(0.0, 0.04, to_frame.min(to_brace));
        board(point, (0.74 + 0.14 * random(vec2(plank, 1.0))) * shadow * groove((plank - plank.round()) * 0.19))
    }
}

/// Paving in running bond.
fn stone(point: Vec2) -> Vec3 {
    const SLABS: Vec2 = vec2(3.0, 4.0);
    let shifted = (point * SLABS + vec2((point.y * SLABS.y).floor() * 0.5, 0.0)).rem_euclid(SLABS);
    let edge = distance_to_box((shifted.fract() - 0.5) / SLABS, 0.5 / SLABS - 0.005, 0.02);
    let slab =
        hex(0x7d8288).lerp(hex(0x9c9a94), random(shifted.floor())) * (0.92 + 0.16 * noise(point, Vec2::splat(24.0)));
    slab.lerp(hex(0x45443f), smoothstep(-0.008, 0.003, edge))
}
