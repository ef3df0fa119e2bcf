//! Chooses the scene and lays its nodes out, parents first. Nothing here recurses, so no hierarchy is too deep.

use gltf::json;

use super::source_node::{SourceNode, remove_repeats};
use crate::diagnostic::{Kind, Result, Warnings, quoted, refuse};
use crate::import::gltf::document::tables::Document;
use crate::import::limits::{BYTES_PER_NODE, DecodeBudget};

#[derive(Default)]
pub struct ChosenScene {
    pub name: String,
    pub extras: String,
    /// This is `None` for a file without scenes, which shows all its root nodes.
    pub nodes: Option<Vec<u32>>,
}

/// One node of the pack. Its position among the others is its id.
#[derive(Clone, Copy)]
pub struct OutputNode {
    pub source: u32,
    pub parent: Option<u32>,
    /// If this is false, the node is outside the scene and only here to place a joint.
    pub is_shown: bool,
}

/// Which of the document's nodes the pack will have. Its own size is bounded by the document's, even
/// where nodes with several parents make the pack far larger.
pub struct Hierarchy {
    roots: Vec<u32>,
    /// For each of the document's nodes: its first parent, how often the scene shows it, and whether `added` has it.
    parents: Vec<Option<u32>>,
    pub copies: Vec<u64>,
    is_added: Vec<bool>,
    /// The joints outside the scene, each after its ancestors.
    added: Vec<u32>,
}

pub struct Layout {
    pub nodes: Vec<OutputNode>,
    /// For each of the document's nodes, the id of its first copy.
    pub first_output: Vec<Option<u32>>,
}

/// The scene that `wanted` names, else the default one, else the first. Without scenes, one that lists no nodes.
pub fn choose_scene(document: &Document<'_>, wanted: Option<&str>, warnings: &mut Warnings) -> Result<ChosenScene> {
    let table = document.table("scenes");
    let index = match (wanted, document.property::<usize>("scene")?) {
        (Some(wanted), _) => {
            let names = (0..table.len()).map(|index| Ok(table.get::<json::Scene>(index)?.name.unwrap_or_default()));
            let names = names.collect::<Result<Vec<_>>>()?;
            let by_index = || wanted.parse().ok().filter(|&index: &usize| index < table.len());
            let Some(index) = names.iter().position(|name| name == wanted).or_else(by_index) else {
                let listed = names.iter().enumerate().take(20).map(|(index, name)| format!("{index} {}", quoted(name)));
                let listed = if names.is_empty() { "none".to_owned() } else { listed.collect::<Vec<_>>().join(", ") };
                refuse!(NotFound, "scenes", "there is no scene {}; the file has {listed}", quoted(wanted));
            };
            index
        }
        (None, _) if table.len() == 0 => return Ok(ChosenScene::default()),
        (None, None | Some(0)) => 0,
        (None, Some(default)) if table.len() == 1 => {
            warnings.add(
                Kind::DefaultScene,
                "scene",
                format_args!("there is no scene {default}, so the first is taken"),
            );
            0
        }
        (None, Some(default)) => table.check(default, "scene")?,
    };
    if wanted.is_none() && table.len() > 1 {
        let message = format_args!(
            "the file has {} scenes, and only scene {index} is cooked; --scene chooses another",
            table.len()
        );
        warnings.add(Kind::OtherScenes, "scenes", message);
    }
    let (scene, place) = (table.get::<json::Scene>(index)?, format!("scenes[{index}].nodes"));
    let roots = scene.nodes.iter().map(|root| Ok(document.table("nodes").check(root.value(), &place)? as u32));
    let mut roots = roots.collect::<Result<Vec<_>>>()?;
    if remove_repeats(&mut roots) {
        warnings.add(Kind::RepeatedNode, place, "a node that is listed twice is shown once");
    }
    Ok(ChosenScene { name: scene.name.unwrap_or_default(), extras: table.extras(index), nodes: Some(roots) })
}

impl Hierarchy {
    pub fn new(
        nodes: &[SourceNode],
        scene: &ChosenScene,
        budget: &mut DecodeBudget,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in (0..).zip(nodes) {
            node.children.iter().for_each(|&child| _ = parents[child as usize].get_or_insert(parent));
        }
        let order = parents_first(nodes)?;
        let roots = match &scene.nodes {
            Some(listed) => true_roots(listed, nodes, &order, &parents, warnings),
            None => (0..nodes.len() as u32).filter(|&node| parents[node as usize].is_none()).collect(),
        };

        // A node with several parents is shown under each, and so are its descendants.
        let mut copies = vec![0_u64; nodes.len()];
        roots.iter().for_each(|&root| copies[root as usize] = 1);
        for &node in &order {
            let (count, place) = (copies[node as usize], format_args!("nodes[{node}]"));
            let SourceNode { name, extras, children, .. } = &nodes[node as usize];
            let bytes = BYTES_PER_NODE + (name.len() + extras.len()) as u64;
            budget.spend_on_scene(count, count.saturating_mul(bytes), place)?;
            if count > 1 {
                warnings.add(Kind::TwoParents, place, "it is reached through several parents, and is shown under each");
            }
            children.iter().for_each(|&child| copies[child as usize] += count);
        }
        Ok(Self { roots, parents, copies, is_added: vec![false; nodes.len()], added: Vec::new() })
    }

