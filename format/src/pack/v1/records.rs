//! What the sections hold. bincode does not describe itself, so the order and types of these fields are the format:
//! none of them may change. Something new is a new section, or a new version of one.

use std::mem::offset_of;

use serde::{Deserialize, Serialize};

use crate::model::node_row::NodeRow;
use crate::pack::payload::Slice;
use crate::{Aabb, Influences, MorphDelta, Transform};

/// Arrays hold these types of the model as they lie in memory. A change to one of them must not compile.
macro_rules! frozen_layout {
    ($type:ty, $size:literal bytes: $($field:ident at $offset:literal),+) => {
        const _: () = assert!(size_of::<$type>() == $size $(&& offset_of!($type, $field) == $offset)+);
    };
}
frozen_layout!(Aabb, 24 bytes: min at 0, max at 12);
frozen_layout!(Influences, 16 bytes: joints at 0, weights at 8);
frozen_layout!(MorphDelta, 16 bytes: key at 0, offset at 4);
frozen_layout!(Transform, 52 bytes: translation at 0, rotation at 12, scale at 28, shear at 40);
frozen_layout!(
    NodeRow, 104 bytes: parent at 0, flags at 4, transform at 8, name at 60, extras at 68, render_objects at 76,
    morph_weights at 84, skin at 92, light at 96, camera at 100
);

#[derive(Default, Serialize, Deserialize)]
pub struct MetadataRecord<'a> {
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
