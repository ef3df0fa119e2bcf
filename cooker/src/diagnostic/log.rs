//! Gathering warnings and notes, so that a file with a million faults of one kind gives one message.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::kind::DiagnosticKind;
use super::message::{Diagnostic, Errors};

/// The first warning or note of each kind in each file, with how many there were.
#[derive(Debug, Default)]
pub struct Warnings(Vec<Diagnostic>);

impl Warnings {
    pub fn add(&mut self, kind: DiagnosticKind, place: impl ToString, message: impl ToString) {
        self.add_many(kind, 1, place, message);
    }

    /// Does nothing for a `count` of 0. Only the first of a kind is formatted, so this is cheap in a loop.
    pub fn add_many(&mut self, kind: DiagnosticKind, count: usize, place: impl ToString, message: impl ToString) {
        match self.find(kind, Path::new("")) {
            Some(first) => first.count += count,
            None if count > 0 => self.0.push(Diagnostic { count, ..Diagnostic::new(kind, place, message.to_string()) }),
            None => {}
        }
    }

    /// Adds a finding about the file as a whole to the message of its kind, so that each is told.
    pub fn add_to(&mut self, kind: DiagnosticKind, finding: String) {
        match self.find(kind, Path::new("")) {
            Some(first) => first.message = format!("{}; {finding}", first.message),
            None => self.add(kind, "", finding),
        }
    }

    pub fn push(&mut self, warning: Diagnostic) {
        match self.find(warning.kind, &warning.file) {
            Some(first) => first.count += warning.count,
            None => self.0.push(warning),
        }
    }

    pub fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|warning| self.push(warning));
    }

    /// Adds the warnings that a parser gathered about `file`.
    pub fn merge_from(&mut self, file: &Path, later: Self) {
        later.0.into_iter().for_each(|warning| self.push(warning.in_file(file)));
    }

    /// Removes and returns those whose kind passes `is_wanted`.
    pub fn take(&mut self, is_wanted: impl Fn(DiagnosticKind) -> bool) -> Vec<Diagnostic> {
        self.0.extract_if(.., |warning| is_wanted(warning.kind)).collect()
    }

    fn find(&mut self, kind: DiagnosticKind, file: &Path) -> Option<&mut Diagnostic> {
        self.0.iter_mut().find(|first| first.kind == kind && first.file == file)
    }
}

/// What cooking one input has to report, whether or not it succeeds.
#[derive(Debug, Default)]
pub struct Log {
    pub warnings: Warnings,
    /// Every file that the pack depends on, images too, for depfiles and watching.
    pub files_read: BTreeSet<PathBuf>,
    /// Paths that were tried and not found. Watching covers them, since their arrival changes the result.
    pub files_missed: BTreeSet<PathBuf>,
    /// Whether a file was looked for in every letter case and not found, so that more than `files_missed` could mend it.
    pub has_searched_in_vain: bool,
}

impl Log {
    pub fn merge(&mut self, later: Self) {
        self.warnings.merge(later.warnings);
        self.files_read.extend(later.files_read);
        self.files_missed.extend(later.files_missed);
        self.has_searched_in_vain |= later.has_searched_in_vain;
    }

    /// Under `--strict`, takes the warnings out and fails with them.
    pub fn obey_strict(&mut self, is_strict: bool) -> Result<(), Errors> {
        let as_error = |warning: Diagnostic| Diagnostic {
            message: format!("{} (an error under --strict)", warning.message),
            ..warning
        };
        let errors: Errors =
            self.warnings.take(|kind| is_strict && !kind.is_note()).into_iter().map(as_error).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}
