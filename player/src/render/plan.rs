//! What a frame will draw, decided from plain values.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use firepack::{Aabb, Environment, LightKind, LookStyle, Projection};
use glam::{Mat4, Vec3, Vec4};

use super::cull_view::CullView;
use super::device::materials::flags;
use super::lighting::lights::{self, Lights, PlacedLight};
use super::lighting::shadows::{self, ShadowMap};
use super::pipelines::{HDR_FORMAT, Style, Surface};
use super::studio::field::{Fade, LevelRecord};
use crate::constants::*;
use crate::picture::decode_srgb;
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
    background: [f32; 4],
    ray_origins: [Vec4; 2],
    depth_to_distance: [f32; 4],
    size: [u32; 2],
    ceiling: f32,
    ground_height: f32,
    pub depths: u64,
    pub depth_stride: u32,
    padding_before_contacts: u32,
    pub contacts: u64,
    pub contacts_size: [u32; 2],
    pub field_extent: Fade,
    pub field_levels: [LevelRecord; FIELD_LEVELS as usize],
    shadow_maps: [ShadowMap; MAX_SHADOW_VIEWS as usize],
}

/// Half of what a half float holds, which leaves room for blending.
const HDR_CEILING: f32 = 32000.0;

/// What a plan needs to know of the device, and of what is on it.
pub struct Setting<'a> {
    pub limits: &'a vk::PhysicalDeviceLimits,
    pub environment: Option<&'a Environment>,
    /// Whether anything casts a shadow that lets light through.
    pub has_panes: bool,
}

pub struct Plan {
    pub size: [u32; 2],
    pub surface: Surface,
    /// Of the finished picture. In the studio look the surface has another.
    pub format: vk::Format,
    pub mode: ViewMode,
    /// The `HAS_` flags.
    pub lighting: u32,
    pub is_lit: bool,
    pub is_studio: bool,
    pub shows_sky: bool,
    /// Whether one of the lights stands in for the environment's sun.
    pub has_sky_sun: bool,
    pub ground: Option<f32>,
    pub clear_color: [f32; 4],
    pub cull_view: CullView,
    pub lights: Lights,
    /// The directional ones among them.
    pub suns: Vec<PlacedLight>,
    pub shadow_maps: Vec<ShadowMap>,
    pub record: FrameRecord,
}

impl Plan {
    pub fn new(world: &World, view: &View, size: [u32; 2], setting: &Setting<'_>) -> Self {
        let (camera, aspect, is_lit) = (&view.camera, size[0] as f32 / size[1] as f32, view.mode == ViewMode::Lit);
        let is_studio = is_lit && view.look == LookStyle::Studio;
        let clip_from_eye = camera.clip_from_eye_space(aspect);
        let cull_view = CullView::of_camera(view, &clip_from_eye, size[1]);
        let ground = view.ground.filter(|height| is_studio && height.is_finite());

        let mut lighting = if is_lit { lights::lighting_of(world, view.shadows, is_studio) } else { 0 };
        lighting |= flags([
            (HAS_TINTS, is_studio && view.shadows && setting.has_panes),
            (HAS_ALPHA, is_lit && view.transparent),
        ]);
        let mut placed = if is_lit { lights::gather(world, &cull_view) } else { Vec::new() };
        let sky_sun = setting.environment.filter(|_| is_studio).and_then(|sky| PlacedLight::of_sky(sky, view, &placed));
        let has_sky_sun = sky_sun.is_some();
        placed.extend(sky_sun);
        let shadow_maps = match lighting & HAS_SHADOWS {
            0 => Vec::new(),
            _ => plan_shadows(world, view, (aspect, &cull_view), (is_studio, ground), &mut placed),
        };
        let lights = Lights::new(&placed, lighting & HAS_BINNED_LIGHTS != 0, camera, aspect);
        placed.retain(|light| is_studio && light.lamp.kind == LightKind::Directional);

        let stored = view.background.map(|level| f32::from(level) / 255.0);
        let (format, [red, green, blue]) = match view.mode.shows_data() {
            true => (vk::Format::R8G8B8A8_UNORM, stored),
            false => (vk::Format::R8G8B8A8_SRGB, stored.map(decode_srgb)),
        };
        let background = if view.transparent { [0.0; 4] } else { [red, green, blue, 1.0] };
        let mut record = FrameRecord {
            tone_maps: (!is_studio).into(),
            ceiling: if is_studio { HDR_CEILING } else { 1.0 },
            depth_to_bin: lights.bins.depth_to_bin,
            words_per_bin: lights.bins.words_per_bin,
            background,
            ground_height: ground.unwrap_or(0.0) - camera.eye().y,
            ..FrameRecord::of_view(view, size)
        };
        record.shadow_maps[..shadow_maps.len()].copy_from_slice(&shadow_maps);

        let limits = setting.limits;
        let mut counts = limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts;
        counts &= if is_studio { limits.sampled_image_color_sample_counts } else { counts };
        // A blended fragment keeps its coverage in 16 bits.
        let samples =
            (0..5).map(|power| 1 << power).rfind(|&count| count <= view.samples && count & counts.as_raw() != 0);
        Self {
            size,
            surface: Surface { format: if is_studio { HDR_FORMAT } else { format }, samples: samples.unwrap_or(1) },
            format,
            mode: view.mode,
            lighting,
            is_lit,
            is_studio,
            shows_sky: is_lit && view.sky && !view.transparent,
            has_sky_sun,
            ground,
            clear_color: if is_studio { [0.0; 4] } else { background },
            cull_view,
            lights,
            suns: placed,
            shadow_maps,
            record,
        }
    }

