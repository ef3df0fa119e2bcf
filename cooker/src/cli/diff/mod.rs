//! `firecook diff`. Items are matched by name and refer to one another by name, so that one insertion is one change.

mod describe;

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::outcome::Outcome;
use super::units::{bytes, counted};
use crate::diagnostic::Errors;
use crate::pack_file;
use crate::text::printable;
use describe::{Item, describe};

#[derive(Serialize)]
struct Change<'a> {
    change: &'static str,
    kind: &'static str,
    name: &'a str,
    fields: Vec<Field<'a>>,
}

#[derive(Serialize)]
struct Field<'a> {
    field: &'a str,
    old: Option<&'a str>,
    new: Option<&'a str>,
}

pub fn run(old_path: &Path, new_path: &Path) -> Result<Outcome, Errors> {
    let (old_file, new_file) = (pack_file::map(old_path)?, pack_file::map(new_path)?);
    let (old, new) = (pack_file::verify(old_path, &old_file)?, pack_file::verify(new_path, &new_file)?);
    let same = old_file.bytes() == new_file.bytes();
    let [old_items, new_items] = [&old, &new].map(|content| if same { Vec::new() } else { describe(content) });
    let changes = changes(&old_items, &new_items);

    let file_bytes = [&old_file, &new_file].map(|file| file.bytes().len() as u64);
    let gpu_bytes = [old.gpu_bytes(), new.gpu_bytes()];
    let mut text: String = changes.iter().map(|change| printable(&change.line()) + "\n").collect();
    let sizes = |[old, new]: [u64; 2]| format!("{} -> {}", bytes(old), bytes(new));
    text += &match changes.len() {
        _ if same => "The packs are identical.\n".into(),
        0 => "The packs hold the same items, stored in another order or form.\n".into(),
        count => format!("{}; file {}, GPU {}\n", counted(count, "change"), sizes(file_bytes), sizes(gpu_bytes)),
    };
    let json = json!({ "same": same, "file_bytes": file_bytes, "gpu_bytes": gpu_bytes, "changes": changes });
    Ok(Outcome { ok: same, text, json })
}

fn changes<'a>(old: &'a [Item], new: &'a [Item]) -> Vec<Change<'a>> {
    let by_name =
        |items: &'a [Item]| items.iter().map(|item| ((item.kind, &item.name), item)).collect::<HashMap<_, _>>();
    let (old_by_name, new_by_name) = (by_name(old), by_name(new));
    let change = |change, item: &'a Item, fields| Change { change, kind: item.kind, name: &item.name, fields };
    let mut changes = Vec::new();
    for item in old {
        match new_by_name.get(&(item.kind, &item.name)) {
            None => changes.push(change("removed", item, Vec::new())),
            Some(later) if later.facts == item.facts => {}
            Some(later) => {
                let added = later.facts.keys().filter(|field| !item.facts.contains_key(*field));
                let fields = item.facts.keys().chain(added).map(|field| {
                    let [old, new] = [item, later].map(|item| item.facts.get(field).map(String::as_str));
                    Field { field, old, new }
                });
                changes.push(change("changed", item, fields.filter(|field| field.old != field.new).collect()));
            }
        }
    }
    let added = new.iter().filter(|item| !old_by_name.contains_key(&(item.kind, &item.name)));
    changes.extend(added.map(|item| change("added", item, Vec::new())));
    changes
}

impl Change<'_> {
    fn line(&self) -> String {
        const SHOWN: usize = 6;
        let fields = self.fields.iter().take(SHOWN).map(|Field { field, old, new }| match (old, new) {
            (Some(old), Some(_)) if old.starts_with(describe::HASH_PREFIX) => (*field).to_owned(),
            _ => format!("{field} {} -> {}", old.unwrap_or("none"), new.unwrap_or("none")),
        });
        let more = (self.fields.len() > SHOWN).then(|| format!("and {} more", self.fields.len() - SHOWN));
        let fields = fields.chain(more).collect::<Vec<_>>().join("; ");
        format!("{:<7} {} {}{}{fields}", self.change, self.kind, self.name, if fields.is_empty() { "" } else { ": " })
    }
}
