//! A scratch folder with its own cache, and small models to cook in it.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use firepack::{PackFile, SceneContent};
use serde_json::{Value, json};

pub const FIRECOOK: &str = env!("CARGO_BIN_EXE_firecook");

pub struct Studio(tempfile::TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Self { code: output.status.code(), out, err }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.err.contains(word) || self.out.contains(word), "no {word:?} in:\n{}{}", self.out, self.err);
        }
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl Studio {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn modified(&self, name: &str) -> std::time::SystemTime {
        self.path(name).metadata().unwrap().modified().unwrap()
    }

    /// The files below a folder, hidden ones too, sorted and with forward slashes.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap) {
            let name = format!("{folder}/{}", entry.file_name().to_str().unwrap());
            if entry.path().is_dir() { files.extend(self.files(&name)) } else { files.push(name) }
        }
        files.sort();
        files
    }

    /// `args` is split at spaces.
    pub fn program(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        command.args(args.split_whitespace()).current_dir(self.0.path()).env("FIRECOOK_CACHE", self.path("cache"));
        command.env_remove("FIRECOOK_CACHE_SIZE").env_remove("RUST_LOG");
        command
    }

    pub fn run(&self, args: &str) -> Run {
        self.program(FIRECOOK, args).output().unwrap().into()
    }

    /// The report of a run that succeeds.
    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        self.run(&format!("{args} --json")).exits(0).json()
    }

    /// Runs `firecook` from a shell that has first run `prelude`.
    #[cfg(unix)]
    pub fn run_after(&self, prelude: &str, args: &str) -> Run {
        let script = format!("{prelude}; exec \"$0\" {args}");
        self.program("sh", "-c").arg(script).arg(FIRECOOK).output().unwrap().into()
    }

    pub fn with_pack<T>(&self, name: &str, look: impl FnOnce(&SceneContent<'_>) -> T) -> T {
        let file = PackFile::read(self.path(name)).unwrap();
        look(&file.open().unwrap().verify().unwrap())
    }

    /// Writes `NAME.gltf`, with `NAME.bin`, `NAME_color.png` and `NAME_normal.png`: a bumpy sheet of 512 triangles.
    pub fn model(&self, name: &str, seed: u64) {
        self.edited_model(name, seed, |_| {});
    }

    /// Writes a model for each of `names` below `kit/`. They all take their colour from `kit/atlas.png`.
    pub fn kit(&self, names: &[&str]) {
        self.write("kit/atlas.png", png(128, 99));
        for (seed, name) in (1..).zip(names) {
            let uri = "../".repeat(name.matches('/').count()) + "atlas.png";
            self.edited_model(&format!("kit/{name}"), seed, |document| document["images"][0]["uri"] = uri.into());
            fs::remove_file(self.path(&format!("kit/{name}_color.png"))).unwrap();
        }
    }

    /// The packs below a folder.
    pub fn packs(&self, folder: &str) -> Vec<String> {
        self.files(folder).into_iter().filter(|name| name.ends_with(".pack")).collect()
    }

    pub fn edited_model(&self, name: &str, seed: u64, edit: impl FnOnce(&mut Value)) {
        let stem = Path::new(name).file_name().unwrap().to_str().unwrap();
        let mut random = fastrand::Rng::with_seed(seed);
        let grid = || (0..17 * 17_u16).map(|vertex| [f32::from(vertex % 17) / 16.0, f32::from(vertex / 17) / 16.0]);
        let positions: Vec<[f32; 3]> = grid().map(|[x, y]| [x, y, random.f32() * 0.001]).collect();
        let uvs: Vec<[f32; 2]> = grid().map(|[x, y]| [x, 1.0 - y]).collect();
        let cells = (0..256_u16).map(|cell| cell / 16 * 17 + cell % 16);
        let indices: Vec<u16> = cells.flat_map(|at| [at, at + 1, at + 18, at, at + 18, at + 17]).collect();
        let normals = [[0.0_f32, 0.0, 1.0]; 289];
        let arrays: [&[u8]; 4] = [
            bytemuck::cast_slice(&positions),
            bytemuck::cast_slice(&normals),
            bytemuck::cast_slice(&uvs),
            bytemuck::cast_slice(&indices),
        ];
        let view = |index: usize| json!({ "buffer": 0, "byteOffset": arrays[..index].concat().len(), "byteLength": arrays[index].len() });
        let uri = |ending: &str| {
            percent_encoding::utf8_percent_encode(stem, percent_encoding::NON_ALPHANUMERIC).to_string() + ending
        };
        let bounds = firepack::Aabb::around(positions.iter().copied());
        let mut document = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "sheet", "mesh": 0 }],
            "meshes": [{ "name": "cloth", "primitives": [
                { "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 }, "indices": 3, "material": 0 },
            ] }],
            "materials": [{ "name": "paint", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "normalTexture": { "index": 1 } }],
            "textures": [{ "source": 0 }, { "source": 1 }],
            "images": [{ "name": "color", "uri": uri("_color.png") }, { "name": "normal", "uri": uri("_normal.png") }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 289, "min": bounds.min, "max": bounds.max },
                { "bufferView": 1, "componentType": 5126, "type": "VEC3", "count": 289 },
                { "bufferView": 2, "componentType": 5126, "type": "VEC2", "count": 289 },
                { "bufferView": 3, "componentType": 5123, "type": "SCALAR", "count": indices.len() },
            ],
            "bufferViews": [view(0), view(1), view(2), view(3)],
            "buffers": [{ "uri": uri(".bin"), "byteLength": arrays.concat().len() }],
        });
        edit(&mut document);
        self.write(&format!("{name}.bin"), arrays.concat());
        self.write(&format!("{name}_color.png"), png(128, seed));
        self.write(&format!("{name}_normal.png"), png(64, !seed));
        self.write(&format!("{name}.gltf"), document.to_string());
    }
}