    /// `has_lines` says that lines are drawn over the picture.
    pub fn style(&self, takes_visibility: bool, is_software: bool, has_layers: bool, has_lines: bool) -> Style {
        let Self { surface, mode, lighting, .. } = *self;
        let background = flags([(BACKGROUND_SKY, self.shows_sky), (BACKGROUND_GROUND, self.ground.is_some())]);
        let needs_depths = self.is_studio || has_lines;
        Style { surface, mode, lighting, background, needs_depths, takes_visibility, is_software, has_layers }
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

fn plan_shadows(
    world: &World,
    view: &View,
    (aspect, cull_view): (f32, &CullView),
    (is_studio, ground): (bool, Option<f32>),
    lights: &mut [PlacedLight],
) -> Vec<ShadowMap> {
    if !lights.iter().any(|light| light.lamp.can_cast_shadows() || is_studio && light.lamp.casts_shadows) {
        return Vec::new();
    }
    let scene = world.groups.values().fold(Aabb::EMPTY, |all, group| all.union(&group.loose_bounds()));
    if scene.is_empty() || !Vec3::from(scene.half_size()).length().is_normal() {
        return Vec::new();
    }
    let scene = ground.map_or(scene, |height| shadows::with_ground(&scene, height, lights));
    let scene = scene.transformed(&firepack::Transform::from_translation((-view.camera.eye()).into()).to_affine());
    let mut maps = shadows::plan(lights, &view.camera, aspect, &scene);
    if is_studio {
        shadows::soften_key(lights, &mut maps);
        shadows::add_points(lights, &cull_view.frustum(), &scene, &mut maps);
    }
    maps
}

impl FrameRecord {
    /// All that follows from the camera and the view's own numbers.
    fn of_view(view: &View, size: [u32; 2]) -> Self {
        let (camera, aspect, axes) = (&view.camera, size[0] as f32 / size[1] as f32, view.camera.axes());
        let (slope, half_height) = match camera.projection {
            Projection::Perspective { y_fov, .. } => (Some((y_fov / 2.0).tan()), 0.0),
            Projection::Orthographic { half_height, .. } => (None, half_height.abs()),
        };
        let (across, down, spread) = (axes.x_axis * aspect, -axes.y_axis, slope.unwrap_or(0.0));
        let lens = crate::camera::clip_from_view(camera.projection, aspect);
        let (z, w) = (lens.z_axis, lens.w_axis);
        Self {
            clip_from_eye: camera.clip_from_eye_space(aspect),
            rays: [across * spread, down * spread, -axes.z_axis].map(|axis| axis.extend(0.0)),
            ray_origins: [across, down].map(|axis| (axis * half_height).extend(0.0)),
            forward: -axes.z_axis,
            is_orthographic: slope.is_none().into(),
            depth_to_distance: [w.w, -w.z, z.w, -z.z],
            size,
            exposure: view.exposure.max(1e-20),
            environment_intensity: view.environment_intensity,
            sky_turn: [view.sky_rotation.cos(), view.sky_rotation.sin()],
            // An orthographic depth is a share of the whole range, which may be far more than the distance.
            depth_tolerance: 2_f32.powi(if slope.is_some() { -15 } else { -21 }),
            ..Zeroable::zeroed()
        }
    }
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    FrameRecord = "Frame" in "lit.frag" {
        clip_from_eye rays forward is_orthographic exposure environment_intensity tone_maps words_per_bin
        depth_to_bin depth_tolerance layer_lists layers layer_capacity layers_width sky_turn background ray_origins
        depth_to_distance size ceiling ground_height depths depth_stride contacts contacts_size field_extent field_levels
        shadow_maps
    }
}
