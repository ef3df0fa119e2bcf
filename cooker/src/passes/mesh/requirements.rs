//! The part of a mesh's use that decides its vertices and indices.

/// What the materials that draw a mesh need of it between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Requirements {
    /// The UV set that tangents must follow, if there must be tangents.
    pub tangents_along: Option<u8>,
    /// Whether its triangles show through one another, so that their order can be seen.
    pub keeps_order: bool,
    /// A bit for each UV set that a texture reads.
    pub uv_sets_read: u32,
    /// The most gloss that it can have anywhere: 0 is fully rough, and 100 a mirror.
    pub gloss_percent: u8,
}
