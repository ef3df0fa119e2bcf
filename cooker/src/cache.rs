//! Cooked images and meshes, kept under a hash of all that they were made from.
//!
//! An entry is itself a pack, so that it is checksummed, validated and replaced atomically like any other.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use firepack::{CustomSection, Pack, PackFile, SceneContent, WriteError};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

/// A folder of cooked images and meshes. Any number of processes can use one at a time.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

/// What a cache holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheUsage {
    /// The number of entries.
    pub entries: usize,
    /// Their size.
    pub bytes: u64,
}

const ENTRY_SUFFIX: &str = ".cooked";
/// This file holds a number no less than the size of all entries, so that the folder is listed only when it may be full.
const TALLY_FILE: &str = "firecook-tally";

impl Cache {
    /// The size limit of a new cache: 10 GiB in this version.
    pub const DEFAULT_MAX_BYTES: u64 = 10 << 30;

    /// The cache in `folder`, which is made when first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), max_bytes: Self::DEFAULT_MAX_BYTES }
    }

    /// The same cache, which drops the entries that were used longest ago rather than grow beyond `max_bytes`.
    pub fn with_max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its size limit.
    pub fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Counts the entries. A folder that does not exist has none.
    pub fn usage(&self) -> io::Result<CacheUsage> {
        let files = self.list()?;
        Ok(CacheUsage { entries: files.len(), bytes: files.iter().map(|file| file.bytes).sum() })
    }

    /// Removes every entry, and nothing else in the folder. Returns what there was.
    pub fn clear(&self) -> io::Result<CacheUsage> {
        let usage = self.usage()?;
        self.shrink_to(0).map(|_| usage)
    }

    /// Whether there is an entry, sound or not.
    pub(crate) fn contains(&self, key: Key) -> bool {
        self.path(key).is_file()
    }

    /// An entry that is absent or in any way damaged is a miss.
    pub(crate) fn load(&self, key: Key) -> Option<Cooked> {
        let found = self.peek(key)?;
        // A read-only cache still serves.
        let _ =
            File::options().write(true).open(self.path(key)).and_then(|entry| entry.set_modified(SystemTime::now()));
        Some(found)
    }

    /// Like [`Self::load`], but it writes nothing, and so does not count as a use.
    fn peek(&self, key: Key) -> Option<Cooked> {
        let path = self.path(key);
        let file = PackFile::map(&path).ok()?;
        let is_sound = Pack::open(file.bytes()).and_then(Pack::verify).is_ok_and(|read| read.scene.name == key.name());
        if !is_sound {
            tracing::debug!(?path, "a damaged cache entry is ignored");
        }
        is_sound.then_some(Cooked::Stored(file))
    }

    pub(crate) fn store(&self, key: Key, content: &mut SceneContent<'_>) -> Result<(), WriteError> {
        /// More than the header, tables and padding of an entry take.
        const OVERHEAD_BYTES: u64 = 2048;
        let own_bytes: usize = content.custom_sections.iter().map(|section| section.bytes.len()).sum();
        let bytes = content.gpu_bytes() + own_bytes as u64 + OVERHEAD_BYTES;
        if bytes > self.max_bytes {
            return Ok(());
        }
        let path = self.path(key);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        self.make_room(bytes)?;
        // The entry holds its own key, so that one which is copied to another's name is not believed.
        content.scene.name = key.name();
        match firepack::write_file(content, &path) {
            // Another process has cleared or trimmed the cache meanwhile.
            Err(WriteError::Io(error)) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.map(drop),
        }
    }

    /// What [`Self::keep_bytes`] was last given. Looking writes nothing.
    pub(crate) fn kept_bytes(&self, key: Key) -> Option<Vec<u8>> {
        self.peek(key)?.read(|content| Some(content.custom_sections.first()?.bytes.to_vec()))
    }

    /// This is for what a cook knows of a folder. Whatever keeps the cache from taking it is warned of by the cooks.
    pub(crate) fn keep_bytes(&self, key: Key, bytes: &[u8]) {
        let mut content = SceneContent::default();
        content.custom_sections.push(CustomSection::new(*b"kept", bytes));
        let _ = self.store(key, &mut content);
    }

    fn path(&self, key: Key) -> PathBuf {
        let name = key.name();
        self.folder.join(&name[..1]).join(name + ENTRY_SUFFIX)
    }

    /// Counts the bytes before they are written, so that a killed process can only leave the tally too high.
    fn make_room(&self, bytes: u64) -> io::Result<()> {
        let path = self.folder.join(TALLY_FILE);
        let mut tally = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Where locks do not work, the limit is kept less exactly.
        let _ = tally.lock();
        let mut digits = [0; 20];
        let known = tally.read_exact(&mut digits).ok().and_then(|()| str::from_utf8(&digits).ok()?.parse::<u64>().ok());
        let held = match known {
            Some(held) if held <= self.max_bytes - bytes => held,
            // A tenth is freed, so that a full cache is not listed for every entry.
            _ => self.shrink_to((self.max_bytes - bytes).min(self.max_bytes / 10 * 9))?,
        };
        tally.rewind()?;
        tally.write_all(format!("{:020}", held + bytes).as_bytes())
    }

    /// Returns the bytes that are left.
    fn shrink_to(&self, max_bytes: u64) -> io::Result<u64> {
        let mut files = self.list()?;
        files.sort_by_key(|file| std::cmp::Reverse(file.used));
        let mut held: u64 = files.iter().map(|file| file.bytes).sum();
        while let Some(oldest) = files.pop().filter(|_| held > max_bytes || max_bytes == 0) {
            match fs::remove_file(&oldest.path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => held -= oldest.bytes,
            }
        }
        Ok(held)
    }

    /// The entries, and the temporary files of unfinished ones.
    fn list(&self) -> io::Result<Vec<Listed>> {
        let mut files = Vec::new();
        for shard in 0..16 {
            let entries = match fs::read_dir(self.folder.join(format!("{shard:x}"))) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                entries => entries?,
            };
            for entry in entries {
                let entry = entry?;
                let name = entry.file_name();
                let is_ours = (name.to_str().and_then(|name| name.trim_start_matches('.').split_once(ENTRY_SUFFIX)))
                    .is_some_and(|(key, _)| key.len() == 32 && key.bytes().all(|digit| digit.is_ascii_hexdigit()));
                if let Some(found) = entry.metadata().ok().filter(|found| is_ours && found.is_file()) {
                    files.push(Listed { path: entry.path(), bytes: found.len(), used: found.modified()? });
                }
            }
        }
        Ok(files)
    }
}

