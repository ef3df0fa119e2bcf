//! Decoding blocks of texels, for a device that cannot sample them and for tools.

use rayon::prelude::*;

use crate::{Image, ImageFormat, Level};

impl Image<'_> {
    /// The stored channels of one of its [levels](crate::ImageLayout::levels), face after face, before the swizzle and
    /// without decoding sRGB. A colour that the format lacks is 0, an alpha is 255, and light above 1 is clamped.
    ///
    /// # Panics
    /// If the image fails validation, or the level is not one of its own.
    pub fn decode_level(&self, level: &Level) -> Vec<[u8; 4]> {
        let (format, stored) = (self.layout.format, &self.texels[level.bytes.clone()]);
        let (width, height, side) = (level.width as usize, level.height as usize, format.block_side() as usize);
        if side == 1 {
            let convert = if format == ImageFormat::Rgb9e5 { from_shared_exponent } else { std::convert::identity };
            return stored.as_chunks().0.iter().copied().map(convert).collect();
        }
        let (block_bytes, mut texels) =
            (format.block_bytes() as usize, vec![[0; 4]; width * height * self.layout.shape.faces() as usize]);
        let row_bytes = width.div_ceil(side) * block_bytes;
        for (face, stored) in texels.chunks_mut(width * height).zip(stored.chunks(row_bytes * height.div_ceil(side))) {
            face.par_chunks_mut(width * side).zip(stored.par_chunks(row_bytes)).for_each(|(rows, blocks)| {
                let mut decoded = vec![[0, 0, 0, 255]; side * side];
                for (column, block) in blocks.chunks(block_bytes).enumerate() {
                    decode_block(format, block, &mut decoded);
                    for (row, line) in rows.chunks_mut(width).zip(decoded.chunks(side)) {
                        row[column * side..].iter_mut().zip(line).for_each(|(to, from)| *to = *from);
                    }
                }
            });
        }
        texels
    }
}

fn decode_block(format: ImageFormat, block: &[u8], texels: &mut [[u8; 4]]) {
    match format {
        // A block of BC5 is two blocks of BC4, one for each channel.
        ImageFormat::Bc4 | ImageFormat::Bc5 => {
            for (channel, half) in block.chunks(8).enumerate() {
                let mut values = [0; 16];
                bcdec_rs::bc4(half, &mut values, 4, false);
                texels.iter_mut().zip(values).for_each(|(texel, value)| texel[channel] = value);
            }
        }
        ImageFormat::Bc7 | ImageFormat::Bc7Srgb => bcdec_rs::bc7(block, texels.as_flattened_mut(), 16),
        // A block that ASTC forbids comes out magenta, as it does on a device.
        _ => {
            let (side, block) = (format.block_side(), &block.as_chunks().0[0]);
            let footprint = astc_decode::Footprint::new(side, side);
            astc_decode::astc_decode_block(block, footprint, |x, y, texel| texels[(y * side + x) as usize] = texel);
        }
    }
}

fn from_shared_exponent(bytes: [u8; 4]) -> [u8; 4] {
    let word = u32::from_le_bytes(bytes);
    let scale = 2.0_f32.powi((word >> 27) as i32 - 24) * 255.0;
    let [red, green, blue] = [0, 9, 18].map(|shift| ((word >> shift & 511) as f32 * scale).round() as u8);
    [red, green, blue, 255]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ImageLayout;

    #[test]
    fn any_bits_decode_in_every_format() {
        let mut random = fastrand::Rng::with_seed(1);
        for &format in ImageFormat::ALL {
            let layout = ImageLayout::new(1001, 603, format);
            let image = Image::new("", layout, (0..layout.byte_len()).map(|_| random.u8(..)).collect::<Vec<_>>());
            assert_eq!(image.decode_level(&layout.levels().next().unwrap()).len(), 1001 * 603);
        }
    }

    #[test]
    fn astc_blocks_land_in_their_places() {
        // These are blocks of one colour, whose channels are the last four `u16`s.
        let solid = |red: u8| [0xfc, 0xfd, 255, 255, 255, 255, 255, 255, red, red, 0, 0, 0, 0, 255, 255];
        let layout = ImageLayout::new(7, 8, ImageFormat::Astc6x6);
        let image = Image::new("", layout, [10, 20, 30, 40].map(solid).concat());
        let texels = image.decode_level(&layout.levels().next().unwrap());
        assert_eq!([5 * 7 + 5, 6, 6 * 7, 55].map(|at| texels[at]), [10, 20, 30, 40].map(|red| [red, 0, 0, 255]));
    }
}
