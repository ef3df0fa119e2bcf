//! What each pack of a folder was last made from, so that an unchanged one costs only a look at its files' stamps.
//!
//! The records of one folder are one entry of the cache. Losing them costs a full cook and nothing else.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::cache::Key;
use crate::diagnostic::{Diagnostic, Kind};
use crate::paths::{self, StoredPath};
use crate::report::Details;
use crate::{Cache, Report, Trace};

/// File times come from a clock that may stand still for this long, so two saves within it can have one time.
const TICK: Duration = Duration::from_millis(20);
/// The same, for a file system that keeps whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize)]
struct Stamp {
    bytes: u64,
    modified: Duration,
    /// The last change of any kind. Where the system keeps it, no tool can set it back.
    changed: Duration,
    inode: u64,
}

fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok()?;
        let modified = since_1970(found.modified().ok()?);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            (Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?), found.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified.max(since_1970(found.created().ok()?)), 0);
        Some(Self { bytes: found.len(), modified, changed, inode })
    }

    /// Whether the file was last changed before `time`. If it was read a tick or more later, any newer save has a newer stamp.
    fn is_older_than(&self, time: SystemTime) -> bool {
        let slack = if self.changed.subsec_nanos() == 0 { COARSE_TICK } else { Duration::ZERO };
        self.changed + slack <= since_1970(time)
    }
}

type Stamped = Vec<(StoredPath, Stamp)>;

#[derive(Serialize, Deserialize)]
pub struct Record {
    key: Key,
    read: Stamped,
    missed: Vec<StoredPath>,
    /// The pack, and then its shared packs.
    written: Stamped,
    /// The warnings and notes, each as its kind, file, place, message and count.
    remarks: Vec<(String, StoredPath, String, String, usize)>,
    images: usize,
    meshes: usize,
    triangles: u64,
    /// The images and meshes that were cooked or found in the cache.
    parts: usize,
    details: Details,
}

fn stamped<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Option<Stamped> {
    paths.into_iter().map(|path| Some((StoredPath::new(path), Stamp::of(path)?))).collect()
}

impl Record {
    /// There is none if a file may have changed since `started`, while it was being cooked.
    pub fn new(key: Key, pack: &Path, report: &Report, started: SystemTime) -> Option<Self> {
        let Trace { warnings, notes, files_read, files_missed } = &report.trace;
        let read = stamped(files_read.iter().map(PathBuf::as_path))?;
        let is_settled = read.iter().all(|(_, stamp)| stamp.is_older_than(started));
        let remark = |Diagnostic { kind, file, place, message, count }: &Diagnostic| {
            (kind.name().to_owned(), StoredPath::new(file), place.clone(), message.clone(), *count)
        };
        (is_settled && report.details.has_whole_trace).then_some(Self {
            key,
            read,
            missed: files_missed.iter().map(StoredPath::new).collect(),
            written: stamped(std::iter::once(pack).chain(report.shared_packs.iter().map(PathBuf::as_path)))?,
            remarks: warnings.iter().chain(notes).map(remark).collect(),
            images: report.images,
            meshes: report.meshes,
            triangles: report.triangles,
            parts: report.images_cooked + report.meshes_cooked + report.cache_hits,
            details: report.details.clone(),
        })
    }

    /// The report of a cook that finds everything in the cache, and its pack as it should be.
    fn report(&self) -> Option<Report> {
        let paths =
            |stamped: &[(StoredPath, Stamp)]| stamped.iter().map(|(path, _)| path.as_path().to_owned()).collect();
        let remark = |(name, file, place, message, count): &(String, StoredPath, String, String, usize)| {
            let kind = *Kind::ALL.iter().find(|kind| kind.name() == name)?;
            Some(Diagnostic { count: *count, ..Diagnostic::new(kind, place, message).in_file(file.as_path()) })
        };
        let remarks = self.remarks.iter().map(remark).collect::<Option<Vec<_>>>()?;
        let (notes, warnings) = remarks.into_iter().partition(|remark| remark.kind.is_note());
        let files_missed = self.missed.iter().map(|path| path.as_path().to_owned()).collect();
        let ((_, pack), shared) = self.written.split_first()?;
        Some(Report {
            trace: Trace { warnings, notes, files_read: paths(&self.read), files_missed },
            written: false,
            file_bytes: pack.bytes,
            images: self.images,
            meshes: self.meshes,
            triangles: self.triangles,
            images_cooked: 0,
            meshes_cooked: 0,
            cache_hits: self.parts,
            cache_warning: None,
            shared_packs: paths(shared),
            details: self.details.clone(),
        })
    }
}

#[derive(Default)]
pub struct Records {
    known: BTreeMap<Key, Record>,
    is_kept: bool,
    entry: Option<(Cache, Key)>,
}

impl Records {
    /// One file alone gets none, since a build system already knows when to cook it.
    pub fn load(plan: &Plan<'_>, cache: Option<&Cache>) -> Self {
        // Another build of this program may cook otherwise.
        let program = std::env::current_exe().ok().and_then(|path| Stamp::of(&path));
        let Some((cache, program)) = cache.zip(program).filter(|_| plan.is_folder) else { return Self::default() };
        let output = plan.output.as_ref().or(plan.jobs.first().map(|job| &job.pack));
        let key = Key::of((program, paths::absolute(Path::new(".")), &plan.input, output));
        let records: Vec<Record> =
            cache.kept_bytes(key).and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        let known = records.into_iter().map(|record| (record.key, record)).collect();
        Self { known, is_kept: true, entry: Some((cache.clone(), key)) }
    }

    /// If they are `needed`, keeps records for the life of the process even where there is no cache.
    #[cfg(feature = "cli")]
    pub fn kept_in_memory(self, needed: bool) -> Self {
        Self { is_kept: self.is_kept || needed, ..self }
    }

    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    pub fn recall(&self, key: Key) -> Option<Report> {
        let record = self.known.get(&key)?;
        let is_as_it_was = |(path, stamp): &(StoredPath, Stamp)| Stamp::of(path.as_path()) == Some(*stamp);
        let is_current = record.read.iter().chain(&record.written).all(is_as_it_was)
            && record.missed.iter().all(|path| !path.as_path().exists());
        is_current.then(|| record.report())?
    }

    /// From its return on, a file that is changed gets a later stamp than any from before `time`.
    pub fn wait_for_a_later_tick(&self, time: SystemTime) {
        if self.is_kept {
            std::thread::sleep(TICK.saturating_sub(time.elapsed().unwrap_or_default()));
        }
    }

    /// Adds `new`. If the `current` keys are given, it forgets all others.
    pub fn update(&mut self, new: Vec<Record>, current: Option<&[Key]>) {
        let Some(newest) = new.iter().flat_map(|record| &record.written).map(|(_, stamp)| stamp.changed).max() else {
            return;
        };
        self.known.extend(new.into_iter().map(|record| (record.key, record)));
        if let Some(current) = current.map(HashSet::<&Key>::from_iter) {
            self.known.retain(|key, _| current.contains(key));
        }
        if let Some((cache, key)) = &self.entry {
            cache.keep_bytes(
                *key,
                &serde_json::to_vec(&Vec::from_iter(self.known.values())).expect("its keys are text"),
            );
        }
        self.wait_for_a_later_tick(SystemTime::UNIX_EPOCH + newest);
    }
}
