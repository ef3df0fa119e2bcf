//! Images, as the GPU wants them.

use firepack::{Image, Level};

use crate::call::{Getter, PackCall, item, out_of_range};
use crate::codes::{Coded, coded};
use crate::pointers::{Output, view};
use crate::status::Result;
use crate::{firepack_bool, firepack_error, firepack_pack, firepack_status, firepack_string};

/// How texels are stored.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_format {
    /// Four linear bytes.
    Rgba8 = 0,
    /// sRGB colour and linear alpha, a byte each.
    Rgba8Srgb = 1,
    /// One linear channel, 8 bytes a block of 4 x 4.
    Bc4 = 2,
    /// Two linear channels, 16 bytes a block.
    Bc5 = 3,
    /// Four linear channels, 16 bytes a block.
    Bc7 = 4,
    /// sRGB colour and linear alpha, 16 bytes a block.
    Bc7Srgb = 5,
    /// Linear light up to 65408 in 32 bits: 9 each of red (lowest), green and blue, then a shared exponent.
    Rgb9e5 = 6,
    /// Four linear channels, 16 bytes a block of 4 x 4.
    Astc4x4 = 7,
    /// sRGB colour and linear alpha, 16 bytes a block of 4 x 4.
    Astc4x4Srgb = 8,
    /// Four linear channels, 16 bytes a block of 5 x 5.
    Astc5x5 = 9,
    /// sRGB colour and linear alpha, 16 bytes a block of 5 x 5.
    Astc5x5Srgb = 10,
    /// Four linear channels, 16 bytes a block of 6 x 6.
    Astc6x6 = 11,
    /// sRGB colour and linear alpha, 16 bytes a block of 6 x 6.
    Astc6x6Srgb = 12,
    /// Four linear channels, 16 bytes a block of 8 x 8.
    Astc8x8 = 13,
    /// sRGB colour and linear alpha, 16 bytes a block of 8 x 8.
    Astc8x8Srgb = 14,
    /// Four linear channels, 16 bytes a block of 10 x 10.
    Astc10x10 = 15,
    /// sRGB colour and linear alpha, 16 bytes a block of 10 x 10.
    Astc10x10Srgb = 16,
    /// Four linear channels, 16 bytes a block of 12 x 12.
    Astc12x12 = 17,
    /// sRGB colour and linear alpha, 16 bytes a block of 12 x 12.
    Astc12x12Srgb = 18,
}
coded! {
    ImageFormat => firepack_format:
    Rgba8 Rgba8Srgb Bc4 Bc5 Bc7 Bc7Srgb Rgb9e5 Astc4x4 Astc4x4Srgb Astc5x5 Astc5x5Srgb Astc6x6 Astc6x6Srgb Astc8x8
    Astc8x8Srgb Astc10x10 Astc10x10Srgb Astc12x12 Astc12x12Srgb
}

/// How many pictures each level of an image holds.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_shape {
    /// One.
    Flat = 0,
    /// Six square faces: +X, -X, +Y, -Y, +Z, -Z, laid out as Vulkan and Direct3D do, and looked up by world direction.
    Cube = 1,
}
coded!(ImageShape => firepack_shape: Flat Cube);

/// Where one channel of a sample comes from.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_channel {
    /// The stored red.
    Red = 0,
    /// The stored green.
    Green = 1,
    /// The stored blue.
    Blue = 2,
    /// The stored alpha.
    Alpha = 3,
    /// Always 0.
    Zero = 4,
    /// Always 1.
    One = 5,
}
coded!(Channel => firepack_channel: Red Green Blue Alpha Zero One);

/// Texels with their layout.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_image {
    /// The name.
    pub name: firepack_string,
    /// The format's name, such as "bc7-srgb".
    pub format_name: firepack_string,
    /// For a shared image, the way from this pack's folder to the pack that holds it, or else empty.
    pub shared_path: firepack_string,
    /// All levels, largest first, with nothing between them.
    pub texels: *const u8,
    /// The length of `texels`.
    pub byte_count: usize,
    /// For `firepack_get_level`.
    pub level_count: usize,
    /// Of the largest level, in texels. It need not be a whole number of blocks.
    pub width: u32,
    /// Of the largest level, in texels.
    pub height: u32,
    /// How texels are stored.
    pub format: firepack_format,
    /// Flat or a cube.
    pub shape: firepack_shape,
    /// 1 or 6.
    pub face_count: u32,
    /// The texels along each side of a block, which is 1 for a format without blocks.
    pub block_side: u32,
    /// The bytes of one block.
    pub block_bytes: u32,
    /// Whether sampling decodes the sRGB curve.
    pub is_srgb: firepack_bool,
    /// The source of a sample's red, green, blue and alpha. Apply it, since BC4 and BC5 hold whichever channels a slot reads.
    pub swizzle: [firepack_channel; 4],
}

