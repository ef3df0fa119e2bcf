//! The parts that the CPU places one by one: transmissive and blended ones, and those whose material a clip or the game changes.
//! Panes in a tint map, and the parts that are picked from or outlined, are listed in the same way.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Range;

use ash::vk;
use firepack::Topology;
use glam::{Affine3A, Mat3A, Vec3};

use crate::Result;
use crate::gpu::BufferSlice;
use crate::render::context::Context;
use crate::render::cull_view::CullView;
use crate::render::device::assets;
use crate::render::device::batches::Order;
use crate::render::device::binding::InstanceRecord;
use crate::render::device::group::Drawn;
use crate::render::device::materials::MaterialRecord;
use crate::render::frame::Frame;
use crate::render::pipelines::{Key, Pass};
use crate::world::pose;

/// What neighbours in the list must share to be one draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    pub order: Order,
    /// A position among the frame's groups.
    pub group: usize,
    pub batch: usize,
    pub level: usize,
    pub mirrored: bool,
    /// A position in [`SortedList::materials`].
    pub animated_material: Option<usize>,
    /// Of blended faces in one plane, those of lower rank lie on top. Other passes give it their own meaning.
    pub rank: u32,
}

/// One part of one copy, in view.
struct Entry {
    state: State,
    center: Vec3,
    instance: InstanceRecord,
    source: Source,
}

/// Positions among the frame's groups, the group's copies and its rig's parts.
#[derive(Clone, Copy)]
pub struct Source {
    pub group: usize,
    pub copy: usize,
    pub part: usize,
}

#[derive(Default)]
pub struct SortedList {
    /// Each with its range of `instances`.
    pub draws: Vec<(State, Range<u32>)>,
    pub instances: Vec<InstanceRecord>,
    pub materials: Vec<MaterialRecord>,
    pub triangles: u64,
}

/// The sorted list on the device.
pub struct SortedDraws {
    pub list: SortedList,
    pub instances: BufferSlice,
    pub materials: vk::DescriptorSet,
}

