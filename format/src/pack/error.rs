//! Why a pack could not be read or written. The messages leave the file's name to the caller.

use std::io;

use super::sections::FORMAT_VERSION;
use crate::Faults;

/// Why bytes are not a usable pack.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// They do not start as a pack does.
    #[error("header: this is not a pack (it does not start with the pack signature)")]
    NotAPack,
    /// They are the text that Git LFS leaves in place of a file.
    #[error("this is a Git LFS pointer, not the pack; run `git lfs pull`")]
    LfsPointer,
    /// They end early.
    #[error("header: the file is truncated: it has {actual} of its {expected} bytes")]
    #[non_exhaustive]
    Truncated {
        /// What there should be.
        expected: u64,
        /// What there is.
        actual: u64,
    },
    /// They do not start at a multiple of 8 in memory, so records cannot be used in place.
    #[error("the pack's bytes are not aligned to 8 in memory; load them with PackFile")]
    Misaligned,
    /// A later release wrote them in a format that this one does not know.
    #[error(
        "header: the pack has format version {0}, and this release reads up to {FORMAT_VERSION}; \
         update this program, or cook the pack again with a firecook of this release"
    )]
    LaterVersion(u32),
    /// They need a section, or a version of one, that this release does not know.
    #[error(
        "section {name}: version {version} of it is required, and this release does not know it; \
         update this program, or cook the pack again with a firecook of this release"
    )]
    #[non_exhaustive]
    UnknownSection {
        /// The section's [name](crate::Section::name).
        name: String,
        /// Its version.
        version: u16,
    },
    /// They are a compressed pack, which [`PackFile::open`](crate::PackFile::open) reads.
    #[error("the pack is compressed; open it with PackFile::open")]
    Compressed,
    /// There is no room for the plain pack that a compressed one holds.
    #[error("there is no memory for the {0} bytes that the pack decodes to")]
    OutOfMemory(u64),
    /// A checksum is wrong, or the structure or the meaning breaks a rule.
    #[error("{0}")]
    Invalid(#[from] Faults),
}

/// Why a pack was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The content fails validation.
    #[error("{0}")]
    Invalid(#[from] Faults),
    /// The destination failed.
    #[error("{0}")]
    Io(#[from] io::Error),
}
