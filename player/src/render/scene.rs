//! Keeps the world on the device, and chooses how each frame is drawn.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk::SampleCountFlags;
use firepack::{Pack, PackFile};
use slotmap::SecondaryMap;

use super::context::Context;
use super::device::assets::Assets;
use super::device::batches::Totals;
use super::device::buckets::Buckets;
use super::device::cluster_tables::ClusterTables;
use super::device::group::{DeviceGroup, Drawn};
use super::forward::layers::LayerBudget;
use super::frame::{Frame, Retired};
use super::marks::Marks;
use super::pipelines::Pipelines;
use super::plan::{Plan, Setting};
use super::sequence::{Recorded, Sequence, Targets};
use super::visibility::bins::Bins;
use super::visibility::budget::{self, Budget, MAX_SLOTS};
use crate::gpu::Usage;
use crate::world::GroupKey;
use crate::{EnvironmentChoice, Error, PackId, Result, View, ViewMode, World};

/// The world's side on the device.
pub struct Scene {
    context: Arc<Context>,
    packs: HashMap<PackId, Assets>,
    /// The packs that have one, in the order in which they came.
    environments: Vec<PackId>,
    /// Uploaded the first time that it is needed.
    studio: Option<Assets>,
    groups: SecondaryMap<GroupKey, (PackId, DeviceGroup)>,
    /// Those of the groups that have cluster tables.
    bins: Option<Bins>,
    targets: Targets,
    pub budget: Budget,
    pub layer_budget: LayerBudget,
}

