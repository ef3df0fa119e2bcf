//! Source files become [`SceneContent`]. Parser types end here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use firepack::SceneContent;

use crate::diagnostic::{Diagnostic, Log, Refusal};

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// A glTF scene's name or index.
    pub scene: Option<String>,
    /// Whether a missing image becomes [`ImageBytes::Placeholder`] and a warning.
    pub placeholders: bool,
    /// No file outside this folder is read.
    pub root: Option<PathBuf>,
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

/// An encoded image, of a kind that only its bytes tell.
#[derive(Clone, Debug)]
pub struct SourceImage {
    pub name: String,
    /// The document that names the image, and the place in it, for messages.
    pub named_in: (PathBuf, String),
    pub bytes: ImageBytes,
}

#[derive(Clone, Debug)]
pub enum ImageBytes {
    /// A regular file that exists, is inside the root and is already in [`Log::files_read`].
    File(PathBuf),
    Memory(Arc<[u8]>),
    /// A missing image, already warned about.
    Placeholder,
}

/// Reads a model, a scene file or a sky.
pub fn import(path: &Path, _options: &ImportOptions, _log: &mut Log) -> Result<Imported, Refusal> {
    Err(Diagnostic::new(path, "", "this kind of file is not supported").into())
}
