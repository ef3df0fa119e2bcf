//! Spawns a pack's nodes into a `WorldAsset`, with the entities and components that a glTF scene has.

use bevy::animation::AnimatedBy;
use bevy::asset::LoadContext;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{DynamicSkinnedMeshBounds, NoFrustumCulling};
use bevy::gltf::{
    GltfMaterialExtras, GltfMaterialName, GltfMeshExtras, GltfMeshName, GltfSceneExtras, GltfSceneName,
    GltfSkinnedMeshBoundsPolicy,
};
use bevy::light::NotShadowCaster;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use firepack::{Node, NodeId, SkinId, Topology};

use crate::hierarchy::NodeFacts;
use crate::job::{HALF_TURN, Job, extras, present};
use crate::material::{MaterialVariant, Materials};
use crate::parts::{Meshes, Part};
use crate::{AnimatedVisibility, lighting, shear};

/// The assets that scenes refer to.
pub struct Library<'a> {
    pub nodes: &'a [NodeFacts],
    pub meshes: &'a Meshes,
    pub materials: &'a mut Materials,
    pub bindposes: &'a [Handle<SkinnedMeshInverseBindposes>],
}

/// Adds the scene of `nodes`, which are in the pack's order, and include their own parents and joints.
pub fn load(
    job: &Job<'_>,
    library: &mut Library<'_>,
    context: &mut LoadContext<'_>,
    (label, name): (String, &str),
    nodes: &[NodeId],
) -> Handle<WorldAsset> {
    let mut world = World::new();
    let turn = if job.coordinates().rotate_scene_entity { HALF_TURN } else { Quat::IDENTITY };
    let shown_name = Name::new(present(name).unwrap_or_else(|| label.clone()));
    let mut top = world.spawn((Transform::from_rotation(turn), Visibility::default(), shown_name));
    insert_some(&mut top, present(name).map(GltfSceneName));
    insert_some(&mut top, present(&job.content.scene.extras).map(|value| GltfSceneExtras { value }));
    let top = top.id();

    let mut spawner =
        Spawner { job, library, context, world, spawned: HashMap::new(), skinned: Vec::new(), has_camera: false };
    for (id, node) in nodes.iter().filter_map(|&id| Some((id, job.content.scene.node(id)?))) {
        spawner.spawn_node(id, &node, top);
    }
    spawner.bind_skins();
    let mut world = spawner.world;

    // A scene counts as loaded only once all that it shows is, and shared images arrive later than it does.
    let mut scope = context.begin_labeled_asset();
    depend_on(&mut scope, &mut world, |mesh: &Mesh3d| &mesh.0);
    depend_on(&mut scope, &mut world, |material: &MeshMaterial3d<StandardMaterial>| &material.0);
    depend_on(&mut scope, &mut world, |skin: &SkinnedMesh| &skin.inverse_bindposes);
    let scene = scope.finish(WorldAsset::new(world));
    context.add_loaded_labeled_asset(label, scene)
}

fn depend_on<C: Component, A: Asset>(scope: &mut LoadContext<'_>, world: &mut World, handle_in: fn(&C) -> &Handle<A>) {
    let handles: HashSet<&Handle<A>> = world.query::<&C>().iter(world).map(handle_in).collect();
    for label in handles.into_iter().filter_map(|handle| handle.path()?.label_cow()) {
        scope.get_label_handle::<A>(label);
    }
}

fn insert_some(entity: &mut EntityWorldMut<'_>, bundle: Option<impl Bundle>) {
    if let Some(bundle) = bundle {
        entity.insert(bundle);
    }
}

#[derive(Clone, Copy)]
struct Spawned {
    /// It has the node's name, and is what clips move.
    node: Entity,
    /// It has the node's whole transform, and so holds its meshes and children. It is another entity only under shear.
    holder: Entity,
}

struct Spawner<'s, 'job, 'library, 'context> {
    job: &'s Job<'job>,
    library: &'s mut Library<'library>,
    context: &'s mut LoadContext<'context>,
    world: World,
    spawned: HashMap<NodeId, Spawned>,
    /// A joint may come after the mesh that it moves, so skins are bound last.
    skinned: Vec<(Entity, SkinId)>,
    has_camera: bool,
}

