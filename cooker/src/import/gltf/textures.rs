//! Textures and their images, each imported when it is first used.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use firepack::{Filter, ImageId, Sampler, Texture, TextureId, Wrap};
use serde::Deserialize;

use super::buffers::Buffers;
use super::document::{Document, Extensions};
use super::uri::{self, Resource};
use crate::import::files::Files;
use crate::import::limits::Allowance;
use crate::import::problem::{Problem, Result, Warnings, refuse};
use crate::import::{ImageBytes, Imported, SourceImage, file_stem};

#[derive(Deserialize)]
struct SourceTexture {
    #[serde(default)]
    name: String,
    sampler: Option<usize>,
    source: Option<usize>,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenImage {
    name: Option<String>,
    uri: Option<String>,
    buffer_view: Option<usize>,
}

/// Each is one of OpenGL's constants.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceSampler {
    mag_filter: Option<i64>,
    min_filter: Option<i64>,
    wrap_s: Option<i64>,
    wrap_t: Option<i64>,
}

#[derive(Deserialize)]
struct OtherSource {
    source: Option<usize>,
}

/// Imports into `imported`. Images that cannot be had go into `missing`, so that all are reported at once.
pub struct Textures<'a, 'log> {
    pub document: &'a Document<'a>,
    pub path: &'a Path,
    pub buffers: &'a Buffers<'a>,
    pub files: &'a mut Files<'log>,
    pub imported: &'a mut Imported,
    pub warnings: &'a mut Warnings,
    pub allowance: &'a mut Allowance,
    pub missing: &'a mut Vec<Problem>,
    pub known: KnownTextures,
}

#[derive(Default)]
pub struct KnownTextures {
    textures: HashMap<usize, Option<TextureId>>,
    samplers: HashMap<usize, Sampler>,
    images: HashMap<usize, Result<ImageId>>,
    views: HashMap<usize, Arc<[u8]>>,
}

impl Textures<'_, '_> {
    /// `None` for a texture without an image that we can read.
    pub fn get(&mut self, index: usize, named_at: impl Display) -> Result<Option<TextureId>> {
        if let Some(&id) = self.known.textures.get(&index) {
            return Ok(id);
        }
        let id = self.import(self.document.table("textures").check(index, named_at)?)?;
        self.known.textures.insert(index, id);
        Ok(id)
    }

    fn import(&mut self, index: usize) -> Result<Option<TextureId>> {
        let source: SourceTexture = self.document.table("textures").get(index)?;
        let place = format!("textures[{index}]");
        let mut images = Vec::new();
        for extension in ["EXT_texture_webp", "KHR_texture_basisu"] {
            images.extend(source.extensions.get::<OtherSource>(extension, &place)?.and_then(|other| other.source));
        }
        images.extend(source.source);
        for &image in &images {
            self.document.table("images").check(image, &place)?;
        }
        let Some(&preferred) = images.first() else {
            self.warnings.add("no-image", place, "it has no image in a supported format, and is left out");
            return Ok(None);
        };

        let image = match (self.image(preferred), images[1..].last()) {
            (Ok(image), _) => image,
            (Err(problem), fallback) => match fallback.map(|&fallback| self.image(fallback)) {
                Some(Ok(image)) => {
                    let message = format_args!("{}; the texture's fallback image stands in", problem.message);
                    self.warnings.add("fallback-image", problem.place, message);
                    image
                }
                _ => self.stand_in(preferred, problem),
            },
        };
        let mut texture = Texture::new(image);
        texture.name = source.name;
        if let Some(sampler) = source.sampler {
            texture.sampler = self.sampler(sampler, &place)?;
        }
        Ok(Some(self.imported.content.assets.add_texture(texture)))
    }

    fn image(&mut self, index: usize) -> Result<ImageId> {
        if let Some(known) = self.known.images.get(&index) {
            return known.clone();
        }
        let id = self.find_image(index).map(|(name, bytes)| self.add_image(index, name, bytes));
        self.known.images.insert(index, id.clone());
        id
    }

    fn find_image(&mut self, index: usize) -> Result<(Option<String>, ImageBytes)> {
        let image: WrittenImage = self.document.table("images").get(index)?;
        let (name, place) = (image.name.filter(|name| !name.is_empty()), format!("images[{index}]"));
        Ok(match (image.buffer_view, image.uri) {
            (Some(view), _) => {
                let shape = self.buffers.shape(view, format_args!("{place}.bufferView"))?;
                let bytes = match self.known.views.entry(view) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unknown) => {
                        self.allowance.spend_on_image(shape.len, &place)?;
                        unknown.insert(self.buffers.bytes(view)?.into())
                    }
                };
                (name, ImageBytes::Memory(bytes.clone()))
            }
            (None, Some(uri)) => match uri::resolve(&uri, self.path, &(place + ".uri"), self.files, self.warnings)? {
                Resource::Embedded(bytes) => (name, ImageBytes::Memory(bytes.into())),
                Resource::File(file) => (name.or_else(|| Some(file_stem(&file))), ImageBytes::File(file)),
            },
            (None, None) => refuse!(place, "the image is missing: it has neither a uri nor a bufferView"),
        })
    }

    fn stand_in(&mut self, index: usize, problem: Problem) -> ImageId {
        self.missing.extend(self.files.missing_image(problem, self.warnings).err());
        let id = self.add_image(index, None, ImageBytes::Placeholder);
        self.known.images.insert(index, Ok(id));
        id
    }

    fn add_image(&mut self, index: usize, name: Option<String>, bytes: ImageBytes) -> ImageId {
        let name = name.unwrap_or_else(|| format!("image {index}"));
        self.imported.add_image(SourceImage {
            name,
            named_in: (self.path.to_owned(), format!("images[{index}]")),
            bytes,
        })
    }

    fn sampler(&mut self, index: usize, texture_place: &str) -> Result<Sampler> {
        if let Some(&sampler) = self.known.samplers.get(&index) {
            return Ok(sampler);
        }
        let table = self.document.table("samplers");
        let source: SourceSampler = table.get(table.check(index, format_args!("{texture_place}.sampler"))?)?;
        let mut is_valid = true;
        let mut sampler = Sampler::default();
        match source.mag_filter {
            Some(9728) => sampler.magnify = Filter::Nearest,
            Some(9729) | None => {}
            Some(_) => is_valid = false,
        }
        (sampler.minify, sampler.mip) = match source.min_filter {
            Some(9728) => (Filter::Nearest, None),
            Some(9729) => (Filter::Linear, None),
            Some(9984) => (Filter::Nearest, Some(Filter::Nearest)),
            Some(9985) => (Filter::Linear, Some(Filter::Nearest)),
            Some(9986) => (Filter::Nearest, Some(Filter::Linear)),
            other => {
                is_valid &= matches!(other, Some(9987) | None);
                (Filter::Linear, Some(Filter::Linear))
            }
        };
        sampler.wrap = [source.wrap_s, source.wrap_t].map(|mode| match mode {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            other => {
                is_valid &= matches!(other, Some(10497) | None);
                Wrap::Repeat
            }
        });
        if !is_valid {
            let message = "a filter or wrap mode that glTF does not have is replaced by the default";
            self.warnings.add("sampler", format_args!("samplers[{index}]"), message);
        }
        self.known.samplers.insert(index, sampler);
        Ok(sampler)
    }
}
