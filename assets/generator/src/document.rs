//! Builds a `.gltf` and its buffer.

use std::path::Path;

use glam::Vec3;
use serde_json::{Value, json};

use crate::Result;
use crate::shape::Shape;

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

pub struct Document {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Document {
    pub fn new() -> Self {
        let asset = json!({ "version": "2.0", "generator": "asset-generator", "copyright": "MIT OR Apache-2.0" });
        Self { json: json!({ "asset": asset, "scene": 0 }), buffer: Vec::new() }
    }

    /// Appends to one of the top-level arrays, and returns the index.
    pub fn add(&mut self, table: &str, item: Value) -> usize {
        let mut items = match self.json[table].take() {
            Value::Array(items) => items,
            _ => Vec::new(),
        };
        items.push(item);
        let index = items.len() - 1;
        self.json[table] = items.into();
        index
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let index = self.accessor(bytemuck::cast_slice(values), FLOAT, N, values.len());
        if N <= 3 {
            let extreme = |pick: fn(f32, f32) -> f32| -> Vec<_> {
                (0..N).filter_map(|axis| values.iter().map(|value| value[axis]).reduce(pick)).collect()
            };
            self.json["accessors"][index]["min"] = extreme(f32::min).into();
            self.json["accessors"][index]["max"] = extreme(f32::max).into();
        }
        index
    }

    pub fn vectors(&mut self, values: &[Vec3]) -> usize {
        self.floats::<3>(bytemuck::cast_slice(values))
    }

    pub fn joints(&mut self, values: &[[u8; 4]]) -> usize {
        self.accessor(values.as_flattened(), UNSIGNED_BYTE, 4, values.len())
    }

    /// A primitive without a material.
    pub fn primitive(&mut self, shape: &Shape) -> Value {
        let attributes = json!({
            "POSITION": self.vectors(&shape.positions),
            "NORMAL": self.vectors(&shape.normals),
            "TEXCOORD_0": self.floats::<2>(bytemuck::cast_slice(&shape.uvs)),
        });
        let indices = self.accessor(bytemuck::cast_slice(&shape.indices), UNSIGNED_SHORT, 1, shape.indices.len());
        json!({ "attributes": attributes, "indices": indices })
    }

    /// A reference to a new texture, for a material.
    pub fn texture(&mut self, file_name: &str) -> Value {
        let image = self.add("images", json!({ "uri": file_name }));
        json!({ "index": self.add("textures", json!({ "source": image })) })
    }

    /// `channels` are a node, a path and an output accessor, all over the same `times`.
    pub fn clip(&mut self, name: &str, times: &[f32], channels: &[(usize, &str, usize)]) {
        let input = self.floats::<1>(bytemuck::cast_slice(times));
        let samplers: Vec<_> =
            channels.iter().map(|(.., output)| json!({ "input": input, "output": output })).collect();
        let channels = channels.iter().enumerate();
        let channels: Vec<_> = channels
            .map(|(sampler, (node, path, _))| json!({ "sampler": sampler, "target": { "node": node, "path": path } }))
            .collect();
        self.add("animations", json!({ "name": name, "samplers": samplers, "channels": channels }));
    }

    pub fn write(mut self, folder: &Path, name: &str, roots: &[usize]) -> Result {
        self.add("scenes", json!({ "name": name, "nodes": roots }));
        self.add("buffers", json!({ "uri": format!("{name}.bin"), "byteLength": self.buffer.len() }));
        std::fs::write(folder.join(format!("{name}.bin")), &self.buffer)?;
        Ok(std::fs::write(folder.join(format!("{name}.gltf")), format!("{:#}\n", self.json))?)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        let view = self.add("bufferViews", view);
        self.buffer.extend_from_slice(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        self.add("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }))
    }
}
