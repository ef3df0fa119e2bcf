//! Surfaces. Numbers and textures are tables, so that importers, clips and shaders treat them all alike.
//!
//! Each means what the glTF property of the same name means.

use crate::TextureId;

macro_rules! parameters {
    ($($(#[$doc:meta])* $variant:ident = $code:literal, $name:literal, $default:expr;)+) => {
        named_enum! {
            /// A number or colour of a [`Material`]. Colours are linear.
            #[non_exhaustive]
            Parameter { $($(#[$doc])* $variant = $code, $name;)+ }
        }

        impl Parameter {
            /// What a new material holds. Its length is the parameter's number of components.
            pub const fn default_value(self) -> &'static [f32] {
                match self {
                    $(Self::$variant => &$default,)+
                }
            }
        }
    };
}

parameters! {
    /// With alpha. The diffuse colour under [`Shading::SpecularGlossiness`].
    BaseColor = 0, "base-color", [1.0, 1.0, 1.0, 1.0];
    /// 0 for a dielectric, 1 for a metal.
    Metallic = 1, "metallic", [1.0];
    /// Perceptual roughness.
    Roughness = 2, "roughness", [1.0];
    /// The colour given off.
    Emissive = 3, "emissive", [0.0, 0.0, 0.0];
    /// Multiplies the emissive colour.
    EmissiveStrength = 4, "emissive-strength", [1.0];
    /// Multiplies the normal map's x and y.
    NormalScale = 5, "normal-scale", [1.0];
    /// How much of the occlusion map applies.
    OcclusionStrength = 6, "occlusion-strength", [1.0];
    /// Under [`AlphaMode::Mask`], the least alpha that is drawn.
    AlphaCutoff = 7, "alpha-cutoff", [0.5];
    /// The index of refraction.
    Ior = 8, "ior", [1.5];
    /// The strength of a dielectric's reflection.
    Specular = 9, "specular", [1.0];
    /// Tints a dielectric's reflection. The reflectance itself under [`Shading::SpecularGlossiness`].
    SpecularColor = 10, "specular-color", [1.0, 1.0, 1.0];
    /// The strength of the clear coat.
    Clearcoat = 11, "clearcoat", [0.0];
    /// The clear coat's roughness.
    ClearcoatRoughness = 12, "clearcoat-roughness", [0.0];
    /// Multiplies the x and y of the clear coat's normal map.
    ClearcoatNormalScale = 13, "clearcoat-normal-scale", [1.0];
    /// The colour of cloth's sheen.
    SheenColor = 14, "sheen-color", [0.0, 0.0, 0.0];
    /// The sheen's roughness.
    SheenRoughness = 15, "sheen-roughness", [0.0];
    /// How far highlights stretch.
    AnisotropyStrength = 16, "anisotropy-strength", [0.0];
    /// Which way they stretch, in radians from the tangent.
    AnisotropyRotation = 17, "anisotropy-rotation", [0.0];
    /// The strength of the thin film.
    Iridescence = 18, "iridescence", [0.0];
    /// The film's index of refraction.
    IridescenceIor = 19, "iridescence-ior", [1.3];
    /// The film's thickness where its map is 0, in nanometres.
    IridescenceThicknessMin = 20, "iridescence-thickness-min", [100.0];
    /// The film's thickness where its map is 1 or absent, in nanometres.
    IridescenceThicknessMax = 21, "iridescence-thickness-max", [400.0];
    /// The share of diffuse light that passes through instead, as in glass.
    Transmission = 22, "transmission", [0.0];
    /// The depth of the volume in the mesh's units; 0 for a thin wall.
    Thickness = 23, "thickness", [0.0];
    /// The metres after which white light has the attenuation colour; 0 for no absorption.
    AttenuationDistance = 24, "attenuation-distance", [0.0];
    /// See [`Self::AttenuationDistance`].
    AttenuationColor = 25, "attenuation-color", [1.0, 1.0, 1.0];
    /// 20 divided by the Abbe number.
    Dispersion = 26, "dispersion", [0.0];
    /// The share of diffuse light that is scattered through, as in a leaf.
    DiffuseTransmission = 27, "diffuse-transmission", [0.0];
    /// Tints that light.
    DiffuseTransmissionColor = 28, "diffuse-transmission-color", [1.0, 1.0, 1.0];
    /// 1 minus the roughness, under [`Shading::SpecularGlossiness`].
    Glossiness = 29, "glossiness", [1.0];
}

named_enum! {
    /// A place for a texture in a [`Material`]. A sample multiplies the [`Parameter`] of the same name.
    #[non_exhaustive]
    TextureSlot {
        /// Colour and alpha.
        BaseColor = 0, "base-color";
        /// Roughness in green, metallic in blue.
        MetallicRoughness = 1, "metallic-roughness";
        /// A unit tangent-space normal's x and y in red and green; z is worked out from them.
        Normal = 2, "normal";
        /// Red.
        Occlusion = 3, "occlusion";
        /// Colour.
        Emissive = 4, "emissive";
        /// Alpha.
        Specular = 5, "specular";
        /// Colour.
        SpecularColor = 6, "specular-color";
        /// Red.
        Clearcoat = 7, "clearcoat";
        /// Green.
        ClearcoatRoughness = 8, "clearcoat-roughness";
        /// As [`Self::Normal`].
        ClearcoatNormal = 9, "clearcoat-normal";
        /// Colour.
        SheenColor = 10, "sheen-color";
        /// Alpha.
        SheenRoughness = 11, "sheen-roughness";
        /// The direction in red and green, the strength in blue.
        Anisotropy = 12, "anisotropy";
        /// Red.
        Iridescence = 13, "iridescence";
        /// Green.
        IridescenceThickness = 14, "iridescence-thickness";
        /// Red.
        Transmission = 15, "transmission";
        /// Green.
        Thickness = 16, "thickness";
        /// Alpha.
        DiffuseTransmission = 17, "diffuse-transmission";
        /// Colour.
        DiffuseTransmissionColor = 18, "diffuse-transmission-color";
        /// The specular colour, with glossiness in alpha.
        SpecularGlossiness = 19, "specular-glossiness";
    }
}

named_enum! {
    /// The reflection model.
    #[non_exhaustive]
    Shading {
        /// glTF's own, with all its layers.
        MetallicRoughness = 0, "metallic-roughness";
        /// The older model of KHR_materials_pbrSpecularGlossiness.
        SpecularGlossiness = 1, "specular-glossiness";
        /// The base colour, whatever the light.
        Unlit = 2, "unlit";
    }
}

named_enum! {
    /// What the base colour's alpha does.
    #[non_exhaustive]
    AlphaMode {
        /// Nothing.
        Opaque = 0, "opaque";
        /// Cuts holes where it is below [`Parameter::AlphaCutoff`].
        Mask = 1, "mask";
        /// Blends the surface over what is behind.
        Blend = 2, "blend";
    }
}

/// Moves texture coordinates as KHR_texture_transform does: scale, then rotation, then offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: [f32; 2],
    /// In radians; positive turns the coordinates counter-clockwise, and so the picture clockwise.
    pub rotation: f32,
    /// Applied first.
    pub scale: [f32; 2],
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { offset: [0.0; 2], rotation: 0.0, scale: [1.0; 2] }
    }
}

impl UvTransform {
    /// The rows that give the new u and v from `(u, v, 1)`.
    pub fn rows(&self) -> [[f32; 3]; 2] {
        let (sin, cos) = self.rotation.sin_cos();
        let ([scale_u, scale_v], [offset_u, offset_v]) = (self.scale, self.offset);
        [[cos * scale_u, sin * scale_v, offset_u], [-sin * scale_u, cos * scale_v, offset_v]]
    }
}

/// A texture in a slot, with the coordinates that read it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureUse {
    /// What is read.
    pub texture: TextureId,
    /// The position in [`Mesh::uv_sets`](crate::Mesh::uv_sets).
    pub uv_set: u8,
    /// Applied to those coordinates.
    pub transform: UvTransform,
}

impl TextureUse {
    /// Reads `texture` with the first UV set as it is.
    pub fn new(texture: TextureId) -> Self {
        Self { texture, uv_set: 0, transform: UvTransform::default() }
    }
}

/// How a surface looks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The name.
    pub name: String,
    /// The game's own data as JSON text, or empty.
    pub extras: String,
    /// The reflection model.
    pub shading: Shading,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    // Both are sorted, and hold only what differs from a new material.
    pub(crate) values: Vec<(Parameter, [f32; 4])>,
    pub(crate) textures: Vec<(TextureSlot, TextureUse)>,
}

