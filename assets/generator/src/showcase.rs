//! A still life of materials on a round stage, with a sun, a camera and three variants.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::path::Path;

use glam::{Mat3, Quat, Vec2, Vec3, vec2, vec3};
use serde_json::{Value, json};

use crate::Result;
use crate::document::Document;
use crate::paint::{coverage, distance_to_box, hex, linear, random, smoothstep, write_png};
use crate::shape::Shape;

const VARIANTS: [&str; 3] = ["Ember", "Ocean", "Forest"];
const ANISOTROPY: &str = "KHR_materials_anisotropy";
const STAGE_RADIUS: f32 = 2.1;

struct Stage {
    document: Document,
    nodes: Vec<usize>,
}

pub fn make(folder: &Path) -> Result {
    write_png(&folder.join("tiles.png"), 512, tiles)?;
    let mut stage = Stage { document: Document::new(), nodes: Vec::new() };
    stage.add_floor();
    stage.add_exhibits();

    let Stage { mut document, mut nodes } = stage;
    let sun = json!({ "name": "Sun", "type": "directional", "color": [1.0, 0.95, 0.88], "intensity": 9.0 });
    document.json["extensions"] = json!({
        "KHR_lights_punctual": { "lights": [sun] },
        "KHR_materials_variants": { "variants": VARIANTS.map(|name| json!({ "name": name })) },
    });
    let mut sun = looking("Sun", vec3(-3.0, 3.7, -0.5), Vec3::ZERO);
    sun["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    let lens = json!({ "name": "Main", "type": "perspective", "perspective": { "yfov": 0.43, "znear": 0.1 } });
    let mut camera = looking("Main", vec3(0.0, 2.6, 6.5), vec3(0.0, 0.24, 0.2));
    camera["camera"] = document.add("cameras", lens).into();
    nodes.extend([sun, camera].map(|node| document.add("nodes", node)));

    let materials = document.json["materials"].as_array().into_iter().flatten();
    let of_materials = materials.filter_map(|material| material["extensions"].as_object()).flat_map(|all| all.keys());
    let mut used: Vec<_> =
        of_materials.map(String::as_str).chain(["KHR_lights_punctual", "KHR_materials_variants"]).collect();
    used.sort_unstable();
    used.dedup();
    document.json["extensionsUsed"] = json!(used);
    document.write(folder, "Showcase", &nodes)
}

impl Stage {
    /// Shows `shape` in its one material, or in one for each variant.
    fn add(&mut self, name: &str, shape: &Shape, materials: &[Value], position: Vec3, rotation: Quat) {
        let document = &mut self.document;
        let materials: Vec<_> = materials.iter().map(|material| document.add("materials", material.clone())).collect();
        let mut primitive = document.primitive(shape);
        primitive["material"] = materials[0].into();
        if materials.iter().any(|&index| document.json["materials"][index]["extensions"].get(ANISOTROPY).is_some()) {
            // The brush marks run around the Y axis, as the columns of a turned shape do.
            let around = shape.uvs.iter().map(|uv| [(uv.x * TAU).cos(), 0.0, -(uv.x * TAU).sin(), 1.0]);
            primitive["attributes"]["TANGENT"] = document.floats(&around.collect::<Vec<_>>()).into();
        }
        if materials.len() > 1 {
            let mapping = |(variant, material)| json!({ "material": material, "variants": [variant] });
            let mappings: Vec<_> = materials.iter().enumerate().map(mapping).collect();
            primitive["extensions"] = json!({ "KHR_materials_variants": { "mappings": mappings } });
        }
        let mesh = document.add("meshes", json!({ "name": name, "primitives": [primitive] }));
        let node =
            json!({ "name": name, "mesh": mesh, "translation": position.to_array(), "rotation": rotation.to_array() });
        self.nodes.push(document.add("nodes", node));
    }

    fn stand(&mut self, name: &str, shape: &Shape, materials: &[Value], position: Vec3) {
        self.add(name, shape, materials, position, Quat::IDENTITY);
    }

    fn add_floor(&mut self) {
        let mut floor = Shape::lathe(128, &[vec2(STAGE_RADIUS - 0.06, 0.0), Vec2::ZERO]);
        floor.uvs = floor.positions.iter().map(|at| vec2(at.x + at.z, at.z - at.x) * 0.42).collect();
        let mut tiled =
            material("Tiles", 0xffffff, 0.0, 0.75, json!({ "KHR_materials_specular": { "specularFactor": 0.3 } }));
        tiled["pbrMetallicRoughness"]["baseColorTexture"] = self.document.texture("tiles.png");
        self.stand("Floor", &floor, &[tiled], Vec3::ZERO);

        let base = Shape::drum(128, STAGE_RADIUS, 0.16, 0.025);
        self.stand("Base", &base, &[material("Slate", 0x1d2026, 0.0, 0.4, json!({}))], vec3(0.0, -0.17, 0.0));
        let circle = |along: f32| vec3((along * TAU).sin(), 0.0, (along * TAU).cos()) * (STAGE_RADIUS - 0.06);
        let glows = by_variant("Glow", [0xff8c1a, 0x2ab8ff, 0x7dff6a], |name, color| {
            let mut glow =
                material(name, 0, 0.0, 0.6, json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 1.5 } }));
            glow["emissiveFactor"] = rgb(color);
            glow
        });
        self.stand("Rim", &Shape::tube(128, 6, 0.011, Vec3::Y, circle), &glows, Vec3::ZERO);
    }

    fn add_exhibits(&mut self) {
        let plinth = Shape::drum(64, 0.5, 0.3, 0.02);

        self.stand("Plinth", &plinth, &[material("Gunmetal", 0x34363c, 1.0, 0.55, json!({}))], vec3(0.0, 0.0, -0.55));
        let knot = Shape::tube(220, 20, 0.11, Vec3::Z, |along| {
            let turn = along * TAU;
            vec3(
                turn.sin() + 2.0 * (2.0 * turn).sin(),
                2.0 * (2.0 * turn).cos() - turn.cos(),
                0.95 * (3.0 * turn).sin(),
            ) * 0.17
        });
        let metals = by_variant("Metal", [0xffd98e, 0xf2f4f7, 0xfab99a], |name, color| {
            material(name, color, 1.0, 0.12, json!({}))
        });
        self.add("Knot", &knot, &metals, vec3(0.0, 0.755, -0.55), Quat::from_rotation_y(-0.12));

        let paints = by_variant("Lacquer", [0xb3121a, 0x123f9c, 0x14602f], |name, color| {
            let coat = json!({ "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.03 });
            material(name, color, 0.35, 0.42, json!({ "KHR_materials_clearcoat": coat }))
        });
        self.stand("Vase", &vase(), &paints, vec3(-1.3, 0.0, -0.1));

        let velvets = by_variant("Velvet", [0x0b3a4a, 0x4a1030, 0x4a2c08], |name, color| {
            let sheen = json!({ "sheenColorFactor": (linear(hex(color)).powf(0.5) * 1.9).to_array(), "sheenRoughnessFactor": 0.45 });
            material(name, color, 0.0, 0.9, json!({ "KHR_materials_sheen": sheen }))
        });
        self.stand("Cushion", &cushion(), &velvets, vec3(1.22, 0.0, -0.15));
        let film = json!({ "iridescenceFactor": 1, "iridescenceIor": 1.8, "iridescenceThicknessMaximum": 420 });
        let pearl = material("Oil film", 0x8c8c94, 1.0, 0.14, json!({ "KHR_materials_iridescence": film }));
        self.stand("Pearl", &Shape::sphere(0.27), &[pearl], vec3(1.22, 0.56, -0.15));

        let volume = json!({ "thicknessFactor": 0.24, "attenuationDistance": 0.4, "attenuationColor": rgb(0xd8f2f6) });
        let glass = json!({
            "KHR_materials_transmission": { "transmissionFactor": 1 },
            "KHR_materials_volume": volume,
            "KHR_materials_ior": { "ior": 1.5 },
            "KHR_materials_dispersion": { "dispersion": 1.0 },
        });
        self.stand(
            "Glass",
            &Shape::sphere(0.34),
            &[material("Crystal", 0xffffff, 0.0, 0.02, glass)],
            vec3(-0.48, 0.34, 1.05),
        );

        let brushed = json!({ ANISOTROPY: { "anisotropyStrength": 0.85, "anisotropyRotation": FRAC_PI_2 } });
        let steel = material("Brushed steel", 0x8e929a, 1.0, 0.25, brushed);
        self.stand("Dial", &Shape::drum(96, 0.33, 0.14, 0.035), &[steel], vec3(0.65, 0.0, 1.1));
    }
}

fn rgb(color: u32) -> Value {
    json!(linear(hex(color)).to_array())
}

fn material(name: &str, color: u32, metallic: f64, roughness: f64, extensions: Value) -> Value {
    let color = linear(hex(color)).extend(1.0).to_array();
    let surface = json!({ "baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": roughness });
    let mut material = json!({ "name": name, "pbrMetallicRoughness": surface });
    if extensions != json!({}) {
        material["extensions"] = extensions;
    }
    material
}

fn by_variant(name: &str, colors: [u32; 3], make: impl Fn(&str, u32) -> Value) -> Vec<Value> {
    VARIANTS.into_iter().zip(colors).map(|(variant, color)| make(&format!("{name} ({variant})"), color)).collect()
}

/// A node at `eye` whose -Z points at `target`.
fn looking(name: &str, eye: Vec3, target: Vec3) -> Value {
    let back = (eye - target).normalize();
    let right = Vec3::Y.cross(back).normalize();
    let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
    json!({ "name": name, "translation": eye.to_array(), "rotation": rotation.to_array() })
}

fn vase() -> Shape {
    const HEIGHT: f32 = 1.1;
    let radius = |up: f32| {
        let belly = 0.25 * (-((up - 0.34) / 0.29).powi(2)).exp();
        0.075 + belly + 0.06 * smoothstep(0.8, 1.1, up)
    };
    let outside = (0..=40).map(|row| row as f32 / 40.0).map(|up| vec2(radius(up), up * HEIGHT));
    let lip = (1..=6).map(|step| vec2(radius(1.0) - 0.012, HEIGHT) + Vec2::from_angle(step as f32 / 6.0 * PI) * 0.012);
    let inside = [0.95, 0.9, 0.8].map(|up| vec2(radius(up) - 0.024, up * HEIGHT));
    let outline = [Vec2::ZERO].into_iter().chain(outside).chain(lip).chain(inside).chain([vec2(0.0, 0.8 * HEIGHT)]);
    Shape::lathe(56, &outline.collect::<Vec<_>>())
}

/// Round, with pleats and a dimple.
fn cushion() -> Shape {
    Shape::surface(120, 24, |around, up| {
        let (height, out) = (up * PI - FRAC_PI_2).sin_cos();
        let pleat = ((around * TAU * 6.0).sin().powi(2) + 0.03).sqrt();
        let (radius, plump) = (0.5 * out * (0.92 + 0.08 * pleat), 0.9 + 0.1 * pleat * out);
        let dimple = 1.0 - 0.4 * (-out * out * 5.0).exp();
        vec3(radius * (around * TAU).sin(), 0.19 + 0.23 * height * plump * dimple, radius * (around * TAU).cos())
    })
}

fn tiles(point: Vec2) -> Vec3 {
    let cell = (point * 4.0).floor();
    let shade = if (cell.x + cell.y) % 2.0 == 0.0 { hex(0x5c5c60) } else { hex(0x393b41) };
    let inside = coverage(distance_to_box(point - (cell + 0.5) / 4.0, Vec2::splat(0.1225), 0.006));
    hex(0x1e1f22).lerp(shade * (0.96 + 0.08 * random(cell)), inside)
}
