//! The bits of a pose that hide parts and lights.

use firepack::NodeId;

use super::pose::Pose;
use super::rig::Rig;
use super::steering::Steering;

/// Works out the bits of a node and its descendants, or with no node, all of them. The pose's values must be up to date.
pub fn evaluate(rig: &Rig, steering: Option<&Steering>, changed: Option<NodeId>, floats: &mut [f32]) {
    let (values, bits) = floats.split_at_mut(rig.hidden_at);
    let (pose, words) = (Pose { rig, floats: values, steering }, bytemuck::cast_slice_mut::<_, u32>(bits));
    let (tree, mut left) = (rig.model.tree(), rig.model.tree().below(changed.or(rig.root)));

    // A subtree is taken off its ancestors, so they do not hide it.
    let parent_of = |node: &NodeId| rig.model.scene.node(*node)?.parent.filter(|_| Some(*node) != rig.root);
    let mut ancestors = std::iter::successors(changed.as_ref().and_then(parent_of), parent_of);
    if ancestors.any(|node| !pose.node_is_visible(node)) {
        return;
    }
    match changed {
        Some(_) => mark(rig, left, false, words),
        None => words.fill(0),
    }
    while let Some(&node) = left.first() {
        if pose.node_is_visible(node) {
            left = &left[1..];
        } else {
            let hidden = tree.below(Some(node));
            mark(rig, hidden, true, words);
            left = &left[hidden.len()..];
        }
    }
}

fn mark(rig: &Rig, nodes: &[NodeId], is_hidden: bool, words: &mut [u32]) {
    let light_of = |node| rig.fixture_of(node).map(|light| rig.parts.len() + light);
    for bit in nodes.iter().flat_map(|&node| rig.parts_of(node).chain(light_of(node))) {
        words[bit / 32] = words[bit / 32] & !(1 << (bit % 32)) | u32::from(is_hidden) << (bit % 32);
    }
}
