//! The input is a PLY file if it starts like one, and else an STL file.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let is_ply = input.windows(3).take(8).any(|word| word == b"ply");
    fire_fuzz::import_files(&[(if is_ply { "input.ply" } else { "input.stl" }, input)]);
});
