//! Checks the pointers that C passes, as far as they can be checked, and makes those that C is given.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use bytemuck::{Pod, cast_slice};

use crate::firepack_status::*;
use crate::first_sizes::Growing;
use crate::status::{Error, Result};

/// No struct will grow beyond this, so a larger size is a mistake, and is not written over.
const MAX_STRUCT_BYTES: usize = 4096;

#[cold]
fn invalid(name: &str, cause: &str) -> Error {
    FIREPACK_ERROR_INVALID_ARGUMENT.because(format!("`{name}` {cause}"))
}

fn check<T>(name: &str, pointer: *const T) -> Result<()> {
    match pointer {
        _ if pointer.is_null() => Err(invalid(name, "is null")),
        _ if !pointer.is_aligned() => Err(invalid(name, "is not aligned for its type")),
        _ => Ok(()),
    }
}

/// Returns where an array that has `count` elements starts, if it has the `needed` ones. An empty one may be null.
fn check_array<T>(name: &str, start: *const T, count: usize, needed: usize) -> Result<*const T> {
    if count > 0 {
        check(name, start)?;
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(invalid(name, "is said to be larger than memory"));
    }
    if count < needed {
        return Err(
            FIREPACK_ERROR_ARRAY_TOO_SHORT.because(format!("`{name}` has {count} elements, and needs {needed}"))
        );
    }
    Ok(if count == 0 { ptr::dangling() } else { start })
}

fn check_size<T: Growing>(name: &str, size: usize, multiple: usize) -> Result<()> {
    if size < T::FIRST_SIZE || size > MAX_STRUCT_BYTES || !size.is_multiple_of(multiple) {
        return Err(invalid(name, &format!("cannot have a size of {size}; pass its sizeof")));
    }
    Ok(())
}

/// # Safety
/// `pointer` is null, or points to a `T` that stays for `'a`.
pub unsafe fn reference<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: it is aligned and not null, and our caller has promised the rest.
    check(name, pointer).map(|()| unsafe { &*pointer })
}

/// The place for one result, which holds `on_failure` until it is given another value.
///
/// # Safety
/// `pointer` is null, or points to room for a `T` that nothing else uses for `'a`.
pub unsafe fn result<'a, T>(name: &str, pointer: *mut T, on_failure: T) -> Result<&'a mut T> {
    // SAFETY: it is aligned and not null, and our caller has promised the rest.
    check(name, pointer).map(|()| unsafe { &mut *pointer.cast::<MaybeUninit<T>>() }.write(on_failure))
}

/// # Safety
/// `start` is null, or points to text that ends in a zero byte and stays for `'a`.
pub unsafe fn text<'a>(name: &str, start: *const c_char) -> Result<&'a [u8]> {
    // SAFETY: it is not null, and our caller has promised the rest.
    check(name, start).map(|()| unsafe { CStr::from_ptr(start) }.to_bytes())
}

/// The first `needed` of `count` elements.
///
/// # Safety
/// `start` is null, or points to `count` elements that do not change for `'a`.
pub unsafe fn input<'a, T: Pod>(name: &str, start: *const T, count: usize, needed: usize) -> Result<&'a [T]> {
    // SAFETY: it is aligned, not null and long enough, and any bytes are a `T`.
    check_array(name, start, count, needed).map(|start| unsafe { slice::from_raw_parts(start, needed) })
}

/// An array of the caller's that a call writes. It may not have been initialised.
pub struct Output<T> {
    name: &'static str,
    start: *mut T,
    count: usize,
}

impl<T: Pod> Output<T> {
    /// # Safety
    /// `start` is null, or points to room for `count` elements that nothing else uses while this lives.
    pub unsafe fn new(name: &'static str, start: *mut T, count: usize) -> Self {
        Self { name, start, count }
    }

    pub fn is_absent(&self) -> bool {
        self.start.is_null() && self.count == 0
    }

