//! The packs of a build, for the commands that take folders.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use firepack::{Pack, SceneContent, SharedImage};

use super::budget::triangles_drawn;
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::folder::walk;

/// The packs below `folder`, sorted. That it has none is an error.
pub fn below(folder: &Path, errors: &mut Errors, notes: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    let found = walk::below(folder, ["pack"], None, errors);
    notes.extend(found.skipped_links);
    if found.files.is_empty() {
        errors.push(Diagnostic::about(Kind::NotFound, folder, "there is no .pack file in this folder"));
    }
    found.files
}

/// Whether it is a shared pack: one image and nothing else, under a hash for a name.
pub fn is_shared(path: &Path, content: &SceneContent<'_>) -> bool {
    let hash = path.file_stem().and_then(|stem| u128::from_str_radix(stem.to_str()?, 16).ok());
    hash.is_some_and(|hash| path.ends_with(SharedImage::file_name(hash)))
        && (content.assets.images.len(), content.assets.meshes.len(), content.scene.node_count()) == (1, 0, 0)
}

/// What packs cost together. A file counts once however often it is named, and so does an image on the GPU.
#[derive(Default)]
pub struct Totals {
    files: BTreeMap<PathBuf, u64>,
    images: HashSet<u128>,
    counted: HashSet<PathBuf>,
    pub gpu_bytes: u64,
    /// The bytes of the images that are stored more than once, beyond their first copies.
    pub repeated_bytes: u64,
    stored_images: HashSet<u128>,
    pub triangles: u64,
    pub materials: u64,
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Totals {
    /// The shared packs that it needs count too, whether or not they are added themselves.
    pub fn add(&mut self, path: &Path, pack: &Pack<'_>) {
        if !self.counted.insert(real(path)) {
            return;
        }
        let (content, shared) = (pack.unverified(), pack.shared_images());
        for file in shared.iter().map(|image| path.with_file_name(&image.path)).chain([path.to_owned()]) {
            self.files.insert(real(&file), file.metadata().map_or(0, |found| found.len()));
        }
        for (index, image) in content.assets.images.iter().enumerate() {
            let elsewhere =
                shared.binary_search_by_key(&index, |shared| shared.image.index()).ok().map(|at| shared[at].hash);
            let (hash, bytes) = (elsewhere.unwrap_or_else(|| image.content_hash()), image.layout.byte_len() as u64);
            self.gpu_bytes = self.gpu_bytes.saturating_add(if self.images.insert(hash) { bytes } else { 0 });
            self.repeated_bytes +=
                if elsewhere.is_some() || self.stored_images.insert(hash) { 0 } else { image.texels.len() as u64 };
        }
        self.gpu_bytes =
            content.assets.meshes.iter().map(|mesh| mesh.byte_len()).fold(self.gpu_bytes, u64::saturating_add);
        self.triangles += triangles_drawn(content);
        self.materials += content.assets.materials.len() as u64;
    }

    pub fn file_bytes(&self) -> u64 {
        self.files.values().sum()
    }

    pub fn distinct_images(&self) -> usize {
        self.images.len()
    }
}
