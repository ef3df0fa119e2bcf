//! Finds the pictures of a file's textures, embedded or near it, and fills materials' slots with them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firepack::{AlphaMode, ImageId, Material, Texture, TextureId, TextureSlot, TextureUse, UvTransform, Wrap};
use rayon::prelude::*;

use super::omissions::Omissions;
use super::space::is_from_blender;
use crate::cache::Key;
use crate::diagnostic::{Diagnostic, Errors, Kind, Result, Warnings, quoted};
use crate::import::cutout::{self, Alpha};
use crate::import::files::{self, Files};
use crate::import::imported::{ImageBytes, Imported, SourceImage};
use crate::import::picture;
use crate::import::picture::derived::{Layer, Method, Pick, Recipe, Source};
use crate::text;

/// A texture of the file, with the number of its picture.
pub struct Found<'s> {
    texture: &'s ufbx::Texture,
    picture: usize,
}

impl Found<'_> {
    pub fn is_same(&self, other: &Self) -> bool {
        self.picture == other.picture
    }
}

/// Where one channel of a slot comes from.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    pub found: &'a Found<'a>,
    pub pick: Pick,
    pub is_inverted: bool,
}

pub struct Textures<'a, 'f> {
    document: &'a Path,
    files: &'a mut Files<'f>,
    /// The names of the UV sets of the mesh whose material is being filled.
    pub uv_sets: Vec<String>,
    /// Each one's name, and its bytes or why they cannot be had.
    pictures: Vec<(String, Result<Layer>)>,
    /// The key is the paths that the file gives, and the hash of what it embeds.
    looked_up: HashMap<([String; 2], Key), usize>,
    /// The pictures that cannot be had, and have been reported.
    missing: HashSet<usize>,
    images: HashMap<(Vec<usize>, Option<Method>), ImageId>,
    textures: HashMap<Texture, TextureId>,
    /// The materials whose alpha mode a picture will decide, with that picture and whether it was given as their opacity.
    to_judge: Vec<(usize, usize, bool)>,
    omitted: Vec<(&'static str, String)>,
    errors: Errors,
}

/// The paths that may lead to a picture from its document's folder, likeliest first. Kits hold the paths of their author's
/// disk, and ship the pictures beside the models or in a folder of their own, often in another format.
fn candidates(document: &Path, [relative, absolute]: &[String; 2]) -> Vec<String> {
    let written = if relative.is_empty() { absolute } else { relative };
    let mut parts = written.rsplit(['/', '\\']);
    let (name, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let own_folder = format!("{}.fbm", document.file_stem().unwrap_or_default().to_string_lossy());
    let folders = ["", &own_folder, folder, "textures", "texture", "..", &format!("../{folder}")];
    let folders = folders.into_iter().chain(["../textures", "../texture", "../../textures"]).collect::<Vec<_>>();
    let other_formats = ["png", "tga", "jpg", "dds"].map(|extension| format!("{}.{extension}", files::stem(name)));
    let is_readable = |path: &str| crate::import::has_extension(Path::new(path), picture::EXTENSIONS);
    // A Photoshop file is tried last, so that a message can say that its format is the trouble.
    let mut names: Vec<&str> = std::iter::once(name).chain(other_formats.iter().map(String::as_str)).collect();
    names.sort_by_key(|name| !is_readable(name));
    let near = names.iter().flat_map(|name| folders.iter().map(move |folder| format!("./{folder}/{name}")));
    let as_written = [relative, absolute].into_iter().filter(|path| is_readable(path)).cloned();
    as_written.chain(near).filter(|path| !name.is_empty() && !files::is_absolute(path)).collect()
}

impl<'a, 'f> Textures<'a, 'f> {
    pub fn new(document: &'a Path, files: &'a mut Files<'f>) -> Self {
        let (uv_sets, pictures, looked_up, missing, images, textures, to_judge, omitted, errors) = Default::default();
        Self { document, files, uv_sets, pictures, looked_up, missing, images, textures, to_judge, omitted, errors }
    }

    /// A picture that is missing is an error if it `is_needed`, and is otherwise left out with a warning.
    pub fn find<'s>(
        &mut self,
        outer: &'s ufbx::Texture,
        is_needed: bool,
        material: &ufbx::Material,
        warnings: &mut Warnings,
    ) -> Option<Found<'s>> {
        let finding = match outer.file_textures.len() {
            0 => Some("procedural textures are left out"),
            1 => None,
            _ => Some("of layered textures and shader graphs, only the first picture is used"),
        };
        self.omitted.extend(finding.map(|finding| (finding, material.element.name.to_string())));
        let texture = &**outer.file_textures.first()?;
        let paths = [&texture.raw_relative_filename, &texture.raw_absolute_filename];
        let key = (paths.map(|raw| text::utf8_or_windows(raw).into_owned()), Key::of(&*texture.content));
        if texture.content.is_empty() && key.0.iter().all(|path| files::file_name(path).is_empty()) {
            self.omitted.push(("textures that name no file are left out", material.element.name.to_string()));
            return None;
        }
        let picture =
            self.looked_up.get(&key).copied().unwrap_or_else(|| {
                self.add_picture(&key.0, &texture.content, super::place("material", &material.element))
            });
        self.looked_up.insert(key, picture);
        match &self.pictures[picture].1 {
            Err(error) if !is_needed => {
                warnings.add(Kind::MissingImage, &error.place, format_args!("{}; the map is left out", error.message));
                return None;
            }
            Err(error) if self.missing.insert(picture) => {
                self.errors.extend(self.files.missing_image(error.clone(), warnings).err());
            }
            _ => {}
        }
        Some(Found { texture, picture })
    }