/// Describes an image.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_image(
    pack: *const firepack_pack,
    image: usize,
    out: *mut firepack_image,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let shared = &pack.opened().shared_images;
        let path = shared.binary_search_by_key(&image, |it| it.image.index()).map_or("", |at| &shared[at].path);
        describe_image(item("image", &pack.assets().images, image)?, path)
    })
}

pub(crate) fn describe_image(image: &Image<'_>, shared_path: &str) -> Result<firepack_image> {
    let layout = image.layout;
    let [red, green, blue, alpha] = layout.swizzle.map(Coded::code);
    Ok(firepack_image {
        name: firepack_string::of(&image.name),
        format_name: firepack_string::of(layout.format.name()),
        shared_path: firepack_string::of(shared_path),
        texels: view(&image.texels),
        byte_count: image.texels.len(),
        level_count: layout.mip_count as usize,
        width: layout.width,
        height: layout.height,
        format: layout.format.code()?,
        shape: layout.shape.code()?,
        face_count: layout.shape.faces(),
        block_side: layout.format.block_side(),
        block_bytes: layout.format.block_bytes(),
        is_srgb: layout.format.is_srgb().into(),
        swizzle: [red?, green?, blue?, alpha?],
    })
}

/// One mip level of an image.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_level {
    /// Face after face, each in rows of whole blocks from the top, with no padding.
    pub texels: *const u8,
    /// The length of `texels`.
    pub byte_count: usize,
    /// From one face to the next.
    pub face_bytes: usize,
    /// From one row of blocks to the next.
    pub row_bytes: usize,
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
}

/// Describes one mip level of an image. Level 0 is the largest.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_level(
    pack: *const firepack_pack,
    image: usize,
    level: usize,
    out: *mut firepack_level,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }
        .fill(|pack| describe_level(item("image", &pack.assets().images, image)?, level))
}

pub(crate) fn describe_level(image: &Image<'_>, level: usize) -> Result<firepack_level> {
    let (Level { width, height, bytes, .. }, layout) = (mip_level(image, level)?, image.layout);
    Ok(firepack_level {
        byte_count: bytes.len(),
        face_bytes: bytes.len() / layout.shape.faces() as usize,
        row_bytes: (width.div_ceil(layout.format.block_side()) * layout.format.block_bytes()) as usize,
        texels: view(&image.texels[bytes]),
        width,
        height,
    })
}

fn mip_level(image: &Image<'_>, level: usize) -> Result<Level> {
    image.layout.levels().nth(level).ok_or_else(|| out_of_range("level", level, image.layout.mip_count as usize))
}

/// Decodes one level of an image, for a device that cannot sample its format. It writes four bytes for each texel of each
/// face: the stored channels, before the swizzle and without decoding sRGB. A colour that the format lacks is 0, an alpha
/// is 255, and light above 1 is clamped. It uses threads as the pack's `max_threads` says.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_decode_level(
    pack: *const firepack_pack,
    image: usize,
    level: usize,
    out: *mut u8,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| {
        let image = item("image", &pack.assets().images, image)?;
        let level = mip_level(image, level)?;
        let sides = [level.width, level.height, image.layout.shape.faces()];
        let places =
            out.places(sides.into_iter().fold(4, |bytes, side| usize::saturating_mul(bytes, side as usize)))?;
        places.write_copy_of_slice(pack.threads.run(|| image.decode_level(&level))?.as_flattened());
        Ok(())
    })
}

/// Writes the 16 bytes of the XXH3-128 of an image's layout and texels, most significant first. Images that differ only in
/// name have the same, in any pack, so it tells whether one is on the device already.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_hash_image(
    pack: *const firepack_pack,
    image: usize,
    out: *mut u8,
    count: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    let (call, mut out) = unsafe { (PackCall::new(pack, error), Output::new("out", out, count)) };
    call.run(|pack| out.copy_from(&item("image", &pack.assets().images, image)?.content_hash().to_be_bytes()))
}
