//! Recording culls and draws.

use ash::vk;

use super::assets::Assets;
use super::batches::{Batch, Order};
use super::materials::MATERIAL_BYTES;
use super::mirror::Mirror;
use super::pipelines::{Key, Pass, Pipelines};
use super::sorted::SortedList;
use crate::ViewMode;
use crate::gpu::{Commands, Placed, Usage};
use crate::world::group::Group;

pub const CULL_STEPS: u32 = 3;

/// A group that has something to draw.
pub struct Drawn<'a> {
    pub group: &'a Group,
    pub mirror: &'a Mirror,
    pub assets: &'a Assets,
    /// Where culling writes how much of it is in view.
    pub totals: Placed,
}

/// The sorted list on the device.
pub struct SortedDraws {
    pub list: SortedList,
    pub instances: Placed,
    pub materials: vk::DescriptorSet,
}

/// Records the passes of one frame.
pub struct Painter<'a> {
    commands: Commands<'a>,
    pipelines: &'a Pipelines,
    groups: &'a [Drawn<'a>],
    pub draw_calls: u32,
    // What is bound, so that neighbours that share it do not bind it again.
    pipeline: vk::Pipeline,
    material: Option<([vk::DescriptorSet; 2], u32)>,
}

impl<'a> Painter<'a> {
    pub fn new(commands: Commands<'a>, pipelines: &'a Pipelines, groups: &'a [Drawn<'a>]) -> Self {
        Self { commands, pipelines, groups, draw_calls: 0, pipeline: vk::Pipeline::null(), material: None }
    }

    /// Fills every group's draw commands for the `Sight` at this address, overwriting those of the pass before.
    pub fn cull(&self, sight: u64) {
        for step in 0..CULL_STEPS {
            self.commands.barrier(if step == 0 { Usage::ALL } else { Usage::COMPUTE }, Usage::COMPUTE);
            self.commands.bind_compute(self.pipelines.get(Key::CullStep(step)));
            for drawn in self.groups {
                drawn.mirror.cull(
                    self.commands,
                    self.pipelines.cull_layout(),
                    drawn.group,
                    step,
                    [sight, drawn.totals.address],
                );
            }
        }
        self.commands.barrier(Usage::COMPUTE, Usage::ALL);
    }

    pub fn use_frame_set(&mut self, set: vk::DescriptorSet) {
        self.commands.bind_sets(self.pipelines.scene_layout(), 0, &[set], &[]);
        (self.pipeline, self.material) = (vk::Pipeline::null(), None);
    }

    /// Draws what the last cull found.
    pub fn batches(&mut self, pass: Pass) {
        let shows_levels = matches!(pass, Pass::Color { mode: ViewMode::Lod, .. });
        for drawn in self.groups {
            let (batches, buffer) = (&drawn.mirror.batches, drawn.mirror.commands.raw());
            let pipelines: Vec<_> =
                batches.styles.iter().map(|&style| self.pipelines.get(Key::mesh(pass, style))).collect();
            let faces_any_way = drawn.group.has_mirrored || drawn.group.rig.may_mirror;
            let is_in_pass =
                |batch: &&Batch| if pass == Pass::Shadow { batch.casts_shadow } else { batch.order == Order::Batched };
            for batch in batches.batches.iter().filter(is_in_pass) {
                self.bind(pipelines[batch.style], drawn.assets, batch, None);
                let levels = batch.levels.len() as u32;
                let at_once = if shows_levels { 1 } else { levels };
                for level in (0..levels).step_by(at_once as usize) {
                    batch.binding.bind(
                        self.commands,
                        self.pipelines.scene_layout(),
                        drawn.mirror.instances.address,
                        level,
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
                        self.draw_calls += 1;
                    }
                }
            }
        }
    }

    pub fn sorted(&mut self, pass: Pass, sorted: &SortedDraws, order: Order) {
        for (state, instances) in sorted.list.draws.iter().filter(|(state, _)| state.order == order) {
            let drawn = &self.groups[state.group];
            let batch = &drawn.mirror.batches.batches[state.batch];
            let pipeline = self.pipelines.get(Key::mesh(pass, drawn.mirror.batches.styles[batch.style]));
            self.bind(pipeline, drawn.assets, batch, state.animated_material.map(|index| (sorted.materials, index)));
            batch.binding.bind(
                self.commands,
                self.pipelines.scene_layout(),
                sorted.instances.address,
                state.level as u32,
            );
            self.commands.set_facing(culled_faces(pass, batch), state.mirrored);
            self.commands.draw(batch.levels[state.level].indices.clone(), instances.clone());
            self.draw_calls += 1;
        }
    }

    pub fn cover(&mut self, key: Key) {
        self.pipeline = self.pipelines.get(key);
        self.commands.bind_graphics(self.pipeline);
        self.commands.set_facing(vk::CullModeFlags::NONE, false);
        self.commands.draw_cover();
        self.draw_calls += 1;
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
            ([parameters, assets.textures[batch.material.index()]], index as u32 * MATERIAL_BYTES);
        if self.material.replace(material) != Some(material) {
            self.commands.bind_sets(self.pipelines.scene_layout(), 1, &sets, &[offset]);
        }
    }
}

/// A wall blocks light from either side, even if it is seen from only one.
fn culled_faces(pass: Pass, batch: &Batch) -> vk::CullModeFlags {
    if batch.double_sided || pass == Pass::Shadow { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK }
}
