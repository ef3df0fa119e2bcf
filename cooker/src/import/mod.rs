//! Source files become [`SceneContent`](firepack::SceneContent). No type of a parser leaves this module.

mod files;
mod gltf;
mod imported;
mod importer;
mod level;
pub mod limits;
mod normals;
mod obj;
pub mod picture;
mod sky;
pub mod survey;
#[cfg(test)]
mod tests;

use std::path::Path;

use tracing::debug_span;

use self::files::Files;
pub use self::imported::{ImageBytes, ImportOptions, Imported, SourceImage};
pub use self::importer::has_extension;
use self::importer::{Importer, Importers, Request, Role};
use crate::diagnostic::{Diagnostic, Errors, Kind, Log};

/// Every kind of source. Folder cooking, the overwrite guard, budgets, the help and all messages read this table, so a
/// new format is one row here and a module beside the others.
pub const IMPORTERS: Importers = Importers(&[
    Importer {
        extensions: &["gltf", "glb", "vrm"],
        companions: &["bin"],
        role: Role::Model { has_up_axis: true },
        plan: gltf::plan,
    },
    Importer { extensions: &["obj"], companions: &["mtl"], role: Role::Model { has_up_axis: false }, plan: obj::plan },
    Importer { extensions: &["scene"], companions: &[], role: Role::Standalone, plan: level::plan },
    Importer { extensions: &["hdr"], companions: &[], role: Role::Standalone, plan: sky::plan },
]);

/// Reads a source of any kind. What it returns passes [`SceneContent::check`](firepack::SceneContent::check).
pub fn import(path: &Path, options: &ImportOptions, log: &mut Log) -> Result<Imported, Errors> {
    let mut files = Files::new(options, log).map_err(|error| error.in_file(path))?;
    files.admit(path).map_err(|error| error.in_file(path))?;
    let Some(importer) = IMPORTERS.find(path) else {
        let message = format!("this kind of file is not supported; give a {} file", IMPORTERS.describe(|_| true));
        return Err(Diagnostic::about(Kind::Unsupported, path, message).into());
    };
    let request = Request { path, options, importers: IMPORTERS };
    let plan = debug_span!("plan").in_scope(|| (importer.plan)(&request, &mut files))?;
    debug_span!("decode").in_scope(|| plan.decode(&mut files))
}
