//! The list of the packs that cooks have made in an output folder, and removing those whose sources have gone.
//!
//! Programs count on a plain cook's output to hold nothing but packs. So the list is kept in the cache until a cook prunes
//! or shares, and in the folder itself from then on.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use firepack::AtomicFile;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::{FolderReport, PackOutcome, walk};
use crate::cache::Key;
use crate::diagnostic::{Diagnostic, Kind};
use crate::paths::{self, StoredPath};
use crate::{overwrite, pack_file, sharing};

const FILE_NAME: &str = ".firecook-packs.json";

/// Paths are relative to the output folder.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    packs: Vec<Entry>,
    /// The names of the files in `shared/`, whether or not a pack still needs them.
    shared: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    pack: StoredPath,
    source: StoredPath,
    fingerprint: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shared: Vec<String>,
}

pub fn fingerprint_text(fingerprint: u64) -> String {
    format!("{fingerprint:016x}")
}

/// The list is the same on every system.
fn stored(path: &Path, output: &Path) -> StoredPath {
    let relative = paths::relative(path, output);
    if relative.is_relative() && relative.to_str().is_some() {
        StoredPath::Text(paths::slashed(&relative))
    } else {
        StoredPath::new(relative)
    }
}

/// Adds the packs that were made, prunes if the settings say so, and writes the list if it has changed.
pub fn update(plan: &Plan<'_>, output: &Path, all: &[PackOutcome], report: &mut FolderReport) {
    // Cooks of other folders may be at work here too. Where a folder cannot be locked, the last list to be written wins.
    let _turn = File::open(output).inspect(|folder| drop(folder.lock()));
    let (options, path, key) =
        (&plan.settings.options, output.join(FILE_NAME), Key::of_folder(&paths::absolute(output)));
    let in_folder = path.exists().then(|| fs::read(&path).unwrap_or_default());
    let before = in_folder.clone().or_else(|| options.cache.as_ref()?.kept_bytes(key));
    let known = before.as_ref().and_then(|json| serde_json::from_slice::<Manifest>(json).ok());
    let has_no_past = known.is_none();
    let mut manifest = known.unwrap_or_default();
    manifest.add(all, output);
    // A source that could not be listed, or whose settings could not be read, would seem to be gone or skipped.
    if options.prune && plan.errors.is_empty() && plan.settings.errors.is_empty() {
        manifest.prune(plan, output, report);
        report.notes.extend(has_no_past.then(|| note_on_strangers(output, all)).flatten());
    }

    let after = serde_json::to_vec_pretty(&manifest).expect("it holds only text and lists");
    let is_asked_for = (options.prune || options.share) && !manifest.packs.is_empty();
    if in_folder.is_some() || is_asked_for {
        if in_folder.as_ref() != Some(&after)
            && let Err(error) = AtomicFile::write(&path, &after)
        {
            let message = format!("cannot write it ({error}), so these packs cannot be pruned later");
            report.notes.push(Diagnostic::about(Kind::NotPruned, &path, message));
        }
    } else if let Some(cache) = options.cache.as_ref().filter(|_| before.as_ref() != Some(&after)) {
        cache.keep_bytes(key, &after);
    }
}

/// Without a list, nothing tells an earlier cook's packs from those that someone put there.
fn note_on_strangers(output: &Path, all: &[PackOutcome]) -> Option<Diagnostic> {
    let shared = all.iter().filter_map(|pack| pack.result.as_ref().ok()).flat_map(|report| &report.shared_packs);
    let ours: HashSet<&PathBuf> = all.iter().map(|pack| &pack.output).chain(shared).collect();
    let mut strangers = walk::below(output, ["pack"], None, &mut Vec::new()).files;
    strangers.retain(|pack| !ours.contains(pack));
    let message = "it stays, since there is no list of what earlier cooks made here; remove it yourself if it is stale";
    Some(Diagnostic { count: strangers.len(), ..Diagnostic::about(Kind::NotPruned, strangers.first()?, message) })
}

impl Manifest {
    /// A source that failed keeps its entry, as it keeps its pack.
    fn add(&mut self, all: &[PackOutcome], output: &Path) {
        let mut entries: BTreeMap<_, _> = self.packs.drain(..).map(|entry| (entry.pack.clone(), entry)).collect();
        for (outcome, report) in all.iter().filter_map(|outcome| Some((outcome, outcome.result.as_ref().ok()?))) {
            let names = report.shared_packs.iter().filter_map(|path| path.file_name()?.to_str()).map(str::to_owned);
            let entry = Entry {
                pack: stored(&outcome.output, output),
                source: stored(&outcome.input, output),
                fingerprint: fingerprint_text(report.details.fingerprint),
                shared: names.collect(),
            };
            self.shared.extend(entry.shared.iter().cloned());
            entries.insert(entry.pack.clone(), entry);
        }
        self.packs = entries.into_values().collect();
    }

    fn prune(&mut self, plan: &Plan<'_>, output: &Path, report: &mut FolderReport) {
        let sources: HashSet<PathBuf> = plan.jobs.iter().map(|job| paths::absolute(&job.source)).collect();
        // Where letter case does not count, a source that was renamed in it still has its old pack's file.
        let packs: HashMap<Vec<u8>, &Path> =
            plan.jobs.iter().map(|job| (paths::caseless(&job.pack), &*job.pack)).collect();
        let input = paths::absolute(&plan.input);
        let shared_folder = output.join(sharing::FOLDER);
        let mut still_needed = HashSet::new();
        self.packs.retain(|entry| {
            let (pack, source) =
                (output.join(entry.pack.as_path()), paths::absolute(&output.join(entry.source.as_path())));
            let is_wanted =
                sources.contains(&source) || overwrite::is_among(&pack, packs.get(&paths::caseless(&pack)).copied());
            // Another folder may cook into this one too, and its sources count until they are gone.
            let is_stale = !is_wanted && (source.starts_with(&input) || matches!(source.try_exists(), Ok(false)));
            let is_ours =
                || pack_file::fingerprint(&pack).is_ok_and(|found| fingerprint_text(found) == entry.fingerprint);
            let stays = !is_stale || !is_below(entry.pack.as_path()) || !remove(&pack, is_ours(), report);
            still_needed.extend(entry.shared.iter().filter(|_| stays).cloned());
            stays
        });
        self.shared.retain(|name| {
            let path = shared_folder.join(name);
            still_needed.contains(name)
                || !is_below(Path::new(name))
                || !remove(&path, overwrite::is_pack(&path), report)
        });
    }
}

/// The list is a file like any other, and must not lead out of its folder whatever it says.
fn is_below(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
        && path.extension().is_some_and(|it| it == "pack")
}

/// Returns whether the list is done with the file.
fn remove(pack: &Path, is_ours: bool, report: &mut FolderReport) -> bool {
    let removed = if is_ours { fs::remove_file(pack) } else { Err(io::Error::from(ErrorKind::NotFound)) };
    match removed {
        Ok(()) => report.pruned.push(pack.to_owned()),
        Err(error) if error.kind() != ErrorKind::NotFound => {
            report.errors.push(Diagnostic::about(Kind::Io, pack, format!("cannot remove it: {error}")));
            return false;
        }
        Err(_) => {
            let message = "its source is gone, but it is not the file that was cooked here, so it stays";
            report.notes.extend(pack.exists().then(|| Diagnostic::about(Kind::NotPruned, pack, message)));
        }
    }
    true
}
