//! Writing cooked images into their pack, and telling of those that could not be read.

use std::collections::{BTreeMap, HashMap};
use std::io::{Seek, Write};

use firepack::{Assets, Environment, Image, ImageId, PackWriter, SharedImage, WriteError};

use crate::cache::{Cooked, Key};
use crate::diagnostic::{Diagnostic, Errors, Kind, Log};
use crate::import::{ImageBytes, SourceImage};
use crate::report::ImageUse;

pub fn about(kind: Kind, source: &SourceImage, what: &str) -> Diagnostic {
    let (document, place) = &source.named_in;
    let image = match &source.bytes {
        ImageBytes::File(path) if path != document => format!("the image {}", path.display()),
        ImageBytes::Memory(_) if !source.name.is_empty() => format!("the image \"{}\"", source.name),
        _ => "the image".into(),
    };
    Diagnostic::new(kind, place, format!("{image} {what}")).in_file(document)
}

pub fn unreadable(source: &SourceImage, cause: &Diagnostic) -> Diagnostic {
    let what = format!("cannot be read: {}", cause.message);
    if cause.file.as_os_str().is_empty() {
        return about(cause.kind, source, &what);
    }
    // The fault is in one layer of a derived image.
    let message = format!("the image {} {what}", cause.file.display());
    Diagnostic::new(cause.kind, &cause.place, message).in_file(&source.named_in.0)
}

pub fn warn_of_stand_in(source: &SourceImage, cause: &Diagnostic, log: &mut Log) {
    let (kind, outcome) = match source.fallback() {
        Some(fallback) => (fallback.kind, "the map is ignored"),
        None => (Kind::UnreadableImage, "a checkerboard stands in"),
    };
    let error = unreadable(source, cause);
    log.warnings.push(Diagnostic { kind, message: format!("{}; {outcome}", error.message), ..error });
}

pub enum Outcome {
    Cooked {
        cooked: Cooked,
        /// What it was cooked under. A stand-in has none.
        key: Option<Key>,
        /// The [`Image::content_hash`] of each image.
        hashes: Vec<u128>,
        /// Whether the images are in shared packs by now.
        is_shared: bool,
        /// Why another image stands in, if one does.
        fault: Option<Diagnostic>,
    },
    Unreadable(Diagnostic),
    /// Its shared pack could not be written.
    Unwritable(WriteError),
}

/// What became of each job.
#[derive(Default)]
pub struct StoredImages<'a> {
    /// The first image of each job.
    of_job: Vec<ImageId>,
    by_content: HashMap<u128, ImageId>,
    /// The way from the pack to the folder of shared packs.
    shared_folder: String,
    linked: LinkedImages,
    environments: Vec<Environment>,
    stand_ins: Vec<(&'a SourceImage, Diagnostic)>,
    errors: Vec<Diagnostic>,
}

/// The images of a finished pack.
#[derive(Default)]
pub struct LinkedImages {
    pub count: usize,
    pub uses: BTreeMap<Key, ImageUse>,
    /// The names of the shared packs that it refers to.
    pub shared_files: Vec<String>,
}

impl<'a> StoredImages<'a> {
    pub fn new(shared_folder: String) -> Self {
        Self { shared_folder, ..Self::default() }
    }

    pub fn add<W: Write + Seek>(
        &mut self,
        source: &'a SourceImage,
        outcome: Outcome,
        writer: &mut PackWriter<W>,
    ) -> Result<(), WriteError> {
        let (cooked, hashes, is_shared) = match outcome {
            Outcome::Unwritable(error) => return Err(error),
            Outcome::Unreadable(cause) => {
                self.errors.push(unreadable(source, &cause));
                return Ok(());
            }
            Outcome::Cooked { cooked, key, hashes, is_shared, fault } => {
                let bytes = cooked.read(|content| content.gpu_bytes());
                self.linked.uses.extend(key.map(|key| (key, ImageUse { key, bytes, is_shared })));
                self.stand_ins.extend(fault.map(|cause| (source, cause)));
                (cooked, hashes, is_shared)
            }
        };
        cooked.read(|content| {
            let mut ids = Vec::new();
            for (image, hash) in content.assets.images.iter().zip(hashes) {
                // A cooked image has no name but the ending that tells a sky's cubes apart.
                let named = Image::new(format!("{}{}", source.name, image.name), image.layout, &*image.texels);
                let id = match self.by_content.get(&hash) {
                    Some(id) => *id,
                    None if is_shared => {
                        self.linked.shared_files.push(SharedImage::file_name(hash));
                        writer.add_shared_image(&named, &self.shared_folder)?.image
                    }
                    None => writer.add_image(&named)?,
                };
                self.by_content.insert(hash, id);
                ids.push(id);
            }
            self.of_job.push(ids[0]);
            for made in &content.assets.environments {
                let [diffuse, specular] = [made.diffuse, made.specular].map(|id| ids[id.index()]);
                let mut environment = Environment::new(&source.name, diffuse, specular);
                (environment.sky, environment.intensity) = (made.sky.map(|id| ids[id.index()]), made.intensity);
                environment.sun.clone_from(&made.sun);
                self.environments.push(environment);
            }
            Ok(())
        })
    }

    /// Points the textures at the stored images.
    pub fn link(mut self, assets: &mut Assets<'_>, log: &mut Log) -> Result<LinkedImages, Errors> {
        // An image in two roles fails twice.
        self.errors.dedup();
        self.stand_ins.dedup_by_key(|(source, _)| std::ptr::from_ref(*source));
        for (source, cause) in &self.stand_ins {
            warn_of_stand_in(source, cause, log);
        }
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        for texture in &mut assets.textures {
            texture.image = self.of_job[texture.image.index()];
        }
        assets.environments.append(&mut self.environments);
        Ok(LinkedImages { count: self.by_content.len(), ..self.linked })
    }
}
