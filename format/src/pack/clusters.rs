//! Version 1 of the optional sections that hold the meshes' cluster hierarchies.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::payload::{Payload, Slice, SliceWriter, StoredSections, Unwritten};
use super::sections;
use crate::{ClusterHierarchy, Fault, Indices, Lod, Mesh, SceneContent};

#[derive(Serialize, Deserialize)]
struct HierarchyRecord {
    mesh: u32,
    fingerprint: u64,
    clusters: Slice,
    further_lods: Vec<(Slice, f32)>,
}

pub fn encode<'a>(unwritten: &Unwritten<'a>) -> Option<Vec<Payload<'a>>> {
    let meshes = &unwritten.content.assets.meshes;
    let is_stale: Vec<bool> = meshes.par_iter().map(Mesh::has_stale_hierarchy).collect();
    let (mut records, mut data) = (Vec::new(), SliceWriter::default());
    for (id, mesh) in meshes.iter().enumerate().filter(|(id, _)| !is_stale[*id]) {
        if let Some(ClusterHierarchy { clusters, further_lods, fingerprint }) = &mesh.hierarchy {
            records.push(HierarchyRecord {
                mesh: id as u32,
                fingerprint: *fingerprint,
                clusters: data.add(clusters),
                further_lods: further_lods.iter().map(|lod| (data.add(lod.indices.as_bytes()), lod.error)).collect(),
            });
        }
    }
    Some(vec![Payload::table(sections::HIERARCHIES, &records), data.finish(sections::CLUSTERS)])
}

/// The meshes must have been decoded.
pub fn decode<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let (meshes, mut data) = (&mut content.assets.meshes, stored.slices(sections::CLUSTERS));
    let attach = |HierarchyRecord { mesh: id, fingerprint, clusters, further_lods }| {
        let count = meshes.len();
        let mesh =
            meshes.get_mut(id as usize).ok_or_else(|| format!("it refers to mesh {id}, and there are {count}"))?;
        let clusters = data.take(clusters)?;
        let further_lods = further_lods.into_iter().map(|(slice, error)| match mesh.indices {
            Indices::U16(_) => data.take(slice).map(|values| Lod::new(Indices::U16(values), error)),
            Indices::U32(_) => data.take(slice).map(|values| Lod::new(Indices::U32(values), error)),
        });
        let further_lods = further_lods.collect::<Result<_, _>>()?;
        match mesh.hierarchy.replace(ClusterHierarchy { clusters, further_lods, fingerprint }) {
            Some(_) => Err(format!("mesh {id} already has clusters")),
            None => Ok(()),
        }
    };
    stored.table(sections::HIERARCHIES, attach).map(drop)
}
