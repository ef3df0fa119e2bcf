//! A rig's parts, sorted into what can be drawn together.
//!
//! A *batch* is the parts with one mesh and one material. It has a *bucket*, and so an indirect draw, for each level of
//! detail, once as it is and once mirrored.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use firepack::{MaterialId, Target, Topology, VariantId};

use super::assets::Assets;
use super::binding::{MeshBinding, Style};
use super::geometry::Level;
use super::materials::{self, Animated, flags};
use crate::constants::*;
use crate::world::pose::{self, Pose, Rows};
use crate::world::rig::Rig;

/// `Part` in `cull.comp`.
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
    padding: [u32; 3],
}

/// `Bucket` in `cull.comp`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct BucketRecord {
    index_count: u32,
    first_index: u32,
    error: f32,
    triangles: u32,
}

/// When the camera draws a batch. All but the first are placed one by one on the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Batched,
    /// Opaque, with a material that can differ from copy to copy.
    Animated,
    Transmissive,
    Blended,
}

pub struct Batch {
    pub material: MaterialId,
    pub is_animated: bool,
    pub double_sided: bool,
    pub order: Order,
    pub casts_shadow: bool,
    /// A position in [`Batches::styles`].
    pub style: usize,
    pub binding: MeshBinding,
    pub levels: Vec<Level>,
    pub first_bucket: u32,
    /// Whether a part is unmirrored at rest, and whether one is mirrored.
    pub facings: [bool; 2],
}

#[derive(Default)]
pub struct Batches {
    /// In the order in which the scene first shows each, which is the order in which they are drawn.
    pub batches: Vec<Batch>,
    pub styles: Vec<Style>,
    /// The parts that are not [`Order::Batched`], each with its batch.
    pub sorted_parts: Vec<(usize, usize)>,
    pub bucket_count: u32,
}

impl Batches {
    /// Also returns what `cull.comp` reads of them.
    pub fn new(
        rest: Pose<'_>,
        assets: &Assets,
        variant: Option<VariantId>,
    ) -> (Self, Vec<PartRecord>, Vec<BucketRecord>) {
        let (rig, model) = (rest.rig, &rest.rig.model);
        let animated = animated_materials(rig);
        let (mut all, mut records, mut buckets) = (Self::default(), Vec::with_capacity(rig.parts.len()), Vec::new());
        let (mut batch_of, mut style_of) = (HashMap::new(), HashMap::new());
        let chosen: Vec<MaterialId> = model.render_objects.iter().map(|object| object.material_for(variant)).collect();
        for (index, part) in rig.parts.iter().enumerate() {
            let id = chosen[part.object.index()];
            let (material, mesh) = (&model.materials[id.index()], &model.meshes[part.mesh.index()]);
            let key = (part.mesh, id, part.joints_at.is_some(), part.weights_at.is_some());
            let batch_index = *batch_of.entry(key).or_insert_with(|| {
                let uses = materials::features(material, animated.get(&id));
                let (binding, style) = MeshBinding::new(assets, part, mesh.topology, material, uses);
                let levels = assets.meshes[part.mesh.index()].levels.clone();
                let first_bucket = buckets.len() as u32;
                buckets.extend(levels.iter().chain(&levels).map(|level| bucket(level, mesh.topology)));
                let style = *style_of.entry(style).or_insert_with(|| {
                    all.styles.push(style);
                    all.styles.len() - 1
                });
                let is_animated = animated.contains_key(&id);
                all.batches.push(Batch {
                    material: id,
                    is_animated,
                    double_sided: material.double_sided,
                    order: order(uses, is_animated),
                    casts_shadow: false,
                    style,
                    binding,
                    levels,
                    first_bucket,
                    facings: [false; 2],
                });
                all.batches.len() - 1
            });

            let (batch, placed) = (&mut all.batches[batch_index], rest.place(part));
            let casts_shadow =
                part.casts_shadow && mesh.topology == Topology::Triangles && batch.order != Order::Transmissive;
            batch.casts_shadow |= casts_shadow;
            // Rounding may tip a flattened part either way, so it counts as both.
            let handedness = pose::handedness(&placed.matrix.matrix3) * placed.signed_stretch.signum();
            batch.facings = [batch.facings[0] || handedness > -1e-3, batch.facings[1] || handedness < 1e-3];
            if batch.order != Order::Batched {
                all.sorted_parts.push((index, batch_index));
            }
            let offset = |at: Option<usize>| at.map_or(NONE, |at| at as u32);
            records.push(PartRecord {
                scene_from_mesh: pose::to_rows(placed.matrix),
                center: mesh.bounds.center(),
                flags: flags([(VISIBLE, batch.order == Order::Batched), (CASTS_SHADOW, casts_shadow)]),
                half_size: mesh.bounds.half_size(),
                first_bucket: batch.first_bucket,
                level_count: batch.levels.len() as u32,
                matrix_at: offset(part.matrix_at),
                bounds_at: offset(part.bounds_at),
                joints_at: offset(part.joints_at),
                weights_at: offset(part.weights_at),
                padding: [0; 3],
            });
        }
        all.bucket_count = buckets.len() as u32;
        (all, records, buckets)
    }
}

fn bucket(level: &Level, topology: Topology) -> BucketRecord {
    let index_count = level.indices.len() as u32;
    let triangles = if topology == Topology::Triangles { index_count / 3 } else { 0 };
    BucketRecord { index_count, first_index: level.indices.start, error: level.error, triangles }
}

fn order(uses: u32, is_animated: bool) -> Order {
    if uses & USES_TRANSMISSION != 0 {
        Order::Transmissive
    } else if uses & USES_BLEND != 0 {
        Order::Blended
    } else if is_animated {
        Order::Animated
    } else {
        Order::Batched
    }
}

fn animated_materials(rig: &Rig) -> HashMap<MaterialId, Animated> {
    let mut animated: HashMap<MaterialId, Animated> = HashMap::new();
    for target in rig.channels.value_targets() {
        match target {
            Target::Material(material, parameter) => animated.entry(material).or_default().parameters.push(parameter),
            Target::UvTransform(material, ..) => animated.entry(material).or_default().uv_transforms = true,
            _ => {}
        }
    }
    animated
}
