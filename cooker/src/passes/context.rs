//! What the passes of one cook share: its options, the cache, and the figures for its report.

use std::sync::{Mutex, MutexGuard, PoisonError};

use firepack::SceneContent;

use crate::Options;
use crate::cache::{Cooked, Key};
use crate::diagnostic::{Diagnostic, Kind};

pub struct Context<'a> {
    pub options: &'a Options,
    stats: Mutex<Stats>,
}

#[derive(Default)]
pub struct Stats {
    pub images_cooked: usize,
    pub meshes_cooked: usize,
    pub cache_hits: usize,
    pub cache_warning: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, stats: Mutex::default() }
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

    /// After one failure the cache is left alone, so that a full disk gives one warning.
    pub fn store_cached(&self, key: Key, content: &mut SceneContent<'_>) {
        let Some(cache) = self.options.cache.as_ref().filter(|_| self.stats().cache_warning.is_none()) else { return };
        if let Err(error) = cache.store(key, content) {
            let message = format!("cannot write to the cache: {error}; choose another with --cache, or --no-cache");
            self.stats().cache_warning = Some(Diagnostic::about(Kind::Cache, cache.folder(), message));
        }
    }
}
