//! The bins of a scene. Groups whose batches need the same pipeline and textures share one.

use std::collections::HashMap;

use ash::vk;

use super::records::SceneGroupRecord;
use crate::gpu::BufferSlice;
use crate::render::device::binding::PipelineVariant;
use crate::render::device::cluster_tables::{BinKey, ClusterTables};
use crate::render::device::group::Drawn;
use crate::render::frame::Frame;
use crate::{Result, ViewMode};

/// The bins of one list, numbered pipeline by pipeline so that each pipeline is bound once.
#[derive(Default)]
pub struct BinList {
    /// Each with the sets of textures of its bins. A set is null if the pipeline reads none.
    pipelines: Vec<(PipelineVariant, Vec<vk::DescriptorSet>)>,
    pub count: u32,
}

impl BinList {
    /// Yields each pipeline, with the numbers and the textures of its bins.
    pub fn by_pipeline(
        &self,
    ) -> impl Iterator<Item = (PipelineVariant, impl Iterator<Item = (u32, vk::DescriptorSet)>)> {
        self.pipelines.iter().scan(0, |next, (variant, sets)| {
            let first = std::mem::replace(next, *next + sets.len() as u32);
            Some((*variant, (first..).zip(sets.iter().copied())))
        })
    }
}

/// They hold until a group comes or goes, or the view's mode changes.
pub struct Bins {
    pub mode: ViewMode,
    pub raster: BinList,
    pub shade: BinList,
    /// The numbers of each group's own bins, end to end.
    numbers: Vec<u32>,
}

/// The table of groups, for one frame.
pub struct SceneTable {
    pub groups: BufferSlice,
    pub group_count: u32,
    pub item_count: u32,
}

fn with_tables<'a>(groups: &'a [Drawn<'a>]) -> impl Iterator<Item = (&'a Drawn<'a>, &'a ClusterTables)> {
    groups.iter().filter_map(|drawn| Some((drawn, drawn.device.cluster_tables.as_ref()?)))
}

impl Bins {
    pub fn new(groups: &[Drawn<'_>], mode: ViewMode) -> Self {
        let keys = with_tables(groups).flat_map(|(_, tables)| &tables.bins);
        let keys =
            keys.map(|key| BinKey::new(key.shades, key.pipeline_variant.for_bin(key.shades, mode), key.textures));
        let keys: Vec<BinKey> = keys.collect();

        let (mut lists, mut position_of) = (<[BinList; 2]>::default(), HashMap::new());
        let mut number_of = HashMap::new();
        for key in keys.iter().filter(|key| number_of.insert(**key, 0).is_none()) {
            let list = &mut lists[usize::from(key.shades)];
            let position = *position_of.entry((key.shades, key.pipeline_variant)).or_insert_with(|| {
                list.pipelines.push((key.pipeline_variant, Vec::new()));
                list.pipelines.len() - 1
            });
            list.pipelines[position].1.push(key.textures);
            list.count += 1;
        }
        for (list, shades) in lists.iter().zip([false, true]) {
            for (variant, bins) in list.by_pipeline() {
                number_of.extend(bins.map(|(number, textures)| (BinKey::new(shades, variant, textures), number)));
            }
        }
        let [raster, shade] = lists;
        Self { mode, raster, shade, numbers: keys.iter().map(|key| number_of[key]).collect() }
    }

    pub fn table(&self, groups: &[Drawn<'_>], frame: &mut Frame) -> Result<SceneTable> {
        let (mut records, mut bins, mut first_item) = (Vec::new(), frame.constants.push(&self.numbers)?.address, 0);
        for (drawn, tables) in with_tables(groups) {
            let group = drawn.record();
            records.push(SceneGroupRecord { group, batches: tables.batches.address, bins, first_item, padding: 0 });
            first_item += group.item_count;
            bins += (tables.bins.len() * size_of::<u32>()) as u64;
        }
        let (groups, group_count) = (frame.constants.push(&records)?, records.len() as u32);
        Ok(SceneTable { groups, group_count, item_count: first_item })
    }
}
