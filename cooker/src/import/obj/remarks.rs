//! What there is to say about an MTL file. A log keeps one message of each kind for a file, so each message here lists all
//! the findings of its kind.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Kind, Line, Warnings};

/// A file of nonsense must not give a message as long as itself.
const MAX_FINDINGS: usize = 50;
const MAX_LINES: usize = 10;

#[derive(Default)]
pub struct Remarks(Vec<(Kind, BTreeMap<String, BTreeSet<Line>>)>);

impl Remarks {
    pub fn add(&mut self, kind: Kind, line: Line, finding: impl Into<String>) {
        let index = self.0.iter().position(|(other, _)| *other == kind).unwrap_or_else(|| {
            self.0.push((kind, BTreeMap::new()));
            self.0.len() - 1
        });
        self.0[index].1.entry(finding.into()).or_default().insert(line);
    }

    pub fn report(self, warnings: &mut Warnings) {
        for (kind, findings) in self.0 {
            let mut findings: Vec<(Vec<Line>, String)> =
                findings.into_iter().map(|(finding, lines)| (lines.into_iter().collect(), finding)).collect();
            findings.sort();
            let message = match &*findings {
                [(lines, only)] if lines.len() == 1 => only.clone(),
                _ => listed(&findings, MAX_FINDINGS, "; ", |(lines, finding)| {
                    let noun = if lines.len() == 1 { "line" } else { "lines" };
                    format!("{finding} ({noun} {})", listed(lines, MAX_LINES, ", ", |line| line.0.to_string()))
                }),
            };
            warnings.add(kind, findings[0].0[0], message);
        }
    }
}

fn listed<T>(items: &[T], most: usize, separator: &str, describe: impl Fn(&T) -> String) -> String {
    let rest = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    items.iter().take(most).map(describe).chain(rest).collect::<Vec<_>>().join(separator)
}
