//! A small level: a scene file, its settings, four OBJ models and their textures.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::Result;
use crate::paint::{distance_to_box, distance_to_stroke, hex, noise, random, smoothstep, write_png};
use crate::shape::{CUBE_FACES, SQUARE, Shape};

const SCENE: &str = "\
# A yard with crates, two tentacles, a turning cube, and two soldiers whose clips come from other files.
Environment      ../Studio/studio.hdr
Texture Stone    textures/stone.png
Model   Yard     models/yard.obj
Model   Crate    models/crate.obj
Model   Tentacle ../Tentacle/Tentacle.gltf
Model   Cube     ../AnimatedCube/AnimatedCube.gltf
Model   Pillar   models/pillar.obj
Model   Torch    models/torch.obj
Model   Warden   ../Warden/Warden.gltf
Clips   Warden   ../Warden/March.fbx
Clips   Warden   ../Warden/Signal.fbx

Look   studio exposure 1.1 sky-rotation 30 sky-intensity 0.3
Sun    evening rx -32 ry 100 color fff0d0 intensity 3.5
Camera close   x -0.5 y 1.7 z 5.5 target -1.2 1.1 1 fov 35

Entity yard   model Yard texture Stone y -0.3 shadow no
Entity crate1 model Crate x -2.3 z -1.2 ry 12
Entity crate2 model Crate x -1.1 z -1.6 ry -8
Entity crate3 model Crate parent crate1 x 0.5 y 1 ry 25 scale 0.8
Entity crate4 model Crate x 2.2 z 1.6 ry 40 scale 0.6 extras '{\"loot\": 3}'
Entity block  model Crate texture Stone x 0.9 z 1.9 scale 0.7
Entity prize  model Cube parent block y 1.6 scale 0.4 animation Spin
Entity guard  model Tentacle x 1 z -1.4 scale 1.3 animation Sway
Entity lurker model Tentacle x 2.3 z 0 ry -60 animation Curl
Entity pillar model Pillar texture Stone x 2.8 z -2.3

Entity sentry  model Warden x -2.3 z 1.4 ry 25 animation Signal hide Shield
Entity torch   model Torch parent sentry socket Hand.R rx 90
Light  flame   parent torch y 0.55 color ff9040 intensity 1.5 range 5
Entity recruit model Warden x -0.8 z 0.7 animation March speed 0.8 phase 0.25 tint ffc8b0
";

const SETTINGS: &str = "\
[defaults]
artist-lods = true
colliders = true

[[clip]]
match = \"March\"
root-motion = true
markers = { left = 0.25, right = 0.75 }
";

const TORCH_MATERIALS: &str = "newmtl Handle\nKd 0.2 0.1 0.04\nnewmtl Flame\nKd 0 0 0\nKe 1 0.45 0.08\n";

const MATERIALS: &str = "newmtl Planks\nKd 1 1 1\nNs 20\nmap_Kd ../textures/wood.png\n";

pub fn make(folder: &Path) -> Result {
    let (models, textures) = (folder.join("models"), folder.join("textures"));
    fs::create_dir_all(&models)?;
    fs::create_dir_all(&textures)?;
    fs::write(folder.join("level.scene"), SCENE)?;
    fs::write(models.join("crate.mtl"), MATERIALS)?;
    fs::write(models.join("crate.obj"), block("mtllib crate.mtl\no Crate\nusemtl Planks\n", Vec3::ONE, 1.0)?)?;
    fs::write(models.join("yard.obj"), block("o Yard\n", vec3(7.0, 0.3, 6.0), 0.5)?)?;
    fs::write(folder.join("firecook.toml"), SETTINGS)?;
    fs::write(models.join("pillar.obj"), pillar()?)?;
    fs::write(models.join("torch.mtl"), TORCH_MATERIALS)?;
    fs::write(models.join("torch.obj"), torch()?)?;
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

/// The OBJ text of a shape, after the lines of `header`.
fn shape_text(header: &str, shape: &Shape) -> Result<String> {
    let mut text = format!("{header}\n");
    for ((Vec3 { x, y, z }, normal), uv) in shape.positions.iter().zip(&shape.normals).zip(&shape.uvs) {
        writeln!(
            text,
            "v {x:.3} {y:.3} {z:.3}\nvn {:.3} {:.3} {:.3}\nvt {:.3} {:.3}",
            normal.x,
            normal.y,
            normal.z,
            uv.x,
            y / 2.0
        )?;
    }
    for triangle in shape.indices.chunks(3) {
        let corners = triangle.iter().map(|&index| i32::from(index) - shape.positions.len() as i32);
        writeln!(text, "f{}", corners.map(|back| format!(" {back}/{back}/{back}")).collect::<String>())?;
    }
    Ok(text)
}

/// It has two levels of detail and a collider, named as artists name them.
fn pillar() -> Result<String> {
    let full = [(0.36, 0.0), (0.36, 0.16), (0.27, 0.22), (0.23, 2.0), (0.32, 2.08), (0.32, 2.2), (0.0, 2.2)];
    let coarse = [(0.31, 0.0), (0.26, 2.2), (0.0, 2.2)];
    Ok(shape_text("o Pillar_LOD0", &Shape::lathe(12, &full.map(Vec2::from)))?
        + &shape_text("o Pillar_LOD1", &Shape::lathe(6, &coarse.map(Vec2::from)))?
        + &block("o UCX_Pillar\n", vec3(0.6, 2.2, 0.6), 1.0)?)
}

fn torch() -> Result<String> {
    let handle = [(0.0, -0.15), (0.018, -0.15), (0.025, 0.3), (0.05, 0.36), (0.0, 0.36)];
    let flame = [(0.0, 0.34), (0.06, 0.4), (0.045, 0.48), (0.0, 0.6)];
    Ok(shape_text("mtllib torch.mtl\no Torch\nusemtl Handle", &Shape::lathe(8, &handle.map(Vec2::from)))?
        + &shape_text("usemtl Flame", &Shape::lathe(8, &flame.map(Vec2::from)))?)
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
