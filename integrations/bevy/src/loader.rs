//! The steps of a load, and the root asset that lists what they made.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::gltf::{GltfLoaderSettings, GltfNode, GltfSkin, GltfSkinnedMeshBoundsPolicy, MAX_JOINTS};
use bevy::image::ImageSamplerDescriptor;
use bevy::math::Affine3A;
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;
use firepack::NodeId;

use crate::hierarchy::{self, NodeFacts};
use crate::job::{HALF_TURN, Job, by_name, extras, present};
use crate::material::Materials;
use crate::parts::Meshes;
use crate::read::{Source, Verified};
use crate::scene::{self, Library};
use crate::texels::Device;
use crate::textures::{SharedImages, Textures};
use crate::{EXTENSIONS, PackError, animation, shear, sky};

const TOO_MANY_JOINTS: &str = "skins have more than the 256 joints that Bevy supports on every device";
const NO_SCENE: &str = "models of the bundle have no scene of their own, because they use another's joints or name";

/// Loads a pack as a [`Gltf`], with [`GltfLoaderSettings`]. [`FirepackPlugin`](crate::FirepackPlugin) registers it.
#[derive(TypePath)]
pub struct PackLoader {
    pub(crate) device: Device,
    pub(crate) default_sampler: Arc<Mutex<ImageSamplerDescriptor>>,
    pub(crate) convert_coordinates: GltfConvertCoordinates,
    pub(crate) bounds_policy: GltfSkinnedMeshBoundsPolicy,
    pub(crate) shadow_maps: bool,
    pub(crate) shared_images: SharedImages,
}

