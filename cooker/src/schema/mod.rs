//! What the importer and the exporter both know of glTF, beyond the gltf crate's schema.

pub mod material_properties;
pub mod samplers;
mod supplements;

pub use supplements::{
    Animation, AttributeMap, Channel, ChannelTarget, MeshTargets, MeshWithTargets, PrimitiveWithTargets,
};
