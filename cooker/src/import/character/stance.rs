//! Where each file's character stands, so that an added clip plays where the rig is, and not where its own author had it.

use std::collections::HashSet;

use firepack::{NodeId, Scene, SceneContent, Target};
use glam::Vec3;

use super::pose::{ancestors, varies};

/// The source's place and then the rig's. Each is that of the lowest node above the skeleton that the clips leave still.
pub fn of(source: &SceneContent<'_>, rig: &Scene<'_>, partners: &[Option<NodeId>], is_joint: &[bool]) -> [Vec3; 2] {
    let pairs = (0..).map(NodeId).zip(partners).filter_map(|(own, partner)| Some([own, (*partner)?]));
    let joints: Vec<[NodeId; 2]> = pairs.clone().filter(|[_, partner]| is_joint[partner.index()]).collect();
    let Some(top) = joints.first() else { return [Vec3::ZERO; 2] };
    let bindings = source.animations.clips.iter().flat_map(|clip| &clip.bindings);
    let moved = bindings.filter(|it| varies(&source.animations.curves[it.curve.index()]));
    let moved: HashSet<NodeId> =
        moved.filter_map(|it| if let Target::Node(id, _) = it.target { Some(id) } else { None }).collect();
    let driven: HashSet<NodeId> = pairs.filter(|[own, _]| moved.contains(own)).map(|[_, partner]| partner).collect();

    let stance = |side: usize, scene: &Scene<'_>, is_still: &dyn Fn(&NodeId) -> bool| {
        let (rest, above) = (scene.rest_transforms(), ancestors(scene, top[side]).collect::<Vec<_>>());
        let place = |id: NodeId| Vec3::from(rest[id.index()][3]);
        let base = above.into_iter().rev().take_while(is_still).last().map_or(Vec3::ZERO, place);
        let heights = joints.iter().map(|pair| place(pair[side]).y - base.y);
        let [lowest, highest] = [f32::min, f32::max].map(|pick| heights.clone().fold(0.0, pick));
        (base, -lowest <= 0.1 * highest)
    };
    let stances = [
        stance(0, &source.scene, &|id| !moved.contains(id)),
        stance(1, rig, &|id| !is_joint[id.index()] && !driven.contains(id)),
    ];
    // 3ds Max's biped hangs from a node between its hips, whose height belongs to the pose.
    let is_underfoot = stances.iter().all(|stance| stance.1);
    stances.map(|(base, _)| if is_underfoot { base } else { base.with_y(0.0) })
}
