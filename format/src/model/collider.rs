//! Shapes for physics, which are never drawn.

use std::borrow::Cow;

use crate::{CollisionMeshId, NodeId};

named_enum! {
    /// What a physics engine is to make of a [`CollisionMesh`].
    #[non_exhaustive]
    CollisionShape {
        /// The triangles themselves, which may be concave or open.
        Triangles = 0, "triangles";
        /// The convex hull of the positions.
        Convex = 1, "convex";
    }
}

/// Geometry for physics. Many [colliders](Collider) can share one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionMesh<'a> {
    /// What to make of it.
    pub shape: CollisionShape,
    /// In the space of a collider's node.
    pub positions: Cow<'a, [[f32; 3]]>,
    /// Three positions each, counter-clockwise from outside. There is at least one.
    pub triangles: Cow<'a, [[u32; 3]]>,
}

impl<'a> CollisionMesh<'a> {
    /// A mesh of these triangles.
    pub fn new(
        shape: CollisionShape,
        positions: impl Into<Cow<'a, [[f32; 3]]>>,
        triangles: impl Into<Cow<'a, [[u32; 3]]>>,
    ) -> Self {
        Self { shape, positions: positions.into(), triangles: triangles.into() }
    }
}

/// A collision mesh in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Collider {
    /// The node that names it, places it and holds its `extras`.
    pub node: NodeId,
    /// The geometry.
    pub mesh: CollisionMeshId,
}

impl Collider {
    /// Puts `mesh` at `node`.
    pub const fn new(node: NodeId, mesh: CollisionMeshId) -> Self {
        Self { node, mesh }
    }
}
