//! Records the forward passes: culling into buckets, and drawing them and the sorted list.

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::sorted::SortedDraws;
use crate::ViewMode;
use crate::constants::CULL_GROUP_SIZE;
use crate::gpu::{BufferSlice, Commands, Usage};
use crate::render::device::assets::Assets;
use crate::render::device::batches::{Batch, Order};
use crate::render::device::group::{Drawn, GroupRecord};
use crate::render::device::materials::MATERIAL_BYTES;
use crate::render::pipelines::{CULL_STEPS, Key, Pass, Pipelines};

/// `Job` in `cull.comp`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CullJob {
    group: GroupRecord,
    view_at: u64,
    buckets: u64,
    counts: u64,
    commands: u64,
    places: u64,
    instances: u64,
    totals: u64,
    bucket_count: u32,
    padding: u32,
}

/// Records the passes of one frame.
pub struct ForwardPasses<'a> {
    commands: Commands<'a>,
    pipelines: &'a Pipelines,
    groups: &'a [Drawn<'a>],
    /// The groups that have buckets to fill, each with where culling writes how much of it is in view.
    culled: &'a [(&'a Drawn<'a>, BufferSlice)],
    draws_triangles: bool,
    // What is bound, so that neighbours that share it do not bind it again.
    pipeline: vk::Pipeline,
    material: Option<([vk::DescriptorSet; 2], u32)>,
}

