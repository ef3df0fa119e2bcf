//! The input is a `.gltf` or a `.glb`; or JSON, a zero byte and a buffer, which are wrapped as a GLB so that the
//! fuzzer can change their lengths.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match input.iter().position(|&byte| byte == 0).filter(|_| input.starts_with(b"{\"")) {
        Some(end) => fire_fuzz::import_files(&[("input.glb", &glb(&input[..end], &input[end + 1..]))]),
        None => fire_fuzz::import_files(&[("input.glb", input)]),
    }
});

fn glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let total = word(28 + json.len() + binary.len());
    [b"glTF", &word(2)[..], &total, &word(json.len()), b"JSON", json, &word(binary.len()), b"BIN\0", binary].concat()
}