impl Spawner<'_, '_, '_, '_> {
    fn spawn_node(&mut self, id: NodeId, node: &Node<'_>, top: Entity) {
        let (job, facts) = (self.job, &self.library.nodes[id.index()]);
        let assets = &job.content.assets;
        let shear = shear::split(&node.transform).filter(|_| !facts.is_scale_animated);
        let mut transform = shear::without_shear(&node.transform);
        if shear.is_some() {
            transform.scale = Vec3::ONE;
        }
        let parent = node.parent.map_or(top, |parent| self.spawned[&parent].holder);
        let visibility = if node.visible { Visibility::Inherited } else { Visibility::Hidden };
        let mut entity = self.world.spawn((transform, visibility, facts.name.clone(), ChildOf(parent)));
        let player = self.spawned.get(&facts.root).map_or(entity.id(), |root| root.node);
        insert_some(&mut entity, extras(node.extras));
        insert_some(&mut entity, facts.target.map(|target| (target, AnimatedBy(player))));
        insert_some(&mut entity, facts.target.filter(|_| facts.root == id).map(|_| AnimationPlayer::default()));
        insert_some(
            &mut entity,
            facts.is_visibility_animated.then(|| AnimatedVisibility { shown: node.visible.into() }),
        );
        if let Some(camera) = node.camera.filter(|_| job.settings.load_cameras) {
            let is_first = !std::mem::replace(&mut self.has_camera, true);
            entity.insert(lighting::camera(&assets.cameras[camera.index()], is_first));
        }
        let parts = self.library.meshes.parts_of(id.index());
        if let Some(morphing) = parts.iter().find(|part| part.variant.target_count > 0) {
            // Too many weights are the only error, and the mesh has already been refused for those.
            insert_some(&mut entity, MorphWeights::new(job.rest_weights(node), Some(morphing.mesh.clone())).ok());
        }

        let mut spawned = Spawned { node: entity.id(), holder: entity.id() };
        for transform in shear.into_iter().flatten() {
            spawned.holder = self.world.spawn((transform, Visibility::default(), ChildOf(spawned.holder))).id();
        }
        self.spawned.insert(id, spawned);
        for part in parts {
            self.spawn_part(part, node, facts, spawned);
        }
        if let Some(light) = node.light.filter(|_| job.settings.load_lights) {
            let mut entity = self.world.spawn(ChildOf(spawned.node));
            lighting::insert_light(&mut entity, &assets.lights[light.index()], job.loader.shadow_maps);
        }
    }

    fn spawn_part(&mut self, part: &Part, node: &Node<'_>, facts: &NodeFacts, parent: Spawned) {
        let (job, assets) = (self.job, &self.job.content.assets);
        let object = &assets.render_objects[part.object.index()];
        let (mesh, material) = (&assets.meshes[object.mesh.index()], &assets.materials[object.material.index()]);
        let skin = node.skin.filter(|_| part.variant.is_skinned);
        let variant = MaterialVariant {
            material: object.material,
            is_mirrored: skin.map_or(facts.is_mirrored, |skin| self.is_skin_mirrored(skin)),
            lacks_normals: mesh.topology != Topology::Triangles && mesh.normals.is_empty(),
        };
        let standard = self.library.materials.variant(variant, self.context);

        let turn = if job.coordinates().rotate_meshes { HALF_TURN } else { Quat::IDENTITY };
        let bounds =
            Aabb { center: turn * Vec3A::from(mesh.bounds.center()), half_extents: mesh.bounds.half_size().into() };
        let stem = present(&object.name).unwrap_or_else(|| "Mesh".into());
        let name = Name::new(if material.name.is_empty() { stem } else { format!("{stem}.{}", material.name) });
        let drawn = (Mesh3d(part.mesh.clone()), MeshMaterial3d(standard), Transform::from_rotation(turn), bounds);
        let mut entity = self.world.spawn((drawn, name, ChildOf(parent.holder)));
        insert_some(&mut entity, present(&object.name).map(GltfMeshName));
        insert_some(&mut entity, present(&material.name).map(GltfMaterialName));
        insert_some(&mut entity, present(&object.extras).map(|value| GltfMeshExtras { value }));
        insert_some(&mut entity, present(&material.extras).map(|value| GltfMaterialExtras { value }));
        insert_some(&mut entity, (!node.casts_shadow).then_some(NotShadowCaster));
        insert_some(&mut entity, (part.variant.target_count > 0).then_some(MeshMorphWeights::Reference(parent.node)));
        self.skinned.extend(skin.map(|skin| (entity.id(), skin)));
    }

    fn is_skin_mirrored(&self, skin: SkinId) -> bool {
        let skin = &self.job.content.assets.skins[skin.index()];
        skin.joints.iter().zip(skin.joint_from_mesh.iter()).all(|(joint, &[x, y, z, _])| {
            self.library.nodes[joint.index()].is_mirrored != (Mat3::from_cols_array_2d(&[x, y, z]).determinant() < 0.0)
        })
    }

    fn bind_skins(&mut self) {
        let policy = self.job.settings.skinned_mesh_bounds_policy.unwrap_or(self.job.loader.bounds_policy);
        for &(entity, skin) in &self.skinned {
            let joints = self.job.content.assets.skins[skin.index()].joints.iter();
            let joints = joints.map(|joint| self.spawned[joint].holder).collect();
            let mut entity = self.world.entity_mut(entity);
            entity.insert(SkinnedMesh { inverse_bindposes: self.library.bindposes[skin.index()].clone(), joints });
            match policy {
                GltfSkinnedMeshBoundsPolicy::Dynamic => entity.insert(DynamicSkinnedMeshBounds),
                GltfSkinnedMeshBoundsPolicy::NoFrustumCulling => entity.insert(NoFrustumCulling),
                GltfSkinnedMeshBoundsPolicy::BindPose => &mut entity,
            };
        }
    }
}
