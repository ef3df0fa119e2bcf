//! The command line.

use std::path::PathBuf;

use clap::{ArgAction, ArgGroup, Args, Parser, Subcommand, ValueEnum};
use firepack::{Exposure, Look, LookStyle};

use super::overlays::Overlay;
use super::values::*;
use crate::{Camera, DeviceOptions, View, ViewMode};

pub const VIEW_MODES: [(&str, ViewMode); 15] = [
    ("lit", ViewMode::Lit),
    ("base-color", ViewMode::BaseColor),
    ("normal", ViewMode::Normal),
    ("metallic", ViewMode::Metallic),
    ("roughness", ViewMode::Roughness),
    ("occlusion", ViewMode::Occlusion),
    ("emissive", ViewMode::Emissive),
    ("uv", ViewMode::Uv),
    ("lod", ViewMode::Lod),
    ("wireframe", ViewMode::Wireframe),
    ("hidden-line", ViewMode::HiddenLine),
    ("clusters", ViewMode::Clusters),
    ("overdraw", ViewMode::Overdraw),
    ("texel-density", ViewMode::TexelDensity),
    ("mips", ViewMode::Mips),
];

const EXIT_STATUSES: &str = "Exit status: 0 done; 1 bad input, a failed check or an I/O error; 2 wrong usage; \
                             3 no usable Vulkan device or display.";

/// clap does not ask for an option that another requires once a third rules it out, so those others are named too.
const NOT_FOR_EACH: [&str; 9] =
    ["output", "camera", "compare", "tolerance", "max_differing", "pick", "turntable", "duration", "fps"];

/// Plays and draws packs with Vulkan, in a window or to a picture
#[derive(Parser)]
#[command(name = "fireplay", version, after_help = EXIT_STATUSES, args_conflicts_with_subcommands = true)]
#[command(subcommand_negates_reqs = true, arg_required_else_help = true, disable_help_subcommand = true)]
#[command(group(ArgGroup::new("output").args(["screenshot", "record", "benchmark", "frames", "list_devices"])))]
#[command(group(ArgGroup::new("each").args(["thumbnails", "sheet"]).multiple(true).conflicts_with_all(NOT_FOR_EACH)))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The packs to show together. One with an environment lights the others
    #[arg(value_name = "PACK", required_unless_present = "list_devices")]
    pub packs: Vec<PathBuf>,
    /// Print the result as one JSON document, also on failure
    #[arg(long)]
    pub json: bool,
    /// Print errors only
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Say more; twice for everything. RUST_LOG works too
    #[arg(short, long, action = ArgAction::Count)]
    pub verbose: u8,
    #[command(flatten)]
    pub output: OutputArguments,
    #[command(flatten)]
    pub camera: CameraArguments,
    #[command(flatten)]
    pub scene: SceneArguments,
    #[command(flatten)]
    pub look: LookArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArguments {
    /// Draw one picture, with no window or display
    #[arg(long, value_name = "OUT.png")]
    pub screenshot: Option<PathBuf>,
    /// Fail, and write OUT.diff.png, if the screenshot differs visibly from this picture
    #[arg(long, value_name = "REFERENCE.png", requires = "screenshot")]
    pub compare: Option<PathBuf>,
    /// How many of 255 levels a pixel may be off before it differs
    #[arg(long, value_name = "LEVELS", default_value_t = 8, requires = "compare")]
    pub tolerance: u8,
    /// The percentage of pixels that may differ
    #[arg(long, value_name = "PERCENT", default_value_t = 0.05, value_parser = not_negative, requires = "compare")]
    pub max_differing: f32,
    /// Say what the screenshot shows at this pixel, counted from its top left
    #[arg(long, value_name = "X,Y", value_parser = pixel, requires = "screenshot")]
    #[arg(conflicts_with_all = ["record", "benchmark", "frames", "list_devices"])]
    pub pick: Option<[u32; 2]>,
    /// Draw each pack alone, to a PNG of its name in this folder. Packs may be given as folders
    #[arg(long, value_name = "FOLDER")]
    pub thumbnails: Option<PathBuf>,
    /// Draw each pack alone, to one labelled contact sheet
    #[arg(long, value_name = "OUT.png")]
    pub sheet: Option<PathBuf>,
    /// Draw a recording with no window: an animated .png or .gif, or numbered PNGs in a folder
    #[arg(long, value_name = "OUT")]
    pub record: Option<PathBuf>,
    /// Circle the scene once during the recording
    #[arg(long, requires = "record", conflicts_with = "camera")]
    pub turntable: bool,
    /// The recording's length [default: the longest playing clip's, else 4]
    #[arg(long, value_name = "SECONDS", value_parser = positive, requires = "record")]
    pub duration: Option<f32>,
    /// The recording's frames a second
    #[arg(long, default_value_t = 25, value_parser = clap::value_parser!(u16).range(1..=240), requires = "record")]
    pub fps: u16,
    /// Time this many frames, with no window
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..))]
    pub benchmark: Option<u32>,
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Open the window with its panel hidden
    #[arg(long)]
    pub no_panel: bool,
    /// The size of the window or picture [default: 1280x720, the reference's, or 256x256 for each pack]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
}

