//! What the fuzz targets call. None of it is part of the library's promise.

use std::path::Path;

use crate::Options;
use crate::diagnostic::Log;
use crate::import::picture::openexr;
use crate::import::{self, picture};

/// Imports a source, reading nothing outside `root`.
///
/// # Panics
/// Unless the source is refused with a cause, or gives valid content.
pub fn check_import(source: &Path, root: &Path) {
    let options = Options { placeholders: true, root: Some(root.to_owned()), ..Default::default() };
    match import::import(source, &options, &options, &mut Log::default()) {
        Ok(imported) => {
            imported.content.check().expect("what is imported is valid");
            assert_eq!(imported.images.len(), imported.content.assets.images.len());
        }
        Err(errors) => assert!(!errors.is_empty(), "a refusal has a cause"),
    }
}

/// Decodes a texture or an OpenEXR sky if its header states at most `max_texels`.
///
/// # Panics
/// If it decodes to another size than its header states, or a sky has a texel that is negative or not finite.
pub fn check_image(bytes: &[u8], max_texels: u32) {
    if let Ok(sky) = openexr::Picture::open(bytes)
        && let Some(count) = sky.size()[0].checked_mul(sky.size()[1]).filter(|count| (1..=max_texels).contains(count))
        && let Ok(texels) = sky.decode()
    {
        assert_eq!(texels.len(), count as usize);
        assert!(texels.iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0));
    }
    let Some(size) = picture::measure(bytes).ok().filter(|&[width, height]| width * height <= max_texels) else {
        return;
    };
    if let Ok(decoded) = picture::decode(bytes, true) {
        assert_eq!((decoded.size, decoded.bytes.len()), (size, (size[0] * size[1]) as usize * decoded.channels));
    }
}
