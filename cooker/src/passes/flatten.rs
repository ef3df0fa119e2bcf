//! Baking static nodes' world transforms into their vertices, and merging them by material.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use firepack::{
    Affine, Assets, FAR_DISTANCE, MaterialId, Mesh, MeshId, Node, NodeId, RenderObject, RenderObjectId, SceneContent,
    Target, Topology, Transform, VariantId,
};
use glam::Vec3;
use rayon::prelude::*;

use super::mesh::{Animated, with_tangents};
use crate::diagnostic::{Result, refuse};
use crate::edit::{self, Change};
use crate::import::OwnOptions;
use crate::import::survey::SURVEY_DISTANCE;
use crate::merge::{self, linear_part};

/// Instances multiply vertices, so a small file can ask for more than any memory holds.
const MAX_BAKED_BYTES: u64 = 1 << 30;

/// What meshes must have in common to become one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Batch {
    material: MaterialId,
    variants: Vec<(VariantId, MaterialId)>,
    casts_shadow: bool,
    topology: Topology,
    has_normals_tangents_colors: [bool; 3],
    uv_sets: usize,
    /// The model, where it has options of its own, which must still reach its meshes.
    set_apart: Option<Arc<str>>,
}

pub fn flatten(content: &mut SceneContent<'static>, own_options: &OwnOptions) -> Result<()> {
    // A survey is baked about a point in its midst, which the merged nodes hold, so that its vertices stay small numbers.
    let origin = content.far_origin();
    let world = origin.map_or_else(|| content.scene.rest_transforms(), |at| content.scene.rest_transforms_about(at));
    let mut is_static = static_nodes(content);
    for ((node, matrix), is_static) in content.scene.nodes().zip(&world).zip(&mut is_static) {
        *is_static = *is_static && !is_too_far_to_bake(&node, matrix, &content.assets);
    }
    let can_bake = prepare_objects(content, own_options);
    let assets = &content.assets;

    // A flat transform leaves normals undefined.
    let is_baked = |node: usize| is_static[node] && linear_part(&world[node]).determinant().is_normal();
    check_size(content, is_baked, &can_bake)?;

    let mut batches: Vec<(Batch, Vec<(MeshId, Affine)>)> = Vec::new();
    let (mut places, mut left_on_nodes, mut sole_models) = (HashMap::new(), Vec::new(), Vec::new());
    for (index, node) in content.scene.nodes().enumerate() {
        let is_baked = is_baked(index);
        let (baked, left): (Vec<RenderObjectId>, _) =
            node.render_objects.iter().partition(|object| is_baked && can_bake[object.index()]);
        for object in baked.into_iter().map(|id| &assets.render_objects[id.index()]) {
            let mesh = &assets.meshes[object.mesh.index()];
            let batch = Batch {
                material: object.material,
                variants: object.variants.clone(),
                casts_shadow: node.casts_shadow,
                topology: mesh.topology,
                has_normals_tangents_colors: [mesh.normals.len(), mesh.tangents.len(), mesh.colors.len()]
                    .map(|len| len > 0),
                uv_sets: mesh.uv_sets.len(),
                set_apart: own_options.of_object(object).and(object.model.clone()),
            };
            let place = *places.entry(batch.clone()).or_insert_with(|| {
                batches.push((batch, Vec::new()));
                sole_models.push(object.model.clone());
                batches.len() - 1
            });
            batches[place].1.push((object.mesh, world[index]));
            sole_models[place].take_if(|model| Some(&*model) != object.model.as_ref());
        }
        left_on_nodes.push(left);
    }

    let merged: Vec<Mesh<'static>> = batches.par_iter().map(|(batch, parts)| merge(batch, parts, assets)).collect();
    edit::drop_unshown(&mut content.assets, &mut left_on_nodes);
    rebuild_nodes(content, &left_on_nodes);
    for (((batch, _), mesh), model) in batches.into_iter().zip(merged).zip(sole_models) {
        let name = mesh.name.clone();
        let mut object = RenderObject::new(content.assets.add_mesh(mesh), batch.material);
        (object.name, object.variants, object.model) = (name.clone(), batch.variants, model);
        let shown = [content.assets.add_render_object(object)];
        let mut node = Node::named(&name).showing(&shown).at(Transform::from_translation(origin.unwrap_or_default()));
        node.casts_shadow = batch.casts_shadow;
        content.scene.add_node(&node);
    }
    Ok(())
}

fn check_size(content: &SceneContent<'_>, is_baked: impl Fn(usize) -> bool, can_bake: &[bool]) -> Result<()> {
    let objects = content.assets.render_objects.iter().zip(can_bake);
    let sizes: Vec<u64> =
        objects.map(|(object, &can)| u64::from(can) * content.assets.meshes[object.mesh.index()].byte_len()).collect();
    let nodes = content.scene.nodes().enumerate().filter(|(index, _)| is_baked(*index));
    let bytes =
        nodes.flat_map(|(_, node)| node.render_objects).map(|id| sizes[id.index()]).fold(0, u64::saturating_add);
    if bytes > MAX_BAKED_BYTES {
        let [size, limit] = [bytes, MAX_BAKED_BYTES].map(|bytes| bytes.div_ceil(1 << 20));
        refuse!(Limit, "", "flattened, its instances take {size} MiB, over the limit of {limit}; leave out --flatten");
    }
    Ok(())
}

