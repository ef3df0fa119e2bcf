//! Checks that a file is FBX and is all there. ufbx takes one that stops between two of its records for a whole one.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use crate::diagnostic::{Diagnostic, Kind, Result, refuse};
use crate::text;

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary";
const FIRST_RECORD: usize = 27;
const TRUNCATED: &str = "it is truncated; copy or export it again";

/// What ufbx is given.
pub enum Source {
    /// It is streamed, since a copy in memory would add a tenth to the time.
    Binary(File),
    Text(String),
}

pub fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::new(Kind::Io, "", format!("it cannot be read: {error}"))
}

/// It returns fewer bytes where the file ends.
fn read_at(mut file: &File, start: u64, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count as usize);
    file.seek(SeekFrom::Start(start)).and_then(|_| file.take(count).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

pub fn whole(file: File, len: u64) -> Result<Source> {
    let header = read_at(&file, 0, FIRST_RECORD as u64)?;
    if header.starts_with(BINARY_MAGIC) {
        return check_records(&file, len, &header).map(|()| Source::Binary(file));
    }
    let bytes = read_at(&file, 0, len)?;
    Ok(Source::Text(whole_text(&bytes)?.into_owned()))
}

fn whole_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        refuse!(Damaged, "", "it is empty; export it again");
    }
    let mut text = text::decode(bytes).text;
    if !text.contains("FBXHeaderExtension") && !text.contains("Objects:") {
        refuse!(Unsupported, "", "it is not an FBX file, or only the start of one; export it again");
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    // In version 6 the keys follow the connections, under a comment that announces them.
    let after_last_record = text.rsplit_once("Connections:").and_then(|(_, rest)| rest.rsplit_once('}'));
    if open_braces(text.as_bytes()) > 0 || after_last_record.is_none_or(|(_, rest)| rest.contains("Takes")) {
        refuse!(Damaged, "", "{TRUNCATED}");
    }
    Ok(text)
}

/// Each record at the top starts with the offset of its end, and one of zeros follows the last.
fn check_records(file: &File, len: u64, header: &[u8]) -> Result<()> {
    /// It holds three numbers, the length of the name, and the longest name.
    const RECORD_HEAD: u64 = 3 * 8 + 1 + 255;
    let is_big_endian = header.get(22) == Some(&1);
    let number = |digits: &[u8]| {
        let push = |sum: u64, &byte: &u8| sum << 8 | u64::from(byte);
        if is_big_endian { digits.iter().fold(0, push) } else { digits.iter().rfold(0, push) }
    };
    let width = if header.get(23..FIRST_RECORD).is_some_and(|version| number(version) >= 7500) { 8 } else { 4 };
    let (mut start, mut has_connections) = (FIRST_RECORD as u64, false);
    loop {
        let head = read_at(file, start, RECORD_HEAD)?;
        let name = head.get(3 * width..).and_then(<[u8]>::split_first).and_then(|(&len, rest)| rest.get(..len.into()));
        let place = String::from_utf8_lossy(name.unwrap_or_default());
        match head.get(..width).map(number) {
            Some(0) => return Ok(()),
            None if has_connections && start == len => return Ok(()),
            Some(end) if end <= start => {
                refuse!(Damaged, place, "the record at byte {start} ends before it starts; export it again")
            }
            Some(end) if end <= len => start = end,
            _ => refuse!(Damaged, place, "{TRUNCATED}"),
        }
        has_connections |= place == "Connections";
    }
}

/// How many braces, outside strings and comments, are never closed.
fn open_braces(mut rest: &[u8]) -> i64 {
    let mut depth = 0;
    while let Some(at) = rest.iter().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b';')) {
        let (mark, after) = (rest[at], &rest[at + 1..]);
        let past = |end: u8| after.iter().position(|&byte| byte == end).map_or(&[][..], |at| &after[at + 1..]);
        depth += i64::from(mark == b'{') - i64::from(mark == b'}');
        rest = match mark {
            b'"' => past(b'"'),
            b';' => past(b'\n'),
            _ => after,
        };
    }
    depth
}
