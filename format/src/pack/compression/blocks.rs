//! The filters for compressed texels. A block's end colours are like its neighbours', and its selectors are nearly noise, so
//! the two are kept apart.

use super::streams::{Stream, TOO_SHORT};
use crate::pack::payload::Decoded;

/// For each channel: the step of the first end from block to block, the span between the ends, and the selectors.
pub fn apply_bc4(bytes: &[u8], channels: usize) -> Vec<Vec<u8>> {
    let streams_of = |channel: usize| {
        let blocks = bytes.as_chunks::<8>().0.iter().skip(channel).step_by(channels);
        let steps =
            blocks.clone().scan(0, |before, block| Some(block[0].wrapping_sub(std::mem::replace(before, block[0]))));
        let spans = blocks.clone().map(|block| block[0].wrapping_sub(block[1]));
        [steps.collect(), spans.collect(), blocks.flat_map(|block| &block[2..]).copied().collect()]
    };
    (0..channels).flat_map(streams_of).collect()
}

pub fn undo_bc4(from: &mut Stream<'_>, channels: usize, bytes: &mut [u8]) -> Decoded<()> {
    let count = bytes.len() / (8 * channels);
    for channel in 0..channels {
        let (steps, spans, selectors) = (from.stream_of(count)?, from.stream_of(count)?, from.stream_of(count * 6)?);
        let blocks = bytes.as_chunks_mut::<8>().0.iter_mut().skip(channel).step_by(channels);
        let mut first = 0_u8;
        for (((block, step), span), selectors) in blocks.zip(steps).zip(spans).zip(selectors.as_chunks::<6>().0) {
            first = first.wrapping_add(*step);
            [block[0], block[1]] = [first, first.wrapping_sub(*span)];
            block[2..].copy_from_slice(selectors);
        }
    }
    Ok(())
}

/// Mode 6 is by far the most common. It has eight ends of 7 bits from bit 7 on: two each of red, green, blue and alpha.
const MODE_6: u8 = 0x40;
const END_MASK: u8 = 0x7f;

/// What predicts an end, from those before it in its block. The first red has the one of the block before.
#[inline]
fn predicted(ends: &[u8; 8], index: usize, red_before: u8) -> u8 {
    match index {
        0 => red_before,
        1 => ends[0],
        2 | 4 => ends[index - 2],
        3 | 5 => ends[index - 1].wrapping_add(ends[index - 2]).wrapping_sub(ends[index - 3]),
        _ => 0,
    }
}

/// A kind for each block, the blocks of other modes, the upper halves of those of mode 6, and each of their ends.
pub fn apply_bc7(bytes: &[u8]) -> Vec<Vec<u8>> {
    let (mut kinds, mut others, mut selectors) = (Vec::new(), Vec::new(), Vec::new());
    let (mut residuals, mut red_before) = (vec![Vec::new(); 8], 0);
    for block in bytes.as_chunks::<16>().0 {
        if block[0] & END_MASK != MODE_6 {
            kinds.push(0);
            others.extend_from_slice(block);
            continue;
        }
        let bits = u128::from_le_bytes(*block) as u64;
        kinds.push(1 + (bits >> 63) as u8);
        selectors.extend_from_slice(&block[8..]);
        let ends = std::array::from_fn(|index| (bits >> (7 + 7 * index)) as u8 & END_MASK);
        for (index, stream) in residuals.iter_mut().enumerate() {
            stream.push(ends[index].wrapping_sub(predicted(&ends, index, red_before)) & END_MASK);
        }
        red_before = ends[0];
    }
    [kinds, others, selectors].into_iter().chain(residuals).collect()
}

pub fn undo_bc7(from: &mut Stream<'_>, bytes: &mut [u8]) -> Decoded<()> {
    let kinds = from.stream_of(bytes.len() / 16)?;
    if kinds.iter().max() > Some(&2) {
        return Err("a block's kind is not a known one".into());
    }
    let count = kinds.iter().filter(|kind| **kind != 0).count();
    let mut others = from.stream_of((kinds.len() - count) * 16)?.as_chunks::<16>().0.iter();
    let selectors = from.stream_of(count * 8)?.as_chunks::<8>().0;
    let residuals = (0..8).map(|_| from.stream_of(count)).collect::<Decoded<Vec<_>>>()?;
    let (mut next, mut red_before) = (0, 0);
    for (block, &kind) in bytes.as_chunks_mut::<16>().0.iter_mut().zip(kinds) {
        if kind == 0 {
            *block = *others.next().ok_or(TOO_SHORT)?;
            continue;
        }
        let (mut ends, mut bits) = ([0; 8], u64::from(MODE_6) | u64::from(kind - 1) << 63);
        for index in 0..8 {
            ends[index] = residuals[index][next].wrapping_add(predicted(&ends, index, red_before)) & END_MASK;
            bits |= u64::from(ends[index]) << (7 + 7 * index);
        }
        block[..8].copy_from_slice(&bits.to_le_bytes());
        block[8..].copy_from_slice(&selectors[next]);
        (next, red_before) = (next + 1, ends[0]);
    }
    Ok(())
}
