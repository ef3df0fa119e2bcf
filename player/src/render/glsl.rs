//! Compiles GLSL, for the build script and for reloading shaders.

use std::path::Path;

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion};

/// Every shader starts with this, so that none has to repeat it.
const PREAMBLE: &str = "#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
";

/// Each of these is compiled a second time, with the macro that follows the `+` defined.
#[allow(dead_code, reason = "only the build script reads it")]
pub const VARIANTS: [&str; 12] = [
    "inspect.frag+FEW_SAMPLERS",
    "layers.frag+FEW_SAMPLERS",
    "lit.frag+FEW_SAMPLERS",
    "marks/pick.frag+FEW_SAMPLERS",
    "marks/silhouette.frag+FEW_SAMPLERS",
    "shadow.frag+FEW_SAMPLERS",
    "studio/develop.comp+MULTISAMPLED",
    "tint.frag+FEW_SAMPLERS",
    "visibility/large.frag+TEXTURE_TABLE",
    "visibility/overdraw.frag+TEXTURE_TABLE",
    "visibility/raster.comp+TEXTURE_TABLE",
    "visibility/shade.comp+TEXTURE_TABLE",
];

struct Includes<'a>(&'a Path);

impl IncludeHandler for Includes<'_> {
    fn include(&mut self, _kind: IncludeType, name: &str, _includer: &str, _depth: usize) -> Option<IncludeResult> {
        Some(IncludeResult { name: name.to_owned(), data: std::fs::read_to_string(self.0.join(name)).ok()? })
    }
}

/// The SPIR-V of the shader called `name` in `folder`, or the compiler's complaint.
pub fn compile(folder: &Path, name: &str) -> Result<Vec<u32>, String> {
    let (name, switch) = name.split_once('+').unwrap_or((name, "PLAIN"));
    let text = std::fs::read_to_string(folder.join(name)).map_err(|error| format!("{name}: {error}"))?;
    let constants: String =
        crate::constants::ALL.iter().map(|(name, value)| format!("#define {name} {value}u\n")).collect();
    let source = ShaderSource::from(format!("{PREAMBLE}#define {switch}\n{constants}#line 1 \"{name}\"\n{text}"));
    let stage = match name.rsplit('.').next() {
        Some("vert") => ShaderStage::Vertex,
        Some("frag") => ShaderStage::Fragment,
        _ => ShaderStage::Compute,
    };
    let target = Target::Vulkan { version: VulkanVersion::Vulkan1_2, spirv_version: SpirvVersion::SPIRV1_5 };
    let options = CompilerOptions { target, ..CompilerOptions::default() };
    let compiler = Compiler::acquire().ok_or("glslang could not be started")?;
    let mut includes = Includes(folder);
    ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, Some(&mut includes))
        .and_then(|input| compiler.create_shader(input))
        .and_then(|shader| shader.compile())
        .map_err(|error| format!("{name}: {error}"))
}
