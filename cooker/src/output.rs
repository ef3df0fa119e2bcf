//! Putting a pack in its place, compressed or not.

use std::io::{self, Seek};
use std::path::Path;

use firepack::{AtomicFile, Committed, Effort, Pack, PackFile, PackWriter, SceneContent, WriteError};
use tracing::debug_span;

use crate::Compression;

pub fn create(pack: &Path) -> io::Result<PackWriter<AtomicFile>> {
    PackWriter::new(AtomicFile::create(pack)?)
}

/// Returns the size of the file. The writer validates all that it is given.
pub fn finish(
    writer: PackWriter<AtomicFile>,
    content: &SceneContent<'_>,
    pack: &Path,
    compression: Compression,
) -> Result<(u64, Committed), WriteError> {
    let plain = writer.finish(content)?;
    let mut file = match compression {
        Compression::None => plain,
        Compression::Lossless => compress(&plain, pack, Effort::Quick)?,
        Compression::Small => compress(&plain, pack, Effort::Thorough)?,
    };
    Ok((file.stream_position()?, file.commit()?))
}

/// The plain pack is read back from its temporary file, so that its images need never all be in memory.
fn compress(plain: &AtomicFile, pack: &Path, effort: Effort) -> io::Result<AtomicFile> {
    let _span = debug_span!("compress").entered();
    let file = PackFile::map(plain.temporary_path())?;
    firepack::compress(&Pack::open(file.bytes()).map_err(io::Error::other)?, effort, AtomicFile::create(pack)?)
}
