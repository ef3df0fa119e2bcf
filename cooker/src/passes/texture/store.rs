//! From a plane to the blocks that a GPU reads.

use std::borrow::Cow;
use std::sync::Once;

use ctt_bc7f::bindings as bc7;
use rayon::prelude::*;

use super::bc4::RowEncoder;
use super::plane::{Plane, TEXELS_PER_TASK};
use crate::TextureQuality;

/// The encoder takes as long to fill its tables as an image takes to decode, so an idle thread may as well start.
pub fn prepare_bc7() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| rayon::spawn(|| ctt_bc7f::compress_blocks_into(&[], &mut [], 0)));
}

/// As BC7 or RGBA8.
pub fn store_rgba(plane: &Plane<4>, out: &mut [u8], quality: TextureQuality) {
    // Choosing mode 6's low bits freely would turn an alpha of 255 into 254, and solid colours into near ones.
    let flags = !bc7::cPackBC7FlagPBitOptMode6
        & match quality {
            TextureQuality::Raw => return out.copy_from_slice(plane.texels.as_flattened()),
            TextureQuality::Fast => bc7::cPackBC7FlagDefault,
            TextureQuality::Best => bc7::cPackBC7FlagDefaultNonAnalytical,
        };
    encode_rows(plane, out, |(): &mut (), rows, out| {
        let [a, b, c, d] = rows.map(|row| row.as_chunks::<16>().0);
        let mut previous = None;
        for (index, out) in out.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let block = [a[index], b[index], c[index], d[index]];
            match previous {
                // The empty parts of an atlas are runs of one block.
                Some((texels, encoded)) if texels == block => *out = encoded,
                _ => {
                    ctt_bc7f::compress_blocks_into(block.as_flattened(), out, flags);
                    previous = Some((block, *out));
                }
            }
        }
    });
}

/// As BC4 or BC5.
pub fn store_channels<const N: usize>(plane: &Plane<N>, out: &mut [u8], quality: TextureQuality) {
    encode_rows(plane, out, |encoder: &mut RowEncoder, rows, out| {
        encoder.encode::<N>(rows, quality == TextureQuality::Best, out.as_chunks_mut().0);
    });
}

/// Hands `encode` some scratch space, the four rows of texels of each row of blocks, and its place in `out`.
/// The last row and column are repeated to fill the blocks at the edges.
fn encode_rows<const N: usize, Scratch: Default>(
    plane: &Plane<N>,
    out: &mut [u8],
    encode: impl Fn(&mut Scratch, [&[u8]; 4], &mut [u8]) + Sync,
) {
    let rows_per_task = TEXELS_PER_TASK.div_ceil(plane.width * 4);
    let outs = out.par_chunks_mut(out.len() / plane.height.div_ceil(4)).enumerate();
    // Short tasks, so that no thread is left with much of an image while the others have nothing.
    let outs = outs.with_min_len(rows_per_task).with_max_len(rows_per_task * 2);
    outs.for_each_init(Scratch::default, |scratch, (block_y, out)| {
        let rows = [0, 1, 2, 3].map(|line| {
            let mut row = Cow::Borrowed(plane.row((block_y * 4 + line).min(plane.height - 1)));
            if !plane.width.is_multiple_of(4) {
                let last = row[plane.width - 1];
                row.to_mut().resize(plane.width.next_multiple_of(4), last);
            }
            row
        });
        encode(scratch, rows.each_ref().map(|row| row.as_flattened()), out);
    });
}
