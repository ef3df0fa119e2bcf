//! Finds the files of an MTL material's maps, and adds each image and texture once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firepack::{AlphaMode, ImageId, Material, Texture, TextureId, TextureSlot, TextureUse, Wrap};
use rayon::prelude::*;

use super::maps::{Filling, Found};
use super::mtl::{Map, MtlMaterial};
use super::remarks::Remarks;
use crate::diagnostic::{Diagnostic, Errors, Kind, Result, Warnings, quoted};
use crate::import::cutout::{self, Alpha};
use crate::import::files::{self, Files};
use crate::import::imported::{ImageBytes, Imported, SourceImage};
use crate::import::picture::derived::{Fallback, Layer, Method, Recipe};
use crate::import::picture::{self, file};

#[derive(Default)]
pub struct Textures {
    images: HashMap<(Vec<PathBuf>, Option<Method>), ImageId>,
    textures: HashMap<Texture, TextureId>,
    /// What came of reading the header of each optional map.
    headers: HashMap<PathBuf, Result<()>>,
    /// What there is to say about each library.
    remarks: BTreeMap<PathBuf, Remarks>,
    /// The errors about images that cannot be had.
    errors: Errors,
}

/// Finds the maps of one material.
struct Finder<'a, 'f> {
    library: &'a Path,
    files: &'a mut Files<'f>,
    warnings: &'a mut Warnings,
    remarks: &'a mut Remarks,
    headers: &'a mut HashMap<PathBuf, Result<()>>,
    /// The required maps that were not found, each under the path that stands for it.
    missing: Vec<(PathBuf, Diagnostic)>,
}

impl Finder<'_, '_> {
    /// A map without which the model is refused.
    fn required<'m>(&mut self, map: &'m Option<Map>) -> Option<Found<'m>> {
        let map = map.as_ref()?;
        let path =
            self.files.find_or_beside(self.library, &map.path, map.line, self.warnings).unwrap_or_else(|error| {
                self.missing.push((self.library.join(&map.path), error));
                self.library.join(&map.path)
            });
        Some((map, path))
    }

    /// A map that release 1 did not read. A model that cooked then must still cook, so one that cannot be had is left out.
    fn optional<'m>(&mut self, map: &'m Option<Map>) -> Option<Found<'m>> {
        let (map, mut on_the_way) = (map.as_ref()?, Warnings::default());
        let found = self.files.find_or_beside(self.library, &map.path, map.line, &mut on_the_way).and_then(|path| {
            let read_header = || file::inspect(&path, picture::measure, picture::measure).map(drop);
            match self.headers.entry(path.clone()).or_insert_with(read_header) {
                Ok(()) => Ok(path),
                Err(cause) => Err(Diagnostic::new(
                    cause.kind,
                    "",
                    format!("{} cannot be read: {}", path.display(), cause.message),
                )),
            }
        });
        match map.kind_if_lost() {
            Kind::MtlMap => self.warnings.merge(on_the_way),
            note => on_the_way.take(|_| true).into_iter().for_each(|it| self.remarks.add(note, map.line, it.message)),
        }
        let report = |error: Diagnostic| {
            self.remarks.add(
                map.kind_if_lost(),
                map.line,
                format!("{} is ignored, since {}", map.keyword, error.message),
            );
        };
        found.map(|path| (map, path)).map_err(report).ok()
    }

    fn fillings<'m>(&mut self, source: &'m MtlMaterial) -> [Option<Filling<'m>>; 5] {
        let base_color = Filling::base_color(self.required(&source.diffuse_map), self.required(&source.opacity_map));
        let emissive = self.required(&source.emissive_map).map(|found| Filling::plain(TextureSlot::Emissive, found));
        let normal = match self.required(&source.normal_map) {
            Some(found) => Some(Filling::plain(TextureSlot::Normal, found)),
            None => self.optional(&source.bump_map).map(|found| Filling::bump(found, source)),
        };
        let (roughness, metallic) = (self.optional(&source.roughness_map), self.optional(&source.metallic_map));
        let specular = self.optional(&source.specular_map).as_ref().and_then(Filling::specular);
        [base_color, emissive, normal, Filling::metallic_roughness(roughness, metallic, source), specular]
    }
}

