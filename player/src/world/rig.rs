//! What all copies of a pack, or of one subtree of it, have in common: the parts to draw, and the layout of a pose.
//!
//! A pose is a block of numbers that both the CPU and the shaders read. It holds, in order: the matrix of each node
//! that can move, each skin's joint matrices, the bounds of each deformed part, the animated values, and a bit for
//! each hidden part or light. Whatever cannot move is not in it, so a copy of a still level has next to none.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use firepack::{Aabb, LightId, MeshId, NodeId, NodeProperty, RenderObjectId, SkinId, Target};
use glam::{Affine3A, Vec3};

use super::Model;
use super::group::Kind;
use super::lamp::{Fixture, Lamp};
use super::playback::Clips;
use super::rays::RayIndex;
use super::tracks::{Selection, Tracks};
use super::values::Values;
use crate::{Error, Result};

/// A matrix takes three rows of four floats.
pub const MATRIX_LEN: usize = 12;
/// Bounds take the centre and the signed scale, then the half size and one float of padding.
pub const BOUNDS_LEN: usize = 8;
/// This many floats take 256 MiB.
const MAX_POSE_LEN: usize = 1 << 26;
/// Joints and morph targets, counted for each part that they bend. Parts can share both, so no file's size bounds this.
const MAX_DEFORMERS: usize = 1 << 26;

/// A render object on a node. The `_at` fields are offsets in a pose.
#[derive(Debug)]
pub struct Part {
    pub node: NodeId,
    pub object: RenderObjectId,
    pub mesh: MeshId,
    pub casts_shadow: bool,
    /// `None` if the node never moves, and for a skinned part, which its joints place.
    pub matrix_at: Option<usize>,
    pub joints_at: Option<usize>,
    pub weights_at: Option<usize>,
    pub bounds_at: Option<usize>,
}

impl Part {
    pub fn can_move(&self) -> bool {
        self.matrix_at.is_some() || self.bounds_at.is_some()
    }
}

/// A matrix that is known once, or found anew in each pose.
#[derive(Clone, Copy, Debug)]
pub enum MatrixSource {
    Fixed(Affine3A),
    Indexed(usize),
}

#[derive(Debug)]
pub struct MovingNode {
    pub node: NodeId,
    /// An index here is a position among the moving nodes.
    pub parent: Option<MatrixSource>,
    /// An index here is a position among the nodes that clips move directly.
    pub local: MatrixSource,
}

#[derive(Debug)]
pub struct Joint {
    /// An index here is a position among the moving nodes.
    pub scene_from_joint: MatrixSource,
    pub joint_from_mesh: Affine3A,
}

#[derive(Debug)]
pub struct Rig {
    pub model: Arc<Model>,
    pub root: Option<NodeId>,
    /// The point of the pack's scene that an instance's transform places, measured from [`Model::origin`].
    pub origin: Vec3,
    pub(super) tracks: Tracks,
    pub values: Values,
    /// The nodes that can move, in the order of their ids.
    pub moving: Vec<MovingNode>,
    /// The joints of all skins, end to end.
    pub joints: Vec<Joint>,
    pub parts: Vec<Part>,
    /// The positions in `parts` of those that are skinned or morphed.
    pub deformed: Vec<usize>,
    /// The positions in `parts` of those that can move in any way.
    pub movable: Vec<usize>,
    /// The box around the parts that never move.
    pub still_bounds: Aabb,
    pub lights: Vec<Fixture>,
    /// How many of the lights have a range, and whether any could cast shadows.
    pub ranged_light_count: usize,
    pub can_cast_shadows: bool,
    pub animates_visibility: bool,
    /// Whether a clip can turn a part inside out.
    pub may_mirror: bool,
    /// Whether a clip has markers or root motion.
    pub has_events: bool,
    /// The joints of its skins that are not in the subtree.
    outer_joints: BTreeSet<NodeId>,
    /// One for each [`RayTarget`](crate::RayTarget), made when a ray first needs it.
    pub(super) ray_indices: [OnceLock<RayIndex>; 2],
    pub values_at: usize,
    pub hidden_at: usize,
    pub pose_len: usize,
}

