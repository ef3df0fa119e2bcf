//! DirectDraw Surface files, with the headers of Direct3D 9 or 10. Only the largest level is read.
//!
//! The `ddsfile` crate is not used, since it drops the masks of luminance and signed formats, and the size of alpha ones.

use ktx2::Format as F;

use super::vk_format::{Coding, Sample};
use super::{Decoded, within_limits};
use crate::diagnostic::{Result, quoted, refuse};

const MEND: &str = "save it as BC1 to BC7, or as 8-bit RGBA";

// The flags of the pixel format.
const ALPHA_PIXELS: u32 = 0x1;
const ALPHA_ONLY: u32 = 0x2;
const FOUR_CC: u32 = 0x4;
const RGB: u32 = 0x40;
const LUMINANCE: u32 = 0x2_0000;
const SIGNED: u32 = 0x8_0000;
/// NVIDIA's tools mark a normal map with this.
const NORMAL_MAP: u32 = 0x8000_0000;

/// The field of [`Coding::Packed`] for a channel that is absent.
const NONE: (u32, u32) = (0, 0);

pub fn is_dds(bytes: &[u8]) -> bool {
    bytes.starts_with(b"DDS ")
}

pub fn measure(bytes: &[u8]) -> Result<[u32; 2]> {
    Dds::open(bytes).map(|file| file.size)
}

pub fn may_have_alpha(bytes: &[u8]) -> Result<bool> {
    let file = Dds::open(bytes)?;
    Ok(match (file.coding, file.layout) {
        (_, Some(Layout::Opaque | Layout::NormalInAlphaAndGreen | Layout::RedInAlpha)) => false,
        (Coding::Samples(_, channels), _) => channels == 4,
        (Coding::Packed(_, [.., alpha]), _) => alpha != NONE,
        (coding, _) => matches!(coding, Coding::Bc1 { .. } | Coding::Bc2 | Coding::Bc3 | Coding::Bc7),
    })
}

pub fn decode(bytes: &[u8], is_color: bool) -> Result<Decoded> {
    let file = Dds::open(bytes)?;
    let mut image = Decoded::zeroed(file.size, 4)?;
    let (width, row_bytes) = (file.size[0] as usize, file.coding.byte_len([file.size[0], 1]) as usize);
    let rows = image.bytes.as_chunks_mut().0.chunks_mut(width * file.coding.block_size()[1]);
    for (rows, blocks) in rows.zip(file.levels.chunks(file.pitch)) {
        file.coding.decode_row(&blocks[..row_bytes], width, is_color, rows);
        if let Some(layout) = file.layout {
            rows.iter_mut().for_each(|texel| *texel = layout.to_rgba(*texel));
        }
    }
    Ok(image)
}

/// A file that is long enough for all of its levels.
struct Dds<'a> {
    size: [u32; 2],
    coding: Coding,
    layout: Option<Layout>,
    /// The bytes from one row of the largest level's blocks to the next.
    pitch: usize,
    levels: &'a [u8],
}

/// How the decoded channels differ from straight RGBA.
#[derive(Clone, Copy)]
enum Layout {
    Premultiplied,
    /// The fourth channel is padding.
    Opaque,
    NoBlue,
    /// A normal's x is in alpha, where BC3 keeps it best, and its z is left out.
    NormalInAlphaAndGreen,
    RedInAlpha,
}

impl Layout {
    fn to_rgba(self, [red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
        match self {
            Self::Premultiplied => {
                let alpha_or_one = u32::from(alpha.max(1));
                let straight = |value: u8| ((u32::from(value) * 255 + alpha_or_one / 2) / alpha_or_one).min(255) as u8;
                [straight(red), straight(green), straight(blue), alpha]
            }
            Self::Opaque => [red, green, blue, 255],
            Self::NoBlue => [red, green, 0, alpha],
            Self::NormalInAlphaAndGreen => [alpha, green, 0, 255],
            Self::RedInAlpha => [alpha, green, blue, 255],
        }
    }
}

impl<'a> Dds<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self> {
        const CUBE: u32 = 0x200;
        const VOLUME: u32 = 0x20_0000;
        let mut rest = bytes;
        let header: [u32; 32] = take_words(&mut rest)?;
        let [_, _, _, height, width, stated_pitch, depth, level_count, ..] = header;
        let [.., flags, four_cc, bit_count, red, green, blue, alpha, _, caps, _, _, _] = header;
        let size = within_limits([width, height])?;

