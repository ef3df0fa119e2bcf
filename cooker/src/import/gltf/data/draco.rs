//! KHR_draco_mesh_compression.

use std::collections::BTreeMap;

use draco_core::decode_limits::DecodeLimits;
use draco_core::draco_types::DataType;
use draco_core::{DecoderBuffer, MeshDecoder};
use gltf::json::accessor::ComponentType;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use serde::Deserialize;

use super::elements::{Elements, Format};
use crate::diagnostic::{Diagnostic, Kind, Result, refuse};
use crate::import::gltf::document::repairs::Item;

pub const EXTENSION: &str = "KHR_draco_mesh_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DracoSource {
    pub buffer_view: usize,
    /// Draco's own id for each attribute that it holds.
    pub attributes: BTreeMap<Checked<Semantic>, u32>,
}

impl Item for DracoSource {}

pub struct DracoMesh(draco_core::Mesh);

/// One attribute, already scaled as its accessor says.
pub struct DracoAttribute {
    values: Vec<[u8; 4]>,
    width: usize,
}

impl DracoSource {
    /// What its attributes can take for this many vertices, at four floats each.
    pub fn max_bytes(&self, vertices: u64) -> u64 {
        vertices.saturating_mul(self.attributes.len() as u64 * 16)
    }

    /// `corners` is the larger of the accessors' vertex and index counts, which has been allowed for. It bounds the
    /// vertices, since some encoders split those and leave the accessors as they were.
    pub fn decode(&self, bytes: &[u8], corners: usize, place: &str) -> Result<DracoMesh> {
        let corners = corners as u64 + 1024;
        let limits = DecodeLimits::default().with_max_points(corners).with_max_faces(corners);
        let limits = limits.with_max_decoded_bytes(self.max_bytes(corners) * 2);
        let mut mesh = draco_core::Mesh::new();
        match MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh) {
            Ok(()) if mesh.num_points() as u64 <= corners => Ok(DracoMesh(mesh)),
            Ok(()) => refuse!(Damaged, place, "its Draco data has far more vertices than its accessors say"),
            Err(error) => {
                Err(Diagnostic::new(Kind::Damaged, place, format!("its Draco data cannot be decoded: {error}")))
            }
        }
    }
}

impl DracoMesh {
    /// Three for each triangle; none for a point cloud.
    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flat_map(|face| face.map(|corner| corner.0)).collect()
    }

    pub fn attribute(&self, id: u32, format: Format, place: &str) -> Result<DracoAttribute> {
        let Some(attribute) = self.0.attribute_by_unique_id(id) else {
            refuse!(Invalid, place, "its Draco data has no attribute {id}");
        };
        let is_float = matches!(attribute.data_type(), DataType::Float32 | DataType::Float64);
        let unit = if is_float { 1.0 } else { format.unit() };
        let values = attribute.read_f32s(self.0.num_points(), format.width);
        let scaled = values.into_iter().map(|value| if unit == 1.0 { value } else { (value / unit).max(-1.0) });
        Ok(DracoAttribute { values: scaled.map(f32::to_le_bytes).collect(), width: format.width })
    }
}

impl DracoAttribute {
    pub fn elements(&self) -> Elements<'_> {
        let format = Format { component: ComponentType::F32, width: self.width, normalized: false };
        Elements::new(self.values.as_flattened(), format.element_size(), format, self.values.len() / self.width)
    }
}
