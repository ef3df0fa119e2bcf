//! Meshes and their primitives.

mod decode;
mod influences;
pub mod meshes;
mod morphs;
pub mod primitive;
pub mod source_mesh;
mod topology;
mod vertices;
