//! Finds the files that a scene file names, and imports its models on all cores.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::mistakes::Mistakes;
use super::parse::{Declaration, SceneFile};
use super::resolve::Links;
use super::size::{self, Footprint};
use crate::diagnostic::{Diagnostic, Log, Refusal};
use crate::import::files::Files;
use crate::import::limits::FREE_BYTES;
use crate::import::problem::{Problem, Warnings, quoted};
use crate::import::{self, ImageBytes, ImportOptions, Imported, Loaded, SourceImage};

pub struct Sources {
    /// Each file that an entity shows, once, with whether it is an OBJ.
    pub models: Vec<(Imported, bool)>,
    /// For each `Model` line, its place in `models`.
    pub model_of: Vec<Option<usize>>,
    /// For each `Texture` line.
    pub textures: Vec<ImageBytes>,
    pub sky: Option<SourceImage>,
    /// That the level is too large, and what is wrong in the models' own files.
    pub errors: Vec<Diagnostic>,
}

pub fn load(
    path: &Path,
    file: &SceneFile<'_>,
    links: &[Links],
    options: &ImportOptions,
    files: &mut Files<'_>,
    mistakes: &mut Mistakes,
    warnings: &mut Warnings,
) -> Sources {
    let mut find = |declared: &Declaration<'_>, is_image: bool| {
        let found = files.find(path, &[declared.path.as_ref()?], &declared.line.to_string(), warnings);
        let problem = match found {
            Ok(path) => return Some(path),
            Err(problem) if is_image => files.missing_image(problem, warnings).err()?,
            Err(problem) => problem,
        };
        mistakes.add(declared.line, problem.message);
        None
    };
    let textures =
        file.textures.iter().map(|texture| find(texture, true).map_or(ImageBytes::Placeholder, ImageBytes::File));
    let textures = textures.collect();
    let sky = file
        .environment
        .as_ref()
        .and_then(|declared| Some(import::sky(&find(declared, false)?, (path.to_owned(), declared.line.to_string()))));
    let paths: Vec<_> = file.models.iter().map(|model| find(model, false)).collect();

    let mut is_used = vec![false; paths.len()];
    links.iter().filter_map(|links| links.model).for_each(|model| is_used[model] = true);
    let (mut distinct, mut positions) = (Vec::<&PathBuf>::new(), HashMap::new());
    let file_of = paths.iter().zip(is_used).map(|(path, is_used)| {
        let path = path.as_ref().filter(|_| is_used)?;
        Some(*positions.entry(path.canonicalize().unwrap_or_else(|_| path.clone())).or_insert_with(|| {
            distinct.push(path);
            distinct.len() - 1
        }))
    });
    let file_of: Vec<_> = file_of.collect();
    let check_size = |footprints: &[Footprint]| {
        let footprint = |links: &Links| Some(footprints[file_of[links.model?]?]);
        let footprints = links.iter().map(|links| footprint(links).unwrap_or_default());
        size::check(file.entities.iter().zip(footprints), options.flatten)
    };
    let (results, too_large) = import_models(&distinct, options, check_size);

    let mut errors = Vec::from_iter(too_large.map(|problem| problem.in_file(path)));
    let (mut models, mut outcomes) = (Vec::new(), Vec::new());
    for (path, (result, log)) in distinct.into_iter().zip(results) {
        log.warnings.into_iter().for_each(|(kind, warning)| files.log.warn(&kind, warning));
        files.log.files_read.extend(log.files_read);
        files.log.files_missed.extend(log.files_missed);
        outcomes.push(match result {
            Some(Ok(Loaded::Whole(model))) => {
                models.push((*model, import::extension(path) == "obj"));
                Ok(Some(models.len() - 1))
            }
            Some(Ok(Loaded::Deferred(_))) => Ok(None),
            Some(Err(refusal)) => {
                errors.extend(refusal.0);
                Err("cannot be cooked; its own errors follow")
            }
            None => Err(
                "is not a .gltf, .glb, .vrm or .obj file; a scene file cannot hold other kinds, or other scene files",
            ),
        });
    }
    let model_of = file_of.into_iter().zip(&file.models).map(|(position, declared)| {
        let report = |cause: &&str| mistakes.add(declared.line, format!("Model {} {cause}", quoted(declared.name)));
        outcomes[position?].inspect_err(report).ok()?
    });
    Sources { model_of: model_of.collect(), models, textures, sky, errors }
}

/// `None` for a file that is no model.
type Attempt = (Option<Result<Loaded, Refusal>>, Log);

/// Small files can decode to large models. Those are only measured at first, and stay so if the level is refused.
fn import_models(
    paths: &[&PathBuf],
    options: &ImportOptions,
    check_size: impl Fn(&[Footprint]) -> Result<(), Problem>,
) -> (Vec<Attempt>, Option<Problem>) {
    let check = |attempts: &[Attempt]| {
        let footprints = attempts.iter().map(|(result, _)| match result {
            Some(Ok(Loaded::Whole(model))) => Footprint::of(&model.content),
            Some(Ok(Loaded::Deferred(tables))) => Footprint::planned(*tables),
            _ => Footprint::default(),
        });
        check_size(&footprints.collect::<Vec<_>>()).err()
    };
    let whole = ImportOptions { scene: None, defer_beyond: None, ..options.clone() };
    let wary = ImportOptions { defer_beyond: Some(FREE_BYTES / paths.len().max(1) as u64), ..whole.clone() };
    let mut attempts: Vec<_> = paths.par_iter().map(|path| import_model(path, &wary)).collect();
    let mut too_large = check(&attempts);

    let is_deferred = |(result, _): &Attempt| matches!(result, Some(Ok(Loaded::Deferred(_))));
    let is_refused = |(result, _): &Attempt| !matches!(result, Some(Ok(_)));
    if too_large.is_none() && attempts.iter().any(is_deferred) && !attempts.iter().any(is_refused) {
        let deferred = attempts.par_iter_mut().zip(paths).filter(|(attempt, _)| is_deferred(attempt));
        deferred.for_each(|(attempt, path)| *attempt = import_model(path, &whole));
        too_large = check(&attempts);
    }
    (attempts, too_large)
}

fn import_model(path: &Path, options: &ImportOptions) -> Attempt {
    let mut log = Log::default();
    let result = match Files::new(options, &mut log) {
        Ok(mut files) => import::model(path, options, &mut files),
        Err(problem) => Some(Err(problem.in_file(path).into())),
    };
    // In a level, a model that only brings lights or cameras is doing its job.
    if let Some(Ok(Loaded::Whole(model))) = &result
        && model.content.assets.lights.len() + model.content.assets.cameras.len() > 0
    {
        log.warnings.retain(|(kind, _)| kind != "nothing-to-draw");
    }
    (result, log)
}
