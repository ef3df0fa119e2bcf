//! What a channel moves. Plain channels and KHR_animation_pointer both come here as JSON pointers.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use firepack::{CameraProperty, LightProperty, Material, MaterialId, NodeProperty, Target, UvTransformPart};

use crate::import::gltf::document::tables::Document;
use crate::import::gltf::geometry::meshes::SourceMeshes;
use crate::import::gltf::scene::hierarchy::Hierarchy;
use crate::import::gltf::scene::nodes::{AssetIds, Instancing};
use crate::import::gltf::scene::source_node::SourceNode;
use crate::schema::material_properties::groups;

/// What one channel moves, by the document's indices where the pack may have many copies.
#[derive(Clone, Copy)]
pub enum AnimatedProperty {
    /// A property of each copy of a node.
    Node(u32, NodeProperty),
    /// The weights belong to whatever shows a node's mesh: its copies, or their instances.
    Weights(u32, NodeProperty),
    /// All weights of each node that shows a mesh and has none of its own.
    DefaultWeights(u32),
    Asset(Target),
}

#[derive(Clone, Copy)]
pub struct Resolved {
    pub animated: AnimatedProperty,
    /// The number of bindings that it takes.
    pub count: u64,
    pub components: usize,
    /// The mesh whose weights it moves.
    pub mesh: Option<u32>,
}

impl Resolved {
    fn asset(target: Target) -> Option<Self> {
        Some(Self { animated: AnimatedProperty::Asset(target), count: 1, components: target.components()?, mesh: None })
    }
}

/// Why a channel moves nothing.
pub enum Unresolved {
    OutOfRange,
    Unsupported,
    NoMorphs,
}

pub struct Targets<'a> {
    pub document: &'a Document<'a>,
    pub nodes: &'a [SourceNode],
    pub hierarchy: &'a Hierarchy,
    pub instanced: &'a BTreeMap<u32, Instancing>,
    pub meshes: &'a SourceMeshes,
    pub materials: &'a [Material],
    pub material_ids: &'a HashMap<Option<usize>, MaterialId>,
    pub ids: &'a AssetIds,
    /// For each mesh, how many of the pack's nodes take their weights from it. Counted when first needed.
    pub default_weight_users: OnceCell<HashMap<u32, u64>>,
}

