//! Getting data to the device through one small staging ring.

use std::sync::Arc;

use ash::vk;

use super::commands::color_level;
use super::{Buffer, Commands, Gpu, Image, Memory, Recorder, Usage};
use crate::Result;

/// The host fills one while the device empties another. Larger ones would take longer to allocate than they save.
const SEGMENT_BYTES: usize = 1 << 20;
const SEGMENTS: usize = 3;

pub struct Uploader {
    // Dropping a recorder waits for it, so they go before the buffer.
    recorders: Vec<Recorder>,
    staging: Buffer,
    segment: usize,
    /// Of the current segment; `None` until its recording has begun.
    used: Option<usize>,
}

impl Uploader {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let family = gpu.adapter.transfer_family.unwrap_or(gpu.adapter.graphics_family);
        Ok(Self {
            recorders: (0..SEGMENTS).map(|_| Recorder::new(gpu, family)).collect::<Result<_>>()?,
            staging: Buffer::new(gpu, (SEGMENT_BYTES * SEGMENTS) as u64, Memory::Host)?,
            segment: 0,
            used: None,
        })
    }

    pub fn write_buffer(&mut self, to: &Buffer, mut offset: u64, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let (src_offset, len) = self.stage(bytes, 4)?;
            let region = vk::BufferCopy { src_offset, dst_offset: offset, size: len as u64 };
            self.commands().copy_buffer(self.staging.raw(), to.raw(), &[region]);
            (offset, bytes) = (offset + len as u64, &bytes[len..]);
        }
        Ok(())
    }

    /// Writes pieces that are in the order of their offsets, and whose gaps may be overwritten. Small neighbours share one copy.
    pub fn write_pieces<'b>(&mut self, to: &Buffer, pieces: impl Iterator<Item = (u64, &'b [u8])>) -> Result<()> {
        const GATHERED_BYTES: usize = 64 << 10;
        let (mut start, mut gathered) = (0, Vec::new());
        for (offset, bytes) in pieces {
            if (offset - start) as usize + bytes.len() > GATHERED_BYTES {
                self.write_buffer(to, start, &gathered)?;
                gathered.clear();
                start = offset;
            }
            if bytes.len() > GATHERED_BYTES {
                self.write_buffer(to, offset, bytes)?;
                start += bytes.len() as u64;
            } else {
                gathered.resize((offset - start) as usize, 0);
                gathered.extend_from_slice(bytes);
            }
        }
        self.write_buffer(to, start, &gathered)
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
                    let (offset, len) = self.stage(rows, row_bytes)?;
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

    /// Copies in all of `bytes`, or as many whole `unit`s as fit. Returns where, and how many bytes.
    fn stage(&mut self, bytes: &[u8], unit: usize) -> Result<(u64, usize)> {
        let mut start = self.begin()?.next_multiple_of(16);
        if start + unit > SEGMENT_BYTES {
            self.submit()?;
            start = self.begin()?;
        }
        let len = bytes.len().min((SEGMENT_BYTES - start) / unit * unit);
        let offset = self.segment * SEGMENT_BYTES + start;
        self.staging.bytes_mut()[offset..offset + len].copy_from_slice(&bytes[..len]);
        self.used = Some(start + len);
        Ok((offset as u64, len))
    }
}
