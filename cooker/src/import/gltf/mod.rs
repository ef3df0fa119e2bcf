//! glTF 2.0, as `.gltf` or `.glb`. Only what the chosen scene uses is read.
//!
//! The gltf crate is not used: its validation panics, its readers misread quantised data, and its schema wraps indices
//! and codes at 2^32.

mod accessor;
mod animation;
mod buffers;
mod clips;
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

use std::collections::BTreeSet;
use std::path::Path;

use firepack::SceneContent;
use serde_json::Value;

use self::accessor::Accessors;
use self::buffers::Buffers;
use self::clips::NodeIds;
use self::document::{Document, Table};
use self::hierarchy::Hierarchy;
use self::materials::Materials;
use self::meshes::SourceMeshes;
use self::nodes::Imports;
use self::skins::Skins;
use self::source_node::SourceNode;
use self::targets::Targets;
use self::textures::Textures;
use super::files::Files;
use super::limits::Allowance;
use super::problem::{Problem, Problems, Result, Warnings};
use super::{ImportOptions, Imported, Loaded, text};

pub fn import(
    path: &Path,
    options: &ImportOptions,
    files: &mut Files<'_>,
    warnings: &mut Warnings,
) -> Result<Loaded, Problems> {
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
    let mut allowance = Allowance::new(file.len(), options.flatten);
    let source = Source { path, document: &document, buffers: &buffers, options };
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
    options: &'a ImportOptions,
}

impl Source<'_> {
    /// `None` if files are missing. Materials come first, so that all of those are known before any data is needed.
    /// Then all the rest is planned and spent for, and only then is any of it decoded.
    fn import(
        &self,
        files: &mut Files<'_>,
        allowance: &mut Allowance,
        missing: &mut Vec<Problem>,
        warnings: &mut Warnings,
    ) -> Result<Option<Loaded>> {
        let Self { path, document, buffers, options } = *self;
        buffers.account(allowance)?;
        let light_items = document.extension_items("KHR_lights_punctual", "lights");
        let lights = Table { name: "extensions.KHR_lights_punctual.lights", items: &light_items };
        let nodes = source_node::parse_all(document, lights, warnings)?;
        let scene = hierarchy::choose_scene(document, options.scene.as_deref(), warnings)?;
        let mut hierarchy = Hierarchy::new(&nodes, &scene, allowance, warnings)?;
        let used = |reference: fn(&SourceNode) -> Option<u32>| -> BTreeSet<u32> {
            hierarchy.shown(&nodes).filter_map(|(_, node, _)| reference(node)).collect()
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
        let material_ids = materials.ids;
        if !missing.is_empty() {
            return Ok(None);
        }

        let content = &mut imported.content;
        let assets = &mut content.assets;
        let accessors = &mut Accessors::new(document.table("accessors"), buffers);
        let mut imports = Imports::default();
        for index in used_lights {
            let light = lighting::light(lights, index as usize, warnings)?;
            imports.lights.extend(light.map(|light| (index, assets.add_light(light))));
        }
        for index in used_cameras {
            let camera = lighting::camera(document.table("cameras"), index as usize, warnings)?;
            imports.cameras.extend(camera.map(|camera| (index, assets.add_camera(camera))));
        }
        let skins = Skins::plan(document, &nodes, &mut hierarchy, accessors, allowance, warnings)?;
        let primitives = meshes.plan(&skins.limits, accessors, allowance, warnings)?;
        let instanced = nodes::plan(&nodes, &hierarchy, &meshes, accessors, allowance, warnings)?;
        let targets = Targets {
            document,
            nodes: &nodes,
            hierarchy: &hierarchy,
            instanced: &instanced,
            meshes: &meshes,
            materials: &assets.materials,
            material_ids: &material_ids,
            imports: &imports,
            default_showings: Default::default(),
        };
        let animations = animation::plan(&targets, accessors, allowance, warnings)?;
        if options.defer_beyond.is_some_and(|bytes| allowance.unusual_bytes() > bytes) {
            return Ok(Some(Loaded::Deferred(allowance.tables())));
        }

        let layout = hierarchy.lay_out(&nodes);
        imports.skins = skins.decode(&layout, buffers, assets)?;
        imports.meshes = primitives.decode(buffers, assets, warnings)?;
        let instances = nodes::build(&nodes, &layout.placed, &imports, &instanced, buffers, &mut content.scene)?;
        if !animations.clips.is_empty() {
            let ids = NodeIds::new(&nodes, &layout.placed, &instances);
            content.animations = clips::build(animations, &ids, accessors, warnings)?;
        }
        if content.assets.render_objects.is_empty() {
            let hint = if document.table("scenes").len() > 1 { "; --scene chooses another" } else { "" };
            warnings.add("nothing-to-draw", "", format_args!("the scene has nothing to draw{hint}"));
        }
        Ok(Some(Loaded::Whole(imported.into())))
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
