//! The buffers and images that the visibility pipeline works in. The views of a frame use them one after another.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Use};
use bytemuck::Zeroable;
use glam::{Mat4, Vec3};

use super::bins::{Bins, SceneTable};
use super::budget::Allowance;
use super::records::*;
use crate::constants::*;
use crate::gpu::{Buffer, Gpu, Image, ImageSpec, Memory};
use crate::render::frame::Retired;
use crate::render::plan::Plan;
use crate::{Result, View, ViewMode};

pub struct WorkLists {
    /// The lists that only shaders touch, in the order of [`Self::fit`].
    private: Vec<Buffer>,
    pub counters: Buffer,
    pub samples: Buffer,
    /// The picture's bytes. Until it is resolved, it holds the counts of the view that shows overdraw.
    pub pixels: Buffer,
    /// What the hardware draws large triangles to.
    pub depths: Image,
    pub ids: Image,
    /// The camera's matrix and position when the depth pyramid was made.
    earlier: Option<(Mat4, Vec3)>,
}

impl WorkLists {
    /// Keeps the lists unless the picture has another size or number of samples.
    pub fn for_picture<'a>(
        kept: &'a mut Option<Self>,
        gpu: &Arc<Gpu>,
        plan: &Plan,
        retired: &mut Retired,
    ) -> Result<&'a mut Self> {
        let spec = |format, usage| ImageSpec {
            samples: plan.surface.samples,
            ..ImageSpec::new(plan.size, format, usage | Use::SAMPLED)
        };
        let ids = spec(vk::Format::R32_UINT, Use::COLOR_ATTACHMENT);
        if let Some(old) = kept.take_if(|old| old.ids.spec != ids) {
            retired.add(old);
        }
        if let Some(lists) = kept {
            return Ok(lists);
        }
        let empty = || Buffer::new(gpu, 0, Memory::Device);
        Ok(kept.insert(Self {
            private: (0..9).map(|_| empty()).collect::<Result<_>>()?,
            counters: empty()?,
            samples: empty()?,
            pixels: Buffer::new(gpu, plan.pixel_count() * 4, Memory::Device)?,
            depths: Image::new(gpu, spec(vk::Format::D32_SFLOAT, Use::DEPTH_STENCIL_ATTACHMENT))?,
            ids: Image::new(gpu, ids)?,
            earlier: None,
        }))
    }

    /// Makes room for a frame, and returns the camera's record. `floor` is the number of slots that the last levels take.
    pub fn fit(
        &mut self,
        gpu: &Arc<Gpu>,
        (view, plan): (&View, &Plan),
        (bins, table): (&Bins, &SceneTable),
        (floor, allowance): (u64, Allowance),
        retired: &mut Retired,
    ) -> Result<PassRecord> {
        let (pixels, items) = (plan.pixel_count() as usize, table.item_count as usize);
        let (samples, slots) = (pixels * plan.surface.samples as usize, (floor + allowance.spare_slots) as usize);
        let large = (pixels / 2).max(1 << 18).min(view.max_clusters as usize);
        let (pyramid_levels, pyramid_texels) = pyramid_levels(plan.size);
        // Only the last chunk of an item is not full.
        let chunks = (slots / 32 + items).min(slots);
        let lengths = [
            items * ITEM_BYTES,
            items * 4,
            chunks * CHUNK_BYTES,
            slots * SLOT_BYTES,
            slots * 4,
            large * 4,
            large * 4,
            pyramid_texels * 4,
            samples * 4,
        ];
        let mut addresses = [0; 9];
        for ((buffer, len), address) in self.private.iter_mut().zip(lengths).zip(&mut addresses) {
            retired.reserve(gpu, buffer, len)?;
            *address = buffer.address;
        }
        let [items, deferred, chunk_list, slot_list, sorted_slots, large_list, sorted_large, pyramid, fragments] =
            addresses;
        let [raster_bins, shade_bins] = [bins.raster.count, bins.shade.count];
        let counter_bytes =
            size_of::<CountersRecord>() + (raster_bins * 2 + shade_bins) as usize * size_of::<BinRecord>();
        retired.reserve(gpu, &mut self.counters, counter_bytes)?;
        let shadow_bytes = if plan.shadow_maps.is_empty() { 0 } else { SHADOW_SIDE.pow(2) as usize * 4 };
        // It only grows, since shadow maps come and go as the camera moves.
        let sample_bytes = (samples * 8).max(shadow_bytes).max(self.samples.len as usize);
        retired.reserve(gpu, &mut self.samples, sample_bytes)?;

        let (clip_from_eye, eye) = (plan.record.clip_from_eye, view.camera.eye());
        let occludes = view.culling && view.occlusion;
        let earlier = std::mem::replace(&mut self.earlier, occludes.then_some((clip_from_eye, eye)));
        Ok(PassRecord {
            view: plan.cull_view.coarsened(allowance.coarsening).wanting(OPAQUE_TRIANGLES),
            clip_from_eye,
            earlier_clip_from_eye: earlier
                .map_or(clip_from_eye, |(clip, from)| clip * Mat4::from_translation(eye - from)),
            pyramid_levels,
            list_bins: [[0, raster_bins, 0, 0], [raster_bins, raster_bins, 0, 0], [raster_bins * 2, shade_bins, 0, 0]],
            background: plan.clear_color,
            size: plan.size,
            groups: table.groups.address,
            items,
            deferred,
            chunks: chunk_list,
            slots: slot_list,
            sorted_slots,
            large: large_list,
            sorted_large,
            counters: self.counters.address,
            samples: self.samples.address,
            pyramid,
            fragments,
            pixels: self.pixels.address,
            group_count: table.group_count,
            item_count: table.item_count,
            slot_capacity: slots as u32,
            chunk_capacity: chunks as u32,
            spare_slots: allowance.spare_slots as u32,
            large_capacity: large as u32,
            occlusion: match earlier {
                _ if !occludes => OCCLUSION_OFF,
                Some(_) => OCCLUSION_WITH_HISTORY,
                None => OCCLUSION_WITHOUT_HISTORY,
            },
            // The edge functions of a larger triangle would overflow.
            large_triangle: view.large_triangle.min(90.0),
            picture: crate::render::device::materials::flags([
                (PICTURE_LIT, plan.is_lit),
                (PICTURE_SKY, plan.shows_sky),
                (PICTURE_SRGB, !view.mode.shows_data()),
                (PICTURE_OVERDRAW, view.mode == ViewMode::Overdraw),
            ]),
            ..Zeroable::zeroed()
        })
    }
}

/// Returns the offset, the width and the height of each level, and the texels of all. Unused levels have no width.
fn pyramid_levels(mut size: [u32; 2]) -> ([[u32; 4]; 16], usize) {
    let (mut levels, mut texels) = ([[0; 4]; 16], 0);
    for level in &mut levels {
        size = size.map(|side| side.div_ceil(2));
        *level = [texels, size[0], size[1], 0];
        texels += size[0] * size[1];
        // The test for occlusion reads a few texels each way, so it needs no smaller level.
        if size[0].max(size[1]) <= 4 {
            break;
        }
    }
    (levels, texels as usize)
}
