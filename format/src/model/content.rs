//! The whole of a scene, and its tables of assets.

use std::borrow::Cow;
use std::sync::Arc;

use crate::{
    Affine, Animations, Camera, CameraId, Collider, CollisionMesh, CollisionMeshId, CustomSection, Environment,
    EnvironmentId, Image, ImageId, Light, LightId, Look, Material, MaterialId, Mesh, MeshId, NodeId, RenderObjectId,
    Scene, SkinId, Texture, TextureId, VariantId,
};

/// Everything that a pack holds. Bulk data is owned, or borrowed for `'a` from the pack's bytes.
///
/// To make content in code, start from [`Default`] and call the `add_` methods of its parts.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneContent<'a> {
    /// What nodes can show.
    pub assets: Assets<'a>,
    /// The nodes.
    pub scene: Scene<'a>,
    /// What moves.
    pub animations: Animations<'a>,
    /// Who made it.
    pub metadata: Metadata,
    /// How it asks to be shown.
    pub look: Look,
    /// The engine's own data, in the order in which the pack holds it.
    pub custom_sections: Vec<CustomSection<'a>>,
}

impl SceneContent<'_> {
    /// The bytes of texels, vertices and indices that a renderer uploads.
    pub fn gpu_bytes(&self) -> u64 {
        let images = self.assets.images.iter().map(|image| image.layout.byte_len() as u64);
        images.chain(self.assets.meshes.iter().map(Mesh::byte_len)).fold(0, u64::saturating_add)
    }
}

/// Credits that travel with the content. Absent ones are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// The copyright notice.
    pub copyright: String,
    /// XMP metadata, as the JSON text of an array of JSON-LD packets.
    pub xmp: String,
    /// Whether each root node stands for one source of a folder, and is named by its path without the extension.
    pub is_bundle: bool,
}

/// The tables that nodes and clips refer to.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Assets<'a> {
    /// Texels, ready for the GPU.
    pub images: Vec<Image<'a>>,
    /// Images with the way to sample them.
    pub textures: Vec<Texture>,
    /// Surfaces.
    pub materials: Vec<Material>,
    /// Geometry.
    pub meshes: Vec<Mesh<'a>>,
    /// Meshes with their materials.
    pub render_objects: Vec<RenderObject>,
    /// Skeletons.
    pub skins: Vec<Skin<'a>>,
    /// Punctual lights.
    pub lights: Vec<Light>,
    /// Cameras.
    pub cameras: Vec<Camera>,
    /// Prefiltered skies. The first one lights the scene.
    pub environments: Vec<Environment>,
    /// The names of the material variants.
    pub variants: Vec<String>,
    /// Geometry for physics.
    pub collision_meshes: Vec<CollisionMesh<'a>>,
    /// Where the collision meshes are.
    pub colliders: Vec<Collider>,
}

macro_rules! adders {
    ($($add:ident($table:ident, $item:ty) -> $id:ident;)+) => {$(
        #[doc = concat!("Appends to [`Self::", stringify!($table), "`].")]
        pub fn $add(&mut self, item: $item) -> $id {
            self.$table.push(item);
            $id::new(self.$table.len() - 1)
        }
    )+};
}

impl<'a> Assets<'a> {
    adders! {
        add_image(images, Image<'a>) -> ImageId;
        add_texture(textures, Texture) -> TextureId;
        add_material(materials, Material) -> MaterialId;
        add_mesh(meshes, Mesh<'a>) -> MeshId;
        add_render_object(render_objects, RenderObject) -> RenderObjectId;
        add_skin(skins, Skin<'a>) -> SkinId;
        add_light(lights, Light) -> LightId;
        add_camera(cameras, Camera) -> CameraId;
        add_environment(environments, Environment) -> EnvironmentId;
        add_variant(variants, String) -> VariantId;
        add_collision_mesh(collision_meshes, CollisionMesh<'a>) -> CollisionMeshId;
    }
}

/// A mesh with the material that it is drawn in. Many nodes can show one.
///
/// The name and extras live here as well as on the mesh, since identical geometry is stored once whatever it was called.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderObject {
    /// The name of the source's mesh, which all its parts share.
    pub name: String,
    /// The game's own data about the source's mesh, as JSON text, or empty.
    pub extras: String,
    /// The geometry.
    pub mesh: MeshId,
    /// The material, unless a variant replaces it.
    pub material: MaterialId,
    /// The material under each variant that replaces it.
    pub variants: Vec<(VariantId, MaterialId)>,
    /// In a level or a bundle, the file that it came from, as the scene file names it or as it lies in the folder.
    pub model: Option<Arc<str>>,
}

impl RenderObject {
    /// A nameless object with no variants.
    pub fn new(mesh: MeshId, material: MaterialId) -> Self {
        Self { name: String::new(), extras: String::new(), mesh, material, variants: Vec::new(), model: None }
    }

    /// The material to draw with while `variant` is chosen.
    pub fn material_for(&self, variant: Option<VariantId>) -> MaterialId {
        self.variants.iter().find(|(id, _)| Some(*id) == variant).map_or(self.material, |(_, material)| *material)
    }
}

/// The nodes that deform a mesh. A skinned vertex ends up at the weighted sum of
/// `scene_from_joint * joint_from_mesh * position`; the transform of the node that shows it plays no part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skin<'a> {
    /// The name.
    pub name: String,
    /// The node for each joint index of [`Influences`](crate::Influences).
    pub joints: Cow<'a, [NodeId]>,
    /// The inverse bind matrix of each joint.
    pub joint_from_mesh: Cow<'a, [Affine]>,
}

impl<'a> Skin<'a> {
    /// A skin with one inverse bind matrix for each joint.
    pub fn new(
        name: impl Into<String>,
        joints: impl Into<Cow<'a, [NodeId]>>,
        joint_from_mesh: impl Into<Cow<'a, [Affine]>>,
    ) -> Self {
        Self { name: name.into(), joints: joints.into(), joint_from_mesh: joint_from_mesh.into() }
    }
}
