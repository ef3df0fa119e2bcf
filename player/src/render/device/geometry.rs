//! A pack's meshes on the device.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::cast_slice;
use firepack::{Indices, Mesh, UvSet};

use crate::Result;
use crate::gpu::{Buffer, Gpu, Memory, Uploader};

/// Meshes share a buffer up to this size, well within what any device can allocate at once.
const BUFFER_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct Level {
    /// Counted from the start of the buffer, since lavapipe 22 ignores an index buffer's offset in indirect draws.
    pub indices: Range<u32>,
    pub error: f32,
    /// Its part of the mesh's clusters, and the least error among them.
    pub clusters: Range<u32>,
    pub least_error: f32,
}

pub struct UvStream {
    pub offset: u64,
    /// The offset and the scale, if it is quantised.
    pub range: Option<[f32; 4]>,
}

/// Offsets of a mesh's streams in one of the pack's buffers; `None` for those that it lacks.
pub struct MeshStreams {
    pub buffer: usize,
    pub positions: u64,
    pub normals: Option<u64>,
    pub tangents: Option<u64>,
    pub colors: Option<u64>,
    pub influences: Option<u64>,
    pub influence_sets: u32,
    pub morph_starts: Option<u64>,
    pub morph_deltas: Option<u64>,
    pub uv_sets: Vec<UvStream>,
    pub index_type: vk::IndexType,
    /// Full detail first.
    pub levels: Arc<[Level]>,
    pub clusters: Option<u64>,
}

/// Where every stream goes, worked out before any buffer is made.
#[derive(Default)]
pub struct Plan<'a> {
    lengths: Vec<u64>,
    /// For each buffer, its streams and their offsets.
    pieces: Vec<Vec<(u64, &'a [u8])>>,
}

impl<'a> Plan<'a> {
    pub fn add(&mut self, mesh: &'a Mesh<'_>) -> MeshStreams {
        if self.lengths.last().is_none_or(|len| len + mesh.byte_len() > BUFFER_BYTES) {
            self.lengths.push(0);
            self.pieces.push(Vec::new());
        }
        let index_bytes = if matches!(mesh.indices, Indices::U16(_)) { 2 } else { 4 };
        let clusters = mesh.hierarchy().map_or(&[][..], |hierarchy| &hierarchy.clusters);
        let (mut triangle_end, mut cluster_end) = (0, 0);
        // A draw counts indices in 32 bits. Full detail always fits, since a mesh that large starts a buffer.
        let levels = mesh.levels().enumerate().map_while(|(level, (indices, error))| {
            // The levels lie end to end, since clusters count their triangles through all of them.
            let first = self.place(indices.as_bytes(), if level == 0 { 4 } else { index_bytes }) / index_bytes;
            triangle_end += indices.len() / 3;
            let first_cluster = cluster_end;
            cluster_end = clusters.partition_point(|cluster| (cluster.first_triangle as usize) < triangle_end);
            Some(Level {
                indices: first as u32..u32::try_from(first + indices.len() as u64).ok()?,
                error,
                clusters: first_cluster as u32..cluster_end as u32,
                least_error: clusters[first_cluster..cluster_end]
                    .iter()
                    .map(|cluster| cluster.error)
                    .fold(error, f32::min),
            })
        });
        let levels = levels.collect();
        let uv_sets = mesh.uv_sets.iter().map(|set| UvStream {
            offset: self.place(set.as_bytes(), 16),
            range: match *set {
                UvSet::Quantized { offset, scale, .. } => Some([offset[0], offset[1], scale[0], scale[1]]),
                _ => None,
            },
        });
        MeshStreams {
            uv_sets: uv_sets.collect(),
            buffer: self.lengths.len() - 1,
            positions: self.place(cast_slice(&mesh.positions), 16),
            normals: self.place_any(cast_slice(&mesh.normals)),
            tangents: self.place_any(cast_slice(&mesh.tangents)),
            colors: self.place_any(cast_slice(&mesh.colors)),
            influences: self.place_any(cast_slice(&mesh.influences)),
            influence_sets: mesh.influence_sets() as u32,
            morph_starts: self.place_any(cast_slice(&mesh.morphs.starts)),
            morph_deltas: self.place_any(cast_slice(&mesh.morphs.deltas)),
            index_type: if index_bytes == 2 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 },
            levels,
            clusters: self.place_any(cast_slice(clusters)),
        }
    }

    fn place(&mut self, bytes: &'a [u8], alignment: u64) -> u64 {
        let buffer = self.lengths.len() - 1;
        let offset = self.lengths[buffer].next_multiple_of(alignment);
        self.lengths[buffer] = offset + bytes.len() as u64;
        self.pieces[buffer].push((offset, bytes));
        offset
    }

    fn place_any(&mut self, bytes: &'a [u8]) -> Option<u64> {
        (!bytes.is_empty()).then(|| self.place(bytes, 16))
    }

    pub fn create_buffers(&self, gpu: &Arc<Gpu>) -> Result<Vec<Buffer>> {
        // An attribute that a mesh lacks is read from its first position, and may be wider than one.
        self.lengths.iter().map(|len| Buffer::new(gpu, len + 16, Memory::Uploaded)).collect()
    }

    pub fn upload(&self, uploader: &mut Uploader, buffers: &[Buffer]) -> Result<()> {
        buffers.iter().zip(&self.pieces).try_for_each(|(buffer, pieces)| uploader.write_buffer(buffer, pieces))
    }
}