        let (mut is_cube, mut is_volume, mut layer_count) = (caps & CUBE != 0, caps & VOLUME != 0, 1);
        let format = match &four_cc.to_le_bytes() {
            _ if flags & FOUR_CC == 0 => from_masks(flags, bit_count, [red, green, blue, alpha]),
            b"DX10" => {
                let [format, dimension, misc, layers, alpha_mode] = take_words(&mut rest)?;
                (is_cube, is_volume, layer_count) = (is_cube || misc & 4 != 0, dimension == 4, layers);
                from_dxgi(format, alpha_mode & 7)
            }
            b"DXT5" if flags & NORMAL_MAP != 0 => Ok((Coding::Bc3, Some(Layout::NormalInAlphaAndGreen))),
            _ => from_four_cc(four_cc),
        };
        let shapes = [(is_cube, "a cube map"), (is_volume && depth > 1, "a volume"), (layer_count > 1, "an array")];
        if let Some((_, shape)) = shapes.into_iter().find(|(is_so, _)| *is_so) {
            refuse!(Unsupported, "", "the DDS file is {shape}, and a texture must be one flat image");
        }
        let (coding, layout) = format?;

        // Writers leave anything in the pitch, so it is only believed where it pads rows of texels to whole words.
        let row_bytes = coding.byte_len([width, 1]);
        let levels = 0..level_count.clamp(1, width.max(height).ilog2() + 1);
        let needed: u64 = levels.map(|level| coding.byte_len(size.map(|side| (side >> level).max(1)))).sum();
        let padding = row_bytes.next_multiple_of(4) - row_bytes;
        let is_padded =
            u64::from(stated_pitch) == row_bytes + padding && rest.len() as u64 >= needed + padding * u64::from(height);
        if (rest.len() as u64) < needed {
            let found = rest.len();
            refuse!(
                Damaged,
                "",
                "the DDS file is truncated: its levels need {needed} bytes and have {found}; copy or export it again"
            );
        }
        let pitch = if is_padded { row_bytes + padding } else { row_bytes } as usize;
        Ok(Self { size, coding, layout, pitch, levels: rest })
    }
}

fn take_words<const N: usize>(rest: &mut &[u8]) -> Result<[u32; N]> {
    let Some(words) = rest.split_off(..N * 4) else {
        refuse!(Damaged, "", "the DDS file is truncated in its header; copy or export it again");
    };
    Ok(std::array::from_fn(|index| u32::from_le_bytes(words.as_chunks().0[index])))
}

fn from_four_cc(code: u32) -> Result<(Coding, Option<Layout>)> {
    let rgtc = |channels, is_signed| (Coding::Rgtc { channels, is_signed }, None);
    let samples = |sample, channels| (Coding::Samples(sample, channels), None);
    Ok(match &code.to_le_bytes() {
        b"DXT1" => (Coding::Bc1 { has_alpha: true }, None),
        b"DXT2" => (Coding::Bc2, Some(Layout::Premultiplied)),
        b"DXT3" => (Coding::Bc2, None),
        b"DXT4" => (Coding::Bc3, Some(Layout::Premultiplied)),
        b"DXT5" => (Coding::Bc3, None),
        b"RXGB" => (Coding::Bc3, Some(Layout::RedInAlpha)),
        b"ATI1" | b"BC4U" => rgtc(1, false),
        b"BC4S" => rgtc(1, true),
        b"ATI2" | b"BC5U" => rgtc(2, false),
        b"BC5S" => rgtc(2, true),
        // The wide formats go by their numbers in `D3DFORMAT`.
        [36, 0, 0, 0] => samples(Sample::U16, 4),
        [110, 0, 0, 0] => samples(Sample::I16, 4),
        [number @ 111..=113, 0, 0, 0] => samples(Sample::F16, 1 << (number - 111)),
        [number @ 114..=116, 0, 0, 0] => samples(Sample::F32, 1 << (number - 114)),
        letters => {
            let is_text = letters.iter().all(|letter| (b' '..=b'~').contains(letter));
            let name = if is_text { quoted(&String::from_utf8_lossy(letters)) } else { code.to_string() };
            refuse!(Unsupported, "", "the DDS format {name} is not supported; {MEND}")
        }
    })
}

