//! Finds and reads the files that a source names. Only regular files are read, and nothing is fetched.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::imported::ImageBytes;
use super::listings::Listings;
use crate::Options;
use crate::diagnostic::{Diagnostic, Errors, Kind, Line, Log, Result, Warnings, quoted, refuse};

const LFS_ADVICE: &str = "is a Git LFS pointer and not the real file; run `git lfs pull`";
/// This is the pointer format's own limit.
const MAX_LFS_POINTER_BYTES: u64 = 1024;

pub struct Files<'a> {
    pub log: &'a mut Log,
    placeholders: bool,
    /// The root folder, with its links resolved.
    root: Option<PathBuf>,
    listings: Listings,
}

impl<'a> Files<'a> {
    pub fn new(options: &Options, log: &'a mut Log) -> Result<Self> {
        let root = options.root.as_deref().map(|root| {
            or_current_folder(root).canonicalize().map_err(|error| {
                Diagnostic::new(Kind::Io, "", format!("the root folder {} cannot be opened: {error}", root.display()))
            })
        });
        Ok(Self { log, placeholders: options.placeholders, root: root.transpose()?, listings: Listings::default() })
    }

    /// Runs one step of an importer, and puts the name of `file` to its warnings and errors.
    pub fn reporting<T>(
        &mut self,
        file: &Path,
        step: impl FnOnce(&mut Self, &mut Warnings) -> Result<T, Errors>,
    ) -> Result<T, Errors> {
        let mut warnings = Warnings::default();
        let result = step(self, &mut warnings);
        self.log.warnings.merge_from(file, warnings);
        result.map_err(|errors| errors.into_iter().map(|error| error.in_file(file)).collect())
    }

    /// Checks a file that the user named, and notes that the pack depends on it.
    pub fn admit(&mut self, path: &Path) -> Result<()> {
        self.check(path).map_err(|(kind, cause)| Diagnostic::new(kind, "", format!("it {cause}")))
    }

    /// The bytes of a file that [`Self::admit`] or [`Self::find`] has passed.
    pub fn read(&self, path: &Path, place: &str) -> Result<Vec<u8>> {
        fs::read(path)
            .map_err(|error| Diagnostic::new(Kind::Io, place, format!("{} cannot be read: {error}", path.display())))
    }

    /// The file that `document` means by a relative path. `spellings` are the ways to read that path, likeliest first.
    pub fn find(
        &mut self,
        document: &Path,
        spellings: &[&str],
        place: &str,
        warnings: &mut Warnings,
    ) -> Result<PathBuf> {
        let shown = quoted(spellings.first().unwrap_or(&""));
        if spellings.iter().all(|spelling| spelling.is_empty()) {
            refuse!(Invalid, place, "the path is empty");
        }
        if spellings.iter().any(|spelling| is_absolute(spelling)) {
            refuse!(
                OutsideRoot,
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
            found = self.listings.find(folder, spelling, place)?;
            if let Some(path) = &found {
                let message = format_args!(
                    "{shown} is taken to be {}, which differs in letter case or in how accents are stored",
                    path.display()
                );
                warnings.add(Kind::PathCase, place, message);
                self.log.files_missed.extend(tried.iter().cloned());
            }
        }
        let Some(path) = found else {
            let paths: Vec<_> = tried.iter().map(|path| quoted(&path.to_string_lossy())).collect();
            self.log.files_missed.extend(tried);
            self.log.has_searched_in_vain = true;
            refuse!(NotFound, place, "{shown} is not found; tried {}, in any letter case", paths.join(" and "));
        };
        self.check(&path)
            .map_err(|(kind, cause)| Diagnostic::new(kind, place, format!("{} {cause}", path.display())))?;
        Ok(path)
    }

    /// Like [`Self::find`], for formats that often name paths on the artist's machine, and are handed over in one folder.
    pub fn find_or_beside(
        &mut self,
        document: &Path,
        name: &str,
        line: Line,
        warnings: &mut Warnings,
    ) -> Result<PathBuf> {
        let place = line.to_string();
        self.find(document, &[name], &place, warnings).or_else(|error| {
            let beside = self.find(document, &[file_name(name)], &place, warnings).map_err(|_| error)?;
            warnings.add(Kind::PathBeside, line, format_args!("{} is taken to be {}", quoted(name), beside.display()));
            Ok(beside)
        })
    }

    /// The first of `guesses` that leads to a file inside the root, in any letter case. They are relative to `document`.
    pub fn find_first(&mut self, document: &Path, guesses: &[String], place: &str) -> Result<Option<PathBuf>> {
        let folder = document.parent().unwrap_or(Path::new(""));
        for guess in guesses {
            let as_spelt = parts(guess).fold(folder.to_owned(), |path, part| path.join(part));
            let found = self.listings.find(folder, guess, place)?.filter(|path| path.is_file());
            if found.as_ref() != Some(&as_spelt) && !as_spelt.exists() {
                self.log.files_missed.insert(as_spelt);
            }
            let Some(path) = found else { continue };
            match self.check(&path) {
                Ok(()) => return Ok(Some(path)),
                Err((Kind::OutsideRoot, _)) => {}
                Err((kind, cause)) => return Err(Diagnostic::new(kind, place, format!("{} {cause}", path.display()))),
            }
        }
        self.log.has_searched_in_vain = true;
        Ok(None)
    }

    /// What becomes of an image that cannot be had: a placeholder if those are allowed, else an error.
    pub fn missing_image(&self, mut error: Diagnostic, warnings: &mut Warnings) -> Result<ImageBytes> {
        if !self.placeholders {
            error.message.push_str(" (--placeholders gives a checkerboard in its place)");
            return Err(error);
        }
        warnings.add(Kind::MissingImage, error.place, format_args!("{}; a checkerboard stands in", error.message));
        Ok(ImageBytes::Placeholder)
    }

    /// The error's text follows the file's name in a sentence.
    fn check(&mut self, path: &Path) -> Result<(), (Kind, String)> {
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => (Kind::NotFound, "is not found".to_owned()),
            _ => (Kind::Io, format!("cannot be read: {error}")),
        };
        let metadata = fs::metadata(path).map_err(unreadable).inspect_err(|_| {
            self.log.files_missed.insert(path.to_owned());
        })?;
        if let Some(root) = &self.root
            && !path.canonicalize().map_err(unreadable)?.starts_with(root)
        {
            return Err((Kind::OutsideRoot, format!("is outside the root folder {}", root.display())));
        }
        if !metadata.is_file() {
            return Err((Kind::Io, if metadata.is_dir() { "is a folder" } else { "is not a regular file" }.to_owned()));
        }
        self.log.files_read.insert(path.to_owned());
        if metadata.len() < MAX_LFS_POINTER_BYTES && is_lfs_pointer(&fs::read(path).map_err(unreadable)?) {
            return Err((Kind::Damaged, LFS_ADVICE.to_owned()));
        }
        Ok(())
    }
}

fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.") || bytes.starts_with(b"version https://hawser.")
}

pub fn or_current_folder(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

pub fn parts(relative: &str) -> impl Iterator<Item = &str> {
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
