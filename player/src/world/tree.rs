//! A scene's nodes in depth-first order, in which each subtree is one run.

use firepack::{NodeId, Scene};

#[derive(Debug)]
pub struct Tree {
    order: Vec<NodeId>,
    /// For each node, where its subtree starts in `order`, and its length.
    runs: Vec<(u32, u32)>,
}

impl Tree {
    pub fn new(scene: &Scene<'_>) -> Self {
        let parents: Vec<Option<NodeId>> = scene.nodes().map(|node| node.parent).collect();
        let mut runs = vec![(0, 1); parents.len()];
        for (index, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                runs[parent.index()].1 += runs[index].1;
            }
        }
        // Each node's next child takes the room that follows its earlier children's.
        let (mut order, mut next_child, mut next_root) = (vec![NodeId(0); runs.len()], vec![0; runs.len()], 0);
        for (index, parent) in parents.iter().enumerate() {
            let next = parent.map_or(&mut next_root, |parent| &mut next_child[parent.index()]);
            let start = std::mem::replace(next, *next + runs[index].1);
            (runs[index].0, order[start as usize], next_child[index]) = (start, NodeId::new(index), start + 1);
        }
        Self { order, runs }
    }

    /// A node and its descendants, or with no node, the whole scene.
    pub fn below(&self, root: Option<NodeId>) -> &[NodeId] {
        let (start, len) = root.map_or((0, self.order.len() as u32), |root| self.runs[root.index()]);
        &self.order[start as usize..][..len as usize]
    }

    /// Whether `node` is `root` or below it.
    pub fn contains(&self, root: NodeId, node: NodeId) -> bool {
        let (start, len) = self.runs[root.index()];
        self.runs[node.index()].0.wrapping_sub(start) < len
    }
}

#[cfg(test)]
mod tests {
    use firepack::Node;

    use super::*;

    #[test]
    fn each_run_holds_a_node_and_just_its_descendants() {
        let (mut random, mut scene) = (fastrand::Rng::with_seed(1), Scene::default());
        for index in 0..200 {
            let mut node = Node::named("");
            node.parent = (index > 0 && random.u8(..) > 20).then(|| NodeId(random.u32(..index)));
            scene.add_node(&node);
        }
        let tree = Tree::new(&scene);
        for (root, node) in (0..200 * 200).map(|pair| (NodeId(pair / 200), NodeId(pair % 200))) {
            let is_below = std::iter::successors(Some(node), |id| scene.node(*id)?.parent).any(|id| id == root);
            assert_eq!([tree.contains(root, node), tree.below(Some(root)).contains(&node)], [is_below; 2]);
        }
    }
}
