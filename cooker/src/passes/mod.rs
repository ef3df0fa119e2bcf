//! What is done to content between importing and writing it. Each pass is a pure function of its input.

mod admission;
pub mod animation;
pub mod context;
mod environment;
pub mod flatten;
mod image_settings;
pub mod images;
pub mod materials;
pub mod mesh;
mod probe;
pub mod shelf;
mod stored_images;
mod stream;
mod texture;

/// The largest power of two that is at most `limit`, if a normal float holds it. Multiples of it have low bits of zero.
fn power_of_two_below(limit: f32) -> Option<f32> {
    const EXPONENT: u32 = 0x7f80_0000;
    Some(f32::from_bits(limit.to_bits() & EXPONENT)).filter(|power| power.is_normal())
}
