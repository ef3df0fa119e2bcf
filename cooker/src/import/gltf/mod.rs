//! glTF 2.0, as `.gltf` or `.glb`. Only what the chosen scene uses is read.
//!
//! The items of the JSON are the gltf crate's schema types. The container, the accessor reader and the checks are ours,
//! since the crate's own panic on some files and misread others. `docs/architecture.md` lists which does what.

mod animation;
mod data;
mod document;
mod geometry;
mod materials;
mod planned;
mod scene;

use std::collections::BTreeSet;
use std::sync::Arc;

use firepack::SceneContent;
use gltf::json::extensions::scene::khr_materials_variants::Variant;

use self::animation::channels;
use self::animation::targets::Targets;
use self::data::accessor::Accessors;
use self::data::buffers::{BufferBytes, Buffers};
use self::document::tables::{Document, Table};
use self::document::{container, drafts, extensions, syntax};
use self::geometry::meshes::SourceMeshes;
use self::materials::material::Materials;
use self::materials::textures::Textures;
use self::planned::{GltfPlan, PlannedScene};
use self::scene::hierarchy::{self, Hierarchy};
use self::scene::lods::Lods;
use self::scene::nodes::{self, AssetIds};
use self::scene::skins::Skins;
use self::scene::source_node::{self, SourceNode};
use self::scene::{cameras, lights};
use super::files::Files;
use super::imported::Imported;
use super::importer::{Plan, Request};
use super::limits::DecodeBudget;
use crate::diagnostic::{Errors, Kind, Result, Warnings};
use crate::text;

pub fn plan(request: &Request<'_>, files: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    files.reporting(request.path, |files, warnings| {
        let file = Arc::new(files.read(request.path, "")?);
        let chunks = container::split(&file, warnings)?;
        let decoded = text::decode(chunks.json);
        if let Some(oddity) = decoded.oddity {
            warnings.add(Kind::Encoding, "", format_args!("the JSON should be plain UTF-8, and it {oddity}"));
        }
        let json = syntax::repair(&decoded.text, warnings)?;
        let document = Document::parse(&json, warnings)?;
        extensions::check(&document, warnings)?;
        drafts::check(&document, warnings);

        let mut missing = Vec::new();
        let binary = chunks.binary.map(|range| BufferBytes::InGlb(Arc::clone(&file), range));
        let buffers = Buffers::load(&document, request.path, binary, files, warnings);
        let mut budget = DecodeBudget::new(file.len(), request.options.flatten);
        match plan_scene(request, &document, &buffers, files, &mut budget, &mut missing, warnings) {
            Ok(Some(scene)) => {
                Ok(Box::new(GltfPlan { path: request.path.to_owned(), buffers, budget, scene }) as Box<dyn Plan>)
            }
            Err(error) if missing.is_empty() && !buffers.unread().any(|unread| *unread == error) => Err(error.into()),
            // Whatever else went wrong may only follow from what is missing. All of that is listed at once.
            _ => {
                missing.retain(|image| buffers.unread().all(|buffer| buffer.place != image.place));
                Err(buffers.unread().cloned().chain(missing).collect())
            }
        }
    })
}

