//! How a mesh's streams reach `mesh.vert` when it is drawn with a certain material.

use ash::vk::{self, Format};
use bytemuck::{Pod, Zeroable};
use firepack::{Material, TextureSlot, Topology};

use super::assets::Assets;
use super::materials::flags;
use crate::ViewMode;
use crate::constants::*;
use crate::gpu::Commands;
use crate::world::pose::Rows;
use crate::world::rig::Part;

pub const UV_SETS: usize = UV_VARYINGS as usize;
/// Position, normal, tangent, colour, the UV sets and the first influences.
const STREAMS: usize = 5 + UV_SETS;

/// `Instance` in `math.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct InstanceRecord {
    pub eye_from_mesh: Rows,
    pub joints: u64,
    pub weights_at: u32,
    pub tint: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UvFormat {
    Absent,
    Float,
    Quantized,
}

/// All that a pipeline needs to know of a mesh and its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineVariant {
    pub topology: Topology,
    mesh: u32,
    influence_sets: u32,
    uv_count: u32,
    pub uv_formats: [UvFormat; UV_SETS],
    pub uses: u32,
    textures: u32,
}

impl PipelineVariant {
    /// The first specialization constants of `frame.glsl`.
    pub fn constants(&self) -> [u32; 5] {
        [self.mesh, self.influence_sets, self.uv_count, self.uses, self.textures]
    }

    /// Without all but these `MESH_` and `USES_` flags and these slots, so that more batches share a pipeline.
    pub fn reduced(mut self, mesh: u32, uses: u32, slots: &[TextureSlot], needs_uvs: bool) -> Self {
        self.mesh &= mesh | MESH_MORPHS | MESH_TRIANGLES;
        self.textures &= slots.iter().fold(0, |mask, slot| mask | 1 << *slot as u32);
        self.uses &= if self.textures == 0 { uses } else { uses | USES_UV_TRANSFORM };
        if self.textures == 0 && !needs_uvs {
            (self.uv_count, self.uv_formats) = (0, [UvFormat::Absent; UV_SETS]);
        }
        self
    }

    /// Keeps only what decides where a surface is, and where it has holes.
    pub fn for_coverage(self) -> Self {
        match self.uses & (USES_MASK | USES_BLEND) {
            0 => self.reduced(0, 0, &[], false),
            alpha => self.reduced(MESH_COLORS, alpha, &[TextureSlot::BaseColor], false),
        }
    }

    /// Keeps only what a view shows.
    pub fn for_view(self, mode: ViewMode) -> Self {
        use TextureSlot as Slot;
        let finish = [Slot::MetallicRoughness, Slot::SpecularGlossiness];
        match mode {
            ViewMode::Lit => self.reduced(!0, !0, Slot::ALL, self.uses & USES_ANISOTROPY != 0),
            ViewMode::BaseColor => self.reduced(MESH_COLORS, 0, &[Slot::BaseColor], false),
            ViewMode::Normal => self.reduced(MESH_NORMALS | MESH_TANGENTS, 0, &[Slot::Normal], false),
            ViewMode::Metallic | ViewMode::Roughness => self.reduced(0, USES_GLOSSINESS, &finish, false),
            ViewMode::Occlusion => self.reduced(0, 0, &[Slot::Occlusion], false),
            ViewMode::Emissive => self.reduced(0, 0, &[Slot::Emissive], false),
            ViewMode::Uv => self.reduced(0, 0, &[], true),
            ViewMode::TexelDensity | ViewMode::Mips => {
                let likely = [Slot::BaseColor, Slot::Normal, finish[0], finish[1], Slot::Emissive, Slot::Occlusion];
                let first = likely.into_iter().find(|slot| self.textures & 1 << *slot as u32 != 0);
                self.reduced(0, 0, first.as_slice(), false)
            }
            ViewMode::Lod | ViewMode::Wireframe | ViewMode::HiddenLine | ViewMode::Clusters | ViewMode::Overdraw => {
                self.reduced(0, 0, &[], false)
            }
        }
    }

    /// Keeps only what decides how much light a surface lets through.
    pub fn for_tint(self) -> Self {
        let uses = USES_MASK | USES_BLEND | USES_TRANSMISSION | USES_VOLUME;
        match self.uses & USES_TRANSMISSION {
            0 => self.for_coverage(),
            _ => self.reduced(MESH_NORMALS | MESH_COLORS, uses, TextureSlot::ALL, false),
        }
    }

    /// Keeps only what a bin of the visibility pipeline needs, to shade or else to rasterise. Shading follows the alpha
    /// test, and only the lit view has one.
    pub fn for_bin(self, shades: bool, mode: ViewMode) -> Self {
        let reduced = match shades {
            true => Self { uses: self.uses & !USES_MASK, ..self }.for_view(mode),
            false if mode == ViewMode::Lit => self.for_coverage(),
            false => self.reduced(0, 0, &[], false),
        };
        reduced.without_formats()
    }

    /// For shaders that read the streams themselves, and learn their formats from the batch.
    pub fn without_formats(self) -> Self {
        Self { uv_formats: [UvFormat::Absent; UV_SETS], ..self }
    }

    pub fn is_triangles(&self) -> bool {
        self.topology == Topology::Triangles
    }

    pub fn reads_textures(&self) -> bool {
        self.textures != 0
    }

    pub fn deforms(&self) -> bool {
        self.influence_sets > 0 || self.mesh & MESH_MORPHS != 0
    }

