//! The visibility pipeline, for scenes that are too large to draw mesh by mesh.
//!
//! The GPU picks a cut through each mesh's clusters, and rasterises it into a buffer that holds the nearest triangle of each
//! sample. Only then is anything shaded, once for each triangle that a pixel shows. The CPU records work for each *bin*, which
//! is a pipeline with a set of textures, and never for a mesh or an instance.

pub mod bins;
pub mod budget;
pub mod lists;
pub mod passes;
pub mod records;
pub mod steps;
