//! User properties, as the JSON that `extras` holds.

use serde_json::{Map, Value, json};
use ufbx::{Prop, PropFlags, PropType};

use crate::text;

/// Tools mark these as the user's, though they are their own bookkeeping.
const BOOKKEEPING: [&str; 7] =
    ["currentUVSet", "lockInfluenceWeights", "liw", "filmboxTypeID", "MaxHandle", "IsNull", "DefaultAttributeIndex"];

/// It is empty if there are none.
pub fn of(element: &ufbx::Element) -> String {
    let mut all = Map::new();
    for prop in element.props.props.iter().filter(|prop| is_the_users(prop)) {
        match &*prop.name {
            // 3ds Max keeps all of an object's user properties in one text, with `key = value` on each line.
            "UDP3DSMAX" => all.extend(max_properties(&prop.value_str)),
            name => all.extend(value(prop).map(|value| (name.to_owned(), value))),
        }
    }
    if all.is_empty() { String::new() } else { Value::Object(all).to_string() }
}

fn is_the_users(prop: &Prop) -> bool {
    prop.flags.has_any(PropFlags::USER_DEFINED) && !BOOKKEEPING.contains(&&*prop.name) && !prop.name.starts_with("mr ")
}

fn value(prop: &Prop) -> Option<Value> {
    let ufbx::Vec4 { x, y, z, w } = prop.value_vec4;
    Some(match prop.type_ {
        PropType::Boolean => json!(prop.value_int != 0),
        PropType::Integer => json!(prop.value_int),
        PropType::Number | PropType::Distance => json!(x),
        PropType::Vector | PropType::Color | PropType::Translation | PropType::Rotation | PropType::Scaling => {
            json!([x, y, z])
        }
        PropType::ColorWithAlpha => json!([x, y, z, w]),
        PropType::Compound | PropType::Blob | PropType::Reference => return None,
        PropType::Unknown if !prop.flags.has_any(PropFlags::VALUE_STR) => json!(x),
        PropType::String | PropType::DateTime | PropType::Unknown => json!(&*prop.value_str),
    })
}

fn max_properties(lines: &str) -> Vec<(String, Value)> {
    let lines = lines.replace("&cr;", "\r").replace("&lf;", "\n");
    let entries = text::numbered_lines(&lines).filter(|(_, line)| !line.trim().is_empty()).map(|(_, line)| {
        let (key, value) = line.split_once('=').unwrap_or((line, "true"));
        (key.trim().to_owned(), serde_json::from_str(value).unwrap_or_else(|_| json!(value.trim())))
    });
    entries.collect()
}