/// Noise.
pub fn png(side: u32, seed: u64) -> Vec<u8> {
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), Cursor::new(Vec::new()));
    let image =
        image::RgbImage::from_fn(side, side, |_, _| image::Rgb([random.u8(..), random.u8(..), random.u8(128..)]));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Waves with a little noise on them, which compress as a photograph does.
pub fn photo(side: u32, seed: u64) -> image::RgbImage {
    let mut random = fastrand::Rng::with_seed(seed);
    image::RgbImage::from_fn(side, side, |x, y| {
        let (x, y, noise) = (x as f32, y as f32, random.f32() * 8.0);
        image::Rgb(
            [0.0, 0.4, 0.9].map(|phase| (120.0 + 90.0 * (x / 19.0 + phase).sin() * (y / 23.0).cos() + noise) as u8),
        )
    })
}

/// The peak signal-to-noise ratio of some `channels` of an image's largest level, after its swizzle.
pub fn psnr(image: &firepack::Image<'_>, source: &image::RgbImage, channels: std::ops::Range<usize>) -> f64 {
    let texels = image.decode_level(&image.layout.levels().next().unwrap());
    let squares = texels.iter().zip(source.pixels()).flat_map(|(texel, wanted)| {
        channels.clone().map(|at| f64::from(texel[image.layout.swizzle[at] as usize].abs_diff(wanted[at])).powi(2))
    });
    10.0 * (65025.0 * (texels.len() * channels.len()) as f64 / squares.sum::<f64>()).log10()
}

/// The kinds of the notes in a report, and in those of its packs.
pub fn note_kinds(report: &Value) -> Vec<&str> {
    let lists = std::iter::once(report).chain(report["packs"].as_array().unwrap()).map(|part| &part["notes"]);
    lists.flat_map(|notes| notes.as_array().unwrap()).map(|note| note["kind"].as_str().unwrap()).collect()
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The limit only ends a test that would otherwise hang.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}
