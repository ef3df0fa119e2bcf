//! Rate-distortion optimisation: changing blocks a little, so that a pack compresses much better.
//!
//! Most of a block's bits are its selectors, which are nearly noise. Here a block takes the selectors of a recent block whose
//! pattern is like its own, and gets the ends that best suit those. Zstandard then stores them as a short match.

mod formats;
mod recent;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use self::formats::{Bc4, Bc7, Format};
use self::recent::Recent;
use super::plane::Plane;

/// Each run of about this many blocks starts with no selectors to reuse, and is one task.
const BLOCKS_PER_RUN: usize = 1 << 16;
/// About how many bits a block saves by reusing the selectors of the one before it.
const BITS_SAVED: f32 = 30.0;

/// The mean square error of each block grows by at most the square of `max_error`. Blocks that are not opaque stay.
pub fn bc7(plane: &Plane<4>, blocks: &mut [u8], max_error: f32) {
    in_runs(plane, blocks, 16, |first, run| {
        let mut recent = Recent::default();
        for (index, block) in (first..).zip(run.as_chunks_mut().0) {
            let texels = block_of(plane, index);
            if texels.iter().all(|texel| texel[3] == 255) {
                improve::<Bc7, 3>(
                    block,
                    texels.map(|[red, green, blue, _]| [red, green, blue]),
                    max_error,
                    &mut recent,
                );
            }
        }
    });
}

/// Like [`bc7`], for each channel of BC4 or BC5.
pub fn bc4<const N: usize>(plane: &Plane<N>, blocks: &mut [u8], max_error: f32) {
    in_runs(plane, blocks, 8 * N, |first, run| {
        for channel in 0..N {
            let mut recent = Recent::default();
            for (index, block) in (first..).zip(run.as_chunks_mut().0.iter_mut().skip(channel).step_by(N)) {
                improve::<Bc4, 1>(block, block_of(plane, index).map(|texel| [texel[channel]]), max_error, &mut recent);
            }
        }
    });
}

/// `work` is given the number of a run's first block.
fn in_runs<const N: usize>(
    plane: &Plane<N>,
    blocks: &mut [u8],
    block_bytes: usize,
    work: impl Fn(usize, &mut [u8]) + Sync,
) {
    let run_len = BLOCKS_PER_RUN.next_multiple_of(plane.width.div_ceil(4));
    let runs = blocks.par_chunks_mut(run_len * block_bytes).with_max_len(1);
    runs.enumerate().for_each(|(index, run)| work(index * run_len, run));
}

/// The last row and column fill the blocks at the edges, as they did for the encoder.
fn block_of<const N: usize>(plane: &Plane<N>, index: usize) -> [[u8; N]; 16] {
    let (left, top) = (index % plane.width.div_ceil(4) * 4, index / plane.width.div_ceil(4) * 4);
    std::array::from_fn(|at| plane.row((top + at / 4).min(plane.height - 1))[(left + at % 4).min(plane.width - 1)])
}

fn improve<F: Format<C>, const C: usize>(
    block: &mut F::Block,
    source: [[u8; C]; 16],
    max_error: f32,
    recent: &mut Recent,
) {
    if source.iter().all(|texel| *texel == source[0]) {
        return;
    }
    let error_of = |block: &F::Block| {
        let decoded = F::decode(block);
        let differences = decoded.as_flattened().iter().zip(source.as_flattened()).map(|(a, b)| a.abs_diff(*b));
        differences.map(|difference| u32::from(difference).pow(2)).sum::<u32>() as f32
    };
    let texels = Centred::new(source);
    // Detail hides error, and a smooth gradient shows every step.
    let samples = (16 * C) as f32;
    let allowed = (max_error.powi(2) * samples).min(max_error * (0.25 * samples + 0.1 * texels.energy()));
    let limit = error_of(block) + allowed;

    let flat = F::assemble(F::FLAT, [texels.mean; 2]);
    let price_of_a_bit = allowed / BITS_SAVED;
    let flat_error = error_of(&flat);
    let best = recent.best(texels.along_main_axis(), F::CAN_FALL, price_of_a_bit);
    let reusing =
        best.map(|(place, selectors)| (place, F::assemble(selectors, texels.ends_for(F::weights(selectors)))));
    match reusing.map(|(place, other)| (place, error_of(&other), other)).filter(|(_, error, _)| *error <= limit) {
        // A flat block takes about half the bits of one that reuses selectors.
        Some((place, error, other)) if flat_error > limit || error + allowed / 2.0 < flat_error => {
            *block = other;
            recent.reuse(place);
        }
        _ if flat_error <= limit => *block = flat,
        _ => {
            if let Some(selectors) = F::selectors(block) {
                recent.add(selectors, F::weights(selectors));
            }
        }
    }
}

/// A block's texels, as their mean and their differences from it.
struct Centred<const C: usize> {
    mean: [f32; C],
    channels: [[f32; 16]; C],
}

fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Returns the mean too.
fn centred(values: [f32; 16]) -> ([f32; 16], f32) {
    let mean = values.iter().sum::<f32>() / 16.0;
    (values.map(|value| value - mean), mean)
}

impl<const C: usize> Centred<C> {
    fn new(texels: [[u8; C]; 16]) -> Self {
        let channels: [_; C] = std::array::from_fn(|channel| centred(texels.map(|texel| texel[channel].into())));
        Self { mean: channels.map(|(_, mean)| mean), channels: channels.map(|(values, _)| values) }
    }

    fn energy(&self) -> f32 {
        self.channels.iter().map(|values| dot(values, values)).sum()
    }

    /// Where each texel lies along the line that the block varies most on. One power iteration from the strongest channel
    /// finds that line well enough.
    fn along_main_axis(&self) -> [f32; 16] {
        let strongest =
            self.channels.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b))).unwrap_or(&self.channels[0]);
        let axis = self.channels.each_ref().map(|values| dot(values, strongest));
        let length = dot(&axis, &axis).sqrt();
        std::array::from_fn(|texel| dot(&axis, &self.channels.each_ref().map(|values| values[texel])) / length)
    }

    /// The colours at the weights 0 and 1 that fit best, by least squares.
    fn ends_for(&self, weights: [f32; 16]) -> [[f32; C]; 2] {
        let (weights, mean_weight) = centred(weights);
        let slopes = self.channels.each_ref().map(|values| dot(values, &weights) / dot(&weights, &weights));
        [0.0, 1.0].map(|end| std::array::from_fn(|channel| self.mean[channel] + slopes[channel] * (end - mean_weight)))
    }
}
