//! Makes the samples in `assets/`, or in the folder given as the one argument.

mod cube;
mod document;
mod level;
mod paint;
mod shape;
mod showcase;
mod studio;
mod take;
mod tentacle;
mod warden;

use std::path::{Path, PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Maker = fn(&Path) -> Result;

fn main() -> Result {
    let assets =
        std::env::args_os().nth(1).map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), PathBuf::from);
    let samples: [(&str, Maker); 6] = [
        ("AnimatedCube", cube::make),
        ("Tentacle", tentacle::make),
        ("Showcase", showcase::make),
        ("Warden", warden::make),
        ("Level", level::make),
        ("Studio", studio::make),
    ];
    for (name, make) in samples {
        let folder = assets.join(name);
        std::fs::create_dir_all(&folder)?;
        make(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    Ok(())
}
