//! Opening packs, with what goes wrong as diagnostics.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use firepack::{Pack, PackFile, ReadError, SharedImageStore, Validated};

use crate::diagnostic::{Diagnostic, Errors, Kind, Result, pack_faults};

pub fn map(path: &Path) -> Result<PackFile> {
    PackFile::map(path).map_err(|error| {
        let kind = if error.kind() == ErrorKind::NotFound { Kind::NotFound } else { Kind::Io };
        Diagnostic::about(kind, path, format!("cannot read it: {error}"))
    })
}

/// Reads the tables, and does not look for shared images.
#[cfg(feature = "cli")]
pub fn open<'a>(path: &Path, file: &'a PackFile) -> Result<Pack<'a>, Errors> {
    file.plain_bytes().and_then(Pack::open).map_err(|error| read_errors(path, &error))
}

pub fn verify<'a>(path: &Path, file: &'a PackFile) -> Result<Validated<'a>, Errors> {
    verify_among(path, file, &SharedImageStore::default())
}

pub fn verify_among<'a>(path: &Path, file: &'a PackFile, store: &SharedImageStore) -> Result<Validated<'a>, Errors> {
    file.open_among(store).and_then(Pack::verify).map_err(|error| read_errors(path, &error))
}

/// A number that tells packs apart: the checksum in the header, which covers those of all sections.
pub fn fingerprint(path: &Path) -> std::io::Result<u64> {
    let mut header = [[0; 8]; 8];
    File::open(path)?.read_exact(header.as_flattened_mut())?;
    Ok(u64::from_le_bytes(header[7]))
}

fn read_errors(path: &Path, error: &ReadError) -> Errors {
    let kind = match error {
        ReadError::Invalid(faults) => return pack_faults(path, faults),
        ReadError::Truncated { .. } | ReadError::LfsPointer => Kind::Damaged,
        ReadError::OutOfMemory(_) => Kind::Limit,
        _ => Kind::Unsupported,
    };
    Diagnostic::about(kind, path, error.to_string()).into()
}