    /// The first `needed` elements, as they are.
    pub fn places(&mut self, needed: usize) -> Result<&mut [MaybeUninit<T>]> {
        let start = check_array(self.name, self.start, self.count, needed)?;
        // SAFETY: it is aligned, not null and long enough, and `new` was promised the rest.
        Ok(unsafe { slice::from_raw_parts_mut(start.cast_mut().cast(), needed) })
    }

    /// The first `needed` elements, set to zero.
    pub fn zeroed(&mut self, needed: usize) -> Result<&mut [T]> {
        Ok(zeroed(self.places(needed)?))
    }

    pub fn copy_from(&mut self, values: &[T]) -> Result<()> {
        self.places(values.len())?.write_copy_of_slice(values);
        Ok(())
    }

    pub fn fill_from(&mut self, values: impl ExactSizeIterator<Item = T>) -> Result<()> {
        fill(self.places(values.len())?, values);
        Ok(())
    }
}

pub fn fill<T>(places: &mut [MaybeUninit<T>], values: impl Iterator<Item = T>) {
    for (place, value) in places.iter_mut().zip(values) {
        place.write(value);
    }
}

pub fn zeroed<T: Pod>(places: &mut [MaybeUninit<T>]) -> &mut [T] {
    places.fill(MaybeUninit::new(T::zeroed()));
    // SAFETY: every element has just been written.
    unsafe { places.assume_init_mut() }
}

/// A struct of the caller's, whose header may have given it fewer fields than `T` has, or more.
pub struct Growable<T> {
    start: *mut T,
    size: usize,
}

impl<T: Copy + Growing> Growable<T> {
    /// Clears the struct, which is what a failure leaves, and what fields that `T` lacks keep.
    ///
    /// # Safety
    /// `start` is null, or points to `size` bytes that nothing else uses while this lives.
    pub unsafe fn cleared(start: *mut T, size: usize) -> Result<Self> {
        // An older struct may be less aligned than `T`, so it is only ever treated as bytes.
        check("out", start.cast::<u8>())?;
        check_size::<T>("out", size, size_of::<u32>())?;
        // SAFETY: it is not null, and our caller has promised the rest.
        unsafe { start.cast::<u8>().write_bytes(0, size) };
        Ok(Self { start, size })
    }

    pub fn write(self, value: T) {
        // SAFETY: both have at least this many bytes, and `value` is ours alone.
        unsafe {
            self.start.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), self.size.min(size_of::<T>()))
        }
    }
}

/// Reads a struct of the caller's. Fields that it lacks are zero, and those that `T` lacks must be.
///
/// # Safety
/// `start` is null, or points to `size` bytes. Zero is a value of each field of `T`, and the caller's fields hold values.
pub unsafe fn read_growable<T: Growing>(name: &str, start: *const T, size: usize) -> Result<T> {
    check(name, start.cast::<u8>())?;
    // These structs start with pointers, and no size may cut one in two.
    check_size::<T>(name, size, size_of::<usize>())?;
    let (known, mut value) = (size.min(size_of::<T>()), MaybeUninit::<T>::zeroed());
    // SAFETY: these are the last of the `size` bytes, and no struct has padding.
    let later = unsafe { slice::from_raw_parts(start.cast::<u8>().add(known), size - known) };
    if later.iter().any(|&byte| byte != 0) {
        let message = format!("`{name}` sets a field that this release does not know; update the library");
        return Err(FIREPACK_ERROR_UNSUPPORTED.because(message));
    }
    // SAFETY: both have `known` bytes, and each field is then the caller's or zero.
    unsafe {
        value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(start.cast(), known);
        Ok(value.assume_init())
    }
}

/// Where a pack's array starts, as C's type for its elements. An empty one is null, so that C can test for it.
pub fn view<From: Pod, To: Pod>(items: &[From]) -> *const To {
    if items.is_empty() { ptr::null() } else { cast_slice::<From, To>(items).as_ptr() }
}
