//! The node hierarchy, and the skins, lights and cameras on it.

pub mod cameras;
pub mod far;
pub mod hierarchy;
pub mod lights;
pub mod lods;
pub mod nodes;
pub mod skins;
pub mod source_node;
