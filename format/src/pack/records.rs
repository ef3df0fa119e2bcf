//! What the sections hold. bincode does not describe itself, so the order and types of these fields are the format:
//! none of them may change. Something new is a new section, or a new version of one.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::container::Tag;
use crate::{Aabb, Influences, MorphDelta, Transform};

// Tables, each a bincode list of records.
pub const ABOUT: Tag = *b"META";
pub const IMAGES: Tag = *b"IMGS";
pub const TEXTURES: Tag = *b"TXTR";
pub const MATERIALS: Tag = *b"MATL";
pub const MESHES: Tag = *b"MESH";
pub const RENDER_OBJECTS: Tag = *b"OBJS";
pub const VARIANTS: Tag = *b"VARS";
pub const SKINS: Tag = *b"SKIN";
pub const LIGHTS: Tag = *b"LITE";
pub const CAMERAS: Tag = *b"CAMS";
pub const ENVIRONMENTS: Tag = *b"ENVS";
pub const CURVES: Tag = *b"CURV";
pub const CLIPS: Tag = *b"CLIP";

// Arrays, used in place.
pub const TEXELS: Tag = *b"TEXL";
pub const VERTICES: Tag = *b"VERT";
pub const INDICES: Tag = *b"INDX";
pub const JOINTS: Tag = *b"JNTS";
pub const KEY_TIMES: Tag = *b"KTIM";
pub const KEY_VALUES: Tag = *b"KVAL";
pub const NODES: Tag = *b"NODE";
pub const NODE_TEXT: Tag = *b"NTXT";
pub const NODE_OBJECTS: Tag = *b"NOBJ";
pub const NODE_WEIGHTS: Tag = *b"NWGT";

/// What opening a pack reads, and so checks at once.
pub const READ_ON_OPEN: [Tag; 14] = [
    ABOUT,
    IMAGES,
    TEXTURES,
    MATERIALS,
    MESHES,
    RENDER_OBJECTS,
    VARIANTS,
    SKINS,
    LIGHTS,
    CAMERAS,
    ENVIRONMENTS,
    CURVES,
    CLIPS,
    NODE_TEXT,
];
pub const PAYLOADS: [Tag; 9] =
    [TEXELS, VERTICES, INDICES, JOINTS, KEY_TIMES, KEY_VALUES, NODES, NODE_OBJECTS, NODE_WEIGHTS];

/// Little-endian, with integers at their full width.
pub fn table_config() -> impl bincode::config::Config {
    bincode::config::legacy()
}

/// Stands for no id in a [`NodeRecord`].
pub const NO_ID: u32 = u32::MAX;

/// Elements of one of the nodes' side arrays.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// One that does not fit 32 bits is made to fail validation.
    pub fn ending_at(end: usize, len: usize) -> Self {
        match u32::try_from(end) {
            Ok(end) => Self { start: end - len as u32, len: len as u32 },
            Err(_) => Self { start: u32::MAX, len: u32::MAX },
        }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start as usize).saturating_add(self.len as usize)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct NodeRecord {
    pub parent: u32,
    pub flags: u32,
    pub transform: Transform,
    pub name: Span,
    pub extras: Span,
    pub render_objects: Span,
    pub morph_weights: Span,
    pub skin: u32,
    pub light: u32,
    pub camera: u32,
}

impl NodeRecord {
    pub const VISIBLE: u32 = 1;
    pub const CASTS_SHADOW: u32 = 2;
}

const _: () = assert!(size_of::<NodeRecord>() == 104);
const _: () = assert!(size_of::<Aabb>() == 24 && size_of::<Influences>() == 16 && size_of::<MorphDelta>() == 16);

/// Bytes of an array section.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Slice {
    pub offset: u64,
    pub byte_len: u64,
}
/// Enough for a shader to read any stream as `vec4`s from a section that was uploaded whole.
pub const SLICE_ALIGNMENT: u64 = 16;

#[derive(Default, Serialize, Deserialize)]
pub struct AboutRecord<'a> {
    pub scene_name: &'a str,
    pub scene_extras: &'a str,
    pub copyright: &'a str,
    pub xmp: &'a str,
}

#[derive(Serialize, Deserialize)]
pub struct ImageRecord<'a> {
    pub name: &'a str,
    pub width: u32,
    pub height: u32,
    pub mip_count: u32,
    pub format: u8,
    pub shape: u8,
    pub swizzle: [u8; 4],
}

