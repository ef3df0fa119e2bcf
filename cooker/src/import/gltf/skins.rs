//! The skins that the scene uses.

use std::collections::BTreeMap;

use firepack::{Affine, Assets, NodeId, Skin, SkinId, Transform};
use gltf::json;

use super::accessor::Accessors;
use super::document::{Document, check_finite};
use super::elements::Picked;
use super::hierarchy::Hierarchy;
use super::primitive::SkinLimit;
use super::source_node::SourceNode;
use crate::import::limits::Allowance;
use crate::import::problem::{Result, Warnings, refuse};

#[derive(Default)]
pub struct Skins {
    /// By the document's index; `None` for one without joints.
    pub ids: BTreeMap<u32, Option<SkinId>>,
    /// For each mesh that some skin bends.
    pub limits: BTreeMap<usize, SkinLimit>,
}

pub fn import(
    document: &Document<'_>,
    nodes: &[SourceNode],
    hierarchy: &mut Hierarchy,
    accessors: &mut Accessors<'_>,
    allowance: &mut Allowance,
    assets: &mut Assets<'static>,
    warnings: &mut Warnings,
) -> Result<Skins> {
    let shown = hierarchy.placed.iter().map(|placed| &nodes[placed.source as usize]);
    let uses: BTreeMap<u32, Vec<usize>> = shown.fold(BTreeMap::new(), |mut uses, node| {
        if let (Some(skin), Some(mesh)) = (node.skin, node.mesh) {
            uses.entry(skin).or_default().push(mesh as usize);
        }
        uses
    });

    let mut skins = Skins::default();
    for (index, meshes) in uses {
        let source: json::Skin = document.table("skins").get(index as usize)?;
        let (place, joint_count) = (format!("skins[{index}]"), source.joints.len());
        if joint_count == 0 {
            warnings.add("no-joints", place, "it has no joints, so its meshes stay rigid");
            skins.ids.insert(index, None);
            continue;
        }
        let mut joints = Vec::with_capacity(joint_count);
        for joint in &source.joints {
            let node = document.table("nodes").check(joint.value(), format_args!("{place}.joints"))?;
            joints.push(NodeId(hierarchy.joint(node as u32, warnings)));
        }

        let mut matrices = vec![Transform::IDENTITY.to_affine(); joint_count];
        if let Some(accessor) = source.inverse_bind_matrices {
            let place = format!("{place}.inverseBindMatrices");
            let accessor = accessors.get(accessor.value(), &[16], &place, warnings)?;
            if accessor.count < joint_count {
                refuse!(place, "there are {} matrices for {joint_count} joints", accessor.count);
            }
            allowance.spend(accessor.cost(joint_count), &place)?;
            let full = accessor.open(accessors.buffers)?.read::<16>(&Picked::First(joint_count));
            matrices = full.iter().map(affine_part).collect();
            check_finite(bytemuck::cast_slice(&matrices), &place)?;
        }
        skins.ids.insert(index, Some(assets.add_skin(Skin::new(source.name.unwrap_or_default(), joints, matrices))));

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

fn affine_part(matrix: &[f32; 16]) -> Affine {
    std::array::from_fn(|column| std::array::from_fn(|row| matrix[column * 4 + row]))
}
