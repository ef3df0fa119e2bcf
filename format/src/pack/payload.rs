//! The bytes of sections on their way into and out of a pack, and the two ways to lay them out: a table of bincode
//! records, and an array that is used in place.

use std::borrow::Cow;
use std::collections::HashMap;

use bincode::error::DecodeError;
use bytemuck::{Pod, cast_slice};
use serde::{Deserialize, Serialize};

use super::sections::SectionType;
use crate::{Fault, FaultKind, ImageLayout, SceneContent};

/// The error is the cause alone; [`StoredSections`] adds the place.
pub type Decoded<T> = Result<T, String>;

/// Little-endian, with integers at their full width.
fn table_config() -> impl bincode::config::Config {
    bincode::config::legacy()
}

/// A run of bytes in an array section.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Slice {
    offset: u64,
    byte_len: u64,
}

/// This lets a shader read any stream as `vec4`s from a section that was uploaded whole.
const SLICE_ALIGNMENT: u64 = 16;

/// A section that is ready to be written. Its bytes are its parts, end to end.
pub struct Payload<'a> {
    pub section: SectionType,
    pub index: u32,
    pub parts: Vec<Cow<'a, [u8]>>,
}

impl<'a> Payload<'a> {
    pub fn table<Record: Serialize>(section: SectionType, rows: &[Record]) -> Self {
        let encode = || bincode::serde::encode_to_vec(rows, table_config()).expect("records hold only plain data");
        Self { section, index: 0, parts: if rows.is_empty() { Vec::new() } else { vec![encode().into()] } }
    }

    pub fn array<T: Pod>(section: SectionType, index: u32, items: &'a [T]) -> Self {
        Self { section, index, parts: vec![cast_slice(items).into()] }
    }
}

/// Builds an array section that records take slices of. It borrows its parts, so that writing copies no vertex.
#[derive(Default)]
pub struct SliceWriter<'a> {
    parts: Vec<Cow<'a, [u8]>>,
    byte_len: u64,
}

impl<'a> SliceWriter<'a> {
    pub fn add<T: Pod>(&mut self, items: &'a [T]) -> Slice {
        const PADDING: &[u8] = &[0; SLICE_ALIGNMENT as usize];
        if items.is_empty() {
            return Slice::default();
        }
        let slice =
            Slice { offset: self.byte_len.next_multiple_of(SLICE_ALIGNMENT), byte_len: size_of_val(items) as u64 };
        self.parts.push(PADDING[..(slice.offset - self.byte_len) as usize].into());
        self.parts.push(cast_slice(items).into());
        self.byte_len = slice.offset + slice.byte_len;
        slice
    }

    pub fn finish(self, section: SectionType) -> Payload<'a> {
        Payload { section, index: 0, parts: self.parts }
    }
}

/// Hands out the slices of an array section.
pub struct SliceReader<'a> {
    bytes: &'a [u8],
    /// Slices may not add up to more than the section, or a small file could ask for endless checking.
    unclaimed: u64,
}

impl<'a> SliceReader<'a> {
    pub fn take<T: Pod>(&mut self, slice: Slice) -> Decoded<Cow<'a, [T]>> {
        let items = self.share(slice)?;
        let unclaimed = self.unclaimed.checked_sub(slice.byte_len);
        self.unclaimed = unclaimed.ok_or("the slices so far add up to more than the section that they lie in")?;
        Ok(items)
    }

    /// Like [`Self::take`], for bytes that any number of records may refer to.
    pub fn share<T: Pod>(&self, Slice { offset, byte_len }: Slice) -> Decoded<Cow<'a, [T]>> {
        let end = offset.checked_add(byte_len).filter(|&end| end <= self.bytes.len() as u64);
        let end = end.ok_or_else(|| format!("{byte_len} bytes at {offset} lie outside their section"))?;
        if !offset.is_multiple_of(SLICE_ALIGNMENT) {
            return Err(format!("the data at {offset} is misaligned"));
        }
        elements(&self.bytes[offset as usize..end as usize])
    }
}

fn elements<T: Pod>(bytes: &[u8]) -> Decoded<Cow<'_, [T]>> {
    if bytes.is_empty() {
        return Ok(Cow::default());
    }
    let ragged = |_| format!("{} bytes are not a whole number of {}-byte elements", bytes.len(), size_of::<T>());
    bytemuck::try_cast_slice(bytes).map(Cow::Borrowed).map_err(ragged)
}

/// The sections of a pack that this release knows, by type and index.
#[derive(Default)]
pub struct StoredSections<'a>(HashMap<(SectionType, u32), &'a [u8]>);

impl<'a> StoredSections<'a> {
    pub fn insert(&mut self, section: SectionType, index: u32, bytes: &'a [u8]) {
        self.0.insert((section, index), bytes);
    }

    /// An absent section is an empty one.
    pub fn bytes(&self, section: SectionType, index: u32) -> &'a [u8] {
        self.0.get(&(section, index)).copied().unwrap_or_default()
    }

    pub fn array<T: Pod>(&self, section: SectionType) -> Result<Cow<'a, [T]>, Fault> {
        elements(self.bytes(section, 0)).map_err(|cause| malformed(section, cause))
    }

    pub fn slices(&self, section: SectionType) -> SliceReader<'a> {
        let bytes = self.bytes(section, 0);
        SliceReader { bytes, unclaimed: bytes.len() as u64 }
    }

    /// Strings are borrowed and serde caps what a list reserves, so no count in the file can ask for more memory than
    /// the section's own length justifies.
    pub fn table<Record: Deserialize<'a>, Item>(
        &self,
        section: SectionType,
        mut convert: impl FnMut(Record) -> Decoded<Item>,
    ) -> Result<Vec<Item>, Fault> {
        let bytes = self.bytes(section, 0);
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        let rows: Vec<Record> = match bincode::serde::borrow_decode_from_slice(bytes, table_config()) {
            Ok((rows, used)) if used == bytes.len() => rows,
            Ok(_) => return Err(malformed(section, "bytes follow its last record")),
            Err(DecodeError::UnexpectedEnd { .. }) => return Err(malformed(section, "it ends inside a record")),
            Err(error) => return Err(malformed(section, format!("a record is malformed: {error}"))),
        };
        let convert_row =
            |(row, record)| convert(record).map_err(|cause| malformed(section, format!("record {row}: {cause}")));
        rows.into_iter().enumerate().map(convert_row).collect()
    }

    /// For a table that has at most one record.
    pub fn record<Record: Deserialize<'a>>(
        &self,
        section: SectionType,
        convert: impl FnMut(Record) -> Decoded<()>,
    ) -> Result<(), Fault> {
        match self.table(section, convert)?.len() {
            ..2 => Ok(()),
            _ => Err(malformed(section, "it has more than one record")),
        }
    }
}

pub fn malformed(section: SectionType, cause: impl Into<String>) -> Fault {
    Fault::new(FaultKind::Malformed, format!("section {}", section.tag.escape_ascii()), cause)
}

/// What the encoders are given. The images come apart from the content, since their texels are already written.
pub struct Unwritten<'a> {
    pub content: &'a SceneContent<'a>,
    pub images: &'a [(String, ImageLayout)],
}
