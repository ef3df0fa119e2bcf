//! Rules for a mesh's clusters. They keep the triangles that a cluster names in range.

use super::mesh;
use super::rule::{Checked, all_finite, fault, require};
use crate::{Cluster, ClusterHierarchy, Mesh, Topology};

pub fn check(mesh: &Mesh<'_>) -> Checked {
    let Some(hierarchy) = mesh.hierarchy() else { return Ok(()) };
    require!(Value, mesh.topology == Topology::Triangles, "only triangles have clusters");
    require!(
        Limit,
        hierarchy.further_lods.len() <= ClusterHierarchy::MAX_FURTHER_LODS,
        "it has more than {} further levels of detail",
        ClusterHierarchy::MAX_FURTHER_LODS
    );
    mesh::levels(mesh, &hierarchy.further_lods, mesh.lods.len())?;

    let (mut clusters, mut next, mut level_end) = (hierarchy.clusters.iter().enumerate(), 0, 0);
    for (level, (indices, _)) in mesh.levels().enumerate() {
        level_end += indices.len() as u64 / 3;
        require!(Limit, level_end <= u32::MAX.into(), "its levels have 2^32 triangles or more between them");
        while next < level_end {
            let (index, cluster) =
                clusters.next().ok_or_else(|| fault!(Count, "its clusters end within level {level}"))?;
            one(cluster, next, level_end).map_err(|fault| fault.in_part(format_args!("cluster {index}")))?;
            next += u64::from(cluster.triangle_count);
        }
    }
    require!(Count, clusters.next().is_none(), "it has clusters after the end of its last level");
    Ok(())
}

fn one(cluster: &Cluster, next: u64, level_end: u64) -> Checked {
    let Cluster {
        bounds,
        error_sphere,
        coarser_sphere,
        error,
        coarser_error,
        first_triangle,
        triangle_count,
        insets: _,
    } = *cluster;
    require!(Order, u64::from(first_triangle) == next, "it starts at triangle {first_triangle}, and {next} is next");
    require!(
        Count,
        (1..=Cluster::MAX_TRIANGLES).contains(&(triangle_count as usize)),
        "it has {triangle_count} triangles, and must have from 1 to {}",
        Cluster::MAX_TRIANGLES
    );
    require!(Reference, next + u64::from(triangle_count) <= level_end, "it passes the end of its level");
    let spheres = [bounds, error_sphere, coarser_sphere];
    require!(
        Value,
        all_finite(spheres.as_flattened()) && spheres.iter().all(|sphere| sphere[3] >= 0.0),
        "one of its spheres is not finite, or has a negative radius"
    );
    require!(
        Order,
        0.0 <= error && error <= coarser_error && coarser_error.is_finite(),
        "its error, {error}, and the coarser one, {coarser_error}, are out of order"
    );
    Ok(())
}
