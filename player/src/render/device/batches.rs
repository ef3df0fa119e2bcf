//! A rig's parts, sorted into what can be drawn together.
//!
//! A *batch* is the parts with one mesh and one material.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use firepack::{MaterialId, MeshId, Parameter, Shading, Target, Topology, VariantId};

use super::assets::Assets;
use super::binding::{MeshBinding, PipelineVariant};
use super::geometry::Level;
use super::materials::{self, Animated, flags};
use crate::constants::*;
use crate::world::pose::{self, Pose, Rows};
use crate::world::rig::{Part, Rig};

/// `Part` in `parts.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PartRecord {
    scene_from_mesh: Rows,
    center: [f32; 3],
    flags: u32,
    half_size: [f32; 3],
    first_bucket: u32,
    level_count: u32,
    matrix_at: u32,
    bounds_at: u32,
    joints_at: u32,
    weights_at: u32,
    batch: u32,
    padding: [u32; 2],
}

/// How much there is to draw, in one copy of a rig or in a whole scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub parts: u64,
    pub batches: u64,
    /// The opaque triangles at full detail.
    pub triangles: u64,
    // The slots that the parts would take in the visibility pipeline: at full detail, at the least, and at the most.
    pub first_level_slots: u64,
    pub last_level_slots: u64,
    pub all_slots: u64,
}

impl Totals {
    pub fn add_copies(&mut self, one: &Self, copies: u64) {
        self.batches += one.batches;
        for (sum, each) in [
            (&mut self.parts, one.parts),
            (&mut self.triangles, one.triangles),
            (&mut self.first_level_slots, one.first_level_slots),
            (&mut self.last_level_slots, one.last_level_slots),
            (&mut self.all_slots, one.all_slots),
        ] {
            *sum = sum.saturating_add(each.saturating_mul(copies));
        }
    }

    fn add_part(&mut self, levels: &[Level], is_opaque: bool) {
        let runs = |level: &Level| level.indices.len().div_ceil(CLUSTER_TRIANGLES as usize * 3) as u64;
        let slots = |level: &Level| runs(level).max(level.clusters.len() as u64);
        self.triangles += if is_opaque { levels[0].indices.len() as u64 / 3 } else { 0 };
        self.first_level_slots += slots(&levels[0]);
        self.last_level_slots += levels.last().map_or(0, runs);
        self.all_slots += levels.iter().map(slots).sum::<u64>();
    }
}

/// When the camera draws a batch. All but the first are placed one by one on the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Order {
    Batched,
    /// Opaque, with a material that can differ from copy to copy.
    Animated,
    Transmissive,
    Blended,
    BlendedAndTransmissive,
}

impl Order {
    pub fn is_blended(self) -> bool {
        matches!(self, Self::Blended | Self::BlendedAndTransmissive)
    }

    pub fn is_transmissive(self) -> bool {
        matches!(self, Self::Transmissive | Self::BlendedAndTransmissive)
    }
}

pub struct Batch {
    pub mesh: MeshId,
    pub material: MaterialId,
    pub is_animated: bool,
    pub double_sided: bool,
    pub order: Order,
    pub casts_shadow: bool,
    /// A position in [`Batches::pipeline_variants`].
    pub pipeline_variant: usize,
    pub binding: MeshBinding,
    pub levels: Arc<[Level]>,
    pub first_bucket: u32,
    /// Whether a part is unmirrored at rest, and whether one is mirrored.
    pub facings: [bool; 2],
}

#[derive(Default)]
pub struct Batches {
    /// In the order in which the scene first shows each, which is the order in which they are drawn.
    pub batches: Vec<Batch>,
    pub pipeline_variants: Vec<PipelineVariant>,
    /// The position in `batches` of each part's.
    pub of_part: Vec<u32>,
    /// The parts that are not [`Order::Batched`].
    pub sorted_parts: Vec<usize>,
    /// Those of them whose shadows let some light through.
    pub panes: Vec<usize>,
    /// The positions in `batches` of those that are [`Order::Batched`] and are not triangles.
    pub lines_and_points: Vec<usize>,
    /// All that decides which pipelines the batches need.
    pub kinds: HashSet<(PipelineVariant, Order)>,
    pub totals: Totals,
}

