//! Comparing, relating and storing paths.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The path from the root of the file system, without `.` and `..`, and with links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// What paths that differ only in letter case have in common. Bytes that are not UTF-8 have no case, and stay as they are.
pub fn caseless(path: &Path) -> Vec<u8> {
    let mut key = Vec::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        key.extend_from_slice(chunk.valid().to_lowercase().as_bytes());
        key.extend_from_slice(chunk.invalid());
    }
    key
}

/// The way from `folder` to `path`. It is absolute only where they are on different drives.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let (path, folder) = (absolute(path), absolute(folder));
    let shared = folder.ancestors().enumerate().find_map(|(ups, above)| Some((ups, path.strip_prefix(above).ok()?)));
    match shared {
        Some((ups, rest)) => std::iter::repeat_n(Component::ParentDir, ups).chain(rest.components()).collect(),
        None => path,
    }
}

/// A relative path as text, with `/` between its parts on every system.
pub fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A path in JSON: text where it is Unicode, and otherwise the system's own bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Text(String),
    Raw(OsString),
}

impl StoredPath {
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        path.to_str().map_or_else(|| Self::Raw(path.into()), |text| Self::Text(text.to_owned()))
    }

    pub fn as_path(&self) -> &Path {
        match self {
            Self::Text(text) => Path::new(text),
            Self::Raw(raw) => Path::new(raw),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_between_two_paths_goes_through_what_they_share() {
        let ways = [("art/a.glb", "out/pc"), ("art/x/a.glb", "./art"), ("art", "art/x/..")];
        let ways = ways.map(|(path, folder)| slashed(&relative(Path::new(path), Path::new(folder))));
        assert_eq!(ways, ["../../art/a.glb", "x/a.glb", ""]);
    }
}
