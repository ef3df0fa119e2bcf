//! A pack's textures and cubes as image assets. In Bevy the sampler belongs to the image, so each pair is one asset.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use bevy::asset::{AssetPath, LoadContext};
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use firepack::{Filter, ImageId, ImageLayout, Sampler, SharedImage, TextureId, TextureSlot, Wrap};

use crate::job::{Job, convert_all};
use crate::{PackError, PackImageSettings, texels};

/// The settings with which each shared image was first asked for. The asset server has one asset for a path, so a pack that
/// needs other settings has to make a copy of its own.
#[derive(Default)]
pub struct SharedImages(Mutex<HashMap<AssetPath<'static>, PackImageSettings>>);

impl SharedImages {
    fn can_share(&self, path: &AssetPath<'static>, settings: &PackImageSettings) -> bool {
        let mut first = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        first.entry(path.clone()).or_insert_with(|| settings.clone()) == settings
    }
}

/// An image and one way to read it. Textures that agree in these are one asset.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct View {
    image: ImageId,
    /// A cube has none.
    sampler: Option<Sampler>,
    is_normal_map: bool,
}

struct Request {
    view: View,
    label: String,
    channels: [bool; 4],
}

#[derive(Default)]
pub struct Textures(HashMap<View, Handle<Image>>);

impl Textures {
    pub async fn load(
        job: &Job<'_>,
        images: Vec<firepack::Image<'_>>,
        shared: &[(SharedImage, ImageLayout)],
        context: &mut LoadContext<'_>,
    ) -> Result<Self, PackError> {
        let mut textures = Self::default();
        if job.settings.load_materials.is_empty() {
            return Ok(textures);
        }
        let mut wanted = vec![Vec::new(); images.len()];
        let under_clearcoat = normal_maps_under_clearcoat(job);
        for request in requests(job) {
            let settings = image_settings(job, &request, &under_clearcoat);
            let Ok(at) = shared.binary_search_by_key(&request.view.image, |(shared, _)| shared.image) else {
                wanted[request.view.image.index()].push((request.view, request.label, settings));
                continue;
            };
            // Other packs may read other channels of it.
            let (shared, layout) = &shared[at];
            let settings =
                PackImageSettings { channels: [true; 4], expected: Some((shared.hash, *layout)), ..settings };
            textures.0.insert(request.view, load_shared(job, shared, settings, request.label, context).await?);
        }
        let byte_len = images.iter().map(|image| image.texels.len() as u64).sum();
        // The last asset that is made of an image takes its texels, and so an image with one use is never copied.
        let pair = |(image, views): (_, Vec<_>)| std::iter::repeat_n(image, views.len()).zip(views);
        let convert = |(image, (view, label, settings))| {
            Ok((view, label, texels::convert(image, &settings, job.loader.device, &job.warnings)?))
        };
        let own = images.into_iter().zip(wanted).flat_map(pair).collect();
        for (view, label, image) in convert_all(own, byte_len, convert)? {
            textures.0.insert(view, context.add_labeled_asset(label, image));
        }
        Ok(textures)
    }

    /// Returns `None` only where the settings leave textures out.
    pub fn in_slot(&self, job: &Job<'_>, texture: TextureId, slot: TextureSlot) -> Option<Handle<Image>> {
        self.0.get(&texture_view(job, texture, is_normal_map(slot))).cloned()
    }

    pub fn cube(&self, image: ImageId) -> Option<Handle<Image>> {
        self.0.get(&cube_view(image)).cloned()
    }
}

async fn load_shared(
    job: &Job<'_>,
    shared: &SharedImage,
    settings: PackImageSettings,
    label: String,
    context: &mut LoadContext<'_>,
) -> Result<Handle<Image>, PackError> {
    // It is not parsed as an asset path, since a folder's name may have a `#` in it.
    let path = context.path().resolve_embed(&AssetPath::from_path(Path::new(&shared.path)));
    if path.is_unapproved() && !context.path().is_unapproved() {
        return Err(PackError::SharedImageOutside(shared.path.clone()));
    }
    let can_share = job.loader.shared_images.can_share(&path, &settings);
    let builder =
        context.load_builder().with_settings(move |chosen: &mut PackImageSettings| chosen.clone_from(&settings));
    if can_share {
        // A pack that was allowed to load from outside the asset folder passes that on to its images.
        return Ok(builder.override_unapproved().load(path));
    }
    let copy = builder.load_value::<Image>(path).await.map_err(|error| PackError::SharedImage(Box::new(error)))?;
    Ok(context.add_loaded_labeled_asset(label, copy))
}

fn texture_view(job: &Job<'_>, texture: TextureId, is_normal_map: bool) -> View {
    let texture = &job.content.assets.textures[texture.index()];
    View { image: texture.image, sampler: Some(texture.sampler), is_normal_map }
}

fn cube_view(image: ImageId) -> View {
    View { image, sampler: None, is_normal_map: false }
}

fn is_normal_map(slot: TextureSlot) -> bool {
    matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal)
}

