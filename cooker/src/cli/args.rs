//! The flags.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, value_parser};

use crate::import::IMPORTERS;
use crate::units::parse_bytes;

const EXAMPLES: &str = "\
Examples:
  firecook helmet.gltf -o helmet.pack
  firecook knight.fbx --clips run.fbx -o knight.pack
  firecook art/ -o packs/ --watch
  firecook kit/ -o kit.pack --bundle --compress small
  firecook validate packs/ --budget firecook.toml --junit report.xml
  firecook export helmet.pack -o cooked.glb

Exit status: 0 done, perhaps with warnings; 1 bad input, a failed check or an I/O error; 2 wrong usage.";

/// Cooks glTF, FBX, OBJ, PLY, STL, scene files, images and HDR skies into validated, GPU-ready packs
#[derive(Parser)]
#[command(name = "firecook", version, subcommand_negates_reqs = true, arg_required_else_help = true, after_help = EXAMPLES)]
#[command(override_usage = "firecook [OPTIONS] <INPUT>\n       firecook <COMMAND>")]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub cook: CookArgs,
    /// Print one JSON document on standard output, also on failure
    #[arg(long, global = true, help_heading = "General")]
    pub json: bool,
    /// The number of threads [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = "General")]
    pub jobs: Option<u16>,
    /// Leave out progress, summaries, warnings and notes
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "General")]
    pub quiet: bool,
    /// Show the time of each stage; twice for each mesh too. RUST_LOG works too
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "General")]
    pub verbose: u8,
}

impl Args {
    /// Cooking's own arguments are refused before a command, which would ignore them. clap can only refuse the general
    /// flags along with them.
    pub fn from_command_line() -> Result<Self, clap::Error> {
        let mut program = Self::command();
        let matches = program.try_get_matches_from_mut(std::env::args_os())?;
        if let Some(command) = matches.subcommand_name() {
            let is_ignored = |arg: &&clap::Arg| {
                let is_about_the_cache = matches!(arg.get_long(), Some("cache" | "cache-size")) && command == "cache";
                !(arg.is_global_set() || is_about_the_cache)
                    && matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
            };
            let ignored = program.get_arguments().find(is_ignored);
            if let Some(arg) = ignored {
                let message = format!("'{arg}' is for cooking, and cannot be used with '{command}'");
                return Err(program.error(ErrorKind::ArgumentConflict, message));
            }
        }
        Self::from_arg_matches(&matches)
    }
}

#[derive(clap::Args)]
pub struct CookArgs {
    #[arg(required = true, help = format!("A {} file, or a folder of them", IMPORTERS.describe(|_| true)))]
    pub input: Option<PathBuf>,
    /// The pack, or the folder for packs [default: beside each source]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// How textures are stored [default: fast]
    #[arg(long, value_name = "QUALITY")]
    pub textures: Option<Textures>,
    /// Shrink larger images to N texels a side
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub max_texture_size: Option<u32>,
    /// Keep vertices, indices and keys as the source has them
    #[arg(long)]
    pub no_optimize: bool,
    /// Make no coarser levels of detail
    #[arg(long)]
    pub no_lods: bool,
    /// Cook another glTF scene than the default one
    #[arg(long, value_name = "NAME|INDEX")]
    pub scene: Option<String>,
    /// Bake static nodes' world transforms into their vertices, and merge them by material
    #[arg(long)]
    pub flatten: bool,
    /// Turn a missing or unreadable image into a magenta checkerboard and a warning
    #[arg(long)]
    pub placeholders: bool,
    /// Treat warnings, but not notes, as errors
    #[arg(long)]
    pub strict: bool,
    /// In a level, give each model the settings that it would have alone
    #[arg(long)]
    pub follow_overrides: bool,
    #[command(flatten)]
    pub assembly: AssemblyArgs,
    #[command(flatten)]
    pub kit: KitArgs,
    #[command(flatten)]
    pub shipping: ShippingArgs,
    /// Read nothing outside DIR, through `..` or a link
    #[arg(long, value_name = "DIR", help_heading = "Pipeline")]
    pub root: Option<PathBuf>,
    /// List the files read, in Make syntax
    #[arg(long, value_name = "FILE", help_heading = "Pipeline")]
    pub depfile: Option<PathBuf>,
    /// List the packs in FILE, and make that the depfile's only target
    #[arg(long, value_name = "FILE", help_heading = "Pipeline")]
    pub stamp: Option<PathBuf>,
    /// The settings [default: the nearest firecook.toml above each source]
    #[arg(long, value_name = "FILE", help_heading = "Pipeline")]
    pub config: Option<PathBuf>,
    /// Read no firecook.toml
    #[arg(long, conflicts_with = "config", help_heading = "Pipeline")]
    pub no_config: bool,
    /// Cook again whenever a file that was read changes
    #[arg(long, help_heading = "Pipeline")]
    pub watch: bool,
    /// Neither read nor write the cache
    #[arg(long, conflicts_with = "cache", help_heading = "Pipeline")]
    pub no_cache: bool,
    #[command(flatten)]
    pub cache: CachePlace,
}

