//! Paths, and writing the small files.

use std::fs;
use std::path::{Component, Path, PathBuf};

use firepack::AtomicFile;

use crate::diagnostic::{Diagnostic, Kind};
use crate::overwrite;

/// The path from the root of the file system, without `.` and `..`, and with links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// What paths that differ only in letter case have in common. Bytes that are not UTF-8 have no case, and stay as they are.
pub fn caseless(path: &Path) -> Vec<u8> {
    let mut key = Vec::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        key.extend_from_slice(chunk.valid().to_lowercase().as_bytes());
        key.extend_from_slice(chunk.invalid());
    }
    key
}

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
