//! Reading a whole pack in place.

use rayon::prelude::*;

use super::container::{self, Entry};
use super::error::ReadError;
use super::payload::StoredSections;
use super::section_table::{Section, SectionTable};
use super::sections::Access;
use super::store::ANOTHER_IMAGE;
use super::{SharedImage, codecs, compression, shared};
use crate::validate::{self, PARALLEL_BYTES};
use crate::{CustomSection, Fault, FaultKind, Faults, Image, SceneContent, Validated};

/// A pack whose header and tables have been read, and whose bulk data has not been touched.
#[derive(Debug)]
pub struct Pack<'a> {
    pub(super) table: SectionTable<'a>,
    content: SceneContent<'a>,
    shared: Vec<SharedImage>,
}

impl<'a> Pack<'a> {
    /// Checks and reads the header and the tables. `file` must be aligned to 8, as a [`PackFile`](crate::PackFile) is.
    ///
    /// [`PackFile::open`](crate::PackFile::open) also decodes a compressed pack, and finds shared images.
    pub fn open(file: &'a [u8]) -> Result<Self, ReadError> {
        let table = SectionTable::open(file)?;
        if compression::is_compressed(&table) {
            return Err(ReadError::Compressed);
        }
        Faults::check(checksum_faults(&table, Access::OnOpen))?;

        let (mut known, mut custom) = (StoredSections::default(), Vec::new());
        for entry in table.entries {
            let (&Entry { tag, index, version, .. }, bytes) = (entry, &file[entry.range()]);
            match entry.known_type() {
                Some(section) => known.insert(section, index, bytes),
                None if entry.is_required() => return Err(entry.unknown()),
                None if CustomSection::is_allowed_tag(tag) && !bytes.is_empty() => {
                    custom.push(CustomSection { tag, index, version, bytes: bytes.into() });
                }
                None => {}
            }
        }
        let content = codecs::decode_all(codecs::ALL, &known).map_err(Faults::from)?;
        let shared = shared::decode(&known, &content.assets.images).map_err(Faults::from)?;
        Ok(Self { table, content: SceneContent { custom_sections: custom, ..content }, shared })
    }

    /// The images whose texels are in other packs.
    pub fn shared_images(&self) -> &[SharedImage] {
        &self.shared
    }

    /// Gives its texels to each shared image that has the content of `image`, and tells whether there was one. This is for
    /// an engine that finds files in its own way.
    pub fn supply(&mut self, image: &Image<'a>) -> bool {
        let (hash, count) = (image.content_hash(), self.shared.len());
        let takes = |&index: &usize| self.shared[index].hash == hash && self.supply_hashed(index, image, hash).is_ok();
        (0..count).filter(takes).count() > 0
    }

    /// `index` is a position in [`Self::shared_images`], and `hash` is that of `image`.
    pub(super) fn supply_hashed(&mut self, index: usize, image: &Image<'a>, hash: u128) -> Result<(), Fault> {
        let (shared, images) = (&self.shared[index], &mut self.content.assets.images);
        if (shared.hash, images[shared.image.index()].layout) != (hash, image.layout) {
            return Err(shared.fault(images, FaultKind::Damaged, ANOTHER_IMAGE));
        }
        images[shared.image.index()].texels = image.texels.clone();
        Ok(())
    }

    /// Checks every remaining byte, and all that the content means.
    pub fn verify(self) -> Result<Validated<'a>, ReadError> {
        let Self { table, content, shared } = self;
        let images = &content.assets.images;
        let lacking = shared.iter().filter(|shared| images[shared.image.index()].texels.is_empty());
        let cause = "has not been supplied; open the pack with PackFile::open, from its path";
        Faults::check(lacking.map(|shared| shared.fault(images, FaultKind::Reference, cause)).collect())?;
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
