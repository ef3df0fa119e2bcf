//! What a cook gives back.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::cache::Key;
use crate::diagnostic::{Diagnostic, DiagnosticKind, Log};

/// What was met on the way, whether or not the cook succeeded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trace {
    /// There is one warning for each kind of repair in each file.
    pub warnings: Vec<Diagnostic>,
    /// Advice on input that is valid. Notes are no errors under [`strict`](crate::Options::strict).
    pub notes: Vec<Diagnostic>,
    /// Every file that the pack depends on, the input too, sorted.
    pub files_read: Vec<PathBuf>,
    /// Paths that were tried and not found, sorted. The arrival of one may change the result.
    pub files_missed: Vec<PathBuf>,
}

impl Trace {
    pub(crate) fn from_log(mut log: Log) -> Self {
        Self {
            notes: log.warnings.take(DiagnosticKind::is_note),
            warnings: log.warnings.take(|_| true),
            files_read: log.files_read.into_iter().collect(),
            files_missed: log.files_missed.into_iter().collect(),
        }
    }
}

/// A cook that succeeded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Warnings, notes and dependencies.
    pub trace: Trace,
    /// False if the destination already had these bytes, and was left untouched.
    pub written: bool,
    /// The size of the pack.
    pub file_bytes: u64,
    /// The images in the pack.
    pub images: usize,
    /// The meshes in the pack.
    pub meshes: usize,
    /// Their triangles at full detail, each mesh counted once.
    pub triangles: u64,
    /// The textures and skies that were cooked, not found in the cache.
    pub images_cooked: usize,
    /// The meshes that were cooked, not found in the cache.
    pub meshes_cooked: usize,
    /// The textures, skies and meshes that were found in the cache.
    pub cache_hits: usize,
    /// Why results could not be kept in the cache. It harms no pack, so it is no error under
    /// [`strict`](crate::Options::strict).
    pub cache_warning: Option<Diagnostic>,
    /// The packs that hold its shared images.
    pub shared_packs: Vec<PathBuf>,
    pub(crate) details: Details,
}

/// What the cook of a folder needs to know of each pack.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Details {
    pub images: Vec<ImageUse>,
    /// The globs of the rules for single textures that reached an image.
    pub globs_used: BTreeSet<String>,
    pub fingerprint: u64,
    /// Whether [`Trace`] lists every file whose change or arrival would change the pack.
    pub has_whole_trace: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ImageUse {
    pub key: Key,
    pub bytes: u64,
    pub is_shared: bool,
}

/// A cook or an export that failed. The destination is as it was.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// There is at least one.
    pub errors: Vec<Diagnostic>,
    /// Warnings, notes and dependencies, as far as the cook came.
    pub trace: Trace,
}

/// Shows one error on each line.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut errors = self.errors.iter().enumerate();
        errors.try_for_each(|(index, error)| write!(out, "{}{error}", if index == 0 { "" } else { "\n" }))
    }
}

impl std::error::Error for Error {}
