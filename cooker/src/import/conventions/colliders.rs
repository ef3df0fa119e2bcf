//! Meshes that are named as Unreal and Godot name colliders.

use std::collections::HashMap;

use firepack::{
    Assets, Collider, CollisionMesh, CollisionShape, NodeId, RenderObjectId, Scene, SceneContent, Topology,
};

use super::{Edits, split_copy_number};
use crate::diagnostic::{Kind, Warnings, quoted};

/// Unreal's boxes, spheres and capsules are modelled as meshes too, whose hulls they are.
const CONVEX_PREFIXES: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];
const SUFFIXES: [(&str, CollisionShape); 4] = [
    ("col", CollisionShape::Triangles),
    ("colonly", CollisionShape::Triangles),
    ("convcol", CollisionShape::Convex),
    ("convcolonly", CollisionShape::Convex),
];

fn shape_of(name: &str) -> Option<CollisionShape> {
    let without_namespace = name.rsplit(':').next()?;
    if without_namespace.get(..4).is_some_and(|start| CONVEX_PREFIXES.iter().any(|it| it.eq_ignore_ascii_case(start))) {
        return Some(CollisionShape::Convex);
    }
    let (_, end) = split_copy_number(name).0.rsplit_once('-')?;
    SUFFIXES.iter().find(|(suffix, _)| suffix.eq_ignore_ascii_case(end)).map(|(_, shape)| *shape)
}

/// A mesh on a nameless node, as an instance or one with an offset of its own is, goes by its parent's name.
pub fn find(scene: &Scene<'_>) -> Vec<(NodeId, CollisionShape)> {
    let shape = |node: firepack::Node<'_>| {
        shape_of(if node.name.is_empty() { scene.node(node.parent?)?.name } else { node.name })
    };
    let with_meshes = scene.nodes().enumerate().filter(|(_, node)| !node.render_objects.is_empty());
    with_meshes.filter_map(|(index, node)| Some((NodeId::new(index), shape(node)?))).collect()
}

pub fn take(
    content: &mut SceneContent<'static>,
    found: &[(NodeId, CollisionShape)],
    edits: &mut Edits,
    warnings: &mut Warnings,
) {
    let mut known = HashMap::new();
    for &(node, shape) in found {
        let (assets, objects) = (&mut content.assets, std::mem::take(&mut edits.shown[node.index()]));
        let mesh = known.entry((objects, shape)).or_insert_with_key(|(objects, _)| {
            Some(welded(assets, objects, shape))
                .filter(|it| !it.triangles.is_empty())
                .map(|it| assets.add_collision_mesh(it))
        });
        assets.colliders.extend(mesh.map(|mesh| Collider::new(node, mesh)));
        if mesh.is_none() {
            let name = quoted(content.scene.node(node).map_or("", |node| node.name));
            warnings.add(
                Kind::BrokenConvention,
                format_args!("node {name}"),
                "a collider without triangles is left out",
            );
        }
    }
}

/// Physics needs the triangles to meet, so the copies of a position that normals and textures needed become one.
fn welded(assets: &Assets<'_>, objects: &[RenderObjectId], shape: CollisionShape) -> CollisionMesh<'static> {
    let (mut positions, mut numbers, mut triangles) = (Vec::new(), HashMap::new(), Vec::new());
    let meshes = objects.iter().map(|id| &assets.meshes[assets.render_objects[id.index()].mesh.index()]);
    for mesh in meshes.filter(|mesh| mesh.topology == Topology::Triangles) {
        let mut number = |vertex: u32| {
            let position = mesh.positions[vertex as usize].map(|coordinate| coordinate + 0.0);
            *numbers.entry(position.map(f32::to_bits)).or_insert_with(|| {
                positions.push(position);
                positions.len() as u32 - 1
            })
        };
        triangles.extend(mesh.indices.to_vec().as_chunks::<3>().0.iter().map(|corners| corners.map(&mut number)));
    }
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    CollisionMesh::new(shape, positions, triangles)
}
