//! The order of a frame's passes: shadow maps, the light field, opaque surfaces, the backdrop for glass, all that is seen
//! through, the studio look's finish, the marks, and then the game's UI.

use super::context::Context;
use super::device::assets::Assets;
use super::device::batches::Totals;
use super::device::group::Drawn;
use super::forward::depths::KeptDepths;
use super::forward::layers::{LayerAllowance, Layers};
use super::forward::painter::{Canvas, Painter};
use super::forward::sorted::{SortedDraws, SortedList};
use super::frame::{Frame, Retired};
use super::frame_sets::FrameSets;
use super::lighting::maps::MapArray;
use super::marks::{MarkPasses, Marks};
use super::pipelines::{Key, Pipelines};
use super::plan::Plan;
use super::recording::Recording;
use super::studio::field::{Field, Illumination};
use super::studio::screen::{Drawing, Screen};
use super::targets::Target;
use super::ui::UiTextures;
use super::visibility::bins::Bins;
use super::visibility::budget::Allowance;
use super::visibility::lists::WorkLists;
use super::visibility::passes::{ViewSet, VisibilityPasses};
use super::visibility::records::{CountersRecord, PassRecord};
use crate::constants::{HAS_TINTS, LINES_AND_POINTS, OCCLUSION_OFF, SHADOW_SIDE, VISIBLE};
use crate::gpu::{Buffer, BufferSlice, Image, Usage};
use crate::{FrameStats, PackId, Result, View, World};

/// What frames draw into. Each is kept until a frame wants another kind.
#[derive(Default)]
pub struct Targets {
    picture: Option<Target>,
    backdrop: Option<Target>,
    shadow_maps: Option<MapArray>,
    tint_maps: Option<MapArray>,
    work_lists: Option<WorkLists>,
    layers: Option<Layers>,
    depths: KeptDepths,
    pub field: Field,
    screen: Option<Buffer>,
    silhouette: Option<Image>,
    pub ui: UiTextures,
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
    /// Where the meter's histogram is copied to.
    pub histogram: Option<BufferSlice>,
}

pub struct Sequence<'a> {
    pub context: &'a Context,
    pub world: &'a World,
    pub view: &'a View,
    pub marks: &'a Marks,
    pub plan: &'a Plan,
    pub groups: &'a [Drawn<'a>],
    /// The built-in one has no pack.
    pub environment: Option<(Option<PackId>, &'a Assets)>,
    pub totals: Totals,
    /// Without this, everything is drawn forward.
    pub visibility: Option<(&'a Bins, Allowance)>,
    /// Without this, blended parts are sorted as wholes.
    pub layers: Option<LayerAllowance>,
}

/// What the visibility pipeline needs for one frame.
struct Visibility<'t> {
    bins: &'t Bins,
    lists: &'t WorkLists,
    camera: ViewSet,
    shadows: Vec<ViewSet>,
    counters: BufferSlice,
}

impl Visibility<'_> {
    fn passes<'a>(&'a self, recording: &Recording<'a>, frame: &'a Frame) -> VisibilityPasses<'a> {
        let Recording { context, style, pipelines, plan, opaque_set: frame_set, .. } = *recording;
        VisibilityPasses { context, style, frame, pipelines, plan, bins: self.bins, lists: self.lists, frame_set }
    }
}

