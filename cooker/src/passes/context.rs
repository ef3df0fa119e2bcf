//! What the passes of one cook share: its options, the cache, and the figures for its report.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use firepack::SceneContent;

use super::shelf::{SHELF, ShelfUser};
use crate::Options;
use crate::cache::{Cooked, Key};
use crate::diagnostic::{Diagnostic, Kind};
use crate::sharing::Sharing;

pub struct Context<'a> {
    pub options: &'a Options,
    pub sharing: Option<&'a Sharing>,
    /// The way from the pack to the folder of shared packs.
    pub shared_folder: String,
    stats: Mutex<Stats>,
    shelf: ShelfUser<'static>,
}

#[derive(Default)]
pub struct Stats {
    pub images_cooked: usize,
    pub meshes_cooked: usize,
    pub cache_hits: usize,
    pub cache_warning: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, pack: &Path, sharing: Option<&'a Sharing>) -> Self {
        let shared_folder = sharing.map(|sharing| sharing.folder_from(pack)).unwrap_or_default();
        Self { options, sharing, shared_folder, stats: Mutex::default(), shelf: SHELF.join() }
    }

    pub fn into_stats(self) -> Stats {
        std::mem::take(&mut self.stats())
    }

    pub fn stats(&self) -> MutexGuard<'_, Stats> {
        self.stats.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn load_cached(&self, key: Key) -> Option<Cooked> {
        let found = self.options.cache.as_ref()?.load(key)?;
        self.stats().cache_hits += 1;
        Some(found)
    }

    fn is_cached(&self, key: Key) -> bool {
        self.options.cache.as_ref().is_some_and(|cache| cache.contains(key))
    }

    /// Whether [`Self::load_image`] can be expected to find it, and it needs no shared pack written.
    pub fn has_image(&self, key: Key) -> bool {
        (self.shelf.find(key).is_some() || self.is_cached(key)) && !self.sharing.is_some_and(|it| it.is_unwritten(key))
    }

    /// An image from the cache, or from another cook of this process. The latter counts as neither cooked nor a cache hit.
    pub fn load_image(&self, key: Key) -> Option<Cooked> {
        self.load_cached(key).or_else(|| self.shelf.find(key).map(Cooked::Fresh))
    }

    /// Counts an image as cooked, and leaves it where other cooks will find it.
    pub fn store_image(&self, key: Key, mut content: SceneContent<'static>) -> Cooked {
        self.stats().images_cooked += 1;
        self.store_cached(key, &mut content);
        let content = Arc::new(content);
        if !self.is_cached(key) {
            self.shelf.offer(key, &content);
        }
        Cooked::Fresh(content)
    }

    /// After one failure the cache is left alone, so that a full disk gives one warning.
    pub fn store_cached(&self, key: Key, content: &mut SceneContent<'_>) {
        let Some(cache) = self.options.cache.as_ref().filter(|_| self.stats().cache_warning.is_none()) else { return };
        if let Err(error) = cache.store(key, content) {
            let message = format!("cannot write to the cache: {error}; choose another with --cache, or --no-cache");
            self.stats().cache_warning = Some(Diagnostic::about(Kind::Cache, cache.folder(), message));
        }
    }
}
