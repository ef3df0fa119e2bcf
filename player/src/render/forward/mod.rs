//! Forward shading: whole levels of whole meshes, drawn by the hardware and shaded as they are drawn.

pub mod depths;
pub mod layers;
pub mod painter;
pub mod passes;
pub mod sorted;
