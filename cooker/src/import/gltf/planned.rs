//! A planned model, and the step that decodes it. The JSON is no longer needed by then.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::animation::channels::PlannedAnimations;
use super::animation::clips::{self, NodeIds};
use super::data::buffers::Buffers;
use super::geometry::meshes::PlannedMeshes;
use super::scene::far;
use super::scene::hierarchy::Hierarchy;
use super::scene::lods::Lods;
use super::scene::nodes::{self, AssetIds, Instancing};
use super::scene::skins::Skins;
use super::scene::source_node::SourceNode;
use crate::diagnostic::{Errors, Kind, Result, Warnings};
use crate::import::files::Files;
use crate::import::imported::Imported;
use crate::import::importer::Plan;
use crate::import::limits::DecodeBudget;

pub struct GltfPlan {
    pub path: PathBuf,
    pub buffers: Buffers,
    pub budget: DecodeBudget,
    pub scene: PlannedScene,
}

pub struct PlannedScene {
    /// This has the materials, lights and cameras already, since they need no buffer.
    pub imported: Imported,
    pub ids: AssetIds,
    pub nodes: Vec<SourceNode>,
    pub hierarchy: Hierarchy,
    pub lods: Lods,
    pub instanced: BTreeMap<u32, Instancing>,
    pub skins: Skins,
    pub primitives: PlannedMeshes,
    pub animations: PlannedAnimations,
    pub has_other_scenes: bool,
    /// This is false for a file of lights, cameras or clips alone.
    pub is_meant_to_draw: bool,
}

impl Plan for GltfPlan {
    fn budget(&self) -> Option<&DecodeBudget> {
        Some(&self.budget)
    }

    fn decode(self: Box<Self>, files: &mut Files<'_>) -> Result<Imported, Errors> {
        let Self { path, buffers, scene, .. } = *self;
        files.reporting(&path, |_, warnings| Ok(scene.decode(&buffers, warnings)?))
    }
}

impl PlannedScene {
    fn decode(self, buffers: &Buffers, warnings: &mut Warnings) -> Result<Imported> {
        let Self {
            mut imported,
            mut ids,
            nodes,
            hierarchy,
            lods,
            instanced,
            skins,
            primitives,
            animations,
            has_other_scenes,
            is_meant_to_draw,
        } = self;
        let (content, layout) = (&mut imported.content, hierarchy.lay_out(&nodes));
        ids.skins = skins.decode(&layout, buffers, &mut content.assets)?;
        ids.meshes = primitives.decode(buffers, &mut content.assets, warnings)?;
        let instances = nodes::build(&nodes, &layout.nodes, &ids, &instanced, buffers, &mut content.scene)?;
        if !animations.clips.is_empty() {
            let node_ids = NodeIds::new(&nodes, &layout.nodes, &instances);
            content.animations = clips::build(animations, &node_ids, buffers, warnings)?;
        }
        imported.lod_groups = lods.groups(&layout.nodes);
        far::keep_places(&nodes, &layout.nodes, &instances, &mut imported, warnings);
        if is_meant_to_draw && imported.content.assets.render_objects.is_empty() {
            let hint = if has_other_scenes { "; --scene chooses another" } else { "" };
            warnings.add(Kind::NothingToDraw, "", format_args!("the scene has nothing to draw{hint}"));
        }
        Ok(imported)
    }
}
