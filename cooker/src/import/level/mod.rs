//! Scene files: levels that place models and textures. `docs/scene-files.md` describes them.

mod build;
pub mod bundle;
mod entity;
mod line_errors;
mod look;
mod model;
mod models;
mod parse;
mod parts;
mod place;
mod resolve;
mod size;
mod sources;
mod words;

use self::build::{LevelPlan, Parts, PlannedEntity};
use self::entity::Entity;
use self::line_errors::LineErrors;
use self::resolve::Links;
use super::files::Files;
use super::importer::{Plan, Request};
use crate::diagnostic::{Diagnostic, Errors, Kind, Warnings};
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
    let (links, clips_for) = resolve::link(&file, &mut line_errors);
    let order = resolve::parents_first(&file, &links, &mut line_errors);
    let mut sources = sources::load(request, &file, (&links, &clips_for), files, &mut line_errors, &mut warnings);
    let model_of = |entity: usize| sources.model_of[links[entity].model?];
    let content_of = |entity: usize| Some(&sources.models[model_of(entity)?].imported.content);
    let plan_entity = |(index, entity): (usize, &Entity<'_>)| {
        let (links, errors) = (Links { model: model_of(index), ..links[index] }, &mut line_errors);
        let socket = links.parent.and_then(|parent| {
            parts::socket(entity, &file.entities[parent], content_of(parent).map(|it| &it.scene), errors)
        });
        let own =
            content_of(index).map(|it| (parts::clip(entity, it, errors), parts::hidden(entity, &it.scene, errors)));
        let (clip, hidden) = own.unwrap_or_default();
        PlannedEntity::new(entity, links, Parts { clip, socket, hidden }, file.is_z_up)
    };
    let entities = file.entities.iter().enumerate().map(plan_entity).collect();
    if sources.sky.is_none() && file.entities.iter().all(|entity| entity.model.is_none() && entity.optics.is_none()) {
        warnings.add(Kind::NothingToDraw, "", "no entity has a model, so there is nothing to draw");
    }
    files.log.warnings.merge_from(path, warnings);

    let mut errors = line_errors.into_errors(path);
    errors.append(&mut sources.errors);
    if errors.is_empty() {
        let (path, keeps_unused_clips) = (path.to_owned(), !request.options.drop_unused_clips);
        Ok(Box::new(LevelPlan {
            path,
            entities,
            order,
            sources,
            look: file.look,
            is_z_up: file.is_z_up,
            keeps_unused_clips,
        }))
    } else {
        Err(errors)
    }
}
