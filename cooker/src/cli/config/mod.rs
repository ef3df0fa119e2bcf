//! `firecook.toml`: defaults, overrides by glob, and budgets.

mod syntax;

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::args::Textures;
use super::budget::{Budget, Measure};
use super::files;
use super::units::parse_bytes;
use crate::diagnostic::{Diagnostic, Errors, Kind, Line};
use crate::import::IMPORTERS;
use crate::{Options, text};
use clap::ValueEnum;
use globset::{GlobBuilder, GlobMatcher};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub const FILE_NAME: &str = "firecook.toml";

const SECTIONS: [&str; 3] = ["defaults", "budget", "override"];
const SETTINGS: [&str; 9] =
    ["textures", "max-texture-size", "optimize", "lods", "scene", "flatten", "placeholders", "strict", "skip"];

#[derive(Default)]
pub struct Config {
    folder: PathBuf,
    /// The defaults, which have no globs, and then the overrides. Later ones win.
    rules: Vec<Rule>,
}

#[derive(Default)]
struct Rule {
    line: usize,
    globs: Option<Vec<GlobMatcher>>,
    settings: Vec<Setting>,
    budget: Budget,
}

enum Setting {
    Textures(Textures),
    MaxTextureSize(u32),
    Optimize(bool),
    Lods(bool),
    Scene(String),
    Flatten(bool),
    Placeholders(bool),
    Strict(bool),
    Skip(bool),
}

impl Config {
    /// Reports every mistake in the file.
    pub fn load(path: &Path) -> Result<Self, Errors> {
        let bytes = if path.exists() && !path.is_file() {
            Err(std::io::Error::other("it is not a regular file"))
        } else {
            std::fs::read(path)
        };
        let text =
            decode(&bytes.map_err(|error| Diagnostic::about(Kind::Io, path, format!("cannot read it: {error}")))?);
        let mut reader = Reader { path, text: &text, errors: Vec::new() };
        let rules = reader.document();
        reader.errors.sort_by_key(|(line, _)| *line);
        if !reader.errors.is_empty() {
            return Err(reader.errors.into_iter().map(|(_, error)| error).collect());
        }
        Ok(Self { folder: files::absolute(path).parent().map(Path::to_owned).unwrap_or_default(), rules })
    }

    /// Changes `options` as the rules for `source` say, and tells whether a folder's cook should skip it.
    pub fn apply(&self, source: &Path, options: &mut Options) -> bool {
        let (name, mut skip) = ([self.name_of(source)], false);
        for setting in self.rules.iter().filter(|rule| rule.matches(&name)).flat_map(|rule| &rule.settings) {
            match *setting {
                Setting::Textures(textures) => options.textures = textures.into(),
                Setting::MaxTextureSize(side) => options.max_texture_size = Some(side),
                Setting::Optimize(on) => options.optimize = on,
                Setting::Lods(on) => options.lods = on,
                Setting::Scene(ref scene) => options.scene = Some(scene.clone()),
                Setting::Flatten(on) => options.flatten = on,
                Setting::Placeholders(on) => options.placeholders = on,
                Setting::Strict(on) => options.strict = on,
                Setting::Skip(on) => skip = on,
            }
        }
        skip
    }

    pub fn budget_for(&self, pack: &Path) -> Budget {
        let names = self.names_of_pack(pack);
        self.rules.iter().filter(|rule| rule.matches(&names)).flat_map(|rule| rule.budget.clone()).collect()
    }

    pub fn has_budgets(&self) -> bool {
        self.rules.iter().any(|rule| !rule.budget.is_empty())
    }

    /// The lines of the overrides whose budgets apply to none of `packs`.
    pub fn idle_budgets(&self, packs: &[PathBuf]) -> Vec<usize> {
        let names: Vec<PathBuf> = packs.iter().flat_map(|pack| self.names_of_pack(pack)).collect();
        self.rules
            .iter()
            .filter(|rule| !rule.budget.is_empty() && !rule.matches(&names))
            .map(|rule| rule.line)
            .collect()
    }

    /// The path that globs are matched against.
    fn name_of(&self, path: &Path) -> PathBuf {
        files::absolute(path).strip_prefix(&self.folder).unwrap_or(path).to_owned()
    }

