//! The input is a texture's file, in any format.

#![no_main]

use fire_fuzz::picture::{decode, measure};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Larger ones are within the limits too, and would only slow the search.
    let Some(size) = measure(input).ok().filter(|&[width, height]| width * height <= 1 << 18) else { return };
    if let Ok(decoded) = decode(input) {
        assert_eq!((decoded.size, decoded.bytes.len()), (size, (size[0] * size[1]) as usize * decoded.channels));
    }
});
