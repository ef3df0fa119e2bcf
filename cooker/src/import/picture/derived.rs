//! Images that are worked out from files, where a source keeps its maps otherwise than a pack does.
//!
//! An importer only writes the recipe. The pass that cooks the image follows it, within the image budget and the cache.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use super::file::{self, Measure};
use super::{Decoded, bump, decode};
use crate::diagnostic::{Diagnostic, Kind, Result};

#[derive(Clone, Debug)]
pub struct Recipe {
    /// There is at least one.
    pub layers: Vec<Layer>,
    pub method: Method,
    /// If there is none, a layer that cannot be read is an error.
    pub fallback: Option<Fallback>,
}

#[derive(Clone, Debug)]
pub struct Layer {
    /// A regular file that exists, is inside the root and is already among the files read; or only a name, if it is embedded.
    pub path: PathBuf,
    /// Its bytes, if they lie in the document.
    pub embedded: Option<Arc<[u8]>>,
    /// Where the document names it.
    pub place: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// Where red, green, blue and alpha come from. A channel with no source is 255.
    Channels([Option<Source>; 4]),
    /// A normal map from the only layer. That holds heights in the channel `heights`, or else is judged by its colours.
    Bump { heights: Option<Pick>, repeats: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub layer: usize,
    pub pick: Pick,
    pub is_inverted: bool,
}

/// A way to take one number from a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pick {
    Red,
    Green,
    Blue,
    Luma,
    /// Alpha if any texel is not opaque, else luma.
    Matte,
}

/// What becomes of a map that the model can do without, if it cannot be read.
#[derive(Clone, Copy, Debug)]
pub struct Fallback {
    /// The kind of the warning or the note.
    pub kind: Kind,
    /// The texel that gives the material its look without the map.
    pub texel: [u8; 4],
}

impl Layer {
    /// Puts this layer's file and place to a fault that was found in it.
    pub fn blame(&self, cause: Diagnostic) -> Diagnostic {
        Diagnostic { place: self.place.clone(), ..cause.in_file(&self.path) }
    }

    /// Shows `look` its bytes, as [`file::inspect`] does.
    pub fn inspect<T>(&self, measure: Measure, look: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let looked = match &self.embedded {
            Some(bytes) => look(bytes),
            None => file::inspect(&self.path, measure, look),
        };
        looked.map_err(|cause| self.blame(cause))
    }

    pub fn read(&self) -> Result<Cow<'_, [u8]>> {
        let from_file = || file::read(&self.path).map(Cow::Owned).map_err(|cause| self.blame(cause));
        self.embedded.as_deref().map_or_else(from_file, |bytes| Ok(bytes.into()))
    }
}

/// The size of what is derived from layers of these sizes.
pub fn size_for(layers: impl IntoIterator<Item = [u32; 2]>) -> [u32; 2] {
    layers.into_iter().max_by_key(|&[width, height]| u64::from(width) * u64::from(height)).unwrap_or([1; 2])
}

impl Recipe {
    /// `files` has the bytes of each layer. One layer is decoded at a time.
    pub fn follow(&self, files: &[impl AsRef<[u8]>], is_color: bool) -> Result<Decoded> {
        let layer = |index: usize, is_color| {
            decode(files[index].as_ref(), is_color).map_err(|cause| self.layers[index].blame(cause))
        };
        let sources = match self.method {
            Method::Bump { heights, repeats } => return bump::to_normals(layer(0, false)?, heights, repeats),
            Method::Channels(sources) => sources,
        };
        let sizes = self
            .layers
            .iter()
            .zip(files)
            .map(|(layer, bytes)| super::measure(bytes.as_ref()).map_err(|cause| layer.blame(cause)));
        let mut image = Decoded::zeroed(size_for(sizes.collect::<Result<Vec<_>>>()?), 4)?;
        image.bytes.fill(255);
        for index in 0..files.len() {
            let uses =
                || (0..4).filter_map(|channel| Some((channel, sources[channel].filter(|it| it.layer == index)?)));
            let decoded = layer(index, is_color && uses().any(|(channel, _)| channel < 3))?;
            for (channel, source) in uses() {
                let values = stretched(source.pick.values(&decoded), decoded.size, image.size);
                for (texel, value) in image.bytes.as_chunks_mut::<4>().0.iter_mut().zip(values) {
                    texel[channel] = if source.is_inverted { !value } else { value };
                }
            }
        }
        Ok(image)
    }
}

impl Pick {
    /// One value for each texel.
    pub(super) fn values(self, image: &Decoded) -> Vec<u8> {
        let texels = image.bytes.chunks_exact(image.channels);
        let channel = match self {
            Self::Matte if image.alphas().any(|alpha| alpha < 255) => image.channels - 1,
            _ if image.channels < 3 => 0,
            Self::Red => 0,
            Self::Green => 1,
            Self::Blue => 2,
            Self::Luma | Self::Matte => {
                // These are the weights of BT.709, in 256ths.
                let luma =
                    |texel: &[u8]| 54 * u16::from(texel[0]) + 183 * u16::from(texel[1]) + 19 * u16::from(texel[2]);
                return texels.map(|texel| ((luma(texel) + 128) >> 8) as u8).collect();
            }
        };
        texels.map(|texel| texel[channel]).collect()
    }
}

/// Resizes one channel as a linear sampler would magnify it.
fn stretched(values: Vec<u8>, from: [u32; 2], to: [u32; 2]) -> Vec<u8> {
    if from == to {
        return values;
    }
    // For each new texel along an axis, these are the two old ones round it and the share of the second.
    let [columns, rows] = [0, 1].map(|axis| {
        let last = from[axis] as usize - 1;
        let taps = (0..to[axis]).map(|index| {
            let place = ((f64::from(index) + 0.5) * f64::from(from[axis]) / f64::from(to[axis]) - 0.5).max(0.0);
            (place as usize, last.min(place as usize + 1), place.fract() as f32)
        });
        taps.collect::<Vec<_>>()
    });
    let mut resized = Vec::with_capacity(columns.len() * rows.len());
    for (above, below, down) in rows {
        let [above, below] = [above, below].map(|y| &values[y * from[0] as usize..]);
        resized.extend(columns.iter().map(|&(left, right, across)| {
            let mix = |row: &[u8]| f32::from(row[left]) * (1.0 - across) + f32::from(row[right]) * across;
            (mix(above) * (1.0 - down) + mix(below) * down + 0.5) as u8
        }));
    }
    resized
}
