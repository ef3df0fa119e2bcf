//! OpenEXR pictures, as linear light. Only skies are read from them.
//!
//! The `exr` crate's blocks are used directly. Its image readers have no grey, and the sizes that it allocates are checked
//! here between reading a block and decompressing it.

use std::collections::HashSet;
use std::io::Cursor;

use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock};
use exr::block::reader::Reader;
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::attribute::{Chromaticities, EnvironmentMap, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData};
use glam::{DMat3, DVec3, Mat3, Vec3};
use half::f16;
use rayon::prelude::*;

use super::{damaged, unless_it_panics};
use crate::diagnostic::{Diagnostic, Kind, Result, quoted, refuse};
use crate::import::limits::check_image_size;

/// This holds 256 rows, the most in any compression, of 16 float channels that are 16384 wide.
const MAX_BLOCK_BYTES: usize = 256 << 20;
/// About this much is decompressed at a time.
const BATCH_BYTES: usize = 128 << 20;
const MAX_BATCH_BLOCKS: usize = 64;

pub fn is_openexr(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x76\x2f\x31\x01")
}

/// A file whose header has been checked, apart from its [size](Self::size).
pub struct Picture<'a> {
    bytes: &'a [u8],
    meta_data: MetaData,
    /// The part that holds the picture.
    part: usize,
    /// The places of red, green and blue among that part's channels. In a grey picture they are the same.
    channels: [usize; 3],
}

