//! Fills the node table, and adds what the nodes show.

use std::collections::HashMap;

use firepack::{
    Assets, CameraId, LightId, MaterialId, MeshId, Node, NodeId, RenderObject, RenderObjectId, Skin, SkinId, Transform,
};
use glam::{DVec3, Vec3};

use super::geometry::Converted;
use super::materials::Materials;
use super::space::{Space, is_from_blender};
use super::{extras, lighting, shapes, skins};
use crate::cache::Key;
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::imported::{Imported, LodGroup, Switch};
use crate::import::survey;

/// What became of the file's elements. The keys are ufbx's typed ids of nodes.
#[derive(Default)]
pub struct Layout {
    /// The root has none, and its entry is never read.
    pub ids: Vec<NodeId>,
    pub lights: HashMap<u32, LightId>,
    pub cameras: HashMap<u32, CameraId>,
    /// What each of the file's materials became, once for each kind of mesh that has it.
    pub materials: HashMap<u32, Vec<MaterialId>>,
    far: Vec<(NodeId, DVec3)>,
}

impl Layout {
    /// This comes last, since it changes the nodes' ids.
    pub fn keep_places(&self, imported: &mut Imported, warnings: &mut Warnings) {
        let rounded = survey::split(imported, &self.far).len();
        let message =
            "a take moves a node that is too far from the origin for 32-bit keys; put that offset on a parent";
        warnings.add_many(Kind::LostPrecision, rounded, "", message);
    }
}

/// A mesh whose parts are in the pack's tables.
struct Stored {
    parts: Vec<(usize, MeshId)>,
    origin: Option<Vec3>,
    follows_its_node: bool,
}

/// Each node but the root, followed by its descendants.
fn depth_first(scene: &ufbx::Scene) -> Vec<&ufbx::Node> {
    let (mut order, mut waiting) = (Vec::new(), vec![&*scene.root_node]);
    while let Some(node) = waiting.pop() {
        order.extend((!node.is_root).then_some(node));
        waiting.extend(node.children.iter().rev().map(AsRef::as_ref));
    }
    order
}

