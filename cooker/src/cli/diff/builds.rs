//! `firecook diff` for two folders. Packs are matched by their paths in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use firepack::{PackFile, SharedImageStore};
use serde::Serialize;
use serde_json::json;

use super::describe::Describer;
use super::{Change, changes};
use crate::cli::outcome::{Outcome, to_json};
use crate::cli::packs::{self, Totals};
use crate::cli::terminal::Terminal;
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::text::printable;
use crate::units::{bytes, counted};
use crate::{pack_file, paths};

#[derive(Serialize)]
struct PackChange {
    change: &'static str,
    kind: &'static str,
    name: String,
    file_bytes: [Option<u64>; 2],
    /// What changed in a pack that both folders have.
    changes: Vec<Change>,
}

#[derive(Default)]
struct Comparison {
    totals: [Totals; 2],
    store: SharedImageStore,
    /// While files are open the store knows their shared images, which the next are likely to want.
    previous: [Option<PackFile>; 2],
}

pub fn run(folders: [&Path; 2], terminal: &Terminal) -> Result<bool, Errors> {
    if let Some(other) = folders.into_iter().find(|path| !path.is_dir()) {
        let kind = if other.exists() { Kind::Usage } else { Kind::NotFound };
        return Err(Diagnostic::about(kind, other, "this is no folder; compare two folders, or two packs").into());
    }
    let (mut errors, mut notes) = (Vec::new(), Vec::new());
    let mut pairs: BTreeMap<PathBuf, [Option<PathBuf>; 2]> = BTreeMap::new();
    for (side, folder) in folders.into_iter().enumerate() {
        for pack in packs::below(folder, &mut errors, &mut notes) {
            pairs.entry(pack.strip_prefix(folder).unwrap_or(&pack).to_owned()).or_default()[side] = Some(pack.clone());
        }
    }
    let (mut comparison, mut changed) = (Comparison::default(), Vec::new());
    for (name, pair) in &pairs {
        changed.extend(comparison.compare(name, pair).map_err(|faults| errors.extend(faults)).ok().flatten());
    }
    errors.iter().for_each(|error| terminal.error(error));
    notes.iter().for_each(|note| terminal.warning(note));

    let same = changed.is_empty() && errors.is_empty();
    let file_bytes = comparison.totals.each_ref().map(Totals::file_bytes);
    let gpu_bytes = comparison.totals.each_ref().map(|totals| totals.gpu_bytes);
    let sizes = |[old, new]: [u64; 2]| format!("{} -> {}", bytes(old), bytes(new));
    let mut text: String = changed.iter().map(PackChange::lines).collect();
    text += &match same {
        true => "The folders' packs are identical.\n".to_owned(),
        false => {
            let all = counted(pairs.len(), "pack");
            format!("{} of {all} differ; files {}, GPU {}\n", changed.len(), sizes(file_bytes), sizes(gpu_bytes))
        }
    };
    let json = json!({
        "same": same, "file_bytes": file_bytes, "gpu_bytes": gpu_bytes, "changes": changed, "errors": to_json(&errors),
        "notes": to_json(&notes),
    });
    Ok(terminal.finish(Outcome { ok: same, text, json }))
}

impl Comparison {
    fn compare(&mut self, name: &Path, pair: &[Option<PathBuf>; 2]) -> Result<Option<PackChange>, Errors> {
        let [old, new] = pair.each_ref().map(|path| path.as_deref().map(pack_file::map).transpose());
        let (files, mut contents, mut kind) = ([old?, new?], Vec::new(), "pack");
        for side in 0..2 {
            let Some((path, file)) = pair[side].as_ref().zip(files[side].as_ref()) else { continue };
            let content = contents.push_mut(pack_file::verify_among(path, file, &self.store)?);
            kind = if packs::is_shared(path, content) { "shared" } else { "pack" };
            self.totals[side].add(path, &pack_file::open(path, file)?);
        }
        let [old_bytes, new_bytes] = files.each_ref().map(|file| file.as_ref().map(PackFile::bytes));
        let found = (old_bytes != new_bytes).then(|| {
            let (change, changes) = match &contents[..] {
                [old, new] => ("changed", changes(&Describer::new(old), &Describer::new(new)).collect()),
                _ => (if old_bytes.is_some() { "removed" } else { "added" }, Vec::new()),
            };
            let file_bytes = [old_bytes, new_bytes].map(|bytes| bytes.map(|bytes| bytes.len() as u64));
            PackChange { change, kind, name: paths::slashed(name), file_bytes, changes }
        });
        drop(contents);
        self.previous = files;
        Ok(found)
    }
}

impl PackChange {
    fn lines(&self) -> String {
        let sizes = self.file_bytes.into_iter().flatten().map(bytes).collect::<Vec<_>>().join(" -> ");
        let head = format!("{:<7} {} {}: {sizes}\n", self.change, self.kind, printable(&self.name));
        std::iter::once(head)
            .chain(self.changes.iter().map(|change| format!("  {}\n", printable(&change.line()))))
            .collect()
    }
}
