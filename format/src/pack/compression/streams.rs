//! The byte strings that filters make, and numbers of varying length.

use crate::pack::payload::Decoded;

pub const TOO_SHORT: &str = "a stream ends early";

/// What is left to read of one stream.
#[derive(Clone, Copy)]
pub struct Stream<'a>(pub &'a [u8]);

impl<'a> Stream<'a> {
    pub fn take(&mut self, len: usize) -> Decoded<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(|| TOO_SHORT.into())
    }

    #[inline]
    pub fn byte(&mut self) -> Decoded<u8> {
        self.0.split_off_first().copied().ok_or_else(|| TOO_SHORT.into())
    }

    /// Reads seven bits from each byte, lowest first, until one whose top bit is clear.
    #[inline]
    pub fn number(&mut self) -> Decoded<u32> {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.byte()?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte < if shift < 28 { 0x80 } else { 0x10 } {
                return Ok(number);
            }
        }
        Err("a number has more than 32 bits".into())
    }

    /// Reads a length, and then a stream of that length.
    pub fn stream(&mut self) -> Decoded<Self> {
        let len = self.number()?;
        self.take(len as usize).map(Stream)
    }

    /// Like [`Self::stream`], for one whose length is known.
    pub fn stream_of(&mut self, len: usize) -> Decoded<&'a [u8]> {
        Some(self.stream()?.0).filter(|bytes| bytes.len() == len).ok_or_else(|| "a stream has the wrong length".into())
    }
}

pub fn push_number(out: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Takes a difference of `bits` bits to 0, 1, 2, 3 for 0, -1, 1, -2, so that small ones have high bytes of zero.
#[inline]
pub fn zigzag(difference: u32, bits: u32) -> u32 {
    let signed = (difference << (32 - bits)).cast_signed() >> (32 - bits);
    ((signed << 1) ^ (signed >> 31)).cast_unsigned()
}

#[inline]
pub fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}
