//! The light field: for each node of a few nested grids, how much of the sky it sees in each direction, and what it sees instead.
//!
//! It lies in the world and knows nothing of the picture, so a roof that is out of view still darkens a room, and nothing
//! changes as the camera turns. A level is made in these steps, and kept until its grid moves or the scene or its light changes:
//!
//! 1. The scene's still triangles mark the links between nodes that they cross.
//! 2. A sweep carries the sky's light through the open links, in 96 directions.
//! 3. The surfaces are lit by that and by the lights, and two more sweeps carry what they send back.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use firepack::{Aabb, LightKind};
use glam::{Vec3, Vec3A, Vec4};

use super::grids::{self, Grid};
use super::steps::StudioStep;
use crate::constants::{FIELD_BUNDLES, WORK_GROUP_SIZE};
use crate::gpu::{Buffer, BufferSlice, Gpu, Memory, Usage};
use crate::render::frame::{Frame, Retired};
use crate::render::lighting::lights::{LightRecord, PlacedLight};
use crate::render::plan::{FrameRecord, Plan};
use crate::render::recording::Recording;
use crate::render::visibility::records::SceneGroupRecord;
use crate::world::lamp::Lamp;
use crate::{PackId, Result, View, World};

const NODE_BYTES: u64 = 48;
const SIGHT_BYTES: u64 = FIELD_BUNDLES as u64 * 4;
/// A word for each of a node's sides.
const SIDES_BYTES: u64 = 24;
const FLOW_BYTES: u64 = FIELD_BUNDLES as u64 * 16;
/// They list 2 billion triangles.
const MAX_CHUNKS: u64 = 1 << 22;
const BOUNCE_SWEEPS: usize = 2;
/// The light of this many directional lights bounces, and in each grid that of this many others.
const MAX_SUNS: usize = 4;
const MAX_LAMPS: usize = 64;
/// The outer share of a grid's reach, in which it gives way to the next coarser one.
const FADE_SHARE: f32 = 0.4;

/// `Fade` in `frame.glsl`. One that is all zero holds nothing.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Fade {
    center: Vec4,
    reach: Vec4,
    sharpness: Vec4,
}

impl Fade {
    fn new(center: Vec3, reach: Vec3, width: Vec3) -> Self {
        Self { center: center.extend(0.0), reach: reach.extend(0.0), sharpness: width.recip().extend(0.0) }
    }
}

/// `Grid` in `frame.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GridRecord {
    origin: Vec3,
    cell: f32,
    size: [u32; 3],
    open_faces: u32,
    nodes: u64,
    sight: u64,
}

/// `FieldLevel` in `frame.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LevelRecord {
    fade: Fade,
    grid: GridRecord,
}

/// `FieldJob` in `studio/job.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct JobRecord {
    grid: GridRecord,
    outer: GridRecord,
    groups: u64,
    chunks: u64,
    albedos: u64,
    direct: u64,
    radiances: u64,
    flow: u64,
    lights: u64,
    group_count: u32,
    item_count: u32,
    chunk_capacity: u32,
    sun_count: u32,
    light_count: u32,
    longest: u32,
}

struct Level {
    grid: Grid,
    /// The nodes, and then what each one sees of the sky.
    buffer: Buffer,
    /// A hash of all that it is to be made from, and of all that it was made from.
    wanted: u64,
    made: Option<u64>,
}

impl Level {
    /// With its origin measured from `from`.
    fn record(&self, from: Vec3) -> GridRecord {
        let (Grid { origin, cell, size, open_faces, .. }, nodes) = (self.grid, self.buffer.address);
        let sight = nodes + self.grid.node_count() * NODE_BYTES;
        GridRecord { origin: origin - from, cell, size: size.into(), open_faces, nodes, sight }
    }
}

/// What lights the field.
pub struct Illumination<'a> {
    pub view: &'a View,
    pub plan: &'a Plan,
    /// The pack whose environment it is.
    pub sky: Option<PackId>,
}

