//! From the text of a `firecook.toml` to its rules, with every mistake in it.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::clip::{CLIP_KEYS, read_into_clip_rule};
use super::setting::{self, KEYS, Setting, TEXTURE_KEYS, whole_number};
use super::{Config, Rule, syntax};
use crate::cli::budget::{Budget, Measure};
use crate::diagnostic::{Diagnostic, Errors, Kind, Line};
use crate::units::parse_bytes;
use crate::{ClipRule, Pattern, TextureRule, text};

const SECTIONS: [&str; 5] = ["defaults", "budget", "override", "texture", "clip"];

pub fn read(path: &Path, bytes: &[u8]) -> Result<Config, Errors> {
    let text = decode(bytes);
    let mut reader = Reader { path, text: &text, errors: Vec::new() };
    let config = reader.document();
    reader.errors.sort_by_key(|(line, _)| *line);
    if reader.errors.is_empty() { Ok(config) } else { Err(reader.errors.into_iter().map(|(_, error)| error).collect()) }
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

    fn document(&mut self) -> Config {
        let document = match DeTable::parse(self.text) {
            Ok(document) => document.into_inner(),
            Err(error) => {
                let (span, message) = syntax::explain(self.text, &error);
                self.report(span, format!("this is not TOML: {message}"));
                return Config::default();
            }
        };
        let (mut config, mut defaults) = (Config::default(), Rule::default());
        for (key, value) in self.known_entries(&document, &SECTIONS) {
            match (key, value.get_ref()) {
                ("defaults", DeValue::Table(table)) => defaults.settings = self.rule(table, &KEYS).settings,
                ("budget", _) => defaults.budget = self.budget(value, Some(&mut config.total_budget)),
                ("override", DeValue::Array(tables)) => {
                    config.rules.extend(tables.iter().filter_map(|table| self.an_override(table)))
                }
                ("override", _) => self.report(value.span(), "write each override as [[override]]".into()),
                ("texture", DeValue::Array(tables)) => {
                    config.textures.extend(tables.iter().map(|table| self.texture(table)))
                }
                ("texture", _) => self.report(value.span(), "write each texture's settings as [[texture]]".into()),
                ("clip", DeValue::Array(tables)) => config.clips.extend(tables.iter().map(|table| self.clip(table))),
                ("clip", _) => self.report(value.span(), "write each clip's settings as [[clip]]".into()),
                _ => self.report(value.span(), "write the defaults under [defaults]".into()),
            }
        }
        config.rules.insert(0, defaults);
        config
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
        let known = [&["match", "budget"][..], &KEYS].concat();
        let rule =
            value.get_ref().as_table().map(|table| self.rule(table, &known)).filter(|rule| rule.patterns.is_some());
        if rule.is_none() {
            self.report(value.span(), "an override needs a glob, such as match = \"characters/**\"".into());
        }
        Some(Rule { line: self.line_of(&value.span()), ..rule? })
    }

    fn rule(&mut self, table: &DeTable<'_>, known: &[&'static str]) -> Rule {
        let mut rule = Rule::default();
        for (key, value) in self.known_entries(table, known) {
            match key {
                "budget" => rule.budget = self.budget(value, None),
                "match" => rule.patterns = Some(self.patterns(value)),
                _ => rule.settings.extend(self.checked(key, value, Setting::read(key, value.get_ref(), self.path))),
            }
        }
        rule
    }

    fn patterns(&mut self, value: &Value<'_>) -> Vec<Pattern> {
        let folder = self.path.with_file_name(".");
        let compile = |glob: &DeValue<'_>| {
            let glob = glob.as_str().ok_or("a glob in quotes, or a list of them")?;
            Pattern::new(glob, &folder).map_err(|error| format!("a glob ({})", error.message))
        };
        let globs = value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array);
        globs.iter().filter_map(|glob| self.checked("match", glob, compile(glob.get_ref()))).collect()
    }

    /// Returns its line too.
    fn texture(&mut self, value: &Value<'_>) -> (usize, TextureRule) {
        let entries =
            value.get_ref().as_table().map(|table| self.known_entries(table, &TEXTURE_KEYS)).unwrap_or_default();
        if entries.iter().all(|(key, _)| *key != "match") {
            self.report(value.span(), "a texture's settings need a glob, such as match = \"ui/*.png\"".into());
        }
        let mut rule = TextureRule::default();
        for (key, value) in entries {
            match key {
                "match" => rule.patterns = self.patterns(value),
                _ => drop(self.checked(key, value, setting::read_into_texture_rule(key, value.get_ref(), &mut rule))),
            }
        }
        (self.line_of(&value.span()), rule)
    }

    /// Returns its line too.
    fn clip(&mut self, value: &Value<'_>) -> (usize, ClipRule) {
        let entries = value.get_ref().as_table().map(|table| self.known_entries(table, &CLIP_KEYS)).unwrap_or_default();
        if entries.iter().all(|(key, _)| *key != "match") {
            self.report(value.span(), "a clip's settings need a glob on its name, such as match = \"Run*\"".into());
        }
        let mut rule = ClipRule::default();
        for (key, value) in entries {
            match key {
                "match" => rule.patterns = self.patterns(value),
                "model" => rule.models = self.patterns(value),
                _ => drop(self.checked(key, value, read_into_clip_rule(key, value.get_ref(), &mut rule))),
            }
        }
        (self.line_of(&value.span()), rule)
    }

    /// Where there can be a budget for the whole build within this one, it goes to `total`.
    fn budget(&mut self, value: &Value<'_>, mut total: Option<&mut Budget>) -> Budget {
        let Some(table) = value.get_ref().as_table() else {
            self.report(value.span(), "`budget` must be a table, such as budget = { triangles = 5000 }".into());
            return Budget::new();
        };
        let mut budget = Budget::new();
        let known: Vec<_> =
            Measure::ALL.map(Measure::key).into_iter().chain(total.is_some().then_some("total")).collect();
        for (key, value) in self.known_entries(table, &known) {
            if let Some(total) = total.as_deref_mut().filter(|_| key == "total") {
                *total = self.budget(value, None);
                for measure in total.keys().filter(|measure| !measure.adds_up()) {
                    self.report(
                        value.span(),
                        format!("`{}` does not add up; it belongs under [budget]", measure.key()),
                    );
                }
            }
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
    if KEYS.contains(&unknown) {
        "it belongs under [defaults] or [[override]]".into()
    } else if ["role", "mips"].contains(&unknown) {
        "it belongs under [[texture]]".into()
    } else if CLIP_KEYS[2..].contains(&unknown) {
        "it belongs under [[clip]]".into()
    } else if Measure::ALL.iter().any(|measure| measure.key() == unknown) && nearest.is_none() {
        "it belongs under [budget] or [override.budget]".into()
    } else if let Some(nearest) = nearest {
        format!("did you mean `{nearest}`?")
    } else {
        format!("the keys here are {}", known.join(", "))
    }
}