    fn add_picture(&mut self, paths: &[String; 2], content: &[u8], place: String) -> usize {
        let written = &paths[usize::from(paths[0].is_empty())];
        let (name, embedded) = (files::file_name(written), (!content.is_empty()).then(|| Arc::<[u8]>::from(content)));
        let path = match embedded {
            Some(_) => Ok(Some(PathBuf::from(name))),
            None => self.files.find_first(self.document, &candidates(self.document, paths), &place),
        };
        let not_found = || {
            let (written, name) = (quoted(written), quoted(name));
            let cause =
                format!("{written} is not found or embedded; put {name} beside the file, or in textures/ there");
            Diagnostic::new(Kind::NotFound, &place, cause)
        };
        let layer =
            path.and_then(|path| Ok(Layer { path: path.ok_or_else(not_found)?, embedded, place: place.clone() }));
        let is_same = |(_, known): &(String, Result<Layer>)| matches!((known, &layer), (Ok(known), Ok(new)) if (&known.path, &known.embedded) == (&new.path, &new.embedded));
        self.pictures.iter().position(is_same).unwrap_or_else(|| {
            self.pictures.push((files::stem(written).to_owned(), layer));
            self.pictures.len() - 1
        })
    }

    pub fn plain(&mut self, slot: TextureSlot, found: &Found<'_>, material: &mut Material, imported: &mut Imported) {
        material.set_texture(slot, Some(self.add(found, vec![found.picture], None, imported)));
    }

    /// The slot for bumps holds heights in some files and normals in others, so the picture itself is judged.
    pub fn bump(&mut self, found: &Found<'_>, material: &mut Material, imported: &mut Imported) {
        let method = Method::Bump { heights: None, repeats: found.texture.wrap_u == ufbx::WrapMode::Repeat };
        material.set_texture(TextureSlot::Normal, Some(self.add(found, vec![found.picture], Some(method), imported)));
    }

