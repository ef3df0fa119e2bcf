//! From a pack's file to the device, on any thread.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use firepack::{Pack, PackFile, SharedImageStore, Validated};

use crate::render::{Assets, Context, PipelineStore};
use crate::{Error, Model, Result};

/// Puts packs on a [`Player`](crate::Player)'s device. It can be sent to another thread, and used there while the
/// player draws. It also builds the pipelines that a pack needs, so that showing the pack does not stall a frame.
#[derive(Clone)]
pub struct Loader {
    pub(crate) context: Arc<Context>,
    pub(crate) pipelines: Arc<PipelineStore>,
    /// Whether a model gets its details, which take time to work out.
    #[cfg(feature = "viewer")]
    pub(crate) keeps_details: bool,
}

/// A pack that is on the device, for [`Player::insert`](crate::Player::insert). Dropping it frees it.
pub struct Prepared {
    pub(crate) model: Arc<Model>,
    pub(crate) assets: Assets,
}

impl Loader {
    /// Maps, verifies and uploads a pack, and lets go of the file. Until then no one may change it in place.
    ///
    /// The pack may be compressed, and may have shared images. An image that another pack has brought is not uploaded again.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Prepared> {
        let path = path.as_ref();
        self.prepare_file(path, &verify(path, &map(path)?, &SharedImageStore::default())?)
    }

    /// Like [`Self::load`], but reads the file into memory first, which is safe while someone may be writing it.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Prepared> {
        let path = path.as_ref();
        self.prepare_file(path, &verify(path, &read(path)?, &SharedImageStore::default())?)
    }

    /// Uploads content from anywhere, such as content that was built in code.
    pub fn prepare(&self, content: &Validated<'_>) -> Result<Prepared> {
        let mut model = None;
        let assets = rayon::in_place_scope(|scope| {
            scope.spawn(|_| model = Some(Arc::new(self.describe(content))));
            Assets::upload(&self.context, content)
        })?;
        let model = model.expect("the scope has waited for it");
        self.pipelines.prepare_pack(&model, &assets)?;
        Ok(Prepared { model, assets })
    }

    fn describe(&self, content: &Validated<'_>) -> Model {
        #[cfg_attr(not(feature = "viewer"), expect(unused_mut, reason = "only the viewer adds to it"))]
        let mut model = Model::new(content);
        #[cfg(feature = "viewer")]
        if self.keeps_details {
            model.details = crate::world::details::Details::new(content);
        }
        model
    }

    pub(crate) fn prepare_file(&self, path: &Path, content: &Validated<'_>) -> Result<Prepared> {
        self.prepare(content).map_err(|error| match error {
            Error::Limit(_) => Error::Limit(format!("{}: {error}", path.display())),
            Error::OutOfMemory => {
                let gpu = &self.context.gpu;
                let [needed, taken] = [content.gpu_bytes(), gpu.allocated_bytes()].map(|bytes| bytes.div_ceil(1 << 20));
                Error::Limit(format!(
                    "{}: {} is out of memory: the pack needs at least {needed} MiB, beside the {taken} MiB that the \
                     player has there; cook it with --max-texture-size, or load fewer packs",
                    path.display(),
                    gpu.adapter.name
                ))
            }
            other => other,
        })
    }
}

pub(crate) fn map(path: &Path) -> Result<PackFile> {
    PackFile::map(path).map_err(Error::io(path))
}

pub(crate) fn read(path: &Path) -> Result<PackFile> {
    PackFile::read(path).map_err(Error::io(path))
}

pub(crate) fn verify<'a>(path: &Path, file: &'a PackFile, store: &SharedImageStore) -> Result<Validated<'a>> {
    file.open_among(store).and_then(Pack::verify).map_err(|source| Error::Pack { path: path.to_owned(), source })
}

/// Reads the pack's tables, and does not look for its shared images.
#[cfg(feature = "viewer")]
pub(crate) fn open<'a>(path: &Path, file: &'a PackFile) -> Result<Pack<'a>> {
    file.plain_bytes().and_then(Pack::open).map_err(|source| Error::Pack { path: path.to_owned(), source })
}

impl fmt::Debug for Loader {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Loader").finish_non_exhaustive()
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Prepared").finish_non_exhaustive()
    }
}
