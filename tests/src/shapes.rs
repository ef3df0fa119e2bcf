//! Small meshes, materials and skies whose pictures can be worked out by hand.

use std::f32::consts::PI;
use std::io::Cursor;

use firepack::*;
use glam::Quat;

/// A square of side 2 about the origin that faces +Z, with UVs from `(0, 0)` at its top left.
pub fn square() -> Mesh<'static> {
    let corners = vec![[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let mut mesh = Mesh::new("square", corners, vec![0, 1, 2, 0, 2, 3]);
    mesh.normals = vec![PackedNormal::new([0.0, 0.0, 1.0]); 4].into();
    mesh.tangents = vec![PackedTangent::new([1.0, 0.0, 0.0, 1.0]); 4].into();
    mesh.uv_sets = vec![UvSet::Float(vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].into())];
    mesh
}

/// Of radius 1.
pub fn sphere() -> Mesh<'static> {
    const STEPS: u32 = 32;
    let grid = |last: u32| (0..=last).flat_map(move |ring| (0..=last).map(move |step| (ring, step)));
    let points = grid(STEPS).map(|(ring, step)| {
        let (down, around) = (ring as f32 * PI / STEPS as f32, step as f32 * 2.0 * PI / STEPS as f32);
        [down.sin() * around.sin(), down.cos(), down.sin() * around.cos()]
    });
    let indices = grid(STEPS - 1).flat_map(|(ring, step)| {
        [0, STEPS + 1, 1, 1, STEPS + 1, STEPS + 2].map(|corner| ring * (STEPS + 1) + step + corner)
    });
    let mut mesh = Mesh::new("sphere", points.collect::<Vec<_>>(), indices.collect());
    mesh.normals = mesh.positions.iter().map(|&point| PackedNormal::new(point)).collect();
    mesh
}

/// White, with no highlight at all.
pub fn chalk() -> Material {
    let mut material = Material::new("chalk");
    material.set(Parameter::Metallic, &[0.0]).set(Parameter::Specular, &[0.0]);
    material
}

pub fn colored(color: [f32; 4]) -> Material {
    let mut material = chalk();
    material.set(Parameter::BaseColor, &color);
    material
}

pub fn placed(translation: [f32; 3], scale: [f32; 3]) -> Transform {
    Transform { translation, scale, ..Transform::IDENTITY }
}

/// Adds a mesh with its material, and returns what a node must show to draw them.
pub fn add_object(content: &mut SceneContent<'static>, mesh: Mesh<'static>, material: Material) -> [RenderObjectId; 1] {
    let object = RenderObject::new(content.assets.add_mesh(mesh), content.assets.add_material(material));
    [content.assets.add_render_object(object)]
}

pub fn add_shown(
    content: &mut SceneContent<'static>,
    mesh: Mesh<'static>,
    material: Material,
    transform: Transform,
) -> NodeId {
    let shown = add_object(content, mesh, material);
    content.scene.add_node(&Node::named("").showing(&shown).at(transform))
}

/// One row of linear texels, read with the nearest filter.
pub fn add_row_texture(content: &mut SceneContent<'static>, texels: &[[u8; 4]]) -> Option<TextureUse> {
    let layout = ImageLayout::new(texels.len() as u32, 1, ImageFormat::Rgba8);
    let mut texture = Texture::new(content.assets.add_image(Image::new("row", layout, texels.concat())));
    texture.sampler.magnify = Filter::Nearest;
    Some(TextureUse::new(content.assets.add_texture(texture)))
}

fn white_cube() -> Image<'static> {
    let mut layout = ImageLayout::new(1, 1, ImageFormat::Rgb9e5);
    layout.shape = ImageShape::Cube;
    let one = 256_u32 | 256 << 9 | 256 << 18 | 16 << 27;
    Image::new("", layout, one.to_le_bytes().repeat(6))
}

/// The same radiance from every direction.
pub fn add_even_sky(content: &mut SceneContent<'static>, radiance: f32) {
    let cube = content.assets.add_image(white_cube());
    content.assets.images[cube.index()].name = "sky".into();
    let mut environment = Environment::new("even", cube, cube);
    environment.intensity = radiance;
    content.assets.add_environment(environment);
}

/// An even sky, and a sun that adds `light` to a white surface that faces it. Only the studio look sees the sun.
pub fn add_sunny_sky(content: &mut SceneContent<'static>, radiance: f32, towards: [f32; 3], light: f32, radius: f32) {
    let mut sun = Sun::new(towards, [light * PI / radiance; 3], white_cube(), white_cube());
    sun.radius = radius;
    add_even_sky(content, radiance);
    content.assets.environments.last_mut().unwrap().sun = Some(sun);
}

/// A wall that fills the picture, under an even sky.
pub fn wall(material: Material, sky: f32) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    add_even_sky(&mut content, sky);
    add_shown(&mut content, square(), material, Transform::IDENTITY);
    content
}

/// Turned about y, so that a positive `turn` shines towards -X.
pub fn add_light(content: &mut SceneContent<'static>, light: Light, translation: [f32; 3], turn: f32) {
    let mut lamp = Node::named("lamp").at(Transform {
        translation,
        rotation: Quat::from_rotation_y(turn).into(),
        ..Transform::IDENTITY
    });
    lamp.light = Some(content.assets.add_light(light));
    content.scene.add_node(&lamp);
}

pub fn pack_bytes(content: &SceneContent<'_>) -> Vec<u8> {
    PackWriter::new(Cursor::new(Vec::new())).unwrap().finish(content).unwrap().into_inner()
}
