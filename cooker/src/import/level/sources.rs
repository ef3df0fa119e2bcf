//! Finds the files that a scene file names, and imports its models.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::line_errors::LineErrors;
use super::models::{self, Attempt, SourceModel, Wanted};
use super::parse::{Declaration, SceneFile};
use super::resolve::Links;
use super::size::{self, Footprint};
use crate::diagnostic::{Diagnostic, Errors, Kind, Log, Warnings, quoted};
use crate::import::files::Files;
use crate::import::imported::{ImageBytes, SourceImage};
use crate::import::importer::{Request, Role};
use crate::{Options, paths};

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

pub fn load(
    request: &Request<'_>,
    file: &SceneFile<'_>,
    (links, clips_for): (&[Links], &[Option<usize>]),
    files: &mut Files<'_>,
    line_errors: &mut LineErrors,
    warnings: &mut Warnings,
) -> Sources {
    let path = request.path;
    let mut find = |declared: &Declaration<'_>, is_image: bool| {
        let found = files.find(path, &[declared.path.as_ref()?], &declared.line.to_string(), warnings);
        if declared.is_unquoted && (found.is_ok() || declared.stray_key.is_none()) {
            warnings.add(Kind::UnquotedPath, declared.line, "the words are read as one path; put it in quotes");
        }
        let found = found.map_err(|error| match &declared.stray_key {
            Some(message) if error.kind == Kind::NotFound => Diagnostic::new(Kind::Syntax, declared.line, message),
            _ => error,
        });
        let error = match found {
            Ok(path) => return Some(path),
            Err(error) if is_image => files.missing_image(error, warnings).err()?,
            Err(error) => error,
        };
        line_errors.add(error.kind, declared.line, error.message);
        None
    };
    let named_in = |declared: &Declaration<'_>| (path.to_owned(), declared.line.to_string());
    let textures = file.textures.iter().map(|declared| {
        let bytes = find(declared, true).map_or(ImageBytes::Placeholder, ImageBytes::File);
        SourceImage::new(declared.name.into(), named_in(declared), bytes)
    });
    let textures = textures.collect();
    let sky = file.environment.as_ref();
    let sky = sky.and_then(|declared| Some(SourceImage::from_file(&find(declared, false)?, named_in(declared))));
    let paths: Vec<_> = file.models.iter().map(|model| find(model, false)).collect();

    let mut clip_files = vec![Vec::new(); paths.len()];
    for (declared, model) in file.clips.iter().zip(clips_for) {
        find(declared, false).zip(*model).into_iter().for_each(|(path, model)| clip_files[model].push(path));
    }
    if let Some(first) = request.options.clips.first() {
        let message =
            format_args!("a level's models get clips from its own lines; write `Clips MODEL {}`", first.display());
        warnings.add(Kind::ClipSetting, "", message);
    }

    let (distinct, file_of) = distinct_files(&paths, &clip_files, links);
    let check_size = |footprints: &[Footprint]| {
        let footprint = |links: &Links| Some(footprints[file_of[links.model?]?]);
        let footprints = links.iter().map(|links| footprint(links).unwrap_or_default());
        size::check(file.entities.iter().zip(footprints), request.options)
    };
    let (options, mut errors) = (&Options { scene: None, clips: Vec::new(), ..request.options.clone() }, Vec::new());
    let wanted = distinct.iter().map(|&(model, clips)| {
        let own_options =
            request.project.options_in_level(model, path, options, files.log).unwrap_or_else(|mistakes| {
                errors.extend(mistakes.into_iter().filter(|it| !errors.contains(it)).collect::<Vec<_>>());
                None
            });
        let name = paths::slashed(&paths::relative(model, &path.with_file_name(".")));
        Wanted { path: model, clips, name: name.into(), own_options: own_options.map(Arc::new) }
    });
    let wanted: Vec<_> = wanted.collect();
    let is_model = |role| role != Role::Standalone;
    let (attempts, too_large) = models::import_all(&wanted, &Request { options, ..*request }, is_model, check_size);

    errors.extend(too_large.map(|error| error.in_file(path)));
    let (mut models, mut outcomes) = (Vec::new(), Vec::new());
    for (attempt, mut log) in attempts {
        drop_advice_for_models_alone(&attempt, &mut log);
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
                let kinds = request.importers.describe(|importer| importer.is_model());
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

type WithClips<'p> = (&'p Path, &'p [PathBuf]);

/// Returns each file that an entity shows, once for each list of clips that it is given, and for each `Model` line its
/// position among those.
fn distinct_files<'p>(
    paths: &'p [Option<PathBuf>],
    clips: &'p [Vec<PathBuf>],
    links: &[Links],
) -> (Vec<WithClips<'p>>, Vec<Option<usize>>) {
    let mut is_used = vec![false; paths.len()];
    links.iter().filter_map(|links| links.model).for_each(|model| is_used[model] = true);
    let (mut distinct, mut positions) = (Vec::new(), HashMap::new());
    let file_of = paths.iter().zip(clips).zip(is_used).map(|((path, clips), is_used)| {
        let path = path.as_deref().filter(|_| is_used)?;
        Some(*positions.entry((path.canonicalize().unwrap_or_else(|_| path.to_owned()), clips)).or_insert_with(|| {
            distinct.push((path, &clips[..]));
            distinct.len() - 1
        }))
    });
    let file_of = file_of.collect();
    (distinct, file_of)
}

/// In a level, a model that only brings lights or cameras is doing its job, and `--scene` does not apply.
fn drop_advice_for_models_alone(attempt: &Attempt, log: &mut Log) {
    let brings_something = matches!(attempt, Attempt::Decoded(model)
        if model.imported.content.assets.lights.len() + model.imported.content.assets.cameras.len() > 0);
    log.warnings.take(|kind| kind == Kind::OtherScenes || (kind == Kind::NothingToDraw && brings_something));
}