#[derive(Default)]
pub struct Field {
    levels: Vec<Level>,
    suns: Vec<LightRecord>,
    has_shadows: bool,
    /// What the levels are made in, one after another.
    scratch: Option<Buffer>,
}

impl Field {
    /// For when what was recorded may never have run.
    pub fn forget(&mut self) {
        self.levels.iter_mut().for_each(|level| level.made = None);
    }

    /// Lays the grids out for this frame, and tells the shaders where they are.
    pub fn fit(
        &mut self,
        gpu: &Arc<Gpu>,
        world: &World,
        &Illumination { view, plan, sky }: &Illumination<'_>,
        record: &mut FrameRecord,
        retired: &mut Retired,
    ) -> Result<()> {
        let groups = world.groups.values().filter(|group| !group.copies.is_empty());
        let still = groups.fold(Aabb::EMPTY, |all, group| all.union(&group.still.now.bounds));
        // A model darkens the ground about as far as it is high.
        let margin = plan.ground.filter(|_| !still.is_empty()).map_or(0.0, |ground| (still.max[1] - ground).max(0.0));
        let (beside, below) = (Vec3::new(margin, 0.0, margin), (still.max[1] - margin).min(still.min[1]));
        let (min, max) = (Vec3::from(still.min).with_y(below) - beside, Vec3::from(still.max) + beside);
        let (scene, eye) =
            (if margin > 0.0 { Aabb { min: min.into(), max: max.into() } } else { still }, view.camera.eye());
        let grids = grids::ladder(&scene, eye);

        let mut suns: Vec<&PlacedLight> = plan.suns.iter().collect();
        suns.sort_by(|a, b| b.lamp.intensity.total_cmp(&a.lamp.intensity));
        self.has_shadows = view.shadows;
        self.suns =
            suns.iter().take(MAX_SUNS).map(|sun| self.light(Lamp { position: Vec3A::ZERO, ..sun.lamp })).collect();
        let mut hasher = DefaultHasher::new();
        hash_still_things(world, &mut hasher);
        (sky, plan.has_sky_sun, view.shadows, cast_slice::<_, u8>(&self.suns)).hash(&mut hasher);
        [view.environment_intensity, view.sky_rotation].map(f32::to_bits).hash(&mut hasher);

        self.levels.drain(grids.len().min(self.levels.len())..).for_each(|level| retired.add(level.buffer));
        for (index, grid) in grids.into_iter().enumerate() {
            if index == self.levels.len() {
                self.levels.push(Level { grid, buffer: Buffer::new(gpu, 0, Memory::Device)?, wanted: 0, made: None });
            }
            let level = &mut self.levels[index];
            level.grid = grid;
            if retired.reserve(gpu, &mut level.buffer, (grid.node_count() * (NODE_BYTES + SIGHT_BYTES)) as usize)? {
                level.made = None;
            }
            // A level takes light from the coarser ones, so their hash runs on into its own.
            bytes_of(&GridRecord { nodes: 0, sight: 0, ..level.record(Vec3::ZERO) }).hash(&mut hasher);
            level.wanted = hasher.finish();
            let reach = grid.reach.min(Vec3::splat(1e30));
            record.field_levels[index] =
                LevelRecord { fade: Fade::new(Vec3::ZERO, reach, reach * FADE_SHARE), grid: level.record(eye) };
        }
        if let Some(coarsest) = self.levels.first() {
            // What moves may be outside the still scene, where it gets a fading share of what the nearest nodes have.
            let width = beside.max(Vec3::splat(coarsest.grid.cell * 8.0));
            let reach = Vec3::from(still.half_size()) + coarsest.grid.cell + width;
            record.field_extent =
                Fade::new(Vec3::from(still.center()) - eye, reach + Vec3::Y * (still.min[1] - below), width);
        }
        Ok(())
    }

