//! Where in a glTF material each parameter and texture is, for reading them, writing them and resolving animation
//! pointers. The gltf crate models only half of the extensions, and gives no way to go from a pointer to a field.

use firepack::{Parameter as P, Shading, TextureSlot as T};

/// One JSON object of a material, and what its properties are.
pub struct Group {
    /// A JSON pointer from the material.
    pub path: &'static str,
    pub parameters: &'static [(&'static str, P)],
    pub textures: &'static [(&'static str, T)],
}

const fn group(
    path: &'static str,
    parameters: &'static [(&'static str, P)],
    textures: &'static [(&'static str, T)],
) -> Group {
    Group { path, parameters, textures }
}

pub const UNLIT_PATH: &str = "/extensions/KHR_materials_unlit";
pub const SPECULAR_GLOSSINESS_PATH: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";

const COMMON: &[Group] = &[
    group(
        "",
        &[("emissiveFactor", P::Emissive), ("alphaCutoff", P::AlphaCutoff)],
        &[("normalTexture", T::Normal), ("occlusionTexture", T::Occlusion), ("emissiveTexture", T::Emissive)],
    ),
    group("/normalTexture", &[("scale", P::NormalScale)], &[]),
    group("/occlusionTexture", &[("strength", P::OcclusionStrength)], &[]),
    group("/extensions/KHR_materials_emissive_strength", &[("emissiveStrength", P::EmissiveStrength)], &[]),
];

const SPECULAR_GLOSSINESS: &[Group] = &[group(
    SPECULAR_GLOSSINESS_PATH,
    &[("diffuseFactor", P::BaseColor), ("specularFactor", P::SpecularColor), ("glossinessFactor", P::Glossiness)],
    &[("diffuseTexture", T::BaseColor), ("specularGlossinessTexture", T::SpecularGlossiness)],
)];

const METALLIC_ROUGHNESS: &[Group] = &[
    group(
        "/pbrMetallicRoughness",
        &[("baseColorFactor", P::BaseColor), ("metallicFactor", P::Metallic), ("roughnessFactor", P::Roughness)],
        &[("baseColorTexture", T::BaseColor), ("metallicRoughnessTexture", T::MetallicRoughness)],
    ),
    group(
        "/extensions/KHR_materials_anisotropy",
        &[("anisotropyStrength", P::AnisotropyStrength), ("anisotropyRotation", P::AnisotropyRotation)],
        &[("anisotropyTexture", T::Anisotropy)],
    ),
    group(
        "/extensions/KHR_materials_clearcoat",
        &[("clearcoatFactor", P::Clearcoat), ("clearcoatRoughnessFactor", P::ClearcoatRoughness)],
        &[
            ("clearcoatTexture", T::Clearcoat),
            ("clearcoatRoughnessTexture", T::ClearcoatRoughness),
            ("clearcoatNormalTexture", T::ClearcoatNormal),
        ],
    ),
    group("/extensions/KHR_materials_clearcoat/clearcoatNormalTexture", &[("scale", P::ClearcoatNormalScale)], &[]),
    group(
        "/extensions/KHR_materials_diffuse_transmission",
        &[
            ("diffuseTransmissionFactor", P::DiffuseTransmission),
            ("diffuseTransmissionColorFactor", P::DiffuseTransmissionColor),
        ],
        &[
            ("diffuseTransmissionTexture", T::DiffuseTransmission),
            ("diffuseTransmissionColorTexture", T::DiffuseTransmissionColor),
        ],
    ),
    group("/extensions/KHR_materials_dispersion", &[("dispersion", P::Dispersion)], &[]),
    group("/extensions/KHR_materials_ior", &[("ior", P::Ior)], &[]),
    group(
        "/extensions/KHR_materials_iridescence",
        &[
            ("iridescenceFactor", P::Iridescence),
            ("iridescenceIor", P::IridescenceIor),
            ("iridescenceThicknessMinimum", P::IridescenceThicknessMin),
            ("iridescenceThicknessMaximum", P::IridescenceThicknessMax),
        ],
        &[("iridescenceTexture", T::Iridescence), ("iridescenceThicknessTexture", T::IridescenceThickness)],
    ),
    group(
        "/extensions/KHR_materials_sheen",
        &[("sheenColorFactor", P::SheenColor), ("sheenRoughnessFactor", P::SheenRoughness)],
        &[("sheenColorTexture", T::SheenColor), ("sheenRoughnessTexture", T::SheenRoughness)],
    ),
    group(
        "/extensions/KHR_materials_specular",
        &[("specularFactor", P::Specular), ("specularColorFactor", P::SpecularColor)],
        &[("specularTexture", T::Specular), ("specularColorTexture", T::SpecularColor)],
    ),
    group(
        "/extensions/KHR_materials_transmission",
        &[("transmissionFactor", P::Transmission)],
        &[("transmissionTexture", T::Transmission)],
    ),
    group(
        "/extensions/KHR_materials_volume",
        &[
            ("thicknessFactor", P::Thickness),
            ("attenuationDistance", P::AttenuationDistance),
            ("attenuationColor", P::AttenuationColor),
        ],
        &[("thicknessTexture", T::Thickness)],
    ),
];

/// Specular-glossiness replaces the other model and its layers, which the file may keep as a fallback.
pub fn groups(shading: Shading) -> impl Iterator<Item = &'static Group> {
    COMMON.iter().chain(match shading {
        Shading::SpecularGlossiness => SPECULAR_GLOSSINESS,
        Shading::Unlit => &METALLIC_ROUGHNESS[..1],
        _ => METALLIC_ROUGHNESS,
    })
}
