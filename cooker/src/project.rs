//! Where each source's settings come from.

use std::path::{Path, PathBuf};

use crate::Options;
use crate::diagnostic::{Errors, Log};

/// The program's project reads `firecook.toml` files. The library's is one [`Options`] for everything.
pub trait Project: Sync {
    /// A text that changes with whatever can reach the models of a level, other than the level's options and files.
    fn identity(&self) -> String {
        String::new()
    }

    /// The settings of a file, or of a folder as a whole.
    fn settings(&self, source: &Path) -> Settings;

    /// The options of a model in a level, if they are not the level's own `options`.
    fn options_in_level(
        &self,
        model: &Path,
        level: &Path,
        options: &Options,
        log: &mut Log,
    ) -> Result<Option<Options>, Errors>;
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub options: Options,
    /// The file that they come from.
    pub config: Option<PathBuf>,
    /// The mistakes in that file.
    pub errors: Errors,
    /// Whether a folder's cook leaves the source out.
    pub is_skipped: bool,
}

impl Project for Options {
    fn settings(&self, _: &Path) -> Settings {
        Settings { options: self.clone(), ..Settings::default() }
    }

    fn options_in_level(&self, _: &Path, _: &Path, _: &Options, _: &mut Log) -> Result<Option<Options>, Errors> {
        Ok(None)
    }
}