impl Rig {
    pub fn new(model: Arc<Model>, kind: &Kind) -> Result<Self> {
        let (root, included) = (kind.root, subtree(&model, kind.root));
        let nodes = || {
            model.scene.nodes().enumerate().filter(|(id, _)| included[*id]).map(|(id, node)| (NodeId::new(id), node))
        };
        let mut skins: Vec<SkinId> = nodes().filter_map(|(_, node)| node.skin).collect();
        skins.sort_unstable();
        skins.dedup();

        let (moving, transformed_nodes) = moving_nodes(&model, kind, &included, &skins);
        let outer_joints = skins.iter().flat_map(|skin| model.skins[skin.index()].joints.iter().copied());
        let outer_joints: BTreeSet<NodeId> = outer_joints.filter(|joint| !included[joint.index()]).collect();
        let mesh_of = |object: &RenderObjectId| model.render_objects[object.index()].mesh;
        let target_count = |object| model.meshes[mesh_of(object).index()].morph_reach.len();
        let morphed: Vec<(NodeId, usize)> = nodes()
            .filter(|(_, node)| !node.morph_weights.is_empty())
            .filter_map(|(id, node)| {
                Some((id, node.render_objects.iter().map(target_count).max().filter(|&most| most > 0)?))
            })
            .collect();
        check_pose_len(morphed.iter().map(|(_, count)| count).sum())?;
        let set = kind.set_materials.iter().map(|&(material, parameter)| Target::Material(material, parameter));
        let (tracks, values) = (Tracks::new(&model, transformed_nodes), Values::new(&model, &morphed, set));

        let (mut joints, mut joints_of_skin) = (Vec::new(), HashMap::new());
        for id in skins {
            joints_of_skin.insert(id, (moving.len() + joints.len()) * MATRIX_LEN);
            let skin = &model.skins[id.index()];
            joints.extend(skin.joints.iter().zip(skin.joint_from_mesh.iter()).map(|(&node, matrix)| Joint {
                scene_from_joint: scene_from_node(&model, &moving, node),
                joint_from_mesh: Affine3A::from_cols_array_2d(matrix),
            }));
        }

        let (mut parts, mut deformed) = (Vec::new(), Vec::new());
        let mut values_at = (moving.len() + joints.len()) * MATRIX_LEN;
        for (id, node) in nodes() {
            for &object in node.render_objects {
                let mesh = mesh_of(&object);
                let info = &model.meshes[mesh.index()];
                let joints_at = node.skin.filter(|_| !info.joint_bounds.is_empty()).map(|skin| joints_of_skin[&skin]);
                let weights = Target::Node(id, NodeProperty::MorphWeights);
                let weights_at = (!info.morph_reach.is_empty()).then(|| values.offset_of(weights)).flatten();
                let bounds_at = (joints_at.is_some() || weights_at.is_some()).then(|| {
                    deformed.push(parts.len());
                    values_at += BOUNDS_LEN;
                    values_at - BOUNDS_LEN
                });
                let matrix_at = slot_of(&moving, id).filter(|_| joints_at.is_none()).map(|slot| slot * MATRIX_LEN);
                let casts_shadow = node.casts_shadow;
                parts.push(Part { node: id, object, mesh, casts_shadow, matrix_at, joints_at, weights_at, bounds_at });
            }
        }
        check_deformers(&model, deformed.iter().map(|&index| &parts[index]))?;
        // Only now is it known where the values start.
        parts.iter_mut().filter_map(|part| part.weights_at.as_mut()).for_each(|at| *at += values_at);

        let lights = fixtures(&model, &moving, &values, nodes().filter_map(|(id, node)| Some((id, node.light?))));
        let hidden_at = values_at + values.count();
        let pose_len = (hidden_at + (parts.len() + lights.len()).div_ceil(32)).max(1).next_multiple_of(4);
        check_pose_len(pose_len)?;
        let still = parts.iter().filter(|part| !part.can_move());
        let still =
            still.map(|part| model.meshes[part.mesh.index()].bounds.transformed(&model.rest[part.node.index()]));
        let animates_visibility =
            values.targets().any(|target| matches!(target, Target::Node(_, NodeProperty::Visible)));
        Ok(Self {
            origin: root.map_or(Vec3::ZERO - Vec3::from(model.origin()), |root| model.rest[root.index()][3].into()),
            still_bounds: still.fold(Aabb::EMPTY, |all, bounds| all.union(&bounds)),
            movable: (0..parts.len()).filter(|&index| parts[index].can_move()).collect(),
            ranged_light_count: lights.iter().filter(|fixture| fixture.at_rest.range.is_some()).count(),
            can_cast_shadows: lights.iter().any(|fixture| fixture.at_rest.can_cast_shadows()),
            may_mirror: scales_can_change_sign(&model),
            has_events: model
                .animations
                .clips
                .iter()
                .any(|clip| !clip.markers.is_empty() || clip.root_motion.is_some()),
            outer_joints,
            ray_indices: Default::default(),
            animates_visibility,
            model,
            root,
            tracks,
            values,
            moving,
            joints,
            parts,
            deformed,
            lights,
            values_at,
            hidden_at,
            pose_len,
        })
    }

