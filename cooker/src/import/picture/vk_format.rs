//! Decoding the Vulkan formats that a KTX2 or DDS file can hold. One channel becomes grey, and two become red and green.

use std::array::from_fn;

use half::f16;
use ktx2::Format as F;

use super::samples::{from_bits, from_float, from_signed, from_u16};

/// The blocks of ASTC, in the order of their formats' numbers.
const ASTC_BLOCKS: [[usize; 2]; 14] = [
    [4, 4],
    [5, 4],
    [5, 5],
    [6, 5],
    [6, 6],
    [8, 5],
    [8, 6],
    [8, 8],
    [10, 5],
    [10, 6],
    [10, 8],
    [10, 10],
    [12, 10],
    [12, 12],
];
const MAX_BLOCK_TEXELS: usize = 12 * 12;

#[derive(Clone, Copy)]
pub enum Coding {
    /// So many numbers of one type, in the order red, green, blue and alpha.
    Samples(Sample, usize),
    /// A little-endian word of so many bytes, with the shift and the width of each channel. A width of 0 is no channel.
    Packed(usize, [(u32, u32); 4]),
    /// Unsigned floats of 11, 11 and 10 bits.
    SmallFloats,
    SharedExponent,
    Bc1 {
        has_alpha: bool,
    },
    Bc2,
    Bc3,
    /// BC4 has one channel, and BC5 two.
    Rgtc {
        channels: usize,
        is_signed: bool,
    },
    Bc6h {
        is_signed: bool,
    },
    Bc7,
    Etc2,
    Etc2PunchThrough,
    Etc2Alpha,
    Eac {
        channels: usize,
    },
    Astc([usize; 2]),
}

#[derive(Clone, Copy)]
pub enum Sample {
    U8,
    I8,
    U16,
    I16,
    F16,
    F32,
}

impl Sample {
    fn byte_len(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }

    #[inline]
    fn read(self, bytes: &[u8], as_srgb: bool) -> u8 {
        match self {
            Self::U8 => bytes[0],
            Self::I8 => from_signed(f32::from(bytes[0].cast_signed()) / 127.0),
            Self::U16 => from_u16(u16::from_le_bytes([bytes[0], bytes[1]])),
            Self::I16 => from_signed(f32::from(i16::from_le_bytes([bytes[0], bytes[1]])) / 32767.0),
            Self::F16 => from_float(f16::from_le_bytes([bytes[0], bytes[1]]).to_f32(), as_srgb),
            Self::F32 => from_float(f32::from_le_bytes(from_fn(|index| bytes[index])), as_srgb),
        }
    }
}

