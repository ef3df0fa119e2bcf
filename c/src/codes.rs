//! Pairs `firepack`'s enums with C's, by name, so that the numbers on either side are free of each other.

use std::mem::MaybeUninit;

use crate::firepack_status::FIREPACK_ERROR_OUT_OF_RANGE;
use crate::status::Result;

/// An enum of `firepack` that has a code in C for each variant.
pub trait Coded: Sized {
    type Code;

    fn code(self) -> Result<Self::Code>;

    fn from_number(number: u32) -> Option<Self>;

    /// # Safety
    /// As for [`number`].
    unsafe fn from_code(noun: &str, code: MaybeUninit<Self::Code>) -> Result<Self> {
        // SAFETY: our caller has promised the same.
        let number = unsafe { number(code) };
        Self::from_number(number).ok_or_else(|| unknown(noun, number))
    }
}

/// C can pass any number for an enum, and a Rust enum must never hold an unlisted one. So a code arrives as a
/// `MaybeUninit`, which the header shows as the enum itself.
///
/// # Safety
/// `code` holds a number.
pub unsafe fn number<Code>(code: MaybeUninit<Code>) -> u32 {
    const { assert!(size_of::<Code>() == size_of::<u32>()) };
    // SAFETY: it has four bytes, and our caller has promised that they are initialised.
    unsafe { code.as_ptr().cast::<u32>().read_unaligned() }
}

pub fn unknown(noun: &str, number: u32) -> crate::status::Error {
    FIREPACK_ERROR_OUT_OF_RANGE.because(format!("{number} is not the code of a {noun} in this release"))
}

macro_rules! coded {
    ($rust:ident => $c:ident: $($variant:ident)+) => {
        impl $crate::codes::Coded for firepack::$rust {
            type Code = $c;

            fn code(self) -> $crate::status::Result<$c> {
                #[allow(unreachable_patterns, reason = "only some of these enums can grow")]
                match self {
                    $(Self::$variant => Ok($c::$variant),)+
                    other => Err($crate::status::Error::no_code(other)),
                }
            }

            fn from_number(number: u32) -> Option<Self> {
                $(if number == $c::$variant as u32 {
                    return Some(Self::$variant);
                })+
                None
            }
        }
    };
}
pub(crate) use coded;

#[cfg(test)]
mod tests {
    use firepack::*;

    use super::*;

    #[test]
    fn every_variant_has_a_code_of_its_own() {
        macro_rules! check {
            ($($rust:ident)+) => {$(
                for &variant in $rust::ALL {
                    assert_eq!($rust::from_number(variant.code().unwrap() as u32), Some(variant));
                }
            )+};
        }
        check!(AlphaMode Channel CollisionShape Filter ImageFormat ImageShape Interpolation LookStyle);
        check!(Parameter Shading TextureSlot Topology Wrap);
    }

    #[test]
    fn the_counts_end_the_codes() {
        assert!(Parameter::ALL.iter().map(|it| it.code().unwrap() as u32).eq(0..crate::FIREPACK_PARAMETER_COUNT));
        assert!(TextureSlot::ALL.iter().map(|it| it.code().unwrap() as u32).eq(0..crate::FIREPACK_SLOT_COUNT));
    }
}
