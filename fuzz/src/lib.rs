//! What the targets share.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// This process's own folder, with three of the sample models and their images. No import reads outside it.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join(format!("fire-fuzz-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    for sample in ["AnimatedCube", "Tentacle", "Warden"] {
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
    firecook::fuzzing::check_import(&FOLDER.join(files[0].0), &FOLDER, &FOLDER.join("Warden.gltf"));
}

/// Makes a pack's checksums match, as far as its header and table can be followed.
pub fn repair_checksums(file: &mut [u8]) -> Option<()> {
    const HEADER_BYTES: usize = 64;
    const ENTRY_BYTES: usize = 40;
    let get = |file: &[u8], at: usize| Some(u64::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let put = |file: &mut [u8], at: usize, value: u64| file[at..at + 8].copy_from_slice(&value.to_le_bytes());
    file.get(..HEADER_BYTES)?;
    if let Some(table) = get(file, 24).filter(|table| (HEADER_BYTES..=file.len()).contains(table)) {
        for entry in (table..file.len() - (ENTRY_BYTES - 1)).step_by(ENTRY_BYTES) {
            let (offset, len) = (get(file, entry + 16)?, get(file, entry + 24)?);
            if let Some(section) = file.get(offset..).and_then(|rest| rest.get(..len)) {
                put(file, entry + 32, twox_hash::XxHash3_64::oneshot(section));
            }
        }
        put(file, 32, twox_hash::XxHash3_64::oneshot(&file[table..]));
    }
    put(file, 56, twox_hash::XxHash3_64::oneshot(&file[..56]));
    Some(())
}
