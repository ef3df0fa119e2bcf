//! What the settings make of a model once it is decoded, whatever its format: conventions, added clips and their rules.

use std::path::PathBuf;

use tracing::debug_span;

use super::files::Files;
use super::imported::Imported;
use super::importer::Request;
use super::{character, conventions};
use crate::diagnostic::Errors;

/// `more_clips` are the files of a level's `Clips` lines.
pub fn complete(
    request: &Request<'_>,
    more_clips: &[PathBuf],
    imported: &mut Imported,
    files: &mut Files<'_>,
) -> Result<(), Errors> {
    let Request { path, options, importers, .. } = *request;
    if importers.find(path).is_none_or(|importer| !importer.is_model()) {
        return Ok(());
    }
    let _span = debug_span!("assemble").entered();
    files.reporting(path, |_, warnings| {
        conventions::follow(imported, options, warnings);
        Ok(())
    })?;
    let clip_files: Vec<&PathBuf> = options.clips.iter().chain(more_clips).collect();
    character::add_clips(request, &clip_files, &mut imported.content, files.log)?;
    files.reporting(path, |_, warnings| Ok(character::follow_rules(path, &options.clip_rules, imported, warnings)?))
}
