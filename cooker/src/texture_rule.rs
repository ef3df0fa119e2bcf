//! Settings for single images.

use crate::{Pattern, TextureQuality};

/// What an image holds, which decides how it is filtered and stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureRole {
    /// An sRGB colour.
    Color,
    /// Tangent-space normals.
    Normal,
    /// Linear numbers.
    Data,
}

/// Settings for the images that a pattern matches, by path or by name. Start from [`Default`], which changes nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TextureRule {
    /// The images that it is for.
    pub patterns: Vec<Pattern>,
    /// In place of [`Options::max_texture_size`](crate::Options::max_texture_size).
    pub size: Option<u32>,
    /// In place of [`Options::textures`](crate::Options::textures).
    pub quality: Option<TextureQuality>,
    /// In place of the role that materials give it.
    pub role: Option<TextureRole>,
    /// If false, only the largest level is stored.
    pub mips: Option<bool>,
    /// In place of [`Options::astc_block`](crate::Options::astc_block).
    pub astc_block: Option<u32>,
    /// In place of [`Options::texel_error`](crate::Options::texel_error).
    pub texel_error: Option<f32>,
}