    /// After [`Self::fit`]. It makes the levels that are out of date.
    pub fn update(
        &mut self,
        recording: &Recording<'_>,
        world: &World,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<()> {
        let Some(first_stale) = self.levels.iter().position(|level| level.made != Some(level.wanted)) else {
            return Ok(());
        };
        let (mut groups, mut item_count, mut slots) = (Vec::new(), 0, 0_u64);
        for drawn in recording.groups.iter().filter(|drawn| !drawn.group.rig.still_bounds.is_empty()) {
            let (group, batches) =
                (drawn.record(), drawn.device.cluster_tables.as_ref().map_or(0, |it| it.batches.address));
            groups.push(SceneGroupRecord { group, batches, bins: 0, first_item: item_count, padding: 0 });
            item_count += group.item_count;
            slots += drawn.device.batches.totals.first_level_slots * drawn.group.copies.len() as u64;
        }
        let (nodes, chunks) =
            (self.levels.iter().map(|level| level.grid.node_count()).max().unwrap_or(0), slots.min(MAX_CHUNKS));
        let sides_bytes = (nodes * SIDES_BYTES).next_multiple_of(16);
        let gpu = &recording.context.gpu;
        let mut scratch = self.scratch.take().map_or_else(|| Buffer::new(gpu, 0, Memory::Device), Ok)?;
        let reserved =
            retired.reserve(gpu, &mut scratch, (3 * sides_bytes + nodes * FLOW_BYTES + 16 + chunks * 16) as usize);
        let scratch = &*self.scratch.insert(scratch);
        reserved?;
        let [albedos, direct, radiances, flow] = [0, 1, 2, 3].map(|index| scratch.at(index * sides_bytes));
        let list = scratch.at(flow.offset + nodes * FLOW_BYTES);
        let shared = JobRecord {
            groups: frame.constants.push(&groups)?.address,
            chunks: list.address,
            albedos: albedos.address,
            direct: direct.address,
            radiances: radiances.address,
            flow: flow.address,
            group_count: groups.len() as u32,
            item_count,
            chunk_capacity: chunks as u32,
            sun_count: self.suns.len() as u32,
            ..Zeroable::zeroed()
        };

        frame.time("light-field");
        frame.commands().bind_compute_sets(recording.pipelines.layouts.screen, 0, &[recording.opaque_set]);
        let lamps = still_lamps(world);
        for index in first_stale..self.levels.len() {
            let (level, outer) = (&self.levels[index], &self.levels[index.saturating_sub(1)]);
            let mut lights = self.suns.clone();
            lights.extend(lamps_in(&level.grid, &lamps).map(|lamp| self.light(lamp)));
            let job = JobRecord {
                grid: level.record(Vec3::ZERO),
                outer: outer.record(level.grid.origin),
                lights: frame.constants.push(&lights)?.address,
                light_count: lights.len() as u32,
                longest: level.grid.size.max_position() as u32,
                ..shared
            };
            let address = frame.constants.push(&[job])?.address;
            make_level(
                recording,
                level,
                (address, item_count),
                [BufferSlice { len: sides_bytes, ..albedos }, list],
                frame,
            );
            self.levels[index].made = Some(self.levels[index].wanted);
        }
        frame.commands().barrier(Usage::COMPUTE, Usage::ALL);
        Ok(())
    }

    /// The field has no shadow maps, and takes having one to mean that things can be in a light's way.
    fn light(&self, lamp: Lamp) -> LightRecord {
        let shadow_maps = 0..u32::from(self.has_shadows && lamp.casts_shadows);
        LightRecord::new(&PlacedLight { shadow_maps, ..PlacedLight::new(lamp) })
    }
}

fn make_level(
    recording: &Recording<'_>,
    level: &Level,
    (job, item_count): (u64, u32),
    [albedos, list]: [BufferSlice; 2],
    frame: &Frame,
) {
    let (commands, nodes, size) = (frame.commands(), level.grid.node_count(), level.grid.size);
    commands.barrier(Usage::ALL, Usage::COPY_TO);
    commands.zero(BufferSlice { len: nodes * NODE_BYTES, ..level.buffer.at(0) });
    commands.zero(albedos);
    commands.zero(BufferSlice { len: 16, ..list });
    StudioStep::Surfaces(0).run(recording, commands, &job, item_count.into());
    StudioStep::Surfaces(1).bind(recording, commands, &job);
    commands.dispatch_indirect(list);

    let largest_face = size.element_product() / size.min_element();
    for (step, sweeps) in [(0, 1), (1, BOUNCE_SWEEPS)] {
        StudioStep::Border(step).bind(recording, commands, &job);
        commands.dispatch_grid([largest_face.div_ceil(WORK_GROUP_SIZE), 1, 6]);
        for _ in 0..sweeps {
            StudioStep::Sweep(step).bind(recording, commands, &job);
            commands.dispatch(FIELD_BUNDLES);
            StudioStep::Settle(step).run(recording, commands, &job, nodes);
        }
    }
}

/// All that decides where the still surfaces and the still lamps are.
fn hash_still_things(world: &World, hasher: &mut DefaultHasher) {
    for (key, group) in &world.groups {
        let rig = &group.rig;
        let has_still_things = !rig.still_bounds.is_empty() || rig.lights.iter().any(|fixture| !fixture.is_animated);
        if has_still_things && group.still.now.revision > 0 {
            (key, group.still.now.revision, world.variant_of(group)).hash(hasher);
            for pose in group.poses.chunks(rig.pose_len).take_while(|_| rig.animates_visibility) {
                cast_slice::<f32, u32>(&pose[rig.hidden_at..]).hash(hasher);
            }
        }
    }
}

/// The point and spot lights that nothing moves or changes, in the world.
fn still_lamps(world: &World) -> Vec<Lamp> {
    let mut lamps = Vec::new();
    for group in world.groups.values().filter(|group| !group.rig.lights.is_empty()) {
        for copy in group.visible_copies().filter(|copy| !copy.is_dynamic) {
            let pose = group.pose(copy);
            let still = pose.fixtures().filter(|fixture| pose.is_still(fixture)).map(|fixture| fixture.at_rest);
            lamps.extend(still.filter(|lamp| lamp.kind != LightKind::Directional).map(|lamp| Lamp {
                position: copy.world_from_scene.transform_point3a(lamp.position),
                direction: copy.world_from_scene.transform_vector3a(lamp.direction).normalize_or(Vec3A::NEG_Z),
                ..lamp
            }));
        }
    }
    lamps
}

/// The brightest of those that reach a grid and are not lost in one of its cells, measured from its origin.
fn lamps_in(grid: &Grid, lamps: &[Lamp]) -> impl Iterator<Item = Lamp> {
    let (low, high, cell) = (Vec3A::from(grid.origin), Vec3A::from(grid.far_corner()), grid.cell);
    let strength = |lamp: &Lamp| {
        let gap = lamp.position.distance(lamp.position.max(low).min(high));
        let reaches = lamp.position.is_finite() && lamp.range.is_none_or(|range| range > gap.max(cell));
        reaches.then(|| (lamp.intensity * lamp.color.max_element() / (gap + 8.0 * cell).powi(2), *lamp))
    };
    let mut found: Vec<(f32, Lamp)> = lamps.iter().filter_map(strength).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MAX_LAMPS).map(move |(_, lamp)| Lamp { position: lamp.position - low, ..lamp })
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    GridRecord = "Grid" in "lit.frag" {
        origin cell size open_faces nodes sight
    }
    LevelRecord = "FieldLevel" in "lit.frag" {
        fade grid
    }
    JobRecord = "FieldJob" in "studio/sweep.comp" {
        grid outer groups chunks albedos direct radiances flow lights group_count item_count chunk_capacity sun_count
        light_count longest
    }
}
