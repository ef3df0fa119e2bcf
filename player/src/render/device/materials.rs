//! Materials as the shaders see them.

use bytemuck::{Pod, Zeroable};
use firepack::{AlphaMode, Material, Parameter, Shading, UvTransform};

use super::texture_sets::MaterialTextures;
use crate::constants::*;

/// `MATERIAL_FIELDS` in `surface_input.glsl`, padded to a stride that every device can bind.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct MaterialRecord {
    parameters: [[f32; 4]; PARAMETER_COUNT as usize],
    lookups: [[[f32; 4]; 2]; SLOT_COUNT as usize],
    first_map: u32,
    pub mean_color: [u8; 4],
    padding: [u32; 38],
}
pub const MATERIAL_BYTES: u32 = size_of::<MaterialRecord>() as u32;
const _: () = assert!((MATERIAL_BYTES as u64).is_multiple_of(crate::gpu::Arena::ALIGNMENT));

impl MaterialRecord {
    pub fn new(material: &Material, textures: &MaterialTextures) -> Self {
        let mut record = Self { first_map: textures.first_map, ..Self::zeroed() };
        for (stored, &parameter) in record.parameters.iter_mut().zip(Parameter::ALL) {
            let value = material.get(parameter);
            stored[..value.len()].copy_from_slice(value);
        }
        let uv_sets = material.uv_sets();
        for (slot, texture) in material.textures() {
            let varying = uv_sets.iter().position(|&set| set == texture.uv_set).unwrap_or(0);
            if let Some(lookup) = record.lookups.get_mut(slot as usize) {
                *lookup = texture.transform.rows().map(|[u, v, offset]| [u, v, offset, varying as f32]);
                lookup[1][3] = textures.most_taps[slot as usize].into();
            }
        }
        record
    }
}

/// What clips do to one material.
#[derive(Clone, Default)]
pub struct Animated {
    pub parameters: Vec<Parameter>,
    pub uv_transforms: bool,
}

/// The `USES_` flags of everything that can make a difference, at rest or through a clip.
pub fn features(material: &Material, animated: Option<&Animated>) -> u32 {
    let is_lit = material.shading != Shading::Unlit;
    let is_on = |parameter| {
        let is_animated = animated.is_some_and(|animated| animated.parameters.contains(&parameter));
        is_lit && (is_animated || material.get(parameter).iter().any(|&value| value > 0.0))
    };
    let (refracts, scatters) = (is_on(Parameter::Transmission), is_on(Parameter::DiffuseTransmission));
    let has_volume = (refracts || scatters) && is_on(Parameter::Thickness);
    let moves_uvs = material.textures().any(|(_, texture)| texture.transform != UvTransform::default());
    flags([
        (USES_MASK, material.alpha_mode == AlphaMode::Mask),
        (USES_BLEND, material.alpha_mode == AlphaMode::Blend),
        (USES_UNLIT, !is_lit),
        (USES_GLOSSINESS, material.shading == Shading::SpecularGlossiness),
        (USES_CLEARCOAT, is_on(Parameter::Clearcoat)),
        (USES_SHEEN, is_on(Parameter::SheenColor)),
        (USES_ANISOTROPY, is_on(Parameter::AnisotropyStrength)),
        (USES_IRIDESCENCE, is_on(Parameter::Iridescence)),
        (USES_TRANSMISSION, refracts),
        (USES_VOLUME, has_volume),
        (USES_DISPERSION, refracts && has_volume && is_on(Parameter::Dispersion)),
        (USES_DIFFUSE_TRANSMISSION, scatters),
        (USES_UV_TRANSFORM, moves_uvs || animated.is_some_and(|animated| animated.uv_transforms)),
    ])
}

pub fn flags(conditions: impl IntoIterator<Item = (u32, bool)>) -> u32 {
    conditions.into_iter().filter(|(_, holds)| *holds).fold(0, |all, (flag, _)| all | flag)
}

#[cfg(test)]
crate::render::layout_check::same_layouts! {
    MaterialRecord = "Material" in "lit.frag" {
        parameters lookups first_map mean_color
    }
}

#[cfg(test)]
mod tests {
    use firepack::TextureSlot;

    use super::*;

    #[test]
    fn the_shaders_number_parameters_and_slots_as_packs_do() {
        let source = include_str!("../../../shaders/material.glsl");
        let parameters = Parameter::ALL.iter().map(|parameter| (parameter.name().to_owned(), *parameter as u32));
        let slots = TextureSlot::ALL.iter().map(|slot| (format!("{}-map", slot.name()), *slot as u32));
        for (name, number) in parameters.chain(slots) {
            let constant = format!(" {} = {number}", name.to_uppercase().replace('-', "_"));
            assert!([",", ";"].iter().any(|end| source.contains(&format!("{constant}{end}"))), "{constant}");
        }
        assert_eq!([Parameter::ALL.len(), TextureSlot::ALL.len()], [PARAMETER_COUNT as usize, SLOT_COUNT as usize]);
    }

    #[test]
    fn a_material_pays_only_for_what_it_can_show() {
        let mut material = Material::new("");
        material.set(Parameter::Thickness, &[1.0]).set(Parameter::SheenRoughness, &[0.5]);
        assert_eq!(features(&material, None), 0);
        let fades_in = Animated { parameters: vec![Parameter::Transmission], uv_transforms: false };
        assert_eq!(features(&material, Some(&fades_in)), USES_TRANSMISSION | USES_VOLUME);
    }
}
