//! Images that are stored in packs of their own, so that several packs can use one copy.

use serde::{Deserialize, Serialize};

use super::payload::{Payload, StoredSections};
use super::sections;
use crate::{Fault, FaultKind, Image, ImageId};

/// An image whose texels are in another pack, which holds nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedImage {
    /// Which of this pack's images it is.
    pub image: ImageId,
    /// Its [`Image::content_hash`].
    pub hash: u128,
    /// The way from this pack's folder to the other pack, with `/` between its parts.
    pub path: String,
}

#[derive(Serialize, Deserialize)]
struct SharedImageRecord<'a> {
    image: u32,
    hash: u128,
    folder: &'a str,
}

impl SharedImage {
    /// The name of the file that holds the image with this [`Image::content_hash`].
    pub fn file_name(hash: u128) -> String {
        format!("{hash:032x}.pack")
    }

    /// The error is the cause. A pack can name no file but one that is called after the hash.
    pub(super) fn new(image: ImageId, hash: u128, folder: &str) -> Result<Self, String> {
        let is_plain = |part: &str| !part.is_empty() && !part.contains(['\\', ':', '\0']);
        match folder {
            "" => Ok(Self { image, hash, path: Self::file_name(hash) }),
            _ if folder.split('/').all(is_plain) => {
                Ok(Self { image, hash, path: format!("{folder}/{}", Self::file_name(hash)) })
            }
            _ => Err(format!("{folder:?} is not a relative path")),
        }
    }

    fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// `images` are those of the pack that refers to it.
    pub(super) fn fault(&self, images: &[Image<'_>], kind: FaultKind, cause: &str) -> Fault {
        let cause = format!("its shared pack {:?} {cause}", self.path);
        Fault::new(kind, "", cause).in_item("image", self.image.index(), &images[self.image.index()].name)
    }
}

pub fn encode(shared: &[SharedImage]) -> Payload<'static> {
    let records = shared.iter().map(|it| SharedImageRecord { image: it.image.0, hash: it.hash, folder: it.folder() });
    Payload::table(sections::SHARED_IMAGES, &records.collect::<Vec<_>>())
}

/// The images must have been decoded.
pub fn decode(stored: &StoredSections<'_>, images: &[Image<'_>]) -> Result<Vec<SharedImage>, Fault> {
    let mut before = None;
    stored.table(sections::SHARED_IMAGES, |SharedImageRecord { image, hash, folder }| {
        let has_no_texels = images.get(image as usize).is_some_and(|image| image.texels.is_empty());
        if !has_no_texels || before.replace(image) >= Some(image) {
            return Err(format!("image {image} does not exist, has texels of its own or is out of order"));
        }
        SharedImage::new(ImageId(image), hash, folder)
    })
}
