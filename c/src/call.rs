//! The boundary that every fallible call crosses. It stops panics, and turns a `Result` into what C expects.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::firepack_status::*;
use crate::first_sizes::Growing;
use crate::pointers::{self, Growable};
use crate::status::Result;
use crate::{firepack_error, firepack_pack, firepack_status};

/// One call from C, with the place for its error.
pub struct Call {
    error: *mut firepack_error,
}

impl Call {
    /// # Safety
    /// `error` is null, or can be written until the call has run.
    pub unsafe fn new(error: *mut firepack_error) -> Self {
        Self { error }
    }

    pub fn run(self, work: impl FnOnce() -> Result<()>) -> firepack_status {
        // A pack never changes once it is open, so a panic cannot leave one half changed.
        let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(FIREPACK_ERROR_INTERNAL.because(format!("firepack panicked: {}", text.unwrap_or("no cause is given"))))
        });
        if !self.error.is_null() {
            match &result {
                // SAFETY: `new` was promised that it can be written.
                Err(error) => unsafe { self.error.write_unaligned(error.to_c()) },
                // SAFETY: as above. Success is the hot path, so only the kind and the first character are cleared.
                Ok(()) => unsafe { self.error.cast::<u8>().write_bytes(0, size_of::<firepack_status>() + 1) },
            }
        }
        result.map_or_else(|error| error.kind, |()| FIREPACK_OK)
    }
}

/// A call that reads a pack.
pub struct PackCall {
    call: Call,
    pack: *const firepack_pack,
}

impl PackCall {
    /// # Safety
    /// The pointers keep [the rules](crate#the-rules-for-pointers) until the call has run.
    pub unsafe fn new(pack: *const firepack_pack, error: *mut firepack_error) -> Self {
        Self { call: Call { error }, pack }
    }

    pub fn run(self, work: impl FnOnce(&firepack_pack) -> Result<()>) -> firepack_status {
        // SAFETY: `new` was promised that it is null or an open pack.
        self.call.run(|| work(unsafe { pointers::reference("pack", self.pack) }?))
    }
}

/// A call that describes a part of a pack in a struct of the caller's, which may be older or newer than `T`.
pub struct Getter<T> {
    call: PackCall,
    out: Result<Growable<T>>,
}

impl<T: Copy + Growing> Getter<T> {
    /// # Safety
    /// The pointers keep [the rules](crate#the-rules-for-pointers) until the call has run.
    pub unsafe fn new(pack: *const firepack_pack, out: *mut T, size: usize, error: *mut firepack_error) -> Self {
        // SAFETY: our caller has promised what these two ask.
        unsafe { Self { call: PackCall::new(pack, error), out: Growable::cleared(out, size) } }
    }

    pub fn fill(self, describe: impl FnOnce(&firepack_pack) -> Result<T>) -> firepack_status {
        self.call.run(|pack| {
            self.out?.write(describe(pack)?);
            Ok(())
        })
    }
}

/// A call whose answer is one number, which is `on_failure` whatever goes wrong.
pub struct Query<'a, T> {
    call: PackCall,
    out: Result<&'a mut T>,
}

impl<T> Query<'_, T> {
    /// # Safety
    /// The pointers keep [the rules](crate#the-rules-for-pointers) until the call has run.
    pub unsafe fn new(pack: *const firepack_pack, out: *mut T, on_failure: T, error: *mut firepack_error) -> Self {
        // SAFETY: our caller has promised what these two ask.
        unsafe { Self { call: PackCall::new(pack, error), out: pointers::result("out", out, on_failure) } }
    }

    pub fn answer(self, work: impl FnOnce(&firepack_pack) -> Result<T>) -> firepack_status {
        self.call.run(|pack| {
            let out = self.out?;
            *out = work(pack)?;
            Ok(())
        })
    }
}

/// Looks up an id or an index that came from C.
pub fn item<'a, T>(noun: &str, items: &'a [T], index: usize) -> Result<&'a T> {
    items.get(index).ok_or_else(|| out_of_range(noun, index, items.len()))
}

#[cold]
pub fn out_of_range(noun: &str, index: usize, count: usize) -> crate::status::Error {
    FIREPACK_ERROR_OUT_OF_RANGE.because(format!("{noun} {index} does not exist; the count is {count}"))
}

pub fn finite<T: Copy + Into<f64>>(name: &str, number: T) -> Result<T> {
    match number.into() {
        wide if wide.is_finite() => Ok(number),
        wide => Err(FIREPACK_ERROR_INVALID_ARGUMENT.because(format!("`{name}` is {wide}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let mut error = FIREPACK_OK.because("").to_c();
        // SAFETY: `error` outlives the call.
        let status = unsafe { Call::new(&mut error) }.run(|| panic!("{} went wrong", error.kind as u32));
        assert_eq!((status, error.kind), (FIREPACK_ERROR_INTERNAL, FIREPACK_ERROR_INTERNAL));
        assert!(bytemuck::cast_slice::<_, u8>(&error.message).starts_with(b"firepack panicked: 0 went wrong\0"));
    }
}
