//! Opening and verifying a pack, from a path or from memory.

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::ptr;
use std::sync::Arc;

use firepack::{Pack, PackFile, ReadError};

use crate::call::Call;
use crate::firepack_status::*;
use crate::handle::{Bytes, Memory, Opened};
use crate::shared::{Supplier, open_beside};
use crate::status::Result;
use crate::threads::Threads;
use crate::{
    firepack_bool, firepack_error, firepack_open_shared_fn, firepack_pack, firepack_status, firepack_store, pointers,
};

/// Memory that is used in place must start at a multiple of this, as what `malloc` returns does.
pub const FIREPACK_ALIGNMENT: usize = 8;

/// How to open a pack. Zero is the default of every field, so clear it all and then set what you need.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct firepack_options {
    /// Finds the packs that hold shared images. Without it they are looked for beside a file, and a pack in memory that
    /// has any is refused.
    pub open_shared: firepack_open_shared_fn,
    /// Is passed to `open_shared`.
    pub user: *mut c_void,
    /// Lets packs that are opened from files, with no `open_shared`, use one copy of each shared image.
    pub store: *const firepack_store,
    /// Puts the bytes in the library's own memory, so that what becomes of the file or of your memory does not matter.
    pub copy: firepack_bool,
    /// With 0, opening and decoding use the library's workers: one for each core, started when first needed, and never
    /// stopped. Otherwise each such call starts at most this many threads, and they have ended when it returns.
    pub max_threads: u32,
}

/// Opens the pack at `path`, plain or compressed, and checks every checksum and every rule. Close it with
/// `firepack_close`. On failure `*pack` is null. `options` may be null. On Windows, `path` is UTF-8.
///
/// The file is mapped, and so are those of its shared images. No one may change or shorten them in place until the pack is
/// closed, or the process may crash. Replacing one by renaming, as firecook does, is harmless. If in doubt, set `copy`.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_open_file(
    path: *const c_char,
    options: *const firepack_options,
    options_size: usize,
    pack: *mut *mut firepack_pack,
    error: *mut firepack_error,
) -> firepack_status {
    let load = |copy| {
        // SAFETY: the caller keeps the rules for pointers.
        let path = as_path(unsafe { pointers::text("path", path) }?)?;
        Ok(Bytes::Owned(if copy { PackFile::read(path) } else { PackFile::map(path) }?))
    };
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { open(load, true, options, options_size, pack, error) }
}

/// Opens a pack in memory, as `firepack_open_file` opens a file.
///
/// The memory is borrowed: it must stay, unchanged, until the pack is closed, and views point into it. It must start at a
/// multiple of `FIREPACK_ALIGNMENT`, or the result is `FIREPACK_ERROR_MISALIGNED`. With `copy` set it may start anywhere,
/// and can be freed as soon as this returns. A compressed pack is always decoded into the library's own memory.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers). Borrowed memory must be kept as is said above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_open_memory(
    data: *const c_void,
    data_size: usize,
    options: *const firepack_options,
    options_size: usize,
    pack: *mut *mut firepack_pack,
    error: *mut firepack_error,
) -> firepack_status {
    let load = |copy| {
        // SAFETY: the caller keeps the memory for this call, and without `copy` for as long as the pack that holds it.
        let bytes = unsafe { pointers::input("data", data.cast::<u8>(), data_size, data_size) }?;
        if copy {
            Ok(Bytes::Owned(PackFile::from_bytes(bytes)?))
        } else if data.addr().is_multiple_of(FIREPACK_ALIGNMENT) {
            Ok(Bytes::Borrowed(bytes))
        } else {
            let message =
                format!("`data` does not start at a multiple of {FIREPACK_ALIGNMENT}; align it, or set `copy`");
            Err(FIREPACK_ERROR_MISALIGNED.because(message))
        }
    };
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { open(load, false, options, options_size, pack, error) }
}

#[cfg(unix)]
fn as_path(bytes: &[u8]) -> Result<&Path> {
    Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).as_ref())
}

#[cfg(not(unix))]
fn as_path(bytes: &[u8]) -> Result<&Path> {
    str::from_utf8(bytes).map(Path::new).map_err(|_| FIREPACK_ERROR_INVALID_ARGUMENT.because("`path` is not UTF-8"))
}

/// `load` is told whether to copy.
///
/// # Safety
/// The pointers, and those in `options`, keep the rules.
unsafe fn open(
    load: impl FnOnce(bool) -> Result<Bytes>,
    has_path: bool,
    options: *const firepack_options,
    options_size: usize,
    pack: *mut *mut firepack_pack,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: our caller has promised it, for this and for the blocks below.
    unsafe { Call::new(error) }.run(|| {
        // SAFETY: see above.
        let handle = unsafe { pointers::result("pack", pack, ptr::null_mut()) }?;
        let options = match options.is_null() {
            true => firepack_options::default(),
            // SAFETY: see above. Each field is a number or a pointer that may be null.
            false => unsafe { pointers::read_growable("options", options, options_size) }?,
        };
        // SAFETY: see above.
        let (supplier, store) = unsafe { (Supplier::new(options.open_shared, options.user), options.store.as_ref()) };
        let threads = Threads(options.max_threads);

        let bytes = decodable(load(options.copy != 0)?)?;
        let opened = firepack_pack::new(bytes, threads, |memory| match &memory.bytes {
            Bytes::Owned(file) if has_path && !supplier.is_given() => {
                threads.run(|| verify(open_beside(file, store)?))?
            }
            _ => open_supplied(memory, &supplier, threads),
        })?;
        *handle = Arc::into_raw(Arc::new(opened)).cast_mut();
        Ok(())
    })
}

/// Only a `PackFile` can decode a compressed pack, so borrowed bytes that turn out to be one are copied into one.
fn decodable(bytes: Bytes) -> Result<Bytes> {
    let Bytes::Borrowed(borrowed) = bytes else { return Ok(bytes) };
    let sections = firepack::SectionTable::open(borrowed)?.sections();
    // The tag is a hint that spares a plain pack from being opened twice. `Pack::open` has the last word.
    let is_compressed = sections.iter().any(|section| section.tag == *b"ZSTD")
        && matches!(Pack::open(borrowed), Err(ReadError::Compressed));
    Ok(if is_compressed { Bytes::Owned(PackFile::from_bytes(borrowed)?) } else { bytes })
}

fn open_supplied<'a>(memory: &'a Memory, supplier: &Supplier, threads: Threads) -> Result<Opened<'a>> {
    let mut pack = threads.run(|| match &memory.bytes {
        Bytes::Owned(file) => Pack::open(file.plain_bytes()?),
        Bytes::Borrowed(bytes) => Pack::open(bytes),
    })??;
    // This stays on the caller's thread, since it runs the caller's code.
    supplier.supply(&mut pack, &memory.suppliers)?;
    threads.run(|| verify(pack))?
}

fn verify(pack: Pack<'_>) -> Result<Opened<'_>> {
    let (shared_images, format_version) = (pack.shared_images().to_vec(), pack.format_version());
    Ok(Opened { content: pack.verify()?, shared_images, format_version })
}
