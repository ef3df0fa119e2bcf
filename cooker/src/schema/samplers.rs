//! How glTF's filters and wrap modes match a pack's, in both directions.

use firepack::{Filter, Wrap};
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};

pub const MAG_FILTERS: [(MagFilter, Filter); 2] =
    [(MagFilter::Nearest, Filter::Nearest), (MagFilter::Linear, Filter::Linear)];

/// glTF gives one code to the filter within a level and the filter between levels.
pub const MIN_FILTERS: [(MinFilter, (Filter, Option<Filter>)); 6] = [
    (MinFilter::Nearest, (Filter::Nearest, None)),
    (MinFilter::Linear, (Filter::Linear, None)),
    (MinFilter::NearestMipmapNearest, (Filter::Nearest, Some(Filter::Nearest))),
    (MinFilter::LinearMipmapNearest, (Filter::Linear, Some(Filter::Nearest))),
    (MinFilter::NearestMipmapLinear, (Filter::Nearest, Some(Filter::Linear))),
    (MinFilter::LinearMipmapLinear, (Filter::Linear, Some(Filter::Linear))),
];

pub const WRAP_MODES: [(WrappingMode, Wrap); 3] = [
    (WrappingMode::Repeat, Wrap::Repeat),
    (WrappingMode::MirroredRepeat, Wrap::Mirror),
    (WrappingMode::ClampToEdge, Wrap::Clamp),
];
