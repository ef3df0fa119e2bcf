//! `firecook diff`. Items are matched by name and refer to one another by name, so that one insertion is one change.

mod builds;
mod describe;
mod labels;

use std::io::Write;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use self::describe::{Describer, Facts, TABLES, Table};
use super::outcome::Outcome;
use super::terminal::Terminal;
use crate::diagnostic::Errors;
use crate::pack_file;
use crate::text::printable;
use crate::units::{bytes, counted};

#[derive(Serialize)]
struct Change {
    change: &'static str,
    kind: &'static str,
    name: String,
    fields: Vec<Field>,
}

#[derive(Serialize)]
struct Field {
    field: String,
    old: Option<String>,
    new: Option<String>,
}

pub fn run(old_path: &Path, new_path: &Path, terminal: &Terminal) -> Result<bool, Errors> {
    if old_path.is_dir() || new_path.is_dir() {
        return builds::run([old_path, new_path], terminal);
    }
    let (old_file, new_file) = (pack_file::map(old_path)?, pack_file::map(new_path)?);
    let (old, new) = (pack_file::verify(old_path, &old_file)?, pack_file::verify(new_path, &new_file)?);
    let same = old_file.bytes() == new_file.bytes();
    let described = (!same).then(|| [&old, &new].map(Describer::new));
    let all_changes = || described.iter().flat_map(|[old, new]| changes(old, new));

    let file_bytes = [&old_file, &new_file].map(|file| file.bytes().len() as u64);
    let gpu_bytes = [old.gpu_bytes(), new.gpu_bytes()];
    let write_text = |out: &mut dyn Write| {
        let mut count = 0;
        for change in all_changes() {
            writeln!(out, "{}", printable(&change.line()))?;
            count += 1;
        }
        let sizes = |[old, new]: [u64; 2]| format!("{} -> {}", bytes(old), bytes(new));
        match count {
            _ if same => writeln!(out, "The packs are identical."),
            0 => writeln!(out, "The packs hold the same items, stored in another order or form."),
            _ => writeln!(out, "{}; file {}, GPU {}", counted(count, "change"), sizes(file_bytes), sizes(gpu_bytes)),
        }
    };
    let json = json!({ "same": same, "file_bytes": file_bytes, "gpu_bytes": gpu_bytes });
    let outcome = Outcome { ok: same, text: String::new(), json };
    Ok(terminal.finish_long(outcome, Some(("changes", all_changes())), write_text))
}

/// What was removed or changed, in the old pack's order, and then what was added.
fn changes<'a>(old: &'a Describer<'a>, new: &'a Describer<'a>) -> impl Iterator<Item = Change> {
    let items = |pack: &'a Describer<'a>| {
        let of_table = move |(table, kind)| (0..pack.labels(table).len()).map(move |index| (table, kind, index));
        TABLES.into_iter().flat_map(of_table)
    };
    let can_compare_raw_nodes = old.numbers_assets_like(new);
    let removed_or_changed = items(old).filter_map(move |(table, kind, index)| {
        let change = |change, fields| Change { change, kind, name: old.labels(table).text(index), fields };
        let Some(later) = new.labels(table).find(old.labels(table), index) else {
            return Some(change("removed", Vec::new()));
        };
        if table == Table::Nodes && can_compare_raw_nodes && old.raw_node(index) == new.raw_node(later) {
            return None;
        }
        let fields = differences(old.facts(table, index), new.facts(table, later));
        (!fields.is_empty()).then(|| change("changed", fields))
    });
    let added = items(new).filter(|&(table, _, index)| old.labels(table).find(new.labels(table), index).is_none());
    removed_or_changed.chain(added.map(|(table, kind, index)| Change {
        change: "added",
        kind,
        name: new.labels(table).text(index),
        fields: Vec::new(),
    }))
}

fn differences(old: Facts, mut new: Facts) -> Vec<Field> {
    let paired = old.into_iter().map(|(field, old)| Field { new: new.remove(&field), old: Some(old), field });
    let mut fields: Vec<_> = paired.filter(|field| field.old != field.new).collect();
    fields.extend(new.into_iter().map(|(field, new)| Field { field, old: None, new: Some(new) }));
    fields
}

impl Change {
    fn line(&self) -> String {
        const SHOWN: usize = 6;
        let fields =
            self.fields.iter().take(SHOWN).map(|Field { field, old, new }| match (old.as_deref(), new.as_deref()) {
                (Some(old), Some(_)) if old.starts_with(describe::HASH_PREFIX) => field.clone(),
                _ => format!("{field} {} -> {}", old.as_deref().unwrap_or("none"), new.as_deref().unwrap_or("none")),
            });
        let more = (self.fields.len() > SHOWN).then(|| format!("and {} more", self.fields.len() - SHOWN));
        let fields = fields.chain(more).collect::<Vec<_>>().join("; ");
        format!("{:<7} {} {}{}{fields}", self.change, self.kind, self.name, if fields.is_empty() { "" } else { ": " })
    }
}
