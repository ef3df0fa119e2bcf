//! The bins of one frame. Groups whose batches need the same pipeline and textures share one.

use std::collections::HashMap;

use super::records::SceneGroupRecord;
use crate::gpu::BufferSlice;
use crate::render::device::cluster_tables::BinKey;
use crate::render::device::group::Drawn;
use crate::render::frame::Frame;
use crate::{Result, ViewMode};

pub struct Bins {
    pub raster: Vec<BinKey>,
    pub shade: Vec<BinKey>,
    /// The table of groups.
    pub groups: BufferSlice,
    pub group_count: u32,
    pub item_count: u32,
}

impl Bins {
    pub fn new(groups: &[Drawn<'_>], mode: ViewMode, frame: &mut Frame) -> Result<Self> {
        let (mut lists, mut number_of) = ([Vec::new(), Vec::new()], HashMap::new());
        let (mut records, mut numbers, mut first_item) = (Vec::new(), Vec::new(), 0);
        for (drawn, tables) in groups.iter().filter_map(|drawn| Some((drawn, drawn.device.cluster_tables.as_ref()?))) {
            let (group, bins) = (drawn.record(), size_of_val(&numbers[..]) as u64);
            records.push(SceneGroupRecord { group, batches: tables.batches.address, bins, first_item, padding: 0 });
            first_item += group.item_count;
            numbers.extend(tables.bins.iter().map(|key| {
                let pipeline_variant = match key.shades {
                    true => key.pipeline_variant.for_view(mode).without_alpha(),
                    false if mode == ViewMode::Lit => key.pipeline_variant,
                    false => key.pipeline_variant.reduced(0, 0, &[], false),
                };
                let (key, list) =
                    (BinKey::new(key.shades, pipeline_variant, key.textures), &mut lists[usize::from(key.shades)]);
                *number_of.entry(key).or_insert_with(|| {
                    list.push(key);
                    list.len() as u32 - 1
                })
            }));
        }
        let numbers = frame.constants.push(&numbers)?;
        records.iter_mut().for_each(|record| record.bins += numbers.address);
        let [raster, shade] = lists;
        Ok(Self {
            raster,
            shade,
            groups: frame.constants.push(&records)?,
            group_count: records.len() as u32,
            item_count: first_item,
        })
    }
}
