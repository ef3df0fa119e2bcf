//! The frame's lights, and the shadow maps that they get.

pub mod lights;
pub mod shadows;
