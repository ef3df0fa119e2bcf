//! The tables through which the visibility pipeline finds one group's meshes and materials.

use std::collections::HashMap;

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::assets::Assets;
use super::batches::{Batch, Batches, Order};
use super::binding::{PipelineVariant, UV_SETS, UvFormat};
use super::materials::{MATERIAL_BYTES, flags};
use crate::Result;
use crate::constants::*;
use crate::gpu::Buffer;
use crate::render::frame::Frame;

/// `Batch` in `visibility/pass.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct BatchRecord {
    uv_ranges: [[f32; 4]; UV_SETS],
    uvs: [u64; UV_SETS],
    positions: u64,
    normals: u64,
    tangents: u64,
    colors: u64,
    influences: u64,
    morph_starts: u64,
    morph_deltas: u64,
    indices: u64,
    clusters: u64,
    levels: u64,
    material: u64,
    level_count: u32,
    flags: u32,
    uv_sets: [u8; UV_SETS],
    raster_bin: u32,
    shade_bin: u32,
    padding: u32,
}
const _: () = assert!(size_of::<BatchRecord>() == BATCH_BYTES as usize);

/// `Level` in `visibility/pass.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LevelRecord {
    first_triangle: u32,
    triangle_count: u32,
    first_cluster: u32,
    cluster_end: u32,
    error: f32,
    least_error: f32,
}

/// What the batches that one dispatch serves must share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BinKey {
    pub shades: bool,
    pub pipeline_variant: PipelineVariant,
    /// It is null if the pipeline reads no texture.
    pub textures: vk::DescriptorSet,
}

impl BinKey {
    pub fn new(shades: bool, pipeline_variant: PipelineVariant, textures: vk::DescriptorSet) -> Self {
        let textures = if pipeline_variant.reads_textures() { textures } else { vk::DescriptorSet::null() };
        Self { shades, pipeline_variant: pipeline_variant.without_formats(), textures }
    }
}

pub struct ClusterTables {
    pub batches: Buffer,
    _levels: Buffer,
    /// A batch's record has positions in this for its bins.
    pub bins: Vec<BinKey>,
}

impl ClusterTables {
    pub fn new(batches: &Batches, assets: &Assets, frame: &mut Frame) -> Result<Self> {
        let (mut bins, mut position_of) = (Vec::new(), HashMap::new());
        let mut bins_of_material = HashMap::new();
        let (mut records, mut levels) = (Vec::with_capacity(batches.batches.len()), Vec::new());
        for batch in &batches.batches {
            let pipeline_variant = batches.pipeline_variants[batch.pipeline_variant];
            let mut record = record(batch, pipeline_variant, assets);
            record.levels = size_of_val(&levels[..]) as u64;
            if pipeline_variant.is_triangles() {
                let mut bin = |shades, pipeline_variant| {
                    let key = BinKey::new(
                        shades,
                        pipeline_variant,
                        assets.textures.of_material[batch.material.index()].visibility,
                    );
                    *position_of.entry(key).or_insert_with(|| {
                        bins.push(key);
                        bins.len() as u32 - 1
                    })
                };
                [record.raster_bin, record.shade_bin] =
                    *bins_of_material.entry((batch.material, batch.pipeline_variant)).or_insert_with(|| {
                        let raster = bin(false, pipeline_variant.for_coverage());
                        // The other batches are here only to cast shadows.
                        [raster, if batch.order == Order::Batched { bin(true, pipeline_variant) } else { raster }]
                    });
                levels.extend(batch.levels.iter().map(|level| LevelRecord {
                    first_triangle: (level.indices.start - batch.levels[0].indices.start) / 3,
                    triangle_count: level.indices.len() as u32 / 3,
                    first_cluster: level.clusters.start,
                    cluster_end: level.clusters.end,
                    error: level.error,
                    least_error: level.least_error,
                }));
            }
            records.push(record);
        }
        let levels = frame.upload(&assets.context.gpu, &levels)?;
        records.iter_mut().for_each(|record| record.levels += levels.address);
        Ok(Self { batches: frame.upload(&assets.context.gpu, &records)?, _levels: levels, bins })
    }
}

fn record(batch: &Batch, pipeline_variant: PipelineVariant, assets: &Assets) -> BatchRecord {
    let (mesh, constants) = (&assets.meshes[batch.mesh.index()], &batch.binding.constants);
    let base = assets.buffers[mesh.buffer].address;
    let [positions, normals, tangents, colors, uvs @ .., influences] =
        batch.binding.streams.map(|offset| base + offset);
    let is_wide = mesh.index_type == vk::IndexType::UINT32;
    let float_uvs =
        (0..UV_SETS).map(|set| (BATCH_FLOAT_UVS << set, pipeline_variant.uv_formats[set] == UvFormat::Float));
    BatchRecord {
        uv_ranges: constants.uv_ranges,
        uvs,
        positions,
        normals,
        tangents,
        colors,
        influences,
        morph_starts: constants.morph_starts,
        morph_deltas: constants.morph_deltas,
        indices: base + u64::from(batch.levels[0].indices.start) * if is_wide { 4 } else { 2 },
        clusters: base + mesh.clusters.unwrap_or(0),
        material: assets.materials.address + u64::from(batch.material.0) * u64::from(MATERIAL_BYTES),
        level_count: batch.levels.len() as u32,
        flags: flags(float_uvs)
            | flags([
                (BATCH_WIDE_INDICES, is_wide),
                (BATCH_HAS_COLORS, mesh.colors.is_some()),
                (BATCH_DOUBLE_SIDED, batch.double_sided),
                // A cluster's spheres hold only while the mesh is not bent.
                (BATCH_HAS_CLUSTERS, mesh.clusters.is_some() && !pipeline_variant.deforms()),
            ]),
        uv_sets: constants.uv_sets,
        ..Zeroable::zeroed()
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    BatchRecord = "Batch" in "visibility/select.comp" {
        uv_ranges uvs positions normals tangents colors influences morph_starts morph_deltas indices clusters levels
        material level_count flags uv_sets raster_bin shade_bin
    }
    LevelRecord = "Level" in "visibility/select.comp" {
        first_triangle triangle_count first_cluster cluster_end error least_error
    }
}
