//! Finding files, and writing the small ones.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use firepack::{AtomicFile, Pack, PackFile, ReadError};

use super::{Failure, Problem, overwrite};

pub const SOURCE_EXTENSIONS: [&str; 6] = ["gltf", "glb", "vrm", "obj", "scene", "hdr"];

/// The files below `folder` that have one of `extensions`, sorted. Hidden names are passed over, and links are followed
/// unless they lead back up or out of `root`. What cannot be listed is added to `errors`.
pub fn below(folder: &Path, extensions: &[&str], root: Option<&Path>, errors: &mut Vec<Problem>) -> Vec<PathBuf> {
    let root = root.and_then(|root| fs::canonicalize(root).ok());
    let (mut found, mut pending) = (Vec::new(), vec![(folder.to_owned(), Vec::new())]);
    while let Some((folder, mut ancestors)) = pending.pop() {
        let mut list = || -> io::Result<()> {
            let real = fs::canonicalize(&folder)?;
            if root.as_ref().is_some_and(|root| !real.starts_with(root)) {
                return Err(io::Error::other("it is outside --root"));
            }
            if ancestors.contains(&real) {
                return Ok(());
            }
            ancestors.push(real);
            for entry in fs::read_dir(&folder)? {
                let entry = entry?;
                let (path, kind) = (entry.path(), entry.file_type()?);
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                if kind.is_dir() || (kind.is_symlink() && path.is_dir()) {
                    pending.push((path, ancestors.clone()));
                } else if path
                    .extension()
                    .is_some_and(|found| extensions.iter().any(|one| found.eq_ignore_ascii_case(one)))
                {
                    found.push(path);
                }
            }
            Ok(())
        };
        errors.extend(list().err().map(|error| Problem::new(&folder, format!("cannot list the folder: {error}"))));
    }
    found.sort();
    found
}

/// From the root of the file system, without `.` and `..`, and with links left as they are.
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

/// Replaces a report, unless that would destroy one of the files that it is about, or any source or pack, as
/// `--junit a.pack b.pack` would.
pub fn write_report<'a>(path: &Path, text: &[u8], spared: impl Iterator<Item = &'a Path>) -> Result<(), Problem> {
    let cannot_write = |error| Problem::new(path, format!("cannot write it: {error}"));
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot_write)?;
    let is_named_as_pack = path.exists() && path.extension().is_some_and(|found| found.eq_ignore_ascii_case("pack"));
    if is_named_as_pack || overwrite::is_pack(path) || overwrite::is_source(path) || overwrite::is_among(path, spared) {
        return Err(Problem::new(path, "the report would overwrite this input or pack; choose another name"));
    }
    AtomicFile::write(path, text).map(drop).map_err(cannot_write)
}

pub fn map_pack(path: &Path) -> Result<PackFile, Problem> {
    PackFile::map(path).map_err(|error| Problem::new(path, format!("cannot read it: {error}")))
}

pub fn open_pack<'a>(path: &Path, file: &'a PackFile) -> Result<Pack<'a>, Failure> {
    Pack::open(file.bytes()).map_err(|error| faults(path, &error))
}

pub fn faults(path: &Path, error: &ReadError) -> Failure {
    match error {
        ReadError::Invalid(faults) => {
            faults.iter().map(|fault| Problem::new(path, &fault.cause).at(&fault.place)).collect()
        }
        error => Problem::new(path, error.to_string()).into(),
    }
}
