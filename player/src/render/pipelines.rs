//! Pipelines, each built the first time that a frame needs it.

use std::collections::{HashMap, HashSet};

use ash::vk;
use firepack::{TextureSlot, Topology};
use rayon::prelude::*;

use super::binding::Style;
use super::context::Context;
use super::shaders::Shaders;
use crate::constants::*;
use crate::gpu::{self, GraphicsSpec, Owned, PipelineCache};
use crate::{Result, ViewMode};

/// The attachments that a pipeline draws to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    pub format: vk::Format,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Shadow,
    /// `lighting` has the `HAS_` flags.
    Color {
        surface: Surface,
        mode: ViewMode,
        lighting: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    CullStep(u32),
    Mesh(Pass, Style),
    Sky(Surface),
    Present(vk::Format),
}

impl Key {
    /// Leaves out of `style` what `pass` never looks at.
    pub fn mesh(pass: Pass, style: Style) -> Self {
        use TextureSlot as Slot;
        let finish = [Slot::MetallicRoughness, Slot::SpecularGlossiness];
        let reduced = match pass {
            Pass::Shadow if style.uses & (USES_MASK | USES_BLEND) == 0 => style.reduced(0, 0, &[], false),
            Pass::Shadow => style.reduced(MESH_COLORS, USES_MASK | USES_BLEND, &[Slot::BaseColor], false),
            Pass::Color { mode, .. } => match mode {
                ViewMode::Lit => style.reduced(!0, !0, Slot::ALL, style.uses & USES_ANISOTROPY != 0),
                ViewMode::BaseColor => style.reduced(MESH_COLORS, 0, &[Slot::BaseColor], false),
                ViewMode::Normal => style.reduced(MESH_NORMALS | MESH_TANGENTS, 0, &[Slot::Normal], false),
                ViewMode::Metallic | ViewMode::Roughness => style.reduced(0, USES_GLOSSINESS, &finish, false),
                ViewMode::Occlusion => style.reduced(0, 0, &[Slot::Occlusion], false),
                ViewMode::Emissive => style.reduced(0, 0, &[Slot::Emissive], false),
                ViewMode::Uv => style.reduced(0, 0, &[], true),
                ViewMode::Lod | ViewMode::Wireframe => style.reduced(0, 0, &[], false),
            },
        };
        Self::Mesh(pass, reduced)
    }
}

pub struct Pipelines {
    built: HashMap<Key, Owned<vk::Pipeline>>,
    shaders: Shaders,
    cache: PipelineCache,
    scene_layout: Owned<vk::PipelineLayout>,
    present_layout: Owned<vk::PipelineLayout>,
    cull_layout: Owned<vk::PipelineLayout>,
}

impl Pipelines {
    pub fn new(context: &Context) -> Result<Self> {
        let gpu = &context.gpu;
        let scene_sets = [&context.frame_layout, &context.parameters_layout, &context.textures_layout].map(Owned::raw);
        Ok(Self {
            built: HashMap::new(),
            shaders: Shaders::built_in(gpu)?,
            cache: PipelineCache::load(gpu)?,
            scene_layout: gpu::pipeline_layout(gpu, &scene_sets)?,
            present_layout: gpu::pipeline_layout(gpu, &[context.present_layout.raw()])?,
            cull_layout: gpu::pipeline_layout(gpu, &[])?,
        })
    }

    pub fn scene_layout(&self) -> vk::PipelineLayout {
        self.scene_layout.raw()
    }

    pub fn present_layout(&self) -> vk::PipelineLayout {
        self.present_layout.raw()
    }

    pub fn cull_layout(&self) -> vk::PipelineLayout {
        self.cull_layout.raw()
    }

    /// Builds those of `keys` that are new, side by side.
    pub fn prepare(&mut self, keys: impl IntoIterator<Item = Key>) -> Result<()> {
        let missing: HashSet<Key> = keys.into_iter().filter(|key| !self.built.contains_key(key)).collect();
        if !missing.is_empty() {
            let started = std::time::Instant::now();
            let built = missing.par_iter().map(|key| Ok((*key, self.build(key)?))).collect::<Result<Vec<_>>>()?;
            self.built.extend(built);
            tracing::debug!("built {} pipelines in {:.1?}", missing.len(), started.elapsed());
        }
        Ok(())
    }

