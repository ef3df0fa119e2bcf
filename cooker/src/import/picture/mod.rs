//! From an encoded image, known by its bytes, to 8-bit texels. Colour and orientation metadata are ignored, as glTF asks.
//!
//! An error here has no place. Its message follows the image's name in a sentence that the caller makes.

mod bump;
mod dds;
pub mod derived;
pub mod file;
mod ktx2;
pub mod openexr;
mod samples;
#[cfg(test)]
mod tests;
mod tiff;
mod vk_format;

use std::io::Cursor;
use std::panic::{UnwindSafe, catch_unwind};

use image::{ColorType, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::limits::{check_image_size, decoder_limits};
use crate::diagnostic::{Diagnostic, Kind, Result, refuse};

/// The extensions that image files go by. They only tell that a file is an image, since the bytes tell the format.
pub const EXTENSIONS: [&str; 11] = ["png", "jpg", "jpeg", "webp", "ktx2", "dds", "tga", "bmp", "gif", "tif", "tiff"];

/// The texels in rows from the top. Each is grey, grey and alpha, RGB or RGBA.
pub struct Decoded {
    pub size: [u32; 2],
    pub channels: usize,
    pub bytes: Vec<u8>,
}

impl Decoded {
    /// The alpha of each texel. There are none if the image has no such channel.
    pub fn alphas(&self) -> impl Iterator<Item = u8> {
        let bytes = if self.channels.is_multiple_of(2) { &self.bytes[..] } else { &[] };
        bytes.chunks_exact(self.channels).map(|texel| texel[texel.len() - 1])
    }

    /// The memory is asked for in a way that can fail, since a small file can state a large size.
    fn zeroed(size: [u32; 2], channels: usize) -> Result<Self> {
        Ok(Self { size, channels, bytes: zeroed_bytes(size, channels)? })
    }
}

fn zeroed_bytes([width, height]: [u32; 2], bytes_per_texel: usize) -> Result<Vec<u8>> {
    let byte_len = (width as usize * height as usize).checked_mul(bytes_per_texel).ok_or(());
    byte_len.and_then(bytemuck::allocation::try_zeroed_vec).map_err(|()| {
        Diagnostic::new(Kind::Limit, "", format!("there is not enough memory for its {width} x {height} texels"))
    })
}

/// The size that the header states, if it is within the limits.
pub fn measure(bytes: &[u8]) -> Result<[u32; 2]> {
    unless_it_panics(|| match bytes {
        _ if ktx2::is_ktx2(bytes) => ktx2::measure(bytes),
        _ if dds::is_dds(bytes) => dds::measure(bytes),
        _ if tiff::is_tiff(bytes) => tiff::measure(bytes),
        _ => within_limits(open(bytes)?.dimensions().into()),
    })
}

/// Returns false if the header rules out an alpha channel.
pub fn may_have_alpha(bytes: &[u8]) -> Result<bool> {
    unless_it_panics(|| match bytes {
        _ if ktx2::is_ktx2(bytes) => Ok(true),
        _ if dds::is_dds(bytes) => dds::may_have_alpha(bytes),
        _ if tiff::is_tiff(bytes) => tiff::may_have_alpha(bytes),
        _ => Ok(open(bytes)?.color_type().has_alpha()),
    })
}

/// Floats are linear light, so they are encoded as sRGB if the image `is_color`. Integers are taken as they are.
///
/// It works on the calling thread alone, so it is safe to call under a lock.
pub fn decode(bytes: &[u8], is_color: bool) -> Result<Decoded> {
    unless_it_panics(|| decode_any(bytes, is_color))
}

/// The decoders are other people's, and trust some damaged files. The faults that are known to make one panic are refused
/// before it meets them, except a run length that wraps in the KTX2 transcoder, which panics only with overflow checks.
fn unless_it_panics<T>(read: impl FnOnce() -> Result<T> + UnwindSafe) -> Result<T> {
    catch_unwind(read).unwrap_or_else(|_| Err(damaged("it is damaged, and stopped its decoder; export it again")))
}

fn decode_any(bytes: &[u8], is_color: bool) -> Result<Decoded> {
    if ktx2::is_ktx2(bytes) {
        return ktx2::decode(bytes, is_color);
    }
    if dds::is_dds(bytes) {
        return dds::decode(bytes, is_color);
    }
    if tiff::is_tiff(bytes) {
        return tiff::decode(bytes, is_color);
    }
    let decoded = decode_common(bytes)?;
    if jpeg_lacks_its_end(bytes) {
        // The decoder fills in what is missing without a word. If other bytes at the end give another picture, more is
        // missing than the end marker, which some writers leave out.
        let padded = [bytes, &[0x55; 256], b"\xff\xd9"].concat();
        if !decode_common(&padded).is_ok_and(|other| other.bytes == decoded.bytes) {
            return Err(damaged("the JPEG is truncated; copy or export it again"));
        }
    }
    Ok(decoded)
}

fn damaged(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Kind::Damaged, "", message)
}

