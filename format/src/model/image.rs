//! Images as the GPU wants them, and the ways to sample them.

use std::borrow::Cow;
use std::ops::Range;

use crate::ImageId;

named_enum! {
    /// How texels are stored.
    #[non_exhaustive]
    ImageFormat {
        /// Four linear bytes.
        Rgba8 = 0, "rgba8";
        /// sRGB colour and linear alpha, a byte each.
        Rgba8Srgb = 1, "rgba8-srgb";
        /// One linear channel, 8 bytes a block of 4 x 4.
        Bc4 = 2, "bc4";
        /// Two linear channels, 16 bytes a block.
        Bc5 = 3, "bc5";
        /// Four linear channels, 16 bytes a block.
        Bc7 = 4, "bc7";
        /// sRGB colour and linear alpha, 16 bytes a block.
        Bc7Srgb = 5, "bc7-srgb";
        /// Linear light up to 65408 in 32 bits: 9 each of red (lowest), green and blue, then a shared exponent.
        Rgb9e5 = 6, "rgb9e5";
        /// Four linear channels, 16 bytes a block of 4 x 4.
        Astc4x4 = 7, "astc-4x4";
        /// sRGB colour and linear alpha, 16 bytes a block of 4 x 4.
        Astc4x4Srgb = 8, "astc-4x4-srgb";
        /// Four linear channels, 16 bytes a block of 5 x 5.
        Astc5x5 = 9, "astc-5x5";
        /// sRGB colour and linear alpha, 16 bytes a block of 5 x 5.
        Astc5x5Srgb = 10, "astc-5x5-srgb";
        /// Four linear channels, 16 bytes a block of 6 x 6.
        Astc6x6 = 11, "astc-6x6";
        /// sRGB colour and linear alpha, 16 bytes a block of 6 x 6.
        Astc6x6Srgb = 12, "astc-6x6-srgb";
        /// Four linear channels, 16 bytes a block of 8 x 8.
        Astc8x8 = 13, "astc-8x8";
        /// sRGB colour and linear alpha, 16 bytes a block of 8 x 8.
        Astc8x8Srgb = 14, "astc-8x8-srgb";
        /// Four linear channels, 16 bytes a block of 10 x 10.
        Astc10x10 = 15, "astc-10x10";
        /// sRGB colour and linear alpha, 16 bytes a block of 10 x 10.
        Astc10x10Srgb = 16, "astc-10x10-srgb";
        /// Four linear channels, 16 bytes a block of 12 x 12.
        Astc12x12 = 17, "astc-12x12";
        /// sRGB colour and linear alpha, 16 bytes a block of 12 x 12.
        Astc12x12Srgb = 18, "astc-12x12-srgb";
    }
}

impl ImageFormat {
    /// The texels along each side of a block, which is square.
    pub const fn block_side(self) -> u32 {
        match self {
            Self::Rgba8 | Self::Rgba8Srgb | Self::Rgb9e5 => 1,
            Self::Bc4 | Self::Bc5 | Self::Bc7 | Self::Bc7Srgb => 4,
            Self::Astc4x4 | Self::Astc4x4Srgb => 4,
            Self::Astc5x5 | Self::Astc5x5Srgb => 5,
            Self::Astc6x6 | Self::Astc6x6Srgb => 6,
            Self::Astc8x8 | Self::Astc8x8Srgb => 8,
            Self::Astc10x10 | Self::Astc10x10Srgb => 10,
            Self::Astc12x12 | Self::Astc12x12Srgb => 12,
        }
    }

    /// The bytes of one block.
    pub const fn block_bytes(self) -> u32 {
        match self {
            Self::Rgba8 | Self::Rgba8Srgb | Self::Rgb9e5 => 4,
            Self::Bc4 => 8,
            _ => 16,
        }
    }

    /// Whether sampling decodes the sRGB curve.
    pub const fn is_srgb(self) -> bool {
        matches!(
            self,
            Self::Rgba8Srgb
                | Self::Bc7Srgb
                | Self::Astc4x4Srgb
                | Self::Astc5x5Srgb
                | Self::Astc6x6Srgb
                | Self::Astc8x8Srgb
                | Self::Astc10x10Srgb
                | Self::Astc12x12Srgb
        )
    }

    /// Whether it is one of the ASTC formats, which phones and headsets sample in place of BC.
    pub const fn is_astc(self) -> bool {
        self as u8 >= Self::Astc4x4 as u8 && self as u8 <= Self::Astc12x12Srgb as u8
    }

    /// The ASTC format whose blocks have `side` texels a side, if there is one.
    #[doc(hidden)]
    pub fn astc(side: u32, is_srgb: bool) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.is_astc() && (it.block_side(), it.is_srgb()) == (side, is_srgb))
    }
}

named_enum! {
    /// How many pictures each level holds.
    #[non_exhaustive]
    ImageShape {
        /// One.
        Flat = 0, "flat";
        /// Six square faces: +X, -X, +Y, -Y, +Z, -Z, laid out as Vulkan and Direct3D do, and looked up by world direction.
        Cube = 1, "cube";
    }
}

impl ImageShape {
    /// 1 or 6.
    pub const fn faces(self) -> u32 {
        match self {
            Self::Flat => 1,
            Self::Cube => 6,
        }
    }
}