impl OutputArguments {
    pub fn size_or(&self, fallback: Option<[u32; 2]>) -> [u32; 2] {
        self.size.or(fallback).unwrap_or([1280, 720])
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Camera")]
pub struct CameraArguments {
    /// Where the camera is [default: where it sees the whole scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<[f64; 3]>,
    /// What it looks at, with +Y up [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub target: Option<[f64; 3]>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value_t = 45.0, value_parser = angle)]
    pub fov: f32,
    /// One of the packs' own cameras, by its name, its node's name or its number
    #[arg(long, value_name = "NAME|INDEX", conflicts_with_all = ["eye", "target", "fov"])]
    pub camera: Option<String>,
    /// What fills the picture [default: the shape in a window, in thumbnails and on a transparent background]
    #[arg(long, value_name = "WHAT")]
    pub framing: Option<Framing>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Framing {
    /// The box around the scene
    Box,
    /// The scene's own shape
    Shape,
}

impl Arguments {
    pub fn draws_each_pack(&self) -> bool {
        self.output.thumbnails.is_some() || self.output.sheet.is_some()
    }

    pub fn opens_window(&self) -> bool {
        let OutputArguments { screenshot, record, benchmark, .. } = &self.output;
        !self.draws_each_pack() && screenshot.is_none() && record.is_none() && benchmark.is_none()
    }

    /// Whether the camera is left to us, and is to go as near as the scene's shape allows.
    pub fn frames_shape(&self) -> bool {
        let is_usual = self.draws_each_pack() || self.opens_window() || self.look.background.is_none();
        let is_free = self.camera.eye.is_none() && self.camera.target.is_none();
        is_free && self.camera.framing.map_or(is_usual, |framing| framing == Framing::Shape)
    }

    /// Whether anything will read the models' details.
    pub fn needs_details(&self) -> bool {
        let is_inspected = self.opens_window() || self.draws_each_pack() || !self.look.overlay.is_empty();
        is_inspected || self.frames_shape() || self.look.ground == Some(None)
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Scene")]
pub struct SceneArguments {
    /// The clip to loop [default: every clip that moves nothing that an earlier one moves]
    #[arg(long, value_name = "NAME|INDEX|none")]
    pub animation: Option<String>,
    /// Where the clock starts
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = finite, allow_hyphen_values = true)]
    pub time: f32,
    /// The material variant
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Show this many copies on a grid, each at its own phase
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub copies: u32,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Look")]
pub struct LookArguments {
    /// `studio` adds the sky's shadows, occlusion, bounced light and bloom [default: the scene's own, else reference]
    #[arg(long, value_name = "LOOK", value_parser = style())]
    look: Option<LookStyle>,
    /// What to show of each surface
    #[arg(long, default_value = "lit", value_parser = VIEW_MODES.map(|(name, _)| name))]
    view: String,
    /// What to draw over the scene
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    pub overlay: Vec<Overlay>,
    /// The sRGB colour behind the scene, or none
    #[arg(long, value_name = "RRGGBB|transparent", default_value = "202428", value_parser = background)]
    // Spelt with its path, the type is not taken for an optional argument.
    background: std::option::Option<[u8; 3]>,
    /// In the studio look, catch shadows on an unseen ground [default height: the scene's lowest point]
    #[arg(long, value_name = "HEIGHT", require_equals = true, value_parser = finite)]
    pub ground: Option<Option<f32>>,
    /// In the studio look, how much of the light beyond white spreads; 0 is none [default: 0.1]
    #[arg(long, value_name = "X", value_parser = not_negative)]
    pub bloom: Option<f32>,
    /// Show the environment behind the scene
    #[arg(long)]
    sky: bool,
    /// Show the background, though the scene's own look asks for the sky
    #[arg(long, conflicts_with = "sky")]
    no_sky: bool,
    /// Turn the environment about +Y [default: the scene's own, else 0]
    #[arg(long, value_name = "DEGREES", value_parser = finite, allow_hyphen_values = true)]
    sky_rotation: Option<f32>,
    /// Multiplies all light; `auto` meters the picture [default: the scene's own, else 1]
    #[arg(long, value_name = "X|auto", value_parser = exposure)]
    exposure: Option<Exposure>,
    /// Multiplies the environment's light [default: the scene's own, else 1]
    #[arg(long, value_name = "X", value_parser = not_negative)]
    environment_intensity: Option<f32>,
    /// Cast no shadows
    #[arg(long)]
    no_shadows: bool,
    /// Samples for each pixel, or as many as the device has
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = samples)]
    msaa: u32,
    /// How far a level of detail may stray; 0 draws full detail
    #[arg(long, value_name = "PIXELS", default_value_t = 1.0, value_parser = not_negative)]
    lod_error: f32,
    /// Draw what is out of view or hidden too
    #[arg(long)]
    no_culling: bool,
    /// Draw what is hidden too
    #[arg(long)]
    no_occlusion: bool,
    /// How opaque triangles are drawn
    #[arg(long, value_name = "KIND", default_value = "auto", value_parser = ["auto", "hardware", "compute"])]
    rasterizer: String,
    /// The size in pixels from which the compute rasteriser leaves a triangle to the hardware
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u8).range(0..=90))]
    large_triangle: Option<u8>,
    /// The most clusters that a view may list before it is drawn in coarser detail
    #[arg(long, value_name = "N")]
    max_clusters: Option<u32>,
}

