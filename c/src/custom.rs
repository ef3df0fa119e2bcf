//! Data that an engine keeps in a pack beside the scene.

use std::ffi::{c_char, c_void};

use crate::call::{Getter, Query, item};
use crate::firepack_status::FIREPACK_ERROR_NOT_FOUND;
use crate::{FIREPACK_NONE, firepack_error, firepack_pack, firepack_status, pointers};

/// An engine's own section, such as a navigation mesh. Its checksum has been verified, and its meaning is yours to check.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_custom_section {
    /// Its bytes. They start at a multiple of 64, except in borrowed memory, where they are as aligned as that is.
    pub data: *const c_void,
    /// The length of `data`, which is never 0.
    pub byte_count: usize,
    /// A lower-case letter, then three letters or digits, and then zero bytes.
    pub tag: [c_char; 8],
    /// Tells apart the sections that have one tag.
    pub index: u32,
    /// The version of the engine's own layout.
    pub version: u32,
}

/// Describes a custom section.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_get_custom_section(
    pack: *const firepack_pack,
    custom_section: usize,
    out: *mut firepack_custom_section,
    size: usize,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Getter::new(pack, out, size, error) }.fill(|pack| {
        let section = item("custom section", &pack.content().custom_sections, custom_section)?;
        Ok(firepack_custom_section {
            data: section.bytes.as_ptr().cast(),
            byte_count: section.bytes.len(),
            tag: bytemuck::cast([section.tag, [0; 4]]),
            index: section.index,
            version: section.version.into(),
        })
    })
}

/// Finds the custom section that has a tag, such as "navm", an index and a version.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_find_custom_section(
    pack: *const firepack_pack,
    tag: *const c_char,
    index: u32,
    version: u32,
    out: *mut u32,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Query::new(pack, out, FIREPACK_NONE, error) }.answer(|pack| {
        // SAFETY: the caller keeps the rules for pointers.
        let tag = unsafe { pointers::text("tag", tag) }?;
        let mut sections = (0..).zip(&pack.content().custom_sections);
        let found = sections.find(|(_, it)| (&it.tag[..], it.index, it.version.into()) == (tag, index, version));
        found.map(|(id, _)| id).ok_or_else(|| {
            let message =
                format!("there is no section {} with index {index} and version {version}", tag.escape_ascii());
            FIREPACK_ERROR_NOT_FOUND.because(message)
        })
    })
}
