//! The descriptor sets that hold a pack's textures. `maps.glsl` declares them.
//!
//! The forward passes bind a set for each material. The visibility pipeline makes a dispatch for each set, so where the
//! device can index textures freely, it gets tables that each hold thousands of materials.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use firepack::TextureSlot;

use crate::Result;
use crate::constants::{CORE_SLOTS, SHARED_SAMPLERS, SLOT_COUNT};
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
}

pub struct TextureSets {
    pub of_material: Vec<MaterialTextures>,
    _pools: Vec<DescriptorPool>,
}

impl TextureSets {
    pub fn new(context: &Context, assets: &firepack::Assets<'_>, images: &[Arc<Image>]) -> Result<Self> {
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
            forward.clone()
        };

        let of_material = assets.materials.iter().zip(positions).map(|(material, at)| {
            let mut most_taps = [1; SLOT_COUNT as usize];
            for (slot, used) in material.textures().filter(|(slot, _)| (*slot as u32) < SLOT_COUNT) {
                most_taps[slot as usize] = context.most_taps(&assets.textures[used.texture.index()].sampler) as u8;
            }
            let (forward, first_map) = (forward[at], (at % per_table) as u32 * SLOT_COUNT);
            MaterialTextures { forward, visibility: tables[at / per_table], first_map, most_taps }
        });
        Ok(Self { of_material: of_material.collect(), _pools: pools })
    }
}

fn forward_set(context: &Context, pool: &mut DescriptorPool, slots: &Slots) -> Result<vk::DescriptorSet> {
    if !context.gpu.adapter.has_few_samplers {
        return pool.make_image_set(&context.textures_layout, slots);
    }
    let filled = || (0..SLOT_COUNT).zip(slots).filter(|(_, (image, _))| *image != context.blank.view());
    let (mask, mut shared) = (filled().fold(0, |mask, (slot, _)| mask | 1 << slot), [None; SHARED_SAMPLERS as usize]);
    for (slot, &bound) in filled() {
        if shared[sampler_of(slot, mask) as usize].get_or_insert(bound).1 != bound.1 {
            tracing::warn!("this device has too few samplers for a material, so two of its textures share one");
        }
    }
    let shared = shared.map(|bound| bound.unwrap_or(slots[0]));
    pool.make_set(&context.textures_layout, &[Descriptor::Images(slots), Descriptor::Samplers(&shared)])
}

/// Which shared sampler a slot has, given a bit for each `filled` one. It is known when a pipeline is built. A pass that reads
/// only some slots finds the same ones, since it drops either none of the extensions' slots or all of them.
fn sampler_of(slot: u32, filled: u32) -> u32 {
    match slot {
        // Specular-glossiness takes the place of metallic-roughness.
        _ if slot == TextureSlot::SpecularGlossiness as u32 => TextureSlot::MetallicRoughness as u32,
        ..CORE_SLOTS => slot,
        _ => CORE_SLOTS + ((filled & ((1 << slot) - 1)) >> CORE_SLOTS).count_ones() % (SHARED_SAMPLERS - CORE_SLOTS),
    }
}

/// Materials with the same textures share their slots, as all that have none do. Also returns each material's position.
fn distinct_slots(
    context: &Context,
    assets: &firepack::Assets<'_>,
    images: &[Arc<Image>],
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
