//! The poses that a pack's clips give a skinned mesh, and how far a level strays in them. A limb that is straight at rest
//! loses its rings for nothing, and only a bent pose shows what that costs.

use std::collections::{BTreeSet, HashMap};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use firepack::{Clip, Mesh, NodeId, NodeProperty, SceneContent, SkinId, Target, Transform};
use glam::{Affine3A, Vec3, Vec4};

use super::nearest::NearestPoints;
use super::patch::{Patch, Surface};

/// The poses that are taken of one skin, shared evenly among the clips that move it.
const POSES_PER_SKIN: usize = 192;
/// A pose between two that were taken can stray a little further than both.
const MARGIN: f32 = 1.25;

/// For each pose, the matrix of each joint, divided by the largest scale among them. The player multiplies an error by that.
#[derive(Clone, Debug, Default)]
pub struct Poses(Vec<Arc<Vec<Vec<Affine3A>>>>);

impl Hash for Poses {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let matrices = self.0.iter().flat_map(|poses| poses.iter()).flatten();
        matrices.for_each(|matrix| hasher.write(bytemuck::bytes_of(&matrix.to_cols_array())));
    }
}

/// Returns the poses of each mesh.
pub fn poses_of_meshes(content: &SceneContent<'_>) -> Vec<Poses> {
    let mut pairs = BTreeSet::new();
    for (node, skin) in content.scene.nodes().filter_map(|node| Some((node, node.skin?))) {
        pairs.extend(
            node.render_objects.iter().map(|id| (content.assets.render_objects[id.index()].mesh.index(), skin.0)),
        );
    }
    let (mut all, mut of_skin) = (vec![Poses::default(); content.assets.meshes.len()], HashMap::new());
    for (mesh, skin) in pairs {
        // The copies of one character in a level have skins of their own and the same clips, so a few stand for all.
        if all[mesh].0.len() < 4 && !content.assets.meshes[mesh].influences.is_empty() {
            let poses = of_skin.entry(skin).or_insert_with(|| Arc::new(poses_of_skin(content, SkinId(skin))));
            all[mesh].0.push(Arc::clone(poses));
        }
    }
    all
}

fn poses_of_skin(content: &SceneContent<'_>, id: SkinId) -> Vec<Vec<Affine3A>> {
    let skin = &content.assets.skins[id.index()];
    let node = |id: NodeId| content.scene.node(id).expect("the content has been validated");
    let mut needed = BTreeSet::new();
    for &joint in skin.joints.iter() {
        let mut next = Some(joint);
        while let Some(id) = next.filter(|&id| needed.insert(id)) {
            next = node(id).parent;
        }
    }
    // Ids are in order, so a parent comes before its children.
    let needed: Vec<NodeId> = needed.into_iter().collect();
    let slot = |id: NodeId| needed.binary_search(&id).ok();
    let moves_skin = |clip: &&Clip| {
        clip.bindings.iter().any(|binding| matches!(binding.target, Target::Node(id, _) if slot(id).is_some()))
    };
    let clips: Vec<&Clip> = content.animations.clips.iter().filter(moves_skin).collect();

    let pose = |playing: Option<(&Clip, f32)>| {
        let mut locals: Vec<Transform> = needed.iter().map(|&id| node(id).transform).collect();
        for (binding, time) in
            playing.iter().flat_map(|(clip, time)| clip.bindings.iter().map(move |binding| (binding, *time)))
        {
            let Target::Node(id, property) = binding.target else { continue };
            let Some(local) = slot(id).map(|slot| &mut locals[slot]) else { continue };
            let curve = &content.animations.curves[binding.curve.index()];
            match property {
                NodeProperty::Translation => curve.sample(time, &mut local.translation),
                NodeProperty::Rotation => local.rotation = curve.sample_rotation(time),
                NodeProperty::Scale => curve.sample(time, &mut local.scale),
                _ => {}
            }
        }
        let mut placed: Vec<Affine3A> = Vec::new();
        for (&id, local) in needed.iter().zip(locals) {
            let parent = node(id).parent.and_then(slot).map_or(Affine3A::IDENTITY, |parent| placed[parent]);
            placed.push(parent * Affine3A::from_cols_array_2d(&local.to_affine()));
        }
        let joints = skin.joints.iter().filter_map(|&id| slot(id)).zip(skin.joint_from_mesh.iter());
        let joints: Vec<Affine3A> =
            joints.map(|(slot, bind)| placed[slot] * Affine3A::from_cols_array_2d(bind)).collect();
        let axes = joints.iter().flat_map(|joint| [joint.x_axis, joint.y_axis, joint.z_axis]);
        let shrink = Affine3A::from_scale(Vec3::splat(axes.map(|axis| axis.length()).fold(0.0, f32::max).recip()));
        joints.into_iter().map(|joint| shrink * joint).collect::<Vec<_>>()
    };
    let steps = (POSES_PER_SKIN / clips.len().max(1)).clamp(3, 32);
    let moments =
        clips.iter().flat_map(|&clip| (1..=steps).map(move |step| (clip, clip.duration * step as f32 / steps as f32)));
    let poses = std::iter::once(None).chain(moments.map(Some)).map(pose);
    poses.filter(|joints| joints.iter().all(Affine3A::is_finite)).collect()
}