impl AssetLoader for PackLoader {
    type Asset = Gltf;
    type Settings = GltfLoaderSettings;
    type Error = PackError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &GltfLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Gltf, PackError> {
        let mut source = Source::read(reader).await?;
        let Verified { mut content, shared } = source.verify()?;
        let images = std::mem::take(&mut content.assets.images);
        let job = Job { content: &content, loader: self, settings, warnings: default() };
        let textures = Textures::load(&job, images, &shared, context).await?;
        let root = load_with(&job, &textures, context)?;
        job.warnings.log(context.path());
        Ok(root)
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}

fn load_with(job: &Job<'_>, textures: &Textures, context: &mut LoadContext<'_>) -> Result<Gltf, PackError> {
    let content = job.content;
    sky::load(job, textures, context);
    let mut materials = Materials::load(job, textures, context);
    let meshes = Meshes::load(job, &materials, context)?;
    let facts = hierarchy::survey(job);
    let animations = animation::load(job, &facts, context);
    let bindposes = load_bindposes(job, context);
    let (nodes, skins) = load_nodes_and_skins(job, &facts, &meshes, &bindposes, context);
    let library = &mut Library { nodes: &facts, meshes: &meshes, materials: &mut materials, bindposes: &bindposes };
    let (scene_names, scenes) = load_scenes(job, library, context);

    let materials: Vec<_> = materials.all.into_iter().map(|material| material.gltf).collect();
    Ok(Gltf {
        default_scene: scenes.first().cloned(),
        named_scenes: by_name(scene_names, &scenes),
        named_meshes: meshes.by_name,
        named_materials: by_name(content.assets.materials.iter().map(|material| &*material.name), &materials),
        named_nodes: by_name(content.scene.nodes().map(|node| node.name), &nodes),
        named_skins: by_name(content.assets.skins.iter().map(|skin| &*skin.name), &skins),
        named_animations: by_name(content.animations.clips.iter().map(|clip| &*clip.name), &animations),
        scenes,
        meshes: meshes.handles,
        materials,
        nodes,
        skins,
        animations,
        source: None,
    })
}

fn load_bindposes(job: &Job<'_>, context: &mut LoadContext<'_>) -> Vec<Handle<SkinnedMeshInverseBindposes>> {
    let turn = if job.coordinates().rotate_meshes { Mat4::from_quat(HALF_TURN) } else { Mat4::IDENTITY };
    let add = |(index, skin): (usize, &firepack::Skin<'_>)| {
        if skin.joints.len() > MAX_JOINTS {
            job.warnings.add(TOO_MANY_JOINTS, &skin.name);
        }
        let matrices = skin.joint_from_mesh.iter().map(|matrix| Affine3A::from_cols_array_2d(matrix) * turn);
        let bindposes = SkinnedMeshInverseBindposes::from(matrices.collect::<Vec<_>>());
        context.add_labeled_asset(GltfAssetLabel::InverseBindMatrices(index).to_string(), bindposes)
    };
    job.content.assets.skins.iter().enumerate().map(add).collect()
}

fn load_nodes_and_skins(
    job: &Job<'_>,
    facts: &[NodeFacts],
    meshes: &Meshes,
    bindposes: &[Handle<SkinnedMeshInverseBindposes>],
    context: &mut LoadContext<'_>,
) -> (Vec<Handle<GltfNode>>, Vec<Handle<GltfSkin>>) {
    // Nodes and skins refer to each other, so the nodes' handles are made first.
    let label = |index| GltfAssetLabel::Node(index).to_string();
    let nodes: Vec<Handle<GltfNode>> = (0..facts.len()).map(|index| context.get_label_handle(label(index))).collect();
    let add_skin = |(index, skin): (usize, &firepack::Skin<'_>)| {
        let skin = GltfSkin {
            index,
            name: present(&skin.name).unwrap_or_else(|| format!("GltfSkin{index}")),
            joints: skin.joints.iter().map(|joint| nodes[joint.index()].clone()).collect(),
            inverse_bind_matrices: bindposes[index].clone(),
            extras: None,
        };
        context.add_labeled_asset(skin.asset_label().to_string(), skin)
    };
    let skins: Vec<_> = job.content.assets.skins.iter().enumerate().map(add_skin).collect();

    let mut children = vec![Vec::new(); nodes.len()];
    for (parent, handle) in facts.iter().zip(&nodes).filter_map(|(facts, handle)| Some((facts.parent?, handle))) {
        children[parent.index()].push(handle.clone());
    }
    for (index, (node, children)) in job.content.scene.nodes().zip(children).enumerate() {
        let node = GltfNode {
            index,
            name: facts[index].name.to_string(),
            children,
            mesh: meshes.handle_of(index),
            skin: node.skin.map(|skin| skins[skin.index()].clone()),
            transform: shear::without_shear(&node.transform),
            is_animation_root: node.parent.is_none() && facts[index].target.is_some(),
            extras: extras(node.extras),
        };
        context.add_labeled_asset(label(index), node);
    }
    (nodes, skins)
}

/// Returns the names and handles of the whole scene and, for a bundle, of each of its models.
fn load_scenes<'a>(
    job: &Job<'a>,
    library: &mut Library<'_>,
    context: &mut LoadContext<'_>,
) -> (Vec<&'a str>, Vec<Handle<WorldAsset>>) {
    let (content, facts) = (job.content, library.nodes);
    let everything: Vec<NodeId> = (0..facts.len()).map(NodeId::new).collect();
    let mut names = vec![content.scene.name.as_str()];
    let mut scenes =
        vec![scene::load(job, library, context, (GltfAssetLabel::Scene(0).to_string(), names[0]), &everything)];

    let mut models: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
    for &node in everything.iter().filter(|_| content.metadata.is_bundle) {
        models.entry(facts[node.index()].root).or_default().push(node);
    }
    for (root, nodes) in models {
        let name = content.scene.node(root).map_or("", |root| root.name);
        let label = format!("Scene/{name}");
        let skins = nodes.iter().filter_map(|&node| content.scene.node(node)?.skin);
        let mut joints = skins.flat_map(|skin| content.assets.skins[skin.index()].joints.iter());
        if joints.any(|joint| facts[joint.index()].root != root) || context.get_labeled(&label).is_some() {
            job.warnings.add(NO_SCENE, name);
            continue;
        }
        names.push(name);
        scenes.push(scene::load(job, library, context, (label, name), &nodes));
    }
    (names, scenes)
}
