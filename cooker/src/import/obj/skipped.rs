//! Gathers the statements that are passed over, so that one message can name them all.

use crate::diagnostic::{Kind, Line, Warnings, quoted};

/// A file that is not text at all has a new word on every line.
const MAX_NAMED: usize = 32;

#[derive(Default)]
pub struct Skipped {
    /// Each keyword with its first line, and one more than are named if there are more.
    keywords: Vec<(String, Line)>,
    pub line_count: usize,
}

impl Skipped {
    pub fn add(&mut self, keyword: &str, line: Line) {
        self.line_count += 1;
        if self.keywords.len() <= MAX_NAMED && self.keywords.iter().all(|(known, _)| known != keyword) {
            self.keywords.push((keyword.to_owned(), line));
        }
    }

    /// Adds one diagnostic if anything was skipped: `cause`, then the keywords.
    pub fn report(&self, kind: Kind, cause: &str, warnings: &mut Warnings) {
        let Some((_, first_line)) = self.keywords.first() else { return };
        let named = self.keywords.iter().take(MAX_NAMED).map(|(keyword, line)| format!("{} ({line})", quoted(keyword)));
        let named = named.collect::<Vec<_>>().join(", ");
        let more = if self.keywords.len() > MAX_NAMED { " and more" } else { "" };
        warnings.add_many(kind, self.line_count, first_line, format_args!("{cause}: {named}{more}"));
    }
}
