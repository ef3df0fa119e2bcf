//! From meshes as they were exported to meshes that draw fast.

mod authored;
mod lod;
mod places;
mod requirements;
mod rounding;
mod tangents;
#[cfg(test)]
mod tests;
mod uses;
mod vertices;
mod walk;

use std::collections::HashMap;

use firepack::{Assets, Mesh, MeshId, SceneContent, Topology, UvSet};
use glam::Vec2;
use rayon::prelude::*;
use tracing::{Span, trace_span};

use super::context::Context;
use crate::cache::Key;
use crate::import::OwnOptions;
use crate::{Compression, Options, Progress};
pub use authored::Bounds;
pub use lod::NearestPoints;
use lod::Poses;
use requirements::Requirements;
pub use tangents::with_tangents;
pub use uses::{Animated, MeshUse, uses};

/// A smaller mesh is cooked in less time than a file takes to write.
const MIN_CACHED_INDICES: usize = 768;
/// How far rounding may move a texture coordinate.
const MAX_UV_ERROR_TEXELS: f32 = 0.25;

struct Job<'a> {
    key: Key,
    used: MeshUse,
    options: &'a Options,
}

pub fn cook_all(assets: &mut Assets<'static>, uses: &[MeshUse], own_options: &OwnOptions, context: &Context<'_>) {
    let options = options_of_meshes(assets, own_options, context.options);
    let bounds = |mesh: &Mesh<'_>| (!mesh.lods.is_empty()).then(|| Bounds::of(mesh));
    let authored_bounds: Vec<_> = assets.meshes.iter().map(bounds).collect();
    rounding::round_positions(&mut assets.meshes, &options.iter().map(|it| position_error(it)).collect::<Vec<_>>());
    for (mesh, bounds) in assets.meshes.iter_mut().zip(authored_bounds) {
        bounds.inspect(|bounds| bounds.widen(mesh));
    }
    let job = |(index, (mesh, used)): (usize, (&Mesh<'_>, &MeshUse))| {
        let options = options[index];
        let Options { optimize, lods, .. } = *options;
        let key = Key::of((vertices::geometry_key(mesh), used.requirements, &used.poses, optimize, lods));
        Job { key, used: used.clone(), options }
    };
    let all_jobs: Vec<Job<'_>> = assets.meshes.par_iter().zip(uses).enumerate().map(job).collect();
    let identity = |job: &Job<'_>| job.options.optimize.then(|| Key::of((job.key, position_error(job.options) > 0.0)));
    let new_ids = keep_first_of_each(assets, &all_jobs.iter().map(identity).collect::<Vec<_>>());
    let mut jobs: Vec<Job<'_>> = Vec::new();
    for (job, id) in all_jobs.into_iter().zip(new_ids) {
        match jobs.get_mut(id.index()) {
            Some(first) => first.used.absorb(&job.used),
            None => jobs.push(job),
        }
    }

    context.options.progress.add_found(jobs.len());
    let parent = Span::current();
    assets.meshes.par_iter_mut().zip(&jobs).with_max_len(1).for_each(|(mesh, job)| {
        if context.options.progress.is_cancelled() {
            return;
        }
        let _span =
            trace_span!(parent: &parent, "mesh", name = ?mesh.name, triangles = mesh.triangle_count()).entered();
        load_or_cook(mesh, job, context);
        if job.options.optimize {
            for (index, set) in mesh.uv_sets.iter_mut().enumerate() {
                quantize(set, job.used.texels_per_unit.get(index).copied().unwrap_or(0.0));
            }
        }
        if position_error(job.options) > 0.0 {
            rounding::round_directions(mesh);
        }
        let may_reorder = job.options.optimize && !job.used.requirements.keeps_order;
        if may_reorder
            && job.options.compress == Compression::Small
            && let Some(walked) = walk::in_walking_order(mesh)
        {
            *mesh = walked;
        }
        context.options.progress.add_done();
    });

    // Meshes that differed only in what cooking removes, or in their materials, are now alike.
    let identity = |(mesh, job): (&Mesh<'_>, &Job<'_>)| job.options.optimize.then(|| vertices::geometry_key(mesh));
    let identities: Vec<_> = assets.meshes.par_iter().zip(&jobs).map(identity).collect();
    keep_first_of_each(assets, &identities);
}

fn options_of_meshes<'a>(assets: &Assets<'_>, own_options: &'a OwnOptions, of_pack: &'a Options) -> Vec<&'a Options> {
    let mut options = vec![of_pack; assets.meshes.len()];
    for object in &assets.render_objects {
        options[object.mesh.index()] = own_options.of_object(object).unwrap_or(of_pack);
    }
    options
}

fn position_error(options: &Options) -> f32 {
    if options.optimize { options.allowed(options.position_error) } else { 0.0 }
}

