//! Tiny files, built in each test and imported from a folder of their own.

mod character;
mod conventions;
mod fbx_file;
mod fbx_geometry;
mod fbx_materials;
mod fbx_takes;
mod gltf_animation;
mod gltf_files;
mod gltf_geometry;
mod gltf_limits;
mod gltf_materials;
mod gltf_nodes;
mod gltf_schema;
mod level;
mod level_lights;
mod level_parts;
mod mtl;
mod obj;
mod obj_vertices;
mod ply;
mod ply_faults;
mod stl;
mod survey;

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use bytemuck::Pod;
use firepack::{Mesh, Node, SceneContent};
use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

use super::character::pose;
use super::{ImageBytes, Imported, import};
use crate::Options;
use crate::diagnostic::{Diagnostic, Log};

const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

struct Folder {
    folder: tempfile::TempDir,
    options: Options,
}

struct Outcome {
    result: Result<Imported, Vec<Diagnostic>>,
    /// The warnings and the notes, which `log` no longer has.
    warnings: Vec<Diagnostic>,
    log: Log,
}

impl Folder {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), options: Options::default() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn import(&self, name: &str, bytes: impl AsRef<[u8]>) -> Outcome {
        import_path(&self.write(name, bytes).path(name), &self.options)
    }
}

/// Whatever a test imports must also be valid.
fn import_path(path: &Path, options: &Options) -> Outcome {
    let mut log = Log::default();
    let result = import(path, options, options, &mut log);
    if let Ok(imported) = &result {
        imported.content.check().unwrap();
        assert_eq!(imported.images.len(), imported.content.assets.images.len());
    }
    Outcome { result, warnings: log.warnings.take(|_| true), log }
}

impl Outcome {
    /// It was imported with just these kinds of warning and note.
    #[track_caller]
    fn imported(self, kinds: &[&str]) -> Imported {
        let imported = self.result.unwrap();
        let warnings = self.warnings;
        let found: Vec<_> = warnings.iter().map(|warning| warning.kind.name()).collect();
        assert_eq!(found, kinds, "{warnings:?}");
        imported
    }

    #[track_caller]
    fn warned(self, kinds: &[&str]) -> SceneContent<'static> {
        self.imported(kinds).content
    }

    #[track_caller]
    fn clean(self) -> SceneContent<'static> {
        self.warned(&[])
    }

    /// It was refused with just these errors: each a place, and some words of the message.
    #[track_caller]
    fn refused_with(self, wanted: &[(&str, &str)]) {
        let Err(errors) = self.result else { panic!("it was imported; wanted {wanted:?}") };
        let is_match = |(error, (place, words)): (&Diagnostic, &(&str, &str))| {
            error.place == *place && error.message.contains(words)
        };
        assert!(errors.len() == wanted.len() && errors.iter().zip(wanted).all(is_match), "{errors:#?}");
    }

    #[track_caller]
    fn refused(self, place: &str, words: &str) {
        self.refused_with(&[(place, words)]);
    }
}

#[derive(Clone)]
struct Gltf {
    json: Value,
    buffer: Vec<u8>,
}

impl Gltf {
    /// One node that shows [`TRIANGLE`], which is accessor 0.
    fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "sail", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {} }] }],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.positions(&TRIANGLE);
        gltf
    }

    /// Sets what a JSON pointer names, making the objects on the way.
    fn set(&mut self, pointer: &str, value: impl Into<Value>) -> &mut Self {
        let place = pointer.split('/').skip(1).fold(&mut self.json, |place, key| match key.parse::<usize>() {
            Ok(index) => &mut place[index],
            Err(_) => &mut place[key],
        });
        *place = value.into();
        self
    }

    fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        self.set(pointer, value);
        self
    }

    fn primitive(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.set(&format!("/meshes/0/primitives/0/{key}"), value)
    }

    fn add(&mut self, table: &str, item: Value) -> usize {
        let items = self.json.as_object_mut().unwrap().entry(table).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend_from_slice(bytes);
        self.add("bufferViews", view)
    }

    fn accessor<T: Pod, const N: usize>(&mut self, component: u32, values: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        self.add(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": values.len() }),
        )
    }

    fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, values)
    }

    fn normalized<T: Pod, const N: usize>(&mut self, component: u32, values: &[[T; N]]) -> usize {
        let accessor = self.accessor(component, values);
        self.set(&format!("/accessors/{accessor}/normalized"), true);
        accessor
    }

    fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) -> &mut Self {
        let accessor = self.floats(values);
        self.primitive(&format!("attributes/{name}"), accessor)
    }

    fn positions(&mut self, values: &[[f32; 3]]) -> &mut Self {
        let accessor = self.floats(values);
        self.use_as_positions(accessor)
    }

    fn use_as_positions(&mut self, accessor: usize) -> &mut Self {
        self.set(&format!("/accessors/{accessor}/min"), [-99; 3]).set(&format!("/accessors/{accessor}/max"), [99; 3]);
        self.primitive("attributes/POSITION", accessor)
    }

    fn indices(&mut self, values: &[u16]) -> &mut Self {
        let accessor = self.accessor::<_, 1>(UNSIGNED_SHORT, values.as_chunks().0);
        self.primitive("indices", accessor)
    }

    /// Gives the primitive UVs, and a material whose base colour is this image.
    fn textured(mut self, image: Value) -> Self {
        self.attribute("TEXCOORD_0", &[[0.0; 2]; 3]).primitive("material", 0);
        self.set("/images", [image]).set("/textures", [json!({ "source": 0 })]);
        self.with("/materials", [json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } })])
    }

    /// With the buffer embedded, unless the test has set `buffers` itself.
    fn text(&self) -> String {
        let buffers = json!([{ "uri": data_uri(&self.buffer), "byteLength": self.buffer.len() }]);
        let mut json = self.json.clone();
        json.as_object_mut().unwrap().entry("buffers").or_insert(buffers);
        json.to_string()
    }

    fn import(&self) -> Outcome {
        self.import_in(&Folder::new())
    }

    fn import_in(&self, folder: &Folder) -> Outcome {
        folder.import("model.gltf", self.text())
    }
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// The importers never look inside an image, so each test's images are a word that tells them apart.
fn image_words(imported: &Imported) -> Vec<String> {
    let bytes = imported.images.iter().map(|image| match &image.bytes {
        ImageBytes::File(path) => fs::read(path).unwrap(),
        ImageBytes::Memory(bytes) => bytes.to_vec(),
        ImageBytes::Derived(_) => b"derived".to_vec(),
        ImageBytes::Placeholder => b"placeholder".to_vec(),
    });
    bytes.map(|bytes| String::from_utf8(bytes).unwrap()).collect()
}

