//! EXT_ and KHR_meshopt_compression.

use meshopt::ffi;
use serde::Deserialize;

use crate::diagnostic::{Result, refuse};
use crate::import::gltf::document::repairs::Item;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MeshoptView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Item for MeshoptView {}

impl MeshoptView {
    pub fn decoded_len(&self) -> u64 {
        (self.count as u64).saturating_mul(self.byte_stride as u64)
    }

    /// Returns words, since the decoders write through pointers to 16- and 32-bit numbers. The caller has allowed for
    /// [`Self::decoded_len`].
    pub fn decode(&self, stored: &[u8], place: &str) -> Result<Vec<u32>> {
        let Self { count, byte_stride: stride, mode, filter, .. } = *self;
        let is_allowed = match (mode, filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => stride % 4 == 0 && (4..=256).contains(&stride),
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles, Filter::None) => matches!(stride, 2 | 4) && count % 3 == 0,
            (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
            (Mode::Triangles | Mode::Indices, _) => false,
        };
        let Some(len) = count.checked_mul(stride).filter(|&len| is_allowed && len > 0) else {
            refuse!(
                Invalid,
                place,
                "meshopt mode {mode:?} with filter {filter:?} cannot have {count} items of {stride} bytes"
            );
        };

        let mut words = vec![0_u32; len.div_ceil(4)];
        let destination = words.as_mut_ptr().cast();
        let decoder = match mode {
            Mode::Attributes => ffi::meshopt_decodeVertexBuffer,
            Mode::Triangles => ffi::meshopt_decodeIndexBuffer,
            Mode::Indices => ffi::meshopt_decodeIndexSequence,
        };
        // SAFETY: `destination` is aligned and has room for `count` items of `stride` bytes. `is_allowed` is what the
        // decoders assert of those two, and they keep within `stored` whatever it holds.
        let status = unsafe { decoder(destination, count, stride, stored.as_ptr(), stored.len()) };
        if status != 0 {
            refuse!(Damaged, place, "its meshopt data is damaged, or of a later version");
        }
        let unfilter = match filter {
            Filter::None => return Ok(words),
            Filter::Octahedral => ffi::meshopt_decodeFilterOct,
            Filter::Quaternion => ffi::meshopt_decodeFilterQuat,
            Filter::Exponential => ffi::meshopt_decodeFilterExp,
            Filter::Color => ffi::meshopt_decodeFilterColor,
        };
        // SAFETY: the filter works in place on the same items, and `is_allowed` holds its rule for the stride.
        unsafe { unfilter(destination, count, stride) };
        Ok(words)
    }
}
