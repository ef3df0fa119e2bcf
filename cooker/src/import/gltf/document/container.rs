//! Splits a GLB into its JSON and its binary chunk. The bytes tell a GLB from plain JSON, whatever the file is called.

use std::ops::Range;

use crate::diagnostic::{Kind, Result, Warnings, refuse};

const HEADER_LEN: usize = 12;
const CHUNK_HEADER_LEN: usize = 8;

pub struct Chunks<'a> {
    pub json: &'a [u8],
    /// Where the binary chunk lies in the file.
    pub binary: Option<Range<usize>>,
}

pub fn split<'a>(file: &'a [u8], warnings: &mut Warnings) -> Result<Chunks<'a>> {
    if !file.starts_with(b"glTF") {
        return match foreign_kind(file) {
            Some(kind) => refuse!(Unsupported, "", "it is {kind}, and not glTF"),
            None => Ok(Chunks { json: file, binary: None }),
        };
    }
    let (Some(version), Some(declared_len)) = (word(file, 4), word(file, 8)) else {
        refuse!(Damaged, "", "the GLB is truncated within its header; copy or export it again");
    };
    match version {
        2 => {}
        1 => refuse!(Unsupported, "", "it is a GLB of version 1, which holds glTF 1.0; export it again as glTF 2.0"),
        _ => refuse!(Unsupported, "", "it is a GLB of version {version}, and only version 2 is supported"),
    }

    let (mut json, mut binary) = (None, None);
    let mut start = HEADER_LEN;
    while json.is_none() || binary.is_none() {
        // Chunks should be padded to four bytes. Some writers leave the padding out, and some do not count it.
        let aligned = start.next_multiple_of(4);
        if aligned != start && json.is_some() && start < file.len() {
            warnings.add(Kind::GlbPadding, "", "a GLB chunk's length is not a multiple of 4");
        }
        if matches!(file.get(aligned + 4..aligned + 8), Some(b"BIN\0" | b"JSON")) {
            start = aligned;
        }
        let (Some(len), Some(kind)) = (word(file, start), file.get(start + 4..start + CHUNK_HEADER_LEN)) else { break };
        let Some(chunk) = file[start + CHUNK_HEADER_LEN..].get(..len) else {
            if matches!(kind, b"JSON" | b"BIN\0") {
                refuse!(
                    Damaged,
                    "",
                    "the GLB is truncated: a chunk runs to byte {}, and the file has {}; copy or export it again",
                    (start + CHUNK_HEADER_LEN) as u64 + len as u64,
                    file.len()
                );
            }
            break;
        };
        match kind {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(start + CHUNK_HEADER_LEN..start + CHUNK_HEADER_LEN + len)),
            _ => {}
        }
        start += CHUNK_HEADER_LEN + len;
    }

    if binary.is_none() && declared_len > file.len().next_multiple_of(4) {
        refuse!(
            Damaged,
            "",
            "the GLB is truncated: its header gives {declared_len} bytes, and the file has {}; copy or export it again",
            file.len()
        );
    }
    let Some(json) = json else { refuse!(Damaged, "", "the GLB has no JSON chunk") };
    if declared_len != file.len() {
        let message = format_args!("the GLB's header gives {declared_len} bytes, and the file has {}", file.len());
        warnings.add(Kind::GlbLength, "", message);
    }
    Ok(Chunks { json, binary })
}

fn word(file: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*file.get(offset..)?.first_chunk()?) as usize)
}

/// What people get in place of a model, from a failed download or a wrong name.
fn foreign_kind(file: &[u8]) -> Option<&'static str> {
    let file = file.trim_ascii_start();
    let kinds: [(&[u8], _); 6] = [
        (b"\x1f\x8b", "compressed with gzip"),
        (b"PK\x03\x04", "a zip archive"),
        (b"Kaydara FBX", "an FBX file"),
        (b"BLENDER", "a Blender file"),
        (b"\x89PNG", "a PNG image"),
        (b"<", "HTML or XML"),
    ];
    let known = kinds.into_iter().find(|(magic, _)| file.starts_with(magic)).map(|(_, kind)| kind);
    known.or(file.is_empty().then_some("empty"))
}
