//! How a frame is drawn.

use firepack::{Exposure, Look, LookStyle};

use crate::{Camera, Error, PackId, Result};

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
    /// White at full detail, then green, blue, yellow, orange, red, magenta and cyan, and round again from green.
    Lod,
    /// The edges of the triangles that face the camera, hidden or not.
    Wireframe,
    /// A colour for each cluster that is drawn. It takes the [compute rasteriser](Rasterizer::Compute).
    Clusters,
    /// How many opaque triangles were rasterised in each pixel: blue for 1, then cyan, green, yellow, orange, red and white for
    /// each doubling. It takes the [compute rasteriser](Rasterizer::Compute).
    Overdraw,
    /// The edges of the triangles, but for those that other triangles hide.
    HiddenLine,
    /// The texels to a metre of the material's first texture: green for 512, cyan, blue and dark blue for each halving, and
    /// yellow, orange and red for each doubling. Its squares are 32 texels wide. A material with no texture is grey.
    TexelDensity,
    /// The level that is read of that texture: green for the largest, and yellow, orange and red for the next ones. Cyan,
    /// blue and dark blue show the largest magnified 2, 4 and 8 times.
    Mips,
}

/// How opaque triangles are drawn. The pictures differ only as two levels of detail of the same error do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rasterizer {
    /// Whichever suits the size of the scene.
    #[default]
    Auto,
    /// The hardware draws whole meshes, and shades them as it goes.
    Hardware,
    /// Compute shaders pick clusters, skip those that are hidden and rasterise the small triangles, and only what is seen is
    /// shaded. A device without 64-bit atomics uses the hardware instead, as do wireframes.
    Compute,
}

/// Which environment lights a frame, and is its sky.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnvironmentChoice {
    /// That of the last pack to be inserted that has one, or else the built-in studio.
    #[default]
    Latest,
    /// The built-in studio.
    BuiltIn,
    /// This pack's, whatever else is loaded. Drawing fails if it has none.
    Of(PackId),
}

impl ViewMode {
    pub(crate) fn is_wireframe(self) -> bool {
        matches!(self, Self::Wireframe | Self::HiddenLine)
    }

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
    /// How [`ViewMode::Lit`] is drawn. The studio look adds the sky's shadows, occlusion, bounced light and bloom.
    pub look: LookStyle,
    /// The colour in sRGB that uncovered pixels get, exactly, unless bloom or the ground's shadows reach them.
    pub background: [u8; 3],
    /// Whether a [`Picture`](crate::Picture) has alpha in place of the background and the sky.
    pub transparent: bool,
    /// The height of an unseen ground, on which the studio look's shadows darken the background.
    pub ground: Option<f32>,
    /// How much of the light beyond white spreads over its surroundings in the studio look.
    pub bloom: f32,
    /// The environment.
    pub environment: EnvironmentChoice,
    /// Whether the environment shows in place of the background.
    pub sky: bool,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Multiplies the environment's light.
    pub environment_intensity: f32,
    /// How far the environment is turned about +Y, in radians, counter-clockwise from above.
    pub sky_rotation: f32,
    /// Whether directional and spot lights cast shadows, and in the studio look point lights and the sky's sun.
    pub shadows: bool,
    /// Samples for each pixel. A device that lacks this count uses the next lower one that it has.
    pub samples: u32,
    /// How many pixels a level of detail may stray from the full mesh. 0 always draws full detail.
    pub lod_error: f32,
    /// Whether what is out of view is skipped. It makes no difference to the picture.
    pub culling: bool,
    /// Whether the compute rasteriser also skips what is hidden, if `culling` is on.
    pub occlusion: bool,
    /// How opaque triangles are drawn.
    pub rasterizer: Rasterizer,
    /// The compute rasteriser leaves a triangle to the hardware if it is wider or higher than this many pixels, up to 90.
    pub large_triangle: f32,
    /// The most clusters that the compute rasteriser's work lists may grow to, at about 20 bytes each. A view that needs more
    /// is drawn in coarser detail. There is always room for the last level of every part.
    pub max_clusters: u32,
}

impl View {
    /// Lit, with shadows and 4 samples, over dark grey.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            mode: ViewMode::Lit,
            look: LookStyle::Reference,
            background: [0x20, 0x24, 0x28],
            transparent: false,
            ground: None,
            bloom: 0.1,
            environment: EnvironmentChoice::Latest,
            sky: false,
            exposure: 1.0,
            environment_intensity: 1.0,
            sky_rotation: 0.0,
            shadows: true,
            samples: 4,
            lod_error: 1.0,
            culling: true,
            occlusion: true,
            rasterizer: Rasterizer::Auto,
            large_triangle: 32.0,
            max_clusters: 1 << 25,
        }
    }

    /// The same view, with the choices that a [scene's look](crate::Model::look) makes. An automatic exposure is left to the
    /// caller, who has [`Player::metered_exposure`](crate::Player::metered_exposure) for it.
    #[must_use]
    pub fn with_look(self, look: Look) -> Self {
        Self {
            look: look.style.unwrap_or(self.look),
            exposure: if let Some(Exposure::Fixed(factor)) = look.exposure { factor } else { self.exposure },
            sky: look.sky.unwrap_or(self.sky),
            sky_rotation: look.sky_rotation.unwrap_or(self.sky_rotation),
            environment_intensity: look.sky_intensity.unwrap_or(self.environment_intensity),
            ..self
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let numbers = [
            ("exposure", self.exposure),
            ("environment_intensity", self.environment_intensity),
            ("sky_rotation", self.sky_rotation),
            ("bloom", self.bloom),
        ];
        match numbers.into_iter().find(|(_, number)| number.is_nan()) {
            Some((name, _)) => Err(Error::Argument(format!("the view's {name} is NaN"))),
            None => self.camera.check(),
        }
    }
}

/// What a finished frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The parts of all instances: one for each render object of each node of each copy.
    pub parts: u64,
    /// Those that were in view, and were not found to be hidden.
    pub parts_drawn: u64,
    /// The triangles that the camera's passes handed to a rasteriser.
    pub triangles_drawn: u64,
    /// The draws and dispatches of all passes.
    pub draw_calls: u32,
    /// The time spent on uploading, recording and submitting, without waits.
    pub cpu_ms: f64,
    /// The time between the GPU's timestamps, or 0 where it has none.
    pub gpu_ms: f64,
}

/// How long the GPU took over one pass of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// It is for people, and may change as the renderer does.
    pub name: &'static str,
    /// A pass that runs several times, as for each shadow map, has their sum.
    pub gpu_ms: f64,
}
