//! Which files an output must not replace.

use std::fs;
use std::path::Path;

use firepack::{PackFile, SectionTable};

use crate::import::{IMPORTERS, has_extension};

/// Whether it exists and is of a kind that cooking reads. One that this cook happens not to read, such as an unused
/// texture, is someone's work all the same.
pub fn is_source(path: &Path) -> bool {
    const SETTINGS: &str = "toml";
    let Ok(real) = fs::canonicalize(path) else { return false };
    let companions = IMPORTERS.0.iter().flat_map(|importer| importer.companions).copied();
    has_extension(&real, IMPORTERS.extensions().chain(companions).chain([SETTINGS]))
        && real.metadata().is_ok_and(|found| found.len() > 0)
        && !is_pack(&real)
}

/// This goes by the file's bytes, since an engine may give its packs any name.
pub fn is_pack(path: &Path) -> bool {
    path.is_file() && PackFile::map(path).is_ok_and(|file| SectionTable::open(file.bytes()).is_ok())
}

/// Whether it exists and is a pack, or is named as one. A damaged pack may still be worth something to its owner.
pub fn is_like_a_pack(path: &Path) -> bool {
    (path.exists() && has_extension(path, ["pack"])) || is_pack(path)
}

/// Whether it exists and is one of `others`, through any links.
pub fn is_among<'a>(path: &Path, others: impl IntoIterator<Item = &'a Path>) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    others.into_iter().any(|other| fs::canonicalize(other).is_ok_and(|other| other == real))
}
