//! The words of a scene file's line, and the values that they stand for.

use glam::Vec3;
use serde::de::IgnoredAny;

use super::entity::KINDS;
use super::line_errors::LineErrors;
use crate::diagnostic::{Kind, Line, quoted};
use crate::import::color::linear_from_srgb;
use crate::text::{self, is_blank};

const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// The words before any comment, and whether every quote is closed. Word processors' curly quotes count too.
pub fn split(mut line: &str) -> (Vec<&str>, bool) {
    const BEFORE_A_NAME: [&str; 6] = ["model", "texture", "parent", "animation", "socket", "hide"];
    let is_among = |word: &str, keys: &[&str]| keys.iter().any(|key| key.eq_ignore_ascii_case(word));
    // `key` is the last word, unless that is a name or a part of a path, which may be spelt like a key.
    let (mut words, mut key): (Vec<&str>, Option<&str>) = (Vec::new(), None);
    loop {
        line = line.trim_start_matches(is_blank);
        let follows = |keys: &[&str]| key.is_some_and(|key| is_among(key, keys));
        let plain @ (first, _) = line.split_once(is_blank).unwrap_or((line, ""));
        let closers: &[char] = match line.chars().next() {
            Some('#') if follows(&["color", "colour", "tint"]) && color(first).is_ok() => &[],
            None | Some('#') => return (words, true),
            Some('"' | '“' | '”' | '„') => &['"', '”', '“'],
            Some('\'' | '‘') => &['\'', '’'],
            Some(_) => &[],
        };
        let (word, rest) = if let Some(parts) = follows(&["extras"]).then(|| split_json(line)).flatten() {
            parts
        } else if closers.is_empty() {
            plain
        } else {
            let inside = &line[line.ceil_char_boundary(1)..];
            let Some(parts) = inside.split_once(closers) else {
                words.push(inside.trim_end());
                return (words, false);
            };
            parts
        };
        let has_keys = words.len() > 1 && is_among(words[0], &KINDS.map(|kind| kind.0));
        key = (has_keys && !follows(&BEFORE_A_NAME)).then_some(word);
        words.push(word);
        line = rest;
    }
}

/// A JSON object has quotes, spaces and apostrophes of its own, so it ends where JSON says, with or without quotes round it.
fn split_json(line: &str) -> Option<(&str, &str)> {
    let is_quote = |letter| SINGLE_QUOTES.contains(&letter) || DOUBLE_QUOTES.contains(&letter);
    let inside = line.strip_prefix(is_quote).unwrap_or(line);
    let end = |text: &str| {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        values.next()?.ok().map(|_| text[..values.byte_offset()].chars().count())
    };
    let letters = inside.starts_with('{').then(|| end(inside).or_else(|| end(&straightened(inside))))??;
    let (json, rest) = inside.split_at(inside.char_indices().nth(letters).map_or(inside.len(), |(at, _)| at));
    Some((json, if inside.len() < line.len() { rest.strip_prefix(is_quote)? } else { rest }))
}

/// Undoes what a word processor does to typed JSON, letter for letter.
fn straightened(text: &str) -> String {
    let straight = |letter| match letter {
        _ if DOUBLE_QUOTES.contains(&letter) => '"',
        _ if SINGLE_QUOTES.contains(&letter) => '\'',
        '\u{2212}' | '\u{2013}' => '-',
        _ if is_blank(letter) => ' ',
        _ => letter,
    };
    text.chars().map(straight).collect()
}

/// The keys that one kind of line takes.
pub trait Keys<'a> {
    fn keys(&self) -> impl Iterator<Item = &'static str> + Clone + use<'a, Self>;

    /// Returns how many words it took. `values` are the first of `rest` that are not keys; a name may be spelt like one.
    /// The error follows the key in a sentence.
    fn set(&mut self, key: &'static str, rest: &[&'a str], values: &[&'a str]) -> Result<usize, String>;

    /// The end of the message about a word that is none of its keys, if there is more to say than which key is nearest.
    fn advice(&self, word: &str, is_first: bool) -> Option<String>;
}

