//! Finds the files that a scene file names, and imports its models on all cores.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tracing::{Span, debug_span};

use super::line_errors::LineErrors;
use super::parse::{Declaration, SceneFile};
use super::resolve::Links;
use super::size::{self, Footprint};
use crate::diagnostic::{Diagnostic, Errors, Kind, Log, Result, Warnings, quoted};
use crate::import::files::Files;
use crate::import::imported::{ImageBytes, ImportOptions, Imported, SourceImage};
use crate::import::importer::{Importer, Request, Role};
use crate::import::limits::{FREE_BYTES, SceneSize};

pub struct Sources {
    /// Each file that an entity shows, once.
    pub models: Vec<SourceModel>,
    /// For each `Model` line, its position in `models`.
    pub model_of: Vec<Option<usize>>,
    /// The image of each `Texture` line.
    pub textures: Vec<SourceImage>,
    pub sky: Option<SourceImage>,
    /// That the level is too large, and what is wrong in the models' own files.
    pub errors: Errors,
}

pub struct SourceModel {
    pub imported: Imported,
    /// Whether its format says which way is up.
    pub has_up_axis: bool,
}

/// What came of trying to import one file as a model.
enum Attempt {
    Decoded(Box<SourceModel>),
    /// It would decode to much more than its size, so it waits until the whole level is known to be within the limits.
    Deferred(SceneSize),
    Refused(Errors),
    NotAModel,
}

pub fn load(
    request: &Request<'_>,
    file: &SceneFile<'_>,
    links: &[Links],
    files: &mut Files<'_>,
    line_errors: &mut LineErrors,
    warnings: &mut Warnings,
) -> Sources {
    let path = request.path;
    let mut find = |declared: &Declaration<'_>, is_image: bool| {
        let found = files.find(path, &[declared.path.as_ref()?], &declared.line.to_string(), warnings);
        let error = match found {
            Ok(path) => return Some(path),
            Err(error) if is_image => files.missing_image(error, warnings).err()?,
            Err(error) => error,
        };
        line_errors.add(error.kind, declared.line, error.message);
        None
    };
    let named_in = |declared: &Declaration<'_>| (path.to_owned(), declared.line.to_string());
    let textures = file.textures.iter().map(|declared| SourceImage {
        name: declared.name.into(),
        named_in: named_in(declared),
        bytes: find(declared, true).map_or(ImageBytes::Placeholder, ImageBytes::File),
    });
    let textures = textures.collect();
    let sky = file.environment.as_ref();
    let sky = sky.and_then(|declared| Some(SourceImage::from_file(&find(declared, false)?, named_in(declared))));
    let paths: Vec<_> = file.models.iter().map(|model| find(model, false)).collect();

    let (distinct, file_of) = distinct_files(&paths, links);
    let check_size = |footprints: &[Footprint]| {
        let footprint = |links: &Links| Some(footprints[file_of[links.model?]?]);
        let footprints = links.iter().map(|links| footprint(links).unwrap_or_default());
        size::check(file.entities.iter().zip(footprints), request.options.flatten)
    };
    let (attempts, too_large) = import_models(&distinct, request, check_size);

    let mut errors = Vec::from_iter(too_large.map(|error| error.in_file(path)));
    let (mut models, mut outcomes) = (Vec::new(), Vec::new());
    for (attempt, log) in attempts {
        files.log.merge(log);
        outcomes.push(match attempt {
            Attempt::Decoded(model) => {
                models.push(*model);
                Ok(Some(models.len() - 1))
            }
            Attempt::Deferred(_) => Ok(None),
            Attempt::Refused(own_errors) => {
                let kind = own_errors[0].kind;
                errors.extend(own_errors);
                Err((kind, "cannot be cooked; its own errors follow".to_owned()))
            }
            Attempt::NotAModel => {
                let kinds = request.importers.describe(|importer| importer.role != Role::Standalone);
                let cause =
                    format!("is not a {kinds} file; a scene file cannot hold other kinds, or other scene files");
                Err((Kind::Unsupported, cause))
            }
        });
    }
    let model_of = file_of.into_iter().zip(&file.models).map(|(position, declared)| match &outcomes[position?] {
        Ok(model) => *model,
        Err((kind, cause)) => {
            line_errors.add(*kind, declared.line, format!("Model {} {cause}", quoted(declared.name)));
            None
        }
    });
    Sources { model_of: model_of.collect(), models, textures, sky, errors }
}

