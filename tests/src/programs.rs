//! Running firecook and fireplay in a folder of their own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::RgbImage;
use tempfile::TempDir;

pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// Of the programs, or with `examples/` in front, of an example.
pub fn built_path(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name)
}

pub struct Workshop(TempDir);

impl Default for Workshop {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl Workshop {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `line` is the program and its arguments, split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(built_path(words.next().unwrap()));
        command.args(words).current_dir(self.0.path());
        command.env("FIRECOOK_CACHE", self.path("cook-cache")).env("FIREPLAY_CACHE", self.path("play-cache"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("RUST_LOG");
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().expect("both programs are built by `cargo test --workspace`")
    }

    /// Returns its standard output.
    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json"))).unwrap()
    }

    /// Cooks one of the project's samples, such as `Tentacle/Tentacle.gltf`.
    pub fn cook(&self, sample: &str, pack: &str, options: &str) {
        let output = self
            .command(&format!("firecook -o {pack} {options}"))
            .arg(project_path("assets").join(sample))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// A small screenshot, drawn under the validation layer.
    #[track_caller]
    pub fn screenshot(&self, arguments: &str) -> RgbImage {
        self.succeed(&format!("fireplay {arguments} --screenshot shot.png --size 160x120 --validation"));
        image::open(self.path("shot.png")).unwrap().into_rgb8()
    }
}

#[track_caller]
pub fn assert_fails(output: &Output, status: i32, words: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// The share of pixels that are further apart than rounding explains.
pub fn share_differing(first: &RgbImage, second: &RgbImage) -> f64 {
    assert_eq!(first.dimensions(), second.dimensions());
    let differing =
        first.pixels().zip(second.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 6));
    differing.count() as f64 / first.pixels().len() as f64
}

/// The share of pixels that are not the default background.
pub fn share_covered(picture: &RgbImage) -> f64 {
    picture.pixels().filter(|pixel| pixel.0 != [0x20, 0x24, 0x28]).count() as f64 / picture.pixels().len() as f64
}
