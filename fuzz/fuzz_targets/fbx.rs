//! The input is an FBX file, in text or in binary.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| fire_fuzz::import_files(&[("input.fbx", input)]));
