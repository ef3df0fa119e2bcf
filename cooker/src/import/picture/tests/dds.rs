use super::*;

const FOUR_CC: u32 = 0x4;
const RGB: u32 = 0x40;
const RGBA: u32 = 0x41;
const LUMINANCE: u32 = 0x2_0000;

/// A BC1 block of pure red and pure blue, whose first texel is blue and whose others are red.
const RED_AND_BLUE: [u8; 8] = [0x00, 0xf8, 0x1f, 0x00, 1, 0, 0, 0];

#[derive(Clone)]
struct File {
    /// The header's words, from the signature on.
    words: Vec<u32>,
    levels: Vec<u8>,
}

impl File {
    fn masked(flags: u32, bit_count: u32, masks: [u32; 4], levels: &[u8]) -> Self {
        let mut words = vec![0; 32];
        words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 1, 1]);
        words[19..27].copy_from_slice([[32, flags, 0, bit_count], masks].as_flattened());
        Self { words, levels: levels.to_vec() }
    }

    fn four_cc(code: &[u8; 4], levels: &[u8]) -> Self {
        Self::masked(FOUR_CC, 0, [0; 4], levels).with(21, u32::from_le_bytes(*code))
    }

    fn dxgi(format: u32, levels: &[u8]) -> Self {
        let mut file = Self::four_cc(b"DX10", levels);
        file.words.extend([format, 3, 0, 1, 0]);
        file
    }

    fn with(mut self, word: usize, value: u32) -> Self {
        self.words[word] = value;
        self
    }

    fn sized(self, width: u32, height: u32) -> Self {
        self.with(4, width).with(3, height)
    }

    fn bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).chain(self.levels.iter().copied()).collect()
    }

    #[track_caller]
    fn texels(&self) -> Vec<[u8; 4]> {
        decode(&self.bytes()).unwrap().bytes.as_chunks().0.to_vec()
    }
}

#[test]
fn masks_say_where_the_channels_are() {
    let cases: [(_, _, _, &[u8], _); 11] = [
        (RGBA, 32, [0xff_0000, 0xff00, 0xff, 0xff00_0000], &[1, 2, 3, 4], [3, 2, 1, 4]),
        (RGB, 32, [0xff, 0xff00, 0xff_0000, 0xff00_0000], &[1, 2, 3, 4], [1, 2, 3, 255]),
        (RGB, 24, [0xff_0000, 0xff00, 0xff, 0], &[1, 2, 3], [3, 2, 1, 255]),
        (RGB, 16, [0xf800, 0x7e0, 0x1f, 0], &[0x00, 0xfc], [255, 130, 0, 255]),
        (RGBA, 16, [0xf00, 0xf0, 0xf, 0xf000], &[0x21, 0x43], [51, 34, 17, 68]),
        (RGB, 32, [0xffff, 0xffff_0000, 0, 0], &[7, 7, 9, 9], [7, 9, 0, 255]),
        (LUMINANCE, 8, [0xff, 0, 0, 0], &[7], [7, 7, 7, 255]),
        (LUMINANCE, 16, [0xffff, 0, 0, 0], &[7, 7], [7, 7, 7, 255]),
        (LUMINANCE | 1, 16, [0xff, 0, 0, 0xff00], &[7, 9], [7, 7, 7, 9]),
        (2, 8, [0, 0, 0, 0xff], &[7], [255, 255, 255, 7]),
        (0x8_0000, 16, [0xff, 0xff00, 0, 0], &[0, 127], [128, 255, 0, 255]),
    ];
    for (flags, bit_count, masks, stored, wanted) in cases {
        let file = File::masked(flags, bit_count, masks, stored);
        assert_eq!(file.texels(), [wanted], "{masks:x?}");
        assert_eq!(super::super::may_have_alpha(&file.bytes()), Ok(wanted[3] < 255));
    }
}

#[test]
fn rows_are_padded_only_if_the_pitch_and_the_length_say_so() {
    let grey =
        |levels: &[u8]| File::masked(LUMINANCE, 8, [0xff, 0, 0, 0], levels).sized(1, 2).with(5, 4).texels()[1][0];
    assert_eq!((grey(&[1, 0, 0, 0, 2, 0, 0, 0]), grey(&[1, 2])), (2, 2));
}

