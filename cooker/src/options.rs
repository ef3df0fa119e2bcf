//! What the caller chooses.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Cache;

/// How textures are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureQuality {
    /// Block compression: BC7, BC5 or BC4.
    #[default]
    Fast,
    /// The same formats, from a slower and better search.
    Best,
    /// RGBA8.
    Raw,
}

/// How to cook. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How textures are stored.
    pub textures: TextureQuality,
    /// Larger images, and the faces of an environment, shrink until their longer side is at most this. 0 counts as 1.
    pub max_texture_size: Option<u32>,
    /// If not, vertices, indices and keys stay as the source has them. On by default.
    pub optimize: bool,
    /// If not, meshes get no coarser levels of detail. On by default.
    pub lods: bool,
    /// The name or index of a glTF scene other than the default one. Other kinds of input ignore it.
    pub scene: Option<String>,
    /// Bakes static nodes' world transforms into their vertices, and merges them by material.
    pub flatten: bool,
    /// A missing or unreadable image becomes a checkerboard and a warning.
    pub placeholders: bool,
    /// Warnings are errors.
    pub strict: bool,
    /// No source outside this folder is read, through `..` or a link.
    pub root: Option<PathBuf>,
    /// Where cooked images and meshes are kept for next time. None by default.
    pub cache: Option<Cache>,
    /// Keep a clone to follow the work from another thread.
    pub progress: Progress,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            textures: TextureQuality::default(),
            max_texture_size: None,
            optimize: true,
            lods: true,
            scene: None,
            flatten: false,
            placeholders: false,
            strict: false,
            root: None,
            cache: None,
            progress: Progress::default(),
        }
    }
}

/// Counts the images and meshes of every cook that is given a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    found: AtomicU64,
    done: AtomicU64,
}

impl Progress {
    /// How many are known so far.
    pub fn found(&self) -> u64 {
        self.0.found.load(Ordering::Relaxed)
    }

    /// How many are finished.
    pub fn done(&self) -> u64 {
        self.0.done.load(Ordering::Relaxed)
    }

    pub(crate) fn add_found(&self, count: usize) {
        self.0.found.fetch_add(count as u64, Ordering::Relaxed);
    }

    pub(crate) fn add_done(&self) {
        self.0.done.fetch_add(1, Ordering::Relaxed);
    }
}
