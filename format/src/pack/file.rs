//! Getting a pack's bytes into memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memmap2::{Mmap, MmapMut};

/// A pack's bytes, aligned for [`Pack::open`](crate::Pack::open).
#[derive(Debug)]
pub struct PackFile {
    /// `None` for no bytes, which cannot be mapped.
    memory: Option<Mmap>,
}

impl PackFile {
    /// Maps the file, which copies nothing.
    ///
    /// No one may change or truncate the file in place until this is dropped: that would void what
    /// [`Pack::verify`](crate::Pack::verify) proved, or end the process. This project's writers replace a pack by
    /// renaming, which is harmless. Where another kind of writer may be at work, use [`Self::read`].
    #[expect(unsafe_code, reason = "mapping a file cannot be done without it")]
    pub fn map(path: impl AsRef<Path>) -> io::Result<Self> {
        let (file, len) = open_regular(path.as_ref())?;
        // SAFETY: the mapping is read-only and stays valid while the file is not written in place. No operating system
        // lets a reader enforce that, so it is the condition documented above.
        Ok(Self { memory: (len > 0).then(|| unsafe { Mmap::map(&file) }).transpose()? })
    }

    /// Reads the file into private memory, so that nothing that happens to it later matters.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        let (mut file, len) = open_regular(path.as_ref())?;
        Self::filled(usize::try_from(len).map_err(io::Error::other)?, |memory| file.read_exact(memory))
    }

    /// An aligned copy of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        Self::filled(bytes.len(), |memory| (&*bytes).read_exact(memory))
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        self.memory.as_deref().unwrap_or_default()
    }

    fn filled(len: usize, fill: impl FnOnce(&mut [u8]) -> io::Result<()>) -> io::Result<Self> {
        if len == 0 {
            return Ok(Self { memory: None });
        }
        let mut memory = MmapMut::map_anon(len)?;
        fill(&mut memory)?;
        Ok(Self { memory: Some(memory.make_read_only()?) })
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