    /// A pack also goes by the names that its source may have had.
    fn names_of_pack(&self, pack: &Path) -> Vec<PathBuf> {
        let name = self.name_of(pack);
        IMPORTERS.extensions().map(|extension| name.with_extension(extension)).chain([name.clone()]).collect()
    }
}

impl Rule {
    fn matches(&self, names: &[PathBuf]) -> bool {
        self.globs.as_ref().is_none_or(|globs| globs.iter().any(|glob| names.iter().any(|name| glob.is_match(name))))
    }
}

/// Reads the text, whatever its line ends are.
fn decode(bytes: &[u8]) -> String {
    text::decode(bytes).text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n")
}

type Value<'i> = Spanned<DeValue<'i>>;

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    errors: Vec<(usize, Diagnostic)>,
}

impl Reader<'_> {
    fn line_of(&self, span: &Range<usize>) -> usize {
        self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
    }

    fn report(&mut self, span: Range<usize>, message: String) {
        let line = self.line_of(&span);
        self.errors.push((line, Diagnostic::new(Kind::Invalid, Line(line), message).in_file(self.path)));
    }

    fn document(&mut self) -> Vec<Rule> {
        let document = match DeTable::parse(self.text) {
            Ok(document) => document.into_inner(),
            Err(error) => {
                let (span, message) = syntax::explain(self.text, &error);
                self.report(span, format!("this is not TOML: {message}"));
                return Vec::new();
            }
        };
        let (mut defaults, mut overrides) = (Rule::default(), Vec::new());
        for (key, value) in self.known_entries(&document, &SECTIONS) {
            match (key, value.get_ref()) {
                ("defaults", DeValue::Table(table)) => defaults.settings = self.rule(table, &SETTINGS).settings,
                ("budget", _) => defaults.budget = self.budget(value),
                ("override", DeValue::Array(tables)) => {
                    overrides.extend(tables.iter().filter_map(|table| self.an_override(table)))
                }
                ("override", _) => self.report(value.span(), "write each override as [[override]]".into()),
                _ => self.report(value.span(), "write the defaults under [defaults]".into()),
            }
        }
        std::iter::once(defaults).chain(overrides).collect()
    }

    /// Returns the entries whose keys are `known`, and reports the others. An underscore may stand for a hyphen.
    fn known_entries<'t, 'i>(
        &mut self,
        table: &'t DeTable<'i>,
        known: &[&'static str],
    ) -> Vec<(&'static str, &'t Value<'i>)> {
        let mut entries: Vec<(&str, _)> = Vec::new();
        for (key, value) in table {
            let (written, spelt) = (key.get_ref(), key.get_ref().replace('_', "-"));
            match known.iter().find(|known| **known == spelt) {
                Some(name) if entries.iter().any(|(seen, _)| seen == name) => {
                    self.report(key.span(), format!("`{name}` is set twice"))
                }
                Some(name) => entries.push((*name, value)),
                None => self
                    .report(key.span(), format!("unknown key `{written}`; {}", advice(&spelt.to_lowercase(), known))),
            }
        }
        entries
    }

    fn an_override(&mut self, value: &Value<'_>) -> Option<Rule> {
        let known = [&["match", "budget"][..], &SETTINGS].concat();
        let rule = value.get_ref().as_table().map(|table| self.rule(table, &known)).filter(|rule| rule.globs.is_some());
        if rule.is_none() {
            self.report(value.span(), "an override needs a glob, such as match = \"characters/**\"".into());
        }
        Some(Rule { line: self.line_of(&value.span()), ..rule? })
    }

    fn rule(&mut self, table: &DeTable<'_>, known: &[&'static str]) -> Rule {
        let mut rule = Rule::default();
        for (key, value) in self.known_entries(table, known) {
            match key {
                "budget" => rule.budget = self.budget(value),
                "match" => {
                    let patterns = value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array);
                    let globs =
                        patterns.iter().filter_map(|pattern| self.checked(key, pattern, glob(pattern.get_ref())));
                    rule.globs = Some(globs.flatten().collect());
                }
                _ => rule.settings.extend(self.checked(key, value, setting(key, value.get_ref()))),
            }
        }
        rule
    }

    fn budget(&mut self, value: &Value<'_>) -> Budget {
        let Some(table) = value.get_ref().as_table() else {
            self.report(value.span(), "`budget` must be a table, such as budget = { triangles = 5000 }".into());
            return Budget::new();
        };
        let mut budget = Budget::new();
        for (key, value) in self.known_entries(table, &Measure::ALL.map(Measure::key)) {
            for measure in Measure::ALL.into_iter().filter(|measure| measure.key() == key) {
                let limit = match value.get_ref() {
                    DeValue::String(size) if measure.is_bytes() => parse_bytes(size).ok(),
                    other => whole_number(other),
                };
                let wanted = if measure.is_bytes() {
                    "a number of bytes, or a size such as \"1.5 MiB\""
                } else {
                    "a whole number"
                };
                budget.extend(self.checked(key, value, limit.ok_or(wanted)).map(|limit| (measure, limit)));
            }
        }
        budget
    }

    fn checked<T>(&mut self, key: &str, value: &Value<'_>, read: Result<T, impl std::fmt::Display>) -> Option<T> {
        let written = self.text.get(value.span()).unwrap_or_default();
        read.map_err(|wanted| self.report(value.span(), format!("`{key}` is {written}, and must be {wanted}"))).ok()
    }
}

