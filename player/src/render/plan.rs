//! What a frame will draw, decided from plain values.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use firepack::{Aabb, Projection};
use glam::{Mat4, Vec3, Vec4};

use super::cull_view::CullView;
use super::lighting::lights::{self, Lights};
use super::lighting::shadows::{self, ShadowMap};
use super::pipelines::{Style, Surface};
use crate::constants::{HAS_BINNED_LIGHTS, HAS_SHADOWS, MOST_SHADOW_MAPS};
use crate::{View, ViewMode, World};

/// `Frame` in `frame.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameRecord {
    pub clip_from_eye: Mat4,
    rays: [Vec4; 3],
    pub forward: Vec3,
    is_orthographic: u32,
    exposure: f32,
    pub environment_intensity: f32,
    pub tone_maps: u32,
    words_per_bin: u32,
    depth_to_bin: [f32; 2],
    depth_tolerance: f32,
    padding_before_addresses: u32,
    pub layer_lists: u64,
    pub layers: u64,
    pub layer_capacity: u32,
    pub layers_width: u32,
    sky_turn: [f32; 2],
    shadow_maps: [ShadowMap; MOST_SHADOW_MAPS as usize],
}

pub struct Plan {
    pub size: [u32; 2],
    pub surface: Surface,
    pub mode: ViewMode,
    /// The `HAS_` flags.
    pub lighting: u32,
    pub is_lit: bool,
    pub shows_sky: bool,
    pub clear_color: [f32; 4],
    pub cull_view: CullView,
    pub lights: Lights,
    pub shadow_maps: Vec<ShadowMap>,
    pub record: FrameRecord,
}

impl Plan {
    /// `sample_counts` has a bit for each count that the device offers.
    pub fn new(world: &World, view: &View, size: [u32; 2], sample_counts: u32) -> Self {
        let (camera, aspect, is_lit) = (&view.camera, size[0] as f32 / size[1] as f32, view.mode == ViewMode::Lit);
        let clip_from_eye = camera.clip_from_eye_space(aspect);
        let cull_view = CullView::of_camera(view, &clip_from_eye, size[1]);

        let lighting = if is_lit { lights::lighting_of(world, view.shadows) } else { 0 };
        let mut placed = if is_lit { lights::gather(world, &cull_view) } else { Vec::new() };
        let mut shadow_maps = Vec::new();
        if lighting & HAS_SHADOWS != 0 && placed.iter().any(|light| light.lamp.can_cast_shadows()) {
            let scene = world.groups.values().fold(Aabb::EMPTY, |all, group| all.union(&group.loose_bounds()));
            let eye_from_world = firepack::Transform::from_translation((-camera.eye()).into()).to_affine();
            shadow_maps = shadows::plan(&mut placed, camera, aspect, &scene.transformed(&eye_from_world));
        }
        let lights = Lights::new(&placed, lighting & HAS_BINNED_LIGHTS != 0, camera, aspect);

        let (axes, slope) = match camera.projection {
            Projection::Perspective { y_fov, .. } => (camera.axes(), Some((y_fov / 2.0).tan())),
            Projection::Orthographic { .. } => (camera.axes(), None),
        };
        let spread = slope.unwrap_or(0.0);
        let mut record = FrameRecord {
            clip_from_eye,
            rays: [axes.x_axis * spread * aspect, -axes.y_axis * spread, -axes.z_axis].map(|axis| axis.extend(0.0)),
            forward: -axes.z_axis,
            is_orthographic: slope.is_none().into(),
            exposure: view.exposure.max(1e-20),
            environment_intensity: view.environment_intensity,
            sky_turn: [view.sky_rotation.cos(), view.sky_rotation.sin()],
            tone_maps: 1,
            depth_to_bin: lights.bins.depth_to_bin,
            words_per_bin: lights.bins.words_per_bin,
            // An orthographic depth is a share of the whole range, which may be far more than the distance.
            depth_tolerance: 2_f32.powi(if slope.is_some() { -15 } else { -21 }),
            ..Zeroable::zeroed()
        };
        record.shadow_maps[..shadow_maps.len()].copy_from_slice(&shadow_maps);

        let stored = view.background.map(|level| f32::from(level) / 255.0);
        let (format, [red, green, blue]) = match view.mode.shows_data() {
            true => (vk::Format::R8G8B8A8_UNORM, stored),
            false => (vk::Format::R8G8B8A8_SRGB, stored.map(decode_srgb)),
        };
        // A blended fragment keeps its coverage in 16 bits.
        let samples =
            (0..5).map(|power| 1 << power).rfind(|&count| count <= view.samples && count & sample_counts != 0);
        let surface = Surface { format, samples: samples.unwrap_or(1) };
        Self {
            size,
            surface,
            mode: view.mode,
            lighting,
            is_lit,
            shows_sky: is_lit && view.sky,
            clear_color: [red, green, blue, 1.0],
            cull_view,
            lights,
            shadow_maps,
            record,
        }
    }

    pub fn style(&self, takes_visibility: bool, is_software: bool, has_layers: bool) -> Style {
        let Self { surface, mode, lighting, shows_sky, .. } = *self;
        Style { surface, mode, lighting, shows_sky, takes_visibility, is_software, has_layers }
    }

    pub fn pixel_count(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// The size and the levels of the picture that glass looks into. It is square, so that roughness blurs by the same
    /// share of the view in any picture.
    pub fn backdrop_size(&self) -> ([u32; 2], u32) {
        let side = self.size[0].max(self.size[1]).clamp(1024, 2048).next_power_of_two();
        ([side; 2], side.ilog2() + 1)
    }
}

fn decode_srgb(encoded: f32) -> f32 {
    if encoded < 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    FrameRecord = "Frame" in "lit.frag" {
        clip_from_eye rays forward is_orthographic exposure environment_intensity tone_maps words_per_bin
        depth_to_bin depth_tolerance layer_lists layers layer_capacity layers_width sky_turn shadow_maps
    }
}
