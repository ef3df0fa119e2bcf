//! Gathers all of a scene file's mistakes, with suggestions.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::import::problem::{Line, quoted};

/// Each suggestion looks at every name, so a file that is all mistakes gets them for its first few only.
const MOST_SUGGESTIONS: usize = 100;
const LONGEST_COMPARED: usize = 100;

#[derive(Default)]
pub struct Mistakes {
    found: Vec<(Line, String)>,
    suggestions: usize,
}

impl Mistakes {
    pub fn add(&mut self, line: Line, message: impl Into<String>) {
        self.found.push((line, message.into()));
    }

    /// `; did you mean ...?` if a candidate is close, else the first few candidates, else nothing.
    pub fn suggest<'a>(&mut self, wrong: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> String {
        self.suggestions += 1;
        if self.suggestions > MOST_SUGGESTIONS || wrong.len() > LONGEST_COMPARED {
            return String::new();
        }
        let wrong = wrong.to_lowercase();
        let comparable = candidates.clone().filter(|candidate| candidate.len() <= LONGEST_COMPARED);
        let scored = comparable.map(|candidate| (strsim::osa_distance(&wrong, &candidate.to_lowercase()), candidate));
        match scored.min_by_key(|(distance, _)| *distance) {
            Some((distance, closest)) if distance <= wrong.chars().count().div_ceil(3) => {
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

    /// In the order of their lines.
    pub fn into_errors(mut self, file: &Path) -> Vec<Diagnostic> {
        self.found.sort_by_key(|(line, _)| *line);
        self.found.into_iter().map(|(line, message)| Diagnostic::new(file, line.to_string(), message)).collect()
    }
}
