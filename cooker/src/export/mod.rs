//! From a pack back to binary glTF, written with the gltf crate.
//!
//! `conform` first changes what glTF does not allow into the nearest that it does. The other modules then each write one
//! part of the content. Whatever is lost on the way gets a note.

mod animations;
mod builder;
mod conform;
mod images;
mod keys;
mod lights;
mod materials;
mod meshes;
mod nodes;
mod shear;
mod skins;

use std::fs;
use std::io::Seek;
use std::path::Path;

use firepack::{AtomicFile, Committed, PackFile, SceneContent};
use gltf::json;
use serde_json::Value;
use tracing::debug_span;

use self::builder::Builder;
use crate::diagnostic::{Diagnostic, Errors, Kind, Result};
use crate::import::has_extension;
use crate::passes::mesh::Animated;
use crate::{Error, Trace, overwrite, pack_file};

/// The start of `asset.generator`, by which an earlier export is known.
const GENERATOR: &str = "firecook export";

/// An export that succeeded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// What the pack holds and glTF cannot. There is one note for each sort of thing.
    pub notes: Vec<Diagnostic>,
    /// False if the destination already had these bytes, and was left untouched.
    pub written: bool,
    /// The size of the GLB file.
    pub file_bytes: u64,
}

/// Writes `pack` as the binary glTF file `output`, making its folder if need be. Textures are decoded, and stored as PNG.
///
/// Whatever happens, even if the process is killed, `output` is the old file or the new one, whole.
///
/// # Errors
///
/// If the pack is missing or damaged, or is more than a GLB file can hold; or if `output` cannot be written, or is a pack
/// or a source that no export made.
pub fn export(pack: impl AsRef<Path>, output: impl AsRef<Path>) -> Result<Exported, Error> {
    pipeline(pack.as_ref(), output.as_ref()).map_err(|errors| Error { errors, trace: Trace::default() })
}

fn pipeline(pack: &Path, output: &Path) -> Result<Exported, Errors> {
    let _span = debug_span!("export", ?pack).entered();
    let cannot_write = |error| Diagnostic::about(Kind::Io, output, format!("cannot write it: {error}"));
    let file = pack_file::map(pack)?;
    let content = debug_span!("verify").in_scope(|| pack_file::verify(pack, &file))?;
    // The folder comes first, since `new/../a.glb` leads to `a.glb` only once it exists.
    output.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot_write)?;
    check_output(output)?;

    let mut builder = Builder::default();
    build(content.into_inner(), &mut builder).map_err(|error| error.in_file(pack))?;
    let _span = debug_span!("write").entered();
    let (glb, notes) = builder.finish().map_err(|error| error.in_file(pack))?;
    let mut out = AtomicFile::create(output).map_err(cannot_write)?;
    glb.to_writer(&mut out).map_err(|error| cannot_write(std::io::Error::other(error)))?;
    let file_bytes = out.stream_position().map_err(cannot_write)?;
    let written = out.commit().map_err(cannot_write)? == Committed::Written;
    Ok(Exported { notes: notes.into_iter().map(|note| note.in_file(pack)).collect(), written, file_bytes })
}

fn build(mut content: SceneContent<'_>, builder: &mut Builder) -> Result<()> {
    let animated = Animated::new(&content);
    conform::conform(&mut content, &animated, builder);
    write_credits(&content, builder);
    debug_span!("materials").in_scope(|| materials::write(&content.assets, &animated, builder))?;
    lights::write(&content.assets, builder);
    let nodes = debug_span!("nodes").in_scope(|| nodes::write(&content, &animated, builder))?;
    skins::write(&content, &nodes, builder);
    debug_span!("animations").in_scope(|| animations::write(&content, &nodes, builder));
    Ok(())
}

fn write_credits(content: &SceneContent<'_>, builder: &mut Builder) {
    let metadata = &content.metadata;
    builder.root.asset.generator = Some(format!("{GENERATOR} {}", env!("CARGO_PKG_VERSION")));
    builder.root.asset.copyright = builder::name(&metadata.copyright);
    match serde_json::from_str::<Vec<serde_json::Map<String, Value>>>(&metadata.xmp) {
        Ok(packets) if !packets.is_empty() => {
            let name = builder.use_extension("KHR_xmp_json_ld");
            let extensions = builder.root.extensions.get_or_insert_default();
            extensions.others.insert(name, serde_json::json!({ "packets": packets }));
        }
        Err(_) if !metadata.xmp.is_empty() => {
            builder.note("metadata", "its XMP is no list of JSON objects, so it is left out")
        }
        _ => {}
    }
}

/// The likeliest name for an export is that of the model which the pack was cooked from, so that must not be lost.
fn check_output(output: &Path) -> Result<()> {
    if overwrite::is_like_a_pack(output) || (overwrite::is_source(output) && !is_earlier_export(output)) {
        let message = "the export would overwrite this file, which no export made; choose another name, or remove it";
        return Err(Diagnostic::about(Kind::Overwrite, output, message));
    }
    if has_extension(output, ["gltf"]) {
        return Err(Diagnostic::about(
            Kind::Usage,
            output,
            "an export is binary glTF; give it a name that ends in .glb",
        ));
    }
    Ok(())
}

fn is_earlier_export(path: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct Document {
        asset: json::Asset,
    }
    let generator = |bytes: &[u8]| {
        // The gltf crate overflows on a header whose length is too small, so that is checked first.
        bytes.get(8..12).filter(|len| **len == (bytes.len() as u32).to_le_bytes())?;
        serde_json::from_slice::<Document>(&gltf::Glb::from_slice(bytes).ok()?.json).ok()?.asset.generator
    };
    PackFile::map(path).ok().and_then(|file| generator(file.bytes())).is_some_and(|name| name.starts_with(GENERATOR))
}
