//! The byte that stands for each variant of the model's enums.
//!
//! A variant's code is its position in its list. The lists are frozen, so a variant that the model gains later has no code
//! here, and the writer moves on to a later version of the section that needs it.

use crate::pack::payload::Decoded;
use crate::{
    AlphaMode, CameraProperty, Channel, Filter, ImageFormat, ImageShape, Interpolation, LightProperty, Parameter,
    Shading, TextureSlot, Topology, UvTransformPart, Wrap,
};

pub trait Coded: Copy + PartialEq + 'static {
    /// What messages call the enum.
    const NOUN: &'static str;
    const BY_CODE: &'static [Self];

    fn code(self) -> Option<u8> {
        Self::BY_CODE.iter().position(|&variant| variant == self).map(|code| code as u8)
    }
}

pub fn from_code<T: Coded>(code: u8) -> Decoded<T> {
    T::BY_CODE.get(usize::from(code)).copied().ok_or_else(|| format!("{code} is not a known {}", T::NOUN))
}

macro_rules! codes {
    ($($type:ident, $noun:literal: [$($variant:ident),+];)+) => {
        $(impl Coded for $type {
            const NOUN: &'static str = $noun;
            const BY_CODE: &'static [Self] = &[$(Self::$variant),+];
        })+

        /// This fails when the model gains a variant. Give that variant a later version of its section, and then leave it
        /// out here.
        #[test]
        fn every_variant_of_the_model_can_be_stored() {
            $(for &variant in $type::ALL {
                assert_eq!(variant.code().map(from_code), Some(Ok(variant)));
            })+
        }
    };
}

/// Later formats come with later versions of the table of images.
pub const IMAGE_FORMATS: &[ImageFormat] = {
    use ImageFormat::*;
    &[Rgba8, Rgba8Srgb, Bc4, Bc5, Bc7, Bc7Srgb, Rgb9e5]
};

codes! {
    ImageShape, "image shape": [Flat, Cube];
    Channel, "channel": [Red, Green, Blue, Alpha, Zero, One];
    Filter, "filter": [Nearest, Linear];
    Wrap, "wrap mode": [Repeat, Mirror, Clamp];
    Shading, "shading model": [MetallicRoughness, SpecularGlossiness, Unlit];
    AlphaMode, "alpha mode": [Opaque, Mask, Blend];
    Parameter, "material parameter": [
        BaseColor, Metallic, Roughness, Emissive, EmissiveStrength, NormalScale, OcclusionStrength, AlphaCutoff, Ior,
        Specular, SpecularColor, Clearcoat, ClearcoatRoughness, ClearcoatNormalScale, SheenColor, SheenRoughness,
        AnisotropyStrength, AnisotropyRotation, Iridescence, IridescenceIor, IridescenceThicknessMin,
        IridescenceThicknessMax, Transmission, Thickness, AttenuationDistance, AttenuationColor, Dispersion,
        DiffuseTransmission, DiffuseTransmissionColor, Glossiness
    ];
    TextureSlot, "texture slot": [
        BaseColor, MetallicRoughness, Normal, Occlusion, Emissive, Specular, SpecularColor, Clearcoat,
        ClearcoatRoughness, ClearcoatNormal, SheenColor, SheenRoughness, Anisotropy, Iridescence, IridescenceThickness,
        Transmission, Thickness, DiffuseTransmission, DiffuseTransmissionColor, SpecularGlossiness
    ];
    Topology, "topology": [Triangles, Lines, Points];
    Interpolation, "interpolation": [Step, Linear, CubicSpline];
    UvTransformPart, "part of a UV transform": [Offset, Rotation, Scale];
    LightProperty, "light property": [Color, Intensity, Range, InnerAngle, OuterAngle];
    CameraProperty, "camera property": [YFov, Aspect, Near, Far, HalfWidth, HalfHeight];
}
