//! Cooking many sources: which packs to make, making them, and keeping the output folder in order.

pub mod jobs;
pub mod manifest;
pub mod plan;
pub mod records;
pub mod walk;

use std::path::{Path, PathBuf};

use self::plan::Plan;
use self::records::Records;
use crate::{Diagnostic, Error, Options, Report, Trace};

/// What came of cooking a folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FolderReport {
    /// There is one for each source, or one for a bundle.
    pub packs: Vec<PackOutcome>,
    /// The packs that [`Options::prune`] removed.
    pub pruned: Vec<PathBuf>,
    /// Advice on the folder as a whole.
    pub notes: Vec<Diagnostic>,
    /// The errors that belong to no one pack.
    pub errors: Vec<Diagnostic>,
}

/// What came of one source of a folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackOutcome {
    /// The source.
    pub input: PathBuf,
    /// Its pack.
    pub output: PathBuf,
    /// What [`cook`](crate::cook) would return for it.
    pub result: Result<Report, Error>,
}

impl FolderReport {
    /// Whether every pack is in place, and nothing else went wrong.
    pub fn is_ok(&self) -> bool {
        self.errors.is_empty() && self.packs.iter().all(|pack| pack.result.is_ok())
    }
}

/// Cooks each source below the folder `input` into a pack at the same place below `output`, as the program does. A source
/// that fails does not stop the others. Like [`cook`](crate::cook), it reads no `firecook.toml`.
///
/// With a [cache](Options::cache), a pack whose sources and options have not changed is neither cooked nor written.
#[must_use = "it tells whether the cook succeeded"]
pub fn cook_folder(input: impl AsRef<Path>, output: impl AsRef<Path>, options: &Options) -> FolderReport {
    let plan = Plan::new(input.as_ref(), Some(output.as_ref()), options);
    let mut records = Records::load(&plan, options.cache.as_ref());
    let packs = jobs::cook_all(&plan, &Vec::from_iter(&plan.jobs), &mut records, |_, _, _| {});
    let mut report = plan.wrap_up(&packs);
    report.packs = packs;
    report
}

pub fn cook_bundle(folder: &Path, pack: &Path, options: &Options) -> Result<Report, Error> {
    let plan = Plan::new(folder, Some(pack), options);
    let Some(job) = plan.jobs.first() else {
        return Err(Error { errors: plan.errors, trace: Trace { notes: plan.notes, ..Trace::default() } });
    };
    let mut report = job.cook(options, None).result?;
    report.trace.notes.extend(plan.notes);
    Ok(report)
}

impl PackOutcome {
    pub(crate) fn trace(&self) -> &Trace {
        self.result.as_ref().map_or_else(|error| &error.trace, |report| &report.trace)
    }
}