impl Coding {
    pub fn of(format: F) -> Option<Self> {
        use Coding::*;
        use Sample::*;
        const NONE: (u32, u32) = (0, 0);
        let astc = |index: u32| ASTC_BLOCKS.get(index as usize).copied().map(Astc);
        Some(match format {
            F::R8_UNORM | F::R8_SRGB => Samples(U8, 1),
            F::R8G8_UNORM | F::R8G8_SRGB => Samples(U8, 2),
            F::R8G8B8_UNORM | F::R8G8B8_SRGB => Samples(U8, 3),
            F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB | F::A8B8G8R8_UNORM_PACK32 | F::A8B8G8R8_SRGB_PACK32 => Samples(U8, 4),
            F::R8_SNORM => Samples(I8, 1),
            F::R8G8_SNORM => Samples(I8, 2),
            F::R8G8B8_SNORM => Samples(I8, 3),
            F::R8G8B8A8_SNORM => Samples(I8, 4),
            F::R16_UNORM => Samples(U16, 1),
            F::R16G16_UNORM => Samples(U16, 2),
            F::R16G16B16_UNORM => Samples(U16, 3),
            F::R16G16B16A16_UNORM => Samples(U16, 4),
            F::R16_SNORM => Samples(I16, 1),
            F::R16G16_SNORM => Samples(I16, 2),
            F::R16G16B16_SNORM => Samples(I16, 3),
            F::R16G16B16A16_SNORM => Samples(I16, 4),
            F::R16_SFLOAT => Samples(F16, 1),
            F::R16G16_SFLOAT => Samples(F16, 2),
            F::R16G16B16_SFLOAT => Samples(F16, 3),
            F::R16G16B16A16_SFLOAT => Samples(F16, 4),
            F::R32_SFLOAT => Samples(F32, 1),
            F::R32G32_SFLOAT => Samples(F32, 2),
            F::R32G32B32_SFLOAT => Samples(F32, 3),
            F::R32G32B32A32_SFLOAT => Samples(F32, 4),

            F::B8G8R8_UNORM | F::B8G8R8_SRGB => Packed(3, [(16, 8), (8, 8), (0, 8), NONE]),
            F::B8G8R8A8_UNORM | F::B8G8R8A8_SRGB => Packed(4, [(16, 8), (8, 8), (0, 8), (24, 8)]),
            F::R4G4B4A4_UNORM_PACK16 => Packed(2, [(12, 4), (8, 4), (4, 4), (0, 4)]),
            F::B4G4R4A4_UNORM_PACK16 => Packed(2, [(4, 4), (8, 4), (12, 4), (0, 4)]),
            F::R5G6B5_UNORM_PACK16 => Packed(2, [(11, 5), (5, 6), (0, 5), NONE]),
            F::B5G6R5_UNORM_PACK16 => Packed(2, [(0, 5), (5, 6), (11, 5), NONE]),
            F::R5G5B5A1_UNORM_PACK16 => Packed(2, [(11, 5), (6, 5), (1, 5), (0, 1)]),
            F::B5G5R5A1_UNORM_PACK16 => Packed(2, [(1, 5), (6, 5), (11, 5), (0, 1)]),
            F::A1R5G5B5_UNORM_PACK16 => Packed(2, [(10, 5), (5, 5), (0, 5), (15, 1)]),
            F::A2R10G10B10_UNORM_PACK32 => Packed(4, [(20, 10), (10, 10), (0, 10), (30, 2)]),
            F::A2B10G10R10_UNORM_PACK32 => Packed(4, [(0, 10), (10, 10), (20, 10), (30, 2)]),
            F::B10G11R11_UFLOAT_PACK32 => SmallFloats,
            F::E5B9G9R9_UFLOAT_PACK32 => SharedExponent,

            F::BC1_RGB_UNORM_BLOCK | F::BC1_RGB_SRGB_BLOCK => Bc1 { has_alpha: false },
            F::BC1_RGBA_UNORM_BLOCK | F::BC1_RGBA_SRGB_BLOCK => Bc1 { has_alpha: true },
            F::BC2_UNORM_BLOCK | F::BC2_SRGB_BLOCK => Bc2,
            F::BC3_UNORM_BLOCK | F::BC3_SRGB_BLOCK => Bc3,
            F::BC4_UNORM_BLOCK | F::BC4_SNORM_BLOCK => Rgtc { channels: 1, is_signed: format == F::BC4_SNORM_BLOCK },
            F::BC5_UNORM_BLOCK | F::BC5_SNORM_BLOCK => Rgtc { channels: 2, is_signed: format == F::BC5_SNORM_BLOCK },
            F::BC6H_UFLOAT_BLOCK | F::BC6H_SFLOAT_BLOCK => Bc6h { is_signed: format == F::BC6H_SFLOAT_BLOCK },
            F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK => Bc7,
            F::ETC2_R8G8B8_UNORM_BLOCK | F::ETC2_R8G8B8_SRGB_BLOCK => Etc2,
            F::ETC2_R8G8B8A1_UNORM_BLOCK | F::ETC2_R8G8B8A1_SRGB_BLOCK => Etc2PunchThrough,
            F::ETC2_R8G8B8A8_UNORM_BLOCK | F::ETC2_R8G8B8A8_SRGB_BLOCK => Etc2Alpha,
            F::EAC_R11_UNORM_BLOCK => Eac { channels: 1 },
            F::EAC_R11G11_UNORM_BLOCK => Eac { channels: 2 },
            // Each size of ASTC block has a linear format and then an sRGB one.
            _ => return astc(format.value().checked_sub(F::ASTC_4x4_UNORM_BLOCK.value())? / 2),
        })
    }

    /// The width and height of a block, which is one texel if the format is not compressed.
    pub fn block_size(self) -> [usize; 2] {
        match self {
            Self::Samples(..) | Self::Packed(..) | Self::SmallFloats | Self::SharedExponent => [1, 1],
            Self::Astc(size) => size,
            _ => [4, 4],
        }
    }

    fn block_bytes(self) -> usize {
        match self {
            Self::Samples(sample, channels) => sample.byte_len() * channels,
            Self::Packed(byte_len, _) => byte_len,
            Self::SmallFloats | Self::SharedExponent => 4,
            Self::Bc1 { .. } | Self::Etc2 | Self::Etc2PunchThrough => 8,
            Self::Rgtc { channels, .. } | Self::Eac { channels } => 8 * channels,
            Self::Bc2 | Self::Bc3 | Self::Bc6h { .. } | Self::Bc7 | Self::Etc2Alpha | Self::Astc(_) => 16,
        }
    }

    /// The bytes that an image of this size takes.
    pub fn byte_len(self, [width, height]: [u32; 2]) -> u64 {
        let [across, down] = self.block_size().map(|side| side as u64);
        u64::from(width).div_ceil(across) * u64::from(height).div_ceil(down) * self.block_bytes() as u64
    }

    /// Decodes one row of blocks into `rows`. What the blocks have beyond the image's edges is dropped.
    pub fn decode_row(self, blocks: &[u8], width: usize, is_color: bool, rows: &mut [[u8; 4]]) {
        let ([across, down], blocks) = (self.block_size(), blocks.chunks_exact(self.block_bytes()));
        if down == 1 {
            return blocks
                .zip(rows)
                .for_each(|(bytes, texel)| self.decode_block(bytes, is_color, std::slice::from_mut(texel)));
        }
        let texels = &mut [[0; 4]; MAX_BLOCK_TEXELS][..across * down];
        for (block, left) in blocks.zip((0..).step_by(across)) {
            self.decode_block(block, is_color, texels);
            let kept = across.min(width - left);
            for (row, decoded) in rows.chunks_mut(width).zip(texels.chunks(across)) {
                row[left..left + kept].copy_from_slice(&decoded[..kept]);
            }
        }
    }

