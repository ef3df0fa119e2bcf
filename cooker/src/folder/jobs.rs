//! Making a plan's packs, several at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;

use super::PackOutcome;
use super::plan::Plan;
use super::records::{Record, Records};
use crate::cache::Key;
use crate::cook::Task;
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::import::Member;
use crate::passes::shelf::SHELF;
use crate::project::Project;
use crate::sharing::Sharing;
use crate::{Compression, Error, Options, Report, Trace};

/// One pack to make.
pub struct Job {
    /// For a bundle, this is the folder.
    pub source: PathBuf,
    pub pack: PathBuf,
    pub options: Options,
    /// The files that its settings come from.
    pub configs: Vec<PathBuf>,
    /// Why it cannot be cooked, where that is known beforehand.
    pub known_errors: Errors,
    /// The sources of a bundle.
    pub members: Option<Vec<Member>>,
}

impl Job {
    /// The files that it is asked to cook.
    #[cfg(feature = "cli")]
    pub fn sources(&self) -> Vec<&PathBuf> {
        self.members.as_ref().map_or_else(|| vec![&self.source], |members| members.iter().map(|it| &it.path).collect())
    }

    /// The hash of all that it is asked, apart from what is in its files.
    fn key(&self, project: &dyn Project, shared_compression: Option<Compression>) -> Key {
        let members: Vec<_> = self.members.iter().flatten().map(|it| (&it.path, it.options.identity())).collect();
        Key::of((
            &self.source,
            &self.pack,
            self.options.identity(),
            project.identity(),
            &self.configs,
            members,
            shared_compression,
        ))
    }

    fn task<'a>(&'a self, project: &'a dyn Project) -> Task<'a> {
        Task {
            source: &self.source,
            pack: &self.pack,
            options: &self.options,
            members: self.members.as_deref(),
            project,
        }
    }

    /// The settings files are among the files that it reports as read.
    pub fn cook(&self, project: &dyn Project, sharing: Option<&Sharing>) -> PackOutcome {
        let cook = AssertUnwindSafe(|| self.task(project).cook(sharing));
        let failure = |errors| Err(Error { errors, trace: Trace::default() });
        let mut result = match self.known_errors.is_empty().then(|| catch_unwind(cook)) {
            None => failure(self.known_errors.clone()),
            Some(Ok(result)) => result,
            Some(Err(_)) => {
                let message = "a bug in firecook stopped this file; please report it";
                failure(Diagnostic::about(Kind::Bug, &self.source, message).into())
            }
        };
        let read = &mut result.as_mut().map_or_else(|error| &mut error.trace, |report| &mut report.trace).files_read;
        read.retain(|path| !self.configs.contains(path));
        read.extend_from_slice(&self.configs);
        self.outcome(result)
    }

    fn outcome(&self, result: Result<Report, Error>) -> PackOutcome {
        PackOutcome { input: self.source.clone(), output: self.pack.clone(), result }
    }
}

/// Tells `on_done` of each job as it ends, with the time of its start, and returns the outcomes in the jobs' order. Where
/// images are shared, `jobs` must be all of the plan's.
pub fn cook_all(
    plan: &Plan<'_>,
    jobs: &[&Job],
    records: &mut Records,
    on_done: impl Fn(&Job, &PackOutcome, Instant) + Sync,
) -> Vec<PackOutcome> {
    // A shared pack has one form for all its users, so it is compressed as much as any of them.
    let compression = plan.jobs.iter().map(|job| job.options.compress).max();
    let shared_output = plan.output.as_deref().zip(compression).filter(|_| plan.settings.options.share);
    let recall = |job: &&Job| {
        let key = job.key(plan.project, shared_output.map(|(_, compression)| compression));
        (key, records.recall(key).filter(|_| job.known_errors.is_empty()))
    };
    let (keys, mut recalled): (Vec<Key>, Vec<Option<Report>>) = jobs.par_iter().map(recall).unzip();
    if recalled.iter().any(Option::is_none) {
        records.wait_for_a_later_tick(plan.started);
    }

    let sharing = shared_output.map(|(output, compression)| {
        let uses = in_parallel(jobs.len(), |index| match (&recalled[index], jobs[index]) {
            (Some(report), _) => report.details.images.iter().map(|image| image.key).collect(),
            (None, job) if job.known_errors.is_empty() => {
                catch_unwind(AssertUnwindSafe(|| job.task(plan.project).image_keys()))
                    .ok()
                    .flatten()
                    .unwrap_or_default()
            }
            (None, _) => Default::default(),
        });
        Sharing::new(output, compression, uses.into_iter().flatten())
    });
    // A pack changes with its neighbours when one of its images gains a second user, or loses it.
    for (report, sharing) in recalled.iter_mut().zip(sharing.iter().cycle()) {
        report.take_if(|report| {
            report.details.images.iter().any(|image| image.is_shared != sharing.is_shared(image.key))
        });
    }

    // Without a cache, this keeps the images of one source for those that have not started yet.
    let _shelf = (jobs.len() > 1).then(|| SHELF.join());
    let ended = in_parallel(jobs.len(), |index| {
        let (job, started) = (jobs[index], Instant::now());
        let (outcome, record) = match &recalled[index] {
            Some(report) => (job.outcome(Ok(report.clone())), None),
            None => {
                let outcome = job.cook(plan.project, sharing.as_ref());
                let report = outcome.result.as_ref().ok().filter(|_| records.is_kept());
                let record = report.and_then(|report| Record::new(keys[index], &job.pack, report, plan.started));
                (outcome, record)
            }
        };
        on_done(job, &outcome, started);
        (outcome, record)
    });
    let (outcomes, new_records): (Vec<_>, Vec<_>) = ended.into_iter().unzip();
    let current = (jobs.len() == plan.jobs.len()).then_some(&keys[..]);
    records.update(new_records.into_iter().flatten().collect(), current);
    outcomes
}

/// These threads only wait for the pool. Their number bounds the sources in memory, which a parallel loop would not: a
/// worker that waits inside one cook could start another, and then another.
fn in_parallel<T: Send + Sync>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (results, next): (Vec<OnceLock<T>>, _) = ((0..count).map(|_| OnceLock::new()).collect(), AtomicUsize::new(0));
    let take_jobs = || {
        for index in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|index| *index < count) {
            results[index].get_or_init(|| work(index));
        }
    };
    // A worker that waited for other threads could be the one that their cooks need.
    let threads = if rayon::current_thread_index().is_none() { rayon::current_num_threads().min(count) } else { 1 };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If one cannot start, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, take_jobs);
        }
        take_jobs();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
