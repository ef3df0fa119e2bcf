use super::*;

const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const SAMPLES: u16 = 277;
const PLANAR: u16 = 284;
const COLOR_MAP: u16 = 320;
const EXTRA: u16 = 338;
const SAMPLE_FORMAT: u16 = 339;

/// A big-endian file with one strip for each plane, all of whose fields are 16-bit numbers.
fn file([width, height]: [u16; 2], tags: &[(u16, &[u16])], strips: &[&[u8]]) -> Vec<u8> {
    let mut bytes = b"MM\0*....".to_vec();
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for strip in strips {
        offsets.push(bytes.len() as u16);
        lengths.push(strip.len() as u16);
        bytes.extend(*strip);
    }
    let (width, height) = ([width], [height]);
    let mut tags =
        [tags, &[(256, &width[..]), (257, &height), (273, &offsets), (278, &height), (279, &lengths)]].concat();
    tags.sort();
    let mut directory = (tags.len() as u16).to_be_bytes().to_vec();
    for (tag, values) in tags {
        let mut field: Vec<u8> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
        if field.len() > 4 {
            let offset = (bytes.len() as u32).to_be_bytes().to_vec();
            bytes.extend(std::mem::replace(&mut field, offset));
        }
        field.resize(4, 0);
        directory.extend([tag, 3, 0, values.len() as u16].into_iter().flat_map(u16::to_be_bytes).chain(field));
    }
    let start = (bytes.len() as u32).to_be_bytes();
    bytes[4..8].copy_from_slice(&start);
    [bytes, directory, vec![0; 4]].concat()
}

#[track_caller]
fn texels(tags: &[(u16, &[u16])], strips: &[&[u8]]) -> Vec<u8> {
    decode(&file([2, 1], tags, strips)).unwrap().bytes
}

#[test]
fn every_kind_of_sample_becomes_a_byte() {
    let grey = |bits: u16, strip: &[u8]| texels(&[(PHOTOMETRIC, &[1]), (BITS, &[bits])], &[strip]);
    assert_eq!(grey(1, &[0b0100_0000]), [0, 255]);
    assert_eq!(grey(4, &[0x3c]), [51, 204]);
    assert_eq!(grey(8, &[7, 200]), [7, 200]);
    assert_eq!(grey(16, &[0x80, 0xff, 0x00, 0x81]), [128, 1]);
    assert_eq!(texels(&[(PHOTOMETRIC, &[0]), (BITS, &[8])], &[&[7, 200]]), [248, 55]);

    let floats = [0.5_f32, 9.0].map(f32::to_be_bytes).concat();
    let floats = file([2, 1], &[(PHOTOMETRIC, &[1]), (BITS, &[32]), (SAMPLE_FORMAT, &[3])], &[&floats]);
    let read = |is_color| super::super::decode(&floats, is_color).unwrap().bytes;
    assert_eq!((read(false), read(true)), (vec![128, 255], vec![188, 255]));
}

#[test]
fn every_kind_of_colour_becomes_grey_or_rgb_with_straight_alpha() {
    let of = |photometric: u16, samples: u16, more: &[(u16, &[u16])], strips: &[&[u8]]| {
        let bits = vec![8; samples.into()];
        texels(&[&[(PHOTOMETRIC, &[photometric][..]), (SAMPLES, &[samples]), (BITS, &bits)], more].concat(), strips)
    };
    assert_eq!(of(2, 3, &[], &[&[1, 2, 3, 4, 5, 6]]), [1, 2, 3, 4, 5, 6]);
    assert_eq!(of(2, 3, &[(PLANAR, &[2])], &[&[1, 4], &[2, 5], &[3, 6]]), [1, 2, 3, 4, 5, 6]);
    assert_eq!(of(1, 2, &[(EXTRA, &[2])], &[&[10, 51, 20, 255]]), [10, 51, 20, 255]);
    assert_eq!(of(1, 2, &[(EXTRA, &[0])], &[&[10, 51, 20, 255]]), [10, 20]);
    assert_eq!(of(2, 4, &[(EXTRA, &[1])], &[&[10, 20, 51, 51, 0, 0, 0, 0]]), [50, 100, 255, 51, 0, 0, 0, 0]);
    assert_eq!(of(5, 4, &[], &[&[255, 0, 55, 0, 0, 0, 255, 204]]), [0, 255, 200, 255, 51, 51, 0, 255]);

    // The four reds, the greens and the blues. The texels are entries 2 and 1.
    let palette = [0, 10, 20, 30, 0, 11, 21, 31, 0, 12, 22, 32].map(|byte: u16| byte * 257);
    let indexed = texels(&[(PHOTOMETRIC, &[3]), (BITS, &[2]), (COLOR_MAP, &palette)], &[&[0b1001_0000]]);
    assert_eq!(indexed, [20, 21, 22, 10, 11, 12]);
}

#[test]
fn compressed_strips_are_read() {
    use ::tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype::RGB8};
    let source = RgbImage::from_pixel(16, 8, Rgb([250, 130, 10]));
    for compression in [Compression::Lzw, Compression::Deflate(DeflateLevel::Fast), Compression::Packbits] {
        let mut bytes = Cursor::new(Vec::new());
        TiffEncoder::new(&mut bytes)
            .unwrap()
            .with_compression(compression)
            .write_image::<RGB8>(16, 8, &source)
            .unwrap();
        assert_eq!(decode(bytes.get_ref()).unwrap().bytes, *source);
    }
    let tags: [(u16, &[u16]); 4] = [(PHOTOMETRIC, &[6]), (SAMPLES, &[3]), (BITS, &[8; 3]), (COMPRESSION, &[7])];
    let image = decode(&file([16, 8], &tags, &[&encoded(source.clone(), FileFormat::Jpeg)])).unwrap();
    assert!(image.bytes.len() == source.len() && image.bytes.iter().zip(&*source).all(|(a, b)| a.abs_diff(*b) <= 3));
}

#[test]
fn a_bad_tiff_is_refused_with_the_cause() {
    let grey: [(u16, &[u16]); 2] = [(PHOTOMETRIC, &[1]), (BITS, &[8])];
    let whole = file([2, 1], &grey, &[&[1, 2]]);
    assert!((4..whole.len()).all(|len| check(&whole[..len]).unwrap_err().message.contains("truncated")));
    assert_eq!(measure(&file([60_000; 2], &grey, &[&[1]])).unwrap_err().kind, Kind::Limit);
    let signed = file([2, 1], &[grey[0], grey[1], (SAMPLE_FORMAT, &[2])], &[&[1, 2]]);
    assert_eq!(check(&signed).unwrap_err().kind, Kind::Unsupported);
    let short_palette = file([2, 1], &[(PHOTOMETRIC, &[3]), grey[1], (COLOR_MAP, &[0; 6])], &[&[1, 2]]);
    assert!(check(&short_palette).unwrap_err().message.contains("2 colours for 8 bits"));
}
