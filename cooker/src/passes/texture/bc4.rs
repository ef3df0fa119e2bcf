//! One channel of a 4 x 4 block in 8 bytes: two ends, and for each texel one of eight values between them.
//! BC5 is two of these.

use std::array::from_fn;

/// The ends are the block's own least and greatest values.
#[inline]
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

#[inline]
fn range(values: &[u8; 16]) -> (u8, u8) {
    (values.iter().copied().fold(255, u8::min), values.iter().copied().fold(0, u8::max))
}

/// The nearest of the steps from 0 at `low` to 7 at `high`. Counting the midpoints below compiles to vector code.
#[inline]
fn steps(values: &[u8; 16], low: u8, high: u8) -> [u8; 16] {
    let mut steps = [0; 16];
    for fourteenths in [1, 3, 5, 7, 9, 11, 13] {
        let midpoint = low + (u16::from(high - low) * fourteenths / 14) as u8;
        steps = from_fn(|texel| steps[texel] + u8::from(values[texel] > midpoint));
    }
    steps
}

#[inline]
fn pack(low: u8, high: u8, steps: [u8; 16]) -> [u8; 8] {
    // Index 0 is `high`, 1 is `low`, and 2 to 7 lead from `high` to `low`. Equal ends select the format's other mode,
    // where 6 and 7 mean something else.
    let keep = if low == high { 0 } else { 7 };
    let indices = steps.map(|step| {
        let index = step.wrapping_neg() & 7;
        (index ^ u8::from(index < 2)) & keep
    });
    let [first, second] = [0, 1].map(|half| {
        let mut bits = u64::from_le_bytes(indices.as_chunks().0[half]);
        bits = (bits | bits >> 5) & 0x003f_003f_003f_003f;
        bits = (bits | bits >> 10) & 0x0000_0fff_0000_0fff;
        (bits | bits >> 20) & 0x00ff_ffff
    });
    (u64::from(high) | u64::from(low) << 8 | first << 16 | second << 40).to_le_bytes()
}
