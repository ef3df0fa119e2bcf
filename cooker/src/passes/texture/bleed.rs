//! Giving clear texels the colour of the visible ones near them.
//!
//! A sampler mixes colours without regard to alpha, so whatever a paint program left under alpha 0 would show as a fringe.

use rayon::prelude::*;

use super::plane::TEXELS_PER_TASK;
use crate::import::picture::Decoded;

type Texel = [u8; 4];

/// Changes only the colour of texels whose alpha is 0. An image with nothing visible stays as it is.
pub fn bleed(image: &mut Decoded) {
    if !image.alphas().any(|alpha| alpha == 0) || !image.alphas().any(|alpha| alpha > 0) {
        return;
    }
    if image.channels == 2 {
        image.bytes = image.bytes.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
        image.channels = 4;
    }
    fill(image.bytes.as_chunks_mut().0, image.size[0] as usize);
}

/// A clear texel takes the mean of its visible neighbours. One with none takes what lies there in a copy of half the size,
/// which has been filled in the same way (the pull-push of Gortler et al., "The Lumigraph", 1996).
fn fill(texels: &mut [Texel], width: usize) {
    if texels.iter().all(|texel| texel[3] > 0) {
        return;
    }
    let half_width = width.div_ceil(2);
    let mut half = halved(texels, width);
    fill(&mut half, half_width);

    // Only visible texels are read and only clear ones are written, so the order does not matter. A strip is handed copies
    // of the rows that border it, since those belong to other strips.
    let strip_rows = TEXELS_PER_TASK.div_ceil(width).max(32);
    let row_or_clear = |y: usize| texels.chunks(width).nth(y).map_or_else(|| vec![[0; 4]; width], <[Texel]>::to_vec);
    let tops = (0..texels.len() / width).step_by(strip_rows);
    let borders: Vec<_> =
        tops.map(|top| (top, row_or_clear(top.wrapping_sub(1)), row_or_clear(top + strip_rows))).collect();
    texels.par_chunks_mut(width * strip_rows).zip(borders).for_each(|(strip, (top, mut above, last))| {
        let mut rows = strip.chunks_mut(width).zip(top..).peekable();
        let (mut original, mut columns) = (vec![[0; 4]; width], vec![0; width + 2]);
        while let Some((row, y)) = rows.next() {
            original.copy_from_slice(row);
            let below = rows.peek().map_or(&*last, |(next, _)| next);
            fill_row(row, [&above, &original, below], &half[y / 2 * half_width..], &mut columns);
            std::mem::swap(&mut above, &mut original);
        }
    });
}

/// `columns` is scratch space for whether each column of the three rows has a visible texel, with a clear one at each end.
fn fill_row(row: &mut [Texel], around: [&[Texel]; 3], half_row: &[Texel], columns: &mut [u8]) {
    let [above, middle, below] = around;
    for (column, ((a, b), c)) in columns[1..].iter_mut().zip(above.iter().zip(middle).zip(below)) {
        *column = a[3] | b[3] | c[3];
    }
    let width = row.len();
    for (x, (texel, near)) in row.iter_mut().zip(columns.windows(3)).enumerate().filter(|(_, (texel, _))| texel[3] == 0)
    {
        let [red, green, blue, _] = match near[0] | near[1] | near[2] {
            0 => half_row[x / 2],
            _ => visible_mean(around.iter().flat_map(|row| &row[x.saturating_sub(1)..width.min(x + 2)])),
        };
        *texel = [red, green, blue, 0];
    }
}

/// Sizes are rounded up, so that every texel has a place in it.
fn halved(texels: &[Texel], width: usize) -> Vec<Texel> {
    let half_width = width.div_ceil(2);
    let mut half: Vec<Texel> = bytemuck::zeroed_vec(half_width * (texels.len() / width).div_ceil(2));
    let rows = half.par_chunks_mut(half_width).zip(texels.par_chunks(width * 2));
    rows.with_min_len(TEXELS_PER_TASK.div_ceil(width)).for_each(|(row, pair)| {
        let (upper, lower) = (&pair[..width], &pair[pair.len() - width..]);
        for (x, texel) in row.iter_mut().enumerate() {
            let (left, right) = (x * 2, (x * 2 + 1).min(width - 1));
            let four = [upper[left], upper[right], lower[left], lower[right]];
            // Most of an image is wholly clear or wholly solid, and neither needs a division.
            match four.map(|texel| texel[3]) {
                [0, 0, 0, 0] => {}
                [255, 255, 255, 255] => {
                    let sum = |channel: usize| four.iter().map(|texel| u16::from(texel[channel])).sum::<u16>();
                    *texel = std::array::from_fn(|channel| ((sum(channel) + 2) / 4) as u8);
                }
                _ => *texel = visible_mean(four.iter()),
            }
        }
    });
    half
}

/// The colours weighted by alpha, with the greatest alpha, so that nothing visible fades away. At least one is visible.
#[inline]
fn visible_mean<'a>(texels: impl Iterator<Item = &'a Texel>) -> Texel {
    let (mut sums, mut weight, mut most) = ([0; 3], 0, 0);
    for &[red, green, blue, alpha] in texels {
        sums = std::array::from_fn(|channel| sums[channel] + u32::from([red, green, blue][channel]) * u32::from(alpha));
        (weight, most) = (weight + u32::from(alpha), alpha.max(most));
    }
    let share = 1.0 / weight as f32;
    let [red, green, blue] = sums.map(|sum: u32| (sum as f32 * share + 0.5) as u8);
    [red, green, blue, most]
}
