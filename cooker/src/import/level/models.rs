//! Imports the models of a level or a bundle on all cores.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use tracing::{Span, debug_span};

use super::size::Footprint;
use crate::Options;
use crate::diagnostic::{Diagnostic, Errors, Log, Result};
use crate::import::assembly;
use crate::import::files::Files;
use crate::import::imported::Imported;
use crate::import::importer::{Request, Role};
use crate::import::limits::{FREE_BYTES, SceneSize};
use crate::passes::{flatten, images, materials};

pub struct Wanted<'a> {
    pub path: &'a Path,
    /// The files of its `Clips` lines.
    pub clips: &'a [PathBuf],
    /// What its render objects name as their model.
    pub name: Arc<str>,
    /// Its options, if those are not the pack's.
    pub own_options: Option<Arc<Options>>,
}

pub struct SourceModel {
    pub imported: Imported,
    pub name: Arc<str>,
    pub own_options: Option<Arc<Options>>,
    /// Whether its format says which way is up.
    pub has_up_axis: bool,
}

/// What came of trying to import one file as a model.
pub enum Attempt {
    Decoded(Box<SourceModel>),
    /// It would decode to much more than its size, so it waits until the whole is known to be within the limits.
    Deferred(SceneSize),
    Refused(Errors),
    NotAModel,
}

/// Small files can decode to large models. Those are only planned at first, and are never decoded if the whole is refused.
/// A deferred plan is dropped and made again later, since the plans of many large documents would fill memory too.
pub fn import_all(
    wanted: &[Wanted<'_>],
    whole: &Request<'_>,
    accepts: fn(Role) -> bool,
    check_size: impl Fn(&[Footprint]) -> Result<()>,
) -> (Vec<(Attempt, Log)>, Option<Diagnostic>) {
    let check = |attempts: &[(Attempt, Log)]| {
        let footprints = attempts.iter().map(|(attempt, _)| match attempt {
            Attempt::Decoded(model) => Footprint::of(&model.imported.content),
            Attempt::Deferred(size) => Footprint::planned(*size),
            Attempt::Refused(_) | Attempt::NotAModel => Footprint::default(),
        });
        check_size(&footprints.collect::<Vec<_>>()).err()
    };
    let parent = Span::current();
    let import = |wanted: &Wanted<'_>, defer_beyond: u64| {
        let _span = debug_span!(parent: &parent, "model", path = ?wanted.path).entered();
        let mut log = Log::default();
        (import_one(wanted, whole, accepts, defer_beyond, &mut log).unwrap_or_else(Attempt::Refused), log)
    };
    let share = FREE_BYTES / wanted.len().max(1) as u64;
    let mut attempts: Vec<_> = wanted.par_iter().map(|wanted| import(wanted, share)).collect();
    let mut too_large = check(&attempts);

    let is_deferred = |(attempt, _): &(Attempt, Log)| matches!(attempt, Attempt::Deferred(_));
    let is_refused = |(attempt, _): &(Attempt, Log)| matches!(attempt, Attempt::Refused(_) | Attempt::NotAModel);
    if too_large.is_none() && attempts.iter().any(is_deferred) && !attempts.iter().any(is_refused) {
        let deferred = attempts.par_iter_mut().zip(wanted).filter(|(attempt, _)| is_deferred(attempt));
        deferred.for_each(|(attempt, wanted)| *attempt = import(wanted, u64::MAX));
        too_large = check(&attempts);
    }
    (attempts, too_large)
}

/// A model is deferred if it needs more than `defer_beyond` bytes beyond what its size suggests.
fn import_one(
    wanted: &Wanted<'_>,
    whole: &Request<'_>,
    accepts: fn(Role) -> bool,
    defer_beyond: u64,
    log: &mut Log,
) -> Result<Attempt, Errors> {
    let (path, options) = (wanted.path, wanted.own_options.as_deref().unwrap_or(whole.options));
    let Some(importer) = whole.importers.find(path).filter(|importer| accepts(importer.role)) else {
        return Ok(Attempt::NotAModel);
    };
    let mut files = Files::new(options, log).map_err(|error| error.in_file(path))?;
    files.admit(path).map_err(|error| error.in_file(path))?;
    let request = Request { path, options, ..*whole };
    let plan = (importer.plan)(&request, &mut files)?;
    if let Some(budget) = plan.budget().filter(|budget| budget.unusual_bytes() > defer_beyond) {
        return Ok(Attempt::Deferred(budget.scene_size()));
    }
    let mut imported = plan.decode(&mut files)?;
    assembly::complete(&request, wanted.clips, &mut imported, &mut files)?;
    // The models of a bundle lie on top of one another, so each is flattened by itself.
    if options.flatten && !whole.options.flatten {
        images::use_first_of_equal(&mut imported, options);
        materials::merge_equal(&mut imported.content);
        flatten::flatten(&mut imported.content, &imported.own_options).map_err(|error| error.in_file(path))?;
    }
    let has_up_axis = importer.role != Role::Model { has_up_axis: false };
    let (name, own_options) = (Arc::clone(&wanted.name), wanted.own_options.clone());
    Ok(Attempt::Decoded(Box::new(SourceModel { imported, name, own_options, has_up_axis })))
}
