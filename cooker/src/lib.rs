//! Cooks glTF, FBX, OBJ, PLY, STL, scene files, images and HDR skies into validated, GPU-ready packs, and exports packs as glTF.
//!
//! ```no_run
//! let mut options = firecook::Options::default();
//! options.max_texture_size = Some(1024);
//! options.cache = Some(firecook::Cache::new("build/cache"));
//! let report = firecook::cook("art/crate.glb", "build/crate.pack", &options)?;
//! for warning in &report.trace.warnings {
//!     eprintln!("warning: {warning}");
//! }
//! # Ok::<(), firecook::Error>(())
//! ```
//!
//! The work is spread over all cores, and any number of cooks can run at once. With one version of this crate, the same
//! input and options give the same bytes, whatever the number of threads or the state of the cache.
//!
//! The default feature `cli` is the `firecook` program. A tool that only calls the library turns it off with
//! `default-features = false`.

mod cache;
#[cfg(feature = "cli")]
mod cli;
mod clip_rule;
mod cook;
mod diagnostic;
mod edit;
mod export;
mod folder;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod import;
mod merge;
mod options;
mod output;
mod overwrite;
mod pack_file;
mod passes;
mod paths;
mod pattern;
mod project;
mod report;
mod schema;
mod sharing;
mod text;
mod texture_rule;
mod units;

pub use cache::{Cache, CacheUsage};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use clip_rule::{ClipRule, RootMotionParts};
pub use cook::cook;
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use export::{Exported, export};
pub use firepack::Marker;
pub use folder::{FolderReport, PackOutcome, cook_folder};
pub use options::{Compression, Options, Progress, TextureQuality, TextureTarget};
pub use pattern::Pattern;
pub use report::{Error, Report, Trace};
pub use texture_rule::{TextureRole, TextureRule};
