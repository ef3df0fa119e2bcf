//! Materials, with the textures, samplers and images that they use. A material keeps its id as its index.

use std::collections::HashMap;

use firepack::{
    AlphaMode, Assets, ImageFormat, ImageId, ImageShape, Material, MaterialId, Parameter, Sampler, Shading, Target,
    TextureId, TextureSlot, TextureUse, UvTransform, UvTransformPart,
};
use gltf::json::extensions::root::KhrMaterialsVariants;
use gltf::json::extensions::scene::khr_materials_variants::Variant;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::builder::{Builder, Place, name};
use super::images::{self, Encoding};
use crate::diagnostic::Result;
use crate::passes::mesh::Animated;
use crate::schema::material_properties::{SPECULAR_GLOSSINESS_PATH, UNLIT_PATH, groups};
use crate::schema::samplers::{MAG_FILTERS, MIN_FILTERS, WRAP_MODES};

struct Writer<'w, 'a> {
    assets: &'w Assets<'a>,
    animated: &'w Animated,
    builder: &'w mut Builder,
    textures: HashMap<(TextureId, Encoding), Index<json::Texture>>,
    samplers: HashMap<Sampler, Index<json::texture::Sampler>>,
    /// The index of each image to be written. They are encoded together once all are known.
    images: HashMap<(ImageId, Encoding), usize>,
}

pub fn write(assets: &Assets<'_>, animated: &Animated, builder: &mut Builder) -> Result<()> {
    if !assets.variants.is_empty() {
        builder.use_extension("KHR_materials_variants");
        let variants = assets.variants.iter().map(|name| Variant { name: name.clone() }).collect();
        builder.root.extensions.get_or_insert_default().khr_materials_variants =
            Some(KhrMaterialsVariants { variants });
    }
    let (textures, samplers, images) = Default::default();
    let mut writer = Writer { assets, animated, builder, textures, samplers, images };
    for (index, material) in assets.materials.iter().enumerate() {
        writer.write_material(MaterialId::new(index), material);
    }
    writer.write_images()
}

/// The JSON pointer from a material to a parameter, unless the parameter has no effect on that material.
pub fn parameter_pointer(material: &Material, parameter: Parameter) -> Option<String> {
    let has_effect = match parameter {
        Parameter::AlphaCutoff => material.alpha_mode == AlphaMode::Mask,
        Parameter::NormalScale => material.texture(TextureSlot::Normal).is_some(),
        Parameter::OcclusionStrength => material.texture(TextureSlot::Occlusion).is_some(),
        Parameter::ClearcoatNormalScale => material.texture(TextureSlot::ClearcoatNormal).is_some(),
        _ => true,
    };
    groups(material.shading).filter(|_| has_effect).find_map(|group| {
        let (key, _) = group.parameters.iter().find(|(_, known)| *known == parameter)?;
        Some(format!("{}/{key}", group.path))
    })
}

/// The JSON pointer from a material to a texture slot, unless its shading does not read that slot.
pub fn slot_pointer(material: &Material, slot: TextureSlot) -> Option<String> {
    groups(material.shading).find_map(|group| {
        let (key, _) = group.textures.iter().find(|(_, known)| *known == slot)?;
        Some(format!("{}/{key}", group.path))
    })
}

/// The shortest decimal that stands for an `f32`, so that 0.8 is not written as 0.800000011920929.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn numbers(values: &[f32]) -> Value {
    match values {
        [only] => number(*only),
        _ => values.iter().copied().map(number).collect(),
    }
}

impl Writer<'_, '_> {
    /// The properties are set through the same table that the importer reads them by.
    fn write_material(&mut self, id: MaterialId, material: &Material) {
        let mut properties = json!({});
        match material.shading {
            Shading::Unlit => self.set(&mut properties, UNLIT_PATH, json!({})),
            Shading::SpecularGlossiness => self.set(&mut properties, SPECULAR_GLOSSINESS_PATH, json!({})),
            _ => {}
        }
        for (slot, used) in material.textures() {
            let Some(pointer) = slot_pointer(material, slot) else { continue };
            let info = self.texture_info(id, slot, used);
            self.set(&mut properties, &pointer, info);
        }
        for &parameter in Parameter::ALL {
            let value = material.get(parameter);
            // A pointer can only lead into an object that exists, so a parameter that moves is written even at its default.
            let is_needed = value != parameter.default_value() || self.animated.moves(Target::Material(id, parameter));
            let Some(pointer) = parameter_pointer(material, parameter).filter(|_| is_needed) else { continue };
            match (parameter, pointer.rsplit_once('/')) {
                // glTF has no number for an endless distance, and leaves the property out.
                (Parameter::AttenuationDistance, Some((volume, _))) if value == [0.0] => {
                    self.set(
                        &mut properties,
                        &format!("{volume}/thicknessFactor"),
                        numbers(material.get(Parameter::Thickness)),
                    );
                }
                _ => self.set(&mut properties, &pointer, numbers(value)),
            }
        }

        // The extensions go round the crate's own types for them, which another crate's choice of features could switch on.
        let extensions = properties.as_object_mut().and_then(|properties| properties.remove("extensions"));
        let mut typed: json::Material =
            serde_json::from_value(properties).expect("the table has glTF's own properties");
        if let Some(Value::Object(extensions)) = extensions {
            typed.extensions.get_or_insert_default().others = extensions;
        }
        typed.name = name(&material.name);
        typed.extras = self.builder.extras(&material.extras, Place("material", id.index(), &material.name));
        typed.double_sided = material.double_sided;
        typed.alpha_mode = Valid(match material.alpha_mode {
            AlphaMode::Mask => json::material::AlphaMode::Mask,
            AlphaMode::Blend => json::material::AlphaMode::Blend,
            _ => json::material::AlphaMode::Opaque,
        });
        self.builder.root.push(typed);
    }

