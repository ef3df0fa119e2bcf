//! The one type for errors, warnings and notes.

use std::fmt;
use std::path::{Path, PathBuf};

use firepack::{FaultKind, Faults};

use super::kind::DiagnosticKind;
use crate::text::printable;

/// An error, a warning or a note. Its fields hold the user's text as it is, and [`Display`](fmt::Display) escapes what a
/// terminal would obey. The wording of `place` and `message` is for people and may change, so programs should go by `kind`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What sort of thing was found.
    pub kind: DiagnosticKind,
    /// The file that it is about.
    pub file: PathBuf,
    /// Where in the file, such as `meshes[2].primitives[0].indices` or `line 14`. Empty for the file as a whole.
    pub place: String,
    /// The cause, and how to mend it where there is a way.
    pub message: String,
    /// How many findings of this kind the file has. `place` and `message` describe the first.
    pub count: usize,
}

pub type Result<T, Error = Diagnostic> = std::result::Result<T, Error>;

/// Why something was refused. There is at least one error.
pub type Errors = Vec<Diagnostic>;

impl Diagnostic {
    /// A diagnostic that names no file yet. Parsers make these, and whoever opened the file adds it with [`Self::in_file`].
    pub(crate) fn new(kind: DiagnosticKind, place: impl ToString, message: impl Into<String>) -> Self {
        Self { kind, file: PathBuf::new(), place: place.to_string(), message: message.into(), count: 1 }
    }

    /// A diagnostic about a file as a whole.
    pub(crate) fn about(kind: DiagnosticKind, file: &Path, message: impl Into<String>) -> Self {
        Self::new(kind, "", message).in_file(file)
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { file: file.to_owned(), ..self }
    }
}

impl From<Diagnostic> for Errors {
    fn from(error: Diagnostic) -> Self {
        vec![error]
    }
}

impl std::error::Error for Diagnostic {}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&*self.file.to_string_lossy(), &self.place].into_iter().filter(|part| !part.is_empty()) {
            write!(out, "{}: ", printable(part))?;
        }
        write!(out, "{}", printable(&self.message))?;
        if self.count > 1 { write!(out, " (and {} more like it)", self.count - 1) } else { Ok(()) }
    }
}

/// Returns from the function with a [`Diagnostic`] of the named kind, at a place, with a formatted message.
macro_rules! refuse {
    ($kind:ident, $place:expr, $($message:tt)+) => {
        return Err($crate::Diagnostic::new($crate::DiagnosticKind::$kind, $place, format!($($message)+)).into())
    };
}
pub(crate) use refuse;

/// The broken rules of the pack format, as errors about `file`.
pub fn pack_faults(file: &Path, faults: &Faults) -> Errors {
    let kind = |kind| match kind {
        FaultKind::Damaged => DiagnosticKind::Damaged,
        FaultKind::Reference => DiagnosticKind::OutOfRange,
        FaultKind::Limit => DiagnosticKind::Limit,
        _ => DiagnosticKind::Invalid,
    };
    faults.iter().map(|fault| Diagnostic::new(kind(fault.kind), &fault.place, &fault.cause).in_file(file)).collect()
}

/// Puts the user's text in quotes, and cuts it short where it would swamp a message.
pub fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 200;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// The first `most` of `names` in quotes, and a count of the rest.
pub fn quoted_list(names: &[impl AsRef<str>], most: usize) -> String {
    let rest = (names.len() > most).then(|| format!("and {} more", names.len() - most));
    names.iter().take(most).map(|name| quoted(name.as_ref())).chain(rest).collect::<Vec<_>>().join(", ")
}

/// A place in a text file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line(pub usize);

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}", self.0)
    }
}
