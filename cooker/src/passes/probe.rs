//! Reading a source image's bytes, and what they tell before they are decoded.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;

use super::texture;
use crate::cache::Key;
use crate::diagnostic::{Diagnostic, Kind, Result, refuse};
use crate::import::{ImageBytes, SourceImage, picture};

/// This holds the largest image that is allowed, at 8 bits a channel and uncompressed.
const MAX_FILE_BYTES: u64 = 2 << 30;
/// A file beyond this has its header checked before the rest is read.
const LARGE_FILE_BYTES: u64 = 32 << 20;
const HEAD_BYTES: u64 = 1 << 20;

type Measure = fn(&[u8]) -> Result<[u32; 2]>;

/// What a first look at a source tells.
#[derive(Clone, Copy)]
pub struct Probe {
    /// The hash of its bytes, or `None` where a checkerboard stands in.
    pub bytes: Option<Key>,
    pub size: [u32; 2],
}

impl Probe {
    pub const PLACEHOLDER: Self = Self { bytes: None, size: texture::CHECKERBOARD_SIZE };

    pub fn of(source: &SourceImage, measure: Measure) -> Result<Self> {
        if let ImageBytes::File(path) = &source.bytes {
            check_large_file(path, measure)?;
        }
        let Some(bytes) = read(source)? else { return Ok(Self::PLACEHOLDER) };
        Ok(Self { size: measure(&bytes)?, bytes: Some(Key::of(&bytes)) })
    }
}

/// Returns one probe for each source. Bytes that several of them name are read once.
pub fn textures(sources: &[SourceImage]) -> Vec<Result<Probe>> {
    let (mut distinct, mut places) = (Vec::new(), HashMap::new());
    let mut place_of_source = Vec::new();
    for source in sources {
        let identity = match &source.bytes {
            ImageBytes::File(path) => (Some(path), None),
            ImageBytes::Memory(bytes) => (None, Some(std::sync::Arc::as_ptr(bytes))),
            ImageBytes::Placeholder => (None, None),
        };
        place_of_source.push(*places.entry(identity).or_insert_with(|| {
            distinct.push(source);
            distinct.len() - 1
        }));
    }
    let probes: Vec<_> = distinct.par_iter().map(|source| Probe::of(source, picture::measure)).collect();
    place_of_source.into_iter().map(|place| probes[place].clone()).collect()
}

/// Any other fault may only mean that the header is longer, and is left for the whole file to show.
fn check_large_file(path: &Path, measure: Measure) -> Result<()> {
    let file_bytes = path.metadata().map_or(0, |found| found.len());
    if file_bytes > MAX_FILE_BYTES {
        refuse!(Limit, "", "the file is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30);
    }
    let mut head = Vec::new();
    if file_bytes > LARGE_FILE_BYTES
        && File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
    {
        return measure(&head).err().filter(|error| error.kind == Kind::Limit).map_or(Ok(()), Err);
    }
    Ok(())
}

/// Returns `None` for a missing image.
pub fn read(source: &SourceImage) -> Result<Option<Cow<'_, [u8]>>> {
    match &source.bytes {
        ImageBytes::File(path) => std::fs::read(path)
            .map(|bytes| Some(bytes.into()))
            .map_err(|error| Diagnostic::new(Kind::Io, "", error.to_string())),
        ImageBytes::Memory(bytes) => Ok(Some(Cow::Borrowed(bytes))),
        ImageBytes::Placeholder => Ok(None),
    }
}