impl<'a> ForwardPasses<'a> {
    pub fn new(
        commands: Commands<'a>,
        pipelines: &'a Pipelines,
        groups: &'a [Drawn<'a>],
        culled: &'a [(&'a Drawn<'a>, BufferSlice)],
        draws_triangles: bool,
    ) -> Self {
        Self { commands, pipelines, groups, culled, draws_triangles, pipeline: vk::Pipeline::null(), material: None }
    }

    /// Fills every group's draw commands for the `CullView` at this address, overwriting those of the pass before.
    pub fn cull(&self, cull_view: u64) {
        for step in 0..CULL_STEPS {
            self.commands.barrier(if step == 0 { Usage::ALL } else { Usage::COMPUTE }, Usage::COMPUTE);
            self.commands.bind_compute(self.pipelines.get(Key::CullStep(step)));
            for (drawn, totals) in self.culled {
                let Some(buckets) = &drawn.device.buckets else { continue };
                let job = CullJob {
                    group: drawn.record(),
                    view_at: cull_view,
                    buckets: buckets.records.address,
                    counts: buckets.counts.address,
                    commands: buckets.commands.address,
                    places: buckets.places.address,
                    instances: buckets.instances.address,
                    totals: totals.address,
                    bucket_count: buckets.count,
                    padding: 0,
                };
                self.commands.push(self.pipelines.layouts.cull, &job);
                self.commands.dispatch(if step == 1 { 1 } else { job.group.item_count.div_ceil(CULL_GROUP_SIZE) });
            }
        }
        self.commands.barrier(Usage::COMPUTE, Usage::ALL);
    }

    pub fn use_frame_set(&mut self, set: vk::DescriptorSet) {
        self.commands.bind_sets(self.pipelines.layouts.scene, 0, &[set], &[]);
        (self.pipeline, self.material) = (vk::Pipeline::null(), None);
    }

    /// Draws what the last cull found.
    pub fn batches(&mut self, pass: Pass) {
        let shows_levels = matches!(pass, Pass::Color { mode: ViewMode::Lod, .. });
        for (drawn, _) in self.culled {
            let Some(buckets) = &drawn.device.buckets else { continue };
            let (batches, buffer) = (&drawn.device.batches, buckets.commands.raw());
            let mut pipelines = vec![None; batches.pipeline_variants.len()];
            let faces_any_way = drawn.group.has_mirrored || drawn.group.rig.may_mirror;
            let is_in_pass =
                |batch: &&Batch| if pass == Pass::Shadow { batch.casts_shadow } else { batch.order == Order::Batched };
            let (all, some) = if self.draws_triangles {
                (&batches.batches[..], &[][..])
            } else {
                (&[][..], &batches.lines_and_points[..])
            };
            for batch in all.iter().chain(some.iter().map(|&index| &batches.batches[index])).filter(is_in_pass) {
                let key = || Key::mesh(pass, batches.pipeline_variants[batch.pipeline_variant]);
                let pipeline = *pipelines[batch.pipeline_variant].get_or_insert_with(|| self.pipelines.get(key()));
                self.bind(pipeline, drawn.assets, batch, None);
                let levels = batch.levels.len() as u32;
                let at_once = if shows_levels { 1 } else { levels };
                for level in (0..levels).step_by(at_once as usize) {
                    batch.binding.bind(
                        self.commands,
                        self.pipelines.layouts.scene,
                        buckets.instances.address,
                        level,
                        0,
                    );
                    for mirrored in
                        [false, true].into_iter().filter(|&side| faces_any_way || batch.facings[usize::from(side)])
                    {
                        self.commands.set_facing(culled_faces(pass, batch), mirrored);
                        self.commands.draw_indirect(
                            buffer,
                            batch.first_bucket + u32::from(mirrored) * levels + level,
                            at_once,
                        );
                    }
                }
            }
        }
    }

    pub fn sorted(&mut self, pass: Pass, sorted: &SortedDraws, order: Order) {
        self.some_listed(pass, sorted, |own| own == order);
    }

    pub fn listed(&mut self, pass: Pass, sorted: &SortedDraws) {
        self.some_listed(pass, sorted, |_| true);
    }

    fn some_listed(&mut self, pass: Pass, sorted: &SortedDraws, is_wanted: impl Fn(Order) -> bool) {
        for (state, instances) in sorted.list.draws.iter().filter(|(state, _)| is_wanted(state.order)) {
            let drawn = &self.groups[state.group];
            let batch = &drawn.device.batches.batches[state.batch];
            let pipeline =
                self.pipelines.get(Key::mesh(pass, drawn.device.batches.pipeline_variants[batch.pipeline_variant]));
            self.bind(pipeline, drawn.assets, batch, state.animated_material.map(|index| (sorted.materials, index)));
            batch.binding.bind(
                self.commands,
                self.pipelines.layouts.scene,
                sorted.instances.address,
                state.level as u32,
                state.rank,
            );
            self.commands.set_facing(culled_faces(pass, batch), state.mirrored);
            self.commands.draw(batch.levels[state.level].indices.clone(), instances.clone());
        }
    }

    pub fn cover(&mut self, key: Key) {
        self.pipeline = self.pipelines.get(key);
        self.commands.bind_graphics(self.pipeline);
        self.commands.set_facing(vk::CullModeFlags::NONE, false);
        self.commands.draw_cover();
    }

    /// `record` replaces the pack's own record of the material.
    fn bind(
        &mut self,
        pipeline: vk::Pipeline,
        assets: &Assets,
        batch: &Batch,
        record: Option<(vk::DescriptorSet, usize)>,
    ) {
        if std::mem::replace(&mut self.pipeline, pipeline) != pipeline {
            self.commands.bind_graphics(pipeline);
        }
        let (parameters, index) = record.unwrap_or((assets.parameters, batch.material.index()));
        let material @ (sets, offset) =
            ([parameters, assets.textures.of_material[batch.material.index()].forward], index as u32 * MATERIAL_BYTES);
        if self.material.replace(material) != Some(material) {
            self.commands.bind_sets(self.pipelines.layouts.scene, 1, &sets, &[offset]);
        }
    }
}

/// A wall blocks light from either side, even if it is seen from only one.
fn culled_faces(pass: Pass, batch: &Batch) -> vk::CullModeFlags {
    if batch.double_sided || matches!(pass, Pass::Shadow | Pass::Tint) {
        vk::CullModeFlags::NONE
    } else {
        vk::CullModeFlags::BACK
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    CullJob = "Job" in "cull.comp" {
        group view_at buckets counts commands places instances totals bucket_count
    }
}