#[derive(clap::Args)]
pub struct AssemblyArgs {
    /// Add this file's clips to the input's nodes, by their names; it can be repeated
    #[arg(long, value_name = "FILE", help_heading = "Characters and conventions")]
    pub clips: Vec<PathBuf>,
    /// In a level, keep only the clips that an entity plays
    #[arg(long, help_heading = "Characters and conventions")]
    pub drop_unused_clips: bool,
    /// Take _LOD0, _LOD1 and so on, FBX's LOD groups and MSFT_lod as one thing's levels of detail
    #[arg(long, help_heading = "Characters and conventions")]
    pub artist_lods: bool,
    /// Take UCX_, -col and -colonly meshes as colliders, which are not drawn
    #[arg(long, help_heading = "Characters and conventions")]
    pub colliders: bool,
}

#[derive(clap::Args)]
pub struct KitArgs {
    /// Cook a folder into one pack, with a root node for each source
    #[arg(long, conflicts_with = "share", help_heading = "Folders")]
    pub bundle: bool,
    /// Store an image that several packs use once, below shared/ in the output
    #[arg(long, help_heading = "Folders")]
    pub share: bool,
    /// Remove the packs that an earlier cook made here from sources that are now gone or skipped
    #[arg(long, help_heading = "Folders")]
    pub prune: bool,
    /// Cook these kinds of source too
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', help_heading = "Folders")]
    #[arg(value_parser = PossibleValuesParser::new(IMPORTERS.optional_kinds()))]
    pub include: Vec<String>,
}

#[derive(clap::Args)]
pub struct ShippingArgs {
    /// The kind of GPU that textures are compressed for [default: desktop]
    #[arg(long, help_heading = "Shipping")]
    pub target: Option<Platform>,
    /// The size of ASTC's blocks, such as 6x6 [default: by each texture's role and quality]
    #[arg(long, value_name = "SIZE", value_parser = parse_astc_block, help_heading = "Shipping")]
    pub astc_block: Option<u32>,
    /// Store textures as wgpu and Direct3D take them: in whole blocks, and with no swizzle
    #[arg(long, help_heading = "Shipping")]
    pub portable_textures: bool,
    /// Make packs smaller for download [default: none]
    #[arg(long, value_name = "HOW", help_heading = "Shipping")]
    pub compress: Option<Compress>,
    /// Under `small`, the error that a block of texels may gain, in steps of 1/255 [default: 4]
    #[arg(long, value_name = "STEPS", value_parser = parse_error, help_heading = "Shipping")]
    pub texel_error: Option<f32>,
    /// Under `small`, how far a vertex may move, as a share of its mesh's size [default: 0.0001]
    #[arg(long, value_name = "SHARE", value_parser = parse_error, help_heading = "Shipping")]
    pub position_error: Option<f32>,
    /// Under `small`, how far a curve may stray, in radians or as a share of its values [default: 0.002]
    #[arg(long, value_name = "ERROR", value_parser = parse_error, help_heading = "Shipping")]
    pub key_error: Option<f32>,
}

