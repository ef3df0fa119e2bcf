//! Records the passes of the visibility pipeline.

use std::mem::offset_of;

use ash::vk;

use super::bins::{BinList, Bins};
use super::lists::WorkLists;
use super::records::{BinRecord, CountersRecord, ListRecord, PassRecord};
use super::steps::{Raster, Step};
use crate::constants::*;
use crate::gpu::{Attachments, BufferSlice, Commands, Descriptor, Image, Load, Usage};
use crate::render::context::Context;
use crate::render::device::binding::PipelineVariant;
use crate::render::frame::Frame;
use crate::render::lighting::maps::MapArray;
use crate::render::lighting::shadows::ShadowMap;
use crate::render::pipelines::{Key, Pipelines, Style};
use crate::render::plan::Plan;
use crate::{Result, ViewMode};

/// The record of one view, and the descriptor set that holds it.
pub struct ViewSet {
    record: PassRecord,
    set: vk::DescriptorSet,
}

impl ViewSet {
    pub fn new(context: &Context, lists: &WorkLists, record: PassRecord, frame: &mut Frame) -> Result<Self> {
        let [depths, ids] = [&lists.depths, &lists.ids].map(|image| [(image.view(), context.nearest_sampler.raw())]);
        let bindings = [
            Descriptor::Uniform(frame.constants.push(&[record])?),
            Descriptor::Sampled(&depths),
            Descriptor::Sampled(&ids),
        ];
        Ok(Self { record, set: frame.descriptors.make_set(&context.view_layout, &bindings)? })
    }
}

pub struct VisibilityPasses<'a> {
    pub context: &'a Context,
    pub style: Style,
    pub frame: &'a Frame,
    pub pipelines: &'a Pipelines,
    pub plan: &'a Plan,
    pub bins: &'a Bins,
    pub lists: &'a WorkLists,
    /// Set 0.
    pub frame_set: vk::DescriptorSet,
}

