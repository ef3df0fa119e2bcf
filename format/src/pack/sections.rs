//! The one table of the sections that this release knows.
//!
//! A new section, or a new version of one, is a row here and a codec in `codecs.rs`. A released row never changes.

/// The format version that this release writes, and the latest that it reads.
pub const FORMAT_VERSION: u32 = 1;

pub type Tag = [u8; 4];

/// One version of one section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionType {
    pub tag: Tag,
    pub version: u16,
    pub need: Need,
    pub count: Count,
    pub access: Access,
}

/// What a reader that does not know the section must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// It refuses the pack. Only an option that the user asked for may add such a section.
    Required,
    /// It goes on without the section.
    Optional,
}

/// How many sections of the type a pack can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    /// One, with index 0.
    Single,
    /// One for each item of a table, with the item's id as its index.
    Indexed,
}

/// When the section's bytes are first touched, which is also when its checksum is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// When the pack is opened.
    OnOpen,
    /// When the pack is verified, so that listing what a pack holds never reads its bulk data.
    OnVerify,
}

macro_rules! sections {
    ($($name:ident: $tag:literal, $version:literal, $need:ident, $count:ident, $access:ident;)+) => {
        $(pub const $name: SectionType = SectionType {
            tag: *$tag,
            version: $version,
            need: Need::$need,
            count: Count::$count,
            access: Access::$access,
        };)+

        /// Every section type, in the order in which the writer stores them.
        pub const ALL: &[SectionType] = &[$($name),+];
    };
}

sections! {
    TEXELS:         b"TEXL", 1, Required, Indexed, OnVerify;
    METADATA:       b"META", 1, Required, Single,  OnOpen;
    IMAGES:         b"IMGS", 1, Required, Single,  OnOpen;
    IMAGES_WITH_ASTC: b"IMGS", 2, Required, Single, OnOpen;
    TEXTURES:       b"TXTR", 1, Required, Single,  OnOpen;
    MATERIALS:      b"MATL", 1, Required, Single,  OnOpen;
    MESHES:         b"MESH", 1, Required, Single,  OnOpen;
    RENDER_OBJECTS: b"OBJS", 1, Required, Single,  OnOpen;
    VARIANTS:       b"VARS", 1, Required, Single,  OnOpen;
    SKINS:          b"SKIN", 1, Required, Single,  OnOpen;
    LIGHTS:         b"LITE", 1, Required, Single,  OnOpen;
    CAMERAS:        b"CAMS", 1, Required, Single,  OnOpen;
    ENVIRONMENTS:   b"ENVS", 1, Required, Single,  OnOpen;
    VERTICES:       b"VERT", 1, Required, Single,  OnVerify;
    INDICES:        b"INDX", 1, Required, Single,  OnVerify;
    JOINTS:         b"JNTS", 1, Required, Single,  OnVerify;
    CURVES:         b"CURV", 1, Required, Single,  OnOpen;
    CLIPS:          b"CLIP", 1, Required, Single,  OnOpen;
    KEY_TIMES:      b"KTIM", 1, Required, Single,  OnVerify;
    KEY_VALUES:     b"KVAL", 1, Required, Single,  OnVerify;
    NODES:          b"NODE", 1, Required, Single,  OnVerify;
    NODE_TEXT:      b"NTXT", 1, Required, Single,  OnOpen;
    NODE_OBJECTS:   b"NOBJ", 1, Required, Single,  OnVerify;
    NODE_WEIGHTS:   b"NWGT", 1, Required, Single,  OnVerify;
    HIERARCHIES:    b"HIER", 1, Optional, Single,  OnOpen;
    CLUSTERS:       b"CLUS", 1, Optional, Single,  OnVerify;
    MODELS:         b"MODL", 1, Optional, Single,  OnOpen;
    PLAYBACK:       b"PLAY", 1, Optional, Single,  OnOpen;
    LOOK:           b"LOOK", 1, Optional, Single,  OnOpen;
    UNSHADOWED:     b"NSHD", 1, Optional, Single,  OnOpen;
    COLLIDERS:      b"COLL", 1, Optional, Single,  OnOpen;
    COLLISION_DATA: b"CDAT", 1, Optional, Single,  OnVerify;
    SUNS:           b"SUNS", 1, Optional, Single,  OnOpen;
    SUNLESS_TEXELS: b"STEX", 1, Optional, Single,  OnVerify;
    SHARED_IMAGES:  b"SHRD", 1, Required, Single,  OnOpen;
    CHUNKS:         b"ZSTD", 1, Required, Indexed, OnVerify;
}

impl SectionType {
    /// The type of an engine's own section, which is in no table.
    pub const fn custom(tag: Tag, version: u16) -> Self {
        Self { tag, version, need: Need::Optional, count: Count::Indexed, access: Access::OnVerify }
    }
}
