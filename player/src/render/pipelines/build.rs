//! Turns a key into a pipeline.

use ash::vk;
use firepack::Topology;

use super::keys::{Key, Pass, Surface};
use crate::constants::*;
use crate::gpu::{self, Blend, GraphicsSpec, Owned, PipelineCache};
use crate::render::context::Context;
use crate::render::device::binding::PipelineVariant;
use crate::render::device::materials::flags;
use crate::render::shaders::Shaders;
use crate::render::visibility::steps::{Raster, Step};
use crate::{Result, ViewMode};

#[derive(Clone, Copy)]
pub struct Layouts {
    pub scene: vk::PipelineLayout,
    pub present: vk::PipelineLayout,
    pub cull: vk::PipelineLayout,
    /// It is null on a device that cannot run the visibility pipeline.
    pub visibility: vk::PipelineLayout,
}

pub struct Builder {
    pub shaders: Shaders,
    cache: PipelineCache,
    pub layouts: Layouts,
    is_software: bool,
    _owned_layouts: Vec<Owned<vk::PipelineLayout>>,
}

impl Builder {
    pub fn new(context: &Context) -> Result<Self> {
        let (gpu, mut owned) = (&context.gpu, Vec::new());
        let mut layout = |sets: &[&Owned<vk::DescriptorSetLayout>]| {
            let layout = gpu::pipeline_layout(gpu, &sets.iter().map(|set| set.raw()).collect::<Vec<_>>())?;
            let raw = layout.raw();
            owned.push(layout);
            Result::<_>::Ok(raw)
        };
        let layouts = Layouts {
            scene: layout(&[&context.frame_layout, &context.parameters_layout, &context.textures_layout])?,
            present: layout(&[&context.present_layout])?,
            cull: layout(&[])?,
            visibility: match gpu.adapter.visibility_samples.is_empty() {
                true => vk::PipelineLayout::null(),
                false => layout(&[&context.frame_layout, &context.view_layout, context.visibility_textures()])?,
            },
        };
        let (shaders, cache) = (Shaders::built_in(gpu), PipelineCache::load(gpu)?);
        Ok(Self { shaders, cache, layouts, is_software: gpu.is_software(), _owned_layouts: owned })
    }

    pub fn build(&self, key: &Key) -> Result<Owned<vk::Pipeline>> {
        match *key {
            Key::CullStep(step) => {
                gpu::compute_pipeline(&self.cache, self.layouts.cull, &*self.shaders.get("cull.comp")?, &[step])
            }
            Key::Mesh(pass, pipeline_variant) => self.build_mesh(pass, pipeline_variant),
            Key::Sky(surface) => self.build_cover("sky.frag", self.layouts.scene, surface, true),
            Key::Present(format) => {
                self.build_cover("present.frag", self.layouts.present, Surface { format, samples: 1 }, false)
            }
            Key::Visibility(step) => self.build_visibility(step),
            Key::Composite(surface) => {
                self.build_cover("visibility/composite.frag", self.layouts.visibility, surface, true)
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
        let (layout, shader) = (self.layouts.visibility, self.shaders.get(shader)?);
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
            Pass::Layers(surface) => (Some("layers.frag"), Some(surface), 0, 0),
            Pass::Color { surface, mode: ViewMode::Lit, lighting, .. } => {
                (Some("lit.frag"), Some(surface), lighting, 0)
            }
            Pass::Color { surface, mode, .. } => (Some("inspect.frag"), Some(surface), 0, shown_by(mode)),
        };
        let (vertex, fragment) =
            (self.shaders.get("mesh.vert")?, fragment.map(|name| self.shaders.get(name)).transpose()?);
        let blend = match pass {
            Pass::Layers(_) => Blend::Darken,
            Pass::Color { is_layered: true, .. } => Blend::Add,
            Pass::Color { .. } if pipeline_variant.uses & USES_BLEND != 0 => Blend::Over,
            _ => Blend::Replace,
        };
        let raster = flags([
            (RASTER_SHADOW, pass == Pass::Shadow),
            (RASTER_OWN_ANISOTROPY, self.is_software),
            (RASTER_LAYERED, blend == Blend::Add),
        ]);
        let samples = surface.map_or(1, |surface| surface.samples);
        let (bindings, attributes) = pipeline_variant.vertex_input();
        let spec = GraphicsSpec {
            layout: self.layouts.scene,
            vertex: &vertex,
            fragment: fragment.as_deref(),
            constants: &[&pipeline_variant.constants()[..], &[lighting, show, samples, 0, raster]].concat(),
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
            samples,
            blend,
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
