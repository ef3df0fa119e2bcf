//! Which format a texture gets, and which encoders fill it.

use firepack::{Channel, ImageFormat, ImageLayout};

use super::astc::Astc;
use super::plane::Plane;
use super::rdo;
use super::roles::Role;
use super::store::{store_channels, store_rgba};
use crate::{TextureQuality, TextureTarget};

/// What is asked for one texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub quality: TextureQuality,
    pub target: TextureTarget,
    pub astc_block: Option<u32>,
    /// Whether its sides must be whole blocks, and its channels stored where they are read.
    pub is_portable: bool,
    pub has_mips: bool,
    /// The error that rate-distortion optimisation may add, in hundredths of a step.
    pub texel_error_percent: u32,
}

impl From<TextureQuality> for Encoding {
    fn from(quality: TextureQuality) -> Self {
        Self {
            quality,
            target: TextureTarget::Desktop,
            astc_block: None,
            is_portable: false,
            has_mips: true,
            texel_error_percent: 0,
        }
    }
}

pub struct Encoder {
    quality: TextureQuality,
    has_mips: bool,
    is_portable: bool,
    astc: Option<Astc>,
    max_error: f32,
}

impl Encoder {
    pub fn new(encoding: Encoding, role: Role) -> Self {
        let Encoding { quality, target, astc_block, is_portable, has_mips, texel_error_percent } = encoding;
        let is_compressed = quality != TextureQuality::Raw;
        let astc = (is_compressed && target == TextureTarget::Mobile)
            .then(|| Astc::new(role, astc_block, quality == TextureQuality::Best, is_portable));
        // A normal's error moves highlights, which shows sooner than a colour's.
        let max_error = texel_error_percent as f32 / if role == Role::Normal { 200.0 } else { 100.0 };
        Self { quality, has_mips, is_portable, astc, max_error: if is_compressed { max_error } else { 0.0 } }
    }

    /// The largest size within `size` whose sides are whole blocks, unless that loses more than a sixteenth of a side.
    pub fn in_whole_blocks(&self, size: [u32; 2]) -> Option<[u32; 2]> {
        let block_side = self.astc.map_or(4, |astc| astc.format.block_side());
        size.iter().all(|side| side % block_side <= side / 16).then(|| size.map(|side| side - side % block_side))
    }

    /// Whether a texture of one or two channels keeps those that are `read` in their places.
    pub fn can_store_apart(&self, read: &[usize]) -> bool {
        // ASTC has its second channel in alpha.
        !self.is_portable || read == [0] || (read == [0, 1] && self.astc.is_none())
    }

    /// Whether it must be given each level whole, and not in strips of four rows.
    pub fn needs_whole_levels(&self) -> bool {
        self.astc.is_some() || self.max_error > 0.0
    }

    /// `format` and `swizzle` are those for a desktop.
    pub fn layout(&self, [width, height]: [u32; 2], format: ImageFormat, mut swizzle: [Channel; 4]) -> ImageLayout {
        let mut layout = ImageLayout::new(width, height, self.astc.map_or(format, |astc| astc.format));
        if self.is_portable {
            swizzle = layout.swizzle;
        } else if self.astc.is_some() && format == ImageFormat::Bc5 {
            swizzle = swizzle.map(|channel| if channel == Channel::Green { Channel::Alpha } else { channel });
        }
        (layout.mip_count, layout.swizzle) = (if self.has_mips { layout.full_mip_count() } else { 1 }, swizzle);
        layout
    }

    pub fn store_rgba(&self, plane: &Plane<4>, out: &mut [u8]) {
        self.store(plane, out, store_rgba, rdo::bc7);
    }

    pub fn store_channels<const N: usize>(&self, plane: &Plane<N>, out: &mut [u8]) {
        self.store(plane, out, store_channels, rdo::bc4);
    }

    fn store<const N: usize>(
        &self,
        plane: &Plane<N>,
        out: &mut [u8],
        for_desktop: fn(&Plane<N>, &mut [u8], TextureQuality),
        optimise: fn(&Plane<N>, &mut [u8], f32),
    ) {
        if let Some(astc) = self.astc {
            return astc.store(plane, out);
        }
        for_desktop(plane, out, self.quality);
        if self.max_error > 0.0 {
            optimise(plane, out, self.max_error);
        }
    }
}
