//! `firecook.toml`: defaults, overrides by glob, settings for single textures and clips, and budgets.

mod clip;
mod reader;
mod setting;
mod syntax;
mod unused;
pub mod workspace;

use std::path::{Path, PathBuf};

use self::setting::Setting;
use super::budget::Budget;
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::import::IMPORTERS;
use crate::{ClipRule, Pattern, TextureRule};

pub const FILE_NAME: &str = "firecook.toml";

#[derive(Default)]
pub struct Config {
    /// The defaults, which have no patterns, and then the overrides. Later ones win.
    rules: Vec<Rule>,
    /// Each has its line.
    textures: Vec<(usize, TextureRule)>,
    clips: Vec<(usize, ClipRule)>,
    /// The budget for all packs together.
    pub total_budget: Budget,
}

#[derive(Default)]
struct Rule {
    line: usize,
    patterns: Option<Vec<Pattern>>,
    settings: Vec<Setting>,
    budget: Budget,
}

impl Config {
    /// Reports every mistake in the file.
    pub fn load(path: &Path) -> Result<Self, Errors> {
        let bytes = if path.exists() && !path.is_file() {
            Err(std::io::Error::other("it is not a regular file"))
        } else {
            std::fs::read(path)
        };
        reader::read(
            path,
            &bytes.map_err(|error| Diagnostic::about(Kind::Io, path, format!("cannot read it: {error}")))?,
        )
    }

    fn add_rules_to(&self, options: &mut crate::Options) {
        options.texture_rules.extend(self.textures.iter().map(|(_, rule)| rule.clone()));
        options.clip_rules.extend(self.clips.iter().map(|(_, rule)| rule.clone()));
    }

    pub fn budget_for(&self, pack: &Path) -> Budget {
        self.rules.iter().filter(|rule| rule.matches_pack(pack)).flat_map(|rule| rule.budget.clone()).collect()
    }

    pub fn has_budgets(&self) -> bool {
        !self.total_budget.is_empty() || self.rules.iter().any(|rule| !rule.budget.is_empty())
    }

    /// The lines of the overrides whose budgets apply to none of `packs`.
    pub fn idle_budgets(&self, packs: &[PathBuf]) -> Vec<usize> {
        let with_budgets = self.rules.iter().filter(|rule| !rule.budget.is_empty());
        with_budgets.filter(|rule| !packs.iter().any(|pack| rule.matches_pack(pack))).map(|rule| rule.line).collect()
    }
}

impl Rule {
    fn matches(&self, source: &Path) -> bool {
        self.patterns.as_ref().is_none_or(|patterns| patterns.iter().any(|pattern| pattern.matches_file(source)))
    }

    /// A pack also goes by the names that its source may have had, if that is a model or of a kind that every folder cooks.
    fn matches_pack(&self, pack: &Path) -> bool {
        let usual = IMPORTERS
            .0
            .iter()
            .filter(|importer| importer.is_included(&[]) || importer.is_model())
            .flat_map(|importer| importer.extensions);
        self.matches(pack) || usual.into_iter().any(|extension| self.matches(&pack.with_extension(extension)))
    }
}
