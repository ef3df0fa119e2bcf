//! Loads a pack of one image as that image: a shared image of a kit, or a picture that was cooked by itself.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, RenderAssetUsages};
use bevy::image::ImageSampler;
use bevy::prelude::*;
use firepack::ImageLayout;
use serde::{Deserialize, Serialize};

use crate::read::{Source, Verified};
use crate::texels::{self, Device};
use crate::warnings::Warnings;
use crate::{EXTENSIONS, PackError};

/// Loads a pack of one image as an [`Image`]. [`FirepackPlugin`](crate::FirepackPlugin) registers it.
#[derive(TypePath)]
pub struct PackImageLoader {
    pub(crate) device: Device,
}

/// How a pack's image is going to be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackImageSettings {
    /// Its sampler.
    pub sampler: ImageSampler,
    /// Where its texels are kept.
    pub asset_usage: RenderAssetUsages,
    /// Whether it holds a normal's x and y. Unless z is stored too, it gets a format for which Bevy works that out.
    pub is_normal_map: bool,
    /// Which of red, green, blue and alpha are read. A swizzle of the others does not make it necessary to decode it.
    pub channels: [bool; 4],
    /// Whether a normal map must have such a format in any case.
    #[serde(skip)]
    pub(crate) needs_two_channels: bool,
    /// The hash and the layout that a referring pack expects of its shared image.
    #[serde(skip)]
    pub(crate) expected: Option<(u128, ImageLayout)>,
}

impl Default for PackImageSettings {
    fn default() -> Self {
        Self {
            sampler: default(),
            asset_usage: default(),
            is_normal_map: false,
            channels: [true; 4],
            needs_two_channels: false,
            expected: None,
        }
    }
}

impl PackImageSettings {
    pub(crate) fn read(&self) -> [bool; 4] {
        if self.is_normal_map { [true, true, false, false] } else { self.channels }
    }
}

impl AssetLoader for PackImageLoader {
    type Asset = Image;
    type Settings = PackImageSettings;
    type Error = PackError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &PackImageSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Image, PackError> {
        let mut source = Source::read(reader).await?;
        let Verified { mut content, shared } = source.verify()?;
        let own_count = content.assets.images.len() - shared.len();
        let only = content.assets.images.pop().filter(|_| own_count == 1 && shared.is_empty());
        let image = only.ok_or(PackError::NotOneImage(own_count))?;
        if settings.expected.is_some_and(|expected| expected != (image.content_hash(), image.layout)) {
            return Err(PackError::WrongSharedImage);
        }
        let warnings = Warnings::default();
        let converted = texels::convert(image, settings, self.device, &warnings)?;
        warnings.log(context.path());
        Ok(converted)
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}
