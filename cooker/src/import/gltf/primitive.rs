//! Meshes as the document describes them: every reference checked and every cost known before a vertex is read.

use std::collections::BTreeMap;

use firepack::{Aabb, Mesh, MorphAttribute, Morphs};
use serde::Deserialize;
use serde_json::Value;

use super::accessor::{Accessor, Accessors};
use super::document::{Extensions, Table, check_finite};
use super::draco::{self, DracoSource};
use super::topology::Mode;
use crate::import::problem::{Result, Warnings, refuse};

#[derive(Deserialize)]
pub struct SourceMesh {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub primitives: Vec<SourcePrimitive>,
    #[serde(default)]
    pub weights: Vec<f32>,
    #[serde(skip)]
    pub extras: String,
    #[serde(skip)]
    pub target_names: Vec<String>,
}

#[derive(Deserialize)]
pub struct SourcePrimitive {
    #[serde(default)]
    attributes: BTreeMap<String, usize>,
    indices: Option<usize>,
    pub material: Option<usize>,
    mode: Option<usize>,
    #[serde(default)]
    targets: Vec<BTreeMap<String, usize>>,
    #[serde(default)]
    pub extensions: Extensions,
    #[serde(default)]
    extras: Value,
}

impl SourceMesh {
    pub fn parse(table: Table<'_>, index: usize) -> Result<Self> {
        let mut mesh: Self = table.get(index)?;
        check_finite(&mesh.weights, format_args!("meshes[{index}].weights"))?;
        mesh.extras = table.extras(index);
        let target_count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        if target_count > Morphs::MAX_TARGETS {
            refuse!(format_args!("meshes[{index}]"), "its morph targets are over the limit of {}", Morphs::MAX_TARGETS);
        }
        mesh.weights.resize(target_count, 0.0);
        if target_count > 0 {
            // By convention they are in the mesh's extras, but Unity's exporters put them in the primitive's.
            let extras = serde_json::from_str(&mesh.extras).unwrap_or(Value::Null);
            let mut holders = [&extras].into_iter().chain(mesh.primitives.iter().map(|primitive| &primitive.extras));
            let names = holders.find_map(|extras| extras["targetNames"].as_array()).into_iter().flatten();
            mesh.target_names = names.map(|name| name.as_str().unwrap_or_default().to_owned()).collect();
        }
        Ok(mesh)
    }
}

/// In the order in which a pack keeps a vertex's morph deltas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Semantic {
    Position,
    Normal,
    Tangent,
    Color,
    Uv(u8),
    Joints(u32),
    Weights(u32),
}

impl Semantic {
    /// `None` for what a pack has no place for, such as custom attributes and further colour sets.
    fn parse(name: &str) -> Option<Self> {
        let (kind, set) = name.split_once('_').unwrap_or((name, "0"));
        Some(match (kind, set.parse::<u32>().ok()?) {
            ("POSITION", 0) => Self::Position,
            ("NORMAL", 0) => Self::Normal,
            ("TANGENT", 0) => Self::Tangent,
            ("COLOR", 0) => Self::Color,
            ("TEXCOORD", set) if (set as usize) < Mesh::MAX_UV_SETS => Self::Uv(set as u8),
            ("JOINTS", set) => Self::Joints(set),
            ("WEIGHTS", set) => Self::Weights(set),
            _ => return None,
        })
    }

    /// The attributes that a pack has a place for, each once, with their names and accessors. Of several spellings of
    /// one, such as `COLOR` and `COLOR_0`, glTF's own stands.
    fn gather(accessors: &BTreeMap<String, usize>) -> BTreeMap<Self, (&str, usize)> {
        let mut gathered = BTreeMap::new();
        for (name, &index) in accessors {
            let Some(semantic) = Self::parse(name) else { continue };
            if !gathered.contains_key(&semantic) || *name == semantic.name() {
                gathered.insert(semantic, (name.as_str(), index));
            }
        }
        gathered
    }

    fn name(self) -> String {
        match self {
            Self::Position => "POSITION".into(),
            Self::Normal => "NORMAL".into(),
            Self::Tangent => "TANGENT".into(),
            Self::Color => "COLOR_0".into(),
            Self::Uv(set) => format!("TEXCOORD_{set}"),
            Self::Joints(set) => format!("JOINTS_{set}"),
            Self::Weights(set) => format!("WEIGHTS_{set}"),
        }
    }

    fn widths(self) -> &'static [usize] {
        match self {
            Self::Position | Self::Normal | Self::Color | Self::Tangent => &[3, 4],
            Self::Uv(_) => &[2, 3, 4],
            Self::Joints(_) | Self::Weights(_) => &[4, 3, 2, 1],
        }
    }

    fn morphed(self) -> Option<MorphAttribute> {
        Some(match self {
            Self::Position => MorphAttribute::Position,
            Self::Normal => MorphAttribute::Normal,
            Self::Tangent => MorphAttribute::Tangent,
            Self::Color => MorphAttribute::Color,
            Self::Uv(set) => MorphAttribute::Uv(set),
            Self::Joints(_) | Self::Weights(_) => return None,
        })
    }
}

pub struct Attribute {
    pub accessor: Accessor,
    pub draco_id: Option<u32>,
}