fn advice(unknown: &str, known: &[&str]) -> String {
    // One or two letters are a part of too many names to mean any of them.
    let overlaps = |name: &str| unknown.chars().count() >= 3 && (unknown.contains(name) || name.contains(unknown));
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(unknown, name).max(if overlaps(name) { 0.6 } else { 0.0 });
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) >= 0.5);
    if SETTINGS.contains(&unknown) {
        "it belongs under [defaults] or [[override]]".into()
    } else if Measure::ALL.iter().any(|measure| measure.key() == unknown) && nearest.is_none() {
        "it belongs under [budget] or [override.budget]".into()
    } else if let Some(nearest) = nearest {
        format!("did you mean `{nearest}`?")
    } else {
        format!("the keys here are {}", known.join(", "))
    }
}

fn whole_number(value: &DeValue<'_>) -> Option<u64> {
    match value {
        DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix()).ok(),
        // 50.000 may be fifty thousand.
        DeValue::Float(number) if !number.as_str().ends_with(".000") => number
            .as_str()
            .parse::<f64>()
            .ok()
            .filter(|number| *number >= 0.0 && number.fract() == 0.0)
            .map(|number| number as u64),
        _ => None,
    }
}

/// The error says what the value must be.
fn setting(key: &str, value: &DeValue<'_>) -> Result<Setting, &'static str> {
    let switch = |setting: fn(bool) -> Setting| value.as_bool().map(setting).ok_or("true or false");
    match key {
        "textures" => (value.as_str().and_then(|name| Textures::from_str(name, true).ok()).map(Setting::Textures))
            .ok_or("\"fast\", \"best\" or \"raw\""),
        "max-texture-size" => (whole_number(value).and_then(|side| u32::try_from(side).ok()).filter(|side| *side > 0))
            .map(Setting::MaxTextureSize)
            .ok_or("a positive whole number"),
        "scene" => (value.as_str().map(str::to_owned).or_else(|| Some(whole_number(value)?.to_string())))
            .map(Setting::Scene)
            .ok_or("a name or an index"),
        "optimize" => switch(Setting::Optimize),
        "lods" => switch(Setting::Lods),
        "flatten" => switch(Setting::Flatten),
        "placeholders" => switch(Setting::Placeholders),
        "strict" => switch(Setting::Strict),
        _ => switch(Setting::Skip),
    }
}

/// Matches at any depth unless it starts with `/` or `./`, and matches all that is in a folder that it matches.
fn glob(value: &DeValue<'_>) -> Result<Vec<GlobMatcher>, String> {
    let pattern = value.as_str().ok_or("a glob in quotes, or a list of them")?.replace('\\', "/");
    let anchored = pattern.strip_prefix('/').or_else(|| pattern.strip_prefix("./"));
    let pattern = anchored.map_or_else(|| format!("**/{pattern}"), str::to_owned);
    let pattern = pattern.trim_end_matches('/');
    let compile = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build();
    let globs = [compile(pattern), compile(&format!("{pattern}/**"))].into_iter();
    globs
        .map(|glob| glob.map(|glob| glob.compile_matcher()).map_err(|error| format!("a glob ({})", error.kind())))
        .collect()
}