    #[inline(always)]
    pub(super) fn selection(&self, clips: Clips) -> &Selection {
        self.tracks.selection(self, clips)
    }

    /// Whether a node of the model is in the subtree.
    pub fn includes(&self, node: NodeId) -> bool {
        self.root.is_none_or(|root| self.model.tree().contains(root, node))
    }

    /// Refuses a node that its poses do not place.
    pub fn check_node(&self, node: NodeId) -> Result<()> {
        let name = self.model.node(node)?.name;
        match self.includes(node) || self.outer_joints.contains(&node) {
            true => Ok(()),
            false => {
                Err(Error::Argument(format!("node {}, {name:?}, is outside the subtree that was spawned", node.0)))
            }
        }
    }

    pub fn light_on(&self, node: NodeId) -> Result<LightId> {
        self.check_node(node)?;
        self.model.node(node)?.light.ok_or_else(|| Error::Argument(format!("node {} has no light", node.0)))
    }

    /// The positions in `parts` of those that a node itself shows.
    pub fn parts_of(&self, node: NodeId) -> Range<usize> {
        let count = self.model.scene.node(node).filter(|_| self.includes(node)).map_or(0, |it| it.render_objects.len());
        let first = if count == 0 { 0 } else { self.parts.partition_point(|part| part.node < node) };
        first..first + count
    }

    /// The same for a node and its descendants.
    pub fn parts_below(&self, node: NodeId) -> impl Iterator<Item = usize> + Clone {
        let tree = self.model.tree();
        let top = self.root.filter(|root| tree.contains(node, *root)).unwrap_or(node);
        tree.below(Some(top)).iter().flat_map(|&node| self.parts_of(node))
    }

    /// The position in `lights` of the one on a node.
    pub fn fixture_of(&self, node: NodeId) -> Option<usize> {
        self.lights.binary_search_by_key(&node, |fixture| fixture.node).ok()
    }

    /// Where a pose has the node's matrix, if it can move.
    pub fn matrix_at(&self, node: NodeId) -> Option<usize> {
        slot_of(&self.moving, node).map(|slot| slot * MATRIX_LEN)
    }
}

fn fixtures(
    model: &Model,
    moving: &[MovingNode],
    values: &Values,
    lights: impl Iterator<Item = (NodeId, LightId)>,
) -> Vec<Fixture> {
    let changing =
        values.targets().filter_map(|target| if let Target::Light(light, _) = target { Some(light) } else { None });
    let changing: HashSet<LightId> = changing.collect();
    let fixtures = lights.map(|(node, light)| Fixture {
        node,
        light,
        at_rest: Lamp::new(&model.lights[light.index()], Affine3A::from_cols_array_2d(&model.rest[node.index()])),
        is_animated: changing.contains(&light) || slot_of(moving, node).is_some(),
    });
    fixtures.collect()
}

fn check_pose_len(len: usize) -> Result<()> {
    if len > MAX_POSE_LEN {
        return Err(Error::Limit(
            "the moving nodes, joints and morph weights of one copy take more than 256 MiB".into(),
        ));
    }
    Ok(())
}

fn check_deformers<'a>(model: &Model, deformed: impl Iterator<Item = &'a Part>) -> Result<()> {
    let meshes = deformed.map(|part| &model.meshes[part.mesh.index()]);
    let count = meshes.map(|mesh| mesh.joint_bounds.len() + mesh.morph_reach.len()).fold(0, usize::saturating_add);
    if count > MAX_DEFORMERS {
        return Err(Error::Limit(format!(
            "the parts of one copy have {count} joints and morph targets between them, over the limit of {MAX_DEFORMERS}"
        )));
    }
    Ok(())
}

