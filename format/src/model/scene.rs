//! The node table: flat, with parents before children, so that world transforms take one loop.

use std::borrow::Cow;

use glam::{Affine3A, Vec3A};

use super::node_row::{NO_ID, NodeFlags, NodeRow, Span};
use crate::{Affine, CameraId, FAR_DISTANCE, LightId, NodeId, RenderObjectId, SkinId, Transform};

/// One node, as it is added to a [`Scene`] and read from it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node<'a> {
    /// The name, which need not be unique.
    pub name: &'a str,
    /// The game's own data as JSON text, or empty.
    pub extras: &'a str,
    /// An earlier node.
    pub parent: Option<NodeId>,
    /// Its place in the parent.
    pub transform: Transform,
    /// False hides the meshes and lights of this node and of its descendants.
    pub visible: bool,
    /// Whether what this node itself shows casts a shadow.
    pub casts_shadow: bool,
    /// The meshes that it draws, each with its material.
    pub render_objects: &'a [RenderObjectId],
    /// The weight of each morph target of what it shows. Targets beyond these have weight 0.
    pub morph_weights: &'a [f32],
    /// The skin that deforms those of its meshes that have influences.
    pub skin: Option<SkinId>,
    /// Its light.
    pub light: Option<LightId>,
    /// Its camera.
    pub camera: Option<CameraId>,
}

impl<'a> Node<'a> {
    /// A visible root at the origin that shows nothing.
    pub const fn named(name: &'a str) -> Self {
        Self {
            name,
            extras: "",
            parent: None,
            transform: Transform::IDENTITY,
            visible: true,
            casts_shadow: true,
            render_objects: &[],
            morph_weights: &[],
            skin: None,
            light: None,
            camera: None,
        }
    }

    /// The same node, showing `render_objects`.
    pub const fn showing(self, render_objects: &'a [RenderObjectId]) -> Self {
        Self { render_objects, ..self }
    }

    /// The same node, placed by `transform`.
    pub const fn at(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// The same node, as a child of `parent`.
    pub const fn under(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }
}

/// The nodes. Those read from a pack stay in its bytes. To change nodes, add the changed ones to a new scene.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene<'a> {
    /// The name.
    pub name: String,
    /// The game's own data as JSON text, or empty.
    pub extras: String,
    pub(crate) rows: Cow<'a, [NodeRow]>,
    // The rows' spans point into these.
    pub(crate) text: Cow<'a, str>,
    pub(crate) render_objects: Cow<'a, [RenderObjectId]>,
    pub(crate) morph_weights: Cow<'a, [f32]>,
}

impl Scene<'_> {
    /// Appends a node.
    pub fn add_node(&mut self, node: &Node<'_>) -> NodeId {
        let mut add_text = |text: &str| {
            self.text.to_mut().push_str(text);
            Span::ending_at(self.text.len(), text.len())
        };
        let (name, extras) = (add_text(node.name), add_text(node.extras));
        self.render_objects.to_mut().extend_from_slice(node.render_objects);
        self.morph_weights.to_mut().extend_from_slice(node.morph_weights);
        let mut flags = NodeFlags::empty();
        flags.set(NodeFlags::VISIBLE, node.visible);
        flags.set(NodeFlags::CASTS_SHADOW, node.casts_shadow);
        self.rows.to_mut().push(NodeRow {
            parent: node.parent.map_or(NO_ID, |id| id.0),
            flags,
            transform: node.transform,
            name,
            extras,
            render_objects: Span::ending_at(self.render_objects.len(), node.render_objects.len()),
            morph_weights: Span::ending_at(self.morph_weights.len(), node.morph_weights.len()),
            skin: node.skin.map_or(NO_ID, |id| id.0),
            light: node.light.map_or(NO_ID, |id| id.0),
            camera: node.camera.map_or(NO_ID, |id| id.0),
        });
        NodeId::new(self.rows.len() - 1)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.rows.len()
    }

    /// One node, if there is such a one.
    #[inline]
    pub fn node(&self, id: NodeId) -> Option<Node<'_>> {
        self.rows.get(id.index()).map(|row| self.view(row))
    }

    /// All nodes, in the order of their ids.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> + DoubleEndedIterator {
        self.rows.iter().map(|row| self.view(row))
    }

    /// The first node called `name`.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().position(|node| node.name == name).map(NodeId::new)
    }

    /// For each node, the matrix from its space to the scene's, with no animation.
    ///
    /// For a scene with a [`far_origin`](crate::SceneContent::far_origin), use [`Self::rest_transforms_about`].
    pub fn rest_transforms(&self) -> Vec<Affine> {
        let mut world: Vec<Affine> = Vec::with_capacity(self.rows.len());
        for row in self.rows.iter() {
            // Far offsets may cancel, as when a level moves a survey to its middle, and 32 bits would lose what is left.
            if Vec3A::from(row.transform.translation).abs().max_element() >= FAR_DISTANCE {
                drop(world);
                return self.rest_transforms_about([0.0; 3]);
            }
            let local = row.transform.to_affine();
            world.push(world.get(row.parent as usize).map_or(local, |parent| {
                (Affine3A::from_cols_array_2d(parent) * Affine3A::from_cols_array_2d(&local)).to_cols_array_2d()
            }));
        }
        world
    }

    /// A span that validation would refuse reads as empty.
    #[inline]
    fn view(&self, row: &NodeRow) -> Node<'_> {
        let id = |value: u32| (value != NO_ID).then_some(value);
        Node {
            name: self.text.get(row.name.range()).unwrap_or_default(),
            extras: self.text.get(row.extras.range()).unwrap_or_default(),
            parent: id(row.parent).map(NodeId),
            transform: row.transform,
            visible: row.flags.contains(NodeFlags::VISIBLE),
            casts_shadow: row.flags.contains(NodeFlags::CASTS_SHADOW),
            render_objects: self.render_objects.get(row.render_objects.range()).unwrap_or_default(),
            morph_weights: self.morph_weights.get(row.morph_weights.range()).unwrap_or_default(),
            skin: id(row.skin).map(SkinId),
            light: id(row.light).map(LightId),
            camera: id(row.camera).map(CameraId),
        }
    }
}
