//! Reading an image's file without spending memory on one that will be refused.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::diagnostic::{Diagnostic, Kind, Result, refuse};

/// This holds the largest image that is allowed, at 8 bits a channel and uncompressed.
const MAX_FILE_BYTES: u64 = 2 << 30;
/// Every thread may hold this much at once while it looks at an image.
const SMALL_BYTES: u64 = 16 << 20;
const HEAD_BYTES: u64 = 1 << 20;

/// Finds the size that a header states.
pub type Measure = fn(&[u8]) -> Result<[u32; 2]>;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| Diagnostic::new(Kind::Io, "", error.to_string()))
}

/// Shows `look` the file's bytes. A large file has its header checked before the rest is read.
///
/// `look` must not use the thread pool, as for [`in_turn_if_large`].
pub fn inspect<T>(path: &Path, measure: Measure, look: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    static TURN: Mutex<()> = Mutex::new(());
    let file_bytes = path.metadata().map_or(0, |found| found.len());
    if file_bytes > MAX_FILE_BYTES {
        refuse!(Limit, "", "the file is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30);
    }
    let mut head = Vec::new();
    // Any other fault may only mean that the header is longer, and is left for the whole file to show.
    if file_bytes > SMALL_BYTES
        && File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
        && let Err(error @ Diagnostic { kind: Kind::Limit, .. }) = measure(&head)
    {
        return Err(error);
    }
    in_turn_if_large(&TURN, file_bytes, || look(&read(path)?))
}

/// Runs `work`, which needs `bytes` of memory before the image budget applies. Large pieces of work wait for their `turn`,
/// so that the memory does not grow with the number of threads.
///
/// `work` must not use the thread pool: a worker that waits there takes up other jobs, and one of them could want the turn.
pub fn in_turn_if_large<T>(turn: &Mutex<()>, bytes: u64, work: impl FnOnce() -> T) -> T {
    let _turn = (bytes > SMALL_BYTES).then(|| turn.lock().unwrap_or_else(PoisonError::into_inner));
    work()
}