impl Batches {
    /// Also returns what culling reads of the parts.
    pub fn new(rest: Pose<'_>, assets: &Assets, variant: Option<VariantId>) -> (Self, Vec<PartRecord>) {
        let (rig, model) = (rest.rig, &rest.rig.model);
        let animated = animated_materials(rig);
        let (mut all, mut records, mut bucket_count) = (Self::default(), Vec::with_capacity(rig.parts.len()), 0);
        let (mut batch_of, mut position_of) = (HashMap::new(), HashMap::new());
        let chosen: Vec<MaterialId> = model.render_objects.iter().map(|object| object.material_for(variant)).collect();
        for (index, part) in rig.parts.iter().enumerate() {
            let id = chosen[part.object.index()];
            let (material, mesh) = (&model.materials[id.index()], &model.meshes[part.mesh.index()]);
            let key = (part.mesh, id, part.joints_at.is_some(), part.weights_at.is_some());
            let batch_index = *batch_of.entry(key).or_insert_with(|| {
                let uses = materials::features(material, animated.get(&id));
                let (binding, pipeline_variant) = MeshBinding::new(assets, part, mesh.topology, material, uses);
                let levels = assets.meshes[part.mesh.index()].levels.clone();
                let first_bucket = bucket_count;
                bucket_count += levels.len() as u32 * 2;
                let pipeline_variant = *position_of.entry(pipeline_variant).or_insert_with(|| {
                    all.pipeline_variants.push(pipeline_variant);
                    all.pipeline_variants.len() - 1
                });
                let is_animated = animated.contains_key(&id);
                let (order, is_triangles) = (order(uses, is_animated), mesh.topology == Topology::Triangles);
                all.kinds.insert((all.pipeline_variants[pipeline_variant], order));
                all.lines_and_points.extend((order == Order::Batched && !is_triangles).then_some(all.batches.len()));
                all.batches.push(Batch {
                    mesh: part.mesh,
                    material: id,
                    is_animated,
                    double_sided: material.double_sided,
                    order,
                    casts_shadow: false,
                    pipeline_variant,
                    binding,
                    levels,
                    first_bucket,
                    facings: [false; 2],
                });
                all.batches.len() - 1
            });

            let (batch, placed) = (&mut all.batches[batch_index], rest.place(part));
            let casts_shadow =
                part.casts_shadow && mesh.topology == Topology::Triangles && !batch.order.is_transmissive();
            batch.casts_shadow |= casts_shadow;
            // Rounding may tip a flattened part either way, so it counts as both.
            let handedness = pose::handedness(&placed.matrix.matrix3) * placed.signed_stretch.signum();
            batch.facings = [batch.facings[0] || handedness > -1e-3, batch.facings[1] || handedness < 1e-3];
            if batch.order != Order::Batched {
                all.sorted_parts.push(index);
            }
            all.of_part.push(batch_index as u32);
            let (is_batched, is_triangles) = (batch.order == Order::Batched, mesh.topology == Topology::Triangles);
            if is_triangles {
                all.totals.add_part(&batch.levels, is_batched);
            }
            let is_pane = batch.order.is_transmissive() || batch.order.is_blended();
            all.panes.extend((is_pane && is_triangles && part.casts_shadow).then_some(index));
            // What is unlit may be a dome with a sky painted on it.
            let is_faint = batch.order.is_blended() && material.get(Parameter::BaseColor)[3] < 0.5;
            let stops_light = !batch.order.is_transmissive() && !is_faint && material.shading != Shading::Unlit;
            let offset = |at: Option<usize>| at.map_or(NONE, |at| at as u32);
            records.push(PartRecord {
                scene_from_mesh: pose::to_rows(placed.matrix),
                center: mesh.bounds.center(),
                flags: flags([
                    (VISIBLE, is_batched),
                    (OPAQUE_TRIANGLES, is_batched && is_triangles),
                    (LINES_AND_POINTS, is_batched && !is_triangles),
                    (CASTS_SHADOW, casts_shadow),
                    (STILL_SURFACE, is_triangles && stops_light && !part.can_move()),
                ]),
                half_size: mesh.bounds.half_size(),
                first_bucket: batch.first_bucket,
                level_count: batch.levels.len() as u32,
                matrix_at: offset(part.matrix_at),
                bounds_at: offset(part.bounds_at),
                joints_at: offset(part.joints_at),
                weights_at: offset(part.weights_at),
                batch: batch_index as u32,
                padding: [0; 2],
            });
        }
        (all.totals.parts, all.totals.batches) = (records.len() as u64, all.batches.len() as u64);
        (all, records)
    }
}

/// What [`Batches::kinds`] would be with each part's own material.
pub fn kinds(rig: &Rig, assets: &Assets) -> HashSet<(PipelineVariant, Order)> {
    let (model, animated) = (&rig.model, animated_materials(rig));
    let kind = |part: &Part| {
        let id = model.render_objects[part.object.index()].material;
        let (material, topology) = (&model.materials[id.index()], model.meshes[part.mesh.index()].topology);
        let uses = materials::features(material, animated.get(&id));
        (MeshBinding::new(assets, part, topology, material, uses).1, order(uses, animated.contains_key(&id)))
    };
    rig.parts.iter().map(kind).collect()
}

fn order(uses: u32, is_animated: bool) -> Order {
    match (uses & USES_TRANSMISSION != 0, uses & USES_BLEND != 0) {
        (true, true) => Order::BlendedAndTransmissive,
        (true, false) => Order::Transmissive,
        (false, true) => Order::Blended,
        (false, false) if is_animated => Order::Animated,
        (false, false) => Order::Batched,
    }
}

fn animated_materials(rig: &Rig) -> HashMap<MaterialId, Animated> {
    let mut animated: HashMap<MaterialId, Animated> = HashMap::new();
    for target in rig.values.targets() {
        match target {
            Target::Material(material, parameter) => animated.entry(material).or_default().parameters.push(parameter),
            Target::UvTransform(material, ..) => animated.entry(material).or_default().uv_transforms = true,
            _ => {}
        }
    }
    animated
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    PartRecord = "Part" in "visibility/select.comp" {
        scene_from_mesh center flags half_size first_bucket level_count matrix_at bounds_at joints_at weights_at batch
    }
}
