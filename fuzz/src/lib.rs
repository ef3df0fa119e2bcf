//! The parts of firecook that the targets run.
//!
//! The importers and decoders are private to firecook, so their source is compiled in here. That also spares the fuzzer from
//! building the texture encoders.

#![allow(dead_code, reason = "only the rest of the cooker reads some of what the importers return")]

#[path = "../../cooker/src/diagnostic.rs"]
mod diagnostic;
#[path = "../../cooker/src/import/mod.rs"]
mod import;

pub use import::picture;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// This process's own folder, with two of the sample models and their images. No import reads outside it.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join(format!("fire-fuzz-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    for sample in ["AnimatedCube", "Tentacle"] {
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets").join(sample)).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
        }
    }
    folder
});

/// Writes the files and imports the first, which must be refused with a cause or give valid content.
pub fn import_files(files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        fs::write(FOLDER.join(name), bytes).unwrap();
    }
    let options = import::ImportOptions { placeholders: true, root: Some(FOLDER.clone()), ..Default::default() };
    match import::import(&FOLDER.join(files[0].0), &options, &mut diagnostic::Log::default()) {
        Ok(imported) => {
            imported.content.check().expect("what is imported is valid");
            assert_eq!(imported.images.len(), imported.content.assets.images.len());
        }
        Err(refusal) => assert!(!refusal.0.is_empty(), "a refusal has a cause"),
    }
}
