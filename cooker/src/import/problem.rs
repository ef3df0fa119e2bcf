//! Errors and warnings before the file's name is put to them, cheap enough to gather on many threads.

use std::path::Path;

use super::files::Files;
use crate::diagnostic::{Diagnostic, Log, Refusal};

/// A place in the file that is being read, and what is wrong there.
#[derive(Clone, Debug)]
pub struct Problem {
    pub place: String,
    pub message: String,
}

pub type Result<T, Error = Problem> = std::result::Result<T, Error>;

impl Problem {
    pub fn new(place: impl ToString, message: impl Into<String>) -> Self {
        Self { place: place.to_string(), message: message.into() }
    }

    pub fn in_file(self, file: &Path) -> Diagnostic {
        Diagnostic::new(file, self.place, self.message)
    }
}

/// All that is wrong with one file.
#[derive(Debug)]
pub struct Problems(pub Vec<Problem>);

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// Runs an importer, and puts the file's name to all that it says.
pub fn reporting<T>(
    file: &Path,
    files: &mut Files<'_>,
    importer: impl FnOnce(&mut Files<'_>, &mut Warnings) -> Result<T, Problems>,
) -> Result<T, Refusal> {
    let mut warnings = Warnings::default();
    let result = importer(files, &mut warnings);
    warnings.report(file, files.log);
    result.map_err(|problems| Refusal(problems.0.into_iter().map(|problem| problem.in_file(file)).collect()))
}

/// Returns a [`Problem`] at a place, with a formatted message.
macro_rules! refuse {
    ($place:expr, $($message:tt)+) => {
        return Err($crate::import::problem::Problem::new($place, format!($($message)+)).into())
    };
}
pub(super) use refuse;

/// The first warning of each kind, and how many there were.
#[derive(Debug, Default)]
pub struct Warnings(Vec<(&'static str, Problem, usize)>);

impl Warnings {
    pub fn add(&mut self, kind: &'static str, place: impl ToString, message: impl ToString) {
        self.add_many(kind, 1, place, message);
    }

    /// Does nothing for a `count` of 0. Only the first of a kind is formatted.
    pub fn add_many(&mut self, kind: &'static str, count: usize, place: impl ToString, message: impl ToString) {
        match self.0.iter_mut().find(|(known, ..)| *known == kind) {
            Some((.., total)) => *total += count,
            None if count > 0 => self.0.push((kind, Problem::new(place, message.to_string()), count)),
            None => {}
        }
    }

    pub fn merge(&mut self, later: Self) {
        for (kind, first, count) in later.0 {
            self.add_many(kind, count, first.place, first.message);
        }
    }

    pub fn report(self, file: &Path, log: &mut Log) {
        for (kind, first, count) in self.0 {
            log.warn(kind, Diagnostic { count, ..first.in_file(file) });
        }
    }
}

/// The user's text in quotes, cut short where it would swamp a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 200;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// A place in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line(pub usize);

impl std::fmt::Display for Line {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "line {}", self.0)
    }
}