impl Targets<'_> {
    /// Returns `None` where the pointer is sound and leads to something that the scene does not use.
    pub fn resolve(&self, pointer: &str) -> Result<Option<Resolved>, Unresolved> {
        let pointer = pointer.strip_prefix("/extensions/KHR_lights_punctual").unwrap_or(pointer);
        let mut parts = pointer.splitn(4, '/').skip(1);
        let (Some(table), Some(Ok(index)), Some(property)) =
            (parts.next(), parts.next().map(str::parse::<u64>), parts.next())
        else {
            return Err(Unresolved::Unsupported);
        };
        let index = u32::try_from(index).map_err(|_| Unresolved::OutOfRange)?;
        let in_range = |name| {
            if (index as usize) < self.document.table(name).len() { Ok(()) } else { Err(Unresolved::OutOfRange) }
        };
        let resolved = match table {
            "nodes" => in_range("nodes").and_then(|()| self.node(index, property)),
            // The ratified object model lacks this, but exporters that came before it write it.
            "meshes" if property == "weights" => in_range("meshes").and_then(|()| self.default_weights(index)),
            "materials" => in_range("materials").and_then(|()| self.material(index, property)),
            "cameras" => in_range("cameras").and_then(|()| self.camera(index, property)),
            "lights" => self.light(index, property),
            _ => Err(Unresolved::Unsupported),
        };
        Ok(resolved?.filter(|resolved| resolved.count > 0))
    }

    fn node(&self, index: u32, property: &str) -> Result<Option<Resolved>, Unresolved> {
        let (property, components) = match property {
            "translation" => (NodeProperty::Translation, 3),
            "rotation" => (NodeProperty::Rotation, 4),
            "scale" => (NodeProperty::Scale, 3),
            "extensions/KHR_node_visibility/visible" => (NodeProperty::Visible, 1),
            "weights" => return self.weights(index, None),
            _ => {
                let weight = property.strip_prefix("weights/").and_then(|weight| weight.parse().ok());
                return self.weights(index, Some(weight.ok_or(Unresolved::Unsupported)?));
            }
        };
        let count = self.hierarchy.output_count(index);
        Ok(Some(Resolved { animated: AnimatedProperty::Node(index, property), count, components, mesh: None }))
    }

    /// How many of the pack's nodes show this one's mesh.
    fn user_count(&self, node: u32) -> u64 {
        self.hierarchy.copies[node as usize] * self.instanced.get(&node).map_or(1, |instancing| instancing.count as u64)
    }

    fn weights(&self, node: u32, only: Option<u32>) -> Result<Option<Resolved>, Unresolved> {
        let (mesh, count) = (self.nodes[node as usize].mesh.ok_or(Unresolved::NoMorphs)?, self.user_count(node));
        if count == 0 {
            return Ok(None);
        }
        let (property, components) = match (only, self.meshes.get(mesh).weights.len()) {
            (Some(weight), all) if (weight as usize) < all => (NodeProperty::MorphWeight(weight), 1),
            (None, all @ 1..) => (NodeProperty::MorphWeights, all),
            _ => return Err(Unresolved::NoMorphs),
        };
        Ok(Some(Resolved { animated: AnimatedProperty::Weights(node, property), count, components, mesh: Some(mesh) }))
    }

    fn default_weights(&self, mesh: u32) -> Result<Option<Resolved>, Unresolved> {
        let user_count = self.default_weight_users.get_or_init(|| {
            let mut user_count = HashMap::new();
            for (index, node, _) in self.hierarchy.shown(self.nodes) {
                if let Some(mesh) = node.default_weights_from() {
                    *user_count.entry(mesh).or_default() += self.user_count(index);
                }
            }
            user_count
        });
        let Some(&count) = user_count.get(&mesh) else { return Ok(None) };
        match self.meshes.get(mesh).weights.len() {
            0 => Err(Unresolved::NoMorphs),
            components => Ok(Some(Resolved {
                animated: AnimatedProperty::DefaultWeights(mesh),
                count,
                components,
                mesh: Some(mesh),
            })),
        }
    }

    fn material(&self, index: u32, property: &str) -> Result<Option<Resolved>, Unresolved> {
        let Some(&id) = self.material_ids.get(&Some(index as usize)) else { return Ok(None) };
        let material = &self.materials[id.index()];
        let path = format!("/{property}");
        for group in groups(material.shading) {
            let Some(key) = path.strip_prefix(group.path).and_then(|rest| rest.strip_prefix('/')) else { continue };
            if let Some(&(_, parameter)) = group.parameters.iter().find(|(name, _)| *name == key) {
                return Ok(Resolved::asset(Target::Material(id, parameter)));
            }
            if let Some((key, part)) = key.split_once("/extensions/KHR_texture_transform/")
                && let Some(&(_, slot)) = group.textures.iter().find(|(name, _)| *name == key)
                && let Some(&part) = UvTransformPart::ALL.iter().find(|known| known.name() == part)
            {
                return Ok(material.texture(slot).and_then(|_| Resolved::asset(Target::UvTransform(id, slot, part))));
            }
        }
        Err(Unresolved::Unsupported)
    }

    fn camera(&self, index: u32, property: &str) -> Result<Option<Resolved>, Unresolved> {
        let property = match property {
            "perspective/yfov" => CameraProperty::YFov,
            "perspective/aspectRatio" => CameraProperty::Aspect,
            "perspective/znear" | "orthographic/znear" => CameraProperty::Near,
            "perspective/zfar" | "orthographic/zfar" => CameraProperty::Far,
            "orthographic/xmag" => CameraProperty::HalfWidth,
            "orthographic/ymag" => CameraProperty::HalfHeight,
            _ => return Err(Unresolved::Unsupported),
        };
        Ok(self.ids.cameras.get(&index).and_then(|&id| Resolved::asset(Target::Camera(id, property))))
    }

    fn light(&self, index: u32, property: &str) -> Result<Option<Resolved>, Unresolved> {
        let property = match property {
            "color" => LightProperty::Color,
            "intensity" => LightProperty::Intensity,
            "range" => LightProperty::Range,
            "spot/innerConeAngle" => LightProperty::InnerAngle,
            "spot/outerConeAngle" => LightProperty::OuterAngle,
            _ => return Err(Unresolved::Unsupported),
        };
        Ok(self.ids.lights.get(&index).and_then(|&id| Resolved::asset(Target::Light(id, property))))
    }
}
