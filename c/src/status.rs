//! Errors, as a kind and a message.

use std::ffi::c_char;
use std::io;

use firepack::{FaultKind, ReadError};

use self::firepack_status::*;

/// What became of a call.
/// cbindgen:rename-all=None
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_status {
    /// It succeeded.
    FIREPACK_OK = 0,
    /// A pointer is null or misaligned, a size is not that of a struct, or a number is not finite.
    FIREPACK_ERROR_INVALID_ARGUMENT = 1,
    /// An id, an index or a code names nothing.
    FIREPACK_ERROR_OUT_OF_RANGE = 2,
    /// An array has too few elements. The message says how many it needs.
    FIREPACK_ERROR_ARRAY_TOO_SHORT = 3,
    /// The pack has no such item.
    FIREPACK_ERROR_NOT_FOUND = 4,
    /// Memory that is to be used in place does not start at a multiple of `FIREPACK_ALIGNMENT`.
    FIREPACK_ERROR_MISALIGNED = 5,
    /// There is no file at the path.
    FIREPACK_ERROR_FILE_NOT_FOUND = 6,
    /// The file cannot be read.
    FIREPACK_ERROR_IO = 7,
    /// There is no room for the pack, or for the threads that `max_threads` asks for.
    FIREPACK_ERROR_OUT_OF_MEMORY = 8,
    /// The bytes do not start as a pack does.
    FIREPACK_ERROR_NOT_A_PACK = 9,
    /// The bytes are the text that Git LFS leaves in place of a file.
    FIREPACK_ERROR_LFS_POINTER = 10,
    /// The pack ends early. Copying it again may help.
    FIREPACK_ERROR_TRUNCATED = 11,
    /// The bytes are not those that were written. Copying the pack again may help.
    FIREPACK_ERROR_DAMAGED = 12,
    /// The pack, or an option, needs a later release of this library.
    FIREPACK_ERROR_UNSUPPORTED = 13,
    /// The pack that holds one of this pack's shared images cannot be found or read.
    FIREPACK_ERROR_MISSING_SHARED_IMAGE = 14,
    /// The header or a section is not laid out as the format says. This and the next five are the writer's fault.
    FIREPACK_ERROR_MALFORMED = 15,
    /// An id or an index in the pack refers to something that does not exist.
    FIREPACK_ERROR_BAD_REFERENCE = 16,
    /// Two counts or sizes in the pack that must agree do not.
    FIREPACK_ERROR_BAD_COUNT = 17,
    /// Items in the pack that must come in order, or only once, do not.
    FIREPACK_ERROR_BAD_ORDER = 18,
    /// A value in the pack is not one that its field allows.
    FIREPACK_ERROR_BAD_VALUE = 19,
    /// The pack has more of something than the format allows.
    FIREPACK_ERROR_OVER_LIMIT = 20,
    /// This library has a bug, or cannot start its workers. The call did not finish, and the process can go on.
    FIREPACK_ERROR_INTERNAL = 21,
}

const NAMES: [(firepack_status, &std::ffi::CStr); 22] = [
    (FIREPACK_OK, c"ok"),
    (FIREPACK_ERROR_INVALID_ARGUMENT, c"invalid-argument"),
    (FIREPACK_ERROR_OUT_OF_RANGE, c"out-of-range"),
    (FIREPACK_ERROR_ARRAY_TOO_SHORT, c"array-too-short"),
    (FIREPACK_ERROR_NOT_FOUND, c"not-found"),
    (FIREPACK_ERROR_MISALIGNED, c"misaligned"),
    (FIREPACK_ERROR_FILE_NOT_FOUND, c"file-not-found"),
    (FIREPACK_ERROR_IO, c"io"),
    (FIREPACK_ERROR_OUT_OF_MEMORY, c"out-of-memory"),
    (FIREPACK_ERROR_NOT_A_PACK, c"not-a-pack"),
    (FIREPACK_ERROR_LFS_POINTER, c"lfs-pointer"),
    (FIREPACK_ERROR_TRUNCATED, c"truncated"),
    (FIREPACK_ERROR_DAMAGED, c"damaged"),
    (FIREPACK_ERROR_UNSUPPORTED, c"unsupported"),
    (FIREPACK_ERROR_MISSING_SHARED_IMAGE, c"missing-shared-image"),
    (FIREPACK_ERROR_MALFORMED, c"malformed"),
    (FIREPACK_ERROR_BAD_REFERENCE, c"bad-reference"),
    (FIREPACK_ERROR_BAD_COUNT, c"bad-count"),
    (FIREPACK_ERROR_BAD_ORDER, c"bad-order"),
    (FIREPACK_ERROR_BAD_VALUE, c"bad-value"),
    (FIREPACK_ERROR_OVER_LIMIT, c"over-limit"),
    (FIREPACK_ERROR_INTERNAL, c"internal"),
];

impl firepack_status {
    pub(crate) fn from_number(number: u32) -> Option<Self> {
        NAMES.iter().map(|(status, _)| *status).find(|status| *status as u32 == number)
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }
}

