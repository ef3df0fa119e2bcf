//! `MSFT_lod`, whose coarser levels are nodes outside the scene.

use std::collections::{HashMap, HashSet};

use firepack::NodeId;
use serde::Deserialize;

use super::hierarchy::OutputNode;
use super::source_node::SourceNode;
use crate::diagnostic::{Kind, Result, Warnings};
use crate::import::gltf::document::tables::Document;
use crate::import::imported::{LodGroup, Switch};

/// For each node that has coarser levels, those nodes and their switches.
#[derive(Default)]
pub struct Lods(HashMap<u32, Vec<(u32, Option<Switch>)>>);

#[derive(Deserialize)]
struct Hints {
    #[serde(rename = "MSFT_screencoverage")]
    coverage: Vec<f32>,
}

impl Lods {
    /// If they are `wanted`, puts the coarser levels beside their nodes, for the conventions to merge.
    pub fn adopt(
        document: &Document<'_>,
        nodes: &mut [SourceNode],
        roots: Option<&mut Vec<u32>>,
        wanted: bool,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let used = document.property::<Vec<String>>("extensionsUsed")?.unwrap_or_default();
        if !used.iter().any(|name| name == "MSFT_lod") {
            return Ok(Self::default());
        }
        if !wanted {
            let finding = "it has levels of detail in MSFT_lod, which are left out; --artist-lods takes them";
            warnings.add_to(Kind::UnusedConvention, finding.to_owned());
            return Ok(Self::default());
        }
        let (table, mut all) = (document.table("nodes"), HashMap::new());
        for (index, node) in nodes.iter().enumerate() {
            let item: serde_json::Value = serde_json::from_str(table.items[index].get()).unwrap_or_default();
            let Some(ids) = item.pointer("/extensions/MSFT_lod/ids") else { continue };
            let place = format!("nodes[{index}].extensions.MSFT_lod.ids");
            let ids = Vec::<usize>::deserialize(ids)
                .map_err(|error| crate::Diagnostic::new(Kind::Invalid, &place, error.to_string()))?;
            // Each level is shown down to its own share of the picture's area, where the next takes over.
            let coverage = serde_json::from_str::<Hints>(&node.extras).map(|it| it.coverage).unwrap_or_default();
            let level = |(finer, id): (usize, usize)| {
                let switch =
                    coverage.get(finer).filter(|share| **share > 0.0).map(|share| Switch::Height(share.sqrt()));
                Ok((table.check(id, &place)? as u32, switch))
            };
            all.insert(index as u32, ids.into_iter().enumerate().map(level).collect::<Result<Vec<_>>>()?);
        }
        let widened = |siblings: &[u32]| {
            let mut seen: HashSet<u32> = siblings.iter().copied().collect();
            let coarser = siblings.iter().filter_map(|id| all.get(id)).flatten().map(|(id, _)| *id);
            siblings.iter().copied().chain(coarser.filter(|id| seen.insert(*id))).collect::<Vec<_>>()
        };
        nodes.iter_mut().for_each(|node| node.children = widened(&node.children).into());
        roots.into_iter().for_each(|roots| *roots = widened(roots));
        Ok(Self(all))
    }

    pub fn groups(&self, outputs: &[OutputNode]) -> Vec<LodGroup> {
        let shown = || (0..).map(NodeId).zip(outputs).filter(|(_, output)| output.is_shown && !self.0.is_empty());
        let ids: HashMap<_, _> = shown().map(|(id, output)| ((output.parent, output.source), id)).collect();
        let group = |(id, output): (NodeId, &OutputNode)| {
            let coarser = self.0.get(&output.source)?.iter().filter(|(source, _)| *source != output.source);
            let coarser = coarser.filter_map(|&(source, switch)| Some((*ids.get(&(output.parent, source))?, switch)));
            Some(LodGroup { levels: std::iter::once((id, None)).chain(coarser).collect() })
        };
        shown().filter_map(group).collect()
    }
}
