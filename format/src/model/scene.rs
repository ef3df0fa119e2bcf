//! The node table: flat, with parents before children, so that world transforms take one loop.

use std::borrow::Cow;

use glam::Affine3A;

use crate::pack::records::{NO_ID, NodeRecord, Span};
use crate::{Affine, CameraId, LightId, NodeId, RenderObjectId, SkinId, Transform};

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
    /// If not, what it and its descendants show and shine is hidden.
    pub visible: bool,
    /// Whether what this node itself shows casts a shadow.
    pub casts_shadow: bool,
    /// What it shows.
    pub render_objects: &'a [RenderObjectId],
    /// The weight of each morph target of what it shows. Targets beyond these have weight 0.
    pub morph_weights: &'a [f32],
    /// Bends those of its meshes that have influences.
    pub skin: Option<SkinId>,
    /// What it shines.
    pub light: Option<LightId>,
    /// What looks from here.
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
    pub(crate) records: Cow<'a, [NodeRecord]>,
    // What the records' spans point into.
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
        self.records.to_mut().push(NodeRecord {
            parent: node.parent.map_or(NO_ID, |id| id.0),
            flags: (u32::from(node.visible) * NodeRecord::VISIBLE)
                | (u32::from(node.casts_shadow) * NodeRecord::CASTS_SHADOW),
            transform: node.transform,
            name,
            extras,
            render_objects: Span::ending_at(self.render_objects.len(), node.render_objects.len()),
            morph_weights: Span::ending_at(self.morph_weights.len(), node.morph_weights.len()),
            skin: node.skin.map_or(NO_ID, |id| id.0),
            light: node.light.map_or(NO_ID, |id| id.0),
            camera: node.camera.map_or(NO_ID, |id| id.0),
        });
        NodeId::new(self.records.len() - 1)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.records.len()
    }

    /// One node, if there is such a one.
    #[inline]
    pub fn node(&self, id: NodeId) -> Option<Node<'_>> {
        self.records.get(id.index()).map(|record| self.view(record))
    }

    /// All nodes, in the order of their ids.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> + DoubleEndedIterator {
        self.records.iter().map(|record| self.view(record))
    }

    /// The first node called `name`.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().position(|node| node.name == name).map(NodeId::new)
    }

    /// For each node, the matrix from its space to the scene's, with no animation.
    pub fn rest_transforms(&self) -> Vec<Affine> {
        let mut placed: Vec<Affine> = Vec::with_capacity(self.records.len());
        for record in self.records.iter() {
            let local = record.transform.to_affine();
            placed.push(placed.get(record.parent as usize).map_or(local, |parent| {
                (Affine3A::from_cols_array_2d(parent) * Affine3A::from_cols_array_2d(&local)).to_cols_array_2d()
            }));
        }
        placed
    }

    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Scene<'static> {
        Scene {
            name: self.name.clone(),
            extras: self.extras.clone(),
            records: self.records.to_vec().into(),
            text: self.text.to_string().into(),
            render_objects: self.render_objects.to_vec().into(),
            morph_weights: self.morph_weights.to_vec().into(),
        }
    }

    /// A span that validation would refuse reads as empty.
    #[inline]
    fn view(&self, record: &NodeRecord) -> Node<'_> {
        let id = |value: u32| (value != NO_ID).then_some(value);
        Node {
            name: self.text.get(record.name.range()).unwrap_or_default(),
            extras: self.text.get(record.extras.range()).unwrap_or_default(),
            parent: id(record.parent).map(NodeId),
            transform: record.transform,
            visible: record.flags & NodeRecord::VISIBLE != 0,
            casts_shadow: record.flags & NodeRecord::CASTS_SHADOW != 0,
            render_objects: self.render_objects.get(record.render_objects.range()).unwrap_or_default(),
            morph_weights: self.morph_weights.get(record.morph_weights.range()).unwrap_or_default(),
            skin: id(record.skin).map(SkinId),
            light: id(record.light).map(LightId),
            camera: id(record.camera).map(CameraId),
        }
    }
}
