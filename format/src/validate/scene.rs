//! Rules for nodes.

use bytemuck::{bytes_of, cast_slice};

use super::rule::{Checked, all_finite, fault, in_range, is_unit, require};
use crate::model::node_row::{NO_ID, NodeFlags, NodeRow, Span};
use crate::{Fault, SceneContent};

/// Checks the nodes in their order.
pub struct Nodes<'c, 'a> {
    content: &'c SceneContent<'a>,
    checked: usize,
    // Spans may not overlap, or a small file could ask for endless work.
    text_end: usize,
    objects_end: usize,
    weights_end: usize,
}

impl<'c, 'a> Nodes<'c, 'a> {
    pub fn new(content: &'c SceneContent<'a>) -> Self {
        Self { content, checked: 0, text_end: 0, objects_end: 0, weights_end: 0 }
    }

    pub fn check_next(&mut self, node: &NodeRow) -> Checked {
        let SceneContent { assets, scene, .. } = self.content;
        let index = self.checked;
        self.checked += 1;

        let parent = node.parent;
        require!(
            Order,
            parent == NO_ID || (parent as usize) < index,
            "its parent, node {parent}, does not come before it"
        );
        require!(Value, NodeFlags::all().contains(node.flags), "reserved flags are set");
        require!(Value, all_finite(cast_slice(bytes_of(&node.transform))), "its transform holds NaN or infinity");
        let rotation = node.transform.rotation;
        require!(Value, is_unit(rotation.into()), "its rotation {rotation:?} is not a unit quaternion");

        for (kind, span) in [("name", node.name), ("extras", node.extras)] {
            claim(kind, span, &mut self.text_end, scene.text.get(span.range()))?;
        }
        let weights = scene.morph_weights.get(node.morph_weights.range());
        let weights = claim("morph weights", node.morph_weights, &mut self.weights_end, weights)?;
        require!(Value, all_finite(weights), "a morph weight is not finite");

        let references = [
            ("skin", node.skin, assets.skins.len()),
            ("light", node.light, assets.lights.len()),
            ("camera", node.camera, assets.cameras.len()),
        ];
        for (kind, id, count) in references.into_iter().filter(|(_, id, _)| *id != NO_ID) {
            in_range(kind, id as usize, count)?;
        }

        let objects = scene.render_objects.get(node.render_objects.range());
        for object in claim("render objects", node.render_objects, &mut self.objects_end, objects)? {
            in_range("render object", object.index(), assets.render_objects.len())?;
            let mesh_id = assets.render_objects[object.index()].mesh;
            if let (Some(skin), Some(mesh)) = (assets.skins.get(node.skin as usize), assets.meshes.get(mesh_id.index()))
            {
                let (needed, joints) = (mesh.joint_bounds.len(), skin.joints.len());
                require!(
                    Count,
                    needed <= joints,
                    "mesh {} needs {needed} joints, and the node's skin has {joints}",
                    mesh_id.0
                );
            }
        }
        Ok(())
    }
}

/// `found` is what `span` covers, if it lies within its array.
fn claim<T>(kind: &str, span: Span, claimed_end: &mut usize, found: Option<T>) -> Result<T, Fault> {
    let found = found.filter(|_| span.len == 0 || span.start as usize >= *claimed_end);
    let found =
        found.ok_or_else(|| fault!(Reference, "the span of its {kind} is out of range or overlaps an earlier one"))?;
    if span.len > 0 {
        *claimed_end = span.range().end;
    }
    Ok(found)
}
