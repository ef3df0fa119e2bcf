//! The KTX2 container, with Basis Universal or a Vulkan format in it. Only the largest level is read.
//!
//! `ktx2::Reader` is not used, since it panics on a damaged format descriptor.

use std::io::{self, Read};

use ktx2::{Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme};

use super::vk_format::Coding;
use super::{Decoded, damaged, within_limits};
use crate::diagnostic::{Result, refuse};

pub fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(&ktx2::MAGIC)
}

pub fn measure(bytes: &[u8]) -> Result<[u32; 2]> {
    Ktx2::open(bytes).map(|file| file.size)
}

pub fn decode(bytes: &[u8], is_color: bool) -> Result<Decoded> {
    let file = Ktx2::open(bytes)?;
    let mut image = match file.coding {
        Some(coding) => file.decode_plain(coding, is_color)?,
        None => file.transcode()?,
    };
    if let Some(swizzle) = file.swizzle().filter(|swizzle| *swizzle != [0, 1, 2, 3]) {
        for texel in image.bytes.as_chunks_mut().0 {
            let [red, green, blue, alpha] = *texel;
            *texel = swizzle.map(|from| [red, green, blue, alpha, 0, 255][from]);
        }
    }
    Ok(image)
}

/// A file whose header agrees with its size.
struct Ktx2<'a> {
    bytes: &'a [u8],
    header: Header,
    size: [u32; 2],
    /// This is `None` for Basis Universal.
    coding: Option<Coding>,
    largest_level: &'a [u8],
}

impl<'a> Ktx2<'a> {
    /// The transcoder allocates what a header asks for, so the header is checked first.
    fn open(bytes: &'a [u8]) -> Result<Self> {
        let unparsed = |error: ktx2::ParseError| damaged(format!("the KTX2 file is damaged: {error}"));
        let header = bytes.first_chunk().ok_or(ktx2::ParseError::UnexpectedEnd);
        let header = header.and_then(Header::from_bytes).map_err(unparsed)?;
        let size @ [width, height] = within_limits([header.pixel_width, header.pixel_height])?;
        if width.max(height) > firepack::ImageLayout::MAX_SIDE {
            refuse!(Limit, "", "it is {width} x {height}, and the limit for KTX2 is 16384 a side");
        }
        if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count != 1 {
            refuse!(Unsupported, "", "it is a KTX2 array, cube or volume, and a texture must be one flat image");
        }
        let coding = header.format.and_then(Coding::of);
        if let (Some(format), None) = (header.format, coding) {
            refuse!(Unsupported, "", "the KTX2 format {format:?} is not supported; save it as R8G8B8A8, BC7 or UASTC");
        }

        let entries = bytes[Header::LENGTH..].as_chunks().0.get(..header.level_count.clamp(1, 15) as usize);
        let levels: Vec<_> = entries.into_iter().flatten().map(LevelIndex::from_bytes).collect();
        let data = |level: &LevelIndex| section(bytes, level.byte_offset, level.byte_length);
        let Some(largest_level) = levels.first().and_then(data).filter(|_| levels.iter().all(|it| data(it).is_some()))
        else {
            refuse!(Damaged, "", "the KTX2 file is truncated; copy or export it again");
        };
        let is_plausible = |(index, level): (usize, &LevelIndex)| {
            let [across, down] = size.map(|side| u64::from((side >> index).max(1).div_ceil(4)));
            level.uncompressed_byte_length <= across * down * 16
        };
        let levels_match = match (coding, header.supercompression_scheme) {
            (None, _) => levels.iter().enumerate().all(is_plausible),
            (Some(coding), None) => largest_level.len() as u64 >= coding.byte_len(size),
            (Some(coding), Some(_)) => levels[0].uncompressed_byte_length >= coding.byte_len(size),
        };
        if header.level_count > 15 || !levels_match {
            refuse!(Damaged, "", "the KTX2 file is damaged: its levels do not match its size");
        }
        Ok(Self { bytes, header, size, coding, largest_level })
    }

