//! Finding and checking the packs that hold shared images.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{Pack, PackFile, ReadError, SharedImage};
use crate::{FaultKind, Image};

/// Remembers the shared images of open packs, so that each is read, decoded and checked once however many packs use it.
///
/// It holds on to nothing: an image goes with the last [`PackFile`] that uses it.
#[derive(Debug, Default)]
pub struct SharedImageStore(Mutex<HashMap<(PathBuf, bool), Weak<SharedFile>>>);

/// A verified pack of one image.
#[derive(Debug)]
pub struct SharedFile {
    file: PackFile,
    pub hash: u128,
}

/// The cause follows the shared pack's name in a sentence.
type Refusal = (FaultKind, String);

impl SharedImageStore {
    /// `user` is the pack that refers to `shared`. One that is not mapped gets no mapped file, whoever else has opened it.
    pub(super) fn find(&self, user: &Path, shared: &SharedImage, is_mapped: bool) -> Result<Arc<SharedFile>, Refusal> {
        let unreadable = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound => (FaultKind::Reference, "is missing; copy it along with this pack".to_owned()),
            _ => (FaultKind::Reference, format!("cannot be read: {error}")),
        };
        // A link to a pack may have its shared packs beside the link, or beside the pack.
        let beside = |pack: &Path| pack.with_file_name(&shared.path).canonicalize();
        let key = (beside(user).or_else(|_| beside(&user.canonicalize()?)).map_err(unreadable)?, is_mapped);
        // The lock is not held while a file is decoded, since that waits for the thread pool.
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(&key).and_then(Weak::upgrade);
        if let Some(found) = found {
            return Ok(found);
        }
        let file = if is_mapped { PackFile::map(&key.0) } else { PackFile::read(&key.0) }.map_err(unreadable)?;
        let hash = identify(&file)?;
        let found = Arc::new(SharedFile { file, hash });
        let mut known = known();
        if known.len() == known.capacity() {
            known.retain(|_, file| file.strong_count() > 0);
        }
        known.insert(key, Arc::downgrade(&found));
        Ok(found)
    }
}

fn identify(file: &PackFile) -> Result<u128, Refusal> {
    let content = file.plain_bytes().and_then(Pack::open).and_then(Pack::verify);
    let content = content.map_err(|error| (FaultKind::Damaged, format!("cannot be used: {error}")))?;
    match &content.assets.images[..] {
        [image] => Ok(image.content_hash()),
        _ => Err((FaultKind::Damaged, ANOTHER_IMAGE.into())),
    }
}

pub const ANOTHER_IMAGE: &str = "does not hold the image that this pack was cooked with; copy or cook both again";

impl SharedFile {
    pub fn image(&self) -> Result<Image<'_>, ReadError> {
        Ok(Pack::open(self.file.plain_bytes()?)?.unverified().assets.images[0].clone())
    }
}
