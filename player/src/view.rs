//! How a frame is drawn.

use crate::Camera;

/// What a picture shows of each surface. All but [`Self::Lit`] ignore alpha and light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewMode {
    /// Physically based shading, tone mapped with Khronos PBR Neutral.
    #[default]
    Lit,
    /// The base colour with its texture and vertex colours.
    BaseColor,
    /// The shading normal in the world, as `n / 2 + 1 / 2`.
    Normal,
    /// The metallic value as a grey level.
    Metallic,
    /// The roughness as a grey level.
    Roughness,
    /// The occlusion map as a grey level.
    Occlusion,
    /// The light given off, clamped to 1.
    Emissive,
    /// The fraction of the first UV set that the material reads, as red and green.
    Uv,
    /// White at full detail, then green, blue, yellow, orange, red, magenta and cyan.
    Lod,
    /// The edges of the triangles.
    Wireframe,
}

impl ViewMode {
    /// Whether its pictures hold numbers, which are stored as they are, rather than colours, which are sRGB.
    pub(crate) fn shows_data(self) -> bool {
        matches!(self, Self::Normal | Self::Metallic | Self::Roughness | Self::Occlusion | Self::Uv)
    }
}

/// The camera and the settings for a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Where it is seen from.
    pub camera: Camera,
    /// What is shown.
    pub mode: ViewMode,
    /// The colour in sRGB that uncovered pixels get, exactly.
    pub background: [u8; 3],
    /// Whether the environment shows in place of the background.
    pub sky: bool,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Multiplies the environment's light.
    pub environment_intensity: f32,
    /// Whether directional and spot lights cast shadows.
    pub shadows: bool,
    /// Samples for each pixel. A device that lacks this count uses the next lower one that it has.
    pub samples: u32,
    /// How many pixels a level of detail may stray from the full mesh. 0 always draws full detail.
    pub lod_error: f32,
    /// Whether what is out of view is skipped. It makes no difference to the picture.
    pub culling: bool,
}

impl View {
    /// Lit, with shadows and 4 samples, over dark grey.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            mode: ViewMode::Lit,
            background: [0x20, 0x24, 0x28],
            sky: false,
            exposure: 1.0,
            environment_intensity: 1.0,
            shadows: true,
            samples: 4,
            lod_error: 1.0,
            culling: true,
        }
    }
}

/// What a finished frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The parts of all instances: one for each render object of each node of each copy.
    pub parts: u64,
    /// Those that were in view.
    pub parts_drawn: u64,
    /// Their triangles, at the levels of detail that were chosen.
    pub triangles_drawn: u64,
    /// The draw calls of all passes.
    pub draw_calls: u32,
    /// The time spent on uploading, recording and submitting, without waits.
    pub cpu_ms: f64,
    /// The time between the GPU's timestamps, or 0 where it has none.
    pub gpu_ms: f64,
}
