//! FBX, binary or text, through ufbx. `docs/fbx.md` says what becomes of each part of a file.

mod extras;
mod framing;
mod geometry;
mod lighting;
mod load;
mod maps;
mod materials;
mod nodes;
mod omissions;
mod shapes;
mod skins;
mod space;
mod surface;
mod takes;
mod textures;

use std::fs::File;
use std::path::PathBuf;

use rayon::prelude::*;
use tracing::debug_span;
use ufbx::SceneRoot;

use self::materials::Materials;
use self::omissions::Omissions;
use self::space::Space;
use super::files::Files;
use super::imported::Imported;
use super::importer::{Plan, Request};
use super::limits::{BYTES_PER_NODE, DecodeBudget};
use crate::diagnostic::{Errors, Kind, Result, Warnings, quoted};

struct FbxPlan {
    path: PathBuf,
    scene: SceneRoot,
    budget: DecodeBudget,
}

pub fn plan(request: &Request<'_>, files: &mut Files<'_>) -> Result<Box<dyn Plan>, Errors> {
    files.reporting(request.path, |_, warnings| {
        let file = File::open(request.path).map_err(framing::unreadable)?;
        let len = file.metadata().map_err(framing::unreadable)?.len();
        let mut budget = DecodeBudget::new(len as usize, request.options.flatten);
        let scene = debug_span!("ufbx").in_scope(|| load::load(file, len, budget.left(), warnings))?;
        spend(&scene, &mut budget)?;
        Ok(Box::new(FbxPlan { path: request.path.to_owned(), scene, budget }) as Box<dyn Plan>)
    })
}

/// Instances multiply a mesh's lists, and polygons its vertices' attributes. The takes spend as they are baked.
fn spend(scene: &ufbx::Scene, budget: &mut DecodeBudget) -> Result<()> {
    for mesh in &scene.meshes {
        let (place, instances) = (place("mesh", &mesh.element), mesh.element.instances.len() as u64);
        budget.spend(geometry::cost(mesh).saturating_add(shapes::cost(mesh, budget.left())), &place)?;
        let joints = skins::of(mesh).map_or(0, |skin| skin.clusters.len());
        let lists = mesh.material_parts.len() * 128 + shapes::count(mesh) * 64 + joints * 64;
        budget.spend_on_scene(0, instances.saturating_mul(lists as u64), &place)?;
    }
    let count = scene.nodes.len() as u64;
    budget.spend_on_scene(count, count * BYTES_PER_NODE, "")
}

impl Plan for FbxPlan {
    fn budget(&self) -> Option<&DecodeBudget> {
        Some(&self.budget)
    }

    fn decode(self: Box<Self>, files: &mut Files<'_>) -> Result<Imported, Errors> {
        let Self { path, scene, mut budget } = *self;
        files.reporting(&path, |files, warnings| {
            let (space, mut omissions) = (Space::of(&scene)?, Omissions::of(&scene));
            let meshes = (0..scene.meshes.len()).into_par_iter().map(|id| geometry::convert(&scene.meshes[id], space));
            let meshes = debug_span!("meshes").in_scope(|| meshes.collect::<Vec<_>>());

            let mut imported = Imported::default();
            let mut materials = Materials::new(&path, files);
            let layout = nodes::build(&scene, space, meshes, &mut materials, &mut imported, warnings)?;
            materials.finish(&mut imported, &mut omissions)?;
            imported.content.animations = debug_span!("takes")
                .in_scope(|| takes::bake_all(&scene, space, &layout, &mut budget, &mut omissions))?;
            layout.keep_places(&mut imported, warnings);
            omissions.report(warnings);
            warn_if_empty(&imported, warnings);
            Ok(imported)
        })
    }
}

/// A file of clips, lights or cameras alone is doing its job.
fn warn_if_empty(Imported { content, .. }: &Imported, warnings: &mut Warnings) {
    let assets = &content.assets;
    if assets.render_objects.len() + assets.lights.len() + assets.cameras.len() + content.animations.clips.len() == 0 {
        warnings.add(Kind::NothingToDraw, "", "it has no polygons, so there is nothing to draw");
    }
}

/// Geometry and attributes are often nameless, and are then known by their first node.
fn name_of(element: &ufbx::Element) -> &str {
    let node = element.instances.first().filter(|_| element.name.is_empty());
    node.map_or(&element.name, |node| &node.element.name)
}

/// Where an element is, for a message.
fn place(noun: &str, element: &ufbx::Element) -> String {
    format!("{noun} {}", quoted(name_of(element)))
}
