//! Getting data to the device through one small staging ring.

use std::sync::Arc;

use ash::vk;
use rayon::prelude::*;

use super::commands::color_level;
use super::{Buffer, Commands, Gpu, Image, Memory, Recorder, Usage};
use crate::Result;

/// The host fills one while the device empties another. Larger ones would take longer to allocate than they save.
const SEGMENT_BYTES: usize = 1 << 20;
/// A ring of these takes about 12 ms to allocate, and is large enough for all cores to fill.
const LARGE_SEGMENT_BYTES: usize = 8 << 20;
/// An upload of this size earns that back.
const LARGE_UPLOAD_BYTES: u64 = 128 << 20;
const SEGMENTS: usize = 3;

pub struct Uploader {
    // Dropping a recorder waits for it, so they go before the buffer.
    recorders: Vec<Recorder>,
    staging: Buffer,
    segment_bytes: usize,
    segment: usize,
    /// Of the current segment; `None` until its recording has begun.
    used: Option<usize>,
}

impl Uploader {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Self::with_segments_of(gpu, SEGMENT_BYTES)
    }

    /// Returns one with a larger ring, if that pays for an upload of `bytes`.
    pub fn for_large(gpu: &Arc<Gpu>, bytes: u64) -> Result<Option<Self>> {
        (bytes >= LARGE_UPLOAD_BYTES).then(|| Self::with_segments_of(gpu, LARGE_SEGMENT_BYTES)).transpose()
    }

    fn with_segments_of(gpu: &Arc<Gpu>, segment_bytes: usize) -> Result<Self> {
        let family = gpu.adapter.transfer_family.unwrap_or(gpu.adapter.graphics_family);
        Ok(Self {
            recorders: (0..SEGMENTS).map(|_| Recorder::new(gpu, family)).collect::<Result<_>>()?,
            staging: Buffer::new(gpu, (segment_bytes * SEGMENTS) as u64, Memory::Host)?,
            segment_bytes,
            segment: 0,
            used: None,
        })
    }

    /// Writes pieces that are in the order of their offsets. The gaps between them get any bytes.
    pub fn write_buffer(&mut self, to: &Buffer, pieces: &[(u64, &[u8])]) -> Result<()> {
        let (mut start, end) = (0, pieces.last().map_or(0, |(offset, bytes)| offset + bytes.len() as u64));
        while start < end {
            let (src_offset, room) = self.reserve((end - start) as usize, 4)?;
            let region = vk::BufferCopy { src_offset, dst_offset: start, size: room.len() as u64 };
            fill(room, start, pieces);
            self.commands().copy_buffer(self.staging.raw(), to.raw(), &[region]);
            start += region.size;
        }
        Ok(())
    }

    /// Fills every level of `to`, and leaves it ready to be sampled. `texels` are in rows of blocks that have
    /// `block_side` texels a side, with each level's layers together.
    pub fn write_image(&mut self, to: &Image, block_side: u32, mut texels: &[u8]) -> Result<()> {
        let sizes = (0..to.spec.mip_count).map(|level| to.spec.size.map(|side| (side >> level).max(1)));
        let blocks = |size: [u32; 2]| size.map(|side| side.div_ceil(block_side) as usize);
        let blocks_in_layer: usize = sizes.clone().map(|size| blocks(size).iter().product::<usize>()).sum();
        let block_bytes = texels.len() / (blocks_in_layer * to.spec.layers as usize);

        self.begin()?;
        self.commands().transition(to, Usage::ANY, Usage::COPY_TO);
        for (number, size @ [width, whole_height]) in (0..).zip(sizes) {
            let [across, down] = blocks(size);
            let row_bytes = across * block_bytes;
            for face in 0..to.spec.layers {
                let mut rows;
                (rows, texels) = texels.split_at(row_bytes * down);
                let mut top = 0;
                while !rows.is_empty() {
                    let (offset, room) = self.reserve(rows.len(), row_bytes)?;
                    let len = room.len();
                    fill(room, 0, &[(0, rows)]);
                    let height = ((len / row_bytes) as u32 * block_side).min(whole_height - top);
                    let region = vk::BufferImageCopy::default()
                        .buffer_offset(offset)
                        .image_subresource(color_level(number, face))
                        .image_offset(vk::Offset3D { x: 0, y: top as i32, z: 0 })
                        .image_extent(vk::Extent3D { width, height, depth: 1 });
                    self.commands().copy_to_image(self.staging.raw(), to, region);
                    (top, rows) = (top + height, &rows[len..]);
                }
            }
        }
        self.commands().transition(to, Usage::COPY_TO, Usage::UPLOADED);
        Ok(())
    }

    /// Returns once everything is on the device. Whatever was written to must live until then, also after an error.
    pub fn finish(&mut self) -> Result<()> {
        if self.used.is_some() {
            self.commands().barrier(Usage::COPY_TO, Usage::ALL);
        }
        let submitted = self.submit();
        self.recorders.iter_mut().try_for_each(Recorder::wait).and(submitted)
    }

    fn commands(&self) -> Commands<'_> {
        self.recorders[self.segment].commands()
    }

    fn begin(&mut self) -> Result<usize> {
        if self.used.is_none() {
            self.recorders[self.segment].begin()?;
        }
        Ok(*self.used.get_or_insert(0))
    }

    fn submit(&mut self) -> Result<()> {
        if self.used.take().is_some() {
            self.recorders[self.segment].submit(None)?;
            self.segment = (self.segment + 1) % SEGMENTS;
        }
        Ok(())
    }

    /// Returns room for `len` bytes, or for as many whole `unit`s as fit, and its offset in the ring.
    fn reserve(&mut self, len: usize, unit: usize) -> Result<(u64, &mut [u8])> {
        let mut start = self.begin()?.next_multiple_of(16);
        if start + unit > self.segment_bytes {
            self.submit()?;
            start = self.begin()?;
        }
        let len = len.min((self.segment_bytes - start) / unit * unit);
        let offset = self.segment * self.segment_bytes + start;
        self.used = Some(start + len);
        Ok((offset as u64, &mut self.staging.bytes_mut()[offset..offset + len]))
    }
}

/// Copies into `room` whatever `pieces` have for the offsets from `start` on.
fn fill(room: &mut [u8], start: u64, pieces: &[(u64, &[u8])]) {
    if room.len() > SEGMENT_BYTES {
        let shares = room.par_chunks_mut(SEGMENT_BYTES / 2).enumerate();
        return shares.for_each(|(index, share)| fill(share, start + (index * SEGMENT_BYTES / 2) as u64, pieces));
    }
    let end = start + room.len() as u64;
    let first = pieces.partition_point(|(offset, bytes)| offset + bytes.len() as u64 <= start);
    for &(offset, bytes) in pieces[first..].iter().take_while(|(offset, _)| *offset < end) {
        let (from, to) = (offset.max(start), (offset + bytes.len() as u64).min(end));
        room[(from - start) as usize..(to - start) as usize]
            .copy_from_slice(&bytes[(from - offset) as usize..(to - offset) as usize]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_reach_their_places_across_shares() {
        let mut random = fastrand::Rng::with_seed(1);
        let bytes: Vec<u8> = (0..5 * SEGMENT_BYTES).map(|_| random.u8(..)).collect();
        let pieces: Vec<(u64, &[u8])> = (0..).step_by(300_007).zip(bytes.chunks(300_007)).collect();
        for len in [1000, 3 * SEGMENT_BYTES + 5] {
            let mut room = vec![0; len];
            fill(&mut room, 299_999, &pieces);
            assert!(room == bytes[299_999..][..len]);
        }
    }
}
