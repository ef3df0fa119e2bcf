//! Reading a whole pack in place.

use rayon::prelude::*;

use super::codecs;
use super::container::{self, Entry};
use super::error::ReadError;
use super::payload::StoredSections;
use super::section_table::{Section, SectionTable};
use super::sections::Access;
use crate::validate::{self, PARALLEL_BYTES};
use crate::{CustomSection, Fault, Faults, SceneContent, Validated};

/// A pack whose header and tables have been read, and whose bulk data has not been touched.
#[derive(Debug)]
pub struct Pack<'a> {
    table: SectionTable<'a>,
    content: SceneContent<'a>,
}

impl<'a> Pack<'a> {
    /// Checks and reads the header and the tables. `file` must be aligned to 8, as a [`PackFile`](crate::PackFile) is.
    pub fn open(file: &'a [u8]) -> Result<Self, ReadError> {
        let table = SectionTable::open(file)?;
        Faults::check(checksum_faults(&table, Access::OnOpen))?;

        let (mut known, mut custom) = (StoredSections::default(), Vec::new());
        for entry in table.entries {
            let (&Entry { tag, index, version, .. }, bytes) = (entry, &file[entry.range()]);
            match entry.known_type() {
                Some(section) => known.insert(section, index, bytes),
                None if entry.is_required() => {
                    return Err(ReadError::UnknownSection { name: entry.to_string(), version });
                }
                None if CustomSection::is_allowed_tag(tag) && !bytes.is_empty() => {
                    custom.push(CustomSection { tag, index, version, bytes: bytes.into() });
                }
                None => {}
            }
        }
        let content = codecs::decode_all(codecs::ALL, &known).map_err(Faults::from)?;
        Ok(Self { table, content: SceneContent { custom_sections: custom, ..content } })
    }

    /// Checks every remaining byte, and all that the content means.
    pub fn verify(self) -> Result<Validated<'a>, ReadError> {
        let Self { table, content } = self;
        // Validation is sound on any bytes, so in a large pack it need not wait for the checksums.
        let (checksums, rules) = (|| checksum_faults(&table, Access::OnVerify), || validate::as_stored(content));
        let is_large = table.file.len() as u64 >= PARALLEL_BYTES;
        let (mut damaged, validated) = if is_large { rayon::join(checksums, rules) } else { (checksums(), rules()) };
        damaged.extend(container::padding_faults(table.file, table.entries));
        Faults::check(damaged)?;
        Ok(validated?)
    }

    /// The content as the file states it. It is good for names, counts and sizes, but its ids may be out of range.
    pub fn unverified(&self) -> &SceneContent<'a> {
        &self.content
    }

    /// The version of the format that it was written in.
    pub fn format_version(&self) -> u32 {
        self.table.format_version
    }

    /// All sections, known to this release or not, in the file's order.
    pub fn sections(&self) -> Vec<Section> {
        self.table.sections()
    }
}

/// Checks the sections that are first touched at `access`. Unknown ones are left until the pack is verified.
fn checksum_faults(table: &SectionTable<'_>, access: Access) -> Vec<Fault> {
    let is_due = |entry: &&Entry| entry.known_type().map_or(Access::OnVerify, |section| section.access) == access;
    let entries: Vec<&Entry> = table.entries.iter().filter(is_due).collect();
    let fault = |entry: &&Entry| entry.verify_checksum(table.file).err();
    if entries.iter().map(|entry| entry.byte_len).sum::<u64>() < PARALLEL_BYTES {
        entries.iter().filter_map(fault).collect()
    } else {
        entries.par_iter().with_max_len(1).filter_map(fault).collect()
    }
}
