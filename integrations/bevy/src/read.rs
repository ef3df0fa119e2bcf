//! From an asset source's reader to verified content.
//!
//! Most of a pack is texels, and most of the time to load them goes on paging in fresh memory. So each image is read straight
//! into the buffer that Bevy will own. `Pack::verify` wants all the bytes in one piece, and those of shared images too, so
//! its checks of the container are made here instead, and `SceneContent::validate` makes the rest.

use std::collections::HashMap;
use std::io::{self, ErrorKind, SeekFrom};

use bevy::asset::io::{Reader, SeekableReader};
use bevy::asset::{AsyncReadExt, AsyncSeekExt};
use firepack::{ImageFormat, ImageLayout, Pack, PackFile, ReadError, SceneContent, Section, SectionTable, SharedImage};
use twox_hash::XxHash3_64;

use crate::PackError;

// The pack format fixes these for good. The section table ends the file, and each entry ends with its section's checksum.
const HEADER_BYTES: usize = 64;
const TABLE_ENTRY_BYTES: usize = 40;

/// The bytes of a pack.
pub struct Source {
    file: File,
    /// The texels that were read apart, by image. Their places in `file` are left untouched.
    texels: HashMap<u32, Vec<u8>>,
}

enum File {
    InPlace(Vec<u8>),
    /// A compressed pack needs room to be decoded in, and an allocator need not align bytes as records want them.
    Copied(PackFile),
}

/// Content whose every byte and rule has been checked, so that its ids can index its tables.
pub struct Verified<'a> {
    /// It has a stand-in for each shared image, which is verified when its own pack is loaded.
    pub content: SceneContent<'a>,
    /// The shared images in the order of their ids, with the layouts that they must have.
    pub shared: Vec<(SharedImage, ImageLayout)>,
}

impl Source {
    pub async fn read(reader: &mut dyn Reader) -> Result<Self, PackError> {
        let (mut bytes, mut texels) = (Vec::new(), HashMap::new());
        match reader.seekable() {
            Ok(file) => bytes = read_apart(file, &mut texels).await?,
            Err(_) => _ = Reader::read_to_end(reader, &mut bytes).await?,
        }
        Ok(match Pack::open(&bytes).err() {
            Some(ReadError::Compressed | ReadError::Misaligned) => {
                Self { file: File::Copied(PackFile::from_bytes(&bytes)?), texels: HashMap::new() }
            }
            _ => Self { file: File::InPlace(bytes), texels },
        })
    }

    /// This moves the texels into the content, so it can be called only once.
    pub fn verify(&mut self) -> Result<Verified<'_>, PackError> {
        let bytes = match &self.file {
            File::InPlace(bytes) => bytes,
            File::Copied(file) => file.plain_bytes()?,
        };
        let pack = Pack::open(bytes)?;
        check_container(bytes, &pack.sections(), &self.texels)?;

        let mut content = pack.unverified().clone();
        for (index, texels) in self.texels.drain() {
            if let Some(image) = content.assets.images.get_mut(index as usize) {
                image.texels = texels.into();
            }
        }
        let stand_in = |shared: &SharedImage| {
            let image = &mut content.assets.images[shared.image.index()];
            let layout = std::mem::replace(&mut image.layout, ImageLayout::new(1, 1, ImageFormat::Rgba8));
            image.layout.shape = layout.shape;
            image.texels = vec![0; image.layout.byte_len()].into();
            (shared.clone(), layout)
        };
        let shared = pack.shared_images().iter().map(stand_in).collect();
        Ok(Verified { content: content.validate().map_err(ReadError::from)?.into_inner(), shared })
    }
}

fn is_texels(section: &Section) -> bool {
    (&section.tag, section.version) == (b"TEXL", 1)
}

/// Checks the checksum of every section, and that the padding between them is zero.
fn check_container(bytes: &[u8], sections: &[Section], texels: &HashMap<u32, Vec<u8>>) -> Result<(), PackError> {
    let check_padding = |start: usize, end: usize| match bytes[start..end].iter().position(|&byte| byte != 0) {
        Some(at) => Err(PackError::DamagedPadding(start + at)),
        None => Ok(()),
    };
    let table_start = bytes.len() - sections.len() * TABLE_ENTRY_BYTES;
    let mut end = HEADER_BYTES;
    for (section, entry) in sections.iter().zip(bytes[table_start..].chunks(TABLE_ENTRY_BYTES)) {
        let start = section.offset as usize;
        check_padding(end, start)?;
        end = start + section.byte_len as usize;
        let apart = texels.get(&section.index).filter(|_| is_texels(section));
        if !entry.ends_with(&XxHash3_64::oneshot(apart.map_or(&bytes[start..end], Vec::as_slice)).to_le_bytes()) {
            return Err(PackError::DamagedSection(section.name.clone()));
        }
    }
    check_padding(end, table_start)
}

/// Returns the file without its texels, which go to `texels`.
async fn read_apart(file: &mut dyn SeekableReader, texels: &mut HashMap<u32, Vec<u8>>) -> io::Result<Vec<u8>> {
    // Bevy's reader reads megabytes ahead, so it is asked for the end first and then for the rest in one sweep. This much
    // holds the table of any pack with fewer than 1,600 images.
    const TAIL_BYTES: usize = 64 << 10;
    let mut bytes = zeroed(file.seek(SeekFrom::End(0)).await?)?;
    let tail = bytes.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(tail as u64)).await?;
    file.read_exact(&mut bytes[tail..]).await?;
    if tail == 0 {
        return Ok(bytes);
    }

    file.seek(SeekFrom::Start(0)).await?;
    file.read_exact(&mut bytes[..HEADER_BYTES]).await?;
    let mut at = HEADER_BYTES;
    // If the table is longer than the tail, or is damaged, the file is read whole and judged afterwards.
    let sections = SectionTable::open(&bytes).map(|table| table.sections()).unwrap_or_default();
    for section in sections.into_iter().filter(is_texels) {
        file.read_exact(&mut bytes[at..section.offset as usize]).await?;
        let mut image = zeroed(section.byte_len)?;
        file.read_exact(&mut image).await?;
        at = section.offset as usize + image.len();
        texels.insert(section.index, image);
    }
    file.read_exact(&mut bytes[at..tail.max(at)]).await?;
    Ok(bytes)
}

/// The operating system gives such memory no pages until they are written.
fn zeroed(len: u64) -> io::Result<Vec<u8>> {
    let room = usize::try_from(len).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    room.ok_or_else(|| ErrorKind::OutOfMemory.into())
}
