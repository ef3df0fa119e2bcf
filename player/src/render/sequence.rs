//! The order of a frame's passes: shadow maps, opaque surfaces, the backdrop for glass, then all that is seen through.

use super::context::Context;
use super::device::assets::Assets;
use super::device::batches::Totals;
use super::device::group::Drawn;
use super::forward::layers::{LayerAllowance, Layers};
use super::forward::painter::{Canvas, Painter};
use super::forward::passes::ForwardPasses;
use super::forward::sorted::SortedList;
use super::frame::{Frame, Retired};
use super::frame_sets::FrameSets;
use super::pipelines::{Pass, Pipelines};
use super::plan::Plan;
use super::targets::{ShadowMaps, Target};
use super::visibility::bins::Bins;
use super::visibility::budget::Allowance;
use super::visibility::lists::WorkLists;
use super::visibility::passes::{ViewSet, VisibilityPasses};
use super::visibility::records::{CountersRecord, PassRecord};
use crate::constants::{LINES_AND_POINTS, OCCLUSION_OFF, SHADOW_SIDE, VISIBLE};
use crate::gpu::{BufferSlice, Image, Usage};
use crate::{Error, FrameStats, Result, View};

/// What frames draw into. Each is kept until a frame wants another kind.
#[derive(Default)]
pub struct Targets {
    picture: Option<Target>,
    backdrop: Option<Target>,
    shadow_maps: Option<ShadowMaps>,
    work_lists: Option<WorkLists>,
    layers: Option<Layers>,
}

/// A recorded picture, as [`Usage::COLOR_TARGET`], and what is known of it before it is drawn.
pub struct Recorded<'a> {
    pub picture: &'a Image,
    pub stats: FrameStats,
    /// Where `cull.comp` writes how much of each group is in view.
    pub totals: Vec<BufferSlice>,
    /// Where the visibility pipeline's counters are copied to, and the room that it had.
    pub counters: Option<(BufferSlice, Allowance)>,
    /// Where each count of blended fragments is copied to, and the room that they had.
    pub layer_counts: Vec<(BufferSlice, LayerAllowance)>,
}

pub struct Sequence<'a> {
    pub context: &'a Context,
    pub view: &'a View,
    pub plan: &'a Plan,
    pub groups: &'a [Drawn<'a>],
    pub environment: Option<&'a Assets>,
    pub totals: Totals,
    /// Without this, everything is drawn forward.
    pub visibility: Option<(&'a Bins, Allowance)>,
    /// Without this, blended parts are sorted as wholes.
    pub layers: Option<LayerAllowance>,
}

/// What the visibility pipeline needs for one frame.
struct Visibility<'t> {
    lists: &'t WorkLists,
    camera: ViewSet,
    shadows: Vec<ViewSet>,
    counters: BufferSlice,
}

