//! The codes of a material's parameters and texture slots.

use crate::codes::coded;

/// The codes of `firepack_parameter` in this header go from 0 to one below this.
pub const FIREPACK_PARAMETER_COUNT: u32 = 30;

/// The codes of `firepack_slot` in this header go from 0 to one below this.
pub const FIREPACK_SLOT_COUNT: u32 = 20;

/// A number or colour of a material. Each means what the glTF property of that name means, and colours are linear.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_parameter {
    /// With alpha. The diffuse colour under specular-glossiness.
    BaseColor = 0,
    /// 0 for a dielectric, 1 for a metal.
    Metallic = 1,
    /// Perceptual roughness.
    Roughness = 2,
    /// The colour given off.
    Emissive = 3,
    /// Multiplies the emissive colour.
    EmissiveStrength = 4,
    /// Multiplies the normal map's x and y.
    NormalScale = 5,
    /// How much of the occlusion map applies.
    OcclusionStrength = 6,
    /// Under `FIREPACK_ALPHA_MODE_MASK`, the least alpha that is drawn.
    AlphaCutoff = 7,
    /// The index of refraction.
    Ior = 8,
    /// The strength of a dielectric's reflection.
    Specular = 9,
    /// Tints a dielectric's reflection. The reflectance itself under specular-glossiness.
    SpecularColor = 10,
    /// The strength of the clear coat.
    Clearcoat = 11,
    /// The clear coat's roughness.
    ClearcoatRoughness = 12,
    /// Multiplies the x and y of the clear coat's normal map.
    ClearcoatNormalScale = 13,
    /// The colour of cloth's sheen.
    SheenColor = 14,
    /// The sheen's roughness.
    SheenRoughness = 15,
    /// How far highlights stretch.
    AnisotropyStrength = 16,
    /// Which way they stretch, in radians from the tangent.
    AnisotropyRotation = 17,
    /// The strength of the thin film.
    Iridescence = 18,
    /// The film's index of refraction.
    IridescenceIor = 19,
    /// The film's thickness where its map is 0, in nanometres.
    IridescenceThicknessMin = 20,
    /// The film's thickness where its map is 1 or absent, in nanometres.
    IridescenceThicknessMax = 21,
    /// The share of diffuse light that passes through instead, as in glass.
    Transmission = 22,
    /// The depth of the volume in the mesh's units; 0 for a thin wall.
    Thickness = 23,
    /// The metres after which white light has the attenuation colour; 0 for no absorption.
    AttenuationDistance = 24,
    /// The colour that white light has after the attenuation distance.
    AttenuationColor = 25,
    /// 20 divided by the Abbe number.
    Dispersion = 26,
    /// The share of diffuse light that is scattered through, as in a leaf.
    DiffuseTransmission = 27,
    /// Tints that light.
    DiffuseTransmissionColor = 28,
    /// 1 minus the roughness, under specular-glossiness.
    Glossiness = 29,
}
coded! {
    Parameter => firepack_parameter:
    BaseColor Metallic Roughness Emissive EmissiveStrength NormalScale OcclusionStrength AlphaCutoff Ior Specular
    SpecularColor Clearcoat ClearcoatRoughness ClearcoatNormalScale SheenColor SheenRoughness AnisotropyStrength
    AnisotropyRotation Iridescence IridescenceIor IridescenceThicknessMin IridescenceThicknessMax Transmission
    Thickness AttenuationDistance AttenuationColor Dispersion DiffuseTransmission DiffuseTransmissionColor
    Glossiness
}

/// A place for a texture in a material, with the channels that it reads after the image's swizzle. A sample multiplies the
/// parameter of the same name.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_slot {
    /// Colour and alpha.
    BaseColor = 0,
    /// Roughness in green, metallic in blue.
    MetallicRoughness = 1,
    /// A unit tangent-space normal's x and y in red and green; z is worked out from them.
    Normal = 2,
    /// Red.
    Occlusion = 3,
    /// Colour.
    Emissive = 4,
    /// Alpha.
    Specular = 5,
    /// Colour.
    SpecularColor = 6,
    /// Red.
    Clearcoat = 7,
    /// Green.
    ClearcoatRoughness = 8,
    /// As the normal slot.
    ClearcoatNormal = 9,
    /// Colour.
    SheenColor = 10,
    /// Alpha.
    SheenRoughness = 11,
    /// The direction in red and green, the strength in blue.
    Anisotropy = 12,
    /// Red.
    Iridescence = 13,
    /// Green.
    IridescenceThickness = 14,
    /// Red.
    Transmission = 15,
    /// Green.
    Thickness = 16,
    /// Alpha.
    DiffuseTransmission = 17,
    /// Colour.
    DiffuseTransmissionColor = 18,
    /// The specular colour, with glossiness in alpha.
    SpecularGlossiness = 19,
}
coded! {
    TextureSlot => firepack_slot:
    BaseColor MetallicRoughness Normal Occlusion Emissive Specular SpecularColor Clearcoat ClearcoatRoughness
    ClearcoatNormal SheenColor SheenRoughness Anisotropy Iridescence IridescenceThickness Transmission Thickness
    DiffuseTransmission DiffuseTransmissionColor SpecularGlossiness
}
