//! What a scene is made of, apart from any file format.

/// Declares an enum whose variants have a number and a name that never change, since programs rely on both. The bytes that
/// stand for them in a pack are listed apart, for each version of a section.
macro_rules! named_enum {
    ($(#[$meta:meta])* $type:ident { $($(#[$variant_meta:meta])* $variant:ident = $code:literal, $name:literal;)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type {
            $($(#[$variant_meta])* $variant = $code,)+
        }

        impl $type {
            /// Every variant, in the order of their numbers.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The name for reports.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

pub mod animation;
pub mod cluster;
pub mod collider;
pub mod content;
pub mod curve;
pub mod custom;
pub mod far;
pub mod ids;
pub mod image;
pub mod lighting;
pub mod look;
pub mod material;
pub mod mesh;
mod mesh_vertices;
pub mod morph;
pub mod node_row;
pub mod scene;
pub mod space;
#[cfg(feature = "decode")]
mod texels;
mod to_static;
pub mod vertex;
