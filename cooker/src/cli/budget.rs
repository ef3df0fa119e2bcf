//! What a pack, or a whole build, may cost.

use std::collections::BTreeMap;

use firepack::{ImageShape, Validated};
use serde::Serialize;

use super::packs::Totals;
use crate::units::{bytes, grouped};

pub type Budget = BTreeMap<Measure, u64>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Triangles,
    TextureSize,
    GpuBytes,
    FileBytes,
    Materials,
    Joints,
}

impl Measure {
    pub const ALL: [Self; 6] =
        [Self::Triangles, Self::TextureSize, Self::GpuBytes, Self::FileBytes, Self::Materials, Self::Joints];

    pub fn key(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::TextureSize => "texture-size",
            Self::GpuBytes => "gpu-bytes",
            Self::FileBytes => "file-bytes",
            Self::Materials => "materials",
            Self::Joints => "joints",
        }
    }

    /// Whether a build has the sum of its packs'.
    pub fn adds_up(self) -> bool {
        !matches!(self, Self::TextureSize | Self::Joints)
    }

    pub fn is_bytes(self) -> bool {
        matches!(self, Self::GpuBytes | Self::FileBytes)
    }
}

#[derive(Serialize)]
pub struct Overrun {
    pub budget: &'static str,
    /// The image or skin, or empty for the whole pack.
    pub item: String,
    pub actual: u64,
    pub limit: u64,
    pub over: u64,
    pub message: String,
}

/// Counts the triangles at full detail, once for each node that shows them.
pub fn triangles_drawn(content: &firepack::SceneContent<'_>) -> u64 {
    let assets = &content.assets;
    let objects = content.scene.nodes().flat_map(|node| node.render_objects);
    let meshes = objects.filter_map(|id| assets.meshes.get(assets.render_objects.get(id.index())?.mesh.index()));
    meshes.map(|mesh| mesh.triangle_count() as u64).sum()
}

pub fn overruns(content: &Validated<'_>, file_bytes: u64, budget: &Budget) -> Vec<Overrun> {
    let assets = &content.assets;
    let mut overruns = Vec::new();
    for (&measure, &limit) in budget {
        let whole = |actual: u64| vec![(String::new(), actual)];
        let amounts = match measure {
            Measure::Triangles => whole(triangles_drawn(content)),
            Measure::GpuBytes => whole(content.gpu_bytes()),
            Measure::FileBytes => whole(file_bytes),
            Measure::Materials => whole(assets.materials.len() as u64),
            Measure::TextureSize => (assets.images.iter().enumerate())
                .filter(|(_, image)| image.layout.shape == ImageShape::Flat)
                .map(|(index, image)| {
                    (format!("image {index} \"{}\"", image.name), image.layout.width.max(image.layout.height).into())
                })
                .collect(),
            Measure::Joints => (assets.skins.iter().enumerate())
                .map(|(index, skin)| (format!("skin {index} \"{}\"", skin.name), skin.joints.len() as u64))
                .collect(),
        };
        overruns.extend(amounts.into_iter().filter_map(|(item, actual)| Overrun::new(measure, item, actual, limit)));
    }
    overruns
}

pub fn total_overruns(totals: &Totals, budget: &Budget) -> Vec<Overrun> {
    let overrun = |(&measure, &limit): (&Measure, &u64)| {
        let actual = match measure {
            Measure::Triangles => totals.triangles,
            Measure::GpuBytes => totals.gpu_bytes,
            Measure::FileBytes => totals.file_bytes(),
            Measure::Materials => totals.materials,
            Measure::TextureSize | Measure::Joints => return None,
        };
        Overrun::new(measure, "the whole build".into(), actual, limit)
    };
    budget.iter().filter_map(overrun).collect()
}

impl Overrun {
    fn new(measure: Measure, item: String, actual: u64, limit: u64) -> Option<Self> {
        let shown = |amount| {
            if measure.is_bytes() { format!("{} ({})", grouped(amount), bytes(amount)) } else { grouped(amount) }
        };
        let (budget, over) = (measure.key(), actual.checked_sub(limit).filter(|over| *over > 0)?);
        let message = format!("{budget} is {}, over the budget of {} by {}", shown(actual), shown(limit), shown(over));
        Some(Self { budget, item, actual, limit, over, message })
    }
}
