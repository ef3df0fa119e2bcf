//! The `Look` line.

use firepack::{Exposure, Look, LookStyle};

use super::line_errors::LineErrors;
use super::words::{self, Keys, is_key, number, number_that, switch, without_degree_sign};
use crate::diagnostic::{Kind, Line, quoted};

const KEYS: [&str; 4] = ["exposure", "sky", "sky-rotation", "sky-intensity"];

/// The key that `word` is, or is short for.
pub fn key_like(word: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|key| is_key(word, key) || key.strip_prefix("sky-").is_some_and(|end| is_key(word, end)))
}

/// The style may be left out.
pub fn parse(line: Line, mut words: &[&str], errors: &mut LineErrors) -> Look {
    let (mut look, names) = (Look::default(), LookStyle::ALL.iter().map(|style| style.name()));
    match words.split_first() {
        None => errors.add(Kind::Syntax, line, "it says nothing; write it like `Look reference exposure 1 sky yes`"),
        Some((first, _)) if key_like(first).is_some() => {}
        Some((first, rest)) => {
            (look.style, words) = (LookStyle::ALL.iter().copied().find(|style| is_key(first, style.name())), rest);
            if look.style.is_none() {
                let hint = errors.suggest(first, names.chain(KEYS));
                errors.add(Kind::Syntax, line, format!("{} is not a look or a key{hint}", quoted(first)));
                words = &rest[rest.iter().take_while(|word| key_like(word).is_none()).count()..];
            }
        }
    }
    words::read_keys(&mut look, line, words, errors);
    look
}

impl<'a> Keys<'a> for Look {
    fn keys(&self) -> impl Iterator<Item = &'static str> + Clone + use<'a> {
        KEYS.into_iter()
    }

    fn set(&mut self, key: &'static str, _: &[&'a str], values: &[&'a str]) -> Result<usize, String> {
        match (key, values.first()) {
            ("sky", value) => self.sky = Some(value.map_or(Ok(true), |value| switch(value))?),
            (_, None) => return Err("needs a number after it".to_owned()),
            ("exposure", Some(value)) if is_key(value, "auto") => self.exposure = Some(Exposure::Auto),
            ("exposure", Some(value)) => {
                let factor = number_that(value, |it| it > 0.0, "a factor above 0, or auto")?;
                self.exposure = Some(Exposure::Fixed(factor));
            }
            ("sky-rotation", Some(value)) => {
                self.sky_rotation = Some((number(without_degree_sign(value))? % 360.0).to_radians());
            }
            (_, Some(value)) => self.sky_intensity = Some(number_that(value, |it| it >= 0.0, "0 or more")?),
        }
        Ok(values.len().min(1))
    }

    fn advice(&self, word: &str, _: bool) -> Option<String> {
        key_like(word).map(|key| format!("; did you mean \"{key}\"?"))
    }
}