fn slot_of(moving: &[MovingNode], node: NodeId) -> Option<usize> {
    moving.binary_search_by_key(&node, |moving| moving.node).ok()
}

fn scene_from_node(model: &Model, moving: &[MovingNode], node: NodeId) -> MatrixSource {
    slot_of(moving, node).map_or_else(
        || MatrixSource::Fixed(Affine3A::from_cols_array_2d(&model.rest[node.index()])),
        MatrixSource::Indexed,
    )
}

/// For each node, whether it is `root` or below it. With no root, all are.
fn subtree(model: &Model, root: Option<NodeId>) -> Vec<bool> {
    let mut included = vec![root.is_none(); model.scene.node_count()];
    if let Some(root) = root {
        for (index, node) in model.scene.nodes().enumerate().skip(root.index()) {
            included[index] = index == root.index() || node.parent.is_some_and(|parent| included[parent.index()]);
        }
    }
    included
}

/// The nodes that a clip or the game can move, themselves or through an ancestor, and those of them that are moved directly.
fn moving_nodes(
    model: &Model,
    Kind { root, set_nodes, .. }: &Kind,
    included: &[bool],
    skins: &[SkinId],
) -> (Vec<MovingNode>, Vec<NodeId>) {
    let mut animated = vec![false; included.len()];
    for binding in model.animations.clips.iter().flat_map(|clip| &clip.bindings) {
        if let Target::Node(node, NodeProperty::Translation | NodeProperty::Rotation | NodeProperty::Scale) =
            binding.target
        {
            animated[node.index()] = true;
        }
    }
    set_nodes.iter().for_each(|node| animated[node.index()] = true);
    let parent_of = |node: NodeId| model.scene.node(node)?.parent;
    // A subtree is taken off its ancestors, so their movement is not its own.
    std::iter::successors(root.and_then(parent_of), |&node| parent_of(node))
        .for_each(|node| animated[node.index()] = false);

    // Its skins may use joints outside it.
    let mut needed = included.to_vec();
    skins
        .iter()
        .flat_map(|skin| model.skins[skin.index()].joints.iter())
        .for_each(|joint| needed[joint.index()] = true);
    for (index, node) in model.scene.nodes().enumerate().rev() {
        if let Some(parent) = node.parent.filter(|_| needed[index]) {
            needed[parent.index()] = true;
        }
    }

    // A clip gives a root's place in the scene, and poses are measured from the model's origin.
    let origin = Vec3::from(model.origin());
    let above_roots = (origin != Vec3::ZERO).then(|| MatrixSource::Fixed(Affine3A::from_translation(-origin)));
    let (mut moving, mut transformed_nodes) = (Vec::new(), Vec::new());
    for (index, node) in model.scene.nodes().enumerate().filter(|(index, _)| needed[*index]) {
        let parent = node.parent.map(|parent| scene_from_node(model, &moving, parent)).or(above_roots);
        if animated[index] {
            moving.push(MovingNode {
                node: NodeId::new(index),
                parent,
                local: MatrixSource::Indexed(transformed_nodes.len()),
            });
            transformed_nodes.push(NodeId::new(index));
        } else if matches!(parent, Some(MatrixSource::Indexed(_))) {
            let local = MatrixSource::Fixed(Affine3A::from_cols_array_2d(&node.transform.to_affine()));
            moving.push(MovingNode { node: NodeId::new(index), parent, local });
        }
    }
    (moving, transformed_nodes)
}

fn scales_can_change_sign(model: &Model) -> bool {
    let mut looked_at = vec![false; model.animations.curves.len()];
    model.animations.clips.iter().flat_map(|clip| &clip.bindings).any(|binding| {
        let Target::Node(node, NodeProperty::Scale) = binding.target else { return false };
        let curve = &model.animations.curves[binding.curve.index()];
        let reaches_zero = || {
            curve.interpolation == firepack::Interpolation::CubicSpline
                || curve.values.to_floats().iter().any(|&scale| scale <= 0.0)
        };
        model.scene.node(node).is_some_and(|node| node.transform.scale.iter().any(|&scale| scale <= 0.0))
            || (!std::mem::replace(&mut looked_at[binding.curve.index()], true) && reaches_zero())
    })
}
