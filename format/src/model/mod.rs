//! What a scene is made of, apart from any file format.

/// Declares an enum whose variants have a number and a name that never change, so that packs can store them.
macro_rules! coded_enum {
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

        impl $crate::model::Coded for $type {
            const KIND: &'static str = stringify!($type);

            fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}

/// An enum that packs store as one byte.
pub(crate) trait Coded: Sized {
    const KIND: &'static str;

    fn from_code(code: u8) -> Option<Self>;
}

pub mod animation;
pub mod content;
pub mod curve;
pub mod ids;
pub mod image;
pub mod lighting;
pub mod material;
pub mod mesh;
pub mod morph;
pub mod scene;
pub mod space;
pub mod vertex;
