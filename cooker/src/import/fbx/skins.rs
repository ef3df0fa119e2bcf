//! Skins: the weights of a mesh's control points, and the joints that they name.

use firepack::{Affine, Influences, Mesh, NodeId, Skin, Transform};

use super::space::Space;
use crate::diagnostic::{Kind, Result, Warnings, refuse};

pub fn of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    mesh.skin_deformers.first().map(AsRef::as_ref).filter(|skin| !skin.clusters.is_empty())
}

pub fn set_count(skin: &ufbx::SkinDeformer) -> usize {
    skin.max_weights_per_vertex.div_ceil(4).clamp(1, Mesh::MAX_INFLUENCE_SETS)
}

pub struct Weights {
    sets: Vec<Influences>,
    set_count: usize,
    /// Whether some point has no weight. It then stays with the mesh's node, which becomes a last joint.
    pub follows_its_node: bool,
}

impl Weights {
    pub fn of(mesh: &ufbx::Mesh, place: &str, warnings: &mut Warnings) -> Result<Option<Self>> {
        let Some(skin) = of(mesh) else { return Ok(None) };
        let Ok(own_node) = u16::try_from(skin.clusters.len()) else {
            refuse!(Limit, place, "its skin has {} joints, and the limit is {}", skin.clusters.len(), u16::MAX);
        };
        let set_count = set_count(skin);
        let mut sets = vec![Influences::default(); mesh.num_vertices * set_count];
        let (mut weighted, mut follows_its_node) = (Vec::new(), false);
        for (point, sets) in sets.chunks_mut(set_count).enumerate() {
            let run = skin.vertices.get(point).map_or(0..0, |it| it.weight_begin..it.weight_begin + it.num_weights);
            let all = run.map(|at| &skin.weights[at as usize]).map(|it| (it.cluster_index as u16, it.weight as f32));
            weighted.clear();
            weighted.extend(all.filter(|(_, weight)| *weight > 0.0));
            if weighted.len() > set_count * 4 {
                let message = format_args!("only the strongest {} joints of a vertex are kept", set_count * 4);
                warnings.add(Kind::ManyJoints, place, message);
            }
            if weighted.is_empty() {
                weighted.push((own_node, 1.0));
                follows_its_node = true;
            }
            Influences::pack(&mut weighted, sets);
        }
        Ok(Some(Self { sets, set_count, follows_its_node }))
    }

    pub fn at(&self, point: usize) -> &[Influences] {
        &self.sets[point * self.set_count..][..self.set_count]
    }
}

/// `ids` has the id of each of the file's nodes. `own_node` is the last joint, if the weights name one.
pub fn convert(
    skin: &ufbx::SkinDeformer,
    space: Space,
    ids: &[NodeId],
    own_node: Option<NodeId>,
) -> Result<Skin<'static>> {
    let (mut joints, mut matrices): (Vec<NodeId>, Vec<Affine>) = Default::default();
    for cluster in &skin.clusters {
        let (bone, matrix) = (cluster.bone_node.as_ref(), space.matrix(&cluster.geometry_to_bone));
        let Some(bone) = bone.filter(|bone| !bone.is_root && matrix.as_flattened().iter().all(|it| it.is_finite()))
        else {
            let place = super::place("cluster", &cluster.element);
            refuse!(Invalid, place, "it has no joint, or a bind pose that is not finite; export it again");
        };
        joints.push(ids[bone.element.typed_id as usize]);
        matrices.push(matrix);
    }
    joints.extend(own_node);
    matrices.extend(own_node.map(|_| Transform::IDENTITY.to_affine()));
    Ok(Skin::new(&*skin.element.name, joints, matrices))
}
