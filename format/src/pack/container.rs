//! The header, the section table and the checksums: everything but what the sections mean.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use twox_hash::XxHash3_64;

use super::error::ReadError;
use super::payload::Payload;
use super::sections::{self, Count, FORMAT_VERSION, Need, SectionType, Tag};
use crate::{Fault, FaultKind, Faults};

/// The high byte, the line ends and the end-of-file mark show up any tool that took the pack for text.
const MAGIC: [u8; 8] = *b"\x89FPK\r\n\x1a\n";
const SECTION_ALIGNMENT: u64 = 64;

bitflags::bitflags! {
    #[repr(transparent)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
    struct SectionFlags: u16 {
        const REQUIRED = 1;
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 8],
    version: u32,
    section_count: u32,
    file_len: u64,
    table_offset: u64,
    table_checksum: u64,
    reserved: [u64; 2],
    /// The checksum of the fields above.
    checksum: u64,
}
const HEADER_BYTES: usize = 64;
const _: () = assert!(size_of::<Header>() == HEADER_BYTES);

impl Header {
    fn own_checksum(&self) -> u64 {
        XxHash3_64::oneshot(&bytes_of(self)[..HEADER_BYTES - size_of::<u64>()])
    }
}

/// A row of the section table.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Entry {
    pub(super) tag: Tag,
    pub(super) index: u32,
    pub(super) version: u16,
    flags: SectionFlags,
    reserved: u32,
    pub(super) offset: u64,
    pub(super) byte_len: u64,
    checksum: u64,
}
const _: () = assert!(size_of::<Entry>() == 40);

impl Entry {
    pub(super) fn is_required(&self) -> bool {
        self.flags.contains(SectionFlags::REQUIRED)
    }

    /// The row of the table of sections that describes it, if this release has one.
    pub(super) fn known_type(&self) -> Option<SectionType> {
        let found = sections::ALL.iter().find(|known| (known.tag, known.version) == (self.tag, self.version));
        found.copied().filter(|known| self.index == 0 || known.count == Count::Indexed)
    }

    /// Its bytes, which lie within the file once [`read_table`] has accepted the entry.
    pub(super) fn range(&self) -> Range<usize> {
        self.offset as usize..(self.offset + self.byte_len) as usize
    }

    /// The error for a required section that this release does not know.
    pub(super) fn unknown(&self) -> ReadError {
        ReadError::UnknownSection { name: self.to_string(), version: self.version }
    }

    pub(super) fn fault(&self, kind: FaultKind, cause: &str) -> Fault {
        Fault::new(kind, format!("section {self}"), cause)
    }

    pub(super) fn verify_checksum(&self, file: &[u8]) -> Result<(), Fault> {
        let matches = XxHash3_64::oneshot(&file[self.range()]) == self.checksum;
        if matches { Ok(()) } else { Err(self.fault(FaultKind::Damaged, WRONG_CHECKSUM)) }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.tag.escape_ascii())?;
        let is_indexed = sections::ALL.iter().any(|known| known.tag == self.tag && known.count == Count::Indexed);
        if self.index > 0 || is_indexed { write!(out, "[{}]", self.index) } else { Ok(()) }
    }
}

const WRONG_CHECKSUM: &str = "its checksum is wrong, so the file is damaged; copy or cook it again";

fn damaged(place: &str, cause: impl Into<String>) -> ReadError {
    Faults::from(Fault::new(FaultKind::Damaged, place, cause)).into()
}

fn malformed_header(cause: &str) -> ReadError {
    Faults::from(Fault::new(FaultKind::Malformed, "header", cause)).into()
}

/// The format version, and the sections, which are known to lie in order within the file.
pub fn read_table(file: &[u8]) -> Result<(u32, &[Entry]), ReadError> {
    let header = read_header(file)?;
    let table_len = u64::from(header.section_count) * size_of::<Entry>() as u64;
    if header.table_offset.checked_add(table_len) != Some(header.file_len) {
        return Err(malformed_header("the section table does not end where the file does"));
    }
    let table = &file[header.table_offset as usize..];
    if XxHash3_64::oneshot(table) != header.table_checksum {
        return Err(damaged("section table", WRONG_CHECKSUM));
    }
    if !header.table_offset.is_multiple_of(SECTION_ALIGNMENT) || header.table_offset == 0 {
        return Err(malformed_header("the section table is misplaced"));
    }
    let sections: &[Entry] = bytemuck::try_cast_slice(table).map_err(|_| ReadError::Misaligned)?;

    let (mut end, mut seen) = (HEADER_BYTES as u64, HashSet::new());
    for section in sections {
        let refuse = |cause| Err(Faults::from(section.fault(FaultKind::Malformed, cause)).into());
        if section.offset < end || !section.offset.is_multiple_of(SECTION_ALIGNMENT) {
            return refuse("it is misaligned, or starts before the section in front of it ends");
        }
        end = section.offset.saturating_add(section.byte_len);
        if end > header.table_offset {
            return refuse("it runs into the section table");
        }
        if section.reserved != 0 || !SectionFlags::all().contains(section.flags) {
            return refuse("reserved bits are set");
        }
        if !section.tag.iter().all(u8::is_ascii_alphanumeric) {
            return refuse("its tag is not four letters or digits");
        }
        if !seen.insert((section.tag, section.index, section.version)) {
            return refuse("the pack has more than one");
        }
    }
    Ok((header.version, sections))
}

