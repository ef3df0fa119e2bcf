//! Plans a primitive: every reference is checked and every cost is known before a vertex is read.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use firepack::{Aabb, Mesh, MorphAttribute};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;

use super::source_mesh::{SourceMesh, SourcePrimitive};
use super::topology;
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::data::accessor::{Accessor, Accessors};
use crate::import::gltf::data::draco::{self, DracoSource};
use crate::import::gltf::document::items::extension;
use crate::schema::AttributeMap;

/// An attribute's name in glTF, which is only spelt out if a message needs it.
struct Name<'a>(&'a Semantic);

impl Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.to_string())
    }
}

/// The attributes whose names glTF allows, with their accessors. They come in the order in which a pack keeps a vertex's
/// morph deltas.
fn named(attributes: &AttributeMap) -> impl Iterator<Item = (&Semantic, usize)> {
    attributes.iter().filter_map(|(semantic, accessor)| match semantic {
        Checked::Valid(semantic) => Some((semantic, accessor.value())),
        Checked::Invalid => None,
    })
}

/// The numbers of components that an attribute may have, the usual one first. It is `None` if a pack has no place for it.
fn widths(semantic: &Semantic) -> Option<&'static [usize]> {
    match *semantic {
        Semantic::Positions | Semantic::Normals | Semantic::Tangents | Semantic::Colors(0) => Some(&[3, 4]),
        Semantic::TexCoords(set) if (set as usize) < Mesh::MAX_UV_SETS => Some(&[2, 3, 4]),
        Semantic::Joints(_) | Semantic::Weights(_) => Some(&[4, 3, 2, 1]),
        Semantic::Colors(_) | Semantic::TexCoords(_) | Semantic::Extras(_) => None,
    }
}

