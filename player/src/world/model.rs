//! What the world keeps of a pack once its bulk data is on the GPU.

use std::sync::OnceLock;

use firepack::{
    Aabb, Affine, Animations, Camera, ClipId, Collider, CollisionMesh, CollisionMeshId, CurveId, ImageId, Light, Look,
    Marker, Material, MaterialId, MeshId, Metadata, Node, NodeId, RenderObject, Scene, Skin, Topology, Validated,
    VariantId,
};

use super::bvh::Bvh;
use super::keys::Keys;
use super::morph_bounds::MorphBounds;
use super::playback::Clips;
use super::rays;
use super::tree::Tree;
use crate::{Error, Result};

/// A mesh without its vertices.
#[derive(Debug)]
pub(crate) struct MeshInfo {
    pub name: String,
    pub topology: Topology,
    pub bounds: Aabb,
    /// Empty unless the mesh has influences.
    pub joint_bounds: Vec<Aabb>,
    /// How far each morph target can move a vertex. It is empty unless one of them moves something.
    pub morph_reach: Vec<f32>,
    pub morph_bounds: MorphBounds,
}

/// The description of a loaded pack, which all its instances share. It borrows nothing from the file.
///
/// Each `find_` method returns the first of that name.
#[derive(Debug)]
pub struct Model {
    pub(crate) scene: Scene<'static>,
    tree: OnceLock<Tree>,
    /// The nodes in the order of their names, and of their ids among equals.
    by_name: OnceLock<Vec<NodeId>>,
    origin: Option<[f32; 3]>,
    /// Each node's matrix with no animation. It is measured from [`Self::origin`], as poses and bounds are.
    pub(crate) rest: Vec<Affine>,
    pub(crate) animations: Animations<'static>,
    default_clips: Vec<ClipId>,
    /// One for each curve, made when a clip that moves a node by it is first played.
    keys: Vec<OnceLock<Option<Keys>>>,
    pub(crate) materials: Vec<Material>,
    pub(crate) meshes: Vec<MeshInfo>,
    pub(crate) render_objects: Vec<RenderObject>,
    pub(crate) skins: Vec<Skin<'static>>,
    pub(crate) lights: Vec<Light>,
    pub(crate) cameras: Vec<Camera>,
    colliders: Vec<Collider>,
    collision_meshes: Vec<CollisionMesh<'static>>,
    /// One for each of those, made when a ray first needs it.
    collision_bvhs: Vec<OnceLock<Bvh>>,
    variants: Vec<String>,
    pub(crate) image_names: Vec<String>,
    metadata: Metadata,
    look: Look,
    /// It is empty unless the loader was asked for it.
    #[cfg(feature = "viewer")]
    pub(crate) details: super::details::Details,
}

impl Model {
    pub(crate) fn new(content: &Validated<'_>) -> Self {
        let assets = &content.assets;
        let meshes = assets.meshes.iter().map(|mesh| MeshInfo {
            name: mesh.name.clone(),
            topology: mesh.topology,
            bounds: mesh.bounds,
            joint_bounds: mesh.joint_bounds.to_vec(),
            morph_bounds: MorphBounds::new(mesh),
            morph_reach: match mesh.morphs.deltas.is_empty() {
                true => Vec::new(),
                false => mesh.morphs.targets.iter().map(|target| target.reach).collect(),
            },
        });
        let origin = content.far_origin();
        Self {
            scene: content.scene.to_static(),
            tree: OnceLock::new(),
            by_name: OnceLock::new(),
            origin,
            rest: origin.map_or_else(|| content.scene.rest_transforms(), |at| content.scene.rest_transforms_about(at)),
            animations: content.animations.to_static(),
            default_clips: content.animations.default_clips(),
            keys: vec![OnceLock::new(); content.animations.curves.len()],
            materials: assets.materials.clone(),
            meshes: meshes.collect(),
            render_objects: assets.render_objects.clone(),
            skins: assets.skins.iter().map(Skin::to_static).collect(),
            lights: assets.lights.clone(),
            cameras: assets.cameras.clone(),
            colliders: assets.colliders.clone(),
            collision_meshes: assets.collision_meshes.iter().map(CollisionMesh::to_static).collect(),
            collision_bvhs: assets.collision_meshes.iter().map(|_| OnceLock::new()).collect(),
            variants: assets.variants.clone(),
            image_names: assets.images.iter().map(|image| image.name.clone()).collect(),
            metadata: content.metadata.clone(),
            look: content.look,
            #[cfg(feature = "viewer")]
            details: Default::default(),
        }
    }

    pub(super) fn chosen<'a>(&'a self, clips: &'a Clips) -> &'a [ClipId] {
        match clips {
            Clips::None => &[],
            Clips::Default => &self.default_clips,
            Clips::One(clip) => std::slice::from_ref(clip),
        }
    }