named_enum! {
    /// Where one channel of a sample comes from.
    Channel {
        /// The stored red.
        Red = 0, "r";
        /// The stored green.
        Green = 1, "g";
        /// The stored blue.
        Blue = 2, "b";
        /// The stored alpha.
        Alpha = 3, "a";
        /// Always 0.
        Zero = 4, "0";
        /// Always 1.
        One = 5, "1";
    }
}

/// The size and format of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageLayout {
    /// Of the largest level, in texels.
    pub width: u32,
    /// Of the largest level, in texels.
    pub height: u32,
    /// How texels are stored.
    pub format: ImageFormat,
    /// Flat or a cube.
    pub shape: ImageShape,
    /// The number of levels. Each has half the sides of the one before, rounded down, and at least 1.
    pub mip_count: u32,
    /// The source of a sample's red, green, blue and alpha. It lets BC4 and BC5 hold whichever channels a
    /// [`TextureSlot`](crate::TextureSlot) reads.
    pub swizzle: [Channel; 4],
}

/// One mip level of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// Its place in [`Image::texels`]: face after face, each in rows of whole blocks from the top.
    pub bytes: Range<usize>,
}

impl ImageLayout {
    /// The longest side that an image can have.
    pub const MAX_SIDE: u32 = 16384;

    /// A flat image of one level, with its channels in place.
    pub const fn new(width: u32, height: u32, format: ImageFormat) -> Self {
        let swizzle = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
        Self { width, height, format, shape: ImageShape::Flat, mip_count: 1, swizzle }
    }

    /// The number of levels down to 1 x 1.
    pub fn full_mip_count(&self) -> u32 {
        self.width.max(self.height).max(1).ilog2() + 1
    }

    /// The levels, largest first.
    pub fn levels(&self) -> impl Iterator<Item = Level> + use<> {
        let layout = *self;
        let mut end = 0_usize;
        (0..layout.mip_count.min(layout.full_mip_count())).map(move |level| {
            let [width, height] = [layout.width, layout.height].map(|side| (side >> level).max(1));
            let [across, down] = [width, height].map(|side| side.div_ceil(layout.format.block_side()) as usize);
            let block_bytes = (layout.format.block_bytes() * layout.shape.faces()) as usize;
            let start = end;
            end = start.saturating_add(across.saturating_mul(down).saturating_mul(block_bytes));
            Level { width, height, bytes: start..end }
        })
    }

    /// The bytes of all levels.
    pub fn byte_len(&self) -> usize {
        self.levels().last().map_or(0, |level| level.bytes.end)
    }
}

/// Texels with their layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image<'a> {
    /// The name.
    pub name: String,
    /// The size and format.
    pub layout: ImageLayout,
    /// All [levels](ImageLayout::levels), with nothing between them.
    pub texels: Cow<'a, [u8]>,
}

impl<'a> Image<'a> {
    /// An image whose `texels` follow `layout`.
    pub fn new(name: impl Into<String>, layout: ImageLayout, texels: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { name: name.into(), layout, texels: texels.into() }
    }

    /// The XXH3-128 of its layout and its texels. Images that differ only in name have the same.
    pub fn content_hash(&self) -> u128 {
        let ImageLayout { width, height, format, shape, mip_count, swizzle } = self.layout;
        let mut hasher = twox_hash::XxHash3_128::new();
        hasher.write([width, height, mip_count].map(u32::to_le_bytes).as_flattened());
        hasher.write(&[format as u8, shape as u8]);
        hasher.write(&swizzle.map(|channel| channel as u8));
        hasher.write(&self.texels);
        hasher.finish_128()
    }
}

named_enum! {
    /// How neighbouring texels or levels are combined.
    Filter {
        /// The nearest one.
        Nearest = 0, "nearest";
        /// A weighted mean.
        Linear = 1, "linear";
    }
}

named_enum! {
    /// What lies outside the coordinates 0 to 1.
    #[non_exhaustive]
    Wrap {
        /// The image again.
        Repeat = 0, "repeat";
        /// The image again, every other time mirrored.
        Mirror = 1, "mirror";
        /// The texels at the edge.
        Clamp = 2, "clamp";
    }
}

/// How an image is sampled. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Where a texel covers more than a pixel.
    pub magnify: Filter,
    /// Where it covers less.
    pub minify: Filter,
    /// Between levels; `None` reads the largest level only.
    pub mip: Option<Filter>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mip: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// A flat image with its sampler.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Texture {
    /// The name.
    pub name: String,
    /// The texels.
    pub image: ImageId,
    /// How they are read.
    pub sampler: Sampler,
}

impl Texture {
    /// A nameless texture with the default sampler.
    pub fn new(image: ImageId) -> Self {
        Self { name: String::new(), image, sampler: Sampler::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_levels_take_whole_blocks() {
        let mut layout = ImageLayout::new(10, 3, ImageFormat::Bc7);
        layout.mip_count = layout.full_mip_count();
        let levels: Vec<_> = layout.levels().map(|level| (level.width, level.height, level.bytes)).collect();
        assert_eq!(levels, [(10, 3, 0..48), (5, 1, 48..80), (2, 1, 80..96), (1, 1, 96..112)]);
    }
}