impl VisibilityPasses<'_> {
    pub fn begin_frame(&self) {
        self.barrier();
        self.commands().zero(self.lists.counters.at(0));
    }

    /// Leaves the map as [`Usage::DEPTH_TARGET`].
    pub fn shadow_map(&self, view: &ViewSet, maps: &MapArray, map: &ShadowMap) {
        let (commands, raster) = (self.commands(), self.style.shadow_raster());
        let [corner, size] = map.rectangle(SHADOW_SIDE);
        self.frame.time("shadow-select");
        self.begin_view(view, u64::from(size[0] * size[1]) * 4);
        self.select(view, 0);
        self.frame.time("shadow-raster");
        self.raster_small(view, raster);

        self.frame.time("shadow-large");
        let layer = maps.image.spec.whole().base_array_layer(map.layer()).layer_count(1);
        commands.transition_range(maps.image.raw(), layer, Usage::DEPTH_TARGET, Usage::COPY_TO);
        commands.copy_to_tile(self.lists.samples.at(0), &maps.image, map.layer(), corner, size);
        commands.transition_range(maps.image.raw(), layer, Usage::COPY_TO, Usage::DEPTH_TARGET);
        self.raster_large(view, raster, &Attachments { depth_load: Load::Keep, ..maps.attachments(map) });
    }

    /// Leaves a triangle and a depth in each sample.
    pub fn rasterize(&self, view: &ViewSet) {
        let (commands, lists, raster) = (self.commands(), self.lists, self.style.camera_raster());
        let (samples, pixels) = (raster.samples, self.plan.pixel_count());
        self.frame.time("select");
        self.begin_view(view, pixels * u64::from(samples) * 8);
        if self.plan.mode == ViewMode::Overdraw {
            commands.zero(lists.pixels.at(0));
            self.barrier();
        }
        for phase in 0..1 + u32::from(view.record.occlusion != OCCLUSION_OFF) {
            if phase == 1 {
                self.frame.time("pyramid");
                for (level, &[_, width, height, _]) in
                    (0..).zip(&view.record.pyramid_levels).filter(|(_, level)| level[1] > 0)
                {
                    self.run(Step::Pyramid(samples), level, u64::from(width * height));
                }
                self.frame.time("select");
            }
            self.select(view, phase);
            self.frame.time("raster");
            self.raster_small(view, raster);

            self.frame.time("large");
            // An id is read only where there is a depth, so ids need no clearing.
            let (before, color_load, depth_load) = if phase == 0 {
                (Usage::ANY, Load::Anything, Load::Clear)
            } else {
                (Usage::SAMPLED, Load::Keep, Load::Keep)
            };
            commands.transition(&lists.ids, before, Usage::COLOR_TARGET);
            commands.transition(&lists.depths, before, Usage::DEPTH_TARGET);
            let (color, depth) = (Some(lists.ids.view()), Some(lists.depths.view()));
            self.raster_large(
                view,
                raster,
                &Attachments {
                    size: self.plan.size,
                    color,
                    depth,
                    color_load,
                    depth_load,
                    keeps_depth: true,
                    ..Attachments::default()
                },
            );
            self.frame.time("merge");
            commands.transition(&lists.ids, Usage::COLOR_TARGET, Usage::SAMPLED);
            commands.transition(&lists.depths, Usage::DEPTH_TARGET, Usage::SAMPLED);
            self.run(Step::Merge(samples), 0, pixels);
        }
    }

    /// Puts a colour in place of each triangle.
    pub fn shade(&self, view: &ViewSet) {
        let samples = self.plan.surface.samples;
        self.frame.time("classify");
        self.commands().bind_compute_sets(self.pipelines.layouts.visibility, 0, &[self.frame_set, view.set]);
        let tiled: u64 = self.plan.size.iter().map(|side| u64::from(side.next_multiple_of(8))).product();
        self.run(Step::CountFragments(samples), 0, tiled);
        self.run(Step::Allocate, LIST_FRAGMENTS, self.bins.shade.count.into());
        self.run(Step::ListFragments(samples), 0, tiled);
        self.frame.time("shade");
        self.run_bins(view, (LIST_FRAGMENTS, &self.bins.shade), |variant| self.style.shade_step(variant));
    }

    /// Leaves `picture` as [`Usage::COLOR_TARGET`].
    pub fn resolve(&self, picture: &Image) {
        self.frame.time("resolve");
        self.run(Step::Resolve(self.plan.surface.samples), 0, self.plan.pixel_count());
        self.commands().transition(picture, Usage::ANY, Usage::COPY_TO);
        self.commands().copy_to_picture(self.lists.pixels.at(0), picture);
        self.commands().transition(picture, Usage::COPY_TO, Usage::COLOR_TARGET);
    }

    /// Draws the camera's samples in a forward pass that has begun.
    pub fn composite(&self, view: &ViewSet, frame_set: vk::DescriptorSet) {
        self.commands().bind_graphics(self.pipelines.get(Key::Composite(self.plan.surface)));
        self.commands().bind_sets(self.pipelines.layouts.visibility, 0, &[frame_set, view.set], &[]);
        self.commands().draw_cover();
    }

    /// Copies the counters to where the CPU can read them.
    pub fn end_frame(&self, totals: BufferSlice) {
        let region =
            vk::BufferCopy { src_offset: 0, dst_offset: totals.offset, size: size_of::<CountersRecord>() as u64 };
        self.commands().copy_buffer(self.lists.counters.raw(), totals.buffer, &[region]);
    }

    fn begin_view(&self, view: &ViewSet, sample_bytes: u64) {
        self.barrier();
        self.commands().zero(self.lists.counters.at(offset_of!(CountersRecord, parts_drawn) as u64));
        self.commands().zero(BufferSlice { len: sample_bytes, ..self.lists.samples.at(0) });
        self.commands().bind_compute_sets(self.pipelines.layouts.visibility, 0, &[self.frame_set, view.set]);
        self.barrier();
    }

    fn select(&self, view: &ViewSet, phase: u32) {
        self.run(Step::SelectItems, phase, view.record.item_count.into());
        self.run_indirect(Step::SelectClusters, phase, offset_of!(CountersRecord, chunk_dispatch));
        self.sort(LIST_CLUSTERS);
    }

    fn sort(&self, list: u32) {
        self.run(Step::Allocate, list, self.bins.raster.count.into());
        let record = offset_of!(CountersRecord, lists) + list as usize * size_of::<ListRecord>();
        self.run_indirect(Step::Scatter, list, record + offset_of!(ListRecord, dispatch));
    }

    fn raster_small(&self, view: &ViewSet, raster: Raster) {
        self.run_bins(view, (LIST_CLUSTERS, &self.bins.raster), |variant| Step::Raster(variant, raster));
        self.sort(LIST_LARGE);
    }

    fn raster_large(&self, view: &ViewSet, raster: Raster, attachments: &Attachments) {
        let (commands, layout) = (self.commands(), self.pipelines.layouts.visibility);
        commands.begin_pass(attachments);
        commands.bind_sets(layout, 0, &[self.frame_set, view.set], &[]);
        for (variant, bins) in self.bins.raster.by_pipeline() {
            commands.bind_graphics(self.pipelines.get(Key::Visibility(Step::Large(variant, raster))));
            for (number, textures) in bins {
                commands.bind_sets(layout, 2, &[self.textures_or_blank(textures)], &[]);
                commands.push(layout, &number);
                commands
                    .draw_unindexed_indirect(self.bin_field(view, LIST_LARGE, number, offset_of!(BinRecord, draws)), 2);
            }
        }
        commands.end_pass();
        self.barrier();
    }

    fn bin_field(&self, view: &ViewSet, list: u32, bin: u32, field: usize) -> BufferSlice {
        let bin = (view.record.list_bins[list as usize][0] + bin) as usize;
        self.lists.counters.at((size_of::<CountersRecord>() + bin * size_of::<BinRecord>() + field) as u64)
    }

    /// A shader that declares textures needs a set, even if its pipeline reads none.
    fn textures_or_blank(&self, textures: vk::DescriptorSet) -> vk::DescriptorSet {
        if textures == vk::DescriptorSet::null() { self.context.blank_textures } else { textures }
    }

    fn run_bins(&self, view: &ViewSet, (list, bins): (u32, &BinList), step: impl Fn(PipelineVariant) -> Step) {
        let (commands, layout) = (self.commands(), self.pipelines.layouts.visibility);
        for (variant, bins) in bins.by_pipeline() {
            commands.bind_compute(self.pipelines.get(Key::Visibility(step(variant))));
            for (number, textures) in bins {
                commands.bind_compute_sets(layout, 2, &[self.textures_or_blank(textures)]);
                commands.push(layout, &number);
                commands.dispatch_indirect(self.bin_field(view, list, number, offset_of!(BinRecord, dispatch)));
            }
        }
        self.barrier();
    }

    fn bind(&self, step: Step, which: u32) {
        self.commands().bind_compute(self.pipelines.get(Key::Visibility(step)));
        self.commands().push(self.pipelines.layouts.visibility, &which);
    }

    fn run(&self, step: Step, which: u32, threads: u64) {
        self.bind(step, which);
        self.commands().dispatch(threads.div_ceil(WORK_GROUP_SIZE.into()).max(1) as u32);
        self.barrier();
    }

    /// `command` is an offset in the counters.
    fn run_indirect(&self, step: Step, which: u32, command: usize) {
        self.bind(step, which);
        self.commands().dispatch_indirect(self.lists.counters.at(command as u64));
        self.barrier();
    }

    fn barrier(&self) {
        self.commands().barrier(Usage::ALL, Usage::ALL);
    }

    fn commands(&self) -> Commands<'_> {
        self.frame.commands()
    }
}
