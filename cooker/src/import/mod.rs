//! Source files become [`SceneContent`](firepack::SceneContent). No type of a parser leaves this module.

mod assembly;
mod character;
mod color;
mod conventions;
mod cutout;
mod fbx;
mod files;
mod gltf;
mod imported;
mod importer;
mod level;
pub mod limits;
pub mod listings;
mod normals;
mod obj;
pub mod picture;
mod ply;
mod polygon;
mod scan;
mod sky;
mod sprite;
mod stl;
pub mod survey;
#[cfg(test)]
mod tests;

use std::path::Path;

use tracing::debug_span;

use self::files::Files;
pub use self::imported::{ImageBytes, Imported, OwnOptions, SourceImage};
pub use self::importer::has_extension;
use self::importer::{Importer, Importers, Request, Role};
pub use self::level::bundle::{Member, import as import_bundle};
use crate::Options;
use crate::diagnostic::{Diagnostic, Errors, Kind, Log};
use crate::project::Project;

/// Every kind of source. Folder cooking, the overwrite guard, budgets, the help and all messages read this table, so a
/// new format is one row here and a module beside the others.
pub const IMPORTERS: Importers = Importers(&[
    Importer {
        extensions: &["gltf", "glb", "vrm"],
        companions: &["bin"],
        role: Role::Model { has_up_axis: true },
        included_as: None,
        plan: gltf::plan,
    },
    Importer {
        extensions: &["fbx"],
        companions: &[],
        role: Role::Model { has_up_axis: true },
        included_as: Some("fbx"),
        plan: fbx::plan,
    },
    Importer {
        extensions: &["obj"],
        companions: &["mtl"],
        role: Role::Model { has_up_axis: false },
        included_as: None,
        plan: obj::plan,
    },
    Importer {
        extensions: &["ply"],
        companions: &[],
        role: Role::Model { has_up_axis: false },
        included_as: Some("ply"),
        plan: ply::plan,
    },
    Importer {
        extensions: &["stl"],
        companions: &[],
        role: Role::Model { has_up_axis: false },
        included_as: Some("stl"),
        plan: stl::plan,
    },
    Importer { extensions: &["scene"], companions: &[], role: Role::Standalone, included_as: None, plan: level::plan },
    Importer { extensions: &["hdr"], companions: &[], role: Role::Standalone, included_as: None, plan: sky::plan },
    Importer {
        extensions: &["exr"],
        companions: &[],
        role: Role::Standalone,
        included_as: Some("exr"),
        plan: sky::plan,
    },
    Importer {
        extensions: &picture::EXTENSIONS,
        companions: &[],
        role: Role::Standalone,
        included_as: Some("images"),
        plan: sprite::plan,
    },
]);

/// Reads a source of any kind. What it returns passes [`SceneContent::check`](firepack::SceneContent::check).
pub fn import(path: &Path, options: &Options, project: &dyn Project, log: &mut Log) -> Result<Imported, Errors> {
    let mut files = Files::new(options, log).map_err(|error| error.in_file(path))?;
    files.admit(path).map_err(|error| error.in_file(path))?;
    let Some(importer) = IMPORTERS.find(path) else {
        let message = format!("this kind of file is not supported; give a {} file", IMPORTERS.describe(|_| true));
        return Err(Diagnostic::about(Kind::Unsupported, path, message).into());
    };
    let request = Request { path, options, importers: IMPORTERS, project };
    let plan = debug_span!("plan").in_scope(|| (importer.plan)(&request, &mut files))?;
    let mut imported = debug_span!("decode").in_scope(|| plan.decode(&mut files))?;
    assembly::complete(&request, &[], &mut imported, &mut files)?;
    Ok(imported)
}
