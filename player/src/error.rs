//! What can go wrong.

use std::path::{Path, PathBuf};

use firepack::ReadError;

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the player could not do something. After any but the two `Lost` ones it can go on being used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A file is not a sound pack.
    #[error("{}: {}", path.display(), explain(path, source))]
    #[non_exhaustive]
    Pack {
        /// The file.
        path: PathBuf,
        /// The place and the cause.
        source: ReadError,
    },
    /// There is no Vulkan device or display that will do. The text says what to install or pass.
    #[error("{0}")]
    NoDevice(String),
    /// The pack was unloaded, the instance despawned, or the handle is another player's.
    #[error("the handle is stale: its pack was unloaded or its instance despawned")]
    StaleHandle,
    /// An argument names nothing or is out of range. The text says which.
    #[error("{0}")]
    Argument(String),
    /// The scene or the picture is more than the device or the player can take. The text says by what.
    #[error("{0}")]
    Limit(String),
    /// The device has no room left. Loading a file reports that as [`Self::Limit`], with the file's name and size.
    #[error("the device is out of memory; cook with --max-texture-size, or ask for fewer copies or a smaller picture")]
    OutOfMemory,
    /// The driver reset or lost the GPU.
    #[error("the Vulkan device was lost: the driver crashed or was reset, or a frame took too long")]
    DeviceLost,
    /// The window can no longer be drawn to.
    #[error("the window's surface was lost")]
    SurfaceLost,
    /// The validation layer reported this many errors.
    #[error("the Vulkan validation layer reported {0} error(s)")]
    Validation(usize),
    /// The driver failed in another way.
    #[error("Vulkan failed: {0}")]
    Driver(String),
}

impl Error {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |source| Self::Io { path: path.into(), source }
    }
}

/// Which kinds of source can be cooked is the cooker's to say, so any file that is not named as a pack gets the advice.
fn explain(path: &Path, error: &ReadError) -> String {
    let is_named_as_pack = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pack"));
    if matches!(error, ReadError::NotAPack) && !is_named_as_pack {
        let (file, pack) = (shell_word(path), shell_word(&path.with_extension("pack")));
        return format!("this is not a pack; if it is a source, cook it first: firecook {file} -o {pack}");
    }
    error.to_string()
}

/// Quotes a path where a shell would otherwise split or expand it.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter)) {
        text.into_owned()
    } else if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
