//! The images that are on the device, by their content, so that equal ones are there once whichever packs brought them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use rayon::prelude::*;

use super::images;
use crate::Result;
use crate::gpu::{Gpu, Image, Uploader, lock};

/// It holds on to nothing: an image goes with the last pack that uses it.
#[derive(Default)]
pub struct Resident(Mutex<HashMap<u128, Weak<Image>>>);

/// One pack's images, some of which have yet to be filled.
pub struct PackImages<'a> {
    pub images: Vec<Arc<Image>>,
    new: Vec<NewImage<'a>>,
}

struct NewImage<'a> {
    hash: u128,
    source: &'a firepack::Image<'a>,
    image: Arc<Image>,
    decodes: bool,
}

impl Resident {
    /// Finds each of `sources` on the device, or makes room for it there.
    pub fn find_or_create<'a>(&self, gpu: &Arc<Gpu>, sources: &[&'a firepack::Image<'a>]) -> Result<PackImages<'a>> {
        let decodes_bc = gpu.decodes(sources.iter().map(|source| images::bc_texels(&source.layout)).sum());
        let hashes: Vec<u128> = sources.par_iter().map(|source| source.content_hash()).collect();
        let (mut pack, mut own) = (PackImages { images: Vec::new(), new: Vec::new() }, HashMap::new());
        for (&source, hash) in sources.iter().zip(hashes) {
            let found = own.get(&hash).cloned().or_else(|| lock(&self.0).get(&hash)?.upgrade());
            let image = match found {
                Some(image) => image,
                None => {
                    let decodes = if source.layout.format.is_astc() { gpu.decodes_astc() } else { decodes_bc };
                    let image = Arc::new(images::create(gpu, &source.layout, decodes)?);
                    own.insert(hash, Arc::clone(&image));
                    pack.new.push(NewImage { hash, source, image: Arc::clone(&image), decodes });
                    image
                }
            };
            pack.images.push(image);
        }
        Ok(pack)
    }

    /// Offers a pack's new images to other packs. Their upload must have finished.
    pub fn publish(&self, pack: PackImages<'_>) -> Vec<Arc<Image>> {
        let mut known = lock(&self.0);
        if known.len() + pack.new.len() > known.capacity() {
            known.retain(|_, image| image.strong_count() > 0);
        }
        known.extend(pack.new.iter().map(|new| (new.hash, Arc::downgrade(&new.image))));
        pack.images
    }
}

impl PackImages<'_> {
    pub fn upload(&self, uploader: &mut Uploader) -> Result<()> {
        self.new.iter().try_for_each(|new| images::upload(uploader, &new.image, new.source, new.decodes))
    }
}
