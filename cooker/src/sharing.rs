//! The images that several packs of a folder use, each of which gets a pack of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use firepack::{Image, SceneContent, SharedImage, WriteError};

use crate::cache::Key;
use crate::{Compression, output, paths};

/// The folder of shared packs, in the output.
pub const FOLDER: &str = "shared";

pub struct Sharing {
    pub folder: PathBuf,
    compression: Compression,
    keys: HashSet<Key>,
    written: Mutex<HashSet<Key>>,
}

impl Sharing {
    /// `uses` has each key once for every pack that needs it.
    pub fn new(output: &Path, compression: Compression, uses: impl Iterator<Item = Key>) -> Self {
        let mut seen = HashSet::new();
        let keys = uses.filter(|key| !seen.insert(*key)).collect();
        Self { folder: output.join(FOLDER), compression, keys, written: Mutex::default() }
    }

    pub fn is_shared(&self, key: Key) -> bool {
        self.keys.contains(&key)
    }

    pub fn is_unwritten(&self, key: Key) -> bool {
        self.is_shared(key) && !self.written().contains(&key)
    }

    pub fn folder_from(&self, pack: &Path) -> String {
        paths::slashed(&paths::relative(&self.folder, &pack.with_file_name(".")))
    }

    /// Returns once the images are in their packs, so that no pack is ever in place before those that it needs.
    pub fn store(&self, key: Key, images: &[Image<'_>]) -> Result<(), WriteError> {
        for image in images.iter().filter(|_| self.is_unwritten(key)) {
            let path = self.folder.join(SharedImage::file_name(image.content_hash()));
            self.write(image, &path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        }
        self.written().insert(key);
        Ok(())
    }

    /// The image has no name there, since each of its users has its own for it.
    fn write(&self, image: &Image<'_>, path: &Path) -> Result<(), WriteError> {
        fs::create_dir_all(&self.folder)?;
        let mut writer = output::create(path)?;
        writer.add_image(&Image::new("", image.layout, &*image.texels))?;
        output::finish(writer, &SceneContent::default(), path, self.compression).map(drop)
    }

    fn written(&self) -> MutexGuard<'_, HashSet<Key>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
