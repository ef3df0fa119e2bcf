//! Packs: 3D scenes laid out to be used in place from a memory map.
//!
//! [`SceneContent`] describes a scene, whoever made it. [`SceneContent::validate`] and [`Pack::verify`] both return
//! [`Validated`], the proof that every reference, index and size in it can be trusted. Conventions are glTF's:
//! right-handed, +Y up, metres, quaternions `xyzw`, counter-clockwise fronts. Records that are used in place implement
//! [`bytemuck::Pod`].
//!
//! ```
//! use firepack::{Material, Mesh, Node, PackFile, RenderObject, SceneContent};
//!
//! let mut content = SceneContent::default();
//! let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! let mesh = content.assets.add_mesh(Mesh::new("triangle", corners, vec![0, 1, 2]));
//! let material = content.assets.add_material(Material::new("plain"));
//! let shown = [content.assets.add_render_object(RenderObject::new(mesh, material))];
//! content.scene.add_node(&Node::named("sail").showing(&shown));
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("sail.pack");
//! firepack::write_file(&content, &path)?;
//!
//! let file = PackFile::map(&path)?;
//! let read = file.open()?.verify()?;
//! assert!(read.scene.find("sail").is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod atomic_file;
mod model;
mod pack;
mod validate;

pub use atomic_file::{AtomicFile, Committed};
pub use model::animation::{
    Animations, Binding, CameraProperty, Clip, LightProperty, Marker, NodeProperty, RootMotion, Target, UvTransformPart,
};
pub use model::cluster::{Cluster, ClusterHierarchy};
pub use model::collider::{Collider, CollisionMesh, CollisionShape};
pub use model::content::{Assets, Metadata, RenderObject, SceneContent, Skin};
pub use model::curve::{Curve, CurveValues, Interpolation};
pub use model::custom::CustomSection;
#[doc(hidden)]
pub use model::far::FAR_DISTANCE;
pub use model::ids::{
    CameraId, ClipId, CollisionMeshId, CurveId, EnvironmentId, ImageId, LightId, MaterialId, MeshId, NodeId,
    RenderObjectId, SkinId, TextureId, VariantId,
};
pub use model::image::{Channel, Filter, Image, ImageFormat, ImageLayout, ImageShape, Level, Sampler, Texture, Wrap};
pub use model::lighting::{Camera, Environment, Light, LightKind, Projection, Sun};
pub use model::look::{Exposure, Look, LookStyle};
pub use model::material::{AlphaMode, Material, Parameter, Shading, TextureSlot, TextureUse, UvTransform};
pub use model::mesh::{Indices, Lod, Mesh, Topology, UvSet};
pub use model::morph::{MorphAttribute, MorphDelta, MorphTarget, Morphs};
pub use model::scene::{Node, Scene};
pub use model::space::{Aabb, Affine, Transform};
pub use model::vertex::{Influences, PackedNormal, PackedTangent};
#[cfg(feature = "zstd")]
pub use pack::{Effort, compress};
pub use pack::{
    FORMAT_VERSION, Pack, PackFile, PackWriter, ReadError, Section, SectionTable, SharedImage, SharedImageStore,
    WriteError, write_file,
};
pub use validate::{Fault, FaultKind, Faults, Validated};
