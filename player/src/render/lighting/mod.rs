//! The frame's lights, and the shadow maps that they get.

mod bins;
pub mod lights;
pub mod maps;
pub mod shadows;