#[derive(Serialize, Deserialize)]
pub struct TextureRecord<'a> {
    pub name: &'a str,
    pub image: u32,
    pub magnify: u8,
    pub minify: u8,
    pub mip: Option<u8>,
    pub wrap: [u8; 2],
}

#[derive(Serialize, Deserialize)]
pub struct MaterialRecord<'a> {
    pub name: &'a str,
    pub extras: &'a str,
    pub shading: u8,
    pub alpha_mode: u8,
    pub double_sided: bool,
    pub parameters: Vec<(u8, Vec<f32>)>,
    pub textures: Vec<TextureUseRecord>,
}

#[derive(Serialize, Deserialize)]
pub struct TextureUseRecord {
    pub slot: u8,
    pub texture: u32,
    pub uv_set: u8,
    pub offset: [f32; 2],
    pub rotation: f32,
    pub scale: [f32; 2],
}

#[derive(Serialize, Deserialize)]
pub struct MeshRecord<'a> {
    pub name: &'a str,
    pub topology: u8,
    pub bounds: [[f32; 3]; 2],
    pub positions: Slice,
    pub normals: Slice,
    pub tangents: Slice,
    pub uv_sets: Vec<UvSetRecord>,
    pub colors: Slice,
    pub influences: Slice,
    pub joint_bounds: Slice,
    /// Each one's name and reach.
    pub morph_targets: Vec<(&'a str, f32)>,
    pub morph_starts: Slice,
    pub morph_deltas: Slice,
    pub index_bytes: u8,
    pub indices: Slice,
    /// Each one's indices and error.
    pub lods: Vec<(Slice, f32)>,
}

#[derive(Serialize, Deserialize)]
pub struct UvSetRecord {
    pub values: Slice,
    /// The offset and the scale.
    pub quantized: Option<[[f32; 2]; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct RenderObjectRecord<'a> {
    pub name: &'a str,
    pub extras: &'a str,
    pub mesh: u32,
    pub material: u32,
    pub variants: Vec<(u32, u32)>,
}

#[derive(Serialize, Deserialize)]
pub struct SkinRecord<'a> {
    pub name: &'a str,
    pub joints: Slice,
    pub joint_from_mesh: Slice,
}

#[derive(Serialize, Deserialize)]
pub struct LightRecord<'a> {
    pub name: &'a str,
    pub kind: LightKindRecord,
    pub color: [f32; 3],
    pub intensity: f32,
    pub range: Option<f32>,
}

#[derive(Serialize, Deserialize)]
pub enum LightKindRecord {
    Directional,
    Point,
    Spot { inner_angle: f32, outer_angle: f32 },
}

#[derive(Serialize, Deserialize)]
pub struct CameraRecord<'a> {
    pub name: &'a str,
    pub projection: ProjectionRecord,
}

#[derive(Serialize, Deserialize)]
pub enum ProjectionRecord {
    Perspective { y_fov: f32, aspect: Option<f32>, near: f32, far: Option<f32> },
    Orthographic { half_width: f32, half_height: f32, near: f32, far: f32 },
}

#[derive(Serialize, Deserialize)]
pub struct EnvironmentRecord<'a> {
    pub name: &'a str,
    pub diffuse: u32,
    pub specular: u32,
    pub sky: Option<u32>,
    pub intensity: f32,
}

#[derive(Serialize, Deserialize)]
pub struct CurveRecord {
    pub interpolation: u8,
    pub snorm16: bool,
    pub components: u32,
    pub times: Slice,
    pub values: Slice,
}

#[derive(Serialize, Deserialize)]
pub struct ClipRecord<'a> {
    pub name: &'a str,
    pub duration: f32,
    pub autoplay: bool,
    /// Each one's curve and target.
    pub bindings: Vec<(u32, TargetRecord)>,
}

#[derive(Serialize, Deserialize)]
pub enum TargetRecord {
    Translation { node: u32 },
    Rotation { node: u32 },
    Scale { node: u32 },
    MorphWeights { node: u32 },
    MorphWeight { node: u32, target: u32 },
    Visible { node: u32 },
    Material { material: u32, parameter: u8 },
    UvTransform { material: u32, slot: u8, part: u8 },
    Light { light: u32, property: u8 },
    Camera { camera: u32, property: u8 },
}
