//! winit's X11 code panics when a request fails, which any other program can bring about by destroying our window.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

static IS_LOST: AtomicBool = AtomicBool::new(false);

/// Turns a panic in that code into an error. Any other panic is our bug, and stays one.
pub fn unless_window_is_lost<T>(run: impl FnOnce() -> T) -> Result<T> {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if info.location().is_some_and(|place| is_x11_code(Path::new(place.file()))) {
            tracing::debug!("the X server refused a request: {}", info.payload_as_str().unwrap_or_default());
            IS_LOST.store(true, Ordering::Relaxed);
        } else {
            report(info);
        }
    }));
    // After a panic, what `run` was changing is only dropped.
    panic::catch_unwind(AssertUnwindSafe(run))
        .map_err(|panic| if IS_LOST.load(Ordering::Relaxed) { Error::SurfaceLost } else { panic::resume_unwind(panic) })
}

fn is_x11_code(file: &Path) -> bool {
    file.ancestors().any(|folder| folder.ends_with("platform_impl/linux/x11"))
}
