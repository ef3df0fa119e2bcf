//! The flags.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, value_parser};

use super::units::parse_bytes;
use crate::import::IMPORTERS;

const EXAMPLES: &str = "\
Examples:
  firecook helmet.gltf -o helmet.pack
  firecook art/ -o packs/ --watch
  firecook validate packs/ --budget firecook.toml --junit report.xml
  firecook export helmet.pack -o cooked.glb

Exit status: 0 done, perhaps with warnings; 1 bad input, a failed check or an I/O error; 2 wrong usage.";

/// Cooks glTF, OBJ, scene files and HDR skies into validated, GPU-ready packs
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
    /// Read nothing outside DIR, through `..` or a link
    #[arg(long, value_name = "DIR", help_heading = "Pipeline")]
    pub root: Option<PathBuf>,
    /// List the files read, in Make syntax
    #[arg(long, value_name = "FILE", help_heading = "Pipeline")]
    pub depfile: Option<PathBuf>,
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

#[derive(Clone, Copy, ValueEnum)]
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
    /// Show what a pack holds and what makes it big
    Info {
        /// The pack
        pack: PathBuf,
        /// Print the node tree too
        #[arg(long)]
        tree: bool,
        /// How many items each ranking lists
        #[arg(long, value_name = "N", default_value_t = 10)]
        top: usize,
    },
    /// Say what changed between two packs, by name; exit 1 if they differ
    Diff {
        /// The earlier pack
        old: PathBuf,
        /// The later pack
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
