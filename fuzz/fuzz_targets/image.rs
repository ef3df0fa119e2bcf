//! The input is a texture's file in any format, or an OpenEXR sky.

#![no_main]

// Larger images are within the limits too, and would only slow the search.
libfuzzer_sys::fuzz_target!(|input: &[u8]| firecook::fuzzing::check_image(input, 1 << 18));
