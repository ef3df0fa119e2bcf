//! What is done to content between importing and writing it. Each pass is a pure function of its input.

pub mod animation;
mod environment;
pub mod flatten;
pub mod images;
pub mod mesh;
mod probe;
mod stream;
mod texture;

use std::sync::{Mutex, MutexGuard, PoisonError};

use firepack::SceneContent;

use crate::cache::{Cooked, Key};
use crate::{Diagnostic, Options};

/// What the passes of one cook share.
pub struct Context<'a> {
    options: &'a Options,
    tally: Mutex<Tally>,
}

#[derive(Default)]
pub struct Tally {
    pub images_cooked: usize,
    pub meshes_cooked: usize,
    pub cache_hits: usize,
    pub cache_warning: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, tally: Mutex::default() }
    }

    pub fn into_tally(self) -> Tally {
        std::mem::take(&mut self.tally())
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn recall(&self, key: Key) -> Option<Cooked> {
        let found = self.options.cache.as_ref()?.load(key)?;
        self.tally().cache_hits += 1;
        Some(found)
    }

    fn remember(&self, key: Key, content: &mut SceneContent<'_>) {
        let Some(cache) = self.options.cache.as_ref().filter(|_| self.tally().cache_warning.is_none()) else { return };
        if let Err(error) = cache.store(key, content) {
            let message = format!("cannot write to the cache: {error}; choose another with --cache, or --no-cache");
            self.tally().cache_warning = Some(Diagnostic::new(cache.folder(), "", message));
        }
    }
}
