//! What a node's place in the hierarchy decides: its root, its handedness, and the id by which clips find it.

use bevy::animation::AnimationTargetId;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use firepack::{NodeId, NodeProperty, Target};

use crate::job::{Job, present};

/// An id is a hash of the whole path of names, so the work for a chain of nodes grows with the square of its length.
const LONGEST_PATH: usize = 256;

pub struct NodeFacts {
    pub name: Name,
    pub parent: Option<NodeId>,
    pub root: NodeId,
    pub is_mirrored: bool,
    /// Every node has one whose root has anything animated under it. That root gets the `AnimationPlayer`.
    pub target: Option<AnimationTargetId>,
    pub is_scale_animated: bool,
    pub is_visibility_animated: bool,
}

pub fn survey(job: &Job<'_>) -> Vec<NodeFacts> {
    let mut nodes: Vec<NodeFacts> = Vec::with_capacity(job.content.scene.node_count());
    for (index, node) in job.content.scene.nodes().enumerate() {
        let parent = node.parent.map(|parent| &nodes[parent.index()]);
        let mirrors = node.transform.scale.iter().filter(|scale| **scale < 0.0).count() % 2 == 1;
        nodes.push(NodeFacts {
            name: Name::new(present(node.name).unwrap_or_else(|| format!("GltfNode{index}"))),
            parent: node.parent,
            root: parent.map_or(NodeId::new(index), |parent| parent.root),
            is_mirrored: mirrors != parent.is_some_and(|parent| parent.is_mirrored),
            target: None,
            is_scale_animated: false,
            is_visibility_animated: false,
        });
    }

    let mut animated_roots = HashSet::new();
    let clips = job.content.animations.clips.iter().filter(|_| job.settings.load_animations);
    for binding in clips.flat_map(|clip| &clip.bindings) {
        if let Target::Node(node, property) = binding.target {
            let node = &mut nodes[node.index()];
            animated_roots.insert(node.root);
            node.is_scale_animated |= property == NodeProperty::Scale;
            node.is_visibility_animated |= property == NodeProperty::Visible;
        }
    }

    let mut taken = HashSet::new();
    for index in 0..nodes.len() {
        if animated_roots.contains(&nodes[index].root) {
            // Siblings may have the same name, and one's curves must not move the other.
            let by_path = id_by_path(&nodes, index).filter(|id| taken.insert(*id));
            let by_index = || AnimationTargetId::from_iter(["", &index.to_string()]);
            nodes[index].target = Some(by_path.unwrap_or_else(by_index));
        }
    }
    nodes
}

/// This is the id that the node has when it comes from glTF, so clips from either kind of file play on both.
fn id_by_path(nodes: &[NodeFacts], index: usize) -> Option<AnimationTargetId> {
    let upwards = std::iter::successors(Some(&nodes[index]), |node| Some(&nodes[node.parent?.index()]));
    let path: Vec<&Name> = upwards.take(LONGEST_PATH + 1).map(|node| &node.name).collect();
    (path.len() <= LONGEST_PATH).then(|| AnimationTargetId::from_names(path.into_iter().rev()))
}
