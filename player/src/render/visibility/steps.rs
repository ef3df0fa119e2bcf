//! The pipelines of the visibility pipeline.

use crate::ViewMode;
use crate::render::device::binding::PipelineVariant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    SelectItems,
    SelectClusters,
    Allocate,
    Scatter,
    Raster(PipelineVariant, Raster),
    Large(PipelineVariant, Raster),
    Merge(u32),
    Pyramid(u32),
    CountFragments(u32),
    ListFragments(u32),
    /// `lighting` has the `HAS_` flags.
    Shade {
        pipeline_variant: PipelineVariant,
        raster: Raster,
        mode: ViewMode,
        lighting: u32,
    },
    Resolve(u32),
}

/// What a view is rasterised into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Raster {
    pub samples: u32,
    /// The `RASTER_` flags.
    pub flags: u32,
}
