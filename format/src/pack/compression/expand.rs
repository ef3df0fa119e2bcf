//! From a compressed pack to the plain one that it holds.

use rayon::prelude::*;

use super::{CHUNK_HEADER_BYTES, MAX_CHUNK_BYTES, MAX_RATIO, chunk, max_filtered_bytes};
use crate::pack::container::{self, Entry};
use crate::pack::payload::Decoded;
use crate::pack::{ReadError, SectionTable, sections};
use crate::{Fault, FaultKind, Faults};

pub fn is_compressed(table: &SectionTable<'_>) -> bool {
    table.entries.iter().any(|entry| entry.known_type() == Some(sections::CHUNKS))
}

/// The chunks of a compressed pack, whose checksums match and whose claimed sizes are within the limits.
pub struct Chunks<'a>(Vec<Chunk<'a>>);

struct Chunk<'a> {
    entry: &'a Entry,
    plain_len: usize,
    filtered_len: usize,
    frames: &'a [u8],
}

impl<'a> Chunks<'a> {
    pub fn of(table: &SectionTable<'a>) -> Result<Self, ReadError> {
        let file = table.file;
        let mut damaged: Vec<Fault> =
            table.entries.par_iter().filter_map(|entry| entry.verify_checksum(file).err()).collect();
        damaged.extend(container::padding_faults(file, table.entries));
        Faults::check(damaged)?;
        let mut chunks = Vec::new();
        for entry in table.entries {
            match entry.known_type() {
                Some(sections::CHUNKS) if entry.index as usize == chunks.len() => {
                    chunks.push(Chunk::new(entry, &file[entry.range()]).map_err(Faults::from)?);
                }
                Some(_) => {
                    let cause = "a compressed pack holds only its chunks, in order";
                    return Err(Faults::from(entry.fault(FaultKind::Malformed, cause)).into());
                }
                None if entry.is_required() => return Err(entry.unknown()),
                None => {}
            }
        }
        Ok(Self(chunks))
    }

    pub fn plain_len(&self) -> u64 {
        self.0.iter().map(|chunk| chunk.plain_len as u64).sum()
    }

    /// `plain` has [`Self::plain_len`] bytes.
    pub fn expand_into(&self, mut plain: &mut [u8]) -> Result<(), Faults> {
        let places: Vec<_> =
            self.0.iter().map(|chunk| (chunk, plain.split_off_mut(..chunk.plain_len).unwrap_or_default())).collect();
        let fault = |(chunk, place): (&Chunk<'_>, &mut [u8])| {
            let expanded = decompress(chunk.frames, chunk.filtered_len).and_then(|it| chunk::unfilter(&it, place));
            expanded.err().map(|cause| chunk.entry.fault(FaultKind::Malformed, &cause))
        };
        Faults::check(places.into_par_iter().with_max_len(1).filter_map(fault).collect())
    }
}

impl<'a> Chunk<'a> {
    fn new(entry: &'a Entry, bytes: &'a [u8]) -> Result<Self, Fault> {
        let Some((header, frames)) = bytes.split_first_chunk::<CHUNK_HEADER_BYTES>() else {
            return Err(entry.fault(FaultKind::Malformed, "it ends inside its header"));
        };
        let [plain_len, filtered_len] = bytemuck::cast::<_, [u32; 2]>(*header).map(|len| len as usize);
        let most = MAX_CHUNK_BYTES.min(bytes.len().saturating_mul(MAX_RATIO));
        if plain_len > most || filtered_len > max_filtered_bytes(plain_len) {
            let (claim, own) = (plain_len.max(filtered_len), bytes.len());
            let cause = format!("it claims to hold {claim} bytes, which is more than a chunk of {own} bytes may");
            return Err(entry.fault(FaultKind::Limit, &cause));
        }
        Ok(Self { entry, plain_len, filtered_len, frames })
    }
}

fn decompress(frames: &[u8], len: usize) -> Decoded<Vec<u8>> {
    let mut bytes = vec![0; len];
    #[cfg(feature = "zstd")]
    let written = decompress_in_c(frames, &mut bytes);
    #[cfg(not(feature = "zstd"))]
    let written = decompress_in_rust(frames, &mut bytes);
    match written {
        Ok(written) if written == len => Ok(bytes),
        Ok(written) => Err(format!("it holds {written} bytes, and claims {len}")),
        Err(cause) => Err(format!("it cannot be decompressed: {cause}")),
    }
}

/// A decoder that keeps its window apart from its output must find room for it. The levels up to 19 stay within 8 MiB.
fn max_window(filtered_len: usize) -> u64 {
    filtered_len.max(8 << 20) as u64
}

/// This decoder needs no window. It checks their sizes all the same, so that a pack that one build takes opens in all.
#[cfg(feature = "zstd")]
pub(super) fn decompress_in_c(frames: &[u8], bytes: &mut [u8]) -> Decoded<usize> {
    const IS_ONE_SEGMENT: u8 = 0x20;
    let mut left = frames;
    while let Ok(len @ 1..) = zstd::zstd_safe::find_frame_compressed_size(left) {
        // Section 3.1.1.1 of RFC 8878 has the layout.
        if let [0x28, 0xb5, 0x2f, 0xfd, flags, window, ..] = *left
            && flags & IS_ONE_SEGMENT == 0
            && (8 + u64::from(window & 7)) << (7 + (window >> 3)) > max_window(bytes.len())
        {
            return Err("a frame's window is too large".into());
        }
        left = &left[len..];
    }
    zstd::bulk::decompress_to_buffer(frames, bytes).map_err(|error| error.to_string())
}

#[cfg(any(test, not(feature = "zstd")))]
pub(super) fn decompress_in_rust(frames: &[u8], bytes: &mut [u8]) -> Decoded<usize> {
    let mut decoder = ruzstd::decoding::FrameDecoder::new();
    decoder.set_max_window_size(max_window(bytes.len()));
    decoder.decode_all(frames, bytes).map_err(|error| error.to_string())
}
