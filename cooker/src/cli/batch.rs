//! Cooking a file or a folder.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf, is_separator};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::args::CookArgs;
use super::config::{self, Config};
use super::outcome::{Outcome, to_json};
use super::terminal::Terminal;
use super::units::{bytes, counted};
use super::{cache, depfile, files, walk};
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::import::IMPORTERS;
use crate::passes::shelf::SHELF;
use crate::{Options, Report, Trace, overwrite};
use serde_json::{Value, json};

/// One pack to make.
pub struct Job {
    pub source: PathBuf,
    pack: PathBuf,
    options: Options,
    /// The file that its settings come from.
    pub config: Option<PathBuf>,
    /// Why it cannot be cooked, where that is known beforehand.
    pub known_errors: Errors,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    is_folder: bool,
    /// The errors that belong to no one job.
    pub errors: Errors,
    skipped_links: Option<Diagnostic>,
}

#[derive(Clone)]
pub struct Finished {
    source: PathBuf,
    pack: PathBuf,
    /// The settings file is among the files read here.
    pub trace: Trace,
    pub result: Result<Report, Errors>,
}

pub fn run(args: &CookArgs, terminal: &Terminal) -> Result<Outcome, Errors> {
    let (started, options) = (Instant::now(), base_options(args, terminal)?);
    let plan = Plan::new(args, &options);
    let finished = cook_all(&plan.jobs.iter().collect::<Vec<_>>(), terminal);
    Ok(plan.conclude(args, &finished, &finished, started, terminal))
}

