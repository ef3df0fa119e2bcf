//! Accessors: checked against their views when they are first named, and read later through [`Elements`].

use std::fmt::Display;

use serde::Deserialize;
use serde_json::Value;

use super::buffers::Buffers;
use super::document::Table;
use super::elements::{ComponentType, Elements, Format};
use crate::import::problem::{Result, Warnings, refuse};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceAccessor {
    buffer_view: Option<usize>,
    #[serde(default)]
    byte_offset: u64,
    component_type: u64,
    #[serde(default)]
    normalized: bool,
    count: u64,
    #[serde(rename = "type")]
    kind: String,
    min: Option<Value>,
    max: Option<Value>,
    sparse: Option<SourceSparse>,
}

#[derive(Deserialize)]
struct SourceSparse {
    count: u64,
    indices: SparsePart,
    values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SparsePart {
    buffer_view: usize,
    #[serde(default)]
    byte_offset: u64,
    /// Of the indices only.
    component_type: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Accessor {
    pub index: usize,
    pub count: usize,
    pub format: Format,
    /// The `min` and `max` of three components, where the file has both.
    pub declared_bounds: Option<[[f32; 3]; 2]>,
    pub is_compressed: bool,
    /// Without it, every element starts as zero.
    dense: Option<Run>,
    sparse: Option<Sparse>,
}

/// Elements that are known to lie within a view.
#[derive(Clone, Copy)]
struct Run {
    view: usize,
    offset: usize,
    stride: usize,
}

#[derive(Clone, Copy)]
struct Sparse {
    count: usize,
    index_format: Format,
    indices: Run,
    values: Run,
}

pub struct Accessors<'a> {
    table: Table<'a>,
    pub buffers: &'a Buffers<'a>,
    checked: Vec<Option<Accessor>>,
}

impl<'a> Accessors<'a> {
    pub fn new(table: Table<'a>, buffers: &'a Buffers<'a>) -> Self {
        Self { table, buffers, checked: vec![None; table.len()] }
    }

    /// The accessor that `named_at` refers to, whose elements must have one of `widths` components if any are given.
    pub fn get(
        &mut self,
        index: usize,
        widths: &[usize],
        named_at: impl Display,
        warnings: &mut Warnings,
    ) -> Result<Accessor> {
        let accessor = match self.checked[self.table.check(index, &named_at)?] {
            Some(accessor) => accessor,
            None => {
                let accessor = self.parse(index, warnings)?;
                *self.checked[index].insert(accessor)
            }
        };
        let width = accessor.format.width;
        if widths.first().is_some_and(|_| !widths.contains(&width)) {
            refuse!(
                named_at,
                "the elements of accessors[{index}] have {width} components, and {} are needed",
                widths[0]
            );
        }
        Ok(accessor)
    }

    fn parse(&self, index: usize, warnings: &mut Warnings) -> Result<Accessor> {
        let source: SourceAccessor = self.table.get(index)?;
        let place = |property: &str| format!("accessors[{index}]{property}");
        let Some(component) = ComponentType::from_code(source.component_type) else {
            refuse!(place(".componentType"), "it is not one of glTF's component types");
        };
        let width = match &*source.kind {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            "MAT2" | "MAT3" => refuse!(place(".type"), "nothing that refers to this accessor takes a MAT2 or a MAT3"),
            _ => refuse!(place(".type"), "it is not one of glTF's types"),
        };
        let format = Format { component, width, normalized: source.normalized };
        let checked_count = |count: u64, property| -> Result<usize> {
            if count > u32::MAX.into() {
                refuse!(place(property), "{count} elements are over the limit of {}", u32::MAX);
            }
            Ok(count as usize)
        };
        let count = checked_count(source.count, ".count")?;

        let mut is_compressed = false;
        let mut run = |view: usize, offset: u64, format: Format, count: usize, property: &str| -> Result<Run> {
            let shape = self.buffers.shape(view, format_args!("accessors[{index}]{property}.bufferView"))?;
            is_compressed |= shape.is_compressed;
            let size = format.element_size();
            let stride = shape.stride.filter(|_| property.is_empty()).unwrap_or(size);
            if stride < size && count > 1 {
                refuse!(place(property), "its elements of {size} bytes do not fit its view's byteStride of {stride}");
            }
            let span = (count as u64).checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64));
            let end = offset.saturating_add(span).saturating_add(if count > 0 { size as u64 } else { 0 });
            if end > shape.len {
                refuse!(place(property), "it runs to byte {end} of bufferViews[{view}], whose length is {}", shape.len);
            }
            if !((shape.offset + offset) | stride as u64).is_multiple_of(format.component.size() as u64) {
                warnings.add("misaligned", place(property), "its data is not aligned to the size of its components");
            }
            Ok(Run { view, offset: offset as usize, stride })
        };

        let dense = source.buffer_view.map(|view| run(view, source.byte_offset, format, count, "")).transpose()?;
        let mut sparse = None;
        if let Some(SourceSparse { count, indices, values }) = source.sparse {
            let count = checked_count(count, ".sparse.count")?;
            let component = match indices.component_type.and_then(ComponentType::from_code) {
                Some(component @ (ComponentType::U8 | ComponentType::U16 | ComponentType::U32)) => component,
                _ => refuse!(place(".sparse.indices.componentType"), "it is not an unsigned integer type"),
            };
            let index_format = Format { component, width: 1, normalized: false };
            sparse = Some(Sparse {
                count,
                index_format,
                indices: run(indices.buffer_view, indices.byte_offset, index_format, count, ".sparse.indices")?,
                values: run(values.buffer_view, values.byte_offset, format, count, ".sparse.values")?,
            });
        }
        let corner = |corner: Option<Value>| serde_json::from_value::<[f32; 3]>(corner?).ok();
        let declared_bounds = (format.width == 3).then(|| Some([corner(source.min)?, corner(source.max)?])).flatten();
        Ok(Accessor { index, count, format, declared_bounds, is_compressed, dense, sparse })
    }
}

impl Accessor {
    /// Whether it has data beyond its sparse part.
    pub fn is_dense(&self) -> bool {
        self.dense.is_some()
    }

    pub fn sparse_count(&self) -> usize {
        self.sparse.map_or(0, |sparse| sparse.count)
    }

    /// The bytes of floats that reading `count` of its elements goes through.
    pub fn cost(&self, count: usize) -> u64 {
        (count as u64 + self.sparse_count() as u64) * self.format.width as u64 * 4
    }

    pub fn open<'a>(&self, buffers: &'a Buffers<'_>) -> Result<Elements<'a>> {
        let open = |run: Run, format, count| -> Result<Elements<'a>> {
            Ok(Elements::new(&buffers.bytes(run.view)?[run.offset..], run.stride, format, count))
        };
        let elements = match self.dense {
            Some(run) => open(run, self.format, self.count)?,
            None => Elements::zeros(self.format, self.count),
        };
        let Some(sparse) = self.sparse else { return Ok(elements) };
        let positions = open(sparse.indices, sparse.index_format, sparse.count)?.integers();
        if let Some(position) = positions.iter().find(|&&position| position as usize >= self.count) {
            let place = format_args!("accessors[{}].sparse.indices", self.index);
            refuse!(place, "index {position} is out of range: there are {} elements", self.count);
        }
        Ok(elements.replacing(positions, open(sparse.values, self.format, sparse.count)?))
    }
}