impl SortedList {
    /// `has_layers` says that the order of blended parts does not show.
    pub fn new(groups: &[Drawn<'_>], cull_view: &CullView, forward: Vec3, has_layers: bool) -> Self {
        let (mut list, mut entries) = (Self::default(), Vec::new());
        for (index, drawn) in groups.iter().enumerate() {
            let (copies, parts) = (0..drawn.group.copies.len(), &drawn.device.batches.sorted_parts);
            list.gather((index, drawn), cull_view, (copies, parts), |Entry { state, center, instance, .. }| {
                entries.push((state, forward.dot(center), instance))
            });
        }
        entries.sort_by(|(a, a_depth, _), (b, b_depth, _)| match a.order.cmp(&b.order) {
            // Like parts make one draw, and a solid layer that comes early spares listing those behind it.
            Ordering::Equal if has_layers && a.order.is_blended() => a.cmp(b).then(a_depth.total_cmp(b_depth)),
            Ordering::Equal if a.order != Order::Animated => b_depth.total_cmp(a_depth),
            by_order => by_order,
        });
        list.filled(entries.into_iter().map(|(state, _, instance)| (state, instance)))
    }

    /// What casts a tinted shadow into one map. Each has the map's `layer` for its rank.
    pub fn of_panes(groups: &[Drawn<'_>], cull_view: &CullView, layer: u32) -> Self {
        let (mut list, mut entries) = (Self::default(), Vec::new());
        for (index, drawn) in groups.iter().enumerate() {
            let copies = (0..drawn.group.copies.len()).filter(|&copy| drawn.group.copies[copy].casts_shadow);
            list.gather((index, drawn), cull_view, (copies, &drawn.device.batches.panes), |entry| {
                entries.push((State { rank: layer, ..entry.state }, entry.instance))
            });
        }
        entries.sort_by_key(|(state, _)| *state);
        list.filled(entries)
    }

    /// Some parts of one copy.
    pub fn of_parts(
        groups: &[Drawn<'_>],
        cull_view: &CullView,
        (group, copy): (usize, usize),
        parts: &[usize],
    ) -> Self {
        let (mut list, mut entries) = (Self::default(), Vec::new());
        list.gather((group, &groups[group]), cull_view, (copy..copy + 1, parts), |entry| {
            entries.push((entry.state, entry.instance))
        });
        entries.sort_by_key(|(state, _)| *state);
        list.filled(entries)
    }

    /// All that is in view. Each one's rank is its position among the sources.
    pub fn numbered(groups: &[Drawn<'_>], cull_view: &CullView) -> (Self, Vec<Source>) {
        let (mut list, mut entries, mut sources) = (Self::default(), Vec::new(), Vec::new());
        for (index, drawn) in groups.iter().enumerate() {
            let (copies, parts) = (0..drawn.group.copies.len(), Vec::from_iter(0..drawn.group.rig.parts.len()));
            list.gather((index, drawn), cull_view, (copies, &parts), |entry| {
                entries.push((State { rank: sources.len() as u32, ..entry.state }, entry.instance));
                sources.push(entry.source);
            });
        }
        // A decal is drawn after the wall that it lies on, and so wins.
        entries.sort_by_key(|(state, _)| state.order);
        (list.filled(entries), sources)
    }

    fn filled(mut self, entries: impl IntoIterator<Item = (State, InstanceRecord)>) -> Self {
        for (position, (state, instance)) in (0..).zip(entries) {
            self.instances.push(instance);
            match self.draws.last_mut() {
                Some((last, instances)) if *last == state => instances.end += 1,
                _ => self.draws.push((state, position..position + 1)),
            }
        }
        self
    }

    /// The pipelines that draw it in `pass`. Some may be listed twice.
    pub fn keys(&self, groups: &[Drawn<'_>], pass: Pass) -> Vec<Key> {
        let key = |(state, _): &(State, _)| {
            let batches = &groups[state.group].device.batches;
            Key::mesh(pass, batches.pipeline_variants[batches.batches[state.batch].pipeline_variant])
        };
        self.draws.iter().map(key).collect()
    }

    pub fn upload(self, context: &Context, frame: &mut Frame) -> Result<SortedDraws> {
        let mut materials = vk::DescriptorSet::null();
        if !self.materials.is_empty() {
            materials =
                assets::parameters_set(context, &mut frame.descriptors, frame.constants.push(&self.materials)?)?;
        }
        Ok(SortedDraws { instances: frame.constants.push(&self.instances)?, materials, list: self })
    }

    fn gather(
        &mut self,
        (index, drawn): (usize, &Drawn<'_>),
        cull_view: &CullView,
        (copies, parts): (impl Iterator<Item = usize>, &[usize]),
        mut add: impl FnMut(Entry),
    ) {
        if parts.is_empty() {
            return;
        }
        let (group, batches, mut materials) = (drawn.group, &drawn.device.batches, HashMap::new());
        let frustum = cull_view.frustum();
        for (copy_index, copy) in copies.map(|index| (index, &group.copies[index])).filter(|(_, copy)| copy.is_visible)
        {
            let (pose, eye_from_scene) =
                (group.pose(copy), Affine3A::from_translation(-Vec3::from(cull_view.eye)) * copy.world_from_scene);
            let pose_at = copy.pose as usize * group.rig.pose_len;
            for &part_index in parts.iter().filter(|part| pose.shows_part(**part)) {
                let batch_index = batches.of_part[part_index] as usize;
                let (part, batch) = (&group.rig.parts[part_index], &batches.batches[batch_index]);
                let placed = pose.place(part);
                let matrix = eye_from_scene * placed.matrix;
                let bounds = placed.bounds.transformed(&matrix.to_cols_array_2d());
                if !frustum.touches(bounds.center().into(), bounds.half_size().into()) {
                    continue;
                }
                let level = cull_view.level(
                    &bounds,
                    pose::stretch(&matrix.matrix3) * placed.signed_stretch.abs(),
                    &batch.levels,
                );
                if batches.pipeline_variants[batch.pipeline_variant].topology == Topology::Triangles {
                    self.triangles += batch.levels[level].indices.len() as u64 / 3;
                }
                let animated_material = batch.is_animated.then(|| {
                    *materials.entry((copy.pose, batch.material)).or_insert_with(|| {
                        let textures = &drawn.assets.textures.of_material[batch.material.index()];
                        self.materials.push(MaterialRecord::new(&pose.material(batch.material), textures));
                        self.materials.len() - 1
                    })
                });
                let mirrored = matrix.matrix3.determinant() * placed.signed_stretch < 0.0;
                let joints_at = part.joints_at.unwrap_or(0);
                let instance = InstanceRecord {
                    eye_from_mesh: pose::to_rows(matrix),
                    joints: drawn.device.poses.address + 4 * (pose_at + joints_at) as u64,
                    weights_at: part.weights_at.map_or(0, |at| at - joints_at) as u32,
                    tint: copy.tint.0,
                };
                let (order, extent) =
                    (batch.order, matrix.matrix3 * Mat3A::from_diagonal(placed.bounds.half_size().into()));
                let rank = if order.is_blended() { rank(&extent, batch_index) } else { 0 };
                add(Entry {
                    state: State { order, group: index, batch: batch_index, level, mirrored, animated_material, rank },
                    center: bounds.center().into(),
                    instance,
                    source: Source { group: index, copy: copy_index, part: part_index },
                });
            }
        }
    }
}

/// The smaller of two parts in one plane is taken for the decal, and of two that are alike, the later. Sizes count in
/// steps of a quarter of a doubling, so that most instances of a mesh still share a draw.
fn rank(extent: &Mat3A, batch: usize) -> u32 {
    const BATCHES: u32 = (1 << 22) - 1;
    let size_squared: f32 = extent.to_cols_array().iter().map(|part| part * part).sum();
    // Round sizes lie in the middle of a step, where rounding does not part them.
    (size_squared.to_bits() + (1 << 21)) & !BATCHES | (BATCHES - (batch as u32).min(BATCHES))
}
