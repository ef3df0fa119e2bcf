//! Watches the packs, and loads them again on a thread of its own.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use firepack::SharedImageStore;

use crate::{Loader, Prepared, Result, loader};

/// Polling is cheap, and unlike notifications it works on network drives and through every kind of replacement.
const POLL: Duration = Duration::from_millis(100);

pub struct Loaded {
    pub paths: Vec<PathBuf>,
    pub packs: Result<Vec<Prepared>>,
}

/// Enough to tell that a file has changed: its length and times, if it exists.
type Stamp = Option<(u64, [Option<SystemTime>; 2])>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|file| (file.len(), [file.modified().ok(), file.created().ok()]))
}

pub struct FileStamps(Vec<(PathBuf, Stamp)>);

impl FileStamps {
    pub fn of(paths: &[PathBuf]) -> Self {
        Self(paths.iter().map(|path| (path.clone(), stamp(path))).collect())
    }

    fn have_changed(&self) -> bool {
        self.0.iter().any(|(path, before)| stamp(path) != *before)
    }
}

/// A shared pack never changes under its name, but it may arrive after the pack that needs it. So where a pack fails, its
/// shared packs are added to `stamps`.
fn load(loader: &Loader, paths: &[PathBuf], stamps: &mut FileStamps) -> Result<Vec<Prepared>> {
    let (store, mut packs, mut previous) = (SharedImageStore::default(), Vec::new(), None);
    for path in paths {
        // The files are read rather than mapped, since whoever changed one may still be writing it.
        let file = loader::read(path)?;
        let shared = loader::open(path, &file)?.shared_images().to_vec();
        let before = FileStamps::of(&Vec::from_iter(shared.iter().map(|image| path.with_file_name(&image.path))));
        let verified = loader::verify(path, &file, &store).inspect_err(|_| stamps.0.extend(before.0));
        packs.push(loader.prepare_file(path, &verified?)?);
        // While a file is open the store knows its shared images, which the next is likely to want.
        previous.replace(file);
    }
    Ok(packs)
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
                    Err(RecvTimeoutError::Timeout) if stamps.have_changed() => watched.clone(),
                    Err(RecvTimeoutError::Timeout) => continue,
                    Err(RecvTimeoutError::Disconnected) => return,
                };
                let mut before = FileStamps::of(&paths);
                let packs = load(&loader, &paths, &mut before);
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
