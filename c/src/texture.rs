//! Images with the way to sample them.

use crate::call::{Getter, item};
use crate::codes::{Coded, coded};
use crate::{firepack_bool, firepack_error, firepack_pack, firepack_status, firepack_string};

/// How neighbouring texels or levels are combined.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_filter {
    /// The nearest one.
    Nearest = 0,
    /// A weighted mean.
    Linear = 1,
}
coded!(Filter => firepack_filter: Nearest Linear);

/// What lies outside the coordinates 0 to 1.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_wrap {
    /// The image again.
    Repeat = 0,
    /// The image again, every other time mirrored.
    Mirror = 1,
    /// The texels at the edge.
    Clamp = 2,
}
coded!(Wrap => firepack_wrap: Repeat Mirror Clamp);

/// A flat image with its sampler.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_texture {
    /// The name.
    pub name: firepack_string,
    /// The texels.
    pub image: u32,
    /// Where a texel covers more than a pixel.
    pub mag_filter: firepack_filter,
    /// Where it covers less.
    pub min_filter: firepack_filter,
    /// If not, only the largest level is read.
    pub uses_mips: firepack_bool,
    /// Between levels.
    pub mip_filter: firepack_filter,
    /// Along u.
    pub wrap_u: firepack_wrap,
    /// Along v.
    pub wrap_v: firepack_wrap,
    /// Zero. It stands where the compiler would put padding.
    pub reserved: u32,
}

/// Describes a texture.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_texture(
    pack: *const firepack_pack,
    texture: usize,
    out: *mut firepack_texture,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let texture = item("texture", &pack.assets().textures, texture)?;
        let sampler = texture.sampler;
        Ok(firepack_texture {
            name: firepack_string::of(&texture.name),
            image: texture.image.0,
            mag_filter: sampler.magnify.code()?,
            min_filter: sampler.minify.code()?,
            uses_mips: sampler.mip.is_some().into(),
            mip_filter: sampler.mip.map_or(Ok(firepack_filter::Nearest), Coded::code)?,
            wrap_u: sampler.wrap[0].code()?,
            wrap_v: sampler.wrap[1].code()?,
            reserved: 0,
        })
    })
}
