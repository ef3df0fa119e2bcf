//! The skins that the scene uses.

use std::collections::BTreeMap;

use firepack::{Affine, Assets, NodeId, Skin, SkinId, Transform};
use serde::Deserialize;

use super::accessor::{Accessor, Accessors};
use super::buffers::Buffers;
use super::document::{Document, check_finite};
use super::elements::Picked;
use super::hierarchy::{Hierarchy, Layout};
use super::primitive::SkinLimit;
use super::source_node::SourceNode;
use crate::import::limits::Allowance;
use crate::import::problem::{Result, Warnings, refuse};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SourceSkin {
    name: String,
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

/// The skins that have joints, before their matrices are read.
#[derive(Default)]
pub struct Skins {
    /// Each with the document's index.
    planned: Vec<(u32, SourceSkin, Option<Accessor>)>,
    /// For each mesh that some skin bends.
    pub limits: BTreeMap<usize, SkinLimit>,
}

impl Skins {
    pub fn plan(
        document: &Document<'_>,
        nodes: &[SourceNode],
        hierarchy: &mut Hierarchy,
        accessors: &mut Accessors<'_>,
        allowance: &mut Allowance,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut uses = BTreeMap::<u32, Vec<usize>>::new();
        for (skin, mesh) in hierarchy.shown(nodes).filter_map(|(_, node, _)| node.skin.zip(node.mesh)) {
            uses.entry(skin).or_default().push(mesh as usize);
        }

        let mut skins = Self::default();
        for (index, meshes) in uses {
            let source: SourceSkin = document.table("skins").get(index as usize)?;
            let (place, joint_count) = (format!("skins[{index}]"), source.joints.len());
            if joint_count == 0 {
                warnings.add("no-joints", place, "it has no joints, so its meshes stay rigid");
                continue;
            }
            for &joint in &source.joints {
                let node = document.table("nodes").check(joint, format_args!("{place}.joints"))?;
                hierarchy.require_joint(node as u32, warnings);
            }
            allowance.spend_on_tables(0, (joint_count * size_of::<Affine>()) as u64, &place)?;

            let mut matrices = None;
            if let Some(accessor) = source.inverse_bind_matrices {
                let place = format!("{place}.inverseBindMatrices");
                let accessor = matrices.insert(accessors.get(accessor, &[16], &place, warnings)?);
                if accessor.count < joint_count {
                    refuse!(place, "there are {} matrices for {joint_count} joints", accessor.count);
                }
                allowance.spend(accessor.cost(joint_count), &place)?;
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
        buffers: &Buffers<'_>,
        assets: &mut Assets<'static>,
    ) -> Result<BTreeMap<u32, SkinId>> {
        let mut ids = BTreeMap::new();
        for (index, SourceSkin { name, joints, .. }, accessor) in self.planned {
            let placed = |&joint: &usize| NodeId(layout.first_placed[joint].expect("the plan required every joint"));
            let joints: Vec<NodeId> = joints.iter().map(placed).collect();
            let matrices: Vec<Affine> = match accessor {
                Some(accessor) => {
                    accessor.open(buffers)?.read::<16>(&Picked::First(joints.len())).iter().map(affine_part).collect()
                }
                None => vec![Transform::IDENTITY.to_affine(); joints.len()],
            };
            check_finite(bytemuck::cast_slice(&matrices), format_args!("skins[{index}].inverseBindMatrices"))?;
            ids.insert(index, assets.add_skin(Skin::new(name, joints, matrices)));
        }
        Ok(ids)
    }
}

fn affine_part(matrix: &[f32; 16]) -> Affine {
    std::array::from_fn(|column| std::array::from_fn(|row| matrix[column * 4 + row]))
}
