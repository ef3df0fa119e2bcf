//! Globs, as settings use them to name files.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use crate::diagnostic::{Diagnostic, Kind};
use crate::paths;

/// A glob on paths below a folder.
///
/// It matches at any depth unless it starts with `/` or `./`, and matches all that is in a folder that it matches. `*` stops
/// at a slash, `**` does not, and letter case is ignored.
#[derive(Clone)]
pub struct Pattern(Arc<Compiled>);

struct Compiled {
    text: String,
    folder: PathBuf,
    matchers: [GlobMatcher; 2],
}

impl Pattern {
    /// A path inside `folder` is matched by its part below it, and any other as it is spelt.
    ///
    /// # Errors
    /// If `glob` is not one, such as `[a`.
    pub fn new(glob: &str, folder: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let slashed = glob.replace('\\', "/");
        let anchored = slashed.strip_prefix('/').or_else(|| slashed.strip_prefix("./"));
        let whole = anchored.map_or_else(|| format!("**/{slashed}"), str::to_owned);
        let compile = |ending: &str| {
            let glob = format!("{}{ending}", whole.trim_end_matches('/'));
            let built = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
            built.map(|it| it.compile_matcher()).map_err(|it| Diagnostic::new(Kind::Syntax, "", it.kind().to_string()))
        };
        let (matchers, folder) = ([compile("")?, compile("/**")?], paths::absolute(folder.as_ref()));
        Ok(Self(Arc::new(Compiled { text: glob.to_owned(), folder, matchers })))
    }

    /// The glob as it was written.
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn matches_file(&self, path: &Path) -> bool {
        self.matches_name(paths::absolute(path).strip_prefix(&self.0.folder).unwrap_or(path))
    }

    pub(crate) fn matches_name(&self, name: &Path) -> bool {
        self.0.matchers.iter().any(|matcher| matcher.is_match(name))
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Pattern").field(&self.0.text).field(&self.0.folder).finish()
    }
}
