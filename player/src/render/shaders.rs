//! The shader modules.

use std::sync::Arc;

use crate::gpu::{Gpu, Shader};
use crate::{Error, Result};

macro_rules! shaders {
    ($($field:ident = $file:literal,)+) => {
        pub struct Shaders {
            $(pub $field: Shader,)+
        }

        impl Shaders {
            pub fn built_in(gpu: &Arc<Gpu>) -> Result<Self> {
                let module = |bytes: &[u8]| {
                    let words = ash::util::read_spv(&mut std::io::Cursor::new(bytes));
                    Shader::new(gpu, &words.map_err(|error| Error::Driver(error.to_string()))?)
                };
                Ok(Self { $($field: module(include_bytes!(concat!(env!("OUT_DIR"), "/", $file, ".spv")))?,)+ })
            }

            #[cfg(feature = "shader-reload")]
            pub fn compile(gpu: &Arc<Gpu>, folder: &std::path::Path) -> Result<Self> {
                Ok(Self { $($field: Shader::new(gpu, &super::glsl::compile(folder, $file).map_err(Error::Argument)?)?,)+ })
            }
        }
    };
}

shaders! {
    cull = "cull.comp",
    mesh = "mesh.vert",
    cover = "cover.vert",
    lit = "lit.frag",
    inspect = "inspect.frag",
    shadow = "shadow.frag",
    sky = "sky.frag",
    present = "present.frag",
}
