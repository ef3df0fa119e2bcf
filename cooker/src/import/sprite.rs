//! An image by itself, for an interface or particles. Its pack also has a quad that shows it, so that it can be looked at.

use firepack::{AlphaMode, Material, Mesh, Node, RenderObject, Shading, Texture, TextureSlot, TextureUse, UvSet, Wrap};

use super::files::Files;
use super::imported::{Imported, SourceImage};
use super::importer::{Plan, Request};
use super::picture::{self, file};
use crate::diagnostic::{Diagnostic, Errors};

struct SpritePlan {
    source: SourceImage,
    size: [u32; 2],
    may_have_alpha: bool,
}

pub fn plan(request: &Request<'_>, _: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    let path = request.path;
    let look = |bytes: &[u8]| Ok((picture::measure(bytes)?, picture::may_have_alpha(bytes)?));
    let (size, may_have_alpha) = match file::inspect(path, picture::measure, look) {
        Ok(header) => header,
        // The pass that cooks the image meets the same fault, and puts a checkerboard in its place.
        Err(_) if request.options.placeholders => ([1; 2], false),
        Err(cause) => {
            return Err(
                Diagnostic::about(cause.kind, path, format!("the image cannot be read: {}", cause.message)).into()
            );
        }
    };
    let source = SourceImage::from_file(path, (path.to_owned(), String::new()));
    Ok(Box::new(SpritePlan { source, size, may_have_alpha }))
}

impl Plan for SpritePlan {
    fn decode(self: Box<Self>, _: &mut Files<'_>) -> Result<Imported, Errors> {
        let (mut imported, name) = (Imported::default(), self.source.name.clone());
        let mut texture = Texture::new(imported.add_image(self.source));
        (texture.name, texture.sampler.wrap) = (name.clone(), [Wrap::Clamp; 2]);
        let assets = &mut imported.content.assets;

        let mut material = Material::new(&name);
        material.set_texture(TextureSlot::BaseColor, Some(TextureUse::new(assets.add_texture(texture))));
        (material.shading, material.double_sided) = (Shading::Unlit, true);
        material.alpha_mode = if self.may_have_alpha { AlphaMode::Blend } else { AlphaMode::Opaque };

        // The quad faces +Z, and its longer side is one metre.
        let [width, height] = self.size.map(|side| side as f32 / self.size[0].max(self.size[1]) as f32);
        let uvs = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        let corners: Vec<_> = uvs.iter().map(|[u, v]| [(u - 0.5) * width, (0.5 - v) * height, 0.0]).collect();
        let mut quad = Mesh::new(&name, corners, vec![0, 1, 2, 0, 2, 3]);
        quad.uv_sets.push(UvSet::Float(uvs.into()));

        let mut object = RenderObject::new(assets.add_mesh(quad), assets.add_material(material));
        object.name.clone_from(&name);
        let shown = [assets.add_render_object(object)];
        imported.content.scene.add_node(&Node::named(&name).showing(&shown));
        Ok(imported)
    }
}
