//! Notes on the overrides and the settings for textures and clips that match nothing, which are most often mistyped.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Config;
use super::workspace::Workspace;
use crate::diagnostic::{Diagnostic, Kind, Line};
use crate::folder::plan::Plan;
use crate::folder::walk;
use crate::import::IMPORTERS;
use crate::project::Project;
use crate::{PackOutcome, paths};

/// A build system starts one cook for each file, and none of them should list a large tree for the sake of a note.
const MOST_LISTED: usize = 5_000;

impl Workspace<'_> {
    pub fn notes_on_unused_rules(&self, plan: &Plan<'_>, all: &[PackOutcome]) -> Vec<Diagnostic> {
        let paths: BTreeSet<&PathBuf> =
            plan.jobs.iter().flat_map(|job| &job.configs).chain(&plan.settings.config).collect();
        let configs = paths.into_iter().filter_map(|path| Some((path, self.config(path).ok()?)));
        configs.flat_map(|(path, config)| self.unused_in(path, &config, plan, all)).collect()
    }

    /// A rule that this cook has no use for may be meant for another, so it counts as used if it matches any file there.
    fn unused_in(&self, path: &Path, config: &Config, plan: &Plan<'_>, all: &[PackOutcome]) -> Vec<Diagnostic> {
        let (folder, input) = (paths::absolute(&path.with_file_name(".")), paths::absolute(&plan.input));
        let covers_all = plan.is_folder && folder.starts_with(&input);
        let around = LazyCell::new(|| {
            let can_tell = plan.is_folder || input.starts_with(&folder);
            can_tell.then(|| files_below(&folder, if covers_all { usize::MAX } else { MOST_LISTED }))?
        });
        let is_source = |file: &&PathBuf| {
            IMPORTERS
                .find(file)
                .is_some_and(|it| it.is_included(&[]) || it.is_included(&self.settings(file).options.include))
        };
        let is_model = |file: &Path| IMPORTERS.find(file).is_some_and(|it| it.is_model());
        let asked = || plan.jobs.iter().flat_map(|job| job.sources()).chain(&plan.skipped).chain([&plan.input]);
        let read = || all.iter().flat_map(|pack| &pack.trace().files_read);
        let note = |line, message| Diagnostic::new(Kind::UnusedOverride, Line(line), message).in_file(path);

        let mut notes = Vec::new();
        for rule in config.rules.iter().filter(|rule| rule.patterns.is_some() && !rule.settings.is_empty()) {
            let is_used = asked().any(|source| rule.matches(source))
                || read().filter(|file| rule.matches(file)).any(|file| is_model(file) || is_source(&file))
                || around
                    .as_ref()
                    .is_none_or(|files| files.iter().filter(|file| rule.matches(file)).any(|it| is_source(&it)));
            if !is_used {
                notes.push(note(
                    rule.line,
                    "this override matches no source; settings for an image go under [[texture]]",
                ));
            }
        }

        // An image inside a model is known only by cooking that, so a model that was not cooked might hold the match.
        let reports = all.iter().map(|pack| pack.result.as_ref().ok()).collect::<Option<Vec<_>>>();
        let Some(reports) = reports else { return notes };
        let used: HashSet<&str> =
            reports.iter().flat_map(|report| &report.details.globs_used).map(String::as_str).collect();
        for (line, rule) in &config.textures {
            let is_used = rule.patterns.iter().any(|pattern| used.contains(pattern.as_str()))
                || around.as_ref().is_none_or(|files| {
                    let others = files.iter().filter(|file| !file.starts_with(&input));
                    others.into_iter().any(|file| {
                        rule.patterns.iter().any(|pattern| pattern.matches_file(file))
                            || (!plan.is_folder && is_source(&file))
                    })
                });
            if !is_used {
                notes.push(note(*line, "these settings match the path or the name of no image that was cooked"));
            }
        }
        for (line, rule) in &config.clips {
            let is_for = |file: &&PathBuf| rule.models.is_empty() || rule.models.iter().any(|it| it.matches_file(file));
            let is_unread = |file: &&PathBuf| !read().any(|read| paths::absolute(read) == **file);
            let is_used = rule.patterns.iter().any(|pattern| used.contains(pattern.as_str()))
                || around
                    .as_ref()
                    .is_none_or(|files| files.iter().filter(is_source).filter(is_for).any(|it| is_unread(&it)));
            if !is_used {
                notes.push(note(*line, "these settings match the name of no clip that was cooked"));
            }
        }
        notes
    }
}

/// Returns `None` if there are more than `most` entries.
fn files_below(folder: &Path, most: usize) -> Option<Vec<PathBuf>> {
    let walk =
        WalkDir::new(folder).into_iter().filter_entry(|entry| entry.depth() == 0 || !walk::is_hidden(entry.path()));
    let paths: Vec<PathBuf> = walk.flatten().map(|entry| entry.into_path()).take(most).collect();
    (paths.len() < most).then_some(paths)
}
