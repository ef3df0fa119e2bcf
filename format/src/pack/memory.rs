//! Aligned, read-only memory for a pack. This is the only place that knows whether the platform has memory maps.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use bytemuck::{Pod, Zeroable};
use memmap2::{Mmap, MmapMut};

/// Bytes that start at a multiple of 64, as the sections within them do.
#[derive(Debug)]
pub enum Memory {
    Mapped(Mmap),
    /// WebAssembly has no maps, and no platform can map zero bytes.
    Heap(Heap),
}

impl Memory {
    /// Maps all `len` bytes of `file`, or reads them where there are no maps.
    #[expect(unsafe_code, reason = "mapping a file cannot be done without it")]
    pub fn map(file: File, len: u64) -> io::Result<Self> {
        // SAFETY: the mapping is read-only and stays valid while the file is not written in place. No operating system
        // lets a reader enforce that, so it is a documented condition of `PackFile::map`.
        match map_if_possible(len, || unsafe { Mmap::map(&file) })? {
            Some(map) => Ok(Self::Mapped(map)),
            None => Self::read(file, len),
        }
    }

    /// A private copy of the next `len` bytes of `source`.
    pub fn read(mut source: impl Read, len: u64) -> io::Result<Self> {
        let mut blank = Blank::new(len)?;
        source.read_exact(blank.bytes_mut())?;
        blank.finish()
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Heap(heap) => &bytemuck::cast_slice(&heap.lines)[..heap.len],
        }
    }
}

/// Zeroed memory that is being filled. A map is preferred, since its pages are zeroed only as they are first written.
pub enum Blank {
    Mapped(MmapMut),
    Heap(Heap),
}

impl Blank {
    pub fn new(len: u64) -> io::Result<Self> {
        Self::mapped_by(len, MmapMut::map_anon)
    }

    fn mapped_by(len: u64, map: fn(usize) -> io::Result<MmapMut>) -> io::Result<Self> {
        let size = usize::try_from(len).map_err(|_| ErrorKind::OutOfMemory)?;
        if let Some(map) = map_if_possible(len, || map(size))? {
            return Ok(Self::Mapped(map));
        }
        let lines = bytemuck::try_zeroed_vec(size.div_ceil(size_of::<Line>())).map_err(|()| ErrorKind::OutOfMemory)?;
        Ok(Self::Heap(Heap { lines, len: size }))
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Heap(heap) => &mut bytemuck::cast_slice_mut(&mut heap.lines)[..heap.len],
        }
    }

    pub fn finish(self) -> io::Result<Memory> {
        match self {
            Self::Mapped(map) => map.make_read_only().map(Memory::Mapped),
            Self::Heap(heap) => Ok(Memory::Heap(heap)),
        }
    }
}

fn map_if_possible<Map>(len: u64, map: impl FnOnce() -> io::Result<Map>) -> io::Result<Option<Map>> {
    match (len > 0).then(map).transpose() {
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
        mapped => mapped,
    }
}

pub struct Heap {
    lines: Vec<Line>,
    len: usize,
}

impl std::fmt::Debug for Heap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Heap").field("len", &self.len).finish_non_exhaustive()
    }
}

#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Line([u8; 64]);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CustomSection, Pack, SceneContent};

    fn without_maps(len: u64) -> io::Result<Blank> {
        Blank::mapped_by(len, |_| Err(ErrorKind::Unsupported.into()))
    }

    fn on_the_heap(bytes: &[u8]) -> Memory {
        let mut blank = without_maps(bytes.len() as u64).unwrap();
        assert!(blank.bytes_mut().iter().all(|&byte| byte == 0));
        blank.bytes_mut().copy_from_slice(bytes);
        blank.finish().unwrap()
    }

    #[test]
    fn the_heap_holds_any_length_aligned() {
        for len in [0, 1, 63, 64, 65, 200] {
            let bytes: Vec<u8> = (1..=len).collect();
            let memory = on_the_heap(&bytes);
            assert!(matches!(memory, Memory::Heap(_)));
            assert_eq!((memory.bytes(), memory.bytes().as_ptr().addr() % 64), (&bytes[..], 0));
        }
    }

    #[test]
    fn a_pack_opens_from_the_heap() {
        let mut content = SceneContent::default();
        content.custom_sections.push(CustomSection::new(*b"navm", vec![1, 2, 3]));
        let folder = tempfile::tempdir().unwrap();
        crate::write_file(&content, folder.path().join("a.pack")).unwrap();
        let memory = on_the_heap(&std::fs::read(folder.path().join("a.pack")).unwrap());
        assert_eq!(*Pack::open(memory.bytes()).unwrap().verify().unwrap(), content);
    }

    #[test]
    fn only_a_lack_of_maps_leads_to_the_heap() {
        assert!(matches!(Blank::new(1), Ok(Blank::Mapped(_))));
        assert!(Blank::mapped_by(1, |_| Err(ErrorKind::OutOfMemory.into())).is_err());
        assert_eq!(without_maps(u64::MAX).err().map(|error| error.kind()), Some(ErrorKind::OutOfMemory));
    }
}