/// Returns the new id of each mesh. One without a key is like no other.
fn keep_first_of_each(assets: &mut Assets<'_>, keys: &[Option<Key>]) -> Vec<MeshId> {
    let (mut kept, mut new_ids) = (HashMap::new(), Vec::new());
    for (mesh, key) in std::mem::take(&mut assets.meshes).into_iter().zip(keys) {
        new_ids.push(match key {
            Some(key) => *kept.entry(key).or_insert_with(|| assets.add_mesh(mesh)),
            None => assets.add_mesh(mesh),
        });
    }
    assets.render_objects.iter_mut().for_each(|object| object.mesh = new_ids[object.mesh.index()]);
    new_ids
}

fn load_or_cook(mesh: &mut Mesh<'static>, job: &Job<'_>, context: &Context<'_>) {
    let (key, used, optimize, lods) = (job.key, &job.used, job.options.optimize, job.options.lods);
    if !mesh.lods.is_empty() {
        context.stats().meshes_cooked += 1;
        let bounds = Bounds::of(mesh);
        *mesh = authored::cook(mesh, used.requirements, optimize);
        return bounds.widen(mesh);
    }
    let is_cached = optimize && mesh.indices.len() >= MIN_CACHED_INDICES;
    let recalled = is_cached.then(|| context.load_cached(key)).flatten();
    let cooked = recalled.and_then(|found| found.read(|content| content.assets.meshes.first().map(Mesh::to_static)));
    let cooked = cooked.or_else(|| {
        context.stats().meshes_cooked += 1;
        if !optimize {
            return with_tangents(mesh, used.requirements.tangents_along?);
        }
        let (mut content, progress) = (SceneContent::default(), &context.options.progress);
        content.assets.add_mesh(optimized(mesh, used.requirements, lods.then_some(&used.poses), progress));
        // A cancelled mesh may lack its coarser levels.
        if is_cached && !progress.is_cancelled() {
            context.store_cached(key, &mut content);
        }
        content.assets.meshes.pop()
    });
    if let Some(mut cooked) = cooked {
        cooked.name = std::mem::take(&mut mesh.name);
        *mesh = cooked;
    }
}

/// It gets levels of detail if it is given the poses that they must hold in.
fn optimized(
    source: &Mesh<'_>,
    requirements: Requirements,
    poses: Option<&Poses>,
    progress: &Progress,
) -> Mesh<'static> {
    let places = places::first_at_each(&source.positions);
    let canonical = vertices::weld_remap(source, &places);
    let mut indices = source.indices.to_vec();
    indices.par_iter_mut().with_min_len(1 << 16).for_each(|index| *index = canonical[*index as usize]);
    if source.topology != Topology::Triangles {
        return vertices::in_order_of_use(source, indices);
    }

    drop_degenerate(source, &mut indices);
    let tangents_along = requirements.tangents_along.filter(|_| source.tangents.is_empty());
    let with_tangents =
        tangents_along.and_then(|uv_set| with_tangents(&vertices::in_order_of_use(source, indices.clone()), uv_set));
    let (source, indices, places) = match &with_tangents {
        Some(mesh) => (mesh, mesh.indices.to_vec(), places::first_at_each(&mesh.positions)),
        None => (source, indices, places),
    };
    match poses {
        Some(poses) => lod::with_levels(source, (indices, places), requirements, poses, progress),
        None => lod::without_levels(source, indices, requirements),
    }
}

/// Drops the triangles that have two corners in one place whatever the pose. A mesh must keep one.
fn drop_degenerate(mesh: &Mesh<'_>, indices: &mut Vec<u32>) {
    let is_rigid = mesh.influences.is_empty() && mesh.morphs.deltas.is_empty();
    let coincide = |a: u32, b: u32| a == b || (is_rigid && mesh.positions[a as usize] == mesh.positions[b as usize]);
    let triangles = indices.as_chunks_mut::<3>().0;
    let mut kept = 0;
    for index in 0..triangles.len() {
        let [a, b, c] = triangles[index];
        if !(coincide(a, b) || coincide(b, c) || coincide(c, a)) {
            triangles[kept] = [a, b, c];
            kept += 1;
        }
    }
    indices.truncate(kept.max(1) * 3);
}

/// Rounds a UV set to 16 bits over the set's own range, if that is fine enough.
fn quantize(set: &mut UvSet<'_>, texels_per_unit: f32) {
    /// A set that no texture reads, such as a light map's, is taken to span this many texels.
    const UNKNOWN_TEXELS_PER_UNIT: f32 = 1024.0;
    let UvSet::Float(uvs) = set else { return };
    let bounds = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    let (min, max) = uvs.iter().fold(bounds, |(min, max), &uv| (min.min(uv.into()), max.max(uv.into())));
    let span = max - min;
    let texels_per_unit = if texels_per_unit == 0.0 { UNKNOWN_TEXELS_PER_UNIT } else { texels_per_unit };
    if span.max_element() / 65535.0 / 2.0 * texels_per_unit <= MAX_UV_ERROR_TEXELS {
        let divisor = span.max(Vec2::splat(f32::MIN_POSITIVE));
        let values = uvs.iter().map(|&uv| ((Vec2::from(uv) - min) / divisor * 65535.0 + 0.5).as_u16vec2().to_array());
        *set = UvSet::Quantized { values: values.collect(), offset: min.into(), scale: span.into() };
    }
}
