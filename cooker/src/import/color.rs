//! Colours that sources give in sRGB.

pub fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// A vertex's colour as a mesh holds it. Alpha is linear already.
pub fn vertex_from_srgb([red, green, blue, alpha]: [f32; 4]) -> [u16; 4] {
    let [red, green, blue] = [red, green, blue].map(linear_from_srgb);
    [red, green, blue, alpha].map(|linear| (linear * 65535.0 + 0.5) as u16)
}
