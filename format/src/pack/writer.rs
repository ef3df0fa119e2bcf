//! Writing a pack.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use super::container::ContainerWriter;
use super::error::WriteError;
use super::payload::{Payload, Unwritten};
use super::sections::{self, SectionType};
use super::{SharedImage, codecs, shared};
use crate::{
    AtomicFile, Committed, CustomSection, Fault, FaultKind, Faults, Image, ImageId, ImageLayout, SceneContent, validate,
};

/// Validates `content` and replaces the file at `path` with its pack, through an [`AtomicFile`].
pub fn write_file(content: &SceneContent<'_>, path: impl AsRef<Path>) -> Result<Committed, WriteError> {
    Ok(PackWriter::new(AtomicFile::create(path)?)?.finish(content)?.commit()?)
}

/// Writes a pack to any destination. The same content always gives the same bytes, and invalid content is refused.
///
/// Images can be written one at a time ahead of the rest, so that they need not all be in memory. After an I/O
/// error every later call fails too.
///
/// Each section is written in the lowest version that holds its content. A pack that is read and written again keeps its
/// [custom sections](CustomSection), and loses the optional sections of later releases.
pub struct PackWriter<W: Write + Seek> {
    container: ContainerWriter<BufWriter<W>>,
    images: Vec<(String, ImageLayout)>,
    shared: Vec<SharedImage>,
}

impl<W: Write + Seek> PackWriter<W> {
    /// Starts a pack at the position of `out`.
    pub fn new(out: W) -> io::Result<Self> {
        Ok(Self {
            container: ContainerWriter::new(BufWriter::with_capacity(1 << 16, out))?,
            images: Vec::new(),
            shared: Vec::new(),
        })
    }

    /// Writes the next image.
    pub fn add_image(&mut self, image: &Image<'_>) -> Result<ImageId, WriteError> {
        let id = ImageId::new(self.images.len());
        validate::image(id, image)?;
        self.container.add(&Payload::array(sections::TEXELS, id.0, &image.texels))?;
        self.images.push((image.name.clone(), image.layout));
        Ok(id)
    }

    /// Like [`Self::add_image`], but leaves the texels out. They are to be found in a pack that holds only this image, and
    /// that has its [file name](SharedImage::file_name) in `folder`. That is a relative path with `/` between its parts.
    pub fn add_shared_image(&mut self, image: &Image<'_>, folder: &str) -> Result<SharedImage, WriteError> {
        let (id, hash) = (ImageId::new(self.images.len()), image.content_hash());
        validate::image(id, image)?;
        let fault = |cause| Fault::new(FaultKind::Value, "", cause).in_item("image", id.index(), &image.name);
        let shared = SharedImage::new(id, hash, folder).map_err(|cause| Faults::from(fault(cause)))?;
        self.images.push((image.name.clone(), image.layout));
        self.shared.push(shared.clone());
        Ok(shared)
    }

    /// Writes everything else, and gives the destination back. The images of `content` are numbered after those
    /// already added.
    pub fn finish(mut self, content: &SceneContent<'_>) -> Result<W, WriteError> {
        for image in &content.assets.images {
            self.add_image(image)?;
        }
        validate::all_but_images(content, self.images.iter().map(|(_, layout)| *layout).collect())?;

        let mut payloads = codecs::encode_all(codecs::ALL, &Unwritten { content, images: &self.images });
        payloads.push(shared::encode(&self.shared));
        payloads.sort_by_key(|payload| sections::ALL.iter().position(|section| *section == payload.section));
        for CustomSection { tag, index, version, bytes } in &content.custom_sections {
            payloads.push(Payload::array(SectionType::custom(*tag, *version), *index, bytes));
        }
        payloads.iter().try_for_each(|payload| self.container.add(payload))?;
        Ok(self.container.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?)
    }
}
