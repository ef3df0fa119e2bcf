//! Draws the world: shadow maps, the backdrop for glass, then the picture.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;
use firepack::{Pack, PackFile};
use slotmap::SecondaryMap;

use super::assets::{self, Assets};
use super::batches::Order;
use super::context::Context;
use super::frame::{Frame, Retired};
use super::mirror::Mirror;
use super::passes::{CULL_STEPS, Drawn, Painter, SortedDraws};
use super::pipelines::{Key, Pass, Pipelines};
use super::plan::{FrameRecord, Plan};
use super::sorted::SortedList;
use super::targets::{ShadowMaps, Target};
use crate::gpu::{Descriptor, Image, Placed, Usage};
use crate::world::GroupKey;
use crate::{Error, FrameStats, PackId, Result, World};

/// The world's side on the device.
pub struct Scene {
    context: Arc<Context>,
    packs: HashMap<PackId, Assets>,
    /// The packs that have one, in the order in which they came. The last lights the scene.
    environments: Vec<PackId>,
    /// Uploaded the first time that no pack brings an environment.
    studio: Option<Assets>,
    mirrors: SecondaryMap<GroupKey, (PackId, Mirror)>,
    picture: Option<Target>,
    backdrop: Option<Target>,
    shadow_maps: Option<ShadowMaps>,
}

/// A recorded picture, as [`Usage::COLOR_TARGET`], and what is known of it before it is drawn.
pub struct Recorded<'a> {
    pub picture: &'a Image,
    pub stats: FrameStats,
    pub totals: Vec<Placed>,
}