    pub fn packed(
        &mut self,
        slot: TextureSlot,
        channels: [Option<Channel<'_>>; 4],
        material: &mut Material,
        imported: &mut Imported,
    ) {
        let Some(first) = channels.iter().flatten().next() else { return };
        let mut pictures = Vec::new();
        let sources = channels.map(|channel| {
            let Channel { found, pick, is_inverted } = channel?;
            let layer = pictures.iter().position(|it| *it == found.picture).unwrap_or(pictures.len());
            pictures.extend((layer == pictures.len()).then_some(found.picture));
            Some(Source { layer, pick, is_inverted })
        });
        material.set_texture(slot, Some(self.add(first.found, pictures, Some(Method::Channels(sources)), imported)));
    }

    /// The material must be the next that is added.
    pub fn base_color(
        &mut self,
        color: Option<Found<'_>>,
        opacity: Option<Found<'_>>,
        material: &mut Material,
        imported: &mut Imported,
    ) {
        match (&color, &opacity) {
            (None, None) => {}
            (Some(color), _) if opacity.as_ref().is_none_or(|opacity| opacity.is_same(color)) => {
                self.plain(TextureSlot::BaseColor, color, material, imported);
                self.to_judge.push((imported.content.assets.materials.len(), color.picture, opacity.is_some()));
            }
            _ => {
                let picks = [(&color, Pick::Red), (&color, Pick::Green), (&color, Pick::Blue), (&opacity, Pick::Matte)];
                let channels =
                    picks.map(|(found, pick)| Some(Channel { found: found.as_ref()?, pick, is_inverted: false }));
                self.packed(TextureSlot::BaseColor, channels, material, imported);
                material.alpha_mode = AlphaMode::Blend;
            }
        }
    }

    /// `first` gives the texture its name, its coordinates and its sampler.
    fn add(
        &mut self,
        first: &Found<'_>,
        pictures: Vec<usize>,
        method: Option<Method>,
        imported: &mut Imported,
    ) -> TextureUse {
        let image = *self.images.entry((pictures, method)).or_insert_with_key(|(pictures, _)| {
            let layers: Option<Vec<Layer>> = pictures.iter().map(|&it| self.pictures[it].1.clone().ok()).collect();
            let place = layers.as_ref().map(|layers| layers[0].place.clone()).unwrap_or_default();
            let bytes = match (layers, method) {
                (None, _) => ImageBytes::Placeholder,
                (Some(layers), Some(method)) => {
                    ImageBytes::Derived(Arc::new(Recipe { layers, method, fallback: None }))
                }
                (Some(layers), None) => layers[0]
                    .embedded
                    .clone()
                    .map_or_else(|| ImageBytes::File(layers[0].path.clone()), ImageBytes::Memory),
            };
            let name = self.pictures[first.picture].0.clone();
            imported.add_image(SourceImage::new(name, (self.document.to_owned(), place), bytes))
        });
        let (source, mut texture) = (first.texture, Texture::new(image));
        let wrap = |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
        texture.sampler.wrap = [source.wrap_u, source.wrap_v].map(wrap);
        let id = self.textures.entry(texture.clone()).or_insert_with(|| imported.content.assets.add_texture(texture));
        let mut used = TextureUse::new(*id);
        used.uv_set = self.uv_sets.iter().position(|name| *name == *source.uv_set).unwrap_or(0) as u8;
        used.transform = uv_transform(source).unwrap_or_default();
        used
    }

    /// Finds the cut-outs among the materials, once all have been added.
    pub fn finish(self, imported: &mut Imported, omissions: &mut Omissions) -> Result<(), Errors> {
        self.omitted.iter().for_each(|(finding, name)| omissions.add_named(finding, name));
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let mut alphas: HashMap<usize, Alpha> = self.to_judge.iter().map(|it| (it.1, Alpha::Solid)).collect();
        let pictures = &self.pictures;
        alphas
            .par_iter_mut()
            .for_each(|(&at, alpha)| *alpha = pictures[at].1.as_ref().map_or(*alpha, cutout::of_layer));
        for (material, picture, is_given) in self.to_judge {
            let mode = &mut imported.content.assets.materials[material].alpha_mode;
            *mode = match alphas[&picture] {
                Alpha::Outline if *mode == AlphaMode::Opaque => AlphaMode::Mask,
                Alpha::SoftOutline | Alpha::Other if is_given => AlphaMode::Blend,
                _ => *mode,
            };
        }
        Ok(())
    }
}

/// The same movement for coordinates whose v runs down.
fn uv_transform(texture: &ufbx::Texture) -> Option<UvTransform> {
    let ufbx::Transform { translation, rotation, scale } = texture.uv_transform;
    let (mut scale, mut rotation) = ([scale.x, scale.y], 2.0 * rotation.z.atan2(rotation.w));
    if is_from_blender(&texture.element.scene) {
        // Blender writes the inverse of its mapping's scale and angle, and the angle in radians.
        (scale, rotation) = (scale.map(f64::recip), -rotation.to_degrees());
    }
    let (sin, cos) = rotation.sin_cos();
    let offset = [translation.x - sin * scale[1], 1.0 - cos * scale[1] - translation.y].map(|it| it as f32);
    let (scale, rotation) = (scale.map(|it| it as f32), rotation as f32);
    let is_usable = offset.iter().chain(&scale).chain([&rotation]).all(|it| it.is_finite()) && !scale.contains(&0.0);
    (texture.has_uv_transform && is_usable).then_some(UvTransform { offset, rotation, scale })
}
