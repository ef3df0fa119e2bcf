//! Reading a pack one section at a time.

use super::container::{self, Entry};
use super::error::ReadError;
use crate::Faults;

/// One part of a pack's file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// The name that faults give it, such as `VERT` or `TEXL[3]`.
    pub name: String,
    /// Four ASCII letters or digits.
    pub tag: [u8; 4],
    /// Tells apart the sections that have one tag, such as the texels of each image.
    pub index: u32,
    /// The version of the section's own layout.
    pub version: u16,
    /// Whether a reader that does not know it must refuse the pack.
    pub required: bool,
    /// Where it starts in the file. This is a multiple of 64.
    pub offset: u64,
    /// Its length.
    pub byte_len: u64,
}

/// The list of a pack's sections, from which each can be read without touching the others.
///
/// It gives no meaning to any section, so it also opens a pack that [`Pack::open`](crate::Pack::open) refuses because a
/// later release added a required section.
#[derive(Clone, Copy, Debug)]
pub struct SectionTable<'a> {
    pub(super) file: &'a [u8],
    pub(super) format_version: u32,
    pub(super) entries: &'a [Entry],
}

impl<'a> SectionTable<'a> {
    /// Checks and reads the header and the section table. `file` must be aligned to 8, as a
    /// [`PackFile`](crate::PackFile) is.
    pub fn open(file: &'a [u8]) -> Result<Self, ReadError> {
        let (format_version, entries) = container::read_table(file)?;
        Ok(Self { file, format_version, entries })
    }

    /// All sections, known to this release or not, in the file's order.
    pub fn sections(&self) -> Vec<Section> {
        let describe = |entry: &Entry| Section {
            name: entry.to_string(),
            tag: entry.tag,
            index: entry.index,
            version: entry.version,
            required: entry.is_required(),
            offset: entry.offset,
            byte_len: entry.byte_len,
        };
        self.entries.iter().map(describe).collect()
    }

    /// Checks the checksum of one section, and returns its bytes. A section that is absent is empty.
    pub fn read(&self, tag: [u8; 4], index: u32, version: u16) -> Result<&'a [u8], ReadError> {
        let found = self.entries.iter().find(|entry| (entry.tag, entry.index, entry.version) == (tag, index, version));
        let Some(entry) = found else { return Ok(&[]) };
        entry.verify_checksum(self.file).map_err(Faults::from)?;
        Ok(&self.file[entry.range()])
    }
}
