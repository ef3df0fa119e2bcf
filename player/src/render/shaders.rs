//! The shader modules. Each is made when a pipeline first needs it, since a device may lack what the others use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::gpu::{Gpu, Shader, lock};
use crate::{Error, Result};

/// The name and the SPIR-V of every shader, as the build script lists them.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

pub struct Shaders {
    gpu: Arc<Gpu>,
    /// They replace the built-in ones.
    reloaded: HashMap<&'static str, Vec<u32>>,
    modules: Mutex<HashMap<&'static str, Arc<Shader>>>,
}

impl Shaders {
    pub fn built_in(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: Arc::clone(gpu), reloaded: HashMap::new(), modules: Mutex::default() }
    }

    #[cfg(feature = "shader-reload")]
    pub fn compile(gpu: &Arc<Gpu>, folder: &std::path::Path) -> Result<Self> {
        let compile =
            |&(name, _): &(&'static str, _)| Ok((name, super::glsl::compile(folder, name).map_err(Error::Argument)?));
        Ok(Self { reloaded: BUILT_IN.iter().map(compile).collect::<Result<_>>()?, ..Self::built_in(gpu) })
    }

    /// Returns the variant of the shader that suits the device, if it has one.
    pub fn get(&self, name: &'static str) -> Result<Arc<Shader>> {
        let adapter = &self.gpu.adapter;
        let is_suited = |known: &&str| match known.strip_prefix(name) {
            Some("+TEXTURE_TABLE") => adapter.table_len.is_some(),
            Some("+FEW_SAMPLERS") => adapter.has_few_samplers,
            _ => false,
        };
        let name = BUILT_IN.iter().map(|(known, _)| *known).find(is_suited).unwrap_or(name);
        let mut modules = lock(&self.modules);
        if !modules.contains_key(name) {
            let words = self.reloaded.get(name).cloned().map_or_else(|| built_in_words(name), Ok)?;
            modules.insert(name, Arc::new(Shader::new(&self.gpu, &words)?));
        }
        Ok(Arc::clone(&modules[name]))
    }
}

pub fn built_in_words(name: &str) -> Result<Vec<u32>> {
    let (_, bytes) = BUILT_IN.iter().find(|(known, _)| *known == name).expect("the build script compiles every shader");
    ash::util::read_spv(&mut std::io::Cursor::new(bytes)).map_err(|error| Error::Driver(error.to_string()))
}