/// The error says what the text must be.
pub fn parse_astc_block(text: &str) -> Result<u32, &'static str> {
    let (across, down) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let side = across.trim().parse().ok().filter(|_| across.trim() == down.trim());
    side.filter(|side| firepack::ImageFormat::astc(*side, false).is_some()).ok_or("4x4, 5x5, 6x6, 8x8, 10x10 or 12x12")
}

/// The error says what the text must be.
pub fn parse_error(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|error: &f32| error.is_finite() && *error >= 0.0).ok_or("a number that is 0 or more")
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Platform {
    /// BC formats
    Desktop,
    /// ASTC, for phones and headsets
    Mobile,
}

impl From<Platform> for crate::TextureTarget {
    fn from(platform: Platform) -> Self {
        match platform {
            Platform::Desktop => Self::Desktop,
            Platform::Mobile => Self::Mobile,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Compress {
    /// A plain pack, which is used in place
    None,
    /// It decodes to the bytes of the plain pack
    Lossless,
    /// Texels, positions and keys also give up a stated error
    Small,
}

impl From<Compress> for crate::Compression {
    fn from(compress: Compress) -> Self {
        match compress {
            Compress::None => Self::None,
            Compress::Lossless => Self::Lossless,
            Compress::Small => Self::Small,
        }
    }
}

#[derive(clap::Args)]
pub struct CachePlace {
    /// The cache [default: FIRECOOK_CACHE, else the user's cache folder]
    #[arg(id = "cache", long = "cache", value_name = "DIR", help_heading = "Pipeline")]
    pub folder: Option<PathBuf>,
    /// The cache's limit, such as 500MB [default: FIRECOOK_CACHE_SIZE, else 10GiB]
    #[arg(long = "cache-size", value_name = "SIZE", value_parser = parse_bytes, help_heading = "Pipeline")]
    pub max_bytes: Option<u64>,
}

impl CachePlace {
    pub fn or(&self, other: &Self) -> Self {
        Self {
            folder: self.folder.clone().or_else(|| other.folder.clone()),
            max_bytes: self.max_bytes.or(other.max_bytes),
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Textures {
    /// Block compression
    Fast,
    /// Block compression, slower and better
    Best,
    /// RGBA8
    Raw,
}

impl From<Textures> for crate::TextureQuality {
    fn from(textures: Textures) -> Self {
        match textures {
            Textures::Fast => Self::Fast,
            Textures::Best => Self::Best,
            Textures::Raw => Self::Raw,
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Check every byte of packs, and their budgets
    Validate(ValidateArgs),
    /// Show what a pack or a folder of them holds, and what makes it big
    Info {
        /// The pack, or a folder
        pack: PathBuf,
        /// Print the node tree too
        #[arg(long)]
        tree: bool,
        /// How many items each ranking lists
        #[arg(long, value_name = "N", default_value_t = 10)]
        top: usize,
    },
    /// Say what changed between two packs or folders, by name; exit 1 if they differ
    Diff {
        /// The earlier pack or folder
        old: PathBuf,
        /// The later pack or folder
        new: PathBuf,
    },
    /// Write a pack as binary glTF, to open in Blender or any viewer
    Export {
        /// The pack
        pack: PathBuf,
        /// The file to write
        #[arg(short, long, value_name = "OUT.glb")]
        output: PathBuf,
    },
    /// Show or clear the cache
    Cache {
        /// What to do
        #[arg(default_value = "show")]
        action: CacheAction,
        #[command(flatten)]
        place: CachePlace,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man {
        /// Write it, and one for each command, into this folder instead
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
pub struct ValidateArgs {
    /// Packs, or folders of them
    #[arg(required = true, value_name = "PACK")]
    pub packs: Vec<PathBuf>,
    /// Hold the packs to the budgets in this firecook.toml
    #[arg(long, value_name = "FILE")]
    pub budget: Option<PathBuf>,
    /// Write a JUnit report, with a test case for each pack
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CacheAction {
    /// Its place, its size and its limit
    Show,
    /// Remove every entry
    Clear,
}
