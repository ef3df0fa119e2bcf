//! The input is a scene file, an OBJ and an MTL, with a form feed between them.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(3, |&byte| byte == b'\x0c');
    let files = ["input.scene", "input.obj", "input.mtl"].map(|name| (name, parts.next().unwrap_or_default()));
    fire_fuzz::import_files(&files);
});
