//! Watches the packs, and loads them again on a thread of its own.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use crate::{Loader, Prepared, Result};

/// Polling is cheap, and unlike notifications it works on network drives and through every kind of replacement.
const POLL: Duration = Duration::from_millis(100);

pub struct Loaded {
    pub paths: Vec<PathBuf>,
    pub packs: Result<Vec<Prepared>>,
}

/// Enough to tell that files have changed: each one's length and times, if it exists.
#[derive(PartialEq)]
pub struct FileStamps(Vec<Option<(u64, [Option<SystemTime>; 2])>>);

impl FileStamps {
    pub fn of(paths: &[PathBuf]) -> Self {
        let found = paths.iter().map(|path| path.metadata().ok());
        Self(found.map(|file| file.map(|file| (file.len(), [file.modified().ok(), file.created().ok()]))).collect())
    }
}

pub struct Reloader {
    requests: Sender<Vec<PathBuf>>,
    results: Receiver<Loaded>,
    thread: JoinHandle<()>,
}

impl Reloader {
    /// `stamps` are from before `watched` were loaded. `wake` is called whenever there is something to take.
    pub fn start(
        loader: Loader,
        mut watched: Vec<PathBuf>,
        mut stamps: FileStamps,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let ((requests, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
        let thread = std::thread::spawn(move || {
            loop {
                let paths: Vec<PathBuf> = match inbox.recv_timeout(POLL) {
                    Ok(paths) => inbox.try_iter().last().unwrap_or(paths),
                    Err(RecvTimeoutError::Timeout) if FileStamps::of(&watched) != stamps => watched.clone(),
                    Err(RecvTimeoutError::Timeout) => continue,
                    Err(RecvTimeoutError::Disconnected) => return,
                };
                let before = FileStamps::of(&paths);
                // The files are read rather than mapped, since whoever changed one may still be writing it.
                let packs: Result<Vec<_>> = paths.iter().map(|path| loader.read(path)).collect();
                if packs.is_ok() || paths == watched {
                    (watched, stamps) = (paths.clone(), before);
                }
                if outbox.send(Loaded { paths, packs }).is_ok() {
                    wake();
                }
            }
        });
        Self { requests, results, thread }
    }

    /// Loads `paths`, and if they load, watches them from then on.
    pub fn request(&self, paths: Vec<PathBuf>) {
        if self.requests.send(paths).is_err() {
            tracing::error!("packs can no longer be reloaded");
        }
    }

    pub fn take(&self) -> Option<Loaded> {
        self.results.try_recv().ok()
    }

    /// Returns once it has let go of the device.
    pub fn stop(self) {
        drop(self.requests);
        if let Err(panic) = self.thread.join() {
            std::panic::resume_unwind(panic);
        }
    }
}
