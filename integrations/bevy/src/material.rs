//! A pack's materials as `StandardMaterial`s.

use bevy::asset::LoadContext;
use bevy::gltf::GltfMaterial;
use bevy::mesh::UvChannel;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use firepack::{MaterialId, Parameter, Shading, TextureSlot};

use crate::job::Job;
use crate::textures::Textures;
use crate::uv::UvPlan;

const NO_CHANNEL: &str = "textures were left out of materials that need more than Bevy's two UV channels";
const SPECULAR_GLOSSINESS: &str = "specular-glossiness materials were approximated, because Bevy has no such model";

/// Lists the fields that `StandardMaterial` and `GltfMaterial` share, and makes the two functions that need the list.
macro_rules! shared_fields {
    (textures { $($(#[$when:meta])* $slot:ident: $texture:ident, $channel:ident;)+ } others { $($other:ident),+ }) => {
        fn shared_slot(material: &mut StandardMaterial, slot: TextureSlot) -> Option<SlotFields<'_>> {
            match slot {
                $($(#[$when])* TextureSlot::$slot => Some((&mut material.$texture, &mut material.$channel)),)+
                _ => None,
            }
        }

        fn to_gltf(material: StandardMaterial) -> GltfMaterial {
            let mut converted = GltfMaterial::default();
            $($(#[$when])* {
                (converted.$texture, converted.$channel) = (material.$texture, material.$channel);
            })+
            GltfMaterial { $($other: material.$other,)+ ..converted }
        }
    };
}

type SlotFields<'m> = (&'m mut Option<Handle<Image>>, &'m mut UvChannel);

shared_fields! {
    textures {
        BaseColor: base_color_texture, base_color_channel;
        MetallicRoughness: metallic_roughness_texture, metallic_roughness_channel;
        Normal: normal_map_texture, normal_map_channel;
        Occlusion: occlusion_texture, occlusion_channel;
        Emissive: emissive_texture, emissive_channel;
        #[cfg(feature = "pbr_specular_textures")]
        Specular: specular_texture, specular_channel;
        #[cfg(feature = "pbr_specular_textures")]
        SpecularColor: specular_tint_texture, specular_tint_channel;
        #[cfg(feature = "pbr_multi_layer_material_textures")]
        Clearcoat: clearcoat_texture, clearcoat_channel;
        #[cfg(feature = "pbr_multi_layer_material_textures")]
        ClearcoatRoughness: clearcoat_roughness_texture, clearcoat_roughness_channel;
        #[cfg(feature = "pbr_multi_layer_material_textures")]
        ClearcoatNormal: clearcoat_normal_texture, clearcoat_normal_channel;
        #[cfg(feature = "pbr_anisotropy_texture")]
        Anisotropy: anisotropy_texture, anisotropy_channel;
        #[cfg(feature = "pbr_transmission_textures")]
        Transmission: specular_transmission_texture, specular_transmission_channel;
        #[cfg(feature = "pbr_transmission_textures")]
        Thickness: thickness_texture, thickness_channel;
    }
    others {
        base_color, emissive, perceptual_roughness, metallic, reflectance, specular_tint, specular_transmission,
        thickness, ior, attenuation_distance, attenuation_color, clearcoat, clearcoat_perceptual_roughness,
        anisotropy_strength, anisotropy_rotation, double_sided, cull_mode, unlit, alpha_mode, uv_transform
    }
}

/// Returns `None` for a slot that Bevy lacks, or whose feature is off.
fn slot_fields(material: &mut StandardMaterial, slot: TextureSlot) -> Option<SlotFields<'_>> {
    #[cfg(feature = "pbr_transmission_textures")]
    if slot == TextureSlot::DiffuseTransmission {
        return Some((&mut material.diffuse_transmission_texture, &mut material.diffuse_transmission_channel));
    }
    shared_slot(material, slot)
}

/// A material as one kind of entity needs it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MaterialVariant {
    pub material: MaterialId,
    /// Under a mirroring transform the other side of a triangle is its front.
    pub is_mirrored: bool,
    /// Lines and points without normals cannot be lit.
    pub lacks_normals: bool,
}

pub struct ConvertedMaterial {
    standard: StandardMaterial,
    pub gltf: Handle<GltfMaterial>,
    pub uv_plan: UvPlan,
    pub needs_tangents: bool,
}

pub struct Materials {
    pub all: Vec<ConvertedMaterial>,
    variants: HashMap<MaterialVariant, Handle<StandardMaterial>>,
}

impl Materials {
    pub fn load(job: &Job<'_>, textures: &Textures, context: &mut LoadContext<'_>) -> Self {
        let mut materials = Self { all: Vec::new(), variants: HashMap::new() };
        for (index, source) in job.content.assets.materials.iter().enumerate() {
            let mut standard = convert_factors(job, source);
            let uv_plan = add_textures(job, source, textures, &mut standard);
            #[cfg(feature = "pbr_multi_layer_material_textures")]
            if standard.clearcoat_normal_texture.is_some() && standard.normal_map_texture.is_none() {
                standard.normal_map_texture = Some(context.add_labeled_asset("FlatNormalMap", flat_normal_map()));
            }
            let needs_tangents = standard.normal_map_texture.is_some() || standard.anisotropy_strength > 0.0;
            let label = GltfAssetLabel::Material { index, is_scale_inverted: false };
            let gltf = context.add_labeled_asset(label.to_string(), to_gltf(standard.clone()));
            materials.all.push(ConvertedMaterial { standard, gltf, uv_plan, needs_tangents });
            let plain = MaterialVariant { material: MaterialId::new(index), is_mirrored: false, lacks_normals: false };
            materials.variant(plain, context);
        }
        materials
    }

    /// Adds the variant as a labelled asset the first time that it is asked for.
    pub fn variant(&mut self, variant: MaterialVariant, context: &mut LoadContext<'_>) -> Handle<StandardMaterial> {
        let index = variant.material.index();
        let add = || {
            let mut standard = self.all[index].standard.clone();
            standard.unlit |= variant.lacks_normals;
            if variant.is_mirrored && !standard.double_sided {
                standard.cull_mode = Some(Face::Front);
            }
            let label = GltfAssetLabel::Material { index, is_scale_inverted: variant.is_mirrored };
            let suffix = if variant.lacks_normals { " (unlit)" } else { "" };
            context.add_labeled_asset(format!("{label}{suffix}/std"), standard)
        };
        self.variants.entry(variant).or_insert_with(add).clone()
    }
}

fn convert_factors(job: &Job<'_>, source: &firepack::Material) -> StandardMaterial {
    let number = |parameter| source.get(parameter)[0];
    let share = |parameter| number(parameter).clamp(0.0, 1.0);
    let rgb = |parameter| LinearRgba::from_vec3(Vec3::from_slice(source.get(parameter)).max(Vec3::ZERO));
    let common = StandardMaterial {
        base_color: LinearRgba::from_vec4(Vec4::from_slice(source.get(Parameter::BaseColor)).saturate()).into(),
        emissive: (rgb(Parameter::Emissive) * number(Parameter::EmissiveStrength).max(0.0)).with_alpha(1.0),
        alpha_mode: match source.alpha_mode {
            firepack::AlphaMode::Mask => AlphaMode::Mask(number(Parameter::AlphaCutoff)),
            firepack::AlphaMode::Blend => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: source.double_sided,
        cull_mode: (!source.double_sided).then_some(Face::Back),
        ..default()
    };
    match source.shading {
        Shading::Unlit => StandardMaterial { unlit: true, emissive: LinearRgba::BLACK, ..common },
        Shading::SpecularGlossiness => {
            job.warnings.add(SPECULAR_GLOSSINESS, &source.name);
            // With a map, the factors are only its upper bounds, and a plain dielectric is the safer guess.
            if source.texture(TextureSlot::SpecularGlossiness).is_some() {
                return StandardMaterial { perceptual_roughness: 1.0 - share(Parameter::Glossiness) / 2.0, ..common };
            }
            // Bevy's reflectance at normal incidence is 0.16 * (reflectance * tint)^2.
            let tint = rgb(Parameter::SpecularColor).to_vec3().saturate().map(f32::sqrt);
            StandardMaterial {
                perceptual_roughness: 1.0 - share(Parameter::Glossiness),
                reflectance: 2.5,
                specular_tint: LinearRgba::from_vec3(tint).into(),
                ..common
            }
        }
        _ => StandardMaterial {
            metallic: share(Parameter::Metallic),
            perceptual_roughness: share(Parameter::Roughness),
            // Bevy's reflectance of 0.5 is glTF's full specular strength.
            reflectance: share(Parameter::Specular) / 2.0,
            specular_tint: rgb(Parameter::SpecularColor).into(),
            ior: number(Parameter::Ior),
            specular_transmission: share(Parameter::Transmission),
            diffuse_transmission: share(Parameter::DiffuseTransmission),
            thickness: number(Parameter::Thickness).max(0.0),
            attenuation_distance: Some(number(Parameter::AttenuationDistance))
                .filter(|distance| *distance > 0.0)
                .unwrap_or(f32::INFINITY),
            attenuation_color: rgb(Parameter::AttenuationColor).into(),
            clearcoat: share(Parameter::Clearcoat),
            clearcoat_perceptual_roughness: share(Parameter::ClearcoatRoughness),
            anisotropy_strength: share(Parameter::AnisotropyStrength),
            anisotropy_rotation: number(Parameter::AnisotropyRotation),
            ..common
        },
    }
}

fn add_textures(
    job: &Job<'_>,
    source: &firepack::Material,
    textures: &Textures,
    standard: &mut StandardMaterial,
) -> UvPlan {
    use TextureSlot::{BaseColor, Emissive, Normal, Occlusion};
    let is_read = |slot| match source.shading {
        Shading::Unlit => slot == BaseColor,
        Shading::SpecularGlossiness => matches!(slot, BaseColor | Normal | Occlusion | Emissive),
        _ => true,
    };
    let uses: Vec<_> =
        source.textures().filter(|&(slot, _)| is_read(slot) && slot_fields(standard, slot).is_some()).collect();
    let plan = UvPlan::new(&uses.iter().map(|(_, used)| *used).collect::<Vec<_>>());
    standard.uv_transform = plan.transform;
    for (slot, used) in uses {
        match (slot_fields(standard, slot), plan.channel(used)) {
            (Some(fields), Some(channel)) => {
                (*fields.0, *fields.1) = (textures.in_slot(job, used.texture, slot), channel)
            }
            _ => job.warnings.add(NO_CHANNEL, &source.name),
        }
    }
    plan
}

/// Bevy works out the z of a clear coat's normal only if the material's main normal map has two channels too.
#[cfg(feature = "pbr_multi_layer_material_textures")]
fn flat_normal_map() -> Image {
    use bevy::asset::RenderAssetUsages;
    use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
    let (texel, usage) = (vec![128, 128], RenderAssetUsages::default());
    Image::new(Extent3d::default(), TextureDimension::D2, texel, TextureFormat::Rg8Unorm, usage)
}
