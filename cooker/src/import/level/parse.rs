//! Reads the lines of a scene file.

use glam::{DVec3, Vec3};

use super::line_errors::LineErrors;
use crate::diagnostic::{Kind, Line, Warnings, quoted};
use crate::text::{self, is_blank};

const KEYWORDS: [&str; 5] = ["Up", "Texture", "Model", "Environment", "Entity"];
const KEYS: [&str; 13] =
    ["model", "texture", "parent", "x", "y", "z", "rx", "ry", "rz", "scale", "animation", "visible", "shadow"];

#[derive(Default)]
pub struct SceneFile<'a> {
    pub is_z_up: bool,
    pub textures: Vec<Declaration<'a>>,
    pub models: Vec<Declaration<'a>>,
    pub environment: Option<Declaration<'a>>,
    pub entities: Vec<Entity<'a>>,
}

pub struct Declaration<'a> {
    pub line: Line,
    pub name: &'a str,
    /// `None` after a mistake. The name is still defined, so that its uses are not mistakes too.
    pub path: Option<String>,
}

pub struct Entity<'a> {
    pub line: Line,
    pub name: &'a str,
    pub model: Option<&'a str>,
    pub texture: Option<&'a str>,
    pub parent: Option<&'a str>,
    pub animation: Option<&'a str>,
    pub position: Vec3,
    /// The same in 64 bits, which a surveyed position needs.
    pub exact_position: DVec3,
    pub degrees: Vec3,
    pub scale: Vec3,
    pub visible: bool,
    pub casts_shadow: bool,
}

pub fn parse<'a>(text: &'a str, line_errors: &mut LineErrors, warnings: &mut Warnings) -> SceneFile<'a> {
    let (mut file, mut up_line) = (SceneFile::default(), None);
    let (mut first_unknown, mut has_known) = (None, false);
    for (number, text) in text::numbered_lines(text) {
        let (line, (words, is_closed)) = (Line(number), split(text));
        let Some((&first, rest)) = words.split_first() else { continue };
        let Some(keyword) = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(first)) else {
            let hint = line_errors.suggest(first, KEYWORDS.into_iter());
            warnings.add(
                Kind::UnknownWord,
                line,
                format_args!("{} is unknown, so the line is skipped{hint}", quoted(first)),
            );
            first_unknown.get_or_insert(line);
            continue;
        };
        has_known = true;
        if !is_closed {
            line_errors.add(Kind::Syntax, line, "a quote is not closed; add one after the path or name");
        }
        let mut declare = |name, path: &[&str], example: &str| {
            match path.len() {
                0 => line_errors.add(
                    Kind::Syntax,
                    line,
                    format!("it lacks its path; write it like `{keyword} {example}`"),
                ),
                1 => {}
                _ => warnings.add(Kind::UnquotedPath, line, "the words are read as one path; put it in quotes"),
            }
            Declaration { line, name, path: (!path.is_empty()).then(|| path.join(" ")) }
        };
        match (keyword, rest) {
            ("Texture", [name, path @ ..]) => file.textures.push(declare(*name, path, "Wood wood.png")),
            ("Model", [name, path @ ..]) => file.models.push(declare(*name, path, "Crate crate.obj")),
            ("Environment", path) => {
                if let Some(earlier) = file.environment.replace(declare("", path, "garden.hdr")) {
                    line_errors.add(
                        Kind::Syntax,
                        line,
                        format!("{} already gives the environment; remove one", earlier.line),
                    );
                }
            }
            ("Entity", [name, keys @ ..]) => file.entities.push(Entity::parse(line, name, keys, line_errors)),
            ("Up", [axis]) if matches!(*axis, "y" | "Y" | "z" | "Z") => {
                let is_z_up = axis.eq_ignore_ascii_case("z");
                if let Some(earlier) = up_line.filter(|_| is_z_up != file.is_z_up) {
                    line_errors.add(Kind::Syntax, line, format!("{earlier} gives another axis; remove one"));
                }
                (file.is_z_up, up_line) = (is_z_up, Some(line));
            }
            ("Up", _) => line_errors.add(Kind::Syntax, line, "it should be `Up y` or `Up z`"),
            _ => line_errors.add(
                Kind::Syntax,
                line,
                format!("it lacks its name, which comes straight after `{keyword}`"),
            ),
        }
    }
    // Other engines name their own formats `.scene` too.
    if let Some(line) = first_unknown.filter(|_| !has_known) {
        line_errors.add(
            Kind::Unsupported,
            line,
            format!("it is not a firecook scene file: no line starts with {}", KEYWORDS.join(", ")),
        );
    }
    file
}

