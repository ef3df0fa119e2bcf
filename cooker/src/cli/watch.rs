//! `--watch`. It polls by path, which works alike on every system and on network drives, and whether an editor saves in
//! place or by renaming.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::args::CookArgs;
use super::batch::{self, Finished, Job, Plan};
use super::terminal::Terminal;
use crate::Progress;
use crate::diagnostic::Errors;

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
    fn of(path: &Path) -> Self {
        path.metadata().map_or(Self::Absent, |found| Self::Present {
            bytes: found.len(),
            modified: found.modified().ok(),
            created: found.created().ok(),
        })
    }
}

type Stamps = BTreeMap<PathBuf, Stamp>;

/// A source as it was last cooked.
struct Watched {
    finished: Finished,
    stamps: Stamps,
    config: Option<PathBuf>,
    known_errors: Errors,
}

/// Returns only when the reader of its JSON has gone, which is no failure.
pub fn run(args: &CookArgs, terminal: &Terminal) -> Result<bool, Errors> {
    let mut options = batch::base_options(args, terminal)?;
    let mut watched: BTreeMap<PathBuf, Watched> = BTreeMap::new();
    let (mut last_seen, mut last_errors) = (Stamps::new(), None);
    loop {
        let (started, started_at) = (Instant::now(), SystemTime::now());
        options.progress = Progress::default();
        let plan = Plan::new(args, &options);
        watched.retain(|source, _| plan.jobs.binary_search_by_key(&source, |job| &job.source).is_ok());
        let own_files = plan.jobs.iter().flat_map(|job| job.config.iter().chain([&job.source]));
        let mut seen = Stamps::new();
        for path in own_files.chain(watched.values().flat_map(|source| source.stamps.keys())) {
            seen.entry(path.clone()).or_insert_with(|| Stamp::of(path));
        }

        // A save is taken to be over when its files look the same twice running.
        let is_due = |job: &&Job| match watched.get(&job.source) {
            None => last_errors.is_none() || last_seen.get(&job.source) == seen.get(&job.source),
            Some(old) => {
                let has_changed = old.stamps.iter().any(|(path, stamp)| seen[path] != *stamp)
                    || (&old.config, &old.known_errors) != (&job.config, &job.known_errors);
                has_changed && old.stamps.keys().all(|path| last_seen.get(path) == seen.get(path))
            }
        };
        let due: Vec<&Job> = plan.jobs.iter().filter(is_due).collect();
        let looking_took = started.elapsed();

        if !due.is_empty() || last_errors.as_ref() != Some(&plan.errors) {
            let now = batch::cook_all(&due, terminal);
            for (job, finished) in due.iter().zip(now.iter().cloned()) {
                let trace = &finished.trace;
                let mut paths =
                    [&trace.files_read[..], &trace.files_missed, std::slice::from_ref(&job.source)].concat();
                // A cook that failed may not have come as far as the file that will mend it.
                paths.extend(
                    watched
                        .remove(&job.source)
                        .filter(|_| finished.result.is_err())
                        .into_iter()
                        .flat_map(|old| old.stamps.into_keys()),
                );
                let stamps = paths
                    .into_iter()
                    .map(|path| (path.clone(), stamp_as_read(&path, &seen, started_at, &finished)))
                    .collect();
                watched.insert(
                    job.source.clone(),
                    Watched { finished, stamps, config: job.config.clone(), known_errors: job.known_errors.clone() },
                );
            }
            let all: Vec<Finished> = watched.values().map(|source| source.finished.clone()).collect();
            terminal.finish(plan.conclude(args, &now, &all, started, terminal));
            terminal.status("Watching", "for changes; Ctrl-C ends it");
        }
        (last_seen, last_errors) = (seen, Some(plan.errors));
        if terminal.has_lost_its_reader() {
            return Ok(true);
        }
        // However large the tree, looking takes at most a tenth of one core.
        std::thread::sleep(PAUSE.max(looking_took * 9));
    }
}

/// A file that is first met during a cook has no stamp from before it. If it is that new, it is cooked once more.
fn stamp_as_read(path: &PathBuf, before: &Stamps, started_at: SystemTime, finished: &Finished) -> Stamp {
    /// File times come from a coarser clock.
    const SLACK: Duration = Duration::from_millis(20);
    before.get(path).cloned().unwrap_or_else(|| match Stamp::of(path) {
        Stamp::Present { modified: Some(modified), .. } if modified + SLACK >= started_at => Stamp::Unknown,
        _ if finished.trace.files_missed.contains(path) => Stamp::Absent,
        stamp => stamp,
    })
}
