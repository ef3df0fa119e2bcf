//! Gathers all of a scene file's mistakes, with suggestions.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Errors, Kind, Line, quoted};

/// Each suggestion looks at every name, so a file that is all mistakes gets them for its first few only.
const MAX_SUGGESTIONS: usize = 100;
const MAX_COMPARED_LEN: usize = 100;

#[derive(Default)]
pub struct LineErrors {
    found: Vec<(Line, Diagnostic)>,
    suggestions: usize,
}

impl LineErrors {
    pub fn add(&mut self, kind: Kind, line: Line, message: impl Into<String>) {
        self.found.push((line, Diagnostic::new(kind, line, message)));
    }

    /// Returns the end of a message: the closest candidate if one is close, or else a list of the first few.
    pub fn suggest<'a>(&mut self, wrong: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> String {
        self.suggestions += 1;
        if self.suggestions > MAX_SUGGESTIONS || wrong.len() > MAX_COMPARED_LEN {
            return String::new();
        }
        let wrong = wrong.to_lowercase();
        // Changing every letter makes any word into any other, so one wrong letter alone suggests nothing.
        let len = wrong.chars().count();
        let is_close = |distance: usize| distance <= len.div_ceil(3) && distance < len;
        let comparable = candidates.clone().filter(|candidate| candidate.len() <= MAX_COMPARED_LEN);
        let scored = comparable.map(|candidate| (strsim::osa_distance(&wrong, &candidate.to_lowercase()), candidate));
        match scored.min_by_key(|(distance, _)| *distance) {
            Some((distance, closest)) if is_close(distance) => {
                format!("; did you mean {}?", quoted(closest))
            }
            Some(_) => {
                let listed: Vec<_> = candidates.clone().take(16).map(quoted).collect();
                let more = if candidates.count() > listed.len() { " and more" } else { "" };
                format!("; the choices are {}{more}", listed.join(", "))
            }
            None => String::new(),
        }
    }

    /// Returns the errors in the order of their lines.
    pub fn into_errors(mut self, file: &Path) -> Errors {
        self.found.sort_by_key(|(line, _)| *line);
        self.found.into_iter().map(|(_, error)| error.in_file(file)).collect()
    }
}