impl<'a> Picture<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let meta_data = unless_it_panics(|| Ok(reader(bytes)?.into_meta_data()))?;
        let (part, channels) = find_colors(&meta_data.headers)?;
        let header = &meta_data.headers[part];
        if header.own_attributes.environment_map == Some(EnvironmentMap::Cube) {
            refuse!(Unsupported, "", "it is a cube map; save the panorama as latitude and longitude");
        }
        if matches!(header.compression, Compression::HTJ2K32 | Compression::HTJ2K256) {
            refuse!(Unsupported, "", "its compression, HTJ2K, is not supported; save it with ZIP, PIZ or DWAA");
        }
        Ok(Self { bytes, meta_data, part, channels })
    }

    /// The size of the display window.
    pub fn size(&self) -> [u32; 2] {
        sides(self.header().shared_attributes.display_window.size)
    }

    /// The texels of the display window in rows from the top left, with the primaries of sRGB. Each is finite, and none is
    /// negative. Those that the file lacks are black.
    pub fn decode(&self) -> Result<Vec<Vec3>> {
        let [width, height] = self.size();
        let mut texels = bytemuck::allocation::try_zeroed_vec(width as usize * height as usize).map_err(|()| {
            Diagnostic::new(Kind::Limit, "", format!("there is not enough memory for its {width} x {height} texels"))
        })?;
        check_image_size(sides(self.header().layer_size))?;
        unless_it_panics(std::panic::AssertUnwindSafe(|| self.read_blocks(&mut texels)))?;

        // A sun overflows a half float. The brightest finite value stands in, since any fixed one could drown the sky.
        let finite_peak = |texel: &Vec3| Vec3::select(texel.is_finite_mask(), *texel, Vec3::ZERO).max_element();
        let peak = texels.par_iter().map(finite_peak).reduce(|| 0.0, f32::max);
        let to_srgb = self.header().shared_attributes.chromaticities.and_then(srgb_from);
        let within = |texel: Vec3, most: f32| {
            Vec3::select(texel.is_nan_mask(), Vec3::ZERO, texel).clamp(Vec3::ZERO, Vec3::splat(most))
        };
        texels.par_iter_mut().for_each(|texel| {
            *texel = within(*texel, peak);
            if let Some(to_srgb) = to_srgb {
                *texel = within(to_srgb * *texel, f32::MAX);
            }
        });
        Ok(texels)
    }

    fn header(&self) -> &Header {
        &self.meta_data.headers[self.part]
    }

    fn read_blocks(&self, texels: &mut [Vec3]) -> Result<()> {
        let header = self.header();
        // The offsets of the blocks are in the file, so this also bounds the lists that the crate makes of them.
        if self.meta_data.headers.iter().any(|header| header.chunk_count > self.bytes.len() / 8) {
            return Err(truncated());
        }
        let block_bytes = block_bytes(header);
        if block_bytes > MAX_BLOCK_BYTES {
            let limit = MAX_BLOCK_BYTES >> 20;
            refuse!(
                Limit,
                "",
                "its blocks are over the limit of {limit} MiB; save it with smaller tiles or fewer channels"
            );
        }
        let mut wanted = HashSet::new();
        let chunks = reader(self.bytes)?.filter_chunks(false, |_, _, block| {
            block.layer == self.part && block.level == Vec2(0, 0) && wanted.insert(block)
        });
        let mut chunks = chunks.map_err(describe)?;
        let batch_len = (BATCH_BYTES / block_bytes.max(1)).clamp(1, MAX_BATCH_BLOCKS);
        while chunks.len() > 0 {
            let batch = chunks.by_ref().take(batch_len).collect::<Result<Vec<_>, _>>().map_err(describe)?;
            let blocks: Vec<_> = batch.into_par_iter().map(|chunk| self.decompress(chunk, block_bytes)).collect();
            for block in blocks {
                let block = block?;
                if !wanted.remove(&block.index) {
                    return Err(wrong_offsets());
                }
                self.place(&block, texels);
            }
        }
        Ok(())
    }

    fn decompress(&self, chunk: Chunk, block_bytes: usize) -> Result<UncompressedBlock> {
        let header = self.header();
        let stored = match &chunk.compressed_block {
            CompressedBlock::ScanLine(block) if chunk.layer_index == self.part => &block.compressed_pixels_le,
            CompressedBlock::Tile(block) if chunk.layer_index == self.part => &block.compressed_pixels_le,
            _ => return Err(wrong_offsets()),
        };
        if matches!(header.compression, Compression::DWAA(_) | Compression::DWAB(_)) {
            let tile = header.get_block_data_indices(&chunk.compressed_block).map_err(describe)?;
            let area = header.get_absolute_block_pixel_coordinates(tile).map_err(describe)?.size.area();
            // The decoder allocates what the ten counts after the version ask for. Padding a thin block to 8 x 8 makes them
            // larger than its texels. A block that compression would not shrink is stored plain, and has no counts.
            let mut counts = stored.as_chunks().0.iter().skip(1).take(10).map(|count| u64::from_le_bytes(*count));
            let most = 8 * block_bytes as u64 + 64 * header.channels.bytes_per_pixel as u64 + 1024;
            if stored.len() != area * header.channels.bytes_per_pixel && counts.any(|count| count > most) {
                return Err(damaged("the OpenEXR file is damaged: a block's counts do not match its size"));
            }
        }
        UncompressedBlock::decompress_chunk(chunk, &self.meta_data, false).map_err(describe)
    }

    /// Copies what the block has of the display window.
    fn place(&self, block: &UncompressedBlock, texels: &mut [Vec3]) {
        let (header, [width, height]) = (self.header(), self.size().map(i64::from));
        let (data, display) = (header.own_attributes.layer_position, header.shared_attributes.display_window.position);
        for line in block.lines(&header.channels) {
            let left = line.location.position.x() as i64 + i64::from(data.x()) - i64::from(display.x());
            let y = line.location.position.y() as i64 + i64::from(data.y()) - i64::from(display.y());
            if !(0..height).contains(&y) || left >= width {
                continue;
            }
            let row = &mut texels[(y * width + left.max(0)) as usize..((y + 1) * width) as usize];
            let sample_type = header.channels.list[line.location.channel].sample_type;
            let samples =
                line.value.get((-left).max(0) as usize * sample_type.bytes_per_sample()..).unwrap_or_default();
            for axis in (0..3).filter(|&axis| self.channels[axis] == line.location.channel) {
                match sample_type {
                    SampleType::F16 => fill(row, axis, samples, |bytes| f16::from_ne_bytes(bytes).to_f32()),
                    SampleType::F32 => fill(row, axis, samples, f32::from_ne_bytes),
                    SampleType::U32 => fill(row, axis, samples, |bytes| u32::from_ne_bytes(bytes) as f32),
                }
            }
        }
    }
}

fn fill<const N: usize>(row: &mut [Vec3], axis: usize, samples: &[u8], read: impl Fn([u8; N]) -> f32) {
    row.iter_mut().zip(samples.as_chunks().0).for_each(|(texel, sample)| texel[axis] = read(*sample));
}

fn reader(bytes: &[u8]) -> Result<Reader<Cursor<&[u8]>>> {
    Reader::read_from_buffered(Cursor::new(bytes), false).map_err(describe)
}

fn sides(Vec2(width, height): Vec2<usize>) -> [u32; 2] {
    [width, height].map(|side| side.try_into().unwrap_or(u32::MAX))
}