    #[inline]
    fn decode_block(self, block: &[u8], is_color: bool, texels: &mut [[u8; 4]]) {
        let word = || block.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let light = |rgb: [f32; 3]| widened(3, |channel| from_float(rgb[channel], is_color));
        match self {
            Self::Samples(sample, channels) => {
                let read = |channel: usize| sample.read(&block[channel * sample.byte_len()..], is_color && channel < 3);
                texels[0] = widened(channels, read);
            }
            Self::Packed(_, fields) => {
                let word = word();
                texels[0] = fields.map(|(shift, bits)| if bits == 0 { 255 } else { from_bits(word >> shift, bits) });
            }
            Self::SmallFloats => {
                // Each has a half float's exponent, no sign and a shorter mantissa.
                let word = word();
                let halves = [(word & 0x7ff) << 4, (word >> 11 & 0x7ff) << 4, word >> 22 << 5];
                texels[0] = light(halves.map(|bits| f16::from_bits(bits as u16).to_f32()));
            }
            Self::SharedExponent => {
                let word = word();
                let unit = 2_f32.powi((word >> 27) as i32 - 24);
                texels[0] = light([0, 9, 18].map(|shift| (word >> shift & 511) as f32 * unit));
            }
            Self::Bc1 { has_alpha } => {
                bcdec_rs::bc1(block, texels.as_flattened_mut(), 16);
                texels.iter_mut().filter(|_| !has_alpha).for_each(|texel| texel[3] = 255);
            }
            Self::Bc2 => bcdec_rs::bc2(block, texels.as_flattened_mut(), 16),
            Self::Bc3 => bcdec_rs::bc3(block, texels.as_flattened_mut(), 16),
            Self::Bc7 => bcdec_rs::bc7(block, texels.as_flattened_mut(), 16),
            Self::Rgtc { channels, is_signed } => by_channel(block, channels, texels, |half| {
                let mut values = [0.0; 16];
                bcdec_rs::bc4_float(half, &mut values, 4, is_signed);
                values.map(|value| if is_signed { from_signed(value) } else { from_float(value, false) })
            }),
            Self::Bc6h { is_signed } => {
                let mut values = [[0.0; 3]; 16];
                bcdec_rs::bc6h_float(block, values.as_flattened_mut(), 12, is_signed);
                texels.copy_from_slice(&values.map(light));
            }
            Self::Etc2 => from_bgra(texels, |out| texture2ddecoder::decode_etc2_rgb_block(block, out)),
            Self::Etc2PunchThrough => from_bgra(texels, |out| texture2ddecoder::decode_etc2_rgba1_block(block, out)),
            Self::Etc2Alpha => from_bgra(texels, |out| texture2ddecoder::decode_etc2_rgba8_block(block, out)),
            // The crate's own EAC decoder reads the indices in the wrong byte order. A block has the layout of ETC2's alpha,
            // and the same values at 8 bits, except that a multiplier of 0 loses detail of less than two steps.
            Self::Eac { channels } => by_channel(block, channels, texels, |half| {
                let mut words = [0; 16];
                texture2ddecoder::decode_etc2_a8_block(half, &mut words);
                words.map(|word| (word >> 24) as u8)
            }),
            Self::Astc([across, down]) => {
                from_bgra(texels, |out| texture2ddecoder::decode_astc_block(block, across, down, out));
            }
        }
    }
}

/// A texel from the channels that a format has.
#[inline]
fn widened(channels: usize, read: impl Fn(usize) -> u8) -> [u8; 4] {
    let red = read(0);
    match channels {
        1 => [red, red, red, 255],
        2 => [red, read(1), 0, 255],
        3 => [red, read(1), read(2), 255],
        _ => [red, read(1), read(2), read(3)],
    }
}

/// Decodes a block that has eight bytes for each of its one or two channels.
fn by_channel(block: &[u8], channels: usize, texels: &mut [[u8; 4]], decode: impl Fn(&[u8]) -> [u8; 16]) {
    let planes = [decode(&block[..8]), if channels == 2 { decode(&block[8..]) } else { [0; 16] }];
    for (index, texel) in texels.iter_mut().enumerate() {
        *texel = widened(channels, |channel| planes[channel][index]);
    }
}

fn from_bgra(texels: &mut [[u8; 4]], decode: impl FnOnce(&mut [u32])) {
    let words = &mut [0; MAX_BLOCK_TEXELS][..texels.len()];
    decode(words);
    for (texel, word) in texels.iter_mut().zip(words) {
        let [blue, green, red, alpha] = word.to_le_bytes();
        *texel = [red, green, blue, alpha];
    }
}