    /// Sets what a JSON pointer names. It makes the objects on the way, and lists the extensions among them as used.
    fn set(&mut self, object: &mut Value, pointer: &str, value: Value) {
        let keys: Vec<&str> = pointer.split('/').skip(1).collect();
        for pair in keys.windows(2).filter(|pair| pair[0] == "extensions") {
            self.builder.use_extension(pair[1]);
        }
        *keys.into_iter().fold(object, |object, key| &mut object[key]) = value;
    }

    fn texture_info(&mut self, material: MaterialId, slot: TextureSlot, used: &TextureUse) -> Value {
        let mut info = json!({ "index": self.texture(used.texture, slot), "texCoord": used.uv_set });
        let moves = |&part| self.animated.moves(Target::UvTransform(material, slot, part));
        if used.transform != UvTransform::default() || UvTransformPart::ALL.iter().any(moves) {
            let UvTransform { offset, rotation, scale } = used.transform;
            let transform = json!({
                "offset": numbers(&offset), "rotation": number(rotation), "scale": numbers(&scale),
                // The gltf crate would write this as null if it were absent.
                "texCoord": used.uv_set,
            });
            self.set(&mut info, "/extensions/KHR_texture_transform", transform);
        }
        info
    }

    fn texture(&mut self, id: TextureId, slot: TextureSlot) -> Index<json::Texture> {
        let texture = &self.assets.textures[id.index()];
        let encoding = Encoding::of(slot, self.assets.images[texture.image.index()].layout.format);
        *self.textures.entry((id, encoding)).or_insert_with(|| {
            let (root, next_image) = (&mut self.builder.root, self.images.len());
            let source = Index::new(*self.images.entry((texture.image, encoding)).or_insert(next_image) as u32);
            let sampler = *self.samplers.entry(texture.sampler).or_insert_with(|| root.push(sampler(texture.sampler)));
            root.push(json::Texture {
                name: name(&texture.name),
                sampler: Some(sampler),
                source,
                extensions: None,
                extras: None,
            })
        })
    }

    fn write_images(self) -> Result<()> {
        let Self { assets, builder, images, .. } = self;
        let mut is_used = vec![false; assets.images.len()];
        images.keys().for_each(|(id, _)| is_used[id.index()] = true);
        for (index, image) in
            assets.images.iter().enumerate().filter(|(_, image)| image.layout.shape == ImageShape::Flat)
        {
            let place = Place("image", index, &image.name);
            if !is_used[index] {
                builder.note(place, "no material reads it, so it is left out");
            } else if image.layout.format == ImageFormat::Rgb9e5 {
                builder.note(place, "glTF has no textures of high dynamic range, so it is clamped to 8 bits");
            }
        }

        let mut images: Vec<_> = images.into_iter().collect();
        images.sort_by_key(|&(_, index)| index);
        // A few are encoded at a time, so that a pack that is too large is refused before it fills memory.
        for batch in images.chunks(rayon::current_num_threads() * 2) {
            let encode = |&((id, encoding), _): &((ImageId, Encoding), usize)| {
                let image = &assets.images[id.index()];
                (name(&image.name), images::to_png(image, encoding))
            };
            for (name, png) in batch.par_iter().map(encode).collect::<Vec<_>>() {
                builder.check_size(png.len())?;
                let buffer_view = Some(builder.add_view(&png, None));
                let mime_type = Some(json::image::MimeType("image/png".into()));
                builder.root.push(json::Image {
                    buffer_view,
                    mime_type,
                    name,
                    uri: None,
                    extensions: None,
                    extras: None,
                });
            }
        }
        Ok(())
    }
}

fn sampler(sampler: Sampler) -> json::texture::Sampler {
    fn code<Code: Copy, Ours: PartialEq>(
        table: &[(Code, Ours)],
        ours: Ours,
    ) -> Option<json::validation::Checked<Code>> {
        table.iter().find(|(_, known)| *known == ours).map(|&(code, _)| Valid(code))
    }
    let [wrap_s, wrap_t] = sampler.wrap.map(|wrap| code(&WRAP_MODES, wrap).unwrap_or_default());
    json::texture::Sampler {
        mag_filter: code(&MAG_FILTERS, sampler.magnify),
        min_filter: code(&MIN_FILTERS, (sampler.minify, sampler.mip)),
        wrap_s,
        wrap_t,
        ..Default::default()
    }
}
