use std::io::Write;

use ::ktx2::Format as F;

use super::*;

#[derive(Clone, Default)]
struct File {
    format: u32,
    size: [u32; 2],
    layers: u32,
    supercompression: u32,
    descriptor: Vec<u32>,
    swizzle: Option<&'static str>,
    level: Vec<u8>,
    inflated_len: Option<u32>,
}

impl File {
    fn plain(format: F, size: [u32; 2], level: &[u8]) -> Self {
        Self { format: format.value(), size, level: level.to_vec(), ..Self::default() }
    }

    /// One UASTC block of the colour 250, 130, 10, 77, with one sample of 128 bits that names `channels`.
    fn uastc(channels: u32) -> Self {
        // The five bits that announce a solid block, and its colour.
        let block = 0x17 | u128::from(u32::from_le_bytes([250, 130, 10, 77])) << 5;
        let descriptor =
            vec![44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16 | channels << 24, 0, 0, !0];
        Self { size: [4, 4], descriptor, level: block.to_le_bytes().to_vec(), ..Self::default() }
    }

    fn bytes(&self) -> Vec<u8> {
        let pairs = self.swizzle.map_or(Vec::new(), |value| format!("\x10\0\0\0KTXswizzle\0{value}\0").into_bytes());
        let [descriptor_len, pairs_len, level_len] =
            [self.descriptor.len() * 4, pairs.len(), self.level.len()].map(|len| len as u32);
        let header = [self.format, 1, self.size[0], self.size[1], 0, self.layers, 1, 1, self.supercompression];
        let index = [104, descriptor_len, 104 + descriptor_len, pairs_len, 0, 0, 0, 0];
        let level = [104 + descriptor_len + pairs_len, 0, level_len, 0, self.inflated_len.unwrap_or(level_len), 0];
        let words = [&header[..], &index, &level, &self.descriptor].concat();
        [&::ktx2::MAGIC[..], bytemuck::cast_slice(&words), &pairs, &self.level].concat()
    }

    #[track_caller]
    fn texels(&self) -> Vec<[u8; 4]> {
        decode(&self.bytes()).unwrap().bytes.as_chunks().0.to_vec()
    }

    #[track_caller]
    fn refusal(&self) -> String {
        check(&self.bytes()).unwrap_err().message
    }
}

#[test]
fn basis_is_transcoded_once_its_header_is_believed() {
    let file = File::uastc(3);
    assert_eq!(file.texels(), [[250, 130, 10, 77]; 16]);
    assert!(File { size: [60_000; 2], ..file.clone() }.refusal().contains("60000"));
    assert!(File { layers: 9, ..file.clone() }.refusal().contains("array"));
    assert!(File { inflated_len: Some(!0), ..file.clone() }.refusal().contains("do not match"));
    let whole = file.bytes();
    assert!((80..whole.len()).all(|len| check(&whole[..len]).unwrap_err().message.contains("truncated")));
    // A block 256 texels wide. The model alone says how wide they are.
    let mut odd_descriptor = whole;
    odd_descriptor[120] = 255;
    assert_eq!(decode(&odd_descriptor).unwrap().bytes, [250, 130, 10, 77].repeat(16));
}

#[test]
fn basis_with_two_channels_is_red_and_green() {
    assert_eq!(File::uastc(5).texels()[0], [250, 77, 0, 255]);
    assert_eq!(File::uastc(6).texels()[0], [250, 130, 0, 255]);
    assert_eq!(File { swizzle: Some("1rg1"), ..File::uastc(5) }.texels()[0], [255, 250, 77, 255]);
}

#[test]
fn etc1s_has_green_in_its_second_slice_only_if_its_descriptor_says_so() {
    let place = |channels: &[u32]| {
        let samples = channels.iter().flat_map(|channel| [63 << 16 | channel << 24, 0, 0, !0]);
        let words: Vec<u32> = [60, 0, 2 | 56 << 16, 163, 3 | 3 << 8, 0, 0].into_iter().chain(samples).collect();
        super::super::ktx2::place_of_green(bytemuck::cast_slice(&words))
    };
    let [rgb, rrr, ggg, aaa] = [0, 3, 4, 15];
    assert_eq!([&[rrr, ggg][..], &[rrr], &[rgb, aaa], &[rrr, aaa], &[]].map(place), [Some(3), None, None, None, None]);
}

