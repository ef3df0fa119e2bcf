//! The bytes of a pack, which `docs/pack-format.md` specifies.
//!
//! `container` knows the header, the section table and the checksums. `sections` lists the sections, `codecs` says which
//! functions turn content into each version of them, and `v1` holds those functions for the sections of release 1. Each later
//! section has a module of its own.

mod astc;
mod clusters;
mod codecs;
mod colliders;
mod compression;
mod container;
mod error;
mod file;
mod look;
mod memory;
mod models;
mod payload;
mod playback;
mod reader;
mod section_table;
mod sections;
mod shared;
mod store;
mod suns;
mod v1;
mod writer;

#[cfg(feature = "zstd")]
pub use compression::{Effort, compress};
pub use error::{ReadError, WriteError};
pub use file::PackFile;
pub use reader::Pack;
pub use section_table::{Section, SectionTable};
pub use sections::FORMAT_VERSION;
pub use shared::SharedImage;
pub use store::SharedImageStore;
pub use writer::{PackWriter, write_file};

#[cfg(target_endian = "big")]
compile_error!("packs are little-endian and are used in place");
