//! From the numbers that files hold to bytes.

use std::sync::LazyLock;

use half::f16;

pub fn from_u16(wide: u16) -> u8 {
    ((u32::from(wide) + 128) / 257) as u8
}

/// An unsigned number of 1 to 16 bits, of which the greatest stands for 1.
pub fn from_bits(value: u32, bit_count: u32) -> u8 {
    let most = (1 << bit_count) - 1;
    (((value & most) * 255 + most / 2) / most) as u8
}

/// The range from -1 to 1 is spread over the byte, as a normal map has it.
pub fn from_signed(value: f32) -> u8 {
    (value * 127.5 + 128.0) as u8
}

/// What is outside 0 to 1 is clamped, and NaN becomes 0.
pub fn from_float(value: f32, as_srgb: bool) -> u8 {
    /// The code of every half float. Its eleven bits of precision are plenty, and a power for each sample would be slow.
    static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let encode =
            |light: f64| if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        (0..=u16::MAX).map(|bits| (encode(f16::from_bits(bits).to_f64()) * 255.0 + 0.5) as u8).collect()
    });
    if as_srgb { SRGB[usize::from(f16::from_f32(value).to_bits())] } else { (value * 255.0 + 0.5) as u8 }
}