/// Checks every reference and spends from the budget for all that will be decoded, or returns `None` if images are missing.
/// Materials come first, so that all the missing images are known before any buffer is needed.
fn plan_scene(
    request: &Request<'_>,
    document: &Document<'_>,
    buffers: &Buffers,
    files: &mut Files<'_>,
    budget: &mut DecodeBudget,
    missing: &mut Errors,
    warnings: &mut Warnings,
) -> Result<Option<PlannedScene>> {
    buffers.account(budget)?;
    let light_items = document.extension_items("KHR_lights_punctual", "lights");
    let light_table = Table { name: "extensions.KHR_lights_punctual.lights", items: &light_items };
    let mut nodes = source_node::parse_all(document, light_table, warnings)?;
    let mut scene = hierarchy::choose_scene(document, request.options.scene.as_deref(), warnings)?;
    let lods = Lods::adopt(document, &mut nodes, scene.nodes.as_mut(), request.options.artist_lods, warnings)?;
    let mut hierarchy = Hierarchy::new(&nodes, &scene, budget, warnings)?;
    let used = |reference: fn(&SourceNode) -> Option<u32>| -> BTreeSet<u32> {
        hierarchy.shown(&nodes).filter_map(|(_, node, _)| reference(node)).collect()
    };
    let (used_meshes, used_lights, used_cameras) =
        (used(|node| node.mesh), used(|node| node.light), used(|node| node.camera));

    let mut imported = Imported::default();
    (imported.content.scene.name, imported.content.scene.extras) = (scene.name, scene.extras);
    read_credits_and_variants(document, &mut imported.content);
    let variant_count = imported.content.assets.variants.len();
    let (path, known) = (request.path, Default::default());
    let textures =
        Textures { document, path, buffers, files, imported: &mut imported, warnings, budget, missing, known };
    let mut materials = Materials::new(document.table("materials"), textures);
    let used_meshes = used_meshes.into_iter().map(|mesh| mesh as usize);
    let meshes = SourceMeshes::parse(document.table("meshes"), used_meshes, variant_count, &mut materials)?;
    let material_ids = materials.ids;
    if !missing.is_empty() {
        return Ok(None);
    }

    let assets = &mut imported.content.assets;
    let accessors = &mut Accessors::new(document.table("accessors"), buffers);
    let mut ids = AssetIds::default();
    for index in used_lights {
        let light = lights::read(light_table, index as usize, warnings)?;
        ids.lights.extend(light.map(|light| (index, assets.add_light(light))));
    }
    for index in used_cameras {
        let camera = cameras::read(document.table("cameras"), index as usize, warnings)?;
        ids.cameras.extend(camera.map(|camera| (index, assets.add_camera(camera))));
    }
    let skins = Skins::plan(document, &nodes, &mut hierarchy, accessors, budget, warnings)?;
    let primitives = meshes.plan(&skins.limits, accessors, budget, warnings)?;
    let instanced = nodes::plan(&nodes, &hierarchy, &meshes, accessors, budget, warnings)?;
    let targets = Targets {
        document,
        nodes: &nodes,
        hierarchy: &hierarchy,
        instanced: &instanced,
        meshes: &meshes,
        materials: &assets.materials,
        material_ids: &material_ids,
        ids: &ids,
        default_weight_users: Default::default(),
    };
    let animations = channels::plan(&targets, accessors, budget, warnings)?;
    let has_other_scenes = document.table("scenes").len() > 1;
    let holds_other_things =
        light_table.len() + document.table("cameras").len() + document.table("animations").len() > 0;
    let is_meant_to_draw = document.table("meshes").len() > 0 || !holds_other_things;
    Ok(Some(PlannedScene {
        imported,
        ids,
        nodes,
        hierarchy,
        lods,
        instanced,
        skins,
        primitives,
        animations,
        has_other_scenes,
        is_meant_to_draw,
    }))
}

fn read_credits_and_variants(document: &Document<'_>, content: &mut SceneContent<'_>) {
    content.metadata.copyright.clone_from(&document.copyright);
    let packets = document.extension_items("KHR_xmp_json_ld", "packets");
    if !packets.is_empty() {
        let packets: Vec<_> = packets.iter().map(|packet| syntax::minify(packet.get())).collect();
        content.metadata.xmp = format!("[{}]", packets.join(","));
    }
    for (index, variant) in document.extension_items("KHR_materials_variants", "variants").into_iter().enumerate() {
        let variant = serde_json::from_str::<Variant>(variant.get());
        content.assets.add_variant(variant.map_or_else(|_| index.to_string(), |variant| variant.name));
    }
}
