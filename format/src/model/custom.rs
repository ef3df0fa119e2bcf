//! Data that an engine keeps in a pack beside the scene.

use std::borrow::Cow;

/// An engine's own section, such as a navigation mesh. It is checksummed like any other, and readers that do not know it
/// skip it.
///
/// A section with no bytes is the same as none, and is not written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CustomSection<'a> {
    /// A lower-case ASCII letter, then three ASCII letters or digits. All other tags are reserved.
    pub tag: [u8; 4],
    /// Tells apart the sections that have one tag, such as one for each mesh.
    pub index: u32,
    /// The version of the engine's own layout. No two sections have the same tag, index and version.
    pub version: u16,
    /// In a pack these start at a multiple of 64, so they can be cast in place.
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> CustomSection<'a> {
    /// A section with index 0 and version 1.
    pub fn new(tag: [u8; 4], bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { tag, index: 0, version: 1, bytes: bytes.into() }
    }

    pub(crate) fn is_allowed_tag(tag: [u8; 4]) -> bool {
        tag[0].is_ascii_lowercase() && tag.iter().all(u8::is_ascii_alphanumeric)
    }
}
