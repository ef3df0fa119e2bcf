//! The JSON document. Its tables stay text until an item is asked for, so that what the scene does not use costs
//! nothing and cannot stop the import.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::Value;
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::items::{SATURATED_INDEX, from_text, without_position};
use super::repairs::Item;
use super::syntax;
use crate::diagnostic::{Diagnostic, Kind, Result, Warnings, quoted, refuse};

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
    pub(super) properties: BTreeMap<String, &'a RawValue>,
    tables: [Vec<&'a RawValue>; TABLES.len()],
    pub copyright: String,
    /// The file's version, if it is a 2.x above 2.0.
    pub later_version: Option<String>,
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
        let mut document =
            Self { properties, tables: Default::default(), copyright: String::new(), later_version: None };
        let asset = document.property::<Value>("asset")?.unwrap_or_default();
        document.check_version(&asset, warnings)?;
        document.copyright = asset["copyright"].as_str().unwrap_or_default().to_owned();
        for (name, table) in TABLES.into_iter().zip(&mut document.tables) {
            if let Some(items) = document.properties.get(name) {
                *table = serde_json::from_str(items.get())
                    .map_err(|_| Diagnostic::new(Kind::Invalid, name, "it should be an array"))?;
            }
        }
        Ok(document)
    }

    pub fn table(&self, name: &'static str) -> Table<'_> {
        let position = TABLES.iter().position(|known| *known == name).expect("the name is one of TABLES");
        Table { name, items: &self.tables[position] }
    }

    pub fn property<T: Item>(&self, name: &str) -> Result<Option<T>> {
        self.properties.get(name).map(|raw| from_text(raw, name)).transpose()
    }

    /// The items of an array that an extension keeps at the top level.
    pub fn extension_items(&self, extension: &str, array: &str) -> Vec<&'a RawValue> {
        let extensions = self.properties.get("extensions").copied();
        let items = extensions.and_then(|all| member(member(all, extension)?, array));
        items.and_then(|items| serde_json::from_str(items.get()).ok()).unwrap_or_default()
    }

    fn check_version(&mut self, asset: &Value, warnings: &mut Warnings) -> Result<()> {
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
            Some((Some(2), 0)) => {}
            Some((Some(2), _)) => self.later_version = version,
            None | Some((Some(0 | 1), _)) if version.is_some() || tables().any(|raw| raw.get().starts_with('{')) => {
                refuse!(
                    Unsupported,
                    "asset.version",
                    "the file is glTF 1.0, and only version 2 is supported; export it again as 2.0"
                )
            }
            None if tables().next().is_none() => {
                refuse!(Unsupported, "", "it is JSON, and not glTF: it has no asset.version")
            }
            None => warnings.add(Kind::NoVersion, "asset.version", "it is absent, and taken to be 2.0"),
            Some(_) => {
                let version = quoted(&version.unwrap_or_default());
                refuse!(Unsupported, "asset.version", "the file is glTF {version}, and only version 2 is supported");
            }
        }
        match version_at("minVersion") {
            Some(least) if numbers(&least) > (Some(2), 0) => {
                refuse!(
                    Unsupported,
                    "asset.minVersion",
                    "the file needs glTF {}, and firecook knows version 2.0",
                    quoted(&least)
                )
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
        check_index(self.name, self.len(), index, named_at)
    }

    /// Parses an item whose index has been checked.
    pub fn get<T: Item>(self, index: usize) -> Result<T> {
        from_text(self.items[index], format_args!("{}[{index}]", self.name))
    }

    /// The `extras` of an item as the file has them.
    pub fn extras(self, index: usize) -> String {
        let item = self.items[index];
        let extras = item.get().contains("\"extras\"").then(|| member(item, "extras")).flatten();
        extras.filter(|extras| extras.get() != "null").map_or_else(String::new, |extras| syntax::minify(extras.get()))
    }

    pub fn has_property(self, index: usize, key: &str) -> bool {
        member(self.items[index], key).is_some_and(|value| value.get() != "null")
    }

    /// A string property as the file has it, for a message about a value that the gltf crate knows only as invalid.
    pub fn text_property(self, index: usize, key: &str) -> String {
        member(self.items[index], key).and_then(|text| serde_json::from_str(text.get()).ok()).unwrap_or_default()
    }
}

/// Returns `index` if it is within a table of `len` items. `named_at` is the place that refers to it.
pub fn check_index(table: &str, len: usize, index: usize, named_at: impl Display) -> Result<usize> {
    if index >= len {
        let or_more = if index == SATURATED_INDEX as usize { " or more" } else { "" };
        refuse!(OutOfRange, named_at, "it refers to {table}[{index}{or_more}], which is out of range: there are {len}");
    }
    Ok(index)
}

fn member<'a>(object: &'a RawValue, key: &str) -> Option<&'a RawValue> {
    serde_json::from_str::<BTreeMap<String, &RawValue>>(object.get()).ok()?.remove(key)
}

fn syntax_error(error: serde_json::Error) -> Diagnostic {
    let place = format!("line {}, column {}", error.line(), error.column());
    let cause = without_position(&error);
    let (kind, message) = match error.classify() {
        Category::Eof => (Kind::Damaged, "the JSON is truncated; copy or export the file again".to_owned()),
        Category::Data => (Kind::Unsupported, "it is not glTF, whose JSON is one object".to_owned()),
        _ => (Kind::Syntax, format!("JSON syntax error: {cause}")),
    };
    Diagnostic::new(kind, place, message)
}

/// JSON has no infinity, but it has numbers too large for an `f32`.
pub fn check_finite(numbers: &[f32], place: impl Display) -> Result<()> {
    if !numbers.iter().fold(true, |finite, number| finite & number.is_finite()) {
        refuse!(Invalid, place, "it holds a number that is NaN or not finite");
    }
    Ok(())
}
