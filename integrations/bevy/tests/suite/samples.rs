//! Small content to build tests from.

use std::path::{Path, PathBuf};

use firepack::*;

pub fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/golden").join(name)
}

/// A square of side 2 that faces +Z.
pub fn square() -> Mesh<'static> {
    let corners = vec![[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let mut mesh = Mesh::new("square", corners, vec![0, 1, 2, 0, 2, 3]);
    mesh.normals = vec![PackedNormal::new([0.0, 0.0, 1.0]); 4].into();
    mesh.uv_sets.push(UvSet::Float(vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].into()));
    mesh
}

/// With a nameless material, the entity that draws it has this `name`.
pub fn add_object<'a>(
    content: &mut SceneContent<'a>,
    name: &str,
    mut mesh: Mesh<'a>,
    material: Material,
) -> [RenderObjectId; 1] {
    mesh.update_bounds();
    let mut object = RenderObject::new(content.assets.add_mesh(mesh), content.assets.add_material(material));
    object.name = name.into();
    [content.assets.add_render_object(object)]
}

/// Adds a node that shows a new object.
pub fn add_shown<'a>(content: &mut SceneContent<'a>, name: &str, mesh: Mesh<'a>, material: Material) {
    let shown = add_object(content, name, mesh, material);
    content.scene.add_node(&Node::named("").showing(&shown));
}

pub fn material_with(slot: TextureSlot, texture: TextureId) -> Material {
    let mut material = Material::new("");
    material.set_texture(slot, Some(TextureUse::new(texture)));
    material
}

/// A scene whose entity `square` has `image` in `slot`.
pub fn textured(image: Image<'static>, slot: TextureSlot) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    let image = content.assets.add_image(image);
    let texture = content.assets.add_texture(Texture::new(image));
    add_shown(&mut content, "square", square(), material_with(slot, texture));
    content
}

/// An image with all its levels, which repeats one block.
pub fn solid(side: u32, format: ImageFormat, block: &[u8]) -> Image<'static> {
    let mut layout = ImageLayout::new(side, side, format);
    layout.mip_count = layout.full_mip_count();
    Image::new("solid", layout, block.repeat(layout.byte_len() / block.len()))
}

/// A block of BC5 with one red and one green.
pub fn bc5(red: u8, green: u8) -> Vec<u8> {
    [red, green].map(|value| [value, value, 0, 0, 0, 0, 0, 0]).concat()
}