impl Scene {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            packs: HashMap::new(),
            environments: Vec::new(),
            studio: None,
            groups: SecondaryMap::new(),
            bins: None,
            targets: Targets::default(),
            budget: Budget::default(),
            layer_budget: LayerBudget::new(&context.gpu),
        }
    }

    pub fn add(&mut self, pack: PackId, assets: Assets) {
        self.environments.extend(assets.environment.is_some().then_some(pack));
        self.packs.insert(pack, assets);
    }

    pub fn remove(&mut self, pack: PackId, retired: &mut Retired) {
        self.environments.retain(|&other| other != pack);
        self.retire_groups(|owner| owner == pack, retired);
        retired.add(self.packs.remove(&pack));
    }

    /// The next frame uploads those groups afresh, if they still exist.
    pub fn retire_groups(&mut self, is_of: impl Fn(PackId) -> bool, retired: &mut Retired) {
        let groups: Vec<GroupKey> =
            self.groups.iter().filter(|(_, (pack, _))| is_of(*pack)).map(|(key, _)| key).collect();
        self.bins = None;
        self.targets.field.forget();
        self.targets.ui.forget(retired);
        groups.into_iter().for_each(|key| retired.add(self.groups.remove(key)));
    }

    /// Records the uploads that bring the device up to date with `world`.
    pub fn update(&mut self, world: &mut World, frame: &mut Frame, retired: &mut Retired) -> Result<()> {
        frame.commands().barrier(Usage::ALL, Usage::COPY_TO);
        let gone: Vec<GroupKey> = self.groups.keys().filter(|key| !world.groups.contains_key(*key)).collect();
        for key in gone {
            retired.add(self.groups.remove(key));
            self.bins = None;
        }
        let variants: Vec<_> = world.groups.values().map(|group| world.variant_of(group)).collect();
        for ((key, group), variant) in world.groups.iter_mut().zip(variants) {
            group.refit();
            let is_empty = group.copies.is_empty() || group.rig.parts.is_empty();
            if self.groups.get(key).is_some_and(|(_, device)| is_empty || device.variant != variant) {
                retired.add(self.groups.remove(key));
                self.bins = None;
            }
            if !is_empty && !self.groups.contains_key(key) {
                self.groups
                    .insert(key, (group.pack, DeviceGroup::new(group, &self.packs[&group.pack], variant, frame)?));
            }
            if let Some((_, device)) = self.groups.get_mut(key) {
                device.update(&self.context.gpu, group, frame, retired)?;
            }
        }
        Ok(())
    }

    /// The pack whose environment lights a view, unless that is the built-in one.
    fn sky_of(&self, view: &View) -> Result<Option<PackId>> {
        match view.environment {
            EnvironmentChoice::Latest => Ok(self.environments.last().copied()),
            EnvironmentChoice::BuiltIn => Ok(None),
            EnvironmentChoice::Of(pack) if self.environments.contains(&pack) => Ok(Some(pack)),
            EnvironmentChoice::Of(pack) if self.packs.contains_key(&pack) => {
                Err(Error::Argument("the pack has no environment".into()))
            }
            EnvironmentChoice::Of(_) => Err(Error::StaleHandle),
        }
    }

    /// After [`Self::update`].
    pub fn plan(&mut self, world: &World, view: &View, size: [u32; 2]) -> Result<Plan> {
        let sky = self.sky_of(view)?;
        if view.mode == ViewMode::Lit && sky.is_none() && self.studio.is_none() {
            self.studio = Some(upload_studio(&self.context)?);
        }
        let lighting = sky.map(|pack| &self.packs[&pack]).or(self.studio.as_ref());
        let setting = Setting {
            limits: self.context.gpu.limits(),
            environment: lighting.and_then(|assets| assets.environment.as_ref()),
            has_panes: self.groups.values().any(|(_, device)| !device.batches.panes.is_empty()),
        };
        Ok(Plan::new(world, view, size, &setting))
    }

    /// After [`Self::update`].
    pub fn drawn<'a>(&'a self, world: &'a World) -> Vec<Drawn<'a>> {
        drawn(&self.groups, &self.packs, world)
    }

    #[cfg(feature = "viewer")]
    pub fn assets(&self, pack: PackId) -> Option<&Assets> {
        self.packs.get(&pack)
    }

    /// Whether a frame takes the visibility pipeline.
    fn takes_visibility(&self, view: &View, plan: &Plan, totals: &Totals) -> Result<bool> {
        let (gpu, samples, pixels) = (&self.context.gpu, plan.surface.samples, plan.pixel_count());
        // A fragment's pixel and its samples share 32 bits.
        let is_possible = gpu.adapter.visibility_samples.contains(SampleCountFlags::from_raw(samples))
            && pixels << samples <= 1 << 32
            && pixels * u64::from(samples) * 8 <= gpu.largest_allocation.min(1 << 31)
            && totals.last_level_slots <= MAX_SLOTS
            && totals.parts <= MAX_SLOTS / 2;
        if !is_possible && matches!(view.mode, ViewMode::Clusters | ViewMode::Overdraw) {
            let name = &gpu.adapter.name;
            return Err(Error::Limit(format!(
                "this view needs the compute rasteriser, which {name} cannot run for this picture"
            )));
        }
        Ok(is_possible && budget::is_worthwhile(view, totals, pixels, gpu.is_software()))
    }

    /// After [`Self::update`].
    pub fn record(
        &mut self,
        world: &World,
        (view, plan, marks): (&View, &Plan, &Marks),
        pipelines: &mut Pipelines,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<Recorded<'_>> {
        let (mut totals, sky) = (Totals::default(), self.sky_of(view)?);
        for (key, (_, device)) in &self.groups {
            totals.add_copies(&device.batches.totals, world.groups[key].copies.len() as u64);
        }
        let (takes_visibility, gpu) = (self.takes_visibility(view, plan, &totals)?, &self.context.gpu);
        for (key, (pack, device)) in &mut self.groups {
            if (takes_visibility || plan.is_studio) && device.cluster_tables.is_none() {
                device.cluster_tables = Some(ClusterTables::new(&device.batches, &self.packs[pack], frame)?);
                self.bins = None;
            }
            if !takes_visibility || !device.batches.lines_and_points.is_empty() {
                let buckets = match &mut device.buckets {
                    Some(buckets) => buckets,
                    none => none.insert(Buckets::new(gpu, &device.batches, frame)?),
                };
                buckets.fit(gpu, world.groups[key].copies.len() * world.groups[key].rig.parts.len(), retired)?;
            }
        }

        let groups = drawn(&self.groups, &self.packs, world);
        self.bins.take_if(|bins| bins.mode != view.mode);
        let bins = takes_visibility.then(|| &*self.bins.get_or_insert_with(|| Bins::new(&groups, view.mode)));
        let own_sky = sky.map(|pack| (Some(pack), &self.packs[&pack]));
        let sequence = Sequence {
            context: &self.context,
            world,
            view,
            marks,
            plan,
            groups: &groups,
            environment: own_sky.or(self.studio.as_ref().map(|studio| (None, studio))),
            totals,
            visibility: bins.map(|bins| (bins, self.budget.allowance(view, &totals))),
            layers: self.layer_budget.allowance((totals.parts, plan.size)).filter(|_| plan.is_lit),
        };
        sequence.record(&mut self.targets, pipelines, frame, retired)
    }
}

fn drawn<'a>(
    groups: &'a SecondaryMap<GroupKey, (PackId, DeviceGroup)>,
    packs: &'a HashMap<PackId, Assets>,
    world: &'a World,
) -> Vec<Drawn<'a>> {
    groups
        .iter()
        .map(|(key, (pack, device))| Drawn { group: &world.groups[key], device, assets: &packs[pack] })
        .collect()
}

fn upload_studio(context: &Arc<Context>) -> Result<Assets> {
    const NAME: &str = "the built-in studio";
    let file = PackFile::from_bytes(include_bytes!("../../assets/studio.pack")).map_err(Error::io(NAME))?;
    let content =
        Pack::open(file.bytes()).and_then(Pack::verify).map_err(|source| Error::Pack { path: NAME.into(), source })?;
    Assets::upload(context, &content)
}
