//! Images in each format, written by the tests themselves.

mod dds;
mod ktx2;
mod openexr;
mod tiff;

use std::io::Cursor;

use image::{DynamicImage, ImageBuffer, ImageFormat as FileFormat, Rgb, RgbImage};

use super::{Decoded, measure, unless_it_panics};
use crate::diagnostic::{Kind, Result};

fn decode(bytes: &[u8]) -> Result<Decoded> {
    super::decode(bytes, false)
}

fn check(bytes: &[u8]) -> Result<()> {
    decode(bytes).map(drop)
}

fn encoded(image: impl Into<DynamicImage>, format: FileFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn formats_are_known_by_their_bytes() {
    let source = RgbImage::from_fn(16, 8, |x, _| Rgb(if x < 8 { [250, 130, 10] } else { [10, 130, 250] }));
    for format in
        [FileFormat::Png, FileFormat::Jpeg, FileFormat::WebP, FileFormat::Gif, FileFormat::Bmp, FileFormat::Tga]
    {
        let image = decode(&encoded(source.clone(), format)).unwrap();
        assert_eq!(image.size, [16, 8]);
        assert!(image.bytes.iter().zip([250, 130, 10]).all(|(a, b)| a.abs_diff(b) <= 3), "{format:?}");
    }
    let deep = ImageBuffer::from_pixel(1, 1, image::LumaA([0x80ff_u16, 0x0081]));
    assert_eq!(decode(&encoded(deep, FileFormat::Png)).unwrap().bytes, [128, 1]);
}

#[test]
fn bad_images_are_refused_with_the_cause() {
    let mut random = fastrand::Rng::with_seed(5);
    let noise = RgbImage::from_fn(64, 64, |_, _| Rgb([(); 3].map(|()| random.u8(..))));
    let [png, jpeg, mut bmp] =
        [FileFormat::Png, FileFormat::Jpeg, FileFormat::Bmp].map(|format| encoded(noise.clone(), format));
    bmp[18..26].copy_from_slice([60_000_u32.to_le_bytes(); 2].as_flattened());
    let cases: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<html>Not found, and sorry about that</html>", "no known image format"),
        (&png[..png.len() / 2], "truncated"),
        (&jpeg[..jpeg.len() / 2], "truncated"),
        (&bmp, "60000 x 60000"),
        (b"\xabKTX 20\xbb\r\n\x1a\n", "damaged"),
    ];
    for (bytes, cause) in cases {
        let error = check(bytes).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
    assert_eq!(check(&jpeg[..jpeg.len() - 2]), Ok(()), "only the end marker is missing");
}

#[test]
fn a_ragged_or_overlong_palette_is_refused() {
    let with_palette = |palette: &[u8]| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
        encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
        decode(&file).map(|decoded| decoded.bytes)
    };
    assert_eq!(with_palette(&[7; 768]), Ok(vec![7; 3]));
    for len in [1, 2, 38, 771] {
        assert!(with_palette(&vec![7; len]).unwrap_err().message.contains(&format!("its palette has {len} bytes")));
    }
}

#[test]
fn an_overflow_in_a_decoder_is_a_damaged_file() {
    let run_length = |stored: u32| unless_it_panics(move || Ok(stored.strict_add(3)));
    assert_eq!(run_length(1), Ok(4));
    assert!(run_length(u32::MAX).is_err_and(|error| error.kind == Kind::Damaged));
}
