//! Bump maps, which some tools fill with heights and others with normals.

use glam::Vec3;

use super::Decoded;
use super::derived::Pick;
use super::samples::from_signed;
use crate::diagnostic::Result;

/// `heights` is the channel to read, if the image is known to hold them.
pub fn to_normals(image: Decoded, heights: Option<Pick>, repeats: bool) -> Result<Decoded> {
    if heights.is_none() && holds_normals(&image) {
        return Ok(image);
    }
    let (size, heights) = (image.size, heights.unwrap_or(Pick::Luma).values(&image));
    drop(image);
    from_heights(&heights, size, repeats)
}

/// Heights are grey, but for the noise of compression. Artists also pass off a colour map as heights, so the colours must be
/// those of normals too: mostly facing outwards, or with no blue at all where only x and y were saved.
fn holds_normals(image: &Decoded) -> bool {
    const GREY_SPREAD: u8 = 16;
    /// This is the blue of a normal that leans by 60 degrees.
    const STEEP_BLUE: u8 = 192;
    if image.channels < 3 {
        return false;
    }
    let (mut colored, mut outward) = (0, 0);
    let texels = image.bytes.chunks_exact(image.channels);
    for texel in texels.clone() {
        let [red, green, blue] = [texel[0], texel[1], texel[2]];
        if red.max(green).max(blue) - red.min(green).min(blue) > GREY_SPREAD {
            colored += 1;
            outward += usize::from(blue >= STEEP_BLUE || blue == 0);
        }
    }
    // A baked atlas can be mostly black or grey padding.
    colored * 20 >= texels.len() && outward * 2 >= colored
}

fn from_heights(heights: &[u8], size: [u32; 2], repeats: bool) -> Result<Decoded> {
    let [width, height] = size.map(|side| side as usize);
    // No format says how high white is. A share of the side makes a map look alike at every resolution, and the floor keeps
    // a small one from looking flat. The unit is a texel.
    let white = (width.max(height) as f32 / 128.0).max(4.0);
    // The texels on either side of one, and what turns the difference of their bytes into a slope.
    let around = |index: usize, count: usize| match repeats {
        true => ((index + count - 1) % count, (index + 1) % count, white / 255.0 / 2.0),
        false => {
            let (before, after) = (index.saturating_sub(1), (index + 1).min(count - 1));
            (before, after, white / 255.0 / (after - before).max(1) as f32)
        }
    };
    let columns: Vec<_> = (0..width).map(|x| around(x, width)).collect();
    let mut normals = Decoded::zeroed(size, 3)?;
    for (y, out) in normals.bytes.as_chunks_mut().0.chunks_mut(width).enumerate() {
        let (above, below, scale_y) = around(y, height);
        let [above, row, below] = [above, y, below].map(|y| &heights[y * width..][..width]);
        for (x, (texel, &(left, right, scale_x))) in out.iter_mut().zip(&columns).enumerate() {
            // A normal leans away from the higher side, and a normal map's y points up the picture.
            let lean_x = (f32::from(row[left]) - f32::from(row[right])) * scale_x;
            let lean_y = (f32::from(below[x]) - f32::from(above[x])) * scale_y;
            *texel = Vec3::new(lean_x, lean_y, 1.0).normalize().to_array().map(from_signed);
        }
    }
    Ok(normals)
}
