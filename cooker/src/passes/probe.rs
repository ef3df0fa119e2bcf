//! Reading a source image's bytes, and what they tell before they are decoded.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::texture;
use crate::cache::Key;
use crate::diagnostic::Result;
use crate::import::picture::derived::{self, Layer, Recipe};
use crate::import::picture::file::{self, Measure};
use crate::import::picture::{self, Decoded};
use crate::import::{ImageBytes, SourceImage};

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
        let look = |bytes: &[u8]| Ok((measure(bytes)?, Key::of(bytes)));
        let (size, key) = match &source.bytes {
            ImageBytes::File(path) => file::inspect(path, measure, look)?,
            ImageBytes::Memory(bytes) => look(bytes)?,
            ImageBytes::Derived(recipe) => {
                let look = |layer: &Layer| layer.inspect(measure, look);
                let (sizes, keys): (Vec<_>, Vec<_>) = recipe.layers.iter().map(look).collect::<Result<_>>()?;
                (derived::size_for(sizes), derived_key(recipe, &keys))
            }
            ImageBytes::Placeholder => return Ok(Self::PLACEHOLDER),
        };
        Ok(Self { size, bytes: Some(key) })
    }
}

fn derived_key(recipe: &Recipe, layers: &[Key]) -> Key {
    Key::of((recipe.method, layers))
}

/// Returns one probe for each source. Bytes that several of them name are read once.
pub fn textures(sources: &[SourceImage]) -> Vec<Result<Probe>> {
    let (mut distinct, mut places) = (Vec::new(), HashMap::new());
    let mut place_of_source = Vec::new();
    for source in sources {
        let identity = match &source.bytes {
            ImageBytes::File(path) => (Some(path), None),
            ImageBytes::Memory(bytes) => (None, Some(Arc::as_ptr(bytes).addr())),
            ImageBytes::Derived(recipe) => (None, Some(Arc::as_ptr(recipe).addr())),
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

/// A source's bytes, in memory.
pub enum Encoded<'a> {
    Whole(Cow<'a, [u8]>),
    Layers(&'a Recipe, Vec<Cow<'a, [u8]>>),
}

impl<'a> Encoded<'a> {
    /// A missing image has no bytes.
    pub fn read(source: &'a SourceImage) -> Result<Self> {
        Ok(match &source.bytes {
            ImageBytes::File(path) => Self::Whole(file::read(path)?.into()),
            ImageBytes::Memory(bytes) => Self::Whole(Cow::Borrowed(bytes)),
            ImageBytes::Derived(recipe) => {
                Self::Layers(recipe, recipe.layers.iter().map(Layer::read).collect::<Result<_>>()?)
            }
            ImageBytes::Placeholder => Self::Whole(Cow::default()),
        })
    }

    /// This is [`Probe::bytes`], unless a file has changed since.
    pub fn key(&self) -> Key {
        match self {
            Self::Whole(bytes) => Key::of(bytes),
            Self::Layers(recipe, files) => derived_key(recipe, &files.iter().map(Key::of).collect::<Vec<_>>()),
        }
    }

    /// The bytes of a source that is one file, as a sky is.
    pub fn first_file(&self) -> &[u8] {
        match self {
            Self::Whole(bytes) => bytes,
            Self::Layers(_, files) => &files[0],
        }
    }

    /// It takes the bytes, so that they are freed before the texels are worked on.
    pub fn decode(self, is_color: bool) -> Result<Decoded> {
        match self {
            Self::Whole(bytes) => picture::decode(&bytes, is_color),
            Self::Layers(recipe, files) => recipe.follow(&files, is_color),
        }
    }
}
