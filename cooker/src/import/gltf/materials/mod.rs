//! Materials, textures, samplers and images.

pub mod material;
pub mod textures;