    pub(super) fn keys(&self, curve: CurveId) -> Option<Keys> {
        self.keys[curve.index()].get_or_init(|| Keys::new(&self.animations.curves[curve.index()])).clone()
    }

    pub(crate) fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::new(&self.scene))
    }

    pub(super) fn collision_bvh(&self, mesh: CollisionMeshId) -> &Bvh {
        self.collision_bvhs[mesh.index()].get_or_init(|| rays::bvh_of(&self.collision_meshes[mesh.index()]))
    }

    pub(super) fn nodes_named(&self, name: &str) -> impl Iterator<Item = NodeId> {
        let name_of = |node: &NodeId| self.scene.node(*node).map_or("", |node| node.name);
        let sorted = self.by_name.get_or_init(|| {
            let mut nodes = Vec::from_iter((0..self.scene.node_count()).map(NodeId::new));
            nodes.sort_by_cached_key(name_of);
            nodes
        });
        let from_first = &sorted[sorted.partition_point(|node| name_of(node) < name)..];
        from_first.iter().copied().take_while(move |node| name_of(node) == name)
    }

    pub(super) fn node(&self, node: NodeId) -> Result<Node<'_>> {
        self.scene.node(node).ok_or_else(|| Error::Argument(format!("the pack has no node {}", node.0)))
    }

    pub(super) fn material(&self, material: MaterialId) -> Result<&Material> {
        let found = self.materials.get(material.index());
        found.ok_or_else(|| Error::Argument(format!("the pack has no material {}", material.0)))
    }

    pub(super) fn check_variant(&self, variant: Option<VariantId>) -> Result<()> {
        match variant.filter(|variant| variant.index() >= self.variants.len()) {
            Some(variant) => Err(Error::Argument(format!("the pack has no variant {}", variant.0))),
            None => Ok(()),
        }
    }

    /// The nodes, with their names and `extras`.
    pub fn scene(&self) -> &Scene<'static> {
        &self.scene
    }

    /// A point amid a scene that lies far from its own origin, as a survey does, or else zero. Spawning the pack at minus
    /// this point brings it to where 32-bit numbers keep its shape.
    pub fn origin(&self) -> [f32; 3] {
        self.origin.unwrap_or_default()
    }

    /// The clips and curves.
    pub fn animations(&self) -> &Animations<'static> {
        &self.animations
    }

    /// The materials, with their `extras`.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// What the nodes show, with the `extras` of the source's meshes.
    pub fn render_objects(&self) -> &[RenderObject] {
        &self.render_objects
    }

    /// The cameras that nodes refer to.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The shapes for physics. Each one's node names it and places it.
    pub fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    /// The geometry that colliders refer to.
    pub fn collision_meshes(&self) -> &[CollisionMesh<'static>] {
        &self.collision_meshes
    }

    /// The names of the material variants.
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// The credits.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// How the scene asks to be shown. It is for the caller to put into a [`View`](crate::View).
    pub fn look(&self) -> Look {
        self.look
    }

    /// Looks up a node.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes_named(name).next()
    }

    /// Looks up a mesh, also by a name that it had before it was merged with an identical one.
    pub fn find_mesh(&self, name: &str) -> Option<MeshId> {
        let by_object = || self.render_objects.iter().find(|object| object.name == name).map(|object| object.mesh);
        self.meshes.iter().position(|mesh| mesh.name == name).map(MeshId::new).or_else(by_object)
    }

    /// Looks up a material.
    pub fn find_material(&self, name: &str) -> Option<MaterialId> {
        self.materials.iter().position(|material| material.name == name).map(MaterialId::new)
    }

    /// Looks up an image.
    pub fn find_image(&self, name: &str) -> Option<ImageId> {
        self.image_names.iter().position(|known| known == name).map(ImageId::new)
    }

    /// Looks up a clip.
    pub fn find_clip(&self, name: &str) -> Option<ClipId> {
        self.animations.clips.iter().position(|clip| clip.name == name).map(ClipId::new)
    }

    /// Looks up a marker of a clip.
    pub fn find_marker(&self, clip: ClipId, name: &str) -> Option<&Marker> {
        self.animations.clips.get(clip.index())?.markers.iter().find(|marker| marker.name == name)
    }

    /// Looks up a collider by the name of its node.
    pub fn find_collider(&self, name: &str) -> Option<Collider> {
        let is_named = |collider: &Collider| self.scene.node(collider.node).is_some_and(|node| node.name == name);
        self.colliders.iter().copied().find(is_named)
    }

    /// Looks up a material variant.
    pub fn find_variant(&self, name: &str) -> Option<VariantId> {
        self.variants.iter().position(|known| known == name).map(VariantId::new)
    }
}
