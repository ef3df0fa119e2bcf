//! Compiled pipelines, kept on disk between runs.

use std::path::PathBuf;
use std::sync::Arc;

use ash::vk;
use twox_hash::XxHash3_64;

use super::{Gpu, Owned};
use crate::Result;

/// Drivers never drop entries, and a large cache is slow to load, so one that has grown past this starts again.
const MOST_BYTES: usize = 16 << 20;

pub struct PipelineCache {
    cache: Owned<vk::PipelineCache>,
    path: Option<PathBuf>,
    /// Stands for the device, the driver and our pointer width, and seeds the checksum.
    identity: u64,
    loaded_len: usize,
}

impl PipelineCache {
    pub fn load(gpu: &Arc<Gpu>) -> Result<Self> {
        let properties = &gpu.adapter.properties;
        let numbers = [properties.vendor_id, properties.device_id, properties.driver_version, usize::BITS];
        let identity =
            XxHash3_64::oneshot(&[bytemuck::cast_slice(&numbers), &properties.pipeline_cache_uuid[..]].concat());
        let folder = std::env::var_os("FIREPLAY_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = folder.or_else(|| Some(dirs::cache_dir()?.join("fireplay")));
        // Named for the device alone, so that a new driver's cache replaces the old one's.
        let path = folder
            .map(|folder| folder.join(format!("pipelines-{:x}-{:x}", properties.vendor_id, properties.device_id)));

        let stored = path.as_ref().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        let data = unseal(&stored, identity).filter(|data| data.len() <= MOST_BYTES).unwrap_or_default();
        let cache = Owned::new(gpu, &vk::PipelineCacheCreateInfo::default().initial_data(data))?;
        Ok(Self { cache, path, identity, loaded_len: data.len() })
    }

    pub(super) fn for_building(&self) -> (&Arc<Gpu>, vk::PipelineCache) {
        (&self.cache.gpu, self.cache.raw())
    }
}

/// Drivers trust what they are given, so they get only what one of their own kind gave us.
fn unseal(stored: &[u8], identity: u64) -> Option<&[u8]> {
    let (checksum, data) = stored.split_first_chunk()?;
    (u64::from_le_bytes(*checksum) == XxHash3_64::oneshot_with_seed(identity, data)).then_some(data)
}

fn seal(data: &[u8], identity: u64) -> Vec<u8> {
    [&XxHash3_64::oneshot_with_seed(identity, data).to_le_bytes(), data].concat()
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        // SAFETY: the cache is the device's, and nothing is being built.
        let data = unsafe { self.cache.gpu.raw.get_pipeline_cache_data(self.cache.raw()) }.unwrap_or_default();
        if let Some(path) = self.path.as_ref().filter(|_| data.len() > self.loaded_len) {
            let made_folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            if let Err(error) =
                made_folder.and_then(|()| firepack::AtomicFile::write(path, &seal(&data, self.identity)))
            {
                tracing::debug!("{}: the pipeline cache was not saved: {error}", path.display());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_foreign_cache_is_ignored() {
        let sealed = seal(b"pipelines", 7);
        assert_eq!(unseal(&sealed, 7), Some(&b"pipelines"[..]));
        assert_eq!(unseal(&sealed, 8), None);
        for at in 0..sealed.len() {
            let mut damaged = sealed.clone();
            damaged[at] ^= 1;
            assert_eq!((unseal(&damaged, 7), unseal(&sealed[..at], 7)), (None, None));
        }
    }
}
