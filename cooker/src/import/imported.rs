//! What importers are asked for, and what they return.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use firepack::{Image, ImageFormat, ImageId, ImageLayout, SceneContent};

use super::picture::derived::{Fallback, Recipe};

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// A glTF scene's name or index.
    pub scene: Option<String>,
    /// Whether a missing image becomes [`ImageBytes::Placeholder`] and a warning.
    pub placeholders: bool,
    /// No file outside this folder is read.
    pub root: Option<PathBuf>,
    /// Whether the scene is going to be flattened, which has a lower limit.
    pub flatten: bool,
}

/// A scene whose images are not decoded yet, so that memory is bounded by the images in flight.
#[derive(Debug, Default)]
pub struct Imported {
    /// Its images are 1 x 1 stand-ins, so that it validates. It has no environments.
    pub content: SceneContent<'static>,
    /// The source of each of `content`'s images. Only images that a material uses are here.
    pub images: Vec<SourceImage>,
    /// A Radiance panorama that becomes the environment.
    pub sky: Option<SourceImage>,
}

/// An encoded image, whose format is known only from its bytes.
#[derive(Clone, Debug)]
pub struct SourceImage {
    pub name: String,
    /// The document that names the image, and the place in it, for messages.
    pub named_in: (PathBuf, String),
    pub bytes: ImageBytes,
}

#[derive(Clone, Debug)]
pub enum ImageBytes {
    /// A regular file that exists, is inside the root and is already among the files read.
    File(PathBuf),
    Memory(Arc<[u8]>),
    /// An image that is worked out from files.
    Derived(Arc<Recipe>),
    /// A missing image, which has already had its warning.
    Placeholder,
}

impl Imported {
    pub(super) fn add_image(&mut self, source: SourceImage) -> ImageId {
        let stand_in = Image::new(source.name.clone(), ImageLayout::new(1, 1, ImageFormat::Rgba8), vec![255; 4]);
        self.images.push(source);
        self.content.assets.add_image(stand_in)
    }
}

impl SourceImage {
    /// What stands in if it cannot be read and the model can do without it.
    pub fn fallback(&self) -> Option<Fallback> {
        if let ImageBytes::Derived(recipe) = &self.bytes { recipe.fallback } else { None }
    }

    /// An image that is a file of its own, and is named after it.
    pub(super) fn from_file(path: &Path, named_in: (PathBuf, String)) -> Self {
        Self { name: file_stem(path), named_in, bytes: ImageBytes::File(path.to_owned()) }
    }
}

pub(super) fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
