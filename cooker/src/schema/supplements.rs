//! Types for the valid glTF that the gltf crate's own cannot hold.

use std::collections::BTreeMap;

use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The accessor of each attribute of a primitive or of a morph target.
pub type AttributeMap = BTreeMap<Checked<json::mesh::Semantic>, Index<json::Accessor>>;

/// The morph targets of a mesh. The crate's type for one has no place for colours or texture coordinates.
#[derive(Deserialize)]
pub struct MeshTargets {
    pub primitives: Vec<PrimitiveTargets>,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveTargets {
    #[serde(default)]
    pub targets: Vec<AttributeMap>,
}

/// A mesh to be written, with morph targets of any attribute.
#[derive(Serialize)]
pub struct MeshWithTargets {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extras: json::Extras,
    pub primitives: Vec<PrimitiveWithTargets>,
}

#[derive(Serialize)]
pub struct PrimitiveWithTargets {
    /// Its own `targets` are absent.
    #[serde(flatten)]
    pub primitive: json::mesh::Primitive,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<AttributeMap>,
}

/// The crate's animation requires a node in every channel, and drops a channel's extensions, so it cannot hold
/// KHR_animation_pointer.
#[derive(Deserialize, Serialize)]
pub struct Animation {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(default)]
    pub channels: Vec<Channel>,
    #[serde(default)]
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize, Serialize)]
pub struct Channel {
    pub sampler: Index<json::animation::Sampler>,
    pub target: ChannelTarget,
}

#[derive(Deserialize, Serialize)]
pub struct ChannelTarget {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<usize>,
    #[serde(default)]
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extensions: Option<Map<String, Value>>,
}
