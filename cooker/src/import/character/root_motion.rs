//! Splits a character's travel from a clip, so that a game can move the character itself.

use firepack::{Binding, Curve, Interpolation, NodeId, NodeProperty, RootMotion, Scene, SceneContent, Target};
use glam::{BVec3, Quat, Vec3};

use super::pose::{Poser, Similarity, ancestors, varies};
use crate::RootMotionParts;

/// What a clip on the spot stays within: a share of the character's reach from its root, and degrees of heading.
const AT_THE_END: (f32, f32) = (0.02, 5.0);
const ON_THE_WAY: (f32, f32) = (0.2, 60.0);
/// A root is among the first few nodes that move, and judging one takes a pass over the scene.
const MAX_CANDIDATES: usize = 8;

/// The topmost node that travels in the wanted way, of those that carry a mesh.
pub fn find_root(content: &SceneContent<'static>, clip: usize, parts: RootMotionParts) -> Option<NodeId> {
    let mut carried = vec![0_usize; content.scene.node_count()];
    content.assets.skins.iter().flat_map(|skin| skin.joints.iter()).for_each(|joint| carried[joint.index()] = 1);
    for (index, node) in content.scene.nodes().enumerate().rev() {
        // In a file without meshes, such as one of clips alone, every node counts.
        let is_rigid = node.skin.is_none() && !node.render_objects.is_empty();
        carried[index] += usize::from(is_rigid || content.assets.render_objects.is_empty());
        node.parent.into_iter().for_each(|parent| carried[parent.index()] += carried[index]);
    }
    let poser = Poser::new(content, &content.animations.clips[clip]);
    let moves = |id: NodeId, part| poser.curve(id, part).is_some_and(varies);
    let is_candidate = |&id: &NodeId| {
        carried[id.index()] > 0
            && (moves(id, NodeProperty::Translation) || (parts.heading && moves(id, NodeProperty::Rotation)))
    };
    // A foot's control can travel while the root stands still, and carries little.
    let most = carried.iter().copied().max()?;
    let candidates = (0..carried.len()).map(NodeId::new).filter(|id| carried[id.index()] * 3 > most);
    candidates.filter(is_candidate).take(MAX_CANDIDATES).find(|&id| travels(&content.scene, &poser, id, parts))
}

/// Hips sway and turn in every clip. Travel ends somewhere else, or strays much further on its way.
fn travels(scene: &Scene<'_>, poser: &Poser<'_>, root: NodeId, parts: RootMotionParts) -> bool {
    let (rest, mut is_below, mut reach) = (scene.rest_transforms(), vec![false; scene.node_count()], 0.0_f32);
    for (index, node) in scene.nodes().enumerate() {
        is_below[index] = node.parent.is_some_and(|parent| parent == root || is_below[parent.index()]);
        if is_below[index] {
            reach = reach.max(Vec3::from(rest[index][3]).distance(rest[root.index()][3].into()));
        }
    }
    let chain: Vec<NodeId> = std::iter::once(root).chain(ancestors(scene, root)).collect();
    let start = Similarity::of(poser.product(&chain, 0.0));
    let away = |time: f32| {
        let now = Similarity::of(poser.product(&chain, time));
        let turn = now.rotation * start.rotation.inverse();
        let distance = Vec3::select(parts.axes.into(), now.translation - start.translation, Vec3::ZERO).length();
        (distance, if parts.heading { 2.0 * turn.y.abs().atan2(turn.w.abs()).to_degrees() } else { 0.0 })
    };
    let times = poser.key_times(&chain, false);
    let is_beyond = |(distance, degrees): (f32, f32), (share, most_degrees): (f32, f32)| {
        distance > (share * reach).max(1e-4) || degrees > most_degrees
    };
    times.last().is_some_and(|&end| is_beyond(away(end), AT_THE_END))
        || times.iter().any(|&time| is_beyond(away(time), ON_THE_WAY))
}

pub fn split(content: &mut SceneContent<'static>, clip: usize, root: NodeId, parts: RootMotionParts) {
    let poser = Poser::new(content, &content.animations.clips[clip]);
    let chain: Vec<NodeId> = std::iter::once(root).chain(ancestors(&content.scene, root)).collect();
    let times = poser.key_times(&chain, parts.heading);
    let start = Similarity::of(poser.product(&chain, 0.0));

    let (mut travel, mut headings, mut offsets, mut turns) = (Vec::new(), Vec::<f32>::new(), Vec::new(), Vec::new());
    for &time in &times {
        let (parent, now) = (poser.product(&chain[1..], time), Similarity::of(poser.product(&chain, time)));
        // This is the twist about +Y of the turn since the start, taken the short way from the last key's.
        let (turn, last) = (now.rotation * start.rotation.inverse(), headings.last().copied().unwrap_or(0.0));
        let step = (2.0 * turn.y.atan2(turn.w) - last + std::f32::consts::PI).rem_euclid(std::f32::consts::TAU);
        let heading = if parts.heading { last + step - std::f32::consts::PI } else { 0.0 };
        let facing = Quat::from_rotation_y(heading);

        let on_the_spot = Vec3::select(BVec3::from(parts.axes), start.translation, facing.inverse() * now.translation);
        travel.extend((now.translation - facing * on_the_spot).to_array());
        headings.push(heading);
        let (local, outer) = (poser.local(root, time), Similarity::of(parent).rotation);
        let offset = Some(parent.inverse().transform_point3(on_the_spot)).filter(|offset| offset.is_finite());
        offsets.extend(offset.map_or(local.translation, Into::into));
        turns.push((outer.inverse() * facing.inverse() * outer * Quat::from_array(local.rotation)).to_array());
    }

    let animations = &mut content.animations;
    let mut add = |components, values: Vec<f32>| {
        animations.add_curve(Curve::new(Interpolation::Linear, components, times.clone(), values))
    };
    let motion = RootMotion::new(add(3, travel), add(1, headings));
    let mut new = vec![Binding { curve: add(3, offsets), target: Target::Node(root, NodeProperty::Translation) }];
    if parts.heading {
        let curve = animations.add_curve(Curve::rotation(Interpolation::Linear, times, turns));
        new.push(Binding { curve, target: Target::Node(root, NodeProperty::Rotation) });
    }
    let clip = &mut animations.clips[clip];
    clip.bindings.retain(|old| new.iter().all(|new| new.target != old.target));
    clip.bindings.append(&mut new);
    clip.root_motion = Some(motion);
}