/// The options that no settings file can change.
pub fn base_options(args: &CookArgs, terminal: &Terminal) -> Result<Options, Diagnostic> {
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

/// Flags win over the settings file.
fn apply_flags(args: &CookArgs, options: &mut Options) {
    options.textures = args.textures.map_or(options.textures, Into::into);
    options.max_texture_size = args.max_texture_size.or(options.max_texture_size);
    options.scene = args.scene.clone().or(options.scene.take());
    options.optimize &= !args.no_optimize;
    options.lods &= !args.no_lods;
    options.flatten |= args.flatten;
    options.placeholders |= args.placeholders;
    options.strict |= args.strict;
}

/// The path is relative to the working folder if the source's is, so that a depfile can be moved with its checkout.
fn nearest_config(source: &Path, root: Option<&Path>) -> Option<PathBuf> {
    let absolute = files::absolute(source);
    let found =
        absolute.ancestors().skip(1).map(|folder| folder.join(config::FILE_NAME)).find(|path| path.is_file())?;
    if root.is_some_and(
        |root| !matches!((root.canonicalize(), found.canonicalize()), (Ok(root), Ok(real)) if real.starts_with(&root)),
    ) {
        return None;
    }
    let inside =
        std::env::current_dir().ok().filter(|_| source.is_relative()).and_then(|here| found.strip_prefix(here).ok());
    Some(inside.unwrap_or(&found).to_owned())
}

impl Plan {
    pub fn new(args: &CookArgs, base: &Options) -> Self {
        let input = args.input.as_deref().unwrap_or(Path::new("."));
        let mut plan = Self { jobs: Vec::new(), is_folder: input.is_dir(), errors: Vec::new(), skipped_links: None };
        let mut configs = BTreeMap::new();
        for (source, pack) in plan.sources_and_packs(input, args) {
            let found = || nearest_config(&source, args.root.as_deref());
            let config = if args.no_config { None } else { args.config.clone().or_else(found) };
            let (mut options, mut known_errors) = (base.clone(), Vec::new());
            match config.as_ref().map(|path| configs.entry(path.clone()).or_insert_with(|| Config::load(path))) {
                Some(Ok(config)) if config.apply(&source, &mut options) && plan.is_folder => continue,
                Some(Err(errors)) => known_errors.clone_from(errors),
                _ => {}
            }
            // The library spares the files that it reads itself.
            if overwrite::is_among(&pack, config.as_deref()) {
                known_errors.push(Diagnostic::about(
                    Kind::Overwrite,
                    &pack,
                    "the pack would overwrite its settings; choose another output",
                ));
            }
            apply_flags(args, &mut options);
            plan.jobs.push(Job { source, pack, options, config, known_errors });
        }
        plan.refuse_clashes();
        plan
    }

    fn sources_and_packs(&mut self, input: &Path, args: &CookArgs) -> Vec<(PathBuf, PathBuf)> {
        if !self.is_folder {
            let beside = input.with_extension("pack");
            let names_a_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(is_separator);
            let pack = match &args.output {
                Some(folder) if names_a_folder(folder) => folder.join(beside.file_name().unwrap_or_default()),
                Some(pack) => pack.clone(),
                None => beside,
            };
            return vec![(input.to_owned(), pack)];
        }
        let output = args.output.as_deref().unwrap_or(input);
        if output.is_file() || (!output.is_dir() && output.extension().is_some_and(|extension| extension == "pack")) {
            self.errors.push(Diagnostic::about(
                Kind::Usage,
                output,
                "a folder cooks into a folder of packs; a .scene file joins models in one",
            ));
            return Vec::new();
        }
        let found = walk::below(input, IMPORTERS.extensions(), args.root.as_deref(), &mut self.errors);
        let sources = found.files;
        self.skipped_links = found.skipped_links;
        if sources.is_empty() && self.errors.is_empty() {
            let message = format!("there is no {} file in this folder", IMPORTERS.describe(|_| true));
            self.errors.push(Diagnostic::about(Kind::NotFound, input, message));
        }
        let pack_of = |source: &Path| output.join(source.strip_prefix(input).unwrap_or(source)).with_extension("pack");
        sources.iter().map(|source| (source.clone(), pack_of(source))).collect()
    }

    /// Names that differ only in letter case clash too, since the packs may be copied to Windows or macOS.
    fn refuse_clashes(&mut self) {
        let mut first_for_pack = HashMap::new();
        for index in 0..self.jobs.len() {
            let first = *first_for_pack.entry(files::caseless(&self.jobs[index].pack)).or_insert(index);
            for (one, other) in [(first, index), (index, first)].into_iter().filter(|_| first != index) {
                let (other, pack) = (self.jobs[other].source.display(), self.jobs[one].pack.display());
                let message = format!("it and {other} would both make {pack}; rename one, or skip it in firecook.toml");
                let clash = Diagnostic::about(Kind::Overwrite, &self.jobs[one].source, message);
                self.jobs[one].known_errors.push(clash);
            }
        }
    }

    /// Writes the depfile for `all` packs, and sums up those that were cooked `now`.
    pub fn conclude(
        &self,
        args: &CookArgs,
        now: &[Finished],
        all: &[Finished],
        started: Instant,
        terminal: &Terminal,
    ) -> Outcome {
        let mut errors = self.errors.clone();
        errors.extend(args.depfile.as_deref().and_then(|path| write_depfile(path, all).err()));
        errors.iter().for_each(|error| terminal.error(error));
        self.skipped_links.iter().for_each(|note| terminal.warning(note));

        let reports = || now.iter().filter_map(|finished| finished.result.as_ref().ok());
        let written = reports().filter(|report| report.written).count();
        let (unchanged, failed) = (reports().count() - written, now.len() - reports().count());
        let (ok, seconds) = (failed == 0 && errors.is_empty(), started.elapsed().as_secs_f64());
        if self.is_folder && !now.is_empty() {
            let warnings = counted(now.iter().map(|finished| finished.trace.warnings.len()).sum(), "warning");
            let counts = format!("{written} cooked, {unchanged} unchanged, {failed} failed, {warnings}");
            terminal.status(if ok { "Finished" } else { "Failed" }, &format!("in {seconds:.2} s: {counts}"));
        }
        let packs: Vec<Value> = now.iter().map(Finished::to_json).collect();
        let json = json!({
            "cooked": written, "unchanged": unchanged, "failed": failed, "seconds": seconds, "errors": to_json(&errors),
            "notes": to_json(&self.skipped_links), "packs": packs,
        });
        Outcome { ok, text: String::new(), json }
    }
}

fn write_depfile(path: &Path, all: &[Finished]) -> Result<(), Diagnostic> {
    let made = all.iter().filter(|finished| finished.result.is_ok());
    let rules: Vec<(&Path, &[PathBuf])> = made.map(|finished| (&*finished.pack, &*finished.trace.files_read)).collect();
    if rules.is_empty() {
        return Ok(());
    }
    let spared = all.iter().flat_map(|one| one.trace.files_read.iter().chain([&one.pack, &one.source]));
    files::write_report(path, &depfile::render(&rules)?, spared.map(PathBuf::as_path))
}

/// Reports each job as it ends, and returns the results in the jobs' order.
pub fn cook_all(jobs: &[&Job], terminal: &Terminal) -> Vec<Finished> {
    let results: Vec<OnceLock<Finished>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let (next, done, has_cache_warning) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    // A mistake in a settings file is printed once, not for each source under it.
    let mut printed = Vec::new();
    for error in jobs.iter().flat_map(|job| &job.known_errors) {
        if !printed.contains(&error) {
            terminal.error(error);
            printed.push(error);
        }
    }
    // Without a cache, this keeps the images of one source for those that have not started yet.
    let _shelf = (jobs.len() > 1).then(|| SHELF.join());
    let take_jobs = || {
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(index) else { break };
            let started = Instant::now();
            let finished = results[index].get_or_init(|| job.cook());
            if job.known_errors.is_empty() {
                finished.print(started, &has_cache_warning, terminal);
            }
            done.fetch_add(1, Relaxed);
        }
    };
    let position = || match jobs {
        [job] => (job.options.progress.done(), job.options.progress.found()),
        _ => (done.load(Relaxed) as u64, jobs.len() as u64),
    };
    // These threads only wait for the pool. Their number bounds the sources in memory, which a parallel loop would not:
    // a worker that waits inside one cook could start another, and then another.
    terminal.with_progress(position, || {
        std::thread::scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(jobs.len()) {
                // If one cannot start, the others do its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, take_jobs);
            }
            take_jobs();
        });
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

impl Job {
    fn cook(&self) -> Finished {
        let cook = AssertUnwindSafe(|| crate::cook(&self.source, &self.pack, &self.options));
        let (mut trace, result) = match self.known_errors.is_empty().then(|| catch_unwind(cook)) {
            None => (Trace::default(), Err(self.known_errors.clone())),
            Some(Ok(Ok(mut report))) => (std::mem::take(&mut report.trace), Ok(report)),
            Some(Ok(Err(error))) => (error.trace, Err(error.errors)),
            Some(Err(_)) => (
                Trace::default(),
                Err(Diagnostic::about(
                    Kind::Bug,
                    &self.source,
                    "a bug in firecook stopped this file; please report it",
                )
                .into()),
            ),
        };
        trace.files_read.extend(self.config.clone());
        Finished { source: self.source.clone(), pack: self.pack.clone(), trace, result }
    }
}

impl Finished {
    fn print(&self, started: Instant, has_cache_warning: &AtomicBool, terminal: &Terminal) {
        self.trace.warnings.iter().chain(&self.trace.notes).for_each(|warning| terminal.warning(warning));
        let report = match &self.result {
            Ok(report) => report,
            Err(errors) => return errors.iter().for_each(|error| terminal.error(error)),
        };
        if let Some(warning) = report.cache_warning.as_ref().filter(|_| !has_cache_warning.swap(true, Relaxed)) {
            terminal.warning(warning);
        }
        let holds = [(report.meshes, "mesh"), (report.triangles as usize, "triangle"), (report.images, "image")];
        let holds = holds.map(|(count, noun)| counted(count, noun)).join(", ");
        let (size, seconds) = (bytes(report.file_bytes), started.elapsed().as_secs_f64());
        let cached =
            if report.cache_hits > 0 { format!(" ({} from the cache)", report.cache_hits) } else { String::new() };
        let summary = format!("{}: {holds}, {size} in {seconds:.2} s{cached}", self.pack.display());
        terminal.status(if report.written { "Cooked" } else { "Unchanged" }, &summary);
    }

    fn to_json(&self) -> Value {
        let report = self.result.as_ref().ok();
        let warnings = self.trace.warnings.iter().chain(report.and_then(|report| report.cache_warning.as_ref()));
        json!({
            "input": self.source.to_string_lossy(),
            "output": self.pack.to_string_lossy(),
            "status": report.map_or("failed", |report| if report.written { "cooked" } else { "unchanged" }),
            "errors": to_json(self.result.as_ref().err().into_iter().flatten()),
            "warnings": to_json(warnings),
            "notes": to_json(&self.trace.notes),
            "files_read": self.trace.files_read.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
            "file_bytes": report.map(|report| report.file_bytes),
            "images": report.map(|report| report.images),
            "meshes": report.map(|report| report.meshes),
            "triangles": report.map(|report| report.triangles),
            "images_cooked": report.map(|report| report.images_cooked),
            "meshes_cooked": report.map(|report| report.meshes_cooked),
            "cache_hits": report.map(|report| report.cache_hits),
        })
    }
}
