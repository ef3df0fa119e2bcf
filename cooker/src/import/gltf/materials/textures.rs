//! Textures and their images, each imported when it is first used.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use firepack::{ImageId, Sampler, Texture, TextureId};
use gltf::json;
use gltf::json::validation::Checked;
use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Errors, Kind, Result, Warnings, refuse};
use crate::import::files::Files;
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::data::uri::{self, Resource};
use crate::import::gltf::document::items::{SATURATED_INDEX, extension};
use crate::import::gltf::document::repairs::Item;
use crate::import::gltf::document::tables::Document;
use crate::import::imported::{ImageBytes, Imported, SourceImage, file_stem};
use crate::import::limits::DecodeBudget;
use crate::schema::samplers::{MAG_FILTERS, MIN_FILTERS, WRAP_MODES};

/// An extension that names an image in another format.
#[derive(Deserialize)]
struct OtherSource {
    source: Option<usize>,
}

impl Item for OtherSource {}

/// Imports into `imported`. Images that cannot be had go into `missing`, so that all are reported at once.
pub struct Textures<'a, 'log> {
    pub document: &'a Document<'a>,
    pub path: &'a Path,
    pub buffers: &'a Buffers,
    pub files: &'a mut Files<'log>,
    pub imported: &'a mut Imported,
    pub warnings: &'a mut Warnings,
    pub budget: &'a mut DecodeBudget,
    pub missing: &'a mut Errors,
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
    /// Returns `None` for a texture without an image that we can read.
    pub fn get(&mut self, index: usize, named_at: impl Display) -> Result<Option<TextureId>> {
        if let Some(&id) = self.known.textures.get(&index) {
            return Ok(id);
        }
        let id = self.import(self.document.table("textures").check(index, named_at)?)?;
        self.known.textures.insert(index, id);
        Ok(id)
    }

    fn import(&mut self, index: usize) -> Result<Option<TextureId>> {
        let source: json::Texture = self.document.table("textures").get(index)?;
        let place = format!("textures[{index}]");
        let (mut images, extensions) = (Vec::new(), source.extensions.as_ref().map(|all| &all.others));
        for name in ["EXT_texture_webp", "KHR_texture_basisu"] {
            images.extend(extension::<OtherSource>(extensions, name, &place)?.and_then(|other| other.source));
        }
        // The gltf crate gives a texture that has no source the largest index, which a file could also name.
        if source.source.value() < SATURATED_INDEX as usize
            || self.document.table("textures").has_property(index, "source")
        {
            images.push(source.source.value());
        }
        for &image in &images {
            self.document.table("images").check(image, &place)?;
        }
        let Some(&preferred) = images.first() else {
            self.warnings.add(Kind::NoImage, place, "it has no image in a supported format, and is left out");
            return Ok(None);
        };

        let image = match (self.image(preferred), images[1..].last()) {
            (Ok(image), _) => image,
            (Err(error), fallback) => match fallback.map(|&fallback| self.image(fallback)) {
                Some(Ok(image)) => {
                    let message = format_args!("{}; the texture's fallback image stands in", error.message);
                    self.warnings.add(Kind::FallbackImage, error.place, message);
                    image
                }
                _ => self.stand_in(preferred, error),
            },
        };
        let mut texture = Texture::new(image);
        texture.name = source.name.unwrap_or_default();
        if let Some(sampler) = source.sampler {
            texture.sampler = self.sampler(sampler.value(), &place)?;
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
        let image: json::Image = self.document.table("images").get(index)?;
        let (name, place) = (image.name.filter(|name| !name.is_empty()), format!("images[{index}]"));
        Ok(match (image.buffer_view.map(|view| view.value()), image.uri) {
            (Some(view), _) => {
                let shape = self.buffers.shape(view, format_args!("{place}.bufferView"))?;
                let bytes = match self.known.views.entry(view) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unknown) => {
                        self.budget.spend_on_image(shape.len, &place)?;
                        unknown.insert(self.buffers.bytes(view)?.into())
                    }
                };
                (name, ImageBytes::Memory(bytes.clone()))
            }
            (None, Some(uri)) => match uri::resolve(&uri, self.path, &(place + ".uri"), self.files, self.warnings)? {
                Resource::Embedded(bytes) => (name, ImageBytes::Memory(bytes.into())),
                Resource::File(file) => (name.or_else(|| Some(file_stem(&file))), ImageBytes::File(file)),
            },
            (None, None) => refuse!(NotFound, place, "the image is missing: it has neither a uri nor a bufferView"),
        })
    }

    fn stand_in(&mut self, index: usize, error: Diagnostic) -> ImageId {
        self.missing.extend(self.files.missing_image(error, self.warnings).err());
        let id = self.add_image(index, None, ImageBytes::Placeholder);
        self.known.images.insert(index, Ok(id));
        id
    }

    fn add_image(&mut self, index: usize, name: Option<String>, bytes: ImageBytes) -> ImageId {
        let name = name.unwrap_or_else(|| format!("image {index}"));
        self.imported.add_image(SourceImage::new(name, (self.path.to_owned(), format!("images[{index}]")), bytes))
    }

    fn sampler(&mut self, index: usize, texture_place: &str) -> Result<Sampler> {
        if let Some(&sampler) = self.known.samplers.get(&index) {
            return Ok(sampler);
        }
        let table = self.document.table("samplers");
        let source: json::texture::Sampler = table.get(table.check(index, format_args!("{texture_place}.sampler"))?)?;
        let (mut sampler, mut is_valid) = (Sampler::default(), true);
        sampler.magnify = translate(source.mag_filter, &MAG_FILTERS, &mut is_valid).unwrap_or(sampler.magnify);
        if let Some(filters) = translate(source.min_filter, &MIN_FILTERS, &mut is_valid) {
            (sampler.minify, sampler.mip) = filters;
        }
        for (wrap, mode) in sampler.wrap.iter_mut().zip([source.wrap_s, source.wrap_t]) {
            *wrap = translate(Some(mode), &WRAP_MODES, &mut is_valid).unwrap_or(*wrap);
        }
        if !is_valid {
            let message = "a filter or wrap mode that glTF does not have is replaced by the default";
            self.warnings.add(Kind::SamplerValue, format_args!("samplers[{index}]"), message);
        }
        self.known.samplers.insert(index, sampler);
        Ok(sampler)
    }
}

/// Looks up one of a sampler's codes, and clears `is_valid` if glTF does not have it.
fn translate<Code: PartialEq + Copy, Ours: Copy>(
    code: Option<Checked<Code>>,
    table: &[(Code, Ours)],
    is_valid: &mut bool,
) -> Option<Ours> {
    *is_valid &= code != Some(Checked::Invalid);
    table.iter().find(|(known, _)| code == Some(Checked::Valid(*known))).map(|&(_, ours)| ours)
}