pub fn build(
    scene: &ufbx::Scene,
    space: Space,
    meshes: Vec<Result<Converted>>,
    materials: &mut Materials<'_, '_>,
    imported: &mut Imported,
    warnings: &mut Warnings,
) -> Result<Layout> {
    let mut stored = Vec::new();
    for converted in meshes {
        let Converted { parts, origin, follows_its_node, warnings: own } = converted?;
        let parts = parts.into_iter().map(|(slot, mesh)| (slot, imported.content.assets.add_mesh(mesh))).collect();
        stored.push(Stored { parts, origin, follows_its_node });
        warnings.merge(own);
    }
    let (order, mut layout) = (depth_first(scene), Layout::default());
    layout.ids = vec![NodeId(0); scene.nodes.len()];
    (0..).zip(&order).for_each(|(id, node)| layout.ids[node.element.typed_id as usize] = NodeId(id));

    // These follow the file's own nodes, so that the ids above hold.
    let mut children: Vec<(Node<'_>, Vec<RenderObjectId>)> = Vec::new();
    let (mut objects, mut known_skins) = (HashMap::new(), HashMap::new());
    for source in order {
        let (id, own_extras) = (layout.ids[source.element.typed_id as usize], extras::of(&source.element));
        let (transform, exact) = transform(source, space)?;
        layout.far.extend(survey::needs_offset(exact).then_some((id, exact)));
        let mut node = Node::named(&source.element.name).at(transform);
        node.parent =
            source.parent.as_ref().filter(|it| !it.is_root).map(|it| layout.ids[it.element.typed_id as usize]);
        // In Blender, hiding an armature or an empty leaves what is below it in view.
        node.visible = source.visible || (source.mesh.is_none() && source.light.is_none() && is_from_blender(scene));
        node.extras = &own_extras;

        let (mut shown, mut weights) = (Vec::new(), Vec::new());
        if let Some(mesh) = &source.mesh {
            let Stored { parts, origin, follows_its_node } = &stored[mesh.element.typed_id as usize];
            for &(slot, part) in parts {
                let own = source.materials.get(slot).or(mesh.materials.get(slot)).map(AsRef::as_ref);
                let is_painted = !imported.content.assets.meshes[part.index()].colors.is_empty();
                let material = materials.get(own, mesh, is_painted, imported, &mut layout.materials, warnings);
                shown.push(*objects.entry((part, material)).or_insert_with(|| {
                    let mut object = RenderObject::new(part, material);
                    (object.name, object.extras) = (super::name_of(&mesh.element).into(), extras::of(&mesh.element));
                    imported.content.assets.add_render_object(object)
                }));
            }
            if let Some(skin) = skins::of(mesh).filter(|_| !shown.is_empty()) {
                let skin = skins::convert(skin, space, &layout.ids, follows_its_node.then_some(id))?;
                node.skin = Some(add_once(skin, &mut known_skins, &mut imported.content.assets));
            }
            weights = shapes::rest_weights(mesh);
            node.casts_shadow =
                ufbx::find_prop(&mesh.element.props, "Casts Shadows").is_none_or(|it| it.value_int != 0);
            if let Some(origin) = origin {
                let mut child = Node::named("").under(id).at(Transform::from_translation(origin.to_array()));
                child.casts_shadow = node.casts_shadow;
                children.push((child, std::mem::take(&mut shown)));
            }
        }
        node.morph_weights = &weights;
        imported.content.scene.add_node(&node.showing(&shown));

        let (assets, turned) = (&mut imported.content.assets, |rotation| {
            Node::named("").under(id).at(Transform { rotation, ..Transform::IDENTITY })
        });
        if let Some(light) = &source.light {
            let mut child = turned(lighting::LIGHT_ROTATION);
            child.light = Some(assets.add_light(lighting::light(light, source, space)));
            layout.lights.extend(child.light.map(|light| (source.element.typed_id, light)));
            children.push((child, Vec::new()));
        }
        if let Some(camera) = source.camera.as_ref().and_then(|it| lighting::camera(it, source, space, warnings)) {
            let mut child = turned(lighting::CAMERA_ROTATION);
            child.camera = Some(assets.add_camera(camera));
            layout.cameras.extend(child.camera.map(|camera| (source.element.typed_id, camera)));
            children.push((child, Vec::new()));
        }
        imported.lod_groups.extend(lod_group(source, space, &layout.ids));
    }
    for (child, shown) in &children {
        imported.content.scene.add_node(&child.showing(shown));
    }
    Ok(layout)
}

/// Also returns the translation in 64 bits.
fn transform(node: &ufbx::Node, space: Space) -> Result<(Transform, DVec3)> {
    let (space, own) = (space.for_node(node), &node.local_transform);
    let (exact, rotation, scale) =
        (space.translation(&own.translation), space.rotation(&own.rotation), space.scale(&own.scale));
    if !(exact.as_vec3().is_finite() && Vec3::from(scale).is_finite()) {
        refuse!(Invalid, super::place("node", &node.element), "its transform is not finite; export it again");
    }
    Ok((Transform { translation: exact.as_vec3().into(), rotation, scale, ..Transform::IDENTITY }, exact))
}

/// FBX gives each mesh of a character a skin of its own, and a player poses equal ones only once if they are one.
fn add_once(skin: Skin<'static>, known: &mut HashMap<Key, SkinId>, assets: &mut Assets<'static>) -> SkinId {
    let key = Key::of((&*skin.joints, bytemuck::cast_slice::<_, u8>(&skin.joint_from_mesh)));
    *known.entry(key).or_insert_with(|| assets.add_skin(skin))
}

fn lod_group(node: &ufbx::Node, space: Space, ids: &[NodeId]) -> Option<LodGroup> {
    let group = node.all_attribs.iter().find_map(|it| ufbx::as_lod_group(it))?;
    let children = &node.scale_helper.as_deref().unwrap_or(node).children;
    let levels = children.iter().enumerate().map(|(level, child)| {
        let threshold = group.lod_levels.get(level).map(|it| it.distance).filter(|it| *it > 0.0);
        let switch = threshold.map(|threshold| match group.relative_distances {
            true => Switch::Height((threshold / 100.0) as f32),
            false => Switch::Distance((threshold * space.unit) as f32),
        });
        (ids[child.element.typed_id as usize], switch)
    });
    Some(LodGroup { levels: levels.collect() })
}
