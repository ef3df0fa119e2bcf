//! Typed positions in the tables of one [`SceneContent`](crate::SceneContent).

use bytemuck::{Pod, Zeroable};

macro_rules! ids {
    ($($id:ident: $table:literal,)+) => {$(
        #[doc = concat!("A position in ", $table, ".")]
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        pub struct $id(pub u32);

        impl $id {
            /// The id of the item at `index`.
            ///
            /// # Panics
            /// If `index` does not fit 32 bits.
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("a table holds fewer than 2^32 items"))
            }

            /// The position, for indexing the table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )+};
}

ids! {
    ImageId: "[`Assets::images`](crate::Assets::images)",
    TextureId: "[`Assets::textures`](crate::Assets::textures)",
    MaterialId: "[`Assets::materials`](crate::Assets::materials)",
    MeshId: "[`Assets::meshes`](crate::Assets::meshes)",
    RenderObjectId: "[`Assets::render_objects`](crate::Assets::render_objects)",
    SkinId: "[`Assets::skins`](crate::Assets::skins)",
    LightId: "[`Assets::lights`](crate::Assets::lights)",
    CameraId: "[`Assets::cameras`](crate::Assets::cameras)",
    EnvironmentId: "[`Assets::environments`](crate::Assets::environments)",
    VariantId: "[`Assets::variants`](crate::Assets::variants)",
    CollisionMeshId: "[`Assets::collision_meshes`](crate::Assets::collision_meshes)",
    NodeId: "[`Scene::nodes`](crate::Scene::nodes)",
    CurveId: "[`Animations::curves`](crate::Animations::curves)",
    ClipId: "[`Animations::clips`](crate::Animations::clips)",
}