impl Scene {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            packs: HashMap::new(),
            environments: Vec::new(),
            studio: None,
            mirrors: SecondaryMap::new(),
            picture: None,
            backdrop: None,
            shadow_maps: None,
        }
    }

    pub fn add(&mut self, pack: PackId, assets: Assets) {
        self.environments.extend(assets.environment.is_some().then_some(pack));
        self.packs.insert(pack, assets);
    }

    pub fn remove(&mut self, pack: PackId, retired: &mut Retired) {
        self.environments.retain(|&other| other != pack);
        self.retire_mirrors(|owner| owner == pack, retired);
        retired.add(self.packs.remove(&pack));
    }

    /// The next frame mirrors those groups afresh, if they still exist.
    pub fn retire_mirrors(&mut self, is_of: impl Fn(PackId) -> bool, retired: &mut Retired) {
        let groups: Vec<GroupKey> =
            self.mirrors.iter().filter(|(_, (pack, _))| is_of(*pack)).map(|(key, _)| key).collect();
        groups.into_iter().for_each(|key| retired.add(self.mirrors.remove(key)));
    }

    /// Records the uploads that bring the device up to date with `world`.
    pub fn update(&mut self, world: &mut World, frame: &mut Frame, retired: &mut Retired) -> Result<()> {
        frame.commands().barrier(Usage::ALL, Usage::COPY_TO);
        let variants: Vec<_> = world.groups.values().map(|group| world.variant(group.pack)).collect::<Result<_>>()?;
        for ((key, group), variant) in world.groups.iter_mut().zip(variants) {
            let is_empty = group.copies.is_empty() || group.rig.parts.is_empty();
            if self.mirrors.get(key).is_some_and(|(_, mirror)| is_empty || mirror.variant != variant) {
                retired.add(self.mirrors.remove(key));
            }
            if !is_empty && !self.mirrors.contains_key(key) {
                self.mirrors.insert(key, (group.pack, Mirror::new(group, &self.packs[&group.pack], variant, frame)?));
            }
            if let Some((_, mirror)) = self.mirrors.get_mut(key) {
                mirror.update(&self.context.gpu, group, frame, retired)?;
            }
        }
        Ok(())
    }

    /// After [`Self::update`].
    pub fn record(
        &mut self,
        world: &World,
        plan: &Plan,
        pipelines: &mut Pipelines,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<Recorded<'_>> {
        if plan.is_lit && self.environments.is_empty() && self.studio.is_none() {
            self.studio = Some(upload_studio(&self.context)?);
        }
        let (context, gpu) = (&*self.context, &self.context.gpu);
        let mut groups = Vec::new();
        for (key, (pack, mirror)) in &self.mirrors {
            groups.push(Drawn {
                group: &world.groups[key],
                mirror,
                assets: &self.packs[pack],
                totals: frame.staging.reserve(8)?.0,
            });
        }
        pipelines.prepare(pipeline_keys(plan, &groups))?;
        let sorted = upload_sorted(context, SortedList::new(&groups, &plan.sight, plan.record.forward), frame)?;

        let has_glass = plan.is_lit && sorted.list.draws.iter().any(|(state, _)| state.order == Order::Transmissive);
        let backdrop = has_glass
            .then(|| Target::fit(&mut self.backdrop, gpu, plan.backdrop_size(), plan.surface, retired))
            .transpose()?;
        let shadow_maps = ShadowMaps::fit(&mut self.shadow_maps, gpu, plan.shadow_maps.len(), retired)?;
        let picture = Target::fit(&mut self.picture, gpu, (plan.size, 1), plan.surface, retired)?;

        let lighting = self.environments.last().map(|pack| &self.packs[pack]).or(self.studio.as_ref());
        let sets = FrameSets::new(context, plan, lighting, shadow_maps, frame)?;
        let mut shadow_passes = Vec::new();
        for map in &plan.shadow_maps {
            let mut record = sets.record;
            record.clip_from_eye = map.map_from_eye;
            let sight = frame.constants.push(&[plan.sight.of_shadow(&map.map_from_eye)])?;
            shadow_passes.push((sight.address, sets.make(record, None, frame)?));
        }
        let mut untoned = sets.record;
        untoned.tone_maps = 0;
        let backdrop_pass =
            backdrop.map(|target| Ok::<_, Error>((target, sets.make(untoned, None, frame)?))).transpose()?;
        let picture_set = sets.make(sets.record, backdrop, frame)?;
        let camera_sight = frame.constants.push(&[plan.sight])?;

        let commands = frame.commands();
        let mut painter = Painter::new(commands, pipelines, &groups);
        commands.transition(&shadow_maps.image, Usage::ANY, Usage::DEPTH_TARGET);
        for (map, (sight, set)) in shadow_passes.into_iter().enumerate() {
            painter.cull(sight);
            shadow_maps.begin_pass(commands, map);
            painter.use_frame_set(set);
            painter.batches(Pass::Shadow);
            commands.end_pass();
        }
        commands.transition(&shadow_maps.image, Usage::DEPTH_TARGET, Usage::SAMPLED);

        painter.cull(camera_sight.address);
        let mut paint = |target: &Target, set, see_through: &[Order]| {
            target.begin_pass(commands, plan.clear_color);
            painter.use_frame_set(set);
            painter.batches(plan.pass);
            painter.sorted(plan.pass, &sorted, Order::Animated);
            if plan.shows_sky {
                painter.cover(Key::Sky(plan.surface));
            }
            see_through.iter().for_each(|&order| painter.sorted(plan.pass, &sorted, order));
            commands.end_pass();
        };
        if let Some((backdrop, set)) = backdrop_pass {
            paint(backdrop, set, &[Order::Blended]);
            commands.make_mips(&backdrop.picture);
        }
        paint(picture, picture_set, &[Order::Transmissive, Order::Blended]);

        let stats = FrameStats {
            parts: groups.iter().map(|drawn| (drawn.group.copies.len() * drawn.group.rig.parts.len()) as u64).sum(),
            parts_drawn: sorted.list.instances.len() as u64,
            triangles_drawn: sorted.list.triangles,
            draw_calls: painter.draw_calls,
            ..FrameStats::default()
        };
        Ok(Recorded { picture: &picture.picture, stats, totals: groups.iter().map(|drawn| drawn.totals).collect() })
    }
}

