//! The command line.

use std::path::PathBuf;

use clap::{ArgAction, ArgGroup, Args, Parser, Subcommand};
use firepack::{Exposure, Look};

use crate::{Camera, DeviceOptions, View, ViewMode};

pub const VIEW_MODES: [(&str, ViewMode); 12] = [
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
    ("clusters", ViewMode::Clusters),
    ("overdraw", ViewMode::Overdraw),
];

const EXIT_STATUSES: &str = "Exit status: 0 done; 1 bad input, a failed check or an I/O error; 2 wrong usage; \
                             3 no usable Vulkan device or display.";

/// Plays and draws packs with Vulkan, in a window or to a picture
#[derive(Parser)]
#[command(name = "fireplay", version, after_help = EXIT_STATUSES, args_conflicts_with_subcommands = true)]
#[command(subcommand_negates_reqs = true, arg_required_else_help = true, disable_help_subcommand = true)]
#[command(group(ArgGroup::new("output").args(["screenshot", "record", "benchmark", "frames", "list_devices"])))]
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
    /// The size of the window or picture [default: 1280x720, or the reference's]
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
    /// What to show of each surface
    #[arg(long, default_value = "lit", value_parser = VIEW_MODES.map(|(name, _)| name))]
    view: String,
    /// The sRGB colour behind the scene
    #[arg(long, value_name = "RRGGBB", default_value = "202428", value_parser = color)]
    background: [u8; 3],
    /// Show the environment behind the scene
    #[arg(long)]
    sky: bool,
    /// Show the background, though the scene's own look asks for the sky
    #[arg(long, conflicts_with = "sky")]
    no_sky: bool,
    /// Turn the environment about +Y [default: the scene's own, else 0]
    #[arg(long, value_name = "DEGREES", value_parser = finite, allow_hyphen_values = true)]
    sky_rotation: Option<f32>,
    /// Multiplies all light; `auto` meters the first picture [default: the scene's own, else 1]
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
        look.sky = (self.sky || self.no_sky).then_some(self.sky).or(look.sky);
        look.sky_rotation = self.sky_rotation.map(f32::to_radians).or(look.sky_rotation);
        look.sky_intensity = self.environment_intensity.or(look.sky_intensity);
        look.exposure = self.exposure.or(look.exposure);
        look
    }

    /// It lacks what is a part of a [`Look`].
    pub fn view(&self, camera: Camera) -> View {
        let usual = View::new(camera);
        View {
            camera,
            mode: VIEW_MODES.iter().find(|(name, _)| *name == self.view).map_or(ViewMode::Lit, |(_, mode)| *mode),
            background: self.background,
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

fn number(text: &str, is_allowed: impl Fn(f32) -> bool, wanted: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|&number: &f32| number.is_finite() && is_allowed(number))
        .ok_or_else(|| format!("expected {wanted}"))
}

fn finite(text: &str) -> Result<f32, String> {
    number(text, |_| true, "a number")
}

fn positive(text: &str) -> Result<f32, String> {
    number(text, |number| number > 0.0, "a number above 0")
}

fn exposure(text: &str) -> Result<Exposure, String> {
    match text {
        "auto" => Ok(Exposure::Auto),
        _ => number(text, |number| number > 0.0, "a number above 0, or auto").map(Exposure::Fixed),
    }
}

fn not_negative(text: &str) -> Result<f32, String> {
    number(text, |number| number >= 0.0, "a number from 0 up")
}

fn angle(text: &str) -> Result<f32, String> {
    number(text, |degrees| degrees > 0.0 && degrees < 180.0, "degrees between 0 and 180")
}

/// A point in a survey needs 64 bits until the stage's origin has been taken off it.
fn point(text: &str) -> Result<[f64; 3], String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| finite(part).ok().and(part.trim().parse().ok())).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| "expected three numbers, such as 0,1.5,-4".into())
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side: &u32| side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height, such as 1920x1080".into())
}

fn color(text: &str) -> Result<[u8; 3], String> {
    let digits = Some(text.trim_start_matches('#')).filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
    let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, color @ ..] = value.ok_or("expected six hexadecimal digits, such as 202428")?.to_be_bytes();
    Ok(color)
}

fn samples(text: &str) -> Result<u32, String> {
    text.parse()
        .ok()
        .filter(|count: &u32| count.is_power_of_two() && *count <= 64)
        .ok_or_else(|| "expected 1, 2, 4, 8, 16, 32 or 64".into())
}
