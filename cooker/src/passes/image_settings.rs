//! What the options and the rules for single textures ask of one image.

use std::path::Path;

use firepack::ImageLayout;

use super::texture::Encoding;
use crate::import::SourceImage;
use crate::{Options, Pattern, TextureRole, TextureRule, TextureTarget};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageSettings {
    /// The longest side that was asked for, which may be more than a pack allows.
    pub max_size: u32,
    pub role: Option<TextureRole>,
    pub encoding: Encoding,
    pub placeholders: bool,
}

/// The patterns of `rule` that match the image's name or one of its files.
fn matches<'r>(rule: &'r TextureRule, source: &SourceImage) -> impl Iterator<Item = &'r Pattern> {
    let (name, files) = (Path::new(&source.name), source.files());
    let is_match =
        move |pattern: &&Pattern| pattern.matches_name(name) || files.iter().any(|file| pattern.matches_file(file));
    rule.patterns.iter().filter(is_match)
}

/// The globs by which rules reach an image.
pub fn globs_used<'a>(source: &'a SourceImage, of_pack: &'a Options) -> impl Iterator<Item = &'a str> {
    let rules = &source.options.as_deref().unwrap_or(of_pack).texture_rules;
    rules.iter().flat_map(|rule| matches(rule, source)).map(Pattern::as_str)
}

impl ImageSettings {
    pub fn of(source: &SourceImage, of_pack: &Options) -> Self {
        let options = source.options.as_deref().unwrap_or(of_pack);
        let rules: Vec<_> =
            options.texture_rules.iter().filter(|rule| matches(rule, source).next().is_some()).collect();
        let latest_first = || rules.iter().rev();
        let texel_error = latest_first().find_map(|rule| rule.texel_error).unwrap_or(options.texel_error);
        // What the target has no use for is left out, so that it does not part equal images in the cache.
        let is_mobile = options.target == TextureTarget::Mobile;
        let encoding = Encoding {
            quality: latest_first().find_map(|rule| rule.quality).unwrap_or(options.textures),
            target: options.target,
            astc_block: latest_first().find_map(|rule| rule.astc_block).or(options.astc_block).filter(|_| is_mobile),
            is_portable: options.portable_textures,
            has_mips: latest_first().find_map(|rule| rule.mips).unwrap_or(true),
            texel_error_percent: if is_mobile { 0 } else { (options.allowed(texel_error) * 100.0) as u32 },
        };
        Self {
            max_size: latest_first().find_map(|rule| rule.size).or(options.max_texture_size).unwrap_or(u32::MAX),
            role: latest_first().find_map(|rule| rule.role),
            encoding,
            placeholders: options.placeholders,
        }
    }

    pub fn size_limit(&self) -> u32 {
        self.max_size.clamp(1, ImageLayout::MAX_SIDE)
    }
}