fn channels_of(slot: TextureSlot, material: &firepack::Material) -> [bool; 4] {
    use TextureSlot::*;
    let read = match slot {
        Occlusion | Clearcoat | Iridescence | Transmission => "r",
        ClearcoatRoughness | IridescenceThickness | Thickness => "g",
        Specular | SheenRoughness | DiffuseTransmission => "a",
        MetallicRoughness => "gb",
        BaseColor if material.alpha_mode == firepack::AlphaMode::Opaque => "rgb",
        Emissive | SpecularColor | SheenColor | Anisotropy | DiffuseTransmissionColor => "rgb",
        _ => "rgba",
    };
    ['r', 'g', 'b', 'a'].map(|channel| read.contains(channel))
}

fn requests(job: &Job<'_>) -> Vec<Request> {
    let assets = &job.content.assets;
    let mut slots = vec![Vec::new(); assets.textures.len()];
    for material in &assets.materials {
        for (slot, used) in material.textures() {
            slots[used.texture.index()].push((slot, channels_of(slot, material)));
        }
    }

    let (mut requests, mut places) = (Vec::<Request>::new(), HashMap::new());
    let mut add = |view: View, label: String, channels: [bool; 4]| {
        let place = *places.entry(view).or_insert(requests.len());
        match requests.get_mut(place) {
            Some(earlier) => earlier.channels = std::array::from_fn(|at| earlier.channels[at] || channels[at]),
            None => requests.push(Request { view, label, channels }),
        }
    };
    for (index, slots) in slots.iter().enumerate() {
        let (id, label) = (TextureId::new(index), GltfAssetLabel::Texture(index).to_string());
        if slots.is_empty() {
            add(texture_view(job, id, false), label.clone(), [true; 4]);
        }
        let has_other_use = !slots.iter().all(|&(slot, _)| is_normal_map(slot));
        for &(slot, channels) in slots {
            let suffix = if is_normal_map(slot) && has_other_use { " (normal)" } else { "" };
            add(texture_view(job, id, is_normal_map(slot)), format!("{label}{suffix}"), channels);
        }
    }
    for (index, sky) in assets.environments.iter().enumerate() {
        for (part, image) in [("Diffuse", Some(sky.diffuse)), ("Specular", Some(sky.specular)), ("Sky", sky.sky)] {
            if let Some(image) = image {
                add(cube_view(image), format!("Environment{index}/{part}"), [true, true, true, false]);
            }
        }
    }
    requests
}

/// Bevy takes the format of a material's main normal map to hold for that of its clear coat too. If it has two channels, the
/// other is read rightly in any format.
fn normal_maps_under_clearcoat(job: &Job<'_>) -> HashSet<View> {
    let is_read = cfg!(feature = "pbr_multi_layer_material_textures");
    let materials = job.content.assets.materials.iter();
    let coated = materials.filter(|material| is_read && material.texture(TextureSlot::ClearcoatNormal).is_some());
    coated
        .filter_map(|material| Some(texture_view(job, material.texture(TextureSlot::Normal)?.texture, true)))
        .collect()
}

fn image_settings(job: &Job<'_>, request: &Request, under_clearcoat: &HashSet<View>) -> PackImageSettings {
    PackImageSettings {
        sampler: request.view.sampler.map_or_else(ImageSampler::linear, |sampler| convert_sampler(job, sampler)),
        asset_usage: job.settings.load_materials,
        is_normal_map: request.view.is_normal_map,
        channels: request.channels,
        needs_two_channels: under_clearcoat.contains(&request.view),
        expected: None,
    }
}

fn convert_sampler(job: &Job<'_>, sampler: Sampler) -> ImageSampler {
    let plugin_default = || job.loader.default_sampler.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let mut converted = job.settings.default_sampler.clone().unwrap_or_else(plugin_default);
    if job.settings.override_sampler {
        return ImageSampler::Descriptor(converted);
    }
    [converted.address_mode_u, converted.address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
        _ => ImageAddressMode::Repeat,
    });
    // wgpu refuses anisotropy unless every filter is linear. The default filters stand for those that a source left open.
    let are_filters_chosen =
        (sampler.magnify, sampler.minify, sampler.mip) != (Filter::Linear, Filter::Linear, Some(Filter::Linear));
    if converted.anisotropy_clamp == 1 && are_filters_chosen {
        let filters = [sampler.magnify, sampler.minify, sampler.mip.unwrap_or(Filter::Nearest)];
        [converted.mag_filter, converted.min_filter, converted.mipmap_filter] = filters.map(|filter| match filter {
            Filter::Nearest => ImageFilterMode::Nearest,
            Filter::Linear => ImageFilterMode::Linear,
        });
        if sampler.mip.is_none() {
            // This reads the largest level only. A limit of 0 would also have it always read with the magnifying filter.
            (converted.lod_min_clamp, converted.lod_max_clamp) = (0.0, 0.25);
        }
    }
    ImageSampler::Descriptor(converted)
}
