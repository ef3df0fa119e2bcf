//! Groups render objects into what glTF calls a mesh: the list of parts that a node shows.

use bevy::asset::LoadContext;
use bevy::gltf::{GltfMesh, GltfPrimitive};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use firepack::{Node, RenderObjectId, Topology};

use crate::PackError;
use crate::job::{Job, by_name, convert_all, extras, present};
use crate::material::Materials;
use crate::mesh::{self, MeshVariant};

pub struct Part {
    pub object: RenderObjectId,
    pub variant: MeshVariant,
    pub mesh: Handle<Mesh>,
}

#[derive(Default)]
pub struct Meshes {
    pub handles: Vec<Handle<GltfMesh>>,
    pub by_name: HashMap<Box<str>, Handle<GltfMesh>>,
    parts: Vec<Vec<Part>>,
    /// For each node, the position of what it shows in `handles` and `parts`.
    of_node: Vec<Option<usize>>,
}

impl Meshes {
    pub fn load(job: &Job<'_>, materials: &Materials, context: &mut LoadContext<'_>) -> Result<Self, PackError> {
        if job.settings.load_meshes.is_empty() {
            return Ok(Self::default());
        }
        let (scene, assets) = (&job.content.scene, &job.content.assets);
        let mut groups: Vec<Node<'_>> = scene.nodes().filter(|node| !node.render_objects.is_empty()).collect();
        groups.sort_by_key(group_key);
        groups.dedup_by_key(|node| group_key(node));
        let find = |node: Node<'_>| groups.binary_search_by(|group| group_key(group).cmp(&group_key(&node))).ok();
        let mut meshes = Self { of_node: scene.nodes().map(find).collect(), ..default() };

        // Geometry that several parts have in common is one asset, with the label of the first of them.
        let (mut wanted, mut handles) = (Vec::new(), HashMap::new());
        for (index, node) in groups.iter().enumerate() {
            let target_count = job.morph_count(node);
            let part = |(primitive, &object): (usize, &RenderObjectId)| {
                let variant = variant_of(job, materials, object, node.skin.is_some(), target_count);
                let mesh = handles.entry(variant).or_insert_with(|| {
                    let label = GltfAssetLabel::Primitive { mesh: index, primitive }.to_string();
                    wanted.push((variant, label.clone()));
                    context.get_label_handle::<Mesh>(label)
                });
                Part { object, variant, mesh: mesh.clone() }
            };
            meshes.parts.push(node.render_objects.iter().enumerate().map(part).collect());
        }
        let convert = |(variant, label)| Ok((label, mesh::convert(job, &variant)?));
        for (label, mesh) in convert_all(wanted, job.content.gpu_bytes(), convert)? {
            context.add_labeled_asset(label, mesh);
        }

        for (index, parts) in meshes.parts.iter().enumerate() {
            let described = describe(job, materials, index, parts);
            meshes.handles.push(context.add_labeled_asset(described.asset_label().to_string(), described));
        }
        let names = meshes.parts.iter().map(|parts| assets.render_objects[parts[0].object.index()].name.as_str());
        meshes.by_name = by_name(names, &meshes.handles);
        Ok(meshes)
    }

    pub fn handle_of(&self, node: usize) -> Option<Handle<GltfMesh>> {
        Some(self.handles[(*self.of_node.get(node)?)?].clone())
    }

    pub fn parts_of(&self, node: usize) -> &[Part] {
        self.of_node.get(node).copied().flatten().map_or(&[], |group| &self.parts[group])
    }
}

fn group_key<'a>(node: &Node<'a>) -> (&'a [RenderObjectId], bool) {
    (node.render_objects, node.skin.is_some())
}

fn variant_of(
    job: &Job<'_>,
    materials: &Materials,
    object: RenderObjectId,
    has_skin: bool,
    targets: usize,
) -> MeshVariant {
    let object = &job.content.assets.render_objects[object.index()];
    let (mesh, material) = (&job.content.assets.meshes[object.mesh.index()], &materials.all[object.material.index()]);
    MeshVariant {
        mesh: object.mesh,
        is_skinned: has_skin && !mesh.influences.is_empty(),
        target_count: if mesh.morphs.targets.is_empty() { 0 } else { targets },
        uv_sources: material.uv_plan.sources_for(mesh),
        makes_tangents: material.needs_tangents && mesh.tangents.is_empty() && mesh.topology == Topology::Triangles,
    }
}

fn describe(job: &Job<'_>, materials: &Materials, mesh_index: usize, parts: &[Part]) -> GltfMesh {
    let assets = &job.content.assets;
    let first = &assets.render_objects[parts[0].object.index()];
    let stem = present(&first.name).unwrap_or_else(|| "Mesh".into());
    let primitive = |(index, part): (usize, &Part)| {
        let material = assets.render_objects[part.object.index()].material.index();
        GltfPrimitive {
            index,
            parent_mesh_index: mesh_index,
            name: if parts.len() == 1 { stem.clone() } else { format!("{stem}.{index}") },
            mesh: part.mesh.clone(),
            material: Some(materials.all[material].gltf.clone()),
            extras: None,
            material_extras: extras(&assets.materials[material].extras),
        }
    };
    GltfMesh {
        index: mesh_index,
        name: present(&first.name).unwrap_or_else(|| format!("GltfMesh{mesh_index}")),
        primitives: parts.iter().enumerate().map(primitive).collect(),
        extras: extras(&first.extras),
    }
}
