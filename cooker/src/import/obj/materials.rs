//! Finds an OBJ file's libraries, and turns the materials that it uses into ours.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use firepack::{AlphaMode, ImageId, Material, Parameter, Texture, TextureId, TextureSlot, TextureUse, Wrap};

use super::cutout;
use super::mtl::{self, Map, MtlMaterial};
use super::statements::unquoted;
use crate::diagnostic::{Diagnostic, Errors, Kind, Line, Result, Warnings, quoted};
use crate::import::files::{self, Files};
use crate::import::imported::{ImageBytes, Imported, SourceImage};
use crate::text;

const DEFAULT_DIFFUSE: [f32; 3] = [0.8; 3];
const DEFAULT_ROUGHNESS: f32 = 0.8;

#[derive(Default)]
pub struct Libraries {
    /// Each material with the library that defines it.
    materials: Vec<(PathBuf, MtlMaterial)>,
    by_name: HashMap<String, usize>,
    by_lower_case: HashMap<String, usize>,
    pub is_any_missing: bool,
}

impl Libraries {
    /// A missing library is only a warning: exporters name one whether or not they write it.
    pub fn load(
        obj: &Path,
        statements: &[(String, Line)],
        files: &mut Files<'_>,
        warnings: &mut Warnings,
    ) -> Result<Self, Errors> {
        let (mut libraries, mut paths) = (Self::default(), Vec::new());
        for (names, line) in statements {
            // The statement holds either one name with spaces in it, or several names.
            let is_list =
                names.contains(' ') && names.split_whitespace().all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
            for name in if is_list { names.split_whitespace().collect() } else { vec![unquoted(names)] } {
                match find(obj, name, *line, files, warnings) {
                    Ok(path) if paths.contains(&path) => {}
                    Ok(path) => paths.push(path),
                    Err(error) => {
                        libraries.is_any_missing = true;
                        warnings.add(
                            Kind::NoMtl,
                            line,
                            format_args!("{}; its materials are plain grey", error.message),
                        );
                    }
                }
            }
        }
        for path in paths {
            let parse = |files: &mut Files<'_>, warnings: &mut Warnings| {
                Ok(mtl::parse(&text::decode(&files.read(&path, "")?).text, warnings)?)
            };
            for material in files.reporting(&path, parse)? {
                libraries.by_name.entry(material.name.clone()).or_insert(libraries.materials.len());
                libraries.by_lower_case.entry(material.name.to_lowercase()).or_insert(libraries.materials.len());
                libraries.materials.push((path.clone(), material));
            }
        }
        Ok(libraries)
    }

    pub fn get(&self, name: &str) -> Option<&(PathBuf, MtlMaterial)> {
        self.by_name.get(name).or_else(|| self.by_lower_case.get(&name.to_lowercase())).map(|&at| &self.materials[at])
    }
}

/// These files often name paths on the artist's machine, and are handed over with everything in one folder.
fn find(document: &Path, name: &str, line: Line, files: &mut Files<'_>, warnings: &mut Warnings) -> Result<PathBuf> {
    let place = line.to_string();
    files.find(document, &[name], &place, warnings).or_else(|error| {
        let beside = files.find(document, &[files::file_name(name)], &place, warnings).map_err(|_| error)?;
        warnings.add(Kind::PathBeside, line, format_args!("{} is taken to be {}", quoted(name), beside.display()));
        Ok(beside)
    })
}

/// A material with no textures.
pub fn untextured(name: &str, source: &MtlMaterial, has_vertex_colors: bool) -> Material {
    let mut material = Material::new(if name.is_empty() { "default" } else { name });
    material.double_sided = true;
    // Exporters write any colour beside a map, black among them, and mean the map alone.
    let is_white = source.diffuse_map.is_some() || (has_vertex_colors && source.diffuse.is_none());
    let [red, green, blue] = if is_white { [1.0; 3] } else { source.diffuse.unwrap_or(DEFAULT_DIFFUSE) };
    let alpha = source.opacity.or(source.transparency.map(|clear| 1.0 - clear)).unwrap_or(1.0);
    material.set(Parameter::BaseColor, &[red, green, blue, alpha].map(|channel| channel.clamp(0.0, 1.0)));
    if alpha < 1.0 || source.opacity_map.is_some() {
        material.alpha_mode = AlphaMode::Blend;
    }

    // This is Blender's mapping, so that its exports come back as they left.
    let from_shininess = source.shininess.map(|exponent| 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt());
    material
        .set(Parameter::Roughness, &[source.roughness.or(from_shininess).unwrap_or(DEFAULT_ROUGHNESS).clamp(0.0, 1.0)]);
    material.set(Parameter::Metallic, &[source.metallic.unwrap_or(0.0).clamp(0.0, 1.0)]);
    if source.specular == Some([0.0; 3]) {
        material.set(Parameter::Specular, &[0.0]);
    }
    let emissive = if source.emissive_map.is_some() { Some([1.0; 3]) } else { source.emissive };
    material.set(Parameter::Emissive, &emissive.unwrap_or_default().map(|channel| channel.max(0.0)));
    material
}

