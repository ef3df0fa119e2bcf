//! `firecook export`.

use std::path::Path;

use serde_json::json;

use super::outcome::{Outcome, to_json};
use super::terminal::Terminal;
use crate::diagnostic::Errors;
use crate::units::bytes;

pub fn run(pack: &Path, output: &Path, terminal: &Terminal) -> Result<Outcome, Errors> {
    let exported = crate::export(pack, output).map_err(|error| error.errors)?;
    exported.notes.iter().for_each(|note| terminal.warning(note));
    let summary = format!("{}: {}", output.display(), bytes(exported.file_bytes));
    terminal.status(if exported.written { "Exported" } else { "Unchanged" }, &summary);
    let json = json!({
        "input": pack.to_string_lossy(),
        "output": output.to_string_lossy(),
        "status": if exported.written { "exported" } else { "unchanged" },
        "file_bytes": exported.file_bytes,
        "notes": to_json(&exported.notes),
    });
    Ok(Outcome { ok: true, text: String::new(), json })
}
