//! Cooking a file or a folder, and telling what came of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use serde_json::{Value, json};

use super::args::CookArgs;
use super::config::workspace::Workspace;
use super::outcome::{Outcome, to_json};
use super::terminal::Terminal;
use super::{cache, depfile, files};
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::folder::jobs::{self, Job};
use crate::folder::manifest::fingerprint_text;
use crate::folder::plan::Plan;
use crate::folder::records::Records;
use crate::text::printable;
use crate::units::{bytes, counted};
use crate::{FolderReport, Options, PackOutcome};

pub fn run(args: &CookArgs, terminal: &Terminal) -> Result<Outcome, Errors> {
    let options = base_options(args, terminal)?;
    let workspace = Workspace::new(args, &options);
    let round = Round::new(args, &workspace, terminal);
    let mut records = Records::load(&round.plan, options.cache.as_ref());
    let outcomes = round.cook(&Vec::from_iter(&round.plan.jobs), &mut records, |_, _| true);
    Ok(round.conclude(&outcomes, &outcomes))
}

/// The options that no settings file can change.
pub fn base_options(args: &CookArgs, terminal: &Terminal) -> Result<Options, Diagnostic> {
    let folder_flags = [("--bundle", args.kit.bundle), ("--share", args.kit.share), ("--prune", args.kit.prune)];
    if let Some((file, (flag, _))) =
        args.input.as_ref().filter(|it| it.is_file()).zip(folder_flags.iter().find(|it| it.1))
    {
        return Err(Diagnostic::about(
            Kind::Usage,
            file,
            format!("{flag} is for a folder; name the one that this file is in"),
        ));
    }
    let mut options = Options::default();
    options.root.clone_from(&args.root);
    if !args.no_cache {
        options.cache = cache::locate(&args.cache)?;
        if options.cache.is_none() {
            terminal.warning(&Diagnostic::new(Kind::Cache, "", cache::NO_FOLDER));
        }
    }
    Ok(options)
}

/// One look at the input, and the cooking that follows from it.
pub struct Round<'a> {
    pub plan: Plan<'a>,
    pub started: Instant,
    args: &'a CookArgs,
    workspace: &'a Workspace<'a>,
    terminal: &'a Terminal,
}

impl<'a> Round<'a> {
    pub fn new(args: &'a CookArgs, workspace: &'a Workspace<'a>, terminal: &'a Terminal) -> Self {
        let (started, input) = (Instant::now(), args.input.as_deref().unwrap_or(Path::new(".")));
        Self { plan: Plan::new(input, args.output.as_deref(), workspace), started, args, workspace, terminal }
    }

    /// Prints each outcome that `is_news` as it comes, and returns them all in the jobs' order.
    pub fn cook(
        &self,
        jobs: &[&Job],
        records: &mut Records,
        is_news: impl Fn(&Job, &PackOutcome) -> bool + Sync,
    ) -> Vec<PackOutcome> {
        // A mistake in a settings file is printed once, not for each source under it.
        let mut printed = Vec::new();
        for error in jobs.iter().flat_map(|job| &job.known_errors) {
            if !printed.contains(&error) {
                self.terminal.error(error);
                printed.push(error);
            }
        }
        let (done, has_cache_warning) = (AtomicUsize::new(0), AtomicBool::new(false));
        let on_done = |job: &Job, outcome: &PackOutcome, started| {
            if job.known_errors.is_empty() && is_news(job, outcome) {
                print(outcome, started, &has_cache_warning, self.terminal);
            }
            done.fetch_add(1, Relaxed);
        };
        let position = || match jobs {
            [job] => (job.options.progress.done(), job.options.progress.found()),
            _ => (done.load(Relaxed) as u64, jobs.len() as u64),
        };
        self.terminal.with_progress(position, || jobs::cook_all(&self.plan, jobs, records, on_done))
    }

    /// Prunes and writes the depfile for `all` packs, and sums up those that were cooked `now`.
    pub fn conclude(&self, now: &[PackOutcome], all: &[PackOutcome]) -> Outcome {
        let (plan, terminal) = (&self.plan, self.terminal);
        let FolderReport { pruned, mut notes, mut errors, .. } = plan.wrap_up(all);
        notes.extend(self.workspace.notes_on_unused_rules(plan, all));
        let is_whole = errors.is_empty() && all.iter().all(|pack| pack.result.is_ok());
        errors.extend(self.write_build_files(all, is_whole).err());
        pruned.iter().for_each(|pack| terminal.status("Pruned", &pack.display().to_string()));
        errors.iter().for_each(|error| terminal.error(error));
        notes.iter().for_each(|note| terminal.warning(note));

        let reports = || now.iter().filter_map(|pack| pack.result.as_ref().ok());
        let written = reports().filter(|report| report.written).count();
        let (unchanged, failed) = (reports().count() - written, now.len() - reports().count());
        let (ok, seconds) = (failed == 0 && errors.is_empty(), self.started.elapsed().as_secs_f64());
        if plan.output.is_some() && !now.is_empty() {
            let warnings = counted(now.iter().map(|pack| pack.trace().warnings.len()).sum(), "warning");
            let counts = format!("{written} cooked, {unchanged} unchanged, {failed} failed, {warnings}");
            terminal.status(if ok { "Finished" } else { "Failed" }, &format!("in {seconds:.2} s: {counts}"));
        }
        let json = json!({
            "cooked": written, "unchanged": unchanged, "failed": failed, "seconds": seconds, "errors": to_json(&errors),
            "notes": to_json(&notes), "pruned": texts(&pruned), "packs": now.iter().map(pack_json).collect::<Value>(),
        });
        Outcome { ok, text: String::new(), json }
    }

