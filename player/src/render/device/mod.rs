//! What is on the device: each pack's assets, and each group's copies and poses.

pub mod assets;
pub mod batches;
pub mod binding;
pub mod buckets;
pub mod cluster_tables;
pub mod geometry;
pub mod group;
pub mod images;
pub mod materials;
mod mean_colors;
pub mod resident;
mod texture_sets;
