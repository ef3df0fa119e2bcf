//! Pipelines. The first frame builds all that its scene needs, and a pack that is loaded later builds its own on the
//! thread that loads it, so that nothing stalls when it comes into view.

mod build;
mod keys;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use ash::vk;
use rayon::prelude::*;

use super::context::Context;
use super::device::assets::Assets;
use super::device::batches;
use crate::gpu::{Owned, lock};
use crate::world::rig::Rig;
use crate::{Model, Result};
use build::{Builder, Layouts};
pub use keys::*;

/// What the renderer shares with the threads that load packs.
pub struct PipelineStore {
    built: Mutex<HashMap<Key, Owned<vk::Pipeline>>>,
    builder: RwLock<Builder>,
    /// That of the last frame.
    style: Mutex<Option<Style>>,
}

impl PipelineStore {
    /// Builds what a pack would need if it were drawn as the last frame was.
    pub fn prepare_pack(&self, model: &Arc<Model>, assets: &Assets) -> Result<()> {
        let style = *lock(&self.style);
        // A pack that is too large to be spawned whole may still be spawned in parts.
        match style.and_then(|style| Some((style, Rig::new(Arc::clone(model), &Default::default()).ok()?))) {
            Some((style, rig)) => self.build_missing(style.keys(batches::kinds(&rig, assets))),
            None => Ok(()),
        }
    }

    fn build_missing(&self, keys: Vec<Key>) -> Result<()> {
        let builder = self.builder.read().unwrap_or_else(PoisonError::into_inner);
        let missing: HashSet<Key> = keys.into_iter().filter(|key| !lock(&self.built).contains_key(key)).collect();
        if !missing.is_empty() {
            let started = std::time::Instant::now();
            let built = missing.par_iter().map(|key| Ok((*key, builder.build(key)?))).collect::<Result<Vec<_>>>()?;
            // Another thread may have built one meanwhile, and a frame may be using that.
            built.into_iter().for_each(|(key, pipeline)| _ = lock(&self.built).entry(key).or_insert(pipeline));
            tracing::debug!("built {} pipelines in {:.1?}", missing.len(), started.elapsed());
        }
        Ok(())
    }
}

/// The renderer's own handles, which it reads with no lock.
pub struct Pipelines {
    pub store: Arc<PipelineStore>,
    pub layouts: Layouts,
    handles: HashMap<Key, vk::Pipeline>,
}

impl Pipelines {
    pub fn new(context: &Context) -> Result<Self> {
        let builder = Builder::new(context)?;
        let layouts = builder.layouts;
        let store = PipelineStore { built: Mutex::default(), builder: RwLock::new(builder), style: Mutex::default() };
        Ok(Self { store: Arc::new(store), layouts, handles: HashMap::new() })
    }

    /// Tells the threads that load packs what to build for.
    pub fn announce(&self, style: Style) {
        *lock(&self.store.style) = Some(style);
    }

    /// Builds those of `keys` that are new, side by side.
    pub fn prepare(&mut self, mut keys: Vec<Key>) -> Result<()> {
        keys.retain(|key| !self.handles.contains_key(key));
        if !keys.is_empty() {
            self.store.build_missing(keys)?;
            self.handles = lock(&self.store.built).iter().map(|(key, pipeline)| (*key, pipeline.raw())).collect();
        }
        Ok(())
    }

    /// One that has been prepared.
    pub fn get(&self, key: Key) -> vk::Pipeline {
        self.handles[&key]
    }

    /// Builds every pipeline again, once no frame is in flight. If one fails, all stay as they were.
    #[cfg(feature = "shader-reload")]
    pub fn replace_shaders(&mut self, shaders: super::shaders::Shaders) -> Result<()> {
        let mut builder = self.store.builder.write().unwrap_or_else(PoisonError::into_inner);
        let (old, mut built) = (std::mem::replace(&mut builder.shaders, shaders), lock(&self.store.built));
        let rebuilt = built.par_iter().map(|(key, _)| Ok((*key, builder.build(key)?))).collect::<Result<_>>();
        *built = rebuilt.inspect_err(|_| builder.shaders = old)?;
        self.handles.clear();
        Ok(())
    }
}
