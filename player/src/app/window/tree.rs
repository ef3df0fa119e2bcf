//! The panel's node tree. Only the rows in sight are laid out, so it can have millions.

use firepack::{NodeId, Scene};

use super::search::{self, Index};
use crate::app::picked;
use crate::app::stage::StagedPack;
use crate::{Instance, Result, World};

const ROWS: usize = 10;
/// Deeper rows are not indented further, or their names would leave the panel.
const DEEPEST_INDENT: u32 = 10;

#[derive(Clone, Copy)]
struct Row {
    node: NodeId,
    depth: u32,
    is_open: bool,
}

pub struct Tree {
    /// Each node's children, and last the roots.
    children: Vec<Vec<NodeId>>,
    rows: Vec<Row>,
    index: Index,
    /// The selected node that it last opened its rows for.
    revealed: Option<NodeId>,
}

/// What the user did in a row.
enum Click {
    Arrow,
    Switch(bool),
    Name,
}

impl Tree {
    pub fn new(scene: &Scene<'_>) -> Self {
        let mut children = vec![Vec::new(); scene.node_count() + 1];
        for (index, node) in scene.nodes().enumerate() {
            children[node.parent.map_or(scene.node_count(), NodeId::index)].push(NodeId::new(index));
        }
        let rows = children[scene.node_count()].iter().map(|&node| Row { node, depth: 0, is_open: false }).collect();
        Self { children, rows, index: Index::default(), revealed: None }
    }

    fn toggle(&mut self, index: usize) {
        let row = &mut self.rows[index];
        row.is_open = !row.is_open;
        let (depth, shown) = (row.depth + 1, if row.is_open { &self.children[row.node.index()][..] } else { &[] });
        let below = self.rows[index + 1..].iter().take_while(|row| row.depth >= depth).count();
        self.rows.splice(index + 1..=index + below, shown.iter().map(|&node| Row { node, depth, is_open: false }));
    }

    /// Opens the rows above a node, and returns its own.
    fn reveal(&mut self, scene: &Scene<'_>, node: NodeId) -> Option<usize> {
        let mut index = 0;
        for ancestor in picked::lineage(scene, node) {
            index += self.rows[index..].iter().position(|row| row.node == ancestor)?;
            if ancestor != node && !self.rows[index].is_open {
                self.toggle(index);
            }
        }
        Some(index)
    }

    /// The nodes that a search finds.
    pub fn find(&mut self, scene: &Scene<'_>, query: &str) -> &[usize] {
        self.index.find(query, (0..scene.node_count()).map(|node| picked::node_label(scene, NodeId::new(node))))
    }

    /// While there is a `query`, it is a flat list of what that finds. Returns the node whose name was clicked.
    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        shown: &StagedPack,
        (query, selected): (&str, Option<NodeId>),
    ) -> Result<Option<NodeId>> {
        let Some(&first) = shown.instances.first() else { return Ok(None) };
        let (instance, is_searched) = (world.instance(first)?, !query.trim().is_empty());
        let scene = instance.model().scene();
        let mut area = search::scroll_area(ui, ROWS).id_salt((shown.pack, is_searched));
        if !is_searched
            && std::mem::replace(&mut self.revealed, selected) != selected
            && let Some(index) = selected.and_then(|node| self.reveal(scene, node))
        {
            area = area.vertical_scroll_offset(index.saturating_sub(ROWS / 2) as f32 * search::row_pitch(ui));
        }
        let count = if is_searched { self.find(scene, query).len() } else { self.rows.len() };
        let mut clicked = None;
        area.show_rows(ui, ui.spacing().interact_size.y, count, |ui, in_sight| {
            for index in in_sight {
                let row = match is_searched {
                    true => Row { node: NodeId::new(self.find(scene, query)[index]), depth: 0, is_open: false },
                    false => self.rows[index],
                };
                let has_arrow = !is_searched && !self.children[row.node.index()].is_empty();
                let click = ui.horizontal(|ui| show_row(ui, instance, row, has_arrow, selected == Some(row.node)));
                clicked = click.inner.map(|click| (index, row.node, click)).or(clicked.take());
            }
        });
        if is_searched {
            ui.weak(format!("{count} of {} nodes", scene.node_count()));
        }
        match clicked {
            Some((index, _, Click::Arrow)) => self.toggle(index),
            Some((_, node, Click::Switch(is_visible))) => {
                for &instance in &shown.instances {
                    world.instance_mut(instance)?.set_node_visible(node, is_visible)?;
                }
            }
            Some((_, node, Click::Name)) => {
                // The row is in sight already, and must stay under the pointer.
                self.revealed = Some(node).filter(|_| !is_searched);
                return Ok(Some(node));
            }
            None => {}
        }
        Ok(None)
    }
}

fn show_row(ui: &mut egui::Ui, instance: Instance<'_>, row: Row, has_arrow: bool, is_selected: bool) -> Option<Click> {
    let (node, mut is_visible) = (instance.node(row.node).ok()?, instance.node_is_visible(row.node).ok()?);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.add_space(row.depth.min(DEEPEST_INDENT) as f32 * 10.0);
    let arrow = ui.add_visible(has_arrow, egui::Button::new(if row.is_open { "⏷" } else { "⏵" }).frame(false));
    let switch = ui.add(egui::Checkbox::without_text(&mut is_visible));
    let mut name = ui.selectable_label(is_selected, picked::label(node.name, "node", row.node.index()));
    if !node.extras.is_empty() {
        name = name.on_hover_text(node.extras.chars().take(500).collect::<String>());
    }
    let clicks =
        [(arrow.clicked(), Click::Arrow), (switch.changed(), Click::Switch(is_visible)), (name.clicked(), Click::Name)];
    clicks.into_iter().find_map(|(has_happened, click)| has_happened.then_some(click))
}

#[cfg(test)]
mod tests {
    use firepack::Node;

    use super::*;

    #[test]
    fn closing_a_row_takes_its_descendants_with_it() {
        let mut scene = Scene::default();
        let trunk = scene.add_node(&Node::named("trunk"));
        scene.add_node(&Node::named("rock"));
        let branch = scene.add_node(&Node::named("branch").under(trunk));
        scene.add_node(&Node::named("leaf").under(branch));
        let mut tree = Tree::new(&scene);
        let mut after_toggling = |index| {
            tree.toggle(index);
            tree.rows.iter().map(|row| row.node.0).collect::<Vec<_>>()
        };
        assert_eq!(
            [after_toggling(0), after_toggling(1), after_toggling(0)],
            [vec![0, 2, 1], vec![0, 2, 3, 1], vec![0, 1]]
        );
        assert_eq!([3, 1].map(|node| tree.reveal(&scene, NodeId::new(node))), [Some(2), Some(3)]);
    }
}
