//! What the cooker tells the user about their files.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::import::text::printable;

/// An error or a warning. Its fields hold the user's text as it is, and [`Display`](fmt::Display) escapes what a
/// terminal would obey. The wording of `place` and `message` is for people, and may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file that it is about.
    pub file: PathBuf,
    /// Where in the file, such as `meshes[2].primitives[0].indices` or `line 14`. Empty for the file as a whole.
    pub place: String,
    /// The cause, and the mend where there is one.
    pub message: String,
    /// How many faults of this kind the file has. `place` and `message` describe the first.
    pub count: usize,
}

impl Diagnostic {
    pub(crate) fn new(file: &Path, place: impl Into<String>, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), place: place.into(), message: message.into(), count: 1 }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ", printable(&self.file.to_string_lossy()))?;
        if !self.place.is_empty() {
            write!(out, "{}: ", printable(&self.place))?;
        }
        write!(out, "{}", printable(&self.message))?;
        if self.count > 1 { write!(out, " (and {} more like it)", self.count - 1) } else { Ok(()) }
    }
}

/// Why an input was refused: one error or more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal(pub Vec<Diagnostic>);

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

/// What cooking one input has to report, whether or not it succeeds.
#[derive(Debug, Default)]
pub(crate) struct Log {
    /// With the kind of each.
    pub warnings: Vec<(String, Diagnostic)>,
    /// Every file that the pack depends on, images too, for depfiles and watching.
    pub files_read: BTreeSet<PathBuf>,
    /// Paths that were tried and not found. Watching covers them, since their arrival changes the result.
    pub files_missed: BTreeSet<PathBuf>,
}

impl Log {
    /// Keeps the first warning of each `kind` in each file, and counts the others.
    pub fn warn(&mut self, kind: &str, warning: Diagnostic) {
        match self.warnings.iter_mut().find(|(known, first)| known == kind && first.file == warning.file) {
            Some((_, first)) => first.count += warning.count,
            None => self.warnings.push((kind.to_owned(), warning)),
        }
    }
}
