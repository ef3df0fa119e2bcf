//! Source files become [`SceneContent`]. Parser types end here.

mod files;
mod gltf;
mod level;
pub mod limits;
mod normals;
mod obj;
pub mod picture;
mod problem;
#[cfg(test)]
mod tests;
pub mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use firepack::{Image, ImageFormat, ImageId, ImageLayout, SceneContent};

use self::files::Files;
use self::limits::Tables;
use self::problem::reporting;
use crate::diagnostic::{Diagnostic, Log, Refusal};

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
    /// A model that needs this many bytes more than its size suggests is only measured. It is for a level to set.
    pub defer_beyond: Option<u64>,
}

/// What came of reading a model.
enum Loaded {
    Whole(Box<Imported>),
    /// See [`ImportOptions::defer_beyond`].
    Deferred(Tables),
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

impl Imported {
    fn add_image(&mut self, source: SourceImage) -> ImageId {
        let stand_in = Image::new(source.name.clone(), ImageLayout::new(1, 1, ImageFormat::Rgba8), vec![255; 4]);
        self.images.push(source);
        self.content.assets.add_image(stand_in)
    }
}

/// Reads a model, a scene file or a sky. What it returns passes [`SceneContent::check`].
pub fn import(path: &Path, options: &ImportOptions, log: &mut Log) -> Result<Imported, Refusal> {
    let mut files = Files::new(options, log).map_err(|problem| problem.in_file(path))?;
    files.admit(path).map_err(|problem| problem.in_file(path))?;
    match extension(path).as_str() {
        "scene" => level::import(path, options, &mut files),
        "hdr" => Ok(Imported { sky: Some(sky(path, (path.to_owned(), String::new()))), ..Imported::default() }),
        _ => match model(path, &ImportOptions { defer_beyond: None, ..options.clone() }, &mut files).transpose()? {
            Some(Loaded::Whole(imported)) => Ok(*imported),
            Some(Loaded::Deferred(_)) => unreachable!("nothing is deferred without a threshold"),
            None => {
                let message =
                    "this kind of file is not supported; firecook reads .gltf, .glb, .vrm, .obj, .scene and .hdr";
                Err(Diagnostic::new(path, "", message).into())
            }
        },
    }
}

/// `None` if the file's name is not a model's.
fn model(path: &Path, options: &ImportOptions, files: &mut Files<'_>) -> Option<Result<Loaded, Refusal>> {
    match extension(path).as_str() {
        "gltf" | "glb" | "vrm" => {
            Some(reporting(path, files, |files, warnings| gltf::import(path, options, files, warnings)))
        }
        "obj" => Some(obj::import(path, files).map(|imported| Loaded::Whole(imported.into()))),
        _ => None,
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn sky(path: &Path, named_in: (PathBuf, String)) -> SourceImage {
    SourceImage { name: file_stem(path), named_in, bytes: ImageBytes::File(path.to_owned()) }
}
