//! How two skeletons compare: their units, their joints' axes and their builds.
//!
//! Files of clips are often saved in mid-pose, so their rest pose cannot be trusted. The offset from a joint to its child
//! is the same in every pose, though, and tells both the unit and the axes. Only where it tells nothing is the rest pose used.

use std::collections::HashSet;

use firepack::{NodeId, NodeProperty, Scene, SceneContent, Target};
use glam::{Affine3A, Mat3, Quat, Vec3};

use super::pose::{Similarity, ancestors, node, varies};
use super::stance;

/// Characters of different builds have bones that lean a little, and another convention turns them by a right angle.
const SAME_DIRECTION_DEGREES: f32 = 25.0;

pub struct Fit {
    /// For each of the rig's nodes, whether it is a part of a skeleton.
    pub is_joint: Vec<bool>,
    /// For each of the source's nodes, whether it carries a whole skeleton about, as a root or hips do.
    pub carriers: Vec<bool>,
    /// What takes the space of any of the source's joints to its partner's, if one rotation and scale does.
    pub bridge: Option<Similarity>,
    /// How many times larger the rig's character is, and so its strides.
    pub size: f32,
    /// Where the source's character stands, and where the rig's does.
    pub stances: [Vec3; 2],
    pub is_same_build: bool,
    /// Whether the rest pose is needed, and differs.
    pub is_a_misfit: bool,
}

impl Fit {
    pub fn new(source: &SceneContent<'_>, rig: &SceneContent<'_>, partners: &[Option<NodeId>]) -> Self {
        let is_joint = joints(rig);
        let bones = bones(&source.scene, &rig.scene, partners, &is_joint);
        let most = |holds: &dyn Fn(&Bone) -> bool| bones.iter().filter(|it| holds(it)).count() * 4 >= bones.len() * 3;
        let are_parallel = |[a, b]: [Vec3; 2]| a.angle_between(b) < SAME_DIRECTION_DEGREES.to_radians();
        let rests = [&source.scene, &rig.scene].map(Scene::rest_transforms);
        let in_scene = |bone: &Bone| {
            let parent = |side: usize| Affine3A::from_cols_array_2d(&rests[side][bone.parents[side].index()]);
            [0, 1].map(|side| parent(side).transform_vector3(bone.offsets[side]))
        };

        let (middle, rotation) = (bones.get(bones.len() / 2), likeliest_turn(&bones));
        let bridge = middle.filter(|_| most(&|bone| are_parallel([rotation * bone.offsets[0], bone.offsets[1]])));
        let size = middle.map(in_scene).map(|[own, other]| other.length() / own.length());
        // Controls and stretchy limbs have other lengths in every pose, so half of the bones are enough.
        let of_same_length =
            bones.iter().filter(|it| middle.is_some_and(|middle| (it.ratio() / middle.ratio() - 1.0).abs() < 0.01));
        Self {
            carriers: carriers(source, partners, &is_joint),
            stances: stance::of(source, &rig.scene, partners, &is_joint),
            is_joint,
            bridge: bridge.map(|bone| Similarity { scale: bone.ratio(), rotation, translation: Vec3::ZERO }),
            size: size.filter(|size| size.is_normal()).unwrap_or(1.0),
            is_same_build: of_same_length.count() * 2 > bones.len(),
            is_a_misfit: bridge.is_none() && !most(&|bone| are_parallel(in_scene(bone))),
        }
    }
}

/// Of the 24 ways in which an exporter can rename the axes, the one that brings the bones closest. It is none unless another
/// is clearly better, since bones that all lie along one axis leave the twist about that open.
fn likeliest_turn(bones: &[Bone]) -> Quat {
    let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = axes.clone().flat_map(|x| axes.clone().filter(move |y| y.dot(x) == 0.0).map(move |y| (x, y)));
    let closeness = |turn: Quat| -> f32 {
        bones.iter().map(|bone| (turn * bone.offsets[0]).normalize().dot(bone.offsets[1].normalize())).sum()
    };
    let turns = pairs.map(|(x, y)| Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))));
    let scored = turns.map(|turn| (closeness(turn) + turn.w.abs() * 0.5, turn));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Quat::IDENTITY, |(_, turn)| turn)
}

/// A joint whose parent's partner is its partner's parent: the two parents, and the two offsets from them.
struct Bone {
    parents: [NodeId; 2],
    offsets: [Vec3; 2],
}

/// A skin's joints, and the nodes without meshes below them. A model without skins is one skeleton below each of its roots.
fn joints(rig: &SceneContent<'_>) -> Vec<bool> {
    let mut is_joint = vec![false; rig.scene.node_count()];
    rig.assets.skins.iter().flat_map(|skin| skin.joints.iter()).for_each(|joint| is_joint[joint.index()] = true);
    for (index, node) in rig.scene.nodes().enumerate() {
        is_joint[index] |= node.parent.is_some_and(|parent| {
            rig.assets.skins.is_empty() || (is_joint[parent.index()] && node.render_objects.is_empty())
        });
    }
    is_joint
}

fn bones(source: &Scene<'_>, rig: &Scene<'_>, partners: &[Option<NodeId>], is_joint: &[bool]) -> Vec<Bone> {
    let bone = |(own, partner): (firepack::Node<'_>, &Option<NodeId>)| {
        let other = node(rig, (*partner)?);
        let parents = [own.parent?, other.parent?];
        let offsets = [own, other].map(|it| Vec3::from(it.transform.translation));
        let is_direct = partners[parents[0].index()] == other.parent
            && is_joint[parents[1].index()]
            && is_joint[(*partner)?.index()];
        is_direct.then_some(Bone { parents, offsets })
    };
    let mut bones: Vec<Bone> = source.nodes().zip(partners).filter_map(bone).collect();
    // The direction of a very short bone is only rounding.
    let longest = [0, 1].map(|side| bones.iter().map(|bone| bone.offsets[side].length()).fold(0.0, f32::max));
    bones.retain(|bone| (0..2).all(|side| bone.offsets[side].length() > longest[side] * 1e-3));
    bones.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    bones
}

impl Bone {
    fn ratio(&self) -> f32 {
        self.offsets[1].length() / self.offsets[0].length()
    }
}

fn carriers(source: &SceneContent<'_>, partners: &[Option<NodeId>], is_joint: &[bool]) -> Vec<bool> {
    let is_joint = |id: usize| partners[id].is_some_and(|partner| is_joint[partner.index()]);
    let mut joints_below: Vec<usize> = (0..partners.len()).map(|id| is_joint(id).into()).collect();
    let total: usize = joints_below.iter().sum();
    for (index, node) in source.scene.nodes().enumerate().rev() {
        node.parent.into_iter().for_each(|parent| joints_below[parent.index()] += joints_below[index]);
    }
    let bindings = source.animations.clips.iter().flat_map(|clip| &clip.bindings);
    let travels = bindings.filter(|it| varies(&source.animations.curves[it.curve.index()])).map(|it| it.target);
    let travels: HashSet<Target> = travels.collect();
    let carries = |index: usize| {
        let id = NodeId::new(index);
        let is_top = joints_below[index] > 0 && !ancestors(&source.scene, id).any(|it| is_joint(it.index()));
        is_top || (joints_below[index] * 3 > total && travels.contains(&Target::Node(id, NodeProperty::Translation)))
    };
    (0..partners.len()).map(carries).collect()
}
