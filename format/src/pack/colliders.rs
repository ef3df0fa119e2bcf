//! Version 1 of the optional sections that hold the geometry for physics.

use serde::{Deserialize, Serialize};

use super::payload::{Payload, Slice, SliceWriter, StoredSections, Unwritten};
use super::sections;
use crate::{Collider, CollisionMesh, CollisionMeshId, CollisionShape, Fault, NodeId, SceneContent};

/// A shape's position here is its code.
const SHAPES: [CollisionShape; 2] = [CollisionShape::Triangles, CollisionShape::Convex];

#[derive(Serialize, Deserialize)]
struct CollidersRecord {
    meshes: Vec<CollisionMeshRecord>,
    /// Each one's node and mesh.
    colliders: Vec<(u32, u32)>,
}

#[derive(Serialize, Deserialize)]
struct CollisionMeshRecord {
    shape: u8,
    positions: Slice,
    triangles: Slice,
}

pub fn encode<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    let (assets, mut data) = (&unwritten.content.assets, SliceWriter::default());
    if assets.collision_meshes.is_empty() {
        return Some(Vec::new());
    }
    let meshes = assets.collision_meshes.iter().map(|CollisionMesh { shape, positions, triangles }| {
        let shape = SHAPES.iter().position(|known| known == shape)? as u8;
        Some(CollisionMeshRecord { shape, positions: data.add(positions), triangles: data.add(triangles) })
    });
    let record = CollidersRecord {
        meshes: meshes.collect::<Option<_>>()?,
        colliders: assets.colliders.iter().map(|Collider { node, mesh }| (node.0, mesh.0)).collect(),
    };
    Some(vec![Payload::table(sections::COLLIDERS, &[record]), data.finish(sections::COLLISION_DATA)])
}

pub fn decode<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let (assets, mut data) = (&mut content.assets, stored.slices(sections::COLLISION_DATA));
    let attach = |CollidersRecord { meshes, colliders }| {
        for CollisionMeshRecord { shape, positions, triangles } in meshes {
            let shape = *SHAPES.get(usize::from(shape)).ok_or_else(|| format!("there is no shape {shape}"))?;
            assets.add_collision_mesh(CollisionMesh::new(shape, data.take(positions)?, data.take(triangles)?));
        }
        let colliders = colliders.into_iter().map(|(node, mesh)| Collider::new(NodeId(node), CollisionMeshId(mesh)));
        assets.colliders.extend(colliders);
        Ok(())
    };
    stored.record(sections::COLLIDERS, attach)
}
