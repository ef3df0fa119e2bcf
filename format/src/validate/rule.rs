//! What the rules are written with.

use super::fault::Fault;

/// The fault has no place yet; the caller knows which item it checked.
pub type Checked = Result<(), Fault>;

/// A [`Fault`] of the named kind, with a formatted cause.
macro_rules! fault {
    ($kind:ident, $($cause:tt)+) => {
        $crate::Fault::new($crate::FaultKind::$kind, "", format!($($cause)+))
    };
}

/// Returns a fault unless the condition holds. Write conditions so that NaN fails them.
macro_rules! require {
    ($kind:ident, $condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::validate::rule::fault!($kind, $($cause)+));
        }
    };
}
pub(super) use {fault, require};

/// This has no early exit, so that it compiles to vector code.
pub fn all_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |finite, number| finite & number.is_finite())
}

pub fn in_range(noun: &str, index: usize, count: usize) -> Checked {
    require!(Reference, index < count, "it refers to {noun} {index}, and there are {count}");
    Ok(())
}

/// The tolerance allows for components that were rounded to 16 bits.
pub fn is_unit(quaternion: glam::Vec4) -> bool {
    (quaternion.length_squared() - 1.0).abs() < 1e-3
}