    /// A row of blocks is inflated at a time, so that a level of floats is never in memory as a whole.
    fn decode_plain(&self, coding: Coding, is_color: bool) -> Result<Decoded> {
        let unreadable =
            |error: io::Error| damaged(format!("the KTX2 file is damaged: its level cannot be inflated ({error})"));
        let mut level: Box<dyn Read> = match self.header.supercompression_scheme {
            None => Box::new(self.largest_level),
            Some(SupercompressionScheme::ZLIB) => Box::new(flate2::bufread::ZlibDecoder::new(self.largest_level)),
            Some(SupercompressionScheme::Zstandard) => Box::new(
                ruzstd::StreamingDecoder::new(self.largest_level).map_err(io::Error::other).map_err(unreadable)?,
            ),
            Some(other) => {
                refuse!(
                    Unsupported,
                    "",
                    "the KTX2 supercompression {other:?} is not supported for its format; use Zstandard"
                )
            }
        };
        let mut image = Decoded::zeroed(self.size, 4)?;
        let width = self.size[0] as usize;
        let mut blocks = vec![0; coding.byte_len([self.size[0], 1]) as usize];
        for rows in image.bytes.as_chunks_mut().0.chunks_mut(width * coding.block_size()[1]) {
            level.read_exact(&mut blocks).map_err(unreadable)?;
            coding.decode_row(&blocks, width, is_color, rows);
        }
        Ok(image)
    }

    fn transcode(&self) -> Result<Decoded> {
        let mut bytes = basisu::Transcoder::new(self.bytes)
            .and_then(|file| file.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE))
            .map_err(|error| damaged(format!("the KTX2 file is damaged, or is not ETC1S or UASTC ({error:?})")))?;
        if bytes.len() != self.size[0] as usize * self.size[1] as usize * 4 {
            return Err(damaged("the KTX2 file is damaged: its texels do not match its size"));
        }
        let index = self.header.index;
        let descriptor = section(self.bytes, index.dfd_byte_offset.into(), index.dfd_byte_length.into());
        if let Some(green) = descriptor.and_then(place_of_green) {
            bytes.as_chunks_mut().0.iter_mut().for_each(|texel| *texel = [texel[0], texel[green], 0, 255]);
        }
        Ok(Decoded { size: self.size, channels: 4, bytes })
    }

    /// For each channel, the place in `rgba01` of what it is to hold. A value that is not four of those is ignored.
    fn swizzle(&self) -> Option<[usize; 4]> {
        let index = self.header.index;
        let pairs = section(self.bytes, index.kvd_byte_offset.into(), index.kvd_byte_length.into())?;
        let (_, value) = KeyValueDataIterator::new(pairs).find(|(key, _)| *key == "KTXswizzle")?;
        let [red, green, blue, alpha] =
            value.first_chunk()?.map(|letter| b"rgba01".iter().position(|it| *it == letter));
        Some([red?, green?, blue?, alpha?])
    }
}

/// Where the transcoder leaves green, if the format descriptor says that there are only red and green.
pub fn place_of_green(descriptor: &[u8]) -> Option<usize> {
    const ETC1S: u8 = 163;
    const ETC1S_RRR: u8 = 3;
    const ETC1S_GGG: u8 = 4;
    const UASTC: u8 = 166;
    const UASTC_RRRG: u8 = 5;
    const UASTC_RG: u8 = 6;
    // The total size and the block's header take 28 bytes. Each sample takes 16, and names its channel in the fourth.
    let channel = |sample: usize| descriptor.get(28 + sample * 16 + 3).map(|byte| byte & 0xf);
    match (*descriptor.get(12)?, channel(0)?, channel(1)) {
        (ETC1S, ETC1S_RRR, Some(ETC1S_GGG)) | (UASTC, UASTC_RRRG, _) => Some(3),
        (UASTC, UASTC_RG, _) => Some(1),
        _ => None,
    }
}

fn section(bytes: &[u8], offset: u64, byte_len: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(byte_len).ok()?)
}
