//! What artists say by the names of nodes: which meshes are colliders, and which are levels of detail of one thing.

mod colliders;
mod groups;
mod levels;
mod switches;

use firepack::{NodeId, RenderObjectId, SceneContent, SkinId};

use super::imported::Imported;
use crate::Options;
use crate::diagnostic::{Kind, Warnings, quoted, quoted_list};
use crate::edit::{self, Change};

/// What each node is to become. It is applied once, at the end, so that ids hold until then.
struct Edits {
    shown: Vec<Vec<RenderObjectId>>,
    names: Vec<Option<String>>,
    skins: Vec<Option<SkinId>>,
    visible: Vec<bool>,
    may_go: Vec<bool>,
}

/// A name without the number that Blender puts after a copy's, and that number with its dot.
fn split_copy_number(name: &str) -> (&str, &str) {
    match name.as_bytes() {
        [.., b'.', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => name.split_at(name.len() - 4),
        _ => (name, ""),
    }
}

pub fn follow(imported: &mut Imported, options: &Options, warnings: &mut Warnings) {
    let (stated, content) = (std::mem::take(&mut imported.lod_groups), &mut imported.content);
    let (found_colliders, found_groups) = (colliders::find(&content.scene), groups::find(&content.scene, stated));
    let name = |id: NodeId| content.scene.node(id).map_or("", |node| node.name);
    let seen = [
        (
            options.colliders,
            "colliders",
            "--colliders",
            found_colliders.iter().map(|it| name(it.0)).collect::<Vec<_>>(),
        ),
        (
            options.artist_lods,
            "levels of detail",
            "--artist-lods",
            found_groups.iter().map(|it| name(it.levels[0].node)).collect(),
        ),
    ];
    for (_, what, flag, names) in seen.iter().filter(|(is_on, .., names)| !is_on && !names.is_empty()) {
        let names = quoted_list(names, 3);
        let message = format!("it has {what} ({names}), which are drawn like any mesh; {flag} takes them as such");
        warnings.add_to(Kind::UnusedConvention, message);
    }
    for stray in options.artist_lods.then(|| groups::strays(&content.scene, &found_groups)).into_iter().flatten() {
        let message = "no finer level has its name and its place among the nodes, so it is drawn like any mesh";
        warnings.add(Kind::BrokenConvention, format_args!("node {}", quoted(stray)), message);
    }
    let (found_colliders, found_groups) = (
        if options.colliders { found_colliders } else { Vec::new() },
        if options.artist_lods { found_groups } else { Vec::new() },
    );
    if found_colliders.is_empty() && found_groups.is_empty() {
        return;
    }

    let mut edits = Edits::none(content);
    colliders::take(content, &found_colliders, &mut edits, warnings);
    levels::merge_all(content, &found_groups, options.lods, &mut edits, warnings);
    edit::drop_unshown(&mut content.assets, &mut edits.shown);
    edit::change_nodes(content, |id, node| {
        let (index, may_go) = (id.index(), edits.may_go[id.index()] && node.extras.is_empty());
        let (name, skin, visible) = (edits.names[index].as_deref(), edits.skins[index], edits.visible[index]);
        Change { shown: &edits.shown[index], name, skin, visible, may_go }
    });
}

impl Edits {
    fn none(SceneContent { scene, .. }: &SceneContent<'_>) -> Self {
        Self {
            shown: scene.nodes().map(|node| node.render_objects.to_vec()).collect(),
            names: vec![None; scene.node_count()],
            skins: scene.nodes().map(|node| node.skin).collect(),
            visible: scene.nodes().map(|node| node.visible).collect(),
            may_go: vec![false; scene.node_count()],
        }
    }
}