/// The words before any comment, and whether every quote is closed. Word processors' curly quotes count too.
fn split(mut line: &str) -> (Vec<&str>, bool) {
    let mut words = Vec::new();
    loop {
        line = line.trim_start_matches(is_blank);
        let closers: &[char] = match line.chars().next() {
            None | Some('#') => return (words, true),
            Some('"' | '“' | '”' | '„') => &['"', '”', '“'],
            Some('\'' | '‘') => &['\'', '’'],
            Some(_) => &[],
        };
        let (word, rest) = if closers.is_empty() {
            line.split_once(is_blank).unwrap_or((line, ""))
        } else {
            let inside = &line[line.ceil_char_boundary(1)..];
            let Some(parts) = inside.split_once(closers) else {
                words.push(inside.trim_end());
                return (words, false);
            };
            parts
        };
        words.push(word);
        line = rest;
    }
}

fn key_of(word: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word))
}

impl<'a> Entity<'a> {
    fn parse(line: Line, name: &'a str, mut words: &[&'a str], line_errors: &mut LineErrors) -> Self {
        let mut entity = Self {
            line,
            name,
            model: None,
            texture: None,
            parent: None,
            animation: None,
            position: Vec3::ZERO,
            exact_position: DVec3::ZERO,
            degrees: Vec3::ZERO,
            scale: Vec3::ONE,
            visible: true,
            casts_shadow: true,
        };
        let mut given = Vec::new();
        while let Some((&word, rest)) = words.split_first() {
            let until_next_key = rest.iter().take_while(|word| key_of(word).is_none()).take(3).count();
            let taken = match key_of(word) {
                None => {
                    let hint = match key_of(name) {
                        Some(_) if given.is_empty() => {
                            format!("; the entity's name, here {}, comes first", quoted(name))
                        }
                        _ => line_errors.suggest(word, KEYS.into_iter()),
                    };
                    line_errors.add(Kind::Syntax, line, format!("{} is not a key{hint}", quoted(word)));
                    until_next_key.min(1)
                }
                Some(key) => {
                    if given.contains(&key) {
                        line_errors.add(Kind::Syntax, line, format!("{key} is given twice; remove one"));
                    } else {
                        given.push(key);
                    }
                    entity.set(key, rest, &rest[..until_next_key]).unwrap_or_else(|cause| {
                        line_errors.add(Kind::Syntax, line, format!("{key} {cause}"));
                        until_next_key.min(1)
                    })
                }
            };
            words = &rest[taken..];
        }
        entity
    }

    /// Returns how many words it took. `values` are the first of `rest` that are not keys; a name may be spelt like one.
    fn set(&mut self, key: &str, rest: &[&'a str], values: &[&str]) -> Result<usize, String> {
        let name = || rest.first().copied().map(Some).ok_or("needs a name after it");
        let axis = usize::from(key.ends_with('y')) + 2 * usize::from(key.ends_with('z'));
        match (key, values) {
            ("model", _) => self.model = name()?,
            ("texture", _) => self.texture = name()?,
            ("parent", _) => self.parent = name()?,
            ("animation", _) => self.animation = name()?,
            ("visible" | "shadow", []) => return Ok(0),
            ("visible", [value, ..]) => self.visible = switch(value)?,
            ("shadow", [value, ..]) => self.casts_shadow = switch(value)?,
            (_, []) => return Err("needs a number after it".to_owned()),
            ("scale", [x, y, z]) if text::number(y).is_some() => {
                self.scale = Vec3::new(number(x)?, number(y)?, number(z)?);
                return Ok(3);
            }
            ("scale", [value, ..]) => self.scale = Vec3::splat(number(value)?),
            ("x" | "y" | "z", [value, ..]) => {
                self.position[axis] = number(value)?;
                self.exact_position[axis] = text::exact_number(value).unwrap_or_default();
            }
            (_, [value, ..]) => self.degrees[axis] = number(value.trim_end_matches('°'))?,
        }
        Ok(1)
    }
}

fn switch(word: &str) -> Result<bool, String> {
    match &*word.to_ascii_lowercase() {
        "yes" | "true" | "on" | "1" => Ok(true),
        "no" | "false" | "off" | "0" => Ok(false),
        _ => Err(format!("is {}, and should be yes or no", quoted(word))),
    }
}

fn number(word: &str) -> Result<f32, String> {
    let Some(number) = text::number(word) else {
        return Err(format!("is {}, and should be a finite number such as -1.5", quoted(word)));
    };
    match word.split_once(',') {
        Some((_, after)) if after.len() == 3 && (1.0..1000.0).contains(&number.abs()) => Err(format!(
            "is {}, whose comma may be a decimal comma or mark thousands; write {} or {}",
            quoted(word),
            word.replace(',', "."),
            word.replace(',', "")
        )),
        _ => Ok(number),
    }
}
