//! Compiles the shaders and works out the reflectance table, so that the program does neither when it starts.

#[allow(dead_code, reason = "only the list of them is needed here")]
#[path = "src/constants.rs"]
mod constants;
#[path = "src/render/glsl.rs"]
mod glsl;
#[path = "build/reflectance.rs"]
mod reflectance;

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    for entry in std::fs::read_dir("shaders")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if [".vert", ".frag", ".comp"].iter().any(|ending| name.ends_with(ending)) {
            let words = glsl::compile(Path::new("shaders"), &name).inspect_err(|log| eprintln!("{log}"));
            let bytes: Vec<u8> =
                words.map_err(|_| "a shader does not compile")?.iter().flat_map(|word| word.to_le_bytes()).collect();
            std::fs::write(out.join(format!("{name}.spv")), bytes)?;
        }
    }
    Ok(std::fs::write(out.join("reflectance.bin"), reflectance::table(constants::REFLECTANCE_SIDE))?)
}