    /// Each of the document's nodes that the scene shows, with its index and how often.
    pub fn shown<'a>(&'a self, nodes: &'a [SourceNode]) -> impl Iterator<Item = (u32, &'a SourceNode, u64)> {
        let all = (0..).zip(nodes).zip(&self.copies).map(|((index, node), &copies)| (index, node, copies));
        all.filter(|(.., copies)| *copies > 0)
    }

    /// How many of the pack's nodes stand for this one.
    pub fn output_count(&self, node: u32) -> u64 {
        self.copies[node as usize] + u64::from(self.is_added[node as usize])
    }

    /// A joint that the scene lacks is added, with its ancestors.
    pub fn require_joint(&mut self, joint: u32, warnings: &mut Warnings) {
        let lineage = std::iter::successors(Some(joint), |&node| self.parents[node as usize]);
        let absent: Vec<_> = lineage.take_while(|&node| self.output_count(node) == 0).collect();
        for &source in absent.iter().rev() {
            let place = format_args!("nodes[{source}]");
            warnings.add(Kind::JointOutside, place, "a skin needs this node, so it is added to the scene");
            self.is_added[source as usize] = true;
            self.added.push(source);
        }
    }

    pub fn lay_out(&self, nodes: &[SourceNode]) -> Layout {
        let output = Vec::with_capacity(self.copies.iter().sum::<u64>() as usize + self.added.len());
        let mut layout = Layout { nodes: output, first_output: vec![None; nodes.len()] };
        let mut waiting: Vec<_> = self.roots.iter().rev().map(|&root| (root, None)).collect();
        while let Some((source, parent)) = waiting.pop() {
            let id = layout.place(OutputNode { source, parent, is_shown: true });
            waiting.extend(nodes[source as usize].children.iter().rev().map(|&child| (child, Some(id))));
        }
        for &source in &self.added {
            let parent = self.parents[source as usize].and_then(|parent| layout.first_output[parent as usize]);
            layout.place(OutputNode { source, parent, is_shown: false });
        }
        layout
    }
}

impl Layout {
    fn place(&mut self, node: OutputNode) -> u32 {
        let id = self.nodes.len() as u32;
        self.nodes.push(node);
        self.first_output[node.source as usize].get_or_insert(id);
        id
    }
}

/// All nodes, each after all its parents (Kahn's algorithm).
fn parents_first(nodes: &[SourceNode]) -> Result<Vec<u32>> {
    let mut parents_left = vec![0_u32; nodes.len()];
    nodes.iter().flat_map(|node| &node.children).for_each(|&child| parents_left[child as usize] += 1);
    let mut order: Vec<u32> = (0..nodes.len() as u32).filter(|&node| parents_left[node as usize] == 0).collect();
    let mut done = 0;
    while let Some(&node) = order.get(done) {
        done += 1;
        for &child in &nodes[node as usize].children {
            parents_left[child as usize] -= 1;
            if parents_left[child as usize] == 0 {
                order.push(child);
            }
        }
    }
    let Some(mut looped) = parents_left.iter().position(|&left| left > 0) else { return Ok(order) };

    // Each node that is left has a parent that is left, so climbing long enough ends on the cycle itself.
    let mut stuck_parent = vec![0; nodes.len()];
    for (parent, node) in nodes.iter().enumerate().filter(|(parent, _)| parents_left[*parent] > 0) {
        node.children.iter().for_each(|&child| stuck_parent[child as usize] = parent);
    }
    (0..nodes.len()).for_each(|_| looped = stuck_parent[looped]);
    refuse!(
        Invalid,
        format_args!("nodes[{looped}]"),
        "it is its own ancestor; break the cycle, for one by taking it out of nodes[{}].children",
        stuck_parent[looped]
    )
}

/// Some exporters list every node in the scene. Those below another listed node are shown there, and only there.
fn true_roots(
    listed: &[u32],
    nodes: &[SourceNode],
    order: &[u32],
    parents: &[Option<u32>],
    warnings: &mut Warnings,
) -> Vec<u32> {
    let (mut is_listed, mut is_below) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    listed.iter().for_each(|&node| is_listed[node as usize] = true);
    for node in order.iter().map(|&node| node as usize) {
        if is_listed[node] || is_below[node] {
            nodes[node].children.iter().for_each(|&child| is_below[child as usize] = true);
        }
    }
    for &node in listed.iter().filter(|&&node| parents[node as usize].is_some()) {
        let repair = if is_below[node as usize] { "it is shown under its parent" } else { "it is shown as a root" };
        let message = format_args!("the scene lists it although it has a parent; {repair}");
        warnings.add(Kind::NotARoot, format_args!("nodes[{node}]"), message);
    }
    listed.iter().copied().filter(|&node| !is_below[node as usize]).collect()
}
