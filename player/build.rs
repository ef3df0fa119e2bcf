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
    let mut names = glsl::VARIANTS.map(String::from).to_vec();
    for folder in ["", "marks/", "studio/", "visibility/"] {
        for entry in std::fs::read_dir(Path::new("shaders").join(folder))? {
            let name = format!("{folder}{}", entry?.file_name().display());
            names.extend([".vert", ".frag", ".comp"].iter().any(|ending| name.ends_with(ending)).then_some(name));
        }
    }
    let mut table = String::new();
    for name in names {
        let words = glsl::compile(Path::new("shaders"), &name).inspect_err(|log| eprintln!("{log}"));
        let words = words.map_err(|_| "a shader does not compile")?;
        let file = name.replace('/', "-") + ".spv";
        std::fs::write(out.join(&file), words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())?;
        table += &format!("({name:?}, include_bytes!({file:?})),\n");
    }
    std::fs::write(out.join("shaders.rs"), format!("&[{table}]"))?;
    Ok(std::fs::write(out.join("reflectance.bin"), reflectance::table(constants::REFLECTANCE_SIDE))?)
}
