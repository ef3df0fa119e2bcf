//! The bytes of a pack, which `docs/pack-format.md` specifies.

mod container;
mod decode;
mod encode;
mod error;
mod file;
mod reader;
pub(crate) mod records;
mod writer;

pub use container::FORMAT_VERSION;
pub use error::{ReadError, WriteError};
pub use file::PackFile;
pub use reader::{Pack, Section};
pub use writer::{PackWriter, write_file};

#[cfg(target_endian = "big")]
compile_error!("packs are little-endian and are used in place");
