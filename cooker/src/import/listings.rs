//! Finds files whatever their letter case. Each folder is listed once.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::files::{or_current_folder, parts};
use crate::diagnostic::{Result, quoted, refuse};
use crate::text;

/// A folder's entries, each under its [`folded_name`].
type Listing = HashMap<String, Vec<OsString>>;

#[derive(Default)]
pub struct Listings(HashMap<PathBuf, Listing>);

impl Listings {
    /// Follows `relative` as Windows and macOS would, so that a model cooks alike on every system.
    pub fn find(&mut self, folder: &Path, relative: &str, place: &str) -> Result<Option<PathBuf>> {
        let mut path = folder.to_owned();
        for part in parts(relative) {
            if path.join(part).exists() {
                path.push(part);
                continue;
            }
            let listing = self.0.entry(path.clone()).or_insert_with(|| list(&path));
            match listing.get(&folded_name(part)).map(Vec::as_slice) {
                Some([only]) => path.push(only),
                Some([first, second, ..]) => refuse!(
                    NotFound,
                    place,
                    "{} is not found as it is spelt, and could be {} or {}; correct its letter case",
                    quoted(relative),
                    path.join(first).display(),
                    path.join(second).display()
                ),
                _ => return Ok(None),
            }
        }
        Ok(path.exists().then_some(path))
    }

    /// The file that is found in the place of one that does not exist as it is spelt.
    #[cfg(feature = "cli")]
    pub fn stand_in(&mut self, path: &Path) -> Option<PathBuf> {
        let folder = path.ancestors().skip(1).find(|folder| or_current_folder(folder).is_dir())?;
        self.find(folder, path.strip_prefix(folder).ok()?.to_str()?, "").ok()?
    }
}

fn folded_name(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

fn list(folder: &Path) -> Listing {
    let mut names: Vec<_> = fs::read_dir(or_current_folder(folder))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    names.sort();
    let mut listing = Listing::new();
    for name in names {
        listing.entry(folded_name(&text::utf8_or_windows(name.as_encoded_bytes()))).or_default().push(name);
    }
    listing
}
