use exr::meta::attribute::{Chromaticities, EnvironmentMap};
use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Image, IntegerBounds, Layer, LineOrder, Vec2,
    WritableImage,
};
use glam::Vec3;
use half::f16;

use super::super::openexr::Picture;
use super::*;

type File = Image<Layer<AnyChannels<FlatSamples>>>;

fn file(size: (usize, usize), channels: &[(&str, FlatSamples)]) -> File {
    let channels = channels.iter().map(|(name, samples)| AnyChannel::new(*name, samples.clone()));
    Image::from_encoded_channels(size, Encoding::UNCOMPRESSED, AnyChannels::sort(channels.collect()))
}

fn floats(values: &[f32]) -> FlatSamples {
    FlatSamples::F32(values.to_vec())
}

fn bytes(file: &File) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    file.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn read(bytes: &[u8]) -> Result<Vec<Vec3>> {
    Picture::open(bytes)?.decode()
}

/// 24 x 20 halves, whose red rises to the right and whose green rises downwards.
fn ramp(compression: Compression, blocks: Blocks) -> Vec<u8> {
    let channel = |value: fn(usize) -> usize| {
        FlatSamples::F16((0..480).map(|index| f16::from_f32(1.0 + value(index) as f32 / 32.0)).collect())
    };
    let [red, green, blue] = [channel(|index| index % 24), channel(|index| index / 24), channel(|_| 0)];
    let mut file = file((24, 20), &[("R", red), ("G", green), ("B", blue), ("A", floats(&[0.0; 480]))]);
    file.layer_data.encoding = Encoding { compression, blocks, line_order: LineOrder::Increasing };
    bytes(&file)
}

#[test]
fn every_compression_gives_the_picture_in_lines_and_in_tiles() {
    use Compression::*;
    for compression in [Uncompressed, RLE, ZIP1, ZIP16, PIZ, PXR24, B44, B44A, DWAA(None), DWAB(None)] {
        for blocks in [Blocks::ScanLines, Blocks::Tiles(Vec2(16, 16))] {
            let texels = read(&ramp(compression, blocks)).unwrap();
            assert_eq!(texels.len(), 480);
            for (index, texel) in texels.into_iter().enumerate() {
                let wanted = 1.0 + Vec3::new((index % 24) as f32, (index / 24) as f32, 0.0) / 32.0;
                let error = if compression.may_loose_data() { 0.05 } else { 0.0 };
                assert!(texel.abs_diff_eq(wanted, error), "{compression}: {texel} at {index}");
            }
        }
    }
}

#[test]
fn grey_is_spread_and_unsafe_values_are_replaced() {
    let grey = file((5, 1), &[("Y", floats(&[0.5, f32::NAN, -3.0, f32::INFINITY, 70.0])), ("A", floats(&[900.0; 5]))]);
    assert_eq!(read(&bytes(&grey)).unwrap(), [0.5, 0.0, 0.0, 70.0, 70.0].map(Vec3::splat));
}

#[test]
fn a_renderers_combined_layer_is_found() {
    let names = ["View.AO.R", "View.AO.G", "View.AO.B", "View.Combined.R", "View.Combined.G", "View.Combined.B"];
    let channels: Vec<_> = names.into_iter().zip(0_u8..).map(|(name, value)| (name, floats(&[value.into()]))).collect();
    assert_eq!(read(&bytes(&file((1, 1), &channels))).unwrap(), [Vec3::new(3.0, 4.0, 5.0)]);
    let vectors = bytes(&file((1, 1), &[("U", floats(&[0.0])), ("V", floats(&[0.0]))]));
    assert!(read(&vectors).unwrap_err().message.ends_with("\"U\", \"V\""));
}

#[test]
fn the_display_window_crops_and_pads() {
    let mut shifted = file((3, 2), &[("Y", floats(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]))]);
    shifted.layer_data.attributes.layer_position = Vec2(-1, 1);
    shifted.attributes.display_window = IntegerBounds::new((0, 0), (3, 2));
    assert_eq!(read(&bytes(&shifted)).unwrap(), [0.0, 0.0, 0.0, 2.0, 3.0, 0.0].map(Vec3::splat));
}

#[test]
fn other_primaries_become_those_of_srgb() {
    let mut aces = file((2, 1), &[("R", floats(&[1.0, 1.0])), ("G", floats(&[1.0, 0.0])), ("B", floats(&[1.0, 0.0]))]);
    let [red, green, blue, white] = [Vec2(0.713, 0.293), Vec2(0.165, 0.83), Vec2(0.128, 0.044), Vec2(0.32168, 0.33767)];
    aces.attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
    // The red of ACEScg is (1.705, -0.130, -0.024) in sRGB.
    let texels = read(&bytes(&aces)).unwrap();
    assert!(texels[0].abs_diff_eq(Vec3::ONE, 1e-4) && texels[1].abs_diff_eq(Vec3::X * 1.705, 1e-3), "{texels:?}");
}

#[test]
fn a_cube_is_refused() {
    let mut cube = file((1, 6), &[("Y", floats(&[1.0; 6]))]);
    cube.layer_data.attributes.environment_map = Some(EnvironmentMap::Cube);
    assert!(read(&bytes(&cube)).unwrap_err().message.contains("cube map"));
}

#[test]
fn a_block_that_is_listed_twice_or_asks_for_too_much_is_refused() {
    // Each of the two rows takes 12 bytes, and their offsets come just before them.
    let mut twice = bytes(&file((1, 2), &[("Y", floats(&[1.0, 2.0]))]));
    let table = twice.len() - 24 - 16;
    twice.copy_within(table..table + 8, table + 8);
    assert!(read(&twice).unwrap_err().message.contains("table of blocks"));

    // The only block follows its own offset. It starts with its row, its length, a version and the first count.
    let mut greedy = ramp(Compression::DWAA(None), Blocks::ScanLines);
    let block = (8..greedy.len()).find(|&at| greedy[at - 8..at] == (at as u64).to_le_bytes()).unwrap();
    greedy[block + 16..block + 24].copy_from_slice(&(1_u64 << 50).to_le_bytes());
    assert!(read(&greedy).unwrap_err().message.contains("counts"));
}

#[test]
fn every_truncation_is_refused() {
    let bytes = ramp(Compression::ZIP16, Blocks::ScanLines);
    for len in 4..bytes.len() {
        let error = read(&bytes[..len]).unwrap_err();
        assert!(error.message.contains("truncated"), "{len} bytes: {error}");
    }
}
