//! From the sRGB colours of scanners to a mesh's linear ones.

use std::sync::LazyLock;

use crate::import::color::linear_from_srgb;

/// The colour that makes a white material look like the grey one.
pub const GREY: [u16; 4] = {
    let shade = (super::GREY * 65535.0) as u16;
    [shade, shade, shade, u16::MAX]
};

/// From 0 to 1. What is outside is clamped, and NaN becomes 0.
pub fn unorm(value: f32) -> u16 {
    (value * 65535.0 + 0.5) as u16
}

/// `encoded` runs from 0 to 1.
pub fn linear(encoded: f32) -> u16 {
    // A power for each channel of millions of vertices would be slow.
    static LINEAR: LazyLock<Vec<u16>> =
        LazyLock::new(|| (0..=u16::MAX).map(|code| unorm(linear_from_srgb(f32::from(code) / 65535.0))).collect());
    LINEAR[usize::from(unorm(encoded))]
}
