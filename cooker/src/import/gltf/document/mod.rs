//! From a file's bytes to the items of its JSON, as the gltf crate's types.

pub mod container;
pub mod drafts;
pub mod extensions;
pub mod items;
pub mod repairs;
pub mod syntax;
pub mod tables;
