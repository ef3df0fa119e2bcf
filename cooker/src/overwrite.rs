//! Which files an output must not replace. The program includes this too, for its reports.

use std::fs;
use std::path::Path;

use firepack::{Pack, PackFile};

const SOURCE_EXTENSIONS: [&str; 17] = [
    "gltf", "glb", "vrm", "bin", "obj", "mtl", "scene", "hdr", "toml", "png", "jpg", "jpeg", "webp", "ktx2", "tga",
    "bmp", "gif",
];

/// Whether it exists and is of a kind that cooking reads. One that this cook happens not to read, such as an unused
/// texture, is someone's work all the same.
pub fn is_source(path: &Path) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    let extension = real.extension().unwrap_or_default();
    SOURCE_EXTENSIONS.iter().any(|source| extension.eq_ignore_ascii_case(source))
        && real.metadata().is_ok_and(|found| found.len() > 0)
        && !is_pack(&real)
}

/// By its bytes, since an engine may give its packs any name.
pub fn is_pack(path: &Path) -> bool {
    path.is_file() && PackFile::map(path).is_ok_and(|file| Pack::open(file.bytes()).is_ok())
}

/// Whether it exists and is one of `others`, through any links.
pub fn is_among<'a>(path: &Path, others: impl IntoIterator<Item = &'a Path>) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    others.into_iter().any(|other| fs::canonicalize(other).is_ok_and(|other| other == real))
}
