//! Finding the files below a folder.

use std::collections::{HashSet, VecDeque};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::import::has_extension;

pub struct Found {
    /// The folders that were listed.
    pub folders: Vec<PathBuf>,
    /// These are sorted.
    pub files: Vec<PathBuf>,
    /// A note on the first link that was not followed, which counts them all.
    pub skipped_links: Option<Diagnostic>,
}

/// What lies below one folder, short of the links to other folders.
#[derive(Default)]
struct Listing {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
    folder_links: Vec<PathBuf>,
    /// These paths have no links in them.
    real_folders: Vec<PathBuf>,
    errors: Errors,
}

/// The files below `folder` that have one of `extensions`. Hidden names are passed over. What cannot be listed, or lies
/// outside `root`, is added to `errors`.
///
/// Real folders are listed before links, so each file is found under its own name first. A folder that has been listed
/// is listed again under a link's name only if it has no links to folders itself. Otherwise a few folders that link to
/// one another would give a path for every order in which they can be visited.
pub fn below<'a>(
    folder: &Path,
    extensions: impl IntoIterator<Item = &'a str> + Clone,
    root: Option<&Path>,
    errors: &mut Errors,
) -> Found {
    let root = root.and_then(|root| fs::canonicalize(root).ok());
    let real_input = real(folder);
    let mut found = Found { folders: Vec::new(), files: Vec::new(), skipped_links: None };
    let (mut listed, mut have_links) = (HashSet::new(), HashSet::new());
    let mut waiting = VecDeque::from([folder.to_owned()]);
    while let Some(path) = waiting.pop_front() {
        let target = real(&path);
        let is_above = |inner: &Path| inner.starts_with(&target);
        if path != folder && (is_above(&real_input) || path.parent().is_some_and(|parent| is_above(&real(parent)))) {
            found.skip(&path, "it leads to a folder that it is in");
            continue;
        }
        if root.as_ref().is_some_and(|root| !target.starts_with(root)) {
            errors.push(unlisted(Kind::OutsideRoot, &path, &"it is outside --root"));
            continue;
        }
        let listing = (!have_links.contains(&target)).then(|| list(&path, &target));
        match listing.filter(|listing| listing.folder_links.is_empty() || !listed.contains(&target)) {
            Some(Listing { folders, files, folder_links, real_folders, errors: own_errors }) => {
                found.files.extend(files.into_iter().filter(|file| has_extension(file, extensions.clone())));
                found.folders.extend(folders);
                waiting.extend(folder_links);
                listed.extend(real_folders);
                errors.extend(own_errors);
            }
            None => {
                found.skip(&path, "its folder is listed under another name, and has links of its own");
                have_links.insert(target);
            }
        }
    }
    found.files.sort();
    found.folders.sort();
    found
}

impl Found {
    fn skip(&mut self, link: &Path, cause: &str) {
        let first = || {
            let note = Diagnostic::about(Kind::SkippedLink, link, format!("this link is not followed, since {cause}"));
            Diagnostic { count: 0, ..note }
        };
        self.skipped_links.get_or_insert_with(first).count += 1;
    }
}

fn list(folder: &Path, real_folder: &Path) -> Listing {
    let mut listing = Listing::default();
    let walk = WalkDir::new(folder).into_iter();
    for step in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        match step {
            Ok(entry) if entry.depth() == 0 || entry.file_type().is_dir() => {
                listing.real_folders.extend(entry.path().strip_prefix(folder).map(|inner| real_folder.join(inner)));
                listing.folders.push(entry.into_path());
            }
            Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                listing.folder_links.push(entry.into_path());
            }
            // A broken link counts as a file, so that reading it reports what is missing.
            Ok(entry) => listing.files.push(entry.into_path()),
            Err(error) => {
                let cause: &dyn Display = error.io_error().map_or(&error, |cause| cause);
                listing.errors.push(unlisted(Kind::Io, error.path().unwrap_or(folder), cause));
            }
        }
    }
    // The order decides which name a folder goes by, so it must not be the file system's.
    listing.folder_links.sort();
    listing
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn unlisted(kind: Kind, folder: &Path, cause: &dyn Display) -> Diagnostic {
    Diagnostic::about(kind, folder, format!("cannot list the folder: {cause}"))
}