/// Whether baking would round away the shape of what a node shows. Such a node stays, and holds its own offset.
fn is_too_far_to_bake(node: &Node<'_>, matrix: &Affine, assets: &Assets<'_>) -> bool {
    /// At this many times its size, a mesh has only 11 or 12 bits left for its shape.
    const MAX_DISTANCE_PER_SIZE: f32 = 4096.0;
    let largest = |vector: [f32; 3]| Vec3::from(vector).abs().max_element();
    node.render_objects.iter().any(|object| {
        let bounds = assets.meshes[assets.render_objects[object.index()].mesh.index()].bounds.transformed(matrix);
        // The translation is far where it brings far vertices back, and baking would round them on the way.
        let (distance, size) = (largest(bounds.center()).max(largest(matrix[3])), 2.0 * largest(bounds.half_size()));
        let is_surveyed = f64::from(distance) >= SURVEY_DISTANCE && distance > 8.0 * size;
        is_surveyed || (distance >= FAR_DISTANCE && distance > MAX_DISTANCE_PER_SIZE * size)
    })
}

fn animated_nodes(content: &SceneContent<'_>) -> HashSet<NodeId> {
    let targets = content.animations.clips.iter().flat_map(|clip| &clip.bindings).map(|binding| binding.target);
    targets.filter_map(|target| if let Target::Node(node, _) = target { Some(node) } else { None }).collect()
}

/// For each node, whether it is always visible and always in one place.
fn static_nodes(content: &SceneContent<'_>) -> Vec<bool> {
    let (mut animated, mut is_static) = (animated_nodes(content), Vec::new());
    animated.extend(content.animations.clips.iter().filter_map(|clip| clip.root_motion?.node));
    for (index, node) in content.scene.nodes().enumerate() {
        let has_static_parent = node.parent.is_none_or(|parent| is_static[parent.index()]);
        is_static.push(has_static_parent && node.visible && !animated.contains(&NodeId::new(index)));
    }
    is_static
}

/// Tells for each render object whether baking leaves its picture and its data as they are. Makes the tangents that
/// those need, since tangents made after a stretch differ from stretched ones.
fn prepare_objects(content: &mut SceneContent<'static>, own_options: &OwnOptions) -> Vec<bool> {
    let animated = Animated::new(content);
    let Assets { render_objects, meshes, materials, .. } = &mut content.assets;
    let prepare = |object: &RenderObject| {
        let ids = std::iter::once(object.material).chain(object.variants.iter().map(|(_, material)| *material));
        let requirements: Vec<_> =
            ids.map(|id| (animated.requirements(id, &materials[id.index()]), &materials[id.index()])).collect();
        let mesh = &mut meshes[object.mesh.index()];
        // What shows through is sorted object by object, and a volume's thickness scales with its node.
        let depends_on_node = requirements.iter().any(|(requirements, material)| {
            requirements.keeps_order || material.get(firepack::Parameter::Thickness)[0] != 0.0
        });
        if depends_on_node
            || own_options.of_object(object).is_some_and(|options| !options.flatten)
            || !object.extras.is_empty()
            || !mesh.lods.is_empty()
            || !mesh.influences.is_empty()
            || !mesh.morphs.targets.is_empty()
        {
            return false;
        }
        if let Some(new) = requirements
            .iter()
            .find_map(|(requirements, _)| requirements.tangents_along)
            .and_then(|set| with_tangents(mesh, set))
        {
            *mesh = new;
        }
        true
    };
    render_objects.iter().map(prepare).collect()
}

fn merge(batch: &Batch, parts: &[(MeshId, Affine)], assets: &Assets<'_>) -> Mesh<'static> {
    let parts: Vec<_> = parts.iter().map(|(id, matrix)| (&assets.meshes[id.index()], *matrix)).collect();
    merge::meshes(&assets.materials[batch.material.index()].name, &parts)
}

/// Drops the nodes that only placed what is now baked. Markers, joints and nodes with the game's data stay.
fn rebuild_nodes(content: &mut SceneContent<'static>, shown: &[Vec<RenderObjectId>]) {
    let mut has_children = vec![false; content.scene.node_count()];
    content.scene.nodes().filter_map(|node| node.parent).for_each(|parent| has_children[parent.index()] = true);
    edit::change_nodes(content, |id, node| {
        let is_marker = node.render_objects.is_empty() && !has_children[id.index()];
        let may_go = !is_marker && node.extras.is_empty();
        Change { shown: &shown[id.index()], name: None, skin: node.skin, visible: node.visible, may_go }
    });
}