struct Listed {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

/// What a pass made, now or earlier.
pub(crate) enum Cooked {
    Fresh(Arc<SceneContent<'static>>),
    /// An entry of the cache, which has been verified.
    Stored(PackFile),
}

impl Cooked {
    pub fn read<T>(&self, reader: impl FnOnce(&SceneContent<'_>) -> T) -> T {
        match self {
            Self::Fresh(content) => reader(content),
            Self::Stored(file) => reader(Pack::open(file.bytes()).expect("it opened when it was loaded").unverified()),
        }
    }
}

/// The XXH3-128 of some values, and of the version of the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key(u128);

impl Key {
    pub fn of(values: impl Hash) -> Self {
        let mut hasher = KeyHasher(XxHash3_128::new());
        (env!("CARGO_PKG_VERSION"), env!("PASSES_FINGERPRINT"), values).hash(&mut hasher);
        Self(hasher.0.finish_128())
    }

    /// A key that every version gives to this folder.
    pub fn of_folder(absolute: &Path) -> Self {
        Self(XxHash3_128::oneshot(absolute.as_os_str().as_encoded_bytes()))
    }

    fn name(self) -> String {
        format!("{:032x}", self.0)
    }
}

struct KeyHasher(XxHash3_128);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.finish_128() as u64
    }
}
