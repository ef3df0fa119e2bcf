//! Turns a key into a pipeline.

use ash::vk;
use firepack::Topology;

use super::keys::*;
use crate::constants::*;
use crate::gpu::{self, Blend, GraphicsSpec, Owned, PipelineCache};
use crate::render::context::Context;
use crate::render::device::binding::PipelineVariant;
use crate::render::device::materials::flags;
use crate::render::shaders::Shaders;
use crate::render::visibility::steps::{Raster, Step};
use crate::{Result, ViewMode};

/// A caster is pushed back where it slopes, or it would shadow itself.
const SHADOW_SLOPE_BIAS: f32 = -1.0;

#[derive(Clone, Copy)]
pub struct Layouts {
    pub scene: vk::PipelineLayout,
    pub present: vk::PipelineLayout,
    pub cull: vk::PipelineLayout,
    /// The frame's set and one image.
    pub screen: vk::PipelineLayout,
    /// It is null on a device that cannot run the visibility pipeline.
    pub visibility: vk::PipelineLayout,
}

pub struct Builder {
    pub shaders: Shaders,
    cache: PipelineCache,
    pub layouts: Layouts,
    is_software: bool,
    /// A sweep of the light field has few work groups, so on a GPU they are as large as they can be.
    sweep_size: u32,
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
            present: layout(&[&context.image_layout])?,
            cull: layout(&[])?,
            screen: layout(&[&context.frame_layout, &context.image_layout])?,
            visibility: match gpu.adapter.visibility_samples.is_empty() {
                true => vk::PipelineLayout::null(),
                false => layout(&[&context.frame_layout, &context.view_layout, context.visibility_textures()])?,
            },
        };
        let (shaders, cache) = (Shaders::built_in(gpu), PipelineCache::load(gpu)?);
        let (is_software, limits) = (gpu.is_software(), gpu.limits());
        let largest = limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
        let sweep_size = largest.min(if is_software { 32 } else { 1024 });
        Ok(Self { shaders, cache, layouts, is_software, sweep_size, _owned_layouts: owned })
    }

    pub fn build(&self, key: &Key) -> Result<Owned<vk::Pipeline>> {
        match *key {
            Key::CullStep(step) => {
                gpu::compute_pipeline(&self.cache, self.layouts.cull, &*self.shaders.get("cull.comp")?, &[step])
            }
            Key::Mesh(pass, pipeline_variant) => self.build_mesh(pass, pipeline_variant),
            Key::Sky(surface) => self.build_cover("sky.frag", self.layouts.scene, surface, [0; 2]),
            Key::Background(surface, lighting, background) => {
                self.build_cover("studio/background.frag", self.layouts.scene, surface, [lighting, background])
            }
            Key::Composite(surface) => {
                self.build_cover("visibility/composite.frag", self.layouts.visibility, surface, [0; 2])
            }
            Key::Present(format) => {
                self.build_flat(["cover.vert", "present.frag"], self.layouts.present, format, Blend::Replace)
            }
            Key::Lines(format) => {
                self.build_flat(["marks/line.vert", "marks/line.frag"], self.layouts.screen, format, Blend::Over)
            }
            Key::Outline(format) => {
                self.build_flat(["cover.vert", "marks/outline.frag"], self.layouts.screen, format, Blend::Over)
            }
            Key::Ui(format) => {
                self.build_flat(["marks/ui.vert", "marks/ui.frag"], self.layouts.present, format, Blend::Over)
            }
            Key::Visibility(step) => self.build_visibility(step),
            Key::Studio(step) => {
                let (shader, [lighting, background, samples, number]) = step.shader();
                let constants = [0, 0, 0, 0, 0, lighting, background, samples, number, 0, self.sweep_size];
                gpu::compute_pipeline(&self.cache, self.layouts.screen, &*self.shaders.get(shader)?, &constants)
            }
            #[cfg(feature = "viewer")]
            Key::Texels => {
                gpu::compute_pipeline(&self.cache, self.layouts.screen, &*self.shaders.get("marks/texels.comp")?, &[])
            }
        }
    }

    /// It covers the picture in a forward pass.
    fn build_cover(
        &self,
        fragment: &'static str,
        layout: vk::PipelineLayout,
        surface: Surface,
        [lighting, show]: [u32; 2],
    ) -> Result<Owned<vk::Pipeline>> {
        let (vertex, fragment) = (self.shaders.get("cover.vert")?, self.shaders.get(fragment)?);
        let spec = GraphicsSpec {
            constants: &[0, 0, 0, 0, 0, lighting, show, surface.samples],
            color_format: Some(surface.format),
            samples: surface.samples,
            ..GraphicsSpec::new(layout, &vertex, Some(&fragment))
        };
        gpu::graphics_pipeline(&self.cache, &spec)
    }

    /// It draws to a finished picture, with no depth.
    fn build_flat(
        &self,
        [vertex, fragment]: [&'static str; 2],
        layout: vk::PipelineLayout,
        format: vk::Format,
        blend: Blend,
    ) -> Result<Owned<vk::Pipeline>> {
        let (vertex, fragment) = (self.shaders.get(vertex)?, self.shaders.get(fragment)?);
        let plain = GraphicsSpec::new(layout, &vertex, Some(&fragment));
        gpu::graphics_pipeline(
            &self.cache,
            &GraphicsSpec { color_format: Some(format), has_depth: false, blend, ..plain },
        )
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
            clamps_depth: is_shadow,
            slope_bias: if is_shadow { SHADOW_SLOPE_BIAS } else { 0.0 },
            samples: raster.samples,
            ..GraphicsSpec::new(layout, &shader, fragment.as_deref())
        };
        gpu::graphics_pipeline(&self.cache, &spec)
    }

    fn build_mesh(&self, pass: Pass, pipeline_variant: PipelineVariant) -> Result<Owned<vk::Pipeline>> {
        let plain = |format| Some(Surface { format, samples: 1 });
        let (fragment, surface, lighting, show) = match pass {
            Pass::Shadow | Pass::Depth => ((pipeline_variant.uses != 0).then_some("shadow.frag"), None, 0, 0),
            Pass::Hiding(surface) => (None, Some(surface), 0, 0),
            Pass::Tint => (Some("tint.frag"), plain(TINT_FORMAT), 0, 0),
            Pass::Pick => (Some("marks/pick.frag"), plain(PICK_FORMAT), 0, 0),
            Pass::Silhouette => (Some("marks/silhouette.frag"), plain(SILHOUETTE_FORMAT), 0, 0),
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
            Pass::Tint => Blend::Filter,
            Pass::Hiding(_) => Blend::Keep,
            Pass::Color { is_layered: true, .. } => Blend::Add,
            Pass::Color { .. } if pipeline_variant.uses & USES_BLEND != 0 => Blend::Over,
            _ => Blend::Replace,
        };
        let slope_bias = match (pass, blend) {
            (Pass::Shadow, _) => SHADOW_SLOPE_BIAS,
            // An edge must not be hidden by its own face.
            (Pass::Hiding(_), _) => -1.5,
            // Snapping corners tilts a blended decal against its wall by a fraction of their slope.
            (_, Blend::Over | Blend::Darken | Blend::Add) => 1.0 / 16.0,
            _ => 0.0,
        };
        let is_from_light = matches!(pass, Pass::Shadow | Pass::Tint);
        let raster = flags([
            (RASTER_SHADOW, is_from_light),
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
            clamps_depth: is_from_light,
            slope_bias,
            has_depth: !matches!(pass, Pass::Tint | Pass::Silhouette),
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
        ViewMode::Wireframe | ViewMode::HiddenLine => SHOW_WIREFRAME,
        ViewMode::TexelDensity => SHOW_TEXEL_DENSITY,
        ViewMode::Mips => SHOW_MIPS,
        ViewMode::Clusters | ViewMode::Overdraw => SHOW_CLUSTERS,
    }
}
