//! Matching the names that different tools give to one joint or one clip.

use std::collections::{HashMap, VecDeque};

use firepack::{NodeId, Scene};

/// A joint's name without its namespace, letter case or punctuation, so that `mixamorig:Left_Hand` is `lefthand`.
pub fn plain(name: &str) -> String {
    let own = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
    // Some converters drop the colon from Mixamo's namespace, which may also have a number.
    let own = own.strip_prefix("mixamorig").map_or(&*own, |rest| rest.trim_start_matches(char::is_numeric));
    own.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// Whether a user means the node called `own` by `typed`. They may leave out its namespace.
pub fn is_meant(own: &str, typed: &str) -> bool {
    own == typed || own.rsplit(':').next() == Some(typed)
}

/// The joint that a user means by `name`. A mesh of that name comes second.
pub fn find(scene: &Scene<'_>, name: &str) -> Option<NodeId> {
    let meant = scene.nodes().enumerate().filter(|(_, node)| is_meant(node.name, name));
    meant.min_by_key(|(_, node)| (node.name != name, !node.render_objects.is_empty())).map(|(at, _)| NodeId::new(at))
}

/// The first word of a name, with the mark that ends it.
fn first_word(name: &str) -> Option<&str> {
    name.find(['_', '-', ' ', '.']).map(|end| &name[..=end])
}

/// A first word that most of a scene's names have, such as `Bip01 ` or `DEF-`.
fn common_prefix<'s>(scene: &'s Scene<'_>) -> &'s str {
    let bare = || scene.nodes().filter(|node| node.render_objects.is_empty() && !node.name.is_empty());
    let mut counts: HashMap<&str, usize> = HashMap::new();
    bare().filter_map(|node| first_word(node.name)).for_each(|word| *counts.entry(word).or_default() += 1);
    let total = bare().count();
    counts.into_iter().find(|(_, count)| count * 2 > total).map_or("", |(word, _)| word)
}

/// For each node of `source`, the node of `rig` that stands for it. The stricter ways of matching go first.
pub fn partners(source: &Scene<'_>, rig: &Scene<'_>) -> Vec<Option<NodeId>> {
    let ways: [fn(&str, &str) -> String; 3] = [
        |name, _| name.to_owned(),
        |name, _| plain(name),
        |name, prefix| plain(name.strip_prefix(prefix).unwrap_or(name)),
    ];
    let (mut partners, mut is_taken) = (vec![None; source.node_count()], vec![false; rig.node_count()]);
    let (source_prefix, rig_prefix) = (common_prefix(source), common_prefix(rig));
    // A joint and a mesh often share a name, so at first each is only matched with its own kind.
    for (keeps_kinds, way) in [true, false].into_iter().flat_map(|keeps| ways.map(|way| (keeps, way))) {
        let key =
            |node: firepack::Node<'_>, prefix| (way(node.name, prefix), keeps_kinds && node.render_objects.is_empty());
        let mut free: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, node) in rig.nodes().enumerate().filter(|(index, _)| !is_taken[*index]) {
            free.entry(key(node, rig_prefix)).or_default().push_back(index);
        }
        free.retain(|(name, _), _| !name.is_empty());
        for (partner, node) in partners.iter_mut().zip(source.nodes()).filter(|(partner, _)| partner.is_none()) {
            *partner = free.get_mut(&key(node, source_prefix)).and_then(VecDeque::pop_front).map(NodeId::new);
            partner.iter().for_each(|id| is_taken[id.index()] = true);
        }
    }
    // The nodes that an importer adds have no names, and go by their parents.
    let mut nameless: HashMap<NodeId, VecDeque<NodeId>> = HashMap::new();
    for (index, node) in rig.nodes().enumerate().filter(|(_, node)| node.name.is_empty()) {
        node.parent.into_iter().for_each(|parent| nameless.entry(parent).or_default().push_back(NodeId::new(index)));
    }
    for (index, node) in source.nodes().enumerate().filter(|(_, node)| node.name.is_empty()) {
        partners[index] = node.parent.and_then(|parent| nameless.get_mut(&partners[parent.index()]?)?.pop_front());
    }
    partners
}

/// Blender calls a take after its object too, as in `Armature|Run`.
pub fn last_part(clip: &str) -> &str {
    clip.rsplit('|').next().unwrap_or(clip)
}

/// Whether a tool gave the clip its name, and no artist.
pub fn is_a_tools_default(clip: &str, scene: &Scene<'_>) -> bool {
    const DEFAULTS: [&str; 13] = [
        "take",
        "mixamocom",
        "animation",
        "anim",
        "clip",
        "action",
        "scene",
        "unrealtake",
        "defaulttake",
        "animstack",
        "layer",
        "baselayer",
        "cinemadmain",
    ];
    let letters = |part: &str| part.to_lowercase().chars().filter(|it| it.is_alphabetic()).collect::<String>();
    let is_default = |part: &str| {
        // Blender's first action is called after its object.
        let object = letters(part).strip_suffix("action").map(str::to_owned);
        let is_an_object = |object: String| {
            object == "armature"
                || clip.split_once('|').is_some_and(|(owner, _)| letters(owner) == object)
                || scene.nodes().any(|node| letters(node.name) == object)
        };
        part.is_empty() || DEFAULTS.contains(&&*letters(part)) || object.is_some_and(is_an_object)
    };
    clip.split_once('|').map_or(clip, |(_, action)| action).split('|').all(is_default)
}
