//! One level of a texture, with only the channels that are stored, and how it is made smaller.

use std::ops::Range;

use rayon::prelude::*;

use super::space::Space;
use crate::import::picture::Decoded;

/// Less work than this is not worth handing to another thread. A strip of this many fits a core's cache.
pub const TEXELS_PER_TASK: usize = 1 << 15;

pub struct Plane<const N: usize> {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<[u8; N]>,
}

impl<const N: usize> Plane<N> {
    pub fn zeroed(width: usize, height: usize) -> Self {
        Self { width, height, texels: bytemuck::zeroed_vec(width * height) }
    }

    /// Some rows of `image`, with each texel turned from RGBA into the stored channels.
    pub fn convert(image: &Decoded, rows: Range<usize>, convert: &impl Fn([u8; 4]) -> [u8; N]) -> Self {
        let mut plane = Self::zeroed(image.size[0] as usize, rows.len());
        let bytes = &image.bytes[rows.start * plane.width * image.channels..];
        match image.channels {
            1 => plane.fill(bytes, |[grey]| convert([grey, grey, grey, 255])),
            2 => plane.fill(bytes, |[grey, alpha]| convert([grey, grey, grey, alpha])),
            3 => plane.fill(bytes, |[red, green, blue]| convert([red, green, blue, 255])),
            _ => plane.fill(bytes, convert),
        }
        plane
    }

    fn fill<const FROM: usize>(&mut self, bytes: &[u8], convert: impl Fn([u8; FROM]) -> [u8; N]) {
        for (texel, source) in self.texels.iter_mut().zip(bytes.as_chunks::<FROM>().0) {
            *texel = convert(*source);
        }
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[[u8; N]] {
        &self.texels[y * self.width..][..self.width]
    }

    /// Each new texel is the mean of the area that it covers, so that nothing shifts, whatever the sizes.
    pub fn shrunk(&self, width: usize, height: usize, space: &impl Space<N>) -> Self {
        let mut smaller = Self::zeroed(width, height);
        let rows = smaller.texels.par_chunks_mut(width).with_min_len(TEXELS_PER_TASK.div_ceil(self.width)).enumerate();
        if (width * 2, height * 2) == (self.width, self.height) {
            rows.for_each(|(y, row)| {
                let pairs = self.row(y * 2).as_chunks().0.iter().zip(self.row(y * 2 + 1).as_chunks().0);
                for (texel, (&[a, b], &[c, d])) in row.iter_mut().zip(pairs) {
                    *texel = space.mean_of_four([a, b, c, d]);
                }
            });
            return smaller;
        }
        let columns: Vec<Vec<(usize, f32)>> = (0..width).map(|x| covered(x, width, self.width).collect()).collect();
        rows.for_each_init(Vec::new, |sums, (y, row)| {
            sums.clear();
            sums.resize(self.width, glam::Vec4::ZERO);
            for (source_y, share) in covered(y, height, self.height) {
                sums.iter_mut().zip(self.row(source_y)).for_each(|(sum, texel)| *sum += space.decode(*texel) * share);
            }
            for (texel, column) in row.iter_mut().zip(&columns) {
                *texel = space.encode(column.iter().map(|&(x, share)| sums[x] * share).sum());
            }
        });
        smaller
    }
}

/// The source texels that texel `index` of `count` covers, with their shares of it.
fn covered(index: usize, count: usize, source_count: usize) -> impl Iterator<Item = (usize, f32)> {
    // The sums are in units of 1 / (count * source_count) of the side, where every edge is a whole number.
    let (start, end) = (index * source_count, (index + 1) * source_count);
    (start / count..end.div_ceil(count)).map(move |source| {
        let overlap = end.min((source + 1) * count) - start.max(source * count);
        (source, overlap as f32 / source_count as f32)
    })
}

/// The share of texels that pass an alpha test.
pub fn coverage(image: &Decoded, cutoff: u8) -> f64 {
    let texels = image.bytes.chunks_exact(image.channels);
    let has_alpha = image.channels.is_multiple_of(2);
    texels.clone().filter(|texel| !has_alpha || texel[image.channels - 1] >= cutoff).count() as f64
        / texels.len() as f64
}

impl Plane<4> {
    fn alpha_histogram(&self) -> [u64; 256] {
        let mut counts = [0; 256];
        self.texels.iter().for_each(|texel| counts[usize::from(texel[3])] += 1);
        counts
    }

    /// Bends alpha so that the test passes as near to `coverage` as it can, or foliage would thin out with distance
    /// (Castaño, "Computing Alpha Mipmaps", 2010). 0 and 255 stay.
    pub fn with_coverage(&self, cutoff: u8, coverage: f64) -> Self {
        let (counts, wanted) = (self.alpha_histogram(), (coverage * self.texels.len() as f64).round() as u64);
        let miss = |least: u8| counts[least.into()..].iter().sum::<u64>().abs_diff(wanted);
        let least = (1..=255).min_by_key(|&least| (miss(least), least.abs_diff(cutoff))).unwrap_or(cutoff);
        let (from, to) = (usize::from(least), usize::from(cutoff));
        let bent: [u8; 256] = std::array::from_fn(|alpha| match alpha {
            255 => 255,
            _ if alpha < from => (alpha * to / from) as u8,
            _ => (to + (alpha - from) * (255 - to) / (255 - from)) as u8,
        });
        let texels = self.texels.iter().map(|&[red, green, blue, alpha]| [red, green, blue, bent[usize::from(alpha)]]);
        Self { texels: texels.collect(), ..*self }
    }
}