/// Checks for the faults that an image file of any format can have.
pub fn check_is_present(bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        Err(damaged("the file is empty"))
    } else if bytes.starts_with(b"version https://git-lfs") {
        Err(damaged("it is a Git LFS pointer, not the image; run `git lfs pull`"))
    } else {
        Ok(())
    }
}

fn within_limits(size @ [width, height]: [u32; 2]) -> Result<[u32; 2]> {
    if width == 0 || height == 0 {
        refuse!(Invalid, "", "it is {width} x {height}, which is no picture");
    }
    check_image_size(size).map(|()| size)
}

fn format_of(bytes: &[u8]) -> Result<ImageFormat> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tga, WebP};
    const MEND: &str = "save it as PNG, JPEG, WebP, TIFF, DDS or KTX2";
    check_is_present(bytes)?;
    // TGA has no signature: only a colour map flag, one of six image types and a usual depth.
    if matches!(bytes.get(..18), Some([_, 0 | 1, 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32, _])) {
        return Ok(Tga);
    }
    match image::guess_format(bytes) {
        Ok(format @ (Png | Jpeg | WebP | Gif | Bmp)) => Ok(format),
        Ok(other) => {
            refuse!(
                Unsupported,
                "",
                "{} images are not supported as textures; {MEND}",
                format!("{other:?}").to_uppercase()
            )
        }
        Err(_) => refuse!(Unsupported, "", "its bytes are of no known image format; {MEND}"),
    }
}

fn open(bytes: &[u8]) -> Result<impl ImageDecoder> {
    check_png_palette(bytes)?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format_of(bytes)?);
    reader.limits(decoder_limits(reader.format()));
    reader.into_decoder().map_err(describe)
}

pub fn describe(error: ImageError) -> Diagnostic {
    match error {
        ImageError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            damaged("it is truncated; copy or export it again")
        }
        error => damaged(error.to_string().trim_end()),
    }
}

fn decode_common(bytes: &[u8]) -> Result<Decoded> {
    let decoder = open(bytes)?;
    let size = within_limits(decoder.dimensions().into())?;
    let color = decoder.color_type();
    let mut bytes = zeroed_bytes(size, color.bytes_per_pixel().into())?;
    decoder.read_image(&mut bytes).map_err(describe)?;
    match color {
        ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => {}
        ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16 => {
            let sample_count = bytes.len() / 2;
            for index in 0..sample_count {
                let wide = u16::from_ne_bytes([bytes[index * 2], bytes[index * 2 + 1]]);
                bytes[index] = samples::from_u16(wide);
            }
            bytes.truncate(sample_count);
            bytes.shrink_to_fit();
        }
        other => refuse!(Unsupported, "", "{other:?} texels are not supported; save it with 8 or 16 bits a channel"),
    }
    Ok(Decoded { size, channels: color.channel_count().into(), bytes })
}

/// The PNG decoder panics on a palette that is not up to 256 whole colours. Only an indexed picture reads its palette.
fn check_png_palette(bytes: &[u8]) -> Result<()> {
    const INDEXED: u8 = 3;
    let Some(mut rest) = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n").filter(|_| bytes.get(25) == Some(&INDEXED)) else {
        return Ok(());
    };
    while let [len, kind, ..] = rest.as_chunks().0 {
        let len = u32::from_be_bytes(*len) as usize;
        if kind == b"PLTE" && (!len.is_multiple_of(3) || len > 768) {
            refuse!(Damaged, "", "the PNG is damaged: its palette has {len} bytes; export it again");
        }
        rest = rest.get(len.saturating_add(12)..).filter(|_| kind != b"IDAT").unwrap_or_default();
    }
    Ok(())
}

/// Whether it is a JPEG with no end marker after its first scan starts. A thumbnail's marker comes before that.
fn jpeg_lacks_its_end(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(b"\xff\xd8") else { return false };
    while let [0xff, marker, high, low, ..] = *rest
        && marker != 0xda
    {
        let skipped = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(skipped..).unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == b"\xff\xd9")
}
