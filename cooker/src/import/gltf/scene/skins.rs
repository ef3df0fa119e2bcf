//! The skins that the scene uses.

use std::collections::BTreeMap;

use firepack::{Affine, Assets, NodeId, Skin, SkinId, Transform};
use gltf::json;

use super::hierarchy::{Hierarchy, Layout};
use super::source_node::SourceNode;
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::data::accessor::{Accessor, Accessors};
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::data::elements::Selection;
use crate::import::gltf::document::tables::{Document, check_finite};
use crate::import::gltf::geometry::primitive::SkinLimit;
use crate::import::limits::DecodeBudget;

/// The skins that have joints, before their matrices are read.
#[derive(Default)]
pub struct Skins {
    /// Each skin with its index in the document, and the accessor of its matrices.
    planned: Vec<(u32, json::Skin, Option<Accessor>)>,
    /// The tightest limit for each mesh that a skin deforms.
    pub limits: BTreeMap<usize, SkinLimit>,
}

impl Skins {
    pub fn plan(
        document: &Document<'_>,
        nodes: &[SourceNode],
        hierarchy: &mut Hierarchy,
        accessors: &mut Accessors<'_>,
        budget: &mut DecodeBudget,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut uses = BTreeMap::<u32, Vec<usize>>::new();
        for (skin, mesh) in hierarchy.shown(nodes).filter_map(|(_, node, _)| node.skin.zip(node.mesh)) {
            uses.entry(skin).or_default().push(mesh as usize);
        }

        let mut skins = Self::default();
        for (index, meshes) in uses {
            let source: json::Skin = document.table("skins").get(index as usize)?;
            let (place, joint_count) = (format!("skins[{index}]"), source.joints.len());
            if joint_count == 0 {
                warnings.add(Kind::NoJoints, place, "it has no joints, so its meshes stay rigid");
                continue;
            }
            for &joint in &source.joints {
                let node = document.table("nodes").check(joint.value(), format_args!("{place}.joints"))?;
                hierarchy.require_joint(node as u32, warnings);
            }
            budget.spend_on_scene(0, (joint_count * size_of::<Affine>()) as u64, &place)?;

            let mut matrices = None;
            if let Some(accessor) = source.inverse_bind_matrices {
                let place = format!("{place}.inverseBindMatrices");
                let accessor = matrices.insert(accessors.get(accessor.value(), &[16], &place, warnings)?);
                if accessor.count < joint_count {
                    refuse!(Invalid, place, "there are {} matrices for {joint_count} joints", accessor.count);
                }
                budget.spend(accessor.cost(joint_count), &place)?;
            }
            skins.planned.push((index, source, matrices));

            let limit = SkinLimit { skin: index as usize, joint_count };
            for mesh in meshes {
                let tightest = skins.limits.entry(mesh).or_insert(limit);
                if joint_count < tightest.joint_count {
                    *tightest = limit;
                }
            }
        }
        Ok(skins)
    }

    /// Returns their ids by the document's indices.
    pub fn decode(
        self,
        layout: &Layout,
        buffers: &Buffers,
        assets: &mut Assets<'static>,
    ) -> Result<BTreeMap<u32, SkinId>> {
        let mut ids = BTreeMap::new();
        for (index, json::Skin { name, joints, .. }, accessor) in self.planned {
            let node_id = |joint: &json::Index<_>| {
                NodeId(layout.first_output[joint.value()].expect("the plan required every joint"))
            };
            let joints: Vec<NodeId> = joints.iter().map(node_id).collect();
            let matrices: Vec<Affine> = match accessor {
                Some(accessor) => accessor
                    .open(buffers)?
                    .read::<16>(&Selection::First(joints.len()))
                    .iter()
                    .map(affine_part)
                    .collect(),
                None => vec![Transform::IDENTITY.to_affine(); joints.len()],
            };
            check_finite(bytemuck::cast_slice(&matrices), format_args!("skins[{index}].inverseBindMatrices"))?;
            ids.insert(index, assets.add_skin(Skin::new(name.unwrap_or_default(), joints, matrices)));
        }
        Ok(ids)
    }
}

fn affine_part(matrix: &[f32; 16]) -> Affine {
    std::array::from_fn(|column| std::array::from_fn(|row| matrix[column * 4 + row]))
}
