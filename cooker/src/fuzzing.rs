//! What the fuzz targets call. None of it is part of the library's promise.

use std::path::Path;

use crate::diagnostic::Log;
use crate::import::picture::openexr;
use crate::import::{self, picture};
use crate::{ClipRule, Options, Pattern, RootMotionParts};

/// Imports a source, reading nothing outside `root`. Half of all inputs are imported with the conventions and with root
/// motion, and have their clips added to `rig` too.
///
/// # Panics
/// Unless the source is refused with a cause, or gives valid content.
pub fn check_import(source: &Path, root: &Path, rig: &Path) {
    let mut options = Options { placeholders: true, root: Some(root.to_owned()), ..Default::default() };
    let is_assembled = source.metadata().is_ok_and(|file| file.len() % 2 == 0);
    if is_assembled {
        let root_motion = Some(RootMotionParts { heading: true, ..RootMotionParts::GROUND });
        let patterns = Pattern::new("*", root).into_iter().collect();
        options.clip_rules.push(ClipRule { patterns, root_motion, ..ClipRule::default() });
        (options.artist_lods, options.colliders, options.drop_unused_clips) = (true, true, true);
    }
    if has_clips(source, &options) && is_assembled {
        options.clips.push(source.to_owned());
        has_clips(rig, &options);
    }
}

fn has_clips(source: &Path, options: &Options) -> bool {
    match import::import(source, options, options, &mut Log::default()) {
        Ok(imported) => {
            imported.content.check().expect("what is imported is valid");
            assert_eq!(imported.images.len(), imported.content.assets.images.len());
            !imported.content.animations.clips.is_empty()
        }
        Err(errors) => {
            assert!(!errors.is_empty(), "a refusal has a cause");
            false
        }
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