/// Whether `word` is `key` in any letter case, with an underscore for a hyphen, or as the British spell it.
pub fn is_key(word: &str, key: &str) -> bool {
    let same = |(written, own): (u8, u8)| written.eq_ignore_ascii_case(&own) || (written, own) == (b'_', b'-');
    (word.len() == key.len() && word.bytes().zip(key.bytes()).all(same)) || (key == "color" && is_key(word, "colour"))
}

/// Returns the keys that were given.
pub fn read_keys<'a>(
    into: &mut impl Keys<'a>,
    line: Line,
    mut words: &[&'a str],
    errors: &mut LineErrors,
) -> Vec<&'static str> {
    let (keys, mut given) = (into.keys(), Vec::new());
    let key_of = |word: &str| keys.clone().find(|key| is_key(word, key));
    while let Some((&word, rest)) = words.split_first() {
        let until_next_key = rest.iter().take_while(|word| key_of(word).is_none()).take(3).count();
        let taken = match key_of(word) {
            None => {
                let hint = into.advice(word, given.is_empty()).unwrap_or_else(|| errors.suggest(word, keys.clone()));
                errors.add(Kind::Syntax, line, format!("{} is not a key{hint}", quoted(word)));
                let numbers = rest.iter().take_while(|word| text::number(word).is_some()).count();
                until_next_key.min(numbers.max(1))
            }
            Some(key) => {
                if given.contains(&key) && key != "hide" {
                    errors.add(Kind::Syntax, line, format!("{key} is given twice; remove one"));
                }
                given.push(key);
                into.set(key, rest, &rest[..until_next_key]).unwrap_or_else(|cause| {
                    errors.add(Kind::Syntax, line, format!("{key} {cause}"));
                    until_next_key.min(if key == "target" { 3 } else { 1 })
                })
            }
        };
        words = &rest[taken..];
    }
    given
}

pub fn switch(word: &str) -> Result<bool, String> {
    match &*word.to_ascii_lowercase() {
        "yes" | "true" | "on" | "1" => Ok(true),
        "no" | "false" | "off" | "0" => Ok(false),
        _ => Err(format!("is {}, and should be yes or no", quoted(word))),
    }
}

pub fn number(word: &str) -> Result<f32, String> {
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

/// `wanted` says in words what `is_allowed` checks.
pub fn number_that(word: &str, is_allowed: impl Fn(f32) -> bool, wanted: &str) -> Result<f32, String> {
    Some(number(word)?)
        .filter(|&it| is_allowed(it))
        .ok_or_else(|| format!("is {}, and should be {wanted}", quoted(word)))
}

pub fn without_degree_sign(word: &str) -> &str {
    word.trim_end_matches('°')
}

/// Six hexadecimal digits of sRGB, as a linear colour.
pub fn color(word: &str) -> Result<Vec3, String> {
    let digits = word.strip_prefix('#').unwrap_or(word);
    let is_sound = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let [_, red, green, blue] = u32::from_str_radix(digits, 16)
        .ok()
        .filter(|_| is_sound)
        .ok_or_else(|| format!("is {}, and should be six hexadecimal digits such as ff9040", quoted(word)))?
        .to_be_bytes();
    Ok([red, green, blue].map(|level| linear_from_srgb(f32::from(level) / 255.0)).into())
}

pub type JsonObject = serde_json::Map<String, serde_json::Value>;

pub fn json_object(word: &str) -> Result<JsonObject, String> {
    serde_json::from_str(word).or_else(|error| serde_json::from_str(&straightened(word)).map_err(|_| error)).map_err(
        |error| {
            let cause = error.to_string();
            let cause = cause.split(" at line").next().unwrap_or_default();
            format!("is {}, and should be a JSON object such as '{{\"loot\": 3}}' ({cause})", quoted(word))
        },
    )
}
