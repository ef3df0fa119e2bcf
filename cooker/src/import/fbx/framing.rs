//! Checks that a file is FBX and is all there. ufbx takes one that stops between two of its records for a whole one.

use std::borrow::Cow;

use crate::diagnostic::{Result, refuse};
use crate::text;

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary";
const TRUNCATED: &str = "it is truncated; copy or export it again";

/// Returns the bytes for ufbx, which are UTF-8 if they are text.
pub fn whole(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        refuse!(Damaged, "", "it is empty; export it again");
    }
    if bytes.starts_with(BINARY_MAGIC) {
        return check_records(bytes).map(|()| bytes.into());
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
    Ok(match text {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    })
}

/// Each record at the top starts with the offset of its end, and one of zeros follows the last.
fn check_records(bytes: &[u8]) -> Result<()> {
    const FIRST_RECORD: usize = 27;
    let is_big_endian = bytes.get(22) == Some(&1);
    let number = |at: usize, len: usize| {
        let (digits, push) = (bytes.get(at..)?.get(..len)?, |sum: u64, &byte: &u8| sum << 8 | u64::from(byte));
        usize::try_from(if is_big_endian { digits.iter().fold(0, push) } else { digits.iter().rfold(0, push) }).ok()
    };
    let width = if number(23, 4).is_some_and(|version| version >= 7500) { 8 } else { 4 };
    let (mut start, mut has_connections) = (FIRST_RECORD, false);
    loop {
        let name_at = start + 3 * width + 1;
        let name = number(name_at - 1, 1).and_then(|len| bytes.get(name_at..name_at + len)).unwrap_or_default();
        let place = String::from_utf8_lossy(name);
        match number(start, width) {
            Some(0) => return Ok(()),
            None if has_connections && start == bytes.len() => return Ok(()),
            Some(end) if end <= start => {
                refuse!(Damaged, place, "the record at byte {start} ends before it starts; export it again")
            }
            Some(end) if end <= bytes.len() => start = end,
            _ => refuse!(Damaged, place, "{TRUNCATED}"),
        }
        has_connections |= name == b"Connections";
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
