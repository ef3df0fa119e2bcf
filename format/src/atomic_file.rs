//! Replacing a file so that it is the old one or the new one, whole, whenever the process dies.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What [`AtomicFile::commit`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Committed {
    /// The destination has the new bytes.
    Written,
    /// It already had them, and keeps its modification time.
    Unchanged,
}

/// A file that is written beside its destination and renamed into place. Dropped without a commit, it leaves no trace.
///
/// The temporary file has one of a few predictable names and is locked while in use, so that the next writer can tell
/// what a killed one left behind, and removes it.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    /// `None` once it has been renamed.
    temporary: Option<PathBuf>,
    destination: PathBuf,
}

const SLOTS: usize = 1024;

impl AtomicFile {
    /// Starts a file that will replace `destination`, or the file that it links to. Its folder must exist.
    pub fn create(destination: impl AsRef<Path>) -> io::Result<Self> {
        let destination = destination.as_ref();
        let destination = fs::canonicalize(destination).unwrap_or_else(|_| destination.to_owned());
        if fs::metadata(&destination).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it exists and is not a regular file"));
        }
        for slot in 0..SLOTS {
            let temporary = temporary_path(&destination, slot)?;
            remove_if_abandoned(&temporary);
            let file = match File::options().read(true).write(true).create_new(true).open(&temporary) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                opened => opened?,
            };
            // Until it is locked, another writer may take it for abandoned. Where locks do not work, none does.
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !is_at(&file, &temporary) {
                continue;
            }
            let later = (slot + 1..SLOTS).map_while(|later| temporary_path(&destination, later).ok());
            later.take_while(|path| path.exists()).for_each(|path| remove_if_abandoned(&path));
            return Ok(Self { file, temporary: Some(temporary), destination });
        }
        Err(io::Error::other("too many other processes are writing it"))
    }

    /// Replaces `destination` with `bytes`.
    pub fn write(destination: impl AsRef<Path>, bytes: &[u8]) -> io::Result<Committed> {
        let mut file = Self::create(destination)?;
        file.write_all(bytes)?;
        file.commit()
    }

    /// Where the bytes are until they are committed.
    #[doc(hidden)]
    pub fn temporary_path(&self) -> &Path {
        self.temporary.as_deref().unwrap_or(&self.destination)
    }

    /// Moves the file into place, unless the destination has the same bytes.
    pub fn commit(mut self) -> io::Result<Committed> {
        if let Ok(mut old) = File::open(&self.destination) {
            if same_bytes(&mut old, &mut self.file).unwrap_or(false) {
                return Ok(Committed::Unchanged);
            }
            // Some file systems have no permissions to set, which is no reason to lose the work.
            let _ = old.metadata().and_then(|old| self.file.set_permissions(old.permissions()));
        }
        if let Some(temporary) = &self.temporary {
            rename_patiently(temporary, &self.destination)?;
        }
        self.temporary = None;
        Ok(Committed::Written)
    }
}

fn temporary_path(destination: &Path, slot: usize) -> io::Result<PathBuf> {
    let name =
        destination.file_name().ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "it names no file"))?;
    let mut temporary = OsString::from(".");
    // Most file systems allow 255 bytes a name, which the destination's may already take.
    if name.len() > 200 {
        temporary.push(format!("{:016x}", twox_hash::XxHash3_64::oneshot(name.as_encoded_bytes())));
    } else {
        temporary.push(name);
    }
    temporary.push(format!(".tmp{slot}"));
    Ok(destination.with_file_name(temporary))
}

fn remove_if_abandoned(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|found| found.is_file())
        && let Ok(file) = File::options().write(true).open(path)
        && file.try_lock().is_ok()
        && is_at(&file, path)
    {
        // If it cannot be removed, the next name serves.
        let _ = fs::remove_file(path);
    }
}

fn is_at(file: &File, path: &Path) -> bool {
    match (file.try_clone().and_then(same_file::Handle::from_file), same_file::Handle::from_path(path)) {
        (Ok(open), Ok(named)) => open == named,
        _ => false,
    }
}

fn same_bytes(old: &mut File, new: &mut File) -> io::Result<bool> {
    const CHUNK_BYTES: u64 = 1 << 17;
    let mut left = old.metadata()?.len();
    if left != new.metadata()?.len() {
        return Ok(false);
    }
    new.rewind()?;
    let [mut old_chunk, mut new_chunk] = [(); 2].map(|()| vec![0; left.min(CHUNK_BYTES) as usize]);
    while left > 0 {
        let len = left.min(CHUNK_BYTES) as usize;
        old.read_exact(&mut old_chunk[..len])?;
        new.read_exact(&mut new_chunk[..len])?;
        if old_chunk[..len] != new_chunk[..len] {
            return Ok(false);
        }
        left -= len as u64;
    }
    Ok(true)
}

/// Windows refuses to replace a file while a player has it mapped, which lasts only as long as its upload.
fn rename_patiently(from: &Path, to: &Path) -> io::Result<()> {
    for _ in (0..40).take_while(|_| cfg!(windows)) {
        match fs::rename(from, to) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                std::thread::sleep(Duration::from_millis(50));
            }
            result => return result,
        }
    }
    fs::rename(from, to)
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            // If this fails, the next writer removes it.
            let _ = fs::remove_file(temporary);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<OsString> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    }

    #[test]
    fn an_unfinished_write_leaves_the_old_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.pack");
        assert_eq!(AtomicFile::write(&path, b"old").unwrap(), Committed::Written);
        AtomicFile::create(&path).unwrap().write_all(b"new").unwrap();
        assert_eq!(AtomicFile::write(&path, b"old").unwrap(), Committed::Unchanged);
        assert_eq!(names_in(folder.path()), ["a.pack"]);
    }

    #[test]
    fn leftovers_go_but_a_live_writer_keeps_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.pack");
        let mut slow = AtomicFile::create(&path).unwrap();
        slow.write_all(b"slow").unwrap();
        for slot in 1..4 {
            fs::write(temporary_path(&path, slot).unwrap(), b"left by a killed process").unwrap();
        }
        AtomicFile::write(&path, b"quick").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"quick");
        slow.commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"slow");
        assert_eq!(names_in(folder.path()), ["a.pack"]);
    }

    #[test]
    fn only_regular_files_are_replaced() {
        let folder = tempfile::tempdir().unwrap();
        assert!(AtomicFile::create(folder.path()).unwrap_err().to_string().contains("not a regular file"));
        AtomicFile::write(folder.path().join("n".repeat(255)), b"long name").unwrap();
    }
}
