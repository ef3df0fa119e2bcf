//! The first picture of a TIFF file.
//!
//! The `image` crate's wrapper round the same decoder refuses much of what scanners and bakers write: JPEG inside TIFF,
//! grey with alpha, palettes and grey floats. So the decoder's samples are turned into texels here.

use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::samples::{from_bits, from_float, from_u16};
use super::{Decoded, damaged, within_limits};
use crate::diagnostic::{Diagnostic, Kind, Result, refuse};

/// The decoder holds all samples at once. This is enough for the largest image that is allowed, in RGBA of 16 bits.
const MAX_SAMPLE_BYTES: usize = 2 << 30;
const PALETTE: u16 = 3;
const PREMULTIPLIED_ALPHA: u16 = 1;
const STRAIGHT_ALPHA: u16 = 2;

type Reader<'a> = Decoder<Cursor<&'a [u8]>>;

/// Either byte order, of classic TIFF or BigTIFF.
pub fn is_tiff(bytes: &[u8]) -> bool {
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub fn measure(bytes: &[u8]) -> Result<[u32; 2]> {
    open(bytes).map(|(_, size)| size)
}

pub fn may_have_alpha(bytes: &[u8]) -> Result<bool> {
    Ok(matches!(open(bytes)?.0.colortype(), Ok(ColorType::RGBA(_) | ColorType::Multiband { .. })))
}

fn open(bytes: &[u8]) -> Result<(Reader<'_>, [u32; 2])> {
    let mut limits = Limits::default();
    // One strip can be the whole file.
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_SAMPLE_BYTES, bytes.len().max(1 << 20));
    let mut reader = Decoder::new(Cursor::new(bytes)).map_err(describe)?.with_limits(limits);
    let size = within_limits(reader.dimensions().map_err(describe)?.into())?;
    Ok((reader, size))
}

fn describe(error: TiffError) -> Diagnostic {
    match error {
        TiffError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            damaged("the TIFF is truncated; copy or export it again")
        }
        TiffError::UnsupportedError(cause) => unsupported(cause),
        TiffError::LimitsExceeded => too_large(),
        error => damaged(format!("the TIFF is damaged: {error}")),
    }
}

fn unsupported(what: impl std::fmt::Display) -> Diagnostic {
    let message = format!("this kind of TIFF is not supported ({what}); save it as RGB with LZW or ZIP compression");
    Diagnostic::new(Kind::Unsupported, "", message)
}

fn too_large() -> Diagnostic {
    let limit = MAX_SAMPLE_BYTES >> 30;
    Diagnostic::new(
        Kind::Limit,
        "",
        format!("the TIFF's samples are over the limit of {limit} GiB, or a count in it is damaged"),
    )
}

pub fn decode(bytes: &[u8], is_color: bool) -> Result<Decoded> {
    let (mut reader, size) = open(bytes)?;
    if reader.find_tag_unsigned(Tag::PhotometricInterpretation).map_err(describe)? == Some(PALETTE) {
        return decode_indexed(bytes, reader.get_tag_u16_vec(Tag::ColorMap).map_err(describe)?);
    }
    let extra = reader.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).map_err(describe)?;
    let extra = extra.and_then(|kinds| kinds.first().copied());
    let color = reader.colortype().map_err(describe)?;
    let channels = match color {
        ColorType::Multiband { .. } if matches!(extra, Some(PREMULTIPLIED_ALPHA | STRAIGHT_ALPHA)) => 2,
        ColorType::Gray(_) | ColorType::Multiband { .. } => 1,
        ColorType::RGB(_) | ColorType::YCbCr(8) => 3,
        ColorType::RGBA(_) | ColorType::CMYK(_) => 4,
        other => return Err(unsupported(format_args!("{other:?}"))),
    };
    let mut image = read_samples(&mut reader, size, color, channels, is_color)?;

    match color {
        ColorType::YCbCr(_) => image.bytes.as_chunks_mut().0.iter_mut().for_each(|texel| *texel = from_ycbcr(*texel)),
        ColorType::CMYK(_) => image.bytes.as_chunks_mut().0.iter_mut().for_each(|texel| *texel = from_cmyk(*texel)),
        _ if extra == Some(PREMULTIPLIED_ALPHA) && channels.is_multiple_of(2) => {
            for texel in image.bytes.chunks_exact_mut(channels) {
                let alpha = u32::from(texel[channels - 1]).max(1);
                for value in &mut texel[..channels - 1] {
                    *value = ((u32::from(*value) * 255 + alpha / 2) / alpha).min(255) as u8;
                }
            }
        }
        _ => {}
    }
    Ok(image)
}

