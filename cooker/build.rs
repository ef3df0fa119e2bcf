//! Fingerprints the source of the passes and the image decoders, so that a changed one never meets the cache entries of an older one.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

fn hash_tree(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() { hash_tree(&path, hasher)? } else { hasher.write(&fs::read(&path)?) }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["src/passes", "src/import/picture"] {
        hash_tree(Path::new(folder), &mut hasher)?;
        println!("cargo::rerun-if-changed={folder}");
    }
    println!("cargo::rustc-env=PASSES_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}