impl Sequence<'_> {
    pub fn record<'t>(
        &self,
        targets: &'t mut Targets,
        pipelines: &mut Pipelines,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<Recorded<'t>> {
        let (context, gpu, plan, groups) = (self.context, &self.context.gpu, self.plan, self.groups);
        let visibility = match self.visibility {
            Some(given) => Some(self.prepare_visibility(&mut targets.work_lists, given, frame, retired)?),
            None => None,
        };
        let sorted = SortedList::new(groups, &plan.cull_view, plan.record.forward, self.layers.is_some());
        let sorted = sorted.upload(context, frame)?;
        let marks = MarkPasses::new(self.marks, self.world, groups, plan);
        let style = plan.style(visibility.is_some(), gpu.is_software(), self.layers.is_some(), marks.has_lines());
        pipelines.announce(style);
        pipelines.prepare(style.keys(groups.iter().flat_map(|drawn| &drawn.device.batches.kinds).copied()))?;
        pipelines.prepare(marks.keys(groups, plan))?;
        pipelines.prepare(Vec::from_iter(self.marks.ui.first().map(|_| Key::Ui(plan.format))))?;

        // Every pass has the same record of the frame, so all that it names must have its place first.
        let picture = Target::fit(&mut targets.picture, gpu, (plan.size, 1), (plan.surface, plan.format), retired)?;
        let shadow_maps = MapArray::for_shadows(&mut targets.shadow_maps, gpu, &plan.shadow_maps, retired)?;
        let mut sets = FrameSets::new(context, plan, self.environment.map(|(_, assets)| assets), frame)?;
        (sets.shadow_maps, sets.tint_maps) = (shadow_maps.image.view(), shadow_maps.image.view());
        let depths = style.needs_depths && visibility.is_none();
        let depths = depths.then(|| targets.depths.fit(gpu, plan, retired)).transpose()?;
        (sets.record.depths, sets.record.depth_stride) = match (&visibility, &depths) {
            (Some(visibility), _) => (visibility.lists.samples.address + 4, plan.surface.samples * 2),
            (None, depths) => (depths.as_ref().map_or(0, |depths| depths.buffer.address), 1),
        };
        let screen = plan.is_studio.then(|| Screen::fit(&mut targets.screen, gpu, plan, retired)).transpose()?;
        if let Some(screen) = &screen {
            screen.describe(&mut sets.record);
            let illumination = Illumination { view: self.view, plan, sky: self.environment.and_then(|(pack, _)| pack) };
            targets.field.fit(gpu, self.world, &illumination, &mut sets.record, retired)?;
        }
        let has_buckets =
            |drawn: &&Drawn<'_>| visibility.is_none() || !drawn.device.batches.lines_and_points.is_empty();
        let culled = groups.iter().filter(has_buckets).map(|drawn| Ok((drawn, frame.staging.reserve(8)?.0)));
        let culled = &culled.collect::<Result<Vec<_>>>()?;
        let opaque_set = sets.make(sets.record, None, frame)?;
        let mut recording = Recording { context, plan, style, groups, culled, pipelines, sets, opaque_set };

        Self::draw_shadows(&recording, visibility.as_ref(), shadow_maps, frame)?;
        if plan.lighting & HAS_TINTS != 0 {
            let tint_maps = MapArray::for_tints(&mut targets.tint_maps, gpu, &plan.shadow_maps, retired)?;
            tint_maps.draw_tints(&recording, frame)?;
            recording.sets.tint_maps = tint_maps.image.view();
            recording.opaque_set = recording.sets.make(sets.record, None, frame)?;
        }
        if plan.is_studio {
            targets.field.update(&recording, self.world, frame, retired)?;
        }

        visibility.iter().for_each(|visibility| visibility.passes(&recording, frame).rasterize(&visibility.camera));
        if !culled.is_empty() {
            let wanted = if visibility.is_none() { VISIBLE } else { LINES_AND_POINTS };
            let camera = frame.constants.push(&[plan.cull_view.wanting(wanted)])?;
            frame.time("cull");
            recording.forward(frame).cull(camera.address);
        }
        depths.iter().for_each(|depths| depths.draw(&recording, frame));
        screen.iter().try_for_each(|screen| screen.find_contacts(&recording, &shadow_maps.image, frame))?;
        let has_forward_pass = visibility.is_none() || !culled.is_empty() || !sorted.list.draws.is_empty();
        if let Some(visibility) = &visibility {
            let passes = visibility.passes(&recording, frame);
            passes.shade(&visibility.camera);
            passes.end_frame(visibility.counters);
            if !has_forward_pass && !plan.is_studio {
                passes.resolve(&picture.picture);
            }
        }
        let mut layer_counts = Vec::new();
        if has_forward_pass {
            let kept = (&mut targets.backdrop, &mut targets.layers);
            layer_counts = self.paint((&recording, visibility.as_ref()), &sorted, picture, kept, frame, retired)?;
        }
        let drawing = match visibility.as_ref().filter(|_| !has_forward_pass) {
            Some(visibility) => Drawing::Visibility(&visibility.lists.samples),
            None => Drawing::Forward,
        };
        let histogram =
            screen.map(|screen| screen.finish(&recording, (drawing, picture), self.view, frame)).transpose()?;
        marks.record(&recording, (picture, &mut targets.silhouette), frame, retired)?;
        targets.ui.draw(&self.marks.ui, (&recording, picture), frame, retired)?;

        let stats = FrameStats {
            parts: self.totals.parts,
            parts_drawn: sorted.list.instances.len() as u64,
            triangles_drawn: sorted.list.triangles,
            draw_calls: frame.recorder.call_count(),
            ..FrameStats::default()
        };
        let counters = visibility.map(|visibility| visibility.counters).zip(self.visibility.map(|(_, room)| room));
        let totals = culled.iter().map(|(_, totals)| *totals).collect();
        Ok(Recorded { picture: &picture.picture, stats, totals, counters, layer_counts, histogram })
    }

    /// Leaves the maps to be sampled.
    fn draw_shadows(
        recording: &Recording<'_>,
        visibility: Option<&Visibility<'_>>,
        maps: &MapArray,
        frame: &mut Frame,
    ) -> Result<()> {
        frame.commands().transition(&maps.image, Usage::ANY, Usage::DEPTH_TARGET);
        match visibility {
            Some(visibility) => {
                let (passes, views) = (visibility.passes(recording, frame), visibility.shadows.iter());
                passes.begin_frame();
                views.zip(&recording.plan.shadow_maps).for_each(|(view, map)| passes.shadow_map(view, maps, map));
            }
            None => maps.draw_shadows(recording, frame)?,
        }
        frame.commands().transition(&maps.image, Usage::DEPTH_TARGET, Usage::SAMPLED);
        Ok(())
    }

    /// Draws the backdrop, if glass is in view, and then the picture. Returns [`Recorded::layer_counts`].
    fn paint(
        &self,
        (recording, visibility): (&Recording<'_>, Option<&Visibility<'_>>),
        sorted: &SortedDraws,
        picture: &Target,
        (backdrop, layers): (&mut Option<Target>, &mut Option<Layers>),
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<Vec<(BufferSlice, LayerAllowance)>> {
        let (gpu, plan, style) = (&self.context.gpu, self.plan, recording.style);
        let orders = || sorted.list.draws.iter().map(|(state, _)| state.order);
        let backdrop = (plan.is_lit && orders().any(|order| order.is_transmissive()))
            .then(|| Target::fit(backdrop, gpu, plan.backdrop_size(), (plan.surface, plan.surface.format), retired))
            .transpose()?;
        let pixels = plan.pixel_count().max(backdrop.map_or(0, |_| u64::from(plan.backdrop_size().0[0]).pow(2)));
        let room = self.layers.filter(|_| orders().any(|order| order.is_blended()));
        let layers = room.map(|room| Layers::fit(layers, gpu, pixels, room, retired)).transpose()?;

        let mut counts = Vec::new();
        for (target, shows_glass) in backdrop.map(|target| (target, false)).into_iter().chain([(picture, true)]) {
            let mut record = recording.sets.record;
            record.tone_maps &= u32::from(shows_glass);
            layers.iter().for_each(|layers| layers.describe(target.picture.spec.size, &mut record));
            let set = recording.sets.make(record, backdrop.filter(|_| shows_glass), frame)?;
            let count = layers.map(|_| frame.staging.reserve(4).map(|(slice, _)| slice)).transpose()?;
            let background = style.background_key(!shows_glass);
            let canvas = Canvas { target, set, shows_glass, background, layers: layers.zip(count) };
            counts.extend(count.zip(room));

            frame.time(if shows_glass { "forward" } else { "backdrop" });
            let painter = Painter { commands: frame.commands(), style, sorted, clear_color: plan.clear_color };
            painter.paint(&mut recording.forward(frame), &canvas, || {
                visibility.iter().for_each(|drawn| drawn.passes(recording, frame).composite(&drawn.camera, set));
            });
            if !shows_glass {
                frame.commands().make_mips(&target.picture);
            }
        }
        Ok(counts)
    }

    fn prepare_visibility<'t>(
        &self,
        kept: &'t mut Option<WorkLists>,
        (bins, allowance): (&'t Bins, Allowance),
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
                view: plan.cull_view.of_shadow(map).by_texels(map, view.lod_error * allowance.coarsening),
                clip_from_eye: map.map_from_eye,
                size: map.rectangle(SHADOW_SIDE)[1],
                occlusion: OCCLUSION_OFF,
                ..camera
            };
            ViewSet::new(context, lists, record, frame)
        });
        let shadows = shadows.collect::<Result<_>>()?;
        let (camera, counters) =
            (ViewSet::new(context, lists, camera, frame)?, frame.staging.reserve(size_of::<CountersRecord>())?.0);
        Ok(Visibility { bins, lists, camera, shadows, counters })
    }
}