fn read_header(file: &[u8]) -> Result<Header, ReadError> {
    if file.starts_with(b"version https://git-lfs") {
        return Err(ReadError::LfsPointer);
    }
    if !file.iter().zip(MAGIC).all(|(found, wanted)| *found == wanted) {
        return Err(ReadError::NotAPack);
    }
    let actual = file.len() as u64;
    let header = file.get(..HEADER_BYTES).ok_or(ReadError::Truncated { expected: HEADER_BYTES as u64, actual })?;
    let header: Header = pod_read_unaligned(header);
    if header.own_checksum() != header.checksum {
        Err(damaged("header", WRONG_CHECKSUM))
    } else if header.version > FORMAT_VERSION {
        Err(ReadError::LaterVersion(header.version))
    } else if header.version == 0 || header.reserved != [0; 2] {
        Err(malformed_header("the version is 0, or reserved bytes are set"))
    } else if actual < header.file_len {
        Err(ReadError::Truncated { expected: header.file_len, actual })
    } else if actual > header.file_len {
        Err(damaged("header", format!("{} bytes follow the end of the pack", actual - header.file_len)))
    } else {
        Ok(header)
    }
}

/// The gaps between the header, the sections and the table must be zero, so that no byte goes unchecked.
pub fn padding_faults<'a>(file: &'a [u8], sections: &'a [Entry]) -> impl Iterator<Item = Fault> + 'a {
    let starts = std::iter::once(HEADER_BYTES).chain(sections.iter().map(|section| section.range().end));
    let ends = sections.iter().map(|section| section.range().start).chain([file.len() - size_of_val(sections)]);
    let damaged = starts.zip(ends).enumerate().filter(|(_, (start, end))| file[*start..*end].iter().any(|&b| b != 0));
    damaged.map(|(gap, _)| {
        let cause = "the padding after it is not zero, so the file is damaged; copy or cook it again";
        match gap.checked_sub(1) {
            Some(before) => sections[before].fault(FaultKind::Damaged, cause),
            None => Fault::new(FaultKind::Damaged, "header", cause),
        }
    })
}

/// Writes sections one after another, then the table, and last the header.
pub struct ContainerWriter<W> {
    out: W,
    position: u64,
    sections: Vec<Entry>,
    /// Set while a section is being written, so it stays set if that fails part-way.
    is_torn: bool,
}

impl<W: Write + Seek> ContainerWriter<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(&[0; HEADER_BYTES])?;
        Ok(Self { out, position: HEADER_BYTES as u64, sections: Vec::new(), is_torn: false })
    }

    /// Writes one section. An empty one is left out.
    pub fn add(&mut self, payload: &Payload<'_>) -> io::Result<()> {
        let &Payload { section: SectionType { tag, version, need, .. }, index, ref parts } = payload;
        let byte_len: u64 = parts.iter().map(|part| part.len() as u64).sum();
        if byte_len == 0 {
            return Ok(());
        }
        if std::mem::replace(&mut self.is_torn, true) {
            return Err(io::Error::other("an earlier write to this pack failed"));
        }
        let mut hasher = XxHash3_64::new();
        for part in parts {
            std::hash::Hasher::write(&mut hasher, part);
            self.out.write_all(part)?;
        }
        let (offset, checksum) = (self.position, std::hash::Hasher::finish(&hasher));
        let flags = if need == Need::Required { SectionFlags::REQUIRED } else { SectionFlags::empty() };
        self.sections.push(Entry { tag, index, version, flags, reserved: 0, offset, byte_len, checksum });
        self.position = (offset + byte_len).next_multiple_of(SECTION_ALIGNMENT);
        self.out.write_all(&[0; SECTION_ALIGNMENT as usize][..(self.position - offset - byte_len) as usize])?;
        self.is_torn = false;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        let table: &[u8] = cast_slice(&self.sections);
        let mut header = Header {
            magic: MAGIC,
            version: FORMAT_VERSION,
            section_count: u32::try_from(self.sections.len()).map_err(io::Error::other)?,
            file_len: self.position + table.len() as u64,
            table_offset: self.position,
            table_checksum: XxHash3_64::oneshot(table),
            reserved: [0; 2],
            checksum: 0,
        };
        header.checksum = header.own_checksum();
        self.out.write_all(table)?;
        let file_len = i64::try_from(header.file_len).map_err(io::Error::other)?;
        self.out.seek(SeekFrom::Current(-file_len))?;
        self.out.write_all(bytes_of(&header))?;
        self.out.seek(SeekFrom::Current(file_len - HEADER_BYTES as i64))?;
        self.out.flush()?;
        Ok(self.out)
    }
}
