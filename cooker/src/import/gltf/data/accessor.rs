//! Accessors: checked against their views when they are first named, and read later through [`Elements`].

use std::fmt::Display;

use gltf::json;
use gltf::json::accessor::sparse::Sparse as SourceSparse;
use gltf::json::accessor::{GenericComponentType, IndexComponentType, Type};
use gltf::json::validation::Checked::{Invalid, Valid};
use serde_json::Value;

use super::buffers::Buffers;
use super::elements::{Elements, Format};
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::document::tables::Table;

#[derive(Clone, Copy)]
pub struct Accessor {
    pub index: usize,
    pub count: usize,
    pub format: Format,
    /// The `min` and `max` of three components, where the file has both.
    pub declared_bounds: Option<[[f32; 3]; 2]>,
    pub is_compressed: bool,
    /// If this is absent, every element starts as zero.
    dense: Option<ViewRange>,
    sparse: Option<Sparse>,
}

/// Elements that are known to lie within a view.
#[derive(Clone, Copy)]
struct ViewRange {
    view: usize,
    offset: usize,
    stride: usize,
}

#[derive(Clone, Copy)]
struct Sparse {
    count: usize,
    index_format: Format,
    indices: ViewRange,
    values: ViewRange,
}

pub struct Accessors<'a> {
    table: Table<'a>,
    pub buffers: &'a Buffers,
    checked: Vec<Option<Accessor>>,
}

impl<'a> Accessors<'a> {
    pub fn new(table: Table<'a>, buffers: &'a Buffers) -> Self {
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
                Invalid,
                named_at,
                "the elements of accessors[{index}] have {width} components, and {} are needed",
                widths[0]
            );
        }
        Ok(accessor)
    }

    fn parse(&self, index: usize, warnings: &mut Warnings) -> Result<Accessor> {
        let source: json::Accessor = self.table.get(index)?;
        let place = |property: &str| format!("accessors[{index}]{property}");
        let Valid(GenericComponentType(component)) = source.component_type else {
            refuse!(Invalid, place(".componentType"), "it is not one of glTF's component types");
        };
        let width = match source.type_ {
            Valid(Type::Scalar) => 1,
            Valid(Type::Vec2) => 2,
            Valid(Type::Vec3) => 3,
            Valid(Type::Vec4) => 4,
            Valid(Type::Mat4) => 16,
            Valid(Type::Mat2 | Type::Mat3) => {
                refuse!(Invalid, place(".type"), "nothing that refers to this accessor takes a MAT2 or a MAT3")
            }
            Invalid => refuse!(Invalid, place(".type"), "it is not one of glTF's types"),
        };
        let format = Format { component, width, normalized: source.normalized };
        let checked_count = |count: u64, property| -> Result<usize> {
            if count > u32::MAX.into() {
                refuse!(Limit, place(property), "{count} elements are over the limit of {}", u32::MAX);
            }
            Ok(count as usize)
        };
        let count = checked_count(source.count.0, ".count")?;

        let mut is_compressed = false;
        let mut range = |view: usize, offset: u64, format: Format, count: usize, property: &str| -> Result<ViewRange> {
            let shape = self.buffers.shape(view, format_args!("accessors[{index}]{property}.bufferView"))?;
            is_compressed |= shape.is_compressed;
            let size = format.element_size();
            let stride = shape.stride.filter(|_| property.is_empty()).unwrap_or(size);
            if stride < size && count > 1 {
                refuse!(
                    Invalid,
                    place(property),
                    "its elements of {size} bytes do not fit its view's byteStride of {stride}"
                );
            }
            let span = (count as u64).checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64));
            let end = offset.saturating_add(span).saturating_add(if count > 0 { size as u64 } else { 0 });
            if end > shape.len {
                refuse!(
                    OutOfRange,
                    place(property),
                    "it runs to byte {end} of bufferViews[{view}], whose length is {}",
                    shape.len
                );
            }
            if !((shape.offset + offset) | stride as u64).is_multiple_of(format.component.size() as u64) {
                warnings.add(
                    Kind::Misaligned,
                    place(property),
                    "its data is not aligned to the size of its components",
                );
            }
            Ok(ViewRange { view, offset: offset as usize, stride })
        };

        let offset = source.byte_offset.unwrap_or_default().0;
        let dense = source.buffer_view.map(|view| range(view.value(), offset, format, count, "")).transpose()?;
        let mut sparse = None;
        if let Some(SourceSparse { count, indices, values, .. }) = source.sparse {
            let count = checked_count(count.0, ".sparse.count")?;
            let Valid(IndexComponentType(component)) = indices.component_type else {
                refuse!(Invalid, place(".sparse.indices.componentType"), "it is not an unsigned integer type");
            };
            let index_format = Format { component, width: 1, normalized: false };
            sparse = Some(Sparse {
                count,
                index_format,
                indices: range(
                    indices.buffer_view.value(),
                    indices.byte_offset.0,
                    index_format,
                    count,
                    ".sparse.indices",
                )?,
                values: range(values.buffer_view.value(), values.byte_offset.0, format, count, ".sparse.values")?,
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

    pub fn open<'a>(&self, buffers: &'a Buffers) -> Result<Elements<'a>> {
        let open = |range: ViewRange, format, count| -> Result<Elements<'a>> {
            Ok(Elements::new(&buffers.bytes(range.view)?[range.offset..], range.stride, format, count))
        };
        let elements = match self.dense {
            Some(range) => open(range, self.format, self.count)?,
            None => Elements::zeros(self.format, self.count),
        };
        let Some(sparse) = self.sparse else { return Ok(elements) };
        let positions = open(sparse.indices, sparse.index_format, sparse.count)?.integers();
        if let Some(position) = positions.iter().find(|&&position| position as usize >= self.count) {
            let place = format_args!("accessors[{}].sparse.indices", self.index);
            refuse!(OutOfRange, place, "index {position} is out of range: there are {} elements", self.count);
        }
        Ok(elements.replacing(positions, open(sparse.values, self.format, sparse.count)?))
    }
}