impl Sequence<'_> {
    pub fn record<'t>(
        &self,
        targets: &'t mut Targets,
        pipelines: &mut Pipelines,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<Recorded<'t>> {
        let (context, gpu, plan) = (self.context, &self.context.gpu, self.plan);
        let visibility = match self.visibility {
            Some(given) => Some(self.prepare_visibility(&mut targets.work_lists, given, frame, retired)?),
            None => None,
        };
        let draws_triangles = visibility.is_none();
        let sorted = SortedList::new(self.groups, &plan.cull_view, plan.record.forward, self.layers.is_some());
        let sorted = sorted.upload(context, frame)?;
        let has_lines = self.groups.iter().any(|drawn| !drawn.device.batches.lines_and_points.is_empty());
        let has_forward_pass = draws_triangles || has_lines || !sorted.list.draws.is_empty();

        let style = plan.style(visibility.is_some(), gpu.is_software(), self.layers.is_some());
        pipelines.announce(style);
        pipelines.prepare(style.keys(self.groups.iter().flat_map(|drawn| &drawn.device.batches.kinds).copied()))?;

        let has_glass = plan.is_lit && sorted.list.draws.iter().any(|(state, _)| state.order.is_transmissive());
        let backdrop = has_glass
            .then(|| Target::fit(&mut targets.backdrop, gpu, plan.backdrop_size(), plan.surface, retired))
            .transpose()?;
        let shadow_maps = ShadowMaps::fit(&mut targets.shadow_maps, gpu, plan.shadow_maps.len(), retired)?;
        let picture = Target::fit(&mut targets.picture, gpu, (plan.size, 1), plan.surface, retired)?;

        let sets = FrameSets::new(context, plan, self.environment, shadow_maps, frame)?;
        let mut forward_shadows = Vec::new();
        for map in plan.shadow_maps.iter().filter(|_| draws_triangles) {
            let mut record = sets.record;
            record.clip_from_eye = map.map_from_eye;
            let cull_view = frame.constants.push(&[plan.cull_view.of_shadow(&map.map_from_eye)])?;
            forward_shadows.push((cull_view.address, sets.make(record, None, frame)?));
        }
        let has_blended = sorted.list.draws.iter().any(|(state, _)| state.order.is_blended());
        let pixels = plan.pixel_count().max(backdrop.map_or(0, |_| u64::from(plan.backdrop_size().0[0]).pow(2)));
        let layers = self.layers.filter(|_| has_blended);
        let layers = layers.map(|room| Layers::fit(&mut targets.layers, gpu, pixels, room, retired)).transpose()?;
        let mut canvas = |target: &'t Target, shows_glass: bool| {
            let mut record = sets.record;
            record.tone_maps = shows_glass.into();
            layers.iter().for_each(|layers| layers.describe(target.picture.spec.size, &mut record));
            let set = sets.make(record, backdrop.filter(|_| shows_glass), frame)?;
            let count = layers.map(|_| frame.staging.reserve(4).map(|(slice, _)| slice)).transpose()?;
            Ok::<_, Error>(Canvas { target, set, shows_glass, layers: layers.zip(count) })
        };
        let (backdrop, main) = (backdrop.map(|target| canvas(target, false)).transpose()?, canvas(picture, true)?);
        // The backdrop is not drawn yet when the visibility pipeline shades, so its set must not name it.
        let opaque_set = sets.make(sets.record, None, frame)?;
        let wanted = if draws_triangles { VISIBLE } else { LINES_AND_POINTS };
        let camera = frame.constants.push(&[plan.cull_view.wanting(wanted)])?;
        let culled =
            self.groups.iter().filter(|drawn| draws_triangles || !drawn.device.batches.lines_and_points.is_empty());
        let culled = culled.map(|drawn| Ok((drawn, frame.staging.reserve(8)?.0))).collect::<Result<Vec<_>>>()?;

        let (frame, commands) = (&*frame, frame.commands());
        let mut passes = ForwardPasses::new(commands, pipelines, self.groups, &culled, draws_triangles);
        let compute = visibility.as_ref().zip(self.visibility).map(|(visibility, (bins, _))| {
            let (lists, frame_set) = (visibility.lists, opaque_set);
            (visibility, VisibilityPasses { context, style, frame, pipelines, plan, bins, lists, frame_set })
        });
        commands.transition(&shadow_maps.image, Usage::ANY, Usage::DEPTH_TARGET);
        for (map, (cull_view, set)) in forward_shadows.into_iter().enumerate() {
            frame.time("shadow-cull");
            passes.cull(cull_view);
            frame.time("shadow-draw");
            commands.begin_pass(&shadow_maps.attachments(map));
            passes.use_frame_set(set);
            passes.batches(Pass::Shadow);
            commands.end_pass();
        }
        if let Some((visibility, compute)) = &compute {
            compute.begin_frame();
            visibility.shadows.iter().enumerate().for_each(|(map, view)| compute.shadow_map(view, shadow_maps, map));
        }
        commands.transition(&shadow_maps.image, Usage::DEPTH_TARGET, Usage::SAMPLED);

        if let Some((visibility, compute)) = &compute {
            compute.camera(&visibility.camera);
            compute.end_frame(visibility.counters);
            if !has_forward_pass {
                compute.resolve(&picture.picture);
            }
        }
        if !culled.is_empty() {
            frame.time("cull");
            passes.cull(camera.address);
        }
        let painter = Painter { commands, style, sorted: &sorted, clear_color: plan.clear_color };
        let mut paint = |canvas: &Canvas<'_>| {
            painter.paint(&mut passes, canvas, || {
                compute.iter().for_each(|(visibility, compute)| compute.composite(&visibility.camera, canvas.set));
            });
        };
        if let Some(backdrop) = &backdrop {
            frame.time("backdrop");
            paint(backdrop);
            commands.make_mips(&backdrop.target.picture);
        }
        if has_forward_pass {
            frame.time("forward");
            paint(&main);
        }

        let stats = FrameStats {
            parts: self.totals.parts,
            parts_drawn: sorted.list.instances.len() as u64,
            triangles_drawn: sorted.list.triangles,
            draw_calls: frame.recorder.call_count(),
            ..FrameStats::default()
        };
        let counters = visibility
            .as_ref()
            .map(|visibility| visibility.counters)
            .zip(self.visibility.map(|(_, allowance)| allowance));
        Ok(Recorded {
            picture: &picture.picture,
            stats,
            totals: culled.iter().map(|(_, totals)| *totals).collect(),
            counters,
            layer_counts: (backdrop.iter().chain([&main]))
                .filter_map(|canvas| canvas.layers.map(|(_, count)| count).zip(self.layers))
                .collect(),
        })
    }

    fn prepare_visibility<'t>(
        &self,
        kept: &'t mut Option<WorkLists>,
        (bins, allowance): (&Bins, Allowance),
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<Visibility<'t>> {
        let (context, view, plan) = (self.context, self.view, self.plan);
        let table = bins.table(self.groups, frame)?;
        let lists = WorkLists::for_picture(kept, &context.gpu, plan, retired)?;
        let camera = lists.fit(
            &context.gpu,
            (view, plan),
            (bins, &table),
            (self.totals.last_level_slots, allowance),
            retired,
        )?;
        let shadows = plan.shadow_maps.iter().map(|map| {
            let record = PassRecord {
                view: plan.cull_view.of_shadow(&map.map_from_eye).by_texels(map, view.lod_error * allowance.coarsening),
                clip_from_eye: map.map_from_eye,
                size: [SHADOW_SIDE; 2],
                occlusion: OCCLUSION_OFF,
                ..camera
            };
            ViewSet::new(context, lists, record, frame)
        });
        let shadows = shadows.collect::<Result<_>>()?;
        let (camera, counters) =
            (ViewSet::new(context, lists, camera, frame)?, frame.staging.reserve(size_of::<CountersRecord>())?.0);
        Ok(Visibility { lists, camera, shadows, counters })
    }
}