#[test]
fn uncompressed_formats_give_their_texel() {
    let cases: [(F, &[u8], [u8; 4]); 15] = [
        (F::R8_UNORM, &[9], [9, 9, 9, 255]),
        (F::R8G8_UNORM, &[9, 8], [9, 8, 0, 255]),
        (F::R8G8B8_SRGB, &[9, 8, 7], [9, 8, 7, 255]),
        (F::R8G8B8A8_UNORM, &[9, 8, 7, 6], [9, 8, 7, 6]),
        (F::B8G8R8_UNORM, &[9, 8, 7], [7, 8, 9, 255]),
        (F::B8G8R8A8_SRGB, &[9, 8, 7, 6], [7, 8, 9, 6]),
        (F::R8G8B8_SNORM, &[0x81, 0, 0x7f], [0, 128, 255, 255]),
        (F::R16G16_UNORM, &[0xff, 0x80, 0x81, 0], [128, 1, 0, 255]),
        (F::R16_SNORM, &[0, 0x40], [191, 191, 191, 255]),
        (F::R16G16_SFLOAT, &[0, 0x34, 0, 0xbc], [64, 0, 0, 255]),
        (F::R32_SFLOAT, &0.2_f32.to_le_bytes(), [51, 51, 51, 255]),
        (F::R5G6B5_UNORM_PACK16, &(31_u16 << 11 | 21 << 5).to_le_bytes(), [255, 85, 0, 255]),
        (F::A2B10G10R10_UNORM_PACK32, &(1_u32 << 30 | 341 << 10 | 1023).to_le_bytes(), [255, 85, 0, 85]),
        // With a bias of 15, the exponents 15, 14 and 13 are 1, a half and a quarter.
        (F::B10G11R11_UFLOAT_PACK32, &(13_u32 << 27 | 14 << 17 | 15 << 6).to_le_bytes(), [255, 128, 64, 255]),
        (F::E5B9G9R9_UFLOAT_PACK32, &(16_u32 << 27 | 64 << 18 | 128 << 9 | 256).to_le_bytes(), [255, 128, 64, 255]),
    ];
    for (format, texel, wanted) in cases {
        assert_eq!(File::plain(format, [3, 2], &texel.repeat(6)).texels(), [wanted; 6], "{format:?}");
    }
}

#[test]
fn floats_become_srgb_in_a_colour_but_not_in_its_alpha() {
    let file = File::plain(F::R32G32B32A32_SFLOAT, [1, 1], bytemuck::cast_slice(&[0.5, 7.0, f32::NAN, 0.5]));
    assert_eq!(super::super::decode(&file.bytes(), true).unwrap().bytes, [188, 255, 0, 128]);
}

