//! glTF 2.0, as `.gltf` or `.glb`. Only what the chosen scene uses is read.
//!
//! The gltf crate serves as a schema only: its validation panics, and its readers misread quantised data.

mod accessor;
mod animation;
mod buffers;
mod container;
mod document;
mod draco;
mod elements;
mod extensions;
mod geometry;
mod hierarchy;
mod influences;
mod lighting;
mod material_paths;
mod materials;
mod meshes;
mod meshopt_view;
mod morphs;
mod nodes;
mod primitive;
mod skins;
mod source_node;
mod syntax;
mod targets;
mod textures;
mod topology;
mod uri;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use firepack::SceneContent;
use serde_json::Value;

use self::accessor::Accessors;
use self::buffers::Buffers;
use self::document::{Document, Table};
use self::hierarchy::Hierarchy;
use self::materials::Materials;
use self::meshes::SourceMeshes;
use self::nodes::Imports;
use self::source_node::SourceNode;
use self::targets::{Targets, index_by_source};
use self::textures::Textures;
use super::files::Files;
use super::limits::Allowance;
use super::problem::{Problem, Problems, Result, Warnings};
use super::{Imported, text};

pub fn import(
    path: &Path,
    wanted_scene: Option<&str>,
    files: &mut Files<'_>,
    warnings: &mut Warnings,
) -> Result<Imported, Problems> {
    let file = files.read(path, "")?;
    let parts = container::split(&file, warnings)?;
    let decoded = text::decode(parts.json);
    if let Some(oddity) = decoded.oddity {
        warnings.add("encoding", "", format_args!("the JSON should be plain UTF-8, and it {oddity}"));
    }
    let json = syntax::mend(&decoded.text, warnings)?;
    let document = Document::parse(&json, warnings)?;
    extensions::check(&document, warnings)?;

    let mut missing = Vec::new();
    let buffers = Buffers::load(&document, path, parts.binary, files, warnings, &mut missing);
    let mut allowance = Allowance::new(file.len());
    let source = Source { path, document: &document, buffers: &buffers, wanted_scene };
    let imported = source.import(files, &mut allowance, &mut missing, warnings);
    // Whatever else went wrong may only follow from what is missing.
    match imported {
        Ok(Some(imported)) => Ok(imported),
        Err(problem) if missing.is_empty() => Err(problem.into()),
        _ => Err(Problems(missing)),
    }
}

struct Source<'a> {
    path: &'a Path,
    document: &'a Document<'a>,
    buffers: &'a Buffers<'a>,
    wanted_scene: Option<&'a str>,
}

impl Source<'_> {
    /// `None` if files are missing. Materials come first, so that all of those are known before any data is needed.
    fn import(
        &self,
        files: &mut Files<'_>,
        allowance: &mut Allowance,
        missing: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Result<Option<Imported>> {
        let Self { path, document, buffers, wanted_scene } = *self;
        buffers.account(allowance)?;
        let light_items = document.extension_items("KHR_lights_punctual", "lights");
        let lights = Table { name: "extensions.KHR_lights_punctual.lights", items: &light_items };
        let nodes = source_node::parse_all(document, lights, warnings)?;
        let scene = hierarchy::choose_scene(document, wanted_scene, warnings)?;
        let mut hierarchy = Hierarchy::new(&nodes, &scene, allowance, warnings)?;
        let used = |reference: fn(&SourceNode) -> Option<u32>| -> BTreeSet<u32> {
            hierarchy.placed.iter().filter_map(|placed| reference(&nodes[placed.source as usize])).collect()
        };
        let (used_meshes, used_lights, used_cameras) =
            (used(|node| node.mesh), used(|node| node.light), used(|node| node.camera));

        let mut imported = Imported::default();
        (imported.content.scene.name, imported.content.scene.extras) = (scene.name, scene.extras);
        describe(document, &mut imported.content);
        let variant_count = imported.content.assets.variants.len();
        let known = Default::default();
        let textures =
            Textures { document, path, buffers, files, imported: &mut imported, warnings, allowance, missing, known };
        let mut materials = Materials::new(document.table("materials"), textures);
        let used_meshes = used_meshes.into_iter().map(|mesh| mesh as usize);
        let meshes = SourceMeshes::parse(document.table("meshes"), used_meshes, variant_count, &mut materials)?;
        let materials = materials.ids;
        if !missing.is_empty() {
            return Ok(None);
        }

        let content = &mut imported.content;
        let assets = &mut content.assets;
        let accessors = &mut Accessors::new(document.table("accessors"), buffers);
        let skins = skins::import(document, &nodes, &mut hierarchy, accessors, allowance, assets, warnings)?;
        let meshes = meshes.decode(&skins.limits, accessors, allowance, assets, warnings)?;
        let mut imports = Imports { meshes, skins: skins.ids, lights: BTreeMap::new(), cameras: BTreeMap::new() };
        for index in used_lights {
            let light = lighting::light(lights, index as usize, warnings)?;
            imports.lights.extend(light.map(|light| (index, assets.add_light(light))));
        }
        for index in used_cameras {
            let camera = lighting::camera(document.table("cameras"), index as usize, warnings)?;
            imports.cameras.extend(camera.map(|camera| (index, assets.add_camera(camera))));
        }
        let placed = &hierarchy.placed;
        let instances = nodes::build(&nodes, placed, &imports, accessors, allowance, &mut content.scene, warnings)?;

        if document.table("animations").len() > 0 {
            let default_weights_of =
                |node: u32| nodes[node as usize].mesh.filter(|_| nodes[node as usize].weights.is_empty());
            let targets = Targets {
                document,
                content,
                nodes: &nodes,
                imports: &imports,
                instances: &instances,
                materials: &materials,
                ids_by_source: index_by_source(placed, Some),
                ids_by_mesh: index_by_source(placed, default_weights_of),
            };
            content.animations = animation::import(&targets, accessors, allowance, warnings)?;
        }
        if content.assets.render_objects.is_empty() {
            let hint = if document.table("scenes").len() > 1 { "; --scene chooses another" } else { "" };
            warnings.add("nothing-to-draw", "", format_args!("the scene has nothing to draw{hint}"));
        }
        Ok(Some(imported))
    }
}

/// The credits, and the names of the variants.
fn describe(document: &Document<'_>, content: &mut SceneContent<'_>) {
    content.metadata.copyright.clone_from(&document.copyright);
    let packets = document.extension_items("KHR_xmp_json_ld", "packets");
    if !packets.is_empty() {
        let packets: Vec<_> = packets.iter().map(|packet| syntax::minify(packet.get())).collect();
        content.metadata.xmp = format!("[{}]", packets.join(","));
    }
    for (index, variant) in document.extension_items("KHR_materials_variants", "variants").into_iter().enumerate() {
        let variant: Value = serde_json::from_str(variant.get()).unwrap_or_default();
        content.assets.add_variant(variant["name"].as_str().map_or_else(|| index.to_string(), str::to_owned));
    }
}
