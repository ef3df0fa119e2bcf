//! The JSON document. Its tables stay text until an item is asked for, so that what the scene does not use costs
//! nothing and cannot stop the import.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::syntax;
use crate::import::problem::{Problem, Result, Warnings, quoted, refuse};

const TABLES: [&str; 13] = [
    "accessors",
    "animations",
    "buffers",
    "bufferViews",
    "cameras",
    "images",
    "materials",
    "meshes",
    "nodes",
    "samplers",
    "scenes",
    "skins",
    "textures",
];

pub struct Document<'a> {
    properties: BTreeMap<String, &'a RawValue>,
    tables: [Vec<&'a RawValue>; TABLES.len()],
    pub copyright: String,
}

/// One of the document's arrays.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub name: &'static str,
    pub items: &'a [&'a RawValue],
}

impl<'a> Document<'a> {
    pub fn parse(json: &'a str, warnings: &mut Warnings) -> Result<Self> {
        let mut properties: BTreeMap<String, &RawValue> = serde_json::from_str(json).map_err(syntax_error)?;
        properties.retain(|_, value| value.get() != "null");
        let mut document = Self { properties, tables: Default::default(), copyright: String::new() };
        let asset = document.property::<Value>("asset")?.unwrap_or_default();
        document.check_version(&asset, warnings)?;
        document.copyright = asset["copyright"].as_str().unwrap_or_default().to_owned();
        for (name, table) in TABLES.into_iter().zip(&mut document.tables) {
            if let Some(items) = document.properties.get(name) {
                *table = serde_json::from_str(items.get()).map_err(|_| Problem::new(name, "it should be an array"))?;
            }
        }
        Ok(document)
    }

    pub fn table(&self, name: &'static str) -> Table<'_> {
        let position = TABLES.iter().position(|known| *known == name).expect("the name is one of TABLES");
        Table { name, items: &self.tables[position] }
    }

    pub fn property<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.properties.get(name).map(|raw| from_text(raw, name)).transpose()
    }

    /// The items of an array that an extension keeps at the top level.
    pub fn extension_items(&self, extension: &str, array: &str) -> Vec<&'a RawValue> {
        let extensions = self.properties.get("extensions").copied();
        let items = extensions.and_then(|all| member(member(all, extension)?, array));
        items.and_then(|items| serde_json::from_str(items.get()).ok()).unwrap_or_default()
    }

    fn check_version(&self, asset: &Value, warnings: &mut Warnings) -> Result<()> {
        let version_at = |key: &str| match &asset[key] {
            Value::Null => None,
            Value::String(text) => Some(text.trim().to_owned()),
            other => Some(other.to_string()),
        };
        let numbers = |version: &str| {
            let mut parts = version.split('.').map(|part| part.parse::<u32>().ok());
            (parts.next().flatten(), parts.next().flatten().unwrap_or(0))
        };
        let tables = || TABLES.iter().filter_map(|name| self.properties.get(*name));
        let version = version_at("version");
        match version.as_deref().map(numbers) {
            Some((Some(2), _)) => {}
            None | Some((Some(0 | 1), _)) if version.is_some() || tables().any(|raw| raw.get().starts_with('{')) => {
                refuse!(
                    "asset.version",
                    "the file is glTF 1.0, and only version 2 is supported; export it again as 2.0"
                )
            }
            None if tables().next().is_none() => refuse!("", "it is JSON, and not glTF: it has no asset.version"),
            None => warnings.add("version", "asset.version", "it is absent, and taken to be 2.0"),
            Some(_) => {
                let version = quoted(&version.unwrap_or_default());
                refuse!("asset.version", "the file is glTF {version}, and only version 2 is supported");
            }
        }
        match version_at("minVersion") {
            Some(least) if numbers(&least) > (Some(2), 0) => {
                refuse!("asset.minVersion", "the file needs glTF {}, and firecook knows version 2.0", quoted(&least))
            }
            _ => Ok(()),
        }
    }
}

