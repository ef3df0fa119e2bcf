//! Buffers and the views of them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;

use serde::Deserialize;

use super::document::{Document, Extensions, Table};
use super::meshopt_view::MeshoptView;
use super::uri::{self, Resource};
use crate::import::files::Files;
use crate::import::limits::Allowance;
use crate::import::problem::{Problem, Result, Warnings, refuse};

#[derive(Deserialize)]
struct SourceBuffer {
    uri: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceView {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: Option<usize>,
    #[serde(default)]
    extensions: Extensions,
}

pub struct Buffers<'a> {
    table: Table<'a>,
    /// Empty for those that no view reads, and for those whose file an earlier one holds.
    buffers: Vec<Cow<'a, [u8]>>,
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

impl<'a> Buffers<'a> {
    /// Reads every buffer that a view needs. Those that cannot be had go into `missing`, and read as empty.
    pub fn load(
        document: &'a Document<'_>,
        path: &Path,
        glb_chunk: Option<&'a [u8]>,
        files: &mut Files<'_>,
        warnings: &mut Warnings,
        missing: &mut Vec<Problem>,
    ) -> Self {
        let (table, buffer_table) = (document.table("bufferViews"), document.table("buffers"));
        let views: Vec<_> = (0..table.len()).map(|index| View::parse(table, index, buffer_table)).collect();
        let mut is_needed = vec![false; buffer_table.len()];
        views.iter().flatten().for_each(|view| is_needed[view.buffer] = true);

        let (mut glb_chunk, mut first_with_file) = (glb_chunk, HashMap::new());
        let mut holders: Vec<usize> = (0..is_needed.len()).collect();
        let mut load = |index: usize| -> Result<Cow<'a, [u8]>> {
            let place = format!("buffers[{index}].uri");
            match buffer_table.get::<SourceBuffer>(index)?.uri.filter(|uri| !uri.is_empty()) {
                None => match glb_chunk.take() {
                    Some(chunk) => Ok(chunk.into()),
                    None => refuse!(place, "it is missing, and there is no GLB binary chunk for this buffer"),
                },
                Some(uri) => match uri::resolve(&uri, path, &place, files, warnings)? {
                    Resource::Embedded(bytes) => Ok(bytes.into()),
                    Resource::File(file) => {
                        let real = file.canonicalize().unwrap_or_else(|_| file.clone());
                        holders[index] = *first_with_file.entry(real).or_insert(index);
                        Ok(if holders[index] == index { files.read(&file, &place)?.into() } else { Cow::default() })
                    }
                },
            }
        };
        let mut buffers = vec![Cow::default(); is_needed.len()];
        for index in (0..is_needed.len()).filter(|&index| is_needed[index]) {
            match load(index) {
                Ok(bytes) => buffers[index] = bytes,
                Err(problem) => missing.push(problem),
            }
        }
        Self { table, buffers, holders, views }
    }

    /// Counts the buffers as input, and spends for the views that are compressed.
    pub fn account(&self, allowance: &mut Allowance) -> Result<()> {
        let owned = self.buffers.iter().filter(|bytes| matches!(bytes, Cow::Owned(_)));
        owned.for_each(|bytes| allowance.add_input(bytes.len()));
        for (index, view) in self.views.iter().enumerate() {
            if let Ok(View { compressed: Some((meshopt, _)), .. }) = view {
                allowance.spend(meshopt.decoded_len(), format_args!("bufferViews[{index}]"))?;
            }
        }
        Ok(())
    }

    /// Checks a reference to a view, and that the view lies within its buffer.
    pub fn shape(&self, index: usize, named_at: impl Display) -> Result<ViewShape> {
        let view = self.view(self.table.check(index, named_at)?)?;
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
        Ok(&bytemuck::cast_slice(words.as_ref().map_err(Problem::clone)?)[..meshopt.decoded_len() as usize])
    }

    fn view(&self, index: usize) -> Result<&View> {
        self.views[index].as_ref().map_err(Problem::clone)
    }

    fn stored(&self, index: usize, view: &View) -> Result<&[u8]> {
        let (buffer, end) = (&self.buffers[self.holders[view.buffer]], view.offset.saturating_add(view.stored_len));
        if end > buffer.len() as u64 {
            refuse!(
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
        let source: SourceView = table.get(index)?;
        let mut view = Self {
            buffer: source.buffer,
            offset: source.byte_offset,
            stored_len: source.byte_length,
            // Early exporters wrote 0 for tightly packed.
            stride: source.byte_stride.filter(|&stride| stride > 0),
            compressed: None,
        };
        for name in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
            if let Some(meshopt) = source.extensions.get::<MeshoptView>(name, format_args!("bufferViews[{index}]"))? {
                (view.buffer, view.offset) = (meshopt.buffer, meshopt.byte_offset);
                view.stored_len = meshopt.byte_length;
                view.compressed = Some((meshopt, OnceLock::new()));
            }
        }
        buffers.check(view.buffer, format_args!("bufferViews[{index}].buffer"))?;
        Ok(view)
    }
}
