//! Pipelines, each built the first time that a frame needs it.

use std::collections::{HashMap, HashSet};

use ash::vk;
use firepack::Topology;
use rayon::prelude::*;

use super::context::Context;
use super::device::binding::PipelineVariant;
use super::shaders::Shaders;
use super::visibility::steps::{Raster, Step};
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
    Mesh(Pass, PipelineVariant),
    Sky(Surface),
    Present(vk::Format),
    Visibility(Step),
    Composite(Surface),
}

impl Key {
    /// Leaves out of `pipeline_variant` what `pass` never looks at.
    pub fn mesh(pass: Pass, pipeline_variant: PipelineVariant) -> Self {
        let reduced = match pass {
            Pass::Shadow => pipeline_variant.for_coverage(),
            Pass::Color { mode, .. } => pipeline_variant.for_view(mode),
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
    /// It is absent on a device that cannot run the visibility pipeline.
    visibility_layout: Option<Owned<vk::PipelineLayout>>,
}

impl Pipelines {
    pub fn new(context: &Context) -> Result<Self> {
        let gpu = &context.gpu;
        let scene_sets = [&context.frame_layout, &context.parameters_layout, &context.textures_layout].map(Owned::raw);
        let visibility_sets = [&context.frame_layout, &context.view_layout, &context.textures_layout].map(Owned::raw);
        let has_visibility = !gpu.adapter.visibility_samples.is_empty();
        Ok(Self {
            visibility_layout: has_visibility.then(|| gpu::pipeline_layout(gpu, &visibility_sets)).transpose()?,
            built: HashMap::new(),
            shaders: Shaders::built_in(gpu),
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

    pub fn visibility_layout(&self) -> vk::PipelineLayout {
        self.visibility_layout.as_ref().map(Owned::raw).unwrap_or_default()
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
        match *key {
            Key::CullStep(step) => {
                gpu::compute_pipeline(&self.cache, self.cull_layout(), &*self.shaders.get("cull.comp")?, &[step])
            }
            Key::Mesh(pass, pipeline_variant) => self.build_mesh(pass, pipeline_variant),
            Key::Sky(surface) => self.build_cover("sky.frag", self.scene_layout(), surface, true),
            Key::Present(format) => {
                self.build_cover("present.frag", self.present_layout(), Surface { format, samples: 1 }, false)
            }
            Key::Visibility(step) => self.build_visibility(step),
            Key::Composite(surface) => {
                self.build_cover("visibility/composite.frag", self.visibility_layout(), surface, true)
            }
        }
    }

    fn build_cover(
        &self,
        fragment: &'static str,
        layout: vk::PipelineLayout,
        surface: Surface,
        has_depth: bool,
    ) -> Result<Owned<vk::Pipeline>> {
        let (vertex, fragment) = (self.shaders.get("cover.vert")?, self.shaders.get(fragment)?);
        let spec = GraphicsSpec {
            constants: &[0, 0, 0, 0, 0, 0, 0, surface.samples],
            color_format: Some(surface.format),
            has_depth,
            samples: surface.samples,
            ..GraphicsSpec::new(layout, &vertex, Some(&fragment))
        };
        gpu::graphics_pipeline(&self.cache, &spec)
    }

    fn build_visibility(&self, step: Step) -> Result<Owned<vk::Pipeline>> {
        let plain = |samples| Raster { samples, flags: 0 };
        let (shader, number, variant, raster) = match step {
            Step::SelectItems => ("visibility/select.comp", 0, None, plain(1)),
            Step::SelectClusters => ("visibility/select.comp", 1, None, plain(1)),
            Step::Allocate => ("visibility/sort.comp", 0, None, plain(1)),
            Step::Scatter => ("visibility/sort.comp", 1, None, plain(1)),
            Step::Raster(variant, raster) => ("visibility/raster.comp", 0, Some(variant), raster),
            Step::Large(variant, raster) => ("visibility/large.vert", 0, Some(variant), raster),
            Step::Merge(1) => ("visibility/merge.comp", 0, None, plain(1)),
            Step::Merge(samples) => ("visibility/merge_samples.comp", 0, None, plain(samples)),
            Step::Pyramid(samples) => ("visibility/pyramid.comp", 0, None, plain(samples)),
            Step::CountFragments(samples) => ("visibility/classify.comp", 0, None, plain(samples)),
            Step::ListFragments(samples) => ("visibility/classify.comp", 1, None, plain(samples)),
            Step::Shade { pipeline_variant, raster, .. } => {
                ("visibility/shade.comp", 0, Some(pipeline_variant), raster)
            }
            Step::Resolve(samples) => ("visibility/resolve.comp", 0, None, plain(samples)),
        };
        let shading = if let Step::Shade { mode, lighting, .. } = step { [lighting, shown_by(mode)] } else { [0; 2] };
        let of_variant = variant.map_or([0; 5], |variant| variant.constants());
        let constants = [&of_variant[..], &shading, &[raster.samples, number, raster.flags]].concat();
        let (layout, shader) = (self.visibility_layout(), self.shaders.get(shader)?);
        let Step::Large(variant, _) = step else {
            return gpu::compute_pipeline(&self.cache, layout, &shader, &constants);
        };

        let is_shadow = raster.flags & RASTER_SHADOW != 0;
        let name = if raster.flags & RASTER_COUNTS_OVERDRAW != 0 {
            "visibility/overdraw.frag"
        } else {
            "visibility/large.frag"
        };
        let fragment = (!is_shadow || variant.uses != 0).then(|| self.shaders.get(name)).transpose()?;
        let spec = GraphicsSpec {
            constants: &constants,
            color_format: (!is_shadow).then_some(vk::Format::R32_UINT),
            samples: raster.samples,
            ..GraphicsSpec::new(layout, &shader, fragment.as_deref())
        };
        gpu::graphics_pipeline(&self.cache, &spec)
    }

    fn build_mesh(&self, pass: Pass, pipeline_variant: PipelineVariant) -> Result<Owned<vk::Pipeline>> {
        let (fragment, surface, lighting, show) = match pass {
            Pass::Shadow => ((pipeline_variant.uses != 0).then_some("shadow.frag"), None, 0, 0),
            Pass::Color { surface, mode: ViewMode::Lit, lighting } => (Some("lit.frag"), Some(surface), lighting, 0),
            Pass::Color { surface, mode, .. } => (Some("inspect.frag"), Some(surface), 0, shown_by(mode)),
        };
        let (vertex, fragment) =
            (self.shaders.get("mesh.vert")?, fragment.map(|name| self.shaders.get(name)).transpose()?);
        let (bindings, attributes) = pipeline_variant.vertex_input();
        let spec = GraphicsSpec {
            layout: self.scene_layout(),
            vertex: &vertex,
            fragment: fragment.as_deref(),
            constants: &[&pipeline_variant.constants()[..], &[lighting, show]].concat(),
            bindings: &bindings,
            attributes: &attributes,
            topology: match pipeline_variant.topology {
                Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
                Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
                Topology::Points => vk::PrimitiveTopology::POINT_LIST,
            },
            wireframe: show == SHOW_WIREFRAME,
            color_format: surface.map(|surface| surface.format),
            has_depth: true,
            samples: surface.map_or(1, |surface| surface.samples),
            blends: pipeline_variant.uses & USES_BLEND != 0,
        };
        gpu::graphics_pipeline(&self.cache, &spec)
    }
}

fn shown_by(mode: ViewMode) -> u32 {
    match mode {
        ViewMode::Lit => SHOW_LIT,
        ViewMode::BaseColor => SHOW_BASE_COLOR,
        ViewMode::Normal => SHOW_NORMAL,
        ViewMode::Metallic => SHOW_METALLIC,
        ViewMode::Roughness => SHOW_ROUGHNESS,
        ViewMode::Occlusion => SHOW_OCCLUSION,
        ViewMode::Emissive => SHOW_EMISSIVE,
        ViewMode::Uv => SHOW_UV,
        ViewMode::Lod => SHOW_LOD,
        ViewMode::Wireframe => SHOW_WIREFRAME,
        ViewMode::Clusters | ViewMode::Overdraw => SHOW_CLUSTERS,
    }
}
