//! Times the passes of a frame on the GPU, and names them for debuggers.

use std::cell::RefCell;
use std::sync::Arc;

use ash::vk;

use crate::gpu::{Commands, Gpu, Owned};
use crate::{PassTime, Result};

/// Each shadow map has three passes, and the rest of a frame has fewer than this leaves.
const MAX_TIMESTAMPS: u32 = 3 * crate::constants::MAX_SHADOW_VIEWS + 64;

pub struct Timer {
    pool: Option<Owned<vk::QueryPool>>,
    /// The passes that have begun. Each lasts until the next begins.
    names: RefCell<Vec<&'static str>>,
}

impl Timer {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let pool = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_TIMESTAMPS);
        Ok(Self {
            pool: gpu.adapter.has_timestamps.then(|| Owned::new(gpu, &pool)).transpose()?,
            names: RefCell::default(),
        })
    }

    pub fn reset(&mut self, commands: Commands<'_>) {
        self.names.get_mut().clear();
        self.pool.iter().for_each(|pool| commands.reset_queries(pool.raw(), MAX_TIMESTAMPS));
    }

    pub fn begin(&self, commands: Commands<'_>, name: &'static str) {
        self.end(commands);
        commands.begin_label(name);
        self.names.borrow_mut().push(name);
    }

    pub fn end(&self, commands: Commands<'_>) {
        let begun = self.names.borrow().len() as u32;
        if begun > 0 {
            commands.end_label();
        }
        self.pool.iter().for_each(|pool| commands.write_timestamp(pool.raw(), begun));
    }

    /// The times of a finished frame. Passes that have one name are added up.
    pub fn read(&self) -> Result<Vec<PassTime>> {
        let (names, mut passes) = (self.names.borrow(), Vec::<PassTime>::new());
        let Some(pool) = &self.pool else { return Ok(passes) };
        for (&name, gpu_ms) in names.iter().zip(pool.intervals_ms(names.len())?) {
            match passes.iter_mut().find(|pass| pass.name == name) {
                Some(pass) => pass.gpu_ms += gpu_ms,
                None => passes.push(PassTime { name, gpu_ms }),
            }
        }
        Ok(passes)
    }
}