fn pipeline_keys(plan: &Plan, groups: &[Drawn<'_>]) -> Vec<Key> {
    let mut keys: Vec<Key> =
        (0..CULL_STEPS).map(Key::CullStep).chain(plan.shows_sky.then_some(Key::Sky(plan.surface))).collect();
    for pass in [plan.pass].into_iter().chain((!plan.shadow_maps.is_empty()).then_some(Pass::Shadow)) {
        keys.extend(groups.iter().flat_map(|drawn| &drawn.mirror.batches.styles).map(|&style| Key::mesh(pass, style)));
    }
    keys
}

fn upload_sorted(context: &Context, list: SortedList, frame: &mut Frame) -> Result<SortedDraws> {
    let mut materials = vk::DescriptorSet::null();
    if !list.materials.is_empty() {
        materials = assets::parameters_set(context, &mut frame.descriptors, frame.constants.push(&list.materials)?)?;
    }
    Ok(SortedDraws { instances: frame.constants.push(&list.instances)?, materials, list })
}

fn upload_studio(context: &Arc<Context>) -> Result<Assets> {
    const NAME: &str = "the built-in studio";
    let file = PackFile::from_bytes(include_bytes!("../../assets/studio.pack")).map_err(Error::io(NAME))?;
    let content =
        Pack::open(file.bytes()).and_then(Pack::verify).map_err(|source| Error::Pack { path: NAME.into(), source })?;
    Assets::upload(context, &content)
}

/// What set 0 holds in every pass of a frame.
struct FrameSets<'a> {
    context: &'a Context,
    record: FrameRecord,
    lights: Placed,
    bins: Placed,
    /// Diffuse, specular and sky.
    cubes: [vk::ImageView; 3],
    shadow_maps: vk::ImageView,
}

impl<'a> FrameSets<'a> {
    fn new(
        context: &'a Context,
        plan: &Plan,
        lighting: Option<&Assets>,
        shadow_maps: &ShadowMaps,
        frame: &mut Frame,
    ) -> Result<Self> {
        let (mut record, mut cubes) = (plan.record, [context.blank_cube.view(); 3]);
        if let Some((assets, sky)) = lighting.and_then(|assets| Some((assets, assets.environment.as_ref()?))) {
            record.environment_intensity *= sky.intensity;
            cubes = [sky.diffuse, sky.specular, sky.sky.unwrap_or(sky.specular)].map(|image| assets.view(image));
        }
        let (lights, bins) = (frame.constants.push(&plan.lights.records)?, frame.constants.push(&plan.lights.bins)?);
        if lights.len.max(bins.len) > context.gpu.limits().max_storage_buffer_range.into() {
            return Err(Error::Limit(format!(
                "{} lights are more than the device can bind",
                plan.lights.records.len()
            )));
        }
        Ok(Self { context, record, lights, bins, cubes, shadow_maps: shadow_maps.image.view() })
    }

    fn make(&self, record: FrameRecord, backdrop: Option<&Target>, frame: &mut Frame) -> Result<vk::DescriptorSet> {
        let (context, [diffuse, specular, sky]) = (self.context, self.cubes);
        let plain = |view| [(view, context.plain_sampler.raw())];
        let images = [
            plain(context.reflectance.view()),
            plain(diffuse),
            plain(specular),
            plain(sky),
            [(self.shadow_maps, context.shadow_sampler.raw())],
            plain(backdrop.map_or(&context.blank, |target| &target.picture).view()),
        ];
        let mut bindings = vec![
            Descriptor::Uniform(frame.constants.push(&[record])?),
            Descriptor::Storage(self.lights),
            Descriptor::Storage(self.bins),
        ];
        bindings.extend(images.iter().map(|image| Descriptor::Sampled(image)));
        frame.descriptors.make_set(&context.frame_layout, &bindings)
    }
}