/// Why a call failed. It needs no freeing, and its layout never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct firepack_error {
    /// What the call returned.
    pub kind: firepack_status,
    /// One line of UTF-8 with no control characters, which ends in a zero byte. It leaves the file's name to you, and its
    /// wording may change. It is empty after a success.
    pub message: [c_char; 1020],
}

/// Returns the library's version, in the form of `FIREPACK_VERSION`. It may be later than the header's.
#[unsafe(no_mangle)]
pub extern "C" fn firepack_version() -> u32 {
    const fn number(text: &str) -> u32 {
        match u32::from_str_radix(text, 10) {
            Ok(number) => number,
            Err(_) => panic!("a part of the version is not a number"),
        }
    }
    const {
        number(env!("CARGO_PKG_VERSION_MAJOR")) * 1_000_000
            + number(env!("CARGO_PKG_VERSION_MINOR")) * 1_000
            + number(env!("CARGO_PKG_VERSION_PATCH"))
    }
}

/// Returns the name of a `firepack_status`, such as "damaged", or "unknown". The text is static and never changes.
#[unsafe(no_mangle)]
pub extern "C" fn firepack_status_name(status: u32) -> *const c_char {
    NAMES.iter().find(|(known, _)| *known as u32 == status).map_or(c"unknown", |(_, name)| name).as_ptr()
}

#[derive(Debug)]
pub(crate) struct Error {
    pub kind: firepack_status,
    pub message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// For something that `firepack` has gained and this crate has not. The tests look for all such things.
    pub fn no_code(what: impl std::fmt::Debug) -> Self {
        FIREPACK_ERROR_INTERNAL.because(format!("{what:?} has no code in the C API"))
    }

    pub fn to_c(&self) -> firepack_error {
        const CUT: &str = "...";
        let mut error = firepack_error { kind: self.kind, message: [0; _] };
        let mut text = String::new();
        for character in self.message.chars() {
            if character.is_control() { text.extend(character.escape_default()) } else { text.push(character) }
        }
        let room = error.message.len() - 1;
        if text.len() > room {
            text.truncate(text.floor_char_boundary(room - CUT.len()));
            text.push_str(CUT);
        }
        error.message[..text.len()].copy_from_slice(bytemuck::cast_slice(text.as_bytes()));
        error
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::NotFound => FIREPACK_ERROR_FILE_NOT_FOUND,
            io::ErrorKind::OutOfMemory => FIREPACK_ERROR_OUT_OF_MEMORY,
            _ => FIREPACK_ERROR_IO,
        };
        kind.because(error.to_string())
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        let kind = match &error {
            ReadError::NotAPack => FIREPACK_ERROR_NOT_A_PACK,
            ReadError::LfsPointer => FIREPACK_ERROR_LFS_POINTER,
            ReadError::Truncated { .. } => FIREPACK_ERROR_TRUNCATED,
            ReadError::LaterVersion(_) | ReadError::UnknownSection { .. } => FIREPACK_ERROR_UNSUPPORTED,
            ReadError::OutOfMemory(_) => FIREPACK_ERROR_OUT_OF_MEMORY,
            // Every pack is decoded before it is opened, so this one was compressed twice.
            ReadError::Compressed => return FIREPACK_ERROR_MALFORMED.because("a compressed pack holds another one"),
            // Damage explains any other fault, and is the one that a program can do something about.
            ReadError::Invalid(faults) => {
                let fault = faults.iter().find(|fault| fault.kind == FaultKind::Damaged).or(faults.first());
                match fault.map(|fault| fault.kind) {
                    Some(FaultKind::Damaged) => FIREPACK_ERROR_DAMAGED,
                    Some(FaultKind::Reference) => FIREPACK_ERROR_BAD_REFERENCE,
                    Some(FaultKind::Count) => FIREPACK_ERROR_BAD_COUNT,
                    Some(FaultKind::Order) => FIREPACK_ERROR_BAD_ORDER,
                    Some(FaultKind::Value) => FIREPACK_ERROR_BAD_VALUE,
                    Some(FaultKind::Limit) => FIREPACK_ERROR_OVER_LIMIT,
                    _ => FIREPACK_ERROR_MALFORMED,
                }
            }
            _ => FIREPACK_ERROR_MALFORMED,
        };
        kind.because(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_c_sees(message: &str) -> String {
        let error = FIREPACK_ERROR_IO.because(message).to_c();
        let text = std::ffi::CStr::from_bytes_until_nul(bytemuck::cast_slice(&error.message)).unwrap();
        text.to_str().unwrap().to_owned()
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        assert_eq!(as_c_sees(&"a".repeat(1019)), "a".repeat(1019));
        assert_eq!(as_c_sees(&"♻".repeat(340)), "♻".repeat(338) + "...");
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(as_c_sees("a\0b\n\x1b\u{9b}é"), r"a\u{0}b\n\u{1b}\u{9b}é");
    }
}
