//! `--watch`. It polls by path, which works alike on every system and on network drives, and whether an editor saves in
//! place or by renaming.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::args::CookArgs;
use super::batch::{self, Round};
use super::config::workspace::Workspace;
use super::terminal::Terminal;
use crate::diagnostic::Errors;
use crate::folder::jobs::Job;
use crate::folder::records::Records;
use crate::import::listings::Listings;
use crate::{PackOutcome, Progress, Trace};

const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, PartialEq)]
enum Stamp {
    Absent,
    Present {
        bytes: u64,
        modified: Option<SystemTime>,
        created: Option<SystemTime>,
    },
    /// It may have changed after it was read.
    Unknown,
}

impl Stamp {
    /// A cook finds a file in any letter case, so a file that is missed can arrive in any.
    fn of(path: &Path, listings: &mut Listings) -> Self {
        let found = path.metadata().ok().or_else(|| listings.stand_in(path)?.metadata().ok());
        found.map_or(Self::Absent, |found| Self::Present {
            bytes: found.len(),
            modified: found.modified().ok(),
            created: found.created().ok(),
        })
    }
}

type Stamps = BTreeMap<PathBuf, Stamp>;

/// What a job is asked, as far as that can change while its files stay as they are.
type Brief = (Vec<PathBuf>, Errors);

fn brief(job: &Job) -> Brief {
    (own_files(job).chain([&job.pack]).cloned().collect(), job.known_errors.clone())
}

fn own_files(job: &Job) -> impl Iterator<Item = &PathBuf> {
    job.sources().into_iter().chain(&job.configs)
}

/// A source as it was last cooked.
struct Watched {
    outcome: PackOutcome,
    stamps: Stamps,
    brief: Brief,
}

/// Returns only when the reader of its JSON has gone, which is no failure.
pub fn run(args: &CookArgs, terminal: &Terminal) -> Result<bool, Errors> {
    let mut options = batch::base_options(args, terminal)?;
    let mut watched: BTreeMap<PathBuf, Watched> = BTreeMap::new();
    let (mut last_seen, mut last_errors, mut records) = (Stamps::new(), None, None);
    loop {
        options.progress = Progress::default();
        let workspace = Workspace::new(args, &options);
        let round = Round::new(args, &workspace, terminal);
        let (plan, sources_before) = (&round.plan, watched.len());
        watched.retain(|source, _| plan.jobs.binary_search_by_key(&source, |job| &job.source).is_ok());
        let (mut seen, mut listings) = (Stamps::new(), Listings::default());
        for path in plan.jobs.iter().flat_map(own_files).chain(watched.values().flat_map(|source| source.stamps.keys()))
        {
            seen.entry(path.clone()).or_insert_with(|| Stamp::of(path, &mut listings));
        }

        // A save is taken to be over when its files look the same twice running.
        let is_at_rest = |path: &PathBuf| last_seen.get(path) == seen.get(path);
        let is_due = |job: &Job| match watched.get(&job.source) {
            None => last_errors.is_none() || job.sources().into_iter().all(is_at_rest),
            Some(old) => {
                let has_changed =
                    old.stamps.iter().any(|(path, stamp)| seen[path] != *stamp) || old.brief != brief(job);
                has_changed && old.stamps.keys().chain(job.sources()).all(is_at_rest)
            }
        };
        let due: BTreeSet<&PathBuf> = plan.jobs.iter().filter(|job| is_due(job)).map(|job| &job.source).collect();
        let looking_took = round.started.elapsed();

        // Which images are shared depends on every source. The records spare the packs that stay as they are.
        let (is_shared, is_pruned) = (plan.settings.options.share, plan.settings.options.prune);
        let misses_a_source = watched.len() < sources_before && (is_shared || is_pruned);
        if !due.is_empty() || misses_a_source || last_errors.as_ref() != Some(&plan.errors) {
            let jobs: Vec<&Job> = plan.jobs.iter().filter(|job| is_shared || due.contains(&job.source)).collect();
            let is_news = |job: &Job, outcome: &PackOutcome| {
                due.contains(&job.source) || outcome.result.as_ref().map_or(true, |report| report.written)
            };
            let records =
                records.get_or_insert_with(|| Records::load(plan, options.cache.as_ref()).kept_in_memory(is_shared));
            let mut now = Vec::new();
            for (job, outcome) in jobs.iter().zip(round.cook(&jobs, records, is_news)) {
                let trace = outcome.trace();
                // A cook that failed may not have come as far as the file that will mend it.
                let earlier = watched.remove(&job.source).filter(|_| outcome.result.is_err());
                let paths = trace.files_read.iter().chain(&trace.files_missed).chain(job.sources());
                let paths = paths.chain(earlier.iter().flat_map(|old| old.stamps.keys()));
                let mut stamp = |path| stamp_as_read(path, &seen, plan.started, &outcome, &mut listings);
                let stamps = paths.map(|path| (path.clone(), stamp(path))).collect();
                now.extend(is_news(job, &outcome).then(|| outcome.clone()));
                watched.insert(job.source.clone(), Watched { outcome, stamps, brief: brief(job) });
            }
            let all: Vec<PackOutcome> = watched.values().map(|source| source.outcome.clone()).collect();
            terminal.finish(round.conclude(&now, &all));
            terminal.status("Watching", "for changes; Ctrl-C ends it");
        }
        (last_seen, last_errors) = (seen, Some(plan.errors.clone()));
        if terminal.has_lost_its_reader() {
            return Ok(true);
        }
        // However large the tree, looking takes at most a tenth of one core.
        std::thread::sleep(PAUSE.max(looking_took * 9));
    }
}

/// A file that is first met during a cook has no stamp from before it. If it is that new, it is cooked once more.
fn stamp_as_read(
    path: &PathBuf,
    before: &Stamps,
    started_at: SystemTime,
    outcome: &PackOutcome,
    listings: &mut Listings,
) -> Stamp {
    /// File times come from a coarser clock.
    const SLACK: Duration = Duration::from_millis(20);
    let Trace { files_read, files_missed, .. } = outcome.trace();
    before.get(path).cloned().unwrap_or_else(|| match Stamp::of(path, listings) {
        Stamp::Present { modified: Some(modified), .. } if modified + SLACK >= started_at => Stamp::Unknown,
        _ if files_missed.contains(path) && !listings.stand_in(path).is_some_and(|it| files_read.contains(&it)) => {
            Stamp::Absent
        }
        stamp => stamp,
    })
}
