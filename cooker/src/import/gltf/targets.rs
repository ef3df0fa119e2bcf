//! What a channel moves. Plain channels and KHR_animation_pointer both come here as JSON pointers.

use std::collections::HashMap;

use firepack::{
    CameraProperty, LightProperty, MaterialId, NodeId, NodeProperty, SceneContent, Target, UvTransformPart,
};

use super::document::Document;
use super::hierarchy::Placed;
use super::material_paths::groups;
use super::nodes::{Imports, Instances};
use super::source_node::SourceNode;

/// Why a channel moves nothing.
pub enum Unresolved {
    OutOfRange,
    Unsupported,
    NoMorphs,
}

pub struct Targets<'a> {
    pub document: &'a Document<'a>,
    pub content: &'a SceneContent<'static>,
    pub nodes: &'a [SourceNode],
    pub imports: &'a Imports,
    pub instances: &'a Instances,
    pub materials: &'a HashMap<Option<usize>, MaterialId>,
    /// From [`index_by_source`].
    pub ids_by_source: Vec<(u32, u32)>,
    pub ids_by_mesh: Vec<(u32, u32)>,
}

/// Pairs of a key and a node's id, sorted.
pub fn index_by_source(placed: &[Placed], key: impl Fn(u32) -> Option<u32>) -> Vec<(u32, u32)> {
    let mut pairs: Vec<_> = (0..).zip(placed).filter_map(|(id, node)| Some((key(node.source)?, id))).collect();
    pairs.sort_unstable();
    pairs
}

fn ids_under(pairs: &[(u32, u32)], key: u32) -> impl Iterator<Item = u32> {
    pairs[pairs.partition_point(|pair| pair.0 < key)..].iter().take_while(move |pair| pair.0 == key).map(|pair| pair.1)
}

impl Targets<'_> {
    /// Empty where the pointer is sound and leads to something that the scene does not use.
    pub fn resolve(&self, pointer: &str) -> Result<Vec<Target>, Unresolved> {
        let pointer = pointer.strip_prefix("/extensions/KHR_lights_punctual").unwrap_or(pointer);
        let mut parts = pointer.splitn(4, '/').skip(1);
        let (Some(table), Some(Ok(index)), Some(property)) =
            (parts.next(), parts.next().map(str::parse::<u32>), parts.next())
        else {
            return Err(Unresolved::Unsupported);
        };
        let in_range = |name| {
            if (index as usize) < self.document.table(name).len() { Ok(()) } else { Err(Unresolved::OutOfRange) }
        };
        match table {
            "nodes" => in_range("nodes").and_then(|()| self.node(index, property)),
            // Not in the ratified object model, but written by exporters that came before it.
            "meshes" if property == "weights" => {
                in_range("meshes")?;
                self.morphing(ids_under(&self.ids_by_mesh, index), NodeProperty::MorphWeights)
            }
            "materials" => in_range("materials").and_then(|()| self.material(index, property)),
            "cameras" => in_range("cameras").and_then(|()| self.camera(index, property)),
            "lights" => self.light(index, property),
            _ => Err(Unresolved::Unsupported),
        }
    }

    fn node(&self, index: u32, property: &str) -> Result<Vec<Target>, Unresolved> {
        let ids = ids_under(&self.ids_by_source, index);
        let property = match property {
            "translation" => NodeProperty::Translation,
            "rotation" => NodeProperty::Rotation,
            "scale" => NodeProperty::Scale,
            "extensions/KHR_node_visibility/visible" => NodeProperty::Visible,
            _ => {
                let property = match property.strip_prefix("weights/").map(str::parse) {
                    Some(Ok(weight)) => NodeProperty::MorphWeight(weight),
                    None if property == "weights" => NodeProperty::MorphWeights,
                    _ => return Err(Unresolved::Unsupported),
                };
                return match self.nodes[index as usize].mesh {
                    Some(_) => self.morphing(ids, property),
                    None => Err(Unresolved::NoMorphs),
                };
            }
        };
        Ok(ids.map(|id| Target::Node(NodeId(id), property)).collect())
    }

    /// The weights belong to whatever shows the mesh: the node, or its instances.
    fn morphing(&self, ids: impl Iterator<Item = u32>, property: NodeProperty) -> Result<Vec<Target>, Unresolved> {
        let needed = if let NodeProperty::MorphWeight(weight) = property { weight as usize } else { 0 };
        let showing = ids.flat_map(|id| self.instances.get(&id).cloned().unwrap_or(id..id + 1)).map(NodeId);
        showing
            .map(|id| match self.content.scene.node(id) {
                Some(node) if needed < node.morph_weights.len() => Ok(Target::Node(id, property)),
                _ => Err(Unresolved::NoMorphs),
            })
            .collect()
    }

    fn material(&self, index: u32, property: &str) -> Result<Vec<Target>, Unresolved> {
        let Some(&id) = self.materials.get(&Some(index as usize)) else { return Ok(Vec::new()) };
        let material = &self.content.assets.materials[id.index()];
        let path = format!("/{property}");
        for group in groups(material.shading) {
            let Some(key) = path.strip_prefix(group.path).and_then(|rest| rest.strip_prefix('/')) else { continue };
            if let Some(&(_, parameter)) = group.parameters.iter().find(|(name, _)| *name == key) {
                return Ok(vec![Target::Material(id, parameter)]);
            }
            if let Some((key, part)) = key.split_once("/extensions/KHR_texture_transform/")
                && let Some(&(_, slot)) = group.textures.iter().find(|(name, _)| *name == key)
                && let Some(&part) = UvTransformPart::ALL.iter().find(|known| known.name() == part)
            {
                return Ok(material.texture(slot).map(|_| Target::UvTransform(id, slot, part)).into_iter().collect());
            }
        }
        Err(Unresolved::Unsupported)
    }

    fn camera(&self, index: u32, property: &str) -> Result<Vec<Target>, Unresolved> {
        let property = match property {
            "perspective/yfov" => CameraProperty::YFov,
            "perspective/aspectRatio" => CameraProperty::Aspect,
            "perspective/znear" | "orthographic/znear" => CameraProperty::Near,
            "perspective/zfar" | "orthographic/zfar" => CameraProperty::Far,
            "orthographic/xmag" => CameraProperty::HalfWidth,
            "orthographic/ymag" => CameraProperty::HalfHeight,
            _ => return Err(Unresolved::Unsupported),
        };
        Ok(self.imports.cameras.get(&index).map(|&id| Target::Camera(id, property)).into_iter().collect())
    }

    fn light(&self, index: u32, property: &str) -> Result<Vec<Target>, Unresolved> {
        let property = match property {
            "color" => LightProperty::Color,
            "intensity" => LightProperty::Intensity,
            "range" => LightProperty::Range,
            "spot/innerConeAngle" => LightProperty::InnerAngle,
            "spot/outerConeAngle" => LightProperty::OuterAngle,
            _ => return Err(Unresolved::Unsupported),
        };
        Ok(self.imports.lights.get(&index).map(|&id| Target::Light(id, property)).into_iter().collect())
    }
}
