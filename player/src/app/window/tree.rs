//! The panel's node tree. Only the rows in sight are laid out, so it can have millions.

use firepack::{NodeId, Scene};

use crate::app::stage::StagedPack;
use crate::{Result, World};

/// Deeper rows are not indented further, or their names would leave the panel.
const DEEPEST_INDENT: u32 = 10;

struct Row {
    node: NodeId,
    depth: u32,
    is_open: bool,
}

pub struct Tree {
    /// Each node's children, and last the roots.
    children: Vec<Vec<NodeId>>,
    rows: Vec<Row>,
}

impl Tree {
    pub fn new(scene: &Scene<'_>) -> Self {
        let mut children = vec![Vec::new(); scene.node_count() + 1];
        for (index, node) in scene.nodes().enumerate() {
            children[node.parent.map_or(scene.node_count(), NodeId::index)].push(NodeId::new(index));
        }
        let rows = children[scene.node_count()].iter().map(|&node| Row { node, depth: 0, is_open: false }).collect();
        Self { children, rows }
    }

    fn toggle(&mut self, index: usize) {
        let row = &mut self.rows[index];
        row.is_open = !row.is_open;
        let (depth, shown) = (row.depth + 1, if row.is_open { &self.children[row.node.index()][..] } else { &[] });
        let below = self.rows[index + 1..].iter().take_while(|row| row.depth >= depth).count();
        self.rows.splice(index + 1..=index + below, shown.iter().map(|&node| Row { node, depth, is_open: false }));
    }

    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World, shown: &StagedPack) -> Result<()> {
        let Some(&first) = shown.instances.first() else { return Ok(()) };
        let (instance, mut toggled, mut switched) = (world.instance(first)?, None, None);
        let height = ui.spacing().interact_size.y;
        let area =
            egui::ScrollArea::vertical().id_salt(shown.pack).max_height(height * 12.0).auto_shrink([false, true]);
        area.show_rows(ui, height, self.rows.len(), |ui, in_sight| {
            for (index, row) in self.rows.iter().enumerate().take(in_sight.end).skip(in_sight.start) {
                let (Ok(node), Ok(mut is_visible)) = (instance.node(row.node), instance.node_is_visible(row.node))
                else {
                    continue;
                };
                ui.horizontal(|ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                    ui.add_space(row.depth.min(DEEPEST_INDENT) as f32 * 10.0);
                    let arrow = egui::Button::new(if row.is_open { "⏷" } else { "⏵" }).frame(false);
                    if ui.add_visible(!self.children[row.node.index()].is_empty(), arrow).clicked() {
                        toggled = Some(index);
                    }
                    let name = if node.name.is_empty() { format!("node {}", row.node.0) } else { node.name.to_owned() };
                    let switch = ui.checkbox(&mut is_visible, name);
                    if switch.changed() {
                        switched = Some((row.node, is_visible));
                    }
                    if !node.extras.is_empty() {
                        switch.on_hover_text(node.extras.chars().take(500).collect::<String>());
                    }
                });
            }
        });
        if let Some(index) = toggled {
            self.toggle(index);
        }
        if let Some((node, is_visible)) = switched {
            for &instance in &shown.instances {
                world.instance_mut(instance)?.set_node_visible(node, is_visible)?;
            }
        }
        Ok(())
    }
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
    }
}
