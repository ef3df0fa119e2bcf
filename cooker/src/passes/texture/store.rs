//! From a plane to the blocks that a GPU reads.

use std::sync::Once;

use ctt_bc7f::bindings as bc7;
use rayon::prelude::*;

use super::bc4;
use super::plane::{Plane, TEXELS_A_TASK};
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
    encode_rows(plane, out, |blocks, out| {
        let out = out.as_chunks_mut::<16>().0;
        for (index, block) in blocks.iter().enumerate() {
            // The empty parts of an atlas are runs of one block.
            if index > 0 && *block == blocks[index - 1] {
                out[index] = out[index - 1];
            } else {
                ctt_bc7f::compress_blocks_into(block.as_flattened(), &mut out[index], flags);
            }
        }
    });
}

/// As BC4 or BC5.
pub fn store_channels<const N: usize>(plane: &Plane<N>, out: &mut [u8], quality: TextureQuality) {
    encode_rows(plane, out, |blocks, out| {
        for (block, out) in blocks.iter().zip(out.as_chunks_mut::<8>().0.chunks_exact_mut(N)) {
            for channel in 0..N {
                let mut values = [0; 16];
                for texel in 0..16 {
                    values[texel] = block[texel][channel];
                }
                out[channel] =
                    if quality == TextureQuality::Best { bc4::encode_best(values) } else { bc4::encode(values) };
            }
        }
    });
}

/// Hands each row of blocks, and its place in `out`, to `encode`.
fn encode_rows<const N: usize>(plane: &Plane<N>, out: &mut [u8], encode: impl Fn(&[[[u8; N]; 16]], &mut [u8]) + Sync) {
    let rows_a_task = TEXELS_A_TASK.div_ceil(plane.width * 4);
    let rows = out.par_chunks_mut(out.len() / plane.height.div_ceil(4)).enumerate();
    // Short tasks, so that no thread is left with much of an image while the others have nothing.
    rows.with_min_len(rows_a_task).with_max_len(rows_a_task * 2).for_each_init(Vec::new, |blocks, (block_y, out)| {
        plane.blocks(block_y, blocks);
        encode(blocks, out);
    });
}