fn from_masks(flags: u32, bit_count: u32, masks: [u32; 4]) -> Result<(Coding, Option<Layout>)> {
    let byte_len = bit_count as usize / 8;
    // A channel is a run of up to 16 bits within the texel.
    let field = |mask: u32| match mask {
        0 => Some(NONE),
        _ => Some((mask.trailing_zeros(), mask.count_ones()))
            .filter(|&(shift, bits)| bits <= 16 && mask >> shift == (1 << bits) - 1 && shift + bits <= bit_count),
    };
    let alpha = field(if flags & (ALPHA_PIXELS | ALPHA_ONLY) == 0 { 0 } else { masks[3] });
    let packed = |[red, green, blue]: [Option<_>; 3]| Some(Coding::Packed(byte_len, [red?, green?, blue?, alpha?]));
    let (coding, layout) = match (bit_count, masks) {
        (16, [0xff, 0xff00, 0, 0]) if flags & SIGNED != 0 => (Some(Coding::Samples(Sample::I8, 2)), None),
        (32, [0xff, 0xff00, 0xff_0000, 0xff00_0000]) if flags & SIGNED != 0 => {
            (Some(Coding::Samples(Sample::I8, 4)), None)
        }
        (32, [0xffff, 0xffff_0000, 0, 0]) if flags & SIGNED != 0 => (Some(Coding::Samples(Sample::I16, 2)), None),
        _ if !matches!(bit_count, 8 | 16 | 24 | 32) => (None, None),
        // Writers put all sorts of masks beside luminance, so a byte of it, with or without one of alpha, goes by its size.
        (8, _) if flags & (LUMINANCE | ALPHA_PIXELS) == LUMINANCE => (Some(Coding::Samples(Sample::U8, 1)), None),
        (16, _) if flags & LUMINANCE != 0 && flags & ALPHA_PIXELS != 0 => {
            (Some(Coding::Packed(2, [(0, 8), (0, 8), (0, 8), (8, 8)])), None)
        }
        (_, [grey @ (1..), ..]) if flags & LUMINANCE != 0 => (packed([field(grey); 3]), None),
        (_, [grey @ (1..), 0, 0, _]) if flags & RGB != 0 => (packed([field(grey); 3]), None),
        (_, [red @ (1..), green, blue, _]) if flags & RGB != 0 => {
            (packed([red, green, blue].map(field)), (blue == 0).then_some(Layout::NoBlue))
        }
        (_, [0, 0, 0, (1..)]) if flags & (ALPHA_ONLY | ALPHA_PIXELS) != 0 => (packed([Some(NONE); 3]), None),
        _ => (None, None),
    };
    let Some(coding) = coding else {
        refuse!(
            Unsupported,
            "",
            "the DDS format with the flags {flags:#x}, {bit_count} bits and the masks {masks:x?} is not supported; {MEND}"
        );
    };
    Ok((coding, layout))
}

/// `number` is a `DXGI_FORMAT`. A typeless one is read as its likeliest type.
fn from_dxgi(number: u32, alpha_mode: u32) -> Result<(Coding, Option<Layout>)> {
    let coding = match number {
        1 | 2 => Coding::of(F::R32G32B32A32_SFLOAT),
        5 | 6 => Coding::of(F::R32G32B32_SFLOAT),
        9 | 10 => Coding::of(F::R16G16B16A16_SFLOAT),
        11 => Coding::of(F::R16G16B16A16_UNORM),
        13 => Coding::of(F::R16G16B16A16_SNORM),
        15 | 16 => Coding::of(F::R32G32_SFLOAT),
        23 | 24 => Coding::of(F::A2B10G10R10_UNORM_PACK32),
        26 => Coding::of(F::B10G11R11_UFLOAT_PACK32),
        27..=29 => Coding::of(F::R8G8B8A8_UNORM),
        31 => Coding::of(F::R8G8B8A8_SNORM),
        34 => Coding::of(F::R16G16_SFLOAT),
        35 => Coding::of(F::R16G16_UNORM),
        37 => Coding::of(F::R16G16_SNORM),
        39 | 41 => Coding::of(F::R32_SFLOAT),
        48 | 49 => Coding::of(F::R8G8_UNORM),
        51 => Coding::of(F::R8G8_SNORM),
        54 => Coding::of(F::R16_SFLOAT),
        56 => Coding::of(F::R16_UNORM),
        58 => Coding::of(F::R16_SNORM),
        60 | 61 => Coding::of(F::R8_UNORM),
        63 => Coding::of(F::R8_SNORM),
        65 => Some(Coding::Packed(1, [NONE, NONE, NONE, (0, 8)])),
        67 => Coding::of(F::E5B9G9R9_UFLOAT_PACK32),
        70..=72 => Some(Coding::Bc1 { has_alpha: true }),
        73..=75 => Some(Coding::Bc2),
        76..=78 => Some(Coding::Bc3),
        79..=81 => Some(Coding::Rgtc { channels: 1, is_signed: number == 81 }),
        82..=84 => Some(Coding::Rgtc { channels: 2, is_signed: number == 84 }),
        85 => Coding::of(F::R5G6B5_UNORM_PACK16),
        86 => Coding::of(F::A1R5G5B5_UNORM_PACK16),
        87 | 90 | 91 => Coding::of(F::B8G8R8A8_UNORM),
        88 | 92 | 93 => Some(Coding::Packed(4, [(16, 8), (8, 8), (0, 8), NONE])),
        94..=96 => Some(Coding::Bc6h { is_signed: number == 96 }),
        97..=99 => Some(Coding::Bc7),
        115 => Some(Coding::Packed(2, [(8, 4), (4, 4), (0, 4), (12, 4)])),
        _ => None,
    };
    let Some(coding) = coding else {
        refuse!(Unsupported, "", "the DDS file's DXGI format {number} is not supported; {MEND}");
    };
    let layout = match alpha_mode {
        2 => Some(Layout::Premultiplied),
        3 => Some(Layout::Opaque),
        _ => None,
    };
    Ok((coding, layout))
}
