//! One channel of a 4 x 4 block in 8 bytes: two ends, and for each texel one of eight values between them.
//! BC5 is two of these.

/// The ends are the block's own least and greatest values.
#[inline(always)]
pub fn encode(values: [u8; 16]) -> [u8; 8] {
    let (low, high) = range(&values);
    pack(low, high, steps(&values, low, high))
}

/// Also tries ends near those, since a step or two inwards or outwards often fits the values between them better.
pub fn encode_best(values: [u8; 16]) -> [u8; 8] {
    let (least, most) = range(&values);
    let stride = (i32::from(most - least) / 32).max(1);
    let near = |end: u8| [0, 1, -1, 2, -2, 3, -3].map(|away| (i32::from(end) + away * stride).clamp(0, 255) as u8);
    let error = |&(low, high): &(u8, u8)| -> i32 {
        let pairs = values.into_iter().zip(steps(&values, low, high));
        let sevenths = |step: u8| i32::from(low) * 7 + i32::from(high - low) * i32::from(step);
        pairs.map(|(value, step)| (sevenths(step) - i32::from(value) * 7).pow(2)).sum()
    };
    let ends = near(least).into_iter().flat_map(|low| near(most).map(|high| (low, high)));
    let (low, high) = ends.filter(|(low, high)| low <= high).min_by_key(error).unwrap_or((least, most));
    pack(low, high, steps(&values, low, high))
}

#[inline(always)]
fn range(values: &[u8; 16]) -> (u8, u8) {
    let (mut low, mut high) = (255, 0);
    for &value in values {
        (low, high) = (low.min(value), high.max(value));
    }
    (low, high)
}

/// The nearest of the steps from 0 at `low` to 7 at `high`. A fixed-point product compiles to vector code.
#[inline(always)]
fn steps(values: &[u8; 16], low: u8, high: u8) -> [u8; 16] {
    /// For each span, the steps in one unit of it, times 8192.
    const STEPS_PER_UNIT: [u16; 256] = {
        let (mut table, mut span) = ([0; 256], 1);
        while span < 256 {
            table[span] = ((7 * 8192 + span / 2) / span) as u16;
            span += 1;
        }
        table
    };
    let (mut steps, scale) = ([0; 16], STEPS_PER_UNIT[usize::from(high - low)]);
    for texel in 0..16 {
        let above = u16::from(values[texel].min(high).saturating_sub(low));
        steps[texel] = ((above * scale + 4096) >> 13) as u8;
    }
    steps
}

#[inline(always)]
fn pack(low: u8, high: u8, steps: [u8; 16]) -> [u8; 8] {
    // Index 0 is `high`, 1 is `low`, and 2 to 7 lead from `high` to `low`. Equal ends select the format's other mode,
    // in which index 1 is `low` too.
    let mut indices = [0; 16];
    for texel in 0..16 {
        let index = steps[texel].wrapping_neg() & 7;
        indices[texel] = index ^ u8::from(index < 2);
    }
    let [first, second]: [[u8; 8]; 2] = bytemuck::cast(indices);
    (u64::from(high) | u64::from(low) << 8 | three_bits_each(first) << 16 | three_bits_each(second) << 40).to_le_bytes()
}

#[inline(always)]
fn three_bits_each(indices: [u8; 8]) -> u64 {
    let mut bits = u64::from_le_bytes(indices);
    bits = (bits | bits >> 5) & 0x003f_003f_003f_003f;
    bits = (bits | bits >> 10) & 0x0000_0fff_0000_0fff;
    (bits | bits >> 20) & 0x00ff_ffff
}
