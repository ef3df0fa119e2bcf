//! From a plane to blocks of ASTC, with Arm's encoder.

use std::sync::{Mutex, PoisonError};

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle};
use firepack::ImageFormat;
use rayon::prelude::*;

use super::plane::{Plane, TEXELS_PER_TASK};
use super::roles::{Alpha, Role};

#[derive(Clone, Copy, PartialEq)]
pub struct Astc {
    pub format: ImageFormat,
    holds_normals: bool,
    is_best: bool,
}

/// An encoder's tables take longer to fill than a small image takes to encode, so idle ones are kept.
static IDLE: Mutex<Vec<(Astc, Context)>> = Mutex::new(Vec::new());

impl Astc {
    /// Without a `block_side`, each role gets the one at which its errors are about as hard to see as the others'.
    pub fn new(role: Role, block_side: Option<u32>, is_best: bool, is_portable: bool) -> Self {
        let [fast, best] = match role {
            Role::Color(Alpha::Unread) => [6, 4],
            Role::Color(_) | Role::Normal => [5, 4],
            Role::Data(channels) if channels.bits().count_ones() == 1 => [8, 6],
            Role::Data(_) => [6, 5],
        };
        let side = block_side.unwrap_or(if is_best { best } else { fast }).clamp(4, 12);
        let format = (4..=side).rev().find_map(|side| ImageFormat::astc(side, matches!(role, Role::Color(_))));
        // The encoder's way with normals needs them in red and alpha.
        let holds_normals = role == Role::Normal && !is_portable;
        Self { format: format.expect("there are blocks of 4 x 4"), holds_normals, is_best }
    }

    /// One channel is stored as grey. A second goes to alpha, which has ends and can have weights of its own.
    pub fn store<const N: usize>(self, plane: &Plane<N>, out: &mut [u8]) {
        let side = self.format.block_side() as usize;
        let block_rows = TEXELS_PER_TASK.div_ceil(plane.width * side);
        let strips = plane.texels.par_chunks(plane.width * side * block_rows);
        let outs = out.par_chunks_mut(plane.width.div_ceil(side) * 16 * block_rows);
        strips.zip(outs).with_max_len(1).for_each(|(strip, out)| {
            let widen = |texel: &[u8; N]| match texel[..] {
                [red, green, blue, alpha] => [red, green, blue, alpha],
                [first, second] => [first, first, first, second],
                _ => [texel[0], texel[0], texel[0], 255],
            };
            self.encode(&mut strip.iter().map(widen).collect::<Vec<_>>(), plane.width, out);
        });
    }

    fn encode(self, texels: &mut [[u8; 4]], width: usize, out: &mut [u8]) {
        let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().extract_if(.., |(settings, _)| *settings == self).next();
        let mut encoder = found.map_or_else(|| self.encoder(), |(_, encoder)| encoder);
        let mut slices = [texels.as_mut_ptr().cast()];
        let mut image = astcenc_image {
            dim_x: width as u32,
            dim_y: (texels.len() / width) as u32,
            dim_z: 1,
            data_type: astcenc_type_ASTCENC_TYPE_U8,
            data: slices.as_mut_ptr(),
        };
        encoder.compress(&mut image, Swizzle::IDENTITY, out).expect("there is room for the strip's blocks");
        let mut idle = idle();
        idle.push((self, encoder));
        if idle.len() > 4 * rayon::current_num_threads() {
            idle.remove(0);
        }
    }

    fn encoder(self) -> Context {
        let profile = if self.format.is_srgb() { Profile::LdrSrgb } else { Profile::Ldr };
        let (side, preset) = (self.format.block_side(), if self.is_best { Preset::Medium } else { Preset::Fast });
        // An encoder that never decodes needs only the tables of the block modes that it tries.
        let flags = Flags::SELF_DECOMPRESS_ONLY | if self.holds_normals { Flags::MAP_NORMAL } else { Flags::empty() };
        let config = ctt_astcenc::config_init(profile, side, side, 1, preset, flags).expect("the block size is ASTC's");
        Context::new(&config).expect("the settings are the encoder's own")
    }
}