/// The most that one block decompresses to.
fn block_bytes(header: &Header) -> usize {
    let Vec2(width, height) = match header.blocks {
        BlockDescription::Tiles(tiles) => tiles.tile_size,
        BlockDescription::ScanLines => Vec2(header.layer_size.width(), header.compression.scan_lines_per_block()),
    };
    width.saturating_mul(height).saturating_mul(header.channels.bytes_per_pixel)
}

/// The part and the channels of the picture. Renderers put it in a layer, as in `ViewLayer.Combined.R`, beside others.
fn find_colors(headers: &[Header]) -> Result<(usize, [usize; 3])> {
    let names = |header: &Header| header.channels.list.iter().map(|it| it.name.to_string().to_lowercase()).collect();
    let parts: Vec<Vec<String>> = headers.iter().map(names).collect();
    let in_layer = |part: usize, layer: &str, letters: [char; 3]| {
        let [red, green, blue] =
            letters.map(|letter| parts[part].iter().position(|name| name.strip_suffix(letter) == Some(layer)));
        Some((part, [red?, green?, blue?]))
    };
    let first_layer = |letters: [char; 3], is_wanted: fn(&str) -> bool| {
        parts.iter().enumerate().find_map(|(part, names)| {
            let mut layers = names.iter().filter_map(|name| name.strip_suffix(letters[0]));
            in_layer(part, layers.find(|layer| is_wanted(layer))?, letters)
        })
    };
    let found = first_layer(['r', 'g', 'b'], str::is_empty)
        .or_else(|| first_layer(['r', 'g', 'b'], |layer| layer.ends_with("combined.")))
        .or_else(|| first_layer(['y'; 3], str::is_empty))
        .or_else(|| first_layer(['r', 'g', 'b'], |layer| layer.ends_with('.')))
        .or_else(|| parts.first().filter(|names| names.len() == 1).map(|_| (0, [0; 3])));
    found.ok_or_else(|| {
        let channels = headers.iter().flat_map(|header| &header.channels.list).take(16);
        let names = channels.map(|channel| quoted(&channel.name.to_string())).collect::<Vec<_>>().join(", ");
        Diagnostic::new(Kind::Unsupported, "", format!("it has neither R, G and B nor Y among its channels: {names}"))
    })
}

/// The change from these primaries, such as those of ACES, with Bradford's adaptation of the white. There is none from
/// sRGB's own, or from primaries that span no colours.
fn srgb_from(Chromaticities { red, green, blue, white }: Chromaticities) -> Option<Mat3> {
    const SRGB: [[f32; 2]; 4] = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], [0.3127, 0.329]];
    const BRADFORD: DMat3 =
        DMat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);
    // The responses of the cones to each primary, where white gives 1 in each.
    let cones_from = |points: [[f32; 2]; 4]| {
        let [red, green, blue, white] =
            points.map(|[x, y]| BRADFORD * DVec3::new(x.into(), y.into(), 1.0 - f64::from(x) - f64::from(y)));
        let primaries = DMat3::from_cols(red / white, green / white, blue / white);
        Some(primaries * DMat3::from_diagonal(primaries.try_inverse()? * DVec3::ONE))
    };
    let own = cones_from([red, green, blue, white].map(|Vec2(x, y)| [x, y]))?;
    let change = (cones_from(SRGB)?.inverse() * own).as_mat3();
    (change.is_finite() && !change.abs_diff_eq(Mat3::IDENTITY, 1e-3)).then_some(change)
}

fn truncated() -> Diagnostic {
    damaged("the OpenEXR file is truncated; copy or export it again")
}

fn wrong_offsets() -> Diagnostic {
    damaged("the OpenEXR file is damaged: its table of blocks is wrong; export it again")
}

fn describe(error: exr::error::Error) -> Diagnostic {
    use exr::error::Error;
    match error {
        Error::NotSupported(cause) => {
            let message = format!(
                "the OpenEXR file uses what is not supported ({cause}); save it as flat RGB with ZIP, PIZ or DWAA"
            );
            Diagnostic::new(Kind::Unsupported, "", message)
        }
        // The crate has no other sign of a file that ends early. Reading from memory fails in no other way.
        Error::Invalid(cause) if cause == "reference to missing bytes" => truncated(),
        Error::Io(_) => truncated(),
        error => damaged(format!("the OpenEXR file is damaged ({error}); export it again")),
    }
}
