//! From an asset source's reader to verified content.

use std::io::{self, ErrorKind, SeekFrom};

use bevy::asset::io::Reader;
use bevy::asset::{AsyncReadExt, AsyncSeekExt};
use firepack::{ImageFormat, ImageLayout, Pack, PackFile, ReadError, SectionTable, SharedImage, Validated};

use crate::PackError;

/// The bytes of a pack.
pub enum Source {
    InPlace(Vec<u8>),
    /// A compressed pack needs room to be decoded in, and an allocator need not align bytes as records want them.
    Copied(PackFile),
}

impl Source {
    pub async fn read(reader: &mut dyn Reader) -> Result<Self, PackError> {
        let bytes = read_all(reader).await?;
        Ok(match Pack::open(&bytes).err() {
            Some(ReadError::Compressed | ReadError::Misaligned) => Self::Copied(PackFile::from_bytes(&bytes)?),
            _ => Self::InPlace(bytes),
        })
    }

    /// Checks every byte and every rule. The content has a stand-in for each shared image, and those are listed with the
    /// layouts that they must have.
    pub fn verify(&self) -> Result<(Validated<'_>, Vec<(SharedImage, ImageLayout)>), PackError> {
        let bytes = match self {
            Self::InPlace(bytes) => bytes,
            Self::Copied(file) => file.plain_bytes()?,
        };
        let pack = Pack::open(bytes)?;
        if pack.shared_images().is_empty() {
            return Ok((pack.verify()?, Vec::new()));
        }

        // `Pack::verify` wants the shared texels, which would have every pack of a kit read and hash them again. They are
        // verified once, when their own pack is loaded, so here the same checks are made on all the rest.
        check_container(bytes)?;
        let mut content = pack.unverified().clone();
        let stand_in = |shared: &SharedImage| {
            let image = &mut content.assets.images[shared.image.index()];
            let layout = std::mem::replace(&mut image.layout, ImageLayout::new(1, 1, ImageFormat::Rgba8));
            image.layout.shape = layout.shape;
            image.texels = vec![0; image.layout.byte_len()].into();
            (shared.clone(), layout)
        };
        let shared = pack.shared_images().iter().map(stand_in).collect();
        Ok((content.validate().map_err(ReadError::from)?, shared))
    }
}

/// Checks the checksum of every section, and that the padding between them is zero.
fn check_container(bytes: &[u8]) -> Result<(), PackError> {
    const HEADER_BYTES: usize = 64;
    const TABLE_ENTRY_BYTES: usize = 40;
    let table = SectionTable::open(bytes)?;
    let sections = table.sections();
    let check_padding = |start: usize, end: usize| match bytes[start..end].iter().position(|&byte| byte != 0) {
        Some(at) => Err(PackError::DamagedPadding(start + at)),
        None => Ok(()),
    };
    let mut end = HEADER_BYTES;
    for section in &sections {
        check_padding(end, section.offset as usize)?;
        end = section.offset as usize + table.read(section.tag, section.index, section.version)?.len();
    }
    check_padding(end, bytes.len() - sections.len() * TABLE_ENTRY_BYTES)
}

/// Where the length is known, the buffer is made once, and is not written before the file's bytes arrive.
async fn read_all(reader: &mut dyn Reader) -> io::Result<Vec<u8>> {
    if let Ok(file) = reader.seekable() {
        let len = file.seek(SeekFrom::End(0)).await?;
        file.seek(SeekFrom::Start(0)).await?;
        let room = usize::try_from(len).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
        let mut bytes = room.ok_or(ErrorKind::OutOfMemory)?;
        file.read_exact(&mut bytes).await?;
        return Ok(bytes);
    }
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).await?;
    Ok(bytes)
}
