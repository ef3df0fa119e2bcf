//! Which texture slot each map of an MTL material fills, and how its image is made.

use std::path::PathBuf;

use firepack::{Material, Parameter, TextureSlot};

use super::mtl::{Map, MtlMaterial};
use crate::import::files;
use crate::import::picture::derived::{Method, Pick, Source};

/// How one slot is filled.
pub struct Filling<'a> {
    pub slot: TextureSlot,
    /// The first gives the texture its name and its options.
    pub layers: Vec<Found<'a>>,
    /// This is `None` where the only file serves as it is.
    pub method: Option<Method>,
}

/// A map with its file. A path that was not found stands as it was written.
pub type Found<'a> = (&'a Map, PathBuf);

impl<'a> Filling<'a> {
    pub fn plain(slot: TextureSlot, map: Found<'a>) -> Self {
        Self { slot, layers: vec![map], method: None }
    }

    /// Each of `channels` names a map, what to take from it, and whether to invert that.
    fn packed(slot: TextureSlot, channels: [Option<(&Found<'a>, Pick, bool)>; 4]) -> Option<Self> {
        let mut layers: Vec<Found<'a>> = Vec::new();
        let sources = channels.map(|channel| {
            let (found, pick, is_inverted) = channel?;
            let layer = layers.iter().position(|(_, path)| *path == found.1).unwrap_or_else(|| {
                layers.push(found.clone());
                layers.len() - 1
            });
            Some(Source { layer, pick, is_inverted })
        });
        (!layers.is_empty()).then_some(Self { slot, layers, method: Some(Method::Channels(sources)) })
    }

    /// MTL keeps opacity in an image of its own, and packs keep it in the colour's alpha.
    pub fn base_color(color: Option<Found<'a>>, opacity: Option<Found<'a>>) -> Option<Self> {
        let alpha = opacity.as_ref().map(|found| (found, found.0.channel.unwrap_or(Pick::Matte), false));
        match (color, alpha) {
            (Some(color), None) => Some(Self::plain(TextureSlot::BaseColor, color)),
            (Some(color), Some(((_, path), Pick::Matte, _))) if color.1 == *path => {
                Some(Self::plain(TextureSlot::BaseColor, color))
            }
            (color, alpha) => {
                let [red, green, blue] =
                    [Pick::Red, Pick::Green, Pick::Blue].map(|pick| Some((color.as_ref()?, pick, false)));
                Self::packed(TextureSlot::BaseColor, [red, green, blue, alpha])
            }
        }
    }

    pub fn bump(found: Found<'a>, source: &MtlMaterial) -> Self {
        let map = found.0;
        let is_the_color_map = source.diffuse_map.as_ref().is_some_and(|color| color.path == map.path);
        // Some exporters spell out every option, and luma is the default.
        let heights = map.channel.filter(|pick| *pick != Pick::Luma).or(is_the_color_map.then_some(Pick::Luma));
        let method = Some(Method::Bump { heights, repeats: !map.clamps });
        Self { slot: TextureSlot::Normal, layers: vec![found], method }
    }

    pub fn metallic_roughness(
        roughness: Option<Found<'a>>,
        metallic: Option<Found<'a>>,
        source: &MtlMaterial,
    ) -> Option<Self> {
        // One file for both comes from a glTF model, and has glTF's channels.
        let is_packed = matches!((&roughness, &metallic), (Some((_, one)), Some((_, other))) if one == other);
        let pick = |map: &Map, packed: Pick| map.channel.unwrap_or(if is_packed { packed } else { Pick::Luma });
        let green = roughness
            .as_ref()
            .map(|found| (found, pick(found.0, Pick::Green), !is_packed && is_gloss(found.0, source)));
        let blue = metallic.as_ref().map(|found| (found, pick(found.0, Pick::Blue), false));
        Self::packed(TextureSlot::MetallicRoughness, [None, green, blue, None])
    }

    pub fn specular(found: &Found<'a>) -> Option<Self> {
        Self::packed(
            TextureSlot::Specular,
            [None, None, None, Some((found, found.0.channel.unwrap_or(Pick::Luma), false))],
        )
    }

    /// Sets the factors that the texture multiplies, and returns the texel that gives the material its look without it.
    /// Exporters write any number beside a map, and mean the map alone.
    pub fn take_over(&self, material: &mut Material) -> [u8; 4] {
        let mut texel = [255; 4];
        let factors: &[(usize, Parameter)] = match self.slot {
            TextureSlot::MetallicRoughness => &[(1, Parameter::Roughness), (2, Parameter::Metallic)],
            TextureSlot::Specular => &[(3, Parameter::Specular)],
            TextureSlot::Normal => {
                material.set(Parameter::NormalScale, &[self.layers[0].0.bump_scale]);
                return [128, 128, 255, 255];
            }
            _ => &[],
        };
        for &(channel, parameter) in factors {
            if matches!(self.method, Some(Method::Channels(sources)) if sources[channel].is_some()) {
                texel[channel] = (material.get(parameter)[0] * 255.0).round() as u8;
                material.set(parameter, &[1.0]);
            }
        }
        texel
    }
}

/// The format defines `map_Ns` as shininess, but Blender writes its roughness map there, and most files are Blender's.
fn is_gloss(map: &Map, source: &MtlMaterial) -> bool {
    let name = files::stem(&map.path).to_lowercase();
    let is_named_so = ["gloss", "shin", "spec"].iter().any(|word| name.contains(word));
    map.keyword == "map_ns" && !name.contains("rough") && (is_named_so || source.is_from_another_tool)
}
