//! Parses one item of the document into its type, which is the gltf crate's wherever the crate models the item.
//!
//! A well-formed item is parsed straight from its text. Only the others pay for being repaired, and for tracking the path
//! that an error message needs.

use std::fmt::Display;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::repairs::Item;
use crate::diagnostic::{Diagnostic, Kind, Result};

/// The gltf crate keeps only the low 32 bits of an index or a code, so larger ones are lowered to this, which no table
/// reaches.
pub const SATURATED_INDEX: u32 = u32::MAX;

/// The properties that the gltf crate reads as 32-bit indices or codes, or as lists or maps of them.
const INDEX_PROPERTIES: [&str; 25] = [
    "attributes",
    "buffer",
    "bufferView",
    "camera",
    "children",
    "componentType",
    "index",
    "indices",
    "input",
    "inverseBindMatrices",
    "joints",
    "light",
    "magFilter",
    "material",
    "mesh",
    "minFilter",
    "mode",
    "nodes",
    "output",
    "sampler",
    "skin",
    "source",
    "targets",
    "wrapS",
    "wrapT",
];

pub fn from_text<T: Item>(raw: &RawValue, place: impl Display) -> Result<T> {
    if !may_wrap(raw.get())
        && let Ok(item) = serde_json::from_str::<T>(raw.get())
        && item.is_complete()
    {
        return Ok(item);
    }
    match serde_json::from_str(raw.get()) {
        Ok(value) => repair_and_parse(value, place),
        Err(error) => Err(Diagnostic::new(Kind::Syntax, place, without_position(&error))),
    }
}

pub fn from_value<T: Item>(value: &Value, place: impl Display) -> Result<T> {
    let direct = T::deserialize(value).ok().filter(|item| item.is_complete() && !has_large_integer(value));
    direct.map_or_else(|| repair_and_parse(value.clone(), place), Ok)
}

/// Reads an extension that the gltf crate does not model. `place` is that of the item that has the `extensions`.
pub fn extension<T: Item>(
    extensions: Option<&Map<String, Value>>,
    name: &str,
    place: impl Display,
) -> Result<Option<T>> {
    let value = extensions.and_then(|all| all.get(name)).filter(|value| !value.is_null());
    value.map(|value| from_value(value, format_args!("{place}.extensions.{name}"))).transpose()
}

/// Whether the text has a number with ten digits or more before any point, as every integer from 2^32 up has.
///
/// Such a number covers one of every ten bytes, so only those are looked at. Digits inside a string can give a false alarm,
/// which only costs time.
fn may_wrap(text: &str) -> bool {
    const DIGITS: usize = 10;
    let bytes = text.as_bytes();
    let mut at = DIGITS - 1;
    while let Some(byte) = bytes.get(at) {
        if byte.is_ascii_digit() {
            let start = bytes[..at].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |before| before + 1);
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            if at - start >= DIGITS && !matches!(bytes[..start], [.., b'.' | b'"']) {
                return true;
            }
        }
        at += DIGITS;
    }
    false
}

fn has_large_integer(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_large_integer),
        Value::Object(properties) => properties.values().any(has_large_integer),
        other => other.as_u64().is_some_and(|integer| integer > SATURATED_INDEX.into()),
    }
}

fn repair_and_parse<T: Item>(mut value: Value, place: impl Display) -> Result<T> {
    normalize(&mut value, false);
    T::repair(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let path = path.trim_start_matches('.');
        let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
        Diagnostic::new(Kind::Invalid, format!("{place}{dot}{path}"), in_plain_words(&without_position(error.inner())))
    })
}

/// Makes the repairs that any item may need: it drops nulls and `extensions` that are no object, turns `1.0` into `1`,
/// turns names into text, and saturates indices. The recursion is safe, since the depth of the text has been bounded.
fn normalize(value: &mut Value, is_index: bool) {
    match value {
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|n| number.is_f64() && n.fract() == 0.0 && n.abs() < 9e15) {
                *value = (whole as i64).into();
            }
            if is_index && has_large_integer(value) {
                *value = SATURATED_INDEX.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| normalize(item, is_index)),
        Value::Object(properties) => {
            properties
                .retain(|key, property| if key == "extensions" { property.is_object() } else { !property.is_null() });
            for (key, property) in properties.iter_mut() {
                // The keys of attribute maps are in upper case, or start with an underscore.
                let is_attribute = is_index && !key.starts_with(|letter: char| letter.is_ascii_lowercase());
                normalize(property, is_attribute || INDEX_PROPERTIES.contains(&key.as_str()));
            }
            if let Some(name) = properties.get_mut("name").filter(|name| !name.is_string()) {
                *name = name.to_string().into();
            }
        }
        _ => {}
    }
}

/// Replaces the names of Rust's and the gltf crate's types in one of serde's messages.
fn in_plain_words(cause: &str) -> String {
    let cause = cause.replace("invalid type: null, expected f32", "it is NaN, infinite or null, and not a number");
    let Some((found, wanted)) = cause.rsplit_once("expected ") else { return cause };
    let wanted = match wanted {
        "f32" => "a number",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" | "usize" | "index into child of root" => "a whole number, 0 or more",
        _ if wanted.starts_with("struct ") => "an object",
        _ => wanted,
    };
    format!("{found}expected {wanted}")
}

pub fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).chars().take(300).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_digits_are_found_wherever_they_start() {
        for padding in 0..25 {
            for before in ["", "1,", "0.123456789012,", "123456789,"] {
                let text = |number: &str| format!("{}[{before}{number}]", " ".repeat(padding));
                assert!(may_wrap(&text("4294967296")), "{}", text("4294967296"));
                assert!(!may_wrap(&text("429496729")) && !may_wrap(&text("0.4294967296")), "{}", text(""));
            }
        }
    }
}
