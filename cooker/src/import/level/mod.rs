//! Scene files: levels that place models and textures. `docs/scene-files.md` describes them.

mod build;
pub mod bundle;
mod line_errors;
mod model;
mod models;
mod parse;
mod resolve;
mod size;
mod sources;

use self::build::{LevelPlan, PlannedEntity};
use self::line_errors::LineErrors;
use self::parse::Entity;
use self::resolve::Links;
use super::files::Files;
use super::imported::Imported;
use super::importer::{Plan, Request};
use crate::diagnostic::{Diagnostic, Errors, Kind, Warnings, quoted};
use crate::text;

/// The models are imported here, since their clips and sizes must be known. What is left for later is placing them, which
/// multiplies their nodes.
pub fn plan(request: &Request<'_>, files: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    let path = request.path;
    let bytes = files.read(path, "").map_err(|error| error.in_file(path))?;
    let text = text::decode(&bytes).text;
    // An interrupted save leaves no bytes, or only zeros, and must not replace the level's pack with an empty one.
    if text.chars().all(text::is_blank) {
        let message = "it is empty, as after an interrupted save; save it again, or add an `Entity` line";
        return Err(Diagnostic::about(Kind::Damaged, path, message).into());
    }
    let (mut line_errors, mut warnings) = (LineErrors::default(), Warnings::default());
    let file = parse::parse(&text, &mut line_errors, &mut warnings);
    let links = resolve::link(&file, &mut line_errors);
    let order = resolve::parents_first(&file, &links, &mut line_errors);
    let mut sources = sources::load(request, &file, &links, files, &mut line_errors, &mut warnings);
    let plan_entity = |(entity, links): (&Entity<'_>, &Links)| {
        let model = links.model.and_then(|line| sources.model_of[line]);
        let clip = model.and_then(|model| find_clip(entity, &sources.models[model].imported, &mut line_errors));
        PlannedEntity::new(entity, Links { model, ..*links }, clip, file.is_z_up)
    };
    let entities = file.entities.iter().zip(&links).map(plan_entity).collect();
    if sources.sky.is_none() && file.entities.iter().all(|entity| entity.model.is_none()) {
        warnings.add(Kind::NothingToDraw, "", "no entity has a model, so there is nothing to draw");
    }
    files.log.warnings.merge_from(path, warnings);

    let mut errors = line_errors.into_errors(path);
    errors.append(&mut sources.errors);
    if errors.is_empty() {
        Ok(Box::new(LevelPlan { entities, order, sources, is_z_up: file.is_z_up }))
    } else {
        Err(errors)
    }
}

/// Finds the clip that an entity plays, by its name or else by its index.
fn find_clip(entity: &Entity<'_>, model: &Imported, line_errors: &mut LineErrors) -> Option<usize> {
    let (wanted, clips) = (entity.animation?, &model.content.animations.clips);
    let by_index = || wanted.parse().ok().filter(|&index: &usize| index < clips.len());
    let found = clips.iter().position(|clip| clip.name == wanted).or_else(by_index);
    if found.is_none() && !wanted.eq_ignore_ascii_case("none") {
        let names = clips.iter().map(|clip| &*clip.name).filter(|name| !name.is_empty());
        let hint = match clips.len() {
            0 => "; it has none at all".to_owned(),
            count if names.clone().next().is_none() => format!("; give an index from 0 to {}", count - 1),
            _ => line_errors.suggest(wanted, names),
        };
        let model = quoted(entity.model.unwrap_or_default());
        line_errors.add(
            Kind::NotFound,
            entity.line,
            format!("Model {model} has no animation {}{hint}", quoted(wanted)),
        );
    }
    found
}
