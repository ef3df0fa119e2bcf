//! Compressed packs. Each holds a plain pack, cut into chunks that are filtered, compressed and decoded by themselves.
//!
//! A filter rearranges bytes into streams that Zstandard compresses better, and loses nothing. A chunk lists which of its
//! bytes went through which filter, so that decoding needs to know nothing of what they mean.

#![cfg_attr(not(feature = "zstd"), allow(dead_code, reason = "only the writer uses the filters' forward halves"))]

mod blocks;
mod chunk;
#[cfg(feature = "zstd")]
mod compress;
mod expand;
#[cfg(feature = "zstd")]
mod regions;
mod streams;
#[cfg(test)]
mod tests;
mod triangles;
mod words;

#[cfg(feature = "zstd")]
pub use compress::{Effort, compress};
pub use expand::{Chunks, is_compressed};

/// The most bytes of the plain pack that one chunk can stand for.
const MAX_CHUNK_BYTES: usize = 16 << 20;
/// A chunk stands for at most this many times its own length, so that a small file cannot ask for much memory.
const MAX_RATIO: usize = 1024;
/// A chunk starts with its plain length and its filtered length, each a `u32`.
const CHUNK_HEADER_BYTES: usize = 8;

/// No filter needs more, with its list of runs.
const fn max_filtered_bytes(plain_bytes: usize) -> usize {
    plain_bytes * 2 + 64
}
