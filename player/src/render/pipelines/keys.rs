//! What names a pipeline, and which pipelines a scene needs. They do not depend on where the camera looks.

use ash::vk;

use crate::ViewMode;
use crate::constants::*;
use crate::render::device::batches::Order;
use crate::render::device::binding::PipelineVariant;
use crate::render::device::materials::flags;
use crate::render::studio::steps::StudioStep;
use crate::render::visibility::steps::{Raster, Step};

pub const CULL_STEPS: u32 = 3;
pub const HDR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub const TINT_FORMAT: vk::Format = HDR_FORMAT;
pub const PICK_FORMAT: vk::Format = vk::Format::R32G32B32A32_UINT;
pub const SILHOUETTE_FORMAT: vk::Format = vk::Format::R8_UNORM;

/// The attachments that a pipeline draws to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    pub format: vk::Format,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Shadow,
    /// Draws panes to a tint map.
    Tint,
    /// Draws the camera's depths alone, with one sample.
    Depth,
    /// Draws the depths that hide a wireframe's edges.
    Hiding(Surface),
    Pick,
    Silhouette,
    /// Lists the blended fragments of each pixel.
    Layers(Surface),
    /// `lighting` has the `HAS_` flags.
    Color {
        surface: Surface,
        mode: ViewMode,
        lighting: u32,
        /// Whether it follows [`Pass::Layers`].
        is_layered: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    CullStep(u32),
    Mesh(Pass, PipelineVariant),
    Sky(Surface),
    Present(vk::Format),
    Visibility(Step),
    Composite(Surface),
    Studio(StudioStep),
    /// The studio look's background in the backdrop, with the `HAS_` flags and the `BACKGROUND_` flags.
    Background(Surface, u32, u32),
    Lines(vk::Format),
    Outline(vk::Format),
    Ui(vk::Format),
    #[cfg(feature = "viewer")]
    Texels,
}

impl Key {
    /// Leaves out of `pipeline_variant` what `pass` never looks at.
    pub fn mesh(pass: Pass, pipeline_variant: PipelineVariant) -> Self {
        let reduced = match pass {
            Pass::Shadow | Pass::Depth | Pass::Pick | Pass::Silhouette | Pass::Layers(_) => {
                pipeline_variant.for_coverage()
            }
            Pass::Tint => pipeline_variant.for_tint(),
            Pass::Hiding(_) => pipeline_variant.for_view(ViewMode::HiddenLine),
            Pass::Color { mode, .. } => pipeline_variant.for_view(mode),
        };
        Self::Mesh(pass, reduced)
    }
}

/// All that a frame's pipelines depend on besides its meshes and materials.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub surface: Surface,
    pub mode: ViewMode,
    /// The `HAS_` flags.
    pub lighting: u32,
    /// The `BACKGROUND_` flags.
    pub background: u32,
    /// Whether a pass reads the opaque surfaces' depths.
    pub needs_depths: bool,
    pub takes_visibility: bool,
    pub is_software: bool,
    /// Whether blended fragments are listed for each pixel. Otherwise whole parts are sorted.
    pub has_layers: bool,
}

impl Style {
    pub fn pass(&self, order: Order) -> Pass {
        let is_layered = self.has_layers && order.is_blended();
        Pass::Color { surface: self.surface, mode: self.mode, lighting: self.lighting, is_layered }
    }

    pub fn is_studio(&self) -> bool {
        self.lighting & IS_STUDIO != 0
    }

    /// What a forward pass draws behind the scene. The studio look leaves that of the picture to a later pass.
    pub fn background_key(&self, is_backdrop: bool) -> Option<Key> {
        match self.is_studio() {
            true => is_backdrop.then_some(Key::Background(self.surface, self.lighting, self.background)),
            false => (self.background & BACKGROUND_SKY != 0).then_some(Key::Sky(self.surface)),
        }
    }

    pub fn camera_raster(&self) -> Raster {
        let counts_overdraw = self.mode == ViewMode::Overdraw;
        let flags = flags([(RASTER_OWN_ANISOTROPY, self.is_software), (RASTER_COUNTS_OVERDRAW, counts_overdraw)]);
        Raster { samples: self.surface.samples, flags }
    }

    pub fn shadow_raster(&self) -> Raster {
        Raster { samples: 1, flags: flags([(RASTER_OWN_ANISOTROPY, self.is_software), (RASTER_SHADOW, true)]) }
    }

    pub fn shade_step(&self, pipeline_variant: PipelineVariant) -> Step {
        Step::Shade { pipeline_variant, raster: self.camera_raster(), mode: self.mode, lighting: self.lighting }
    }

    /// The pipelines that draw these kinds of batch. Some may be listed twice.
    pub fn keys(&self, kinds: impl IntoIterator<Item = (PipelineVariant, Order)>) -> Vec<Key> {
        let (mut keys, mut steps, mut draws_forward) = (Vec::new(), Vec::new(), !self.takes_visibility);
        let has_shadows = self.lighting & HAS_SHADOWS != 0;
        for (variant, order) in kinds {
            let is_rasterized = self.takes_visibility && variant.is_triangles();
            if is_rasterized {
                let covering = variant.for_bin(false, self.mode);
                for raster in std::iter::once(self.camera_raster()).chain(has_shadows.then(|| self.shadow_raster())) {
                    steps.extend([Step::Raster(covering, raster), Step::Large(covering, raster)]);
                }
            }
            if is_rasterized && order == Order::Batched {
                steps.push(self.shade_step(variant.for_bin(true, self.mode)));
            } else {
                draws_forward = true;
                keys.push(Key::mesh(self.pass(order), variant));
                let is_layered = self.has_layers && order.is_blended();
                keys.extend(is_layered.then(|| Key::mesh(Pass::Layers(self.surface), variant)));
                keys.extend((has_shadows && !self.takes_visibility).then(|| Key::mesh(Pass::Shadow, variant)));
                let is_pane = variant.is_triangles() && (order.is_transmissive() || order.is_blended());
                let more = [
                    (Pass::Tint, is_pane && self.lighting & HAS_TINTS != 0),
                    (Pass::Depth, self.needs_depths && !self.takes_visibility && order == Order::Batched),
                    (Pass::Hiding(self.surface), self.mode == ViewMode::HiddenLine),
                ];
                keys.extend(
                    more.into_iter().filter(|(_, is_drawn)| *is_drawn).map(|(pass, _)| Key::mesh(pass, variant)),
                );
                keys.extend(self.background_key(true).filter(|_| order.is_transmissive()));
            }
        }
        if self.takes_visibility {
            let by_samples = [Step::Merge, Step::Pyramid, Step::CountFragments, Step::ListFragments, Step::Resolve];
            steps.extend([Step::SelectItems, Step::SelectClusters, Step::Allocate, Step::Scatter]);
            steps.extend(by_samples.map(|step| step(self.surface.samples)));
        }
        if draws_forward {
            keys.extend((0..CULL_STEPS).map(Key::CullStep));
            keys.extend(self.background_key(false));
            keys.extend(self.takes_visibility.then_some(Key::Composite(self.surface)));
        }
        if self.is_studio() {
            keys.extend(StudioStep::all(self, draws_forward).map(Key::Studio));
        }
        keys.extend(steps.into_iter().map(Key::Visibility));
        keys
    }
}
