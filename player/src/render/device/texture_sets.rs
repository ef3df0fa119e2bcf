//! The descriptor sets that hold a pack's textures. `maps.glsl` declares them.
//!
//! The forward passes bind a set for each material. The visibility pipeline makes a dispatch for each set, so where the
//! device can index textures freely, it gets tables that each hold thousands of materials.

use std::collections::HashMap;

use ash::vk;

use crate::Result;
use crate::constants::SLOT_COUNT;
use crate::gpu::{DescriptorPool, Image};
use crate::render::context::Context;

type Slots = [(vk::ImageView, vk::Sampler); SLOT_COUNT as usize];

/// Where one material's textures are.
#[derive(Clone, Copy)]
pub struct MaterialTextures {
    pub forward: vk::DescriptorSet,
    pub visibility: vk::DescriptorSet,
    /// The position of its first slot in `visibility`.
    pub first_map: u32,
}

pub struct TextureSets {
    pub of_material: Vec<MaterialTextures>,
    _pools: Vec<DescriptorPool>,
}

impl TextureSets {
    pub fn new(context: &Context, assets: &firepack::Assets<'_>, images: &[Image]) -> Result<Self> {
        let (gpu, mut pools) = (&context.gpu, Vec::new());
        let mut make_sets = |is_anisotropic, layout, per_set: usize| {
            let (distinct, positions) = distinct_slots(context, assets, images, is_anisotropic)?;
            let set_count = distinct.len().div_ceil(per_set).max(1) as u32;
            let mut pool = DescriptorPool::new(gpu, set_count, per_set.min(distinct.len().max(1)) as u32 * SLOT_COUNT)?;
            let sets = distinct.chunks(per_set).map(|some| pool.make_image_set(layout, some.as_flattened()));
            let sets = sets.collect::<Result<Vec<_>>>()?;
            pools.push(pool);
            let places = positions.into_iter().map(|at| (sets[at / per_set], (at % per_set) as u32 * SLOT_COUNT));
            Result::<Vec<_>>::Ok(places.collect())
        };
        let forward = make_sets(true, &context.textures_layout, 1)?;
        // On a software device, compute shaders do their own anisotropic filtering.
        let visibility = match gpu.adapter.table_len {
            Some(len) => make_sets(!gpu.is_software(), context.visibility_textures(), (len / SLOT_COUNT) as usize)?,
            None if gpu.is_software() => make_sets(false, context.visibility_textures(), 1)?,
            None => forward.clone(),
        };
        let both = forward.into_iter().zip(visibility);
        let of_material =
            both.map(|((forward, _), (visibility, first_map))| MaterialTextures { forward, visibility, first_map });
        Ok(Self { of_material: of_material.collect(), _pools: pools })
    }
}

/// Materials with the same textures share their slots, as all that have none do. Also returns each material's position.
fn distinct_slots(
    context: &Context,
    assets: &firepack::Assets<'_>,
    images: &[Image],
    is_anisotropic: bool,
) -> Result<(Vec<Slots>, Vec<usize>)> {
    let (mut distinct, mut position_of, mut positions) = (Vec::new(), HashMap::new(), Vec::new());
    for material in &assets.materials {
        let mut slots: Slots = [(context.blank.view(), context.plain_sampler.raw()); SLOT_COUNT as usize];
        for (slot, used) in material.textures() {
            let texture = &assets.textures[used.texture.index()];
            if let Some(bound) = slots.get_mut(slot as usize) {
                *bound = (images[texture.image.index()].view(), context.sampler(texture.sampler, is_anisotropic)?);
            }
        }
        positions.push(*position_of.entry(slots).or_insert_with(|| {
            distinct.push(slots);
            distinct.len() - 1
        }));
    }
    Ok((distinct, positions))
}
