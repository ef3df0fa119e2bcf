//! Getting a pack's bytes into memory.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::compression::{self, Chunks};
use super::memory::{Blank, Memory};
use super::store::SharedFile;
use super::{Pack, ReadError, SectionTable, SharedImage, SharedImageStore};
use crate::{FaultKind, Faults};

/// A pack's bytes, aligned for [`Pack::open`], and all that opening it needs kept in memory.
#[derive(Debug)]
pub struct PackFile {
    memory: Memory,
    origin: Option<Origin>,
    /// The plain pack that a compressed one holds.
    expanded: OnceLock<Memory>,
    /// There is one for each of the pack's shared images.
    shared: OnceLock<Vec<Arc<SharedFile>>>,
}

/// Where a pack came from. The packs of its shared images are brought into memory in the same way.
#[derive(Debug)]
struct Origin {
    path: PathBuf,
    is_mapped: bool,
}

impl PackFile {
    /// Maps the file, which copies nothing. On a platform with no memory maps, the file is read instead.
    ///
    /// No one may change or truncate the file in place until this is dropped: that would void what
    /// [`Pack::verify`] proved, or end the process. This project's writers replace a pack by
    /// renaming, which is harmless. Where another kind of writer may be at work, use [`Self::read`].
    pub fn map(path: impl AsRef<Path>) -> io::Result<Self> {
        let (file, len) = open_regular(path.as_ref())?;
        Ok(Self::new(Memory::map(file, len)?, Some(Origin { path: path.as_ref().into(), is_mapped: true })))
    }

    /// Reads the file into private memory, so that nothing that happens to it later matters.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        let (file, len) = open_regular(path.as_ref())?;
        Ok(Self::new(Memory::read(file, len)?, Some(Origin { path: path.as_ref().into(), is_mapped: false })))
    }

    /// An aligned copy of `bytes`. This needs no file system, so it is the way to open a pack in a browser.
    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        Ok(Self::new(Memory::read(bytes, bytes.len() as u64)?, None))
    }

    fn new(memory: Memory, origin: Option<Origin>) -> Self {
        Self { memory, origin, expanded: OnceLock::new(), shared: OnceLock::new() }
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        self.memory.bytes()
    }

    /// The bytes of the plain pack that the file holds. Those of a compressed one are decoded by the first call, on all
    /// cores, and are kept from then on. For any other file this is [`Self::bytes`].
    pub fn plain_bytes(&self) -> Result<&[u8], ReadError> {
        if let Some(expanded) = self.expanded.get() {
            return Ok(expanded.bytes());
        }
        let table = SectionTable::open(self.bytes())?;
        if !compression::is_compressed(&table) {
            return Ok(self.bytes());
        }
        let chunks = Chunks::of(&table)?;
        let no_room = |_| ReadError::OutOfMemory(chunks.plain_len());
        let mut blank = Blank::new(chunks.plain_len()).map_err(no_room)?;
        chunks.expand_into(blank.bytes_mut())?;
        let memory = blank.finish().map_err(no_room)?;
        Ok(self.expanded.get_or_init(|| memory).bytes())
    }

    /// Opens any pack: plain or compressed, and with its shared images, which are checked here.
    pub fn open(&self) -> Result<Pack<'_>, ReadError> {
        self.open_among(&SharedImageStore::default())
    }

    /// Like [`Self::open`], for one of many packs that may use the same shared images.
    pub fn open_among(&self, store: &SharedImageStore) -> Result<Pack<'_>, ReadError> {
        let mut pack = Pack::open(self.plain_bytes()?)?;
        let Some(origin) = self.origin.as_ref().filter(|_| !pack.shared_images().is_empty()) else { return Ok(pack) };
        if self.shared.get().is_none() {
            let find = |shared: &SharedImage| {
                let fault =
                    |(kind, cause): (FaultKind, String)| shared.fault(&pack.unverified().assets.images, kind, &cause);
                store.find(&origin.path, shared, origin.is_mapped).map_err(fault)
            };
            let found: Vec<_> = pack.shared_images().par_iter().map(find).collect();
            Faults::check(found.iter().filter_map(|file| file.as_ref().err().cloned()).collect())?;
            self.shared.get_or_init(|| found.into_iter().flatten().collect());
        }
        let mut faults = Vec::new();
        for (index, file) in self.shared.get().into_iter().flatten().enumerate() {
            faults.extend(pack.supply_hashed(index, &file.image()?, file.hash).err());
        }
        Faults::check(faults)?;
        Ok(pack)
    }
}

fn open_regular(path: &Path) -> io::Result<(File, u64)> {
    // Asked before opening, since opening a pipe waits for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    Ok((file, len))
}