fn first_mesh<'a>(content: &'a SceneContent<'static>) -> &'a Mesh<'static> {
    &content.assets.meshes[0]
}

#[track_caller]
fn node<'a>(content: &'a SceneContent<'_>, name: &str) -> Node<'a> {
    content.scene.node(content.scene.find(name).unwrap()).unwrap()
}

/// Each node's name and parent.
fn tree<'a>(content: &'a SceneContent<'_>) -> Vec<(&'a str, Option<u32>)> {
    content.scene.nodes().map(|node| (node.name, node.parent.map(|parent| parent.0))).collect()
}

/// The matrix from a node's space to the scene's, with a clip at a time or else at rest.
fn matrix_of(content: &SceneContent<'static>, name: &str, playing: Option<(usize, f32)>) -> Affine3A {
    let (id, still) = (content.scene.find(name).unwrap(), firepack::Clip::new("", 0.0, Vec::new()));
    let chain: Vec<_> = std::iter::once(id).chain(pose::ancestors(&content.scene, id)).collect();
    let (clip, time) = playing.map_or((&still, 0.0), |(clip, time)| (&content.animations.clips[clip], time));
    pose::Poser::new(content, clip).product(&chain, time)
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, wanted: [f32; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(wanted.into(), 1e-3), "{found} is not {wanted:?}");
}

#[test]
fn the_samples_import_without_warnings() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../assets");
    let sample = |name: &str| import_path(&assets.join(name), &Options::default()).imported(&[]);

    let cube = sample("AnimatedCube/AnimatedCube.gltf").content;
    assert_eq!(
        (first_mesh(&cube).vertex_count(), first_mesh(&cube).indices.len(), cube.assets.images.len()),
        (36, 36, 2)
    );
    let front_at = |time| glam::Quat::from_array(cube.animations.curves[0].sample_rotation(time)) * Vec3::Z;
    assert_near(front_at(0.5), [1.0, 0.0, 0.0]);
    assert_near(front_at(1.5), [-1.0, 0.0, 0.0]);

    assert_eq!(sample("Tentacle/Tentacle.gltf").content.assets.skins[0].joints.len(), 8);
    assert_eq!(sample("Showcase/Showcase.gltf").content.assets.variants, ["Ember", "Ocean", "Forest"]);
    assert_eq!(sample("Warden/March.fbx").content.animations.clips[0].name, "Take 001");
    let conventions = Options { artist_lods: true, colliders: true, ..Options::default() };
    let level = import_path(&assets.join("Level/level.scene"), &conventions).imported(&[]);
    assert_eq!((level.content.assets.meshes.len(), level.images.len(), level.skies.len()), (10, 5, 1));
    assert_eq!(sample("Studio/studio.hdr").skies[0].name, "studio");
}

#[test]
fn an_input_that_is_absent_or_of_another_kind_is_refused() {
    let folder = Folder::new();
    folder.import("model.blend", "").refused("", "not supported");
    import_path(&folder.path("absent.glb"), &folder.options).refused("", "not found");
    folder.import("MODEL.GLTF", Gltf::triangle().text()).clean();
}