#[test]
fn blocks_are_decoded_under_either_header() {
    for file in [File::four_cc(b"DXT1", &RED_AND_BLUE), File::dxgi(72, &RED_AND_BLUE)] {
        assert_eq!(file.sized(2, 1).texels(), [[0, 0, 255, 255], [255, 0, 0, 255]]);
    }
    let [first, second] = [[200, 0, 0, 0, 0, 0, 0, 0], [70, 0, 0, 0, 0, 0, 0, 0]];
    let (bc3, bc5) = ([first, RED_AND_BLUE].concat(), [first, second].concat());
    // In BC7's mode 6, all the bits set make white.
    let bc7 = [&[0xc0][..], &[0xff; 15]].concat();
    let cases = [
        (File::four_cc(b"DXT3", &bc3), [0, 0, 255, 136]),
        (File::four_cc(b"DXT5", &bc3), [0, 0, 255, 200]),
        (File::four_cc(b"DXT5", &bc3).with(20, 0x8000_0004), [200, 0, 0, 255]),
        (File::four_cc(b"ATI1", &first), [200, 200, 200, 255]),
        (File::four_cc(b"ATI2", &bc5), [200, 70, 0, 255]),
        (File::dxgi(83, &bc5), [200, 70, 0, 255]),
        (File::dxgi(95, &[0; 16]), [0, 0, 0, 255]),
        (File::dxgi(98, &bc7), [255; 4]),
        (File::dxgi(87, &[1, 2, 3, 4]), [3, 2, 1, 4]),
        (File::dxgi(28, &[10, 20, 51, 51]).with(36, 2), [50, 100, 255, 51]),
    ];
    for (index, (file, wanted)) in cases.into_iter().enumerate() {
        assert_eq!(file.texels(), [wanted], "case {index}");
    }
}

#[test]
fn floats_are_linear_light() {
    let floats = [0.5_f32, 0.0, 9.0, 0.25];
    let halves = floats.map(|value| half::f16::from_f32(value).to_le_bytes());
    let files =
        [File::dxgi(2, floats.map(f32::to_le_bytes).as_flattened()), File::four_cc(b"q\0\0\0", halves.as_flattened())];
    for file in files {
        assert_eq!(file.texels(), [[128, 0, 255, 64]]);
        assert_eq!(super::super::decode(&file.bytes(), true).unwrap().bytes, [188, 0, 255, 64]);
    }
}

#[test]
fn what_is_not_one_flat_image_is_refused_with_the_cause() {
    let (old, new) = (File::four_cc(b"DXT1", &RED_AND_BLUE), File::dxgi(71, &RED_AND_BLUE));
    let cases = [
        (old.clone().with(28, 0xfe00), "a cube map"),
        (old.clone().with(28, 0x20_0000).with(6, 2), "a volume"),
        (new.clone().with(34, 4), "a cube map"),
        (new.clone().with(33, 4).with(6, 2), "a volume"),
        (new.clone().with(35, 2), "an array"),
        (new.with(32, 103), "DXGI format 103"),
        (old.clone().sized(60_000, 60_000), "60000 x 60000"),
        (old.sized(0, 1), "no picture"),
        (File::four_cc(b"UYVY", &[0; 4]), "\"UYVY\""),
        (File::masked(RGB, 32, [u32::MAX, 0, 0, 0], &[0; 4]), "masks"),
        (File::masked(0x20, 8, [0; 4], &[0; 1025]), "flags 0x20"),
    ];
    for (file, cause) in cases {
        let error = measure(&file.bytes()).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn every_truncation_is_refused() {
    // The levels have 2, 1, 1 and 1 blocks.
    let bytes = File::dxgi(71, &RED_AND_BLUE.repeat(5)).sized(8, 4).with(7, 4).bytes();
    assert_eq!(check(&bytes), Ok(()));
    for len in 4..bytes.len() {
        assert!(check(&bytes[..len]).is_err_and(|error| error.message.contains("truncated")), "{len} bytes");
    }
}