/// The joints that move a vertex, with their weights.
pub fn influences<'m>(mesh: &'m Mesh<'_>, vertex: usize) -> impl Iterator<Item = (usize, f32)> + 'm {
    let sets = &mesh.influences[vertex * mesh.influence_sets()..][..mesh.influence_sets()];
    let weighted = sets.iter().flat_map(|set| set.joints.into_iter().zip(set.weights));
    weighted.filter(|(_, weight)| *weight > 0).map(|(joint, weight)| (joint.into(), f32::from(weight) / 65535.0))
}

impl Poses {
    /// The furthest that any pose takes a vertex that was dropped from the point of `simplified` that stands for it at rest.
    pub fn worst_stray(&self, surface: &Surface<'_>, patch: &Patch, simplified: &[u32]) -> f32 {
        if self.0.is_empty() {
            return 0.0;
        }
        let mut is_kept = vec![false; patch.vertices.len()];
        simplified.iter().for_each(|&vertex| is_kept[vertex as usize] = true);
        let nearest = NearestPoints::new(&patch.positions, simplified);
        let stray = |dropped: usize| {
            let (triangle, shares) = nearest.to(patch.positions[dropped].into());
            // Skinning is linear, so the stray is the sum of what each joint does to one difference of weighted points.
            let mut differences: Vec<(usize, Vec4)> = Vec::new();
            for (vertex, share) in
                triangle.map(|corner| corner as usize).into_iter().zip(shares.to_array()).chain([(dropped, -1.0)])
            {
                for (joint, weight) in influences(surface.mesh, surface.source_of(patch.vertices[vertex]) as usize) {
                    let term = Vec3::from(patch.positions[vertex]).extend(1.0) * weight * share;
                    match differences.iter_mut().find(|(known, _)| *known == joint) {
                        Some((_, sum)) => *sum += term,
                        None => differences.push((joint, term)),
                    }
                }
            }
            let in_pose = |joints: &Vec<Affine3A>| {
                let moved = differences.iter().filter_map(|&(joint, difference)| {
                    let joint = joints.get(joint)?;
                    Some(joint.matrix3 * glam::Vec3A::from_vec4(difference) + joint.translation * difference.w)
                });
                moved.sum::<glam::Vec3A>().length_squared()
            };
            // One joint alone moves all four points together, and the simplifier's own error covers that.
            let poses = self.0.iter().flat_map(|poses| poses.iter()).take_while(|_| differences.len() > 1);
            poses.map(in_pose).fold(0.0, f32::max)
        };
        (0..is_kept.len()).filter(|&vertex| !is_kept[vertex]).map(stray).fold(0.0, f32::max).sqrt() * MARGIN
    }
}
