//! Finds the nodes that are levels of detail of one thing.

use std::collections::{BTreeMap, HashMap};

use firepack::{NodeId, Scene};

use super::split_copy_number;
use crate::import::imported::{LodGroup, Switch};

/// It has at least two levels, from full detail on.
pub struct Group {
    pub levels: Vec<Level>,
}

pub struct Level {
    pub node: NodeId,
    pub switch: Option<Switch>,
    /// The node and all below it, but for what belongs to another group.
    pub members: Vec<NodeId>,
}

/// The number in a name such as `Rock_LOD1` or `LOD1`, and the name without it.
pub fn level_of(name: &str) -> Option<(u32, String)> {
    let (own, copy_number) = split_copy_number(name);
    let (start, number) = own.split_at(own.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    let (base, mark) = start.split_at_checked(start.len().checked_sub(3)?)?;
    let base = if base.is_empty() { base } else { base.strip_suffix('_')? };
    Some((number.parse().ok().filter(|_| mark.eq_ignore_ascii_case("LOD"))?, format!("{base}{copy_number}")))
}

/// The groups that the source states come first, and names count only outside them.
pub fn find(scene: &Scene<'_>, stated: Vec<LodGroup>) -> Vec<Group> {
    if stated.is_empty() && !scene.nodes().any(|node| level_of(node.name).is_some()) {
        return Vec::new();
    }
    let level = |(node, switch)| Level { node, switch, members: Vec::new() };
    let group = |levels: Vec<_>| (levels.len() > 1).then(|| Group { levels: levels.into_iter().map(level).collect() });
    let mut groups: Vec<Group> = stated.into_iter().filter_map(|it| group(it.levels)).collect();
    let is_claimed = owners(scene, &groups);
    let named = by_names(scene).into_values().map(|levels| {
        levels.into_values().filter(|id| is_claimed[id.index()].is_none()).map(|id| (id, None)).collect()
    });
    groups.extend(named.filter_map(group));
    for (index, owner) in owners(scene, &groups).into_iter().enumerate() {
        owner.into_iter().for_each(|(group, level)| groups[group].levels[level].members.push(NodeId::new(index)));
    }
    let draws = |id: &NodeId| scene.node(*id).is_some_and(|node| !node.render_objects.is_empty());
    groups.retain(|group| group.levels[0].members.iter().any(draws));
    groups
}

/// For each node, the group and the level of the nearest level at or above it.
fn owners(scene: &Scene<'_>, groups: &[Group]) -> Vec<Option<(usize, usize)>> {
    let mut owners = vec![None; scene.node_count()];
    for (group, Group { levels }) in groups.iter().enumerate() {
        levels.iter().enumerate().for_each(|(level, it)| owners[it.node.index()] = Some((group, level)));
    }
    for (index, node) in scene.nodes().enumerate() {
        owners[index] = owners[index].or_else(|| owners[node.parent?.index()]);
    }
    owners
}

/// Nodes belong together if their paths are the same without the numbers, as `Car_LOD0/Wheel_LOD0` and
/// `Car_LOD1/Wheel_LOD1` are, or if one hangs from the other. Among siblings of one name, the first goes with the first.
/// Where there is no `Rock_LOD0`, a mesh `Rock` beside or above the others is the first level.
fn by_names(scene: &Scene<'_>) -> BTreeMap<usize, BTreeMap<u32, NodeId>> {
    let (mut paths, mut repeats, mut path_of) = (HashMap::new(), HashMap::new(), Vec::<usize>::new());
    let (mut groups, mut firsts) = (BTreeMap::<usize, BTreeMap<u32, NodeId>>::new(), Vec::new());
    for (index, node) in scene.nodes().enumerate() {
        let nth = *repeats.entry((node.parent, node.name)).and_modify(|count| *count += 1).or_insert(0_u32);
        let (number, name) = level_of(node.name).map_or((None, node.name.to_owned()), |(it, base)| (Some(it), base));
        let (above, parent) = (node.parent.map(|id| path_of[id.index()]), node.parent.and_then(|id| scene.node(id)));
        let hangs_from_a_level =
            number.is_some() && parent.and_then(|it| level_of(it.name)).is_some_and(|it| it.1 == name);
        let own_path = || *paths.entry((above, name.clone(), number.is_some(), nth)).or_insert(index);
        path_of.push(above.filter(|_| hangs_from_a_level).unwrap_or_else(own_path));
        if let Some(number) = number {
            groups.entry(path_of[index]).or_default().entry(number).or_insert(NodeId::new(index));
            let namesake = node.parent.filter(|_| parent.is_some_and(|it| it.name == name));
            firsts.extend((!name.is_empty()).then(|| (path_of[index], namesake, (above, name, false, nth))));
        }
    }
    for (path, parent, sibling) in firsts {
        let first = paths.get(&sibling).map(|&index| NodeId::new(index)).or(parent);
        if let Some(first) = first.filter(|&id| scene.node(id).is_some_and(|it| !it.render_objects.is_empty())) {
            groups.entry(path).or_default().entry(0).or_insert(first);
        }
    }
    groups
}

/// The names of the coarser levels that are in no group, though the scene has another level of their name.
pub fn strays<'s>(scene: &'s Scene<'_>, groups: &[Group]) -> Vec<&'s str> {
    let level = |name: &str| level_of(split_copy_number(name).0);
    let mut lowest: HashMap<String, u32> = HashMap::new();
    for (number, base) in scene.nodes().filter_map(|node| level(node.name)) {
        lowest.entry(base).and_modify(|known| *known = number.min(*known)).or_insert(number);
    }
    let loose =
        scene.nodes().zip(owners(scene, groups)).filter(|(_, owner)| owner.is_none()).map(|(node, _)| node.name);
    loose.filter(|name| level(name).is_some_and(|(number, base)| number > lowest[&base])).collect()
}
