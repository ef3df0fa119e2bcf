//! The settings of each source: its nearest `firecook.toml`, and then the flags.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::setting::{Choices, Setting};
use super::{Config, FILE_NAME};
use crate::cli::args::CookArgs;
use crate::diagnostic::{Diagnostic, Errors, Kind, Line, Log};
use crate::project::{Project, Settings};
use crate::{Options, paths};

/// Each settings file is read once in its life.
pub struct Workspace<'a> {
    args: &'a CookArgs,
    /// The options that no settings file can change.
    base: &'a Options,
    flags: Vec<Setting>,
    configs: Mutex<BTreeMap<PathBuf, Result<Arc<Config>, Errors>>>,
}

/// The path is relative to the working folder if the source's is, so that a depfile can be moved with its checkout.
fn nearest_config(source: &Path, root: Option<&Path>) -> Option<PathBuf> {
    let absolute = paths::absolute(source);
    let found = absolute
        .ancestors()
        .skip(usize::from(!source.is_dir()))
        .map(|folder| folder.join(FILE_NAME))
        .find(|path| path.is_file())?;
    if root.is_some_and(
        |root| !matches!((root.canonicalize(), found.canonicalize()), (Ok(root), Ok(real)) if real.starts_with(&root)),
    ) {
        return None;
    }
    let inside =
        std::env::current_dir().ok().filter(|_| source.is_relative()).and_then(|here| found.strip_prefix(here).ok());
    Some(inside.unwrap_or(&found).to_owned())
}

impl<'a> Workspace<'a> {
    pub fn new(args: &'a CookArgs, base: &'a Options) -> Self {
        Self { args, base, flags: Setting::from_flags(args), configs: Mutex::default() }
    }

    fn config_path(&self, source: &Path) -> Option<PathBuf> {
        let nearest = || nearest_config(source, self.args.root.as_deref());
        if self.args.no_config { None } else { self.args.config.clone().or_else(nearest) }
    }

    pub(super) fn config(&self, path: &Path) -> Result<Arc<Config>, Errors> {
        let mut configs = self.configs.lock().unwrap_or_else(PoisonError::into_inner);
        configs.entry(path.to_owned()).or_insert_with(|| Config::load(path).map(Arc::new)).clone()
    }

    /// A settings file with mistakes plays no part.
    fn choices(&self, source: &Path, config: Option<&Config>) -> Choices {
        let mut choices = Choices { options: self.base.clone(), ..Choices::default() };
        if let Some(config) = config {
            let rules = config.rules.iter().filter(|rule| rule.matches(source));
            rules.flat_map(|rule| &rule.settings).for_each(|setting| setting.apply(&mut choices));
            config.add_rules_to(&mut choices.options);
        }
        self.flags.iter().for_each(|flag| flag.apply_as_flag(&mut choices));
        choices
    }

    /// The level's `options` with the model's own settings on top, and the line of the first override among those.
    fn with_own_settings(
        &self,
        model: &Path,
        config: &Config,
        level: Option<&Path>,
        options: &Options,
    ) -> (Options, Option<usize>) {
        let (mut choices, mut first_line) = (Choices { options: options.clone(), ..Choices::default() }, None);
        // What matches the level too has had its turn, and may have been overridden for it.
        for rule in
            config.rules.iter().filter(|rule| rule.matches(model) && !level.is_some_and(|level| rule.matches(level)))
        {
            for setting in rule.settings.iter().filter(|setting| setting.is_for_a_model()) {
                setting.apply(&mut choices);
                first_line = first_line.or(rule.patterns.as_ref().map(|_| rule.line));
            }
        }
        if level.is_none() {
            config.add_rules_to(&mut choices.options);
        }
        let flags = self.flags.iter().filter(|flag| !matches!(flag, Setting::Scene(_) | Setting::Clips(_)));
        flags.for_each(|flag| flag.apply_as_flag(&mut choices));
        (choices.options, first_line)
    }
}

impl Project for Workspace<'_> {
    fn identity(&self) -> String {
        let flags = self.flags.iter().filter(|flag| !matches!(flag, Setting::Prune(_)));
        format!("{:?}", (Vec::from_iter(flags), &self.args.config))
    }

    fn settings(&self, source: &Path) -> Settings {
        let path = self.config_path(source);
        let config = path.as_deref().map(|path| self.config(path)).transpose();
        let Choices { options, is_skipped, .. } = self.choices(source, config.as_ref().ok().and_then(Option::as_deref));
        Settings { options, config: path, errors: config.err().unwrap_or_default(), is_skipped }
    }

    fn options_in_level(
        &self,
        model: &Path,
        level: &Path,
        options: &Options,
        log: &mut Log,
    ) -> Result<Option<Options>, Errors> {
        let (level_path, path) = (self.config_path(level), self.config_path(model));
        let level_config = level_path.as_deref().and_then(|path| self.config(path).ok());
        let follows = self.choices(level, level_config.as_deref()).follows_overrides;
        if follows && !self.args.no_config && self.args.config.is_none() {
            // A settings file that arrives nearer to the model changes the level.
            let above = paths::absolute(model);
            let nearer = above.ancestors().skip(1).map(|folder| folder.join(FILE_NAME)).take_while(|it| !it.exists());
            log.files_missed.extend(nearer);
        }
        let Some(path) = path else { return Ok(None) };
        log.files_read.extend(follows.then(|| path.clone()));
        let config = match self.config(&path) {
            Ok(config) => config,
            Err(errors) => return if follows { Err(errors) } else { Ok(None) },
        };
        let is_the_levels = level_path.is_some_and(|other| paths::absolute(&other) == paths::absolute(&path));
        let (own, line) = self.with_own_settings(model, &config, is_the_levels.then_some(level), options);
        let own = Some(own).filter(|own| own.identity() != options.identity());
        if own.is_some() && !follows {
            let (model, level) = (model.display(), level.display());
            let message =
                format!("the settings for {model} do not apply in {level}; follow-overrides = true makes them");
            let place = line.map(|line| Line(line).to_string()).unwrap_or_default();
            log.warnings.push(Diagnostic::new(Kind::LostOverride, place, message).in_file(&path));
        }
        Ok(own.filter(|_| follows))
    }
}
