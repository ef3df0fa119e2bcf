//! From a histogram of a picture's light to the exposure that suits it.

use crate::constants::{METER_BINS, METER_BINS_PER_STOP};

pub type Histogram = [u32; METER_BINS as usize];

/// The light that tone mapping shows as a middle grey, and as nearly white.
const MIDDLE: f32 = 0.25;
const BRIGHT: f32 = 1.0;

/// The factor that brings the median to a middle grey, unless that would burn a tenth of the picture. What is black is left
/// out, since no exposure would show it.
pub fn gain(histogram: &Histogram) -> Option<f32> {
    let total = Some(histogram[1..].iter().sum::<u32>() as f32).filter(|total| *total > 0.0)?;
    let light_at = |share: f32| {
        // Counting each bin's part keeps the result from moving in steps.
        let mut left = total * share;
        let bins = histogram[1..].iter().map(|&count| {
            let part = if left <= 0.0 { 0.0 } else { (left / count as f32).min(1.0) };
            left -= count as f32;
            part
        });
        ((1.0 + bins.sum::<f32>() - METER_BINS as f32 / 2.0) / METER_BINS_PER_STOP as f32).exp2()
    };
    Some((MIDDLE / light_at(0.5)).min(BRIGHT / light_at(0.9)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gain_of(lights: &[(f32, u32)]) -> Option<f32> {
        let mut histogram = [0; METER_BINS as usize];
        for (light, count) in lights {
            histogram[(light.log2() * METER_BINS_PER_STOP as f32 + METER_BINS as f32 / 2.0) as usize] += count;
        }
        gain(&histogram)
    }

    #[test]
    fn the_median_goes_to_grey_unless_much_would_burn() {
        let is_near = |found: Option<f32>, wanted: f32| (found.unwrap() / wanted).log2().abs() < 0.25;
        assert!(is_near(gain_of(&[(2.2, 100)]), 0.25 / 2.2));
        assert!(is_near(gain_of(&[(0.0, 500), (0.01, 95), (40.0, 5)]), 25.0));
        assert!(is_near(gain_of(&[(0.01, 80), (40.0, 20)]), 1.0 / 40.0));
        assert_eq!(gain_of(&[(0.0, 10)]), None);
    }
}
