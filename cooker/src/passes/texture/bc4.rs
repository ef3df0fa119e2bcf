//! One channel of a 4 x 4 block in 8 bytes: two ends, and for each texel one of eight values between them.
//! BC5 is two of these.
//!
//! A whole row of blocks goes through each stage in turn, since long plain loops compile to vector code.

/// For each distance between the ends, the steps in one unit of it, times 8192.
const STEPS_PER_UNIT: [u16; 256] = {
    let (mut table, mut span) = ([0; 256], 1);
    while span < 256 {
        table[span] = ((7 * 8192 + span / 2) / span) as u16;
        span += 1;
    }
    table
};

/// Scratch space, with an entry for each channel of each column of texels.
#[derive(Default)]
pub struct RowEncoder {
    low: Vec<u8>,
    high: Vec<u8>,
    scale: Vec<u16>,
    /// The indices of the first two rows, and of the last two. The second of each is 12 bits up, as in a block.
    halves: [Vec<u16>; 2],
}

impl RowEncoder {
    /// `rows` hold whole blocks of `N` channels. The ends are each block's least and greatest values, unless `search`.
    pub fn encode<const N: usize>(&mut self, rows: [&[u8]; 4], search: bool, out: &mut [[u8; 8]]) {
        let len = rows[0].len();
        [&mut self.low, &mut self.high].into_iter().for_each(|stage| stage.resize(len, 0));
        self.halves.iter_mut().chain([&mut self.scale]).for_each(|stage| stage.resize(len, 0));
        let (low, high, scale) = (&mut self.low[..len], &mut self.high[..len], &mut self.scale[..len]);
        let [a, b, c, d] = rows.map(|row| &row[..len]);

        for column in 0..len {
            low[column] = a[column].min(b[column]).min(c[column].min(d[column]));
            high[column] = a[column].max(b[column]).max(c[column].max(d[column]));
        }

        let blocks = low.chunks_exact_mut(4 * N).zip(high.chunks_exact_mut(4 * N)).zip(scale.chunks_exact_mut(4 * N));
        for (block, ((low, high), scale)) in blocks.enumerate() {
            for channel in 0..N {
                let columns = [channel, N + channel, 2 * N + channel, 3 * N + channel];
                let mut least = low[columns[0]].min(low[columns[1]]).min(low[columns[2]].min(low[columns[3]]));
                let mut most = high[columns[0]].max(high[columns[1]]).max(high[columns[2]].max(high[columns[3]]));
                if search {
                    let values = std::array::from_fn(|texel| rows[texel / 4][block * 4 * N + columns[texel % 4]]);
                    (least, most) = best_ends(values, least, most);
                }
                for column in columns {
                    (low[column], high[column], scale[column]) =
                        (least, most, STEPS_PER_UNIT[usize::from(most - least)]);
                }
            }
        }

        for (half, (upper, lower)) in self.halves.iter_mut().zip([(a, b), (c, d)]) {
            let (half, upper, lower) = (&mut half[..len], &upper[..len], &lower[..len]);
            for column in 0..len {
                let (low, high, scale) = (low[column], high[column], scale[column]);
                half[column] =
                    index(step(upper[column], low, high, scale)) | index(step(lower[column], low, high, scale)) << 12;
            }
        }

        let ends = low.chunks_exact(4 * N).zip(high.chunks_exact(4 * N));
        let halves = self.halves[0].chunks_exact(4 * N).zip(self.halves[1].chunks_exact(4 * N));
        for (out, ((low, high), (first, second))) in out.chunks_exact_mut(N).zip(ends.zip(halves)) {
            for channel in 0..N {
                let mut bits = u64::from(high[channel]) | u64::from(low[channel]) << 8;
                for x in 0..4 {
                    bits |=
                        (u64::from(first[x * N + channel]) << 16 | u64::from(second[x * N + channel]) << 40) << (3 * x);
                }
                out[channel] = bits.to_le_bytes();
            }
        }
    }
}

/// The nearest of the steps from 0 at `low` to 7 at `high`.
#[inline(always)]
fn step(value: u8, low: u8, high: u8, scale: u16) -> u16 {
    (u16::from(value.min(high).saturating_sub(low)) * scale + 4096) >> 13
}

/// Index 0 is the high end, 1 is the low one, and 2 to 7 lead from high to low. Equal ends select the format's other
/// mode, in which index 1 is the low end too.
#[inline(always)]
fn index(step: u16) -> u16 {
    let index = step.wrapping_neg() & 7;
    index ^ u16::from(index < 2)
}

/// Ends a step or two inwards or outwards often fit the values between them better.
#[inline(never)]
fn best_ends(values: [u8; 16], least: u8, most: u8) -> (u8, u8) {
    let stride = (i32::from(most - least) / 32).max(1);
    let near = |end: u8| [0, 1, -1, 2, -2, 3, -3].map(|away| (i32::from(end) + away * stride).clamp(0, 255) as u8);
    let error = |&(low, high): &(u8, u8)| -> i32 {
        let (span, scale) = (i32::from(high - low), STEPS_PER_UNIT[usize::from(high - low)]);
        let sevenths_off =
            |value: u8| (i32::from(low) - i32::from(value)) * 7 + span * i32::from(step(value, low, high, scale));
        values.iter().map(|&value| sevenths_off(value).pow(2)).sum()
    };
    let ends = near(least).into_iter().flat_map(|low| near(most).map(|high| (low, high)));
    if least == most {
        (least, most)
    } else {
        ends.filter(|(low, high)| low <= high).min_by_key(error).unwrap_or((least, most))
    }
}
