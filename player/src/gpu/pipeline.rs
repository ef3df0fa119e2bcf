//! Making pipelines.

use std::sync::Arc;

use ash::vk;

use super::{Gpu, Owned, PipelineCache};
use crate::Result;

pub(super) const PUSH_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;
/// What every device allows.
const PUSH_BYTES: u32 = 128;

pub struct Shader(Owned<vk::ShaderModule>);

impl Shader {
    pub fn new(gpu: &Arc<Gpu>, spirv: &[u32]) -> Result<Self> {
        Owned::new(gpu, &vk::ShaderModuleCreateInfo::default().code(spirv)).map(Self)
    }

    fn stage<'a>(
        &self,
        stage: vk::ShaderStageFlags,
        constants: &'a vk::SpecializationInfo<'a>,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(self.0.raw())
            .name(c"main")
            .specialization_info(constants)
    }
}

pub fn pipeline_layout(gpu: &Arc<Gpu>, sets: &[vk::DescriptorSetLayout]) -> Result<Owned<vk::PipelineLayout>> {
    let push = [vk::PushConstantRange { stage_flags: PUSH_STAGES, offset: 0, size: PUSH_BYTES }];
    Owned::new(gpu, &vk::PipelineLayoutCreateInfo::default().set_layouts(sets).push_constant_ranges(&push))
}

/// How a fragment's colour and alpha change the picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blend {
    Replace,
    /// The usual blending, for what is drawn from far to near.
    Over,
    /// The picture is dimmed by the alpha, and depth is not written.
    Darken,
    /// The colour is added, weighed by the alpha, and depth is not written.
    Add,
    /// The picture is multiplied by the colour, and keeps the greater alpha.
    Filter,
    /// Only depth is written.
    Keep,
}

impl Blend {
    fn state(self) -> vk::PipelineColorBlendAttachmentState {
        use vk::BlendFactor as Factor;
        let covering = [Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA];
        let (color, alpha) = match self {
            Self::Replace | Self::Over | Self::Keep => ([Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA], covering),
            Self::Darken => ([Factor::ZERO, Factor::ONE_MINUS_SRC_ALPHA], covering),
            Self::Add => ([Factor::SRC_ALPHA, Factor::ONE], [Factor::ZERO, Factor::ONE]),
            Self::Filter => ([Factor::DST_COLOR, Factor::ZERO], [Factor::ONE; 2]),
        };
        let written = if self == Self::Keep { vk::ColorComponentFlags::empty() } else { vk::ColorComponentFlags::RGBA };
        vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(written)
            .blend_enable(!matches!(self, Self::Replace | Self::Keep))
            .src_color_blend_factor(color[0])
            .dst_color_blend_factor(color[1])
            .src_alpha_blend_factor(alpha[0])
            .dst_alpha_blend_factor(alpha[1])
            .alpha_blend_op(if self == Self::Filter { vk::BlendOp::MAX } else { vk::BlendOp::ADD })
    }
}

/// What differs between our graphics pipelines. The viewport and the facing are set while recording.
pub struct GraphicsSpec<'a> {
    pub layout: vk::PipelineLayout,
    pub vertex: &'a Shader,
    pub fragment: Option<&'a Shader>,
    /// The specialization constants of both, by id.
    pub constants: &'a [u32],
    pub bindings: &'a [vk::VertexInputBindingDescription],
    pub attributes: &'a [vk::VertexInputAttributeDescription],
    pub topology: vk::PrimitiveTopology,
    pub wireframe: bool,
    pub color_format: Option<vk::Format>,
    /// Whether what lies before the near plane is moved onto it, as a shadow's caster is.
    pub clamps_depth: bool,
    /// Brings a surface nearer by this many times the change in its depth from one pixel to the next.
    pub slope_bias: f32,
    pub has_depth: bool,
    pub samples: u32,
    pub blend: Blend,
}

impl<'a> GraphicsSpec<'a> {
    /// Filled triangles with no vertex attributes, drawn to depth alone.
    pub fn new(layout: vk::PipelineLayout, vertex: &'a Shader, fragment: Option<&'a Shader>) -> Self {
        Self {
            layout,
            vertex,
            fragment,
            constants: &[],
            bindings: &[],
            attributes: &[],
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            wireframe: false,
            color_format: None,
            clamps_depth: false,
            slope_bias: 0.0,
            has_depth: true,
            samples: 1,
            blend: Blend::Replace,
        }
    }
}

fn constant_entries(constants: &[u32]) -> Vec<vk::SpecializationMapEntry> {
    (0..constants.len() as u32)
        .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 })
        .collect()
}

pub fn graphics_pipeline(cache: &PipelineCache, spec: &GraphicsSpec<'_>) -> Result<Owned<vk::Pipeline>> {
    let entries = constant_entries(spec.constants);
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(spec.constants));
    let mut stages = vec![spec.vertex.stage(vk::ShaderStageFlags::VERTEX, &constants)];
    stages.extend(spec.fragment.map(|shader| shader.stage(vk::ShaderStageFlags::FRAGMENT, &constants)));

    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(spec.bindings)
        .vertex_attribute_descriptions(spec.attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(spec.topology);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .polygon_mode(if spec.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
        .line_width(1.0)
        .depth_clamp_enable(spec.clamps_depth)
        .depth_bias_enable(spec.slope_bias != 0.0)
        .depth_bias_slope_factor(spec.slope_bias);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(spec.samples));
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(spec.has_depth)
        .depth_write_enable(spec.has_depth && matches!(spec.blend, Blend::Replace | Blend::Over | Blend::Keep))
        .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
    let color = spec.color_format.map(|_| spec.blend.state());
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(color.as_slice());
    let dynamic = [
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::CULL_MODE,
        vk::DynamicState::FRONT_FACE,
    ];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(spec.color_format.as_slice())
        .depth_attachment_format(if spec.has_depth { vk::Format::D32_SFLOAT } else { vk::Format::UNDEFINED });
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(spec.layout)
        .push_next(&mut formats);
    let (gpu, cache) = cache.for_building();
    // SAFETY: all that `info` points to outlives the call, and a pipeline cache does its own locking.
    let made = unsafe { gpu.raw.create_graphics_pipelines(cache, &[info], None) }.map_err(|(_, error)| error)?;
    Ok(Owned::adopt(gpu, made[0]))
}

pub fn compute_pipeline(
    cache: &PipelineCache,
    layout: vk::PipelineLayout,
    shader: &Shader,
    constants: &[u32],
) -> Result<Owned<vk::Pipeline>> {
    let entries = constant_entries(constants);
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
    let info = vk::ComputePipelineCreateInfo::default()
        .stage(shader.stage(vk::ShaderStageFlags::COMPUTE, &constants))
        .layout(layout);
    let (gpu, cache) = cache.for_building();
    // SAFETY: as for a graphics pipeline.
    let made = unsafe { gpu.raw.create_compute_pipelines(cache, &[info], None) }.map_err(|(_, error)| error)?;
    Ok(Owned::adopt(gpu, made[0]))
}