pub struct TargetAttribute {
    pub target: usize,
    pub attribute: MorphAttribute,
    pub accessor: Accessor,
}

/// The skin with the fewest joints among those that bend a mesh.
#[derive(Clone, Copy)]
pub struct SkinLimit {
    pub skin: usize,
    pub joint_count: usize,
}

pub struct Primitive<'a> {
    pub place: String,
    pub mesh: &'a SourceMesh,
    pub mode: Mode,
    /// Has positions. Joints and weights are only here beside `skin`.
    pub attributes: BTreeMap<Semantic, Attribute>,
    pub indices: Option<Accessor>,
    pub draco: Option<DracoSource>,
    pub target_count: usize,
    /// In rising order of target, and then of attribute.
    pub targets: Vec<TargetAttribute>,
    pub skin: Option<SkinLimit>,
}

impl<'a> Primitive<'a> {
    /// `None` for one without positions, which glTF says to skip.
    pub fn plan(
        mesh: &'a SourceMesh,
        source: &SourcePrimitive,
        place: String,
        skin: Option<SkinLimit>,
        accessors: &mut Accessors<'_>,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>> {
        if !source.attributes.contains_key("POSITION") {
            warnings.add("no-positions", place, "it has no POSITION attribute, and is left out");
            return Ok(None);
        }
        let Some(mode) = Mode::from_code(source.mode.unwrap_or(4)) else {
            refuse!(format_args!("{place}.mode"), "it is not one of glTF's modes, 0 to 6");
        };
        let draco = source.extensions.get::<DracoSource>(draco::EXTENSION, &place)?;
        if let Some(draco) = &draco {
            let named_at = format_args!("{place}.extensions.{}.bufferView", draco::EXTENSION);
            accessors.buffers.shape(draco.buffer_view, named_at)?;
        }

        let mut attributes = BTreeMap::new();
        for (semantic, (name, index)) in Semantic::gather(&source.attributes) {
            if skin.is_none() && matches!(semantic, Semantic::Joints(_) | Semantic::Weights(_)) {
                continue;
            }
            let named_at = format_args!("{place}.attributes.{name}");
            let mut accessor = accessors.get(index, semantic.widths(), named_at, warnings)?;
            let format = &mut accessor.format;
            if matches!(semantic, Semantic::Color | Semantic::Weights(_)) && !format.is_float() && !format.normalized {
                warnings.add("not-normalized", named_at, "its integers are read as if they were marked normalized");
                format.normalized = true;
            }
            format.normalized &= !matches!(semantic, Semantic::Joints(_));
            let draco_id = draco.as_ref().and_then(|draco| draco.attributes.get(name).copied());
            attributes.insert(semantic, Attribute { accessor, draco_id });
        }

        let mut targets = Vec::new();
        for (target, moved) in source.targets.iter().enumerate() {
            for (semantic, (name, index)) in Semantic::gather(moved) {
                let Some(attribute) = semantic.morphed().filter(|_| attributes.contains_key(&semantic)) else {
                    continue;
                };
                let named_at = format_args!("{place}.targets[{target}].{name}");
                let accessor = accessors.get(index, semantic.widths(), named_at, warnings)?;
                targets.push(TargetAttribute { target, attribute, accessor });
            }
        }
        let indices = source.indices.map(|index| accessors.get(index, &[1], format_args!("{place}.indices"), warnings));
        let (indices, target_count) = (indices.transpose()?, source.targets.len());
        Ok(Some(Self { place, mesh, mode, attributes, indices, draco, target_count, targets, skin }))
    }

    pub fn positions(&self) -> &Accessor {
        &self.attributes[&Semantic::Position].accessor
    }

    /// About the bytes that decoding it takes.
    pub fn cost(&self) -> u64 {
        let declared = self.positions().count;
        let index_count = self.indices.map_or(declared, |indices| indices.count);
        let vertices = if self.draco.is_some() { declared.max(index_count) } else { declared.min(index_count) };
        let uv_sets = self.attributes.keys().filter_map(|semantic| match semantic {
            Semantic::Uv(set) => Some(u64::from(*set)),
            _ => None,
        });
        let attributes = self.attributes.values().map(|attribute| attribute.accessor.cost(vertices));
        let compressed = self.draco.as_ref().map_or(0, |draco| draco.most_bytes(vertices as u64));
        let targets = self
            .targets
            .iter()
            .map(|TargetAttribute { accessor, .. }| accessor.cost(if accessor.is_dense() { vertices } else { 0 }));
        let names = self.mesh.target_names.iter().take(self.target_count).map(String::len).sum::<usize>();
        let rest = [
            compressed,
            // A box for every joint up to the highest that it names.
            self.skin.map_or(0, |skin| (skin.joint_count.min(1 << 16) * size_of::<Aabb>()) as u64),
            (index_count * self.mode.most_indices_per_corner()) as u64 * 4,
            self.indices.map_or(0, |indices| indices.cost(0)),
            // Sets that the file skips are filled with zeros.
            uv_sets.max().unwrap_or(0) * vertices as u64 * 8,
            (names + self.mesh.name.len() * 2 + self.mesh.extras.len()) as u64,
        ];
        attributes.chain(targets).chain(rest).fold(0, u64::saturating_add)
    }
}