/// Returns each file that an entity shows, once, and for each `Model` line its position among those.
fn distinct_files<'p>(paths: &'p [Option<PathBuf>], links: &[Links]) -> (Vec<&'p Path>, Vec<Option<usize>>) {
    let mut is_used = vec![false; paths.len()];
    links.iter().filter_map(|links| links.model).for_each(|model| is_used[model] = true);
    let (mut distinct, mut positions) = (Vec::new(), HashMap::new());
    let file_of = paths.iter().zip(is_used).map(|(path, is_used)| {
        let path = path.as_deref().filter(|_| is_used)?;
        Some(*positions.entry(path.canonicalize().unwrap_or_else(|_| path.to_owned())).or_insert_with(|| {
            distinct.push(path);
            distinct.len() - 1
        }))
    });
    let file_of = file_of.collect();
    (distinct, file_of)
}

/// Small files can decode to large models. Those are only planned at first, and are never decoded if the level is refused.
/// A deferred plan is dropped and made again later, since the plans of many large documents would fill memory too.
fn import_models(
    paths: &[&Path],
    level: &Request<'_>,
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
    let (options, parent) = (&ImportOptions { scene: None, ..level.options.clone() }, Span::current());
    let import = |path: &Path, defer_beyond: u64| {
        let _span = debug_span!(parent: &parent, "model", ?path).entered();
        import_model(&Request { path, options, importers: level.importers }, defer_beyond)
    };
    let share = FREE_BYTES / paths.len().max(1) as u64;
    let mut attempts: Vec<_> = paths.par_iter().map(|path| import(path, share)).collect();
    let mut too_large = check(&attempts);

    let is_deferred = |(attempt, _): &(Attempt, Log)| matches!(attempt, Attempt::Deferred(_));
    let is_refused = |(attempt, _): &(Attempt, Log)| matches!(attempt, Attempt::Refused(_) | Attempt::NotAModel);
    if too_large.is_none() && attempts.iter().any(is_deferred) && !attempts.iter().any(is_refused) {
        let deferred = attempts.par_iter_mut().zip(paths).filter(|(attempt, _)| is_deferred(attempt));
        deferred.for_each(|(attempt, path)| *attempt = import(path, u64::MAX));
        too_large = check(&attempts);
    }
    (attempts, too_large)
}

/// A model is deferred if it needs more than `defer_beyond` bytes beyond what its size suggests.
fn import_model(request: &Request<'_>, defer_beyond: u64) -> (Attempt, Log) {
    let mut log = Log::default();
    let Some(&Importer { role: Role::Model { has_up_axis }, plan, .. }) = request.importers.find(request.path) else {
        return (Attempt::NotAModel, log);
    };
    let mut import = || -> Result<Attempt, Errors> {
        let mut files = Files::new(request.options, &mut log).map_err(|error| error.in_file(request.path))?;
        let plan = plan(request, &mut files)?;
        Ok(match plan.budget().filter(|budget| budget.unusual_bytes() > defer_beyond) {
            Some(budget) => Attempt::Deferred(budget.scene_size()),
            None => Attempt::Decoded(Box::new(SourceModel { imported: plan.decode(&mut files)?, has_up_axis })),
        })
    };
    let attempt = import().unwrap_or_else(Attempt::Refused);

    // In a level, a model that only brings lights or cameras is doing its job, and `--scene` does not apply.
    let brings_something = matches!(&attempt, Attempt::Decoded(model)
        if model.imported.content.assets.lights.len() + model.imported.content.assets.cameras.len() > 0);
    log.warnings.take(|kind| kind == Kind::OtherScenes || (kind == Kind::NothingToDraw && brings_something));
    (attempt, log)
}
