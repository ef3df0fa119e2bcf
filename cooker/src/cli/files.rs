//! Writing the small files: reports, depfiles and stamps.

use std::fs;
use std::path::Path;

use firepack::AtomicFile;

use crate::diagnostic::{Diagnostic, Kind};
use crate::overwrite;

/// Replaces a report, unless that would destroy one of the files that it is about, or any source or pack, as
/// `--junit a.pack b.pack` would.
pub fn write_report<'a>(path: &Path, text: &[u8], spared: impl Iterator<Item = &'a Path>) -> Result<(), Diagnostic> {
    let cannot_write = |error| Diagnostic::about(Kind::Io, path, format!("cannot write it: {error}"));
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot_write)?;
    if overwrite::is_like_a_pack(path) || overwrite::is_source(path) || overwrite::is_among(path, spared) {
        return Err(Diagnostic::about(
            Kind::Overwrite,
            path,
            "the report would overwrite this input or pack; choose another name",
        ));
    }
    AtomicFile::write(path, text).map(drop).map_err(cannot_write)
}
