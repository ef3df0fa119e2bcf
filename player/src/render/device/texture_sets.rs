//! The descriptor sets that hold a pack's textures. `maps.glsl` declares them.
//!
//! The forward passes bind a set for each material. The visibility pipeline makes a dispatch for each set, so where the
//! device can index textures freely, it gets tables that each hold thousands of materials.

use std::collections::HashMap;

use ash::vk;

use crate::Result;
use crate::constants::{SHARED_SAMPLERS, SLOT_COUNT};
use crate::gpu::{Descriptor, DescriptorPool, Image};
use crate::render::context::Context;

type Slots = [(vk::ImageView, vk::Sampler); SLOT_COUNT as usize];

/// Where one material's textures are.
#[derive(Clone, Copy)]
pub struct MaterialTextures {
    pub forward: vk::DescriptorSet,
    pub visibility: vk::DescriptorSet,
    /// The position of its first slot in `visibility`.
    pub first_map: u32,
    /// For each slot, how many taps an anisotropic filter may take.
    pub most_taps: [u8; SLOT_COUNT as usize],
    /// For each slot, the position of its sampler among the shared ones.
    pub sampler_of: [u8; SLOT_COUNT as usize],
}

pub struct TextureSets {
    pub of_material: Vec<MaterialTextures>,
    _pools: Vec<DescriptorPool>,
}

impl TextureSets {
    pub fn new(context: &Context, assets: &firepack::Assets<'_>, images: &[Image]) -> Result<Self> {
        let (gpu, (distinct, positions)) = (&context.gpu, distinct_slots(context, assets, images)?);
        let mut pools = vec![DescriptorPool::new(gpu, distinct.len().max(1) as u32, SLOT_COUNT)?];
        let forward = distinct.iter().map(|slots| forward_set(context, &mut pools[0], slots));
        let forward = forward.collect::<Result<Vec<_>>>()?;

        let per_table = gpu.adapter.table_len.map_or(1, |len| (len / SLOT_COUNT) as usize);
        let tables: Vec<vk::DescriptorSet> = if gpu.adapter.table_len.is_some() {
            let (count, len) = (distinct.len().div_ceil(per_table).max(1), distinct.len().clamp(1, per_table));
            pools.push(DescriptorPool::new(gpu, count as u32, len as u32 * SLOT_COUNT)?);
            let make = |some: &[Slots]| pools[1].make_image_set(context.visibility_textures(), some.as_flattened());
            distinct.chunks(per_table).map(make).collect::<Result<_>>()?
        } else {
            forward.iter().map(|(set, _)| *set).collect()
        };

        let of_material = assets.materials.iter().zip(positions).map(|(material, at)| {
            let mut most_taps = [1; SLOT_COUNT as usize];
            for (slot, used) in material.textures().filter(|(slot, _)| (*slot as u32) < SLOT_COUNT) {
                most_taps[slot as usize] = context.most_taps(&assets.textures[used.texture.index()].sampler) as u8;
            }
            let ((forward, sampler_of), first_map) = (forward[at], (at % per_table) as u32 * SLOT_COUNT);
            MaterialTextures { forward, visibility: tables[at / per_table], first_map, most_taps, sampler_of }
        });
        Ok(Self { of_material: of_material.collect(), _pools: pools })
    }
}

/// Also returns [`MaterialTextures::sampler_of`].
fn forward_set(
    context: &Context,
    pool: &mut DescriptorPool,
    slots: &Slots,
) -> Result<(vk::DescriptorSet, [u8; SLOT_COUNT as usize])> {
    if !context.gpu.adapter.has_few_samplers {
        return Ok((pool.make_image_set(&context.textures_layout, slots)?, Default::default()));
    }
    let mut shared = Vec::new();
    let sampler_of = slots.map(|slot @ (image, sampler)| {
        let known = shared.iter().position(|&(_, other)| other == sampler);
        if image == context.blank.view() || known.is_some() {
            return known.unwrap_or(0) as u8;
        }
        if shared.len() == SHARED_SAMPLERS as usize {
            tracing::warn!(
                "a material has more than {SHARED_SAMPLERS} different samplers, so its first stands in for one"
            );
            return 0;
        }
        shared.push(slot);
        shared.len() as u8 - 1
    });
    shared.resize(SHARED_SAMPLERS as usize, slots[0]);
    let set = pool.make_set(&context.textures_layout, &[Descriptor::Images(slots), Descriptor::Samplers(&shared)])?;
    Ok((set, sampler_of))
}

/// Materials with the same textures share their slots, as all that have none do. Also returns each material's position.
fn distinct_slots(
    context: &Context,
    assets: &firepack::Assets<'_>,
    images: &[Image],
) -> Result<(Vec<Slots>, Vec<usize>)> {
    let (mut distinct, mut position_of, mut positions) = (Vec::new(), HashMap::new(), Vec::new());
    for material in &assets.materials {
        let mut slots: Slots = [(context.blank.view(), context.plain_sampler.raw()); SLOT_COUNT as usize];
        for (slot, used) in material.textures() {
            let texture = &assets.textures[used.texture.index()];
            if let Some(bound) = slots.get_mut(slot as usize) {
                *bound = (images[texture.image.index()].view(), context.sampler(texture.sampler)?);
            }
        }
        positions.push(*position_of.entry(slots).or_insert_with(|| {
            distinct.push(slots);
            distinct.len() - 1
        }));
    }
    Ok((distinct, positions))
}
