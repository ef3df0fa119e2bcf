//! Finding files, and writing the small ones.

use std::fmt::Display;
use std::fs;
use std::path::{Component, Path, PathBuf};

use firepack::AtomicFile;
use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::import::has_extension;
use crate::overwrite;

/// The files below `folder` that have one of `extensions`, sorted. Hidden names are passed over, and links are followed
/// unless they lead back up or out of `root`. What cannot be listed is added to `errors`.
pub fn below<'a>(
    folder: &Path,
    extensions: impl IntoIterator<Item = &'a str> + Clone,
    root: Option<&Path>,
    errors: &mut Errors,
) -> Vec<PathBuf> {
    let root = root.and_then(|root| fs::canonicalize(root).ok());
    let unlisted = |kind, folder: &Path, cause: &dyn Display| {
        Diagnostic::about(kind, folder, format!("cannot list the folder: {cause}"))
    };
    let (mut files, mut real_ancestors) = (Vec::new(), Vec::new());
    let mut walk = WalkDir::new(folder).follow_links(true).into_iter();
    while let Some(step) = walk.next() {
        match step {
            Ok(entry) if entry.file_type().is_dir() => {
                real_ancestors.truncate(entry.depth());
                let real = fs::canonicalize(entry.path()).unwrap_or_else(|_| entry.path().to_owned());
                // walkdir notices only a link to an ancestor, and not an ancestor that is met again below a link.
                if (entry.depth() > 0 && is_hidden(entry.path())) || real_ancestors.contains(&real) {
                    walk.skip_current_dir();
                } else if root.as_ref().is_some_and(|root| !real.starts_with(root)) {
                    errors.push(unlisted(Kind::OutsideRoot, entry.path(), &"it is outside --root"));
                    walk.skip_current_dir();
                }
                real_ancestors.push(real);
            }
            Ok(entry) => files.push(entry.into_path()),
            Err(error) => match (error.path().unwrap_or(folder), error.io_error()) {
                (_, None) => {}
                (path, _) if error.depth() > 0 && is_hidden(path) => {}
                (path, Some(cause)) if path.is_dir() => errors.push(unlisted(Kind::Io, path, cause)),
                // A broken link counts as a file, so that reading it reports what is missing.
                (path, _) => files.push(path.to_owned()),
            },
        }
    }
    files.retain(|path| !is_hidden(path) && has_extension(path, extensions.clone()));
    files.sort();
    files
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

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
