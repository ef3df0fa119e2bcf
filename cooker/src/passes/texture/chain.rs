//! Making each level of a texture from the one before.

use firepack::{Image, ImageLayout};
use rayon::prelude::*;

use super::plane::{Plane, TEXELS_PER_TASK};
use super::space::Space;
use crate::import::picture::Decoded;

/// `store` is given a plane, whether that was filtered, and its place in the image. A filtered plane is a whole level;
/// the source itself comes in strips, unless `needs_whole_levels`.
pub fn chain<const N: usize>(
    image: Decoded,
    convert: impl Fn([u8; 4]) -> [u8; N] + Sync,
    (layout, needs_whole_levels): (ImageLayout, bool),
    space: &impl Space<N>,
    store: impl Fn(&Plane<N>, bool, &mut [u8]) + Sync,
) -> Image<'static> {
    let (width, height) = (layout.width as usize, layout.height as usize);
    let halved = |plane: &Plane<N>| plane.shrunk((plane.width / 2).max(1), (plane.height / 2).max(1), space);
    let (mut texels, mut levels) = (vec![0; layout.byte_len()], layout.levels().peekable());
    let is_shrunk = image.size != [layout.width, layout.height];

    // The source is three quarters of the work. Taken a strip at a time it needs no copy, and stays in the core's cache
    // from conversion to compression. A row of the next level must not straddle two strips.
    let (mut plane, mut is_filtered) =
        match levels.next_if(|_| !is_shrunk && !needs_whole_levels && height.is_multiple_of(2)) {
            Some(top) => {
                let (rows, block_side) =
                    ((TEXELS_PER_TASK / width).max(1).next_multiple_of(4), layout.format.block_side() as usize);
                let strip_bytes = top.bytes.len() / height.div_ceil(block_side) * (rows / block_side);
                let mut second = Plane::zeroed((width / 2).max(1), height / 2);
                let strips = texels[top.bytes]
                    .par_chunks_mut(strip_bytes)
                    .zip(second.texels.par_chunks_mut(second.width * rows / 2));
                strips.with_max_len(2).enumerate().for_each(|(index, (out, below))| {
                    let strip = Plane::convert(&image, index * rows..height.min((index + 1) * rows), &convert);
                    store(&strip, false, out);
                    below.copy_from_slice(&halved(&strip).texels);
                });
                (second, true)
            }
            None => {
                let whole = Plane::convert(&image, 0..image.size[1] as usize, &convert);
                (if is_shrunk { whole.shrunk(width, height, space) } else { whole }, is_shrunk)
            }
        };
    drop(image);
    for level in levels {
        plane = rayon::join(|| store(&plane, is_filtered, &mut texels[level.bytes]), || halved(&plane)).1;
        is_filtered = true;
    }
    Image::new("", layout, texels)
}
