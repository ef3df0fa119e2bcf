//! Finding the packs that hold a pack's shared images: beside its file, or through the caller.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{Arc, OnceLock};

use firepack::{Pack, PackFile, SharedImage, SharedImageStore};

use crate::firepack_status::*;
use crate::status::{Error, Result};
use crate::{codes, firepack_error, firepack_pack, firepack_status};

/// Opens the pack that holds a shared image, for an engine that keeps files in its own way.
///
/// `path` leads to it from the folder of the pack that is being opened, has `/` between its parts, and ends in the image's
/// hash, so equal file names mean equal images. It comes from the pack and may hold `..`. Open what it names with no
/// `open_shared`, since a shared pack has no shared images of its own. The library takes over one reference to `*pack`, so
/// hand out a pack that you keep through `firepack_retain`.
///
/// It is called on the thread that is opening, and must not throw or jump out. `error` is not null.
pub type firepack_open_shared_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        path: *const c_char,
        pack: *mut *mut firepack_pack,
        error: *mut firepack_error,
    ) -> MaybeUninit<firepack_status>,
>;

/// Remembers the shared images of open packs, so that each is read, decoded and checked once however many packs use it.
/// Any number of threads may open packs with one store at once.
pub struct firepack_store(SharedImageStore);

/// Returns a new, empty store.
#[unsafe(no_mangle)]
pub extern "C" fn firepack_create_store() -> *mut firepack_store {
    Box::into_raw(Box::new(firepack_store(SharedImageStore::default())))
}

/// Frees a store. The packs that were opened with it stay open, and keep their images. Null is ignored.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_destroy_store(store: *mut firepack_store) {
    if !store.is_null() {
        // SAFETY: it comes from `firepack_create_store`, and the caller gives it up.
        drop(unsafe { Box::from_raw(store) });
    }
}

pub(crate) fn open_beside<'a>(file: &'a PackFile, store: Option<&firepack_store>) -> Result<Pack<'a>> {
    store.map_or_else(|| file.open(), |store| file.open_among(&store.0)).map_err(|error| {
        let error = Error::from(error);
        // A missing file is reported as a bad reference. It is told from one within the pack by opening that alone.
        let is_missing = error.kind == FIREPACK_ERROR_BAD_REFERENCE && file.plain_bytes().and_then(Pack::open).is_ok();
        if is_missing { Error { kind: FIREPACK_ERROR_MISSING_SHARED_IMAGE, ..error } } else { error }
    })
}

/// The caller's `open_shared`, if there is one.
pub(crate) struct Supplier {
    open_shared: firepack_open_shared_fn,
    user: *mut c_void,
}

impl Supplier {
    /// # Safety
    /// `open_shared` can be called with `user` while this lives, and does what its type says.
    pub unsafe fn new(open_shared: firepack_open_shared_fn, user: *mut c_void) -> Self {
        Self { open_shared, user }
    }

    pub fn is_given(&self) -> bool {
        self.open_shared.is_some()
    }

    /// Gives `pack` all its shared images, and leaves the packs that hold them in `kept`.
    pub fn supply<'a>(&self, pack: &mut Pack<'a>, kept: &'a OnceLock<Vec<Arc<firepack_pack>>>) -> Result<()> {
        let wanted = pack.shared_images().to_vec();
        let found = wanted.iter().map(|shared| self.fetch(shared)).collect::<Result<Vec<_>>>()?;
        for (shared, found) in wanted.iter().zip(kept.get_or_init(|| found)) {
            let is_taken = matches!(&found.assets().images[..], [image] if pack.supply(image));
            if !is_taken || pack.unverified().assets.images[shared.image.index()].texels.is_empty() {
                let cause = "does not hold the image that this pack was cooked with; copy or cook both again";
                return Err(refusal(shared, FIREPACK_ERROR_DAMAGED, cause));
            }
        }
        Ok(())
    }

    fn fetch(&self, shared: &SharedImage) -> Result<Arc<firepack_pack>> {
        let Some(open_shared) = self.open_shared else {
            let cause = "is needed; set `open_shared`, or open the pack from its file";
            return Err(refusal(shared, FIREPACK_ERROR_MISSING_SHARED_IMAGE, cause));
        };
        let path = CString::new(&*shared.path).expect("firepack refuses a path with a zero byte");
        let (mut found, mut error) = (ptr::null_mut(), MaybeUninit::<firepack_error>::zeroed());
        // SAFETY: `new` was promised that it can be called, and a C function's result is a number.
        let status = unsafe { codes::number(open_shared(self.user, path.as_ptr(), &mut found, error.as_mut_ptr())) };
        let kind = match firepack_status::from_number(status) {
            // SAFETY: on success it hands over a reference, and every handle comes from `Arc::into_raw`.
            Some(FIREPACK_OK) if !found.is_null() => return Ok(unsafe { Arc::from_raw(found) }),
            None | Some(FIREPACK_OK | FIREPACK_ERROR_NOT_FOUND | FIREPACK_ERROR_FILE_NOT_FOUND) => {
                FIREPACK_ERROR_MISSING_SHARED_IMAGE
            }
            Some(kind) => kind,
        };
        // SAFETY: the message started as zeros, and any bytes are characters. The kind may be anything, and is not read.
        let message = unsafe { (&raw const (*error.as_ptr()).message).read() };
        let message = bytemuck::cast_slice::<_, u8>(&message).split(|&byte| byte == 0).next().unwrap_or_default();
        let separator = if message.is_empty() { "" } else { ": " };
        Err(refusal(shared, kind, &format!("was not supplied{separator}{}", String::from_utf8_lossy(message))))
    }
}

fn refusal(shared: &SharedImage, kind: firepack_status, cause: &str) -> Error {
    kind.because(format!("image {}: its shared pack {:?} {cause}", shared.image.0, shared.path))
}