impl Table<'_> {
    pub fn len(self) -> usize {
        self.items.len()
    }

    /// Returns `index` if the table has such an item. `named_at` is the place that refers to it.
    pub fn check(self, index: usize, named_at: impl Display) -> Result<usize> {
        if index >= self.len() {
            refuse!(named_at, "it refers to {}[{index}], which is out of range: there are {}", self.name, self.len());
        }
        Ok(index)
    }

    /// An item whose index has been checked.
    pub fn get<T: DeserializeOwned>(self, index: usize) -> Result<T> {
        from_text(self.items[index], format_args!("{}[{index}]", self.name))
    }

    /// The `extras` of an item as the file has them.
    pub fn extras(self, index: usize) -> String {
        let item = self.items[index];
        let extras = item.get().contains("\"extras\"").then(|| member(item, "extras")).flatten();
        extras.filter(|extras| extras.get() != "null").map_or_else(String::new, |extras| syntax::minify(extras.get()))
    }
}

fn member<'a>(object: &'a RawValue, key: &str) -> Option<&'a RawValue> {
    serde_json::from_str::<BTreeMap<String, &RawValue>>(object.get()).ok()?.remove(key)
}

fn syntax_error(error: serde_json::Error) -> Problem {
    let place = format!("line {}, column {}", error.line(), error.column());
    let cause = without_position(&error);
    Problem::new(
        place,
        match error.classify() {
            serde_json::error::Category::Eof => "the JSON is truncated; copy or export the file again".to_owned(),
            serde_json::error::Category::Data => "it is not glTF, whose JSON is one object".to_owned(),
            _ => format!("JSON syntax error: {cause}"),
        },
    )
}

fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).chars().take(300).collect()
}

/// Tidy items parse directly; only the others pay for repairs and for tracking the path.
fn from_text<T: DeserializeOwned>(raw: &RawValue, place: impl Display) -> Result<T> {
    serde_json::from_str(raw.get()).or_else(|_| match serde_json::from_str(raw.get()) {
        Ok(value) => from_untidy(value, place),
        Err(error) => Err(Problem::new(place, without_position(&error))),
    })
}

pub fn from_value<T: DeserializeOwned>(value: &Value, place: impl Display) -> Result<T> {
    T::deserialize(value).or_else(|_| from_untidy(value.clone(), place))
}

fn from_untidy<T: DeserializeOwned>(mut value: Value, place: impl Display) -> Result<T> {
    tidy(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let path = path.trim_start_matches('.');
        let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
        let cause = without_position(error.inner());
        let cause = cause.replace("invalid type: null, expected f32", "it is NaN, infinite or null, and not a number");
        let cause = match cause.rsplit_once("expected ") {
            Some((found, "f32")) => format!("{found}expected a number"),
            Some((found, "i64")) => format!("{found}expected a whole number"),
            Some((found, "u32")) => format!("{found}expected a whole number from 0 to {}", u32::MAX),
            Some((found, "u64" | "usize")) => format!("{found}expected a whole number, 0 or more"),
            Some((found, wanted)) if wanted.starts_with("struct ") => format!("{found}expected an object"),
            _ => cause,
        };
        Problem::new(format!("{place}{dot}{path}"), cause)
    })
}

/// Drops nulls, turns `1.0` into `1`, and turns names into text. The text's depth has been bounded.
fn tidy(value: &mut Value) {
    match value {
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|n| number.is_f64() && n.fract() == 0.0 && n.abs() < 9e15) {
                *value = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(properties) => {
            properties.retain(|_, property| !property.is_null());
            properties.values_mut().for_each(tidy);
            if let Some(name) = properties.get_mut("name").filter(|name| !name.is_string()) {
                *name = name.to_string().into();
            }
        }
        _ => {}
    }
}

/// An item's `extensions`, each to be read by the code that knows it.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Extensions(serde_json::Map<String, Value>);

impl Extensions {
    /// `place` is that of the item.
    pub fn get<T: DeserializeOwned>(&self, name: &str, place: impl Display) -> Result<Option<T>> {
        let value = self.0.get(name).filter(|value| !value.is_null());
        value.map(|value| from_value(value, format_args!("{place}.extensions.{name}"))).transpose()
    }
}

/// JSON has no infinity, but it has numbers too large for an `f32`.
pub fn check_finite(numbers: &[f32], place: impl Display) -> Result<()> {
    if !numbers.iter().fold(true, |finite, number| finite & number.is_finite()) {
        refuse!(place, "it holds a number that is NaN or not finite");
    }
    Ok(())
}
