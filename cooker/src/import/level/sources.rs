//! Finds the files that a scene file names, and imports its models on all cores.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::mistakes::Mistakes;
use super::parse::{Declaration, SceneFile};
use super::resolve::Links;
use crate::diagnostic::{Diagnostic, Log, Refusal};
use crate::import::files::Files;
use crate::import::problem::{Warnings, quoted};
use crate::import::{self, ImageBytes, ImportOptions, Imported, SourceImage};

pub struct Sources {
    /// Each file that an entity shows, once, with whether it is an OBJ.
    pub models: Vec<(Imported, bool)>,
    /// For each `Model` line, its place in `models`.
    pub model_of: Vec<Option<usize>>,
    /// For each `Texture` line.
    pub textures: Vec<ImageBytes>,
    pub sky: Option<SourceImage>,
    /// What is wrong in the models' own files.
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
    let results: Vec<_> = distinct.par_iter().map(|path| import_model(path, options)).collect();

    let (mut models, mut errors, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
    for (path, (result, log)) in distinct.into_iter().zip(results) {
        log.warnings.into_iter().for_each(|(kind, warning)| files.log.warn(&kind, warning));
        files.log.files_read.extend(log.files_read);
        files.log.files_missed.extend(log.files_missed);
        outcomes.push(match result {
            Some(Ok(model)) => {
                models.push((model, import::extension(path) == "obj"));
                Ok(models.len() - 1)
            }
            Some(Err(refusal)) => {
                errors.extend(refusal.0);
                Err("cannot be cooked; its own errors follow")
            }
            None => {
                Err("is not a .gltf, .glb or .obj file; a scene file cannot hold other kinds, or other scene files")
            }
        });
    }
    let model_of = file_of.into_iter().zip(&file.models).map(|(position, declared)| {
        let report = |cause: &&str| mistakes.add(declared.line, format!("Model {} {cause}", quoted(declared.name)));
        outcomes[position?].inspect_err(report).ok()
    });
    Sources { model_of: model_of.collect(), models, textures, sky, errors }
}

fn import_model(path: &Path, options: &ImportOptions) -> (Option<Result<Imported, Refusal>>, Log) {
    let mut log = Log::default();
    let result = match Files::new(options, &mut log) {
        Ok(mut files) => import::model(path, None, &mut files),
        Err(problem) => Some(Err(problem.in_file(path).into())),
    };
    // In a level, a model that only brings lights or cameras is doing its job.
    if let Some(Ok(Imported { content, .. })) = &result
        && content.assets.lights.len() + content.assets.cameras.len() > 0
    {
        log.warnings.retain(|(kind, _)| kind != "nothing-to-draw");
    }
    (result, log)
}
