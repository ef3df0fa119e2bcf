//! Finds and reads the files that a source names. Only regular files are read, and nothing is fetched.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use unicode_normalization::UnicodeNormalization;

use super::problem::{Problem, Result, Warnings, quoted, refuse};
use super::{ImageBytes, ImportOptions};
use crate::diagnostic::Log;

const LFS_ADVICE: &str = "is a Git LFS pointer and not the real file; run `git lfs pull`";
/// The pointer format's own limit.
const LONGEST_LFS_POINTER: u64 = 1024;

/// A folder's entries under their [`loose`] names.
type Listing = HashMap<String, Vec<OsString>>;

pub struct Files<'a> {
    pub log: &'a mut Log,
    placeholders: bool,
    /// With links resolved.
    root: Option<PathBuf>,
    listings: HashMap<PathBuf, Listing>,
}

impl<'a> Files<'a> {
    pub fn new(options: &ImportOptions, log: &'a mut Log) -> Result<Self> {
        let root = options.root.as_deref().map(|root| {
            or_here(root).canonicalize().map_err(|error| {
                Problem::new("", format!("the root folder {} cannot be opened: {error}", root.display()))
            })
        });
        Ok(Self { log, placeholders: options.placeholders, root: root.transpose()?, listings: HashMap::new() })
    }

    /// Checks a file that the user named, and notes that the pack depends on it.
    pub fn admit(&mut self, path: &Path) -> Result<()> {
        self.check(path).map_err(|cause| Problem::new("", format!("it {cause}")))
    }

    /// The bytes of a file that [`Self::admit`] or [`Self::find`] has passed.
    pub fn read(&self, path: &Path, place: &str) -> Result<Vec<u8>> {
        fs::read(path).map_err(|error| Problem::new(place, format!("{} cannot be read: {error}", path.display())))
    }

    /// The file that `document` means by a relative path. `spellings` are the readings of it, likeliest first.
    pub fn find(
        &mut self,
        document: &Path,
        spellings: &[&str],
        place: &str,
        warnings: &mut Warnings,
    ) -> Result<PathBuf> {
        let shown = quoted(spellings.first().unwrap_or(&""));
        if spellings.iter().all(|spelling| spelling.is_empty()) {
            refuse!(place, "the path is empty");
        }
        if spellings.iter().any(|spelling| is_absolute(spelling)) {
            refuse!(
                place,
                "{shown} is an absolute path or a URL, which is never read; copy the file to this one's folder and \
                 give a relative path"
            );
        }
        let folder = document.parent().unwrap_or(Path::new(""));
        let mut tried: Vec<PathBuf> = Vec::new();
        for path in
            spellings.iter().map(|spelling| parts(spelling).fold(folder.to_owned(), |path, part| path.join(part)))
        {
            if !tried.contains(&path) {
                tried.push(path);
            }
        }

        let mut found = tried.iter().find(|path| path.exists()).cloned();
        for spelling in spellings {
            if found.is_some() {
                break;
            }
            found = self.find_loosely(folder, spelling, place)?;
            if let Some(path) = &found {
                let message = format_args!(
                    "{shown} is taken to be {}, which differs in letter case or in how accents are stored",
                    path.display()
                );
                warnings.add("path-case", place, message);
            }
        }
        let Some(path) = found else {
            let paths: Vec<_> = tried.iter().map(|path| quoted(&path.to_string_lossy())).collect();
            self.log.files_missed.extend(tried);
            refuse!(place, "{shown} is not found; tried {}, in any letter case", paths.join(" and "));
        };
        self.check(&path).map_err(|cause| Problem::new(place, format!("{} {cause}", path.display())))?;
        Ok(path)
    }

    /// What becomes of an image that cannot be had: a placeholder if those are allowed, else an error.
    pub fn missing_image(&self, mut problem: Problem, warnings: &mut Warnings) -> Result<ImageBytes> {
        if !self.placeholders {
            problem.message.push_str(" (--placeholders gives a checkerboard in its place)");
            return Err(problem);
        }
        warnings.add("missing-image", problem.place, format_args!("{}; a checkerboard stands in", problem.message));
        Ok(ImageBytes::Placeholder)
    }

    /// The cause reads on from the file's name.
    fn check(&mut self, path: &Path) -> Result<(), String> {
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => "is not found".to_owned(),
            _ => format!("cannot be read: {error}"),
        };
        let metadata = fs::metadata(path).map_err(unreadable).inspect_err(|_| {
            self.log.files_missed.insert(path.to_owned());
        })?;
        if let Some(root) = &self.root
            && !path.canonicalize().map_err(unreadable)?.starts_with(root)
        {
            return Err(format!("is outside the root folder {}", root.display()));
        }
        if !metadata.is_file() {
            return Err(if metadata.is_dir() { "is a folder" } else { "is not a regular file" }.to_owned());
        }
        self.log.files_read.insert(path.to_owned());
        if metadata.len() < LONGEST_LFS_POINTER && is_lfs_pointer(&fs::read(path).map_err(unreadable)?) {
            return Err(LFS_ADVICE.to_owned());
        }
        Ok(())
    }

    /// Follows `relative` as Windows and macOS would, so that a model cooks alike on every system.
    fn find_loosely(&mut self, folder: &Path, relative: &str, place: &str) -> Result<Option<PathBuf>> {
        let mut path = folder.to_owned();
        for part in parts(relative) {
            if path.join(part).exists() {
                path.push(part);
                continue;
            }
            let listing = self.listings.entry(path.clone()).or_insert_with(|| list(&path));
            match listing.get(&loose(part)).map(Vec::as_slice) {
                Some([only]) => path.push(only),
                Some([first, second, ..]) => refuse!(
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
}

fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.") || bytes.starts_with(b"version https://hawser.")
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn parts(relative: &str) -> impl Iterator<Item = &str> {
    relative.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

/// The last part of a path from any system, without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn file_name(path: &str) -> &str {
    parts(path).last().unwrap_or("")
}

/// Whether it starts at a root, a drive, a host or a scheme, on any system.
pub fn is_absolute(path: &str) -> bool {
    // Joining a later part such as `C:` would start the path afresh on Windows.
    let is_drive = |part: &str| matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let has_scheme = path.split_once(':').is_some_and(|(scheme, rest)| {
        let is_word = scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        is_word && (rest.starts_with(['/', '\\']) || ["file", "blob"].contains(&&*scheme.to_ascii_lowercase()))
    });
    path.starts_with(['/', '\\']) || has_scheme || parts(path).any(is_drive)
}

fn loose(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

fn list(folder: &Path) -> Listing {
    let mut names: Vec<_> =
        fs::read_dir(or_here(folder)).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    names.sort();
    let mut listing = Listing::new();
    for name in names {
        listing.entry(loose(&super::text::utf8_or_windows(name.as_encoded_bytes()))).or_default().push(name);
    }
    listing
}