    /// The shader declares every attribute, so one that is not wanted still has a stream.
    pub fn vertex_input(&self) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
        // Metal takes no stride below this, and no stream has a smaller one.
        const UNWANTED: u32 = 4;
        let stride = |flag, bytes| if self.mesh & flag == 0 { UNWANTED } else { bytes };
        let mut streams = vec![
            (Format::R32G32B32_SFLOAT, 12),
            (Format::R16G16_SNORM, stride(MESH_NORMALS, 4)),
            (Format::R16G16_SINT, stride(MESH_TANGENTS, 4)),
            (Format::R16G16B16A16_UNORM, stride(MESH_COLORS, 8)),
        ];
        streams.extend(self.uv_formats.map(|format| match format {
            UvFormat::Absent => (Format::R16G16_UNORM, UNWANTED),
            UvFormat::Quantized => (Format::R16G16_UNORM, 4),
            UvFormat::Float => (Format::R32G32_SFLOAT, 8),
        }));
        streams.push((Format::R32G32B32A32_UINT, UNWANTED.max(16 * self.influence_sets)));

        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (binding, (format, stride)) in (0..).zip(streams) {
            bindings.push(vk::VertexInputBindingDescription {
                binding,
                stride,
                input_rate: vk::VertexInputRate::VERTEX,
            });
            attributes.push(vk::VertexInputAttributeDescription { location: binding, binding, format, offset: 0 });
        }
        (bindings, attributes)
    }
}

/// `Draw` in `draw.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrawConstants {
    pub uv_ranges: [[f32; 4]; UV_SETS],
    instances: u64,
    influences: u64,
    pub morph_starts: u64,
    pub morph_deltas: u64,
    pub uv_sets: [u8; UV_SETS],
    level: u32,
    rank: u32,
    padding: u32,
}

pub struct MeshBinding {
    buffer: vk::Buffer,
    pub streams: [u64; STREAMS],
    index_type: vk::IndexType,
    pub constants: DrawConstants,
}

impl MeshBinding {
    /// `uses` are the material's features.
    pub fn new(
        assets: &Assets,
        part: &Part,
        topology: Topology,
        material: &Material,
        uses: u32,
    ) -> (Self, PipelineVariant) {
        let mesh = &assets.meshes[part.mesh.index()];
        let buffer = &assets.buffers[mesh.buffer];
        let address = |offset: Option<u64>| buffer.address + offset.unwrap_or(0);
        let mut constants = DrawConstants {
            influences: address(mesh.influences),
            morph_starts: address(mesh.morph_starts),
            morph_deltas: address(mesh.morph_deltas),
            ..Zeroable::zeroed()
        };

        let mut read_sets = material.uv_sets();
        if read_sets.is_empty() {
            read_sets.push(0);
        }
        let (mut uv_streams, mut uv_formats) = ([None; UV_SETS], [UvFormat::Absent; UV_SETS]);
        for (varying, &set) in read_sets.iter().enumerate() {
            constants.uv_sets[varying] = set;
            if let Some(stream) = mesh.uv_sets.get(usize::from(set)) {
                uv_streams[varying] = Some(stream.offset);
                uv_formats[varying] = if stream.range.is_some() { UvFormat::Quantized } else { UvFormat::Float };
                constants.uv_ranges[varying] = stream.range.unwrap_or([0.0, 0.0, 1.0, 1.0]);
            }
        }
        let [uv_0, uv_1, uv_2, uv_3] = uv_streams;
        let streams = [None, mesh.normals, mesh.tangents, mesh.colors, uv_0, uv_1, uv_2, uv_3, mesh.influences];

        let needs_tangents = uses & USES_ANISOTROPY != 0
            || [TextureSlot::Normal, TextureSlot::ClearcoatNormal].iter().any(|&slot| material.texture(slot).is_some());
        let pipeline_variant = PipelineVariant {
            topology,
            mesh: flags([
                (MESH_NORMALS, mesh.normals.is_some()),
                (MESH_TANGENTS, mesh.tangents.is_some() && needs_tangents),
                (MESH_COLORS, mesh.colors.is_some()),
                (MESH_MORPHS, part.weights_at.is_some()),
                (MESH_TRIANGLES, topology == Topology::Triangles),
            ]),
            influence_sets: if part.joints_at.is_some() { mesh.influence_sets } else { 0 },
            uv_count: read_sets.len() as u32,
            uv_formats,
            uses,
            textures: material.textures().fold(0, |mask, (slot, _)| mask | 1 << slot as u32),
        };
        let streams = streams.map(|offset| offset.unwrap_or(mesh.positions));
        (Self { buffer: buffer.raw(), streams, index_type: mesh.index_type, constants }, pipeline_variant)
    }

    /// `instances` is the address of their records. `level` matters only to the view that shows it, and `rank` only to
    /// blending.
    pub fn bind(&self, commands: Commands<'_>, layout: vk::PipelineLayout, instances: u64, level: u32, rank: u32) {
        commands.bind_vertices(self.buffer, &self.streams);
        commands.bind_indices(self.buffer, self.index_type);
        commands.push(layout, &DrawConstants { instances, level, rank, ..self.constants });
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    InstanceRecord = "Instance" in "mesh.vert" {
        eye_from_mesh joints weights_at tint
    }
    DrawConstants = "Draw" in "mesh.vert" {
        uv_ranges instances influences morph_starts morph_deltas uv_sets level rank
    }
}
