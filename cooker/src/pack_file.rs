//! Opening packs, with what goes wrong as diagnostics.

use std::io::ErrorKind;
use std::path::Path;

use firepack::{Pack, PackFile, ReadError, Validated};

use crate::diagnostic::{Diagnostic, Errors, Kind, Result, pack_faults};

pub fn map(path: &Path) -> Result<PackFile> {
    PackFile::map(path).map_err(|error| {
        let kind = if error.kind() == ErrorKind::NotFound { Kind::NotFound } else { Kind::Io };
        Diagnostic::about(kind, path, format!("cannot read it: {error}"))
    })
}

pub fn open<'a>(path: &Path, file: &'a PackFile) -> Result<Pack<'a>, Errors> {
    Pack::open(file.bytes()).map_err(|error| read_errors(path, &error))
}

pub fn verify<'a>(path: &Path, file: &'a PackFile) -> Result<Validated<'a>, Errors> {
    open(path, file)?.verify().map_err(|error| read_errors(path, &error))
}

fn read_errors(path: &Path, error: &ReadError) -> Errors {
    let kind = match error {
        ReadError::Invalid(faults) => return pack_faults(path, faults),
        ReadError::Truncated { .. } | ReadError::LfsPointer => Kind::Damaged,
        _ => Kind::Unsupported,
    };
    Diagnostic::about(kind, path, error.to_string()).into()
}
