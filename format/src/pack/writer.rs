//! Writing a pack.

use std::collections::HashMap;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use bytemuck::cast_slice;
use serde::Serialize;

use super::container::{ContainerWriter, Tag};
use super::encode::{self, Stream};
use super::records::{self, AboutRecord};
use crate::{
    Animations, Assets, AtomicFile, Committed, Image, ImageId, ImageLayout, SceneContent, WriteError, validate,
};

/// Validates `content` and replaces the file at `path` with its pack, through an [`AtomicFile`].
pub fn write_file(content: &SceneContent<'_>, path: impl AsRef<Path>) -> Result<Committed, WriteError> {
    Ok(PackWriter::new(AtomicFile::create(path)?)?.finish(content)?.commit()?)
}

/// Writes a pack to any destination. The same content always gives the same bytes, and invalid content is refused.
///
/// Images can be written one at a time ahead of the rest, so that they need not all be in memory. After an I/O
/// error every later call fails too. A pack that is read and written again loses the sections that this release skips.
pub struct PackWriter<W: Write + Seek> {
    container: ContainerWriter<BufWriter<W>>,
    images: Vec<(String, ImageLayout)>,
}

impl<W: Write + Seek> PackWriter<W> {
    /// Starts a pack at the position of `out`.
    pub fn new(out: W) -> io::Result<Self> {
        Ok(Self { container: ContainerWriter::new(BufWriter::with_capacity(1 << 16, out))?, images: Vec::new() })
    }

    /// Writes the next image.
    pub fn add_image(&mut self, image: &Image<'_>) -> Result<ImageId, WriteError> {
        let id = ImageId::new(self.images.len());
        validate::image(id, image)?;
        self.container.add(records::TEXELS, id.0, &[&image.texels])?;
        self.images.push((image.name.clone(), image.layout));
        Ok(id)
    }

    /// Writes everything else, and gives the destination back. The images of `content` are numbered after those
    /// already added.
    pub fn finish(mut self, content: &SceneContent<'_>) -> Result<W, WriteError> {
        for image in &content.assets.images {
            self.add_image(image)?;
        }
        validate::all_but_images(content, self.images.iter().map(|(_, layout)| *layout).collect())?;

        let (scene, metadata) = (&content.scene, &content.metadata);
        let about = AboutRecord {
            scene_name: &scene.name,
            scene_extras: &scene.extras,
            copyright: &metadata.copyright,
            xmp: &metadata.xmp,
        };
        self.write_table(records::ABOUT, [about])?;
        self.write_assets(&content.assets)?;
        self.write_animations(&content.animations)?;
        self.container.add(records::NODES, 0, &[cast_slice(&scene.records)])?;
        self.container.add(records::NODE_TEXT, 0, &[scene.text.as_bytes()])?;
        self.container.add(records::NODE_OBJECTS, 0, &[cast_slice(&scene.render_objects)])?;
        self.container.add(records::NODE_WEIGHTS, 0, &[cast_slice(&scene.morph_weights)])?;
        Ok(self.container.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?)
    }

    fn write_assets(&mut self, assets: &Assets<'_>) -> io::Result<()> {
        let images = std::mem::take(&mut self.images);
        let [mut vertices, mut indices, mut joints] = <[Stream<'_>; 3]>::default();
        self.write_table(records::IMAGES, images.iter().map(|(name, layout)| encode::image(name, layout)))?;
        self.write_table(records::TEXTURES, assets.textures.iter().map(encode::texture))?;
        self.write_table(records::MATERIALS, assets.materials.iter().map(encode::material))?;
        self.write_table(
            records::MESHES,
            assets.meshes.iter().map(|mesh| encode::mesh(mesh, &mut vertices, &mut indices)),
        )?;
        self.write_table(records::RENDER_OBJECTS, assets.render_objects.iter().map(encode::render_object))?;
        self.write_table(records::VARIANTS, &assets.variants)?;
        self.write_table(records::SKINS, assets.skins.iter().map(|skin| encode::skin(skin, &mut joints)))?;
        self.write_table(records::LIGHTS, assets.lights.iter().map(encode::light))?;
        self.write_table(records::CAMERAS, assets.cameras.iter().map(encode::camera))?;
        self.write_table(records::ENVIRONMENTS, assets.environments.iter().map(encode::environment))?;
        self.container.add(records::VERTICES, 0, &vertices.parts)?;
        self.container.add(records::INDICES, 0, &indices.parts)?;
        self.container.add(records::JOINTS, 0, &joints.parts)
    }

    fn write_animations(&mut self, animations: &Animations<'_>) -> io::Result<()> {
        let [mut times, mut values] = <[Stream<'_>; 2]>::default();
        let mut stored_times: HashMap<&[u8], _> = HashMap::new();
        let curves = animations.curves.iter().map(|curve| {
            let slice = stored_times.entry(cast_slice(&curve.times)).or_insert_with(|| times.add(&curve.times));
            encode::curve(curve, *slice, &mut values)
        });
        self.write_table(records::CURVES, curves)?;
        self.write_table(records::CLIPS, animations.clips.iter().map(encode::clip))?;
        self.container.add(records::KEY_TIMES, 0, &times.parts)?;
        self.container.add(records::KEY_VALUES, 0, &values.parts)
    }

    fn write_table<Record: Serialize>(&mut self, tag: Tag, rows: impl IntoIterator<Item = Record>) -> io::Result<()> {
        let rows: Vec<Record> = rows.into_iter().collect();
        if rows.is_empty() {
            return Ok(());
        }
        let bytes = bincode::serde::encode_to_vec(&rows, records::table_config()).map_err(io::Error::other)?;
        self.container.add(tag, 0, &[&bytes])
    }
}
