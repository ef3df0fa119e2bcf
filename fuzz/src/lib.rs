//! What the targets that import files share.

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
    firecook::fuzzing::check_import(&FOLDER.join(files[0].0), &FOLDER);
}
