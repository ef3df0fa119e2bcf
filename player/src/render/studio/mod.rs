//! The passes that the studio look adds: the light field, contacts, and from HDR samples to a picture with bloom.

pub mod field;
mod grids;
pub mod meter;
pub mod screen;
pub mod steps;
