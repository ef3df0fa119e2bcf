//! Skins, each of which keeps its id as its index.

use std::collections::HashSet;

use firepack::{NodeId, SceneContent};
use gltf::json;
use gltf::json::accessor::Type;

use super::builder::{Builder, name};
use super::nodes::{WrittenNode, add_child};

pub fn write(content: &SceneContent<'_>, nodes: &[WrittenNode], builder: &mut Builder) {
    for skin in &content.assets.skins {
        // glTF lets a skin name a node only once, so a child in the same place stands in for each repeat.
        let mut named = HashSet::new();
        let joint = |&id: &NodeId| match nodes[id.index()].inner {
            node if named.insert(node) => node,
            node => add_child(node, json::Node::default(), builder),
        };
        let mut joints: Vec<_> = skin.joints.iter().map(joint).collect();
        let columns = skin.joint_from_mesh.iter().flat_map(|matrix| matrix.iter().zip([0.0, 0.0, 0.0, 1.0]));
        let matrices: Vec<f32> = columns.flat_map(|(&[x, y, z], w)| [x, y, z, w]).collect();
        let mut inverse_bind_matrices = None;
        if joints.is_empty() {
            // A glTF skin needs a joint. No mesh can use a skin that has none, so any node will do.
            joints.push(builder.root.push(json::Node::default()));
        } else {
            let accessor = builder.dense(&matrices, Type::Mat4, None);
            inverse_bind_matrices = Some(builder.root.push(accessor));
        }
        let name = name(&skin.name);
        builder.root.push(json::Skin {
            name,
            joints,
            inverse_bind_matrices,
            skeleton: None,
            extensions: None,
            extras: None,
        });
    }
    if any_skin_spans_roots(content) {
        let children = Some(std::mem::take(&mut builder.root.scenes[0].nodes));
        let common_root = builder.root.push(json::Node { children, ..Default::default() });
        builder.root.scenes[0].nodes.push(common_root);
    }
}

/// The joints of a glTF skin must have an ancestor in common.
fn any_skin_spans_roots(content: &SceneContent<'_>) -> bool {
    let mut root_of = Vec::with_capacity(content.scene.node_count());
    for (index, node) in content.scene.nodes().enumerate() {
        root_of.push(node.parent.map_or(index, |parent| root_of[parent.index()]));
    }
    let spans_roots =
        |joints: &[NodeId]| joints.iter().any(|joint| root_of[joint.index()] != root_of[joints[0].index()]);
    content.assets.skins.iter().any(|skin| spans_roots(&skin.joints))
}