impl LookArguments {
    /// The scene's look, with the flags that were given on top.
    pub fn over(&self, mut look: Look) -> Look {
        look.style = self.look.or(look.style);
        look.sky = (self.sky || self.no_sky).then_some(self.sky).or(look.sky);
        look.sky_rotation = self.sky_rotation.map(f32::to_radians).or(look.sky_rotation);
        look.sky_intensity = self.environment_intensity.or(look.sky_intensity);
        look.exposure = self.exposure.or(look.exposure);
        look
    }

    /// It lacks the ground, and what is a part of a [`Look`].
    pub fn view(&self, camera: Camera) -> View {
        let usual = View::new(camera);
        View {
            camera,
            mode: VIEW_MODES.iter().find(|(name, _)| *name == self.view).map_or(ViewMode::Lit, |(_, mode)| *mode),
            background: self.background.unwrap_or(usual.background),
            transparent: self.background.is_none(),
            bloom: self.bloom.unwrap_or(usual.bloom),
            shadows: !self.no_shadows,
            samples: self.msaa,
            lod_error: self.lod_error,
            culling: !self.no_culling,
            occlusion: !self.no_occlusion,
            rasterizer: match self.rasterizer.as_str() {
                "hardware" => crate::Rasterizer::Hardware,
                "compute" => crate::Rasterizer::Compute,
                _ => usual.rasterizer,
            },
            large_triangle: self.large_triangle.map_or(usual.large_triangle, f32::from),
            max_clusters: self.max_clusters.unwrap_or(usual.max_clusters),
            ..usual
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArguments {
    /// The Vulkan device, by its number or part of its name
    #[arg(long, value_name = "NAME|INDEX")]
    device: Option<String>,
    /// List the Vulkan devices
    #[arg(long)]
    pub list_devices: bool,
    /// Turn on the validation layer; any error that it reports makes the exit status 1
    #[arg(long)]
    validation: bool,
    /// Whether to decode compressed textures on loading [default: for a software device]
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    decode_textures: Option<bool>,
    /// The most taps of the anisotropic texture filter; 1 turns it off [default: the GPU's most, or 8 in software]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=16))]
    anisotropy: Option<u32>,
}

impl DeviceArguments {
    pub fn options(&self) -> DeviceOptions {
        DeviceOptions {
            device: self.device.clone(),
            validation: self.validation,
            decode_textures: self.decode_textures,
            anisotropy: self.anisotropy,
        }
    }
}