/// What a morph target moves through an attribute that a pack has a place for.
fn morph_attribute(semantic: &Semantic) -> Option<MorphAttribute> {
    Some(match *semantic {
        Semantic::Positions => MorphAttribute::Position,
        Semantic::Normals => MorphAttribute::Normal,
        Semantic::Tangents => MorphAttribute::Tangent,
        Semantic::Colors(_) => MorphAttribute::Color,
        Semantic::TexCoords(set) => MorphAttribute::Uv(set as u8),
        Semantic::Joints(_) | Semantic::Weights(_) | Semantic::Extras(_) => return None,
    })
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

/// The skin with the fewest joints among those that deform a mesh.
#[derive(Clone, Copy)]
pub struct SkinLimit {
    pub skin: usize,
    pub joint_count: usize,
}

pub struct Primitive {
    pub place: String,
    pub mesh: Arc<SourceMesh>,
    pub mode: Mode,
    /// It always has positions. It has joints and weights only if `skin` is set.
    pub attributes: BTreeMap<Semantic, Attribute>,
    pub indices: Option<Accessor>,
    pub draco: Option<DracoSource>,
    pub target_count: usize,
    /// These are in rising order of target, and then of attribute.
    pub targets: Vec<TargetAttribute>,
    pub skin: Option<SkinLimit>,
}

impl Primitive {
    /// Returns `None` for one without positions, which glTF says to skip.
    pub fn plan(
        mesh: &Arc<SourceMesh>,
        source: &SourcePrimitive,
        place: String,
        skin: Option<SkinLimit>,
        accessors: &mut Accessors<'_>,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>> {
        let SourcePrimitive { json, targets: source_targets } = source;
        if !json.attributes.contains_key(&Checked::Valid(Semantic::Positions)) {
            warnings.add(Kind::NoPositions, place, "it has no POSITION attribute, and is left out");
            return Ok(None);
        }
        let Checked::Valid(mode) = json.mode else {
            refuse!(Invalid, format_args!("{place}.mode"), "it is not one of glTF's modes, 0 to 6");
        };
        let extensions = json.extensions.as_ref().map(|all| &all.others);
        let draco = extension::<DracoSource>(extensions, draco::EXTENSION, &place)?;
        if let Some(draco) = &draco {
            let named_at = format_args!("{place}.extensions.{}.bufferView", draco::EXTENSION);
            accessors.buffers.shape(draco.buffer_view, named_at)?;
        }

        let mut attributes = BTreeMap::new();
        for (semantic, index) in named(&json.attributes) {
            if skin.is_none() && matches!(semantic, Semantic::Joints(_) | Semantic::Weights(_)) {
                continue;
            }
            let named_at = format_args!("{place}.attributes.{}", Name(semantic));
            let Some(widths) = widths(semantic) else {
                warnings.add(
                    Kind::UnusedAttribute,
                    named_at,
                    "a pack has no place for this attribute, so it is left out",
                );
                continue;
            };
            let mut accessor = accessors.get(index, widths, named_at, warnings)?;
            let format = &mut accessor.format;
            if matches!(semantic, Semantic::Colors(_) | Semantic::Weights(_))
                && !format.is_float()
                && !format.normalized
            {
                warnings.add(Kind::NotNormalized, named_at, "its integers are read as if they were marked normalized");
                format.normalized = true;
            }
            format.normalized &= !matches!(semantic, Semantic::Joints(_));
            let draco_id =
                draco.as_ref().and_then(|draco| draco.attributes.get(&Checked::Valid(semantic.clone())).copied());
            attributes.insert(semantic.clone(), Attribute { accessor, draco_id });
        }

        let mut targets = Vec::new();
        for (target, morphed) in source_targets.iter().enumerate() {
            for (semantic, index) in named(morphed).filter(|(semantic, _)| attributes.contains_key(*semantic)) {
                let Some((attribute, widths)) = morph_attribute(semantic).zip(widths(semantic)) else { continue };
                let named_at = format_args!("{place}.targets[{target}].{}", Name(semantic));
                let accessor = accessors.get(index, widths, named_at, warnings)?;
                targets.push(TargetAttribute { target, attribute, accessor });
            }
        }
        let indices =
            json.indices.map(|index| accessors.get(index.value(), &[1], format_args!("{place}.indices"), warnings));
        let (indices, target_count) = (indices.transpose()?, source_targets.len());
        Ok(Some(Self { place, mesh: Arc::clone(mesh), mode, attributes, indices, draco, target_count, targets, skin }))
    }

    pub fn positions(&self) -> &Accessor {
        &self.attributes[&Semantic::Positions].accessor
    }

    /// About the bytes that decoding it takes.
    pub fn cost(&self) -> u64 {
        let declared = self.positions().count;
        let index_count = self.indices.map_or(declared, |indices| indices.count);
        let vertices = if self.draco.is_some() { declared.max(index_count) } else { declared.min(index_count) };
        let uv_sets = self.attributes.keys().filter_map(|semantic| match semantic {
            Semantic::TexCoords(set) => Some(u64::from(*set)),
            _ => None,
        });
        let attributes = self.attributes.values().map(|attribute| attribute.accessor.cost(vertices));
        let compressed = self.draco.as_ref().map_or(0, |draco| draco.max_bytes(vertices as u64));
        let targets = self
            .targets
            .iter()
            .map(|TargetAttribute { accessor, .. }| accessor.cost(if accessor.is_dense() { vertices } else { 0 }));
        let names = self.mesh.target_names.iter().take(self.target_count).map(String::len).sum::<usize>();
        let rest = [
            compressed,
            // The mesh gets a box for every joint up to the highest that it names.
            self.skin.map_or(0, |skin| (skin.joint_count.min(1 << 16) * size_of::<Aabb>()) as u64),
            (index_count * topology::max_indices_per_corner(self.mode)) as u64 * 4,
            self.indices.map_or(0, |indices| indices.cost(0)),
            // Sets that the file skips are filled with zeros.
            uv_sets.max().unwrap_or(0) * vertices as u64 * 8,
            (names + self.mesh.name.len() * 2 + self.mesh.extras.len()) as u64,
        ];
        attributes.chain(targets).chain(rest).fold(0, u64::saturating_add)
    }
}
