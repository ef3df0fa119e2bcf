//! The scene. Each of the pack's nodes keeps its id as its index, and the helper nodes that glTF needs come after them all.

use firepack::{Node, NodeId, NodeProperty, RenderObjectId, SceneContent, Target, Transform};
use glam::Vec4;
use gltf::json::extensions::scene::khr_lights_punctual::KhrLightsPunctual;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{self, Index};

use super::builder::{Builder, Place, name};
use super::meshes::Meshes;
use super::shear;
use crate::diagnostic::Result;
use crate::passes::mesh::Animated;

/// Where one of the pack's nodes went.
pub struct WrittenNode {
    /// The node that has its whole transform, and so its children, its light and its camera. It is a helper only where the
    /// transform has shear.
    pub inner: Index<json::Node>,
    /// The nodes that hold its meshes with morph targets, each with the number of those.
    pub morphed: Vec<(Index<json::Node>, usize)>,
}

pub fn write(content: &SceneContent<'_>, animated: &Animated, builder: &mut Builder) -> Result<Vec<WrittenNode>> {
    let (scene, mut meshes) = (&content.scene, Meshes::new(&content.assets));
    builder.root.nodes.resize_with(scene.node_count(), Default::default);
    let (mut written, mut roots) = (Vec::<WrittenNode>::new(), Vec::new());
    for (index, node) in scene.nodes().enumerate() {
        let (outer, place) = (Index::new(index as u32), Place("node", index, node.name));
        match node.parent {
            Some(parent) => {
                builder.root.nodes[written[parent.index()].inner.value()].children.get_or_insert_default().push(outer)
            }
            None => roots.push(outer),
        }
        let moves = |property| animated.moves(Target::Node(NodeId::new(index), property));
        let (mut transform, mut helpers) = (node.transform, None);
        if transform.shear != [0.0; 3] && moves(NodeProperty::Scale) {
            builder.note(place, "glTF cannot hold shear beside a scale that a clip moves, so the shear is left out");
        } else if transform.shear != [0.0; 3] {
            (helpers, transform.scale) = (Some(shear::split(&transform)), [1.0; 3]);
        }

        let mut own =
            json::Node { name: name(node.name), extras: builder.extras(node.extras, place), ..placed(&transform) };
        if !node.visible || moves(NodeProperty::Visible) {
            let extension = builder.use_extension("KHR_node_visibility");
            own.extensions
                .get_or_insert_default()
                .others
                .insert(extension, serde_json::json!({ "visible": node.visible }));
        }
        builder.root.nodes[index] = own;
        let inner = helpers.iter().flatten().fold(outer, |parent, helper| add_child(parent, placed(helper), builder));
        let holder = &mut builder.root.nodes[inner.value()];
        holder.camera = node.camera.map(|camera| Index::new(camera.0));
        if let Some(light) = node.light {
            holder.extensions.get_or_insert_default().khr_lights_punctual =
                Some(KhrLightsPunctual { light: Index::new(light.0) });
        }
        written.push(WrittenNode { inner, morphed: attach_meshes(&node, inner, &mut meshes, builder)? });
    }
    meshes.write_unshown(builder)?;

    let extras = builder.extras(&scene.extras, "scene");
    builder.root.scene =
        Some(builder.root.push(json::Scene { name: name(&scene.name), nodes: roots, extensions: None, extras }));
    Ok(written)
}

pub fn add_child(parent: Index<json::Node>, child: json::Node, builder: &mut Builder) -> Index<json::Node> {
    let child = builder.root.push(child);
    builder.root.nodes[parent.value()].children.get_or_insert_default().push(child);
    child
}

/// A node with the translation, the rotation and the scale of `transform`.
fn placed(transform: &Transform) -> json::Node {
    let Transform { translation, rotation, scale, .. } = *transform;
    json::Node {
        translation: (translation != Transform::IDENTITY.translation).then_some(translation),
        rotation: (rotation != Transform::IDENTITY.rotation).then(|| UnitQuaternion(unit_quaternion(rotation))),
        scale: (scale != Transform::IDENTITY.scale).then_some(scale),
        ..Default::default()
    }
}

/// A pack allows a quaternion more slack than glTF does. Normalising in double precision keeps each component within 1.
pub fn unit_quaternion(rotation: [f32; 4]) -> [f32; 4] {
    Vec4::from(rotation).as_dvec4().normalize_or(glam::DVec4::W).as_vec4().into()
}

/// A glTF skin deforms every primitive of its node, so the rigid objects of a skinned node go to a child.
fn attach_meshes(
    node: &Node<'_>,
    inner: Index<json::Node>,
    meshes: &mut Meshes<'_, '_>,
    builder: &mut Builder,
) -> Result<Vec<(Index<json::Node>, usize)>> {
    let is_skinned = |object: &&RenderObjectId| node.skin.is_some() && !meshes.mesh_of(**object).influences.is_empty();
    let (skinned, rigid): (Vec<RenderObjectId>, _) = node.render_objects.iter().partition(is_skinned);
    let lists = [(skinned, node.skin), (rigid, None)].into_iter().filter(|(objects, _)| !objects.is_empty());
    let mut morphed = Vec::new();
    for (nth, (objects, skin)) in lists.enumerate() {
        let index = if nth == 0 { inner } else { add_child(inner, json::Node::default(), builder) };
        let target_count = meshes.target_count(&objects);
        let mesh = meshes.get(objects, skin.is_some(), builder)?;
        let holder = &mut builder.root.nodes[index.value()];
        (holder.mesh, holder.skin) = (Some(mesh), skin.map(|skin| Index::new(skin.0)));
        if target_count > 0 {
            holder.weights.insert(node.morph_weights.to_vec()).resize(target_count, 0.0);
            morphed.push((index, target_count));
        }
    }
    Ok(morphed)
}
