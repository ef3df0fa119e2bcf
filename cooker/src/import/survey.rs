//! Surveyed coordinates. A pack holds 32-bit numbers, which are half a metre apart at 5,000 km. So a far position is
//! split into an offset that 32 bits hold exactly, which goes on a node, and a small remainder.

use std::collections::HashMap;

use firepack::{FAR_DISTANCE, Mesh, Node, NodeId, NodeProperty, Scene, Target, Topology, Transform};
use glam::{DVec3, Vec3};

use super::imported::Imported;
use crate::edit::renumber_nodes;

/// From here on, a position is a survey's whatever else the file holds: 32-bit numbers are 3 cm apart.
pub const SURVEY_DISTANCE: f64 = (1 << 18) as f64;
/// Nodes in one cell share an offset. Their remainders are at most half of this, and so good to 0.1 mm.
const CELL_SIDE: f64 = 8192.0;
/// A node that rounding moves by less than this stays as it is.
const HARMLESS_ERROR: f64 = 0.0005;

/// The name of the nodes that only hold an offset.
const OFFSET_NAME: &str = "survey offset";

/// The distance from the origin along the farthest axis.
pub fn distance(point: DVec3) -> f64 {
    point.abs().max_element()
}

/// An origin for what lies between `low` and `high`, if that is at least `least_distance` away and small beside its
/// distance. It is exact in 32 bits.
pub fn origin_for([low, high]: [DVec3; 2], least_distance: f64) -> Option<Vec3> {
    let (center, half_size) = ((low + high) / 2.0, (high - low) / 2.0);
    (low.cmple(high).all() && distance(center) >= least_distance.max(4.0 * distance(half_size)))
        .then(|| center.round().as_vec3())
}

/// Whether a node at `exact` needs an offset to keep its place.
pub fn needs_offset(exact: DVec3) -> bool {
    // A large scene in millimetres comes from a 32-bit tool, which prints the shortest decimal that rounds back.
    let was_32_bits = |value: f64| value.abs() < SURVEY_DISTANCE && (value as f32).to_string().parse() == Ok(value);
    let is_lost = |value: f64| (value - f64::from(value as f32)).abs() > HARMLESS_ERROR && !was_32_bits(value);
    distance(exact) >= FAR_DISTANCE.into() && exact.to_array().into_iter().any(is_lost)
}

/// Puts each of the `far` nodes at its exact translation, below a new parent that holds the offset of its cell. They
/// come in the order of their ids, and later ids change.
///
/// Returns the positions in `far` of those that stay rounded, since a clip replaces their whole translation.
pub fn split(Imported { content, lod_groups, .. }: &mut Imported, far: &[(NodeId, DVec3)]) -> Vec<usize> {
    if far.is_empty() {
        return Vec::new();
    }
    let mut is_moved = vec![false; content.scene.node_count()];
    for binding in content.animations.clips.iter().flat_map(|clip| &clip.bindings) {
        if let Target::Node(node, NodeProperty::Translation) = binding.target {
            is_moved[node.index()] = true;
        }
    }
    let rounded = (0..far.len()).filter(|&at| is_moved[far[at].0.index()]).collect();
    let mut far = far.iter().filter(|(node, _)| !is_moved[node.index()]).peekable();

    let (old, mut scene) = (std::mem::take(&mut content.scene), Scene::default());
    let (mut new_ids, mut offsets) = (Vec::<NodeId>::with_capacity(old.node_count()), HashMap::new());
    for (index, mut node) in old.nodes().enumerate() {
        node.parent = node.parent.map(|parent| new_ids[parent.index()]);
        if let Some(&(_, exact)) = far.next_if(|(id, _)| id.index() == index) {
            // Adding zero makes -0 the same cell as 0.
            let offset = ((exact / CELL_SIDE).round() * CELL_SIDE + 0.0).as_vec3();
            let holder = offsets.entry((node.parent, offset.to_array().map(f32::to_bits))).or_insert_with(|| {
                let mut holder = Node::named(OFFSET_NAME).at(Transform::from_translation(offset.into()));
                holder.parent = node.parent;
                scene.add_node(&holder)
            });
            node.parent = Some(*holder);
            node.transform.translation = (exact - offset.as_dvec3()).as_vec3().into();
        }
        new_ids.push(scene.add_node(&node));
    }
    (scene.name, scene.extras) = (old.name, old.extras);
    content.scene = scene;
    renumber_nodes(content, &new_ids);
    lod_groups.iter_mut().flat_map(|group| &mut group.levels).for_each(|(node, _)| *node = new_ids[node.index()]);
    rounded
}

/// The most that rounding to 32 bits can move a coordinate that is this far out.
pub fn rounding_error(distance: f32) -> f64 {
    f64::from(distance.next_up() - distance) / 2.0
}

/// Whether moving each vertex by `error` shows, which it does from a hundredth of the mesh's mean edge.
pub fn spoils(error: f64, mesh: &Mesh<'_>) -> bool {
    let point = |index: u32| Vec3::from(mesh.positions[index as usize]).as_dvec3();
    let mean_edge = if mesh.topology == Topology::Points {
        // Scanned points cover a surface.
        2.0 * f64::from(Vec3::from(mesh.bounds.half_size()).length()) / (mesh.vertex_count() as f64).sqrt()
    } else {
        let indices = mesh.indices.to_vec();
        let pieces = indices.chunks_exact(mesh.topology.corners());
        let count = pieces.len() as f64;
        pieces.map(|corners| point(corners[0]).distance(point(corners[1]))).sum::<f64>() / count
    };
    error > mean_edge / 100.0
}