/// The first `channels` samples of each texel, as bytes.
fn read_samples(
    reader: &mut Reader<'_>,
    size: [u32; 2],
    color: ColorType,
    channels: usize,
    is_color: bool,
) -> Result<Decoded> {
    let mut samples = DecodingResult::U8(Vec::new());
    let layout = reader.read_image_to_buffer(&mut samples).map_err(describe)?;
    // Past its limit, the decoder reads the first plane alone without a word.
    if samples.as_buffer(0).as_bytes().len() < layout.complete_len {
        return Err(too_large());
    }
    let (width, height, bits) = (size[0] as usize, size[1] as usize, usize::from(color.bit_depth()));
    let (is_planar, stored) = (layout.planes > 1, usize::from(color.num_samples()));
    let samples = match samples {
        DecodingResult::U8(bytes) if bits == 8 && !is_planar && bytes.len() == width * height * channels => {
            return Ok(Decoded { size, channels, bytes });
        }
        other => other,
    };
    let is_supported = match samples {
        DecodingResult::U8(_) => bits.is_power_of_two(),
        DecodingResult::U16(_) | DecodingResult::F16(_) => bits == 16,
        DecodingResult::U32(_) | DecodingResult::F32(_) => bits == 32,
        DecodingResult::F64(_) => bits == 64,
        _ => false,
    };
    if !is_supported {
        return Err(unsupported(format_args!("{:?} samples of {bits} bits", layout.sample_format)));
    }
    let sample = |index: usize, as_srgb: bool| match &samples {
        // Samples of less than a byte start at its highest bit.
        DecodingResult::U8(all) => {
            from_bits(u32::from(all[index * bits / 8]) >> (8 - bits - index * bits % 8), bits as u32)
        }
        DecodingResult::U16(all) => from_u16(all[index]),
        DecodingResult::U32(all) => from_u16((all[index] >> 16) as u16),
        DecodingResult::F16(all) => from_float(all[index].to_f32(), as_srgb),
        DecodingResult::F32(all) => from_float(all[index], as_srgb),
        DecodingResult::F64(all) => from_float(all[index] as f32, as_srgb),
        _ => unreachable!("other samples have been refused"),
    };

    let in_samples = |stride: Option<std::num::NonZeroUsize>| stride.map_or(0, |bytes| bytes.get() * 8 / bits);
    let (per_texel, per_channel) = if is_planar { (1, in_samples(layout.plane_stride)) } else { (stored, 1) };
    let color_channels = if channels > 2 { 3 } else { 1 };
    let mut image = Decoded::zeroed(size, channels)?;
    for (y, row) in image.bytes.chunks_exact_mut(width * channels).enumerate() {
        let row_start = y * in_samples(layout.row_stride);
        for (x, texel) in row.chunks_exact_mut(channels).enumerate() {
            for (channel, value) in texel.iter_mut().enumerate() {
                *value =
                    sample(row_start + x * per_texel + channel * per_channel, is_color && channel < color_channels);
            }
        }
    }
    Ok(image)
}

/// The decoder refuses palettes, so it is given a copy that calls the indices grey. `palette` has all the reds, then the
/// greens, then the blues.
fn decode_indexed(bytes: &[u8], palette: Vec<u16>) -> Result<Decoded> {
    let relabelled = as_grey(bytes).ok_or_else(|| unsupported("a palette in BigTIFF"))?;
    let (mut reader, size) = open(&relabelled)?;
    let color = reader.colortype().map_err(describe)?;
    let count = palette.len() / 3;
    if !(1..=8).contains(&color.bit_depth()) || count != 1 << color.bit_depth() {
        refuse!(Damaged, "", "the TIFF is damaged: its palette has {count} colours for {} bits", color.bit_depth());
    }
    let greys = read_samples(&mut reader, size, color, 1, false)?;
    let mut image = Decoded::zeroed(size, 3)?;
    for (texel, grey) in image.bytes.as_chunks_mut().0.iter_mut().zip(greys.bytes) {
        let index = usize::from(grey) * (count - 1) / 255;
        *texel = [0, 1, 2].map(|channel| from_u16(palette[channel * count + index]));
    }
    Ok(image)
}

/// A copy of a classic TIFF whose first directory says that black is zero.
fn as_grey(bytes: &[u8]) -> Option<Vec<u8>> {
    let is_little = bytes.starts_with(b"II");
    let number = |at: usize, byte_len: usize| {
        let (field, push) = (bytes.get(at..)?.get(..byte_len)?.iter(), |sum, &byte: &u8| sum << 8 | usize::from(byte));
        Some(if is_little { field.rev().fold(0, push) } else { field.fold(0, push) })
    };
    let directory = number(4, 4).filter(|_| number(2, 2) == Some(42))?;
    // An entry has a tag, a type and a count in eight bytes, and then four for the value.
    let mut entries = (0..number(directory, 2)?).map(|index| directory + 2 + index * 12);
    let entry = entries.find(|&at| number(at, 2) == Some(Tag::PhotometricInterpretation.to_u16().into()))?;
    let mut copy = bytes.to_vec();
    *copy.get_mut(entry + 8..entry + 12)?.iter_mut().find(|byte| u16::from(**byte) == PALETTE)? = 1;
    Some(copy)
}

/// The full-range BT.601 of JPEG, which is TIFF's default too.
fn from_ycbcr([luma, blue, red]: [u8; 3]) -> [u8; 3] {
    let (luma, blue, red) = (f32::from(luma), f32::from(blue) - 128.0, f32::from(red) - 128.0);
    [1.402 * red, -0.344136 * blue - 0.714136 * red, 1.772 * blue].map(|chroma| (luma + chroma + 0.5) as u8)
}

fn from_cmyk([cyan, magenta, yellow, black]: [u8; 4]) -> [u8; 4] {
    let left = |ink: u8| ((u32::from(!ink) * u32::from(!black) + 127) / 255) as u8;
    [left(cyan), left(magenta), left(yellow), 255]
}