#[test]
fn compressed_formats_give_their_colour() {
    let red = [0, 0xf8, 0, 0, 0, 0, 0, 0];
    let clear = [0, 0, 0, 0, 255, 255, 255, 255];
    let level = |value: u8| [value, 0, 0, 0, 0, 0, 0, 0];
    // ETC's colour is 0x88, 0x44 and 0x22, to which the first modifier adds 2.
    let etc = [0x88, 0x44, 0x22, 0, 0, 0, 0, 0];
    // BC7's mode 6, with red and alpha at their greatest and both low bits set.
    let bc7 = (1_u128 << 6 | 0x3fff << 7 | 0x3fff << 49 | 3 << 63).to_le_bytes();
    // BC6H's mode 11, whose first red of 495 in ten bits is the half float 0x3c00.
    let bc6h = (3_u128 | 495 << 5).to_le_bytes();
    let astc = [0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 10, 10, 20, 20, 30, 30, 40, 40];
    let cases: [(F, &[u8], [u8; 4]); 14] = [
        (F::BC1_RGB_SRGB_BLOCK, &red, [255, 0, 0, 255]),
        (F::BC1_RGB_UNORM_BLOCK, &clear, [0, 0, 0, 255]),
        (F::BC1_RGBA_UNORM_BLOCK, &clear, [0; 4]),
        (F::BC2_UNORM_BLOCK, &[[0x33; 8], red].concat(), [255, 0, 0, 51]),
        (F::BC3_UNORM_BLOCK, &[level(77), red].concat(), [255, 0, 0, 77]),
        (F::BC4_UNORM_BLOCK, &level(77), [77, 77, 77, 255]),
        (F::BC5_UNORM_BLOCK, &[level(77), level(99)].concat(), [77, 99, 0, 255]),
        (F::BC5_SNORM_BLOCK, &[level(0), level(127)].concat(), [128, 255, 0, 255]),
        (F::BC6H_UFLOAT_BLOCK, &bc6h, [255, 0, 0, 255]),
        (F::BC7_SRGB_BLOCK, &bc7, [255, 1, 1, 255]),
        (F::ETC2_R8G8B8_SRGB_BLOCK, &etc, [138, 70, 36, 255]),
        (F::ETC2_R8G8B8A8_UNORM_BLOCK, &[level(77), etc].concat(), [138, 70, 36, 77]),
        (F::ASTC_4x4_UNORM_BLOCK, &astc, [10, 20, 30, 40]),
        (F::ASTC_12x12_SRGB_BLOCK, &astc, [10, 20, 30, 40]),
    ];
    for (format, block, wanted) in cases {
        assert_eq!(File::plain(format, [3, 2], block).texels(), [wanted; 6], "{format:?}");
    }
    // The first texel has modifier 7 of the first table, which is 14, and the others have -3.
    let eac = File::plain(F::EAC_R11_UNORM_BLOCK, [2, 1], &[100, 0x10, 0xe0, 0, 0, 0, 0, 0]);
    assert_eq!(eac.texels(), [[114, 114, 114, 255], [97, 97, 97, 255]]);
}

#[test]
fn blocks_are_placed_in_rows_and_cut_at_the_edges() {
    let blocks = [10, 20, 30, 40].map(|value| [value, 0, 0, 0, 0, 0, 0, 0]).concat();
    let reds: Vec<u8> =
        File::plain(F::BC4_UNORM_BLOCK, [6, 5], &blocks).texels().iter().map(|texel| texel[0]).collect();
    assert_eq!(reds, [[10, 10, 10, 10, 20, 20].repeat(4), vec![30, 30, 30, 30, 40, 40]].concat());
}

#[test]
fn levels_are_inflated_and_swizzled() {
    let plain =
        File { swizzle: Some("1rg0"), inflated_len: Some(4), ..File::plain(F::R8G8_UNORM, [1, 2], &[1, 2, 3, 4]) };
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(&plain.level).unwrap();
    // A frame of four bytes, in one block that is raw and the last.
    let zstd = vec![0x28, 0xb5, 0x2f, 0xfd, 0x20, 4, 4 << 3 | 1, 0, 0, 1, 2, 3, 4];
    for (supercompression, level) in [(2, zstd), (3, zlib.finish().unwrap())] {
        let file = File { supercompression, level, ..plain.clone() };
        assert_eq!(file.texels(), [[255, 1, 2, 0], [255, 3, 4, 0]]);
        assert!(File { level: file.level[..4].to_vec(), ..file }.refusal().contains("cannot be inflated"));
    }
    assert_eq!(File { swizzle: Some("what"), ..plain }.texels()[0], [1, 2, 0, 255]);
}

#[test]
fn a_plain_file_is_refused_by_its_header() {
    let short = File::plain(F::R32G32B32A32_SFLOAT, [16384; 2], &[0; 16]);
    assert!(measure(&short.bytes()).unwrap_err().message.contains("do not match"));
    assert!(measure(&File { supercompression: 2, ..short }.bytes()).unwrap_err().message.contains("do not match"));
    assert!(File::plain(F::D16_UNORM, [1, 1], &[0; 2]).refusal().contains("D16_UNORM"));
    assert!(File::plain(F::R4G4B4A4_UNORM_PACK16, [2, 1], &[0; 3]).refusal().contains("do not match"));
}