impl Material {
    /// The most different UV sets that one material's textures can read.
    pub const MAX_UV_SETS: usize = 4;

    /// glTF's default material: white, fully metallic, fully rough, opaque and single-sided.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            extras: String::new(),
            shading: Shading::MetallicRoughness,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            values: Vec::new(),
            textures: Vec::new(),
        }
    }

    /// The components of a parameter.
    pub fn get(&self, parameter: Parameter) -> &[f32] {
        let default = parameter.default_value();
        self.values.iter().find(|(key, _)| *key == parameter).map_or(default, |(_, value)| &value[..default.len()])
    }

    /// Sets a parameter's first components. Those that `value` lacks stay, and any more are ignored.
    pub fn set(&mut self, parameter: Parameter, value: &[f32]) -> &mut Self {
        let mut merged = [0.0; 4];
        for (component, old) in self.get(parameter).iter().enumerate() {
            merged[component] = *value.get(component).unwrap_or(old);
        }
        let is_default = merged.starts_with(parameter.default_value());
        put(&mut self.values, parameter, (!is_default).then_some(merged));
        self
    }

    /// The parameters that differ from their defaults, in order.
    pub fn changed_parameters(&self) -> impl Iterator<Item = (Parameter, &[f32])> {
        self.values.iter().map(|(parameter, value)| (*parameter, &value[..parameter.default_value().len()]))
    }

    /// The texture in a slot.
    pub fn texture(&self, slot: TextureSlot) -> Option<&TextureUse> {
        self.textures.iter().find(|(key, _)| *key == slot).map(|(_, texture)| texture)
    }

    /// Fills or empties a slot.
    pub fn set_texture(&mut self, slot: TextureSlot, texture: Option<TextureUse>) -> &mut Self {
        put(&mut self.textures, slot, texture);
        self
    }

    /// The filled slots, in order.
    pub fn textures(&self) -> impl Iterator<Item = (TextureSlot, &TextureUse)> {
        self.textures.iter().map(|(slot, texture)| (*slot, texture))
    }

    /// The filled slots, to change.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = (TextureSlot, &mut TextureUse)> {
        self.textures.iter_mut().map(|(slot, texture)| (*slot, texture))
    }

    /// The UV sets that its textures read, in order, each once.
    pub fn uv_sets(&self) -> Vec<u8> {
        let mut sets: Vec<u8> = self.textures().map(|(_, texture)| texture.uv_set).collect();
        sets.sort_unstable();
        sets.dedup();
        sets
    }
}

/// Sets or removes `key` in a sorted table.
fn put<Key: Ord + Copy, Value>(table: &mut Vec<(Key, Value)>, key: Key, value: Option<Value>) {
    match (table.binary_search_by_key(&key, |entry| entry.0), value) {
        (Ok(place), Some(value)) => table[place].1 = value,
        (Ok(place), None) => drop(table.remove(place)),
        (Err(place), Some(value)) => table.insert(place, (key, value)),
        (Err(_), None) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_a_default_again_leaves_no_trace() {
        let mut material = Material::new("paint");
        material.set(Parameter::BaseColor, &[0.5, 0.25, 0.125]);
        assert_eq!(material.get(Parameter::BaseColor), [0.5, 0.25, 0.125, 1.0]);
        material.set(Parameter::BaseColor, &[1.0; 4]);
        assert_eq!(material, Material::new("paint"));
    }
}
