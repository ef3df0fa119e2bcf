//! Buffers and the views of them.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gltf::json;

use super::meshopt::MeshoptView;
use super::uri::{self, Resource};
use crate::diagnostic::{Diagnostic, Result, Warnings, refuse};
use crate::import::files::Files;
use crate::import::gltf::document::items::extension;
use crate::import::gltf::document::tables::{Document, Table, check_index};
use crate::import::limits::DecodeBudget;

pub enum BufferBytes {
    /// The binary chunk, as a part of the whole GLB file.
    InGlb(Arc<Vec<u8>>, Range<usize>),
    /// The bytes of a file of its own, or of a data URI.
    Loaded(Vec<u8>),
}

pub struct Buffers {
    /// A buffer is empty here if no view reads it, or if an earlier one holds its file. One that cannot be had is only
    /// an error if something reads it.
    buffers: Vec<Result<BufferBytes>>,
    /// For each buffer, the one that holds its bytes. Naming a file many times must not multiply it.
    holders: Vec<usize>,
    /// A faulty view is only an error if something reads it.
    views: Vec<Result<View>>,
}

struct View {
    buffer: usize,
    offset: u64,
    stored_len: u64,
    stride: Option<usize>,
    compressed: Option<(MeshoptView, OnceLock<Result<Vec<u32>>>)>,
}

/// What is known of a view without decoding it.
pub struct ViewShape {
    pub offset: u64,
    pub len: u64,
    pub stride: Option<usize>,
    pub is_compressed: bool,
}

impl Buffers {
    /// Reads every buffer that a view needs.
    pub fn load(
        document: &Document<'_>,
        path: &Path,
        glb_chunk: Option<BufferBytes>,
        files: &mut Files<'_>,
        warnings: &mut Warnings,
    ) -> Self {
        let (table, buffer_table) = (document.table("bufferViews"), document.table("buffers"));
        let views: Vec<_> = (0..table.len()).map(|index| View::parse(table, index, buffer_table)).collect();
        let mut is_needed = vec![false; buffer_table.len()];
        views.iter().flatten().for_each(|view| is_needed[view.buffer] = true);

        let (mut glb_chunk, mut first_with_file) = (glb_chunk, HashMap::new());
        let mut holders: Vec<usize> = (0..is_needed.len()).collect();
        let mut load = |index: usize| -> Result<BufferBytes> {
            let place = format!("buffers[{index}].uri");
            match buffer_table.get::<json::Buffer>(index)?.uri.filter(|uri| !uri.is_empty()) {
                None => match glb_chunk.take() {
                    Some(chunk) => Ok(chunk),
                    None => refuse!(NotFound, place, "it is missing, and there is no GLB binary chunk for this buffer"),
                },
                Some(uri) => match uri::resolve(&uri, path, &place, files, warnings)? {
                    Resource::Embedded(bytes) => Ok(BufferBytes::Loaded(bytes)),
                    Resource::File(file) => {
                        let real = file.canonicalize().unwrap_or_else(|_| file.clone());
                        holders[index] = *first_with_file.entry(real).or_insert(index);
                        Ok(BufferBytes::Loaded(if holders[index] == index {
                            files.read(&file, &place)?
                        } else {
                            Vec::new()
                        }))
                    }
                },
            }
        };
        let load_if_needed = |index| if is_needed[index] { load(index) } else { Ok(BufferBytes::Loaded(Vec::new())) };
        let buffers = (0..is_needed.len()).map(load_if_needed).collect();
        Self { buffers, holders, views }
    }

    /// Why each buffer that cannot be had was not read.
    pub fn unread(&self) -> impl Iterator<Item = &Diagnostic> {
        self.buffers.iter().filter_map(|buffer| buffer.as_ref().err())
    }

    /// Counts the buffers as input, and spends for the views that are compressed.
    pub fn account(&self, budget: &mut DecodeBudget) -> Result<()> {
        for buffer in self.buffers.iter().flatten() {
            if let BufferBytes::Loaded(bytes) = buffer {
                budget.add_input(bytes.len());
            }
        }
        for (index, view) in self.views.iter().enumerate() {
            if let Ok(View { compressed: Some((meshopt, _)), buffer, .. }) = view
                && self.buffers[self.holders[*buffer]].is_ok()
            {
                budget.spend(meshopt.decoded_len(), format_args!("bufferViews[{index}]"))?;
            }
        }
        Ok(())
    }

    /// Checks a reference to a view, and that the view lies within its buffer.
    pub fn shape(&self, index: usize, named_at: impl Display) -> Result<ViewShape> {
        let view = self.view(check_index("bufferViews", self.views.len(), index, named_at)?)?;
        self.stored(index, view)?;
        let (offset, len) = match &view.compressed {
            Some((meshopt, _)) => (0, meshopt.decoded_len()),
            None => (view.offset, view.stored_len),
        };
        Ok(ViewShape { offset, len, stride: view.stride, is_compressed: view.compressed.is_some() })
    }

    /// The bytes of a view that [`Self::shape`] has passed, decoded on first use.
    pub fn bytes(&self, index: usize) -> Result<&[u8]> {
        let view = self.view(index)?;
        let stored = self.stored(index, view)?;
        let Some((meshopt, decoded)) = &view.compressed else { return Ok(stored) };
        let words = decoded.get_or_init(|| meshopt.decode(stored, &format!("bufferViews[{index}]")));
        Ok(&bytemuck::cast_slice(words.as_ref().map_err(Diagnostic::clone)?)[..meshopt.decoded_len() as usize])
    }

    fn view(&self, index: usize) -> Result<&View> {
        self.views[index].as_ref().map_err(Diagnostic::clone)
    }

    fn stored(&self, index: usize, view: &View) -> Result<&[u8]> {
        let buffer = match self.buffers[self.holders[view.buffer]].as_ref().map_err(Diagnostic::clone)? {
            BufferBytes::InGlb(file, chunk) => &file[chunk.clone()],
            BufferBytes::Loaded(bytes) => bytes,
        };
        let end = view.offset.saturating_add(view.stored_len);
        if end > buffer.len() as u64 {
            refuse!(
                Damaged,
                format_args!("bufferViews[{index}]"),
                "it runs to byte {end} of buffers[{}], whose length is {}; the buffer is truncated, or is from another \
                 export",
                view.buffer,
                buffer.len()
            );
        }
        Ok(&buffer[view.offset as usize..end as usize])
    }
}

impl View {
    fn parse(table: Table<'_>, index: usize, buffers: Table<'_>) -> Result<Self> {
        let source: json::buffer::View = table.get(index)?;
        let mut view = Self {
            buffer: source.buffer.value(),
            offset: source.byte_offset.unwrap_or_default().0,
            stored_len: source.byte_length.0,
            // Early exporters wrote 0 for tightly packed.
            stride: source.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0),
            compressed: None,
        };
        let extensions = source.extensions.as_ref().map(|all| &all.others);
        for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
            if let Some(meshopt) = extension::<MeshoptView>(extensions, name, format_args!("bufferViews[{index}]"))? {
                (view.buffer, view.offset) = (meshopt.buffer, meshopt.byte_offset);
                view.stored_len = meshopt.byte_length;
                view.compressed = Some((meshopt, OnceLock::new()));
            }
        }
        buffers.check(view.buffer, format_args!("bufferViews[{index}].buffer"))?;
        Ok(view)
    }
}