    /// One that has been prepared.
    pub fn get(&self, key: Key) -> vk::Pipeline {
        self.built[&key].raw()
    }

    /// Builds every pipeline again, once no frame is in flight. If one fails, all stay as they were.
    #[cfg(feature = "shader-reload")]
    pub fn replace_shaders(&mut self, shaders: Shaders) -> Result<()> {
        let old = (std::mem::replace(&mut self.shaders, shaders), std::mem::take(&mut self.built));
        let keys: Vec<Key> = old.1.keys().copied().collect();
        self.prepare(keys).inspect_err(|_| (self.shaders, self.built) = old)
    }

    fn build(&self, key: &Key) -> Result<Owned<vk::Pipeline>> {
        let shaders = &self.shaders;
        let cover = |fragment, layout, surface: Surface, has_depth| GraphicsSpec {
            layout,
            vertex: &shaders.cover,
            fragment: Some(fragment),
            constants: &[],
            bindings: &[],
            attributes: &[],
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            wireframe: false,
            color_format: Some(surface.format),
            has_depth,
            samples: surface.samples,
            blends: false,
        };
        match *key {
            Key::CullStep(step) => gpu::compute_pipeline(&self.cache, self.cull_layout(), &shaders.cull, &[step]),
            Key::Mesh(pass, style) => self.build_mesh(pass, style),
            Key::Sky(surface) => {
                gpu::graphics_pipeline(&self.cache, &cover(&shaders.sky, self.scene_layout(), surface, true))
            }
            Key::Present(format) => {
                let surface = Surface { format, samples: 1 };
                gpu::graphics_pipeline(&self.cache, &cover(&shaders.present, self.present_layout(), surface, false))
            }
        }
    }

    fn build_mesh(&self, pass: Pass, style: Style) -> Result<Owned<vk::Pipeline>> {
        let (fragment, surface, lighting, show) = match pass {
            Pass::Shadow => ((style.uses != 0).then_some(&self.shaders.shadow), None, 0, 0),
            Pass::Color { surface, mode, lighting } => match shown_by(mode) {
                None => (Some(&self.shaders.lit), Some(surface), lighting, 0),
                Some(show) => (Some(&self.shaders.inspect), Some(surface), 0, show),
            },
        };
        let (bindings, attributes) = style.vertex_input();
        let spec = GraphicsSpec {
            layout: self.scene_layout(),
            vertex: &self.shaders.mesh,
            fragment,
            constants: &[&style.constants()[..], &[lighting, show]].concat(),
            bindings: &bindings,
            attributes: &attributes,
            topology: match style.topology {
                Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
                Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
                Topology::Points => vk::PrimitiveTopology::POINT_LIST,
            },
            wireframe: show == SHOW_WIREFRAME,
            color_format: surface.map(|surface| surface.format),
            has_depth: true,
            samples: surface.map_or(1, |surface| surface.samples),
            blends: style.uses & USES_BLEND != 0,
        };
        gpu::graphics_pipeline(&self.cache, &spec)
    }
}

/// What `inspect.frag` must show, for the views that it draws.
fn shown_by(mode: ViewMode) -> Option<u32> {
    Some(match mode {
        ViewMode::Lit => return None,
        ViewMode::BaseColor => SHOW_BASE_COLOR,
        ViewMode::Normal => SHOW_NORMAL,
        ViewMode::Metallic => SHOW_METALLIC,
        ViewMode::Roughness => SHOW_ROUGHNESS,
        ViewMode::Occlusion => SHOW_OCCLUSION,
        ViewMode::Emissive => SHOW_EMISSIVE,
        ViewMode::Uv => SHOW_UV,
        ViewMode::Lod => SHOW_LOD,
        ViewMode::Wireframe => SHOW_WIREFRAME,
    })
}