    /// The stamp is written only for a build that `is_whole`, so that a build system tries again after a failure.
    fn write_build_files(&self, all: &[PackOutcome], is_whole: bool) -> Result<(), Diagnostic> {
        let made = || all.iter().filter_map(|pack| Some((pack, pack.result.as_ref().ok()?)));
        let spared = || {
            all.iter()
                .flat_map(|pack| pack.trace().files_read.iter().chain([&pack.output, &pack.input]))
                .map(PathBuf::as_path)
        };
        // A folder's time changes when a source arrives in it, which changes a bundle and a stamp.
        let folders = || self.plan.folders.iter().filter(|_| self.plan.output.is_none() || self.args.stamp.is_some());
        let rules: Vec<(&Path, Vec<&PathBuf>)> = match &self.args.stamp {
            None => made()
                .map(|(pack, report)| (&*pack.output, report.trace.files_read.iter().chain(folders()).collect()))
                .collect(),
            Some(_) if !is_whole => Vec::new(),
            Some(stamp) => {
                let line = |(pack, report): (&PackOutcome, &crate::Report)| {
                    format!(
                        "{} {}\n",
                        fingerprint_text(report.details.fingerprint),
                        printable(&pack.output.to_string_lossy())
                    )
                };
                files::write_report(stamp, made().map(line).collect::<String>().as_bytes(), spared())?;
                // With the packs among the inputs, one that is deleted is made again.
                let files = made()
                    .flat_map(|(pack, it)| it.trace.files_read.iter().chain(&it.shared_packs).chain([&pack.output]));
                vec![(stamp, files.chain(folders()).collect::<BTreeSet<_>>().into_iter().collect())]
            }
        };
        match &self.args.depfile {
            Some(path) if !rules.is_empty() => files::write_report(path, &depfile::render(&rules)?, spared()),
            _ => Ok(()),
        }
    }
}

fn texts(paths: &[PathBuf]) -> Value {
    paths.iter().map(|path| path.to_string_lossy()).collect()
}

fn print(pack: &PackOutcome, started: Instant, has_cache_warning: &AtomicBool, terminal: &Terminal) {
    pack.trace().warnings.iter().chain(&pack.trace().notes).for_each(|warning| terminal.warning(warning));
    let report = match &pack.result {
        Ok(report) => report,
        Err(failure) => return failure.errors.iter().for_each(|error| terminal.error(error)),
    };
    if let Some(warning) = report.cache_warning.as_ref().filter(|_| !has_cache_warning.swap(true, Relaxed)) {
        terminal.warning(warning);
    }
    let holds = [(report.meshes, "mesh"), (report.triangles as usize, "triangle"), (report.images, "image")];
    let holds = holds.map(|(count, noun)| counted(count, noun)).join(", ");
    let (size, seconds) = (bytes(report.file_bytes), started.elapsed().as_secs_f64());
    let cached = if report.cache_hits > 0 { format!(" ({} from the cache)", report.cache_hits) } else { String::new() };
    let summary = format!("{}: {holds}, {size} in {seconds:.2} s{cached}", pack.output.display());
    terminal.status(if report.written { "Cooked" } else { "Unchanged" }, &summary);
}

fn pack_json(pack: &PackOutcome) -> Value {
    let report = pack.result.as_ref().ok();
    let warnings = pack.trace().warnings.iter().chain(report.and_then(|report| report.cache_warning.as_ref()));
    json!({
        "input": pack.input.to_string_lossy(),
        "output": pack.output.to_string_lossy(),
        "status": report.map_or("failed", |report| if report.written { "cooked" } else { "unchanged" }),
        "errors": to_json(pack.result.as_ref().err().into_iter().flat_map(|failure| &failure.errors)),
        "warnings": to_json(warnings),
        "notes": to_json(&pack.trace().notes),
        "files_read": texts(&pack.trace().files_read),
        "shared_packs": report.map(|report| texts(&report.shared_packs)),
        "file_bytes": report.map(|report| report.file_bytes),
        "images": report.map(|report| report.images),
        "meshes": report.map(|report| report.meshes),
        "triangles": report.map(|report| report.triangles),
        "images_cooked": report.map(|report| report.images_cooked),
        "meshes_cooked": report.map(|report| report.meshes_cooked),
        "cache_hits": report.map(|report| report.cache_hits),
    })
}