impl Textures {
    pub fn apply(
        &mut self,
        (library, source): &(PathBuf, MtlMaterial),
        material: &mut Material,
        imported: &mut Imported,
        files: &mut Files<'_>,
    ) {
        let (mut warnings, remarks) = (Warnings::default(), self.remarks.entry(library.clone()).or_default());
        source.remarks.iter().for_each(|(kind, line, finding)| remarks.add(*kind, *line, finding));
        if let Some(line) = source.invisible_at() {
            let finding =
                format!("{} would be wholly clear, so it is read as opaque; write `d 1`", quoted(&source.name));
            remarks.add(Kind::InvisibleMaterial, line, finding);
        }
        let (headers, missing) = (&mut self.headers, Vec::new());
        let mut finder = Finder { library, files, warnings: &mut warnings, remarks, headers, missing };
        let fillings = finder.fillings(source);
        let mut missing = finder.missing;

        for filling in fillings.into_iter().flatten() {
            let (map, neutral) = (filling.layers[0].0, filling.take_over(material));
            let paths: Vec<PathBuf> = filling.layers.iter().map(|(_, path)| path.clone()).collect();
            let mut lacking: Vec<_> = missing.extract_if(.., |(path, _)| paths.contains(path)).collect();
            lacking.dedup_by(|one, other| one.0 == other.0);
            let image = *self.images.entry((paths, filling.method)).or_insert_with(|| {
                let bytes = if lacking.is_empty() { image_bytes(&filling, neutral) } else { ImageBytes::Placeholder };
                let refused =
                    lacking.into_iter().filter_map(|(_, error)| files.missing_image(error, &mut warnings).err());
                self.errors.extend(refused.map(|error| error.in_file(library)));
                let named_in = (library.clone(), map.line.to_string());
                imported.add_image(SourceImage::new(files::stem(&map.path).to_owned(), named_in, bytes))
            });

            let mut texture = Texture::new(image);
            texture.sampler.wrap = [if map.clamps { Wrap::Clamp } else { Wrap::Repeat }; 2];
            let id =
                self.textures.entry(texture.clone()).or_insert_with(|| imported.content.assets.add_texture(texture));
            let mut used = TextureUse::new(*id);
            used.transform = map.transform;
            material.set_texture(filling.slot, Some(used));
        }
        files.log.warnings.merge_from(library, warnings);
    }

    /// Reports on the libraries, and finds the cut-outs among the materials, once all have been added.
    pub fn finish(self, imported: &mut Imported, files: &mut Files<'_>) -> Result<(), Errors> {
        for (library, remarks) in self.remarks {
            let mut warnings = Warnings::default();
            remarks.report(&mut warnings);
            files.log.warnings.merge_from(&library, warnings);
        }
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let assets = &mut imported.content.assets;
        let color_map = |material: &Material| {
            let used = material.texture(TextureSlot::BaseColor).filter(|_| material.alpha_mode == AlphaMode::Opaque)?;
            match &imported.images[assets.textures[used.texture.index()].image.index()].bytes {
                ImageBytes::File(path) => Some(path.as_path()),
                _ => None,
            }
        };
        let mut modes: HashMap<&Path, AlphaMode> =
            assets.materials.iter().filter_map(color_map).map(|path| (path, AlphaMode::Opaque)).collect();
        modes.par_iter_mut().for_each(|(path, mode)| {
            *mode = match cutout::of_file(path) {
                Alpha::Outline => AlphaMode::Mask,
                Alpha::SoftOutline => AlphaMode::Blend,
                Alpha::Solid | Alpha::Other => AlphaMode::Opaque,
            }
        });
        for material in &mut assets.materials {
            material.alpha_mode = color_map(material).map_or(material.alpha_mode, |path| modes[path]);
        }
        Ok(())
    }
}

fn image_bytes(filling: &Filling<'_>, neutral: [u8; 4]) -> ImageBytes {
    let Some(method) = filling.method else { return ImageBytes::File(filling.layers[0].1.clone()) };
    let layers = filling
        .layers
        .iter()
        .map(|(map, path)| Layer { path: path.clone(), embedded: None, place: map.line.to_string() })
        .collect();
    let fallback = Fallback { kind: filling.layers[0].0.kind_if_lost(), texel: neutral };
    let fallback = (filling.slot != TextureSlot::BaseColor).then_some(fallback);
    ImageBytes::Derived(Arc::new(Recipe { layers, method, fallback }))
}
