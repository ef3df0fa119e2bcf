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
use super::pipelines::Pipelines;
use super::plan::Plan;
use super::sequence::{Recorded, Sequence, Targets};
use super::visibility::bins::Bins;
use super::visibility::budget::{self, Budget, MAX_SLOTS};
use crate::gpu::Usage;
use crate::world::GroupKey;
use crate::{Error, PackId, Result, View, ViewMode, World};

/// The world's side on the device.
pub struct Scene {
    context: Arc<Context>,
    packs: HashMap<PackId, Assets>,
    /// The packs that have one, in the order in which they came. The last lights the scene.
    environments: Vec<PackId>,
    /// Uploaded the first time that no pack brings an environment.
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
        groups.into_iter().for_each(|key| retired.add(self.groups.remove(key)));
    }

    /// Records the uploads that bring the device up to date with `world`.
    pub fn update(&mut self, world: &mut World, frame: &mut Frame, retired: &mut Retired) -> Result<()> {
        frame.commands().barrier(Usage::ALL, Usage::COPY_TO);
        let variants: Vec<_> = world.groups.values().map(|group| world.variant(group.pack)).collect::<Result<_>>()?;
        for ((key, group), variant) in world.groups.iter_mut().zip(variants) {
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
        (view, plan): (&View, &Plan),
        pipelines: &mut Pipelines,
        frame: &mut Frame,
        retired: &mut Retired,
    ) -> Result<Recorded<'_>> {
        if plan.is_lit && self.environments.is_empty() && self.studio.is_none() {
            self.studio = Some(upload_studio(&self.context)?);
        }
        let mut totals = Totals::default();
        for (key, (_, device)) in &self.groups {
            totals.add_copies(&device.batches.totals, world.groups[key].copies.len() as u64);
        }
        let (takes_visibility, gpu) = (self.takes_visibility(view, plan, &totals)?, &self.context.gpu);
        for (key, (pack, device)) in &mut self.groups {
            if takes_visibility && device.cluster_tables.is_none() {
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

        let groups = self.groups.iter();
        let groups =
            groups.map(|(key, (pack, device))| Drawn { group: &world.groups[key], device, assets: &self.packs[pack] });
        let groups: Vec<Drawn<'_>> = groups.collect();
        self.bins.take_if(|bins| bins.mode != view.mode);
        let bins = takes_visibility.then(|| &*self.bins.get_or_insert_with(|| Bins::new(&groups, view.mode)));
        let sequence = Sequence {
            context: &self.context,
            view,
            plan,
            groups: &groups,
            environment: self.environments.last().map(|pack| &self.packs[pack]).or(self.studio.as_ref()),
            totals,
            visibility: bins.map(|bins| (bins, self.budget.allowance(view, &totals))),
            layers: self.layer_budget.allowance((totals.parts, plan.size)).filter(|_| plan.is_lit),
        };
        sequence.record(&mut self.targets, pipelines, frame, retired)
    }
}

fn upload_studio(context: &Arc<Context>) -> Result<Assets> {
    const NAME: &str = "the built-in studio";
    let file = PackFile::from_bytes(include_bytes!("../../assets/studio.pack")).map_err(Error::io(NAME))?;
    let content =
        Pack::open(file.bytes()).and_then(Pack::verify).map_err(|source| Error::Pack { path: NAME.into(), source })?;
    Assets::upload(context, &content)
}
