//! What importers return.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firepack::{Image, ImageFormat, ImageId, ImageLayout, NodeId, RenderObject, SceneContent};

use super::picture::derived::{Fallback, Recipe};
use crate::Options;

/// A scene whose images are not decoded yet, so that memory is bounded by the images in flight.
#[derive(Debug, Default)]
pub struct Imported {
    /// Its images are 1 x 1 stand-ins, so that it validates. It has no environments.
    pub content: SceneContent<'static>,
    /// The source of each of `content`'s images. Only images that a material uses are here.
    pub images: Vec<SourceImage>,
    /// The panoramas that become the environments. Only a bundle has more than one.
    pub skies: Vec<SourceImage>,
    pub own_options: OwnOptions,
    /// The levels of detail that the source states. The conventions take them before any later pass sees the nodes.
    pub lod_groups: Vec<LodGroup>,
    /// The globs of the rules for single clips that have matched one.
    pub globs_used: BTreeSet<String>,
}

/// Nodes that show one thing in ever less detail.
#[derive(Debug)]
pub struct LodGroup {
    /// Each level's node, and from where on its artist wants it shown.
    pub levels: Vec<(NodeId, Option<Switch>)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Switch {
    /// Metres from the camera.
    Distance(f32),
    /// The share of the picture's height that the thing covers.
    Height(f32),
}

/// The parts of a level or a bundle that come from models with options of their own.
#[derive(Debug, Default)]
pub struct OwnOptions {
    /// The key is [`RenderObject::model`].
    pub of_models: HashMap<Arc<str>, Arc<Options>>,
    /// Where two ranges hold a curve, the first counts.
    pub of_curves: Vec<(Range<usize>, Arc<Options>)>,
}

impl OwnOptions {
    pub fn of_object(&self, object: &RenderObject) -> Option<&Options> {
        self.of_models.get(object.model.as_ref()?).map(Arc::as_ref)
    }

    pub fn of_curve(&self, curve: usize) -> Option<&Options> {
        self.of_curves.iter().find(|(curves, _)| curves.contains(&curve)).map(|(_, options)| &**options)
    }
}

/// An encoded image, whose format is known only from its bytes.
#[derive(Clone, Debug)]
pub struct SourceImage {
    pub name: String,
    /// The document that names the image, and the place in it, for messages.
    pub named_in: (PathBuf, String),
    pub bytes: ImageBytes,
    /// The options of its model, if those are not the pack's.
    pub options: Option<Arc<Options>>,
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
    pub(super) fn new(name: String, named_in: (PathBuf, String), bytes: ImageBytes) -> Self {
        Self { name, named_in, bytes, options: None }
    }

    /// What stands in if it cannot be read and the model can do without it.
    pub fn fallback(&self) -> Option<Fallback> {
        if let ImageBytes::Derived(recipe) = &self.bytes { recipe.fallback } else { None }
    }

    /// An image that is a file of its own, and is named after it.
    pub(super) fn from_file(path: &Path, named_in: (PathBuf, String)) -> Self {
        Self::new(file_stem(path), named_in, ImageBytes::File(path.to_owned()))
    }

    /// The files that it is read from, unless it lies in its model's.
    pub fn files(&self) -> Vec<&Path> {
        match &self.bytes {
            ImageBytes::File(path) => vec![path],
            ImageBytes::Derived(recipe) => {
                recipe.layers.iter().filter(|layer| layer.embedded.is_none()).map(|layer| &*layer.path).collect()
            }
            ImageBytes::Memory(_) | ImageBytes::Placeholder => Vec::new(),
        }
    }
}

pub(super) fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