/// Adds each image and texture once.
#[derive(Default)]
pub struct Textures {
    /// The key is the paths of the colour and of the opacity. A path that was not found stands as it was written.
    images: HashMap<[Option<PathBuf>; 2], ImageId>,
    textures: HashMap<Texture, TextureId>,
    /// The errors about images that cannot be had.
    pub errors: Vec<Diagnostic>,
}

impl Textures {
    pub fn apply(
        &mut self,
        (library, source): &(PathBuf, MtlMaterial),
        material: &mut Material,
        imported: &mut Imported,
        files: &mut Files<'_>,
    ) {
        let applied = files.reporting(library, |files, warnings| {
            if let Some((keyword, line)) = &source.ignored_map {
                let hint = if keyword.ends_with("bump") { "; if it is a normal map, write `norm`" } else { "" };
                warnings.add(Kind::MtlMap, line, format_args!("{keyword} is not supported, and is ignored{hint}"));
            }
            let slots = [
                (TextureSlot::BaseColor, [&source.diffuse_map, &source.opacity_map]),
                (TextureSlot::Emissive, [&source.emissive_map, &None]),
                (TextureSlot::Normal, [&source.normal_map, &None]),
            ];
            let mut missing = Vec::new();
            for (slot, maps) in slots {
                let Some(map) = maps.into_iter().flatten().next() else { continue };
                let found =
                    maps.map(|map| map.as_ref().map(|map| (map, find(library, &map.path, map.line, files, warnings))));
                let key = found.each_ref().map(|found| {
                    found.as_ref().map(|(map, path)| path.clone().unwrap_or_else(|_| library.join(&map.path)))
                });
                let image = *self.images.entry(key).or_insert_with(|| {
                    let bytes = image_bytes(found).unwrap_or_else(|errors| {
                        missing.extend(errors.into_iter().filter_map(|it| files.missing_image(it, warnings).err()));
                        ImageBytes::Placeholder
                    });
                    let named_in = (library.clone(), map.line.to_string());
                    imported.add_image(SourceImage { name: files::stem(&map.path).to_owned(), named_in, bytes })
                });

                let mut texture = Texture::new(image);
                texture.sampler.wrap = [if map.clamps { Wrap::Clamp } else { Wrap::Repeat }; 2];
                let id = self
                    .textures
                    .entry(texture.clone())
                    .or_insert_with(|| imported.content.assets.add_texture(texture));
                let mut used = TextureUse::new(*id);
                used.transform = map.transform;
                material.set_texture(slot, Some(used));
            }
            if missing.is_empty() { Ok(()) } else { Err(missing) }
        });
        self.errors.extend(applied.err().into_iter().flatten());
    }
}

fn image_bytes(color_and_opacity: [Option<(&Map, Result<PathBuf>)>; 2]) -> Result<ImageBytes, Errors> {
    match color_and_opacity {
        [Some((_, Ok(color))), None] => Ok(ImageBytes::File(color)),
        [Some((_, Ok(color))), Some((_, Ok(opacity)))] if color == opacity => Ok(ImageBytes::File(color)),
        [color @ (None | Some((_, Ok(_)))), Some((map, Ok(opacity)))] => {
            let color = color.and_then(|(_, path)| path.ok());
            let png = cutout::combine(color.as_deref(), &opacity);
            png.map(|png| ImageBytes::Memory(png.into()))
                .map_err(|error| vec![Diagnostic::new(error.kind, map.line, error.message)])
        }
        found => Err(found.into_iter().flatten().filter_map(|(_, path)| path.err()).collect()),
    }
}
