//! Recording commands.

use std::cell::Cell;
use std::ffi::CString;

use ash::vk::{self, PipelineStageFlags2 as Stage};
use bytemuck::Pod;

use super::{Attachments, BufferSlice, Gpu, Image, Load, Usage};

/// A command buffer that is being recorded.
#[derive(Clone, Copy)]
pub struct Commands<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) call_count: &'a Cell<u32>,
    pub raw: vk::CommandBuffer,
}

/// Records one command. All have the same reason to be sound.
macro_rules! record {
    ($commands:ident.$command:ident($($argument:expr),*)) => {{
        // SAFETY: the buffer is being recorded by this thread alone, the slices outlive the call, and by this module's
        // rules the handles are the device's and outlive the submission.
        unsafe { $commands.gpu.raw.$command($commands.raw, $($argument),*) }
    }};
}

impl Commands<'_> {
    pub fn barrier(self, before: Usage, after: Usage) {
        let barrier = vk::MemoryBarrier2::default()
            .src_stage_mask(before.0)
            .src_access_mask(before.1)
            .dst_stage_mask(after.0)
            .dst_access_mask(after.1);
        record!(self.cmd_pipeline_barrier2(&vk::DependencyInfo::default().memory_barriers(&[barrier])));
    }

    pub fn transition(self, image: &Image, before: Usage, after: Usage) {
        self.transition_range(image.raw(), image.spec.whole(), before, after);
    }

    pub fn transition_range(self, image: vk::Image, range: vk::ImageSubresourceRange, before: Usage, after: Usage) {
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(before.0)
            .src_access_mask(before.1)
            .old_layout(before.2)
            .dst_stage_mask(after.0)
            .dst_access_mask(after.1)
            .new_layout(after.2)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image)
            .subresource_range(range);
        record!(self.cmd_pipeline_barrier2(&vk::DependencyInfo::default().image_memory_barriers(&[barrier])));
    }

    pub fn copy_buffer(self, from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy]) {
        record!(self.cmd_copy_buffer(from, to, regions));
    }

    pub fn zero(self, placed: BufferSlice) {
        record!(self.cmd_fill_buffer(placed.buffer, placed.offset, placed.len, 0));
    }

    pub fn copy_to_image(self, from: vk::Buffer, to: &Image, region: vk::BufferImageCopy) {
        record!(self.cmd_copy_buffer_to_image(from, to.raw(), Usage::COPY_TO.2, &[region]));
    }

    /// Fills the largest level of a flat image.
    pub fn copy_to_picture(self, from: BufferSlice, to: &Image) {
        self.copy_to_tile(from, to, 0, [0; 2], to.spec.size);
    }

    /// Fills a rectangle of one layer.
    pub fn copy_to_tile(self, from: BufferSlice, to: &Image, layer: u32, [x, y]: [u32; 2], [width, height]: [u32; 2]) {
        let region = vk::BufferImageCopy::default()
            .buffer_offset(from.offset)
            .image_subresource(color_level(0, layer).aspect_mask(to.spec.whole().aspect_mask))
            .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 });
        self.copy_to_image(from.buffer, to, region.image_extent(vk::Extent3D { width, height, depth: 1 }));
    }

    pub fn copy_from_image(self, from: &Image, to: BufferSlice) {
        let ([width, height], level) = (from.spec.size, color_level(0, 0).aspect_mask(from.spec.whole().aspect_mask));
        let region = vk::BufferImageCopy::default().buffer_offset(to.offset).image_subresource(level);
        let region = region.image_extent(vk::Extent3D { width, height, depth: 1 });
        record!(self.cmd_copy_image_to_buffer(from.raw(), Usage::COPY_FROM.2, to.buffer, &[region]));
    }

    /// Fills the smaller levels of a square image whose largest has just been drawn, and leaves all to be sampled.
    pub fn make_mips(self, image: &Image) {
        let level_range = |level| image.spec.whole().base_mip_level(level).level_count(1);
        let corners = |level: u32| {
            let side = (image.spec.size[0] >> level).max(1) as i32;
            [vk::Offset3D::default(), vk::Offset3D { x: side, y: side, z: 1 }]
        };
        self.transition_range(image.raw(), level_range(0), Usage::COLOR_TARGET, Usage::COPY_FROM);
        for level in 1..image.spec.mip_count {
            let halve = vk::ImageBlit::default()
                .src_subresource(color_level(level - 1, 0))
                .src_offsets(corners(level - 1))
                .dst_subresource(color_level(level, 0))
                .dst_offsets(corners(level));
            self.transition_range(image.raw(), level_range(level), Usage::ANY, Usage::COPY_TO);
            record!(self.cmd_blit_image(
                image.raw(),
                Usage::COPY_FROM.2,
                image.raw(),
                Usage::COPY_TO.2,
                &[halve],
                vk::Filter::LINEAR
            ));
            self.transition_range(image.raw(), level_range(level), Usage::COPY_TO, Usage::COPY_FROM);
        }
        self.transition(image, Usage::COPY_FROM, Usage::SAMPLED);
    }

    pub fn begin_pass(self, attachments: &Attachments) {
        let attachment = |view, usage: Usage, load, is_kept, clear_value| {
            vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(usage.2)
                .load_op(match load {
                    Load::Clear => vk::AttachmentLoadOp::CLEAR,
                    Load::Keep => vk::AttachmentLoadOp::LOAD,
                    Load::Anything => vk::AttachmentLoadOp::DONT_CARE,
                })
                .store_op(if is_kept { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE })
                .clear_value(clear_value)
        };
        let color = attachments.color.map(|view| {
            let clear_value = vk::ClearValue { color: vk::ClearColorValue { float32: attachments.clear_color } };
            let color = attachment(
                view,
                Usage::COLOR_TARGET,
                attachments.color_load,
                attachments.resolve.is_none(),
                clear_value,
            );
            attachments.resolve.map_or(color, |resolved| {
                let averaged = color.resolve_mode(vk::ResolveModeFlags::AVERAGE);
                averaged.resolve_image_view(resolved).resolve_image_layout(Usage::COLOR_TARGET.2)
            })
        });
        let depth = attachments.depth.map(|view| {
            attachment(
                view,
                Usage::DEPTH_TARGET,
                attachments.depth_load,
                attachments.keeps_depth,
                vk::ClearValue::default(),
            )
        });
        let [width, height] = attachments.size;
        let [x, y] = attachments.corner.map(|at| at as i32);
        let area = vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } };
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(color.as_slice());
        record!(self.cmd_begin_rendering(&depth.as_ref().map_or(info, |depth| info.depth_attachment(depth))));
        let viewport = vk::Viewport::default().x(x as f32).y(y as f32).width(width as f32).height(height as f32);
        record!(self.cmd_set_viewport(0, &[viewport.max_depth(1.0)]));
        self.set_scissor(attachments.corner, attachments.size);
        self.set_facing(vk::CullModeFlags::NONE, false);
    }

    pub fn set_scissor(self, [x, y]: [u32; 2], [width, height]: [u32; 2]) {
        let offset = vk::Offset2D { x: x as i32, y: y as i32 };
        record!(self.cmd_set_scissor(0, &[vk::Rect2D { offset, extent: vk::Extent2D { width, height } }]));
    }

    pub fn end_pass(self) {
        record!(self.cmd_end_rendering());
    }

    pub fn bind_graphics(self, pipeline: vk::Pipeline) {
        record!(self.cmd_bind_pipeline(vk::PipelineBindPoint::GRAPHICS, pipeline));
    }

    pub fn bind_compute(self, pipeline: vk::Pipeline) {
        record!(self.cmd_bind_pipeline(vk::PipelineBindPoint::COMPUTE, pipeline));
    }

    pub fn bind_sets(self, layout: vk::PipelineLayout, first: u32, sets: &[vk::DescriptorSet], offsets: &[u32]) {
        record!(self.cmd_bind_descriptor_sets(vk::PipelineBindPoint::GRAPHICS, layout, first, sets, offsets));
    }

    pub fn bind_compute_sets(self, layout: vk::PipelineLayout, first: u32, sets: &[vk::DescriptorSet]) {
        record!(self.cmd_bind_descriptor_sets(vk::PipelineBindPoint::COMPUTE, layout, first, sets, &[]));
    }

    pub fn push<T: Pod>(self, layout: vk::PipelineLayout, constants: &T) {
        record!(self.cmd_push_constants(layout, super::pipeline::PUSH_STAGES, 0, bytemuck::bytes_of(constants)));
    }

    pub fn bind_vertices<const COUNT: usize>(self, buffer: vk::Buffer, offsets: &[u64; COUNT]) {
        record!(self.cmd_bind_vertex_buffers(0, &[buffer; COUNT], offsets));
    }

    pub fn bind_indices(self, buffer: vk::Buffer, index_type: vk::IndexType) {
        record!(self.cmd_bind_index_buffer(buffer, 0, index_type));
    }

    pub fn set_facing(self, culled: vk::CullModeFlags, mirrored: bool) {
        record!(self.cmd_set_cull_mode(culled));
        record!(self.cmd_set_front_face(if mirrored {
            vk::FrontFace::CLOCKWISE
        } else {
            vk::FrontFace::COUNTER_CLOCKWISE
        }));
    }

    /// One triangle that covers the picture.
    pub fn draw_cover(self) {
        self.draw_unindexed(3);
    }

    pub fn draw_unindexed(self, vertex_count: u32) {
        self.call_count.update(|count| count + 1);
        record!(self.cmd_draw(vertex_count, 1, 0, 0));
    }

    pub fn draw(self, indices: std::ops::Range<u32>, instances: std::ops::Range<u32>) {
        self.call_count.update(|count| count + 1);
        record!(self.cmd_draw_indexed(indices.len() as u32, instances.len() as u32, indices.start, 0, instances.start));
    }

    pub fn draw_indirect(self, buffer: vk::Buffer, first: u32, count: u32) {
        let stride = size_of::<vk::DrawIndexedIndirectCommand>() as u32;
        self.call_count.update(|count| count + 1);
        record!(self.cmd_draw_indexed_indirect(buffer, u64::from(first) * u64::from(stride), count, stride));
    }

    /// At least `groups` work groups, in rows, since a dimension is only sure to take 65,535.
    pub fn dispatch(self, groups: u32) {
        let rows = groups.div_ceil(65_535).max(1);
        self.dispatch_grid([groups.div_ceil(rows), rows, 1]);
    }

    pub fn dispatch_grid(self, [x, y, z]: [u32; 3]) {
        self.call_count.update(|count| count + 1);
        record!(self.cmd_dispatch(x, y, z));
    }

    pub fn dispatch_indirect(self, command: BufferSlice) {
        self.call_count.update(|count| count + 1);
        record!(self.cmd_dispatch_indirect(command.buffer, command.offset));
    }

    pub fn draw_unindexed_indirect(self, commands: BufferSlice, count: u32) {
        self.call_count.update(|count| count + 1);
        record!(self.cmd_draw_indirect(
            commands.buffer,
            commands.offset,
            count,
            size_of::<vk::DrawIndirectCommand>() as u32
        ));
    }

    pub fn reset_queries(self, pool: vk::QueryPool, count: u32) {
        record!(self.cmd_reset_query_pool(pool, 0, count));
    }

    pub fn write_timestamp(self, pool: vk::QueryPool, query: u32) {
        record!(self.cmd_write_timestamp2(Stage::ALL_COMMANDS, pool, query));
    }

    pub fn begin_label(self, name: &str) {
        let name = CString::new(name).unwrap_or_default();
        let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
        // SAFETY: the buffer is being recorded by this thread alone, and the name outlives the call.
        unsafe { self.gpu.labels.cmd_begin_debug_utils_label(self.raw, &label) };
    }

    pub fn end_label(self) {
        // SAFETY: the buffer is being recorded by this thread alone, and the caller has begun a label in it.
        unsafe { self.gpu.labels.cmd_end_debug_utils_label(self.raw) };
    }
}

pub(super) fn color_level(level: u32, layer: u32) -> vk::ImageSubresourceLayers {
    let color = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    color.mip_level(level).base_array_layer(layer).layer_count(1)
}
